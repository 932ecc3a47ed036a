/* Reads a scenario and designs its controller, step by step. */
#include "loop/case/blocks.h"
#include "scenario/maxima.h"

/* ---- The section `simulation` ---- */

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
    {KEY_FLAG(subspace, true),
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

static mrac_clock read_simulation(mrac_scope *scope, mrac_symbols *symbols,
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

/* ---- What lies around the controller ---- */

static void check_channels(mrac_scope *scope, const mrac_signals *command, size_t commands) {
    for (size_t i = 0; i < command->count; i++)
        if (command->items[i].output >= commands)
            mrac_refuse(scope, mrac_path(scope, command->items[i].path, "channel"),
                        "must be at most %zu, the number of columns of reference.B", commands);
}

mrac_environment mrac_design_environment(mrac_scope *scope, const mrac_loop_design *design,
                                         mrac_symbols *symbols) {
    const mrac_environment *nominal = &design->environment;
    mrac_environment drawn = mrac_environment_draw(scope, nominal, symbols);
    check_channels(scope, &drawn.command, design->nominal.commands);
    /* The states of a loop are laid out once for all seeds. */
    for (size_t i = 0; i < drawn.actuator.inputs; i++)
        if (drawn.actuator.servos[i].transfer.order != nominal->actuator.servos[i].transfer.order)
            mrac_refuse(scope, "actuator.denominator", "must have the same degree for every seed");
    if (drawn.plant.Bc.rows && drawn.plant.Bc.columns != design->nominal.commands)
        mrac_refuse(scope, "plant.Bc", "must have a column for each command");
    return drawn;
}

/* Parameters are evaluated when first used, so reading an environment alone shows which ones reach
 * it. */
static void check_dispersions(mrac_scope *scope, const mrac_loop_design *design) {
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    mrac_design_environment(scope, design, symbols);
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->parameters[i].dispersed && symbols->parameters[i].state == MRAC_UNUSED)
            mrac_refuse(scope, symbols->parameters[i].path,
                        "is dispersed, but only the plant, the hardware and the signals see a "
                        "draw, and none of them uses it. For a random trajectory, use it in a "
                        "command. To vary the controller, use --sweep");
}

/* ---- The controller ---- */

static void model_plant(mrac_scope *scope, mrac_loop_design *design) {
    const mrac_plant *plant = &design->environment.plant;
    const mrac_sensor_outputs *outputs = design->environment.sensor.outputs;
    size_t n = plant->states;
    mrac_matrix identity = mrac_diagonal(scope, NULL, n), C = outputs ? outputs->C : identity;
    design->nominal = (mrac_design){
        n,     plant->inputs, .measurements = C.rows, .A = plant->A, .B = plant->B, .Bc = plant->Bc,
        .C = C};
    design->nominal.period = design->controller.period;
    design->nominal.lag = mrac_loop_lag(&design->environment);
    design->y_at_trim = outputs ? outputs->at_trim : mrac_zeros(scope, n, 1);
    mrac_matrix first_rows = {n, n, C.values};
    design->measures_state =
        C.rows >= n && mrac_matrix_norm(mrac_sum(scope, 1, first_rows, -1, identity)) == 0;
    mrac_assume_effectiveness(scope, &design->controller, &design->nominal);
}

static void design_reference(mrac_scope *scope, mrac_loop_design *design) {
    mrac_design *nominal = &design->nominal;
    const mrac_signals *command = &design->environment.command;
    size_t channels = 0;
    for (size_t i = 0; i < command->count; i++)
        if (command->items[i].spec.channel > channels)
            channels = command->items[i].spec.channel;
    mrac_read_section(scope, design->symbols, "baseline", mrac_baseline_keys,
                      (void *)&design->baseline);
    design->reference =
        mrac_reference_read(scope, design->symbols, channels, design->clock.duration, nominal);
    check_channels(scope, command, nominal->commands);
    if (!nominal->Bc.rows)
        nominal->Bc = mrac_zeros(scope, nominal->states, nominal->commands);
}

static void design_gains(mrac_scope *scope, mrac_loop_design *design) {
    const mrac_controller_spec *given = &design->controller;
    mrac_design *nominal = design->law_model = &design->nominal;
    if (given->Kr.rows && design->reference.kind != MRAC_LINEAR_MODEL)
        mrac_refuse(scope, "controller.Kr", "needs a linear reference model; remove it");
    if (given->Kx.rows && !design->reference.has_dynamics)
        mrac_refuse(scope, "controller.Kx", "needs reference.A; give that, or remove this key");
    mrac_choose_gains(scope, given, nominal);
    nominal->P = mrac_zeros(scope, nominal->states, nominal->states);
    if (design->reference.kind != MRAC_BASELINE_LOOP)
        return;
    if (!design->baseline)
        mrac_refuse(scope, "reference", "is baseline, but the scenario has no section `baseline`");
    design->law_model = mrac_baseline_loop_design(scope, design);
    nominal->reference_rate = design->law_model->reference_rate;
    nominal->reference_decay = design->law_model->reference_decay;
}

static void set_adaptation(mrac_scope *scope, mrac_loop_design *design,
                           const mrac_adaptation_spec *spec) {
    design->adaptation = mrac_adaptation_new(scope, spec, &design->regressor, &design->nominal);
    design->law_model->features = design->nominal.features;
    design->law_model->gain = design->nominal.gain;
    design->law_model->Gamma = design->nominal.Gamma;
}

static void design_law(mrac_scope *scope, mrac_loop_design *design) {
    mrac_adaptation_spec spec = mrac_adaptation_spec_read(scope, design->symbols);
    mrac_law law = mrac_law_choose(scope, design->catalog, &spec);
    design->regressor = mrac_regressor_read(scope, design->symbols, design->catalog,
                                            design->nominal.commands, design->domain.extent);
    if (mrac_has_error_dynamics(&design->reference))
        mrac_solve_for_P(scope, &spec, design->law_model);
    set_adaptation(scope, design, &spec);
    design->law_traits =
        (mrac_setup){design->law_model, .scope = scope, .adaptation = &design->adaptation};
    mrac_wiring_start(design, false);
    mrac_offer_reference(scope, design, &law);
    design->law = mrac_law_read(&law, design->wiring.diagram->graph, design->wiring.law_names,
                                design->symbols, &design->law_traits);
    if (design->law_traits.ignores_features) {
        design->regressor = mrac_regressor_without_phi(&design->regressor);
        set_adaptation(scope, design, &spec);
    }
}

void mrac_loop_design_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog,
                           mrac_loop_design *design) {
    const mrac_environment *environment = &design->environment;
    const mrac_actuator *actuator = &environment->actuator;
    const mrac_design *nominal = &design->nominal;
    design->catalog = catalog;
    design->symbols = symbols;
    design->clock = read_simulation(scope, symbols, &design->simulation);
    design->controller = mrac_controller_spec_read(scope, symbols, design->clock.duration);
    design->perturbed = mrac_node_entry(scope->root, "perturbation") != NULL;
    design->environment =
        mrac_environment_read(scope, symbols, catalog, &design->clock, &design->controller);

    model_plant(scope, design);
    design_reference(scope, design);
    design->domain = mrac_domain_read(scope, symbols, nominal->states);
    design_gains(scope, design);
    design_law(scope, design);
    mrac_check_controller(scope, design);
    design->limiter = mrac_limiter_read(scope, symbols, &design->domain, nominal);
    design->criteria =
        mrac_criteria_read(scope, &environment->plant, nominal, design->clock.duration,
                           (mrac_loop_taps){mrac_error_count(design), mrac_tap_signal, design});

    mrac_symbols_complete(scope, symbols);
    for (size_t i = 0; i < symbols->count; i++)
        design->dispersed |= symbols->parameters[i].dispersed;
    if (design->dispersed)
        MRAC_WITH_SCRATCH(scratch, scope, check_dispersions(scratch, design));
    if (environment->sensor.present || design->controller.period > 0 ||
        design->controller.delay > 0)
        design->integrators = mrac_find_integrators(scope, design);
    mrac_design_limiter(scope, design);
    mrac_wire_controller(design);
    if (actuator->limited || actuator->lagged || actuator->filtered)
        design->actuator =
            mrac_diagram_compile(mrac_actuator_diagram(scope, actuator, nominal, true));
}
