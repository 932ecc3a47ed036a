/* The blocks of the limiters, and of the rules against wind-up. */
#include "loop/case/blocks.h"
#include "loop/case/linear_loop.h"

/* A column of numbers that lie `bytes` apart. */
static mrac_value strided(mrac_diagram *diagram, const double *first, size_t bytes, size_t count) {
    double *numbers = mrac_eq_reserve(diagram->graph, count, 1);
    for (size_t i = 0; i < count; i++)
        numbers[i] = *(const double *)((const char *)first + i * bytes);
    return mrac_eq_constant(diagram->graph, count, 1, numbers);
}

#define EACH_SERVO(field)                                                                          \
    strided(diagram, &design->environment.actuator.servos->field, sizeof(mrac_servo),              \
            design->nominal.inputs)

/* ---- On the ellipsoid ---- */

typedef struct {
    mrac_value gauge, steepness;
} band;

/* The reference limiter has the inner half of limiter.band, and the state limiter the rest. */
static band band_of(mrac_diagram *diagram, const mrac_limiter_design *limiter, bool of_state) {
    double width = limiter->limits_reference ? limiter->band / 2 : limiter->band;
    double inner = fmax(1 - (of_state ? width : limiter->band), sqrt(DBL_EPSILON));
    return (band){MATRIX(mrac_scaled(diagram->graph->scope, 1 / (inner * inner), limiter->gauge)),
                  NUMBER(inner / width)};
}

/* The damping is lowered if one step of a digital controller would overshoot with it. */
static void add_ellipsoid_limiter(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_scope *scope = diagram->graph->scope;
    const mrac_design *model = &design->nominal;
    mrac_matrix damping = design->limiter.certificate.damping;
    double rate = mrac_eigenvalue_bounds(scope, mrac_product(scope, damping, model->B)).radius;
    double most = 1 / model->period - model->reference_rate;
    if (rate > most)
        damping = mrac_scaled(scope, fmax(most, 0) / rate, damping);
    band own = band_of(diagram, &design->limiter, false);
    ADD("reference_limiter", {"damping", MATRIX(damping)}, {"gauge", own.gauge},
        {"steepness", own.steepness});
}

static void add_recovery(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_graph *graph = diagram->graph;
    const mrac_limiter_design *limiter = &design->limiter;
    size_t inputs = design->nominal.inputs;
    const mrac_names *of_x =
        &mrac_scenario_names_new(graph->scope, design->symbols, NULL, READ("x"))->names;
    mrac_value rho = limiter->constant_bound
                         ? COLUMN(limiter->recovery.rho, inputs)
                         : mrac_build_expressions(graph, limiter->bound, of_x, "limiter.bound");
    band own = band_of(diagram, limiter, true);
    ADD("state_limiter", {"gauge", own.gauge}, {"steepness", own.steepness},
        {"S", MATRIX(limiter->certificate.S)}, {"BtS", MATRIX(limiter->certificate.BtS)},
        {"kappa", COLUMN(limiter->recovery.kappa, inputs)}, {"rho", rho},
        {"delta", NUMBER(limiter->recovery.delta)});
}

/* ---- The shield ---- */

/* Under Euler's method z(k+1) = g is the rate (g - z)/T, which is cheaper to run. So the difference
 * equations of the latest block become rates. */
static void turn_steps_into_rates(mrac_diagram *diagram, const mrac_loop_design *design) {
    for (size_t i = 0; design->controller.method == MRAC_EULER && i < diagram->state_count; i++) {
        mrac_equations_state *is = &diagram->states[i].is;
        if (diagram->states[i].block != diagram->block_count - 1)
            continue;
        mrac_value change = mrac_eq_subtract(diagram->graph, is->update.value, is->input);
        mrac_value rate = mrac_eq_affine(diagram->graph, 1 / design->controller.period, change, 0);
        *is = (mrac_equations_state){is->name, is->input, is->first, {rate, is->update.place}};
    }
}

/* The design has NaN for a command that needs no limit. Here that becomes infinity. */
static mrac_value largest_commands(mrac_diagram *diagram, const mrac_loop_design *design) {
    double *largest = mrac_eq_reserve(diagram->graph, design->nominal.commands, 1);
    for (size_t j = 0; j < design->nominal.commands; j++)
        largest[j] = fmin(design->limiter.largest_command[j], INFINITY);
    return COLUMN(largest, design->nominal.commands);
}

