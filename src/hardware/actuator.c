#include "hardware/actuator.h"

#include "equations/elementwise.h"

size_t mrac_servo_first_parameter(const mrac_actuator *actuator, size_t input) {
    size_t first = input * MRAC_SERVO_COEFFICIENTS;
    for (size_t i = 0; i < input; i++)
        first += 2 * actuator->servos[i].transfer.order;
    return first;
}

static void write_parameters(const mrac_actuator *actuator, double *out) {
    for (size_t i = 0; i < actuator->inputs; i++) {
        const mrac_servo *own = &actuator->servos[i];
        mrac_transfer_function G = own->transfer;
        const double numbers[] = {own->low,       own->high,   -own->rate, own->rate,
                                  own->bandwidth, G.frequency, G.direct};
        out = mempcpy(out, numbers, sizeof numbers);
        for (size_t k = 0; k < 2 * G.order; k++)
            *out++ = k < G.order ? G.feedback[k] : G.output[k - G.order];
    }
}

/* ---- The diagram ---- */

/* Passes one input v through its blocks of models/hardware/, and returns what comes out. */
static mrac_value add_servo(mrac_diagram *diagram, const mrac_actuator *actuator, size_t input,
                            mrac_value parameters, mrac_value v, mrac_value *wanted_rate) {
    mrac_graph *graph = diagram->graph;
    const mrac_servo *servo = &actuator->servos[input];
    size_t first = mrac_servo_first_parameter(actuator, input), order = servo->transfer.order;
    size_t coefficients = first + MRAC_SERVO_COEFFICIENTS;
#define PARAMETER(name) mrac_eq_rows(graph, parameters, first + MRAC_SERVO_##name, 1)
    mrac_binding names[] = {
        {"v", v},
        {"low", PARAMETER(LOW)},
        {"high", PARAMETER(HIGH)},
        {"bandwidth", PARAMETER(BANDWIDTH)},
        {"rate", PARAMETER(RATE)},
        {"rate_limited", mrac_eq_number(graph, actuator->rate_limited)},
        {"order", mrac_eq_number(graph, (double)order)},
        {"frequency", PARAMETER(FREQUENCY)},
        {"direct", PARAMETER(DIRECT)},
        {"feedback", order ? mrac_eq_rows(graph, parameters, coefficients, order) : NULL},
        {"output", order ? mrac_eq_rows(graph, parameters, coefficients + order, order) : NULL},
        {0}};
    const char *blocks[] = {MRAC_IF(actuator->limited, "position_limit"),
                            MRAC_IF(actuator->lagged && servo->bandwidth > 0, "lag"),
                            MRAC_IF(order, "transfer_function")};
    for (size_t k = 0; k < MRAC_LENGTH(blocks); k++) {
        if (!blocks[k])
            continue;
        size_t block = mrac_diagram_add_shipped(diagram, "hardware", blocks[k], names);
        const mrac_equations *added = diagram->blocks[block].equations;
        v = names->value = mrac_equations_value(added, "out");
        if (mrac_equations_value(added, "wanted_rate"))
            *wanted_rate = mrac_equations_value(added, "wanted_rate");
    }
    return actuator->filtered && !order ? mrac_eq_times(graph, PARAMETER(DIRECT), v) : v;
#undef PARAMETER
}

static mrac_value declare_parameters(mrac_diagram *diagram, const mrac_actuator *actuator,
                                     bool drawn) {
    size_t count = mrac_servo_first_parameter(actuator, actuator->inputs);
    if (drawn)
        return mrac_diagram_declare_fixed(diagram, "parameters", count, NULL);
    double *numbers = mrac_eq_reserve(diagram->graph, count, 1);
    write_parameters(actuator, numbers);
    return mrac_eq_constant(diagram->graph, count, 1, numbers);
}

/* Every state has the unit of its input, and so that input's row of the scale. */
static void scale_states(mrac_diagram *diagram, size_t first, mrac_matrix scale, size_t input) {
    for (size_t i = first; i < diagram->state_count; i++) {
        mrac_diagram_state *own = &diagram->states[i];
        own->scale = mrac_zeros(diagram->graph->scope, own->layout.rows, scale.columns);
        for (size_t k = 0; k < own->scale.rows; k++)
            memcpy(&MRAC_AT(own->scale, k, 0), &MRAC_AT(scale, input, 0),
                   scale.columns * sizeof(double));
    }
}

static void give(mrac_diagram *diagram, const char *name, const mrac_value *entries, size_t count) {
    mrac_diagram_declare(diagram, name, count, 0, NULL);
    mrac_diagram_give(diagram, name, mrac_eq_join(diagram->graph, count, 1, entries, count));
}

