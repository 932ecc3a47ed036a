/* A controller's diagram on its way to C. */
#pragma once

#include "codegen/graph_writer.h"
#include "loop/system/loop.h"

#include <inttypes.h>
#include <mrac/codegen.h>

typedef struct mrac_c_controller {
    mrac_scope *scope;
    mrac_c_unit *unit;
    const mrac_loop *loop; /* as drawn for the seed */
    const mrac_loop_design *design;
    const mrac_diagram *diagram;
    mrac_c_graph *writer;
    bool *needed;  /* [signals] */
    bool *awaited; /* [signals] a block must give it, and `output` has no line for that yet */
    bool has_features;
    bool can_stop_learning; /* false for a law that has states and never reads `learning` */
    bool has_history;       /* of concurrent learning */
    size_t kept;            /* the entries at the start of z, which a restart leaves alone */
    /* The lines for each stage of a tick, in order. `start` runs at the first tick and at each
     * restart of the law, and `clip` after the fixed step. */
    mrac_c_text start, output, update, next, rate, clip;
    size_t outputs_in_start; /* the length of `output` that `start` has too */
    mrac_c_text definitions; /* that the pieces need */
    mrac_c_text recording;   /* the test's table of the simulated y, r and u */
} mrac_c_controller;

/* Loops over the diagram's states that have entries. */
#define MRAC_C_EACH_STATE(own, c)                                                                  \
    for (const mrac_diagram_state *own = (c)->diagram->states;                                     \
         own < (c)->diagram->states + (c)->diagram->state_count; own++)                            \
        if (mrac_eq_size(own->is.input))

/* ---- The stages, in their order ---- */

/* In wires.c: makes the writer, and gives each state and each needed signal its place. */
void mrac_c_lay_out(mrac_c_controller *c);

/* In block_functions.c: the functions of every block. */
void mrac_c_write_blocks(mrac_c_controller *c);

/* In fields.c: fills in the templates. */
void mrac_c_write_files(mrac_c_controller *c, const mrac_model_info *model, mrac_texts edits,
                        mrac_generated *code);

/* ---- What they share ---- */

/* The ticks in a time that is a multiple of the period. */
static inline uint64_t mrac_c_ticks(const mrac_c_controller *c, double time) {
    return (uint64_t)fmin(round(time / c->design->controller.period), (double)INT64_MAX);
}

/* In wires.c: where a signal is, such as "wires->x", or "" if the diagram has no such signal; and a
 * state's name as a member of z. */
const char *mrac_c_wire(const mrac_c_controller *c, const char *signal);
const char *mrac_c_state_name(const mrac_c_controller *c, const mrac_diagram_state *state);

/* In wires.c: whether the value reads a signal that is awaited. */
bool mrac_c_must_wait(const mrac_c_controller *c, mrac_value value);

/* In opaque.c: an opaque block, and the clipping of a projected state. */
void mrac_c_write_opaque(mrac_c_controller *c, size_t block);
void mrac_c_write_clip(const mrac_c_controller *c, const mrac_diagram_state *state,
                       mrac_c_text *to);

/* In feature_functions.c: the statement that computes Phi at the state x. */
const char *mrac_c_features(mrac_c_controller *c, const char *x, const char *phi);

/* What a template writes as $name. */
typedef struct {
    const char *name, *text;
} mrac_c_field;

/* In source_file.c: the template runtime/FILE filled in, and the whole of NAME.c. */
const char *mrac_c_fill(mrac_scope *scope, const char *file, const mrac_c_field *fields);
const char *mrac_c_source_file(const mrac_c_unit *unit, const mrac_c_field *fields);
