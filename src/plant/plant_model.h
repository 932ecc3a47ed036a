/* A plant as it is read once for a case. All threads share it, read-only. */
#pragma once

#include "design/trim.h"
#include "plant/hybrid_plant.h"
#include "plant/plant.h"

struct mrac_plant_model {
    mrac_plant_source source;
    mrac_plant_graph *graph;
    mrac_trim trim;     /* where a plant of the general form is linearised */
    mrac_plant undrawn; /* what all draws share; it has programs, but no workspaces */

    /* A, B, Bc, x0 and then the graph's checks; NULL if no dispersed parameter reaches them. */
    const mrac_program *fixed;
    /* For the general form. The last two are NULL without hidden states or difference equations.
     * Their first output is for the hidden states, and their second the delays, or the next x. */
    const mrac_program *rate, *first_values, *next_values;
};

/* The plant in a new graph, on which the caller may build. It is for use once for a case. */
mrac_plant_graph *mrac_plant_graph_new(mrac_scope *scope, const mrac_plant *plant);

/* A workspace for a program of such a graph, with the parameters that `symbols` has drawn. */
mrac_workspace *mrac_plant_workspace(mrac_scope *scope, const mrac_plant_graph *graph,
                                     const mrac_program *program, mrac_symbols *symbols);

/* Runs a program whose values have been through mrac_plant_in_loop. The plant's component must have
 * given its outputs. */
static inline void mrac_plant_run(const mrac_plant_graph *graph, mrac_workspace *work,
                                  const mrac_plant *drawn, const mrac_wires *wires) {
    work->context = drawn->context;
    mrac_workspace_set(work, graph->t, &wires->t);
    mrac_workspace_set(work, graph->x, wires->x);
    mrac_workspace_set(work, graph->u, wires->u_actual);
    mrac_workspace_set(work, graph->disturbance, wires->disturbance);
    mrac_plant_set_hidden(graph, work, drawn->hidden);
    mrac_workspace_run(work, 0);
}

/* The path at which to blame a key's value in a run. */
static inline const char *mrac_plant_path(mrac_plant_key key) {
    return key.node && !key.in_model ? key.path : "plant.model";
}

/* NULL for a plant of another kind. */
static inline mrac_hybrid *mrac_plant_hybrid(const mrac_plant *drawn) {
    return drawn->model->source.whole ? drawn->context : NULL;
}

/* ---- In plant_design.c. Parameters are at their medians, and t is 0. ---- */

/* Fills `trim`, and the A and B of `undrawn`. */
void mrac_plant_design(mrac_scope *scope, mrac_plant_model *model);

/* The derivative by x, as the hidden states settle, of a column that is built on the graph's names.
 * It is taken at the trim, or else at x = 0 and u = 0, and `values` receives the column there. */
mrac_matrix mrac_plant_linearise(mrac_scope *scope, const mrac_plant_model *model,
                                 const mrac_plant_graph *graph, mrac_value column,
                                 mrac_matrix values);

/* Whether the rate in the loop of one state is exactly that row of A x. */
bool mrac_plant_is_linear(const mrac_plant_model *model, mrac_value rate, size_t row);
