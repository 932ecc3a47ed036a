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

/* The last two values of one quantity, and its peak. */
typedef struct {
    double earlier, latest, peak;
} mrac_trace;

typedef struct {
    const mrac_loop *loop;
    size_t width;                  /* quantities: e, u, then the four of metrics.c */
    size_t points;                 /* known since the last jump */
    double ago[MRAC_TRACE_POINTS]; /* how long before the latest step each was */
    double *differences;           /* [points, width] Newton's, latest first */
    double *values;                /* [width] scratch */
    double gap;                    /* between the traces' two values; 0 after a jump */
    mrac_trace *inputs;            /* [inputs] */
    mrac_trace error, control, radius, gauge, reference; /* all squared */
    double *state_error;                                 /* [states] integrals of squares */
    double tail_error, control_energy, feature_energy, variation;
    double limiter_time, projection_time;
    bool started, projecting;
} mrac_metrics;

/* Adds the metrics' arrays to a model's layout. */
void mrac_metrics_lay_out(mrac_scope *scope, mrac_record *layout, size_t states, mrac_save save);

mrac_metrics mrac_metrics_new(mrac_scope *scope, const mrac_loop *loop);
void mrac_metrics_start(mrac_metrics *metrics);

/* After a restart, where u may have jumped, and after a step. */
void mrac_metrics_jump(mrac_metrics *metrics, const mrac_integrator *integrator);
void mrac_metrics_step(mrac_metrics *metrics, const mrac_integrator *integrator);

/* Writes the metrics of a run that ended at `end_time` with record->status. */
void mrac_metrics_store(const mrac_metrics *metrics, const mrac_integrator *integrator,
                        double end_time, mrac_record *record);

#endif
