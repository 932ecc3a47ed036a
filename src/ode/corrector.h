/* Solves the implicit equation of each Adams step, through SUNDIALS' interface for such solvers. */
#ifndef MRAC_ODE_CORRECTOR_H
#define MRAC_ODE_CORRECTOR_H

#include "ode/vector.h"

#include <sundials/sundials_nonlinearsolver.h>

/* Why the right-hand side is wanted. */
typedef enum {
    MRAC_AT_START,      /* at an accepted state, from which CVODE builds its history anew */
    MRAC_AT_PREDICTION, /* first in an attempt at a step */
    MRAC_AT_CORRECTION  /* again in that attempt, at the same time and nearly the same state */
} mrac_occasion;

/* Returns 0, or as a CVRhsFn does: positive to try a shorter step, and negative to stop. */
typedef int mrac_rate_function(void *data, mrac_occasion occasion, double local, const double *y,
                               double *rate);

/* Fixed-point iteration, as CVODE's own but with two differences. It always iterates
 * twice, since stopping after one evaluation shrinks the stable step several times. And it tells
 * the right-hand side when it is iterating, so that costly terms can be held. */
SUNNonlinearSolver mrac_corrector_new(mrac_scope *scope, N_Vector like, mrac_rate_function *rate);

/* Whether a step must be shortened although CVODE's error test might pass it. `square` is its
 * correction's squared norm, and `tolerance` is the one that CVODE gave the corrector. */
bool mrac_correction_shows_jump(double square, double tolerance);

#endif
