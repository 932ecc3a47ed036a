/* Whether two scenarios have the same features, so that weights for one are right for the other. */
#ifndef MRAC_APPROX_BASIS_MATCH_H
#define MRAC_APPROX_BASIS_MATCH_H

#include "approx/target.h"
#include "features/regressor.h"

typedef struct {
    const mrac_node *root;
    mrac_target space; /* its sizes and extent alone */
    mrac_regressor regressor;
} mrac_basis;

/* Refusals point into `root`. */
mrac_basis mrac_basis_read(mrac_scope *scope, const mrac_node *root, const mrac_catalog *catalog);

/* How `here` differs from `there`, or NULL. Blocks without a seed of their own take `seed`. */
const char *mrac_basis_difference(mrac_scope *scope, const mrac_basis *here,
                                  const mrac_basis *there, uint64_t seed);

#endif
