/* Solves with I - gamma J, to precondition Newton's method, and estimates J's spectral radius.
 *
 * J is found by differences on the small states and on some directions among the wide variables.
 * If the state is small, those are all of its coordinates, and this is the dense Jacobian.
 * Otherwise they are the directions in which the small states drive the wide ones, as Arnoldi's
 * iteration finds them, and matrix-free GMRES makes up for the rest. No N by N matrix is formed. */
#ifndef MRAC_ODE_JACOBIAN_H
#define MRAC_ODE_JACOBIAN_H

#include "ode/switching.h"
#include "ode/tolerance.h"

#include <sundials/sundials_types.h>

/* A vector that is zero outside `length` entries of z. */
typedef struct {
    size_t offset, length;
    double *values;
    double *dual; /* its product with a vector is that vector's coordinate */
} mrac_direction;

typedef struct mrac_jacobian mrac_jacobian;

/* What a system knows about its Jacobian, in place of Arnoldi's iteration. */
typedef struct {
    size_t most_directions, direction_length;
    /* Adds the directions at z. Returns the fastest decay outside them, in 1/s. */
    double (*choose_directions)(void *self, mrac_jacobian *jacobian, const double *z);
    /* Solves with the diagonal that J has outside them, in place. */
    void (*solve_diagonal)(void *self, double gamma, double *vector);
    void *self;
} mrac_jacobian_structure;

struct mrac_jacobian {
    const mrac_system *system;
    const mrac_tolerance *tolerance;
    mrac_switching *switching;
    const mrac_jacobian_structure *structure; /* may be NULL */
    size_t room, count;
    mrac_direction *directions;  /* [room] orthonormal, with each state in units of its size */
    size_t order;                /* of the matrices: the small states, then the directions */
    double **columns, **factors; /* [order][order] J, and the LU factors of I - gamma J */
    sunindextype *pivots;
    double *inverse_size;            /* [length] */
    double *shifted, *rate, *change; /* [length] scratch */
    double *coordinates, *other;     /* [order] scratch */
    double radius;                   /* an estimate of J's spectral radius, in 1/s */
};

mrac_jacobian mrac_jacobian_new(mrac_scope *scope, const mrac_tolerance *tolerance,
                                mrac_switching *switching,
                                const mrac_jacobian_structure *structure);

/* Adds a direction, unless there is no room or the others nearly span it. */
void mrac_jacobian_add_direction(mrac_jacobian *jacobian, size_t offset, const double *values);

/* Finds J and its radius at z. Returns false if a rate there is not finite. */
bool mrac_jacobian_update(mrac_jacobian *jacobian, double t, const double *z);

/* Returns false if I - gamma J is singular. */
bool mrac_jacobian_factor(mrac_jacobian *jacobian, double gamma);

void mrac_jacobian_solve(mrac_jacobian *jacobian, double gamma, const double *right, double *out);

#endif
