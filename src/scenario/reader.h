/* Fills structs from the tree as tables of keys describe them. */
#pragma once

#include "scenario/symbols.h"

/* Checks the keys of `map`, which may be NULL, and reads their values into `out`. */
void mrac_read_map(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *map, const char *path,
                   const mrac_key *keys, void *out);

/* The same without mrac_check_keys. */
void mrac_read_values(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *map,
                      const char *path, const mrac_key *keys, void *out);

/* Reads the one key called `name`. */
void mrac_read_key(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *map, const char *path,
                   const mrac_key *keys, const char *name, void *out);

double mrac_read_number(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *node,
                        const char *path);

/* ---- In lookup.c ---- */

/* The index of `name` among `names`, in any letter case and with - or a space for _.
 * An unknown one is refused as an unknown `what`. */
size_t mrac_choose(mrac_scope *scope, const char *name, const char *const *names, size_t count,
                   const char *what, const char *path);

/* Refuses a key of `map` that is repeated, or is in neither table. Any of the three may be NULL. */
void mrac_check_keys(mrac_scope *scope, const mrac_node *map, const char *path,
                     const mrac_key *keys, const mrac_key *more_keys);

/* ---- In shapes.c ----
 * Gives typed matrices and lists the shape that the plant calls for. An absent matrix gives zeros.
 */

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
