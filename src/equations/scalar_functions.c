/* The functions that act on each entry by itself. */
#include "equations/elementwise.h"
#include "equations/functions.h"
#include "equations/lookup.h"

#define LEAKY_RELU_SLOPE 0.01
#define SELU_SCALE 1.0507009873554805
#define SELU_ALPHA 1.6732632423543772

static mrac_value operation(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    return mrac_eq_apply(graph, self->code, x.items, x.count);
}

/* MATLAB's and Python's: the result has the sign of the divisor. */
static mrac_value modulo(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value quotient =
        mrac_eq_unary(graph, MRAC_OP_FLOOR, mrac_eq_divide(graph, x.items[0], x.items[1]));
    return mrac_eq_apply(graph, self->code, (mrac_value[]){x.items[0], x.items[1], quotient}, 3);
}

/* Of a vector, or of each column. The halves overlap by one row if the count is odd. */
static mrac_value extreme_of_columns(mrac_graph *graph, mrac_operation pick, mrac_value a) {
    if (mrac_eq_size(a) == 0)
        mrac_eq_refuse(graph, "%s needs at least one entry", mrac_operations[pick].name);
    a = a->rows == 1 ? mrac_eq_transpose(graph, a) : a;
    while (a->rows > 1) {
        size_t half = (a->rows + 1) / 2;
        mrac_value top =
            mrac_eq_view(graph, a, half, a->columns, (mrac_node_detail){0, 1, a->rows});
        mrac_value bottom = mrac_eq_view(graph, a, half, a->columns,
                                         (mrac_node_detail){a->rows - half, 1, a->rows});
        a = mrac_eq_binary(graph, pick, top, bottom);
    }
    return a;
}

static mrac_value extreme(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value result = x.items[0];
    for (size_t k = 1; k < x.count; k++) {
        if (mrac_eq_size(x.items[k]) == 0 && mrac_eq_size(result))
            mrac_eq_refuse(graph, "%s(M, [], 2) is written %s(M')'", self->name, self->name);
        result = mrac_eq_binary(graph, self->code, result, x.items[k]);
    }
    return x.count > 1 ? result : extreme_of_columns(graph, self->code, result);
}

static mrac_value clip(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    (void)self;
    mrac_value raised = mrac_eq_binary(graph, MRAC_OP_MAX, x.items[0], x.items[1]);
    return mrac_eq_binary(graph, MRAC_OP_MIN, raised, x.items[2]);
}

/* ---- The activations that are not operations of their own ---- */

enum { STEP, RELU, LEAKY_RELU, ELU, CELU, SELU, GELU, SILU };

static mrac_value against_zero(mrac_graph *graph, mrac_operation pick, mrac_value z) {
    return mrac_eq_binary(graph, pick, z, mrac_eq_number(graph, 0));
}

/* z above zero, and alpha times z, or times exp(z/width) - 1, below. */
static mrac_value rectifier(mrac_graph *graph, mrac_value z, mrac_value alpha, mrac_value width) {
    mrac_value below = against_zero(graph, MRAC_OP_MIN, z);
    if (width)
        below = mrac_eq_unary(graph, MRAC_OP_EXPM1, mrac_eq_divide(graph, below, width));
    below = mrac_eq_times(graph, alpha, below);
    return mrac_eq_add(graph, against_zero(graph, MRAC_OP_MAX, z), below);
}

static mrac_value activation(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value z = x.items[0], one = mrac_eq_number(graph, 1);
    mrac_value alpha = x.count > 1 ? x.items[1] : one;
    switch (self->code) {
    case STEP:
        return mrac_eq_affine(graph, 0.5, mrac_eq_unary(graph, MRAC_OP_SIGN, z), 0.5);
    case RELU:
        return against_zero(graph, MRAC_OP_MAX, z);
    case LEAKY_RELU:
        return rectifier(graph, z, x.count > 1 ? alpha : mrac_eq_number(graph, LEAKY_RELU_SLOPE),
                         NULL);
    case ELU:
    case CELU:
        return rectifier(graph, z, alpha, self->code == CELU ? alpha : one);
    case SELU:
        z = rectifier(graph, z, mrac_eq_number(graph, SELU_ALPHA), one);
        return mrac_eq_affine(graph, SELU_SCALE, z, 0);
    case GELU: {
        mrac_value erf = mrac_eq_unary(graph, MRAC_OP_ERF, mrac_eq_affine(graph, M_SQRT1_2, z, 0));
        return mrac_eq_times(graph, z, mrac_eq_affine(graph, 0.5, erf, 0.5));
    }
    default:
        return mrac_eq_times(graph, z, mrac_eq_unary(graph, MRAC_OP_SIGMOID, z));
    }
}

/* ---- Tables ---- */

static mrac_value checked_knots(mrac_graph *graph, const char *function, mrac_value knots) {
    bool rising =
        knots->numbers && mrac_eq_is_vector(knots) && mrac_eq_size(knots) >= 2 && !knots->may_fail;
    for (size_t i = 1; rising && i < mrac_eq_size(knots); i++)
        rising = knots->numbers[i] > knots->numbers[i - 1];
    if (!rising)
        mrac_eq_refuse(graph, "the knots of %s must be a list of two or more constants that rise",
                       function);
    return knots;
}

