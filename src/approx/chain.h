/* The part of Theorem 3 that no seed changes: the base approximation, lambda and the bounds. */
#ifndef MRAC_APPROX_CHAIN_H
#define MRAC_APPROX_CHAIN_H

#include "approx/method.h"
#include "approx/theorems.h"

typedef struct {
    mrac_layer base;
    double *base_values; /* [inner test points] */
    mrac_premises premises;
    double lambda;
    double log_bound, log_coefficient_bound; /* of Theorem 3, at the network's width */
} mrac_chain;

/* Also adds the constants under theory/. */
mrac_chain *mrac_chain_new(mrac_scope *scope, mrac_approx *approx);

#endif
