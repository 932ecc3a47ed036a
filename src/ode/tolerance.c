#include "ode/tolerance.h"

#include "base/matrix.h"
#include "simd/kernels.h"

/* Sizes and the tolerance change only when off by this factor, so the error weights seldom do. */
static const double hysteresis = 1.2;
/* A long run's tolerance may shrink by this factor; beyond it, rounding errors take over. */
static const double most_tightening = 1e-3;
/* The first steps are short, so steps are counted over at least this fraction of a lifetime. */
static const double least_span = 0.03;
/* A loop may be lightly damped for only a part of each cycle, so a long lifetime is remembered. It
 * fades by this factor at each estimate. */
static const double fading = 0.9;
/* Errors in weights that do not affect x at present never decay, and may matter later. So a
 * lifetime counts as at least this fraction of the run. */
static const double least_lifetime = 0.02;
/* An oscillating error stays in the weights as a bias when they freeze. So for one lifetime before
 * the freeze, the tolerance is up to this many times tighter. */
static const double freeze_factor = 5;
/* A wide variable's norm costs a pass, and a late size only makes the tolerance tighter. */
enum { STEPS_PER_REVIEW = 8, STEPS_PER_NORM = 4 };

mrac_tolerance mrac_tolerance_new(mrac_scope *scope, const mrac_system *system,
                                  const mrac_ode_options *options) {
    double asked = options->tolerance,
           tightest = fmax(most_tightening * asked, MRAC_TIGHTEST_TOLERANCE);
    mrac_tolerance self = {system, options, .tightest = fmin(asked, tightest)};
    MRAC_NEW_ARRAYS(scope, system->small_padded + system->wide_count, &self.peak, &self.size);
    return self;
}

static void resize(mrac_tolerance *tolerance) {
    const mrac_system *system = tolerance->system;
    system->measure_sizes(system->context, tolerance->relative, tolerance->peak, tolerance->size);
    tolerance->version++;
}

void mrac_tolerance_start(mrac_tolerance *tolerance) {
    const mrac_system *system = tolerance->system;
    tolerance->relative = tolerance->options->tolerance;
    tolerance->lifetime = 0;
    tolerance->density = (mrac_step_density){0};
    memset(tolerance->peak, 0, (system->small_padded + system->wide_count) * sizeof(double));
    resize(tolerance);
}

void mrac_tolerance_note_lifetime(mrac_tolerance *tolerance, double lifetime) {
    tolerance->lifetime = fmax(fmax(lifetime, fading * tolerance->lifetime),
                               least_lifetime * tolerance->options->duration);
}

/* The number of steps in a lifetime, from a moving average of the recent ones. */
static double expected_steps(mrac_step_density *density, double lifetime, double t, size_t steps) {
    double elapsed = t - density->t, kept = lifetime / (lifetime + elapsed);
    *density =
        (mrac_step_density){t, steps, kept * (density->recent_time + elapsed),
                            kept * (density->recent_steps + (double)(steps - density->steps))};
    return density->recent_steps / mrac_larger(density->recent_time / lifetime, least_span);
}

/* Divides the tolerance by (steps in a lifetime)/step_budget. Returns whether that changed it. */
static bool review_tolerance(mrac_tolerance *tolerance, double t, size_t steps) {
    const mrac_ode_options *options = tolerance->options;
    double lifetime = tolerance->lifetime > 0 ? tolerance->lifetime : options->duration;
    double expected = expected_steps(&tolerance->density, lifetime, t, steps);
    if (t < options->freeze_at && options->freeze_at < t + lifetime)
        expected *= mrac_clamp(options->duration / lifetime, 1, freeze_factor);
    double fraction = options->step_budget / mrac_larger(expected, 1);
    double due = mrac_clamp(fraction * options->tolerance, tolerance->tightest, options->tolerance);
    if (due < hysteresis * tolerance->relative && tolerance->relative < hysteresis * due)
        return false;
    tolerance->relative = due;
    return true;
}

static double wide_square(const mrac_wide_variable *wide, const double *z) {
    return mrac_simd_kernels()->weighted_square(z + wide->offset, wide->weights, wide->length);
}

void mrac_tolerance_update(mrac_tolerance *tolerance, double t, size_t steps, const double *z,
                           const double *wide_squares) {
    const mrac_system *system = tolerance->system;
    bool changed = steps % STEPS_PER_REVIEW == 0 && review_tolerance(tolerance, t, steps);
    for (size_t k = 0; k < system->small_count; k++) {
        tolerance->peak[k] = mrac_larger(tolerance->peak[k], fabs(z[k]));
        changed |= tolerance->peak[k] > hysteresis * tolerance->size[k];
    }
    size_t norms = changed || wide_squares || steps % STEPS_PER_NORM == 0 ? system->wide_count : 0;
    for (size_t v = 0, k = system->small_padded; v < norms; v++, k++) {
        double square = wide_squares ? wide_squares[v] : wide_square(&system->wide[v], z);
        double room = tolerance->peak[k] + (hysteresis - 1) * tolerance->size[k];
        changed |= square > room * room;
        if (changed)
            tolerance->peak[k] = fmax(tolerance->peak[k], sqrt(fabs(square)));
    }
    if (changed)
        resize(tolerance);
}

void mrac_tolerance_review(mrac_tolerance *tolerance, double t, size_t steps) {
    review_tolerance(tolerance, t, steps);
    resize(tolerance);
}

void mrac_small_error_weights(const mrac_tolerance *tolerance, double *weights) {
    const mrac_system *system = tolerance->system;
    for (size_t k = 0; k < system->small_padded; k++)
        weights[k] = k < system->small_count ? 1 / (tolerance->relative * tolerance->size[k]) : 1;
}

void mrac_error_weights(const mrac_tolerance *tolerance, double *weights) {
    mrac_small_error_weights(tolerance, weights);
    for (size_t v = 0; v < tolerance->system->wide_count; v++) {
        const mrac_wide_variable *wide = &tolerance->system->wide[v];
        mrac_simd_kernels()->scale(1 / (tolerance->relative * mrac_wide_size(tolerance, v)),
                                   wide->weights, weights + wide->offset, wide->length);
    }
}
