#include "equations/resolution.h"

#include "base/random.h"
#include "equations/watch.h"

/* A power of a signal has no narrow peak of its own up to this degree. */
static const double highest_smooth_degree = 8;
/* A higher power is resolved while its size changes by less than this factor. */
static const double widest_ratio = 20;
/* A Chebyshev series is resolved if its last two terms are below this share of its curvature. */
static const double tail_share = 0.02;
/* A change below this share of a value is rounding, and one below the second figure is nothing. */
static const double rounding = 64 * DBL_EPSILON, negligible = 1e-30;
/* A solve is resolved while its determinant changes by less than this factor. */
static const double widest_determinant_ratio = 3;
/* This stands for an infinite change, and times zero it is still zero. */
static const double huge_change = 1e100;

enum { DEGREE = 6 };

/* ---- Which steps can be unresolved ---- */

/* The step's degree as a polynomial in the inputs and in the results of other operations, or NaN
 * if its own operation is no polynomial. A held jump and a C function count as inputs. */
static double degree_of(const mrac_program_step *step, const double *degrees) {
    mrac_value node = step->node;
    if (node->unwatched)
        return 1;
    double most = 0, sum = 0;
    for (size_t k = 0; k < node->count; k++) {
        most = fmax(most, degrees[step->operands[k]]);
        sum += degrees[step->operands[k]];
    }
    mrac_operation operation = node->operation;
    if (operation == MRAC_OP_MULTIPLY || operation == MRAC_OP_CHAIN || mrac_is_product(operation))
        return sum;
    if (operation == MRAC_OP_POWER) {
        double exponent = mrac_eq_as_number(node->operands[1]);
        return exponent >= 0 && exponent == floor(exponent) ? most * exponent : NAN;
    }
    if (operation == MRAC_OP_DIVIDE)
        return node->operands[1]->varies ? NAN : most;
    if (mrac_is_linear(operation) || operation == MRAC_OP_SELECT || operation == MRAC_OP_MODULO ||
        operation == MRAC_OP_SNAP)
        return most;
    if (operation == MRAC_OP_TABLE || operation == MRAC_OP_ATAN2)
        return NAN;
    bool jumps = mrac_operations[operation].corner == MRAC_JUMP || operation == MRAC_OP_SIDE;
    return jumps || !mrac_is_elementwise(operation) ? 1 : NAN;
}

void mrac_place_nudges(mrac_graph *graph, mrac_program *program) {
    double *degrees = mrac_allocate_small(graph->scope, program->step_count * sizeof *degrees);
    for (size_t i = 0; i < program->step_count; i++) {
        mrac_program_step *step = &program->steps[i];
        bool power = step->node->operation == MRAC_OP_POWER || mrac_eq_is_squaring(step->node);
        double degree = step->node->varies ? degree_of(step, degrees) : 0;
        degrees[i] = isnan(degree) ? 1 : degree;
        if (!isnan(degree) && !(power && degree > highest_smooth_degree))
            continue;
        step->nudge = program->nudge_count;
        step->consumers++;
        program->nudge_count += mrac_eq_size(step->node);
    }
}

/* ---- Whether one is ---- */

/* This only saves time. These have no pole or branch point within 1 of the real line. */
double mrac_resolved_width(mrac_operation operation) {
    static const double widths[MRAC_OP_COUNT] = {
        [MRAC_OP_EXP] = 3,  [MRAC_OP_EXPM1] = 3,   [MRAC_OP_SIN] = 2,     [MRAC_OP_SIND] = 115,
        [MRAC_OP_COS] = 2,  [MRAC_OP_ATAN] = 2,    [MRAC_OP_TANH] = 2,    [MRAC_OP_ERF] = 2,
        [MRAC_OP_SECH] = 2, [MRAC_OP_SIGMOID] = 3, [MRAC_OP_SOFTPLUS] = 3};
    return widths[operation];
}

/* Samples the operation at the Chebyshev points of operand k's range, with the other operand at
 * the middle of its own. Returns the samples' spread, or NaN if their series does not decay. */
