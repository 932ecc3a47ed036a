#include "base/matrix.h"
#include "ode/integrator.h"

/* Interval arithmetic overstates the range of a - b where a and b move together, however short the
 * subinterval. Samples bound such a quantity better, on up to this fraction of a step. But they
 * miss a bump, around which the interval is also far wider than they are. So they are trusted only
 * once it has been LOOSE_FACTOR times as wide from LOOSE_STARTS different times in a row. */
enum { LOOSE_FACTOR = 4, LOOSE_STARTS = 8 };
static const double straight_fraction = 1.0 / 4;
/* An error in the rates on a short subinterval counts as if it lasted this many times as long,
 * since many such errors may add up. */
static const double subinterval_weight = 30;
/* The nudges (guards.h) are evaluated this fraction of a subinterval before its end. */
static const double probe_fraction = 0.0137;
/* A jump is located to this fraction of a step. */
static const double jump_precision = 1e-9;
/* A quantity that is only rounding noise may seem to cross however short the subintervals. After
 * this many of them below jump_precision, its changes over them are taken to measure the noise. */
enum { TINY_BEFORE_NOISE = 128, NOISE_FACTOR = 16 };
/* A step that needs more subintervals than this is shortened. */
enum { MOST_SUBINTERVALS = 1000 };
/* A step is not rejected for a narrow feature within this many time resolutions of its start. */
static const double least_retaken = 1e3;

/* A box's half-width is `reach` times the motion in one step. `reach` is halved when the box may
 * hold a threshold or a narrow feature, and grows back at each step. Below least_reach, a box costs
 * more than it saves. */
static const double least_reach = 2, most_reach = 32, reach_growth = 1.05;

typedef struct {
    mrac_guard_sample from;
    const double *to;
    double end, length;
    bool has_uncertainty, has_noise; /* whether those arrays of the inspection apply */
} subinterval;

typedef struct {
    bool crossed;          /* a switch is past its threshold at the end */
    bool may_cross;        /* one may have passed a threshold and come back */
    bool may_hide_feature; /* the rates depend on an unresolved operation */
} finding;

static bool needs_halving(finding found) {
    return found.crossed || found.may_cross || found.may_hide_feature;
}

mrac_inspection mrac_inspection_new(mrac_scope *scope, size_t count) {
    mrac_inspection self = {.bounds = MRAC_NEW(scope, mrac_bounds, count),
                            .box = MRAC_NEW(scope, mrac_bounds, count),
                            .reach = most_reach};
    MRAC_NEW_ARRAYS(scope, count, &self.start.values, &self.start.slopes, &self.reached.values,
                    &self.reached.slopes, &self.end, &self.next, &self.uncertainty, &self.noise,
                    &self.unperturbed, &self.loose_starts, &self.latest_start);
    return self;
}

static void read_at(mrac_integrator *self, double t, double *values) {
    mrac_integrator_observe(self, t);
    mrac_switching_read(&self->switching, values);
}

void mrac_inspection_find_slopes(mrac_integrator *self, const double *rate) {
    mrac_switching *switching = &self->switching;
    mrac_guard_sample *start = &self->inspection.start;
    double time = switching->difference_time;
    mrac_simd_kernels()->sum(1, self->state, time, rate, self->nearby, self->system->length);
    mrac_switched_rate(switching, self->t + time, self->nearby, self->scratch);
    self->inspection.needs_slopes = false;
    mrac_switching_read(switching, start->slopes);
    for (size_t i = 0; i < switching->guards.count; i++)
        start->slopes[i] = (start->slopes[i] - start->values[i]) / time;
}

static inline void advance(mrac_guard_sample track, const double *to, double length, size_t count) {
    double inverse = 1 / length;
    for (size_t i = 0; i < count; i++) {
        track.slopes[i] = (to[i] - track.values[i]) * inverse;
        track.values[i] = to[i];
    }
}

/* ---- The bounds on one subinterval ---- */

/* A convex or concave quantity stays between its two end values and the extension of its last
 * slope. */
static inline mrac_bounds sampled_bounds(const subinterval *on, size_t i) {
    double from = on->from.values[i], to = on->to[i];
    double line = from + on->from.slopes[i] * on->length;
    double low = from < to ? from : to, high = from > to ? from : to;
    return (mrac_bounds){line < low ? line : low, line > high ? line : high};
}

static inline mrac_bounds widened(mrac_bounds bounds, double by) {
    return (mrac_bounds){bounds.low - by, bounds.high + by};
}

