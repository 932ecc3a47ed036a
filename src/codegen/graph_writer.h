/* Writes values of an equation graph as C functions. A value that has a name keeps it, as a member
 * of the controller's state. Elementwise operations are fused into one loop. */
#ifndef MRAC_CODEGEN_GRAPH_WRITER_H
#define MRAC_CODEGEN_GRAPH_WRITER_H

#include "codegen/unit.h"
#include "equations/graph.h"

/* Where C code finds a value. */
typedef struct {
    const char *name; /* such as "wires->e" */
    bool is_array;
    bool is_pointer; /* to an array, whose length C does not know */
} mrac_c_place;

/* What the writer knows of one node. */
typedef struct {
    mrac_c_place place;       /* has no name until the node is stored */
    bool is_stored, is_fused; /* the latter is part of its consumer's expression */
    bool must_be_stored;      /* for the sake of a consumer */
    size_t consumers, terms;
    size_t pass;      /* in which it was last computed, or 0 */
    mrac_value owner; /* the earliest named value that needs it */
} mrac_c_node;

typedef struct mrac_c_graph {
    mrac_c_unit *unit;
    mrac_graph *graph;
    mrac_c_struct *named; /* where the values with names are kept */
    mrac_c_node *nodes;   /* by id */
    uint64_t stream;      /* of rand and randn */
    /* These may be NULL. The first gives the statement that defines a name, for a comment. The
     * second gives the statements for a call of a native, from the arrays that it uses. */
    const char *(*quote)(const struct mrac_c_graph *self, const char *name);
    const char *(*call)(const struct mrac_c_graph *self, mrac_value call,
                        const char *const *arguments, const char *out);
    const void *context;

    /* The function being written. */
    const char *function, *parameters, *arguments;
    const char *statement; /* the name of what is being computed */
    mrac_c_text body, calls;
    size_t lines, parts, pass, kept_pass, temporaries;
} mrac_c_graph;

/* `roots` are all the values that will be assigned. */
mrac_c_graph *mrac_c_graph_new(mrac_c_unit *unit, mrac_graph *graph, mrac_c_struct *named,
                               const mrac_value *roots, size_t count);

void mrac_c_bind(mrac_c_graph *self, mrac_value input, mrac_c_place place);

/* Begins a function of `state` and further `parameters`, such as ", const double *x". `arguments`
 * passes them on, as in ", x". A long function is split into several. */
void mrac_c_begin(mrac_c_graph *self, const char *function, const char *parameters,
                  const char *arguments);

/* Computes one of the roots into a place of its size. `name` is what it is called, and `quote` may
 * be NULL. */
void mrac_c_assign(mrac_c_graph *self, mrac_c_place target, mrac_value root, const char *name,
                   const char *quote);

void mrac_c_end(mrac_c_graph *self, const char *comment);

/* Promises that the function just ended runs before each of those that follow, which then use what
 * it has computed. */
void mrac_c_keep_results(mrac_c_graph *self);

/* ---- For the writer's own files ---- */

/* constant + i `i` + j `j`, where i and j are the counters of loops. */
typedef struct {
    ptrdiff_t constant, i, j;
} mrac_c_index;

/* In expressions.c: entry (row, column) of a value; with `defining`, how a stored one is computed.
 */
const char *mrac_c_entry(mrac_c_graph *self, mrac_value value, mrac_c_index row,
                         mrac_c_index column, bool defining);
const char *mrac_c_address(mrac_c_graph *self, mrac_value value);
/* The number of a value's entries, as the length of its array if it has one to itself. */
const char *mrac_c_length(mrac_scope *scope, mrac_c_place place, mrac_value value);
const char *mrac_c_element(mrac_scope *scope, mrac_c_place place, mrac_node_detail steps,
                           mrac_c_index row, mrac_c_index column);
const char *mrac_c_temporary_name(mrac_c_graph *self);

/* Whether one expression gives each of its entries. */
bool mrac_c_is_expression(mrac_value value);

/* In statements.c: writes the statements that compute a value into a place. */
void mrac_c_compute(mrac_c_graph *self, mrac_value value, mrac_c_place place);
void mrac_c_copy(mrac_c_graph *self, mrac_value value, mrac_c_place place);

/* In graph_writer.c. */
void mrac_c_statement(mrac_c_graph *self, const char *lines);

#endif
