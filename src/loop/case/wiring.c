/* Joins the blocks of models/controller/ and the law into one diagram. */
#include "equations/derivative.h"
#include "loop/case/blocks.h"

/* Declares the controller's signals that the law does not see. */
static void declare_signals(mrac_diagram *diagram, const mrac_design *size) {
    DECLARE("measurement", size->measurements, "what the sensor gives");
    DECLARE("command", size->commands, "as it is given");
    DECLARE("v", size->inputs, "the reference limiter's push");
    DECLARE("f_hat", size->inputs, "the law's estimate of the uncertainty");
    DECLARE("u_law", size->inputs, "the output of a law that defines u");
    DECLARE("u_linear", size->inputs, "the baseline's control");
    DECLARE("feedforward", size->inputs, "the input that keeps the designer's plant on xr");
    DECLARE("u0", size->inputs, "the control before the limiter");
    DECLARE("u", size->inputs, "the command to the actuator");
    DECLARE("r_fed", size->commands, "the command that the integrators receive");
    DECLARE("u_expected", size->inputs, "the nominal actuator's output");
    DECLARE("shortfall", size->inputs, "what the nominal actuator fails to deliver");
    DECLARE("hedge", size->states, "by which the controller's model gives way");
}

/* Where x is not measured, the smallest state that gives the measurement stands in for it. */
static mrac_value known_states(const mrac_diagram *diagram, const mrac_loop_design *design,
                               mrac_value y) {
    mrac_graph *graph = diagram->graph;
    if (!design->measures_state)
        return mrac_eq_product(graph, MATRIX(mrac_pseudoinverse(graph->scope, design->nominal.C)),
                               mrac_eq_subtract(graph, y, MATRIX(design->y_at_trim)));
    return design->law_model == &design->nominal
               ? SIGNAL("x")
               : mrac_eq_first(graph, SIGNAL("y"), design->nominal.states);
}

