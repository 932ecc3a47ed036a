/* A wide, smooth network in the small subspace that its features span on a ball.
 *
 * Let C be Psi at a skeleton's points, and C'C = L L'. Then Psi(x) = C A^-1 sigma(units . z), and
 * phi(x) = L' A^-1 sigma(units . z) are its coordinates in an orthonormal basis. A law that treats
 * a block's weights alike cannot tell phi from Psi. Only C'C takes time in proportion to the width.
 */
#pragma once

#include "features/network.h"

/* A few units and a few points that stand for every unit of a smooth network on a ball:
 *
 *     sigma(theta . z) = sigma(theta . points) A^-1 sigma(units . z),   A = sigma(units . points),
 *
 * for z = (x, 1) and any theta of the sampling law. They are found by cross approximation, which is
 * Gaussian elimination that stops once its pivots are small, and that also leaves A = V' U. */
typedef struct {
    size_t count;       /* of units, and of points */
    size_t tests;       /* where the test points start: `count`, rounded up to a multiple of 16 */
    mrac_ridges units;  /* [count] */
    mrac_ridges points; /* the chosen ones and the test points, each a column (x, 1) */
    mrac_matrix Ut;     /* [count, count] U', lower triangular with ones on its diagonal */
    mrac_matrix V;      /* [count, count] upper triangular */
} mrac_skeleton;

/* It belongs to one thread. */
typedef struct {
    const mrac_network *network;
    mrac_skeleton skeleton;
    double radius;   /* of the ball, as a share of the domain's */
    double accuracy; /* of the products Psi(x)' Psi(x'), relative to the largest */
    size_t rank;
    size_t *pivots;       /* [rank] the points whose Psi span the subspace */
    mrac_matrix gram;     /* C'C, with the test points after the skeleton's */
    mrac_matrix Lt;       /* [rank, tests] */
    mrac_matrix map;      /* [count, tests] phi = map' sigma(units . z) */
    double *chunk;        /* some rows of C */
    double *work, *other; /* [tests] scratch */
    double *wide, *full;  /* [width] scratch */
} mrac_subspace;

/* A block of skeleton.tests features whose settings are a mrac_subspace. */
extern const mrac_feature_type mrac_subspace_block;

/* NULL if no skeleton is small enough. */
mrac_subspace *mrac_subspace_new(mrac_scope *scope, const mrac_network *network, double radius,
                                 double accuracy);

/* Finds the subspace of the network as it is now drawn. Returns whether it passes at the test
 * points. */
bool mrac_subspace_fit(mrac_subspace *subspace);

bool mrac_subspace_covers(const mrac_subspace *subspace, const double *x);

/* From weights on phi to weights on Psi [width], which are valid until the next call. */
const double *mrac_subspace_expand(void *context, const double *reduced);
