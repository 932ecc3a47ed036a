#include "loop/case/wiring.h"

#include "loop/case/blocks.h"

/* Declares the controller's signals that the law does not see. */
static void declare_signals(mrac_diagram *diagram, const mrac_design *size) {
    const struct {
        const char *name;
        size_t count;
        const char *help;
    } signals[] = {{"measurement", size->measurements, "what the sensor gives"},
                   {"command", size->commands, "as it is given"},
                   {"v", size->inputs, "the reference limiter's push"},
                   {"f_hat", size->inputs, "the law's estimate of the uncertainty"},
                   {"u_law", size->inputs, "the output of a law that defines u"},
                   {"u_linear", size->inputs, "the baseline's control"},
                   {"feedforward", size->inputs, "the input that keeps the designer's plant on xr"},
                   {"u0", size->inputs, "the control before the limiter"},
                   {"u", size->inputs, "the command to the actuator"},
                   {"r_fed", size->commands, "the command that the integrators receive"},
                   {"u_expected", size->inputs, "the nominal actuator's output"},
                   {"shortfall", size->inputs, "what the nominal actuator fails to deliver"},
                   {"hedge", size->states, "by which the controller's model gives way"}};
    for (size_t i = 0; i < MRAC_LENGTH(signals); i++)
        mrac_diagram_declare(diagram, signals[i].name, signals[i].count, 0, signals[i].help);
}

void mrac_wiring_start(mrac_loop_design *design, bool about_trim) {
    mrac_diagram *diagram = mrac_diagram_new(mrac_graph_new(design->law_traits.scope));
    design->wiring = (mrac_wiring){diagram, mrac_law_symbols_new(&design->law_traits, diagram)};
    diagram->graph->period = design->controller.period;
    diagram->graph->is_sampled = design->controller.period > 0;
    design->wiring.law_names->plant_states = design->nominal.states;
    declare_signals(diagram, &design->nominal);
    mrac_read_own_blocks(design, about_trim);
}

/* Whether x needs a block of its own, or is simply y. */
static bool has_state_block(const mrac_loop_design *design) {
    return design->measures_state && (design->nominal.measurements > design->nominal.states ||
                                      design->law_model->states > design->nominal.states);
}

static bool has_model_hedge(const mrac_loop_design *design) {
    return design->limiter.restarts || design->limiter.hedges || mrac_asks_for_hedge(design);
}

/* A signal whose block is absent is the signal that would have entered it, or else zero. */
static void bridge_absent_blocks(mrac_diagram *diagram, const mrac_loop_design *design) {
    const mrac_limiter_design *limiter = &design->limiter;
    const struct {
        bool present;
        const char *signal, *from;
    } bridges[] = {{design->integrators.count > 0, "y", "measurement"},
                   {has_state_block(design), "x", design->measures_state ? "y" : NULL},
                   {false, "feedforward"},
                   {limiter->limits_reference, "r", "command"},
                   {limiter->limits_reference, "v"},
                   {design->law.type != NULL, "f_hat"},
                   {limiter->limits_state, "u", "u0"},
                   {limiter->limits_state, "r_fed", "r"},
                   {design->environment.actuator.limited, "u_applied", "u"},
                   {limiter->hedges, "u_expected", "u_applied"},
                   {limiter->hedges, "shortfall"},
                   {has_model_hedge(design), "hedge"}};
    for (size_t i = 0; i < MRAC_LENGTH(bridges); i++)
        if (!bridges[i].present)
            mrac_diagram_pass_on(diagram, bridges[i].signal, bridges[i].from);
}

