/* Looks up what a scenario names. An unknown name is refused at `path`. */
#ifndef MRAC_SCENARIO_CATALOG_H
#define MRAC_SCENARIO_CATALOG_H

#include "scenario/tree.h"

struct mrac_catalog {
    mrac_scope scope;
    mrac_plugin entries;
    const char *digest;
};

const mrac_activation_type *mrac_find_activation(mrac_scope *scope, const mrac_catalog *catalog,
                                                 const char *name, const char *path);
const mrac_feature_type *mrac_find_features(mrac_scope *scope, const mrac_catalog *catalog,
                                            const char *name, const char *path);

/* Every kind of entry starts with its name, so these serve each list. A list may be NULL. */
const void *mrac_entry_at(const void *list, size_t index);
const char *mrac_entry_name(const void *list, size_t index);
size_t mrac_entry_count(const void *list);

#endif
