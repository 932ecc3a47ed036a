#include "equations/slopes.h"

#include "equations/algebra.h"
#include "equations/derivative.h"
#include "equations/lookup.h"

#define NUMBER(value) mrac_eq_number(graph, value)

/* About the cube root of the rounding error, and a power of two. */
#define SHORT_STEP 0x1p-17

/* How a value moves as the inputs move off in one direction. */
typedef struct {
    mrac_value value; /* its limit from that side */
    mrac_value rate;  /* NULL if it stands still */
    mrac_value ahead; /* after a short step; it settles what the rate cannot, as in sign(x^3) */
} motion;

/* An operation's result where a is below b, equal to it and above it. For a unary one, b is 0. */
typedef struct {
    double below, equal, above;
} outcomes;

/* For abs this is the factor of a, and for min and max the share of a. */
static const outcomes comparisons[MRAC_OP_COUNT] = {
    [MRAC_OP_LESS] = {1, 0, 0},  [MRAC_OP_LESS_EQUAL] = {1, 1, 0}, [MRAC_OP_EQUAL] = {0, 1, 0},
    [MRAC_OP_SIGN] = {-1, 0, 1}, [MRAC_OP_ABS] = {-1, 0, 1},       [MRAC_OP_MIN] = {1, 0.5, 0},
    [MRAC_OP_MAX] = {0, 0.5, 1}};

static bool compares(mrac_operation operation) {
    return comparisons[operation].below != 0 || comparisons[operation].equal != 0;
}

static bool rounds(mrac_operation operation) {
    return operation == MRAC_OP_FLOOR || operation == MRAC_OP_CEIL || operation == MRAC_OP_ROUND;
}

/* A root of a sum of squares has a kink at 0. */
static bool is_root(mrac_value node) {
    return node->operation == MRAC_OP_SQRT || node->operation == MRAC_OP_HYPOT ||
           (node->operation == MRAC_OP_POWER && mrac_eq_is_number(node->operands[1], 0.5));
}

/* ---- Smooth motion ---- */

static motion at_rest(mrac_value value) {
    return (motion){value, NULL, value};
}

static motion straight(mrac_graph *graph, mrac_value value, mrac_value rate) {
    mrac_value step = rate ? mrac_eq_affine(graph, SHORT_STEP, rate, 0) : NULL;
    return (motion){value, rate, step ? mrac_eq_add(graph, value, step) : value};
}

/* The motion of a smooth operation on x [count], as a node that is otherwise like `like`. */
static motion smooth(mrac_graph *graph, mrac_operation operation, mrac_value like, const motion *x,
                     size_t count) {
    mrac_value *operands = mrac_eq_list(graph, 2 * count), *rates = operands + count;
    mrac_graph_node node = {operation, like->rows, like->columns, count, operands};
    node.detail = like->operation == operation ? like->detail : node.detail;
    for (size_t k = 0; k < count; k++) {
        operands[k] = x[k].value;
        rates[k] = x[k].rate;
    }
    mrac_value value = mrac_eq_make(graph, node), rate = mrac_eq_rate(graph, value, rates);
    for (size_t k = 0; k < count; k++)
        operands[k] = x[k].ahead;
    return (motion){value, rate, rate ? mrac_eq_make(graph, node) : value};
}

/* ---- Ties ---- */

/* 1 where `a` is exactly 0, and 0 elsewhere. Unlike ==, it is no switch for the solver. */
static mrac_value is_zero(mrac_graph *graph, mrac_value a) {
    return MRAC_FORMULA(graph, "1 - side(a).^2", a);
}

static mrac_value choose(mrac_graph *graph, mrac_value share, mrac_value taken, mrac_value other) {
    return mrac_eq_apply(graph, MRAC_OP_SELECT, (mrac_value[]){share, taken, other}, 3);
}

/* The outcome for the heading -1, 0 or 1 in which `a` moves, from a parabola through all three. */
static mrac_value by_heading(mrac_graph *graph, motion a, outcomes of) {
    if (!a.rate)
        return NUMBER(of.equal);
    mrac_value heading =
        mrac_eq_formula(graph, "blend(1 - side(rate).^2, side(ahead - now), side(rate))",
                        "now, rate, ahead", (mrac_value[]){a.value, a.rate, a.ahead});
    mrac_value slope = mrac_eq_affine(graph, (of.above + of.below) / 2 - of.equal, heading,
                                      (of.above - of.below) / 2);
    return mrac_eq_affine(graph, 1, mrac_eq_times(graph, slope, heading), of.equal);
}

