/* The reference model:  dxr/dt = Ar xr + Br r + L e. */
#ifndef MRAC_CONTROL_REFERENCE_H
#define MRAC_CONTROL_REFERENCE_H

#include "control/world.h"

typedef struct {
    size_t commands;
    mrac_matrix A, B;
    mrac_matrix L;      /* no rows for an open-loop model */
    mrac_matrix Ae;     /* Ar - L, which governs the error */
    const double *x0;   /* [states]; NULL to start at the plant's */
    double rate, decay; /* 1/s: the largest |eigenvalue| of Ar, and its slowest decay */
} mrac_reference;

/* `input` is B Lambda-hat of the nominal plant. */
mrac_reference mrac_reference_read(mrac_scope *scope, const mrac_reference_spec *spec,
                                   const mrac_world *nominal, mrac_matrix input);

/* The largest value of xr' S xr in a run, without error feedback, by a fixed-step simulation. */
double mrac_reference_peak(mrac_scope *scope, const mrac_reference *reference,
                           const mrac_world *world, mrac_matrix S);

static inline void mrac_reference_rate(const mrac_reference *reference, const double *xr,
                                       const double *r, const double *e, double *rate) {
    for (size_t i = 0; i < reference->A.rows; i++)
        rate[i] = mrac_row_dot(reference->A, i, xr) + mrac_row_dot(reference->B, i, r);
    for (size_t i = 0; i < reference->L.rows; i++)
        rate[i] += mrac_row_dot(reference->L, i, e);
}

#endif
