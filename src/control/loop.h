/* The closed loop as one system of ODEs. */
#ifndef MRAC_CONTROL_LOOP_H
#define MRAC_CONTROL_LOOP_H

#include "control/design.h"
#include "control/history.h"

/* Where each part starts in the state vector. x is at 0. The head is everything small. */
typedef struct {
    size_t reference; /* [states] */
    size_t hedge;     /* [states], if there is one */
    size_t actuator;  /* [inputs, order] */
    size_t filter;    /* [inputs] w, if the law predicts */
    size_t used;      /* the end of the above */
    size_t head;      /* the same, padded. The weights [inputs, padded] start here */
    size_t filtered;  /* [padded] Phi_f, if the law predicts */
    size_t size;
} mrac_layout;

/* One thread's loop. The arrays hold the values at the latest evaluation. */
typedef struct {
    const mrac_design *design;
    mrac_layout at;
    const mrac_world *world;     /* set for each run */
    const mrac_limiter *limiter; /* set for each run */
    mrac_features features;
    mrac_history history;
    bool frozen;

    double time;         /* of the next three */
    double *r;           /* [commands] */
    double *disturbance; /* [inputs + states] */
    double *lambda;      /* [inputs] */

    double *phi;               /* [padded] */
    double *f_hat;             /* [inputs] Theta' Phi */
    double gauge, mu;          /* x' S x or its radial form, and the limiter's share */
    double *recovery, *linear; /* [inputs] u_rec, and Kx x + Kr r */
    double *u, *applied;       /* [inputs] before and after saturation */
    double *f, *d;             /* [inputs] and [states], with their disturbances */
    double *pushed;            /* [inputs] Lambda (act(u) + f) */
    double *e, *error;         /* [states] x - xr, and that less the hedge */
    double *drive;             /* [inputs] error' P B */
    double gate;               /* z */
    double *target;            /* [inputs] y_f */
    double *decay;             /* [inputs] the multiple of Gamma theta in -dtheta/dt */
    bool projecting;
    double *scratch;      /* [states + inputs] */
    const double **terms; /* the vectors that a column's rate is made of */
    double *factors;      /* and their factors */
} mrac_loop;

mrac_loop mrac_loop_new(mrac_scope *scope, const mrac_design *design);

/* Forgets any earlier run, and writes the initial state [size]. */
void mrac_loop_start(mrac_loop *loop, double *y);

/* Enters the smooth piece that starts at t, and returns its end. */
double mrac_loop_enter(mrac_loop *loop, double t);

/* The right-hand side. Returns whether every rate is finite. */
bool mrac_loop_rate(mrac_loop *loop, double t, const double *y, double *rate);

/* Its stages, for a solver that holds the weights in another form and supplies f_hat itself:
 * the signals at time t; then f and d; then the rates of the head and the drive of the law. */
void mrac_loop_set_time(mrac_loop *loop, double t);
void mrac_loop_set_uncertainty(mrac_loop *loop, const double *x);
bool mrac_loop_head_rate(mrac_loop *loop, const double *y, double *rate);

/* After an evaluation at y that was not finite: the key at fault, or NULL if it was an overflow. */
const char *mrac_loop_blame(const mrac_loop *loop, const double *y);

#endif
