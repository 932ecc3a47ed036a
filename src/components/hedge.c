#include "components/hedge.h"

#include "components/delay.h"

#include <math.h>

mrac_hedge mrac_hedge_design(mrac_scope *scope, const mrac_actuator *nominal,
                             const mrac_controller_spec *controller) {
    double period = controller->period, *delays = MRAC_NEW(scope, double, nominal->inputs);
    mrac_hedge hedge = {*nominal};
    hedge.actuator.servos = MRAC_NEW(scope, mrac_servo, nominal->inputs);
    for (size_t i = 0; i < nominal->inputs; i++) {
        mrac_servo servo = nominal->servos[i];
        delays[i] = controller->delay + servo.delay;
        if (period > 0) {
            delays[i] = period * round(delays[i] / period);
            servo.bandwidth = -expm1(-servo.bandwidth * period) / period;
        }
        hedge.actuator.servos[i] = servo;
        hedge.delays = delays[i] > 0 ? delays : hedge.delays;
    }
    return hedge;
}

mrac_hedge_parts mrac_hedge_wire(const mrac_setup *setup, const mrac_hedge *hedge,
                                 const mrac_clock *clock) {
    double period = setup->design->period;
    mrac_actuator_wiring *wiring = MRAC_NEW(setup->scope, mrac_actuator_wiring, 1);
    *wiring = (mrac_actuator_wiring){&hedge->actuator, setup->wires->u, setup->wires->u_expected,
                                     .ends_at_lag = true};
    mrac_hedge_parts parts = {.actuator = {&mrac_actuator_dynamics, wiring}};
    if (hedge->delays) {
        mrac_delay_settings delay = {setup->design->inputs,
                                     setup->wires->u,
                                     .delays = hedge->delays,
                                     .from_rest = true,
                                     .timing = period > 0 ? MRAC_HELD_SIGNAL : MRAC_SMOOTH_SIGNAL,
                                     .period = period,
                                     .clock = clock};
        parts.delay = mrac_delay_part(setup->scope, &delay);
        wiring->command = delay.out;
    }
    return parts;
}
