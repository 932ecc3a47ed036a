/* The ranges of one node's entries from those of its operands: compute.h, on intervals. */
#ifndef MRAC_EQUATIONS_ENCLOSE_H
#define MRAC_EQUATIONS_ENCLOSE_H

#include "equations/interval.h"
#include "equations/value.h"

/* For any node that has operands or is a call. `out` has mrac_eq_room(node) entries. */
void mrac_eq_enclose(mrac_value node, const mrac_range *const *operands, mrac_range *out);

#endif
