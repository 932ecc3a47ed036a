/* The adaptive law:  dTheta/dt = Proj(Theta, z Gamma (Phi e'P B - leak Theta - G)). */
#ifndef MRAC_CONTROL_LAW_H
#define MRAC_CONTROL_LAW_H

#include "control/reference.h"
#include "features/stack.h"

#include <math.h>

typedef struct {
    const mrac_stack *stack;
    mrac_adaptation_spec spec; /* absent gains are 0, and an absent bound or time is infinite */
    size_t inputs;
    mrac_matrix P;
    mrac_matrix BtP; /* [inputs, states] */
    double *gains;   /* [blocks] Gamma */
    double *metric;  /* [blocks] Gamma, with the largest gain in place of a 0 */
    double top_gain; /* the largest of `metric` */
    double inner;    /* projection does nothing while the weights' norm is below this */
    double *initial; /* [inputs, padded] */
    bool predicts;   /* it uses prediction errors, so it has a G */
    bool leaks;
} mrac_law;

mrac_law mrac_law_read(mrac_scope *scope, const mrac_adaptation_spec *spec, const mrac_stack *stack,
                       const mrac_reference *reference, mrac_matrix B);

/* a' Gamma^-1 b for two columns of weights: their product in the Lyapunov function. */
double mrac_law_inner(const mrac_law *law, const double *a, const double *b);

/* out = factor Gamma in */
void mrac_law_apply_gains(const mrac_law *law, double factor, const double *in, double *out);

/* Projects the rate of one column in place. Returns the multiple of Gamma theta that it took off.
 */
double mrac_law_project(const mrac_law *law, const double *theta, double *rate);

/* z, given the error that is learned from. */
static inline double mrac_law_gate(const mrac_law *law, const double *error) {
    if (law->spec.dead_zone == 0)
        return 1;
    return mrac_clamp(2 * sqrt(mrac_dot(error, error, law->P.rows)) / law->spec.dead_zone - 1, 0,
                      1);
}

/* sigma + nu |e'P B| */
static inline double mrac_law_leak(const mrac_law *law, const double *drive) {
    return law->leaks ? law->spec.sigma +
                            law->spec.e_modification * sqrt(mrac_dot(drive, drive, law->inputs))
                      : 0;
}

#endif
