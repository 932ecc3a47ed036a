/* The statements of a block, one on each line. The forms that remember the past (tf, delay, and a
 * textbook's z(k+1), z(k) and z(k-1)) are written out as further statements, under names that no
 * text can spell. */
#pragma once

#include "equations/translate.h"

/* A name has at most one statement of each kind. */
typedef enum {
    MRAC_MEANING, /* name = ..., name(k) = ..., or the first value of a state */
    MRAC_RATE,    /* dname/dt = ... */
    MRAC_UPDATE   /* next(name, period) = ... or name(k+1) = ... */
} mrac_statement_kind;

typedef mrac_value mrac_statement_builder(mrac_equations *block, const mrac_syntax *tree);

typedef struct mrac_statement {
    mrac_statement_kind kind;
    const char *name;
    const mrac_syntax *tree, *period;
    mrac_update_timing timing;
    mrac_text_place place;
    bool is_first; /* name(0) = ..., or name(-1) = ... for the state name(k-1) */
    bool has_tick; /* its left side is in a textbook's notation */
    /* These three are for the statements that are added. */
    bool unnamed;
    bool breaks_loops;             /* its value need not wait for all that its tree names */
    mrac_statement_builder *build; /* in place of translating the tree; or NULL */
    /* The rest belongs to block.c. */
    mrac_value value;            /* once it is built */
    mrac_equations_state *state; /* of a first value */
    bool building;
    size_t search;                          /* the latest of the block's searches that reached it */
    const struct mrac_statement *waits_for; /* while it is being built */
} mrac_statement;

typedef struct {
    size_t count;
    mrac_statement *items;
    struct mrac_matlab_function *functions;
} mrac_statements;

/* `names` are the ones behind the block's own. */
mrac_statements mrac_read_statements(mrac_graph *graph, const mrac_source *source,
                                     const mrac_names *names);

/* In filters.c: the `build` of the statements that tf and delay add. The tree of each is the
 * call, with the name of the state in place of the function's. */
mrac_statement_builder mrac_tf_first, mrac_tf_rate, mrac_tf_output;
mrac_statement_builder mrac_delay_first, mrac_delay_update, mrac_delay_output;

/* In block.c: whether a tree needs a statement that is being built, which would close a loop. */
bool mrac_equations_closes_loop(mrac_equations *block, const mrac_syntax *tree);
