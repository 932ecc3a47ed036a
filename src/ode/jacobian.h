/* Solves approximately with I - gamma J, for Newton's method, and estimates J's spectral radius.
 *
 * J is found by differences on the small states and on some directions among the wide variables.
 * If the state is small, those are all of its coordinates, and this is the dense Jacobian.
 * Otherwise Arnoldi's iteration finds them: first the directions in which the small states drive
 * the wide ones, and then the Krylov space of those. No N by N matrix is formed. */
#pragma once

#include "ode/shortcuts/gradient_form.h"
#include "ode/switching.h"
#include "simd/kernels.h"

/* Consecutive ranges of z, all of one length. Each direction is zero outside one of them. */
typedef struct {
    size_t offset, length, count;
    size_t most_directions; /* in each */
} mrac_segments;

typedef struct mrac_jacobian {
    const mrac_system *system;
    const mrac_tolerance *tolerance;
    mrac_switching *switching;
    const mrac_gradient_form *form; /* NULL unless J is taken for an arrowhead */
    mrac_segments segments;
    struct mrac_segment_basis *bases; /* [segments.count] */
    size_t order;                     /* of the matrices: the small states, then the directions */
    size_t stride;                    /* the largest order, padded */
    size_t age;                       /* in attempts at a BDF step */
    double *columns;                  /* J, with each state in units of its size */
    double *inverse;                  /* of I - gamma J */
    double gamma;                     /* of the inverse; NaN if there is none */
    double radius;                    /* an estimate of J's spectral radius, in 1/s */
    double *directions;               /* [order - small, segments.length] orthonormal in `metric` */
    size_t *offsets;                  /* [order] where the segment of each direction starts in z */
    double *metric;                   /* [length] the inverse square of each entry's size */
    double *size;                     /* [small] */
    double *decay;                    /* [columns] the form's, as it was when J was found */
    double *shifted, *rate, *change, *weighted; /* [length] scratch */
    double *coordinates, *other, *factors;      /* [stride] scratch */
    double *transition, *squared;               /* like `columns`: scratch for the lifetime */
    size_t *pivots;                             /* [stride] scratch */
} mrac_jacobian;

mrac_jacobian mrac_jacobian_new(mrac_scope *scope, const mrac_tolerance *tolerance,
                                mrac_switching *switching);

/* Finds J and its radius at z. Returns false if a rate there is not finite. */
bool mrac_jacobian_update(mrac_jacobian *jacobian, double t, const double *z);

/* Prepares to solve with this gamma. Returns false if I - gamma J is singular. */
bool mrac_jacobian_factor(mrac_jacobian *jacobian, double gamma);

void mrac_jacobian_solve(mrac_jacobian *jacobian, const double *right, double *out);

/* In lifetime.c: how long a step's error lasts. It is in s, and at most the run's duration. The
 * cost grows with the cube of the order, so it is only for a system with few small states. */
enum { MRAC_MOST_FOR_LIFETIME = 32 };
double mrac_lifetime_estimate(const mrac_jacobian *jacobian);

/* ---- In shortcuts/arrowhead.c ---- */

mrac_segments mrac_arrowhead_segments(const mrac_gradient_form *form);

/* Takes note of J's diagonal at the latest evaluation. Returns its fastest decay, in 1/s. */
double mrac_arrowhead_note_diagonal(const mrac_jacobian *self);

/* Solves with that diagonal, in place. It stands in for J outside the directions. */
void mrac_arrowhead_solve_diagonal(const mrac_jacobian *self, double *vector);
