/* Theorems 1 to 3 of Lekang and Lamperski, "Function Approximation with Randomly Initialized Neural
 * Networks for Approximate Model Reference Adaptive Control", for a uniform draw and the unit ball.
 */
#pragma once

#include "approx/method.h"

/* 1/eta: the integral of exp(-1/(1 - s^2)) over (-1, 1). */
#define MRAC_BUMP_MASS 0.44399381616807943

/* The logarithm of the one-dimensional mollifier; -infinity outside (-1/lambda, 1/lambda). */
static inline double mrac_log_mollifier(double lambda, double s) {
    double room = 1 - lambda * s * lambda * s;
    return log(lambda / MRAC_BUMP_MASS) - (room > 0 ? 1 / room : INFINITY);
}

/* The part of the theorems that no seed changes. */
typedef struct mrac_theory {
    size_t dimension;
    double sides[MRAC_MAX_STATES + 1];       /* Theta is the box |theta_i| <= sides[i] */
    double coefficient_sum;                  /* K */
    double lipschitz;                        /* L */
    double at_zero;                          /* |sigma(0)| */
    double risk;                             /* nu */
    double base_error;                       /* epsilon */
    double *base_values;                     /* [inner test points] */
    double lambda, log_volume;               /* the volume is that of Theta_lambda */
    double log_bound, log_coefficient_bound; /* of Theorem 3, at the network's width */
} mrac_theory;

/* Sets the model's theory and adds its constants. It draws a base if the scenario gives none. */
void mrac_find_theory(mrac_scope *scope, mrac_approx *approx);
