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
 * Phi and the f that it cancels are evaluated once in a step, at the predicted state, and held
 * while the corrector iterates. What that changes is of higher order than the step's own error.
 */
#ifndef MRAC_SOLVER_WINDOW_H
#define MRAC_SOLVER_WINDOW_H

#include "control/loop.h"
#include "solver/corrector.h"

/* The last coefficient of a column is theta' Gamma^-1 theta instead, which CVODE integrates along
 * with the rest. Order q needs q + 3 slots, and about twice that just after a change of order. */
enum { MRAC_SLOTS = 16, MRAC_NORM_SLOT = MRAC_SLOTS - 1, MRAC_WINDOW_ORDER = 7 };

typedef struct {
    _Alignas(64) double gram[MRAC_SLOTS][MRAC_SLOTS]; /* Phi_j' Gamma Phi_k */
    _Alignas(64) double product[MRAC_SLOTS];          /* scratch */
    mrac_loop *loop;
    mrac_space *space;         /* vectors of the head, then a [inputs, slots] */
    double *base;              /* [inputs, padded] */
    double *slots[MRAC_SLOTS]; /* [padded] each */
    size_t order[MRAC_SLOTS];  /* the slots: oldest first, then the free ones */
    size_t accepted;           /* slots of accepted steps */
    size_t reach;              /* no slot from this one on has been used */
    bool reloaded;             /* one more holds Phi at the start of the step being tried */
    size_t newest;             /* the place in `order` of the latest Phi */
    double *f_base;            /* [inputs] base' Phi of the latest */
    double energy;             /* |Phi|^2 of the latest */
    double weight;             /* the error weight on the weights' norm */
    bool backwards;            /* the direction of the next pass over the slots */
    const double *solution;    /* CVODE's own coefficients, whose norm it does not need */
    const double **vectors;    /* [slots + inputs] scratch */
    double *sums;              /* [2, slots + inputs] scratch */
} mrac_window;

/* Whether the window can serve this design, and would pay. */
bool mrac_window_suits(const mrac_design *design);

/* `base` is the weights' place in the full state. */
mrac_window *mrac_window_new(mrac_scope *scope, SUNContext context, mrac_loop *loop, double *base);

/* Starts from the base alone, and writes the coefficients a. Returns false if the
 * weights are too near the projection's edge. */
bool mrac_window_open(mrac_window *window, double *a);

/* The right-hand side. Returns false if a rate is not finite, or if projection may act, which these
 * coordinates cannot follow. */
bool mrac_window_rate(mrac_window *window, mrac_occasion occasion, double t, const double *y,
                      double *rate);

/* After a step of the given order, whose correction is `change`: folds the slots that are now out
 * of reach. Returns false if too few are left for another step. */
bool mrac_window_accept(mrac_window *window, size_t order, const double *a, const double *change);

/* Writes the weights [inputs, padded] that have the coefficients a. `theta` may be the base. */
void mrac_window_weights(const mrac_window *window, const double *a, double *theta);

/* The squared norm of the weights that have the coefficients a. */
double mrac_window_square(const mrac_window *window, const double *a);

#endif
