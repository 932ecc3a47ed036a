/* One thread's runs of the closed loop: draws each seed, and solves it abreast or alone. */
#pragma once

#include "loop/system/loop.h"

typedef struct {
    mrac_model base;
    mrac_loop_design design;
} mrac_loop_model;

extern const mrac_model_kind mrac_loop_kind;

static inline const mrac_loop_design *mrac_design_of(const mrac_model *model) {
    return &((const mrac_loop_model *)model)->design;
}

/* The loop that a runner of this kind solves, as drawn for its latest seed. */
mrac_loop *mrac_runner_loop(mrac_runner *base);

/* Of the arrays that the loop declares, a runner of this kind then fills only those two. */
void mrac_runner_store_only_x_and_e(mrac_runner *base);

/* ---- The closed loop as a kind of model, in loop/model.c ---- */

/* Designs the loop of model->base.scope.root, and says what its runs will record. */
void mrac_loop_model_build(mrac_loop_model *model, mrac_symbols *symbols,
                           const mrac_catalog *catalog);