void mrac_wiring_start(mrac_loop_design *design, bool about_trim) {
    mrac_diagram *diagram = mrac_diagram_new(mrac_graph_new(design->law_traits.scope));
    mrac_own_blocks *own = &design->wiring.own;
    size_t inputs = design->nominal.inputs;
    bool clips = design->adaptation.spec.authority.rows;
    design->wiring = (mrac_wiring){diagram, mrac_law_symbols_new(&design->law_traits, diagram)};
    diagram->graph->period = design->controller.period;
    diagram->graph->is_sampled = design->controller.period > 0;
    design->wiring.law_names->plant_states = design->nominal.states;
    declare_signals(diagram, &design->nominal);
    own->y = about_trim ? mrac_eq_add(diagram->graph, SIGNAL("y"), MATRIX(design->y_at_trim))
                        : SIGNAL("y");
    own->x = known_states(diagram, design, own->y);
    if (clips)
        DECLARE("excess", inputs, "what the authority clips off f_hat");
    if (clips || design->baseline)
        DECLARE("f_used", inputs, "f_hat within the authority");
    if (design->reference.kind != MRAC_BASELINE_LOOP && (clips || mrac_has_own_error(design)))
        mrac_read_own_reference(diagram, design);
    if (!design->baseline)
        return;
    DECLARE("u_baseline", inputs, "the baseline's control");
    mrac_value applied = mrac_diagram_declare(diagram, "baseline_applied", inputs, USES(U_APPLIED),
                                              "that, with what the limits changed in the total");
    own->baseline = mrac_read_baseline(own, diagram, design, applied);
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

static void declare_limiter_signals(mrac_diagram *diagram, const mrac_loop_design *design) {
    const mrac_limiter_design *limiter = &design->limiter;
    if (limiter->limits_reference) {
        DECLARE("reference_level", 1, "above 1 while the reference limiter acts");
        DECLARE("mu_r", 1, "the share of the command that is held back");
    }
    if (limiter->limits_state) {
        DECLARE("state_level", 1, "above 1 while the state limiter acts");
        DECLARE("mu", 1, "the state limiter's share of the control");
    }
    if (limiter->restarts)
        DECLARE("blamed", 1, "above 0 if the baseline alone would pass");
    if (limiter->restarts && design->controller.period > 0)
        DECLARE("restart", 1, "1 if the law is to start afresh");
    if (design->reference.kind == MRAC_BASELINE_LOOP && has_model_hedge(design))
        DECLARE("copy_limited", design->nominal.inputs,
                "what the limits change in the copy's control");
}

static void add_measured_state(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_value x = mrac_eq_first(diagram->graph, READ("y"), design->nominal.states);
    if (design->reference.kind == MRAC_BASELINE_LOOP)
        x = mrac_with_baseline_states(x, design->wiring.own.baseline);
    ADD("measured_state", {"known_states", x});
}

static void add_own_baseline(mrac_diagram *diagram, const mrac_loop_design *design) {
    const mrac_equations *block = design->wiring.own.baseline;
    mrac_add_own_block(diagram, "baseline", "The baseline", block, true);
    mrac_diagram_give(diagram, "u_baseline", mrac_equations_definition(block, "u").value);
}

/* Gives the baseline its u_applied. Under the shield, a law's output that is not finite must not
 * reach the baseline's states. */
static void feed_back_applied(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_graph *graph = diagram->graph;
    mrac_value change = mrac_eq_subtract(graph, READ("u_applied"), SIGNAL("u0"));
    if (design->limiter.type == MRAC_SHIELD)
        change = MRAC_FORMULA(graph, "isfinite(change) ? change : 0", change);
    mrac_diagram_give(diagram, "baseline_applied",
                      mrac_eq_add(graph, SIGNAL("u_baseline"), change));
}

/* The manual's diagram, in the order of the signals' flow. */
static void add_blocks(mrac_diagram *diagram, mrac_loop_design *design) {
    mrac_reference_kind kind = design->reference.kind;
    diagram->stage = MRAC_FIRST_STAGE;
    if (design->integrators.count)
        mrac_add_integrators(diagram, design);
    if (kind == MRAC_BASELINE_LOOP)
        add_own_baseline(diagram, design);
    if (has_state_block(design))
        add_measured_state(diagram, design);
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
        add_own_baseline(diagram, design);
    if (design->law.type)
        design->wiring.law = mrac_add_law(diagram, design);
    mrac_add_baseline(diagram, design);
    if (design->limiter.limits_state)
        mrac_add_state_limiter(diagram, design);
    if (design->environment.actuator.limited)
        mrac_add_position_limit(diagram, design);
    if (design->baseline)
        feed_back_applied(diagram, design);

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
        "reference baseline_loop own_baseline_copy authority_hedge prediction_filter blame";
    for (size_t i = 0; i < diagram->state_count; i++) {
        size_t block = diagram->states[i].block;
        diagram->states[i].restarts =
            block == design->wiring.law || mrac_is_among(diagram->blocks[block].name, names);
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
    mrac_diagram_state *theta = STATE(law, "Theta");
    theta->held_outside = true;
    return MRAC_KEEP(diagram->graph->scope, mrac_found_weights, (size_t)(theta - diagram->states),
                     design->nominal.inputs);
}

/* A mrac_rate_finder that leaves out the hedges, since they follow from u and u may be made of
 * der. A shipped block's difference equation only jumps, and a jump adds nothing. */
static mrac_value unhedged_rate(mrac_graph *graph, void *context, mrac_value input) {
    static const char *const hedges[] = {"hedge", "excess", "copy_limited"};
    const mrac_diagram *diagram = context;
    const mrac_diagram_state *own = diagram->states, *end = own + diagram->state_count;
    while (own < end && own->is.input != input)
        own++;
    if (own == end)
        return NULL;
    const mrac_diagram_block *block = &diagram->blocks[own->block];
    if (block->is_shipped && mrac_equations_update(block->equations, own->is.name).value)
        return NUMBER(0);
    mrac_value rate = own->is.update.value ? NULL : own->is.rate.value;
    for (size_t k = 0; rate && k < MRAC_LENGTH(hedges); k++) {
        mrac_value hedge = READ(hedges[k]), none = hedge ? ZEROS(hedge->rows) : NULL;
        if (hedge && !hedge->numbers)
            rate = mrac_eq_substitute(graph, rate, &hedge, &none, 1);
    }
    return rate;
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

/* See mrac_wiring.ideal. It shares the graph of the controller. */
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
    mrac_diagram_declare(ideal, "t", 1, USES(T), NULL);
    mrac_diagram_declare(ideal, "x", size->states, USES(X), NULL);
    mrac_diagram_declare(ideal, "y", size->measurements, USES(Y), NULL);
    mrac_diagram_declare(ideal, "r", size->commands, USES(R), NULL);
    mrac_diagram_declare(ideal, "hedge", size->states, 0, NULL);
    mrac_diagram_pass_on(ideal, "hedge", NULL);
    if (mrac_has_own_error(design) || design->reference.kind == MRAC_BASELINE_LOOP)
        mrac_diagram_declare(ideal, "xr", size->states, 0, NULL);
    if (design->reference.kind == MRAC_LINEAR_MODEL) {
        mrac_diagram_declare(ideal, "v", size->inputs, 0, NULL);
        mrac_diagram_pass_on(ideal, "v", NULL);
        mrac_add_reference(ideal, design, (mrac_matrix){0});
    }
    mrac_add_own_ideal_reference(ideal, design);
    give_rates(ideal, "r", &design->environment.command);
    return mrac_diagram_compile(ideal);
}

static void build_diagram(mrac_loop_design *design) {
    mrac_diagram *diagram = design->wiring.diagram;
    mrac_graph *graph = diagram->graph;
    diagram->behind = mrac_block_names(graph->scope, design);
    for (size_t i = MRAC_LAW_PHI; design->law_traits.ignores_features && i <= MRAC_LAW_PHI_F; i++)
        diagram->signals[i].input = ZEROS(0);
    graph->unwatched = true;
    graph->unlimited = design->law.type != &mrac_equation_law;
    bridge_absent_blocks(diagram, design);
    declare_limiter_signals(diagram, design);
    add_blocks(diagram, design);
    mark_restarting_states(diagram, design);
    mrac_eq_add_rates(graph, unhedged_rate, diagram);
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
    build_diagram(fixed);
    mrac_diagram *diagram = fixed->wiring.diagram;
    /* Nothing in the loop moves the scenario's own reference, so its modes are not the loop's. */
    for (size_t i = 0; i < diagram->state_count; i++)
        if (diagram->blocks[diagram->states[i].block].equations == fixed->wiring.own.reference)
            diagram->states[i].is.rate.value = diagram->states[i].is.update.value = NULL;
    return diagram;
}

/* Whether the output or the rates of one of the scenario's own blocks depend on t. */
static bool uses_time(const mrac_equations *block, mrac_value output) {
    unsigned uses = output ? output->uses : 0;
    for (size_t i = 0; block && i < block->state_count; i++) {
        const mrac_equations_state *state = &block->states[i];
        mrac_value change = state->delay ? state->update.value : state->rate.value;
        uses |= change ? change->uses : 0;
    }
    return uses & USES(T);
}

void mrac_wire_controller(mrac_loop_design *design) {
    mrac_wiring *self = &design->wiring;
    const mrac_own_blocks *own = &self->own;
    mrac_diagram *diagram = self->diagram;
    mrac_graph *graph = diagram->graph;
    mrac_value u = own->baseline ? mrac_equations_definition(own->baseline, "u").value : NULL;
    design->law_traits.time_varying |=
        uses_time(own->reference, own->error) || uses_time(own->baseline, u);
    build_diagram(design);
    mrac_diagram *simulated = mrac_diagram_copy(diagram);
    /* Only generated code can switch learning off in a scenario that never freezes. */
    if (isinf(design->adaptation.spec.freeze_at))
        mrac_diagram_signal_named(simulated, "learning")->value = NUMBER(1);
    self->weights = find_weights(simulated, design);
    if (!self->weights && design->law.type == &mrac_standard_law)
        mrac_refuse(graph->scope, "adaptation",
                    "has a gain or a leak that is too large to compute with");
    graph->unwatched = false;
    if (!mrac_law_is_whole(design))
        simulated->probed = READ("f_used") ? "f_used" : "f_hat";
    self->programs = mrac_diagram_compile(simulated);
    self->ideal = ideal_model(diagram, design);
}
