/* Concurrent learning's store of past samples, kept as far apart as it can keep them. */
#ifndef MRAC_CONTROL_HISTORY_H
#define MRAC_CONTROL_HISTORY_H

#include "control/law.h"

typedef struct {
    const mrac_law *law;
    size_t count;
    double **features;    /* [size][padded] */
    mrac_matrix targets;  /* [size, inputs] */
    mrac_matrix distance; /* [size, size] squared, between the samples' features */
    size_t *age, offers;  /* [size] the offer at which each was stored */
    double *candidate;    /* [size] squared distances of the one on offer */
    double *difference;   /* [padded] scratch */
} mrac_history;

mrac_history mrac_history_new(mrac_scope *scope, const mrac_law *law);

/* Returns whether the sample was stored. */
bool mrac_history_offer(mrac_history *history, const double *features, const double *target);

#endif
