#include "equations/slopes.h"

#include "equations/algebra.h"
#include "equations/derivative.h"
#include "equations/lookup.h"

/* The relative step of a central difference: about the cube root of the rounding error. */
#define DIFFERENCE_STEP 6e-6

/* The derivatives of y = f(a, b, c) by a and by b, and that of a choice by c. NULL stands for 0. */
static const char *const slopes[MRAC_OP_COUNT][3] = {
    [MRAC_OP_DIVIDE] = {"1 ./ b", "-(y ./ b)"},
    [MRAC_OP_NEGATE] = {"-1"},
    [MRAC_OP_POWER] = {"chain(b, a .^ (b - 1))", "chain(y, log(a))"},
    [MRAC_OP_SELECT] = {NULL, "a", "1 - a"},
    [MRAC_OP_MODULO] = {"1", "-c"},
    [MRAC_OP_ATAN2] = {"b ./ hypot(a, b).^2", "-a ./ hypot(a, b).^2"},
    [MRAC_OP_HYPOT] = {"chain(a, 1 ./ y)", "chain(b, 1 ./ y)"},
    [MRAC_OP_ABS] = {"sign(a)"},
    [MRAC_OP_MIN] = {"-0.5 * sign(a - b) + 0.5", "0.5 * sign(a - b) + 0.5"},
    [MRAC_OP_MAX] = {"0.5 * sign(a - b) + 0.5", "-0.5 * sign(a - b) + 0.5"},
    [MRAC_OP_SNAP] = {"1"},
    [MRAC_OP_SQRT] = {"0.5 ./ y"},
    [MRAC_OP_EXP] = {"y"},
    [MRAC_OP_EXPM1] = {"exp(a)"},
    [MRAC_OP_LOG] = {"1 ./ a"},
    [MRAC_OP_LOG2] = {"log2(exp(1)) ./ a"},
    [MRAC_OP_LOG10] = {"log10(exp(1)) ./ a"},
    [MRAC_OP_SIN] = {"cos(a)"},
    [MRAC_OP_SIND] = {"deg * cosd(a)"},
    [MRAC_OP_COS] = {"-sin(a)"},
    [MRAC_OP_TAN] = {"y.^2 + 1"},
    [MRAC_OP_ASIN] = {"1 ./ sqrt(1 - a.^2)"},
    [MRAC_OP_ACOS] = {"-1 ./ sqrt(1 - a.^2)"},
    [MRAC_OP_ATAN] = {"1 ./ (a.^2 + 1)"},
    [MRAC_OP_SINH] = {"cosh(a)"},
    [MRAC_OP_COSH] = {"sinh(a)"},
    [MRAC_OP_TANH] = {"1 - y.^2"},
    [MRAC_OP_ASINH] = {"1 ./ sqrt(a.^2 + 1)"},
    [MRAC_OP_ACOSH] = {"1 ./ sqrt(a.^2 - 1)"},
    [MRAC_OP_ATANH] = {"1 ./ (1 - a.^2)"},
    [MRAC_OP_ERF] = {"2 / sqrt(pi) * exp(-a.^2)"},
    [MRAC_OP_SECH] = {"-(y .* tanh(a))"},
    [MRAC_OP_SIGMOID] = {"y .* (1 - y)"},
    [MRAC_OP_SOFTPLUS] = {"sigmoid(a)"}};

/* The change of a call when its argument k moves by `step` each way, over twice that step. */
static mrac_value difference(mrac_graph *graph, mrac_value call, size_t k, mrac_value direction,
                             mrac_value at) {
    mrac_value size = mrac_eq_binary(graph, MRAC_OP_HYPOT, at, mrac_eq_number(graph, 1));
    mrac_value step = mrac_eq_affine(graph, DIFFERENCE_STEP, size, 0);
    mrac_value move = mrac_eq_times(graph, step, direction), sides[2];
    mrac_value *arguments = mrac_eq_list(graph, call->count);
    memcpy(arguments, call->operands, call->count * sizeof(void *));
    for (size_t side = 0; side < 2; side++) {
        arguments[k] =
            mrac_eq_binary(graph, side ? MRAC_OP_SUBTRACT : MRAC_OP_ADD, call->operands[k], move);
        sides[side] = mrac_eq_rebuild(graph, call, arguments);
    }
    mrac_value change = mrac_eq_subtract(graph, sides[0], sides[1]);
    return mrac_eq_divide(graph, change, mrac_eq_affine(graph, 2, step, 0));
}

mrac_value mrac_eq_unit(mrac_graph *graph, mrac_value shape, size_t i) {
    double *numbers = mrac_eq_reserve(graph, shape->rows, shape->columns);
    numbers[i] = 1;
    return mrac_eq_constant(graph, shape->rows, shape->columns, numbers);
}

