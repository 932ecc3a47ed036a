#include "ode/tolerance.h"

#include "base/matrix.h"
#include "simd/kernels.h"

#include <math.h>
#include <string.h>

/* Sizes and the tolerance lag by up to this factor, so that the error weights seldom change. */
static const double slack = 1.2;
/* A long run's tolerance may shrink by this factor; beyond it, rounding errors take over. */
static const double most_tightening = 1e-3;
/* The first steps are short, so a run's pace is judged as if at least this share were done. */
static const double least_share_done = 0.03;
enum { STEPS_PER_REVIEW = 8 };

mrac_tolerance mrac_tolerance_new(mrac_scope *scope, const mrac_system *system,
                                  const mrac_ode_options *options) {
    double asked = options->tolerance;
    size_t count = system->small_padded + system->wide_count;
    return (mrac_tolerance){
        system,
        options,
        .tightest = fmin(asked, fmax(most_tightening * asked, MRAC_TIGHTEST_TOLERANCE)),
        .peak = MRAC_NEW(scope, double, count),
        .size = MRAC_NEW(scope, double, count),
    };
}

static void resize(mrac_tolerance *tolerance) {
    const mrac_system *system = tolerance->system;
    system->measure_sizes(system->context, tolerance->relative, tolerance->peak, tolerance->size);
    tolerance->version++;
}

void mrac_tolerance_start(mrac_tolerance *tolerance) {
    const mrac_system *system = tolerance->system;
    tolerance->relative = tolerance->options->tolerance;
    memset(tolerance->peak, 0, (system->small_padded + system->wide_count) * sizeof(double));
    resize(tolerance);
}

/* Divides the tolerance by (expected steps)/step_budget. Returns whether that changed it. */
static bool review_pace(mrac_tolerance *tolerance, double t, size_t steps) {
    const mrac_ode_options *options = tolerance->options;
    double done = mrac_larger(t / options->duration, least_share_done);
    double share = options->step_budget * done / (double)(steps + 1);
    double due = mrac_clamp(share * options->tolerance, tolerance->tightest, options->tolerance);
    if (due < slack * tolerance->relative && tolerance->relative < slack * due)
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
    bool changed = steps % STEPS_PER_REVIEW == 0 && review_pace(tolerance, t, steps);
    for (size_t k = 0; k < system->small_count; k++) {
        tolerance->peak[k] = mrac_larger(tolerance->peak[k], fabs(z[k]));
        changed |= tolerance->peak[k] > slack * tolerance->size[k];
    }
    for (size_t v = 0, k = system->small_padded; v < system->wide_count; v++, k++) {
        double square = wide_squares ? wide_squares[v] : wide_square(&system->wide[v], z);
        double room = tolerance->peak[k] + (slack - 1) * tolerance->size[k];
        changed |= square > room * room;
        if (changed)
            tolerance->peak[k] = fmax(tolerance->peak[k], sqrt(fabs(square)));
    }
    if (changed)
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
