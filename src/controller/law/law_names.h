/* What a law's equations may name: the controller's signals, the design, and two functions. */
#pragma once

#include "controller/adaptation.h"
#include "diagram/diagram.h"

/* The signals of the controller's diagram that a law sees. The input of each has the bit
 * MRAC_LAW_USES(signal). Phi and Phi_f have N entries, without the padding of their wires. */
typedef enum {
    MRAC_LAW_T,
    MRAC_LAW_X,
    MRAC_LAW_E,
    MRAC_LAW_XR,
    MRAC_LAW_Y,
    MRAC_LAW_R,
    MRAC_LAW_PHI,
    MRAC_LAW_PHI_F,
    MRAC_LAW_Y_F,
    MRAC_LAW_LEARNING,
    MRAC_LAW_U_APPLIED,
    MRAC_LAW_SIGNALS,
    MRAC_LAW_STATE = MRAC_LAW_SIGNALS, /* these two are only bits */
    MRAC_LAW_FEATURES
} mrac_law_signal;

#define MRAC_LAW_USES(signal) (1U << (signal))

typedef struct {
    mrac_names names;
    const mrac_setup *setup;
    const mrac_names *front; /* those names, behind any that the reference adds or takes away */
    mrac_value signals[MRAC_LAW_SIGNALS];
    mrac_value error;          /* what e stands for; NULL for x - xr */
    size_t plant_states;       /* the first entries of x, which the features see */
    mrac_texts used;           /* the names that texts have used, each once */
    mrac_value_list projected; /* the calls of proj */
} mrac_law_symbols;

/* Declares those signals in the diagram. */
mrac_law_symbols *mrac_law_symbols_new(const mrac_setup *setup, mrac_diagram *diagram);

/* The graph's spell_out: in a derivative by x or xr, e is x - xr and Phi is features(x). It refuses
 * a derivative that would miss how one signal depends on another. */
mrac_value mrac_law_spell_out(mrac_graph *graph, void *symbols, mrac_value f, mrac_value by);

/* Adds a name to `used`. */
void mrac_note_use(mrac_law_symbols *self, const char *name);

/* Gamma, as a diagonal matrix. It refuses a block of features that has no gain. */
mrac_value mrac_gain_matrix(mrac_graph *graph, const mrac_setup *setup);

/* ---- In law_functions.c ---- */

/* features(z) and proj(Theta, rate), and then an entry with no name. */
const mrac_function *mrac_law_functions(mrac_law_symbols *law);

/* Puts the networks and the activations, as functions, in front of the law's names. */
const mrac_names *mrac_network_names(mrac_law_symbols *law);
