/* What a scenario's `units`, `outputs`, `metrics` and `requirements` say, as far as figures and
 * tables need it. Only the plain forms are recognised; the run itself takes any expression. */
#ifndef MRAC_ANALYSIS_DEFINITIONS_H
#define MRAC_ANALYSIS_DEFINITIONS_H

#include "scenario/tree.h"
#include <mrac/statistics.h>

/* "NAME=UNIT" for each entry of `units`, and for each metric whose unit follows from those. */
mrac_texts mrac_units_list(mrac_scope *scope, const mrac_node *root);

mrac_texts mrac_outputs_list(mrac_scope *scope, const mrac_node *root);

/* How a requirement orders its runs: by `sense` times the metric, the worst being the highest. */
typedef struct {
    const char *metric; /* NULL if the condition is not a bound on one */
    int sense;
} mrac_ordering;

/* Fills in the condition and the limits of the requirement of that name in scope->root. */
mrac_ordering mrac_requirement_read(mrac_scope *scope, mrac_requirement *requirement);

#endif
