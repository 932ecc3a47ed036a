/* From a syntax tree to a value, looking up its names on the way. */
#pragma once

#include "equations/names.h"
#include "equations/syntax.h"

/* Refusals point at graph->place. The result may be a diagonal that is not formed in full. */
mrac_value mrac_eq_translate(mrac_graph *graph, const mrac_syntax *tree, const mrac_names *names);

/* The value that a name has, or NULL. */
mrac_value mrac_eq_find(mrac_graph *graph, const mrac_names *names, const char *name);

/* Whether a name is that of a built-in function, or of a layer's. */
bool mrac_eq_is_function(mrac_graph *graph, const mrac_names *names, const char *name);

/* The indices in name(...), where that name has the value `a`. A lone colon is NULL. */
mrac_value_list mrac_eq_indices(mrac_graph *graph, const mrac_syntax *tree, const mrac_names *names,
                                mrac_value a);

/* Adds one to graph->depth, within its limit. The caller takes it off again. */
void mrac_eq_descend(mrac_graph *graph);

/* ---- What the operators and brackets of a syntax tree do to values, in operators.c ---- */

/* The value of a chain, given those of its children. It overwrites them. */
mrac_value mrac_eq_chain(mrac_graph *graph, const mrac_syntax *chain, mrac_value *children);

/* The value of a matrix, given those of its children. */
mrac_value mrac_eq_brackets(mrac_graph *graph, const mrac_syntax *matrix,
                            const mrac_value *children);

/* The value of a list of rows of plain numbers, such as [[0, 1], [2, 3]], made without a node for
 * each row. NULL for any other tree. */
mrac_value mrac_eq_listed_rows(mrac_graph *graph, const mrac_syntax *tree);
