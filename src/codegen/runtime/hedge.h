/* What generated code has in place of the library's delay lines and its box of actuators. */

/* One nominal actuator. Without a lag, its bandwidth is 0. */
typedef struct {
    double low, high, bandwidth, rate;
} mrac_servo;

/* `past` [actuator->memory, inputs] is a ring of the latest commands. */
static inline void mrac_remember_u(const mrac_actuator *actuator, uint64_t tick,
                                   const mrac_wires *wires, double *past) {
    size_t row = (size_t)(tick % actuator->memory);
    memcpy(past + row * actuator->inputs, wires->u, actuator->inputs * sizeof *past);
}

/* Each input's command, as it was that input's delay ago. It is 0 before the first. */
static inline void mrac_delay_u(const mrac_actuator *actuator, uint64_t tick, const double *past,
                                mrac_wires *wires) {
    for (size_t i = 0; i < actuator->inputs; i++) {
        size_t delay = actuator->delay_ticks[i];
        size_t row = (size_t)((tick + actuator->memory - delay) % actuator->memory);
        wires->u_delayed[i] = delay ? past[row * actuator->inputs + i] : wires->u[i];
    }
}

/* What the nominal actuators deliver. */
static inline void mrac_hedge_output(const mrac_actuator *actuator, const double *positions,
                                     mrac_wires *wires) {
    for (size_t i = 0; i < actuator->inputs; i++) {
        const mrac_servo *servo = &actuator->servos[i];
        wires->u_expected[i] =
            servo->bandwidth > 0 ? positions[i] : mrac_servo_target(servo, wires->u_delayed[i]);
    }
}

static inline void mrac_hedge_rate(const mrac_actuator *actuator, const double *positions,
                                   const mrac_wires *wires, double *rates) {
    for (size_t i = 0; i < actuator->inputs; i++) {
        const mrac_servo *servo = &actuator->servos[i];
        double wanted = mrac_servo_wanted_rate(servo, wires->u_delayed[i], positions[i]);
        rates[i] = mrac_servo_limit_rate(servo, wanted);
    }
}
