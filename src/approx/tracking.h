/* A bound on a closed loop's tracking error. docs/appendix.md derives it. */
#pragma once

#include "controller/law/standard_law.h"
#include "design/matching.h"
#include "loop/case/design.h"
#include "loop/runner.h"

#include <mrac/approx.h>

/* The time between samples at which they follow the controller's reference model closely. */
double mrac_sample_for_bound(const mrac_loop_model *model);

/* The model must save all signals, at that sample. It leaves `unadapted_error` to the caller. */
void mrac_bound_tracking(mrac_scope *scope, const mrac_loop_model *model, mrac_tracking *out);

/* ---- In assumptions.c ---- */

/* Adds `otherwise` to the broken assumptions unless `holds`. */
void mrac_assume(mrac_tracking *tracking, bool holds, const char *otherwise);

/* `run` is the simulation in `environment`, and `ideal` holds that environment's K* and Kr*. */
void mrac_check_assumptions(mrac_scope *scope, const mrac_loop_design *design,
                            const mrac_environment *environment, const mrac_gains *ideal,
                            const mrac_record *run, mrac_tracking *t);
