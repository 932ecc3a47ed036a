/* Runs a program on a box: a range for each entry of its inputs. Switches are never held here, and
 * nothing is known about the result of a C function. Where a condition can go either way, both of
 * its branches count on the whole box, so x > 0 ? sqrt(x) : 0 may be NaN there, and sqrt(max(x, 0))
 * may not. A box belongs to one thread, and nothing here allocates or fails once it is made. */
#ifndef MRAC_EQUATIONS_BOX_H
#define MRAC_EQUATIONS_BOX_H

#include "equations/interval.h"
#include "equations/workspace.h"

typedef struct {
    const mrac_program *program;
    mrac_range **ranges; /* [steps] those of each one's entries */
    const mrac_range **operands;
    size_t guard_count, watch_count;
    size_t *guard_steps; /* those that the arguments of switches and localised functions need */
    struct mrac_watch *watches;
} mrac_box;

/* An input or a draw may be anything until it is set. */
mrac_box *mrac_box_new(mrac_scope *scope, const mrac_program *program);

/* Each entry of an input lies between those of `a` and `b`, in either order. */
void mrac_box_set(mrac_box *box, mrac_value input, const double *a, const double *b);

/* Sets the fixed inputs and the draws to those of a started workspace of the same program. */
void mrac_box_start(mrac_box *box, const mrac_workspace *work);

/* Encloses every output and every switch's argument. */
void mrac_box_run(mrac_box *box);

/* The solver's test of one step, whose inputs stayed in the box. It encloses the switches'
 * arguments, but no outputs. It returns the factor by which some argument of exp, tanh, sin, a
 * division or their like moved further than that function can be resolved. Above 1, a narrow
 * feature may lie unseen within the step; a step shorter by that factor comes closer to it, and a
 * few such tries resolve it. It is 0 for a program that is not `localised`. */
double mrac_box_sweep(mrac_box *box);

static inline const mrac_range *mrac_box_output(const mrac_box *box, size_t index) {
    return box->ranges[box->program->output_steps[index]];
}

static inline mrac_range mrac_box_switch(const mrac_box *box, size_t index) {
    return *box->ranges[box->program->switches[index].step];
}

#endif
