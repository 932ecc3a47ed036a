#include "loop/system/controller.h"

#include "simd/kernels.h"

/* Makes each period of updates a whole number of ticks, so that it cannot drift off them. */
static void align_updates(mrac_scope *scope, const mrac_digital *self) {
    double period = self->timing->period;
    MRAC_EACH_ITEM (mrac_ticks_entry, ticks, self->declared.ticks) {
        if (!mrac_is_tick(ticks->period, period))
            mrac_refuse(scope, mrac_ticks_path(scope, ticks),
                        "the period %g must be a multiple of controller.period, %g", ticks->period,
                        period);
        ticks->period = round(ticks->period / period) * period;
    }
}

mrac_digital *mrac_digital_new(mrac_controller *controller, const mrac_loop_design *design,
                               double *measurement, const double *command, mrac_setup setup) {
    mrac_scope *scope = setup.scope;
    mrac_declarations *outer = setup.declarations;
    mrac_digital *self = MRAC_KEEP(
        scope, mrac_digital, controller, &design->controller,
        mrac_period_of(design->controller.period),
        .declared.resolution = design->controller.period / 4, .command = command,
        .commands = mrac_signals_room(&design->environment.command, design->nominal.commands));
    setup.declarations = &self->declared;
    mrac_controller_create(controller, design, measurement, MRAC_NEW(scope, double, self->commands),
                           setup);
    align_updates(scope, self);
    self->layout = mrac_lay_out_states(scope, &self->declared);
    MRAC_NEW_ARRAYS(scope, self->layout.length, &self->z, &self->rate, &self->stage, &self->change);
    mrac_adopt_stored(scope, outer, &self->declared, self->z);
    return self;
}

static void read_command(mrac_digital *self, double t, bool learning) {
    mrac_wires *wires = &self->controller->wires;
    wires->t = t;
    wires->learning = learning;
    memcpy(wires->command, self->command, self->commands * sizeof(double));
}

/* The rates are taken now, while every wire holds its value at this tick. */
static void finish_tick(mrac_digital *self) {
    if (self->observe)
        self->observe(self->observer, &self->controller->wires);
    mrac_controller_rate(self->controller, self->z, self->rate);
    mrac_finish_tick(&self->declared, self->z);
}

void mrac_digital_start(mrac_digital *self, uint64_t seed, bool learning) {
    memset(self->z, 0, self->layout.length * sizeof(double));
    read_command(self, 0, learning);
    mrac_controller_start(self->controller, seed, self->z);
    finish_tick(self);
}

/* The classical Runge-Kutta method, with y and r held. It leaves the mean rate in self->rate. */
static void average_four_stages(mrac_digital *self) {
    static const double nodes[] = {0.5, 0.5, 1}, weights[] = {2.0 / 6, 2.0 / 6, 1.0 / 6};
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t length = self->layout.length;
    double start = self->controller->wires.t, period = self->timing->period;
    memcpy(self->change, self->rate, length * sizeof(double));
    kernels->scale(1.0 / 6, self->rate, self->rate, length);
    for (size_t k = 0; k < MRAC_LENGTH(nodes); k++) {
        kernels->sum(1, self->z, nodes[k] * period, self->change, self->stage, length);
        self->controller->wires.t = start + nodes[k] * period;
        mrac_controller_output(self->controller, self->stage);
        mrac_controller_rate(self->controller, self->stage, self->change);
        kernels->sum(1, self->rate, weights[k], self->change, self->rate, length);
    }
}

void mrac_digital_advance(mrac_digital *self) {
    if (self->timing->method == MRAC_RK4)
        average_four_stages(self);
    mrac_simd_kernels()->sum(1, self->z, self->timing->period, self->rate, self->z,
                             self->layout.length);
    mrac_begin_tick(&self->declared, self->z);
    mrac_controller_clip(self->controller, self->z);
}

void mrac_digital_compute(mrac_digital *self, double t, bool learning) {
    read_command(self, t, learning);
    mrac_controller_output(self->controller, self->z);
    if (mrac_update_due(&self->declared, &self->controller->wires, self->z))
        mrac_controller_output(self->controller, self->z);
    if (self->controller->restart && *self->controller->restart != 0)
        mrac_controller_restart(self->controller, &self->declared, self->z);
    finish_tick(self);
}
