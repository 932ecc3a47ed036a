/* The derivative of each operation by its operands, forward and backward. */
#pragma once

#include "equations/graph.h"

/* The rate of a node, from the `rates` of its operands. Throughout, NULL stands for zero. */
mrac_value mrac_eq_rate(mrac_graph *graph, mrac_value node, const mrac_value *rates);

/* What a node whose adjoint is g adds to that of its operand k, or NULL. It is no view or join. */
mrac_value mrac_eq_share_of_adjoint(mrac_graph *graph, mrac_value node, size_t k, mrac_value g);

/* A constant with the shape of `shape`, whose entry i is 1 and whose others are 0. */
mrac_value mrac_eq_unit(mrac_graph *graph, mrac_value shape, size_t i);

/* ---- In sides.c ----
 * The slopes of a whole expression on the two sides of a corner.
 *
 * derivative.h treats each corner by itself. That gives the mean of the expression's two slopes
 * only if no corner depends on another and nothing jumps: it gives sign(q)*abs(q) the slope 0 at 0.
 * Here the point moves off in a given direction, and every corner takes the branch that it then
 * enters. */

/* Whether derivative.h can miss the mean of f's two slopes by `by`. Unless `through_products` is
 * set, a kink that is reached from another only through a matrix product does not count. */
bool mrac_eq_has_coupled_corners(mrac_graph *graph, mrac_value f, mrac_value by,
                                 bool through_products);

/* The mean of f's two one-sided slopes as `by` moves along `direction`, which has its shape. */
mrac_value mrac_eq_mean_slope(mrac_graph *graph, mrac_value f, mrac_value by, mrac_value direction);

/* The mean of the two smooth pieces of f that lie along and against `direction`. */
mrac_value mrac_eq_mean_of_pieces(mrac_graph *graph, mrac_value f, mrac_value by,
                                  mrac_value direction);
