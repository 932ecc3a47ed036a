#include "loop/design.h"

#include "components/law.h"

static void check_channels(mrac_scope *scope, const mrac_signals *command, size_t commands) {
    for (size_t i = 0; i < command->count; i++)
        if (command->items[i].output >= commands)
            mrac_refuse(scope, mrac_path(scope, command->items[i].path, "channel"),
                        "must be at most %zu, the number of columns of reference.B", commands);
}

mrac_environment mrac_design_environment(mrac_scope *scope, const mrac_loop_design *design,
                                         mrac_symbols *symbols) {
    mrac_environment drawn = mrac_environment_read(scope, symbols, design->catalog, &design->clock);
    check_channels(scope, &drawn.command, design->nominal.commands);
    if (drawn.actuator.order != design->environment.actuator.order)
        mrac_refuse(scope, "actuator.denominator", "must have the same degree for every seed");
    if (drawn.plant.Bc.rows && drawn.plant.Bc.columns != design->nominal.commands)
        mrac_refuse(scope, "plant.Bc", "must have a column for each command");
    return drawn;
}

/* Parameters are evaluated when first used, so reading an environment alone shows which ones reach
 * it. */
static void check_dispersions(mrac_scope *scope, void *context) {
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    mrac_design_environment(scope, context, symbols);
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->parameters[i].dispersed && symbols->parameters[i].state == MRAC_UNUSED)
            mrac_refuse(scope, mrac_path(scope, "parameters", symbols->parameters[i].name),
                        "is dispersed, but only plant, actuator, command and disturbance see a "
                        "draw, and none of them uses it. To vary the controller, use --sweep");
}

static void model_plant(mrac_scope *scope, mrac_loop_design *design) {
    const mrac_plant *plant = &design->environment.plant;
    design->nominal = (mrac_design){plant->states,
                                    plant->inputs,
                                    .measurements = plant->states,
                                    .A = plant->A,
                                    .B = plant->B,
                                    .Bc = plant->Bc,
                                    .C = mrac_diagonal(scope, NULL, plant->states)};
}

static void design_reference(mrac_scope *scope, mrac_loop_design *design) {
    mrac_design *nominal = &design->nominal;
    const mrac_signals *command = &design->environment.command;
    design->reference = mrac_reference_read(scope, design->symbols, command->count > 0, nominal);
    check_channels(scope, command, nominal->commands);
    if (!nominal->Bc.rows)
        nominal->Bc = mrac_zeros(scope, nominal->states, nominal->commands);
}

static void design_law(mrac_scope *scope, mrac_loop_design *design) {
    mrac_design *nominal = &design->nominal;
    mrac_adaptation_spec spec = mrac_adaptation_spec_read(scope, design->symbols);
    design->regressor = mrac_regressor_read(scope, design->symbols, design->catalog,
                                            nominal->commands, design->domain.extent);
    mrac_solve_for_P(scope, &spec, nominal);
    design->adaptation = mrac_adaptation_new(scope, &spec, &design->regressor, nominal);
    design->law_traits = (mrac_setup){nominal, .scope = scope, .adaptation = &design->adaptation};
    design->law = mrac_law_read(design->symbols, design->catalog, &design->law_traits);
}

static void design_controller(mrac_scope *scope, mrac_loop_design *design) {
    mrac_design *nominal = &design->nominal;
    mrac_controller_spec spec;
    mrac_read_section(scope, design->symbols, "controller", mrac_controller_keys, &spec);
    model_plant(scope, design);
    mrac_assume_effectiveness(scope, &spec, nominal);
    design_reference(scope, design);
    design->domain = mrac_domain_read(scope, design->symbols, nominal->states);
    design_law(scope, design);
    design->baseline = mrac_baseline_read(scope, &spec, &design->law_traits, nominal);
    design->limiter = mrac_limiter_read(scope, design->symbols, &design->domain, nominal);
}

void mrac_loop_design_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog,
                           mrac_loop_design *design) {
    design->catalog = catalog;
    design->symbols = symbols;
    design->clock = mrac_simulation_read(scope, symbols, &design->simulation);
    design->environment = mrac_environment_read(scope, symbols, catalog, &design->clock);
    design_controller(scope, design);
    mrac_symbols_complete(scope, symbols);
    for (size_t i = 0; i < symbols->count; i++)
        design->dispersed |= symbols->parameters[i].dispersed;
    if (design->dispersed)
        mrac_temporarily(scope, check_dispersions, design);
}
