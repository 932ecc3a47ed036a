/* The rules that a run must meet to survive an extra delay or a factor on its input. */
#pragma once

#include "analysis/column.h"
#include "study/search.h"
#include "study/twins.h"

typedef struct {
    mrac_twin_model given;
    mrac_twin_model unfrozen; /* without adaptation.freeze_at; no model if the run never freezes */
    const mrac_scenario *scenario; /* that of `given` */
    const mrac_loop_design *design;
} mrac_survival_model;

/* `undisturbed` is the scenario's own model. `delay` is checked against the limits on delays. */
mrac_survival_model mrac_survival_model_new(mrac_scope *scope, const mrac_scenario *scenario,
                                            const mrac_model *undisturbed, double delay);

typedef struct {
    const mrac_survival_model *model;
    mrac_twins given, unfrozen;
    /* Made on first use: with a longer run, without the limiter and projection, and unforced. */
    mrac_twins prolonged, unconstrained, at_rest;
    uint64_t seed;
    mrac_perturbation perturbation; /* of the latest run, with the scenario's own */
    /* The variation of the plant's input in the last quarter of that run, and of an undisturbed
     * one. */
    double variation, usual_variation;
} mrac_survival_test;

#define MRAC_TAIL_VARIATION "metrics/control_variation_tail"

mrac_survival_test mrac_survival_test_new(mrac_scope *scope, const mrac_survival_model *model);

/* One run with this perturbation in all. Its record lasts until the next call. */
const mrac_record *mrac_survival_run(mrac_survival_test *self, uint64_t seed,
                                     mrac_perturbation perturbation);

/* Judges that run by every rule, which takes further runs. */
mrac_survival mrac_survival_judge(mrac_survival_test *self);

/* A milder rule for that run. A response that neither dies away, rings nor grows, as it may under
 * friction or features that jump, gets the benefit of the doubt. */
bool mrac_shows_instability(mrac_survival_test *self);

/* Judges a run by its status and its requirements alone. */
mrac_survival mrac_survival_of_record(const mrac_record *record);

/* mrac_delay_test_new for a search, in margin.c. With a delay of 0, it applies only the milder
 * rule. If `calm` is given, it tries no shorter delay, and that stands in for the undisturbed run.
 */
mrac_model *mrac_trial_test_new(const mrac_scenario *scenario, double delay,
                                const mrac_calm_run *calm, mrac_error *error);
