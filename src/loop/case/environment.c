#include "loop/case/environment.h"

#include "design/points.h"

static void route_signals(mrac_scope *scope, mrac_environment *environment) {
    size_t inputs = environment->plant.inputs, states = environment->plant.states;
    for (size_t i = 0; i < environment->command.count; i++)
        environment->command.items[i].output = environment->command.items[i].spec.channel - 1;
    for (size_t i = 0; i < environment->disturbance.count; i++) {
        mrac_signal *signal = &environment->disturbance.items[i];
        size_t input = signal->spec.input, state = signal->spec.state;
        if (!input == !state || input > inputs || state > states)
            mrac_refuse(scope, signal->path, "needs either input (1 to %zu) or state (1 to %zu)",
                        inputs, states);
        signal->output = input ? input - 1 : inputs + state - 1;
    }
}

typedef struct {
    mrac_scope *scope;
    const mrac_expressions *lambda;
} effectiveness;

/* Writes Lambda and -Lambda, so that maximising both gives its range. */
static void both_signs(void *context, double t, const double *x, double *values) {
    const effectiveness *of = context;
    mrac_evaluate(of->lambda, t, x, values);
    for (size_t i = 0; i < of->lambda->count; i++) {
        if (!(values[i] > 0 && isfinite(values[i])))
            mrac_refuse(of->scope, "plant.effectiveness",
                        "must be positive, but is %g for input %zu at t = %g. A negative input "
                        "gain belongs in B",
                        values[i], i + 1, t);
        values[of->lambda->count + i] = -values[i];
    }
}

static void find_effectiveness_range(mrac_scope *scope, mrac_environment *environment) {
    size_t inputs = environment->plant.inputs;
    effectiveness of = {scope, &environment->plant.effectiveness};
    mrac_ellipsoid_functions search = {mrac_zeros(scope, 1, 1), environment->clock, 2 * inputs,
                                       both_signs, &of};
    bool finite;
    environment->greatest = mrac_zeros(scope, 2, inputs).values;
    both_signs(&of, 0, NULL, environment->greatest);
    if (of.lambda->uses)
        environment->greatest = mrac_search_maxima(scope, &search, &finite);
    environment->least =
        mrac_scaled(scope, -1, (mrac_matrix){1, inputs, environment->greatest + inputs}).values;
}

/* Reads what lies around the plant, which `environment` already has, with the sensor's outputs. */
static mrac_environment complete(mrac_scope *scope, mrac_symbols *symbols,
                                 mrac_environment environment) {
    const mrac_clock *clock = environment.clock;
    const mrac_sensor_outputs *outputs = environment.sensor.outputs;
    double period = environment.controller->period;
    environment.actuator = mrac_actuator_read(scope, symbols, environment.plant.inputs, period);
    environment.sensor = mrac_sensor_read(scope, symbols, outputs, period);
    mrac_check_feedthrough(scope, &environment.sensor, &environment.actuator);
    environment.perturbation = mrac_perturbation_read(scope, symbols, period);
    environment.command = mrac_signals_read(scope, symbols, "command", mrac_command_keys, clock,
                                            environment.command.orders);
    environment.disturbance =
        mrac_signals_read(scope, symbols, "disturbance", mrac_disturbance_keys, clock, 0);
    environment.time_varying = environment.plant.time_varying || environment.command.time_varying ||
                               environment.disturbance.time_varying ||
                               (outputs && outputs->uses_time);
    route_signals(scope, &environment);
    find_effectiveness_range(scope, &environment);
    return environment;
}

mrac_environment mrac_environment_read(mrac_scope *scope, mrac_symbols *symbols,
                                       const mrac_catalog *catalog, const mrac_clock *clock,
                                       const mrac_controller_spec *controller) {
    symbols->period = controller->period;
    mrac_environment nominal = {clock, mrac_plant_read(scope, symbols, catalog),
                                .controller = controller};
    nominal.sensor.outputs = mrac_sensor_outputs_read(scope, &nominal.plant);
    return complete(scope, symbols, nominal);
}

