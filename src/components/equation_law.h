/* The component that runs a law written in equations. Its settings are a mrac_law_graph. */
#ifndef MRAC_COMPONENTS_EQUATION_LAW_H
#define MRAC_COMPONENTS_EQUATION_LAW_H

#include "components/law_graph.h"

extern const mrac_component_type mrac_equation_law;

#endif
