/* Looks up what a scenario names. An unknown name is refused at `path`. */
#ifndef MRAC_SCENARIO_CATALOG_H
#define MRAC_SCENARIO_CATALOG_H

#include "scenario/tree.h"

const mrac_plant_type *mrac_find_plant(mrac_scope *scope, const mrac_catalog *catalog,
                                       const char *name, const char *path);
const mrac_activation_type *mrac_find_activation(mrac_scope *scope, const mrac_catalog *catalog,
                                                 const char *name, const char *path);
const mrac_feature_type *mrac_find_features(mrac_scope *scope, const mrac_catalog *catalog,
                                            const char *name, const char *path);

/* The built-in entries, each list ending with NULL. */
extern const mrac_plant_type *const mrac_built_in_plants[];
extern const mrac_activation_type *const mrac_built_in_activations[];
extern const mrac_feature_type *const mrac_built_in_features[];

#endif
