/* Judges from its stages whether a Runge-Kutta step can hide a jump or a narrow feature.
 *
 * The rule is that of equations/resolution.h: a step hides nothing if every operation is resolved
 * on the range of its operands. While all earlier operations are resolved, an operand is smooth, so
 * its values at four points of the step show that range. */
#include "equations/resolution.h"
#include "loop/abreast/step.h"

/* Beyond an argument of 40, exp is 0 or overflows soon, and tanh and its like are constant. */
static const bool saturates[MRAC_OP_COUNT] = {
    [MRAC_OP_EXP] = true,  [MRAC_OP_EXPM1] = true,   [MRAC_OP_TANH] = true,    [MRAC_OP_ERF] = true,
    [MRAC_OP_SECH] = true, [MRAC_OP_SIGMOID] = true, [MRAC_OP_SOFTPLUS] = true};

/* The samples of one scalar operand. `reach` is the sum of their distances from the first. */
typedef struct {
    mrac_value first, early, late, last, reach;
} course;

static course course_of(mrac_graph *graph, const mrac_inlined *of, size_t step, size_t entry) {
    mrac_value at[MRAC_WATCHED_POINTS], reach = NUMBER(0);
    for (size_t k = 0; k < MRAC_WATCHED_POINTS; k++) {
        at[k] = mrac_eq_entry(graph, of->samples[k][step], entry);
        if (k)
            reach = PLUS(reach, mrac_eq_unary(graph, MRAC_OP_ABS, MINUS(at[k], at[0])));
    }
    return (course){at[0], at[1], at[2], at[3], reach};
}

/* Four times the largest deviation from the chord. The inner samples are at 0.3 and 0.8 of it. */
static mrac_value margin_of(mrac_graph *graph, course of) {
    mrac_value a = of.first, b = of.early, c = of.late, d = of.last;
    return FORMULA("4 * max(abs(b - a - 0.3 * (d - a)), abs(c - a - 0.8 * (d - a)))", a, b, c, d);
}

/* For a kink or a jump where the argument is 0. The tests are skipped unless it is near 0. The
 * cubic through the samples is monotonic if it rises or falls by three times their margin, but an
 * earlier kink may hide a turn. A kink within 0.002 of either end adds no significant error. */
static mrac_value risk_at_zero(mrac_graph *graph, mrac_step_findings *found, course of,
                               bool jumps) {
    mrac_value a = of.first, b = of.last, reach = of.reach, tiny = NUMBER(jumps * DBL_MIN);
    mrac_value near = FORMULA("abs(a) < 3 * reach + tiny", a, reach, tiny);
    mrac_value gap = FORMULA("max(min(a, b), -max(a, b))", a, b), margin = margin_of(graph, of);
    if (jumps)
        return FORMULA("blend(near, margin + tiny - gap, 0)", near, margin, tiny, gap);
    mrac_value bent = found->bent, s = mrac_eq_divide(graph, a, MINUS(a, b));
    found->bent = FORMULA("max(bent, blend(near, -gap, 0))", bent, near, gap);
    found->kink =
        SMALLER(found->kink,
                FORMULA("blend(near, min(max(s, 1 - (abs(s - 0.5) < 0.498)), 1), 1)", near, s));
    return FORMULA("blend(near, min(margin - gap, max(3 * margin - abs(b - a), bent)), 0)", near,
                   margin, gap, a, b, bent);
}

/* For floor, round and a table's knots: the argument must stay on one branch. */
static mrac_value risk_of_branches(mrac_graph *graph, course a, mrac_operation operation,
                                   mrac_value knots) {
    mrac_value ends[] = {MINUS(SMALLER(a.first, a.last), margin_of(graph, a)),
                         PLUS(LARGER(a.first, a.last), margin_of(graph, a))};
    for (size_t k = 0; k < 2; k++)
        ends[k] = mrac_eq_make(graph, (mrac_graph_node){operation, 1, 1, knots ? 2 : 1,
                                                        (mrac_value[]){ends[k], knots}});
    return MINUS(ends[1], ends[0]);
}

