/* Matrices as people type them: lists of rows, or MATLAB's form. */
#ifndef MRAC_SCENARIO_MATRIX_TEXT_H
#define MRAC_SCENARIO_MATRIX_TEXT_H

#include "scenario/tree.h"

/* The text of each entry, row-major. */
typedef struct {
    size_t rows, columns;
    const char **entries;
} mrac_cells;

/* Splits "[0 1; -4 -2.8]". As in MATLAB, "a -b" is two entries, and "a - b" and "a-b" are one. */
mrac_cells mrac_split_matrix(mrac_scope *scope, const char *text, const char *path);

/* The same for any node: YAML has cut an unquoted matrix at its commas. */
mrac_cells mrac_node_cells(mrac_scope *scope, const mrac_node *node, const char *path);

#endif
