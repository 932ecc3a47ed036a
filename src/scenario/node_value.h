/* Reads the nodes of a scenario with the equation language. */
#pragma once

#include "equations/read.h"
#include "scenario/tree.h"

/* A text that was typed at `path` of `root`, which is scope->root or the tree of another file. Its
 * refusals give that file and line, and within a `|` block the line of the statement. */
mrac_source mrac_source_at(const mrac_node *root, const char *path, const char *text);

/* The text of a matrix. YAML has cut one without quotes at its commas, and this joins it again. */
mrac_source mrac_matrix_source(mrac_scope *scope, const mrac_node *root, const mrac_node *node,
                               const char *path);

/* The value of a parameter or its like: an expression, a matrix, or a flat list, which is a column.
 * `node` is at `path` of `root`. */
mrac_value mrac_node_value(mrac_graph *graph, const mrac_node *root, const mrac_node *node,
                           const char *path, const mrac_names *names);

/* Refuses a value that is not constant, or has an entry that is not finite. */
void mrac_check_constant(mrac_scope *scope, mrac_source source, mrac_value value);

/* A matrix from a file may have columns that cannot be read. They keep their places, so that the
 * others keep their numbers. Its text has ones there, and ends with a line for each: this opening,
 * the column's number, a colon and the problem. */
#define MRAC_UNREADABLE "% unreadable column "

/* `value` was read from a parameter's node. The result refuses any use of those columns. */
mrac_value mrac_apply_unreadable_notes(mrac_graph *graph, const mrac_node *node, mrac_value value);
