#include "equations/resolution.h"

/* The argument may move by `width` between `low` and `high`, and freely outside. The widths let
 * either end of a step see a few per cent of any peak, which is far above the solver's tolerance.
 */
typedef struct {
    double low, high, width;
    bool logarithmic; /* they apply to the logarithm of the argument's size */
} zone;

/* exp(-20) and exp(-28) are below any tolerance, relative to a peak of ordinary size. */
#define GROWTH                                                                                     \
    { -20, 28, 3 }
#define RATIO                                                                                      \
    { -700, 28, 2, true }
#define SWITCHING(reach)                                                                           \
    { -(reach), reach, 3 }
#define WAVE                                                                                       \
    { -INFINITY, INFINITY, 2 }

static const zone zones[MRAC_OP_COUNT] = {[MRAC_OP_EXP] = GROWTH,
                                          [MRAC_OP_EXPM1] = GROWTH,
                                          [MRAC_OP_DIVIDE] = RATIO,
                                          [MRAC_OP_POWER] = {-28, 700, 2, true},
                                          [MRAC_OP_LOG] = RATIO,
                                          [MRAC_OP_LOG2] = RATIO,
                                          [MRAC_OP_LOG10] = RATIO,
                                          [MRAC_OP_TANH] = SWITCHING(6),
                                          [MRAC_OP_ERF] = SWITCHING(4),
                                          [MRAC_OP_SECH] = SWITCHING(12),
                                          [MRAC_OP_ATAN] = SWITCHING(6),
                                          [MRAC_OP_SIGMOID] = SWITCHING(12),
                                          [MRAC_OP_SOFTPLUS] = SWITCHING(12),
                                          [MRAC_OP_SIN] = WAVE,
                                          [MRAC_OP_COS] = WAVE,
                                          [MRAC_OP_TAN] = WAVE};

/* A constant positive power has no peak of its own. */
mrac_value mrac_resolution_source(mrac_value node) {
    if (zones[node->operation].width == 0)
        return NULL;
    mrac_value source = node->operands[node->count - 1];
    if (node->operation == MRAC_OP_POWER) {
        bool peaks = !source->numbers;
        for (size_t i = 0; !peaks && i < mrac_eq_size(source); i++)
            peaks = source->numbers[i] < 0;
        source = peaks ? node : NULL;
    }
    return source && source->varies ? source : NULL;
}

double mrac_resolution_sweep(mrac_value node, mrac_range range, double unknown) {
    const zone *own = &zones[node->operation];
    if (own->logarithmic) {
        range = mrac_range_abs(range);
        if (node->operation == MRAC_OP_POWER ? isinf(range.high) : range.low == 0)
            return unknown;
        range = (mrac_range){log(range.low), log(range.high)};
    }
    if (range.low == -INFINITY && range.high == INFINITY)
        return unknown;
    double high = range.high < own->high ? range.high : own->high;
    double sweep = (high - (range.low > own->low ? range.low : own->low)) / own->width;
    return isinf(sweep) && sweep > 0 ? unknown : sweep > 0 ? sweep : 0;
}
