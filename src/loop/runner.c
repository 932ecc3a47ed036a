#include "loop/runner.h"

#include "loop/abreast/abreast.h"

/* A run that is solved again to resolve a tiny state may take REPEAT_FACTOR times its steps, plus
 * REPEAT_ALLOWANCE. Beyond that, the state is taken to hold only noise. */
enum { MOST_REPEATS = 4, REPEAT_FACTOR = 30, REPEAT_ALLOWANCE = 20000 };

typedef struct {
    mrac_runner base;
    mrac_draw *draw;
    mrac_simulation full, reduced; /* the latter exists only if it has a subspace */
    double **parameters;           /* [parameters] each dispersed one's place in the record */
} loop_runner;

static void check_seed(mrac_scope *scope, const mrac_model *model, uint64_t seed) {
    mrac_check_seed(scope, mrac_design_of(model), seed);
}

static void start(mrac_runner *base) {
    loop_runner *runner = (loop_runner *)base;
    mrac_scope *scope = &base->scope;
    const mrac_loop_design *design = mrac_design_of(base->model);
    runner->draw = mrac_draw_new(scope, design);
    runner->full = mrac_simulation_new(base, design, runner->draw);
    mrac_subspace *subspace = NULL;
    const mrac_loop_design *reduced = mrac_subspace_design(scope, runner->full.loop, &subspace);
    if (reduced)
        runner->reduced = mrac_simulation_new(base, reduced, runner->draw);
    runner->reduced.subspace = subspace;
    runner->parameters = MRAC_NEW(scope, double *, design->symbols->count);
    for (size_t i = 0; i < design->symbols->count; i++)
        runner->parameters[i] =
            mrac_record_member(&base->record, "parameters", design->symbols->parameters[i].name);
}

static void draw_seed(loop_runner *runner, uint64_t seed) {
    const mrac_draw *draw = runner->draw;
    mrac_record *record = &runner->base.record;
    mrac_draw_seed(runner->draw, seed);
    mrac_features_draw(&runner->full.loop->controller.feature_blocks, seed);
    for (size_t i = 0; i < draw->symbols->count; i++)
        if (runner->parameters[i])
            *runner->parameters[i] = draw->symbols->parameters[i].value;
    mrac_store_arrays(&runner->full.samples, MRAC_AT_RUN_START, NULL);
    record->guarantee = mrac_reason_guarantee(draw->judgement.reason);
    snprintf(record->reason, sizeof record->reason, "%s", draw->judgement.text);
}

/* The domain's radius at which the reference would stay out of the limiter's band, or 0 if it does
 * already. The ellipsoid grows in proportion to that radius. */
static double clear_radius(const mrac_loop_design *design, double reference_peak) {
    double excess = sqrt(reference_peak) / (1 - design->limiter.band);
    return excess > 1 && isfinite(excess) ? design->domain.radius * excess : 0;
}

/* A run is solved again if it passed a guessed limit or seemed to run away, and yet is bounded. */
static void attempt(mrac_simulation *run, size_t most_steps, bool first) {
    for (bool again = true; again; first = false) {
        bool going = mrac_run_start(run, most_steps, first);
        if (going && !mrac_run_abreast(run, &going))
            going = mrac_run_until(run, run->loop->design->clock.duration);
        mrac_run_finish(run, going);
        again = run->escaped && run->escape.is_guessed && mrac_run_turns_out_bounded(run);
        run->known_peak = again ? run->escape.peak : run->known_peak;
        mrac_switching_release(&run->integrator->switching);
    }
}

static bool lower_floors(mrac_simulation *run) {
    const mrac_tolerance *tolerance = &run->integrator->tolerance;
    mrac_integrator_copy_state(run->integrator, run->updated);
    return mrac_lower_floors(&run->loop->sizes, run->updated, tolerance->peak, tolerance->size);
}

/* It is also solved again if a boundary layer was widened around the state, or if a state was too
 * small for its floor. The status stays MRAC_PENDING if x left the subspace's ball. */
