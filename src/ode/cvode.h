/* Makes CVODE solvers. Everything that differs between SUNDIALS 6 and 7 is in cvode.c. */
#ifndef MRAC_ODE_CVODE_H
#define MRAC_ODE_CVODE_H

#include "ode/corrector.h"

#include <cvode/cvode.h>

typedef struct {
    void *data;
    CVRhsFn rate;
    CVEwtFn weights;

    int max_order;               /* 0 for CVODE's own */
    mrac_rate_function *correct; /* the right-hand side within a step */
    SUNNonlinearSolver newton;   /* for BDF; NULL for Adams */
} mrac_cvode_setup;

SUNContext mrac_sundials_context(mrac_scope *scope);

/* A silent solver for vectors like `y`, with all of its memory allocated. */
void *mrac_cvode_new(mrac_scope *scope, N_Vector y, const mrac_cvode_setup *setup);

#endif
