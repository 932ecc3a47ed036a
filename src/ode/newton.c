/* Newton's method with an approximate Jacobian, and with Anderson's acceleration to make up for
 * what that lacks. On a linear equation this is preconditioned GMRES. But every evaluation is at a
 * trial solution, so a usual step needs only two, and the last is at the step's end. */
#include "ode/corrector.h"

#include <float.h>

enum { MOST_ITERATIONS = 10, STEPS_PER_JACOBIAN = 64 };

/* The iteration stops at this fraction of CVODE's tolerance, below a step's own error. */
static const double allowed_fraction = 0.2;
/* A rate's rounding error is about this fraction of the state, times the Jacobian's radius. */
static const double rounding = 10 * DBL_EPSILON;

typedef struct mrac_newton {
    size_t extra_iterations; /* beyond the first of each step, since the Jacobian was renewed */
    double *residual, *next_residual, *weighted; /* [length] */
    /* Each iteration's update, and the decrease in the residual that it gave. The decreases are
     * kept orthonormal. */
    double *updates[MOST_ITERATIONS], *decreases[MOST_ITERATIONS];
} mrac_newton;

static double norm(const mrac_step_equation *step, const double *vector) {
    return sqrt(mrac_simd_kernels()->weighted_square(vector, step->is.weights, step->is.length));
}

/* Writes gamma f(t, predicted + correction) - slope_factor slope - correction. */
static int find_residual(const mrac_step_equation *step, bool first, double *residual) {
    if (!first)
        mrac_simd_kernels()->add(step->is.predicted, step->is.correction, step->is.trial,
                                 step->is.length);
    int flag = mrac_step_rate(step, first);
    mrac_simd_kernels()->combine(
        first ? 2 : 3, (const double[]){step->is.gamma, -step->is.slope_factor, -1},
        (const double *[]){step->is.rates, step->is.slope, step->is.correction}, residual,
        step->is.length);
    return flag;
}

static double inner_product(const mrac_step_equation *step, const double *a, const double *b) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    double *weighted = step->integrator->newton->weighted;
    kernels->multiply(a, step->is.weights, weighted, step->is.length);
    kernels->multiply(weighted, step->is.weights, weighted, step->is.length);
    return kernels->dot(weighted, b, step->is.length);
}

/* Anderson's acceleration, after update k: takes the combination of all updates that would minimise
 * the residual of a linear equation. Returns false if update k depends linearly on the others. */
static bool accelerate(const mrac_newton *self, const mrac_step_equation *step, size_t k) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t length = step->is.length;
    double *update = self->updates[k], *decrease = self->decreases[k];
    kernels->sum(1, step->is.correction, -1, update, step->is.correction, length);
    kernels->sum(1, self->residual, -1, self->next_residual, decrease, length);
    for (size_t j = 0; j < k; j++) {
        double overlap = inner_product(step, decrease, self->decreases[j]);
        kernels->sum(1, decrease, -overlap, self->decreases[j], decrease, length);
        kernels->sum(1, update, -overlap, self->updates[j], update, length);
    }
    double size = norm(step, decrease);
    if (!isnormal(size))
        return false;
    kernels->scale(1 / size, decrease, decrease, length);
    kernels->scale(1 / size, update, update, length);
    double amount = inner_product(step, decrease, self->residual);
    kernels->sum(1, step->is.correction, amount, update, step->is.correction, length);
    kernels->sum(1, self->residual, -amount, decrease, self->residual, length);
    return true;
}

/* The residual bounds the error, but rounding keeps it large in a very stiff loop, so the next
 * update is tested too. An old Jacobian that overstates the stiffness makes every update look
 * small, so with one that test counts only if the residual is at the level of rounding. */
static bool has_converged(const mrac_newton *self, const mrac_step_equation *step,
                          double *next_update) {
    mrac_jacobian *jacobian = &step->integrator->jacobian;
    double noise = rounding * step->is.gamma * jacobian->radius / jacobian->tolerance->relative;
    double allowed = allowed_fraction * step->tolerance, residual = norm(step, self->next_residual);
    if (residual <= allowed)
        return true;
    if (jacobian->age > 0 && !(residual <= noise))
        return false;
    mrac_jacobian_solve(jacobian, self->next_residual, next_update);
    return norm(step, next_update) <= allowed;
}

static int iterate(mrac_newton *self, const mrac_step_equation *step) {
    mrac_jacobian *jacobian = &step->integrator->jacobian;
    if (!mrac_jacobian_factor(jacobian, step->is.gamma))
        return SUN_NLS_CONV_RECVR;
    int flag = find_residual(step, true, self->residual);
    memset(step->is.correction, 0, step->is.length * sizeof(double));
    for (size_t k = 0; k < MOST_ITERATIONS && !flag; k++) {
        mrac_jacobian_solve(jacobian, self->residual, self->updates[k]);
        mrac_simd_kernels()->add(step->is.correction, self->updates[k], step->is.correction,
                                 step->is.length);
        flag = find_residual(step, false, self->next_residual);
        if (!flag && has_converged(self, step, self->decreases[k]))
            return 0;
        self->extra_iterations++;
        if (!flag && !accelerate(self, step, k))
            break;
    }
    return flag ? flag : SUN_NLS_CONV_RECVR;
}

/* The Jacobian is renewed once the extra iterations have cost as much as a new one would. */
int mrac_newton_solve(mrac_newton *self, const mrac_step_equation *step) {
    mrac_integrator *integrator = step->integrator;
    mrac_jacobian *jacobian = &integrator->jacobian;
    bool stale = ++jacobian->age >= STEPS_PER_JACOBIAN || self->extra_iterations > jacobian->order;
    int flag = stale ? SUN_NLS_CONV_RECVR : iterate(self, step);
    if (flag != SUN_NLS_CONV_RECVR)
        return flag;
    bool finite =
        mrac_jacobian_update(jacobian, mrac_global_time(integrator, step->t), step->is.predicted);
    integrator->statistics.evaluations += finite ? jacobian->order + 1 : 1;
    if (!finite)
        return flag;
    jacobian->age = self->extra_iterations = 0;
    return iterate(self, step);
}

mrac_newton *mrac_newton_new(mrac_scope *scope, size_t length) {
    mrac_newton *self = MRAC_NEW(scope, mrac_newton, 1);
    MRAC_NEW_ARRAYS(scope, length, &self->residual, &self->next_residual, &self->weighted);
    for (size_t k = 0; k < MOST_ITERATIONS; k++)
        MRAC_NEW_ARRAYS(scope, length, &self->updates[k], &self->decreases[k]);
    return self;
}
