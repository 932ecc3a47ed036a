#include "study/twins.h"

#include "base/random.h"
#include "catalog/catalog.h"
#include "study/laws.h"

/* The time that is judged has this many samples, and the kick lasts for two of them. */
enum { SAMPLES = 512, KICK_SAMPLES = 2 };

/* The kick moves no state by more than about the first share of its peak, and takes no more than
 * the second of an actuator's range or rate. */
#define SHARE_OF_PEAK 0.05
#define SHARE_OF_LIMIT 0.1

/* A state that hardly moves is measured against these shares of the largest, and of the size that
 * is expected. So the kick stays far above rounding, also in a loop at rest. */
#define SHARE_OF_LARGEST 1e-2
#define SHARE_OF_EXPECTED 1e-4

/* A kick that meets a limit cycle at one particular phase leaves it as it was, and a search for the
 * best setting would find that phase. So a response that may be a shift of phase is confirmed by
 * further twins, whose kicks are later by these uneven numbers of samples. */
static const double postponements[] = {0, 5.3, 12.9, 23.1};

/* The time constants of the reference model within which a response should be over. */
#define SETTLING 4

/* The solver's error must stay well below the response. It is about ten times the tolerance. */
#define LOOSEST_TOLERANCE 1e-6
#define ERROR_PER_TOLERANCE 10

/* Where something depends on t, the scenario's own samples also limit the solver's step. */
static double sample_interval(const mrac_loop_design *design, double from, double until) {
    double interval = fmax((until - from) / SAMPLES, until / (SAMPLES * SAMPLES));
    return mrac_depends_on_time(design) ? fmin(interval, design->clock.sample) : interval;
}

mrac_twin_model mrac_twin_model_new(mrac_scope *scope, mrac_scenario *scenario,
                                    const mrac_loop_design *design, double from, double until) {
    mrac_set(scope, scenario, "simulation.sample",
             mrac_exact_text(scope, sample_interval(design, from, until)));
    mrac_set(scope, scenario, "simulation.duration", mrac_exact_text(scope, until));
    if (design->simulation.tolerance > LOOSEST_TOLERANCE)
        mrac_set(scope, scenario, "simulation.tolerance",
                 mrac_exact_text(scope, LOOSEST_TOLERANCE));
    return (mrac_twin_model){mrac_inner_model(scope, scenario, MRAC_SAVE_ALL), from};
}

static mrac_rounding_log new_rounding_log(mrac_scope *scope, const mrac_model *model,
                                          const mrac_loop_design *design) {
    if (!mrac_node_find(model->scope.root, "sensor.quantum") || design->controller.period == 0)
        return (mrac_rounding_log){0};
    size_t ticks = (size_t)ceil(design->clock.duration / design->controller.period) + 2;
    return (mrac_rounding_log){ticks,
                               MRAC_NEW(scope, double, (ticks * design->nominal.measurements))};
}

/* The last sample is left out of the response, as it may be off the even grid. */
mrac_twins mrac_twins_new(mrac_scope *scope, mrac_twin_model model) {
    mrac_twins self = {scope, mrac_inner_runner(scope, model.model)};
    mrac_runner_store_only_x_and_e(self.runner);
    self.draw = mrac_runner_loop(self.runner)->draw;
    const mrac_loop_design *design = self.design = self.draw->design;
    self.experiment = self.draw->experiment;
    const mrac_clock *clock = &design->clock;
    double span = clock->duration - model.from;
    self.kick_at = model.from + span / 4;
    *self.experiment =
        (mrac_experiment){{.amplitude = MRAC_NEW(scope, double, design->nominal.inputs)},
                          new_rounding_log(scope, model.model, design)};
    size_t rows = (size_t)fmax(3, (double)clock->count - 1 - floor(self.kick_at / clock->sample));
    self.x = mrac_zeros(scope, rows, mrac_error_count(design));
    self.error = mrac_scaled(scope, 1, self.x);
    self.response = mrac_scaled(scope, 1, self.x);
    self.sizes = MRAC_NEW(scope, double, design->nominal.states);
    self.slopes = design->reference.error ? mrac_scaled(scope, 1, design->wiring.own.slopes)
                                          : mrac_diagonal(scope, NULL, design->nominal.states);
    for (size_t k = 0; k < self.slopes.rows * self.slopes.columns; k++)
        if (isnan(self.slopes.values[k]))
            self.slopes.values[k] = 1;
    return self;
}

