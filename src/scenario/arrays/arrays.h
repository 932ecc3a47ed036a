/* Arrays in the binary files of MATLAB, NumPy and HDF5. They are copied into the scenario as text,
 * so that its stored form needs no other file. */
#pragma once

#include "scenario/tree.h"

/* Whether the name of a file ends as one of those does. */
bool mrac_is_array_file(const char *file);

/* Replaces the node at `path`, which is {file: FILE, name: NAME} or the file alone, by the array's
 * numbers, or by {struct: ...}. */
void mrac_inline_array(mrac_scope *scope, mrac_node *node, const char *path);

enum { MRAC_MAX_ARRAY_RANK = 32 };

typedef struct {
    const char *name;
    size_t rank, shape[MRAC_MAX_ARRAY_RANK];
    bool column_major;
    mrac_number_type type;
    const void *data;
} mrac_stored_array;

/* Its numbers in MATLAB's form, with every digit. An array with one axis is a column. */
mrac_node *mrac_array_node(mrac_scope *scope, const mrac_stored_array *array);
