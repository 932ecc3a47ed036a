#include "equations/interval.h"

/* Relative errors: of one rounding, and of a function of the C library or of a vector kernel. */
#define ROUNDING DBL_EPSILON
#define LIBRARY_ERROR (16 * DBL_EPSILON)

/* The vector kernels hold the argument of their exponential to 300, so they never give less. */
#define KERNEL_FLOOR 1e-130

static double least(double a, double b) {
    return a < b ? a : b;
}

static double most(double a, double b) {
    return a > b ? a : b;
}

/* An exact zero stays, so that a sum of squares is known not to be negative. */
static mrac_range outward(double low, double high, double error, bool maybe_nan) {
    if (isunordered(low, high))
        return MRAC_ANYTHING;
    return (mrac_range){low * (low > 0 ? 1 - error : 1 + error),
                        high * (high > 0 ? 1 + error : 1 - error), maybe_nan};
}

static mrac_range between(double a, double b, double error, bool maybe_nan) {
    return a < b ? outward(a, b, error, maybe_nan) : outward(b, a, error, maybe_nan);
}

static mrac_range within(mrac_range a, double low, double high) {
    return (mrac_range){least(most(a.low, low), high), most(least(a.high, high), low), a.maybe_nan};
}

static bool is_unbounded(mrac_range a) {
    return isinf(a.low) || isinf(a.high);
}

static mrac_range negate(mrac_range a) {
    return (mrac_range){-a.high, -a.low, a.maybe_nan};
}

mrac_range mrac_range_abs(mrac_range a) {
    return (mrac_range){most(0, most(a.low, -a.high)), most(-a.low, a.high), a.maybe_nan};
}

mrac_range mrac_range_hull(mrac_range a, mrac_range b) {
    return (mrac_range){least(a.low, b.low), most(a.high, b.high), a.maybe_nan || b.maybe_nan};
}

mrac_range mrac_range_add(mrac_range a, mrac_range b) {
    return outward(a.low + b.low, a.high + b.high, ROUNDING,
                   a.maybe_nan || b.maybe_nan || isunordered(a.low + b.high, a.high + b.low));
}

mrac_range mrac_range_subtract(mrac_range a, mrac_range b) {
    return mrac_range_add(a, negate(b));
}

mrac_range mrac_range_multiply(mrac_range a, mrac_range b) {
    double p = mrac_chain_rule(a.low, b.low), q = mrac_chain_rule(a.low, b.high);
    double r = mrac_chain_rule(a.high, b.low), s = mrac_chain_rule(a.high, b.high);
    return outward(least(least(p, q), least(r, s)), most(most(p, q), most(r, s)), ROUNDING,
                   a.maybe_nan || b.maybe_nan || (is_unbounded(a) && mrac_range_has(b, 0)) ||
                       (is_unbounded(b) && mrac_range_has(a, 0)));
}

mrac_range mrac_range_square(mrac_range a) {
    a = mrac_range_abs(a);
    return outward(a.low * a.low, a.high * a.high, ROUNDING, a.maybe_nan);
}

mrac_range mrac_range_divide(mrac_range a, mrac_range b) {
    bool maybe_nan = a.maybe_nan || b.maybe_nan || (is_unbounded(a) && is_unbounded(b));
    if (mrac_range_has(b, 0))
        return (mrac_range){-INFINITY, INFINITY, maybe_nan || mrac_range_has(a, 0)};
    return mrac_range_hull(between(a.low / b.low, a.low / b.high, ROUNDING, maybe_nan),
                           between(a.high / b.low, a.high / b.high, ROUNDING, maybe_nan));
}

/* The domains of the functions that are not defined everywhere. */
static const mrac_range domains[MRAC_OP_COUNT] = {
    [MRAC_OP_SQRT] = {0, INFINITY},  [MRAC_OP_LOG] = {0, INFINITY},  [MRAC_OP_LOG2] = {0, INFINITY},
    [MRAC_OP_LOG10] = {0, INFINITY}, [MRAC_OP_ASIN] = {-1, 1},       [MRAC_OP_ACOS] = {-1, 1},
    [MRAC_OP_ATANH] = {-1, 1},       [MRAC_OP_ACOSH] = {1, INFINITY}};

