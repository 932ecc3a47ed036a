#include "design/certificate.h"

/* The ellipsoid is designed for a recovery this many times as fast as the reference model's fastest
 * mode, and for this share of its slowest decay. More of either gives a larger control or a smaller
 * ellipsoid. */
static const double recovery_speed = 5, decay_share = 0.2;

/* The speed is halved at most this often. Shares of the damping are tried this factor apart, down
 * to the least. */
enum { MOST_HALVINGS = 8 };
static const double share_step = 0.8, least_share = 0.005;

/* The reference model is stable with no damping and with all of it, which takes `full` from Ar. If
 * a share in between made it unstable, the limited model could stay in the band for ever after a
 * large command. */
static bool is_stable_at_each_share(mrac_scope *scope, mrac_matrix Ar, mrac_matrix full) {
    mrac_scope *scratch = mrac_scratch_begin(scope);
    bool stable = true;
    for (double share = share_step; stable && share > least_share; share *= share_step)
        stable =
            mrac_eigenvalue_bounds(scratch, mrac_sum(scratch, 1, Ar, -share, full)).abscissa < 0;
    mrac_scratch_end(scratch);
    return stable;
}

/* Sets kappa0, and returns X, the inverse of S, or no rows. Ar, B and X are in coordinates where
 * the domain is the unit ball. */
static mrac_matrix fit_in_ball(mrac_scope *scope, mrac_matrix Ar, mrac_matrix B, double alpha0,
                               double rate, double *kappa0) {
    mrac_matrix columns = mrac_transpose(scope, B);
    mrac_matrix shifted = mrac_sum(scope, 1, Ar, alpha0 / 2, mrac_diagonal(scope, NULL, B.rows));
    for (int halvings = 0;; halvings++) {
        for (size_t i = 0; i < B.columns; i++) {
            double square = mrac_row_dot(columns, i, &MRAC_AT(columns, i, 0));
            kappa0[i] = square > 0 ? ldexp(recovery_speed * rate, -halvings) / square : 0;
        }
        mrac_matrix push = mrac_congruent(scope, B, mrac_diagonal(scope, kappa0, B.columns));
        mrac_matrix X = mrac_largest_ellipsoid(scope, shifted, mrac_scaled(scope, 2, push));
        mrac_matrix S = X.rows ? mrac_inverse(scope, X, NULL) : X;
        if (!S.rows)
            return S;
        if (halvings == MOST_HALVINGS ||
            is_stable_at_each_share(scope, Ar, mrac_product(scope, push, S)))
            return X;
    }
}

mrac_certificate mrac_certificate_design(mrac_scope *scope, const mrac_design *nominal,
                                         const double *extent) {
    double *kappa0 = MRAC_NEW(scope, double, nominal->B.columns);
    mrac_certificate found = {.alpha0 = decay_share * nominal->reference_decay, .kappa0 = kappa0};
    mrac_matrix from_ball = mrac_diagonal(scope, extent, nominal->states), B = nominal->B;
    mrac_matrix to_ball = mrac_inverse(scope, from_ball, NULL);
    if (!to_ball.rows)
        return found;
    mrac_matrix Ar = mrac_product(scope, mrac_product(scope, to_ball, nominal->Ar), from_ball);
    mrac_matrix X = fit_in_ball(scope, Ar, mrac_product(scope, to_ball, B), found.alpha0,
                                nominal->reference_rate, kappa0);
    if (!X.rows)
        return found;
    mrac_matrix S = mrac_congruent(scope, to_ball, mrac_inverse(scope, X, NULL));
    S = mrac_scaled(scope, 0.5, mrac_plus_transpose(scope, S));
    mrac_matrix whiten = mrac_whitening(scope, S);
    if (!whiten.rows)
        return found;
    double *semi_axes = mrac_eigenvalues(scope, X);
    for (size_t i = 0; i < X.rows; i++)
        semi_axes[i] = sqrt(fmax(semi_axes[i], 0));
    found.S = S;
    found.shape = mrac_transpose(scope, whiten);
    found.semi_axes = semi_axes;
    found.BtS = mrac_product(scope, mrac_transpose(scope, B), S);
    found.damping = mrac_product(scope, mrac_diagonal(scope, kappa0, B.columns), found.BtS);
    found.B_pinv = mrac_pseudoinverse(scope, B);
    return found;
}

