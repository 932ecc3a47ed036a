#include "control/design.h"

#include "scenario/maxima.h"
#include "scenario/reader.h"

static mrac_clock read_clock(mrac_scope *scope, const mrac_simulation_spec *spec) {
    double sample = isnan(spec->sample) ? spec->duration / 1000 : spec->sample;
    if (spec->duration < 1e-100 || spec->duration > 1e100)
        mrac_refuse(scope, "simulation.duration", "must be between 1e-100 and 1e100");
    double intervals = ceil(spec->duration / sample * (1 - 1e-12));
    if (intervals > MRAC_MAX_SAMPLES)
        mrac_refuse(scope, "simulation.sample", "gives %.3g samples; the limit is %d", intervals,
                    MRAC_MAX_SAMPLES);
    if (spec->tolerance < 1e-13)
        mrac_refuse(scope, "simulation.tolerance", "must be at least 1e-13, which rounding allows");
    return (mrac_clock){spec->duration, fmin(sample, spec->duration),
                        (size_t)fmax(intervals, 1) + 1, spec->duration * 0x1p-49};
}

static void check_channels(mrac_scope *scope, const mrac_world *world, size_t commands) {
    for (size_t i = 0; i < world->command.count; i++)
        if (world->command.items[i].output >= commands)
            mrac_refuse(scope, mrac_path(scope, world->command.items[i].path, "channel"),
                        "must be at most %zu, the number of columns of reference.B", commands);
}

mrac_world mrac_design_world(mrac_scope *scope, const mrac_design *design, mrac_symbols *symbols) {
    mrac_world world = mrac_world_read(scope, symbols, design->catalog, &design->clock);
    check_channels(scope, &world, design->commands);
    if (world.actuator.order != design->nominal.actuator.order)
        mrac_refuse(scope, "actuator.denominator", "must have the same degree for every seed");
    if (world.plant.Bc.rows && world.plant.Bc.columns != design->commands)
        mrac_refuse(scope, "plant.Bc", "must have a column for each command");
    return world;
}

/* Parameters are evaluated when first used, so reading a world alone shows which ones reach it. */
static void check_dispersions(mrac_scope *scope, void *context) {
    const mrac_design *design = context;
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    mrac_design_world(scope, design, symbols);
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->parameters[i].dispersed && symbols->parameters[i].state == MRAC_UNUSED)
            mrac_refuse(scope, mrac_path(scope, "parameters", symbols->parameters[i].name),
                        "is dispersed, but only plant, actuator, command and disturbance see a "
                        "draw, and none of them uses it. To vary the controller, use --sweep");
}

static void design_controller(mrac_scope *scope, mrac_design *design) {
    const mrac_spec *spec = &design->spec;
    const mrac_plant *plant = &design->nominal.plant;
    const double *assumed = mrac_as_each(scope, spec->controller.effectiveness, plant->inputs,
                                         "controller.effectiveness");
    design->input = mrac_product(scope, plant->B, mrac_diagonal(scope, assumed, plant->inputs));
    if (!isnormal(
            mrac_dot(design->input.values, design->input.values, plant->states * plant->inputs)))
        mrac_refuse(scope, "plant.B", "is zero, or too small or large to compute with");
    design->unmix = mrac_pseudoinverse(scope, design->input);
    design->reference =
        mrac_reference_read(scope, &spec->reference, &design->nominal, design->input);
    design->commands = design->reference.commands;
    check_channels(scope, &design->nominal, design->commands);
    design->gains =
        mrac_controller_read(scope, &spec->controller, plant, &design->reference, design->input);
}

static void design_adaptation(mrac_scope *scope, mrac_design *design) {
    design->stack = mrac_stack_read(scope, design->symbols, design->catalog, design->commands,
                                    design->domain.extent);
    design->law = mrac_law_read(scope, &design->spec.adaptation, &design->stack, &design->reference,
                                design->nominal.plant.B);
    const mrac_concurrent_spec *concurrent = &design->law.spec.concurrent;
    if (concurrent->size && design->clock.duration / concurrent->period > MRAC_MAX_EDGES)
        mrac_refuse(scope, "adaptation.concurrent.period", "gives more than %d candidates in a run",
                    MRAC_MAX_EDGES);
}

void mrac_design_read(mrac_scope *scope, const mrac_catalog *catalog, mrac_design *design) {
    design->catalog = catalog;
    design->symbols = mrac_symbols_new(scope, NULL);
    mrac_read_map(scope, design->symbols, scope->root, "", mrac_scenario_keys(), &design->spec);
    design->clock = read_clock(scope, &design->spec.simulation);
    design->nominal = mrac_world_read(scope, design->symbols, catalog, &design->clock);
    design->states = design->nominal.plant.states;
    design->inputs = design->nominal.plant.inputs;
    design_controller(scope, design);
    design->domain = mrac_domain_read(scope, &design->spec.domain, design->states);
    design_adaptation(scope, design);
    design->limiter =
        mrac_limiter_read(scope, design->symbols, &design->spec.limiter, &design->domain,
                          &design->nominal.plant, &design->reference);
    mrac_symbols_complete(scope, design->symbols);
    for (size_t i = 0; i < design->symbols->count; i++)
        design->dispersed |= design->symbols->parameters[i].dispersed;
    if (design->dispersed)
        mrac_temporarily(scope, check_dispersions, design);
}