/* A function that only rises or only falls on its domain. */
static mrac_range monotonic(mrac_operation operation, mrac_range a) {
    const mrac_operation_info *info = &mrac_operations[operation];
    mrac_range domain = domains[operation].high > 0 ? domains[operation] : MRAC_ANYTHING;
    bool maybe_nan = a.maybe_nan || a.low < domain.low || a.high > domain.high;
    bool exact = info->corner || operation == MRAC_OP_SNAP || operation == MRAC_OP_SIDE;
    a = within(a, domain.low, domain.high);
    return between(info->unary(a.low), info->unary(a.high), exact ? 0 : LIBRARY_ERROR, maybe_nan);
}

/* Whether `a` holds phase + k period for some whole k, allowing for rounding. */
static bool passes(mrac_range a, double phase, double period) {
    double slack = LIBRARY_ERROR * (1 + most(-a.low, a.high));
    return floor((a.high + slack - phase) / period) >= ceil((a.low - slack - phase) / period);
}

static mrac_range wave(mrac_operation operation, mrac_range a, double crest, double period) {
    if (is_unbounded(a))
        return (mrac_range){-1, 1, true};
    mrac_range result = within(monotonic(operation, a), -1, 1);
    result.high = passes(a, crest, period) ? 1 : result.high;
    result.low = passes(a, crest + period / 2, period) ? -1 : result.low;
    return result;
}

static mrac_range whole_power(mrac_range a, double exponent) {
    bool odd = fmod(exponent, 2) != 0;
    if (exponent < 0 && odd && mrac_range_has(a, 0))
        return (mrac_range){-INFINITY, INFINITY, a.maybe_nan};
    a = odd ? a : mrac_range_abs(a);
    return between(pow(a.low, exponent), pow(a.high, exponent), LIBRARY_ERROR, a.maybe_nan);
}

/* For a base that is not negative, the extremes are at the corners. */
static mrac_range power(mrac_range a, mrac_range b) {
    if (b.low == b.high && b.low == floor(b.low) && !is_unbounded(b) && !b.maybe_nan)
        return whole_power(a, b.low);
    bool may_be_negative = a.low < 0 || (a.low == 0 && b.low <= -1); /* as (-0)^-1 is */
    if (may_be_negative && floor(b.high) >= ceil(b.low))
        return MRAC_ANYTHING;
    bool maybe_nan = a.maybe_nan || b.maybe_nan || a.low < 0;
    if (a.low == -INFINITY)
        return (mrac_range){0, INFINITY, true};
    a = mrac_range_abs(within(a, 0, INFINITY));
    return mrac_range_hull(
        between(pow(a.low, b.low), pow(a.low, b.high), LIBRARY_ERROR, maybe_nan),
        between(pow(a.high, b.low), pow(a.high, b.high), LIBRARY_ERROR, maybe_nan));
}

static mrac_range angle(mrac_range y, mrac_range x) {
    bool maybe_nan = y.maybe_nan || x.maybe_nan;
    if (x.low <= 0 && mrac_range_has(y, 0))
        return outward(-M_PI, M_PI, LIBRARY_ERROR, maybe_nan);
    return mrac_range_hull(
        between(atan2(y.low, x.low), atan2(y.low, x.high), LIBRARY_ERROR, maybe_nan),
        between(atan2(y.high, x.low), atan2(y.high, x.high), LIBRARY_ERROR, maybe_nan));
}

/* An operation that rises with both of its operands. */
static mrac_range rising(mrac_operation operation, mrac_range a, mrac_range b, double error) {
    double (*function)(double, double) = mrac_operations[operation].binary;
    return outward(function(a.low, b.low), function(a.high, b.high), error,
                   a.maybe_nan || b.maybe_nan);
}

static mrac_range select_branch(const mrac_range *x) {
    mrac_range result = mrac_range_hull(x[0].high == 0 ? x[2] : x[1], x[0].low == 1 ? x[1] : x[2]);
    result.maybe_nan |= x[0].maybe_nan;
    return result;
}

