#include "ode/cvode.h"

#include "ode/shortcuts/cvode_internals.h"

#include <sundials/sundials_config.h>
#include <sunlinsol/sunlinsol_spgmr.h>
#include <sunnonlinsol/sunnonlinsol_newton.h>

enum { KRYLOV_VECTORS = 10, STEPS_PER_JACOBIAN = 20 };

/* CVODE waits until a step can grow by half, to spare a Jacobian. Adams has none to spare. */
static const double least_growth = 1.2;

static void free_context(void *context) {
    SUNContext_Free((SUNContext *)&context);
}

static void free_cvode(void *cvode) {
    CVodeFree(&cvode);
}

static void free_linear(void *solver) {
    SUNLinSolFree(solver);
}

static void free_nonlinear(void *solver) {
    SUNNonlinSolFree(solver);
}

SUNContext mrac_sundials_context(mrac_scope *scope) {
    SUNContext context = NULL;
#if SUNDIALS_VERSION_MAJOR >= 7
    SUNLogger logger = NULL;
    if (SUNContext_Create(SUN_COMM_NULL, &context) == 0) {
        SUNContext_ClearErrHandlers(context);
        SUNContext_GetLogger(context, &logger);
        SUNLogger_SetWarningFilename(logger, "/dev/null");
    }
#else
    SUNContext_Create(NULL, &context);
#endif
    return mrac_own(scope, context, free_context);
}

/* Right preconditioning makes GMRES judge the true residual, so a stale Jacobian costs only time.
 */
static int use_newton(mrac_scope *scope, void *cvode, N_Vector y, const mrac_cvode_setup *setup) {
    SUNLinearSolver gmres =
        mrac_own(scope, SUNLinSol_SPGMR(y, SUN_PREC_RIGHT, KRYLOV_VECTORS, y->sunctx), free_linear);
    SUNNonlinearSolver newton = mrac_own(scope, SUNNonlinSol_Newton(y, y->sunctx), free_nonlinear);
    if (mrac_sundials_is_tested())
        mrac_newton_refuse_jumps(newton);
    return CVodeSetNonlinearSolver(cvode, newton) || CVodeSetLinearSolver(cvode, gmres, NULL) ||
           CVodeSetPreconditioner(cvode, setup->prepare, setup->precondition) ||
           CVodeSetLSNormFactor(cvode, 1) || CVodeSetJacEvalFrequency(cvode, STEPS_PER_JACOBIAN) ||
           CVodeSetStabLimDet(cvode, SUNTRUE) || SUNLinSolInitialize(gmres);
}

/* From its fourth failure in one step on, CVODE lowers the Adams order each time. After a sharp cut
 * in the step, that can blow its history up until rounding spoils the solution itself. A restart is
 * safe. */
static int use_fixed_point(mrac_scope *scope, void *cvode, N_Vector y,
                           const mrac_cvode_setup *setup) {
    return CVodeSetNonlinearSolver(cvode, mrac_corrector_new(scope, y, setup->correct)) ||
           CVodeSetMaxErrTestFails(cvode, 4) || CVodeSetEtaFixedStepBounds(cvode, 0, least_growth);
}

void *mrac_cvode_new(mrac_scope *scope, N_Vector y, const mrac_cvode_setup *setup) {
    void *cvode =
        mrac_own(scope, CVodeCreate(setup->prepare ? CV_BDF : CV_ADAMS, y->sunctx), free_cvode);
#if SUNDIALS_VERSION_MAJOR < 7
    CVodeSetErrFile(cvode, NULL);
#endif
    if ((setup->max_order && CVodeSetMaxOrd(cvode, setup->max_order)) ||
        CVodeInit(cvode, setup->rate, 0, y) || CVodeSetUserData(cvode, setup->data) ||
        CVodeWFtolerances(cvode, setup->weights) || CVodeSetMaxHnilWarns(cvode, -1) ||
        (setup->prepare ? use_newton(scope, cvode, y, setup)
                        : use_fixed_point(scope, cvode, y, setup)))
        mrac_fail(scope, MRAC_FAILURE,
                  scope->deferred ? "out of memory" : "CVODE cannot be set up");
    return cvode;
}