static double spread_if_smooth(const mrac_operation_info *info, const mrac_range *x, size_t k) {
    static const double cosines[2 * DEGREE] = {
        1,  0.8660254037844386,  0.5,  0, -0.5, -0.8660254037844386,
        -1, -0.8660254037844386, -0.5, 0, 0.5,  0.8660254037844386};
    double at[] = {(x[0].low + x[0].high) / 2, (x[1].low + x[1].high) / 2}, middle = at[k];
    double terms[DEGREE + 1] = {0}, least = INFINITY, most = -INFINITY;
    for (int j = 0; j <= DEGREE; j++) {
        at[k] = j % DEGREE ? middle + cosines[j] * (x[k].high - middle) : j ? x[k].low : x[k].high;
        double value = info->unary ? info->unary(at[0]) : info->binary(at[0], at[1]);
        least = fmin(least, value);
        most = fmax(most, value);
        for (int n = 2; n <= DEGREE; n++)
            terms[n] += (j % DEGREE ? value : value / 2) * cosines[n * j % (2 * DEGREE)];
    }
    double tail = fabs(terms[5]) + fabs(terms[6]) / 2;
    double curvature = fabs(terms[2]) + fabs(terms[3]) + fabs(terms[4]);
    bool decays = tail <= tail_share * curvature + rounding * fmax(most, -least);
    return decays && isfinite(tail) ? most - least : NAN;
}

/* The interval `image` also shows a peak that lies between all the samples. `after_unresolved` says
 * that an earlier operation of the program is unresolved. */
static bool is_resolved(mrac_value node, const mrac_range *x, mrac_range image,
                        bool after_unresolved) {
    mrac_range size = mrac_range_abs(image);
    double width = image.high - image.low, spread = 0;
    if (isfinite(width) && width <= rounding * size.high + negligible)
        return true;
    if (mrac_eq_is_squaring(node))
        return size.high <= widest_ratio * size.low;
    /* 0/0 is smooth or a jump, on the scale of its operands: sin(z)/z is as narrow as sin(z). */
    if (node->operation == MRAC_OP_DIVIDE && mrac_range_has(x[0], 0) && mrac_range_has(x[1], 0))
        return !after_unresolved;
    for (size_t k = 0; k < 2; k++)
        if (x[k].low < x[k].high)
            spread += spread_if_smooth(&mrac_operations[node->operation], x, k);
    return width <= 4 * spread;
}

/* The change that takes one entry furthest from its `value` on the ranges x [3] of its operands,
 * or 0 if it is resolved. */
static double unresolved_change(mrac_value node, const mrac_range *x, double value,
                                bool after_unresolved) {
    if (x[0].low == x[0].high && x[1].low == x[1].high)
        return 0;
    /* The cut of atan2 is held as a jump, so the left half-plane is as smooth as the right. */
    if (node->operation == MRAC_OP_ATAN2 && x[1].high < 0) {
        mrac_range mirrored[3] = {x[0], mrac_range_abs(x[1])};
        return unresolved_change(node, mirrored, atan2(x[0].low, -x[1].low), after_unresolved);
    }
    /* A divisor that changes by less than half is far from its pole. */
    if (node->operation == MRAC_OP_DIVIDE &&
        2 * (x[1].high - x[1].low) < fmax(x[1].low, -x[1].high))
        return 0;
    mrac_range image =
        mrac_eq_is_squaring(node) ? mrac_range_square(x[0]) : mrac_range_apply(node->operation, x);
    if (is_resolved(node, x, image, after_unresolved))
        return 0;
    double up = fmin(image.high - value, huge_change), down = fmin(value - image.low, huge_change);
    return up >= down ? up : -down;
}

/* The width of a table's range, or that of its slope along an axis. */
static double table_width(mrac_value node, size_t flags, const mrac_range *const *operands) {
    mrac_graph_node copy = *node;
    copy.detail.first |= flags;
    mrac_range range = mrac_table_range(&copy, operands);
    return range.high - range.low;
}

/* On the ranges `at` [2] of its arguments, a table leaves the line of its first or its last segment
 * by at most the change in slope, times the distance from the knot where that segment ends. */
static double unresolved_table(mrac_value node, const mrac_range *at, const mrac_range *entries) {
    const mrac_range *all[MRAC_TABLE_OPERANDS] = {[MRAC_TABLE_ENTRIES] = entries};
    mrac_range segments[2];
    double reach[2] = {0}, change = 0;
    for (size_t axis = 0, own = 0; axis < 2; axis++, own += MRAC_TABLE_PER_AXIS) {
        mrac_value knots = node->operands[own + MRAC_TABLE_KNOTS];
        mrac_range z = *(all[own + MRAC_TABLE_ARGUMENT] = &at[axis]);
        segments[axis] = mrac_table_segments(knots, z);
        all[own + MRAC_TABLE_SEGMENT] = &segments[axis];
        size_t first = (size_t)segments[axis].low, last = (size_t)segments[axis].high;
        if (first < last)
            reach[axis] = fmin(z.high - knots->numbers[first], knots->numbers[last - 1] - z.low);
    }
    for (size_t axis = 0; axis < 2; axis++)
        if (reach[axis] > 0)
            change += node->detail.first
                          ? table_width(node, 0, all)
                          : reach[axis] * table_width(node, MRAC_TABLE_SLOPE << axis, all);
    return fmin(change, huge_change);
}

