/* What lies between u and the plant: a limit, then one transfer function on each input. */
#ifndef MRAC_COMPONENTS_ACTUATOR_H
#define MRAC_COMPONENTS_ACTUATOR_H

#include "components/component.h"

/* In controllable canonical form, with time scaled by `frequency` so that each state has the unit
 * of u. */
typedef struct {
    const double *limit; /* [inputs], or NULL */
    size_t order;        /* states for each input */
    double frequency;    /* rad/s */
    double *feedback;    /* [order] */
    double *output;      /* [order] */
    double direct;       /* the gain at infinite frequency */
} mrac_actuator;

extern const mrac_key mrac_actuator_keys[];

mrac_actuator mrac_actuator_read(mrac_scope *scope, mrac_symbols *symbols, size_t inputs);

static inline bool mrac_actuator_is_ideal(const mrac_actuator *actuator) {
    return !actuator->limit && actuator->order == 0 && actuator->direct == 1;
}

/* Both have a mrac_actuator as their settings. The first turns u into u_actual. The second is the
 * controller's knowledge of the position limit, and turns u into u_applied. */
extern const mrac_component_type mrac_actuator_dynamics, mrac_position_limit;

#endif
