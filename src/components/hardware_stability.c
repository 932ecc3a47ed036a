/* By the argument principle. The ratio of the loop's characteristic function with the hardware to
 * the one without it tends to 1 at high frequency, and its phase on the way there loses half a turn
 * for each unstable pole. */
#include "components/hardware_stability.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

/* The frequencies run from this share of the loop's slowest rate to this multiple of its fastest.
 * Each is at most `widest_step` above the last, and near enough to turn the phase by `most_turn`.
 */
static const double lowest_share = 0.01, highest_multiple = 100, widest_step = 0.1, most_turn = 0.5;
/* A phase that needs more points than this is winding round. */
enum { MOST_POINTS = 2000 };

typedef struct {
    const mrac_hardware *hardware;
    mrac_matrix A, B, K, closed;
    double complex *matrix; /* [states, states] scratch */
    double complex *gain;   /* [inputs] scratch */
    gsl_permutation order;
} loop;

/* The phase of det(j omega I - matrix), which it overwrites. */
static double phase_of_determinant(loop *self, double omega) {
    size_t n = self->A.rows;
    for (size_t k = 0; k < n * n; k++)
        self->matrix[k] = (k % (n + 1) ? 0 : I * omega) - self->matrix[k];
    gsl_matrix_complex_view view = gsl_matrix_complex_view_array((double *)self->matrix, n, n);
    int sign;
    gsl_linalg_complex_LU_decomp(&view.matrix, &self->order, &sign);
    double phase = sign < 0 ? M_PI : 0;
    for (size_t i = 0; i < n; i++)
        phase += carg(self->matrix[i * (n + 1)]);
    return phase;
}

/* Sampling folds higher frequencies down. Where the loop is a plain integrator, as a loop of high
 * gain is near the Nyquist frequency, that raises its gain by exactly this factor. */
static double aliasing(double omega, double period) {
    double half_tick = fmin(omega * period / 2, M_PI / 2);
    return half_tick > 0 ? pow(half_tick / sin(half_tick), 2) : 1;
}

static double phase_of_ratio(loop *self, double omega) {
    size_t n = self->A.rows, inputs = self->K.rows;
    for (size_t k = 0; k < inputs; k++)
        self->gain[k] = mrac_input_response(self->hardware, k, omega) *
                        aliasing(omega, self->hardware->controller->period);
    for (size_t j = 0; j < n; j++) {
        double complex sensed = mrac_sensor_response(self->hardware, j, omega);
        for (size_t i = 0; i < n; i++) {
            double complex fed = 0;
            for (size_t k = 0; k < inputs; k++)
                fed += MRAC_AT(self->B, i, k) * MRAC_AT(self->K, k, j) * self->gain[k];
            self->matrix[i * n + j] = MRAC_AT(self->A, i, j) - fed * sensed;
        }
    }
    double phase = phase_of_determinant(self, omega);
    for (size_t k = 0; k < n * n; k++)
        self->matrix[k] = self->closed.values[k];
    return phase - phase_of_determinant(self, omega);
}

static bool phase_returns(mrac_scope *scope, loop *self, double omega, double highest) {
    double phase = remainder(phase_of_ratio(self, omega), 2 * M_PI), step = widest_step;
    double lost = 2 * M_PI * (double)self->K.rows; /* no loop that is stable strays this far */
    for (int point = 0; point < MOST_POINTS && omega < highest && fabs(phase) < lost; point++) {
        mrac_poll(scope);
        double turn = remainder(phase_of_ratio(self, omega * (1 + step)) - phase, 2 * M_PI);
        if (fabs(turn) <= most_turn) {
            omega *= 1 + step;
            phase += turn;
        }
        step = fabs(turn) <= most_turn / 2 ? fmin(1.5 * step, widest_step) : step / 2;
    }
    return omega >= highest && fabs(phase) < M_PI / 2;
}

bool mrac_stable_behind(mrac_scope *scope, const mrac_hardware *hardware, mrac_matrix A,
                        mrac_matrix B, mrac_matrix K) {
    size_t n = A.rows;
    loop self = {hardware,
                 A,
                 B,
                 K,
                 mrac_sum(scope, 1, A, -1, mrac_product(scope, B, K)),
                 MRAC_NEW(scope, double complex, (n * n)),
                 MRAC_NEW(scope, double complex, K.rows),
                 {n, MRAC_NEW(scope, size_t, n)}};
    if (!mrac_all_finite(self.closed.values, n * n))
        return false;
    mrac_spectrum_bounds rates = mrac_eigenvalue_bounds(scope, self.closed);
    return rates.abscissa < 0 && phase_returns(scope, &self, -lowest_share * rates.abscissa,
                                               highest_multiple * rates.radius);
}