/* ---- Nudges ---- */

/* Each nudge has its own factor between 1/2 and 1, so that those of a difference do not cancel. */
static size_t set_nudge(const mrac_workspace *work, size_t index, double change) {
    work->nudges[index] = change == 0 ? 0 : change * (1 + mrac_uniform(0, index)) / 2;
    return change != 0;
}

/* A kink leaves the line of one side by about how far its argument reaches to the other. The nudge
 * keeps to the side on which sqrt(max(x, 0)) is defined. */
static size_t nudge_kink(const mrac_workspace *work, const mrac_suspect *own,
                         const mrac_bounds *bounds) {
    const mrac_program_step *step = own->step;
    double factor = (step->node->operation == MRAC_OP_MIN ? -2 : 2) * fabs(step->form.factor);
    const mrac_bounds *argument = bounds + own->quantities[0];
    size_t count = 0, size = mrac_eq_size(step->node);
    for (size_t i = 0; i < size; i++) {
        double reach = -argument[i].low < argument[i].high ? -argument[i].low : argument[i].high;
        double change = reach > 0 ? factor * fmin(reach, huge_change) : 0;
        count += set_nudge(work, step->nudge + i, change);
    }
    return count;
}

/* The change for one entry of a table or of an elementwise function. */
static double entry_change(const mrac_workspace *work, const mrac_suspect *own,
                           const mrac_bounds *bounds, size_t entry, bool after_unresolved) {
    const mrac_program_step *step = own->step;
    mrac_range x[3] = {{0}};
    for (size_t k = 0; k < 2 && k < step->node->count; k++) {
        size_t operand = mrac_suspect_operand(own, k);
        size_t i = mrac_eq_is_scalar(step->node->operands[operand]) ? 0 : entry;
        x[k] = own->quantities[k] == MRAC_NO_STEP
                   ? mrac_range_at(work->values[step->operands[operand]][i])
                   : mrac_range_of_bounds(bounds[own->quantities[k] + i]);
        if (x[k].maybe_nan)
            return 0;
    }
    if (own->entries)
        return unresolved_table(step->node, x, own->entries);
    return unresolved_change(step->node, x, work->registers[step->offset + entry],
                             after_unresolved);
}

/* Slightly wider bounds can make a function's nudge many times larger, as on the flank of a
 * Gaussian. So that this is probed again, a nudge counts once more for each factor of 16. */
static size_t nudge_function(const mrac_workspace *work, const mrac_suspect *own,
                             const mrac_bounds *bounds, size_t enough, bool after_unresolved) {
    double width = mrac_resolved_width(own->step->node->operation);
    const mrac_bounds *argument = bounds + (width > 0 ? own->quantities[0] : 0);
    size_t count = 0, size = mrac_eq_size(own->step->node);
    for (size_t i = 0; i < size && count < enough; i++) {
        bool known = width > 0 && argument[i].high - argument[i].low <= width;
        double change = known ? 0 : entry_change(work, own, bounds, i, after_unresolved);
        if (set_nudge(work, own->step->nudge + i, change))
            count += 1 + (size_t)(fmax(log2(fabs(change)) - DBL_MIN_EXP, 0) / 4);
    }
    return count;
}

size_t mrac_watch_find_unresolved(const mrac_watch *self, const mrac_bounds *bounds,
                                  size_t enough) {
    for (size_t k = 0; k < self->solve_count; k++) {
        mrac_bounds determinant = bounds[self->solves[k].quantities[0]];
        if (determinant.high > widest_determinant_ratio * determinant.low)
            return MRAC_BEYOND_NUDGING;
    }
    size_t count = 0;
    for (size_t k = 0; k < self->suspect_count && count < enough; k++) {
        const mrac_suspect *own = &self->suspects[k];
        if (own->entries)
            count += set_nudge(self->work, own->step->nudge,
                               entry_change(self->work, own, bounds, 0, false));
        else if (mrac_operations[own->step->node->operation].corner == MRAC_KINK)
            count += nudge_kink(self->work, own, bounds);
        else
            count += nudge_function(self->work, own, bounds, enough - count, count > 0);
    }
    return count;
}
