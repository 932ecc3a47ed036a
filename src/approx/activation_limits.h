/* What the theorems ask of an activation. It is measured, so it holds for plug-ins too. */
#ifndef MRAC_APPROX_ACTIVATION_LIMITS_H
#define MRAC_APPROX_ACTIVATION_LIMITS_H

#include <mrac/activation.h>

/* The function sigma(sharpness s). */
typedef struct {
    const mrac_activation_type *type;
    double alpha, sharpness;
} mrac_sigma;

double mrac_sigma_value(const mrac_sigma *sigma, double s);

/* Infinite for an activation that jumps, or that grows ever steeper. */
double mrac_sigma_lipschitz(const mrac_sigma *sigma);

/* As the sharpness grows, sigma(sharpness s) approaches offset + slope s + gain limit(s). */
typedef struct {
    int order; /* 1 if the limit is the step, 2 if it is the ReLU, and 0 if there is none */
    double offset, slope, gain;
    bool exact; /* the two are equal at any sharpness */
} mrac_limit;

mrac_limit mrac_sigma_limit(const mrac_sigma *sigma);

#endif