mrac_matrix mrac_ideal_feedback(mrac_scope *scope, const mrac_certificate *certificate,
                                const mrac_design *nominal, mrac_matrix A) {
    return mrac_product(scope, certificate->B_pinv, mrac_sum(scope, 1, nominal->Ar, -1, A));
}

double mrac_certified_decay(mrac_scope *scope, const mrac_certificate *certificate,
                            const mrac_design *nominal, mrac_matrix A) {
    mrac_matrix gain = mrac_sum(scope, 1, mrac_ideal_feedback(scope, certificate, nominal, A), -1,
                                certificate->damping);
    mrac_matrix closed = mrac_sum(scope, 1, A, 1, mrac_product(scope, nominal->B, gain));
    mrac_matrix growth = mrac_plus_transpose(scope, mrac_product(scope, certificate->S, closed));
    mrac_matrix whiten = mrac_transpose(scope, certificate->shape);
    return -mrac_eigenvalues(scope, mrac_congruent(scope, whiten, growth))[A.rows - 1];
}

double mrac_support(mrac_matrix shape, const double *row) {
    double square = 0;
    for (size_t j = 0; j < shape.columns; j++) {
        double along = 0;
        for (size_t i = 0; i < shape.rows; i++)
            along += row[i] * MRAC_AT(shape, i, j);
        square += along * along;
    }
    return sqrt(square);
}

/* ---- The peak of a step response ----
 * It is followed exactly, in steps that double in length as the fast modes die out. */

/* The first steps are this many radians of the fastest mode, and each length is used this many
 * times, which finds a peak to about 0.1%. After that many time constants the rest is smaller. */
static const double first_step = 0.03, time_constants = 8;
enum { STEPS_PER_LENGTH = 48 };

/* The response is steady - remaining, and `advance` carries the second over a step. */
static double peak_over_steps(mrac_matrix gauge, mrac_matrix advance, const double *steady,
                              double *remaining, double *xr) {
    double square = mrac_quadratic(gauge, steady);
    for (int k = 0; k < STEPS_PER_LENGTH; k++) {
        memcpy(xr, remaining, advance.rows * sizeof *xr);
        for (size_t i = 0; i < advance.rows; i++)
            remaining[i] = mrac_row_dot(advance, i, xr);
        for (size_t i = 0; i < advance.rows; i++)
            xr[i] = steady[i] - remaining[i];
        square = fmax(square, mrac_quadratic(gauge, xr));
    }
    return sqrt(square);
}

void mrac_step_peaks(mrac_scope *scope, const mrac_design *nominal, mrac_matrix gauge,
                     double *peaks) {
    mrac_scope *scratch = mrac_scratch_begin(scope);
    double step = first_step / nominal->reference_rate, *xr = MRAC_NEW(scratch, double, gauge.rows);
    mrac_matrix inverse = mrac_inverse(scratch, nominal->Ar, NULL);
    mrac_matrix advance = mrac_exponential(scratch, mrac_scaled(scratch, step, nominal->Ar));
    for (size_t j = 0; j < nominal->commands; j++)
        peaks[j] = NAN;
    if (inverse.rows) { /* The steady state's sign does not matter. */
        mrac_matrix steady = mrac_transpose(scratch, mrac_product(scratch, inverse, nominal->Br));
        mrac_matrix remaining = mrac_scaled(scratch, 1, steady);
        for (double t = 0; t < time_constants / nominal->reference_decay; step *= 2) {
            for (size_t j = 0; j < nominal->commands; j++)
                peaks[j] = fmax(peaks[j], peak_over_steps(gauge, advance, &MRAC_AT(steady, j, 0),
                                                          &MRAC_AT(remaining, j, 0), xr));
            t += STEPS_PER_LENGTH * step;
            advance = mrac_product(scratch, advance, advance);
        }
    }
    mrac_scratch_end(scratch);
}
