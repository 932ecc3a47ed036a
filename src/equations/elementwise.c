#include "equations/elementwise.h"

/* From this many entries on, one call to a vector kernel beats calling libm for each. */
enum { FEWEST_FOR_VECTOR_FUNCTIONS = 5 };

static bool is_negation(mrac_value a) {
    return a->operation == MRAC_OP_NEGATE;
}

static mrac_value simpler_sum(mrac_graph *graph, mrac_value a, mrac_value b, bool subtracts) {
    if (mrac_eq_is_all(b, 0))
        return a;
    if (mrac_eq_is_all(a, 0) && !(subtracts && graph->is_matlab)) /* 0 - 0 is not -0 */
        return subtracts ? mrac_eq_negate(graph, b) : b;
    if (is_negation(b))
        return mrac_eq_binary(graph, subtracts ? MRAC_OP_ADD : MRAC_OP_SUBTRACT, a, b->operands[0]);
    return is_negation(a) && !subtracts ? mrac_eq_subtract(graph, b, a->operands[0]) : NULL;
}

/* Zero times a value that may be NaN stays a product, so that the NaN comes through. */
static mrac_value simpler_product(mrac_graph *graph, mrac_value factor, mrac_value other) {
    if (mrac_eq_is_all(factor, 1))
        return other;
    if (mrac_eq_is_number(factor, -1))
        return mrac_eq_negate(graph, other);
    return !other->may_fail && mrac_eq_is_all(factor, 0) ? factor : NULL;
}

static mrac_value simpler_chain(mrac_graph *graph, mrac_value a, mrac_value b) {
    if (mrac_eq_is_number(a, 0) || mrac_eq_is_number(b, 0))
        return mrac_eq_number(graph, 0);
    bool plain = (!a->may_fail && !b->may_fail) || isfinite(mrac_eq_as_number(a)) ||
                 isfinite(mrac_eq_as_number(b));
    return plain ? mrac_eq_times(graph, a, b) : NULL;
}

/* An equal value that takes less work, or NULL. It may be a scalar that stands for all entries. */
static mrac_value simpler(mrac_graph *graph, mrac_operation operation, const mrac_value *x) {
    switch (operation) {
    case MRAC_OP_ADD:
    case MRAC_OP_SUBTRACT:
        return simpler_sum(graph, x[0], x[1], operation == MRAC_OP_SUBTRACT);
    case MRAC_OP_MULTIPLY: {
        mrac_value result = simpler_product(graph, x[0], x[1]);
        return result ? result : simpler_product(graph, x[1], x[0]);
    }
    case MRAC_OP_CHAIN:
        return simpler_chain(graph, x[0], x[1]);
    case MRAC_OP_DIVIDE:
        if (mrac_eq_is_all(x[1], 1))
            return x[0];
        return graph->is_matlab ? NULL : mrac_eq_quotient_as_sign(graph, x[0], x[1]);
    case MRAC_OP_POWER:
        if (mrac_eq_is_number(x[1], 2))
            return mrac_eq_times(graph, x[0], x[0]);
        return mrac_eq_is_number(x[1], 1) ? x[0] : NULL;
    case MRAC_OP_NEGATE:
        return is_negation(x[0]) ? x[0]->operands[0] : NULL;
    case MRAC_OP_SELECT:
        return mrac_eq_is_number(x[0], 1) ? x[1] : mrac_eq_is_number(x[0], 0) ? x[2] : NULL;
    default:
        return NULL;
    }
}

/* Sums and multiples of diagonal matrices stay diagonal. Returns NULL for anything else. */
static mrac_value on_diagonals(mrac_graph *graph, mrac_value node) {
    mrac_operation operation = node->operation;
    if (operation > MRAC_OP_NEGATE || mrac_eq_is_scalar(node))
        return NULL;
    mrac_value entries[2];
    for (size_t k = 0; k < node->count; k++) {
        mrac_value x = node->operands[k];
        bool divides = operation == MRAC_OP_DIVIDE && k == 1;
        if (x->operation == MRAC_OP_DIAGONAL && !divides)
            entries[k] = x->operands[0];
        else if (mrac_eq_is_scalar(x) && (divides || operation == MRAC_OP_MULTIPLY))
            entries[k] = x;
        else
            return NULL;
    }
    return mrac_eq_diagonal(graph, mrac_eq_apply(graph, operation, entries, node->count),
                            node->rows);
}

