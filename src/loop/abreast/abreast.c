#include "loop/abreast/abreast.h"

#include "base/coroutines.h"
#include "loop/abreast/events.h"

/* A run's tolerance and progress are reviewed whenever its count of steps has doubled, at least
 * every ATTEMPTS_PER_REVIEW attempts, and before max_steps. If it has averaged
 * MOST_ATTEMPTS_IN_A_TICK, it may be stiff, and leaves the group. For that rule, and for the time
 * that a run stays alone, a continuous loop has TICKS_IN_TIME_SCALE ticks in the time scale of its
 * reference. */
enum { ATTEMPTS_PER_REVIEW = 256, MOST_ATTEMPTS_IN_A_TICK = 24, TICKS_IN_TIME_SCALE = 8 };

/* A continuous loop passes each edge alone, within this share of such a tick on either side. */
static const double edge_share = 1e-5;

/* A group is halved, down to its fewest lanes, while its controllers' states (with about half of a
 * continuous step's stages) would not stay in the cache. It is halved further while its records
 * would take more than 32 MB. */
enum { MOST_STATES = 20000, MOST_STORED = 1 << 22 };

/* ---- Between a run and the group ---- */

static void note_next_look(mrac_member *member) {
    const mrac_simulation *run = member->run;
    member->look_at = mrac_next_sample(&run->samples) + run->loop->design->clock.resolution;
    if (run->assessment)
        member->look_at =
            fmin(member->look_at, mrac_assessment_next_time(run->assessment, member->t));
}

static double next_edge(const mrac_simulation *run) {
    const mrac_clock *clock = &run->loop->design->clock;
    double tail = run->metrics.in_tail ? INFINITY : (1 - MRAC_TAIL) * clock->duration;
    return fmin(fmin(run->loop->piece_end, tail), clock->duration) - clock->resolution;
}

/* A review follows the attempt that exceeds `review_at`. The last allowed step is taken alone. */
static void plan_review(mrac_member *member) {
    double left = (double)member->run->most_steps - member->steps;
    member->reviewed_at = member->t;
    member->review_at = fmin(fmin(member->steps, left - 2), ATTEMPTS_PER_REVIEW);
}

static void join(mrac_group *self, size_t k) {
    mrac_member *member = self->members[k];
    const mrac_simulation *run = member->run;
    const mrac_integrator *integrator = run->integrator;
    const mrac_metrics *metrics = &run->metrics;
    member->t = member->joined_at = integrator->t;
    member->edge = next_edge(run);
    member->until = run->loop->digital ? mrac_loop_next_event(run->loop, integrator->t)
                                       : member->edge - edge_share * self->period;
    member->bound = pow(fmin(run->escape.limit, run->escape.large), 2);
    member->cut = member->longest =
        integrator->options.max_step > 0 ? integrator->options.max_step : INFINITY;
    member->steps = (double)integrator->statistics.steps;
    member->attempts = 0;
    plan_review(member);
    member->in_tail = metrics->in_tail;
    member->frozen = metrics->frozen;
    member->fitting = metrics->freezes ? metrics->frozen : metrics->in_tail;
    mrac_note_weights(member);
    note_next_look(member);
    mrac_links_load(&self->links, MRAC_ON_JOINING, 1U << k);
    self->fresh |= 1U << k;
}

/* Brings a run's own controller to the latest tick. Returns whether it was behind. A value that an
 * output or a metric names may be computed only with the rates. */
static bool update_controller(const mrac_group *self, size_t k) {
    const mrac_digital *digital = self->members[k]->run->loop->digital;
    const mrac_criteria *criteria = self->links.design->criteria;
    if (!self->ticks_abreast || self->fresh >> k & 1)
        return false;
    mrac_links_store(&self->links, MRAC_LAST_TICK, 1U << k);
    mrac_controller_output(digital->controller, digital->z);
    if (criteria && criteria->signals.count > criteria->first_tap)
        mrac_diagram_run_stage(digital->controller->diagram.self, MRAC_RATE_STAGE, digital->z);
    mrac_links_store(&self->links, MRAC_OUTPUT, 1U << k);
    return true;
}

