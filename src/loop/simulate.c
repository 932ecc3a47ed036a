#include "loop/simulate.h"

#include "loop/guards.h"
#include "scenario/maxima.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    STEPS_PER_POLL = 16,
    STEPS_PER_CHECKPOINT = 1 << 17,
    HOPELESS = 100 /* times max_steps, to finish at the present pace */
};

/* The tolerances of a run's steps add up to about this many times the one asked for. Jumping
 * activations take many steps, and are promised a hundred times less. */
static const double step_budget = 400, step_budget_with_jumps = 100 * 400;

/* A run that is solved again for the sake of a tiny state may take this many times the steps, and
 * this many more. Beyond that, the state is taken to hold only noise. */
enum { MOST_REPEATS = 4, REPEAT_FACTOR = 30, REPEAT_ALLOWANCE = 20000 };

/* A run has diverged at this many times the size that x is expected to reach. */
static const double escape_factor = 1e6, largest_escape = 1e100;

static mrac_ode_options ode_options(const mrac_loop *loop) {
    const mrac_loop_design *design = loop->design;
    const mrac_network_settings *network = design->regressor.network;
    bool jumps = network && network->sigma->smoothness == MRAC_JUMPING;
    bool time_varying = design->environment.time_varying || design->regressor.time_varying ||
                        design->law_traits.time_varying;
    return (mrac_ode_options){
        .duration = design->clock.duration,
        .resolution = design->clock.resolution,
        .time_scale = fmin(1 / design->nominal.reference_rate, design->clock.duration),
        .tolerance = design->simulation.tolerance,
        .step_budget = jumps ? step_budget_with_jumps : step_budget,
        .freeze_at = design->adaptation.spec.freeze_at,
        .promised_states = design->nominal.states,
        .hidden_feedback = design->controller.period > 0 || loop->declared.delay_lines.count,
        /* Whatever lasts one sample then has the end of a step inside it. */
        .max_step = time_varying ? 0.99 * design->clock.sample : 0,
        .method = design->simulation.method,
        .shortcuts = design->simulation.shortcuts,
        .restarts_often = design->controller.period > 0,
    };
}

static void clear_scope(void *scope) {
    mrac_scope_clear(scope);
}

mrac_simulation mrac_simulation_new(mrac_runner *runner, const mrac_loop_design *design,
                                    mrac_draw *draw) {
    mrac_scope *scope = &runner->scope;
    mrac_loop *loop = mrac_loop_new(scope, design, draw);
    mrac_simulation run = {
        runner,
        loop,
        .integrator = mrac_integrator_new(scope, &loop->system, ode_options(loop)),
        .metrics = mrac_metrics_new(scope, loop),
        .samples = mrac_samples_new(scope, loop, &runner->record, runner->model->save),
        .updated = MRAC_NEW(scope, double, loop->system.length),
        .guard_scope = mrac_own(scope, MRAC_NEW(scope, mrac_scope, 1), clear_scope),
    };
    run.samples.assessment = run.assessment =
        mrac_assessment_new(scope, loop, run.integrator, &runner->record);
    return run;
}

/* ---- Outcomes. Each function that ends the run returns false. ---- */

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

static double escape_norm(const mrac_draw *draw) {
    const mrac_loop_design *design = draw->design;
    double unit = 0;
    for (size_t i = 0; i < design->nominal.states; i++)
        unit = fmax(unit, design->domain.scale[i]);
    return isnan(design->simulation.escape)
               ? fmin(escape_factor * draw->guess.high * unit, largest_escape)
               : design->simulation.escape;
}

static bool has_escaped(const mrac_simulation *run, const double *x) {
    return !(mrac_dot(x, x, run->loop->design->nominal.states) <= run->escape * run->escape);
}

/* Finds the moment by bisection. */
static bool end_at_escape(mrac_simulation *run, double step) {
    mrac_integrator *integrator = run->integrator;
    double before = integrator->t - step, after = integrator->t;
    for (int i = 0; i < 50; i++) {
        double middle = (before + after) / 2;
        *(has_escaped(run, mrac_integrator_small_at(integrator, middle)) ? &after : &before) =
            middle;
    }
    mrac_samples_store(&run->samples, integrator, after);
    return end_run(run, MRAC_DIVERGED, after, "|x| passed %g at t = %.9g", run->escape, after);
}

