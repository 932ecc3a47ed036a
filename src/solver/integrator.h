/* Advances the loop step by step, with whichever of three CVODE solvers suits the moment.
 *
 * CVODE's own time starts from 0 at each restart. So a step can always be made as short as a jump
 * in an expression or a blow-up needs, however late in the run it comes. */
#ifndef MRAC_SOLVER_INTEGRATOR_H
#define MRAC_SOLVER_INTEGRATOR_H

#include "solver/arrow.h"
#include "solver/grazing.h"
#include "solver/stiffness.h"
#include "solver/window.h"

typedef enum { MRAC_WINDOWED, MRAC_PLAIN, MRAC_STIFF, MRAC_MODES } mrac_mode;

typedef struct {
    void *cvode; /* NULL if this scenario cannot need it */
    N_Vector y;
    N_Vector head, whole; /* for interpolation */
    size_t version;       /* of the tolerance in its error weights */
} mrac_solver;

typedef struct {
    mrac_loop *loop;
    mrac_tolerance tolerance;
    mrac_window *window; /* NULL where it does not suit */
    mrac_arrow arrow;
    mrac_stiffness stiffness;
    mrac_grazing grazing;
    mrac_solver solvers[MRAC_MODES];
    mrac_mode mode;
    bool stiff;         /* the mode from the next restart on */
    bool must_restart;  /* before the next step */
    bool crowded;       /* the window has run out of slots */
    double *state;      /* [size] the full state at a restart */
    double *scratch;    /* [size] */
    const double *rate; /* [head] at the latest evaluation */
    double *turns;      /* [states] scratch */

    double t, end;        /* now, and where to stop */
    double origin, local; /* t is their sum */
    double step;          /* the last one's length */
    int order;            /* and its order */
    double waypoint;      /* a time at which a step must end; in the past if there is none */
    double stride;        /* the most that the next step may be */
    double first_step;    /* after a restart */
    double trouble_time;  /* when the present trouble began */
    int trouble;          /* how much there has been since */
    const char *culprit;  /* the key behind the last rate that was not finite, or NULL */
    size_t steps, stiff_steps, evaluations;
} mrac_integrator;

mrac_integrator *mrac_integrator_new(mrac_scope *scope, mrac_loop *loop);

/* Sets the initial state of a run. */
void mrac_integrator_start(mrac_integrator *self, mrac_size_guess guess);

/* Restarts after the right-hand side has jumped, and evaluates the loop at the present state.
 * Returns false if a rate there is not finite. */
bool mrac_integrator_restart(mrac_integrator *self);

/* Takes one step towards self->end, and leaves the loop evaluated there.
 * Returns false if no step can be taken. */
bool mrac_integrator_step(mrac_integrator *self);

/* Counts trouble. Returns false once there has been too much of it without headway. */
bool mrac_integrator_endure(mrac_integrator *self, int trouble);

/* The head [head] now; and its value and its slope at a time within the last step. */
const double *mrac_integrator_head(const mrac_integrator *self);
const double *mrac_integrator_head_at(mrac_integrator *self, double t);

const double *mrac_integrator_slope_at(mrac_integrator *self, double t);

/* The full state [size] at such a time, with the loop evaluated at it. The run is not disturbed. */
const double *mrac_integrator_observe(mrac_integrator *self, double t);

/* |Phi|^2 at the latest step or restart. */
double mrac_integrator_energy(const mrac_integrator *self);

#endif
