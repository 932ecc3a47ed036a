/* Builds elementwise values. A scalar combines with any shape, and other shapes must be equal. */
#pragma once

#include "equations/layout.h"
#include "equations/program.h"

mrac_value mrac_eq_unary(mrac_graph *graph, mrac_operation operation, mrac_value a);
mrac_value mrac_eq_binary(mrac_graph *graph, mrac_operation operation, mrac_value a, mrac_value b);

mrac_value mrac_eq_negate(mrac_graph *graph, mrac_value a);
mrac_value mrac_eq_add(mrac_graph *graph, mrac_value a, mrac_value b);
mrac_value mrac_eq_subtract(mrac_graph *graph, mrac_value a, mrac_value b);
mrac_value mrac_eq_times(mrac_graph *graph, mrac_value a, mrac_value b);
mrac_value mrac_eq_divide(mrac_graph *graph, mrac_value a, mrac_value b);

/* factor a + offset */
mrac_value mrac_eq_affine(mrac_graph *graph, double factor, mrac_value a, double offset);

/* 1 where `a` is not zero, and 0 where it is; and the opposite. */
mrac_value mrac_eq_truth(mrac_graph *graph, mrac_value a);
mrac_value mrac_eq_not(mrac_graph *graph, mrac_value a);

/* condition ? taken : other */
mrac_value mrac_eq_select(mrac_graph *graph, mrac_value condition, mrac_value taken,
                          mrac_value other);

/* Any elementwise operation on its `count` operands. */
mrac_value mrac_eq_apply(mrac_graph *graph, mrac_operation operation, const mrac_value *operands,
                         size_t count);

/* The result [rows, columns] of a caller's C function. It is taken to vary within a run. */
mrac_value mrac_eq_call(mrac_graph *graph, const mrac_native *native, size_t rows, size_t columns,
                        const mrac_value *arguments, size_t count);

/* ---- In unit_vectors.c ----
 * Papers write a relay as s/|s|, or as s/||s|| for a vector. That is a jump which no operation
 * shows, and it is 0/0 just where the motion slides. */

/* k s/|s| or k |s|/s as k sign(s), on which the solver slides exactly. NULL for any other a/b. */
mrac_value mrac_eq_quotient_as_sign(mrac_graph *graph, mrac_value a, mrac_value b);

/* For the compiler: gives a floor to each norm that something is still divided by. The solver may
 * raise it from 0, which puts a thin boundary layer around the point where the norm vanishes. */
void mrac_place_floors(mrac_graph *graph, mrac_program *program);