static inline void bound_by_samples(mrac_integrator *self, const subinterval *on) {
    mrac_inspection *own = &self->inspection;
    size_t count = self->switching.guards.count;
    for (size_t i = 0; i < count; i++)
        own->bounds[i] = sampled_bounds(on, i);
    for (size_t i = 0; on->has_uncertainty && i < count; i++)
        own->bounds[i] = widened(own->bounds[i], own->uncertainty[i]);
}

/* Intersects the bounds with the samples', unless the quantity depends on an unresolved operation.
 * The nudges of nested kinks may nearly cancel, so even a small uncertainty counts. */
static void narrow_to_samples(mrac_inspection *own, const subinterval *on, size_t i) {
    mrac_bounds sampled = sampled_bounds(on, i), *bounds = &own->bounds[i];
    double width = sampled.high - sampled.low,
           uncertainty = on->has_uncertainty ? own->uncertainty[i] : 0;
    double start = on->end - on->length;
    if (!(bounds->high - bounds->low > LOOSE_FACTOR * width))
        own->loose_starts[i] = 0;
    else if (fabs(start - own->latest_start[i]) > on->length / 4)
        own->loose_starts[i]++;
    own->latest_start[i] = start;
    if (on->has_noise && width + uncertainty <= NOISE_FACTOR * own->noise[i])
        sampled = (mrac_bounds){on->to[i], on->to[i]};
    else if (uncertainty == 0 && own->loose_starts[i] >= LOOSE_STARTS)
        sampled = widened(sampled, width);
    else
        return;
    *bounds = (mrac_bounds){fmax(bounds->low, sampled.low), fmin(bounds->high, sampled.high)};
}

/* A switch on a surface is bounded by the samples of its blend or speed, not by intervals. */
static void bound_by_intervals(mrac_integrator *self, const subinterval *on) {
    const mrac_switching *switching = &self->switching;
    mrac_inspection *own = &self->inspection;
    if (switching->guards.enclose)
        switching->guards.enclose(switching->guards.context, own->bounds);
    for (size_t k = 0; k < switching->surface_count + switching->resting_count; k++) {
        size_t i = mrac_surface_switch(switching, k);
        own->bounds[i] =
            widened(sampled_bounds(on, i), on->has_uncertainty ? own->uncertainty[i] : 0);
    }
    if (on->length <= straight_fraction * self->step &&
        (switching->guards.enclose || on->has_noise))
        for (size_t i = 0; i < switching->guards.count; i++)
            narrow_to_samples(own, on, i);
}

/* ---- Examining one subinterval ---- */

static inline bool has_crossed(const mrac_switching *switching, const subinterval *on) {
    bool crossed = false;
    for (size_t i = 0; i < switching->guards.switch_count; i++)
        crossed |= mrac_may_leave(on->from.values[i], (mrac_bounds){on->to[i], on->to[i]},
                                  switching->switches[i].bounds);
    return crossed;
}

static bool may_cross(const mrac_integrator *self, const subinterval *on) {
    bool may = false;
    for (size_t i = 0; i < self->switching.guards.switch_count; i++)
        may |= mrac_may_leave(on->from.values[i], self->inspection.bounds[i],
                              self->switching.switches[i].bounds);
    return may;
}

static double weighted_length(const mrac_integrator *self, const subinterval *on) {
    return fmin(subinterval_weight * on->length, self->step);
}

/* A nudge has no effect where it is multiplied by zero, as is common at the round times at which
 * events and subintervals end. So those are probed a little earlier. */
static double probing_time(const mrac_integrator *self, const subinterval *on) {
    return on->end == self->t && self->t < self->end ? on->end
                                                     : on->end - probe_fraction * on->length;
}

/* Evaluates with the nudges and without. Returns whether the rates differ by more than the
 * tolerance allows, and keeps each quantity's difference as its uncertainty. */
static bool nudges_matter(mrac_integrator *self, subinterval *on) {
    mrac_switching *switching = &self->switching;
    mrac_inspection *own = &self->inspection;
    double t = probing_time(self, on);
    const double *z = mrac_integrator_state_at(self, t);
    switching->guards.nudge(switching->guards.context, true);
    mrac_switched_rate(switching, t, z, self->nearby);
    mrac_switching_read(switching, own->uncertainty);
    switching->guards.nudge(switching->guards.context, false);
    mrac_switched_rate(switching, t, z, self->scratch);
    mrac_switching_read(switching, own->unperturbed);
    on->has_uncertainty = false;
    for (size_t i = 0; i < switching->guards.count; i++) {
        double uncertainty = 2 * fabs(own->uncertainty[i] - own->unperturbed[i]);
        own->uncertainty[i] = uncertainty > 0 ? uncertainty : 0;
        on->has_uncertainty |= uncertainty > 0;
    }
    bool matter = !(mrac_integrator_defect(self, weighted_length(self, on)) <= 1);
    if (!matter && t < on->end)
        mrac_integrator_observe(self, on->end);
    return matter;
}