/* The manual's diagram, in the order of the signals' flow. */
static void add_blocks(mrac_diagram *diagram, mrac_loop_design *design) {
    mrac_reference_kind kind = design->reference.kind;
    diagram->stage = MRAC_FIRST_STAGE;
    if (design->integrators.count)
        mrac_add_integrators(diagram, design);
    if (kind == MRAC_BASELINE_LOOP)
        mrac_add_own_baseline(diagram, design);
    if (has_state_block(design))
        mrac_add_measured_state(diagram, design);
    if (kind == MRAC_LINEAR_MODEL)
        mrac_add_reference(diagram, design, design->reference.L);
    if (design->limiter.limits_reference)
        mrac_add_reference_limiter(diagram, design);
    mrac_add_own_reference(diagram, design);
    if (design->measures_state && !design->law_traits.ignores_phi)
        mrac_diagram_add_opaque(diagram, &mrac_feature_map, "Phi");
    if (design->law_traits.uses_prediction)
        mrac_add_prediction_filter(diagram, design);

    diagram->stage = MRAC_SECOND_STAGE;
    if (design->baseline && kind != MRAC_BASELINE_LOOP)
        mrac_add_own_baseline(diagram, design);
    if (design->law.type)
        design->wiring.law = mrac_add_law(diagram, design);
    mrac_add_baseline(diagram, design);
    if (design->limiter.limits_state)
        mrac_add_state_limiter(diagram, design);
    if (design->environment.actuator.limited)
        mrac_add_position_limit(diagram, design);
    if (design->baseline)
        mrac_feed_back_applied(diagram, design);

    diagram->stage = MRAC_THIRD_STAGE;
    if (design->limiter.hedges)
        design->wiring.hedge_delays = mrac_add_rate_hedge(diagram, design);

    diagram->stage = MRAC_RATE_STAGE;
    if (has_model_hedge(design))
        mrac_add_model_hedge(diagram, design);
}

/* A restart leaves alone the baseline, a reference of the user's, and what models the hardware. */
static void mark_restarting_states(mrac_diagram *diagram, const mrac_loop_design *design) {
    const char *names =
        "reference baseline_loop baseline_copy authority_hedge prediction_filter blame";
    for (size_t i = 0; i < diagram->state_count; i++) {
        const mrac_diagram_block *block = &diagram->blocks[diagram->states[i].block];
        diagram->states[i].restarts =
            diagram->states[i].block == design->wiring.law ||
            (mrac_is_among(block->name, names) && block->equations != design->wiring.own.reference);
    }
}

/* The standard law keeps its arrays in the results file even if it has no features. */
static const mrac_found_weights *find_weights(mrac_diagram *diagram,
                                              const mrac_loop_design *design) {
    size_t law = design->wiring.law;
    if (design->regressor.count)
        return mrac_find_gradient_form(diagram, law, &design->adaptation);
    if (design->law.type != &mrac_standard_law)
        return NULL;
    mrac_diagram_state *theta = mrac_diagram_state_named(diagram, law, "Theta");
    theta->held_outside = true;
    return MRAC_KEEP(diagram->graph->scope, mrac_found_weights, (size_t)(theta - diagram->states),
                     design->nominal.inputs);
}

/* Tells the command how many of its derivatives a diagram reads. */
static void give_rates(mrac_diagram *diagram, const char *name, mrac_signals *command) {
    mrac_diagram_give_rates(diagram, name);
    for (size_t i = 0, order; i < diagram->signal_count; i++) {
        const mrac_diagram_signal *own = &diagram->signals[i];
        mrac_diagram_origin(own, &order);
        if (own->value || order == 0)
            continue;
        if (command->random)
            mrac_eq_refuse_at(diagram->graph->scope, own->asked_at,
                              "der needs the rate of a command that is noise, which a real "
                              "controller could not know. Filter it, as in tf([1 0], [0.01 1], r)");
        command->orders = order > command->orders ? order : command->orders;
    }
}

