/* The functions that act on each entry by itself. */
#include "equations/elementwise.h"
#include "equations/names.h"

static mrac_value operation(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    return mrac_eq_apply(graph, self->code, x.items, x.count);
}

/* It has the sign of b. As in MATLAB and Octave, a quotient that misses a whole number only by
 * rounding counts as that number, unless b is whole and so has no rounding error of its own. */
static mrac_value floored_remainder(mrac_graph *graph, const mrac_function *self,
                                    mrac_value_list x) {
    (void)self;
    mrac_value a = x.items[0], b = x.items[1];
    return MRAC_FORMULA(graph,
                        b->numbers ? "modulo(a, b, floor(b == floor(b) ? a ./ b : snap(a ./ b)))"
                                   : "modulo(a, b, floor(snap(a ./ b)))",
                        a, b);
}

/* Of a vector, or of each column. The halves overlap by one row if the count is odd. */
static mrac_value extreme_of_columns(mrac_graph *graph, mrac_operation pick, mrac_value a) {
    if (mrac_eq_size(a) == 0)
        mrac_eq_refuse(graph, "%s needs at least one entry", mrac_operations[pick].name);
    a = a->rows == 1 ? mrac_eq_transpose(graph, a) : a;
    while (a->rows > 1) {
        size_t half = (a->rows + 1) / 2;
        mrac_node_detail first = {0, 1, a->rows}, last = {a->rows - half, 1, a->rows};
        mrac_value top = mrac_eq_view(graph, a, half, a->columns, first);
        a = mrac_eq_binary(graph, pick, top, mrac_eq_view(graph, a, half, a->columns, last));
    }
    return a;
}

static mrac_value extreme(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value result = x.items[0];
    if (graph->is_matlab && x.count > 2 && mrac_eq_size(x.items[1]))
        mrac_eq_refuse(graph, "in a function, write %s([a, b, c])", self->name);
    for (size_t k = 1; k < x.count; k++) {
        if (mrac_eq_size(x.items[k]) == 0 && (mrac_eq_size(result) || x.count > 2))
            mrac_eq_refuse(graph, "%s(M, [], 2) is written %s(M')'", self->name, self->name);
        result = mrac_eq_binary(graph, self->code, result, x.items[k]);
    }
    return x.count > 1 ? result : extreme_of_columns(graph, self->code, result);
}

/* Horner's rule. The highest power comes first. */
static mrac_value polyval(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value p = x.items[0], z = x.items[1], sum = mrac_eq_number(graph, 0);
    if (!mrac_eq_is_vector(p) && mrac_eq_size(p))
        mrac_eq_refuse(graph, "%s needs a vector of coefficients, but has a %s matrix", self->name,
                       mrac_eq_shape(graph, p));
    for (size_t i = 0; i < mrac_eq_size(p); i++)
        sum =
            mrac_eq_add(graph, i ? mrac_eq_times(graph, sum, z) : sum, mrac_eq_entry(graph, p, i));
    return mrac_eq_spread(graph, sum, z->rows, z->columns);
}

#define FORMULA(name, arity, text)                                                                 \
    { name, arity, arity, .formula = (text) }