/* A state that is large, and e-folds in less time than the run can resolve, has blown up. */
static bool is_blowing_up(const mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    const mrac_loop_design *design = run->loop->design;
    size_t n = design->nominal.states;
    const double *x = mrac_integrator_observe(integrator, integrator->t);
    double largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = fmax(largest, fabs(x[i]) / design->domain.scale[i]);
    return integrator->statistics.steps > 0 && largest > 2 * run->loop->draw->guess.initial &&
           mrac_dot(x, integrator->scratch, n) * design->clock.resolution > mrac_dot(x, x, n);
}

static bool give_up(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    double t = integrator->t;
    if (is_blowing_up(run))
        return end_run(run, MRAC_DIVERGED, t, "x blew up at t = %.9g", t);
    if (run->loop->digital && !integrator->culprit &&
        !mrac_all_finite(run->loop->controller.wires.u, run->loop->design->nominal.inputs))
        return end_run(run, MRAC_DIVERGED, t, "the controller's states blew up at t = %.9g", t);
    if (integrator->culprit)
        return end_run(run, MRAC_FAILED, t, "%s is not finite at t = %.9g", integrator->culprit, t);
    return end_run(run, MRAC_FAILED, t, "the solver cannot take a step at t = %.9g", t);
}

static bool within_budget(mrac_simulation *run) {
    const mrac_loop_design *design = run->loop->design;
    size_t most = run->most_steps, steps = run->integrator->statistics.steps;
    double t = run->integrator->t, left = design->clock.duration - t;
    if (steps >= most && left > 0)
        return end_run(run, MRAC_FAILED, t,
                       "simulation.max_steps, %zu, ran out at t = %.9g. Raise it to go on", most,
                       t);
    if (steps < run->checkpoint_steps + STEPS_PER_CHECKPOINT)
        return true;
    run->checkpoint_steps = steps;
    double covered = t - run->checkpoint;
    run->checkpoint = t;
    if (left * STEPS_PER_CHECKPOINT <= covered * HOPELESS * (double)most)
        return true;
    return end_run(
        run, MRAC_FAILED, t,
        "the solver stalled at t = %.9g, and would need over %d times simulation.max_steps. "
        "A pole can do that, or a jump that it cannot see: one in C code, or s/abs(s) for sign(s)",
        t, HOPELESS);
}

static bool within_subspace(mrac_simulation *run) {
    if (!run->subspace ||
        mrac_subspace_covers(run->subspace, mrac_integrator_small(run->integrator)))
        return true;
    run->runner->record.status = MRAC_PENDING;
    return false;
}

static bool record_delays(mrac_simulation *run, int order) {
    double t = run->integrator->t;
    return mrac_loop_record(run->loop, t, order) ||
           end_run(run, MRAC_FAILED, t, "one delay spans more than %d solver steps at t = %.9g",
                   MRAC_MAX_DELAYED_STEPS, t);
}

/* ---- The run ---- */

/* Stops early at a jump that the integrator finds. A sample on that or on an event shows the new
 * values, so it waits. */
static bool advance_to(mrac_simulation *run, double end) {
    mrac_integrator *integrator = run->integrator;
    double resolution = run->loop->design->clock.resolution;
    integrator->end = end;
    while (integrator->t < end && !integrator->at_jump) {
        double start = integrator->t;
        if (!mrac_integrator_step(integrator))
            return give_up(run);
        if (!within_subspace(run) || !record_delays(run, integrator->order))
            return false;
        mrac_metrics_step(&run->metrics, integrator);
        if (has_escaped(run, mrac_integrator_small(integrator)))
            return end_at_escape(run, integrator->step);
        if (run->assessment)
            mrac_assessment_step(run->assessment, start);
        double last_sample = (integrator->at_jump ? integrator->t : end) - resolution;
        mrac_samples_store(&run->samples, integrator,
                           integrator->t < last_sample ? integrator->t : last_sample);
        if (!within_budget(run))
            return false;
        if (integrator->statistics.steps % STEPS_PER_POLL == 0)
            mrac_poll(&run->runner->scope);
    }
    return true;
}

