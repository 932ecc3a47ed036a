/* What the solver must watch in one program of equations.
 *
 * Those are the arguments of its switches and of its localised functions, such as exp. Interval
 * arithmetic bounds them from the program's inputs. It stops short at a held jump, at a C function
 * and at a long input such as the weights: what comes out of those is watched in their place. */
#ifndef MRAC_LOOP_PROGRAM_GUARDS_H
#define MRAC_LOOP_PROGRAM_GUARDS_H

#include "equations/interval.h"
#include "equations/workspace.h"

/* One number that is read after each step. */
typedef struct {
    const double *const *array; /* the pointer may change at each evaluation */
    size_t entry;
    mrac_range *range;    /* NULL if it takes no part in the intervals */
    bool enclosed;        /* the intervals give its range; otherwise they start from it */
    mrac_value localised; /* the function of which it is the argument, or NULL */
} mrac_quantity;

/* One operation on intervals. */
typedef struct {
    mrac_value node;
    const mrac_range **operands;
    mrac_range *result;
} mrac_enclosure;

typedef struct {
    mrac_quantity *arguments; /* [switch_count] */
    size_t other_count, enclosure_count;
    mrac_quantity *others;
    mrac_enclosure *enclosures; /* in order */
} mrac_program_guards;

/* The workspace must have been started for this run. */
mrac_program_guards mrac_program_guards_new(mrac_scope *scope, const mrac_workspace *work);

#endif