static void simulate(mrac_simulation *run) {
    const mrac_record *record = &run->runner->record;
    size_t most = run->loop->design->simulation.max_steps;
    mrac_reset_floors(&run->loop->sizes);
    run->known_peak = 0;
    attempt(run, most, true);
    if (record->status == MRAC_DONE && run->integrator->layer_glitched)
        attempt(run, most, false);
    for (int k = 0; k < MOST_REPEATS && record->status == MRAC_DONE && lower_floors(run); k++) {
        size_t allowed = REPEAT_FACTOR * run->integrator->statistics.steps + REPEAT_ALLOWANCE;
        attempt(run, allowed < most ? allowed : most, false);
        if (record->status == MRAC_FAILED) {
            mrac_reset_floors(&run->loop->sizes);
            attempt(run, most, false);
            return;
        }
    }
}

/* Each pass serves metrics that use those of the one before. Returns whether there is an outcome.
 */
static bool solve(mrac_simulation *simulation) {
    mrac_record *record = &simulation->runner->record;
    mrac_assessment *assessment = simulation->assessment;
    size_t pass = 0;
    if (assessment)
        mrac_assessment_enter_pass(assessment, pass);
    do
        simulate(simulation);
    while (assessment && record->status == MRAC_DONE &&
           mrac_assessment_enter_pass(assessment, ++pass));
    record->clear_radius = clear_radius(simulation->loop->design, simulation->metrics.reference);
    return record->status != MRAC_PENDING;
}

static void revise_guarantee(loop_runner *runner) {
    mrac_record *record = &runner->base.record;
    mrac_reason before = runner->draw->judgement.reason;
    mrac_reason after =
        mrac_reason_after_run(before, *mrac_record_values(record, "metrics/max_radius"));
    if (after == before)
        return;
    record->guarantee = mrac_reason_guarantee(after);
    snprintf(record->reason, sizeof record->reason, "%s", mrac_reason_text(after));
    *mrac_record_values(record, "guarantee_reason") = after;
}

static void run(mrac_runner *base, uint64_t seed) {
    loop_runner *runner = (loop_runner *)base;
    mrac_subspace *subspace = runner->reduced.subspace;
    draw_seed(runner, seed);
    if (subspace)
        mrac_features_draw(&runner->reduced.loop->controller.feature_blocks, seed);
    bool reduced = subspace && mrac_subspace_fit(subspace) && solve(&runner->reduced);
    if (!reduced)
        solve(&runner->full);
    revise_guarantee(runner);
    double *rank = mrac_record_values(&base->record, "network/rank");
    if (rank)
        *rank = (double)(reduced ? subspace->rank
                                 : mrac_design_of(base->model)->regressor.network->width);
}

static void check(mrac_runner *base, uint64_t seed) {
    const mrac_loop_design *design = mrac_design_of(base->model);
    const mrac_environment *drawn = &((loop_runner *)base)->draw->environment;
    draw_seed((loop_runner *)base, seed);
    if (design->reference.kind == MRAC_LINEAR_MODEL)
        MRAC_WITH_SCRATCH(scratch, &base->scope,
                          base->record.clear_radius =
                              clear_radius(design, mrac_reference_peak(scratch, design, drawn,
                                                                       design->limiter.gauge)));
}

bool mrac_runner_perturb(mrac_runner *base, double delay, double gain) {
    if (base->model->kind != &mrac_loop_kind || !mrac_design_of(base->model)->perturbed ||
        !(delay >= 0))
        return false;
    mrac_draw *draw = ((loop_runner *)base)->draw;
    draw->perturbation = (mrac_perturbation){delay, gain};
    draw->is_imposed = true;
    return true;
}

void mrac_runner_store_only_x_and_e(mrac_runner *base) {
    loop_runner *runner = (loop_runner *)base;
    mrac_store_only_x_and_e(&runner->full.samples);
    if (runner->reduced.subspace)
        mrac_store_only_x_and_e(&runner->reduced.samples);
}

mrac_loop *mrac_runner_loop(mrac_runner *base) {
    return ((loop_runner *)base)->full.loop;
}

const mrac_model_kind mrac_loop_kind = {sizeof(loop_runner), start, run, check, check_seed};
