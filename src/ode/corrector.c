#include "ode/corrector.h"

#include <cvode/cvode.h>

enum { MOST_ITERATIONS = 4 };

/* CVODE estimates a step's error as a small multiple of its correction, which presumes a smooth
 * solution. Across a jump the error is as large as the correction itself, so that is limited too.
 */
static const double largest_correction = 100;

/* CVODE's error test allows a correction of 10 times the corrector's tolerance. One that is this
 * many times as large is passed on at once, for that test to refuse. */
static const double hopeless = 30;

bool mrac_correction_shows_jump(double square, double tolerance) {
    return square > largest_correction * largest_correction &&
           square <= hopeless * hopeless * tolerance * tolerance;
}

typedef struct {
    struct _generic_SUNNonlinearSolver base;
    struct _generic_SUNNonlinearSolver_Ops operations;
    mrac_rate_function *rate;
    const mrac_space *space;
    double *rates, *change; /* [length] */
} corrector;

static SUNNonlinearSolver_Type kind(SUNNonlinearSolver solver) {
    (void)solver;
    return SUNNONLINEARSOLVER_FIXEDPOINT;
}

/* CVODE insists on giving its own form of the equation. */
static int ignore_system(SUNNonlinearSolver solver, SUNNonlinSolSysFn system) {
    (void)solver, (void)system;
    return 0;
}

/* Solves  correction = gamma f(t, predicted + correction) - lead slope,  from a correction of 0.
 * Where the weights are coefficients, they follow from the small states, which alone are judged. */
static int solve(SUNNonlinearSolver solver, N_Vector start, N_Vector result, N_Vector weights,
                 double tolerance, sunbooleantype setup, void *cvode) {
    (void)start, (void)setup;
    const corrector *self = solver->content;
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t length = self->space->length,
           judged = self->space->wide_square ? self->space->small_padded : length;
    N_Vector predicted, trial, unused, slope;
    double t, gamma, lead, earlier = 0, *correction = mrac_entries(result);
    void *data;
    CVodeGetNonlinearSystemData(cvode, &t, &predicted, &trial, &unused, &gamma, &lead, &slope,
                                &data);
    for (int k = 0; k < MOST_ITERATIONS; k++) {
        int flag =
            k ? self->rate(data, MRAC_AT_CORRECTION, t, mrac_entries(trial), self->rates)
              : self->rate(data, MRAC_AT_PREDICTION, t, mrac_entries(predicted), self->rates);
        if (flag)
            return flag < 0 ? CV_RHSFUNC_FAIL : SUN_NLS_CONV_RECVR;
        if (k > 0)
            kernels->scale(1, correction, self->change, judged);
        kernels->sum(gamma, self->rates, -lead, mrac_entries(slope), correction, length);
        if (k > 0)
            kernels->sum(1, correction, -1, self->change, self->change, judged);
        double square = kernels->weighted_square(k > 0 ? self->change : correction,
                                                 mrac_entries(weights), judged);
        if (k == 0 && square > hopeless * hopeless * tolerance * tolerance)
            return 0;
        if (k == 0 && mrac_correction_shows_jump(square, tolerance))
            return SUN_NLS_CONV_RECVR;
        /* What is left to correct is about this change times the rate of convergence. */
        if (k > 0 &&
            square * (square < earlier ? square : earlier) <= 4 * tolerance * tolerance * earlier)
            return 0;
        if (k > 1 && !(square < 4 * earlier))
            break;
        earlier = square;
        kernels->add(mrac_entries(predicted), correction, mrac_entries(trial), length);
    }
    return SUN_NLS_CONV_RECVR;
}

SUNNonlinearSolver mrac_corrector_new(mrac_scope *scope, N_Vector like, mrac_rate_function *rate) {
    const mrac_space *space = ((const mrac_vector *)like)->space;
    corrector *self = MRAC_NEW(scope, corrector, 1);
    *self =
        (corrector){.base = {.content = self, .ops = &self->operations, .sunctx = space->context},
                    .operations = {.gettype = kind, .solve = solve, .setsysfn = ignore_system},
                    .rate = rate,
                    .space = space,
                    .rates = MRAC_NEW(scope, double, space->length),
                    .change = MRAC_NEW(scope, double, space->length)};
    return &self->base;
}
