/* What lies between u and the plant: a limit, then one transfer function on each input. */
#ifndef MRAC_CONTROL_ACTUATOR_H
#define MRAC_CONTROL_ACTUATOR_H

#include "base/matrix.h"
#include "scenario/spec.h"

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

mrac_actuator mrac_actuator_read(mrac_scope *scope, const mrac_actuator_spec *spec, size_t inputs);

static inline bool mrac_actuator_is_ideal(const mrac_actuator *actuator) {
    return !actuator->limit && actuator->order == 0 && actuator->direct == 1;
}

static inline double mrac_saturate(const mrac_actuator *actuator, size_t input, double u) {
    return actuator->limit ? mrac_clamp(u, -actuator->limit[input], actuator->limit[input]) : u;
}

/* One input's output, given its states z [order]. Also writes their rates. */
static inline double mrac_actuate(const mrac_actuator *actuator, double u, const double *z,
                                  double *rate) {
    size_t order = actuator->order;
    for (size_t k = 0; k < order; k++)
        rate[k] = actuator->frequency *
                  (k + 1 < order ? z[k + 1] : u - mrac_dot(actuator->feedback, z, order));
    return actuator->direct * u + mrac_dot(actuator->output, z, order);
}

#endif
