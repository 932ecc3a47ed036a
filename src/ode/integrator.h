/* Advances a system step by step, with whichever method suits the moment.
 *
 * A method's own time starts from 0 at each restart. So a step can always be made as short as a
 * jump in an expression or a blow-up needs, however late in the run it comes. */
#pragma once

#include "base/short_vectors.h"
#include "ode/inspection.h"
#include "ode/jacobian.h"
#include "ode/runge_kutta.h"
#include "ode/shortcuts/moving_basis.h"

#include <cvode/cvode.h>

typedef enum {
    MRAC_ADAMS,
    MRAC_BDF,
    MRAC_ADAMS_IN_BASIS, /* the moving basis */
    MRAC_RUNGE_KUTTA,    /* the only one that is not CVODE's */
    MRAC_METHODS
} mrac_method;

typedef struct {
    void *cvode; /* NULL if this system cannot need it */
    N_Vector y;
    N_Vector small, whole; /* receive the interpolated small states, and all states */
    double *rates;         /* scratch for the corrector */
    size_t version;        /* of the tolerance when its error weights were last set */
} mrac_solver;

/* Counts since the start of the run. */
typedef struct {
    size_t steps, evaluations;
    size_t steps_by[MRAC_METHODS];
    size_t returns_from_bdf, adopted_steps;
} mrac_ode_statistics;

typedef struct {
    int steps;      /* in the present window */
    double longest; /* Adams: the longest of those steps */
    double h_rho;   /* BDF: the sum of h rho */
    int backoff;    /* windows to skip after BDF proved no cheaper; it doubles each time */
    int waiting;    /* windows still to be skipped */
} mrac_stiffness;

typedef struct {
    const mrac_system *system;
    double *values;   /* those of each corner in turn, at the last step */
    double *velocity; /* [watched] at the last step */
    double *extrema;  /* [watched] scratch */
    double longest;   /* the longest recent step */
} mrac_corner_watch;

typedef struct {
    double width;
    double earlier; /* the norm at the last review */
    size_t version; /* of the tolerance when the width was measured */
    enum { MRAC_NOT_REACHED, MRAC_BOUNDED, MRAC_POLE } kind;
} mrac_boundary_layer;

typedef struct mrac_integrator {
    const mrac_system *system;
    mrac_ode_options options;
    mrac_tolerance tolerance;
    mrac_jacobian jacobian;
    mrac_stiffness stiffness;
    mrac_corner_watch corners;
    mrac_switching switching;
    mrac_boundary_layer *layers; /* [norm_count] */
    mrac_inspection inspection;
    mrac_solver solvers[MRAC_METHODS];
    struct mrac_newton *newton;    /* NULL if BDF is ruled out */
    mrac_moving_basis *basis;      /* NULL where it does not apply */
    mrac_runge_kutta *runge_kutta; /* NULL unless it takes or adopts such steps */

    mrac_method method;
    bool stiff;               /* BDF is the method from the next restart on */
    bool must_restart;        /* before the next step */
    bool at_jump;             /* the last step ended at a jump, so the caller must restart */
    bool must_reopen_basis;   /* the moving basis must start afresh */
    bool has_hidden_feedback; /* the Jacobian omits a delay, a tick or a jump */
    bool layer_glitched; /* a layer was widened around the state, which made the control jump */
    double *state;       /* [length] the full state at a restart */
    double *scratch;     /* [length] the rates at the latest observation */
    double *nearby;      /* [length] scratch */
    const double *rate;  /* [small] at the latest evaluation */
    const double *correction; /* of the latest step of CVODE, up to a factor */

    double t, end;        /* now, and where to stop */
    double origin, local; /* t is their sum */
    double step;          /* the last one's length */
    int order;            /* and its order */
    double waypoint;      /* where a retaken step must end; in the past if there is none */
    double longest_step;  /* the most that the next step may be */
    double first_step;    /* after a restart */
    double failure_time;  /* when the present series of failures began */
    int failures;         /* their weighted count */
    const char *culprit;  /* the cause of the last rate that was not finite, or NULL */
    mrac_ode_statistics statistics;
} mrac_integrator;

/* The system must stay where it is. */
mrac_integrator *mrac_integrator_new(mrac_scope *scope, const mrac_system *system,
                                     mrac_ode_options options);

/* Sets the guards for the runs to come. What they need is allocated in `scope`. */
void mrac_integrator_guard(mrac_integrator *self, mrac_scope *scope, mrac_guards guards);

/* Starts a run from the state that the caller has written to self->state. */
void mrac_integrator_start(mrac_integrator *self);

/* Restarts after the right-hand side has jumped, and evaluates the system. The state jumps to z,
 * unless that is NULL. Returns false if a rate is not finite, or too many switches slide. */
