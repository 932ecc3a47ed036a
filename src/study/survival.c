#include "study/survival.h"

/* A response needs a dozen passes through a delay to show whether it grows. So with a delay above
 * this share of the duration, stability is tested in a run that is this many times as long. */
#define LONG_DELAY 0x1p-4
#define PROLONGATION 8

/* The longer run also decides if the response neither dies away nor grows in a short run: one of
 * fewer than this many time constants of the reference model. */
#define SHORT_RUN 20

/* A run may be saturated if its error is large, or if its input is this many times as busy. */
#define BUSY_FACTOR 4

/* A steady oscillation has a quarter of its total variation in the last quarter of the run. One
 * counts as steady above the first of these shares, and as over below the second. */
#define LASTING_SHARE 0.24
#define ENDED_SHARE 0.1

/* ---- The forms of the loop ---- */

/* A dispersed parameter that only the removed keys used would be refused, so all of them go into a
 * key that the test overrides. */
static void bring_to_rest(mrac_scope *scope, mrac_scenario *scenario, const mrac_symbols *symbols) {
    static const char *const removed[] = {"command",        "disturbance",  "sensor.noise",
                                          "sensor.quantum", "reference.x0", "outputs",
                                          "metrics",        "requirements", "adaptation.freeze_at"};
    for (size_t i = 0; i < MRAC_LENGTH(removed); i++)
        if (mrac_node_find(scenario->root, removed[i]))
            mrac_set(scope, scenario, removed[i], "null");
    mrac_set(scope, scenario, "plant.x0", "0");
    const char *sum = "1";
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->parameters[i].dispersed)
            sum = mrac_join(scope, sum, " + ", symbols->parameters[i].name);
    mrac_set(scope, scenario, "perturbation.gain", sum);
}

/* A kick changes the weights, and frozen ones keep that change for good. So a run that freezes is
 * kicked after the freeze, and its learning is tested in a run that goes on learning. */
static mrac_twin_model model_of(mrac_scope *scope, const mrac_survival_model *model,
                                mrac_loop_form form) {
    mrac_scenario *copy = mrac_inner_scenario(scope, model->scenario);
    if (form == MRAC_UNFROZEN) {
        mrac_set(scope, copy, "adaptation.freeze_at", "null");
    } else if (form == MRAC_UNCONSTRAINED) {
        mrac_set(scope, copy, "limiter", "{type: none}");
        mrac_set(scope, copy, "adaptation.projection", "null");
    } else if (form == MRAC_AT_REST) {
        bring_to_rest(scope, copy, model->design->symbols);
    }
    double from = form == MRAC_UNFROZEN || form == MRAC_AT_REST ? 0 : model->freeze;
    double until = (form == MRAC_PROLONGED ? PROLONGATION : 1) * model->design->clock.duration;
    return mrac_twin_model_new(scope, copy, model->design, from, until);
}

mrac_survival_model mrac_survival_model_new(mrac_scope *scope, const mrac_scenario *scenario,
                                            const mrac_model *undisturbed, double delay) {
    const mrac_loop_design *design = mrac_design_of(undisturbed);
    mrac_scenario *copy = mrac_inner_scenario(scope, scenario);
    mrac_set(scope, copy, "perturbation.delay",
             mrac_exact_text(scope, design->environment.perturbation.delay + delay));
    double freeze = design->adaptation.spec.freeze_at;
    mrac_survival_model model = {copy, design, freeze < design->clock.duration ? freeze : 0};
    model.given = model_of(scope, &model, MRAC_AS_GIVEN);
    if (model.freeze > 0)
        model.unfrozen = model_of(scope, &model, MRAC_UNFROZEN);
    return model;
}

mrac_survival_test mrac_survival_test_new(mrac_scope *scope, const mrac_survival_model *model) {
    mrac_survival_test self = {
        model, {mrac_twins_new(scope, model->given)}, .usual_variation = NAN};
    if (model->freeze > 0)
        self.twins[MRAC_UNFROZEN] = mrac_twins_new(scope, model->unfrozen);
    return self;
}

/* The given twins stand in for a form that is refused, as a run with too many ticks is. */
static mrac_twins *twins_of(mrac_survival_test *self, mrac_loop_form form) {
    mrac_scope *scope = self->twins[MRAC_AS_GIVEN].scope;
    mrac_twins *twins = &self->twins[form];
    if (twins->runner)
        return twins;
    mrac_code code = MRAC_TRY(scope, scope->error,
                              *twins = mrac_twins_new(scope, model_of(scope, self->model, form)));
    if (mrac_is_refusal(scope, code))
        *twins = self->twins[MRAC_AS_GIVEN];
    return twins;
}

/* ---- The rules ---- */

const mrac_record *mrac_survival_run(mrac_survival_test *self, uint64_t seed,
                                     mrac_perturbation perturbation) {
    self->seed = seed;
    self->perturbation = perturbation;
    const mrac_record *record =
        mrac_twins_run(twins_of(self, MRAC_AS_GIVEN), seed, perturbation, false);
    self->variation = fabs(perturbation.gain) * *mrac_record_values(record, MRAC_TAIL_VARIATION);
    return record;
}

