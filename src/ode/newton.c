#include "ode/newton.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_ITERATIONS = 10, STEPS_PER_JACOBIAN = 64 };

/* Of CVODE's tolerance. What is left unsolved is then below the error that it aims at in a step. */
static const double allowed_share = 0.2;
/* A rate's rounding error is about this share of the state, times the Jacobian's radius. */
static const double rounding = 10 * DBL_EPSILON;

struct mrac_newton {
    mrac_nonlinear_solver base;
    mrac_jacobian *jacobian;
    mrac_jacobian_function *renew;
    size_t age;   /* of the Jacobian, in attempts at a step */
    size_t waste; /* the iterations beyond the first that these took */
    double *rates, *residual, *next_residual, *weighted; /* [length] */
    /* Each iteration's move, and the fall in the residual that it gave. The falls are orthonormal.
     */
    double *moves[MOST_ITERATIONS], *falls[MOST_ITERATIONS];
};

static double norm(const mrac_step_equation *step, const double *vector) {
    return sqrt(mrac_simd_kernels()->weighted_square(vector, step->weights, step->length));
}

/* Writes gamma f(t, y) - lead slope - (y - predicted), at y = predicted + correction. */
static int find_residual(const mrac_newton *self, const mrac_step_equation *step, bool first,
                         const double *correction, double *residual) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    if (!first)
        kernels->add(step->predicted, correction, step->trial, step->length);
    int flag = mrac_step_rate(&self->base, step, first, self->rates);
    kernels->combine(first ? 2 : 3, (const double[]){step->gamma, -step->lead, -1},
                     (const double *[]){self->rates, step->slope, correction}, residual,
                     step->length);
    return flag;
}

static double inner_product(const mrac_newton *self, const mrac_step_equation *step,
                            const double *a, const double *b) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    kernels->multiply(a, step->weights, self->weighted, step->length);
    kernels->multiply(self->weighted, step->weights, self->weighted, step->length);
    return kernels->dot(self->weighted, b, step->length);
}

/* After move k: goes to the combination of all the moves that leaves the least residual, were the
 * equation linear. Returns false if the move told nothing new. */
static bool accelerate(const mrac_newton *self, const mrac_step_equation *step, size_t k,
                       double *correction) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t length = step->length;
    double *move = self->moves[k], *fall = self->falls[k];
    kernels->sum(1, correction, -1, move, correction, length);
    kernels->sum(1, self->residual, -1, self->next_residual, fall, length);
    for (size_t j = 0; j < k; j++) {
        double overlap = inner_product(self, step, fall, self->falls[j]);
        kernels->sum(1, fall, -overlap, self->falls[j], fall, length);
        kernels->sum(1, move, -overlap, self->moves[j], move, length);
    }
    double size = norm(step, fall);
    if (!isnormal(size))
        return false;
    kernels->scale(1 / size, fall, fall, length);
    kernels->scale(1 / size, move, move, length);
    double amount = inner_product(self, step, fall, self->residual);
    kernels->sum(1, correction, amount, move, correction, length);
    kernels->sum(1, self->residual, -amount, fall, self->residual, length);
    return true;
}

/* The residual bounds the error, but in a very stiff loop it cannot be made small. The size of the
 * next move serves then. An old Jacobian that overstates the stiffness makes every move look small,
 * so it is trusted only with a residual as small as rounding allows. */
static bool has_converged(const mrac_newton *self, const mrac_step_equation *step, double tolerance,
                          double *next_move) {
    const mrac_jacobian *jacobian = self->jacobian;
    double noise = rounding * step->gamma * jacobian->radius / jacobian->tolerance->relative;
    double allowed = allowed_share * tolerance, residual = norm(step, self->next_residual);
    if (residual <= allowed)
        return true;
    if (self->age > 0 && !(residual <= noise))
        return false;
    mrac_jacobian_solve(self->jacobian, self->next_residual, next_move);
    return norm(step, next_move) <= allowed;
}

static int iterate(mrac_newton *self, const mrac_step_equation *step, double tolerance,
                   double *correction) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    if (!mrac_jacobian_factor(self->jacobian, step->gamma))
        return SUN_NLS_CONV_RECVR;
    int flag = find_residual(self, step, true, correction, self->residual);
    memset(correction, 0, step->length * sizeof *correction);
    for (size_t k = 0; k < MOST_ITERATIONS && !flag; k++) {
        mrac_jacobian_solve(self->jacobian, self->residual, self->moves[k]);
        kernels->add(correction, self->moves[k], correction, step->length);
        flag = find_residual(self, step, false, correction, self->next_residual);
        if (!flag && has_converged(self, step, tolerance, self->falls[k]))
            return 0;
        self->waste++;
        if (!flag && !accelerate(self, step, k, correction))
            break;
    }
    return flag ? flag : SUN_NLS_CONV_RECVR;
}

static int iterate_with_new_jacobian(mrac_newton *self, const mrac_step_equation *step,
                                     double tolerance, double *correction) {
    if (!self->renew(step->data, step->t, step->predicted))
        return SUN_NLS_CONV_RECVR;
    self->age = self->waste = 0;
    return iterate(self, step, tolerance, correction);
}

/* The Jacobian is renewed once the iterations that it has wasted cost as much as a new one. */
static int solve(SUNNonlinearSolver solver, N_Vector start, N_Vector result, N_Vector weights,
                 double tolerance, sunbooleantype setup, void *cvode) {
    (void)start, (void)setup;
    mrac_newton *self = solver->content;
    mrac_step_equation step = mrac_step_equation_of(cvode, weights);
    double *correction = mrac_entries(result);
    bool stale = ++self->age >= STEPS_PER_JACOBIAN || self->waste > self->jacobian->order;
    int flag = stale ? SUN_NLS_CONV_RECVR : iterate(self, &step, tolerance, correction);
    if (flag == SUN_NLS_CONV_RECVR)
        flag = iterate_with_new_jacobian(self, &step, tolerance, correction);
    if (flag)
        return flag;
    double size = norm(&step, correction);
    return mrac_correction_shows_jump(size * size, tolerance) ? SUN_NLS_CONV_RECVR : 0;
}

mrac_newton *mrac_newton_new(mrac_scope *scope, N_Vector like, mrac_rate_function *rate,
                             mrac_jacobian *jacobian, mrac_jacobian_function *renew) {
    size_t length = jacobian->system->length;
    mrac_newton *self = MRAC_NEW(scope, mrac_newton, 1);
    *self = (mrac_newton){.jacobian = jacobian,
                          .renew = renew,
                          .rates = MRAC_NEW(scope, double, length),
                          .residual = MRAC_NEW(scope, double, length),
                          .next_residual = MRAC_NEW(scope, double, length),
                          .weighted = MRAC_NEW(scope, double, length)};
    for (size_t k = 0; k < MOST_ITERATIONS; k++) {
        self->moves[k] = MRAC_NEW(scope, double, length);
        self->falls[k] = MRAC_NEW(scope, double, length);
    }
    mrac_nonlinear_solver_start(&self->base, like, rate, solve);
    return self;
}

SUNNonlinearSolver mrac_newton_solver(mrac_newton *self) {
    return &self->base.solver;
}

void mrac_newton_forget(mrac_newton *self) {
    self->age = STEPS_PER_JACOBIAN;
}
