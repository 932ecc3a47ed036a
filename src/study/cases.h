/* The cases that a plan stands for. */
#ifndef MRAC_STUDY_CASES_H
#define MRAC_STUDY_CASES_H

#include "base/scope.h"
#include <mrac/study.h>

/* Lists them without their models. A lone case without sweeps has an empty label. */
mrac_case *mrac_cases_list(mrac_scope *scope, const mrac_plan *plan, size_t *count);

/* The model of one case, which is freed with the scope. */
const mrac_model *mrac_case_model(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item);

/* Fails with scope->error, adding the case's label if the plan has several cases. */
_Noreturn void mrac_case_rethrow(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item);

#endif
