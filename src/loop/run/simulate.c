#include "loop/run/simulate.h"

#include "scenario/maxima.h"

enum {
    STEPS_PER_POLL = 16,
    STEPS_PER_CHECKPOINT = 1 << 17,
    MOST_EVENTS = 100, /* of the plant at one instant */
    HOPELESS = 100     /* a run that would need this many times max_steps has stalled */
};

/* The local tolerances of a run's steps add up to about this many times simulation.tolerance. The
 * built-in discontinuous activations take many steps, and are allowed 100 times the error. */
static const double step_budget = 400, step_budget_with_jumps = 100 * 400;

/* A run that has passed a guessed limit has surely diverged once |x| exceeds both sure_factor times
 * that limit and sure_size. */
static const double sure_factor = 1e6, sure_size = 1e15;

/* A step is shorter than any delay, and than a sample if a pulse in time could be stepped over. */
static double longest_step(const mrac_loop *loop) {
    double longest = mrac_depends_on_time(loop->design) ? loop->design->clock.sample : INFINITY;
    MRAC_EACH_ITEM (mrac_delay_line *const, line, loop->declared.delay_lines)
        if ((*line)->limits_step && (*line)->delay > 0)
            longest = fmin(longest, (*line)->delay);
    return isinf(longest) ? 0 : 0.99 * longest;
}

static mrac_ode_options ode_options(const mrac_loop *loop) {
    const mrac_loop_design *design = loop->design;
    const mrac_network_settings *network = design->regressor.network;
    bool jumps =
        network && network->sigma->smoothness == MRAC_JUMPING && !mrac_formula_of(network->sigma);
    return (mrac_ode_options){
        .duration = design->clock.duration,
        .resolution = design->clock.resolution,
        .time_scale = fmin(1 / design->nominal.reference_rate, design->clock.duration),
        .tolerance = design->simulation.tolerance,
        .step_budget = jumps ? step_budget_with_jumps : step_budget,
        .freeze_at = design->adaptation.spec.freeze_at,
        .promised_states = design->nominal.states,
        .hidden_feedback = design->controller.period > 0 || loop->declared.delay_lines.count,
        .method = design->simulation.method,
        .shortcuts = design->simulation.shortcuts,
        .restarts_often = design->controller.period > 0 && !mrac_delays_smooth_signal(loop),
    };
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
        .fit = mrac_domain_fit_new(scope, loop),
        .samples = mrac_samples_new(scope, loop, &runner->record, runner->model->save),
        .updated = MRAC_NEW(scope, double, loop->system.length),
        .guard_scope = mrac_own(scope, MRAC_NEW(scope, mrac_scope, 1), mrac_scope_clear),
        .stays_alone = mrac_plant_hybrid(&design->environment.plant) != NULL,
    };
    run.samples.assessment = run.assessment =
        mrac_assessment_new(scope, loop, run.integrator, &runner->record);
    return run;
}

/* ---- Outcomes. Each function that ends the run returns false. ---- */

static MRAC_PRINTF(4, 5) bool end_run(mrac_simulation *run, mrac_status status, double t,
                                      const char *format, ...) {
    mrac_record *record = &run->runner->record;
    if (run->patience > 0)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record->cause, sizeof record->cause, format, arguments);
    va_end(arguments);
    record->status = status;
    run->end_time = t;
    return false;
}

/* Ends the run as diverged, at the time when x crossed the limit, which is found by bisection. */
static bool end_at_escape(mrac_simulation *run, double step) {
    mrac_integrator *integrator = run->integrator;
    double before = integrator->t - step, after = integrator->t;
    for (int i = 0; i < 50; i++) {
        double middle = (before + after) / 2;
        bool outside = mrac_has_escaped(&run->escape, mrac_integrator_small_at(integrator, middle));
        *(outside ? &after : &before) = middle;
    }
    mrac_samples_store(&run->samples, integrator, after);
    run->escaped = true;
    const mrac_domain *domain = &run->loop->design->domain;
    if (run->escape.scale && domain->extent)
        return end_run(run, MRAC_DIVERGED, after, "|x| passed %g radii at t = %.9g",
                       run->escape.limit / domain->radius, after);
    return end_run(run, MRAC_DIVERGED, after, "|x| passed %g at t = %.9g", run->escape.limit,
                   after);
}

