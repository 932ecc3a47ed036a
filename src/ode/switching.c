#include "ode/switching.h"

/* A central difference over this fraction of the time scale is good to about ten digits. */
static const double difference_fraction = 2e-5;
/* An argument is on a threshold if it would reach it within this many time resolutions. */
static const double touching = 4;

mrac_switching mrac_switching_new(mrac_scope *scope, const mrac_tolerance *tolerance,
                                  mrac_guards guards) {
    const mrac_system *system = tolerance->system;
    mrac_switching self = {system, tolerance->options, tolerance, guards,
                           MRAC_NEW(scope, mrac_switch_state, guards.switch_count)};
    self.difference_time = ldexp(1, ilogb(difference_fraction * self.options->time_scale));
    if (!guards.switch_count && !guards.norm_count)
        return self;
    MRAC_NEW_ARRAYS(scope, guards.count, &self.values, &self.ahead, &self.behind, &self.unsmoothed);
    MRAC_NEW_ARRAYS(scope, system->length, &self.shifted, &self.shifted_rate);
    size_t most =
        guards.switch_count < MRAC_MOST_SURFACES ? guards.switch_count : MRAC_MOST_SURFACES;
    self.columns = MRAC_NEW(scope, double *, most + 1);
    for (size_t j = 0; j <= most; j++)
        self.columns[j] = MRAC_NEW(scope, double, most);
    return self;
}

void mrac_switching_release(mrac_switching *self) {
    self->surface_count = self->resting_count = self->smoothed_count = 0;
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        self->switches[i] =
            (mrac_switch_state){.branch = NAN, .bounds = MRAC_NOWHERE, .reached = -INFINITY};
        self->guards.hold(self->guards.context, i, NAN, MRAC_OFF_SURFACE);
    }
}

/* The range of a switch's argument on one branch. */
static mrac_bounds branch_span(const mrac_switching *self, size_t index, double branch) {
    const mrac_guards *guards = &self->guards;
    if (isnan(branch))
        return MRAC_NOWHERE;
    return (mrac_bounds){guards->threshold(guards->context, index, branch - 1),
                         guards->threshold(guards->context, index, branch)};
}

/* If rounding has left the argument just outside the branch, the bound moves out by twice that
 * distance, so that no crossing is found at once. */
void mrac_hold_on_branch(mrac_switching *self, size_t index, double branch, double argument) {
    mrac_switch_state *own = &self->switches[index];
    mrac_bounds span = branch_span(self, index, branch);
    own->mode = isnan(branch) ? MRAC_FREE : MRAC_HELD;
    own->contact = MRAC_OFF_SURFACE;
    own->branch = branch;
    own->bounds = (mrac_bounds){fmin(span.low, 2 * argument - span.low),
                                fmax(span.high, 2 * argument - span.high)};
    self->guards.hold(self->guards.context, index, branch, own->contact);
}

void mrac_hold_own_branch(mrac_switching *self, size_t index, double argument) {
    mrac_hold_on_branch(self, index, self->guards.branch(self->guards.context, index, argument),
                        argument);
}

void mrac_hold_at_threshold(mrac_switching *self, size_t index) {
    mrac_switch_state *own = &self->switches[index];
    own->mode = MRAC_HELD;
    own->contact = MRAC_AT_THRESHOLD;
    own->bounds = (mrac_bounds){own->level, own->level};
    self->guards.hold(self->guards.context, index, own->branch, own->contact);
}

/* ---- Settling the switches at a restart ---- */

static bool is_inside(const mrac_switch_state *own, double argument) {
    return own->contact == MRAC_AT_THRESHOLD
               ? !mrac_is_outside(argument, own->bounds)
               : !(argument <= own->bounds.low || argument >= own->bounds.high);
}

/* Takes the threshold that is nearest to a switch's argument for its surface. */
static void choose_surface(mrac_switching *self, size_t index, double argument) {
    mrac_switch_state *own = &self->switches[index];
    double branch = self->guards.branch(self->guards.context, index, argument);
    mrac_bounds span = branch_span(self, index, branch);
    bool above = argument - span.low < span.high - argument;
    own->branch = branch - above;
    own->level = above ? span.low : span.high;
    own->start_blend = above;
}

