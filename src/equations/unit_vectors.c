#include "equations/elementwise.h"

/* A factor is looked for among this many nested products. */
enum { DEEPEST_FACTOR = 5 };

/* A norm plus a constant below this leaves a layer that may be too thin to solve. */
static const double tiny = 1e-6;

/* The s of abs(s) or sqrt(s^2), or NULL. */
static mrac_value inside_abs(mrac_value a) {
    if (a->operation == MRAC_OP_SQRT && mrac_eq_is_squaring(a->operands[0]))
        return a->operands[0]->operands[0];
    return a->operation == MRAC_OP_ABS ? a->operands[0] : NULL;
}

/* Looks among the factors of `a` for one that makes a sign with the divisor. */
static mrac_value with_sign(mrac_graph *graph, mrac_value a, mrac_value divisor, int depth) {
    mrac_value above = inside_abs(a), below = inside_abs(divisor);
    if ((below && below == a) || (above && above == divisor))
        return mrac_eq_unary(graph, MRAC_OP_SIGN, below == a ? a : divisor);
    bool has_one = a->operation == MRAC_OP_DIVIDE || a->operation == MRAC_OP_NEGATE;
    size_t factors = a->operation == MRAC_OP_MULTIPLY ? 2 : has_one;
    for (size_t k = 0; k < factors && depth < DEEPEST_FACTOR; k++) {
        mrac_value operands[] = {a->operands[0], a->operands[a->count - 1]};
        if ((operands[k] = with_sign(graph, operands[k], divisor, depth + 1)))
            return mrac_eq_apply(graph, a->operation, operands, a->count);
    }
    return NULL;
}

mrac_value mrac_eq_quotient_as_sign(mrac_graph *graph, mrac_value a, mrac_value b) {
    return b->varies ? with_sign(graph, a, b, 0) : NULL;
}

/* ---- Floors ---- */

static bool is_norm(const mrac_program_step *step, const bool *norms) {
    mrac_operation operation = step->node->operation;
    if (operation == MRAC_OP_ADD || operation == MRAC_OP_MAX)
        return norms[step->operands[0]] && norms[step->operands[1]];
    return step->node->varies && !step->node->unwatched && mrac_eq_is_scalar(step->node) &&
           (operation == MRAC_OP_ABS || operation == MRAC_OP_HYPOT || operation == MRAC_OP_SQRT);
}

/* Whether a term beside a norm may be too small to keep the sum from zero, as exp(-t) is. */
static bool may_vanish(mrac_value term, int depth) {
    if (term->numbers)
        return fabs(term->numbers[0]) < tiny;
    bool sums = term->operation == MRAC_OP_ADD || term->operation == MRAC_OP_MAX;
    return !sums || (depth < DEEPEST_FACTOR && may_vanish(term->operands[0], depth + 1) &&
                     may_vanish(term->operands[1], depth + 1));
}

/* Marks the operands that are divisors, or factors of one. */
static void mark_divisors(const mrac_program_step *step, bool is_divisor, bool *divisors) {
    mrac_value node = step->node;
    bool inverts = node->operation == MRAC_OP_POWER && node->operands[1]->numbers &&
                   node->operands[1]->numbers[0] < 0;
    switch (node->operation) {
    case MRAC_OP_DIVIDE:
    case MRAC_OP_MULTIPLY:
        divisors[step->operands[1]] |= is_divisor || node->operation == MRAC_OP_DIVIDE;
        /* fall through */
    case MRAC_OP_NEGATE:
    case MRAC_OP_POWER:
    case MRAC_OP_SQRT:
        divisors[step->operands[0]] |= is_divisor || inverts;
        break;
    case MRAC_OP_ADD:
    case MRAC_OP_MAX:
        for (size_t k = 0; k < 2; k++)
            divisors[step->operands[k]] |= is_divisor && may_vanish(node->operands[!k], 0);
        break;
    default:
        break;
    }
}

/* Above a floor, a norm is never zero. That suits norm(s) > 0 ? s/norm(s) : 0, but would lose a
 * branch for rest that does something, such as static friction. Such a norm gets no floor. */
static void keep_tests_for_zero(mrac_graph *graph, const mrac_program *program, bool *norms) {
    bool **tested = mrac_allocate_small(graph->scope, program->step_count * sizeof *tested);
    for (size_t i = 0; i < program->step_count; i++) {
        const mrac_program_step *step = &program->steps[i];
        size_t varying = 0;
        for (size_t k = 0; k < step->node->count; k++)
            varying += step->node->operands[k]->varies;
        if (mrac_is_held(step))
            tested[i] = &norms[step->argument];
        for (size_t k = 0; !mrac_is_held(step) && k < step->node->count; k++) {
            bool *norm = tested[step->operands[k]];
            if (norm && varying == 1)
                tested[i] = norm;
            else if (norm && varying == step->node->count)
                *norm = false;
        }
    }
}

/* In sqrt(norm(s)), the floor goes under the norm itself. */
void mrac_place_floors(mrac_graph *graph, mrac_program *program) {
    bool *norms = mrac_allocate_small(graph->scope, program->step_count);
    bool *divisors = mrac_allocate_small(graph->scope, program->step_count);
    for (size_t i = 0; i < program->step_count; i++)
        norms[i] = is_norm(&program->steps[i], norms);
    keep_tests_for_zero(graph, program, norms);
    for (size_t i = program->step_count; i-- > 0;) {
        mrac_program_step *step = &program->steps[i];
        bool root = step->node->operation == MRAC_OP_SQRT && norms[step->operands[0]];
        if (divisors[i] && norms[i] && !root)
            step->floor = program->floor_count++;
        else if (mrac_eq_size(step->node))
            mark_divisors(step, divisors[i], divisors);
    }
}
