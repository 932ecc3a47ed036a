/* One thread's runs of the closed loop: draws the world for a seed, then simulates in it. */
#include "solver/loop_model.h"
#include "solver/simulate.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A world, and what follows from it before the run starts. */
typedef struct {
    mrac_scope scope;
    const mrac_design *design;
    uint64_t seed;
    bool ready;
    mrac_symbols *symbols;
    mrac_world world;
    mrac_gains ideal;
    mrac_limiter limiter;
    mrac_size_guess guess;
} setting;

/* A loop with the means to solve it. */
typedef struct {
    mrac_loop loop;
    mrac_simulation simulation;
} engine;

typedef struct {
    mrac_runner base;
    setting drawn;
    engine full, reduced;
    mrac_reduction *reduction; /* NULL if there is no reduced engine */
} loop_runner;

static const mrac_design *design_of(const mrac_model *model) {
    return &((const mrac_loop_model *)model)->design;
}

static void draw_world(mrac_scope *scope, void *context) {
    setting *drawn = context;
    drawn->symbols = mrac_symbols_new(scope, &drawn->seed);
    drawn->world = mrac_design_world(scope, drawn->design, drawn->symbols);
}

static void prepare(mrac_scope *scope, void *context) {
    setting *drawn = context;
    const mrac_design *design = drawn->design;
    draw_world(scope, drawn);
    mrac_signals_draw(&drawn->world.command, drawn->seed);
    mrac_signals_draw(&drawn->world.disturbance, drawn->seed);
    mrac_survey survey =
        mrac_world_survey(scope, &drawn->world, design->commands, design->domain.scale);
    drawn->ideal = mrac_ideal_gains(scope, &drawn->world.plant, &design->reference);
    drawn->limiter = mrac_limiter_tune(scope, &design->limiter, design->symbols, &drawn->world,
                                       &survey, design->gains.Kx, drawn->ideal.Kx);
    drawn->guess = mrac_guess_size(scope, design, &drawn->world, &survey);
}

static _Noreturn void refuse_seed(mrac_scope *scope, uint64_t seed) {
    if (scope->error->code == MRAC_INTERRUPTED)
        mrac_rethrow(scope);
    mrac_fail(scope, scope->error->code, "%s (with the parameters of seed %" PRIu64 ")",
              scope->error->message, seed);
}

static void check_seed(mrac_scope *scope, const mrac_model *model, uint64_t seed) {
    setting drawn = {.design = design_of(model), .seed = seed};
    if (drawn.design->dispersed && mrac_try(scope, scope->error, draw_world, &drawn) != MRAC_OK)
        refuse_seed(scope, seed);
}

static void clear_setting(void *drawn) {
    mrac_scope_clear(drawn);
}

static void build_engine(loop_runner *runner, const mrac_design *design, engine *built) {
    mrac_scope *scope = &runner->base.scope;
    built->loop = mrac_loop_new(scope, design);
    built->loop.world = &runner->drawn.world;
    built->loop.limiter = &runner->drawn.limiter;
    built->simulation = (mrac_simulation){&runner->base, mrac_integrator_new(scope, &built->loop),
                                          mrac_metrics_new(scope, &built->loop)};
}

static void start(mrac_runner *base) {
    loop_runner *runner = (loop_runner *)base;
    const mrac_design *design = design_of(base->model);
    runner->drawn =
        (setting){.scope = {.root = base->scope.root, .parent = &base->scope}, .design = design};
    mrac_own(&base->scope, &runner->drawn, clear_setting);
    build_engine(runner, design, &runner->full);
    runner->reduction = mrac_reduction_new(&base->scope, &runner->full.loop);
    if (runner->reduction)
        build_engine(runner, &runner->reduction->design, &runner->reduced);
}

static void store(const mrac_record *record, const char *name, const double *values) {
    const mrac_array *array = mrac_record_find(record, name);
    if (array)
        memcpy(array->values, values, mrac_array_size(array) * sizeof *values);
}

