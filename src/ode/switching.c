#include "ode/switching.h"

#include "base/matrix.h"

#include <math.h>
#include <string.h>

/* An argument is on a surface if it could move there within this share of the time scale. */
static const double nearness = 1e-6;
/* The motion leaves a surface once its blend is this far outside 0 to 1, clear of rounding. */
static const double blend_margin = 1e-7;
/* Two surfaces are one if their speeds are in proportion to within this squared angle. */
static const double tie_angle = 1e-12;
/* A layer is this many times the error that the tolerance allows in its argument. The motion has
 * left it at the second multiple of that, where tanh is 1 to ten digits. */
static const double layer_tolerances = 30, layer_reach = 12;
/* A jump is smoothed after this many swings in a row within its layer. */
enum { MOST_CHATTER = 4 };

mrac_switching mrac_switching_new(mrac_scope *scope, const mrac_tolerance *tolerance,
                                  mrac_guards guards) {
    const mrac_system *system = tolerance->system;
    mrac_switching self = {system, tolerance->options, tolerance, guards,
                           MRAC_NEW(scope, mrac_switch_state, guards.switch_count)};
    for (size_t i = 0; i < guards.switch_count; i++)
        self.jump_count += guards.jumps[i];
    if (!self.jump_count)
        return self;
    self.values = MRAC_NEW(scope, double, guards.count);
    self.behind = MRAC_NEW(scope, double, guards.count);
    self.unsmoothed = MRAC_NEW(scope, double, guards.count);
    self.shifted = MRAC_NEW(scope, double, system->length);
    self.shifted_rate = MRAC_NEW(scope, double, system->length);
    size_t most = self.jump_count < MRAC_MOST_SURFACES ? self.jump_count : MRAC_MOST_SURFACES;
    self.columns = MRAC_NEW(scope, double *, most + 1);
    for (size_t j = 0; j <= most; j++)
        self.columns[j] = MRAC_NEW(scope, double, most);
    return self;
}

static void let_follow(mrac_switching *self, size_t index, mrac_bounds bounds) {
    self->switches[index].mode = MRAC_FREE;
    self->switches[index].bounds = bounds;
    self->guards.hold(self->guards.context, index, NAN);
}

void mrac_switching_release(mrac_switching *self) {
    self->surface_count = self->smoothed_count = 0;
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        self->switches[i] = (mrac_switch_state){
            .jumps = self->guards.jumps[i], .branch = NAN, .reached = -INFINITY};
        let_follow(self, i, MRAC_NOWHERE);
    }
}

mrac_bounds mrac_branch_bounds(const mrac_switching *self, size_t index, double branch) {
    const mrac_guards *guards = &self->guards;
    if (isnan(branch))
        return MRAC_NOWHERE;
    return (mrac_bounds){guards->threshold(guards->context, index, branch - 1),
                         guards->threshold(guards->context, index, branch)};
}

/* An argument that starts a little on the wrong side is given twice as much room there. */
static void hold(mrac_switching *self, size_t index, double branch, double argument) {
    mrac_switch_state *own = &self->switches[index];
    mrac_bounds span = mrac_branch_bounds(self, index, branch);
    own->mode = isnan(branch) ? MRAC_FREE : MRAC_HELD;
    own->branch = branch;
    own->bounds = (mrac_bounds){fmin(span.low, 2 * argument - span.low),
                                fmax(span.high, 2 * argument - span.high)};
    self->guards.hold(self->guards.context, index, branch);
}

static void hold_own_branch(mrac_switching *self, size_t index, double argument) {
    hold(self, index, self->guards.branch(self->guards.context, index, argument), argument);
}

/* ---- Which surfaces the motion is on ---- */

static bool is_on_surface(const mrac_switch_state *own) {
    return own->mode == MRAC_SLIDING || own->mode == MRAC_TIED;
}

/* Takes the threshold that is nearest to a switch's argument for its surface. */
static void choose_surface(mrac_switching *self, size_t index, double argument) {
    mrac_switch_state *own = &self->switches[index];
    double branch = self->guards.branch(self->guards.context, index, argument);
    mrac_bounds span = mrac_branch_bounds(self, index, branch);
    bool above = argument - span.low < span.high - argument;
    own->branch = branch - above;
    own->level = above ? span.low : span.high;
    own->anchor = above;
}