bool mrac_integrator_restart(mrac_integrator *self, const double *z);

/* At an event, gives each jump that coincides with it, up to rounding, the value that its
 * expression has exactly on the threshold. If there is one, returns true; a restart must follow. */
bool mrac_integrator_touch(mrac_integrator *self);

/* Takes one step towards self->end, and leaves the system evaluated there.
 * Returns false if no step can be taken. */
bool mrac_integrator_step(mrac_integrator *self);

/* ---- For steps that are taken abreast (loop/abreast/), in interpolate.c ---- */

/* The caller has written the state at t. The run has taken `steps` in all, and `evaluations` more.
 * A restart must come before the next step. */
void mrac_integrator_move_to(mrac_integrator *self, double t, size_t steps, size_t evaluations);

/* The caller has written a step that ends at t to self->runge_kutta, for its dense output. Returns
 * the time of its start. */
double mrac_integrator_adopt_step(mrac_integrator *self, double t);

/* ---- Within the integrator ---- */

/* Rounding must not carry the time past the next event, where the rates may jump. */
static inline double mrac_global_time(const mrac_integrator *self, double local) {
    return self->origin + local < self->end ? self->origin + local : self->end;
}

/* Finds the Jacobian at the present state. Returns false if a rate there is not finite. */
bool mrac_renew_jacobian(mrac_integrator *self);

/* In cvode.c. Sets up each method that the options allow, and self->state. */
void mrac_add_methods(mrac_scope *scope, mrac_integrator *self);

/* The right-hand side in the present method's time and coordinates. Returns 0, or as a CVRhsFn
 * does: positive to try a shorter step, and negative to stop. */
int mrac_method_rate(mrac_integrator *self, mrac_occasion occasion, double local, const double *y,
                     double *rate);

/* Counts failed steps. Returns false after too many at nearly the same time. */
bool mrac_integrator_count_failure(mrac_integrator *self, int weight);

/* In stiffness.c. The first starts a new window of steps. The second counts a step, and returns
 * whether to move to BDF or back from it. */
void mrac_stiffness_restart(mrac_stiffness *monitor);
bool mrac_should_change_method(mrac_integrator *self);

/* In corners.c. A watch starts at each restart, where the system has been evaluated. */
mrac_corner_watch mrac_corner_watch_new(mrac_scope *scope, const mrac_system *system);
void mrac_corner_watch_start(mrac_corner_watch *watch, const double *rate);

/* After a step: how long the next may be, so as not to pass over a declared corner. */
double mrac_longest_safe_step(mrac_corner_watch *watch, double step);

/* Rejects the step from `start` if it may have passed over an undeclared one. */
mrac_step_check mrac_check_extrema(mrac_integrator *self, double start);

/* In boundary_layers.c. After a step: whether the layers need a review. */
bool mrac_layers_are_due(mrac_integrator *self);

/* Widens the layers as the states grow. Returns whether this point is in one, so that the rates
 * may have changed. */
bool mrac_review_layers(mrac_integrator *self, mrac_ode_point at);

/* How long the next step may be, so that it ends in a layer and does not pass through it. */
double mrac_time_to_layers(const mrac_integrator *self);

/* ---- Dense output, in interpolate.c. Reading it does not affect the run. ---- */

/* The small states now. */
static inline const double *mrac_integrator_small(const mrac_integrator *self) {
    return mrac_entries(self->solvers[self->method].y);
}

/* The small states at time t. */
const double *mrac_integrator_small_at(mrac_integrator *self, double t);

/* The same without evaluating the system. Under Runge-Kutta it is a cubic interpolant. */
const double *mrac_integrator_small_near(mrac_integrator *self, double t);

/* Writes the full state now. */
void mrac_integrator_copy_state(mrac_integrator *self, double *z);

/* The full state at time t. */
const double *mrac_integrator_state_at(mrac_integrator *self, double t);

/* The same, with the system evaluated there and its rates in self->scratch. */
const double *mrac_integrator_observe(mrac_integrator *self, double t);

/* Takes self->nearby - self->scratch as an error in the rates that lasts for `time`, and returns
 * its weighted norm, which is below 1 for a smooth step. Both arrays are overwritten. */
double mrac_integrator_defect(mrac_integrator *self, double time);

/* Whether that norm is above 1 for the defect at t: the interpolant's slope less the rates. */
bool mrac_integrator_has_large_defect(mrac_integrator *self, double t, double time);

/* Ends the last step at time t instead, or at self->end if that differs only by rounding, and
 * evaluates the system there. A restart must follow. */
void mrac_integrator_cut(mrac_integrator *self, double t);
