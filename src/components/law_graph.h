/* A law in equations, built into a graph and compiled once for a case. */
#ifndef MRAC_COMPONENTS_LAW_GRAPH_H
#define MRAC_COMPONENTS_LAW_GRAPH_H

#include "components/law_names.h"
#include "components/law_text.h"
#include "equations/block.h"

/* The stages of the program `flow`. Only the second may depend on u_applied. */
enum { MRAC_LAW_OUTPUT_STAGE, MRAC_LAW_RATE_STAGE };

/* The settings of mrac_equation_law. The graph's inputs are `signals` and the states. Everything
 * else is a constant, or a call of law_functions.h. */
typedef struct {
    mrac_law_text text;
    const char *path;            /* of the law in the scenario */
    const mrac_equations *block; /* with the graph and the states */
    const mrac_value *signals;   /* [MRAC_LAW_SIGNALS] the inputs; NULL or constant if not needed */
    mrac_value output;           /* [inputs] u if `defines_u`, and otherwise f_hat */
    bool defines_u;
    bool *projected; /* [states] its columns are clipped after each fixed step and each update */
    unsigned uses;   /* the MRAC_LAW_USES bits of all that it computes */
    mrac_texts names_used; /* of law_names.h */

    /* Output i of each belongs to state i, and is the number 0 if that has no such equation. The
     * law's output is the last of `flow`. */
    const mrac_program *first_values, *flow, *updates;
} mrac_law_graph;

/* Builds it in `graph`, which is new. Also sets the traits in *setup, from what the law really
 * uses. */
mrac_law_graph *mrac_law_graph_new(mrac_graph *graph, const mrac_law_text *text,
                                   mrac_symbols *symbols, mrac_setup *setup);

#endif
