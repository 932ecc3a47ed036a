/* The weights in a moving basis, so that CVODE's work does not grow with the width.
 *
 * Each column of weights obeys dtheta/dt = Gamma (drive Phi - leak theta). With the integrating
 * factor s = exp(-Gamma E), where dE/dt = leak, theta = s w and dw/dt = Gamma Phi drive / s. An
 * Adams step of order q therefore moves w only along Gamma Phi at the last q + 1 steps. So write
 *
 *     theta = s (base + Gamma (sum over slots k of Phi_k a_k)),
 *
 * where the slots hold recent values of Phi, and give CVODE the few numbers a and E in place of
 * theta. The rate of a is drive / s in the newest slot and zero in the others. When a slot is too
 * old for the formulas to reach, its coefficients have stopped changing, and it is folded into the
 * base. Norms come from the slots' Gram matrix. This is a change of coordinates, not an
 * approximation. It relies on assumptions 1 and 2 of cvode_internals.h.
 *
 * Under a leak, s depends on the gain, so the blocks of each gain form a group with coefficients of
 * its own.
 *
 * Phi and the f that it cancels are evaluated once in a step, at the predicted state, and held
 * while the corrector iterates. What that changes is of higher order than the step's own error. */
#pragma once

#include "ode/shortcuts/gradient_form.h"
#include "ode/tolerance.h"
#include "ode/vector.h"

/* The last of a part's coefficients is w' Gamma^-1 w instead, which CVODE integrates along with the
 * rest. Order q needs q + 3 slots, and about twice that just after a change of order. */
enum { MRAC_SLOTS = 16, MRAC_NORM_SLOT = MRAC_SLOTS - 1, MRAC_BASIS_MAX_ORDER = 8 };

/* Why the right-hand side is wanted. */
typedef enum {
    MRAC_AT_START,      /* at an accepted state, from which CVODE builds its history anew */
    MRAC_AT_PREDICTION, /* first in an attempt at a step */
    MRAC_AT_CORRECTION  /* again in that attempt, at the same time and nearly the same state */
} mrac_occasion;

/* Blocks of features that share an integrating factor. */
typedef struct {
    _Alignas(64) double gram[MRAC_SLOTS][MRAC_SLOTS]; /* Phi_j' Gamma Phi_k over these blocks */
    size_t block_count;
    mrac_gain_block *blocks;
} mrac_basis_group;

/* The weights of one column in one group. */
typedef struct {
    size_t column;
    const mrac_basis_group *group;
    double gain;         /* of the group's first block; under a leak, that of all its blocks */
    double base_output;  /* base' Phi for the latest Phi */
    double output;       /* w' Phi at the latest evaluation */
    double factor;       /* s at the latest evaluation */
    double start_factor; /* s at the start of the step */
    double start_square; /* theta' Gamma^-1 theta at the start of the step */
} mrac_basis_part;

typedef struct {
    const mrac_system *system;
    const mrac_gradient_form *form;
    size_t group_count, part_count;
    mrac_basis_group *groups;
    mrac_basis_part *parts;    /* [columns, groups] */
    mrac_space *space;         /* the small states, a [parts, slots], then any E [columns] */
    double time_scale;         /* of the expected motion, in s */
    double fastest_leak;       /* the most that gain times leak times that may be at opening */
    int max_order;             /* for the steps since the latest opening */
    double *base;              /* [columns, length] */
    double *slots[MRAC_SLOTS]; /* [length] each */
    size_t order[MRAC_SLOTS];  /* the slots: oldest first, then the free ones */
    size_t accepted;           /* the number of slots that belong to accepted steps */
    size_t slots_used;         /* no slot from this one on has been used */
    bool reloaded;             /* one more slot holds Phi at the start of the step being tried */
    size_t newest;             /* the place in `order` of the latest Phi */
    double *f_hat;             /* [columns] Theta' Phi at the latest evaluation */
    double energy;             /* |Phi|^2 of the latest Phi */
    double error_weight;       /* on the weights' norm */
    bool backwards;            /* the direction of the next pass over the slots */
    const double **vectors;    /* [slots + columns] scratch */
    double *sums;              /* [2, slots + columns] scratch */
} mrac_moving_basis;

/* NULL unless the system opts in, and is wide enough to gain. `z` is the full state, whose weights
 * serve as the base. Below, `a` points at all the coordinates after the small states. */
mrac_moving_basis *mrac_moving_basis_new(mrac_scope *scope, SUNContext context,
                                         const mrac_tolerance *tolerance, double *z);

/* Starts from the base alone, and writes a. Returns false if the weights are near the projection's
 * edge, or if the leak at the latest evaluation is stiff. */
bool mrac_moving_basis_open(mrac_moving_basis *basis, double *a);

/* The right-hand side. Returns false if a number is out of range or if projection may act. The
 * general path must then take over. */
bool mrac_moving_basis_rate(mrac_moving_basis *basis, mrac_occasion occasion, double t,
                            const double *y, double *rate);

/* After a step of the given order, whose correction is `change`: folds the slots that are now out
 * of reach. Returns false if the basis must be opened afresh before another step, because too few
 * slots are free or an integrating factor has become very small. */
bool mrac_moving_basis_accept(mrac_moving_basis *basis, size_t order, const double *a,
                              const double *change);

/* Writes the weights [columns, length] that have the coordinates a. `theta` may be the base. */
void mrac_moving_basis_weights(const mrac_moving_basis *basis, const double *a, double *theta);

/* Sets the energy to that at a state within the last step. `phi` [length] is scratch. */
void mrac_moving_basis_note_energy(mrac_moving_basis *basis, double t, const double *y,
                                   double *phi);

/* Takes note of CVODE's own coordinates at the start of a step, and returns the squared norm of
 * their weights. */
double mrac_moving_basis_note_solution(mrac_moving_basis *basis, const double *a);
