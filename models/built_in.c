/* The plants that `plant.model` knows without a plug-in. */
#include <mrac/plugin.h>

extern const mrac_plant_type mrac_wing_rock, mrac_delta_wing, mrac_short_period,
    mrac_lateral_aircraft, mrac_helicopter;

const mrac_plant_type *const mrac_built_in_plants[] = {&mrac_wing_rock,    &mrac_delta_wing,
                                                       &mrac_short_period, &mrac_lateral_aircraft,
                                                       &mrac_helicopter,   NULL};