/* A world with nothing random in it serves every seed. */
static void enter_world(loop_runner *runner, uint64_t seed) {
    setting *drawn = &runner->drawn;
    mrac_record *record = &runner->base.record;
    const mrac_world *nominal = &drawn->design->nominal;
    if (!drawn->ready || drawn->design->dispersed || nominal->command.random ||
        nominal->disturbance.random) {
        mrac_scope_clear(&drawn->scope);
        drawn->seed = seed;
        drawn->ready = mrac_try(&drawn->scope, runner->base.scope.error, prepare, drawn) == MRAC_OK;
        if (!drawn->ready)
            refuse_seed(&runner->base.scope, seed);
    }
    for (size_t i = 0; i < drawn->symbols->count; i++) {
        const mrac_parameter *parameter = &drawn->symbols->parameters[i];
        if (parameter->dispersed)
            store(record, mrac_format(&drawn->scope, "parameters/%s", parameter->name),
                  &parameter->value);
    }
    store(record, "limiter/alpha", &drawn->limiter.alpha);
    store(record, "limiter/delta", &drawn->limiter.delta);
    store(record, "limiter/kappa", drawn->limiter.kappa);
    store(record, "limiter/bound", drawn->limiter.rho);
    record->guarantee = drawn->limiter.guarantee;
    snprintf(record->reason, sizeof record->reason, "%s", drawn->limiter.reason);
}

/* The ellipsoid grows in proportion to the radius. */
static double clear_radius(const mrac_design *design, double reference_peak) {
    double excess = sqrt(reference_peak) / (1 - design->limiter.band);
    return excess > 1 && isfinite(excess) ? design->domain.radius * excess : 0;
}

/* Returns whether the run came to an outcome. */
static bool solve(loop_runner *runner, engine *with, const mrac_reduction *reduction) {
    mrac_record *record = &runner->base.record;
    mrac_simulation *simulation = &with->simulation;
    mrac_integrator_start(simulation->integrator, runner->drawn.guess);
    simulation->samples = mrac_samples_start(record, runner->drawn.ideal, reduction);
    mrac_simulate(simulation);
    record->clear_radius = clear_radius(runner->drawn.design, simulation->metrics.reference.peak);
    return record->status != MRAC_PENDING;
}

static void run(mrac_runner *base, uint64_t seed) {
    loop_runner *runner = (loop_runner *)base;
    const mrac_reduction *reduction = runner->reduction;
    const mrac_network *network = runner->full.loop.features.network;
    enter_world(runner, seed);
    mrac_features_draw(&runner->full.loop.features, seed);
    if (reduction)
        mrac_features_draw(&runner->reduced.loop.features, seed);
    bool reduced = reduction && mrac_subspace_fit(reduction->subspace) &&
                   solve(runner, &runner->reduced, reduction);
    if (!reduced)
        solve(runner, &runner->full, NULL);
    double *weights = mrac_record_values(&base->record, "network/weights");
    if (weights) {
        mrac_network_export(network, weights, mrac_record_values(&base->record, "network/biases"));
        store(&base->record, "network/rank",
              &(double){(double)(reduced ? reduction->subspace->rank : network->given->width)});
    }
}

static void check_reference(mrac_scope *scope, void *context) {
    loop_runner *runner = context;
    const mrac_design *design = runner->drawn.design;
    double peak =
        mrac_reference_peak(scope, &design->reference, &runner->drawn.world, design->limiter.gauge);
    runner->base.record.clear_radius = clear_radius(design, peak);
}

static void check(mrac_runner *base, uint64_t seed) {
    enter_world((loop_runner *)base, seed);
    mrac_temporarily(&base->scope, check_reference, base);
}

const mrac_model_kind mrac_loop_kind = {sizeof(loop_runner), start, run, check, check_seed};