static motion compare(mrac_graph *graph, mrac_value node, const motion *x) {
    motion a = x[0], b = node->count > 1 ? x[1] : at_rest(NUMBER(0));
    outcomes of = comparisons[node->operation];
    mrac_value result =
        by_heading(graph, smooth(graph, MRAC_OP_SUBTRACT, node, (motion[]){a, b}, 2), of);
    mrac_value is_below = mrac_eq_binary(graph, MRAC_OP_LESS, a.value, b.value);
    mrac_value is_above = mrac_eq_binary(graph, MRAC_OP_LESS, b.value, a.value);
    result = choose(graph, is_below, NUMBER(of.below), result);
    motion fixed = at_rest(choose(graph, is_above, NUMBER(of.above), result));
    if (node->operation == MRAC_OP_ABS) { /* adding b, which is 0, turns -0 into 0 */
        a = smooth(graph, MRAC_OP_MULTIPLY, node, (motion[]){fixed, a}, 2);
        return smooth(graph, MRAC_OP_ADD, node, (motion[]){a, b}, 2);
    }
    if (node->operation == MRAC_OP_MIN || node->operation == MRAC_OP_MAX)
        return smooth(graph, MRAC_OP_SELECT, node, (motion[]){fixed, a, b}, 3);
    return fixed;
}

/* The result changes by 1 if the argument is on an end of its step, and moves out through it. */
static motion round_off(mrac_graph *graph, mrac_operation operation, motion a) {
    static const double starts[MRAC_OP_COUNT] = {[MRAC_OP_CEIL] = -1, [MRAC_OP_ROUND] = -0.5};
    mrac_value whole = mrac_eq_unary(graph, operation, a.value), result = whole;
    for (int end = 0; end < 2; end++) {
        mrac_value edge = mrac_eq_affine(graph, 1, whole, starts[operation] + end);
        mrac_value on_end = is_zero(graph, mrac_eq_subtract(graph, a.value, edge));
        mrac_value change = by_heading(graph, a, (outcomes){end - 1, 0, end});
        result = mrac_eq_add(graph, result, mrac_eq_binary(graph, MRAC_OP_CHAIN, on_end, change));
    }
    return at_rest(result);
}

static motion look_up(mrac_graph *graph, mrac_graph_node table, const motion *x, size_t axis) {
    if (axis == 2) {
        motion y = smooth(graph, MRAC_OP_TABLE, &table, x, table.count);
        return straight(graph, y.value, y.rate);
    }
    motion z = x[axis * MRAC_TABLE_PER_AXIS + MRAC_TABLE_ARGUMENT];
    motion above = look_up(graph, table, x, axis + 1);
    if (!z.rate)
        return above;
    table.detail.first |= (size_t)MRAC_TABLE_FROM_BELOW << axis;
    motion below = look_up(graph, table, x, axis + 1);
    motion rises = at_rest(by_heading(graph, z, (outcomes){0, 0.5, 1}));
    return smooth(graph, MRAC_OP_SELECT, &table, (motion[]){rises, above, below}, 3);
}

/* ---- Limits ---- */

/* Where `a` and `b` are both 0, y has the given limit, and the short step gives its rate. */
static motion with_limit(mrac_graph *graph, motion y, mrac_value a, mrac_value b,
                         mrac_value limit) {
    mrac_value there = MRAC_FORMULA(graph, "chain(1 - side(a).^2, 1 - side(b).^2)", a, b);
    mrac_value change = mrac_eq_subtract(graph, y.ahead, limit);
    y.value = limit == y.value ? limit : choose(graph, there, limit, y.value);
    y.rate = choose(graph, there, mrac_eq_affine(graph, 1 / SHORT_STEP, change, 0), y.rate);
    return y;
}

/* L'Hopital's rule. An infinite rate of the divisor makes the limit NaN, by way of inf - inf. */
static motion divide(mrac_graph *graph, motion y, motion a, motion b) {
    mrac_value divisor = mrac_eq_add(graph, b.rate, mrac_eq_subtract(graph, b.rate, b.rate));
    return with_limit(graph, y, a.value, b.value,
                      mrac_eq_divide(graph, a.rate ? a.rate : NUMBER(0), divisor));
}

