/* The derivative of each elementwise operation. */
#ifndef MRAC_EQUATIONS_SLOPES_H
#define MRAC_EQUATIONS_SLOPES_H

#include "equations/graph.h"

/* The derivative of each entry of `node` by that of its operand k, or NULL if it is zero. */
mrac_value mrac_eq_slope(mrac_graph *graph, mrac_value node, size_t k);

#endif
