/* The arithmetic of the fixed part of the control law. This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_BASELINE_H
#define MRAC_COMPONENTS_PORTABLE_BASELINE_H

#include "components/component.h"

/* u_linear = Kx x + Kr r */
static inline void mrac_linear_control(const mrac_design *design, mrac_wires *wires) {
    for (size_t i = 0; i < design->inputs; i++)
        wires->u_linear[i] =
            mrac_row_dot(design->Kx, i, wires->x) + mrac_row_dot(design->Kr, i, wires->r);
}

/* u0 = u_linear - f_hat */
static inline void mrac_cancel_estimate(const mrac_design *design, mrac_wires *wires) {
    for (size_t i = 0; i < design->inputs; i++)
        wires->u0[i] = wires->u_linear[i] - wires->f_hat[i];
}

/* Gives the plant the push v that the reference limiter gives the model. */
static inline void mrac_follow_limited_reference(const mrac_design *design, mrac_wires *wires) {
    for (size_t i = 0; i < design->inputs; i++)
        wires->u0[i] += wires->v[i] / design->effectiveness[i];
}

#endif
