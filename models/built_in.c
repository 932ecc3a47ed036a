/* The plants that `plant.model` knows without a plug-in. */
#include <mrac/plugin.h>

const mrac_plant_type *const mrac_built_in_plants[] = {NULL};
