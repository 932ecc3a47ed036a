/* A dispersed parameter's distribution. */
#ifndef MRAC_SCENARIO_DISTRIBUTION_H
#define MRAC_SCENARIO_DISTRIBUTION_H

#include "scenario/node_value.h"

typedef struct {
    enum { MRAC_UNIFORM, MRAC_NORMAL, MRAC_LOGUNIFORM } kind;
    mrac_value a, b; /* the low and high ends, or the mean and the standard deviation */
} mrac_dispersion;

/* From a map such as {uniform: [1, 2]}. Numbers that are constants are checked. */
mrac_dispersion mrac_dispersion_read(mrac_graph *graph, const mrac_node *map, const char *path,
                                     const mrac_names *names);

/* The value below which the distribution has the share `level`. */
mrac_value mrac_dispersion_quantile(mrac_graph *graph, mrac_dispersion of, double level);

#endif
