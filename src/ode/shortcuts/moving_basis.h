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
 * approximation. It relies on assumptions 1 and 2 of cvode_internals.h.
 *
 * Phi and the f that it cancels are evaluated once in a step, at the predicted state, and held
 * while the corrector iterates. What that changes is of higher order than the step's own error.
 */
#ifndef MRAC_ODE_MOVING_BASIS_H
#define MRAC_ODE_MOVING_BASIS_H

#include "ode/corrector.h"
#include "ode/shortcuts/gradient_form.h"
#include "ode/tolerance.h"

/* The last coefficient of a column is theta' Gamma^-1 theta instead, which CVODE integrates along
 * with the rest. Order q needs q + 3 slots, and about twice that just after a change of order. */
enum { MRAC_SLOTS = 16, MRAC_NORM_SLOT = MRAC_SLOTS - 1, MRAC_BASIS_MAX_ORDER = 6 };

typedef struct {
    _Alignas(64) double gram[MRAC_SLOTS][MRAC_SLOTS]; /* Phi_j' Gamma Phi_k */
    _Alignas(64) double product[MRAC_SLOTS];          /* scratch */
    const mrac_system *system;
    const mrac_gradient_form *form;
    mrac_space *space;         /* vectors of the small states, then a [columns, slots] */
    double *base;              /* [columns, length] */
    double *slots[MRAC_SLOTS]; /* [length] each */
    size_t order[MRAC_SLOTS];  /* the slots: oldest first, then the free ones */
    size_t accepted;           /* slots of accepted steps */
    size_t slots_used;         /* no slot from this one on has been used */
    bool reloaded;             /* one more holds Phi at the start of the step being tried */
    size_t newest;             /* the place in `order` of the latest Phi */
    double *f_base, *f_hat;    /* [columns] base' Phi and Theta' Phi of the latest */
    double energy;             /* |Phi|^2 of the latest */
    double error_weight;       /* on the weights' norm */
    bool backwards;            /* the direction of the next pass over the slots */
    const double *solution;    /* CVODE's own coefficients, whose norm it does not need */
    const double **vectors;    /* [slots + columns] scratch */
    double *sums;              /* [2, slots + columns] scratch */
} mrac_moving_basis;

/* NULL unless the system opts in, and is wide enough to gain. `z` is the full state, whose weights
 * serve as the base. */
mrac_moving_basis *mrac_moving_basis_new(mrac_scope *scope, SUNContext context,
                                         const mrac_tolerance *tolerance, double *z);

/* Starts from the base alone, and writes the coefficients a. Returns false if the weights are too
 * near the projection's edge. */
bool mrac_moving_basis_open(mrac_moving_basis *basis, double *a);

/* The right-hand side. Returns false if a rate is not finite, or if projection may act, which these
 * coordinates cannot follow. */
bool mrac_moving_basis_rate(mrac_moving_basis *basis, mrac_occasion occasion, double t,
                            const double *y, double *rate);

/* After a step of the given order, whose correction is `change`: folds the slots that are now out
 * of reach. Returns false if too few are left for another step. */
bool mrac_moving_basis_accept(mrac_moving_basis *basis, size_t order, const double *a,
                              const double *change);

/* Writes the weights [columns, length] that have the coefficients a. `theta` may be the base. */
void mrac_moving_basis_weights(const mrac_moving_basis *basis, const double *a, double *theta);

/* Sets the energy to that at a state within the last step. `phi` [length] is scratch. */
void mrac_moving_basis_note_energy(mrac_moving_basis *basis, double t, const double *y,
                                   double *phi);

/* Takes note of CVODE's own coefficients, and returns the squared norm of their weights. */
double mrac_moving_basis_note_solution(mrac_moving_basis *basis, const double *a);

#endif