static bool is_in_check(mrac_simulation *run) {
    const mrac_integrator *integrator = run->integrator;
    mrac_runaway found =
        mrac_judge_growth(&run->escape, integrator->t, integrator->statistics.steps);
    if (found == MRAC_IN_CHECK || (found == MRAC_SEEMS_TO_RUN_AWAY && run->patience > 0))
        return true;
    run->escaped = found == MRAC_SEEMS_TO_RUN_AWAY;
    return end_run(run, MRAC_DIVERGED, integrator->t,
                   "x ran away, growing exponentially and moving ever faster, at t = %.9g",
                   integrator->t);
}

/* x has blown up if it is large, and grows by a factor of e within the time resolution. Any motion
 * from rest grows that fast at first. */
static bool is_blowing_up(const mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    const mrac_loop_design *design = run->loop->design;
    size_t n = design->nominal.states;
    const double *x = mrac_integrator_observe(integrator, integrator->t);
    double largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = fmax(largest, fabs(x[i]) / design->domain.scale[i]);
    const mrac_size_guess *guess = &run->loop->draw->guess;
    bool has_just_started = integrator->t < 1e3 * design->clock.resolution;
    return integrator->statistics.steps > 0 &&
           largest > 2 * (has_just_started ? guess->low : guess->initial) &&
           mrac_dot(x, integrator->scratch, n) * design->clock.resolution > mrac_dot(x, x, n);
}

/* Behind an actuator's limit, the states of a law can blow up while x stays small. */
static bool has_huge_state(mrac_integrator *integrator) {
    const double *z = mrac_integrator_observe(integrator, integrator->t);
    size_t length = integrator->system->length;
    return mrac_length(z, length) > sure_size && mrac_length(integrator->scratch, length) > 1e100;
}

