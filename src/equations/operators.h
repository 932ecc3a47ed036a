/* What the operators and brackets of a syntax tree do to values. */
#ifndef MRAC_EQUATIONS_OPERATORS_H
#define MRAC_EQUATIONS_OPERATORS_H

#include "equations/syntax.h"

/* The value of a chain, given those of its children. It overwrites them. */
mrac_value mrac_eq_chain(mrac_graph *graph, const mrac_syntax *chain, mrac_value *children);

/* The value of a matrix, given those of its children. */
mrac_value mrac_eq_brackets(mrac_graph *graph, const mrac_syntax *matrix,
                            const mrac_value *children);

/* The value of a list of rows of plain numbers, such as [[0, 1], [2, 3]], made without a node for
 * each row. NULL for any other tree. */
mrac_value mrac_eq_listed_rows(mrac_graph *graph, const mrac_syntax *tree);

#endif
