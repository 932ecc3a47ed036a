/* The box that turns x and r into Phi. */
#ifndef MRAC_COMPONENTS_FEATURE_MAP_H
#define MRAC_COMPONENTS_FEATURE_MAP_H

#include "components/component.h"
#include "features/regressor.h"

/* Its settings are one thread's mrac_features, already drawn for the run. */
extern const mrac_component_type mrac_feature_map;

#endif
