/* The names that expressions may use: the scenario's parameters and its states. */
#ifndef MRAC_SCENARIO_SYMBOLS_H
#define MRAC_SCENARIO_SYMBOLS_H

#include "scenario/tree.h"

typedef struct {
    const char *name;
    const mrac_node *node;
    bool dispersed; /* it is a distribution */
    enum { MRAC_UNUSED, MRAC_EVALUATING, MRAC_KNOWN } state;
    double value;
} mrac_parameter;

/* A parameter is evaluated when it is first used, so threads may share the symbols only after
 * mrac_symbols_complete. */
typedef struct mrac_symbols {
    size_t count;
    mrac_parameter *parameters;
    bool drawn; /* distributions give their draw for `seed`, or else their median */
    uint64_t seed;
    int depth;         /* of parameters being evaluated */
    void *calculator;  /* for constant expressions */
    mrac_texts states; /* x1 ... xn go by these names too */
} mrac_symbols;

/* The parameters of scope->root: drawn for *seed, or at their medians if `seed` is NULL. */
mrac_symbols *mrac_symbols_new(mrac_scope *scope, const uint64_t *seed);

/* Declares `count` states, with the names typed at `path` if `names` has any. */
void mrac_symbols_set_states(mrac_scope *scope, mrac_symbols *symbols, size_t count,
                             mrac_texts names, const char *path);

double mrac_parameter_value(mrac_scope *scope, mrac_symbols *symbols, size_t index);

/* Evaluates the remaining parameters, and refuses one that an edit added and nothing uses. */
void mrac_symbols_complete(mrac_scope *scope, mrac_symbols *symbols);

#endif
