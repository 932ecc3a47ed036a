/* A factor and an extra delay on u, on its way to the actuator, with which margins are found. The
 * controller's design never sees them. */
#ifndef MRAC_COMPONENTS_PERTURBATION_H
#define MRAC_COMPONENTS_PERTURBATION_H

#include "components/component.h"

typedef struct {
    double delay, gain;
} mrac_perturbation;

extern const mrac_key mrac_perturbation_keys[];

/* `period` is the controller's, or 0. */
mrac_perturbation mrac_perturbation_read(mrac_scope *scope, mrac_symbols *symbols, double period);

typedef struct {
    size_t count;
    const double *gain, *in;
    double *out;
} mrac_gain_wiring;

/* Its settings are a mrac_gain_wiring. */
extern const mrac_component_type mrac_gain;

#endif
