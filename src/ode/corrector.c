#include "ode/corrector.h"

enum { MOST_ITERATIONS = 4 };

/* CVODE estimates a step's error as a small multiple of its correction, which presumes a smooth
 * solution. Across a jump the error is as large as the correction, so that is limited too. */
static const double largest_correction = 100;

/* CVODE's error test allows a correction of 10 times the solver's tolerance, so one of this many
 * times will fail it however far the iteration goes. */
static const double sure_to_fail = 30;

/* These two take the squared norm of a correction. */
static bool fails_error_test(const mrac_step_equation *step, double square) {
    return square > sure_to_fail * sure_to_fail * step->tolerance * step->tolerance;
}

static bool shows_jump(const mrac_step_equation *step, double square) {
    return square > largest_correction * largest_correction && !fails_error_test(step, square);
}

int mrac_step_rate(const mrac_step_equation *step, bool first) {
    int flag =
        mrac_method_rate(step->integrator, first ? MRAC_AT_PREDICTION : MRAC_AT_CORRECTION, step->t,
                         first ? step->is.predicted : step->is.trial, step->is.rates);
    return flag < 0 ? CV_RHSFUNC_FAIL : flag ? SUN_NLS_CONV_RECVR : 0;
}

/* Fixed-point iteration, which differs from CVODE's own in two ways. It evaluates at least twice,
 * since a single evaluation makes the stable step several times shorter. And it tells the
 * right-hand side when it is iterating, so that costly terms need not be evaluated again.
 *
 * CVODE starts the correction at zero. In the moving basis the coefficients follow from the small
 * states, so only those are `tested`. */
static int iterate(const mrac_step_equation *step, size_t tested) {
    double earlier = 0, tolerance = step->tolerance;
    for (int k = 0; k < MOST_ITERATIONS; k++) {
        int flag = mrac_step_rate(step, k == 0);
        if (flag)
            return flag;
        double square = mrac_simd_kernels()->correct(&step->is, tested);
        if (k == 0 && fails_error_test(step, square))
            return 0;
        if (k == 0 && shows_jump(step, square))
            break;
        /* The remaining error is about this change times the rate of convergence. */
        if (k > 0 &&
            square * (square < earlier ? square : earlier) <= 4 * tolerance * tolerance * earlier)
            return 0;
        if (k > 1 && !(square < 4 * earlier))
            break;
        earlier = square;
    }
    return SUN_NLS_CONV_RECVR;
}

static int solve(SUNNonlinearSolver solver, N_Vector start, N_Vector result, N_Vector weights,
                 double tolerance, sunbooleantype setup, void *cvode) {
    (void)solver, (void)start, (void)setup;
    N_Vector predicted, trial, unused, slope;
    double t, gamma, slope_factor;
    void *data;
    CVodeGetNonlinearSystemData(cvode, &t, &predicted, &trial, &unused, &gamma, &slope_factor,
                                &slope, &data);
    mrac_integrator *self = data;
    size_t length = mrac_vector_length(weights);
    const mrac_step_equation step = {self,
                                     t,
                                     tolerance,
                                     {gamma, slope_factor, length, mrac_entries(predicted),
                                      mrac_entries(slope), mrac_entries(weights),
                                      self->solvers[self->method].rates, mrac_entries(result),
                                      mrac_entries(trial)}};
    self->correction = step.is.correction;
    if (self->method != MRAC_BDF)
        return iterate(&step,
                       self->method == MRAC_ADAMS_IN_BASIS ? self->system->small_padded : length);
    int flag = mrac_newton_solve(self->newton, &step);
    double square =
        mrac_simd_kernels()->weighted_square(step.is.correction, step.is.weights, length);
    return !flag && shows_jump(&step, square) ? SUN_NLS_CONV_RECVR : flag;
}

/* CVODE asks for no linear solver if the nonlinear one claims to be a fixed-point iteration. */
static SUNNonlinearSolver_Type kind(SUNNonlinearSolver solver) {
    (void)solver;
    return SUNNONLINEARSOLVER_FIXEDPOINT;
}

/* CVODE requires this setter, but the equation is read through CVodeGetNonlinearSystemData. */
static int ignore_system(SUNNonlinearSolver solver, SUNNonlinSolSysFn system) {
    (void)solver, (void)system;
    return 0;
}

SUNNonlinearSolver mrac_corrector_new(mrac_scope *scope, SUNContext context) {
    static struct _generic_SUNNonlinearSolver_Ops operations = {
        .gettype = kind, .solve = solve, .setsysfn = ignore_system};
    return MRAC_KEEP(scope, struct _generic_SUNNonlinearSolver, .ops = &operations,
                     .sunctx = context);
}
