/* Solves with I - gamma J in time linear in the width, to precondition Newton's method.
 *
 * J is an arrow: dense rows and columns for the head, around a block for the weights that is
 * diagonal but for a few directions (Phi, theta, and the samples that the law learns from).
 * Restricted to the head and those directions, J is a small dense matrix, found here by
 * differences. Solving with it, and with the diagonal elsewhere, is the arrow's Schur complement.
 * GMRES makes up for what this leaves out. */
#ifndef MRAC_SOLVER_ARROW_H
#define MRAC_SOLVER_ARROW_H

#include "solver/tolerance.h"

#include <sundials/sundials_types.h>

typedef struct {
    mrac_loop *loop;
    const mrac_tolerance *tolerance;
    size_t room;                  /* for directions in each column */
    double **directions;          /* [inputs, room][padded] orthonormal under mrac_law_inner */
    size_t *counts;               /* [inputs] */
    size_t size;                  /* of the small matrices: the head, then the directions */
    double **jacobian, **factors; /* [size][size] by columns */
    sunindextype *pivots;
    double *decay;                   /* [inputs] */
    double *shifted, *rate, *change; /* [state] scratch */
    double *small, *other;           /* [size] scratch */
    double radius;                   /* an estimate of J's spectral radius, in 1/s */
} mrac_arrow;

mrac_arrow mrac_arrow_new(mrac_scope *scope, mrac_loop *loop, const mrac_tolerance *tolerance);

/* Finds J and its radius at y. Returns false if a rate there is not finite. */
bool mrac_arrow_linearise(mrac_arrow *arrow, double t, const double *y);

/* Returns false if I - gamma J is singular. */
bool mrac_arrow_factor(mrac_arrow *arrow, double gamma);

void mrac_arrow_solve(mrac_arrow *arrow, double gamma, const double *right, double *out);

#endif
