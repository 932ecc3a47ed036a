/* The component that runs a law written in equations. Its settings are a mrac_law_graph. */
#ifndef MRAC_COMPONENTS_EQUATION_LAW_H
#define MRAC_COMPONENTS_EQUATION_LAW_H

#include "base/random.h"
#include "components/law_graph.h"

extern const mrac_component_type mrac_equation_law;

/* The stream of rand and randn in its first values. */
static inline uint64_t mrac_law_stream(uint64_t seed) {
    return mrac_stream(seed, "adaptation");
}

#endif
