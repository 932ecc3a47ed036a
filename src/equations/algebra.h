/* Builds matrix products and solutions of linear equations. */
#pragma once

#include "equations/elementwise.h"
#include "equations/names.h"

/* a * b: the matrix product, or a multiple if either is a scalar. */
mrac_value mrac_eq_product(mrac_graph *graph, mrac_value a, mrac_value b);

/* a b' */
static inline mrac_value mrac_eq_outer(mrac_graph *graph, mrac_value a, mrac_value b) {
    return mrac_eq_product(graph, a, mrac_eq_transpose(graph, b));
}

/* a * b * ..., multiplied in the order that takes the least work. */
mrac_value mrac_eq_product_of(mrac_graph *graph, const mrac_value *factors, size_t count);

/* sum(a(:)) and a(:)' * b(:) */
mrac_value mrac_eq_total(mrac_graph *graph, mrac_value a);
mrac_value mrac_eq_dot(mrac_graph *graph, mrac_value a, mrac_value b);

static inline mrac_value mrac_eq_identity(mrac_graph *graph, size_t size) {
    return mrac_eq_diagonal(graph, mrac_eq_number(graph, 1), size);
}

/* a \ b, in the sense of least squares if `a` is tall. */
mrac_value mrac_eq_solve(mrac_graph *graph, mrac_value a, mrac_value b);

/* Both take a square matrix. */
mrac_value mrac_eq_inverse(mrac_graph *graph, mrac_value a);
mrac_value mrac_eq_determinant(mrac_graph *graph, mrac_value a);

/* ---- In least_squares.c, whose accuracy does not depend on the units of rows or columns ---- */

/* a \ b, for a tall `a`. */
mrac_value mrac_eq_least_squares(mrac_graph *graph, mrac_value a, mrac_value b);

/* MATLAB's pinv and null, of a finite matrix. Singular values up to `tolerance` count as 0. With
 * NaN, MATLAB's default applies, and a matrix whose rank then depends on its units is refused. */
mrac_matrix mrac_eq_pseudoinverse(mrac_graph *graph, mrac_matrix a, double tolerance);
mrac_matrix mrac_eq_null_space(mrac_graph *graph, mrac_matrix a, double tolerance);
