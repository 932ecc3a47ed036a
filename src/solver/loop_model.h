/* The closed loop as a kind of model. */
#ifndef MRAC_SOLVER_LOOP_MODEL_H
#define MRAC_SOLVER_LOOP_MODEL_H

#include "base/model.h"
#include "control/design.h"

typedef struct {
    mrac_model base;
    mrac_design design;
} mrac_loop_model;

/* In loop_runner.c. */
extern const mrac_model_kind mrac_loop_kind;

#endif
