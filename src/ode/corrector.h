/* Solves the implicit equation of each Adams step, through SUNDIALS' interface for such solvers. */
#ifndef MRAC_ODE_CORRECTOR_H
#define MRAC_ODE_CORRECTOR_H

#include "ode/nonlinear.h"

/* Fixed-point iteration, as CVODE's own but with two differences. It always iterates
 * twice, since stopping after one evaluation shrinks the stable step several times. And it tells
 * the right-hand side when it is iterating, so that costly terms can be held. */
SUNNonlinearSolver mrac_corrector_new(mrac_scope *scope, N_Vector like, mrac_rate_function *rate);

#endif
