/* Gives typed matrices and lists the shape that the plant calls for. An absent matrix gives zeros.
 */
#ifndef MRAC_SCENARIO_SHAPES_H
#define MRAC_SCENARIO_SHAPES_H

#include "scenario/tree.h"

/* A flat list stands for the one row or column that fits, and a lone 0 for all zeros. */
mrac_matrix mrac_as_matrix(mrac_scope *scope, mrac_matrix given, size_t rows, size_t columns,
                           const char *path);

/* The columns of a matrix that is known to have `rows` rows. */
size_t mrac_columns_given(mrac_scope *scope, mrac_matrix given, size_t rows, const char *path);

/* A list of `count`, or one number for all. */
double *mrac_as_each(mrac_scope *scope, mrac_matrix given, size_t count, const char *path);

/* A square matrix, its diagonal, or one number for that multiple of I. */
mrac_matrix mrac_as_square(mrac_scope *scope, mrac_matrix given, size_t size, const char *path);

/* The same, refused unless it is symmetric and positive definite. */
mrac_matrix mrac_as_definite(mrac_scope *scope, mrac_matrix given, size_t size, const char *path);

/* `count` expressions, or none. One text may also give them all, as -K*x does, and if `spread` is
 * set one scalar may stand for each. A lone 0 always may. Then every item is that same text, and it
 * starts with a square bracket unless a scalar may stand for each. */
mrac_texts mrac_as_expressions(mrac_scope *scope, mrac_texts given, size_t count, bool spread,
                               const char *path);

#endif
