/* A plant as values of a graph, in which the dispersed parameters are fixed inputs. */
#pragma once

#include "equations/equations.h"
#include "plant/plant_source.h"
#include "scenario/dispersions.h"
#include "scenario/expression.h"
#include "scenario/model_parameters.h"

/* The `uses` of the plant's input and of its hidden states, beside those of t and x. */
enum { MRAC_USES_INPUT = 4, MRAC_USES_HIDDEN = 8 };
#define MRAC_USES_T_X_U (MRAC_USES_TIME | MRAC_USES_STATE | MRAC_USES_INPUT)

/* The names that a text sees, in three layers from front to back. What is typed in the scenario
 * sees the scenario's parameters and then the model's. A model's file sees its own names alone. */
typedef struct {
    mrac_scenario_names *own; /* t, x, the states, and the scenario's parameters */
    mrac_names parameters, inputs;
    mrac_value u; /* NULL while a text may not use it */
} mrac_plant_view;

typedef struct {
    mrac_graph *graph;
    const mrac_plant_source *source;
    mrac_scenario_names *scenario;     /* for the functions of scenario/dispersions.h */
    mrac_model_parameters *parameters; /* the model's */
    mrac_plant_view views[2];          /* indexed by a key's `in_model` */
    /* For further expressions: t, x, u, the states, the inputs, the scenario's and the model's
     * parameters, and the definitions and hidden states of the equations. */
    mrac_names names;
    const mrac_names *loop_signals; /* see mrac_plant_loop_names */

    size_t states, inputs, hidden; /* `hidden` counts entries */
    mrac_value t, x, u;
    mrac_value disturbance; /* [inputs] added to f */

    /* What a C plant gives of these is nominal here, and its f and d are 0. */
    mrac_value A, B; /* NULL where the equations' linearisation is to give them */
    mrac_value Bc;   /* may be NULL */
    mrac_value x0, effectiveness, f, d; /* columns */

    mrac_value F; /* dx/dt at true values; NULL for the form A x + B u */
    /* NULL unless an entry of x has a difference equation. Its row of F is then (next - x)/T. */
    mrac_value next;
    bool *steps;                 /* [states] which entries have one */
    bool is_discrete;            /* all do */
    bool remembers;              /* it has a delay or a difference equation */
    const mrac_equations *block; /* has no states unless there are equations */
    mrac_value trim_x, trim_u;   /* first as typed, and then as solved for; NULL without a trim */
} mrac_plant_graph;

mrac_plant_graph *mrac_plant_graph_build(mrac_scope *scope, const mrac_plant_source *source);

/* The names stand for true values, and u for what F receives. This turns a value built on them into
 * one of the loop's own signals: x as a deviation from the trim, and u as the actuator gives it. */
mrac_value mrac_plant_in_loop(const mrac_plant_graph *plant, mrac_value value);

/* ---- In plant_names.c ---- */

/* Builds the model's parameters, with the scenario's dispersed ones as fixed inputs. */
void mrac_plant_start_names(mrac_plant_graph *plant);

/* What `states: [a, b]` lists. For `states: 2` there is only the count. */
mrac_texts mrac_plant_listed(mrac_scope *scope, mrac_plant_key key);

/* Gives the symbols of both views the names of the states and inputs, unless they have them. */
void mrac_plant_name_variables(mrac_plant_graph *plant);

/* The names of one view. Of t, x and u, a text may use those whose bits are in `uses`. */
mrac_scenario_names *mrac_plant_names(mrac_plant_graph *plant, bool in_model, unsigned uses);

/* Sets `names`, once all else is built. */
void mrac_plant_finish_names(mrac_plant_graph *plant);

/* `names` for values in the loop: x and u are as the results store them, and each definition has
 * been through mrac_plant_in_loop. The name u itself is left to the names `behind`. */
mrac_names mrac_plant_loop_names(mrac_plant_graph *plant, const mrac_names *behind);

/* ---- In plant_equations.c ---- */

/* Sets F, `block`, and what follows from them. */
void mrac_plant_read_equations(mrac_plant_graph *plant);

/* One column for all the hidden states. Each state goes column by column. */
typedef enum {
    MRAC_HIDDEN_NOW,
    MRAC_HIDDEN_FIRST,
    MRAC_HIDDEN_RATE, /* for a delay, what enters it */
    MRAC_HIDDEN_NEXT,
    MRAC_HIDDEN_DELAY,
    MRAC_HIDDEN_DRIFT /* zero in a steady state: the rate, or how far an update would move it */
} mrac_hidden_part;
mrac_value mrac_plant_hidden(const mrac_plant_graph *plant, mrac_hidden_part part);

/* Sets the inputs of the hidden states from such a column, which may be NULL if it is empty. */
static inline void mrac_plant_set_hidden(const mrac_plant_graph *plant, mrac_workspace *work,
                                         const double *hidden) {
    for (size_t k = 0; hidden && k < plant->block->state_count; k++) {
        mrac_workspace_set(work, plant->block->states[k].input, hidden);
        hidden += mrac_eq_size(plant->block->states[k].input);
    }
}
