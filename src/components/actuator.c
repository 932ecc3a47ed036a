#include "components/actuator.h"

#include "components/portable/servo.h"

#include <math.h>

/* A shallower touch of a limit changes the input by less than this share, and only briefly. */
static const double limit_depth = 1e-4;

/* One input at the latest evaluation. */
typedef struct {
    size_t first;         /* its states' place among all: the lag's, then the transfer function's */
    double position;      /* after the position limit and the lag */
    double wanted_rate;   /* the lag's, before the rate limit */
    double corners[2][2]; /* the lower and upper limit on the position, and on the rate */
} channel;

typedef struct {
    const mrac_design *design;
    const mrac_actuator_wiring *given;
    size_t states; /* their place in z */
    channel *channels;
} dynamics;

static size_t transfer_order(const dynamics *self, const mrac_servo *servo) {
    return self->given->ends_at_lag ? 0 : servo->transfer.order;
}

static double state_size(void *context, size_t entry, double peak, const double *x_size) {
    const dynamics *self = context;
    size_t input = self->design->inputs - 1;
    while (self->channels[input].first > entry)
        input--;
    return fmax(peak, mrac_input_size(self->design, input, x_size, self->design->reference_rate));
}

static void declare_limits(const mrac_setup *setup, const double *value, const double *levels) {
    for (size_t side = 0; side < 2; side++)
        mrac_declare_threshold(setup,
                               (mrac_threshold){value, 1, false, levels + side, limit_depth});
}

static void *create(const mrac_setup *setup) {
    const mrac_actuator_wiring *given = setup->settings;
    const mrac_actuator *actuator = given->actuator;
    dynamics *self = MRAC_NEW(setup->scope, dynamics, 1);
    *self = (dynamics){setup->design, given,
                       .channels = MRAC_NEW(setup->scope, channel, actuator->inputs)};
    size_t count = 0;
    for (size_t i = 0; i < actuator->inputs; i++) {
        channel *own = &self->channels[i];
        own->first = count;
        count += (actuator->servos[i].bandwidth > 0) + transfer_order(self, &actuator->servos[i]);
        if (actuator->limited)
            declare_limits(setup, given->command + i, own->corners[0]);
        if (actuator->rate_limited)
            declare_limits(setup, &own->wanted_rate, own->corners[1]);
    }
    mrac_declare_state(setup,
                       (mrac_state){"actuator", count, 1, .internal = true, .size = state_size},
                       &self->states);
    return self;
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)seed, (void)wires, (void)z;
    const dynamics *self = context;
    for (size_t i = 0; i < self->design->inputs; i++) {
        const mrac_servo *servo = &self->given->actuator->servos[i];
        double(*corners)[2] = self->channels[i].corners;
        corners[0][0] = servo->low;
        corners[0][1] = servo->high;
        corners[1][0] = -servo->rate;
        corners[1][1] = servo->rate;
    }
}

/* Above 1 beyond the position limit. */
static double position_level(const mrac_servo *servo, double command) {
    return isinf(servo->high)
               ? 0
               : fabs(2 * command - servo->low - servo->high) / (servo->high - servo->low);
}

static void output(void *context, const double *z, mrac_wires *wires) {
    const dynamics *self = context;
    wires->position_level = wires->rate_level = 0;
    for (size_t i = 0; i < self->design->inputs; i++) {
        const mrac_servo *servo = &self->given->actuator->servos[i];
        const mrac_transfer_function *transfer = &servo->transfer;
        channel *own = &self->channels[i];
        const double *state = z + self->states + own->first;
        double command = self->given->command[i];
        own->position = mrac_servo_target(servo, command);
        if (servo->bandwidth > 0) {
            own->wanted_rate = mrac_servo_wanted_rate(servo, command, *state);
            own->position = *state++;
        }
        /* A strictly proper one ignores the command, which a sensor may ask for while it is NaN. */
        double direct = transfer->direct != 0 ? transfer->direct * own->position : 0;
        self->given->actual[i] = self->given->ends_at_lag
                                     ? own->position
                                     : direct + mrac_dot(transfer->output, state, transfer->order);
        wires->position_level = mrac_larger(wires->position_level, position_level(servo, command));
        wires->rate_level = mrac_larger(wires->rate_level, fabs(own->wanted_rate) / servo->rate);
    }
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    (void)wires;
    const dynamics *self = context;
    for (size_t i = 0; i < self->design->inputs; i++) {
        const mrac_servo *servo = &self->given->actuator->servos[i];
        const channel *own = &self->channels[i];
        size_t at = self->states + own->first, order = transfer_order(self, servo);
        if (servo->bandwidth > 0)
            dz[at++] = mrac_servo_limit_rate(servo, own->wanted_rate);
        double last = own->position - mrac_dot(servo->transfer.feedback, z + at, order);
        for (size_t k = 0; k < order; k++)
            dz[at + k] = servo->transfer.frequency * (k + 1 < order ? z[at + k + 1] : last);
    }
}

const mrac_component_type mrac_actuator_dynamics = {
    .name = "actuator", .create = create, .start = start, .output = output, .rate = rate};

static void *create_limit(const mrac_setup *setup) {
    return setup->settings;
}

static void apply_limit(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    mrac_limit_positions(context, wires);
}

const mrac_component_type mrac_position_limit = {
    .name = "position limit", .create = create_limit, .output = apply_limit};
