#include "loop/shield/true_loop.h"

#include "plant/plant_model.h"

/* A sensor's noise is taken to stay within this many standard deviations. */
static const double noise_reach = 4;

/* The limits and the lag are stepped exactly by mrac_servo_move, so that a fast servo needs no
 * shorter step. The actuator's own diagram does the rest. */
static void add_filters(mrac_true_loop *self, mrac_setup setup) {
    self->filters = (mrac_actuator){self->inputs, self->drawn.actuator.servos, .filtered = true};
    mrac_actuator_wiring wiring = {&self->filters,
                                   mrac_diagram_compile(mrac_actuator_diagram(
                                       setup.scope, &self->filters, setup.design, true)),
                                   self->v};
    mrac_stage_add(&self->actuator, (mrac_part){&mrac_actuator_dynamics, &wiring}, setup);
    self->wires.u_actual = wiring.actual;
}

static void add_components(mrac_scope *scope, mrac_true_loop *self) {
    const mrac_design *nominal = &self->design->nominal;
    mrac_wires *wires = &self->wires;
    mrac_setup setup = {nominal, .scope = scope, .wires = wires, .declarations = &self->declared};
    wires->y = wires->x = MRAC_NEW(scope, double, self->states);
    wires->disturbance = MRAC_NEW(scope, double, self->inputs + self->states);
    wires->u_actual = self->v = MRAC_NEW(scope, double, self->inputs);
    wires->r_fed = MRAC_NEW(scope, double, nominal->commands);
    mrac_stage_add(&self->plant, (mrac_part){self->drawn.plant.form, &self->drawn.plant}, setup);
    if (self->drawn.sensor.outputs) {
        mrac_sensor_wiring *wiring = MRAC_NEW(scope, mrac_sensor_wiring, 1);
        wires->y = MRAC_NEW(scope, double, nominal->measurements);
        *wiring = (mrac_sensor_wiring){&self->drawn.sensor, wires->x, wires->y, &self->drawn.plant};
        mrac_stage_add(&self->sensor, (mrac_part){&mrac_sensor_measurement, wiring}, setup);
    }
    if (self->drawn.actuator.filtered)
        add_filters(self, setup);
    self->length = self->plant_length = mrac_lay_out_states(scope, &self->declared).small_count;
    for (size_t i = 0; i < self->inputs; i++)
        self->plant_length -= self->drawn.actuator.servos[i].transfer.order;
}

mrac_true_loop *mrac_true_loop_new(mrac_scope *scope, const mrac_backup_plant *plant,
                                   const mrac_shield *shield, double longest) {
    size_t n = plant->B.rows, l = plant->B.columns;
    size_t kept = (size_t)fmax(longest, plant->delay) + 2;
    mrac_true_loop *self = MRAC_KEEP(scope, mrac_true_loop, plant->design, shield, n, l, 1,
                                     plant->design->environment, .kept = kept);
    self->declared.resolution = plant->design->clock.resolution;
    add_components(scope, self);
    MRAC_NEW_ARRAYS(scope, self->length + l, &self->z, &self->rate, &self->middle, &self->position,
                    &self->gain, &self->delays, &self->noise);
    self->servos = MRAC_NEW(scope, double, (l * MRAC_STEP_COLUMNS));
    self->sent = MRAC_NEW(scope, double, (kept * l));
    self->point = MRAC_NEW(scope, double, mrac_point_size(&shield->model));
    return self;
}

static void set_time(mrac_true_loop *self, double t) {
    const mrac_signals *disturbance = &self->drawn.disturbance;
    self->wires.t = t;
    if (!disturbance->count)
        return;
    memset(self->wires.disturbance, 0, (self->inputs + self->states) * sizeof(double));
    mrac_signals_enter(disturbance, t);
    mrac_signals_add(disturbance, t, self->wires.disturbance);
}

