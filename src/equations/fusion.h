/* Finds the steps of a program that need no instruction of their own, or not in every evaluation.
 */
#pragma once

#include "equations/program.h"

/* Each member has an entry for each step. */
typedef struct {
    bool *absorbed; /* another step's instruction computes it */
    /* Its instruction adds up the sums and products that it absorbs. Only a group does so with
     * arrays. */
    bool *sums;
    size_t *partner;    /* the one product that it absorbs, or MRAC_NO_STEP */
    size_t *share;      /* it is skipped while this step's value is 0; or MRAC_NO_STEP */
    bool *for_branches; /* only skipped steps of its phase need it, though under different shares */
} mrac_fusion;

mrac_fusion mrac_fuse(const mrac_graph *graph, const mrac_program *program);
