/* Every function here passes a NaN on, which C's comparisons, fmax, pow and hypot do not. */
#include "equations/operations.h"

/* Up to this power, repeated multiplication is faster than pow and loses at most a few bits. */
enum { LARGEST_MULTIPLIED_POWER = 16 };

static double add(double a, double b) {
    return a + b;
}

static double subtract(double a, double b) {
    return a - b;
}

static double multiply(double a, double b) {
    return a * b;
}

static double divide(double a, double b) {
    return a / b;
}

static double negate(double a) {
    return -a;
}

static double power(double a, double b) {
    if (isunordered(a, b))
        return NAN;
    if (!(b >= 1 && b <= LARGEST_MULTIPLIED_POWER && b == (int)b))
        return pow(a, b);
    double result = a;
    for (int i = 1; i < (int)b; i++)
        result *= a;
    return result;
}

static double chain(double a, double b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

static double equal(double a, double b) {
    return isunordered(a, b) ? NAN : (double)(a == b);
}

static double modulo(double a, double b, double quotient) {
    return a - b * quotient;
}

static double hypotenuse(double a, double b) {
    return isunordered(a, b) ? NAN : hypot(a, b);
}

static double less(double a, double b) {
    return isunordered(a, b) ? NAN : (double)(a < b);
}

static double less_equal(double a, double b) {
    return isunordered(a, b) ? NAN : (double)(a <= b);
}

static double sign(double a) {
    return a > 0 ? 1 : a < 0 ? -1 : fabs(a);
}

static double smaller(double a, double b) {
    return a < b || isnan(a) ? a : b;
}

static double larger(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static double sech(double a) {
    return 1 / cosh(a);
}

static double sigmoid(double a) {
    return 1 / (1 + exp(-a));
}

static double softplus(double a) {
    return larger(a, 0) + log1p(exp(-fabs(a)));
}

const mrac_operation_info mrac_operations[MRAC_OP_COUNT] = {
    [MRAC_OP_SOLVE] = {"\\", .partial = true},
    [MRAC_OP_CALL] = {"a call", .partial = true},
    [MRAC_OP_SEGMENT] = {"a table", .corner = MRAC_KINK},
    [MRAC_OP_ADD] = {"+", .binary = add, .kernel = MRAC_KERNEL_ADD},
    [MRAC_OP_SUBTRACT] = {"-", .binary = subtract, .kernel = MRAC_KERNEL_SUBTRACT},
    [MRAC_OP_MULTIPLY] = {".*", .binary = multiply, .kernel = MRAC_KERNEL_MULTIPLY},
    [MRAC_OP_DIVIDE] = {"./", .binary = divide, .kernel = MRAC_KERNEL_DIVIDE, .partial = true},
    [MRAC_OP_NEGATE] = {"-", negate, .kernel = MRAC_KERNEL_NEGATE},
    [MRAC_OP_POWER] = {".^", .binary = power, .partial = true},
    [MRAC_OP_CHAIN] = {".*", .binary = chain},
    [MRAC_OP_SELECT] = {"?:", .ternary = mrac_select},
    [MRAC_OP_EQUAL] = {"==", .binary = equal},
    [MRAC_OP_MODULO] = {"mod", .ternary = modulo},
    [MRAC_OP_ATAN2] = {"atan2", .binary = atan2},
    [MRAC_OP_HYPOT] = {"hypot", .binary = hypotenuse},
    [MRAC_OP_LESS] = {"<", .binary = less, .corner = MRAC_JUMP},
    [MRAC_OP_LESS_EQUAL] = {"<=", .binary = less_equal, .corner = MRAC_JUMP},
    [MRAC_OP_SIGN] = {"sign", sign, .corner = MRAC_JUMP},
    [MRAC_OP_ABS] = {"abs", fabs, .kernel = MRAC_KERNEL_ABS, .corner = MRAC_KINK},
    [MRAC_OP_MIN] = {"min", .binary = smaller, .kernel = MRAC_KERNEL_MIN, .corner = MRAC_KINK},
    [MRAC_OP_MAX] = {"max", .binary = larger, .kernel = MRAC_KERNEL_MAX, .corner = MRAC_KINK},
    [MRAC_OP_FLOOR] = {"floor", floor, .corner = MRAC_JUMP},
    [MRAC_OP_CEIL] = {"ceil", ceil, .corner = MRAC_JUMP},
    [MRAC_OP_ROUND] = {"round", round, .corner = MRAC_JUMP},
    [MRAC_OP_SQRT] = {"sqrt", sqrt, .partial = true},
    [MRAC_OP_EXP] = {"exp", exp, .kernel = MRAC_KERNEL_EXP, .partial = true},
    [MRAC_OP_EXPM1] = {"expm1", expm1, .kernel = MRAC_KERNEL_EXPM1, .partial = true},
    [MRAC_OP_LOG] = {"log", log, .partial = true},
    [MRAC_OP_LOG2] = {"log2", log2, .partial = true},
    [MRAC_OP_LOG10] = {"log10", log10, .partial = true},
    [MRAC_OP_SIN] = {"sin", sin, .kernel = MRAC_KERNEL_SIN},
    [MRAC_OP_COS] = {"cos", cos, .kernel = MRAC_KERNEL_COS},
    [MRAC_OP_TAN] = {"tan", tan},
    [MRAC_OP_ASIN] = {"asin", asin, .partial = true},
    [MRAC_OP_ACOS] = {"acos", acos, .partial = true},
    [MRAC_OP_ATAN] = {"atan", atan},
    [MRAC_OP_SINH] = {"sinh", sinh, .partial = true},
    [MRAC_OP_COSH] = {"cosh", cosh, .partial = true},
    [MRAC_OP_TANH] = {"tanh", tanh, .kernel = MRAC_KERNEL_TANH},
    [MRAC_OP_ASINH] = {"asinh", asinh},
    [MRAC_OP_ACOSH] = {"acosh", acosh, .partial = true},
    [MRAC_OP_ATANH] = {"atanh", atanh, .partial = true},
    [MRAC_OP_ERF] = {"erf", erf, .kernel = MRAC_KERNEL_ERF},
    [MRAC_OP_SECH] = {"sech", sech},
    [MRAC_OP_SIGMOID] = {"sigmoid", sigmoid, .kernel = MRAC_KERNEL_SIGMOID},
    [MRAC_OP_SOFTPLUS] = {"softplus", softplus, .kernel = MRAC_KERNEL_SOFTPLUS},
};
