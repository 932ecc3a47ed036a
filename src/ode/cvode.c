/* Connects CVODE to the integrator. Everything that differs between SUNDIALS 6 and 7 is here. */
#include "ode/corrector.h"
#include "ode/shortcuts/cvode_internals.h"

#include <sundials/sundials_config.h>

/* ---- The methods' right-hand sides and error weights. Their data is the integrator. ---- */

enum { FINE = 0, TRY_SHORTER = 1, STOP = -1 };

enum { MOST_FAILURES = 200 };
/* Failures add up until the run has advanced by this fraction of its duration. */
static const double least_progress = 1e-9;

bool mrac_integrator_count_failure(mrac_integrator *self, int weight) {
    if (self->t - self->failure_time > least_progress * self->options.duration) {
        self->failures = 0;
        self->failure_time = self->t;
    }
    self->failures += weight;
    return self->failures <= MOST_FAILURES;
}

/* The state is only a trial, so a shorter step may avoid a rate that is not finite. That would not
 * help in the moving basis, whose Gram matrix is spoilt by then. So plain Adams takes over. */
int mrac_method_rate(mrac_integrator *self, mrac_occasion occasion, double local, const double *y,
                     double *rate) {
    double t = mrac_global_time(self, local);
    self->statistics.evaluations++;
    self->rate = rate;
    if (self->method == MRAC_ADAMS_IN_BASIS)
        return mrac_moving_basis_rate(self->basis, occasion, t, y, rate) ? FINE : STOP;
    if (mrac_switched_rate(&self->switching, t, y, rate))
        return FINE;
    self->culprit = self->system->find_nonfinite(self->system->context, y);
    return mrac_integrator_count_failure(self, 1) ? TRY_SHORTER : STOP;
}

static int cvode_rate(double local, N_Vector y, N_Vector rate, void *data) {
    return mrac_method_rate(data, MRAC_AT_START, local, mrac_entries(y), mrac_entries(rate));
}

static bool weights_are_stale(mrac_integrator *self, N_Vector y, const double *wide_squares) {
    mrac_solver *solver = &self->solvers[self->method];
    mrac_spare_norm_of_solution(y);
    mrac_tolerance_update(&self->tolerance, self->t, self->statistics.steps, mrac_entries(y),
                          wide_squares);
    bool stale = solver->version != self->tolerance.version;
    solver->version = self->tolerance.version;
    return stale;
}

static int full_weights(N_Vector y, N_Vector weights, void *data) {
    mrac_integrator *self = data;
    if (weights_are_stale(self, y, NULL))
        mrac_error_weights(&self->tolerance, mrac_entries(weights));
    return FINE;
}

static int weights_in_basis(N_Vector y, N_Vector weights, void *data) {
    mrac_integrator *self = data;
    const mrac_tolerance *tolerance = &self->tolerance;
    double square =
        mrac_moving_basis_note_solution(self->basis, mrac_entries(y) + self->system->small_padded);
    if (weights_are_stale(self, y, &square)) {
        mrac_small_error_weights(tolerance, mrac_entries(weights));
        self->basis->error_weight = 1 / (tolerance->relative * mrac_wide_size(tolerance, 0));
    }
    return FINE;
}

/* ---- Making a solver ---- */

/* By default CVODE keeps its step until it can grow by half, to save a factorisation. Ours are
 * cheap, so it may grow sooner. */
static const double least_growth = 1.05;

static void free_context(void *context) {
    SUNContext_Free((SUNContext *)&context);
}

static void free_cvode(void *cvode) {
    CVodeFree(&cvode);
}

static SUNContext new_context(mrac_scope *scope) {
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

/* From the fourth failure in one step on, CVODE lowers the Adams order each time. After a sharp cut
 * in the step, that can amplify its history until rounding spoils the solution. So it is made to
 * give up there, and the integrator restarts it. */
enum { MOST_ADAMS_FAILURES = 4 };

/* Gives a method that has its vectors a silent CVODE, with all of its memory allocated. */
static void add_cvode(mrac_scope *scope, mrac_integrator *self, mrac_method method) {
    bool bdf = method == MRAC_BDF, in_basis = method == MRAC_ADAMS_IN_BASIS;
    N_Vector y = self->solvers[method].y;
    void *cvode = self->solvers[method].cvode =
        mrac_own(scope, CVodeCreate(bdf ? CV_BDF : CV_ADAMS, y->sunctx), free_cvode);
#if SUNDIALS_VERSION_MAJOR < 7
    CVodeSetErrFile(cvode, NULL);
#endif
    if ((in_basis && CVodeSetMaxOrd(cvode, MRAC_BASIS_MAX_ORDER)) ||
        CVodeInit(cvode, cvode_rate, 0, y) || CVodeSetUserData(cvode, self) ||
        CVodeWFtolerances(cvode, in_basis ? weights_in_basis : full_weights) ||
        CVodeSetMaxHnilWarns(cvode, -1) || CVodeSetEtaFixedStepBounds(cvode, 0, least_growth) ||
        CVodeSetNonlinearSolver(cvode, mrac_corrector_new(scope, y->sunctx)) ||
        (bdf ? CVodeSetStabLimDet(cvode, SUNTRUE)
             : CVodeSetMaxErrTestFails(cvode, MOST_ADAMS_FAILURES)))
        mrac_fail(scope, MRAC_FAILURE,
                  scope->deferred ? "out of memory" : "CVODE cannot be set up");
}

static mrac_solver vectors_for(mrac_space *space) {
    mrac_rely_on_internals(space);
    return (mrac_solver){.y = mrac_vector_new(space),
                         .small = mrac_small_vector_new(space),
                         .whole = mrac_vector_new(space),
                         .rates = MRAC_NEW(space->scope, double, space->length)};
}

void mrac_add_methods(mrac_scope *scope, mrac_integrator *self) {
    const mrac_system *system = self->system;
    mrac_method_choice choice = self->options.method;
    SUNContext context = new_context(scope);
    self->solvers[MRAC_ADAMS] = self->solvers[MRAC_BDF] = self->solvers[MRAC_RUNGE_KUTTA] =
        vectors_for(mrac_space_new(scope, context, system->length, system->small_padded));
    self->state = mrac_entries(self->solvers[MRAC_ADAMS].y);
    if (choice != MRAC_NONSTIFF_ONLY) {
        self->newton = mrac_newton_new(scope, system->length);
        add_cvode(scope, self, MRAC_BDF);
    }
    if (choice == MRAC_STIFF_ONLY)
        return;
    if (self->options.restarts_often || choice == MRAC_ABREAST)
        self->runge_kutta = mrac_runge_kutta_new(scope, self);
    if (self->options.restarts_often)
        return;
    add_cvode(scope, self, MRAC_ADAMS);
    if (self->jacobian.form && mrac_sundials_is_tested())
        self->basis = mrac_moving_basis_new(scope, context, &self->tolerance, self->state);
    if (self->basis) {
        self->solvers[MRAC_ADAMS_IN_BASIS] = vectors_for(self->basis->space);
        add_cvode(scope, self, MRAC_ADAMS_IN_BASIS);
    }
}
