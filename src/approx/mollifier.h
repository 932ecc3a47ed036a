/* The mollifier and the mollified network: equations (5) to (7) of Lekang and Lamperski, "Function
 * Approximation with Randomly Initialized Neural Networks for Approximate Model Reference Adaptive
 * Control". */
#ifndef MRAC_APPROX_MOLLIFIER_H
#define MRAC_APPROX_MOLLIFIER_H

#include "approx/layer.h"

#include <gsl/gsl_spline.h>
#include <math.h>

/* 1/eta: the integral of exp(-1/(1 - s^2)) over (-1, 1). */
#define MRAC_BUMP_MASS 0.44399381616807943

/* The logarithm of the one-dimensional mollifier; -infinity outside (-1/lambda, 1/lambda). */
static inline double mrac_log_mollifier(double lambda, double s) {
    double room = 1 - lambda * s * lambda * s;
    return log(lambda / MRAC_BUMP_MASS) - (room > 0 ? 1 / room : INFINITY);
}

enum { MRAC_SMEAR_NODES = 32 }; /* on each side of zero */

/* Evaluates the mollified form of a base network. It belongs to one thread. */
typedef struct {
    mrac_layer base;
    double lambda;
    double *arguments;     /* [width] */
    gsl_spline *transform; /* the Fourier transform of the mollifier at lambda = 1 */
    double cosines[2 * MRAC_SMEAR_NODES];
} mrac_smear;

mrac_smear mrac_smear_new(mrac_scope *scope, const mrac_layer *base, double lambda);
double mrac_smear_value(const mrac_smear *smear, const double *y);

#endif
