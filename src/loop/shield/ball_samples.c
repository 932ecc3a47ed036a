#include "loop/shield/trial.h"

#include "base/random.h"
#include "design/points.h"

enum { POINTS = 256, DIRECTIONS = 32, DRAWS = 33 };

/* The step of the differences, in radii: small, but too long to mistake a jump for a fast mode. */
static const double difference = 0.01;

/* Point 2k + 1 is the opposite of point 2k. */
static void ball_point(size_t k, size_t n, double radius, double *x) {
    mrac_ball_point(mrac_stream(0, "shield.samples"), k / 2, n, x);
    for (size_t i = 0; i < n; i++)
        x[i] *= k % 2 ? -radius : radius;
}

/* Both x and its rate are in radii. */
static void rate_at(mrac_true_loop *loop, const double *x, double *rate) {
    const double *extent = loop->design->domain.extent;
    for (size_t i = 0; i < loop->states; i++)
        loop->z[i] = x[i] * extent[i];
    mrac_true_loop_rate(loop, loop->z);
    for (size_t i = 0; i < loop->states; i++)
        rate[i] = loop->rate[i] / extent[i];
}

static mrac_matrix fit(mrac_scope *scope, mrac_true_loop *loop, double radius) {
    size_t n = loop->states;
    mrac_matrix points = mrac_zeros(scope, POINTS, n), rates = mrac_zeros(scope, POINTS, n);
    for (size_t k = 0; k < POINTS; k++) {
        ball_point(k, n, radius, &MRAC_AT(points, k, 0));
        rate_at(loop, &MRAC_AT(points, k, 0), &MRAC_AT(rates, k, 0));
    }
    return mrac_transpose(scope, mrac_product(scope, mrac_pseudoinverse(scope, points), rates));
}

/* Hidden states stand still here, but have settled in the designer's A. So for a plant that has
 * any, the fit only adds what the nonlinear terms do. */
mrac_matrix mrac_fit_over_ball(mrac_scope *scope, const mrac_trials *trials) {
    mrac_true_loop *loop = trials->loop;
    mrac_true_loop_start(loop, &trials->draws.items[0].environment, 0);
    mrac_matrix A = fit(scope, loop, 1);
    if (loop->plant_length > loop->states)
        A = mrac_sum(scope, 1, trials->plant->A, 1,
                     mrac_sum(scope, 1, A, -1, fit(scope, loop, difference)));
    return isfinite(mrac_matrix_norm(A)) ? A : trials->plant->A;
}

double mrac_fastest_mode(mrac_scope *scope, const mrac_trials *trials) {
    mrac_true_loop *loop = trials->loop;
    size_t n = loop->states, length = loop->length;
    mrac_matrix slopes = mrac_zeros(scope, length, length);
    double fastest = 0, x[MRAC_SHIELD_MOST], *base = MRAC_NEW(scope, double, length);
    for (size_t k = 0; k < DRAWS; k++) {
        mrac_true_loop_start(loop, &trials->draws.items[k % trials->draws.count].environment, 0);
        ball_point(k, n, k ? 1 : 0, x);
        rate_at(loop, x, base);
        memcpy(base, loop->rate, length * sizeof *base);
        for (size_t j = 0; j < length; j++) {
            double step =
                difference * (j < n ? loop->design->domain.extent[j] : 1e-3 + fabs(loop->z[j]));
            loop->z[j] += step;
            mrac_true_loop_rate(loop, loop->z);
            loop->z[j] -= step;
            for (size_t i = 0; i < length; i++)
                MRAC_AT(slopes, i, j) = (loop->rate[i] - base[i]) / step;
        }
        if (isfinite(mrac_matrix_norm(slopes)))
            fastest = fmax(fastest, mrac_eigenvalue_bounds(scope, slopes).radius);
    }
    return fastest;
}

/* ---- What no controller can do ---- */

typedef struct {
    mrac_true_loop *loop;
    mrac_matrix points; /* [POINTS, states] the first is x0 */
} half_ball;

/* The least speed along `normal` over the half-ball that it points into, with each input at its
 * most helpful limit. Points of the other half are projected onto the dividing plane. */
static double least_speed(void *context, const double *normal) {
    const half_ball *self = context;
    mrac_true_loop *loop = self->loop;
    size_t n = loop->states;
    double least = INFINITY, square = mrac_dot(normal, normal, n);
    for (size_t k = 0; k < POINTS && (k < 8 || least > 0); k++) {
        double x[MRAC_SHIELD_MOST] = {0}, rate[MRAC_SHIELD_MOST], *v = loop->v;
        memset(v, 0, loop->inputs * sizeof *v);
        double behind =
            mrac_row_dot(self->points, 0, normal) - mrac_row_dot(self->points, k, normal);
        for (size_t i = 0; i < n; i++)
            x[i] = MRAC_AT(self->points, k, i) + fmax(behind, 0) * normal[i] / square;
        for (size_t i = 0; i < loop->inputs; i++) {
            const mrac_servo *servo = &loop->drawn.actuator.servos[i];
            double speeds[2];
            for (size_t end = 0; end < 2; end++) {
                v[i] = end ? servo->high : servo->low;
                rate_at(loop, x, rate);
                speeds[end] = mrac_dot(rate, normal, n) / sqrt(square);
                least = isnan(speeds[end]) ? -INFINITY : fmin(least, speeds[end]);
            }
            v[i] = speeds[1] < speeds[0] ? servo->high : servo->low;
        }
    }
    return least;
}

static bool has_escape(half_ball *self) {
    size_t n = self->loop->states;
    double normal[MRAC_SHIELD_MOST], best[MRAC_SHIELD_MOST] = {1}, highest = -INFINITY;
    for (size_t k = 0; k < DIRECTIONS; k++) {
        ball_point(k, n, 1, normal);
        double speed = least_speed(self, normal);
        if (speed > highest)
            memcpy(best, normal, n * sizeof *best);
        highest = fmax(highest, speed);
    }
    return mrac_climb(&(mrac_landscape){least_speed, self, n}, best, highest, 0) > 0;
}

/* The state must escape throughout the second half of the run. Hidden states are not considered. */
bool mrac_outweighs_actuators(mrac_scope *scope, const mrac_trials *trials) {
    mrac_true_loop *loop = trials->loop;
    half_ball self = {loop, mrac_zeros(scope, POINTS, loop->states)};
    for (size_t k = 1; k < POINTS; k++)
        ball_point(k, loop->states, 1, &MRAC_AT(self.points, k, 0));
    for (size_t k = 0; loop->length == loop->states && k < trials->draws.count && k < DRAWS; k++) {
        const mrac_environment *drawn = &trials->draws.items[k].environment;
        bool escapes = true;
        mrac_poll(scope);
        for (size_t i = 0; i < loop->states; i++)
            self.points.values[i] = drawn->plant.x0[i] / loop->design->domain.extent[i];
        for (int quarter = 2; escapes && quarter <= 4; quarter++) {
            mrac_true_loop_start(loop, drawn, drawn->clock->duration * quarter / 4);
            escapes = has_escape(&self);
        }
        if (escapes)
            return true;
    }
    return false;
}
