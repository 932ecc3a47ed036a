/* MATLAB's ranges and indices, which count from 1 and must be constants. */
#ifndef MRAC_EQUATIONS_INDEXING_H
#define MRAC_EQUATIONS_INDEXING_H

#include "equations/graph.h"

/* first:last or first:step:last */
mrac_value mrac_eq_range(mrac_graph *graph, mrac_value_list bounds);

/* name(i) or name(i, j), where `name` has the value `a`. A NULL index is a lone colon. */
mrac_value mrac_eq_index(mrac_graph *graph, const char *name, mrac_value a,
                         mrac_value_list indices);

#endif