static bool give_up(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    double t = integrator->t;
    if (run->loop->hybrid && run->loop->hybrid->at.failure)
        return end_run(run, MRAC_FAILED, t, "at t = %.9g, %s", t, run->loop->hybrid->at.failure);
    if (is_blowing_up(run))
        return end_run(run, MRAC_DIVERGED, t, "x blew up at t = %.9g", t);
    if (run->loop->digital && !integrator->culprit &&
        !mrac_all_finite(run->loop->controller.wires.u, run->loop->design->nominal.inputs))
        return end_run(run, MRAC_DIVERGED, t, "the controller's states blew up at t = %.9g", t);
    if (integrator->culprit)
        return end_run(run, MRAC_FAILED, t, "%s is not finite at t = %.9g", integrator->culprit, t);
    if (has_huge_state(integrator))
        return end_run(run, MRAC_DIVERGED, t, "a state other than x blew up at t = %.9g", t);
    if (integrator->switching.overflows)
        return end_run(run, MRAC_FAILED, t,
                       "the motion slides on more than %d surfaces at t = %.9g. Smooth the jumps, "
                       "as with tanh(s/1e-3)",
                       MRAC_MOST_SURFACES, t);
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
    double limited = run->loop->draw->experiment->most_limited_steps;
    if (limited > 0 && (double)steps > limited &&
        run->metrics.projection_time + run->metrics.time_above[0] > 0)
        return end_run(run, MRAC_FAILED, t, "the loop swings against its limits at t = %.9g", t);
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
        "A pole can do that, or a jump in C code",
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

/* A sample on an event or on a jump shows the new values, so it waits for the restart. */
static bool record_step(mrac_simulation *run, double start) {
    mrac_integrator *integrator = run->integrator;
    mrac_metrics_step(&run->metrics, integrator);
    if (!mrac_follow_size(&run->escape, mrac_integrator_small(integrator), integrator->t))
        return end_at_escape(run, integrator->step);
    if (run->assessment)
        mrac_assessment_step(run->assessment, start);
    double last_sample = (integrator->at_jump ? integrator->t : integrator->end) -
                         run->loop->design->clock.resolution;
    mrac_samples_store(&run->samples, integrator,
                       integrator->t < last_sample ? integrator->t : last_sample);
    return true;
}

static bool has_settled(const mrac_simulation *run) {
    return run->integrator->t > run->escape.doubled_at + run->patience;
}

static bool is_undecided(mrac_simulation *run) {
    mrac_follow_size(&run->escape, mrac_integrator_small(run->integrator), run->integrator->t);
    return run->escape.peak <= fmax(sure_factor * run->escape.limit, sure_size) &&
           !has_settled(run);
}

/* Call this after the step's samples are stored, since a plant with events, such as an FMU, cannot
 * be evaluated at earlier times once it has accepted a step. It must have been evaluated last at
 * the step's end, as Runge-Kutta has done unless a sample came after. */
static void accept_plant_step(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    const mrac_plant_point *at = &run->loop->hybrid->at;
    if (at->plant->step && !(integrator->method == MRAC_RUNGE_KUTTA && at->t == integrator->t))
        mrac_integrator_observe(integrator, integrator->t);
    integrator->at_jump |= mrac_hybrid_accept_step(run->loop->hybrid);
}

/* Stops early at a jump that the integrator finds. */
static bool advance_to(mrac_simulation *run, double end) {
    mrac_integrator *integrator = run->integrator;
    integrator->end = end;
    while (integrator->t < end && !integrator->at_jump && !mrac_loop_begins_watch(run->loop)) {
        double start = integrator->t;
        if (!mrac_integrator_step(integrator))
            return give_up(run);
        if (!within_subspace(run) || !record_delays(run, integrator->order) ||
            !(run->patience > 0 ? is_undecided(run) : record_step(run, start)) ||
            !is_in_check(run) || !within_budget(run))
            return false;
        if (run->loop->hybrid)
            accept_plant_step(run);
        if (integrator->statistics.steps % STEPS_PER_POLL == 0 &&
            (run->interrupted = mrac_scope_cancelled(&run->runner->scope)))
            return false;
    }
    return true;
}

/* A sample on a tick shows what the controller read, even of a jump such as t > 1. */
static bool record_restart(mrac_simulation *run, bool touched_on_tick) {
    mrac_integrator *integrator = run->integrator;
    if (integrator->t < run->loop->design->clock.duration) /* a later control never acts */
        mrac_metrics_jump(&run->metrics, integrator);
    bool touched = touched_on_tick && mrac_integrator_touch(integrator);
    mrac_samples_store(&run->samples, integrator,
                       integrator->t + run->loop->design->clock.resolution);
    if (touched)
        mrac_integrator_restart(integrator, NULL);
    return !mrac_has_escaped(&run->escape, mrac_integrator_small(integrator)) ||
           end_at_escape(run, 0);
}

static bool restart(mrac_simulation *run, const double *z, bool touched_on_tick) {
    if (!within_subspace(run))
        return false;
    mrac_integrator *integrator = run->integrator;
    mrac_hybrid *hybrid = run->loop->hybrid;
    double resolution = run->loop->design->clock.resolution;
    bool finite = mrac_integrator_restart(integrator, z);
    /* An event of the plant changes u, which may cause another. */
    for (int count = 0; hybrid && mrac_hybrid_has_event(hybrid, resolution); count++) {
        if (count == MOST_EVENTS)
            return end_run(run, MRAC_FAILED, integrator->t,
                           "the plant's events do not end at t = %.9g", integrator->t);
        mrac_integrator_copy_state(integrator, run->updated);
        mrac_hybrid_pass_event(hybrid, resolution, run->updated);
        finite = mrac_integrator_restart(integrator, run->updated);
    }
    if (!finite)
        return give_up(run);
    return record_delays(run, 0) && (run->patience > 0 || record_restart(run, touched_on_tick));
}

/* The state after the present tick, or NULL if nothing jumped. */
static const double *tick(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    mrac_integrator_copy_state(integrator, run->updated);
    if (mrac_is_blending(&integrator->switching)) /* a sample may have changed the blends */
        mrac_integrator_observe(integrator, integrator->t);
    return mrac_loop_tick(run->loop, integrator->t, run->updated, integrator->scratch)
               ? run->updated
               : NULL;
}

/* An edge at the very end shows in the last sample alone. */
static bool pass_event(mrac_simulation *run, double t) {
    bool at_edge = mrac_loop_pass_edges(run->loop, t) && t < run->loop->design->clock.duration;
    bool touched = mrac_integrator_touch(run->integrator), ticks = mrac_loop_has_tick(run->loop, t);
    at_edge |= run->loop->hybrid &&
               run->loop->hybrid->at.next_event <= t + run->loop->design->clock.resolution;
    const double *updated = ticks ? tick(run) : NULL;
    return !(updated || at_edge || touched || run->integrator->at_jump) ||
           restart(run, updated, touched && ticks);
}

/* The solver stops at every edge and tick, and restarts where something has jumped. A jump that
 * enters a delay can bring the next edge forward. */
bool mrac_run_until(mrac_simulation *run, double end) {
    mrac_integrator *integrator = run->integrator;
    bool going = true;
    for (double event = end; going && integrator->t < end;) {
        event = fmin(integrator->t < event ? event : end,
                     mrac_loop_next_event(run->loop, integrator->t));
        going = advance_to(run, event) &&
                (integrator->t < event ? restart(run, NULL, false) : pass_event(run, event));
    }
    return going;
}

bool mrac_run_resume(mrac_simulation *run) {
    return restart(run, NULL, false);
}

/* The growth is judged on a copy. If x seems to diverge, the copy is dropped, so that the run's own
 * next step finds the same and ends the run. */
bool mrac_run_may_go_on(mrac_simulation *run) {
    size_t steps = run->integrator->statistics.steps;
    mrac_escape judged = run->escape;
    mrac_follow_size(&judged, mrac_integrator_small(run->integrator), run->integrator->t);
    if (mrac_judge_growth(&judged, run->integrator->t, steps) != MRAC_IN_CHECK)
        return false;
    run->escape = judged;
    return steps < run->most_steps && !mrac_scope_cancelled(&run->runner->scope);
}

static void pass_interruption_on(mrac_simulation *run) {
    if (run->interrupted)
        mrac_fail(&run->runner->scope, MRAC_INTERRUPTED, "interrupted");
}

bool mrac_run_turns_out_bounded(mrac_simulation *run) {
    mrac_integrator *integrator = run->integrator;
    run->patience = fmax(integrator->t, integrator->options.time_scale);
    bool going = integrator->t < integrator->end ? restart(run, NULL, false)
                                                 : pass_event(run, integrator->t);
    while (going)
        going = mrac_run_until(run, integrator->t + run->patience);
    pass_interruption_on(run);
    return has_settled(run);
}

/* The guards serve every attempt at one run. */
static void start_integrator(mrac_simulation *run, bool first) {
    mrac_scope *owner = &run->runner->scope, *scope = run->guard_scope;
    mrac_loop_start(run->loop, run->integrator->state);
    run->integrator->options.max_step = longest_step(run->loop);
    if (first) {
        mrac_scope_clear(scope);
        if (MRAC_TRY(
                scope, owner->error,
                mrac_integrator_guard(run->integrator, scope, mrac_loop_guards(scope, run->loop))))
            mrac_rethrow(owner);
    }
    mrac_integrator_start(run->integrator);
}

static void record_end(mrac_simulation *run, double duration) {
    mrac_samples_store(&run->samples, run->integrator, duration);
    if (run->samples.save < MRAC_SAVE_ALL && !run->fit.points.rows)
        return;
    const double *z = mrac_integrator_observe(run->integrator, duration);
    mrac_store_arrays(&run->samples, MRAC_AT_RUN_END, z);
    if (!run->fit.points.rows)
        return;
    mrac_switching_release(&run->integrator->switching);
    run->metrics.domain_fit_error = mrac_domain_fit_measure(&run->fit, z, &run->runner->record);
}

bool mrac_run_start(mrac_simulation *run, size_t most_steps, bool first) {
    mrac_record *record = &run->runner->record;
    record->status = MRAC_DONE;
    record->cause[0] = '\0';
    run->most_steps = most_steps;
    run->escape = mrac_escape_new(run->loop->draw, run->known_peak);
    run->escaped = run->interrupted = false;
    run->patience = 0;
    run->end_time = run->loop->design->clock.duration;
    run->checkpoint = 0;
    run->checkpoint_steps = run->samples.next = 0;
    start_integrator(run, first);
    mrac_metrics_start(&run->metrics);
    if (run->assessment)
        mrac_assessment_start(&run->runner->scope, run->assessment);
    return restart(run, NULL, false);
}

void mrac_run_finish(mrac_simulation *run, bool reached_end) {
    mrac_record *record = &run->runner->record;
    if (reached_end)
        record_end(run, run->loop->design->clock.duration);
    pass_interruption_on(run);
    mrac_metrics_store(&run->metrics, run->integrator, run->end_time, record);
    if (run->assessment)
        mrac_assessment_finish(run->assessment, record->status == MRAC_DONE);
}
