/* The limiter's ellipsoid x'S x <= 1, and the certificate that it can be kept invariant:
 *
 *     A*'S + S A* - 2 S B diag(kappa0) B'S <= -alpha S
 *
 * A* is the plant under its ideal gain, which is Ar if the two match. docs/appendix.md has the
 * proof. */
#pragma once

#include "base/matrix.h"

#include <mrac/component.h>

typedef struct {
    mrac_matrix S;           /* no rows if none could be found */
    mrac_matrix shape;       /* the ellipsoid is also {shape y : |y| <= 1} */
    const double *semi_axes; /* [states] as shares of the radius, ascending */
    double alpha0;           /* the decay rate that S was designed for */
    const double *kappa0;    /* [inputs] */
    mrac_matrix BtS;         /* [inputs, states] B'S, with the nominal B */
    mrac_matrix damping;     /* diag(kappa0) B'S */
    mrac_matrix B_pinv;      /* the pseudoinverse of the nominal B */
} mrac_certificate;

/* `extent` [states] holds the semi-axes of the domain. */
mrac_certificate mrac_certificate_design(mrac_scope *scope, const mrac_design *nominal,
                                         const double *extent);

/* K*, which brings A + B K* closest to Ar for a true A and the nominal B. */
mrac_matrix mrac_ideal_feedback(mrac_scope *scope, const mrac_certificate *certificate,
                                const mrac_design *nominal, mrac_matrix A);

/* The largest alpha that the certificate admits for a true A. */
double mrac_certified_decay(mrac_scope *scope, const mrac_certificate *certificate,
                            const mrac_design *nominal, mrac_matrix A);

/* The largest value of row' x on {shape y : |y| <= 1}. */
double mrac_support(mrac_matrix shape, const double *row);

/* Sets peaks [commands] to the largest sqrt(xr' gauge xr) after a unit step from rest. */
void mrac_step_peaks(mrac_scope *scope, const mrac_design *nominal, mrac_matrix gauge,
                     double *peaks);

/* In ellipsoid.c: the X of the largest determinant with X <= I and A X + X A' <= G, for a Hurwitz A
 * and G >= 0. It has no rows if not even a feasible X can be found. */
mrac_matrix mrac_largest_ellipsoid(mrac_scope *scope, mrac_matrix A, mrac_matrix G);
