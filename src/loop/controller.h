/* The controller: measurements and commands in, u out. It knows the nominal design alone, and all
 * of its states are its own, so it can run apart from the plant. */
#ifndef MRAC_LOOP_CONTROLLER_H
#define MRAC_LOOP_CONTROLLER_H

#include "loop/design.h"

/* In the order of the signals' flow. */
typedef enum {
    MRAC_REFERENCE,
    MRAC_FEATURES,
    MRAC_PREDICTION,
    MRAC_LAW,
    MRAC_BASELINE,
    MRAC_LIMITER,
    MRAC_POSITION_LIMIT,
    MRAC_CONTROLLER_PARTS
} mrac_controller_part;

typedef struct {
    mrac_wires wires;
    mrac_component parts[MRAC_CONTROLLER_PARTS];
    mrac_features features;
} mrac_controller;

/* The caller has connected wires.command and wires.y, and sets wires.t and wires.learning. */
void mrac_controller_create(mrac_controller *self, const mrac_loop_design *design,
                            mrac_limiter *limiter, mrac_setup setup);

/* Writes the first values, from the first measurement. */
void mrac_controller_start(mrac_controller *self, uint64_t seed, double *z);

/* An evaluation is these stages in turn. The solver may skip the second while it corrects a step.
 */

/* xr, e and r */
static inline void mrac_controller_compare(mrac_controller *self, const double *z) {
    mrac_output_of(&self->parts[MRAC_REFERENCE], z, &self->wires);
}

/* Phi */
static inline void mrac_controller_costly_terms(mrac_controller *self, const double *z) {
    mrac_costly_terms_of(&self->parts[MRAC_FEATURES], z, &self->wires);
}

/* f_hat, u0 and u */
static inline void mrac_controller_output(mrac_controller *self, const double *z) {
    for (size_t k = MRAC_PREDICTION; k < MRAC_CONTROLLER_PARTS; k++)
        mrac_output_of(&self->parts[k], z, &self->wires);
}

static inline void mrac_controller_rate(mrac_controller *self, const double *z, double *dz) {
    for (size_t k = 0; k < MRAC_CONTROLLER_PARTS; k++)
        mrac_rate_of(&self->parts[k], z, &self->wires, dz);
}

#endif
