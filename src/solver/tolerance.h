/* The size against which each part of the state has its error measured.
 * A state is measured against its own peak so far, which makes the control free of units. The
 * weights count as one block, in the norm that the Lyapunov function gives them.
 * In a lightly damped loop the steps' errors add up, so a run of many steps asks more of each. */
#ifndef MRAC_SOLVER_TOLERANCE_H
#define MRAC_SOLVER_TOLERANCE_H

#include "control/loop.h"

/* No tolerance is tightened beyond this unasked. The window's norms, which come from a Gram matrix
 * and so have half the digits, serve down to it. */
#define MRAC_TIGHTEST_TOLERANCE 1e-11

typedef struct {
    const mrac_loop *loop;
    double asked, relative; /* the scenario's tolerance, and the one in force */
    double budget;          /* the steps that may each use the whole tolerance */
    double least_P;         /* the square root of P's smallest eigenvalue */
    double tightest;        /* the least that `relative` may become */
    double expected;        /* a guess at the states' size, in units of domain.scale */
    double initial;         /* the size of x0, in the same units */
    double escape;          /* the norm of x at which the run has diverged */
    double *peak;           /* [head] */
    double *size;           /* [head] */
    double weights_peak, weights_size, filtered_size;
    size_t version; /* rises whenever a size changes */
} mrac_tolerance;

mrac_tolerance mrac_tolerance_new(mrac_scope *scope, const mrac_loop *loop);

/* What is known of the states' size before a run in some world. */
typedef struct {
    double initial, low, high; /* of x0, and two guesses at the peak; in units of domain.scale */
} mrac_size_guess;

mrac_size_guess mrac_guess_size(mrac_scope *scope, const mrac_design *design,
                                const mrac_world *world, const mrac_survey *survey);

void mrac_tolerance_start(mrac_tolerance *tolerance, mrac_size_guess guess);

/* Takes in the head and the weights' squared norm at time t, after `steps` steps. */
void mrac_tolerance_update(mrac_tolerance *tolerance, double t, size_t steps, const double *y,
                           double weights_square);

/* Writes CVODE's error weights for the head [head], or for everything [size]. */
void mrac_tolerance_head(const mrac_tolerance *tolerance, double *weights);
void mrac_tolerance_all(const mrac_tolerance *tolerance, double *weights);

#endif