/* Corners are kept apart so that those on one argument can share a switch. */
static bool goes_by_entries(mrac_value node) {
    const mrac_operation_info *info = &mrac_operations[node->operation];
    size_t size = mrac_eq_size(node);
    if (info->kernel >= MRAC_KERNEL_EXP)
        return size < FEWEST_FOR_VECTOR_FUNCTIONS;
    bool apart = false;
    for (size_t k = 0; k < node->count; k++)
        apart |= mrac_eq_is_packed(node->operands[k]);
    return size <= (info->corner || apart ? MRAC_EQ_SEPARATE : MRAC_EQ_SMALL);
}

static mrac_value by_entries(mrac_graph *graph, mrac_value node) {
    size_t size = mrac_eq_size(node);
    mrac_value *entries = mrac_eq_list(graph, size), operands[3];
    for (size_t i = 0; i < size; i++) {
        for (size_t k = 0; k < node->count; k++)
            operands[k] = mrac_eq_entry(graph, node->operands[k], i);
        entries[i] = mrac_eq_apply(graph, node->operation, operands, node->count);
    }
    return mrac_eq_join(graph, node->rows, node->columns, entries, size);
}

static mrac_value common_shape(const mrac_graph *graph, mrac_operation operation,
                               const mrac_value *operands, size_t count) {
    mrac_value shape = operands[0];
    for (size_t k = 1; k < count; k++) {
        mrac_value next = operands[k];
        if (mrac_eq_is_scalar(shape))
            shape = next;
        if (!mrac_eq_is_scalar(next) && !mrac_eq_same_shape(next, shape))
            mrac_eq_refuse(graph, "'%s' needs equal shapes or a scalar, but has %s and %s",
                           mrac_operations[operation].name, mrac_eq_shape(graph, shape),
                           mrac_eq_shape(graph, next));
    }
    return shape;
}

/* MATLAB's implicit expansion: a single row or column is repeated to match the other operand. */
static mrac_value expanded(mrac_graph *graph, mrac_value a, mrac_value other) {
    size_t rows = a->rows == 1 ? other->rows : a->rows;
    size_t columns = a->columns == 1 ? other->columns : a->columns;
    if (mrac_eq_is_scalar(a) || (rows == a->rows && columns == a->columns))
        return a;
    return mrac_eq_view(graph, a, rows, columns, (mrac_node_detail){0, a->rows != 1, a->rows == 1});
}

/* NaN also stands for a complex number, so a comparison cannot ignore it as MATLAB's does. */
static void refuse_compared_nan(const mrac_graph *graph, mrac_operation operation, mrac_value a) {
    bool compares =
        operation == MRAC_OP_EQUAL || (operation >= MRAC_OP_LESS && operation <= MRAC_OP_MAX);
    for (size_t i = 0; compares && a->numbers && i < mrac_eq_size(a); i++)
        if (isnan(a->numbers[i]))
            mrac_eq_refuse(graph, "this compares NaN or a complex number; avoid it with an if");
}

