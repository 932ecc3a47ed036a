/* Behind a rate limit, the controller's model is moved by what the actuator fails to deliver:
 *
 *     dxr/dt = ... + B Lambda-hat (u_expected - u)
 *
 * u_expected is the output of the nominal delays, range, lag and rate limit, driven by u. The law
 * then does not learn the actuator's shortfall as if it were the plant's. */
#ifndef MRAC_COMPONENTS_HEDGE_H
#define MRAC_COMPONENTS_HEDGE_H

#include "base/clock.h"
#include "components/actuator.h"
#include "components/baseline.h"

typedef struct {
    /* Under a digital controller, each bandwidth is the one with which an Euler step is exact. */
    mrac_actuator actuator;
    /* [inputs] of the computation and the actuator together, in s. Under a digital controller each
     * is a whole number of ticks. NULL if all are 0. */
    const double *delays;
} mrac_hedge;

mrac_hedge mrac_hedge_design(mrac_scope *scope, const mrac_actuator *nominal,
                             const mrac_controller_spec *controller);

/* The parts that turn wires->u into wires->u_expected, in order. The first may be absent. */
typedef struct {
    mrac_part delay, actuator;
} mrac_hedge_parts;

mrac_hedge_parts mrac_hedge_wire(const mrac_setup *setup, const mrac_hedge *hedge,
                                 const mrac_clock *clock);

#endif
