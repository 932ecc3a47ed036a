/* The rules that a run must meet to survive an extra delay or a factor on its input. */
#pragma once

#include "study/laws.h"
#include "study/twins.h"

/* The forms of a loop whose stability is tested. */
typedef enum {
    MRAC_AS_GIVEN,
    MRAC_UNFROZEN,      /* without adaptation.freeze_at */
    MRAC_PROLONGED,     /* in a longer run */
    MRAC_UNCONSTRAINED, /* without the limiter and the projection */
    MRAC_AT_REST,       /* without commands, disturbances and noise */
    MRAC_LOOP_FORMS
} mrac_loop_form;

typedef struct {
    const mrac_scenario *scenario;
    const mrac_loop_design *design;
    double freeze;                   /* 0 if the run never freezes */
    mrac_twin_model given, unfrozen; /* which all threads share; the second only with a freeze */
} mrac_survival_model;

/* `undisturbed` is the scenario's own model. `delay` is checked against the limits on delays. */
mrac_survival_model mrac_survival_model_new(mrac_scope *scope, const mrac_scenario *scenario,
                                            const mrac_model *undisturbed, double delay);

typedef struct {
    const mrac_survival_model *model;
    mrac_twins twins[MRAC_LOOP_FORMS]; /* the later ones are made on first use */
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

/* What a disturbed run is compared with: the steps of an undisturbed one, and the variation of its
 * control in the last quarter. */
typedef struct {
    double steps, variation;
} mrac_calm_run;

/* mrac_delay_test_new for a search, in margin.c. With a delay of 0, it applies only the milder
 * rule. With `calm`, it tries no shorter delay, and that stands in for the undisturbed run. */
const mrac_model *mrac_trial_test_new(mrac_scope *scope, const mrac_scenario *scenario,
                                      double delay, const mrac_calm_run *calm);
