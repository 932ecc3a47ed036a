/* The arithmetic of the reference model. This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_REFERENCE_H
#define MRAC_COMPONENTS_PORTABLE_REFERENCE_H

#include "components/component.h"

/* The smallest state that gives the measurement y. */
static inline void mrac_state_from_outputs(mrac_matrix C_pinv, const double *y, double *x) {
    for (size_t i = 0; i < C_pinv.rows; i++)
        x[i] = mrac_row_dot(C_pinv, i, y);
}

static inline void mrac_reference_output(const mrac_design *design, const double *xr,
                                         mrac_wires *wires) {
    for (size_t i = 0; i < design->states; i++) {
        wires->xr[i] = xr[i];
        if (wires->e)
            wires->e[i] = wires->x[i] - xr[i];
    }
}

/* dxr/dt = Ar xr + Br r, and any terms by which a limiter moves the model. */
static inline void mrac_reference_rate(const mrac_design *design, const mrac_wires *wires,
                                       double *dxr) {
    for (size_t i = 0; i < design->states; i++) {
        dxr[i] = mrac_row_dot(design->Ar, i, wires->xr) + mrac_row_dot(design->Br, i, wires->r);
        if (wires->v)
            dxr[i] += mrac_row_dot(design->B, i, wires->v);
        if (wires->u_expected)
            dxr[i] += mrac_row_dot(design->effective_B, i, wires->u_expected) -
                      mrac_row_dot(design->effective_B, i, wires->u);
    }
}

/* Adds L e, which pulls a closed-loop model towards the plant. */
static inline void mrac_reference_feedback(mrac_matrix L, const mrac_wires *wires, double *dxr) {
    for (size_t i = 0; i < L.rows; i++)
        dxr[i] += mrac_row_dot(L, i, wires->e);
}

#endif