mrac_survival mrac_survival_of_record(const mrac_record *record) {
    if (record->status != MRAC_DONE)
        return record->status == MRAC_DIVERGED ? MRAC_RUN_DIVERGES : MRAC_RUN_FAILS;
    int rule = MRAC_BREAKS_REQUIREMENT;
    for (size_t i = 0; i < record->count; i++) {
        if (!mrac_after(MRAC_REQUIREMENTS, record->arrays[i].name))
            continue;
        if (record->arrays[i].values[0] != 1)
            return (mrac_survival)rule;
        rule++;
    }
    return MRAC_SURVIVES;
}

static bool is_stable(const mrac_survival_test *self, mrac_twins *twins, bool unlimited) {
    mrac_twins_run(twins, self->seed, self->perturbation, unlimited);
    return mrac_twins_converge(twins);
}

static bool was_constrained(const mrac_record *record) {
    return *mrac_record_values(record, "metrics/limiter_time") > 0 ||
           *mrac_record_values(record, "metrics/projection_time") > 0;
}

/* Noise, a command or the controller's ticks can lock the phase of a limit cycle, so that its twin
 * falls into step with it. Such a cycle shows once the limits that hold it are lifted. A loop may
 * rightly rely on its limiter and its projection, so those are lifted only if its error swings. */
static bool is_held_by_limits(mrac_survival_test *self, mrac_twins *twins) {
    if (was_constrained(&twins->runner->record) && mrac_error_swings(twins->x, twins->error))
        return !is_stable(self, twins_of(self, MRAC_UNCONSTRAINED), true);
    return twins->saturated && !is_stable(self, twins, true);
}

/* The last quarter's share of the variation of u, after a kick from rest. It is 0 unless u swings
 * to and fro there. */
static double share_left(mrac_twins *twins, const mrac_twins *moving,
                         mrac_perturbation perturbation) {
    const mrac_record *record = mrac_twins_kick_at_start(twins, moving, perturbation);
    double tail = *mrac_record_values(record, MRAC_TAIL_VARIATION);
    return tail > 2 * *mrac_record_values(record, "metrics/max_control")
               ? tail / *mrac_record_values(record, "metrics/control_variation")
               : 0;
}

/* Twins that still ring have shown the loop's own slow decay, which no saturation has cut short. */
static bool may_be_saturated(const mrac_survival_test *self, const mrac_twins *twins) {
    return twins->course != MRAC_RINGS && (mrac_error_is_large(twins->error) ||
                                           self->variation > BUSY_FACTOR * self->usual_variation);
}

/* A saturation in the scenario's own equations cannot be lifted, but the limit cycle within it
 * shows once no command or noise entrains it. Some loops rightly never come to rest, as under a
 * relay or a force that depends on time. So the cycle counts if it is large and nothing drives it,
 * or if it is absent without the perturbation. */
static bool oscillates_at_rest(mrac_survival_test *self, const mrac_twins *moving) {
    if (!may_be_saturated(self, moving))
        return false;
    mrac_twins *twins = twins_of(self, MRAC_AT_REST);
    if (twins->runner == self->twins[MRAC_AS_GIVEN].runner ||
        share_left(twins, moving, self->perturbation) < LASTING_SHARE)
        return false;
    return mrac_twins_swing_unforced(twins, moving) ||
           share_left(twins, moving, (mrac_perturbation){0, 1}) < ENDED_SHARE;
}

/* The twins whose run is long enough to decide. *converge is what they show. */
static mrac_twins *deciding_twins(mrac_survival_test *self, bool *converge) {
    const mrac_loop_design *design = self->model->design;
    mrac_twins *twins = twins_of(self, MRAC_AS_GIVEN);
    if (self->perturbation.delay <= LONG_DELAY * design->clock.duration) {
        double span = design->clock.duration - self->model->freeze;
        *converge = mrac_twins_converge(twins);
        if (*converge || twins->course == MRAC_GROWS ||
            span * design->nominal.reference_decay >= SHORT_RUN)
            return twins;
    }
    twins = twins_of(self, MRAC_PROLONGED);
    *converge = is_stable(self, twins, false);
    return twins;
}

mrac_survival mrac_survival_judge(mrac_survival_test *self) {
    mrac_survival outcome = mrac_survival_of_record(&self->twins[MRAC_AS_GIVEN].runner->record);
    if (outcome != MRAC_SURVIVES)
        return outcome;
    bool converge;
    mrac_twins *twins = deciding_twins(self, &converge);
    if (!converge)
        return MRAC_UNSTABLE;
    if (is_held_by_limits(self, twins))
        return MRAC_UNSTABLE_UNLIMITED;
    if (self->model->freeze > 0 && !is_stable(self, twins_of(self, MRAC_UNFROZEN), false))
        return MRAC_UNSTABLE_UNFROZEN;
    return oscillates_at_rest(self, twins) ? MRAC_UNSTABLE_UNLIMITED : MRAC_SURVIVES;
}

bool mrac_shows_instability(mrac_survival_test *self) {
    bool converge;
    const mrac_twins *twins = deciding_twins(self, &converge);
    return (!converge && twins->course != MRAC_UNCLEAR) || oscillates_at_rest(self, twins);
}
