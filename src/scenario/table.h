/* Tables of numbers, as instruments, spreadsheets and scripts save them. */
#pragma once

#include "scenario/node_value.h"

/* Every column of numbers in CSV `text`, as a matrix in MATLAB's form with every digit kept:
 * "1 2;3 4;". The title, the header, pandas' index and labels on either side are left out.
 * Other columns that cannot be read keep their places, as node_value.h describes.
 * `file` names the text in refusals, which point at `path`. */
const char *mrac_table_matrix(mrac_scope *scope, const char *text, size_t length, const char *file,
                              const char *path);

/* The rows of time and value, in the same form. `signal` is the map of a table signal. Its keys
 * choose the columns, and its time_scale and time_offset are rewritten to suit these rows. */
const char *mrac_table_points(mrac_scope *scope, const char *text, size_t length, const char *file,
                              const char *path, mrac_node *signal);

/* Replaces each {file: NAME} in the map at `path` by the file's numbers. `root` is scope->root. */
void mrac_inline_parameters(mrac_scope *scope, mrac_node *root, const char *path);

/* Does that for the parameters of the scenario, its plant and its law. Also replaces the `file` of
 * each table signal, and the keys that choose columns, by its `points`. */
void mrac_inline_tables(mrac_scope *scope, mrac_node *root);