static mrac_range modulo(const mrac_range *x) {
    mrac_range multiple = mrac_range_multiply(x[1], x[2]);
    mrac_range result = mrac_range_subtract(x[0], multiple);
    double slack = LIBRARY_ERROR * (mrac_range_abs(x[0]).high + mrac_range_abs(x[1]).high);
    if (is_unbounded(x[2]) || is_unbounded(multiple))
        return mrac_range_hull(result, (mrac_range){0});
    if (result.low <= slack && result.high >= -slack) /* a remainder that is only rounding is 0 */
        result = mrac_range_hull(result, (mrac_range){0});
    return within(result, least(0, x[1].low) - slack, most(0, x[1].high) + slack);
}

static mrac_range chain(mrac_range a, mrac_range b) {
    bool zero =
        (a.low == 0 && a.high == 0 && !a.maybe_nan) || (b.low == 0 && b.high == 0 && !b.maybe_nan);
    mrac_range result = mrac_range_multiply(a, b);
    result.maybe_nan = !zero && (a.maybe_nan || b.maybe_nan);
    return result.maybe_nan ? mrac_range_hull(result, (mrac_range){0}) : result;
}

mrac_range mrac_range_apply(mrac_operation operation, const mrac_range *x) {
    mrac_range a = x[0], b = x[1];
    bool maybe_nan = a.maybe_nan || b.maybe_nan;
    switch (operation) {
    case MRAC_OP_ADD:
        return mrac_range_add(a, b);
    case MRAC_OP_SUBTRACT:
        return mrac_range_subtract(a, b);
    case MRAC_OP_MULTIPLY:
        return mrac_range_multiply(a, b);
    case MRAC_OP_CHAIN:
        return chain(a, b);
    case MRAC_OP_DIVIDE:
        return mrac_range_divide(a, b);
    case MRAC_OP_POWER:
        return power(a, b);
    case MRAC_OP_SELECT:
        return select_branch(x);
    case MRAC_OP_MODULO:
        return modulo(x);
    case MRAC_OP_ATAN2:
        return angle(a, b);
    case MRAC_OP_HYPOT:
        return rising(operation, mrac_range_abs(a), mrac_range_abs(b), LIBRARY_ERROR);
    case MRAC_OP_MIN:
    case MRAC_OP_MAX:
        return rising(operation, a, b, 0);
    case MRAC_OP_LESS:
        return (mrac_range){(a.high < b.low), (a.low < b.high), maybe_nan};
    case MRAC_OP_LESS_EQUAL:
        return (mrac_range){a.high <= b.low, a.low <= b.high, maybe_nan};
    case MRAC_OP_EQUAL:
        return (mrac_range){a.high <= b.low && b.high <= a.low, a.low <= b.high && b.low <= a.high,
                            maybe_nan};
    case MRAC_OP_IS_FINITE:
        return (mrac_range){!a.maybe_nan && !is_unbounded(a), 1};
    case MRAC_OP_NEGATE:
        return negate(a);
    case MRAC_OP_ABS:
        return mrac_range_abs(a);
    case MRAC_OP_SIN:
    case MRAC_OP_COS:
        return wave(operation, a, operation == MRAC_OP_SIN ? M_PI_2 : 0, 2 * M_PI);
    case MRAC_OP_SIND:
        return wave(operation, a, 90, 360);
    case MRAC_OP_TAN:
        if (is_unbounded(a) || passes(a, M_PI_2, M_PI))
            return (mrac_range){-INFINITY, INFINITY, a.maybe_nan || is_unbounded(a)};
        return monotonic(operation, a);
    case MRAC_OP_COSH:
    case MRAC_OP_SECH:
        return monotonic(operation, mrac_range_abs(a));
    case MRAC_OP_TANH:
    case MRAC_OP_ERF:
        return within(monotonic(operation, a), -1, 1);
    case MRAC_OP_SIGMOID:
    case MRAC_OP_SOFTPLUS:
        a = monotonic(operation, a);
        return (mrac_range){a.low, a.high + KERNEL_FLOOR, a.maybe_nan};
    default:
        return monotonic(operation, a);
    }
}
