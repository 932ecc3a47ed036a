/* The weights in a moving basis, so that CVODE's work does not grow with the width.
 *
 * Under the plain law, dTheta/dt = Gamma Phi drive'. An Adams step of order q therefore moves the
 * weights only along Gamma Phi at the last q + 1 steps. So write
 *
 *     Theta = base + Gamma (sum over slots k of Phi_k a_k'),
 *
 * where the slots hold recent values of Phi, and give CVODE the few coefficients a in place of
 * Theta. Their rate is the drive in the newest slot and zero in the others. When a slot is too old
 * for the formulas to reach, its coefficients have stopped changing, and it is folded into the
 * base. Norms come from the slots' Gram matrix. This is a change of coordinates, not an
 * approximation.
 *
 * Phi is evaluated once in a step, at the predicted state, and the corrector iterates on the head.
 */
#ifndef MRAC_SOLVER_WINDOW_H
#define MRAC_SOLVER_WINDOW_H

#include "control/loop.h"
#include "solver/vector.h"

enum { MRAC_SLOTS = 16 }; /* order 12 needs 15 */

typedef struct {
    _Alignas(64) double gram[MRAC_SLOTS][MRAC_SLOTS]; /* Phi_j' Gamma Phi_k */
    _Alignas(64) double product[MRAC_SLOTS];          /* scratch */
    mrac_loop *loop;
    mrac_space *space;         /* vectors of the head, then a [inputs, slots] */
    double *base;              /* [inputs, padded] */
    double *slots[MRAC_SLOTS]; /* [padded] each */
    size_t order[MRAC_SLOTS];  /* the slots: oldest first, then the free ones */
    size_t accepted;           /* slots of accepted steps */
    bool reloaded;             /* one more holds Phi at the start of the step being tried */
    size_t newest;             /* the place in `order` of the latest Phi */
    double newest_time, accepted_time;
    double *overlap;        /* [inputs, slots] base' Phi_k */
    double *base_square;    /* [inputs] base' Gamma^-1 base */
    double *square;         /* [inputs] the same for the weights at the latest Phi */
    double energy;          /* |Phi|^2 of the latest */
    double weight;          /* the error weight on the weights' norm */
    bool backwards;         /* the direction of the next pass over the slots */
    bool outgrown;          /* projection may act, which these coordinates cannot follow */
    const double **vectors; /* [slots + inputs] scratch */
    double *sums;           /* [2, slots + inputs] scratch */
} mrac_window;

/* Whether the window can serve this design, and would pay. */
bool mrac_window_suits(const mrac_design *design);

/* `base` is the weights' place in the full state. */
mrac_window *mrac_window_new(mrac_scope *scope, SUNContext context, mrac_loop *loop, double *base);

/* Starts from the base alone at local time 0, and zeroes the coefficients a. Returns false if the
 * weights are too near the projection's edge. */
bool mrac_window_open(mrac_window *window, double *a);

/* The right-hand side. `local` is CVODE's time, which tells one attempt at a step from another. */
bool mrac_window_rate(mrac_window *window, double t, double local, const double *y, double *rate);

/* After a step of the given order: folds the slots that are now out of reach. */
void mrac_window_accept(mrac_window *window, double local, size_t order, const double *a);

/* Writes the weights [inputs, padded] that have the coefficients a. `theta` may be the base. */
void mrac_window_weights(const mrac_window *window, const double *a, double *theta);

/* The norm of all weights, at the latest step. */
double mrac_window_norm(const mrac_window *window);

#endif
