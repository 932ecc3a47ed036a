#include "hardware/sensor.h"

#include "base/random.h"
#include "diagram/delay.h"
#include "scenario/maxima.h"

typedef struct {
    mrac_texts output;
    mrac_matrix delay, bias, noise, quantum;
    double bandwidth;
} sensor_spec;

#define OWNER sensor_spec
const mrac_key mrac_sensor_keys[] = {
    {KEY_EXPRESSIONS(output),
     .help = "What is measured: a list or a vector in the plant's names (x itself)."},
    {KEY_MATRIX(delay), .sign = MRAC_NON_NEGATIVE,
     .help = "The delay of each measurement, in s (0)."},
    {KEY_MATRIX(bias), .help = "Added to each measurement (0)."},
    {KEY_MATRIX(noise), .sign = MRAC_NON_NEGATIVE,
     .help = "The rms of each measurement's noise (0)."},
    {KEY_POSITIVE(bandwidth),
     .help = "The noise's highest frequency under a continuous controller, in rad/s."},
    {KEY_MATRIX(quantum), .sign = MRAC_NON_NEGATIVE,
     .help = "Each measurement is rounded to a multiple of this; it needs controller.period (0)."},
    {0}};
#undef OWNER

mrac_sensor mrac_sensor_read(mrac_scope *scope, mrac_symbols *symbols,
                             const mrac_sensor_outputs *outputs, double period) {
    sensor_spec spec;
    mrac_read_section(scope, symbols, "sensor", mrac_sensor_keys, &spec);
    if (period == 0 && spec.quantum.rows && mrac_matrix_norm(spec.quantum) > 0)
        mrac_refuse(scope, "sensor.quantum",
                    "needs a sampled controller, since a continuous one would chatter on each "
                    "step; give controller.period");
    if (period == 0 && spec.noise.rows && mrac_matrix_norm(spec.noise) > 0 && isnan(spec.bandwidth))
        mrac_refuse(scope, "sensor.noise",
                    "under a continuous controller needs its highest frequency; give "
                    "sensor.bandwidth, or controller.period");
    size_t count = outputs ? outputs->C.rows : symbols->states.count;
    mrac_sensor sensor = {.count = count, .outputs = outputs, .period = period};
    sensor.delayed = spec.delay.rows > 0;
    sensor.noisy = spec.noise.rows > 0;
    sensor.present =
        outputs || sensor.delayed || sensor.noisy || spec.bias.rows || spec.quantum.rows;
    if (outputs)
        sensor.work = mrac_plant_workspace(scope, outputs->plant, outputs->program, symbols);
    sensor.delay = mrac_as_each(scope, spec.delay, count, "sensor.delay");
    sensor.bias = mrac_as_each(scope, spec.bias, count, "sensor.bias");
    sensor.noise = mrac_as_each(scope, spec.noise, count, "sensor.noise");
    sensor.quantum = mrac_as_each(scope, spec.quantum, count, "sensor.quantum");
    if (sensor.noisy && period == 0 && !isnan(spec.bandwidth)) {
        sensor.bandwidth = spec.bandwidth;
        sensor.tones = MRAC_NEW(scope, mrac_noise, count);
    }
    for (size_t j = 0; j < count; j++) {
        mrac_check_delay(scope, sensor.delay[j], period, "sensor.delay");
        if (sensor.tones)
            sensor.tones[j] = mrac_noise_new(scope, sensor.bandwidth);
    }
    return sensor;
}

/* ---- What is measured. With a trim, the plant's names stand for true values, and the output is
 * its deviation from its value at the trim. ---- */

#define OUTPUT "sensor.output"

/* A hidden state that follows a measured one gives C an entry this close to 1, by rounding. */
static const double rounding = 1e-12;

static mrac_value read_column(const mrac_plant_graph *plant, const mrac_node *node) {
    mrac_graph *graph = plant->graph;
    mrac_value value = mrac_node_value(graph, graph->scope->root, node, OUTPUT, &plant->names);
    size_t count = mrac_eq_size(value);
    if (!mrac_eq_is_vector(value) || count == 0)
        mrac_refuse(graph->scope, OUTPUT, "must be a list or a vector, but is %s",
                    mrac_eq_shape(graph, value));
    if (count > MRAC_MAX_STATES)
        mrac_refuse(graph->scope, OUTPUT, "has %zu entries; the limit is %d", count,
                    MRAC_MAX_STATES);
    return mrac_eq_reshape(graph, mrac_eq_dense(graph, value), count, 1);
}

static mrac_matrix checked_C(mrac_scope *scope, mrac_matrix C) {
    for (size_t k = 0; k < C.rows * C.columns; k++) {
        if (!isfinite(C.values[k]))
            mrac_refuse(scope, OUTPUT,
                        "entry %zu has no finite derivative by x%zu at x = 0, where the controller "
                        "is designed",
                        k / C.columns + 1, k % C.columns + 1);
        if (fabs(C.values[k] - 1) < rounding)
            C.values[k] = 1;
    }
    return C;
}