/* The derivative of a call of a C function by entry i of its argument k. */
static mrac_value slope_of_call(mrac_graph *graph, mrac_value call, size_t k, size_t i) {
    mrac_value x = call->operands[k];
    if (mrac_eq_size(x) > MRAC_EQ_SEPARATE)
        mrac_eq_refuse(graph, "cannot differentiate %s by an argument of more than %d entries",
                       call->detail.native->name, MRAC_EQ_SEPARATE);
    mrac_value at = mrac_eq_entry(graph, x, i), direction = mrac_eq_unit(graph, x, i);
    if (!call->detail.native->slope)
        return difference(graph, call, k, direction, at);
    size_t size = mrac_eq_size(call);
    mrac_value *arguments = mrac_eq_list(graph, call->count + 1);
    arguments[0] = mrac_eq_matrix(graph, (mrac_matrix){2, 1, (double[]){(double)k, (double)i}});
    memcpy(arguments + 1, call->operands, call->count * sizeof(void *));
    mrac_value own =
        mrac_eq_call(graph, call->detail.native->slope, size + 1, 1, arguments, call->count + 1);
    direction = mrac_eq_times(graph, mrac_eq_entry(graph, own, size), direction);
    return mrac_eq_add(graph, mrac_eq_rows(graph, own, 0, size),
                       difference(graph, call, k, direction, at));
}

static mrac_value slope_of_table(mrac_graph *graph, mrac_value table, size_t k) {
    if (k == MRAC_TABLE_ENTRIES)
        mrac_eq_refuse(graph, "cannot differentiate a table by its entries");
    size_t flag = (size_t)MRAC_TABLE_SLOPE << k / MRAC_TABLE_PER_AXIS;
    if (k % MRAC_TABLE_PER_AXIS != MRAC_TABLE_ARGUMENT || (table->detail.first & flag))
        return NULL;
    return mrac_eq_make(graph, (mrac_graph_node){MRAC_OP_TABLE, 1, 1, table->count, table->operands,
                                                 .detail.first = table->detail.first | flag});
}

static mrac_value without_column(mrac_graph *graph, mrac_value a, size_t j) {
    mrac_value before = mrac_eq_columns(graph, a, 0, j);
    mrac_value after = mrac_eq_columns(graph, a, j + 1, a->columns - j - 1);
    return mrac_eq_beside(graph, (mrac_value[]){before, after}, 2);
}

/* The derivative of det(a). It comes from the minors, since det(a) inv(a)' is NaN where `a` is
 * singular. */
static mrac_value cofactors(mrac_graph *graph, mrac_value a) {
    size_t n = a->rows;
    mrac_value *entries = mrac_eq_list(graph, n * n);
    for (size_t j = 0; j < n; j++) {
        mrac_value turned = mrac_eq_transpose(graph, without_column(graph, a, j));
        for (size_t i = 0; i < n; i++) {
            mrac_value minor = mrac_eq_determinant(graph, without_column(graph, turned, i));
            entries[i + j * n] = (i + j) % 2 ? mrac_eq_negate(graph, minor) : minor;
        }
    }
    return mrac_eq_join(graph, n, n, entries, n * n);
}

/* The derivative of each entry of y by that of its operand k, or NULL if it is zero. Sums and
 * products are most of a graph, so they are spared the reading of a formula. */
static mrac_value slope_of_entries(mrac_graph *graph, mrac_value y, size_t k) {
    mrac_operation operation = y->operation;
    mrac_value a = y->operands[0], b = y->operands[y->count > 1], c = y->operands[y->count - 1];
    if (operation == MRAC_OP_CALL)
        return difference(graph, y, k, mrac_eq_number(graph, 1), a);
    if (operation == MRAC_OP_TABLE)
        return slope_of_table(graph, y, k);
    if (operation == MRAC_OP_ADD || operation == MRAC_OP_SUBTRACT)
        return mrac_eq_number(graph, k && operation == MRAC_OP_SUBTRACT ? -1 : 1);
    if (operation == MRAC_OP_MULTIPLY || operation == MRAC_OP_CHAIN)
        return k ? a : b;
    return slopes[operation][k] ? MRAC_FORMULA(graph, slopes[operation][k], a, b, c, y) : NULL;
}

/* ---- Forward ---- */

static mrac_value forward_through_call(mrac_graph *graph, mrac_value call, size_t k,
                                       mrac_value rate) {
    mrac_value sum = mrac_eq_number(graph, 0);
    for (size_t i = 0; i < mrac_eq_size(rate); i++) {
        mrac_value slope = slope_of_call(graph, call, k, i), entry = mrac_eq_entry(graph, rate, i);
        sum = mrac_eq_add(graph, sum, mrac_eq_binary(graph, MRAC_OP_CHAIN, slope, entry));
    }
    return sum;
}

