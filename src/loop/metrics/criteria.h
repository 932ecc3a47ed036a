/* The scenario's `outputs`, `metrics` and `requirements`, built once for a case. */
#pragma once

#include "base/model.h"
#include "plant/plant_model.h"

#include <mrac/component.h>

/* The built-in scalar metrics. */
// clang-format off
#define MRAC_SCALAR_METRICS(X)                                                                     \
    X(rms_error) X(rms_error_tail) X(max_error) X(rms_control) X(max_control) X(control_variation) \
    X(control_variation_tail) X(mean_feature_energy) X(max_radius) X(limiter_time)                 \
    X(position_limit_time) X(rate_limit_time) X(projection_time) X(law_restarts) X(end_time)       \
    X(steps) X(stiff_steps) X(evaluations) X(rms_error_frozen) X(rms_fit_error) X(domain_fit_error)
// clang-format on

#define MRAC_METRIC_INDEX(metric) mrac_##metric##_at,
enum { MRAC_SCALAR_METRICS(MRAC_METRIC_INDEX) MRAC_METRIC_COUNT };

extern const char *const mrac_metric_names[MRAC_METRIC_COUNT];

/* The one that is not a scalar. */
#define MRAC_STATE_ERROR_METRIC "rms_state_error"

/* The signals that an output may use. Those from MRAC_SEES_T on are the plant's names for them. */
typedef enum {
    MRAC_SEES_XR,
    MRAC_SEES_E,
    MRAC_SEES_R,
    MRAC_SEES_U, /* this and the next three are wires */
    MRAC_SEES_U_ACTUAL,
    MRAC_SEES_Y,
    MRAC_SEES_MU,
    MRAC_SEES_T,
    MRAC_SEES_X,
    MRAC_SEES_PLANT_INPUT,
    MRAC_SEES_DISTURBANCE,
    MRAC_SEES_HIDDEN /* the first of the plant's hidden states */
} mrac_seen_signal;

/* A tap is a controller's value that criteria read. Its signal is NULL if there is none. */
typedef struct {
    const char *signal;
    size_t rows, columns;
    bool is_held; /* it changes only at a digital controller's ticks */
} mrac_tap;

typedef struct {
    size_t errors;                                                         /* the entries of e */
    mrac_tap (*find)(mrac_graph *asking, void *context, const char *name); /* it may refuse */
    void *context;
} mrac_loop_taps;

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

typedef enum {
    MRAC_PEAK,
    MRAC_HIGHEST,
    MRAC_LOWEST,
    MRAC_MEAN,
    MRAC_RMS,
    MRAC_INTEGRAL,
    MRAC_FINAL,
    MRAC_VARIATION,
    MRAC_SETTLING
} mrac_reduction_kind;

/* The outputs of a reduction's program: its signal; its settling band and the ends of its window,
 * which are fixed for a run; and a value that only brings in the switches of kinks. Then comes each
 * nonlinear function within the signal, followed by its operands. */
enum { MRAC_SIGNAL, MRAC_BAND, MRAC_FROM, MRAC_TO, MRAC_KINKS, MRAC_FIRST_FUNCTION };

/* One use of peak, rms or their like. */
typedef struct {
    mrac_reduction_kind kind;
    mrac_value parts[MRAC_KINKS];
    const mrac_program *program;
    bool needs_wires;
    size_t pass;       /* through the run, from 0; it is after those of the metrics that it uses */
    mrac_value result; /* an input of the programs that use it */
} mrac_reduction;

typedef struct {
    mrac_definitions outputs, metrics, requirements;
    size_t reduction_count;
    mrac_reduction *reductions;
    double duration;

    mrac_plant_graph *plant; /* in whose graph they are built */
    mrac_value_list signals; /* inputs, by mrac_seen_signal, and then the taps */
    size_t first_tap;        /* each of those has the name of its signal */
    mrac_value *built_in;    /* an input for each of mrac_metric_names */

    const mrac_program *stored; /* the outputs */
    size_t outputs_pass;
    const mrac_program *results; /* the metrics, then the requirements */
} mrac_criteria;

/* NULL if the scenario has none of the three sections. */
const mrac_criteria *mrac_criteria_read(mrac_scope *scope, const mrac_plant *plant,
                                        const mrac_design *design, double duration,
                                        mrac_loop_taps taps);

/* Adds their arrays to a layout that has all the others. */
void mrac_criteria_lay_out(mrac_scope *scope, const mrac_criteria *criteria, mrac_record *layout,
                           size_t samples, mrac_save save);

/* ---- In reduction_functions.c ----
 * peak, rms and their like, as functions of the language. Each use becomes a mrac_reduction. */

/* The kinds of input, beside those of plant_graph.h. A wire needs an evaluation of the loop,
 * unless a digital controller holds it. */
enum { MRAC_USES_WIRE = 1 << 8 | MRAC_USES_INPUT | MRAC_USES_HIDDEN, MRAC_USES_RESULT = 1 << 9 };
enum { MRAC_USES_HELD = 1 << 10 };
enum { MRAC_USES_SIGNAL = MRAC_USES_TIME | MRAC_USES_STATE | MRAC_USES_WIRE | MRAC_USES_HELD };

/* They add to criteria->reductions. */
const mrac_function *mrac_reduction_functions(mrac_scope *scope, mrac_criteria *criteria);

/* The functions that mean something else in an output: there, mean(v) is over v's entries. */
const mrac_function *mrac_output_functions(mrac_scope *scope, mrac_criteria *criteria);

/* The first pass through the run in which all the metrics that these values use are known. */
size_t mrac_first_pass(mrac_graph *graph, const mrac_criteria *criteria,
                       const mrac_program_output *values, size_t count);
