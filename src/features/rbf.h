/* The block of radial basis functions, as it was drawn for a run. */
#ifndef MRAC_FEATURES_RBF_H
#define MRAC_FEATURES_RBF_H

#include "base/matrix.h"
#include "features/blocks.h"

/* Feature j is exp(-|(x - centres_j) / widths|^2 / 2), over the states that it sees. */
typedef struct {
    mrac_inputs seen;
    double *widths;      /* [seen.count] */
    mrac_matrix centres; /* [features, seen.count] */
} mrac_gaussians;

/* `state` is one thread's state of the block. */
mrac_gaussians mrac_rbf_export(mrac_scope *scope, const void *state);

#endif
