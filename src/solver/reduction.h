/* The same loop with its wide network replaced by that network's subspace. A run that leaves the
 * subspace's ball, or whose draw fails the subspace's test, is solved in full instead. */
#ifndef MRAC_SOLVER_REDUCTION_H
#define MRAC_SOLVER_REDUCTION_H

#include "control/loop.h"
#include "features/subspace.h"

typedef struct {
    const mrac_design *full;
    mrac_design design; /* a copy, with another stack */
    mrac_subspace *subspace;
    double *column; /* [full padded] scratch */
} mrac_reduction;

/* NULL where it does not apply, or would not pay. */
mrac_reduction *mrac_reduction_new(mrac_scope *scope, const mrac_loop *full);

/* A column of weights in the full design's layout. It is valid until the next call. */
const double *mrac_reduction_expand(const mrac_reduction *reduction, const double *theta);

#endif
