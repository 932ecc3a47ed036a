/* A block of statements, built into a graph: definitions, states, rates and timed updates. */
#pragma once

#include "equations/names.h"

/* The right-hand side of one statement. mrac_eq_refuse_at refuses it with its line. */
typedef struct {
    mrac_value value; /* NULL if there is no such statement */
    mrac_text_place place;
} mrac_equation;

/* When a state takes the value of its update. */
typedef enum {
    MRAC_AT_PERIOD,  /* next(z, T) = ...: at once, at each multiple of T */
    MRAC_AFTER_TICK, /* z(k+1) = ...: worked out at the end of a tick, for the next one */
    MRAC_AFTER_DELAY /* delay(z, tau): it always has the value that its update had tau before */
} mrac_update_timing;

/* A state that the block declares with name(0) = ... All three equations have its shape. */
typedef struct {
    const char *name;
    mrac_value input;    /* its present value */
    mrac_equation first; /* it depends on none of the block's states */
    mrac_equation rate, update;
    mrac_update_timing timing;
    double period;    /* of an update at a period; otherwise 0 */
    mrac_value delay; /* tau, which is fixed for a run; NULL if it is no delay */
    bool unnamed;     /* tf, delay or z(k-1) has added it, and it is not stored */
} mrac_equations_state;

typedef struct {
    size_t state_count;
    mrac_equations_state *states; /* in the order of their lines */
    mrac_names names;             /* the block's own, with the caller's behind them */
    mrac_graph *graph;
    struct mrac_statement **entries; /* [count] the statements, by name and kind */
    size_t count;
    size_t searches, delayed;      /* counts of searches for loops, and of delayed entries */
    struct mrac_statement *newest; /* the one being built */
    unsigned state_uses;
} mrac_equations;

/* Builds every statement. `supplied` lists those of the caller's names that may be given a rate
 * or a difference equation, such as "x" and "q1". The inputs of the declared states get the bits
 * `state_uses`. */
mrac_equations *mrac_equations_read(mrac_graph *graph, mrac_source source, const mrac_names *names,
                                    mrac_texts supplied, unsigned state_uses);

/* name = ... */
mrac_equation mrac_equations_definition(const mrac_equations *block, const char *name);

/* What a name of the block's own stands for, be it a definition or a state; or NULL. */
mrac_value mrac_equations_value(const mrac_equations *block, const char *name);

/* dname/dt = ... and name(k+1) = ..., for a declared or a supplied state, and with its shape. */
mrac_equation mrac_equations_rate(const mrac_equations *block, const char *name);
mrac_equation mrac_equations_update(const mrac_equations *block, const char *name);
