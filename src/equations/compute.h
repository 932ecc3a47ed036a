/* The numbers of one node from those of its operands, to fold constants and to run programs. */
#pragma once

#include "equations/interval.h"
#include "equations/value.h"

/* The numbers that `out` must have room for: the node's entries, and then its scratch space. */
size_t mrac_eq_room(mrac_value node);

/* About how many arithmetic operations it takes. */
double mrac_eq_cost(mrac_value node);

/* For any node but a constant, an input, a draw, a diagonal or a call. */
void mrac_eq_compute(mrac_value node, const double *const *operands, double *out);

/* An elementwise node's operation on arrays of any size. Bit k of `scalars` marks an operand that
 * is one number for all entries. */
void mrac_eq_compute_each(mrac_value node, const double *const *x, unsigned scalars, double *out,
                          size_t size);

/* mrac_eq_compute on intervals, in box.c. It also takes a call, whose result may be anything. */
void mrac_eq_enclose(mrac_value node, const mrac_range *const *operands, mrac_range *out);
