/* The solvers of a step's implicit equation (mrac_corrector_pass), in place of CVODE's own. */
#pragma once

#include "ode/integrator.h"

typedef struct {
    mrac_integrator *integrator;
    double t;
    double tolerance; /* on the correction's norm, as CVODE gives it */
    mrac_corrector_pass is;
} mrac_step_equation;

/* It solves by fixed-point iteration for Adams, and by Newton's method for BDF. */
SUNNonlinearSolver mrac_corrector_new(mrac_scope *scope, SUNContext context);

/* Evaluates the rates: at the predicted state if `first`, or else at the trial. Returns a CVODE
 * flag. */
int mrac_step_rate(const mrac_step_equation *step, bool first);

/* In newton.c. */
struct mrac_newton *mrac_newton_new(mrac_scope *scope, size_t length);
int mrac_newton_solve(struct mrac_newton *self, const mrac_step_equation *step);
