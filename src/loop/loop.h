/* One thread's closed loop, as a system of ODEs.
 *
 *     r -> reference -> law -> limiter -> actuator -> plant -.
 *          `---------- controller -----'                     |
 *                          ^---------------------------------'
 */
#ifndef MRAC_LOOP_LOOP_H
#define MRAC_LOOP_LOOP_H

#include "loop/controller.h"
#include "loop/error_sizes.h"
#include "ode/shortcuts/gradient_form.h"

/* What lies around the controller, in the order of the signals' flow from the plant's state. */
typedef enum { MRAC_PLANT, MRAC_ACTUATOR, MRAC_OUTER_PARTS } mrac_outer_part;

typedef struct {
    const mrac_loop_design *design;
    const mrac_draw *draw;
    mrac_controller controller;
    mrac_wires wires; /* around the controller */
    mrac_component parts[MRAC_OUTER_PARTS];
    mrac_component recorder; /* declares the stored signals that belong to no one part */

    mrac_declarations declared;
    size_t x_ref; /* the place in z of the model that errors are measured from; x is at 0 */
    mrac_system system;
    mrac_gradient_system gradient;
    mrac_error_sizes sizes;
} mrac_loop;

mrac_loop *mrac_loop_new(mrac_scope *scope, const mrac_loop_design *design, mrac_draw *draw);

/* ---- The right-hand side, in rates.c. The context is the mrac_loop. ---- */

bool mrac_loop_rate(void *context, double t, const double *z, double *dz);
const char *mrac_loop_find_nonfinite(void *context, const double *z);

/* The two functions of a mrac_gradient_system. */
void mrac_loop_costly_terms(void *context, double t, const double *z, double *phi);
bool mrac_loop_small_rate(void *context, const double *z, const double *f_hat, double *dz);

/* Sets the time, and the commands and disturbances then. */
void mrac_loop_set_time(mrac_loop *loop, double t);

/* ---- Events, in events.c ---- */

/* Forgets any earlier run, enters the first piece, and writes the initial state. */
void mrac_loop_start(mrac_loop *loop, double *z);

/* Enters the smooth piece that starts at t, and returns its end. */
double mrac_loop_enter(mrac_loop *loop, double t);

/* The first tick after t, or infinity. */
double mrac_loop_next_tick(const mrac_loop *loop, double t);

/* Updates z at the tick t, at which the loop has been evaluated. Returns whether anything jumped.
 */
bool mrac_loop_update(mrac_loop *loop, double t, double *z);

#endif
