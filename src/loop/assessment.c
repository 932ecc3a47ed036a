#include "loop/assessment.h"

#include "loop/metric_names.h"

#include <float.h>

static void run_on_signals(const mrac_assessment *self, mrac_workspace *work, const double *z) {
    const mrac_criteria *criteria = self->criteria;
    const mrac_wires *outer = &self->loop->wires, *inner = &self->loop->controller.wires;
    const double *x_ref = z + self->loop->x_ref;
    const double *const signals[MRAC_SIGNALS_SEEN] = {
        x_ref, self->error, outer->command, outer->u, outer->u_actual, inner->y, &inner->mu};
    for (size_t i = 0; i < self->loop->design->nominal.states; i++)
        self->error[i] = z[i] - x_ref[i];
    mrac_plant_feed(criteria->plant, work, &self->loop->draw->environment.plant, outer);
    mrac_workspace_set(work, criteria->plant->x, z); /* the wire is old without an evaluation */
    for (size_t i = 0; i < MRAC_SIGNALS_SEEN; i++)
        mrac_workspace_set(work, criteria->signals[i], signals[i]);
    mrac_workspace_run(work, 0);
}

static const double *nudge(const mrac_assessment *self, double t, const double *z) {
    const mrac_system *system = &self->loop->system;
    bool whole = self->criteria->reductions_need_wires;
    memcpy(self->nudged, z, (whole ? system->length : system->small_count) * sizeof *z);
    for (size_t i = 0; i < self->loop->design->nominal.states; i++)
        self->nudged[i] *= 1 + 256 * DBL_EPSILON * (double)(1 + i % 3);
    if (whole)
        system->rate(system->context, t, self->nudged, self->integrator->scratch);
    return self->nudged;
}

/* Most reductions need only the states and the command, which cost no evaluation of the loop. */
static void evaluate_reduced(void *context, double t, bool nudged, double *values) {
    const mrac_assessment *self = context;
    const double *z = self->criteria->reductions_need_wires
                          ? mrac_integrator_observe(self->integrator, t)
                          : mrac_integrator_small_near(self->integrator, t);
    mrac_loop_set_time(self->loop, t);
    run_on_signals(self, self->reduced, nudged ? nudge(self, t, z) : z);
    for (size_t i = 0; i < self->reducers.count; i++)
        values[i] = *mrac_workspace_output(self->reduced, 4 * i);
}

static double *place(mrac_scope *scope, const mrac_record *record, const char *group,
                     const char *name) {
    return mrac_record_values(record, mrac_format(scope, "%s/%s", group, name));
}

static double **places(mrac_scope *scope, const mrac_record *record, const char *group,
                       mrac_definitions list) {
    double **found = MRAC_NEW(scope, double *, list.count);
    for (size_t i = 0; i < list.count; i++)
        found[i] = place(scope, record, group, list.items[i].name);
    return found;
}

mrac_assessment *mrac_assessment_new(mrac_scope *scope, mrac_loop *loop,
                                     mrac_integrator *integrator, const mrac_record *record) {
    const mrac_criteria *criteria = loop->design->criteria;
    if (!criteria)
        return NULL;
    mrac_assessment *self = MRAC_NEW(scope, mrac_assessment, 1);
    *self = (mrac_assessment){
        criteria,
        loop,
        integrator,
        mrac_workspace_new(scope, criteria->stored, NULL),
        mrac_workspace_new(scope, criteria->reduced, NULL),
        mrac_workspace_new(scope, criteria->results, NULL),
        mrac_reducers_new(scope, criteria->reduction_count),
        MRAC_NEW(scope, double, loop->design->nominal.states),
        MRAC_NEW(scope, double, loop->system.length),
        places(scope, record, "signals", criteria->outputs),
        MRAC_NEW(scope, double *, MRAC_METRIC_COUNT),
        places(scope, record, "metrics", criteria->metrics),
        places(scope, record, "requirements", criteria->requirements),
    };
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        self->built_in[i] = place(scope, record, "metrics", mrac_metric_names[i]);
    self->reducers.evaluate = evaluate_reduced;
    self->reducers.context = self;
    self->reducers.resolution = loop->design->clock.resolution;
    return self;
}

void mrac_assessment_start(mrac_scope *scope, mrac_assessment *self) {
    mrac_workspace *const all[] = {self->stored, self->reduced, self->results};
    for (size_t i = 0; i < MRAC_LENGTH(all); i++) {
        mrac_dispersed_set(scope, self->criteria->plant->scenario, self->loop->draw->symbols,
                           all[i]);
        mrac_workspace_start(all[i], 0);
    }
    for (size_t i = 0; i < self->reducers.count; i++) {
        mrac_reducer *reducer = &self->reducers.items[i];
        reducer->kind = self->criteria->reductions[i].kind;
        reducer->band = *mrac_workspace_output(self->reduced, 4 * i + 1);
        reducer->from = fmax(*mrac_workspace_output(self->reduced, 4 * i + 2), 0);
        reducer->to = fmin(*mrac_workspace_output(self->reduced, 4 * i + 3),
                           self->loop->design->clock.duration);
    }
    mrac_reducers_start(&self->reducers);
}

void mrac_assessment_step(mrac_assessment *self, double start) {
    mrac_reducers_step(&self->reducers, start, self->integrator->t);
}

void mrac_assessment_sample(const mrac_assessment *self, size_t sample, const double *z) {
    const mrac_definitions *outputs = &self->criteria->outputs;
    if (outputs->count == 0 || !self->outputs[0])
        return;
    run_on_signals(self, self->stored, z);
    for (size_t i = 0; i < outputs->count; i++)
        mrac_workspace_copy(self->stored, i,
                            self->outputs[i] + sample * mrac_eq_size(outputs->items[i].value));
}

void mrac_assessment_finish(const mrac_assessment *self, bool finished) {
    const mrac_criteria *criteria = self->criteria;
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        mrac_workspace_set(self->results, criteria->built_in[i], self->built_in[i]);
    for (size_t i = 0; i < criteria->reduction_count; i++)
        mrac_workspace_set(self->results, criteria->reductions[i].result,
                           &(double){mrac_reducer_result(&self->reducers.items[i])});
    mrac_workspace_run(self->results, 0);
    size_t metrics = criteria->metrics.count;
    for (size_t i = 0; i < metrics; i++)
        *self->metrics[i] = finished ? *mrac_workspace_output(self->results, i) : NAN;
    for (size_t i = 0; i < criteria->requirements.count; i++)
        *self->requirements[i] =
            finished && *mrac_workspace_output(self->results, metrics + i) == 1;
}
