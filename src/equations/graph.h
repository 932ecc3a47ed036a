/* The graph that equations are built into. Equal values are one node, and constants are folded.
 * A graph belongs to one thread. The programs compiled from it can be shared. */
#pragma once

#include "base/scope.h"
#include "equations/maxima.h"
#include "equations/value.h"

/* A text, and how to tell the user where it was typed. */
typedef struct mrac_source {
    const char *text;
    const char *path; /* these two are for `refuse` */
    const void *context;
    /* Does not return. `line` counts the lines of a block from 1, and is 0 for a single value.
     * If it is NULL, the message starts with the path and the line. */
    void (*refuse)(mrac_scope *scope, const struct mrac_source *source, unsigned line,
                   const char *message);
} mrac_source;

/* What a refusal points at. */
typedef struct {
    const mrac_source *source; /* may be NULL */
    unsigned line;
    const char *quote; /* the text to show; in a block, up to the end of its line */
} mrac_text_place;

/* What all the graphs of one scenario have spent. */
typedef struct {
    double numbers; /* in those that are still in memory */
    double arithmetic;
} mrac_eq_budget;

typedef struct mrac_graph {
    mrac_scope *scope;
    /* Some inputs are functions of others. Before a text's f is differentiated, this writes them
     * out in terms of `by`. It may be NULL. */
    mrac_value (*spell_out)(struct mrac_graph *graph, void *context, mrac_value f, mrac_value by);
    void *spell_out_context;
    const struct mrac_rate_source *rate_sources; /* see derivative.h */
    double period;   /* of the controller's ticks, which k counts; 0 if it is continuous */
    bool is_sampled; /* what is built now runs only at those ticks */
    /* For a graph that is searched or written as C: arrays are not split into scalars, and each
     * constant that a text names is a node of its own, with that name. */
    bool keeps_form;
    bool abreast; /* its programs are for a group of runs (group.h) */
    /* What is built now has no jump and no narrow feature, or its caller tells the solver of them.
     * So it gets no switches, nudges or floors. */
    bool unwatched;
    /* It has a network's units. A derivative then never moves the weights one by one to settle ties
     * between kinks, which would cost a pass for each weight. */
    bool has_units;
    bool is_matlab;             /* what is built now is in a function, so MATLAB's rules apply */
    double inlined;             /* characters of functions that have been run */
    bool unlimited;             /* the caller has checked the sizes of what is built now */
    mrac_text_place place;      /* of what is being built */
    const char *first_value_of; /* the state whose first value is being built, or NULL */
    size_t draws;               /* calls of rand and randn in that first value so far */
    size_t nodes, inputs, walks, depth;
    double numbers, arithmetic; /* spent on constants so far */
    mrac_eq_budget *budget;     /* NULL if only the limits for one graph apply */
    mrac_value *table;          /* [capacity] the nodes, by their hash */
    size_t capacity;
} mrac_graph;

mrac_graph *mrac_graph_new(mrac_scope *scope);

_Noreturn void mrac_eq_refuse(const mrac_graph *graph, const char *format, ...) MRAC_PRINTF(2, 3);
_Noreturn void mrac_eq_refuse_at(mrac_scope *scope, mrac_text_place place, const char *format, ...)
    MRAC_PRINTF(3, 4);

/* "2 by 3", for messages. */
const char *mrac_eq_shape(const mrac_graph *graph, mrac_value value);

/* ---- Constants and inputs ---- */

mrac_value mrac_eq_number(mrac_graph *graph, double number);
mrac_value mrac_eq_filled(mrac_graph *graph, size_t rows, size_t columns, double number);

/* A copy of a matrix that is stored row by row, and the way back from a constant. */
mrac_value mrac_eq_matrix(mrac_graph *graph, mrac_matrix matrix);
mrac_matrix mrac_eq_to_matrix(mrac_scope *scope, mrac_value constant);

/* A constant that may be indexed, but not in a column j for which problems[j] is set. That text
 * starts with a colon, and ends the refusal. Any other use of the constant is refused too. */
mrac_value mrac_eq_with_unreadable(mrac_graph *graph, mrac_value constant,
                                   const char *const *problems);

/* Those problems, or NULL for any other value. */
const char *const *mrac_eq_unreadable(const mrac_graph *graph, mrac_value value);

/* Refuses a value that has unreadable columns, unless `view` is a view of it that avoids them. */
void mrac_eq_check_readable(const mrac_graph *graph, mrac_value value, mrac_value view);

/* Numbers that a program is given when it runs. `uses` is any set of the caller's own bits, such as
 * "time" or "state". Every value that depends on this input has them in its own `uses`. */
mrac_value mrac_eq_input(mrac_graph *graph, const char *name, size_t rows, size_t columns,
                         unsigned uses);

/* An input that is fixed for a run. What depends on such inputs alone is computed once a run. */
mrac_value mrac_eq_fixed_input(mrac_graph *graph, const char *name, size_t rows, size_t columns,
                               unsigned uses);

/* ---- Walking ---- */

typedef struct {
    size_t count;
    mrac_value *items;
} mrac_value_list;

/* The roots and all that they depend on, operands first. Until the graph's next walk, the
 * `position` of each is its index in this list. */
mrac_value_list mrac_eq_walk(mrac_graph *graph, const mrac_value *roots, size_t count);

/* `part` is an input, or one entry of an input. For whole kinds of input, test `uses` instead. */
bool mrac_eq_depends_on(mrac_graph *graph, mrac_value value, mrac_value part);

/* Gives a value the user's name for it, unless it has one or is a plain number. */
void mrac_eq_name(mrac_value value, const char *name);

/* ---- For the builders of this folder ---- */

/* The node with the model's operation, shape, operands and detail, or the constant that it is. */
mrac_value mrac_eq_make(mrac_graph *graph, mrac_graph_node model);

/* Zeroed room for a new constant, which mrac_eq_constant then keeps without a copy. */
double *mrac_eq_reserve(mrac_graph *graph, size_t rows, size_t columns);
mrac_value mrac_eq_constant(mrac_graph *graph, size_t rows, size_t columns, const double *numbers);

/* A list of values that counts against the graph's limits. */
mrac_value *mrac_eq_list(mrac_graph *graph, size_t count);

/* Refuses a matrix that is too large to form, or more arithmetic than set-up may take. */
void mrac_eq_check_size(const mrac_graph *graph, size_t rows, size_t columns);
void mrac_eq_spend(mrac_graph *graph, double arithmetic);

/* Counts the memory of this many numbers against the scenario's budget, if the graph has one. */
void mrac_eq_hold(mrac_graph *graph, double numbers);
