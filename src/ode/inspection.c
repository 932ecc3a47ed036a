#include "ode/inspection.h"

#include "base/matrix.h"
#include "ode/integrator.h"

#include <math.h>
#include <string.h>

/* Intervals overstate the range of a - b where a and b move together. On a piece up to this share
 * of a step the motion is nearly straight, so the values that were read bound it too. */
static const double straight_share = 1.0 / 4;
/* A piece may sweep this much of what a step may. */
static const double piece_sweep = 0.25;
/* The next step aims at this sweep, once a step has swept more than the second figure. */
static const double aimed_sweep = 0.6, notable_sweep = 0.1;
/* A jump is located to the first share of a step, and a doubt is followed down to the second. */
static const double jump_precision = 1e-9, doubt_precision = 1e-6;
/* An argument that is mere rounding noise stays in doubt however short the pieces. After this many
 * of them the doubts are dropped, and a kink that caused them is ignored for some steps. */
enum { MOST_PIECES = 300, STEPS_IGNORED = 200 };
/* No step is taken again to end within this many times the resolution of its start. */
static const double least_retaken = 1e3;

/* What a piece shows. */
typedef struct {
    bool crossed;  /* a switch that jumps is past its threshold at the end */
    bool doubtful; /* some switch may have passed a threshold and come back */
    int kinks;     /* that it crossed */
    double sweep;
} finding;

mrac_inspection mrac_inspection_new(mrac_scope *scope, const mrac_switching *switching) {
    size_t count = switching->guards.count;
    mrac_inspection self = {.bounds = MRAC_NEW(scope, mrac_bounds, count),
                            .seen = MRAC_NEW(scope, mrac_bounds, count),
                            .clearance = mrac_clearance_new(scope, &switching->guards),
                            .longest_step = INFINITY};
    double **arrays[] = {&self.start.values,   &self.start.slopes, &self.reached.values,
                         &self.reached.slopes, &self.end,          &self.next};
    for (size_t i = 0; i < MRAC_LENGTH(arrays); i++)
        *arrays[i] = MRAC_NEW(scope, double, count);
    return self;
}

/* A sliding switch is watched through its blend. */
static inline void read_values(const mrac_switching *switching, double *values) {
    switching->guards.read(switching->guards.context, values);
    for (size_t k = 0; k < switching->surface_count; k++)
        values[switching->surfaces[k]] = switching->switches[switching->surfaces[k]].blend;
}

static void look(mrac_integrator *self, double t, double *values) {
    mrac_integrator_observe(self, t);
    read_values(&self->switching, values);
}

/* Puts each kink on the branch that its argument is in. */
static void follow_kinks(mrac_switching *switching, const double *values) {
    for (size_t i = 0; i < switching->guards.switch_count; i++) {
        mrac_switch_state *own = &switching->switches[i];
        if (own->jumps || own->ignored || !mrac_is_outside(values[i], own->bounds))
            continue;
        own->branch = switching->guards.branch(switching->guards.context, i, values[i]);
        own->bounds = mrac_branch_bounds(switching, i, own->branch);
    }
}

void mrac_inspection_restart(mrac_integrator *self) {
    self->inspection.longest_step = INFINITY;
    self->inspection.needs_slopes = self->switching.guards.count > 0;
    if (self->inspection.needs_slopes)
        read_values(&self->switching, self->inspection.start.values);
}

void mrac_inspection_find_slopes(mrac_integrator *self, const double *rate) {
    mrac_switching *switching = &self->switching;
    mrac_track *start = &self->inspection.start;
    double time = mrac_difference_time(switching);
    mrac_simd_kernels()->sum(1, self->state, time, rate, self->nearby, self->system->length);
    mrac_switched_rate(switching, self->t + time, self->nearby, self->scratch);
    self->inspection.needs_slopes = false;
    read_values(switching, start->slopes);
    for (size_t i = 0; i < switching->guards.count; i++)
        start->slopes[i] = (start->slopes[i] - start->values[i]) / time;
}

/* ---- One piece ---- */

