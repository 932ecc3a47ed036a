/* Tables of time and value, as spreadsheets and scripts save them. */
#ifndef MRAC_SCENARIO_TABLE_H
#define MRAC_SCENARIO_TABLE_H

#include "scenario/tree.h"

/* The rows of CSV `text` as a matrix in MATLAB's form, with every digit kept.
 * `file` names the text in refusals, which point at `path`. */
const char *mrac_table_points(mrac_scope *scope, const char *text, size_t length, const char *file,
                              const char *path);

/* Replaces the `file` of each table signal by its `points`. */
void mrac_inline_tables(mrac_scope *scope, mrac_node *root);

#endif
