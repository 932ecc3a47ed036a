/* Reduces one signal of a run to a number, such as its peak or its settling time. Each reducer
 * chooses its own times to look at, so its result does not depend on which others there are. */
#pragma once

#include "loop/metrics/observer.h"
#include "loop/metrics/signal_statistics.h"

/* ---- The pieces of a step, in subdivision.c ---- */

/* A row of values is the signal, the switches' arguments, and the entries of the program's outputs
 * from MRAC_FIRST_FUNCTION on. */
typedef struct {
    const mrac_reduction *reduction;
    mrac_probe probe;
    size_t width;
    double *rows;    /* [MRAC_MOST_NODES, width] at the nodes */
    double *noise;   /* [width] what rounding does to each, if `noise_known` */
    double *spare;   /* [width] */
    double from, to; /* the piece */
    bool noise_known;
    bool rough;         /* the states may come from a cubic */
    size_t evaluations; /* in this step */
} mrac_subdivision;

mrac_subdivision mrac_subdivision_new(mrac_scope *scope, mrac_observer *observer,
                                      const mrac_reduction *reduction);

/* The signal at a time within the step. */
double mrac_subdivision_signal(mrac_subdivision *self, double t);

/* The time at s, which runs from -1 to 1 across the piece. */
static inline double mrac_subdivision_time(const mrac_subdivision *self, double s) {
    return s < 1 ? self->from + (self->to - self->from) * (s + 1) / 2 : self->to;
}

/* Where a piece must be cut: its left part ends at `before`, and the rest starts at `after`.
 * Between them is only the rounding error of a jump's time. Both are NaN if it need not be cut. */
typedef struct {
    double before, after;
} mrac_cut;

/* Evaluates the piece. The signal's error is to be small beside its own size there, or `scale`. */
mrac_cut mrac_subdivision_examine(mrac_subdivision *self, double from, double to, double scale);

/* ---- The reducer ---- */

typedef struct {
    mrac_subdivision pieces;
    double from, to, band;

    bool valid;
    size_t allowance; /* of evaluations that are left for this run; 0 once it is postponed */
    mrac_trace trace;
    double reached;      /* the end of the latest piece */
    double integral;     /* of the signal, or for rms of its square */
    double last_outside; /* the last time at which the signal was beyond the band */
} mrac_reducer;

/* A signal such as sin(x1) costs without bound as a run diverges, for no result. So unless the run
 * is `known_to_finish`, a costly signal is postponed to another pass. */
void mrac_reducer_start(mrac_scope *scope, mrac_reducer *self, bool known_to_finish);

/* Takes in the solver's step from `start` to `end`. */
void mrac_reducer_step(mrac_reducer *self, double start, double end);

/* NaN if the signal was not finite or could not be resolved, or the run did not reach the window. A
 * signal that has not settled by the end has an infinite settling time. */
double mrac_reducer_result(const mrac_reducer *self);