/* Lists the switches that may be on a surface, and holds any others that have left their branch.
 * Returns whether anything changed. */
static bool list_surfaces(mrac_switching *self) {
    bool changed = self->surface_count > 0;
    self->surface_count = 0;
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        mrac_switch_state *own = &self->switches[i];
        double argument = self->values[i];
        bool sliding = is_on_surface(own),
             inside = !(argument <= own->bounds.low || argument >= own->bounds.high);
        if (!own->jumps || (!sliding && inside))
            continue;
        changed = true;
        own->meets =
            sliding ? own->bounds.low > own->bounds.high : mrac_is_outside(argument, own->bounds);
        self->smoothed_count -= own->mode == MRAC_SMOOTHED;
        if (!sliding)
            choose_surface(self, i, argument);
        if (self->surface_count == MRAC_MOST_SURFACES || !isfinite(argument)) {
            hold_own_branch(self, i, argument);
        } else {
            own->mode = MRAC_SLIDING;
            self->surfaces[self->surface_count++] = i;
        }
    }
    return changed;
}

/* Fills self->columns with the speeds when each blend in turn is at its far end, and when none is.
 */
static void tabulate_speeds(mrac_switching *self, mrac_point at) {
    size_t count = self->surface_count;
    for (size_t k = 0; k < count; k++)
        mrac_set_blend(self, self->surfaces[k],
                       mrac_clamp(self->switches[self->surfaces[k]].anchor, 0, 1));
    mrac_surface_speeds(self, at, self->columns[count]);
    for (size_t k = 0; k < count; k++) {
        double blend = self->switches[self->surfaces[k]].blend;
        mrac_set_blend(self, self->surfaces[k], blend < 0.5);
        mrac_surface_speeds(self, at, self->columns[k]);
        mrac_set_blend(self, self->surfaces[k], blend);
    }
}

static double speed_product(const mrac_switching *self, size_t a, size_t b) {
    double sum = 0;
    for (size_t j = 0; j <= self->surface_count; j++)
        sum += self->columns[j][a] * self->columns[j][b];
    return sum;
}

/* Ties surface k to an earlier one that moves in proportion to it under every blend, if any does.
 */
static void tie(mrac_switching *self, size_t k) {
    mrac_switch_state *own = &self->switches[self->surfaces[k]];
    for (size_t other = 0; other < k && own->mode == MRAC_SLIDING; other++) {
        double product = speed_product(self, k, other);
        if (self->switches[self->surfaces[other]].mode == MRAC_SLIDING &&
            product * product >
                (1 - tie_angle) * speed_product(self, k, k) * speed_product(self, other, other)) {
            own->mode = MRAC_TIED;
            own->leader = self->surfaces[other];
            own->opposed = product < 0;
        }
    }
}

static void keep_sliding_surfaces(mrac_switching *self) {
    size_t kept = 0;
    for (size_t k = 0; k < self->surface_count; k++)
        if (self->switches[self->surfaces[k]].mode == MRAC_SLIDING)
            self->surfaces[kept++] = self->surfaces[k];
    self->surface_count = kept;
}

/* Each state's error moves the argument, by as much as a shift of that state shows. */
static double measure_layer(mrac_switching *self, mrac_point at, size_t index) {
    const mrac_system *system = self->system;
    double layer = 0, share = layer_tolerances * self->options->tolerance;
    mrac_held_rate(self, at.t, at.z, at.dz);
    self->guards.read(self->guards.context, self->behind);
    memcpy(self->shifted, at.z, system->length * sizeof(double));
    for (size_t k = 0; k < system->small_count; k++) {
        self->shifted[k] += share * self->tolerance->size[k];
        mrac_held_rate(self, at.t, self->shifted, self->shifted_rate);
        self->guards.read(self->guards.context, self->values);
        self->shifted[k] = at.z[k];
        layer += fabs(self->values[index] - self->behind[index]);
    }
    return layer;
}

