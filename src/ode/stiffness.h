/* When `auto` moves between Adams and BDF. It judges by counts alone, so a run repeats exactly.
 * The measure is the step times the Jacobian's spectral radius. Adams cannot take it much above 1,
 * and BDF, whose steps cost about twice as much, pays only when it does. */
#ifndef MRAC_ODE_STIFFNESS_H
#define MRAC_ODE_STIFFNESS_H

#include <stdbool.h>

typedef struct {
    int steps;      /* in the present stretch */
    double longest; /* Adams: of those steps */
    double reach;   /* BDF: the sum of step times radius */

    int patience; /* stretches to wait after a false alarm; it doubles with each */
    int waiting;
} mrac_stiffness;

/* Starts a new stretch. */
void mrac_stiffness_restart(mrac_stiffness *monitor);

/* Counts a step of the non-stiff method. Returns true at the end of a stretch. */
bool mrac_stiffness_count(mrac_stiffness *monitor, double step);

/* Then: returns the stretch's longest step if it is worth measuring the radius, and otherwise 0. */
double mrac_stiffness_suspect(mrac_stiffness *monitor, double time_left);

/* Whether to move to BDF. `reach` is that step times the radius, and `pace` is that step over the
 * loop's time scale. */
bool mrac_stiffness_confirm(mrac_stiffness *monitor, double reach, double pace, bool runge_kutta);

/* Counts a BDF step. Returns whether to move back to Adams. */
bool mrac_stiffness_has_passed(mrac_stiffness *monitor, double reach);

#endif
