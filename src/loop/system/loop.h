/* One thread's closed loop, as a system of ODEs.
 *
 *     r -> reference -> law and limiter -> actuator -> plant -> sensor -.
 *          `------- controller -------'                                 |
 *                        ^----------------------------------------------'
 *
 * A continuous controller's states are part of the system. A digital one keeps its own, and acts
 * only at its ticks. */
#pragma once

#include "features/subspace.h"
#include "loop/system/controller.h"
#include "loop/system/error_sizes.h"
#include "ode/guards.h"

typedef struct {
    const mrac_loop_design *design;
    mrac_draw *draw;
    mrac_controller controller;
    mrac_digital *digital; /* NULL for a continuous controller */
    mrac_wires wires;      /* around the controller */
    mrac_stage plant, sensor, actuator;
    mrac_stage sampler; /* the part of the sensor that acts at a digital controller's ticks */
    mrac_stage ideal;   /* the ideal reference model, where the controller's own may differ */

    mrac_hybrid *hybrid;           /* the plant of this run, if it has events */
    const mrac_plant_terms *terms; /* NULL unless the plant has the matched form */
    bool uncertainty_is_f;         /* in this run */

    mrac_declarations declared;
    size_t x_ref; /* the place in z of the ideal reference model, if it is shipped; x is at 0 */
    bool has_own_error;             /* the ideal reference's diagram then gives e and xr */
    double *ideal_x, *true_outputs; /* what that diagram reads */
    mrac_system system;
    mrac_gradient_system gradient;
    mrac_error_sizes sizes;

    const double *integrators; /* the controller's, as of its latest evaluation */
    double *scratch;           /* [length] */
    double piece_end;          /* the next edge of a signal, or the end of the run */
    bool learning;
    struct {
        bool on;   /* the limiter has acted within the last time constant */
        int blame; /* checks that blamed the law (events.c) */
        int calm;  /* checks in a row that found the limiter idle */
    } watch;       /* for the restart of a continuous controller's law */
} mrac_loop;

mrac_loop *mrac_loop_new(mrac_scope *scope, const mrac_loop_design *design, mrac_draw *draw);

static inline bool mrac_depends_on_time(const mrac_loop_design *design) {
    return design->environment.time_varying || design->regressor.time_varying ||
           design->law_traits.time_varying;
}

/* In subspace_loop.c: a copy of the loop's design, whose regressor has *subspace in place of the
 * network. NULL unless the law opts in and the network is wide enough to gain. */
const mrac_loop_design *mrac_subspace_design(mrac_scope *scope, const mrac_loop *full,
                                             mrac_subspace **subspace);

/* In hardware.c. From wires.x to wires.y. Under a digital controller, `sampler` holds y between
 * ticks. */
void mrac_add_sensor(mrac_loop *loop, mrac_setup setup);

/* From the controller's outputs to wires.u, wires.u_actual and wires.r_fed. */
void mrac_add_actuator(mrac_loop *loop, mrac_setup setup);

/* Makes the plant's copy of each integrator follow the controller's. */
void mrac_add_integrator_copies(mrac_loop *loop, mrac_setup setup);

/* ---- The right-hand side, in rates.c. The context is the mrac_loop. ---- */

bool mrac_loop_rate(void *context, double t, const double *z, double *dz);

/* The same between a digital controller's ticks. */
bool mrac_loop_rate_between_ticks(void *context, double t, const double *z, double *dz);

/* The two functions of a mrac_gradient_system. */
void mrac_loop_costly_terms(void *context, double t, const double *z, double *phi);
bool mrac_loop_small_rate(void *context, const double *z, const double *f_hat, double *dz);

/* Sets the time, and the commands and disturbances then. */
void mrac_loop_set_time(mrac_loop *loop, double t);

/* Writes the tracking error at the small states z. Of the loop, it evaluates at most the ideal
 * reference. */
void mrac_loop_error(mrac_loop *loop, double t, const double *z, double *error);

/* The ideal reference's state at z, after that call or an evaluation there. */
static inline const double *mrac_loop_x_ref(const mrac_loop *loop, const double *z) {
    return loop->has_own_error ? mrac_diagram_array(loop->ideal.parts->self, "xr")
                               : z + loop->x_ref;
}

const char *mrac_loop_find_nonfinite(void *context, const double *z);

/* ---- Events, in events.c ---- */

/* The start of the frozen metrics' window, which is an event; infinite if nothing freezes. */
double mrac_frozen_from(const mrac_loop_design *design);

/* Forgets any earlier run, and writes the initial state. */
void mrac_loop_start(mrac_loop *loop, double *z);

/* The first time after t at which something may jump, or the end of the run. */
double mrac_loop_next_event(const mrac_loop *loop, double t);

/* Passes the edges at t. Returns whether there was one. */
bool mrac_loop_pass_edges(mrac_loop *loop, double t);

/* After a step: whether the limiter has begun to act, which brings the next event forward. */
static inline bool mrac_loop_begins_watch(mrac_loop *loop) {
    const mrac_controller *controller = &loop->controller;
    if (loop->digital || !(controller->wires.mu > 0) || loop->watch.on || !controller->blamed)
        return false;
    return loop->watch.on = true;
}

bool mrac_loop_has_tick(const mrac_loop *loop, double t);

/* Updates z at the tick t. Returns whether anything jumped. `dz` is scratch. */
bool mrac_loop_tick(mrac_loop *loop, double t, double *z, double *dz);

/* Feeds the delay lines, with the loop evaluated at t: after a step of the given order, or with
 * order 0 after a restart. Returns false if one is full. */
bool mrac_loop_record(mrac_loop *loop, double t, int order);

/* Whether a delay line follows a signal by the polynomials of a multistep method. */
bool mrac_delays_smooth_signal(const mrac_loop *loop);

/* ---- In guards.c ----
 * The integrator's guards, gathered from all that a continuous evaluation of the loop runs: the
 * components' programs of equations, the signals' expressions, and radial basis functions. */

/* They serve one run, since a seed may bring programs of its own. The loop must have started. */
mrac_guards mrac_loop_guards(mrac_scope *scope, mrac_loop *loop);

/* ---- In recorder.c: the arrays that every loop stores, whatever its parts are ---- */

void mrac_declare_loop_arrays(const mrac_setup *setup, const mrac_loop *loop);

/* Whether the loop has both signals/f and signals/f_hat. */
bool mrac_loop_has_fit_error(const mrac_loop *loop);

/* Whether a gain of the design differs by more than rounding from the one that the draw needs. */
bool mrac_gains_differ(const mrac_loop *loop, mrac_matrix used, mrac_matrix ideal);

/* Once the plant has started: whether the design matches it, so that only f is left to cancel. */
bool mrac_uncertainty_is_f(const mrac_loop *loop);

/* One entry of what f_hat has to cancel, as of the latest evaluation, which was at x. */
double mrac_uncertainty(const mrac_loop *loop, size_t input, const double *x);
