/* Derivatives and substitution, both of which build new values from old ones.
 * Here each kink takes the mean of its own two slopes and each jump takes 0; sides.c has the slopes
 * of a whole expression. A caller's C function is differentiated by central differences, unless it
 * knows its own slope. */
#pragma once

#include "equations/graph.h"

/* The derivative of the sum of seed .* f by `by`, with `seed` held fixed, shaped like `by`.
 * `by` is an input, or is made of entries of inputs. */
mrac_value mrac_eq_gradient(mrac_graph *graph, mrac_value f, mrac_value by, mrac_value seed);

/* Entry (i, j) is the derivative of entry i of f by entry j of `by`. It takes one backward pass for
 * each entry of f, so it is for hundreds of entries, not thousands. */
mrac_value mrac_eq_jacobian(mrac_graph *graph, mrac_value f, mrac_value by);

/* Whether the value is built from the inputs with the bits `uses` by linear operations alone. Its
 * coefficients may be any function of the other inputs. A constant derivative does not show this,
 * since the derivative of a jump is 0. */
bool mrac_eq_is_affine(mrac_graph *graph, mrac_value value, unsigned uses);

/* ---- In lower.c ---- */

/* f with each of `inputs` replaced by a value of the same shape. With constants for all of its
 * inputs, and no calls or draws, the result is a constant. */
mrac_value mrac_eq_substitute(mrac_graph *graph, mrac_value f, const mrac_value *inputs,
                              const mrac_value *replacements, size_t count);

/* A node like `node` with other operands, simplified anew. */
mrac_value mrac_eq_rebuild(mrac_graph *graph, mrac_value node, const mrac_value *operands);

/* ---- der(z), the derivative by time through the inputs' rates, in derivative_functions.c ---- */

/* The rate of an input, or NULL if it is not one of the owner's. It may refuse the input. */
typedef mrac_value mrac_rate_finder(mrac_graph *graph, void *owner, mrac_value input);

/* Each block of equations adds itself for its states, and each diagram for its signals. */
void mrac_eq_add_rates(mrac_graph *graph, mrac_rate_finder *find, void *owner);

/* It has the shape of `value`, and a jump adds nothing to it. Refusals point at graph->place. */
mrac_value mrac_eq_der(mrac_graph *graph, mrac_value value);