mrac_diagram *mrac_actuator_diagram(mrac_scope *scope, const mrac_actuator *actuator,
                                    const mrac_design *design, bool drawn) {
    mrac_graph *graph = mrac_graph_new(scope);
    mrac_diagram *diagram = mrac_diagram_new(graph);
    size_t inputs = actuator->inputs;
    diagram->stage = MRAC_RATE_STAGE;
    graph->unwatched = graph->unlimited = true;
    mrac_value u = mrac_diagram_declare(diagram, "u", inputs, 0, NULL);
    mrac_value parameters = declare_parameters(diagram, actuator, drawn);
    mrac_value *actual = mrac_eq_list(graph, inputs), *wanted = mrac_eq_list(graph, inputs);
    mrac_matrix scale = mrac_input_scale(scope, design, design->reference_rate);
    for (size_t i = 0; i < inputs; i++) {
        size_t first_state = diagram->state_count;
        wanted[i] = mrac_eq_number(graph, 0);
        actual[i] =
            add_servo(diagram, actuator, i, parameters, mrac_eq_entry(graph, u, i), &wanted[i]);
        scale_states(diagram, first_state, scale, i);
    }
    give(diagram, "u_actual", actual, inputs);
    if (actuator->rate_limited)
        give(diagram, "wanted_rates", wanted, inputs);
    return diagram;
}

/* ---- The component that runs it, and tells the solver and the metrics of its limits ---- */

/* A shallower touch of a limit changes the input by less than this share, and only briefly. */
static const double limit_depth = 1e-4;

typedef struct {
    mrac_actuator_wiring given;
    mrac_diagram_run *run;
    double *parameters;
    const double *wanted_rates; /* [inputs] the lags', before the rate limit; NULL without one */
} dynamics;

static void declare_limits(const mrac_setup *setup, const double *value, const double *levels) {
    for (size_t side = 0; side < 2; side++)
        mrac_declare_threshold(setup,
                               (mrac_threshold){value, 1, false, levels + side, limit_depth});
}

static void *create(const mrac_setup *setup) {
    mrac_actuator_wiring *given = setup->settings;
    const mrac_actuator *actuator = given->actuator;
    dynamics *self = MRAC_KEEP(setup->scope, dynamics, *given);
    self->parameters =
        MRAC_NEW(setup->scope, double, mrac_servo_first_parameter(actuator, actuator->inputs));
    const mrac_supply supplies[] = {
        {"u", &self->given.command}, {"parameters", &self->parameters}, {0}};
    mrac_setup inner = *setup;
    inner.settings = &(mrac_diagram_settings){given->programs, supplies};
    self->run = mrac_diagram_component.create(&inner);
    self->wanted_rates = mrac_diagram_array(self->run, "wanted_rates");
    given->actual = mrac_diagram_array(self->run, "u_actual");
    for (size_t i = 0; i < actuator->inputs; i++) {
        const double *own = self->parameters + mrac_servo_first_parameter(actuator, i);
        if (actuator->limited)
            declare_limits(setup, given->command + i, own + MRAC_SERVO_LOW);
        if (actuator->rate_limited)
            declare_limits(setup, self->wanted_rates + i, own + MRAC_SERVO_LEAST_RATE);
    }
    return self;
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    const dynamics *self = context;
    write_parameters(self->given.actuator, self->parameters);
    mrac_diagram_component.start(self->run, seed, wires, z);
}

/* The diagram has one stage, which gives the rates along with the output. */
static void output(void *context, const double *z, mrac_wires *wires) {
    const dynamics *self = context;
    const mrac_actuator *actuator = self->given.actuator;
    mrac_diagram_run_stage(self->run, MRAC_RATE_STAGE, z);
    if (!actuator->limited && !self->wanted_rates)
        return;
    double position = 0, rate = 0;
    for (size_t i = 0; i < actuator->inputs; i++) {
        double u = self->given.command[i], low = actuator->servos[i].low,
               high = actuator->servos[i].high;
        if (!isinf(high))
            position = mrac_larger(position, fabs(2 * u - low - high) / (high - low));
        if (self->wanted_rates)
            rate = mrac_larger(rate, fabs(self->wanted_rates[i]) / actuator->servos[i].rate);
    }
    wires->position_level = position;
    wires->rate_level = rate;
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    (void)z, (void)wires;
    mrac_diagram_copy_rates(((const dynamics *)context)->run, dz);
}

const mrac_component_type mrac_actuator_dynamics = {
    .name = "actuator", .create = create, .start = start, .output = output, .rate = rate};

const mrac_diagram_run *mrac_actuator_run(const void *self) {
    return ((const dynamics *)self)->run;
}

/* ---- The perturbation's gain, and the kick ---- */

static void *use_settings(const mrac_setup *setup) {
    return setup->settings;
}

static void apply_gain(void *context, const double *z, mrac_wires *wires) {
    (void)z, (void)wires;
    const mrac_gain_wiring *self = context;
    for (size_t i = 0; i < self->count; i++)
        self->out[i] = *self->gain * self->in[i];
}

const mrac_component_type mrac_gain = {"gain", .create = use_settings, .output = apply_gain};

static void add_kick(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    const mrac_kick_wiring *self = context;
    mrac_kick *kick = self->kick;
    for (size_t i = 0; i < self->count; i++)
        self->out[i] = kick->acts ? self->in[i] + kick->amplitude[i] : self->in[i];
    if (wires->position_level > 1 || wires->rate_level > 1)
        kick->last_saturation = mrac_larger(kick->last_saturation, wires->t);
}

const mrac_component_type mrac_kicked_input = {"kick", .create = use_settings, .output = add_kick};