/* A quantity that bends one way stays between its two ends and the line that it was following. */
static inline mrac_bounds bound(double from, double slope, double to, double length) {
    double straight = from + slope * length;
    mrac_bounds bounds = from < to ? (mrac_bounds){from, to} : (mrac_bounds){to, from};
    if (isunordered(from, to))
        return (mrac_bounds){NAN, NAN};
    return (mrac_bounds){straight < bounds.low ? straight : bounds.low,
                         straight > bounds.high ? straight : bounds.high};
}

static void narrow(mrac_bounds *bounds, mrac_bounds sampled) {
    double width = sampled.high - sampled.low;
    if (!(sampled.low - width <= bounds->low))
        bounds->low = sampled.low - width;
    if (!(sampled.high + width >= bounds->high))
        bounds->high = sampled.high + width;
}

static inline void bound_piece(mrac_integrator *self, mrac_track from, const double *to,
                               double length) {
    for (size_t i = 0; i < self->switching.guards.count; i++)
        self->inspection.bounds[i] = bound(from.values[i], from.slopes[i], to[i], length);
}

/* Replaces the bounds of the quantities that are functions of the others. */
static inline void enclose_piece(mrac_integrator *self, mrac_track from, const double *to,
                                 double length) {
    const mrac_switching *switching = &self->switching;
    mrac_bounds *bounds = self->inspection.bounds;
    if (!switching->guards.enclose)
        return;
    switching->guards.enclose(switching->guards.context, bounds);
    for (size_t k = 0; k < switching->surface_count; k++) {
        size_t i = switching->surfaces[k];
        bounds[i] = bound(from.values[i], from.slopes[i], to[i], length);
    }
    for (size_t i = 0; length <= straight_share * self->step && i < switching->guards.count; i++)
        narrow(&bounds[i], bound(from.values[i], from.slopes[i], to[i], length));
}

static void judge_kink(const mrac_switching *switching, size_t index, double to, mrac_bounds range,
                       finding *found) {
    const mrac_switch_state *own = &switching->switches[index];
    double branch = switching->guards.branch(switching->guards.context, index, to);
    mrac_bounds span = mrac_branch_bounds(switching, index, branch);
    found->kinks += fabs(branch - own->branch) > 1 ? 2 : 1;
    found->doubtful |= mrac_reaches_outside(
        range, (mrac_bounds){fmin(span.low, own->bounds.low), fmax(span.high, own->bounds.high)});
}

/* No step resolves a pole, or a range about which nothing is known, so those ask for nothing. */
static double sweep(const mrac_guards *guards, const mrac_bounds *bounds) {
    return guards->sweep ? guards->sweep(guards->context, bounds, 0) : 0;
}

/* The piece must have been bounded. */
static inline finding judge(mrac_integrator *self, mrac_track from, const double *to,
                            double length) {
    const mrac_switching *switching = &self->switching;
    const mrac_bounds *bounds = self->inspection.bounds;
    enclose_piece(self, from, to, length);
    finding found = {.sweep = sweep(&switching->guards, bounds)};
    for (size_t i = 0; i < switching->guards.switch_count; i++) {
        const mrac_switch_state *own = &switching->switches[i];
        if (!mrac_is_outside(to[i], own->bounds))
            found.doubtful |= mrac_reaches_outside(bounds[i], own->bounds);
        else if (own->jumps)
            found.crossed = true;
        else
            judge_kink(switching, i, to[i], bounds[i], &found);
    }
    return found;
}

static inline void advance(mrac_track track, const double *to, double length, size_t count) {
    double inverse = 1 / length;
    for (size_t i = 0; i < count; i++) {
        track.slopes[i] = (to[i] - track.values[i]) * inverse;
        track.values[i] = to[i];
    }
}

/* ---- Going through a step ---- */

static void start_seen(mrac_integrator *self) {
    const double *values = self->inspection.start.values;
    for (size_t i = 0; i < self->switching.guards.count; i++)
        self->inspection.seen[i] = (mrac_bounds){values[i], values[i]};
}