void mrac_true_loop_start(mrac_true_loop *self, const mrac_environment *drawn, double t) {
    size_t l = self->inputs;
    self->drawn = *drawn;
    self->filters.servos = drawn->actuator.servos;
    self->peak = 0;
    set_time(self, t);
    memset(self->z, 0, self->length * sizeof(double));
    self->plant.parts->type->start(self->plant.parts->self, 0, &self->wires, self->z);
    memset(self->z, 0, self->states * sizeof(double));
    memset(self->noise, 0, self->states * sizeof(double));
    memset(self->sent, 0, self->kept * l * sizeof(double));
    memset(self->point, 0, mrac_point_size(&self->shield->model) * sizeof(double));
    for (size_t i = 0; i < l; i++) {
        self->position[i] = self->v[i] = 0;
        self->gain[i] = 1;
        self->delays[i] = mrac_loop_delay(drawn, i) / drawn->controller->period;
        mrac_servo_row(&drawn->actuator.servos[i],
                       self->design->controller.period / (double)self->substeps, 1, 1,
                       self->servos + i * MRAC_STEP_COLUMNS);
    }
    mrac_stage_start(&self->actuator, 0, self->z);
}

void mrac_true_loop_rate(mrac_true_loop *self, const double *z) {
    mrac_stage_output(&self->actuator, z);
    mrac_stage_rate(&self->actuator, z, self->rate);
    mrac_stage_output(&self->plant, z);
    mrac_stage_costly_terms(&self->plant, z);
    mrac_stage_rate(&self->plant, z, self->rate);
}

/* Where a sensor's delay is not the mean one, its reading is extrapolated by the difference. */
void mrac_true_loop_measure(mrac_true_loop *self) {
    const mrac_sensor *sensor = &self->drawn.sensor;
    const mrac_integrators *own = &self->design->integrators;
    const double *extent = self->design->domain.extent;
    double mean = sensor->delayed ? mrac_mean_sensor_delay(&self->drawn) : 0;
    mrac_stage_output(&self->plant, self->z);
    mrac_stage_output(&self->sensor, self->z);
    for (size_t j = 0; j < self->states; j++) {
        double error = sensor->bias[j] +
                       self->noise[j] * (noise_reach * sensor->noise[j] + sensor->quantum[j] / 2) +
                       (sensor->delayed ? (mean - sensor->delay[j]) * self->rate[j] : 0);
        self->point[j] = (self->wires.y[j] + error) / extent[j];
    }
    for (const size_t *i = own->states; own->count && i < own->states + own->count; i++)
        self->point[*i] = self->z[*i] / extent[*i];
}

/* ---- The shield ---- */

double *mrac_true_loop_output(const mrac_true_loop *self) {
    return self->point + self->shield->backup.columns;
}

double *mrac_true_loop_back_up(mrac_true_loop *self) {
    double *u = mrac_true_loop_output(self);
    for (size_t i = 0; i < self->inputs; i++)
        u[i] = mrac_within_range(&self->shield->model, i,
                                 mrac_row_dot(self->shield->backup, i, self->point));
    return u;
}

/* With its sizes as constants, the commonest case is three times as fast. */
__attribute__((flatten)) double mrac_true_loop_gauge(const mrac_true_loop *self, double enough) {
    mrac_shield_model model = self->shield->model;
    const double *x = self->point, *u = mrac_true_loop_output(self);
    if (model.states == 2 && model.inputs == 1)
        return mrac_gauge(&model, x, x + 2, u, enough);
    return mrac_gauge(&self->shield->model, x, x + self->states, u, enough);
}

/* The point's u becomes the newest entry of the queue, as the whole queue moves up. */
void mrac_true_loop_send(mrac_true_loop *self) {
    const mrac_shield_model *model = &self->shield->model;
    size_t l = self->inputs;
    double *u = mrac_true_loop_output(self), *delta = self->point + self->states;
    self->newest = self->newest ? self->newest - 1 : self->kept - 1;
    for (size_t i = 0; i < l; i++) {
        self->sent[self->newest * l + i] = u[i];
        u[i] = mrac_servo_move(model->servo[0] + i * MRAC_STEP_COLUMNS, u[i], &delta[i]);
    }
    memmove(delta + l, delta + 2 * l, model->delay * l * sizeof *delta);
}