/* Looks for a crossing or a narrow feature in a subinterval that has been bounded by its samples.
 * Whatever depends on an unresolved operation is uncertain too, so the bounds are widened until no
 * more operations become unresolved. */
static finding examine(mrac_integrator *self, subinterval *on) {
    const mrac_guards *guards = &self->switching.guards;
    finding found = {has_crossed(&self->switching, on)};
    bool can_look = guards->find_unresolved && on->length > self->options.resolution / 8;
    for (size_t known = 0, count;; known = count) {
        bound_by_intervals(self, on);
        found.may_cross = may_cross(self, on);
        count = can_look
                    ? guards->find_unresolved(guards->context, self->inspection.bounds, SIZE_MAX)
                    : 0;
        if (count <= known)
            return found;
        found.may_hide_feature = count == MRAC_BEYOND_NUDGING || nudges_matter(self, on);
        if (found.may_hide_feature || !on->has_uncertainty)
            return found;
        bound_by_samples(self, on);
    }
}

/* ---- Clearing several steps at once ----
 * Interval arithmetic can cost more than the step that it guards. So it is tried on a box of the
 * guards' quantities that has room for several steps. If that box holds no threshold and no narrow
 * feature, it is clear, and the steps that stay inside it need no more inspection. */

/* Whether the step's bounds lie within a box that is known to be clear. A NaN does not. */
static bool box_clears(const mrac_inspection *self, const mrac_switching *switching) {
    const mrac_bounds *step = self->bounds;
    bool clear = self->is_resolved;
    for (size_t i = 0; clear && i < switching->guards.count; i++)
        clear = step[i].low >= self->box[i].low && step[i].high <= self->box[i].high;
    for (size_t i = 0; clear && i < switching->guards.switch_count; i++)
        clear = !mrac_may_leave((step[i].low + step[i].high) / 2, self->box[i],
                                switching->switches[i].bounds);
    return clear;
}

static void surround(mrac_inspection *self, const mrac_guards *guards) {
    const mrac_bounds *step = self->bounds;
    for (size_t i = 0; i < guards->count; i++) {
        double margin = self->reach * (step[i].high - step[i].low);
        self->box[i] = (mrac_bounds){step[i].low - margin, step[i].high + margin};
    }
    if (guards->enclose)
        guards->enclose(guards->context, self->box);
    self->is_resolved =
        !guards->find_unresolved || !guards->find_unresolved(guards->context, self->box, 1);
}

/* Whether the step, which has been bounded by its samples, is clear of thresholds and narrow
 * features. */
static bool clears_step(mrac_inspection *self, const mrac_switching *switching) {
    if (switching->surface_count || switching->resting_count)
        return false;
    self->reach = mrac_clamp(reach_growth * self->reach, 0, most_reach);
    if (box_clears(self, switching))
        return true;
    if (self->reach < least_reach)
        return false;
    surround(self, &switching->guards);
    if (box_clears(self, switching))
        return true;
    self->reach /= 2;
    return false;
}

/* ---- Scanning a step ---- */

/* The progress through a step. Subintervals end by `limit`, which is the step's end or, once
 * `bracketed`, a time known to be past a jump. */
typedef struct {
    double start, t, length, limit;
    bool bracketed, may_hide_feature;
    int count, tiny_count;
} scan;

static bool is_too_short_to_halve(const mrac_integrator *self, const subinterval *on,
                                  bool crossed) {
    double resolution = self->options.resolution, middle = on->end - on->length / 2;
    return middle <= on->end - on->length || middle >= on->end ||
           on->length <=
               (crossed ? fmin(jump_precision * self->step, resolution / 4) : resolution / 4);
}