mrac_value mrac_eq_apply(mrac_graph *graph, mrac_operation operation, const mrac_value *operands,
                         size_t count) {
    mrac_value x[3] = {operands[0]};
    for (size_t k = 0; k < count; k++) {
        x[k] = operands[k];
        if (graph->is_matlab)
            refuse_compared_nan(graph, operation, x[k]);
        for (size_t other = 1; graph->is_matlab && other < count; other++)
            x[k] = expanded(graph, x[k], operands[(k + other) % count]);
    }
    mrac_value shape = common_shape(graph, operation, x, count);
    mrac_graph_node node = {operation, shape->rows, shape->columns, count, x};
    mrac_value result = on_diagonals(graph, &node);
    if (result)
        return result;
    bool constant = true;
    for (size_t k = 0; k < count; k++) {
        x[k] = mrac_eq_dense(graph, x[k]);
        constant &= x[k]->numbers != NULL;
    }
    if ((!constant || graph->keeps_form) && (result = simpler(graph, operation, x)))
        return mrac_eq_spread(graph, result, node.rows, node.columns);
    if (!constant && !graph->keeps_form && !mrac_eq_is_scalar(&node) && goes_by_entries(&node))
        return by_entries(graph, &node);
    return mrac_eq_make(graph, node);
}

mrac_value mrac_eq_unary(mrac_graph *graph, mrac_operation operation, mrac_value a) {
    return mrac_eq_apply(graph, operation, &a, 1);
}

mrac_value mrac_eq_binary(mrac_graph *graph, mrac_operation operation, mrac_value a, mrac_value b) {
    return mrac_eq_apply(graph, operation, (mrac_value[]){a, b}, 2);
}

mrac_value mrac_eq_negate(mrac_graph *graph, mrac_value a) {
    return mrac_eq_unary(graph, MRAC_OP_NEGATE, a);
}

mrac_value mrac_eq_add(mrac_graph *graph, mrac_value a, mrac_value b) {
    return mrac_eq_binary(graph, MRAC_OP_ADD, a, b);
}

mrac_value mrac_eq_subtract(mrac_graph *graph, mrac_value a, mrac_value b) {
    return mrac_eq_binary(graph, MRAC_OP_SUBTRACT, a, b);
}

mrac_value mrac_eq_times(mrac_graph *graph, mrac_value a, mrac_value b) {
    return mrac_eq_binary(graph, MRAC_OP_MULTIPLY, a, b);
}

mrac_value mrac_eq_divide(mrac_graph *graph, mrac_value a, mrac_value b) {
    return mrac_eq_binary(graph, MRAC_OP_DIVIDE, a, b);
}

mrac_value mrac_eq_affine(mrac_graph *graph, double factor, mrac_value a, double offset) {
    mrac_value scaled = mrac_eq_times(graph, mrac_eq_number(graph, factor), a);
    return mrac_eq_add(graph, scaled, mrac_eq_number(graph, offset));
}

static mrac_value opposite(mrac_graph *graph, mrac_value truth) {
    mrac_value zero = mrac_eq_number(graph, 0), one = mrac_eq_number(graph, 1);
    return mrac_eq_apply(graph, MRAC_OP_SELECT, (mrac_value[]){truth, zero, one}, 3);
}

mrac_value mrac_eq_not(mrac_graph *graph, mrac_value a) {
    return a->is_truth ? opposite(graph, a)
                       : mrac_eq_binary(graph, MRAC_OP_EQUAL, a, mrac_eq_number(graph, 0));
}

mrac_value mrac_eq_truth(mrac_graph *graph, mrac_value a) {
    return a->is_truth ? a : opposite(graph, mrac_eq_not(graph, a));
}

mrac_value mrac_eq_select(mrac_graph *graph, mrac_value condition, mrac_value taken,
                          mrac_value other) {
    return mrac_eq_apply(graph, MRAC_OP_SELECT,
                         (mrac_value[]){mrac_eq_truth(graph, condition), taken, other}, 3);
}

mrac_value mrac_eq_call(mrac_graph *graph, const mrac_native *native, size_t rows, size_t columns,
                        const mrac_value *arguments, size_t count) {
    mrac_value *dense = mrac_eq_list(graph, count);
    for (size_t k = 0; k < count; k++)
        dense[k] = mrac_eq_dense(graph, arguments[k]);
    return mrac_eq_make(graph, (mrac_graph_node){MRAC_OP_CALL, rows, columns, count, dense,
                                                 .detail.native = native});
}