/* Adds values to those seen in the step, and returns the sweep of them all. */
static double see(mrac_integrator *self, const double *values) {
    mrac_bounds *seen = self->inspection.seen;
    for (size_t i = 0; i < self->switching.guards.count; i++)
        seen[i] = (mrac_bounds){fmin(seen[i].low, values[i]), fmax(seen[i].high, values[i])};
    return sweep(&self->switching.guards, seen);
}

static void ignore_doubtful_kinks(mrac_integrator *self) {
    for (size_t i = 0; i < self->switching.guards.switch_count; i++) {
        mrac_switch_state *own = &self->switching.switches[i];
        if (!own->jumps && mrac_reaches_outside(self->inspection.bounds[i], own->bounds)) {
            own->ignored = STEPS_IGNORED;
            own->bounds = MRAC_ANYWHERE;
        }
    }
}

/* The progress through a step. Its pieces end by `limit`, at which a jump is known to be past. */
typedef struct {
    double start, t, length, limit;
    bool bracketed, passed_kink;
    int pieces;
} march;

/* Finds the next piece that is beyond doubt, and leaves its end in *end and inspection.next. */
static finding next_piece(mrac_integrator *self, march *on, double *end) {
    mrac_inspection *own = &self->inspection;
    double finest = fmin(jump_precision * self->step, self->options.resolution / 4);
    for (;;) {
        *end = fmin(fmax(on->t + on->length, nextafter(on->t, INFINITY)), on->limit);
        double length = *end - on->t, middle = on->t + length / 2;
        look(self, *end, own->next);
        bound_piece(self, own->reached, own->next, length);
        finding found = judge(self, own->reached, own->next, length);
        bool unclear = found.doubtful || found.kinks > 1 || found.sweep > piece_sweep;
        if (++on->pieces > MOST_PIECES)
            ignore_doubtful_kinks(self);
        unclear &= on->pieces <= MOST_PIECES && length > doubt_precision * self->step;
        if (!(unclear || found.crossed) || length <= finest || middle <= on->t || middle >= *end)
            return found;
        on->length = length / 2;
        on->bracketed |= found.crossed;
        on->limit = found.crossed ? *end : on->limit;
    }
}

/* The method saw only the step's end. So a second kink, or a jump, may hide what came before it. */
static bool misses_something(mrac_integrator *self, const march *on, finding found) {
    mrac_inspection *own = &self->inspection;
    if (on->t - on->start < least_retaken * self->options.resolution)
        return false;
    if (see(self, own->next) > 1 || (found.crossed && see(self, own->end) > 1))
        return true;
    return on->passed_kink && (found.kinks || found.crossed) &&
           mrac_integrator_is_off_course(self, on->t);
}

/* Marks the switches for the restart. Two on one surface may differ by rounding, and must still be
 * settled together. */
static void mark_arrivals(mrac_integrator *self) {
    const mrac_inspection *own = &self->inspection;
    for (size_t i = 0; i < self->switching.guards.switch_count; i++) {
        mrac_switch_state *of = &self->switching.switches[i];
        double soon = own->next[i] + jump_precision * (own->end[i] - own->start.values[i]);
        if (of->jumps && (mrac_is_outside(own->next[i], of->bounds) ||
                          (of->mode == MRAC_HELD && mrac_is_outside(soon, of->bounds))))
            of->bounds = MRAC_NOWHERE;
    }
}

static mrac_verdict go_through_step(mrac_integrator *self, double start) {
    mrac_inspection *own = &self->inspection;
    size_t count = self->switching.guards.count;
    march on = {start, start, self->step / 2, self->t};
    memcpy(own->reached.values, own->start.values, count * sizeof(double));
    memcpy(own->reached.slopes, own->start.slopes, count * sizeof(double));
    start_seen(self);
    do {
        double end;
        finding found = next_piece(self, &on, &end);
        if (misses_something(self, &on, found))
            return (mrac_verdict){MRAC_STEP_MISSES, on.t};
        if (found.crossed) {
            mark_arrivals(self);
            return (mrac_verdict){MRAC_STEP_CROSSES, end};
        }
        see(self, own->next);
        follow_kinks(&self->switching, own->next);
        advance(own->reached, own->next, end - on.t, count);
        on.passed_kink |= found.kinks > 0;
        on.length = on.bracketed ? (on.limit - end) / 2 : 2 * (end - on.t);
        on.t = end;
    } while (on.t < on.limit);
    return (mrac_verdict){MRAC_STEP_STANDS, self->t};
}

