/* A network whose inner weights a method chooses, on the unit ball:
 * shift[0] + shift[1..] . y + the sum of c_j sigma(sharpness (w_j . y + b_j)). */
#pragma once

#include "features/network.h"

/* What the theorems ask of an activation is measured, so that they serve for plug-ins too. */

/* sigma(z), without the sharpness. */
double mrac_sigma(const mrac_network_settings *network, double z);

/* Of sigma(sharpness s). It is infinite for an activation that jumps, or grows ever steeper. */
double mrac_sigma_lipschitz(const mrac_network_settings *network);

/* As the sharpness grows, sigma(sharpness s) approaches offset + slope s + gain limit(s). */
typedef struct {
    int order; /* 1 if the limit is the step, 2 if it is the ReLU, and 0 if there is none */
    double offset, slope, gain;
    bool exact; /* the two are equal at any sharpness */
} mrac_limit;

mrac_limit mrac_sigma_limit(const mrac_network_settings *network);

typedef struct {
    const mrac_network_settings *network; /* for its activation and sharpness */
    size_t width, dimension;
    mrac_ridges ridges;   /* sharpness times w and b */
    double *coefficients; /* [width] */
    double *shift;        /* [1 + dimension] */
    double *values;       /* [width] scratch, so a layer belongs to one thread */
} mrac_layer;

/* It starts as zeros. */
mrac_layer mrac_layer_new(mrac_scope *scope, const mrac_network_settings *network, size_t width);

/* The same function with scratch of its own, and without the units whose coefficient is zero. */
mrac_layer mrac_layer_copy(mrac_scope *scope, const mrac_layer *layer);

/* Unit j is w [dimension] and then b. The second function returns its entry i. */
void mrac_layer_set(const mrac_layer *layer, size_t j, const double *unit, double coefficient);
double mrac_layer_get(const mrac_layer *layer, size_t j, size_t i);

/* The context is a layer, so that this is a mrac_approximant. */
void mrac_layer_evaluate(const void *context, const double *y, double *value);

/* The sum of c_j times the activations that are in `values`. */
double mrac_layer_sum(const mrac_layer *layer);

double mrac_absolute_sum(const double *values, size_t count);
double mrac_largest_magnitude(const double *values, size_t count);
double mrac_squared_distance(const double *a, const double *b, size_t count);
