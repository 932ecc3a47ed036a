/* A run's integrals and peaks, taken from every solver step and so independent of the output
 * samples. Between steps, each quantity follows the polynomial through its latest values, of the
 * solver's own order. Integrals use Lobatto's rule on it, and peaks a parabola through Lobatto's
 * points. */
#ifndef MRAC_LOOP_METRICS_H
#define MRAC_LOOP_METRICS_H

#include "base/model.h"
#include "loop/loop.h"
#include "ode/integrator.h"

enum { MRAC_TRACE_POINTS = 6 };

/* The limiter, the position limit and the rate limit. Each acts while its level is above 1. */
enum { MRAC_LEVELS = 3 };

/* The last three values of one quantity, and its peak. */
typedef struct {
    double earliest, earlier, latest;
    double ratio; /* of the two gaps between them */
    double peak;
} mrac_trace;

typedef struct {
    const mrac_loop *loop;
    size_t states, inputs, levels;
    size_t width;                  /* quantities: e, u, then those that metrics.c lists */
    size_t points;                 /* known since the last jump */
    double ago[MRAC_TRACE_POINTS]; /* how long before the latest step each was */
    double *differences;           /* [points, width] Newton's, latest first */
    double *values;                /* [width] at the point being visited */
    double gap;                    /* between the traces' two values; 0 after a jump */
    mrac_trace *controls;          /* [inputs] */
    mrac_trace error, control, radius, reference; /* all squared */
    double *state_error;                          /* [states] integrals of squares */
    double tail_error, control_energy, feature_energy, variation, tail_variation;
    double level[MRAC_LEVELS], time_above[MRAC_LEVELS], projection_time;
    bool started, projecting, in_tail;
} mrac_metrics;

/* Adds the metrics' arrays to a model's layout. */
void mrac_metrics_lay_out(mrac_scope *scope, mrac_record *layout, size_t states, mrac_save save);

mrac_metrics mrac_metrics_new(mrac_scope *scope, const mrac_loop *loop);
void mrac_metrics_start(mrac_metrics *metrics);

/* After a restart, where u may have jumped, and after a step. */
void mrac_metrics_jump(mrac_metrics *metrics, const mrac_integrator *integrator);
void mrac_metrics_step(mrac_metrics *metrics, mrac_integrator *integrator);

/* In metric_arrays.c. Writes the metrics of a run that ended at `end_time` with record->status. */
void mrac_metrics_store(const mrac_metrics *metrics, const mrac_integrator *integrator,
                        double end_time, mrac_record *record);

/* The tail is this last share of a run. */
#define MRAC_TAIL 0.25

#endif
