/* The undocumented behaviour of CVODE on which mrac relies. Each assumption was read in the source
 * of the tested versions. With a newer SUNDIALS, whatever relies on one of them is turned off.
 *
 * 1. CVODE keeps its history only in vectors that it cloned from ours, and only ever combines them
 *    linearly. So a coordinate that is zeroed in every such vector leaves the history.
 * 2. It takes the norm of the solution itself, the vector that it passed to the error weights'
 *    function, only to see that the tolerance is above rounding. So that norm may be given as 0.
 * 3. CVodeGetDky writes its result with operations whose output is that result. So a short vector
 *    receives just the first states.
 * 4. It lowers the Adams order as cvode_internals.c describes. */
#pragma once

#include "ode/vector.h"

/* Whether the SUNDIALS that is loaded is one for which the assumptions were checked. */
bool mrac_sundials_is_tested(void);

/* Relies on 1: zeroes one coordinate in every vector of the space. */
void mrac_erase_from_history(const mrac_space *space, size_t index);

/* Relies on 2: has the norm of that vector given as 0. */
static inline void mrac_spare_norm_of_solution(N_Vector solution) {
    mrac_space *space = mrac_space_of(solution);
    space->solution = space->is_tested ? solution : NULL;
}

/* Relies on 3: a vector into which CVODE interpolates the small states alone. */
N_Vector mrac_small_vector_new(mrac_space *space);

/* Lets the space's vectors rely on 2, and correct 4, if the SUNDIALS is a tested one. */
void mrac_rely_on_internals(mrac_space *space);

/* For 4: call it after each step in the space. The order is 0 for a step of BDF. */
void mrac_note_adams_step(mrac_space *space, double step, int order);
