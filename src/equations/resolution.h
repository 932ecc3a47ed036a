/* Error control sees only the ends of a step, so a narrow bump or band can lie between them.
 *
 * Sums and products of smooth signals are smooth, so such a feature must come from some other
 * operation. An operation is resolved on a range of its operands if a polynomial of low degree
 * follows it there. If every operation is resolved on the ranges of a step, the step hides nothing.
 * Otherwise the solver nudges each unresolved result by as much as it could hide, to see whether
 * the rates depend on it. */
#pragma once

#include "equations/interval.h"
#include "equations/program.h"

/* For the compiler: gives a place among the nudges to each step that can be unresolved. */
void mrac_place_nudges(mrac_graph *graph, mrac_program *program);

/* An operation of one operand is known to be resolved on any range up to this wide. It may be 0. */
double mrac_resolved_width(mrac_operation operation);
