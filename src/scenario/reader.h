/* Fills structs from the tree as tables of keys describe them. */
#ifndef MRAC_SCENARIO_READER_H
#define MRAC_SCENARIO_READER_H

#include "scenario/shapes.h"
#include "scenario/symbols.h"
#include "scenario/unknown_keys.h"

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

/* The index of `name` among `names`, in any letter case and with - or a space for _.
 * An unknown one is refused as an unknown `what`. */
size_t mrac_choose(mrac_scope *scope, const char *name, const char *const *names, size_t count,
                   const char *what, const char *path);

#endif