/* `knots` and `at` are for x and y. */
static mrac_value look_up(mrac_graph *graph, const mrac_value *knots, mrac_value entries,
                          const mrac_value *at) {
    mrac_value shape = mrac_eq_is_scalar(at[0]) ? at[1] : at[0];
    if (!mrac_eq_is_scalar(at[1]) &&
        (at[1]->rows != shape->rows || at[1]->columns != shape->columns))
        mrac_eq_refuse(graph, "interp2 needs x and y of equal shapes, but has %s and %s",
                       mrac_eq_shape(graph, at[0]), mrac_eq_shape(graph, at[1]));
    mrac_value *results = mrac_eq_list(graph, mrac_eq_size(shape));
    mrac_value operands[MRAC_TABLE_OPERANDS] = {[MRAC_TABLE_ENTRIES] = entries};
    for (size_t i = 0; i < mrac_eq_size(shape); i++) {
        for (size_t axis = 0; axis < 2; axis++) {
            mrac_value *own = operands + axis * MRAC_TABLE_PER_AXIS,
                       z = mrac_eq_entry(graph, at[axis], i);
            own[MRAC_TABLE_ARGUMENT] = z;
            own[MRAC_TABLE_KNOTS] = knots[axis];
            own[MRAC_TABLE_SEGMENT] = mrac_eq_make(
                graph, (mrac_graph_node){MRAC_OP_SEGMENT, 1, 1, 2, (mrac_value[]){z, knots[axis]}});
        }
        results[i] = mrac_eq_make(
            graph, (mrac_graph_node){MRAC_OP_TABLE, 1, 1, MRAC_TABLE_OPERANDS, operands});
    }
    return mrac_eq_join(graph, shape->rows, shape->columns, results, mrac_eq_size(shape));
}

static mrac_value interp1(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value knots = checked_knots(graph, self->name, x.items[0]), entries = x.items[1];
    size_t count = mrac_eq_size(knots);
    if (!mrac_eq_is_vector(entries) || mrac_eq_size(entries) != count)
        mrac_eq_refuse(graph, "interp1 needs a value for each of its %zu knots, but has %s", count,
                       mrac_eq_shape(graph, entries));
    mrac_value zero = mrac_eq_number(graph, 0);
    return look_up(graph, (mrac_value[]){knots, zero}, mrac_eq_reshape(graph, entries, 1, count),
                   (mrac_value[]){x.items[2], zero});
}

static mrac_value interp2(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    size_t columns = mrac_eq_size(checked_knots(graph, self->name, x.items[0]));
    size_t rows = mrac_eq_size(checked_knots(graph, self->name, x.items[1]));
    if (x.items[2]->rows != rows || x.items[2]->columns != columns)
        mrac_eq_refuse(
            graph,
            "interp2(X, Y, Z, x, y) needs a row of Z for each Y and a column for each X, "
            "so %zu by %zu, but Z is %s",
            rows, columns, mrac_eq_shape(graph, x.items[2]));
    return look_up(graph, x.items, mrac_eq_dense(graph, x.items[2]), x.items + 3);
}

#define OPERATION(name, arity, id)                                                                 \
    { name, arity, arity, operation, .code = MRAC_OP_##id }

const mrac_function mrac_scalar_functions[] = {OPERATION("abs", 1, ABS),
                                               OPERATION("acos", 1, ACOS),
                                               OPERATION("acosh", 1, ACOSH),
                                               OPERATION("asin", 1, ASIN),
                                               OPERATION("asinh", 1, ASINH),
                                               OPERATION("atan", 1, ATAN),
                                               OPERATION("atan2", 2, ATAN2),
                                               OPERATION("atanh", 1, ATANH),
                                               OPERATION("ceil", 1, CEIL),
                                               OPERATION("cos", 1, COS),
                                               OPERATION("cosh", 1, COSH),
                                               OPERATION("erf", 1, ERF),
                                               OPERATION("exp", 1, EXP),
                                               OPERATION("floor", 1, FLOOR),
                                               OPERATION("hypot", 2, HYPOT),
                                               OPERATION("ln", 1, LOG),
                                               OPERATION("log", 1, LOG),
                                               OPERATION("log10", 1, LOG10),
                                               OPERATION("log2", 1, LOG2),
                                               OPERATION("pow", 2, POWER),
                                               OPERATION("round", 1, ROUND),
                                               OPERATION("sech", 1, SECH),
                                               OPERATION("sigmoid", 1, SIGMOID),
                                               OPERATION("sign", 1, SIGN),
                                               OPERATION("sin", 1, SIN),
                                               OPERATION("sinh", 1, SINH),
                                               OPERATION("softplus", 1, SOFTPLUS),
                                               OPERATION("sqrt", 1, SQRT),
                                               OPERATION("tan", 1, TAN),
                                               OPERATION("tanh", 1, TANH),
                                               {"max", 1, SIZE_MAX, extreme, .code = MRAC_OP_MAX},
                                               {"min", 1, SIZE_MAX, extreme, .code = MRAC_OP_MIN},
                                               {"mod", 2, 2, modulo, .code = MRAC_OP_MODULO},
                                               {"clip", 3, 3, clip},
                                               {"interp1", 3, 3, interp1},
                                               {"interp2", 5, 5, interp2},
                                               {"step", 1, 1, activation, .code = STEP},
                                               {"relu", 1, 1, activation, .code = RELU},
                                               {"leaky_relu", 1, 2, activation, .code = LEAKY_RELU},
                                               {"elu", 1, 2, activation, .code = ELU},
                                               {"celu", 1, 2, activation, .code = CELU},
                                               {"selu", 1, 1, activation, .code = SELU},
                                               {"gelu", 1, 1, activation, .code = GELU},
                                               {"silu", 1, 1, activation, .code = SILU},
                                               {0}};
