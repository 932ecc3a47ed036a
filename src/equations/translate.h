/* From a syntax tree to a value, looking up its names on the way. */
#ifndef MRAC_EQUATIONS_TRANSLATE_H
#define MRAC_EQUATIONS_TRANSLATE_H

#include "equations/names.h"
#include "equations/syntax.h"

/* Refusals point at graph->place. The result may be a diagonal matrix that is not formed in full.
 */
mrac_value mrac_eq_translate(mrac_graph *graph, const mrac_syntax *tree, const mrac_names *names);

/* The value that a name has, or NULL. */
mrac_value mrac_eq_find(mrac_graph *graph, const mrac_names *names, const char *name);

#endif
