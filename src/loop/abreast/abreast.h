/* Solves several runs of one digital loop abreast: each takes one lane of the SIMD registers, and
 * keeps its own step size and events.
 *
 * The group takes only plain Runge-Kutta steps and ticks. For a discontinuity, a step that may hide
 * a narrow feature, or stiffness, a run goes on alone in its own simulation, and joins the group
 * again at a later tick. Samples and reductions only read the steps, and never change them. */
#pragma once

#include "loop/run/simulate.h"

/* Takes a run that has started to its end, together with those that other coroutines of this thread
 * are about to solve, and sets *going as mrac_run_until would return it. Returns false, and leaves
 * the run as it is, if the loop has a part that cannot run abreast. */
bool mrac_run_abreast(mrac_simulation *run, bool *going);