static void list_surface(mrac_switching *self, size_t index, double argument) {
    mrac_switch_state *own = &self->switches[index];
    own->was_on_surface = mrac_is_on_surface(own);
    own->last_branch = own->mode == MRAC_HELD ? own->branch : NAN;
    if (!own->was_on_surface)
        choose_surface(self, index, argument);
    own->exact = argument == own->level;
    bool may_slide = isfinite(argument) && index >= self->guards.indicator_count;
    self->overflows |= may_slide && self->surface_count == MRAC_MOST_SURFACES;
    if (may_slide && self->surface_count < MRAC_MOST_SURFACES) {
        own->mode = MRAC_SLIDING;
        own->contact = MRAC_OFF_SURFACE;
        self->surfaces[self->surface_count++] = index;
    } else if (own->exact && isfinite(argument)) {
        mrac_hold_at_threshold(self, index);
    } else {
        mrac_hold_own_branch(self, index, argument);
    }
}

/* Lists the switches that may be on a surface, and holds any others that have left their branch.
 * Returns whether anything changed. */
static bool list_surfaces(mrac_switching *self) {
    bool changed = false;
    self->surface_count = self->resting_count = 0;
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        mrac_switch_state *own = &self->switches[i];
        double argument = self->values[i];
        own->exact = false;
        if (!mrac_is_on_surface(own) && is_inside(own, argument))
            continue;
        changed = true;
        own->just_met = mrac_is_on_surface(own) ? own->bounds.low > own->bounds.high
                                                : mrac_is_outside(argument, own->bounds);
        self->smoothed_count -= own->mode == MRAC_SMOOTHED;
        list_surface(self, i, argument);
    }
    return changed;
}

static bool has_left_its_branch(const mrac_switching *self) {
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        const mrac_switch_state *own = &self->switches[i];
        bool arrives = own->mode == MRAC_HELD && !own->exact && !is_inside(own, self->values[i]);
        if (arrives || (own->mode != MRAC_SLIDING && own->mode != MRAC_RESTING &&
                        mrac_is_outside(self->values[i], own->bounds)))
            return true;
    }
    return false;
}

/* One switch's argument may depend on another switch, so a change can call for another round. */
bool mrac_switching_settle(mrac_switching *self, mrac_ode_point at) {
    if (!self->guards.switch_count)
        return mrac_switched_rate(self, at.t, at.z, at.dz);
    mrac_reset_blends(self);
    self->overflows = false;
    bool finite = mrac_held_rate(self, at.t, at.z, at.dz);
    self->guards.read(self->guards.context, self->values);
    for (size_t round = 0; round <= self->guards.switch_count && list_surfaces(self); round++) {
        mrac_decide_on_surfaces(self, at);
        finite = mrac_switched_rate(self, at.t, at.z, at.dz);
        self->guards.read(self->guards.context, self->values);
        if (!has_left_its_branch(self))
            break;
    }
    return finite;
}

/* ---- A jump that falls on an event ---- */

static double touching_distance(const mrac_switching *self, double slope) {
    return touching * self->options->resolution * fabs(slope);
}

bool mrac_switching_touches(const mrac_switching *self, const double *values,
                            const double *slopes) {
    bool touches = false;
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        const mrac_switch_state *own = &self->switches[i];
        double reach = touching_distance(self, slopes[i]);
        touches |=
            own->mode == MRAC_HELD &&
            mrac_reaches_outside((mrac_bounds){values[i] - reach, values[i] + reach}, own->bounds);
    }
    return touches;
}

/* Holds a switch at the value that its expression has at this instant. Returns whether that changed
 * it. */
static bool hold_for_instant(mrac_switching *self, size_t index, double argument, double slope) {
    mrac_switch_state *own = &self->switches[index], before = *own;
    choose_surface(self, index, argument);
    if (fabs(argument - own->level) <= touching_distance(self, slope))
        mrac_hold_at_threshold(self, index);
    else
        mrac_hold_own_branch(self, index, argument);
    bool changed = own->contact != before.contact || own->branch != before.branch;
    own->bounds = changed ? MRAC_NOWHERE : before.bounds;
    return changed;
}

void mrac_switching_hold_touching(mrac_switching *self, mrac_ode_point at, const double *slopes) {
    bool changed = true;
    for (size_t round = 0; changed && round <= self->guards.switch_count; round++) {
        mrac_switched_rate(self, at.t, at.z, at.dz);
        self->guards.read(self->guards.context, self->values);
        changed = false;
        for (size_t i = 0; i < self->guards.switch_count; i++)
            if (self->switches[i].mode == MRAC_HELD && !isnan(self->values[i]))
                changed |= hold_for_instant(self, i, self->values[i], slopes[i]);
    }
}