/* ---- The whole expression ---- */

static motion motion_of(mrac_graph *graph, mrac_value node, const motion *x, bool takes_limits) {
    bool moves = false;
    for (size_t k = 0; k < node->count; k++)
        moves |= x[k].rate != NULL;
    if (moves && compares(node->operation))
        return compare(graph, node, x);
    if (moves && rounds(node->operation))
        return round_off(graph, node->operation, x[0]);
    if (node->operation == MRAC_OP_TABLE)
        return look_up(graph, *node, x, 0);
    motion y = smooth(graph, node->operation, node, x, node->count);
    if (y.rate && is_root(node))
        return with_limit(graph, y, y.value, y.rate, y.value);
    if (y.rate && takes_limits && node->operation == MRAC_OP_DIVIDE && x[1].rate)
        return divide(graph, y, x[0], x[1]);
    return y;
}

static motion move(mrac_graph *graph, mrac_value f, mrac_value by, mrac_value direction,
                   bool takes_limits) {
    mrac_value_list parts = mrac_eq_walk(graph, &by, 1);
    mrac_value *rates = mrac_eq_list(graph, parts.count);
    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i]->operation == MRAC_OP_INPUT)
            rates[i] = mrac_eq_gradient(graph, by, parts.items[i], direction);
    mrac_value_list nodes = mrac_eq_walk(graph, &f, 1);
    motion *all = (motion *)mrac_eq_list(graph, 3 * nodes.count);
    for (size_t i = 0; i < parts.count; i++)
        if (rates[i] && parts.items[i]->walk == graph->walks)
            all[parts.items[i]->position] = straight(graph, parts.items[i], rates[i]);
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i];
        motion *x = (motion *)mrac_eq_list(graph, 3 * node->count);
        bool changed = false;
        for (size_t k = 0; k < node->count; k++) {
            x[k] = all[node->operands[k]->position];
            changed |= x[k].rate || x[k].value != node->operands[k];
        }
        if (!all[i].value)
            all[i] = changed ? motion_of(graph, node, x, takes_limits) : at_rest(node);
    }
    return all[f->position];
}

mrac_value mrac_eq_mean_slope(mrac_graph *graph, mrac_value f, mrac_value by,
                              mrac_value direction) {
    mrac_value along = move(graph, f, by, direction, true).rate;
    mrac_value against = move(graph, f, by, mrac_eq_negate(graph, direction), true).rate;
    mrac_value zero = mrac_eq_filled(graph, f->rows, f->columns, 0);
    mrac_value sum = mrac_eq_subtract(graph, along ? along : zero, against ? against : zero);
    return mrac_eq_affine(graph, 0.5, sum, 0);
}

mrac_value mrac_eq_mean_of_pieces(mrac_graph *graph, mrac_value f, mrac_value by,
                                  mrac_value direction) {
    mrac_value along = move(graph, f, by, direction, false).value;
    mrac_value against = move(graph, f, by, mrac_eq_negate(graph, direction), false).value;
    return mrac_eq_affine(graph, 0.5, mrac_eq_add(graph, along, against), 0);
}

bool mrac_eq_has_coupled_corners(mrac_graph *graph, mrac_value f, mrac_value by,
                                 bool through_products) {
    enum { MOVES = 1, FOLLOWS_KINK = 2 };
    mrac_value_list parts = mrac_eq_walk(graph, &by, 1),
                    nodes = mrac_eq_walk(graph, (mrac_value[]){f, by}, 2);
    unsigned char *marks = mrac_allocate_small(graph->scope, nodes.count);
    for (size_t i = 0; i < parts.count; i++)
        marks[parts.items[i]->position] = MOVES;
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i];
        mrac_operation operation = node->operation;
        for (size_t k = 0; k < node->count; k++)
            marks[i] |= marks[node->operands[k]->position];
        bool is_kink = is_root(node) || mrac_operations[operation].corner == MRAC_KINK;
        if (marks[i] &&
            (is_kink ? marks[i] & FOLLOWS_KINK
                     : compares(operation) || rounds(operation) || operation == MRAC_OP_TABLE))
            return true;
        if (marks[i] && is_kink)
            marks[i] |= FOLLOWS_KINK;
        if (!through_products && mrac_is_product(operation))
            marks[i] &= MOVES;
    }
    return false;
}
