/* The text of --sweep, --against and --activations. These functions depend on nothing but their
 * text. */
#ifndef MRAC_STUDY_SWEEP_H
#define MRAC_STUDY_SWEEP_H

#include "base/scope.h"

typedef struct {
    const char *key;
    mrac_texts values;
} mrac_sweep;

/* Splits at the commas outside brackets and quotes. `option` names the list in messages. */
mrac_texts mrac_split_list(mrac_scope *scope, const char *option, const char *text);

/* Splits "KEY=V1,V2,...". */
mrac_sweep mrac_sweep_parse(mrac_scope *scope, const char *option, const char *text);

#endif
