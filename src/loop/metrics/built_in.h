/* The built-in metrics, taken from every solver step and so independent of the output samples.
 *
 * They accumulate as the scenario's reductions do, in metrics/signal_statistics.h. But every run
 * pays for them, so they take no evaluations of their own: within a step, each quantity follows the
 * polynomial through its values at the latest steps, of the solver's own order. */
#pragma once

#include "loop/metrics/signal_statistics.h"
#include "loop/system/loop.h"
#include "ode/integrator.h"

enum { MRAC_TRACE_POINTS = 6 };

/* The limiter, the position limit and the rate limit. Each acts while its level is above 1. */
enum { MRAC_LEVELS = 3 };

typedef struct mrac_metrics {
    const struct mrac_metrics *fresh; /* itself as each run starts */
    mrac_loop *loop;
    size_t errors, inputs, levels;
    size_t misses;                 /* the entries of f - f_hat; 0 if the loop has no such signal */
    size_t width;                  /* quantities: e, u, those that built_in.c lists, f - f_hat */
    size_t points;                 /* known since the last jump */
    double ago[MRAC_TRACE_POINTS]; /* how long before the latest step each was */
    double *differences;           /* [points, width] Newton's, latest first */
    double *values;                /* [nodes, width] across the latest step */
    mrac_trace *controls;          /* [inputs] */
    double error, control, radius, reference; /* the peaks of their squares */
    double *state_error;                      /* [errors] integrals of squares */
    double tail_error, control_energy, feature_energy;
    double frozen_error; /* the integral of |e|^2 while `frozen` */
    double fit_error;    /* that of |f - f_hat|^2 then, or in the tail if the run never `freezes` */
    double domain_fit_error; /* the caller's, once the run has ended */
    double early_variation;  /* of u, before the tail */
    double time_above[MRAC_LEVELS], projection_time;
    bool projecting, in_tail, freezes, frozen;
} mrac_metrics;

/* Adds the metrics' arrays to a model's layout. */
void mrac_metrics_lay_out(mrac_scope *scope, mrac_record *layout, mrac_axis errors, mrac_save save);

mrac_metrics mrac_metrics_new(mrac_scope *scope, mrac_loop *loop);
void mrac_metrics_start(mrac_metrics *metrics);

/* After a restart, where u may have jumped, and after a step. */
void mrac_metrics_jump(mrac_metrics *metrics, const mrac_integrator *integrator);
void mrac_metrics_step(mrac_metrics *metrics, mrac_integrator *integrator);

/* The total variation of u so far. */
double mrac_metrics_variation(const mrac_metrics *metrics);

/* In built_in_arrays.c. Writes the metrics of a run that has ended with record->status. */
void mrac_metrics_store(const mrac_metrics *metrics, const mrac_integrator *integrator,
                        double end_time, mrac_record *record);

/* The tail is this last share of a run. */
#define MRAC_TAIL 0.25

/* ---- In domain_fit.c ----
 * How well the final weights fit f over the whole domain: domain_fit_error, and the arrays fit/. */

typedef struct {
    mrac_loop *loop;
    mrac_matrix points; /* [points, states]; no rows if f or f_hat is no function of x alone */
    double *z;          /* a copy of the states, of which the controller's are used */
    mrac_matrix f;      /* [points, inputs] */
    bool knows_f;       /* from an earlier run */
} mrac_domain_fit;

mrac_domain_fit mrac_domain_fit_new(mrac_scope *scope, mrac_loop *loop);

/* Adds the arrays to a model that saves all signals. */
void mrac_domain_fit_lay_out(mrac_scope *scope, mrac_model_info *info, const mrac_domain_fit *fit);

/* Returns the rms error, given the loop's last state with no switch held. It overwrites the wires,
 * so the run cannot go on. */
double mrac_domain_fit_measure(mrac_domain_fit *fit, const double *z, const mrac_record *record);