static mrac_value risk_of_corner(mrac_graph *graph, mrac_step_findings *found,
                                 const mrac_inlined *of, const mrac_program_step *step,
                                 size_t entry) {
    mrac_operation operation = step->node->operation;
    course a = course_of(graph, of, step->argument, entry);
    if (operation == MRAC_OP_SEGMENT)
        return risk_of_branches(graph, a, operation, of->samples[0][step->operands[1]]);
    if (operation >= MRAC_OP_FLOOR && operation <= MRAC_OP_ROUND)
        return risk_of_branches(graph, a, operation, NULL);
    return risk_at_zero(graph, found, a, mrac_operations[operation].corner == MRAC_JUMP);
}

/* Whether the operation is singular where this operand is 0. */
static bool is_singular(mrac_operation operation, size_t operand) {
    switch (operation) {
    case MRAC_OP_DIVIDE:
        return operand == 1;
    case MRAC_OP_HYPOT:
    case MRAC_OP_ATAN2:
    case MRAC_OP_MULTIPLY: /* repeated squaring, which is a high power */
        return true;
    default:
        return operand == 0 && (operation == MRAC_OP_POWER || operation == MRAC_OP_SQRT ||
                                (operation >= MRAC_OP_LOG && operation <= MRAC_OP_LOG10));
    }
}

/* Near a singularity, an operand may change by half of its size. Elsewhere it must change by less
 * than the width of the function's own features. */
static mrac_value risk_of_function(mrac_graph *graph, const mrac_inlined *of,
                                   const mrac_program_step *step, size_t entry) {
    mrac_operation operation = step->node->operation;
    bool regular = step->node->count == 1 && !is_singular(operation, 0);
    mrac_value reach = NUMBER(0), size = NUMBER(0);
    for (size_t k = 0; k < step->node->count; k++)
        if (regular || is_singular(operation, k)) {
            course a = course_of(graph, of, step->operands[k], entry);
            reach = PLUS(reach, a.reach);
            size = PLUS(size, mrac_eq_unary(graph, MRAC_OP_ABS, a.first));
        }
    if (operation == MRAC_OP_POWER) {
        course exponent = course_of(graph, of, step->operands[1], entry);
        mrac_value p = exponent.first, change = exponent.reach;
        return FORMULA("max(change - 0.1, 2 * (reach * max(1, 0.5 * abs(p))) - size)", change,
                       reach, p, size);
    }
    if (!regular)
        return MINUS(mrac_eq_affine(graph, 2, reach, 0), size);
    mrac_value risk = MINUS(reach, NUMBER(fmax(mrac_resolved_width(operation), 0.2)));
    return saturates[operation] ? SMALLER(risk, MINUS(mrac_eq_affine(graph, 2, reach, 40), size))
                                : risk;
}

mrac_step_findings mrac_inspect_stages(mrac_graph *graph, mrac_list watched) {
    mrac_step_findings found = {NUMBER(0), NUMBER(1), NUMBER(0)};
    MRAC_EACH_ITEM (const mrac_inlined *const, of, watched)
        for (size_t i = 0; i < (*of)->program->step_count; i++) {
            const mrac_program_step *step = &(*of)->program->steps[i];
            mrac_operation operation = step->node->operation;
            bool curved = step->nudge != MRAC_NO_STEP && operation != MRAC_OP_TABLE &&
                          mrac_operations[operation].corner != MRAC_KINK;
            for (size_t k = 0; k < mrac_eq_size(step->node); k++) {
                if (step->argument != MRAC_NO_STEP)
                    found.risk = LARGER(found.risk, risk_of_corner(graph, &found, *of, step, k));
                else if (step->nudge != MRAC_NO_STEP && mrac_operations[operation].corner)
                    found.risk = NUMBER(1); /* the kinks of an array have no argument */
                if (curved)
                    found.risk = LARGER(found.risk, risk_of_function(graph, *of, step, k));
            }
        }
    return found;
}
