/* One thread's evaluation of the scenario's outputs, metrics and requirements. */
#pragma once

#include "loop/metrics/reducer.h"

typedef struct {
    const mrac_criteria *criteria;
    mrac_observer observer;
    mrac_reducer *reducers; /* [reductions] */
    mrac_probe stored;      /* the outputs */
    mrac_workspace *results;
    size_t pass; /* which solve of the run this is, from 0 */
    bool known_to_finish;
    /* Their places in the record. An output's is NULL if it is not saved. */
    double **outputs, **built_in, **metrics, **requirements;
} mrac_assessment;

/* NULL if the loop's design has no criteria. */
mrac_assessment *mrac_assessment_new(mrac_scope *scope, mrac_loop *loop,
                                     mrac_integrator *integrator, const mrac_record *record);

/* A signal that uses a metric, or that was postponed, needs the run to be solved again. Call this
 * before each solve, with the number that have finished. It returns whether another is needed. */
bool mrac_assessment_enter_pass(mrac_assessment *self, size_t solves);

void mrac_assessment_start(mrac_scope *scope, mrac_assessment *self);

/* A step from t on changes no reduction unless it ends after this time. */
double mrac_assessment_next_time(const mrac_assessment *self, double t);

/* Whether a reduction may read any of the controller's signals other than its outputs. */
bool mrac_assessment_reads_controller(const mrac_assessment *self);

/* Takes in the integrator's last step, which started at `start`. */
void mrac_assessment_step(mrac_assessment *self, double start);

/* Stores the outputs at one sample, with the loop evaluated at z. */
void mrac_assessment_sample(mrac_assessment *self, size_t sample, const double *z);

/* Once the record has its built-in metrics. A run that did not finish breaks every requirement. */
void mrac_assessment_finish(const mrac_assessment *self, bool finished);