/* Returns the rows of the response that come before the kick. */
static size_t postpone_kick(const mrac_twins *self, double samples) {
    mrac_kick *kick = &self->experiment->kick;
    const mrac_loop_design *design = self->design;
    double interval = (design->clock.duration - self->kick_at) / (SAMPLES * 3 / 4.0);
    kick->start = self->kick_at + samples * interval;
    /* A plant's difference equation reads its input only at the ticks. */
    double least = design->environment.plant.remembers ? design->controller.period : 0;
    kick->end = kick->start + fmax(KICK_SAMPLES * interval, least);
    return (size_t)(samples * interval / design->clock.sample);
}

const mrac_record *mrac_twins_run(mrac_twins *self, uint64_t seed, mrac_perturbation perturbation,
                                  bool unlimited) {
    memset(self->experiment->kick.amplitude, 0, self->design->nominal.inputs * sizeof(double));
    self->experiment->kick.last_saturation = 0;
    self->experiment->rounding.replays = false;
    self->experiment->unlimited = unlimited;
    postpone_kick(self, 0);
    mrac_runner_perturb(self->runner, perturbation.delay, perturbation.gain);
    const mrac_record *record = mrac_inner_run(self->scope, self->runner, self->seed = seed);
    double duration = self->design->clock.duration;
    self->saturated =
        self->experiment->kick.last_saturation >= duration - (duration - self->kick_at) / 3;
    return record;
}

static void measure_states(mrac_twins *self, const mrac_array *x) {
    const double *scale = self->design->domain.scale;
    const mrac_size_guess *guess = &self->draw->guess;
    size_t n = self->slopes.columns;
    double least = SHARE_OF_EXPECTED * guess->low;
    for (size_t j = 0; j < n; j++) {
        self->sizes[j] = SHARE_OF_EXPECTED * guess->trim[j];
        for (size_t k = 0; k < x->shape[0]; k++)
            self->sizes[j] = mrac_larger(self->sizes[j], fabs(x->values[k * n + j]));
        least = fmax(least, SHARE_OF_LARGEST * self->sizes[j] / scale[j]);
    }
    for (size_t j = 0; j < n; j++)
        self->sizes[j] = fmax(self->sizes[j], least * scale[j]);
}

static double unlimited_kick(const mrac_twins *self, size_t input) {
    const mrac_design *nominal = &self->design->nominal;
    const mrac_kick *kick = &self->experiment->kick;
    double rate = fmax(1 / (kick->end - kick->start), nominal->reference_rate), reach = 0;
    for (size_t j = 0; j < nominal->states; j++)
        reach = fmax(reach, fabs(MRAC_AT(nominal->effective_B, j, input)) / self->sizes[j]);
    return SHARE_OF_PEAK * (reach > 0 ? rate / reach : 1);
}

/* Kicks of equal size could miss a mode in which two inputs oppose each other. */
static double kick_amplitude(const mrac_twins *self, size_t input) {
    const mrac_servo *servo = &self->draw->environment.actuator.servos[input];
    double room =
        fmin((servo->high - servo->low) / 2, servo->rate / self->design->nominal.reference_rate);
    double most = fmin(unlimited_kick(self, input), SHARE_OF_LIMIT * room);
    return most * (input % 2 ? -1 : 1) * (1 - 0.5 * mrac_uniform(mrac_stream(0, "kick"), input));
}

/* The latest run's samples from the kick on: those of e, or else of the part of e that is due to x.
 * Each entry is in units of the sizes of the states that make it up. */
