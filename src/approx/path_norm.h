/* Trains both layers of a ReLU network under the path-norm penalty: equation (18) of Wu,
 * "Theoretical Foundations of Two-layer Neural networks". */
#pragma once

#include "base/matrix.h"

typedef struct {
    size_t dimension, width, samples;
    size_t stride;               /* `samples`, padded; the padding is zero in both arrays below */
    double *inputs;              /* [dimension + 1, stride] each sample's y, then 1 */
    double *labels;              /* [stride] */
    double penalty;              /* lambda/sqrt(samples) */
    double *units;               /* [width, dimension + 2] w, b and the coefficient a */
    double *gradient;            /* shaped as `units` */
    double *residuals, *scratch; /* [stride] */
    const double **rows;         /* [dimension + 1] those of `inputs` */
} mrac_training;

mrac_training mrac_training_new(mrac_scope *scope, size_t dimension, size_t width, size_t samples);

/* The risk plus the penalty times the path norm. Sets `gradient`. */
double mrac_training_objective(const mrac_training *training);
