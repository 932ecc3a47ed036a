/* The scenario's `outputs`, `metrics` and `requirements`, built once for a case. */
#ifndef MRAC_LOOP_CRITERIA_H
#define MRAC_LOOP_CRITERIA_H

#include "base/model.h"
#include "components/plant_model.h"
#include "loop/reductions.h"

#include <mrac/component.h>

/* The signals that an output may use, beside t and the plant's names. */
typedef enum {
    MRAC_SEES_XR,
    MRAC_SEES_E,
    MRAC_SEES_R,
    MRAC_SEES_U, /* from here on, they need an evaluation of the loop */
    MRAC_SEES_U_ACTUAL,
    MRAC_SEES_Y,
    MRAC_SEES_MU,
    MRAC_SIGNALS_SEEN
} mrac_seen_signal;

typedef struct {
    const char *name, *path;
    const mrac_node *node;
    mrac_value value;
    bool building;
} mrac_definition;

typedef struct {
    size_t count;
    mrac_definition *items;
} mrac_definitions;

/* One use of peak, rms or their like. */
typedef struct {
    mrac_reduction_kind kind;
    mrac_value signal, band, from, to; /* scalars; the last three are fixed for a run */
    mrac_value result;                 /* an input of the program `results` */
} mrac_reduction_use;

typedef struct {
    mrac_definitions outputs, metrics, requirements;
    size_t reduction_count;
    mrac_reduction_use *reductions;

    mrac_plant_graph *plant; /* in whose graph they are built */
    mrac_value signals[MRAC_SIGNALS_SEEN];
    mrac_value *built_in; /* an input for each of mrac_metric_names */
    bool reductions_need_wires;

    const mrac_program *stored;  /* the outputs */
    const mrac_program *reduced; /* each reduction's signal, band, from and to */
    const mrac_program *results; /* the metrics, then the requirements */
} mrac_criteria;

/* NULL if the scenario has none of the three sections. */
const mrac_criteria *mrac_criteria_read(mrac_scope *scope, const mrac_plant *plant,
                                        const mrac_design *design, double duration);

/* Adds their arrays to a layout that has all the others. */
void mrac_criteria_lay_out(mrac_scope *scope, const mrac_criteria *criteria, mrac_record *layout,
                           size_t samples, mrac_save save);

#endif
