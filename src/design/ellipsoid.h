/* The largest ellipsoid in the unit ball that the limiter can keep invariant. */
#ifndef MRAC_DESIGN_ELLIPSOID_H
#define MRAC_DESIGN_ELLIPSOID_H

#include "base/matrix.h"

/* X of the largest determinant with X <= I and A X + X A' <= G, for a Hurwitz A and G >= 0.
 * It has no rows if not even a feasible X can be found. */
mrac_matrix mrac_largest_ellipsoid(mrac_scope *scope, mrac_matrix A, mrac_matrix G);

#endif