/* ---- The plant ---- */

/* The mean output of an actuator's lag over a substep, in which its command may change once. */
static double actuate(mrac_true_loop *self, size_t input, size_t substep) {
    const double *servo = self->servos + input * MRAC_STEP_COLUMNS;
    size_t ticks = (size_t)self->delays[input];
    double older = mrac_clamp(
        (self->delays[input] - (double)ticks) * (double)self->substeps - (double)substep, 0, 1);
    double v = 0;
    for (size_t k = 0, row = self->newest + ticks; k < 2; k++, row++)
        v += (k ? older : 1 - older) *
             mrac_clamp(
                 self->sent[(row < self->kept ? row : row - self->kept) * self->inputs + input],
                 servo[MRAC_STEP_LOWEST], servo[MRAC_STEP_HIGHEST]);
    return self->gain[input] * mrac_servo_move(servo, v, &self->position[input]);
}

/* Sets `to` to z plus step times the rate at `at`. The controller's integrators stand still. */
static void step_from(mrac_true_loop *self, const double *at, double step, double *to) {
    mrac_true_loop_rate(self, at);
    for (size_t k = 0; k < self->design->integrators.count; k++)
        self->rate[self->design->integrators.states[k]] = 0;
    for (size_t i = 0; i < self->length; i++)
        to[i] = self->z[i] + step * self->rate[i];
}

/* The time of the plant's first timed update after t, or infinity. */
static double next_update(const mrac_true_loop *self, double t) {
    double next = INFINITY;
    MRAC_EACH_ITEM (const mrac_ticks_entry, ticks, self->declared.ticks)
        next = fmin(
            next, mrac_next_multiple(mrac_period_of(ticks->period), t + self->declared.resolution));
    return next;
}

/* Applies those that fall in a step. */
static void update_plant(mrac_true_loop *self, double start, double end) {
    for (double t = next_update(self, start); t <= end + self->declared.resolution;
         t = next_update(self, t)) {
        self->wires.t = t;
        mrac_stage_output(&self->plant, self->z);
        self->plant.parts->type->update(self->plant.parts->self, self->z, &self->wires);
    }
    self->wires.t = end;
}

/* By the midpoint rule. */
static void take_substep(mrac_true_loop *self, size_t substep) {
    double step = self->design->controller.period / (double)self->substeps, start = self->wires.t;
    double square = 0;
    for (size_t i = 0; i < self->inputs; i++)
        self->v[i] = actuate(self, i, substep);
    set_time(self, start + step / 2);
    step_from(self, self->z, step / 2, self->middle);
    mrac_hybrid *hybrid = mrac_plant_hybrid(&self->drawn.plant);
    if (hybrid && mrac_hybrid_has_event(hybrid, 0)) {
        mrac_hybrid_pass_event(hybrid, 0, self->z);
        step_from(self, self->z, step / 2, self->middle);
    }
    step_from(self, self->middle, step, self->z);
    update_plant(self, start, start + step);
    for (size_t i = 0; i < self->states; i++)
        square += pow(self->z[i] / self->design->domain.extent[i], 2);
    if (!(square <= self->peak * self->peak))
        self->peak = isnan(square) ? INFINITY : sqrt(square);
}

void mrac_true_loop_tick(mrac_true_loop *self) {
    const mrac_loop_design *design = self->design;
    const mrac_integrators *own = &design->integrators;
    mrac_true_loop_send(self);
    for (size_t k = 0; k < self->substeps; k++)
        take_substep(self, k);
    for (const size_t *i = own->states; own->count && i < own->states + own->count; i++)
        for (size_t j = 0; j < self->states; j++)
            self->z[*i] += design->controller.period * MRAC_AT(design->nominal.A, *i, j) *
                           self->point[j] * design->domain.extent[j];
    mrac_true_loop_measure(self);
}