const mrac_sensor_outputs *mrac_sensor_outputs_read(mrac_scope *scope, const mrac_plant *nominal) {
    const mrac_node *node = mrac_given(scope, OUTPUT);
    if (!node)
        return NULL;
    const mrac_plant_graph *plant = mrac_plant_graph_new(scope, nominal);
    mrac_graph *graph = plant->graph;
    mrac_value column = read_column(plant, node), y = mrac_plant_in_loop(plant, column);
    mrac_matrix at_trim = mrac_zeros(scope, y->rows, 1);
    mrac_matrix C = mrac_plant_linearise(scope, nominal->model, plant, column, at_trim);
    if (plant->trim_x) {
        y = mrac_eq_subtract(graph, y, mrac_eq_matrix(graph, at_trim));
        at_trim = mrac_zeros(scope, y->rows, 1);
    }
    bool *uses_input = y->uses & MRAC_USES_INPUT ? MRAC_NEW(scope, bool, plant->inputs) : NULL;
    for (size_t i = 0; uses_input && i < plant->inputs; i++)
        uses_input[i] = mrac_eq_depends_on(graph, y, mrac_eq_entry(graph, plant->u, i));
    const mrac_program *program = mrac_program_new(graph, &(mrac_program_output){y}, 1);
    return MRAC_KEEP(scope, mrac_sensor_outputs, plant, program, checked_C(scope, C), at_trim,
                     y->uses & MRAC_USES_TIME, uses_input);
}

/* A digital controller holds u while it reads y. */
void mrac_check_feedthrough(mrac_scope *scope, const mrac_sensor *sensor,
                            const mrac_actuator *actuator) {
    const bool *used = sensor->outputs && sensor->period == 0 ? sensor->outputs->uses_input : NULL;
    for (size_t i = 0; used && i < actuator->inputs; i++)
        if (used[i] && actuator->servos[i].bandwidth == 0 &&
            actuator->servos[i].transfer.direct != 0)
            mrac_refuse(scope, OUTPUT,
                        "depends on input %zu, which the controller computes from it at the same "
                        "instant. Break that algebraic loop with actuator.bandwidth, a strictly "
                        "proper actuator, or controller.period",
                        i + 1);
}

static void *create_outputs(const mrac_setup *setup) {
    const mrac_sensor_wiring *self = setup->settings;
    mrac_declare_workspace(setup, &self->sensor->work);
    return setup->settings;
}

static void measure(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    const mrac_sensor_wiring *self = context;
    const mrac_sensor *sensor = self->sensor;
    mrac_plant_run(sensor->outputs->plant, sensor->work, self->plant, wires);
    mrac_workspace_copy(sensor->work, 0, self->out);
}

static const char *find_nonfinite(void *context, const double *z, const mrac_wires *wires) {
    (void)z, (void)wires;
    const mrac_sensor_wiring *self = context;
    return mrac_all_finite(self->out, self->sensor->count) ? NULL : OUTPUT;
}

const mrac_component_type mrac_sensor_measurement = {"sensor outputs", .create = create_outputs,
                                                     .output = measure,
                                                     .find_nonfinite = find_nonfinite};

/* ---- The errors of a measurement ---- */

typedef struct {
    const mrac_sensor_wiring *given;
    uint64_t *streams; /* [count] */
    double *noise;     /* [count] of unit rms, at `time` */
    double time;
} errors;

static void *create_errors(const mrac_setup *setup) {
    const mrac_sensor_wiring *given = setup->settings;
    size_t count = given->sensor->count;
    return MRAC_KEEP(setup->scope, errors, given, MRAC_NEW(setup->scope, uint64_t, count),
                     MRAC_NEW(setup->scope, double, count));
}

/* Each measurement has its own stream, so that no other setting changes its noise. */
static void draw_noise(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)wires, (void)z;
    errors *self = context;
    const mrac_sensor *sensor = self->given->sensor;
    self->time = NAN;
    for (size_t j = 0; j < sensor->count; j++) {
        char name[32];
        snprintf(name, sizeof name, "sensor.%zu", j);
        self->streams[j] = mrac_stream(seed, name);
        if (sensor->tones)
            mrac_noise_draw(&sensor->tones[j], self->streams[j]);
    }
}

static void find_noise(errors *self, double t) {
    const mrac_sensor *sensor = self->given->sensor;
    self->time = t;
    for (size_t j = 0; j < sensor->count; j++)
        if (sensor->noise[j] > 0)
            self->noise[j] = sensor->tones ? mrac_noise_value(&sensor->tones[j], t)
                                           : mrac_normal(self->streams[j],
                                                         (uint64_t)llround(t / sensor->period));
}

static double quantised(const mrac_sensor *sensor, size_t j, double t, double y) {
    double rounded = sensor->quantum[j] * round(y / sensor->quantum[j]);
    size_t tick = (size_t)llround(t / sensor->period);
    if (tick >= sensor->rounding.ticks)
        return rounded;
    double *error = &sensor->rounding.errors[tick * sensor->count + j];
    if (sensor->rounding.replays)
        return y + *error;
    *error = rounded - y;
    return rounded;
}

static void add_errors(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    errors *self = context;
    const mrac_sensor *sensor = self->given->sensor;
    if (sensor->noisy && wires->t != self->time)
        find_noise(self, wires->t);
    for (size_t j = 0; j < sensor->count; j++) {
        double y = self->given->in[j] + sensor->bias[j] + sensor->noise[j] * self->noise[j];
        self->given->out[j] = sensor->quantum[j] > 0 ? quantised(sensor, j, wires->t, y) : y;
    }
}

const mrac_component_type mrac_sensor_errors = {
    .name = "sensor errors", .create = create_errors, .start = draw_noise, .output = add_errors};