static const mrac_diagram_programs *ideal_model(const mrac_diagram *controller,
                                                mrac_loop_design *design) {
    const mrac_design *size = &design->nominal;
    if (!design->reference.L.rows && !design->limiter.limits_reference &&
        !has_model_hedge(design) && design->controller.period == 0 &&
        !design->environment.sensor.present && !mrac_has_own_error(design) &&
        !design->adaptation.spec.authority.rows)
        return NULL;
    mrac_diagram *ideal = mrac_diagram_new(controller->graph);
    ideal->behind = controller->behind;
    ideal->stage = MRAC_RATE_STAGE;
    ideal->graph->unwatched = true;
    ideal->graph->is_sampled = false;
    mrac_diagram_declare(ideal, "t", 1, MRAC_LAW_USES(MRAC_LAW_T), NULL);
    mrac_diagram_declare(ideal, "x", size->states, MRAC_LAW_USES(MRAC_LAW_X), NULL);
    mrac_diagram_declare(ideal, "y", size->measurements, MRAC_LAW_USES(MRAC_LAW_Y), NULL);
    mrac_diagram_declare(ideal, "r", size->commands, MRAC_LAW_USES(MRAC_LAW_R), NULL);
    mrac_diagram_declare(ideal, "hedge", size->states, 0, NULL);
    mrac_diagram_pass_on(ideal, "hedge", NULL);
    if (mrac_has_own_error(design) || design->reference.kind == MRAC_BASELINE_LOOP)
        mrac_diagram_declare(ideal, "xr", size->states, 0, NULL);
    if (design->reference.kind == MRAC_LINEAR_MODEL)
        mrac_add_ideal_reference(ideal, design);
    mrac_add_own_ideal_reference(ideal, design);
    give_rates(ideal, "r", &design->environment.command);
    return mrac_diagram_compile(ideal);
}

static void draw_diagram(mrac_loop_design *design) {
    mrac_wiring *self = &design->wiring;
    mrac_diagram *diagram = self->diagram;
    mrac_graph *graph = diagram->graph;
    diagram->behind = mrac_block_names(graph->scope, &self->law_names->names);
    for (size_t i = MRAC_LAW_PHI; design->law_traits.ignores_features && i <= MRAC_LAW_PHI_F; i++)
        diagram->signals[i].input = mrac_eq_filled(graph, 0, 1, 0);
    graph->unwatched = true;
    graph->unlimited = design->law.type != &mrac_equation_law;
    bridge_absent_blocks(diagram, design);
    mrac_declare_limiter_signals(diagram, design);
    if (design->reference.kind == MRAC_BASELINE_LOOP && has_model_hedge(design))
        mrac_diagram_declare(diagram, "copy_limited", design->nominal.inputs, 0,
                             "what the limits change in the copy's control");
    add_blocks(diagram, design);
    mark_restarting_states(diagram, design);
    give_rates(diagram, "command", &design->environment.command);
}

const mrac_diagram *mrac_fixed_controller(mrac_scope *scope, const mrac_loop_design *design) {
    mrac_loop_design *fixed = mrac_keep(scope, design, sizeof *design);
    fixed->law = (mrac_part){0};
    fixed->law_traits = (mrac_setup){design->law_model, .scope = scope,
                                     .adaptation = &design->adaptation, .ignores_phi = true};
    fixed->limiter = (mrac_limiter_design){0};
    fixed->environment.actuator.limited = false;
    fixed->adaptation.spec.authority = (mrac_matrix){0};
    mrac_wiring_start(fixed, true);
    draw_diagram(fixed);
    mrac_diagram *diagram = fixed->wiring.diagram;
    /* Nothing in the loop moves the scenario's own reference, so its modes are not the loop's. */
    for (size_t i = 0; i < diagram->state_count; i++)
        if (diagram->blocks[diagram->states[i].block].equations == fixed->wiring.own.reference)
            diagram->states[i].is.rate.value = diagram->states[i].is.update.value = NULL;
    return diagram;
}

void mrac_wire_controller(mrac_loop_design *design) {
    mrac_wiring *self = &design->wiring;
    mrac_diagram *diagram = self->diagram;
    mrac_graph *graph = diagram->graph;
    draw_diagram(design);
    mrac_diagram *simulated = mrac_diagram_copy(diagram);
    /* Only generated code can switch learning off in a scenario that never freezes. */
    if (isinf(design->adaptation.spec.freeze_at))
        mrac_diagram_signal_named(simulated, "learning")->value = mrac_eq_number(graph, 1);
    self->weights = find_weights(simulated, design);
    if (!self->weights && design->law.type == &mrac_standard_law)
        mrac_refuse(graph->scope, "adaptation",
                    "has a gain or a leak that is too large to compute with");
    graph->unwatched = false;
    if (!mrac_law_is_whole(design))
        simulated->probed = mrac_diagram_signal_named(simulated, "f_used") ? "f_used" : "f_hat";
    self->programs = mrac_diagram_compile(simulated);
    self->ideal = ideal_model(diagram, design);
}