#define OPERATION(name, arity, id)                                                                 \
    { name, arity, arity, operation, .code = MRAC_OP_##id }

const mrac_function mrac_scalar_functions[] = {
    OPERATION("abs", 1, ABS),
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
    {"max", 1, SIZE_MAX, extreme, .code = MRAC_OP_MAX, .keeps_logical = true},
    {"min", 1, SIZE_MAX, extreme, .code = MRAC_OP_MIN, .keeps_logical = true},
    FORMULA("mod", 2, "b == 0 ? +a : floored_remainder(a, b == 0 ? 1 : b)"),
    FORMULA("rem", 2, "sign(a) .* floored_remainder(abs(a), abs(b))"),
    FORMULA("fix", 1, "sign(a) .* floor(abs(a))"),
    FORMULA("deg2rad", 1, "a * (pi/180)"),
    FORMULA("rad2deg", 1, "a * (180/pi)"),
    OPERATION("sind", 1, SIND),
    FORMULA("cosd", 1, "sind(90 - a)"),
    FORMULA("tand", 1, "sind(a) ./ cosd(a)"),
    FORMULA("cotd", 1, "cosd(a) ./ sind(a)"),
    FORMULA("secd", 1, "1 ./ cosd(a)"),
    FORMULA("cscd", 1, "1 ./ sind(a)"),
    FORMULA("asind", 1, "rad2deg(asin(a))"),
    FORMULA("acosd", 1, "rad2deg(acos(a))"),
    FORMULA("atand", 1, "rad2deg(atan(a))"),
    FORMULA("acotd", 1, "atand(1 ./ a)"),
    FORMULA("asecd", 1, "acosd(1 ./ a)"),
    FORMULA("acscd", 1, "asind(1 ./ a)"),
    FORMULA("atan2d", 2, "rad2deg(atan2(a, b))"),
    {"polyval", 2, 2, polyval},
    FORMULA("clip", 3, "+min(max(a, b), c)"),

    FORMULA("step", 1, "0.5 * sign(a) + 0.5"),
    FORMULA("relu", 1, "max(a, 0)"),
    {"leaky_relu", 1, 2, .formula = "max(a, 0) + b .* min(a, 0)", .fallback = "0.01"},
    {"elu", 1, 2, .formula = "max(a, 0) + b .* expm1(min(a, 0))", .fallback = "1"},
    {"celu", 1, 2, .formula = "max(a, 0) + b .* expm1(min(a, 0) ./ b)", .fallback = "1"},
    FORMULA("selu", 1, "1.0507009873554805 * elu(a, 1.6732632423543772)"),
    FORMULA("gelu", 1, "a .* (0.5 * erf(sqrt(0.5) * a) + 0.5)"),
    FORMULA("silu", 1, "a .* sigmoid(a)"),
    {0}};

/* operations.h describes them. */
const mrac_function mrac_formula_functions[] = {OPERATION("blend", 3, SELECT),
                                                OPERATION("chain", 2, CHAIN),
                                                OPERATION("expm1", 1, EXPM1),
                                                OPERATION("isfinite", 1, IS_FINITE),
                                                OPERATION("modulo", 3, MODULO),
                                                OPERATION("side", 1, SIDE),
                                                OPERATION("snap", 1, SNAP),
                                                {"floored_remainder", 2, 2, floored_remainder},
                                                {0}};

const mrac_function mrac_matlab_functions[] = {
    FORMULA("true", 0, "1 > 0"),
    FORMULA("false", 0, "1 < 0"),
    FORMULA("eps", 0, "2^-52"),
    FORMULA("isempty", 1, "numel(a) == 0"),
    FORMULA("isscalar", 1, "numel(a) == 1"),
    FORMULA("isvector", 1, "size(a, 1) == 1 || size(a, 2) == 1"),
    FORMULA("isrow", 1, "size(a, 1) == 1"),
    FORMULA("iscolumn", 1, "size(a, 2) == 1"),
    FORMULA("any", 1, "max(a ~= 0)"),
    FORMULA("all", 1, "min(a ~= 0)"),
    FORMULA("not", 1, "~a"),
    FORMULA("xor", 2, "~a ~= ~b"),
    FORMULA("double", 1, "+a"),
    FORMULA("real", 1, "+a"),
    FORMULA("conj", 1, "+a"),
    FORMULA("transpose", 1, "a'"),
    FORMULA("power", 2, "a .^ b"),
    FORMULA("sec", 1, "1 ./ cos(a)"),
    FORMULA("csc", 1, "1 ./ sin(a)"),
    FORMULA("cot", 1, "1 ./ tan(a)"),
    FORMULA("repmat", 3, "kron(ones(b, c), a)"),
    FORMULA("blkdiag", 2, "[a, zeros(size(a, 1), size(b, 2)); zeros(size(b, 1), size(a, 2)), b]"),
    {0}};
