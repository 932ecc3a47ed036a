/* One Runge-Kutta step, with its error control and its share of the metrics, and a digital
 * controller's tick, in the graph of a group of runs. */
#pragma once

#include "loop/abreast/motion.h"

enum { MRAC_STAGES_OF_A_STEP = 7 };

typedef struct {
    mrac_loop_motion motion;
    mrac_value t, h;
    mrac_value *z; /* [parts] */
    mrac_motion_point stages[MRAC_STAGES_OF_A_STEP];
    /* Indices of the program's outputs. `until` is a variable; each other is above 0 if true. */
    size_t until;
    size_t passed;     /* the step is accurate, hides nothing and reaches no edge */
    size_t rejected;   /* it is to be taken again, shorter */
    size_t unfinished; /* it ends before `until` */
    size_t seen;       /* it ends after the member's `look_at` */
    size_t due;        /* the attempts have reached its `review_at` */
} mrac_abreast_step;

mrac_abreast_step mrac_build_step(mrac_links *links);

/* The loop after that fraction of the step, from the dense output. */
mrac_motion_point mrac_point_within(mrac_abreast_step *self, mrac_value fraction);

/* factor a. Where `a` is a product of arrays, the factor goes to the smaller of them. */
mrac_value mrac_multiple(mrac_graph *graph, mrac_value factor, mrac_value a);

/* 1 ./ extent, or zeros if that is NULL. */
mrac_value mrac_per_extent(mrac_graph *graph, const double *extent, size_t count);

/* In step_metrics.c. It adds the step to the built-in metrics. */
void mrac_add_step_metrics(mrac_abreast_step *step, mrac_value t_next);

typedef struct {
    mrac_value risk; /* above 0 if the step may hide something, or meets a jump */
    mrac_value kink; /* the fraction of the step before its first kink, or 1 */
    mrac_value bent; /* above 0 if it has a kink at all, even near an end */
} mrac_step_findings;

/* In hidden_features.c. `watched` lists pointers to mrac_inlined. */
mrac_step_findings mrac_inspect_stages(mrac_graph *graph, mrac_list watched);

typedef struct {
    /* The output that is above 0 where the run's own controller must take the tick again, to
     * project its weights or to restart its law. */
    size_t repeat;
    /* Each run computes its own features between MRAC_SENSING_STAGE and MRAC_CONTROL_STAGE. */
    bool has_own_features;
} mrac_abreast_tick;

/* In tick.c. */
mrac_abreast_tick mrac_build_tick(mrac_abreast_step *step);
