/* The text of a law in equations, wherever it was typed: under `adaptation`, in a shipped file, or
 * in a file of the user's. */
#pragma once

#include "base/matrix.h"
#include "scenario/model_parameters.h"

typedef struct {
    const char *name;      /* NULL for adaptation.equations */
    const mrac_node *root; /* the tree that it stands in: its file's, or the scenario's */
    const char *path;      /* of its map in that tree */
    bool shipped;
    const char *help;
    const char *equations;
    const char *activation;        /* the default of adaptation.activation, or NULL */
    double gain;                   /* the default of adaptation.gain, or NaN */
    mrac_matrix gain_range;        /* where tuning starts to look for it; no rows if not given */
    mrac_list defaults;            /* of mrac_default */
    const mrac_node *requirements; /* the map from conditions to messages; NULL without a file */
} mrac_law_text;

/* These two are in law.c. */
mrac_law_text mrac_law_text_shipped(mrac_scope *scope, const char *name);

/* Every word of the equations and the defaults, comments apart. */
mrac_texts mrac_law_text_words(mrac_scope *scope, const mrac_law_text *text);