/* Copies a run's state to its own simulation. Returns its attempted steps since the last copy. */
static double update_simulation(const mrac_group *self, size_t k) {
    mrac_member *member = self->members[k];
    mrac_links_store(&self->links, MRAC_ON_LEAVING, 1U << k);
    double attempts = member->attempts;
    member->attempts = 0;
    mrac_integrator_move_to(member->run->integrator, member->t, (size_t)member->steps,
                            (size_t)attempts * MRAC_STAGES_OF_A_STEP);
    return attempts;
}

static bool can_join(const mrac_group *self, const mrac_simulation *run) {
    const mrac_loop *loop = run->loop;
    if (run->integrator->stiff || run->integrator->statistics.steps + 1 >= run->most_steps ||
        mrac_is_blending(&run->integrator->switching) || loop->draw->environment.kick->acts)
        return false;
    return loop->digital ? !loop->digital->observe
                         : !loop->watch.on && !run->metrics.projecting &&
                               next_edge(run) - run->integrator->t > 2 * edge_share * self->period;
}

/* The first tick of the controller after t. */
static double tick_after(const mrac_loop *loop, double t) {
    return mrac_next_multiple(loop->digital->period, t + loop->design->clock.resolution);
}

/* It stops at the solver's own events. The time of an edge may differ from that of its tick by
 * rounding, and a stop at both would take the tick twice. */
static bool run_to_tick(mrac_simulation *run, double tick) {
    bool going = true;
    while (going && run->integrator->t < tick - run->loop->design->clock.resolution)
        going = mrac_run_until(run, mrac_loop_next_event(run->loop, run->integrator->t));
    return going;
}

/* Solves a run alone, up to a tick if it has any. If it left soon after joining, it stays alone
 * twice as long. */
static void go_alone(mrac_group *self, size_t k) {
    mrac_member *member = self->members[k];
    mrac_simulation *run = member->run;
    const mrac_clock *clock = &run->loop->design->clock;
    bool soon = run->integrator->t - member->joined_at < 2 * self->period, stays;
    member->detour = soon ? 2 * member->detour + self->period / 4 : 0;
    double span = member->detour + 2 * edge_share * self->period;
    do {
        double t = run->integrator->t;
        double end = run->loop->digital ? tick_after(run->loop, t + member->detour) : t + span;
        if (end >= clock->duration - clock->resolution)
            member->going = mrac_run_until(run, clock->duration);
        else
            member->going = (run->loop->digital ? run_to_tick : mrac_run_until)(run, end);
        stays = member->going && run->integrator->t < clock->duration;
        span = fmax(2 * span, self->period);
    } while (stays && !can_join(self, run));
    self->ahead |= 1U << k;
    if (stays && (run->loop->digital || (member->going = mrac_run_resume(run))))
        join(self, k);
    else
        self->running &= ~(1U << k);
}

static void leave(mrac_group *self, size_t k) {
    mrac_member *member = self->members[k];
    const mrac_digital *digital = member->run->loop->digital;
    self->due &= ~(1U << k);
    if (update_controller(self, k))
        mrac_controller_rate(digital->controller, digital->z, digital->rate);
    update_simulation(self, k);
    if ((member->going = mrac_run_resume(member->run)))
        go_alone(self, k);
    else
        self->running &= ~(1U << k);
}

/* Returns whether the run may stay in the group. If it must end, its own simulation does that. */
static bool review(mrac_group *self, size_t k) {
    mrac_member *member = self->members[k];
    mrac_simulation *run = member->run;
    mrac_integrator *integrator = run->integrator;
    double before = member->reviewed_at, attempts = update_simulation(self, k);
    self->due &= ~(1U << k);
    mrac_tolerance_review(&integrator->tolerance, member->t, integrator->statistics.steps);
    plan_review(member);
    mrac_links_load(&self->links, MRAC_ON_REVIEW, 1U << k);
    double ticks = (member->t - before) / self->period + 1;
    return attempts < MOST_ATTEMPTS_IN_A_TICK * ticks && member->review_at > 0 &&
           mrac_run_may_go_on(run);
}

