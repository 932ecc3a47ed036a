/* Concurrent learning's store of past samples, kept as far apart as it can keep them. */
#ifndef MRAC_COMPONENTS_HISTORY_H
#define MRAC_COMPONENTS_HISTORY_H

#include "base/matrix.h"

typedef struct {
    size_t size, length; /* the most samples, and the length of each one's features */
    double novelty;
    size_t count;
    double **features;    /* [size][length] */
    mrac_matrix targets;  /* [size, inputs] */
    mrac_matrix distance; /* [size, size] squared, between the samples' features */
    size_t *age, offers;  /* [size] the offer at which each was stored */
    double *candidate;    /* [size] squared distances of the one on offer */
    double *difference;   /* [length] scratch */
} mrac_history;

mrac_history mrac_history_new(mrac_scope *scope, size_t size, double novelty, size_t length,
                              size_t inputs);

/* Returns whether the sample was stored. */
bool mrac_history_offer(mrac_history *history, const double *features, const double *target);

#endif