/* Its speed, times the time since it last met the surface, bounds the swing of an argument. */
static bool chatters(mrac_switching *self, mrac_point at, size_t index, double speed) {
    mrac_switch_state *own = &self->switches[index];
    double gap = at.t - own->reached;
    if (!own->meets)
        return false;
    own->reached = at.t;
    own->layer = gap < self->options->time_scale ? measure_layer(self, at, index) : 0;
    own->chatter = speed * gap < own->layer ? own->chatter + 1 : 0;
    return own->chatter >= MOST_CHATTER;
}

static void smooth(mrac_switching *self, mrac_switch_state *own) {
    double reach = layer_reach * own->layer;
    own->mode = MRAC_SMOOTHED;
    own->bounds = (mrac_bounds){own->level - reach, own->level + reach};
    own->chatter = 0;
    self->smoothed_count++;
}

/* An argument that rests exactly on a threshold that does not attract it stays free, since
 * sign(0) belongs to neither branch. */
static void sort_surfaces(mrac_switching *self, mrac_point at, const double *arguments) {
    const double *unchanged = self->columns[self->surface_count];
    for (size_t k = 0; k < self->surface_count; k++) {
        size_t i = self->surfaces[k];
        mrac_switch_state *own = &self->switches[i];
        double speed = sqrt(speed_product(self, k, k));
        double reach = nearness * self->options->time_scale * speed;
        double distance = fabs(arguments[k] - own->level);
        double lower = own->blend < 0.5 ? unchanged[k] : self->columns[k][k];
        double upper = own->blend < 0.5 ? self->columns[k][k] : unchanged[k];
        own->bounds = (mrac_bounds){own->level - reach, own->level + reach};
        if (chatters(self, at, i, speed) && distance <= own->layer)
            smooth(self, own);
        else if (distance == 0 && lower <= 0 && upper >= 0)
            let_follow(self, i, (mrac_bounds){own->level, own->level});
        else if (distance <= reach)
            tie(self, k);
        else
            hold_own_branch(self, i, arguments[k]);
    }
    keep_sliding_surfaces(self);
}

/* After the balance: a switch whose blend is 0 or 1 leaves its surface to that side. */
static void leave_or_slide(mrac_switching *self, size_t index, double argument) {
    mrac_switch_state *own = &self->switches[index];
    own->anchor = own->blend;
    if (!is_on_surface(own))
        return;
    if (own->blend == 0 || own->blend == 1)
        hold(self, index, own->branch + own->blend, argument);
    else if (own->mode == MRAC_SLIDING)
        own->bounds = (mrac_bounds){-blend_margin, 1 + blend_margin};
}

static void decide_on_surfaces(mrac_switching *self, mrac_point at) {
    size_t count = self->surface_count, listed[MRAC_MOST_SURFACES];
    double arguments[MRAC_MOST_SURFACES];
    for (size_t k = 0; k < count; k++)
        arguments[k] = self->values[listed[k] = self->surfaces[k]];
    tabulate_speeds(self, at);
    sort_surfaces(self, at, arguments);
    mrac_balance_surfaces(self, at, 0);
    for (size_t k = 0; k < count; k++)
        leave_or_slide(self, listed[k], arguments[k]);
    keep_sliding_surfaces(self);
}

static bool has_left_its_branch(const mrac_switching *self) {
    for (size_t i = 0; i < self->guards.switch_count; i++) {
        const mrac_switch_state *own = &self->switches[i];
        if (own->jumps && own->mode != MRAC_SLIDING &&
            mrac_is_outside(self->values[i], own->bounds))
            return true;
    }
    return false;
}

/* One switch's argument may hold another switch, so a change can call for another round. */
bool mrac_switching_settle(mrac_switching *self, double t, const double *z, double *dz) {
    if (!self->jump_count)
        return mrac_switched_rate(self, t, z, dz);
    mrac_reset_blends(self);
    bool finite = mrac_held_rate(self, t, z, dz);
    self->guards.read(self->guards.context, self->values);
    for (size_t round = 0; round <= self->jump_count && list_surfaces(self); round++) {
        decide_on_surfaces(self, (mrac_point){t, z, dz});
        finite = mrac_switched_rate(self, t, z, dz);
        self->guards.read(self->guards.context, self->values);
        if (!has_left_its_branch(self))
            break;
    }
    return finite;
}
