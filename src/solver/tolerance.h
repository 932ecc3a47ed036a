/* The size against which each part of the state has its error measured.
 * A state is measured against its own peak so far, which makes the control free of units. The
 * weights count as one block, in the norm that the Lyapunov function gives them. */
#ifndef MRAC_SOLVER_TOLERANCE_H
#define MRAC_SOLVER_TOLERANCE_H

#include "control/loop.h"

typedef struct {
    const mrac_loop *loop;
    double relative;
    double least_P;  /* the square root of P's smallest eigenvalue */
    double expected; /* a guess at the states' size, in units of domain.scale */
    double initial;  /* the size of x0, in the same units */
    double escape;   /* the norm of x at which the run has diverged */
    double *peak;    /* [head] */
    double *size;    /* [head] */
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

/* Takes in the head and the weights' norm at an accepted step. */
void mrac_tolerance_update(mrac_tolerance *tolerance, const double *y, double weights_norm);

/* Writes CVODE's error weights for the head [head], or for everything [size]. */
void mrac_tolerance_head(const mrac_tolerance *tolerance, double *weights);
void mrac_tolerance_all(const mrac_tolerance *tolerance, double *weights);

#endif
