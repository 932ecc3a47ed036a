/* Writes values of an equation graph as C functions. Elementwise operations are fused into one
 * loop, and what only one side of a choice needs is computed in that side's branch. A value that is
 * stored keeps its name, as a local variable or as a member of the controller's state. */
#pragma once

#include "codegen/unit.h"
#include "controller/law/law_functions.h"
#include "equations/block.h"

/* A function's body, or one side of a choice within it. */
typedef struct mrac_c_branch {
    struct mrac_c_branch *parent;
    size_t depth, statements;
    mrac_value first; /* of the values that are computed here */
} mrac_c_branch;

/* How the function that is being written uses a node. */
typedef struct {
    size_t count, terms;
    bool must_be_stored;     /* for the sake of a consumer */
    bool is_copied;          /* its consumer only copies it, so it can be computed in that place */
    bool is_stored;          /* otherwise it is fused into its consumers */
    bool is_pending;         /* it is not stored, or not yet, so its formula stands for it */
    bool is_sparse;          /* that formula multiplies by a constant array that has zeros */
    size_t assignment;       /* the first that needs it */
    mrac_value owner;        /* in that, the first named value or else the root that needs it */
    mrac_c_branch *branch;   /* the innermost one that has all its consumers */
    mrac_c_branch *sides[3]; /* of a choice, by operand; NULL for one that is always computed */
    mrac_value next;         /* in its branch */
} mrac_c_use;

typedef struct {
    mrac_c_place place;   /* has no name until the node is stored, unless the caller gives it one */
    ptrdiff_t later_uses; /* by the functions that are still to be written */
    bool is_ready;        /* an earlier function leaves it in the state */
    bool is_zero;         /* it is a signal that is always 0 */
    mrac_c_use use;
} mrac_c_node;

/* The equation's value goes to a place of its size. */
typedef struct {
    mrac_c_place target;
    mrac_equation equation;
    const char *name;
} mrac_c_assignment;

/* The function that is being written. */
typedef struct {
    const char *name, *comment;
    const char *parameters, *arguments; /* after `state`, as in ", mrac_real *x" and ", x" */
    bool lasts;       /* it runs before all that are written later, which may use its results */
    const char *loop; /* the lines that open a loop around all of it, or NULL */
    size_t count;
    mrac_c_assignment *assignments; /* [count] */

    mrac_c_branch top;
    bool is_long; /* it is split into parts, and so has no local variables */
    mrac_c_text body, calls;
    size_t lines, parts, depth, temporaries;
    const char *statement, *quoted; /* the name of what is being computed, and its line */
} mrac_c_draft;

/* A block of the diagram. */
typedef struct {
    const mrac_equations *equations; /* whose lines are quoted; NULL for an opaque block */
    bool is_shipped;                 /* its names may be those of local variables */
    mrac_c_struct *named, *constants, *arrays;
} mrac_c_block;

typedef struct {
    mrac_scope *scope;
    mrac_c_unit *unit;
    mrac_graph *graph;
    mrac_c_node *nodes;      /* by id */
    mrac_texts common_names; /* of the constants that belong to no one block */
    uint64_t stream;         /* of rand and randn */
    struct mrac_c_controller *controller;
    size_t block_count;
    mrac_c_block *blocks;      /* [block_count] */
    const mrac_c_block *block; /* the function's, or NULL */
    mrac_c_draft function;
} mrac_c_graph;

/* ---- In function_plan.c ---- */

/* `roots` are the values that will be assigned. */
mrac_c_graph *mrac_c_graph_new(mrac_c_unit *unit, mrac_graph *graph, mrac_value_list roots);

/* Fills in the `use` of each node that self->function needs. */
void mrac_c_plan(mrac_c_graph *self);

/* Whether one expression gives each of its entries. */
bool mrac_c_is_expression(const mrac_c_graph *self, mrac_value value);

/* The block whose equations name the value, or NULL. */
const mrac_c_block *mrac_c_block_naming(const mrac_c_graph *self, mrac_value value);

/* ---- In graph_writer.c ---- */

/* Adds self->function to the unit, unless it has no statement. Returns whether it did. */
bool mrac_c_write_function(mrac_c_graph *self);

/* These add lines to that function. The second puts a value in a place. */
void mrac_c_statement(mrac_c_graph *self, const char *format, ...) MRAC_PRINTF(2, 3);
void mrac_c_write(mrac_c_graph *self, mrac_value value, mrac_c_place place);

const char *mrac_c_temporary_name(mrac_c_graph *self);
const char *mrac_c_elimination_room(mrac_c_graph *self, mrac_value matrix);

/* In opaque.c: the statements for a call of a native. */
void mrac_c_write_call(struct mrac_c_controller *c, mrac_value call, mrac_c_place place);

/* ---- In entry_expressions.c ---- */

/* constant + i `i` + j `j`, where i and j are the counters of loops. */
typedef struct {
    ptrdiff_t constant, i, j;
} mrac_c_index;

typedef struct {
    mrac_value value;
    mrac_c_index row, column;
} mrac_c_entry;

/* The entry itself, the test that it is not 0, and its address in the value's array. */
const char *mrac_c_expression(mrac_c_graph *self, mrac_c_entry at);
const char *mrac_c_condition(mrac_c_graph *self, mrac_c_entry at);
const char *mrac_c_address(mrac_c_graph *self, mrac_value value);

mrac_c_place mrac_c_place_of(mrac_c_graph *self, mrac_value value);
const char *mrac_c_pointer(mrac_scope *scope, mrac_c_place place);

/* Where an entry goes, if (i, j) goes to place[first + i down + j across]. */
const char *mrac_c_element(mrac_scope *scope, mrac_c_place place, mrac_node_detail steps,
                           mrac_c_entry at);

/* ---- Kinds of value ---- */

/* An input, a draw or a constant. A table finds its own segment. */
static inline bool mrac_c_is_given(mrac_value value) {
    return value->count == 0 || value->numbers || value->operation == MRAC_OP_SEGMENT;
}

/* Whether it is 0 or 1, and so needs no care for a NaN. Shipped blocks test for that themselves. */
static inline bool mrac_c_is_plain_truth(mrac_value value) {
    return value->is_truth && (!value->may_fail || value->unwatched);
}

static inline bool mrac_c_is_square(mrac_value value) {
    return value->operation == MRAC_OP_MULTIPLY && value->operands[0] == value->operands[1];
}

static inline bool mrac_c_is_inner_product(mrac_value value) {
    return value->operation == MRAC_OP_TRANSPOSED_PRODUCT ||
           (value->operation == MRAC_OP_PRODUCT && value->operands[1]->rows > 1);
}

/* For x' A y, the row x' A, which then needs no array. Otherwise NULL. */
static inline mrac_value mrac_c_bilinear_row(mrac_value value) {
    if (value->operation != MRAC_OP_PRODUCT || !mrac_eq_is_scalar(value))
        return NULL;
    mrac_value row = value->operands[0];
    return !row->name && !row->numbers && mrac_c_is_inner_product(row) ? row : NULL;
}

static inline bool mrac_c_is_projection(mrac_value value) {
    return value->operation == MRAC_OP_CALL && value->detail.native->clip;
}
