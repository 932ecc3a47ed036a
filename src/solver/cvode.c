#include "solver/cvode.h"

#include <sundials/sundials_config.h>
#include <sunlinsol/sunlinsol_spgmr.h>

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
    return CVodeSetNonlinearSolver(cvode, mrac_newton_corrector_new(scope, y)) ||
           CVodeSetLinearSolver(cvode, gmres, NULL) ||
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

typedef struct {
    N_Vector y;
    const mrac_cvode_setup *setup;
    void *cvode;
} request;

static void configure(mrac_scope *scope, void *context) {
    const request *asked = context;
    const mrac_cvode_setup *setup = asked->setup;
    void *cvode = asked->cvode;
#if SUNDIALS_VERSION_MAJOR < 7
    CVodeSetErrFile(cvode, NULL);
#endif
    if ((setup->max_order && CVodeSetMaxOrd(cvode, setup->max_order)) ||
        CVodeInit(cvode, setup->rate, 0, asked->y) || CVodeSetUserData(cvode, setup->data) ||
        CVodeWFtolerances(cvode, setup->weights) || CVodeSetMaxHnilWarns(cvode, -1) ||
        CVodeSetMaxStep(cvode, setup->max_step) ||
        (setup->prepare ? use_newton(scope, cvode, asked->y, setup)
                        : use_fixed_point(scope, cvode, asked->y, setup)))
        mrac_fail(scope, MRAC_FAILURE, "CVODE could not be set up");
}

/* CVODE must be freed before its vectors, so it joins the scope after them. */
void *mrac_cvode_new(mrac_scope *scope, N_Vector y, const mrac_cvode_setup *setup) {
    request asked = {y, setup, CVodeCreate(setup->prepare ? CV_BDF : CV_ADAMS, y->sunctx)};
    mrac_code code = asked.cvode ? mrac_try(scope, scope->error, configure, &asked) : MRAC_OK;
    mrac_own(scope, asked.cvode, free_cvode);
    if (code != MRAC_OK)
        mrac_rethrow(scope);
    return asked.cvode;
}
