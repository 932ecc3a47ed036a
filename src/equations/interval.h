/* Interval arithmetic. Each result encloses every value that its operands can give, with its ends
 * moved outward by more than the rounding error of the C library. */
#ifndef MRAC_EQUATIONS_INTERVAL_H
#define MRAC_EQUATIONS_INTERVAL_H

#include "equations/operations.h"

typedef struct {
    double low, high; /* never NaN, but either may be infinite */
    bool maybe_nan;
} mrac_interval;

#define MRAC_ANYTHING ((mrac_interval){-INFINITY, INFINITY, true})

static inline mrac_interval mrac_interval_at(double value) {
    return isnan(value) ? MRAC_ANYTHING : (mrac_interval){value, value};
}

static inline bool mrac_interval_has(mrac_interval a, double value) {
    return a.low <= value && value <= a.high;
}

/* The least and the greatest absolute value. */
mrac_interval mrac_interval_abs(mrac_interval a);

mrac_interval mrac_interval_hull(mrac_interval a, mrac_interval b);
mrac_interval mrac_interval_add(mrac_interval a, mrac_interval b);
mrac_interval mrac_interval_subtract(mrac_interval a, mrac_interval b);
mrac_interval mrac_interval_multiply(mrac_interval a, mrac_interval b);
mrac_interval mrac_interval_square(mrac_interval a);
mrac_interval mrac_interval_divide(mrac_interval a, mrac_interval b);

/* Any elementwise operation. `x` has three entries, of which it reads those that it takes. */
mrac_interval mrac_interval_apply(mrac_operation operation, const mrac_interval *x);

#endif
