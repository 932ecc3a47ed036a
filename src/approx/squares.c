#include "approx/squares.h"

#include "approx/layer.h"
#include "simd/kernels.h"

mrac_squares mrac_squares_new(mrac_scope *scope, size_t unknowns, size_t outputs) {
    mrac_squares problem = {scope, unknowns, outputs, mrac_padded(unknowns + outputs)};
    /* An odd number of cache lines, so that a column's entries do not evict each other. */
    problem.stride = (problem.columns + MRAC_SPARE_COLUMNS) | MRAC_LANES;
    MRAC_NEW_ARRAYS(scope, problem.columns * problem.stride, &problem.data, &problem.penalised);
    MRAC_NEW_ARRAYS(scope, unknowns, &problem.penalty, &problem.centre, &problem.sizes);
    problem.block = MRAC_NEW(scope, double, (MRAC_BLOCK_ROWS * problem.stride));
    problem.solution = MRAC_NEW(scope, double, (outputs * unknowns));
    return problem;
}

static void fold(mrac_squares *problem, double *triangle, size_t first) {
    mrac_reflect_kernel *reflect = MRAC_FOR_CHOSEN_SET(mrac_reflect);
    reflect(triangle, problem->block, first, problem->columns, problem->stride);
    memset(problem->block, 0, MRAC_BLOCK_ROWS * problem->stride * sizeof(double));
    problem->waiting = 0;
    mrac_poll(problem->scope);
}

/* A diagonal at the level of rounding keeps equal columns from decaying to subnormal numbers. */
void mrac_squares_begin(mrac_squares *problem) {
    for (size_t j = 0; j < problem->columns; j++) {
        double *diagonal = problem->data + j * problem->stride + j;
        memset(diagonal, 0, (problem->stride - j) * sizeof(double));
        *diagonal = j < problem->unknowns ? 1e-15 * problem->sizes[j] : 0;
    }
}

void mrac_squares_add(mrac_squares *problem, double weight, const double *a, const double *b) {
    if (problem->waiting == MRAC_BLOCK_ROWS)
        fold(problem, problem->data, 0);
    double *row = problem->block + problem->waiting++ * problem->stride;
    for (size_t j = 0; j < problem->unknowns; j++)
        row[j] = weight * a[j];
    for (size_t i = 0; i < problem->outputs; i++)
        row[problem->unknowns + i] = weight * b[i];
}

/* Folds the penalty's rows into a copy of the triangle. */
static void penalise(mrac_squares *problem) {
    size_t unknowns = problem->unknowns, stride = problem->stride;
    if (problem->waiting)
        fold(problem, problem->data, 0);
    for (size_t j = 0; j < problem->columns; j++)
        memcpy(problem->penalised + j * stride + j, problem->data + j * stride + j,
               (stride - j) * sizeof(double));
    for (size_t j = 0; j < unknowns; j++) {
        double *row = problem->block + j % MRAC_BLOCK_ROWS * stride;
        row[j] = problem->penalty[j];
        row[unknowns] = problem->penalty[j] * problem->centre[j];
        if ((j + 1) % MRAC_BLOCK_ROWS == 0 || j + 1 == unknowns)
            fold(problem, problem->penalised, j - j % MRAC_BLOCK_ROWS);
    }
}

static const double *solve(mrac_squares *problem) {
    size_t unknowns = problem->unknowns;
    double *theta = problem->solution;
    penalise(problem);
    for (size_t i = 0; i < problem->outputs; i++, theta += unknowns)
        for (size_t j = unknowns; j-- > 0;) {
            const double *row = problem->penalised + j * problem->stride;
            double known = mrac_dot(row + j + 1, theta + j + 1, unknowns - j - 1);
            theta[j] = (row[unknowns + i] - known) / row[j];
        }
    return problem->solution;
}

const double *mrac_squares_solve(mrac_squares *problem, double level, double uniform) {
    for (size_t j = 0; j < problem->unknowns; j++) {
        problem->penalty[j] = hypot(level * problem->sizes[j], uniform);
        problem->centre[j] = 0;
    }
    return solve(problem);
}

/* |A theta - b| for one output and its theta [unknowns]. */
static double residual(const mrac_squares *problem, size_t output, const double *theta) {
    size_t unknowns = problem->unknowns;
    double square = 0;
    for (size_t j = 0; j <= unknowns + output; j++) {
        const double *row = problem->data + j * problem->stride;
        double fitted = j < unknowns ? mrac_dot(row + j, theta + j, unknowns - j) : 0;
        square += (fitted - row[unknowns + output]) * (fitted - row[unknowns + output]);
    }
    return sqrt(square);
}

/* ---- Choosing the penalty ---- */

static bool fits_as_well(const mrac_squares *problem, const double *theta, const double *best) {
    for (size_t i = 0, at = 0; i < problem->outputs; i++, at += problem->unknowns)
        if (residual(problem, i, theta + at) > 1.02 * residual(problem, i, best + at))
            return false;
    return true;
}

