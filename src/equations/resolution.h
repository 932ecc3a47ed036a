/* Some functions do all that they do within a narrow range of their argument, so a solver's step
 * can pass over it unseen. This says how far each one's argument may move in one step. */
#ifndef MRAC_EQUATIONS_RESOLUTION_H
#define MRAC_EQUATIONS_RESOLUTION_H

#include "equations/interval.h"
#include "equations/value.h"

/* The value whose range matters to a node: an operand, or the node itself. NULL if none does. */
mrac_value mrac_resolution_source(mrac_value node);

/* That range, as a multiple of what one step may cover. It is `unknown` for a range that holds a
 * pole or is unbounded. */
double mrac_resolution_sweep(mrac_value node, mrac_range range, double unknown);

#endif
