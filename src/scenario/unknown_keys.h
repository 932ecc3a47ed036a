/* Refuses keys that are unknown or repeated, and says what was probably meant. */
#ifndef MRAC_SCENARIO_UNKNOWN_KEYS_H
#define MRAC_SCENARIO_UNKNOWN_KEYS_H

#include "scenario/tree.h"

/* The keys of `map` may come from two tables. Any of the three may be NULL. */
void mrac_check_keys(mrac_scope *scope, const mrac_node *map, const char *path,
                     const mrac_key *keys, const mrac_key *more_keys);

#endif