static void add_command_limiter(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_value extent = COLUMN(design->domain.extent, design->nominal.states);
    mrac_value edge = mrac_eq_affine(diagram->graph, design->limiter.shield.model.level, extent, 0);
    mrac_diagram_pass_on(diagram, "v", NULL);
    ADD("command_limiter", {"largest", largest_commands(diagram, design)}, {"edge", edge});
    turn_steps_into_rates(diagram, design);
}

/* What the commands that are on their way will add to x. The controller's own integrators get
 * theirs at once. */
static mrac_matrix effect_of_fed(mrac_scope *scope, const mrac_loop_design *design,
                                 mrac_matrix push) {
    mrac_matrix late = mrac_scaled(scope, 1, push);
    for (size_t k = 0; k < design->integrators.count; k++)
        memset(&MRAC_AT(late, design->integrators.states[k], 0), 0, late.columns * sizeof(double));
    double delay = design->controller.delay + mrac_mean_sensor_delay(&design->environment);
    size_t ticks =
        mrac_matrix_norm(late) > 0 ? (size_t)ceil(delay / design->controller.period - 1e-9) : 0;
    mrac_matrix all = mrac_zeros(scope, late.rows, ticks * late.columns);
    for (size_t k = 0; k < all.rows * all.columns; k++)
        all.values[k] = MRAC_AT(late, k / all.columns, k % late.columns);
    return all;
}

static void add_shield(mrac_diagram *diagram, const mrac_loop_design *design) {
    mrac_scope *scope = diagram->graph->scope;
    const mrac_shield *shield = &design->limiter.shield;
    size_t n = design->nominal.states, l = design->nominal.inputs;
    mrac_matrix to_radii =
        mrac_inverse(scope, mrac_diagonal(scope, design->domain.extent, n), NULL);
    mrac_matrix push = mrac_scaled(scope, design->controller.period,
                                   mrac_product(scope, to_radii, design->nominal.Bc));
    bool is_capped = false;
    for (size_t i = 0; i < l; i++)
        is_capped |= isfinite(shield->cap[i]);
#define SERVO(column)                                                                              \
    strided(diagram, shield->model.servo[0] + (column), MRAC_STEP_COLUMNS * sizeof(double), l)
    ADD("shield", {"cap", COLUMN(shield->cap, l)}, {"is_capped", NUMBER(is_capped)},
        {"state", design->wiring.own.x}, {"extent", COLUMN(design->domain.extent, n)},
        {"by_command", MATRIX(push)}, {"by_fed", MATRIX(effect_of_fed(scope, design, push))},
        {"queued_ticks", NUMBER((double)shield->model.delay)}, {"K", MATRIX(shield->backup)},
        {"idle", MATRIX(shield->idle)}, {"low", SERVO(MRAC_STEP_LOWEST)},
        {"high", SERVO(MRAC_STEP_HIGHEST)}, {"settling", SERVO(MRAC_STEP_SETTLING)},
        {"reach", SERVO(MRAC_STEP_REACH)}, {"mean_share", SERVO(MRAC_STEP_MEAN)});
#undef SERVO
    turn_steps_into_rates(diagram, design);
}

/* ---- For every type ---- */

void mrac_add_reference_limiter(mrac_diagram *diagram, const mrac_loop_design *design) {
    if (design->limiter.type == MRAC_SHIELD)
        add_command_limiter(diagram, design);
    else
        add_ellipsoid_limiter(diagram, design);
}

/* A continuous controller's rule for the restart is in loop/system/events.c. */
void mrac_add_state_limiter(mrac_diagram *diagram, const mrac_loop_design *design) {
    (design->limiter.type == MRAC_SHIELD ? add_shield : add_recovery)(diagram, design);
    if (READ("restart")) {
        ADD("blame", {"time_constant", NUMBER(1 / design->nominal.reference_decay)});
        turn_steps_into_rates(diagram, design);
    }
}

void mrac_add_position_limit(mrac_diagram *diagram, const mrac_loop_design *design) {
    ADD("position_limit", {"low", EACH_SERVO(low)}, {"high", EACH_SERVO(high)});
}

