/* The arithmetic of the prediction filter (components/prediction.h). This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_PREDICTION_H
#define MRAC_COMPONENTS_PORTABLE_PREDICTION_H

#include "components/component.h"
#include "simd/long_vectors.h"

/* Element i of Bc (r - r_fed): the part of the command that the limiter holds back. */
static inline double mrac_withheld(const mrac_design *design, const mrac_wires *wires, size_t i) {
    return mrac_row_dot(design->Bc, i, wires->r) - mrac_row_dot(design->Bc, i, wires->r_fed);
}

/* The filter starts with y_f = 0. */
static inline void mrac_prediction_start(const mrac_design *design, double omega,
                                         const mrac_wires *wires, double *w) {
    for (size_t i = 0; i < design->inputs; i++)
        w[i] = omega * mrac_row_dot(design->B_pinv, i, wires->x);
}

/* y_f = omega B_pinv x - w */
static inline void mrac_prediction_output(const mrac_design *design, double omega, const double *w,
                                          const double *phi_f, mrac_wires *wires) {
    wires->phi_f = phi_f;
    for (size_t i = 0; i < design->inputs; i++)
        wires->y_f[i] = omega * mrac_row_dot(design->B_pinv, i, wires->x) - w[i];
}

/* dw/dt     = omega (y_f + B_pinv drift + u_applied - Kx x - Kr r)
 * dPhi_f/dt = omega (Phi - Phi_f)
 * `drift` is scratch, for Ar x + Br r - Bc (r - r_fed). */
static inline void mrac_prediction_rate(const mrac_design *design, double omega,
                                        const mrac_wires *wires, double *drift, double *dw,
                                        double *dphi_f) {
    for (size_t i = 0; i < design->states; i++)
        drift[i] = mrac_row_dot(design->Ar, i, wires->x) + mrac_row_dot(design->Br, i, wires->r) -
                   mrac_withheld(design, wires, i);
    for (size_t i = 0; i < design->inputs; i++)
        dw[i] = omega * (wires->y_f[i] + mrac_row_dot(design->B_pinv, i, drift) +
                         wires->u_applied[i] - wires->u_linear[i]);
    mrac_long_sum(omega, wires->phi, -omega, wires->phi_f, dphi_f, design->features);
}

#endif
