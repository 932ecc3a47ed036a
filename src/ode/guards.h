/* What a system tells the integrator about the corners and the narrow features of its rates.
 *
 * It lists quantities that every evaluation computes. The first of them are the arguments of its
 * switches. A switch's thresholds divide its argument into branches, which have whole numbers, and
 * the rates are smooth on each branch. */
#ifndef MRAC_ODE_GUARDS_H
#define MRAC_ODE_GUARDS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* Both are NaN for a quantity that is NaN. */
typedef struct {
    double low, high;
} mrac_bounds;

/* Every number lies outside the first of these, and none outside the second. */
#define MRAC_NOWHERE ((mrac_bounds){INFINITY, -INFINITY})
#define MRAC_ANYWHERE ((mrac_bounds){-INFINITY, INFINITY})

typedef struct {
    size_t count; /* of quantities */
    size_t switch_count;
    const bool *jumps; /* [switch_count] a rate may jump there; otherwise it has only a kink */
    void *context;

    /* Writes the quantities [count] of the latest evaluation. */
    void (*read)(void *context, double *values);
    /* Some quantities are functions of the others. This replaces their bounds by ones that follow
     * from those of the others. It is NULL if there are none. */
    void (*enclose)(void *context, mrac_bounds *bounds);
    /* How far the quantities range, as a multiple of what one step can resolve. A range that
     * holds a pole, or is unbounded, counts as `unknown`. May be NULL. */
    double (*sweep)(void *context, const mrac_bounds *bounds, double unknown);

    double (*branch)(void *context, size_t index, double argument);
    /* The threshold between a branch and the next one up. It may be infinite. */
    double (*threshold)(void *context, size_t index, double branch);
    /* Holds a switch on a branch, whose rates then continue smoothly past its thresholds. A
     * fraction blends two branches, and NaN lets the switch follow its argument. */
    void (*hold)(void *context, size_t index, double branch);
} mrac_guards;

static inline bool mrac_is_outside(double value, mrac_bounds bounds) {
    return value < bounds.low || value > bounds.high;
}

static inline bool mrac_reaches_outside(mrac_bounds inner, mrac_bounds outer) {
    return inner.low < outer.low || inner.high > outer.high;
}

#endif