/* Weights that barely lower the residual are large, and do harm between the points. */
double mrac_solve_ridge(mrac_squares *problem, double level, double *theta) {
    size_t count = problem->outputs * problem->unknowns;
    int decades = isnan(level) ? 8 : 0;
    level = isnan(level) ? 1e-10 : level;
    memcpy(theta, mrac_squares_solve(problem, level, 0), count * sizeof *theta);
    for (const double *best = mrac_copy_numbers(problem->scope, theta, count); decades > 0;
         decades /= 2) {
        double higher = level * pow(10, decades);
        if (higher <= 0.5 && fits_as_well(problem, mrac_squares_solve(problem, higher, 0), best)) {
            level = higher;
            memcpy(theta, problem->solution, count * sizeof *theta);
        }
    }
    return level;
}

/* Bisects on the constraint's multiplier u. Zero weights leave the residual |b|, so the solution
 * has u |theta| <= |b|, which gives the upper end. */
void mrac_keep_in_ball(mrac_squares *problem, double level, double radius, double *theta) {
    size_t unknowns = problem->unknowns;
    for (size_t i = 0; i < problem->outputs; i++, theta += unknowns) {
        if (!(mrac_length(theta, unknowns) > radius))
            continue;
        memset(theta, 0, unknowns * sizeof *theta);
        double high = residual(problem, i, theta) / radius;
        for (double low = 1e-16 * high; high > 1.0001 * low;) {
            double middle = sqrt(low) * sqrt(high);
            const double *trial = mrac_squares_solve(problem, level, middle) + i * unknowns;
            bool inside = mrac_length(trial, unknowns) <= radius;
            *(inside ? &high : &low) = middle;
            if (inside)
                memcpy(theta, trial, unknowns * sizeof *theta);
        }
    }
}

/* ---- A box, by the primal-dual interior-point method. Its Newton step is a penalised fit. ---- */

typedef struct {
    mrac_squares *problem;
    size_t first, end;
    double level, bound;
    double *theta;
    double *low, *high; /* the multipliers of the two sides */
    double barrier;     /* what each product of a slack and its multiplier is steered to */
} box;

/* Leaves the end of the full Newton step as the problem's solution. */
static void solve_for_step(const box *b) {
    double *penalty = b->problem->penalty, *centre = b->problem->centre;
    for (size_t j = 0; j < b->problem->unknowns; j++)
        penalty[j] = b->level * b->problem->sizes[j];
    for (size_t j = b->first; j < b->end; j++) {
        double below = b->bound + b->theta[j], above = b->bound - b->theta[j];
        double curvature = b->low[j] / below + b->high[j] / above;
        penalty[j] = hypot(penalty[j], sqrt(curvature));
        centre[j] = (curvature * b->theta[j] + b->barrier * (1 / below - 1 / above)) /
                    (penalty[j] * penalty[j]);
    }
    solve(b->problem);
}

/* Takes the share `step` of one side's Newton step, and returns the largest share that would have
 * kept its slack and its multiplier positive. */
static double move_side(const box *b, double slack, double change, double step,
                        double *multiplier) {
    double growth = (b->barrier - *multiplier * (slack + change)) / slack;
    double room = 1 / fmax(fmax(-change / slack, -growth / *multiplier), 1e-9);
    *multiplier += step * growth;
    return room;
}

static double move(const box *b, double step) {
    double room = INFINITY;
    for (size_t j = 0; j < b->problem->unknowns; j++) {
        double change = b->problem->solution[j] - b->theta[j];
        if (j >= b->first && j < b->end) {
            room = fmin(room, move_side(b, b->bound + b->theta[j], change, step, &b->low[j]));
            room = fmin(room, move_side(b, b->bound - b->theta[j], -change, step, &b->high[j]));
        }
        b->theta[j] += step * change;
    }
    return room;
}

void mrac_keep_in_box(mrac_squares *problem, double level, size_t first, size_t end, double bound,
                      double *theta) {
    if (mrac_largest_magnitude(theta + first, end - first) <= bound)
        return;
    box b = {problem, first, end, level, bound, theta};
    MRAC_NEW_ARRAYS(problem->scope, end, &b.low, &b.high);
    memset(theta, 0, problem->unknowns * sizeof *theta);
    double start = pow(residual(problem, 0, theta), 2);
    for (size_t j = first; j < end; j++)
        b.low[j] = b.high[j] = start / bound;
    for (int iteration = 0; iteration < 100; iteration++) {
        double gap = 0;
        for (size_t j = first; j < end; j++)
            gap += b.low[j] * (bound + theta[j]) + b.high[j] * (bound - theta[j]);
        if (gap <= 1e-6 * pow(residual(problem, 0, theta), 2) + 1e-24 * start)
            break;
        b.barrier = 0.05 * gap / (double)(end - first);
        solve_for_step(&b);
        move(&b, fmin(1, 0.99 * move(&b, 0)));
    }
}
