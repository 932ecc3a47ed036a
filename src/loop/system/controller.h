/* One thread's controller: measurements and commands in, u out. It knows the nominal design alone,
 * and all of its states are its own, so it can run apart from the plant.
 *
 * It runs the stages of the diagram (wiring.h), and between them the opaque blocks. */
#pragma once

#include "controller/law/law_functions.h"
#include "diagram/stage.h"
#include "loop/case/design.h"

/* A threshold that the solver is to approach in short steps, or NaN while it need not. */
typedef struct {
    const double *value;
    double level;
} mrac_corner;

typedef struct {
    mrac_wires wires; /* most of them point into the diagram */
    const mrac_loop_design *design;
    mrac_component diagram;
    mrac_stage features; /* Phi */
    mrac_stage law;      /* a plug-in, or weights of the gradient form */
    mrac_stage delay;    /* the hedge's */
    bool law_is_plugin;
    mrac_features feature_blocks;
    mrac_law_context context;

    /* What C code supplies to the diagram, beside the wires. */
    double *measurement, *u_delayed;
    double *products[2]; /* of the weights with Phi and Phi_f */
    double *phi;         /* without padding; NULL unless the diagram reads it */

    const size_t *filtered; /* the place of Phi_f in z; NULL without one */
    double *padded_phi_f;   /* NULL unless padding lies among its entries */
    const double *mu, *u0;  /* the diagram's, to copy to the wires; each may be NULL */
    const double *estimate; /* f_hat as the control uses it; NULL if the law gives u itself */
    /* What the reference needs of the designer's plant beyond Kx x + Kr r; NULL if it is linear. */
    const double *feedforward;
    const double *blamed, *restart; /* the diagram's; each may be NULL */
    uint64_t seed;
    size_t restarts; /* of the law, in this run */
    mrac_corner bands[2], dead_zone;
    size_t band_count;
    const char **law_parts; /* [states + 1] for messages: each rate and the output, or NULL */
} mrac_controller;

/* In controller_setup.c. It reads `measurement` and `command`. The caller sets wires.t and
 * wires.learning. */
void mrac_controller_create(mrac_controller *self, const mrac_loop_design *design,
                            double *measurement, double *command, mrac_setup setup);

/* Writes the first values, from the first measurement. */
void mrac_controller_start(mrac_controller *self, uint64_t seed, double *z);

/* Gives the law its first values again, and starts the controller's model from the measurement. */
void mrac_controller_restart(mrac_controller *self, const mrac_declarations *declared, double *z);

/* The parts of an evaluation, in their order. The first gives e and r, and the second Phi. The
 * law's opaque block comes next, and then the third gives u. */
void mrac_controller_measure(mrac_controller *self, const double *z);
void mrac_controller_features(mrac_controller *self, const double *z);
void mrac_controller_control(mrac_controller *self, const double *z);

/* All of that in one call, and then every rate. */
void mrac_controller_output(mrac_controller *self, const double *z);
void mrac_controller_rate(mrac_controller *self, const double *z, double *dz);

/* A whole evaluation but for Phi and the weights, whose product is already in products[0]. */
void mrac_controller_small_rate(mrac_controller *self, const double *z, double *dz);

/* After a fixed step: puts projected weights back in their ball. */
void mrac_controller_clip(mrac_controller *self, double *z);

/* The key behind a value that is not finite, or NULL. z has `length` entries. */
const char *mrac_controller_find_nonfinite(const mrac_controller *self, const double *z,
                                           size_t length);

/* ---- In digital.c ----
 * Runs the controller as a computer would. At each tick it reads y and r, applies the updates that
 * are due, and computes u, which is then held. Its states advance by one fixed step to the next. */

typedef struct {
    mrac_controller *controller;
    const mrac_controller_spec *timing;
    mrac_period period;
    mrac_declarations declared;
    mrac_system layout;
    const double *command;         /* [commands] the one that runs on between ticks */
    size_t commands;               /* with their derivatives */
    double *z;                     /* [length] the states at the latest tick */
    double *rate, *stage, *change; /* [length] scratch */
    /* May be NULL. It is shown each tick, once u is known. */
    void (*observe)(void *observer, const mrac_wires *wires);
    void *observer;
} mrac_digital;

/* Creates *controller with states apart from the plant's. Its stored arrays join
 * setup.declarations. The caller must hold `measurement` from one tick to the next. */
mrac_digital *mrac_digital_new(mrac_controller *controller, const mrac_loop_design *design,
                               double *measurement, const double *command, mrac_setup setup);

/* The first tick, at t = 0. */
void mrac_digital_start(mrac_digital *self, uint64_t seed, bool learning);

/* A later tick is these two, with the new measurement taken between them. */
void mrac_digital_advance(mrac_digital *self);
void mrac_digital_compute(mrac_digital *self, double t, bool learning);
