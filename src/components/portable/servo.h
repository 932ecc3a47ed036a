/* The arithmetic of an actuator's position limit, lag and rate limit. This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_SERVO_H
#define MRAC_COMPONENTS_PORTABLE_SERVO_H

#include "components/actuator.h"

/* The command, within the position limit. */
static inline double mrac_servo_target(const mrac_servo *servo, double command) {
    return mrac_clamp(command, servo->low, servo->high);
}

/* The rate of the lag, before the rate limit. */
static inline double mrac_servo_wanted_rate(const mrac_servo *servo, double command,
                                            double position) {
    return servo->bandwidth * (mrac_servo_target(servo, command) - position);
}

static inline double mrac_servo_limit_rate(const mrac_servo *servo, double wanted) {
    return mrac_clamp(wanted, -servo->rate, servo->rate);
}

/* What the controller knows that the actuators will accept of u. */
static inline void mrac_limit_positions(const mrac_actuator *actuator, mrac_wires *wires) {
    for (size_t i = 0; i < actuator->inputs; i++)
        wires->u_applied[i] = mrac_servo_target(&actuator->servos[i], wires->u[i]);
}

#endif
