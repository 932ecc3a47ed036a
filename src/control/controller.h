/* The control law:  u = Kx x + (1 - mu)(Kr r - f_hat) + mu u_rec. */
#ifndef MRAC_CONTROL_CONTROLLER_H
#define MRAC_CONTROL_CONTROLLER_H

#include "control/reference.h"

typedef struct {
    mrac_matrix Kx; /* [inputs, states] */
    mrac_matrix Kr; /* [inputs, commands] */
} mrac_gains;

/* The gains in `spec`, or else those that match the reference. `input` is B Lambda-hat. */
mrac_gains mrac_controller_read(mrac_scope *scope, const mrac_controller_spec *spec,
                                const mrac_plant *nominal, const mrac_reference *reference,
                                mrac_matrix input);

/* K* and Kr*, the least-squares solutions of B K* = Ar - A and B Kr* = Br - Bc. */
mrac_gains mrac_ideal_gains(mrac_scope *scope, const mrac_plant *plant,
                            const mrac_reference *reference);

/* Writes u [inputs], and Kx x + Kr r to `linear`. `recovery` is read only where mu > 0. */
static inline void mrac_control(const mrac_gains *gains, const double *x, const double *r,
                                const double *f_hat, double mu, const double *recovery,
                                double *linear, double *u) {
    for (size_t i = 0; i < gains->Kx.rows; i++) {
        double feedback = mrac_row_dot(gains->Kx, i, x), forward = mrac_row_dot(gains->Kr, i, r);
        linear[i] = feedback + forward;
        u[i] = feedback + (1 - mu) * (forward - f_hat[i]) + (mu > 0 ? mu * recovery[i] : 0);
    }
}

#endif
