#include "loop/case/simulation_keys.h"

#include "scenario/maxima.h"

static const char *const methods[] = {"auto", "adams", "bdf", "runge_kutta", NULL};

#define OWNER mrac_simulation_spec
const mrac_key mrac_simulation_keys[] = {
    {KEY_POSITIVE(duration), .required = true, .help = "The length of a run, in s."},
    {KEY_POSITIVE(sample), .help = "The time between stored samples, in s (duration/1000)."},
    {KEY_POSITIVE(tolerance), .fallback = "1e-8", .most = 1e-2,
     .help = "The solver's error per step, relative to each state's size; at least 1e-13."},
    {KEY_CHOICE(method, methods), .fallback = "auto",
     .help =
         "The solver's formulas; auto moves between Adams and BDF as stiffness comes and goes. "
         "runge_kutta solves the seeds of a continuous loop abreast, which is faster in a batch."},
    {KEY_POSITIVE(escape), .most = 1e100,
     .help = "The norm of x at which a run has diverged (1,000 radii, or else judged from its "
             "growth)."},
    {KEY_COUNT(max_steps), .fallback = "1e7", .help = "The solver steps after which a run fails."},
    {MRAC_KEY(OWNER, subspace, MRAC_KEY_FLAG), .fallback = "true",
     .help = "Solve a wide, smooth network in the small subspace that it spans, where that is as "
             "accurate."},
    {KEY_FLAG(shortcuts, true), .help = "Use the faster ways of solving that the law allows. "
                                        "Without them, every law takes the same general path."},
    {KEY_NON_NEGATIVE(frozen_from),
     .help =
         "The start of rms_error_frozen and rms_fit_error, if later than adaptation.freeze_at."},
    {KEY_COUNT(fit_points), .most = 1e5,
     .help = "The points of domain_fit_error (4096 if the scenario freezes, and otherwise 128)."},
    {0}};
#undef OWNER

enum { DEFAULT_INTERVALS = 1000 };

/* The time resolution is 8 eps of the duration, which covers the rounding of 3 * 0.1. */
static const double resolution_share = 0x1p-49;

mrac_clock mrac_simulation_read(mrac_scope *scope, mrac_symbols *symbols,
                                mrac_simulation_spec *spec) {
    mrac_read_section(scope, symbols, "simulation", mrac_simulation_keys, spec);
    double sample = isnan(spec->sample) ? spec->duration / DEFAULT_INTERVALS : spec->sample;
    if (spec->duration < 1e-100 || spec->duration > 1e100)
        mrac_refuse(scope, "simulation.duration", "must be between 1e-100 and 1e100");
    double intervals = ceil(spec->duration / sample * (1 - 1e-12));
    if (intervals > MRAC_MAX_SAMPLES)
        mrac_refuse(scope, "simulation.sample", "gives %.3g samples; the limit is %d", intervals,
                    MRAC_MAX_SAMPLES);
    if (spec->tolerance < 1e-13)
        mrac_refuse(scope, "simulation.tolerance", "must be at least 1e-13, which rounding allows");
    return (mrac_clock){spec->duration, fmin(sample, spec->duration),
                        (size_t)fmax(intervals, 1) + 1, spec->duration * resolution_share};
}