/* ---- A kink that is grazed ---- */

/* Whether a kink's argument may have turned within the step, near enough to a threshold for the
 * step's ends to show much less than how far it went past. */
static inline bool may_graze(const mrac_integrator *self, size_t index) {
    const mrac_inspection *own = &self->inspection;
    const mrac_switch_state *kink = &self->switching.switches[index];
    double from = own->start.values[index], to = own->end[index];
    double swing = own->start.slopes[index] * self->step;
    return swing * (2 * (to - from) - swing) < 0 && !kink->jumps &&
           mrac_reaches_outside(
               (mrac_bounds){fmin(from, to) - fabs(swing), fmax(from, to) + fabs(swing)},
               kink->bounds);
}

/* Checks the rates where the parabola through the argument's ends and middle turns. */
static mrac_verdict check_graze(mrac_integrator *self, double start, size_t index) {
    mrac_inspection *own = &self->inspection;
    look(self, start + self->step / 2, own->next);
    double from = own->start.values[index], middle = own->next[index], to = own->end[index];
    double t = start + self->step * (0.5 - (to - from) / (4 * (from - 2 * middle + to)));
    if (t - start > least_retaken * self->options.resolution && t < self->t &&
        mrac_integrator_is_off_course(self, t))
        return (mrac_verdict){MRAC_STEP_MISSES, t};
    mrac_integrator_observe(self, self->t);
    return (mrac_verdict){MRAC_STEP_STANDS, self->t};
}

/* ---- The whole step ---- */

/* When a switch is heeded again, bounds that hold nothing make it find its branch anew. */
static void count_down_ignored(mrac_switching *switching) {
    for (size_t i = 0; i < switching->guards.switch_count; i++) {
        mrac_switch_state *own = &switching->switches[i];
        if (own->ignored && --own->ignored == 0)
            own->bounds = MRAC_NOWHERE;
    }
}

static void finish_step(mrac_integrator *self, double bounded_sweep) {
    mrac_inspection *own = &self->inspection;
    mrac_switching *switching = &self->switching;
    own->longest_step = INFINITY;
    if (bounded_sweep > notable_sweep) {
        start_seen(self);
        own->longest_step = self->step * aimed_sweep / see(self, own->end);
    }
    advance(own->start, own->end, self->step, switching->guards.count);
    for (size_t k = 0; k < switching->surface_count; k++)
        switching->switches[switching->surfaces[k]].anchor = own->end[switching->surfaces[k]];
    count_down_ignored(switching);
}

mrac_verdict mrac_inspect_step(mrac_integrator *self, double start) {
    mrac_inspection *own = &self->inspection;
    mrac_verdict verdict = {MRAC_STEP_STANDS, self->t};
    read_values(&self->switching, own->end);
    follow_kinks(&self->switching, own->start.values);
    for (size_t i = 0; i < self->switching.guards.switch_count; i++)
        if (may_graze(self, i) && start >= self->waypoint) {
            verdict = check_graze(self, start, i);
            if (verdict.kind != MRAC_STEP_STANDS)
                return verdict;
        }
    bound_piece(self, own->start, own->end, self->step);
    finding found = {0};
    if (!mrac_clears_step(&own->clearance, &self->switching, own->bounds))
        found = judge(self, own->start, own->end, self->step);
    if (found.crossed || found.doubtful || found.kinks > 1 || found.sweep > 1) {
        verdict = go_through_step(self, start);
        if (verdict.kind != MRAC_STEP_STANDS)
            return verdict;
        look(self, self->t, own->end);
    }
    finish_step(self, found.sweep);
    return verdict;
}
