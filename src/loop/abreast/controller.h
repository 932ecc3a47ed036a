/* The controller in the graph of a group of runs: its diagram, a network as Phi, and weights of the
 * gradient form. Projection is left out, so a run in which it would act must leave the group. */
#pragma once

#include "loop/abreast/parts.h"

/* An array among a run's states. */
typedef struct {
    size_t offset, rows, columns;
} mrac_state_part;

typedef struct {
    mrac_links *links;
    mrac_inlined *flow;
    mrac_value learning;
    /* The diagram's states, and then each column of the weights. Those that are held outside the
     * diagram have no rows. */
    size_t count;
    mrac_state_part *states;
    bool is_partial;  /* each run computes its own features, and keeps its own weights */
    mrac_value layer; /* of the network, or NULL */
    mrac_native activation;
} mrac_inlined_controller;

typedef struct {
    mrac_value t, measurement, command;
    mrac_value phi, products; /* for a partial controller, where its diagram reads them */
} mrac_controller_inputs;

typedef struct {
    const mrac_value *outputs; /* the diagram's */
    mrac_value *rates;         /* [count] each in the shape of its state */
    mrac_value energy;         /* |Phi|^2; NULL for a partial controller */
    mrac_value projection;     /* a level that is above 1 where projection may act */
} mrac_controller_point;

mrac_inlined_controller *mrac_inlined_controller_new(mrac_links *links, mrac_list *watched);

mrac_controller_point mrac_controller_at(mrac_inlined_controller *self, size_t point,
                                         const mrac_value *states, mrac_controller_inputs given);