static void read_scaled(const mrac_twins *self, bool of_x, mrac_matrix into) {
    const mrac_array *signal =
        mrac_record_find(&self->runner->record, of_x ? "signals/x" : "signals/e");
    size_t width = signal->shape[1];
    for (size_t j = 0; j < into.columns; j++) {
        const double *row = signal->values + (signal->shape[0] - 1 - into.rows) * width;
        double size = 0;
        for (size_t i = 0; i < self->slopes.columns; i++)
            size += fabs(MRAC_AT(self->slopes, j, i)) * self->sizes[i];
        for (size_t k = 0; k < into.rows; k++, row += width)
            MRAC_AT(into, k, j) =
                (of_x ? mrac_row_dot(self->slopes, j, row) : row[j]) / (size > 0 ? size : 1);
    }
}

/* A sliding law can reject a kick entirely, which leaves only the solver's error. A response that
 * is as small because an actuator's limit weakened the kick does not count. */
static bool rejects_kick(const mrac_twins *self, double noise) {
    double strength = 1;
    for (size_t i = 0; i < self->design->nominal.inputs; i++)
        strength =
            fmin(strength, fabs(self->experiment->kick.amplitude[i]) / unlimited_kick(self, i));
    return mrac_matrix_norm(self->response) <= strength * noise * sqrt((double)self->response.rows);
}

/* Runs one twin, and returns whether its response dies away. */
static bool twin_converges(mrac_twins *self, double postponement, double noise) {
    const mrac_loop_design *design = self->design;
    size_t first = postpone_kick(self, postponement);
    self->course = MRAC_GROWS;
    if (mrac_inner_run(self->scope, self->runner, self->seed)->status != MRAC_DONE)
        return false;
    mrac_matrix response = self->response;
    read_scaled(self, false, response);
    for (size_t k = 0; k < response.rows * response.columns; k++)
        response.values[k] -= self->error.values[k];
    self->course = mrac_response_course(response);
    const mrac_kick *kick = &self->experiment->kick;
    double transient = kick->end - kick->start + SETTLING / design->nominal.reference_decay;
    size_t rows = (size_t)ceil(fmin(transient, design->clock.duration) / design->clock.sample) + 1;
    mrac_matrix kicked = {response.rows - first, response.columns, &MRAC_AT(response, first, 0)};
    bool decays;
    MRAC_WITH_SCRATCH(scratch, self->scope,
                      decays = mrac_response_decays(scratch, kicked, rows, noise));
    return decays || rejects_kick(self, noise);
}

bool mrac_twins_converge(mrac_twins *self) {
    self->course = MRAC_GROWS;
    if (self->runner->record.status != MRAC_DONE)
        return false;
    measure_states(self, mrac_record_find(&self->runner->record, "signals/x"));
    read_scaled(self, true, self->x);
    read_scaled(self, false, self->error);
    for (size_t i = 0; i < self->design->nominal.inputs; i++)
        self->experiment->kick.amplitude[i] = kick_amplitude(self, i);
    self->experiment->rounding.replays = true;
    double noise = ERROR_PER_TOLERANCE * self->design->simulation.tolerance;
    for (size_t k = 0; k < MRAC_LENGTH(postponements); k++) {
        if (!twin_converges(self, postponements[k], noise))
            return false;
        if (!mrac_response_may_be_shift(self->response, self->error, noise))
            break;
    }
    return true;
}

const mrac_record *mrac_twins_kick_at_start(mrac_twins *self, const mrac_twins *other,
                                            mrac_perturbation perturbation) {
    const mrac_kick *model = &other->experiment->kick;
    mrac_kick *kick = &self->experiment->kick;
    kick->start = model->end - model->start;
    kick->end = 2 * kick->start;
    for (size_t i = 0; i < self->design->nominal.inputs; i++)
        kick->amplitude[i] = kick_amplitude(other, i);
    mrac_runner_perturb(self->runner, perturbation.delay, perturbation.gain);
    return mrac_inner_run(self->scope, self->runner, other->seed);
}

bool mrac_twins_swing_unforced(const mrac_twins *self, const mrac_twins *other) {
    double error = *mrac_record_values(&self->runner->record, "metrics/rms_error_tail");
    double size = mrac_matrix_norm((mrac_matrix){other->slopes.columns, 1, other->sizes});
    return !mrac_depends_on_time(self->design) && !self->design->reference.equations &&
           error > MRAC_SWING_SIZE * size;
}