mrac_environment mrac_environment_draw(mrac_scope *scope, const mrac_environment *nominal,
                                       mrac_symbols *symbols) {
    mrac_environment drawn = *nominal;
    drawn.plant = mrac_plant_draw(scope, &nominal->plant, symbols);
    return complete(scope, symbols, drawn);
}

double mrac_mean_sensor_delay(const mrac_environment *environment) {
    size_t states = environment->plant.states, outputs = environment->sensor.count;
    size_t count = states < outputs ? states : outputs;
    double sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += environment->sensor.delay[j];
    return sum / (double)count;
}

double mrac_loop_delay(const mrac_environment *environment, size_t input) {
    return environment->controller->delay + environment->actuator.servos[input].delay +
           mrac_mean_sensor_delay(environment);
}

double mrac_loop_lag(const mrac_environment *environment) {
    double longest = 0;
    for (size_t i = 0; i < environment->actuator.inputs; i++) {
        const mrac_servo *servo = &environment->actuator.servos[i];
        longest = fmax(longest, mrac_loop_delay(environment, i) + servo->transfer.slow_delay +
                                    (servo->bandwidth > 0 ? 1 / servo->bandwidth : 0));
    }
    return longest + environment->controller->period / 2;
}

double mrac_environment_piece_end(const mrac_environment *environment, double t) {
    const mrac_clock *clock = environment->clock;
    const mrac_kick *kick = environment->kick;
    double after = t + clock->resolution;
    double edge = fmin(mrac_signals_next_edge(&environment->command, after),
                       mrac_signals_next_edge(&environment->disturbance, after));
    if (kick && kick->end > after)
        edge = fmin(edge, kick->start > after ? kick->start : kick->end);
    return edge < clock->duration - clock->resolution ? edge : clock->duration;
}

/* Edges within the resolution of t count as passed. Signals are set at mid-piece, clear of both. */
void mrac_environment_enter(const mrac_environment *environment, double t) {
    double start = t + environment->clock->resolution;
    double inside = fmax(start, (start + mrac_environment_piece_end(environment, t)) / 2);
    mrac_signals_enter(&environment->command, inside);
    mrac_signals_enter(&environment->disturbance, inside);
    mrac_kick *kick = environment->kick;
    if (kick)
        kick->acts = kick->start <= inside && inside < kick->end;
}

const mrac_reason *mrac_broken_assumptions(mrac_scope *scope, const mrac_environment *environment) {
    const mrac_signals *disturbance = &environment->disturbance;
    bool disturbs_a_state = false;
    for (size_t i = 0; i < disturbance->count; i++)
        disturbs_a_state |=
            disturbance->items[i].spec.state && disturbance->items[i].spec.amplitude != 0;
    const struct {
        bool broken;
        mrac_reason reason;
    } all[] = {
        {!mrac_plant_is_matched(&environment->plant), MRAC_PLANT_NOT_MATCHED},
        {!mrac_plant_term_is_zero(&environment->plant.d), MRAC_UNMATCHED_TERM},
        {disturbs_a_state, MRAC_UNMATCHED_DISTURBANCE},
        {!mrac_actuator_is_ideal(&environment->actuator), MRAC_ACTUATOR_NOT_IDEAL},
        {environment->sensor.present, MRAC_SENSOR_NOT_IDEAL},
        {environment->controller->period > 0 || environment->controller->delay > 0,
         MRAC_CONTROLLER_NOT_IDEAL},
        {environment->perturbation.delay > 0 || environment->perturbation.gain != 1,
         MRAC_INPUT_PERTURBED},
    };
    mrac_reason *broken = MRAC_NEW(scope, mrac_reason, MRAC_LENGTH(all) + 1);
    for (size_t i = 0, count = 0; i < MRAC_LENGTH(all); i++)
        if (all[i].broken)
            broken[count++] = all[i].reason;
    return broken;
}
