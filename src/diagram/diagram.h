/* A diagram is a list of blocks in one graph, in the order of the signals' flow.
 *
 * A block is a set of equations with its own names. It reads the diagram's signals, and gives each
 * signal whose name it defines. A rate may read a signal that a later block gives. What is better
 * left in C is an opaque block, whose signals are inputs of the graph.
 *
 * The graph keeps its form, so that it can be searched for structure, differentiated and written as
 * C. diagram/run.h evaluates it. */
#pragma once

#include "diagram/component.h"
#include "equations/block.h"
#include "equations/lower.h"

/* An evaluation has these stages, and opaque blocks run between them. */
typedef enum {
    MRAC_FIRST_STAGE,
    MRAC_SECOND_STAGE,
    MRAC_THIRD_STAGE,
    MRAC_RATE_STAGE,
    MRAC_STAGES
} mrac_diagram_stage;

#define MRAC_NO_BLOCK SIZE_MAX

typedef struct {
    const char *name, *help;
    mrac_value input; /* it stands for the signal in the blocks that read it */
    /* In terms of states and other signals. It is NULL if C code supplies the signal. */
    mrac_value value;
    size_t block; /* the one that gives it, or MRAC_NO_BLOCK */
    mrac_diagram_stage stage;
    mrac_value rate_of;       /* if it is der of an earlier signal, that one's input */
    mrac_text_place asked_at; /* and the statement that asked for it */
} mrac_diagram_signal;

typedef struct {
    const char *name, *help;
    const mrac_equations *equations; /* NULL for an opaque block */
    const mrac_component_type *opaque;
    bool is_shipped; /* its names are ours, and no user's */
} mrac_diagram_block;

typedef struct {
    mrac_equations_state is;
    size_t block;
    mrac_state layout; /* how the solver holds it */
    mrac_matrix scale; /* as for mrac_declare_scaled_state; it may have no rows */
    /* The call that keeps it in a set, whose `clip` follows each fixed step and update; or NULL. */
    const mrac_native *keeper;
    bool held_outside; /* an opaque block holds it, and takes only its first value from here */
    bool restarts;     /* it takes its first value again when the law is restarted */
} mrac_diagram_state;

typedef struct {
    mrac_graph *graph;
    const mrac_names *behind; /* the constants and functions that every shipped block sees */
    mrac_diagram_stage stage; /* of the signals that are defined next */
    const char *probed;       /* a signal that is to be computed on its own too, or NULL */
    size_t signal_count, block_count, state_count;
    mrac_diagram_signal *signals;
    mrac_diagram_block *blocks;
    mrac_diagram_state *states;
} mrac_diagram;

/* A name that one shipped block sees. A list of them ends with a NULL name. */
typedef struct {
    const char *name;
    mrac_value value;
} mrac_binding;

/* NULL if the list, which may be NULL too, does not have that name. */
mrac_value mrac_bound_value(const mrac_binding *bindings, const char *name);

/* It takes over a new graph. */
mrac_diagram *mrac_diagram_new(mrac_graph *graph);

/* A copy with the same graph, for a pass to change. */
mrac_diagram *mrac_diagram_copy(const mrac_diagram *self);

/* Adds a signal with this many entries, and returns its input, which has the bits `uses`. */
mrac_value mrac_diagram_declare(mrac_diagram *self, const char *name, size_t count, unsigned uses,
                                const char *help);

/* The same for a signal that C code supplies, and that is read only at the start of a run. */
mrac_value mrac_diagram_declare_fixed(mrac_diagram *self, const char *name, size_t count,
                                      const char *help);

/* Gives a signal that nothing has read yet another length. Returns its new input. */
mrac_value mrac_diagram_resize(mrac_diagram *self, const char *name, size_t count);

/* Each is NULL if there is none. The pointer lasts until the next one is added. */
mrac_diagram_signal *mrac_diagram_signal_named(const mrac_diagram *self, const char *name);
mrac_diagram_signal *mrac_diagram_signal_of(const mrac_diagram *self, mrac_value input);
mrac_diagram_state *mrac_diagram_state_named(const mrac_diagram *self, size_t block,
                                             const char *name);

/* What a block gets for a signal: its input, unless it is a constant or just another signal. */
mrac_value mrac_diagram_read(const mrac_diagram *self, const char *name);

/* Gives a signal from the latest block. A scalar stands for all its entries. */
void mrac_diagram_give(mrac_diagram *self, const char *name, mrac_value value);

/* Where the block that would give a signal is absent: makes it another signal, or else zero. */
void mrac_diagram_pass_on(mrac_diagram *self, const char *name, const char *from);

/* These three add a block, and return its number. The first reads models/FOLDER/NAME.yaml, whose
 * states are not stored. The second takes equations that were read against this diagram's signals,
 * and leaves it to the caller to give any. The third gives the signal `output`. */
size_t mrac_diagram_add_shipped(mrac_diagram *self, const char *folder, const char *name,
                                const mrac_binding *bindings);
size_t mrac_diagram_add_equations(mrac_diagram *self, const char *name, const char *help,
                                  const mrac_equations *equations);
size_t mrac_diagram_add_opaque(mrac_diagram *self, const mrac_component_type *type,
                               const char *output);

/* ---- In signal_rates.c ---- */

/* The diagram's mrac_rate_finder. */
mrac_value mrac_diagram_signal_rate(mrac_graph *graph, void *diagram, mrac_value input);

/* After the last block: works out the signals that der has added. C code supplies the derivatives
 * of the signal `command`. Those of any other supplied signal are refused. */
void mrac_diagram_give_rates(mrac_diagram *self, const char *command);

/* The signal of which this one is a derivative of that order. With order 0 it is itself. */
const mrac_diagram_signal *mrac_diagram_origin(const mrac_diagram_signal *signal, size_t *order);

/* In compile.c. It writes values out in terms of the states and the supplied signals. */
mrac_lowering mrac_diagram_joining(const mrac_diagram *diagram);