static bool restart(mrac_simulation *run, const double *z) {
    mrac_integrator *integrator = run->integrator;
    if (!within_subspace(run))
        return false;
    if (!mrac_integrator_restart(integrator, z))
        return give_up(run);
    if (!record_delays(run, 0))
        return false;
    mrac_metrics_jump(&run->metrics, integrator);
    mrac_samples_store(&run->samples, integrator,
                       integrator->t + run->loop->design->clock.resolution);
    return !has_escaped(run, mrac_integrator_small(integrator)) || end_at_escape(run, 0);
}

/* The state after the present tick, or NULL if nothing jumped. */
static const double *tick(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    mrac_integrator_copy_state(integrator, run->updated);
    if (mrac_is_blending(&integrator->switching)) /* a sample may have left its own blends */
        mrac_integrator_observe(integrator, integrator->t);
    return mrac_loop_tick(run->loop, integrator->t, run->updated, integrator->scratch)
               ? run->updated
               : NULL;
}

/* The solver stops at every edge and tick, and restarts where something has jumped. An edge at the
 * very end shows in the last sample alone. */
static bool run_to_end(mrac_simulation *run) {
    double t = 0, duration = run->loop->design->clock.duration;
    bool going = restart(run, NULL);
    while (going && t < duration) {
        double event = mrac_loop_next_event(run->loop, t);
        if (!advance_to(run, event))
            return false;
        if (run->integrator->t < event) {
            going = restart(run, NULL);
            continue;
        }
        t = event;
        bool at_edge = mrac_loop_pass_edges(run->loop, t) && t < duration;
        const double *updated = mrac_loop_has_tick(run->loop, t) ? tick(run) : NULL;
        if (updated || at_edge || run->integrator->at_jump)
            going = restart(run, updated);
    }
    return going;
}

static void set_guards(mrac_scope *scope, void *context) {
    mrac_simulation *run = context;
    mrac_integrator_guard(run->integrator, scope, mrac_loop_guards(scope, run->loop));
}

static void start_integrator(mrac_simulation *run) {
    mrac_scope *owner = &run->runner->scope;
    mrac_loop_start(run->loop, run->integrator->state);
    mrac_scope_clear(run->guard_scope);
    if (mrac_try(run->guard_scope, owner->error, set_guards, run) != MRAC_OK)
        mrac_rethrow(owner);
    mrac_integrator_start(run->integrator);
}

static void solve(mrac_simulation *run, size_t most_steps) {
    mrac_integrator *integrator = run->integrator;
    mrac_record *record = &run->runner->record;
    double duration = run->loop->design->clock.duration;
    record->status = MRAC_DONE;
    record->cause[0] = '\0';
    run->most_steps = most_steps;
    run->escape = escape_norm(run->loop->draw);
    run->end_time = duration;
    run->checkpoint = 0;
    run->checkpoint_steps = run->samples.next = 0;
    start_integrator(run);
    mrac_metrics_start(&run->metrics);
    if (run->assessment)
        mrac_assessment_start(&run->runner->scope, run->assessment);
    if (run_to_end(run)) {
        mrac_samples_store(&run->samples, integrator, duration);
        if (run->samples.save >= MRAC_SAVE_ALL)
            mrac_store_arrays(&run->samples, MRAC_AT_RUN_END,
                              mrac_integrator_observe(integrator, duration));
    }
    mrac_metrics_store(&run->metrics, integrator, run->end_time, record);
    if (run->assessment)
        mrac_assessment_finish(run->assessment, record->status == MRAC_DONE);
    mrac_switching_release(&integrator->switching);
}

static bool lower_floors(mrac_simulation *run) {
    const mrac_tolerance *tolerance = &run->integrator->tolerance;
    mrac_integrator_copy_state(run->integrator, run->updated);
    return mrac_lower_floors(&run->loop->sizes, run->updated, tolerance->peak, tolerance->size);
}

void mrac_simulate(mrac_simulation *run) {
    const mrac_record *record = &run->runner->record;
    size_t most = run->loop->design->simulation.max_steps;
    mrac_reset_floors(&run->loop->sizes);
    solve(run, most);
    for (int k = 0; k < MOST_REPEATS && record->status == MRAC_DONE && lower_floors(run); k++) {
        size_t allowed = REPEAT_FACTOR * run->integrator->statistics.steps + REPEAT_ALLOWANCE;
        solve(run, allowed < most ? allowed : most);
        if (record->status == MRAC_FAILED) {
            mrac_reset_floors(&run->loop->sizes);
            solve(run, most);
            return;
        }
    }
}