/* What the rate of operand k adds to that of the node, or NULL. */
static mrac_value share_of_rate(mrac_graph *graph, mrac_value node, size_t k, mrac_value rate) {
    mrac_value a = node->operands[0], b = node->operands[node->count > 1];
    switch (node->operation) {
    case MRAC_OP_PRODUCT:
        return mrac_eq_product(graph, k ? a : rate, k ? rate : b);
    case MRAC_OP_TRANSPOSED_PRODUCT:
        return mrac_eq_product(graph, mrac_eq_transpose(graph, k ? a : rate), k ? rate : b);
    case MRAC_OP_SOLVE:
        rate = k ? rate : mrac_eq_negate(graph, mrac_eq_product(graph, rate, node));
        return mrac_eq_solve(graph, a, rate);
    case MRAC_OP_DETERMINANT:
        return mrac_eq_dot(graph, cofactors(graph, a), rate);
    default:
        if (node->operation == MRAC_OP_CALL && !node->detail.native->elementwise)
            return forward_through_call(graph, node, k, rate);
        mrac_value slope = slope_of_entries(graph, node, k);
        return slope ? mrac_eq_binary(graph, MRAC_OP_CHAIN, slope, rate) : NULL;
    }
}

static mrac_value rearranged_rates(mrac_graph *graph, mrac_value node, const mrac_value *rates) {
    const mrac_value *x = node->operands;
    mrac_value *parts = mrac_eq_list(graph, node->count);
    for (size_t k = 0; k < node->count; k++)
        parts[k] = rates[k] ? rates[k] : mrac_eq_filled(graph, x[k]->rows, x[k]->columns, 0);
    return mrac_eq_rebuild(graph, node, parts);
}

mrac_value mrac_eq_rate(mrac_graph *graph, mrac_value node, const mrac_value *rates) {
    mrac_value sum = mrac_eq_number(graph, 0);
    for (size_t k = 0; k < node->count; k++) {
        if (rates[k] && node->operation <= MRAC_OP_JOIN) {
            sum = rearranged_rates(graph, node, rates);
            break;
        }
        mrac_value share = rates[k] ? share_of_rate(graph, node, k, rates[k]) : NULL;
        sum = share ? mrac_eq_add(graph, sum, share) : sum;
    }
    return mrac_eq_is_all(sum, 0) ? NULL : mrac_eq_spread(graph, sum, node->rows, node->columns);
}

/* ---- Backward ---- */

static mrac_value back_through_call(mrac_graph *graph, mrac_value call, size_t k, mrac_value g) {
    mrac_value x = call->operands[k];
    if (call->detail.native->elementwise)
        return mrac_eq_times(graph, g, slope_of_entries(graph, call, k));
    mrac_value *entries = mrac_eq_list(graph, mrac_eq_size(x));
    for (size_t i = 0; i < mrac_eq_size(x); i++)
        entries[i] = mrac_eq_dot(graph, g, slope_of_call(graph, call, k, i));
    return mrac_eq_join(graph, x->rows, x->columns, entries, mrac_eq_size(x));
}

mrac_value mrac_eq_share_of_adjoint(mrac_graph *graph, mrac_value node, size_t k, mrac_value g) {
    mrac_value a = node->operands[0], b = node->operands[node->count > 1], slope;
    switch (node->operation) {
    case MRAC_OP_SCATTER:
        return mrac_eq_view(graph, g, a->rows, a->columns, node->detail);
    case MRAC_OP_PRODUCT:
        if (mrac_eq_is_scalar(node)) /* in norm(v) at 0, g is infinite */
            return mrac_eq_binary(graph, MRAC_OP_CHAIN, g, mrac_eq_transpose(graph, k ? a : b));
        return k ? mrac_eq_product(graph, mrac_eq_transpose(graph, a), g)
                 : mrac_eq_outer(graph, g, b);
    case MRAC_OP_TRANSPOSED_PRODUCT:
        return k ? mrac_eq_product(graph, a, g) : mrac_eq_outer(graph, b, g);
    case MRAC_OP_SOLVE:
        g = mrac_eq_solve(graph, mrac_eq_transpose(graph, a), g);
        return k ? g : mrac_eq_negate(graph, mrac_eq_outer(graph, g, node));
    case MRAC_OP_DETERMINANT:
        return mrac_eq_times(graph, g, cofactors(graph, a));
    case MRAC_OP_CALL:
        return back_through_call(graph, node, k, g);
    default:
        slope = slope_of_entries(graph, node, k);
        return slope ? mrac_eq_binary(graph, MRAC_OP_CHAIN, g, slope) : NULL;
    }
}