static void show_step(const mrac_group *self, size_t k) {
    mrac_member *member = self->members[k];
    mrac_simulation *run = member->run;
    bool reduces = run->assessment &&
                   mrac_assessment_next_time(run->assessment,
                                             run->integrator->runge_kutta->start_time) < member->t;
    if (run->samples.evaluates || (reduces && mrac_assessment_reads_controller(run->assessment)))
        update_controller(self, k);
    double start = mrac_integrator_adopt_step(run->integrator, member->t);
    if (reduces)
        mrac_assessment_step(run->assessment, start);
    mrac_samples_store(&run->samples, run->integrator,
                       member->t - run->loop->design->clock.resolution);
    note_next_look(member);
}

static void show_steps(const mrac_group *self, mrac_run_set runs) {
    const mrac_links *links = &self->links;
    mrac_run_set evaluated = 0;
    MRAC_EACH_RUN (k, links->loop->digital ? 0 : runs)
        if (self->members[k]->run->samples.evaluates || self->members[k]->run->assessment)
            evaluated |= 1U << k;
    mrac_links_run(links, MRAC_DENSE_STAGE, runs);
    mrac_links_store(links, MRAC_LAST_STEP, runs);
    mrac_links_store(links, MRAC_OUTPUT, runs);
    mrac_links_run(links, MRAC_WIDE_DENSE_STAGE, evaluated);
    mrac_links_store(links, MRAC_LAST_WIDE_STEP, evaluated);
    MRAC_EACH_RUN (k, runs)
        show_step(self, k);
    mrac_links_load(links, MRAC_NEXT_LOOK, runs);
}

/* ---- The steps ---- */

/* One attempt by each of the runs. Returns those that have further to go before the next tick. */
static mrac_run_set attempt_step(mrac_group *self, mrac_run_set runs) {
    const mrac_links *links = &self->links;
    mrac_links_run(links, MRAC_STEP_STAGE, runs);
    mrac_run_set passed = runs & mrac_where_positive(links->work, self->step.passed);
    mrac_run_set rejected =
        runs & ~passed ? runs & mrac_where_positive(links->work, self->step.rejected) : 0;
    mrac_run_set arrived = passed & ~mrac_where_positive(links->work, self->step.unfinished);
    mrac_run_set seen = passed & mrac_where_positive(links->work, self->step.seen);
    mrac_run_set due =
        (passed | rejected) & ~arrived & mrac_where_positive(links->work, self->step.due);
    self->due |= arrived & mrac_where_positive(links->work, self->step.due);
    if (seen)
        show_steps(self, seen);
    mrac_links_assign(links, MRAC_STEP_RESULTS, passed);
    mrac_links_assign(links, MRAC_ATTEMPT_RESULTS, passed | rejected);
    mrac_run_set staying = (passed | rejected) & ~(links->loop->digital ? 0 : arrived);
    MRAC_EACH_RUN (k, due)
        if (!review(self, k))
            staying &= ~(1U << k);
    MRAC_EACH_RUN (k, runs & ~staying)
        leave(self, k);
    return (staying & ~arrived) | (self->has_delays ? mrac_pass_delayed_edges(self, arrived) : 0);
}

static void advance_to_tick(mrac_group *self) {
    double resolution = self->links.design->clock.resolution;
    MRAC_EACH_RUN (k, self->ahead & self->running)
        if (self->members[k]->t < self->next_tick - resolution)
            self->ahead &= ~(1U << k);
    double *until = mrac_group_row(self->links.work, self->step.until);
    for (size_t k = 0; !self->has_delays && k < self->links.work->lanes; k++)
        until[k] = self->next_tick;
    for (mrac_run_set moving = self->running & ~self->ahead; moving;)
        moving = attempt_step(self, moving);
    if (self->running & ~self->ahead)
        mrac_tick_runs(self, self->running & ~self->ahead);
    MRAC_EACH_RUN (k, self->due)
        if (!review(self, k))
            leave(self, k);
}

/* Each run starts alone, which sets the scales of its error control. */
static void run_group(mrac_group *self, void **members, size_t count) {
    const mrac_loop *loop = self->links.loop;
    self->running = UINT32_MAX >> (MRAC_GROUP_SIZE - count);
    self->ahead = self->due = 0;
    for (size_t k = 0; k < count; k++) {
        self->members[k] = members[k];
        self->links.work->contexts[k] = &self->members[k]->run->loop->controller.context;
        mrac_links_locate(&self->links, members[k], k);
        go_alone(self, k);
    }
    if (self->running)
        mrac_group_run(self->links.work, 0, self->running);
    while (self->running && !loop->digital)
        attempt_step(self, self->running);
    for (self->next_tick = 0; self->running; advance_to_tick(self))
        self->next_tick = tick_after(loop, self->next_tick);
}

