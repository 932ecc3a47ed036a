/* The moments at which the loop changes: its start, the edges of its signals, and ticks. */
#include "loop/system/loop.h"

double mrac_frozen_from(const mrac_loop_design *design) {
    return fmax(design->adaptation.spec.freeze_at, design->simulation.frozen_from);
}

/* While a continuous controller's limiter acts, the rule for restarting the law is checked this
 * many times per time constant of the reference model. An idle limiter causes no such events. */
enum { CHECKS = 32 };

/* Enters the piece that starts at t, on which the signals are smooth and `learning` is constant.
 * The piece that follows the end of the run never ends. */
static void enter_piece(mrac_loop *loop, double t) {
    double freeze = loop->design->adaptation.spec.freeze_at;
    double resolution = loop->design->clock.resolution;
    double end = mrac_environment_piece_end(&loop->draw->environment, t);
    mrac_environment_enter(&loop->draw->environment, t);
    loop->wires.t = NAN; /* the signals may have jumped */
    loop->learning = freeze > t + resolution;
    double edge = loop->learning ? freeze : mrac_frozen_from(loop->design);
    loop->piece_end = edge > t + resolution && edge < end - resolution ? edge
                      : end > t                                        ? end
                                                                       : INFINITY;
    if (!loop->digital)
        loop->controller.wires.learning = loop->learning;
}

static void finish_tick(mrac_loop *loop, double t, const double *z) {
    if (!loop->declared.tick_hooks.count)
        return;
    loop->system.rate(loop, t, z, loop->scratch);
    mrac_finish_tick(&loop->declared, z);
}

void mrac_loop_start(mrac_loop *loop, double *z) {
    uint64_t seed = loop->draw->seed;
    memset(z, 0, loop->system.length * sizeof *z);
    memset(&loop->watch, 0, sizeof loop->watch);
    loop->hybrid = mrac_plant_hybrid(&loop->draw->environment.plant);
    enter_piece(loop, 0);
    mrac_loop_set_time(loop, 0);
    mrac_stage_start(&loop->plant, seed, z);
    loop->uncertainty_is_f = mrac_uncertainty_is_f(loop);
    mrac_stage_start(&loop->sensor, seed, z);
    mrac_stage_start(&loop->ideal, seed, z);
    mrac_stage_start(&loop->sampler, seed, z);
    loop->controller.wires.t = 0;
    if (loop->digital)
        mrac_digital_start(loop->digital, seed, loop->learning);
    else
        mrac_controller_start(&loop->controller, seed, z);
    mrac_stage_start(&loop->actuator, seed, z);
    finish_tick(loop, 0, z);
    mrac_error_sizes_start(&loop->sizes, z);
}

static mrac_period period_of_looks(const mrac_loop *loop) {
    return (mrac_period){.seconds = 1 / loop->design->nominal.reference_decay, .ticks = CHECKS};
}

static double next_tick(const mrac_loop *loop, double t) {
    t += loop->design->clock.resolution;
    double next = loop->digital    ? mrac_next_multiple(loop->digital->period, t)
                  : loop->watch.on ? mrac_next_multiple(period_of_looks(loop), t)
                                   : INFINITY;
    MRAC_EACH_ITEM (const mrac_ticks_entry, ticks, loop->declared.ticks)
        if (!ticks->while_learning || loop->learning)
            next = fmin(next, mrac_next_multiple(mrac_period_of(ticks->period), t));
    return next;
}

static double next_delayed_edge(const mrac_loop *loop, double t) {
    double next = INFINITY;
    MRAC_EACH_ITEM (mrac_delay_line *const, line, loop->declared.delay_lines)
        next = fmin(next, mrac_delay_line_next_edge(*line, t));
    return next;
}

/* If events differ only by rounding, the time of a signal's edge is preferred to a tick's, and a
 * tick's to that of an edge which comes out of a delay. */
double mrac_loop_next_event(const mrac_loop *loop, double t) {
    double resolution = loop->design->clock.resolution, next = loop->piece_end;
    double tick = next_tick(loop, t), edge = next_delayed_edge(loop, t);
    if (loop->hybrid)
        edge = fmin(edge, loop->hybrid->at.next_event);
    if (tick < next - resolution)
        next = tick;
    return edge < next - resolution ? edge : next;
}

bool mrac_loop_pass_edges(mrac_loop *loop, double t) {
    double resolution = loop->design->clock.resolution;
    bool passed = next_delayed_edge(loop, t - 2 * resolution) <= t + resolution;
    MRAC_EACH_ITEM (mrac_delay_line *const, line, loop->declared.delay_lines)
        mrac_delay_line_enter(*line, t);
    if (t < loop->piece_end)
        return passed;
    enter_piece(loop, t);
    return true;
}

bool mrac_loop_has_tick(const mrac_loop *loop, double t) {
    double resolution = loop->design->clock.resolution;
    return next_tick(loop, t - 2 * resolution) <= t + resolution;
}

static void tick_digital(mrac_loop *loop, double t, double *z) {
    const mrac_integrators *own = &loop->design->integrators;
    mrac_begin_tick(&loop->declared, z);
    mrac_digital_advance(loop->digital);
    mrac_loop_set_time(loop, t);
    mrac_stage_output(&loop->plant, z);
    mrac_stage_output(&loop->sensor, z);
    mrac_stage_output(&loop->sampler, z);
    mrac_digital_compute(loop->digital, t, loop->learning);
    for (size_t k = 0; k < own->count; k++)
        z[own->states[k]] = loop->integrators[k];
    finish_tick(loop, t, z);
}

/* The rule of models/controller/blame.yaml. Returns whether it has restarted the law. */
static bool check_blame(mrac_loop *loop, double t, double *z) {
    mrac_controller *controller = &loop->controller;
    double resolution = loop->declared.resolution;
    if (!loop->watch.on ||
        mrac_next_multiple(period_of_looks(loop), t - resolution) > t + resolution)
        return false;
    loop->watch.blame += *controller->blamed != 0;
    loop->watch.calm = controller->wires.mu > 0 ? 0 : loop->watch.calm + 1;
    if (loop->watch.calm == CHECKS)
        memset(&loop->watch, 0, sizeof loop->watch);
    if (loop->watch.blame < CHECKS / 4)
        return false;
    loop->watch.blame = 0;
    mrac_controller_restart(controller, &loop->declared, z);
    return true;
}

bool mrac_loop_tick(mrac_loop *loop, double t, double *z, double *dz) {
    if (loop->digital) {
        if (loop->declared.ticks.count) { /* of the plant or the ideal reference */
            mrac_loop_rate_between_ticks(loop, t, z, dz);
            mrac_update_due(&loop->declared, &loop->wires, z);
        }
        if (!loop->declared.ticks.count ||
            mrac_is_due(loop->digital->timing->period, t, loop->declared.resolution))
            tick_digital(loop, t, z);
        return true;
    }
    mrac_loop_rate(loop, t, z, dz);
    bool jumped = mrac_update_due(&loop->declared, &loop->controller.wires, z);
    return check_blame(loop, t, z) || jumped;
}

bool mrac_loop_record(mrac_loop *loop, double t, int order) {
    bool room = true;
    MRAC_EACH_ITEM (mrac_delay_line *const, line, loop->declared.delay_lines)
        room &= mrac_delay_line_record(*line, t, order);
    return room;
}

bool mrac_delays_smooth_signal(const mrac_loop *loop) {
    bool found = false;
    MRAC_EACH_ITEM (mrac_delay_line *const, line, loop->declared.delay_lines)
        found |= (*line)->timing == MRAC_SMOOTH_SIGNAL;
    return found;
}
