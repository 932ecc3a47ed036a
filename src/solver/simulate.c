#include "solver/simulate.h"

#include <stdio.h>

enum {
    STEPS_PER_POLL = 16,
    STEPS_PER_CHECKPOINT = 1 << 17,
    HOPELESS = 100 /* times max_steps, to finish at the present pace */
};

static MRAC_PRINTF(4, 5) bool end_run(mrac_simulation *run, mrac_status status, double t,
                                      const char *format, ...) {
    mrac_record *record = &run->runner->record;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record->cause, sizeof record->cause, format, arguments);
    va_end(arguments);
    record->status = status;
    run->end_time = t;
    return false;
}

static bool has_escaped(const mrac_integrator *integrator, const double *x) {
    double escape = integrator->tolerance.escape;
    return !(mrac_dot(x, x, integrator->loop->design->states) <= escape * escape);
}

static bool escape(mrac_simulation *run, double step) {
    mrac_integrator *integrator = run->integrator;
    double before = integrator->t - step, after = integrator->t;
    for (int i = 0; i < 50; i++) {
        double middle = (before + after) / 2;
        *(has_escaped(integrator, mrac_integrator_head_at(integrator, middle)) ? &after : &before) =
            middle;
    }
    mrac_samples_store(&run->samples, integrator, after);
    return end_run(run, MRAC_DIVERGED, after, "|x| passed %g at t = %.9g",
                   integrator->tolerance.escape, after);
}

/* A state that is large, and e-folds in less time than the run can resolve, has blown up. */
static bool is_blowing_up(mrac_integrator *integrator) {
    const mrac_design *design = integrator->loop->design;
    const double *x = mrac_integrator_observe(integrator, integrator->t),
                 *rate = integrator->scratch;
    double square = mrac_dot(x, x, design->states), largest = 0;
    for (size_t i = 0; i < design->states; i++)
        largest = fmax(largest, fabs(x[i]) / design->domain.scale[i]);
    return integrator->steps > 0 && largest > 2 * integrator->tolerance.initial &&
           mrac_dot(x, rate, design->states) * design->clock.resolution > square;
}

static bool give_up(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    double t = integrator->t;
    if (is_blowing_up(integrator))
        return end_run(run, MRAC_DIVERGED, t, "x blew up at t = %.9g", t);
    if (integrator->culprit)
        return end_run(run, MRAC_FAILED, t, "%s is not finite at t = %.9g", integrator->culprit, t);
    return end_run(run, MRAC_FAILED, t, "the solver cannot take a step at t = %.9g", t);
}

static bool within_budget(mrac_simulation *run) {
    const mrac_integrator *integrator = run->integrator;
    const mrac_design *design = integrator->loop->design;
    size_t most = design->spec.simulation.max_steps;
    double t = integrator->t, left = design->clock.duration - t;
    if (integrator->steps >= most && left > 0)
        return end_run(run, MRAC_FAILED, t,
                       "simulation.max_steps, %zu, ran out at t = %.9g. Raise it, or smooth any "
                       "jump in x, such as sign(x2)",
                       most, t);
    if (integrator->steps < run->checkpoint_steps + STEPS_PER_CHECKPOINT)
        return true;
    run->checkpoint_steps = integrator->steps;
    double covered = t - run->checkpoint;
    run->checkpoint = t;
    if (left * STEPS_PER_CHECKPOINT <= covered * HOPELESS * (double)most)
        return true;
    return end_run(
        run, MRAC_FAILED, t,
        "the solver stalled at t = %.9g, and would need over %d times simulation.max_steps. "
        "A pole in f can do that, or a jump such as sign(x2); try tanh(x2/1e-4)",
        t, HOPELESS);
}

static bool is_covered(mrac_simulation *run) {
    const mrac_reduction *reduction = run->samples.reduction;
    if (!reduction ||
        mrac_subspace_covers(reduction->subspace, mrac_integrator_head(run->integrator)))
        return true;
    run->runner->record.status = MRAC_PENDING;
    return false;
}

/* A sample on an edge belongs to the piece that starts there. */
static bool advance_to(mrac_simulation *run, double end, double piece_end) {
    mrac_integrator *integrator = run->integrator;
    double last_sample = piece_end - integrator->loop->design->clock.resolution;
    integrator->end = end;
    while (integrator->t < end) {
        if (!mrac_integrator_step(integrator))
            return give_up(run);
        if (!is_covered(run))
            return false;
        mrac_metrics_step(&run->metrics, integrator);
        if (has_escaped(integrator, mrac_integrator_head(integrator)))
            return escape(run, integrator->step);
        mrac_samples_store(&run->samples, integrator,
                           integrator->t < last_sample ? integrator->t : last_sample);
        if (!within_budget(run))
            return false;
        if (integrator->steps % STEPS_PER_POLL == 0)
            mrac_poll(&run->runner->scope);
    }
    return true;
}

static bool restart(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    if (!is_covered(run))
        return false;
    if (!mrac_integrator_restart(integrator))
        return give_up(run);
    mrac_metrics_jump(&run->metrics, integrator);
    mrac_samples_store(&run->samples, integrator,
                       integrator->t + integrator->loop->design->clock.resolution);
    return !has_escaped(integrator, mrac_integrator_head(integrator)) || escape(run, 0);
}

/* Concurrent learning stops the solver at each candidate, and restarts it if that one is stored. */
static bool run_piece(mrac_simulation *run, double end) {
    mrac_integrator *integrator = run->integrator;
    mrac_loop *loop = integrator->loop;
    const mrac_concurrent_spec *concurrent = &loop->design->law.spec.concurrent;
    double resolution = loop->design->clock.resolution;
    while (concurrent->size && !loop->frozen && integrator->t < end) {
        double next =
            (floor((integrator->t + resolution) / concurrent->period) + 1) * concurrent->period;
        if (next > end + resolution)
            break;
        if (!advance_to(run, next < end - resolution ? next : end, end))
            return false;
        const double *y = mrac_integrator_observe(integrator, integrator->t);
        if (mrac_history_offer(&loop->history, y + loop->at.filtered, loop->target) &&
            integrator->t < end && !restart(run))
            return false;
    }
    return advance_to(run, end, end);
}

void mrac_simulate(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    mrac_record *record = &run->runner->record;
    double duration = integrator->loop->design->clock.duration;
    record->status = MRAC_DONE;
    run->end_time = duration;
    run->checkpoint = 0;
    run->checkpoint_steps = 0;
    mrac_metrics_start(&run->metrics);
    for (bool going = true; going && integrator->t < duration;) {
        double end = mrac_loop_enter(integrator->loop, integrator->t);
        going = restart(run) && run_piece(run, end);
    }
    if (record->status == MRAC_DONE) {
        mrac_loop_enter(integrator->loop, duration);
        mrac_samples_store(&run->samples, integrator, duration);
        mrac_samples_finish(&run->samples, integrator);
    }
    mrac_metrics_store(&run->metrics, integrator, run->end_time, record);
}