/* ---- Setting it up ---- */

static mrac_group *build(mrac_scope *scope, const mrac_simulation *run, bool ticks_abreast,
                         size_t runs) {
    const mrac_loop *loop = run->loop;
    mrac_group *self = MRAC_NEW(scope, mrac_group, 1);
    mrac_graph *graph = mrac_graph_new(scope);
    graph->abreast = graph->unwatched = graph->unlimited = true;
    *self = (mrac_group){{graph, loop, loop->design},
                         .ticks_abreast = ticks_abreast,
                         .has_delays = loop->declared.delay_lines.count,
                         .period = loop->digital
                                       ? loop->design->controller.period
                                       : run->integrator->options.time_scale / TICKS_IN_TIME_SCALE};
    self->step = mrac_build_step(&self->links);
    if (ticks_abreast)
        self->tick = mrac_build_tick(&self->step);
    mrac_links_compile(&self->links, runs);
    return self;
}

/* The first run owns the group. If a digital controller cannot run abreast, each run takes its own
 * ticks. If another part cannot, every run is solved alone. */
static void solve_together(void **members, size_t count) {
    mrac_simulation *first = ((mrac_member *)members[0])->run;
    mrac_scope *scope = &first->runner->scope;
    mrac_error error;
    if (first->group && first->group->links.work->lanes < count)
        first->group = NULL;
    if (!first->group && first->loop->digital)
        MRAC_TRY(scope, &error, first->group = build(scope, first, true, count));
    if (!first->group)
        MRAC_TRY(scope, &error, first->group = build(scope, first, false, count));
    if (first->group)
        run_group(first->group, members, count);
    for (size_t k = 0; !first->group && k < count; k++)
        ((mrac_member *)members[k])->run->stays_alone = true;
}

static bool has_jumps(const mrac_workspace *work) {
    bool jumps = false;
    for (size_t i = 0; work && i < work->program->switch_count; i++)
        jumps |= work->program->switches[i].jumps;
    return jumps;
}

/* Each run evaluates its own sensor and its commands' derivatives, with their switches held. The
 * group would not see one of those reach its threshold, so they must have no jumps. */
static bool has_plain_events(const mrac_simulation *run) {
    const mrac_loop *loop = run->loop;
    bool plain = run->integrator->runge_kutta && !run->subspace &&
                 loop->design->simulation.shortcuts && !loop->declared.ticks.count &&
                 !loop->declared.tick_hooks.count &&
                 !has_jumps(loop->draw->environment.sensor.work);
    const mrac_signals *commands = &loop->draw->environment.command;
    for (size_t i = 0; i < commands->count; i++)
        plain &= !has_jumps(commands->items[i].rates.work);
    MRAC_EACH_ITEM (mrac_delay_line *const, line, loop->declared.delay_lines)
        plain &= (*line)->timing != MRAC_SMOOTH_SIGNAL;
    return plain;
}

static size_t most_runs(const mrac_simulation *run) {
    const mrac_record *record = &run->runner->record;
    const mrac_loop *loop = run->loop;
    size_t stored = 1, states = loop->digital ? loop->digital->layout.length
                                              : MRAC_STAGES_OF_A_STEP * loop->system.length / 2;
    for (size_t i = 0; i < record->count; i++)
        stored += mrac_array_size(&record->arrays[i]);
    size_t most = MRAC_GROUP_SIZE;
    while (most > 1 && (most * stored > MOST_STORED || (most > 8 && most * states > MOST_STATES)))
        most /= 2;
    return most;
}

bool mrac_run_abreast(mrac_simulation *run, bool *going) {
    mrac_member member = {run, .joined_at = -INFINITY};
    if (run->stays_alone || !has_plain_events(run))
        return false;
    mrac_gather(run->loop->design, &member, most_runs(run), solve_together);
    *going = member.going;
    return !run->stays_alone;
}
