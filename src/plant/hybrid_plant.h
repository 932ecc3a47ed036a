/* A C plant with events (mrac_hybrid_plant), such as an FMU. The scenario chooses some of its
 * states and inputs by name. The other states are hidden, and the other inputs keep their first
 * values. */
#pragma once

#include "plant/plant_graph.h"

/* One draw of such a plant. It is the context of every workspace that calls the plant. */
typedef struct mrac_hybrid {
    const mrac_plant_source *source;
    void *settings;
    mrac_plant_point at; /* as of the latest evaluation, in the plant's own order */
    double *x0;          /* [all states] x and then the hidden ones */
    bool *positive;      /* [indicators] after the last event */
    double *direction;   /* [all states + all inputs] zeros, but for one entry during a call */
    bool wants_event, in_run;
    const double *trim; /* in a run: [states], or NULL */
} mrac_hybrid;

/* Replaces source->type by one with only the chosen states and inputs. */
void mrac_hybrid_choose(mrac_scope *scope, mrac_plant_source *source);

/* Sets F, `block` and `hidden`. The block's names are the hidden states and the variables. */
void mrac_hybrid_build(mrac_plant_graph *plant);

/* Reads plant.parameters, and starts the plant with them. */
mrac_hybrid *mrac_hybrid_new(mrac_scope *scope, const mrac_plant_source *source,
                             mrac_symbols *symbols);

/* For the design: restarts the plant in the mode that suits a point [x; hidden states; u]. */
void mrac_hybrid_settle(mrac_scope *scope, mrac_hybrid *self, const double *point);

/* ---- In a run, whose z starts with all the states. The last four apply to the latest evaluation
 * of the rates. ---- */

void mrac_hybrid_start(mrac_hybrid *self, double *z, const double *trim);

/* Tells the plant of an accepted step. Returns whether it asks for an event, or has failed. */
bool mrac_hybrid_accept_step(mrac_hybrid *self);

const double *mrac_hybrid_indicators(mrac_hybrid *self);
bool mrac_hybrid_has_event(mrac_hybrid *self, double resolution);

/* Writes the states that jump to z. */
void mrac_hybrid_pass_event(mrac_hybrid *self, double resolution, double *z);
