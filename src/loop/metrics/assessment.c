#include "loop/metrics/assessment.h"

static double **places(mrac_scope *scope, const mrac_record *record, const char *group,
                       mrac_definitions list) {
    double **found = MRAC_NEW(scope, double *, list.count);
    for (size_t i = 0; i < list.count; i++)
        found[i] = mrac_record_member(record, group, list.items[i].name);
    return found;
}

mrac_assessment *mrac_assessment_new(mrac_scope *scope, mrac_loop *loop,
                                     mrac_integrator *integrator, const mrac_record *record) {
    const mrac_criteria *criteria = loop->design->criteria;
    if (!criteria)
        return NULL;
    mrac_assessment *self =
        MRAC_KEEP(scope, mrac_assessment, criteria, mrac_observer_new(scope, loop, integrator),
                  MRAC_NEW(scope, mrac_reducer, criteria->reduction_count),
                  .results = mrac_workspace_new(scope, criteria->results, NULL),
                  .outputs = places(scope, record, "signals", criteria->outputs),
                  MRAC_NEW(scope, double *, MRAC_METRIC_COUNT),
                  places(scope, record, "metrics", criteria->metrics),
                  places(scope, record, "requirements", criteria->requirements));
    self->stored = mrac_probe_new(scope, &self->observer, criteria->stored);
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        self->built_in[i] = mrac_record_member(record, "metrics", mrac_metric_names[i]);
    for (size_t i = 0; i < criteria->reduction_count; i++)
        self->reducers[i].pieces =
            mrac_subdivision_new(scope, &self->observer, &criteria->reductions[i]);
    return self;
}

static bool stores_outputs(const mrac_assessment *self) {
    return self->criteria->outputs.count && self->outputs[0];
}

/* Gives a program the metrics that are known after this many passes, and NaN for the rest. */
static void set_results(const mrac_assessment *self, mrac_workspace *work, size_t passes) {
    const mrac_criteria *criteria = self->criteria;
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        mrac_workspace_set(work, criteria->built_in[i],
                           passes ? self->built_in[i] : &(double){NAN});
    for (size_t i = 0; i < criteria->reduction_count; i++) {
        const mrac_reduction *reduction = &criteria->reductions[i];
        if (mrac_program_input(work->program, reduction->result) == MRAC_NO_STEP)
            continue;
        double value = reduction->pass < passes ? mrac_reducer_result(&self->reducers[i]) : NAN;
        mrac_workspace_set(work, reduction->result, &value);
    }
}

bool mrac_assessment_enter_pass(mrac_assessment *self, size_t solves) {
    bool postponed = false;
    for (size_t i = 0; solves == 1 && i < self->criteria->reduction_count; i++)
        postponed |= self->criteria->reductions[i].pass == 0 && self->reducers[i].allowance == 0;
    size_t pass = self->pass = solves == 0 || postponed ? 0 : self->pass + 1;
    bool needed = pass == 0 || (stores_outputs(self) && pass <= self->criteria->outputs_pass);
    self->known_to_finish = solves > 0;
    set_results(self, self->stored.work, pass);
    for (size_t i = 0; i < self->criteria->reduction_count; i++)
        if (self->criteria->reductions[i].pass == pass) {
            set_results(self, self->reducers[i].pieces.probe.work, pass);
            needed = true;
        }
    return needed;
}

void mrac_assessment_start(mrac_scope *scope, mrac_assessment *self) {
    mrac_dispersed_set(scope, self->criteria->plant->scenario, self->observer.loop->draw->symbols,
                       self->results);
    mrac_workspace_start(self->results, 0);
    mrac_probe_start(scope, &self->stored);
    for (size_t i = 0; i < self->criteria->reduction_count; i++)
        if (self->criteria->reductions[i].pass == self->pass)
            mrac_reducer_start(scope, &self->reducers[i], self->known_to_finish);
}

double mrac_assessment_next_time(const mrac_assessment *self, double t) {
    double next = INFINITY, resolution = self->observer.integrator->options.resolution;
    for (size_t i = 0; i < self->criteria->reduction_count; i++) {
        const mrac_reducer *own = &self->reducers[i];
        if (self->criteria->reductions[i].pass == self->pass && own->valid &&
            t < own->to - resolution)
            next = fmin(next, own->pieces.reduction->kind == MRAC_FINAL ? own->to - 2 * resolution
                                                                        : own->from);
    }
    return next;
}

bool mrac_assessment_reads_controller(const mrac_assessment *self) {
    const mrac_observer *observer = &self->observer;
    bool reads = self->criteria->signals.count > self->criteria->first_tap;
    for (size_t i = 0; i < observer->wanted_count; i++)
        reads |= observer->wanted[i] == MRAC_SEES_Y || observer->wanted[i] == MRAC_SEES_MU;
    return reads;
}

void mrac_assessment_step(mrac_assessment *self, double start) {
    self->observer.kept = 0;
    if (stores_outputs(self))
        mrac_probe_step(&self->stored, start);
    for (size_t i = 0; i < self->criteria->reduction_count; i++)
        if (self->criteria->reductions[i].pass == self->pass)
            mrac_reducer_step(&self->reducers[i], start, self->observer.integrator->t);
}

void mrac_assessment_sample(mrac_assessment *self, size_t sample, const double *z) {
    const mrac_definitions *outputs = &self->criteria->outputs;
    if (!stores_outputs(self))
        return;
    mrac_probe_run(&self->stored, mrac_observe_state(&self->observer, z));
    for (size_t i = 0; i < outputs->count; i++)
        mrac_workspace_copy(self->stored.work, i,
                            self->outputs[i] + sample * mrac_eq_size(outputs->items[i].value));
}

void mrac_assessment_finish(const mrac_assessment *self, bool finished) {
    const mrac_criteria *criteria = self->criteria;
    set_results(self, self->results, self->pass + 1);
    mrac_workspace_run(self->results, 0);
    size_t metrics = criteria->metrics.count;
    for (size_t i = 0; i < metrics; i++)
        *self->metrics[i] = finished ? *mrac_workspace_output(self->results, i) : NAN;
    for (size_t i = 0; i < criteria->requirements.count; i++)
        *self->requirements[i] =
            finished && *mrac_workspace_output(self->results, metrics + i) == 1;
}