static void add_past_outputs(mrac_diagram *diagram, const mrac_loop_design *design,
                             const double *delays) {
    size_t inputs = design->nominal.inputs;
    double *taps = mrac_eq_reserve(diagram->graph, inputs, 1), longest = 0;
    for (size_t i = 0; i < inputs; i++) {
        double ticks = round(delays[i] / design->controller.period);
        taps[i] = ticks * (double)inputs + (double)i + 1;
        longest = fmax(longest, ticks);
    }
    ADD("past_outputs", {"longest", NUMBER(longest)}, {"taps", COLUMN(taps, inputs)});
    turn_steps_into_rates(diagram, design);
}

const double *mrac_add_rate_hedge(mrac_diagram *diagram, const mrac_loop_design *design) {
    static const mrac_component_type delay = {"delay",
                                              "The delays of the computation and of the actuator"};
    mrac_scope *scope = diagram->graph->scope;
    size_t inputs = design->nominal.inputs;
    double period = design->controller.period;
    double *delays = MRAC_NEW(scope, double, inputs), *bandwidths = MRAC_NEW(scope, double, inputs);
    for (size_t i = 0; i < inputs; i++) {
        const mrac_servo *servo = &design->environment.actuator.servos[i];
        delays[i] = design->controller.delay + servo->delay;
        bandwidths[i] = period > 0 ? -expm1(-servo->bandwidth * period) / period : servo->bandwidth;
    }
    bool has_line = period == 0 && mrac_length(delays, inputs) > 0;
    DECLARE("u_delayed", inputs, "u as it reaches the actuator");
    if (period > 0)
        add_past_outputs(diagram, design, delays);
    else if (has_line)
        mrac_diagram_add_opaque(diagram, &delay, "u_delayed");
    else
        mrac_diagram_pass_on(diagram, "u_delayed", "u");
    diagram->graph->unwatched = false;
    size_t block = ADD("hedge", {"low", EACH_SERVO(low)}, {"high", EACH_SERVO(high)},
                       {"bandwidth", COLUMN(bandwidths, inputs)}, {"rate", EACH_SERVO(rate)});
    STATE(block, "position")->scale =
        mrac_input_scale(scope, &design->nominal, design->nominal.reference_rate);
    return has_line ? delays : NULL;
}

/* The hedge pulls the reference model towards x at these multiples of the model's fastest rate:
 * under a command that is too large, and just after it. */
static const double pull_factor = 1e4, damping_factor = 300;
/* The pull that is held is a share from 0 to 1. Its error is measured against at least this. */
static const double small_share = 0.01;

/* With the ellipsoid's reference limiter, hedging the state limiter puts the whole command behind
 * the band's high gain. That chatters unless the hardware is ideal. Behind a rate limit,
 * adaptation.hedge would subtract the effect of the position limit a second time. */
void mrac_add_model_hedge(mrac_diagram *diagram, const mrac_loop_design *design) {
    const mrac_limiter_design *limiter = &design->limiter;
    const mrac_design *model = &design->nominal;
    bool asked = mrac_asks_for_hedge(design);
    bool has_both = limiter->limits_reference && limiter->type != MRAC_SHIELD;
    bool pulls = limiter->restarts && has_both && mrac_hardware_is_instant(design) &&
                 !design->environment.sensor.present;
    diagram->graph->unwatched = true;
    mrac_value x = design->wiring.own.x, change = NUMBER(0);
    if (design->baseline)
        change = mrac_eq_subtract(diagram->graph, READ("baseline_applied"), READ("u_baseline"));
    size_t block =
        ADD("model_hedge", {"pull", NUMBER(pulls ? pull_factor * model->reference_rate : 0)},
            {"damping", NUMBER(damping_factor * model->reference_rate)},
            {"fading", NUMBER(model->reference_decay)},
            {"largest", pulls ? largest_commands(diagram, design) : NUMBER(1)},
            {"mu_r", pulls ? READ("mu_r") : NUMBER(0)}, {"x", x}, {"xr", pulls ? READ("xr") : x},
            {"hedges_limiter", NUMBER((limiter->restarts && !has_both) || pulls || asked)},
            {"hedges_range", NUMBER(asked && !limiter->hedges)},
            {"always_hedged", NUMBER(asked || limiter->hedges)},
            {"mu", limiter->limits_state ? READ("mu") : NUMBER(0)}, {"change", change},
            {"B", MATRIX(model->effective_B)}, {"Bc", MATRIX(model->Bc)});
    mrac_matrix scale = STATE(block, "held")->scale =
        mrac_zeros(diagram->graph->scope, 1, model->states + 1);
    scale.values[model->states] = small_share;
}
