/* The controller: measurements and commands in, u out. It knows the nominal design alone, and all
 * of its states are its own, so it can run apart from the plant. */
#ifndef MRAC_LOOP_CONTROLLER_H
#define MRAC_LOOP_CONTROLLER_H

#include "loop/design.h"
#include "loop/stage.h"

typedef struct {
    mrac_wires wires;
    mrac_stage reference; /* the integrators, the model and its limiter, which give xr, e and r */
    mrac_stage features;  /* Phi */
    mrac_stage law;       /* the law with its filters, the state limiter and the hedge */
    mrac_component *own;  /* the adaptive law itself */
    mrac_features feature_blocks;
    mrac_integrator_wiring integrators;
} mrac_controller;

/* It reads `measurement` and `command`. The caller sets wires.t and wires.learning. */
void mrac_controller_create(mrac_controller *self, const mrac_loop_design *design,
                            double *measurement, double *command, mrac_setup setup);

/* Writes the first values, from the first measurement. */
void mrac_controller_start(mrac_controller *self, uint64_t seed, double *z);

/* Evaluates every output. */
void mrac_controller_output(mrac_controller *self, const double *z);

static inline void mrac_controller_rate(mrac_controller *self, const double *z, double *dz) {
    mrac_stage_rate(&self->reference, z, dz);
    mrac_stage_rate(&self->law, z, dz);
}

/* Updates each component that has a tick at wires.t. Returns whether anything jumped. */
bool mrac_controller_update(mrac_controller *self, const mrac_declarations *declared, double *z);

const char *mrac_controller_find_nonfinite(const mrac_controller *self, const double *z);

#endif