/* Halves the next subinterval until nothing can happen in it, or it ends just past a jump. */
static finding next_subinterval(mrac_integrator *self, scan *on, subinterval *next) {
    mrac_inspection *own = &self->inspection;
    for (;; on->count++) {
        double end = fmin(fmax(on->t + on->length, nextafter(on->t, INFINITY)), on->limit);
        *next = (subinterval){own->reached, own->next, end, end - on->t,
                              .has_noise = on->tiny_count > TINY_BEFORE_NOISE};
        read_at(self, end, own->next);
        bound_by_samples(self, next);
        finding found = examine(self, next);
        on->may_hide_feature |= found.may_hide_feature;
        if (!needs_halving(found) || is_too_short_to_halve(self, next, found.crossed))
            return found;
        on->length = next->length / 2;
        on->bracketed |= found.crossed;
        on->limit = found.crossed ? end : on->limit;
    }
}

static void measure_noise(mrac_integrator *self, scan *on, const subinterval *last) {
    double *noise = self->inspection.noise;
    if (last->length > jump_precision * self->step || ++on->tiny_count < TINY_BEFORE_NOISE)
        return;
    for (size_t i = 0; i < self->switching.guards.count; i++)
        noise[i] = fmax(on->tiny_count > TINY_BEFORE_NOISE ? noise[i] : 0,
                        fabs(last->to[i] - last->from.values[i]));
}

static bool must_end_after(mrac_integrator *self, scan *on, const subinterval *last) {
    if (last->end >= self->t || last->end - on->start <= self->options.resolution)
        return false;
    return ++on->count > MOST_SUBINTERVALS ||
           (on->may_hide_feature &&
            last->end - on->start > least_retaken * self->options.resolution &&
            mrac_integrator_has_large_defect(self, last->end, weighted_length(self, last)));
}

/* Marks each switch that has crossed by emptying its bounds, so that the restart chooses its mode
 * anew. Two switches on one surface may cross at times that differ by rounding, and must still be
 * treated together. One that stays on its threshold gives no sign of when it will leave. */
static void mark_arrivals(mrac_integrator *self) {
    const mrac_inspection *own = &self->inspection;
    for (size_t i = 0; i < self->switching.guards.switch_count; i++) {
        mrac_switch_state *of = &self->switching.switches[i];
        double soon = own->next[i] + jump_precision * (own->end[i] - own->start.values[i]);
        if (mrac_is_outside(own->next[i], of->bounds) ||
            (of->mode == MRAC_HELD && of->contact != MRAC_AT_THRESHOLD &&
             mrac_is_outside(soon, of->bounds)))
            of->bounds = MRAC_NOWHERE;
    }
}

static mrac_step_check scan_step(mrac_integrator *self, double start, bool may_hide_feature) {
    mrac_inspection *own = &self->inspection;
    size_t count = self->switching.guards.count;
    scan on = {start, start, self->step / 2, self->t, .may_hide_feature = may_hide_feature};
    memcpy(own->reached.values, own->start.values, count * sizeof(double));
    memcpy(own->reached.slopes, own->start.slopes, count * sizeof(double));
    do {
        subinterval last;
        if (next_subinterval(self, &on, &last).crossed) {
            mark_arrivals(self);
            memcpy(own->start.values, own->next, count * sizeof(double));
            return (mrac_step_check){MRAC_STEP_HITS_JUMP, last.end};
        }
        if (must_end_after(self, &on, &last))
            return (mrac_step_check){MRAC_STEP_REJECTED, last.end};
        measure_noise(self, &on, &last);
        advance(own->reached, own->next, last.length, count);
        on.length =
            on.bracketed ? fmin(2 * last.length, (on.limit - last.end) / 2) : 2 * last.length;
        on.t = last.end;
    } while (on.t < on.limit);
    read_at(self, self->t, own->end);
    return (mrac_step_check){MRAC_STEP_ACCEPTED, self->t};
}

mrac_step_check mrac_inspect_step(mrac_integrator *self, double start) {
    mrac_inspection *own = &self->inspection;
    mrac_switching *switching = &self->switching;
    mrac_step_check check = {MRAC_STEP_ACCEPTED, self->t};
    subinterval whole = {own->start, own->end, self->t, self->step};
    mrac_switching_read(switching, own->end);
    bound_by_samples(self, &whole);
    if (!clears_step(own, switching)) {
        finding found = examine(self, &whole);
        if (needs_halving(found))
            check = scan_step(self, start, found.may_hide_feature);
    }
    if (check.kind != MRAC_STEP_ACCEPTED)
        return check;
    advance(own->start, own->end, self->step, switching->guards.count);
    for (size_t k = 0; k < switching->surface_count; k++)
        switching->switches[switching->surfaces[k]].start_blend = own->end[switching->surfaces[k]];
    return check;
}
