/* Decides how the motion goes on from the switching surfaces that it has reached: it rests on each,
 * slides along it, crosses it, or chatters about it so that the jump is smoothed. */
#include "base/matrix.h"
#include "ode/switching.h"

/* An argument is on a surface if it would reach it within this fraction of the time scale. */
static const double nearness = 1e-6;
/* Sliding ends when the blend is this far outside 0 to 1, and resting when the argument's speed is
 * this fraction of its speed on the branches. Both are clear of rounding. */
static const double margin = 1e-7;
/* Two surfaces coincide if their vectors of speeds are parallel to within this squared angle. */
static const double tie_angle = 1e-12;
/* Smoothing ends at this many widths from the surface, where tanh is 1 to ten digits. */
static const double smoothing_widths = 12;
/* A jump is smoothed after this many consecutive oscillations within its layer. */
enum { MOST_CHATTER = 4 };

/* ---- Which surfaces the motion is on ---- */

/* Fills self->columns with the arguments' speeds: column k with switch k alone on its other branch,
 * and the last column with none changed. Each starts on a branch, since a blend that keeps the
 * motion on its surface says nothing of how fast the switch can move it. */
static void tabulate_speeds(mrac_switching *self, mrac_ode_point at) {
    size_t count = self->surface_count;
    for (size_t k = 0; k < count; k++)
        mrac_set_blend(self, self->surfaces[k],
                       self->switches[self->surfaces[k]].start_blend > 0.5);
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

/* Merges surface k with an earlier one, if their speeds are proportional whatever the blends. */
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

/* The amplitude of an argument's oscillation is at most its speed times the time since it last met
 * the surface. Meetings at one instant, as switches settle one after another, count once. */
static bool chatters(mrac_switching *self, mrac_ode_point at, size_t index, double speed) {
    mrac_switch_state *own = &self->switches[index];
    double gap = at.t - own->reached;
    if (!own->just_met || gap <= self->options->resolution)
        return false;
    own->reached = at.t;
    own->layer =
        gap < self->options->time_scale ? mrac_measure_sensitivity(self, at, index).layer : 0;
    own->chatter = speed * gap < own->layer ? own->chatter + 1 : 0;
    return own->chatter >= MOST_CHATTER;
}

static void smooth(mrac_switching *self, mrac_switch_state *own) {
    double reach = smoothing_widths * own->layer;
    own->mode = MRAC_SMOOTHED;
    own->bounds = (mrac_bounds){own->level - reach, own->level + reach};
    own->chatter = 0;
    self->smoothed_count++;
}

/* Keeps in the list one switch for each distinct surface that the motion is on. Each one's `speed`
 * is left as the norm of its speeds on the branches. A motion that slides or grazes drifts across
 * its surface by the solver's error, and must not change its branch for that. */
static void find_distinct_surfaces(mrac_switching *self, mrac_ode_point at,
                                   const double *arguments) {
    for (size_t k = 0; k < self->surface_count; k++) {
        size_t i = self->surfaces[k];
        mrac_switch_state *own = &self->switches[i];
        double speed = sqrt(speed_product(self, k, k));
        double reach = nearness * self->options->time_scale * speed;
        double distance = fabs(arguments[k] - own->level);
        bool has_arrived = !isnan(own->last_branch) && own->bounds.low > own->bounds.high;
        if (distance > reach && (own->was_on_surface || has_arrived))
            reach = fmax(reach, mrac_measure_sensitivity(self, at, i).layer);
        own->independent = self->columns[k][k] == self->columns[self->surface_count][k];
        own->bounds = (mrac_bounds){own->level - reach, own->level + reach};
        own->speed = speed;
        if (chatters(self, at, i, speed) && distance <= own->layer)
            smooth(self, own);
        else if (distance <= reach || own->exact)
            tie(self, k);
        else
            mrac_hold_own_branch(self, i, arguments[k]);
    }
    keep_sliding_surfaces(self);
}

/* ---- Resting, sliding or leaving ---- */

static void put_all_at_rest(mrac_switching *self) {
    for (; self->resting_count < self->surface_count; self->resting_count++) {
        size_t i = self->resting[self->resting_count] = self->surfaces[self->resting_count];
        mrac_switch_state *own = &self->switches[i];
        own->mode = MRAC_RESTING;
        own->contact = MRAC_AT_THRESHOLD;
        own->bounds = (mrac_bounds){-margin * own->speed, margin * own->speed};
        mrac_set_blend(self, i, 0);
    }
    self->surface_count = 0;
}

/* Makes each resting switch whose argument moves a sliding one. Returns whether there was any. */
static bool release_from_rest(mrac_switching *self, mrac_ode_point at) {
    size_t count = self->resting_count;
    mrac_measure_resting_speeds(self, at);
    self->resting_count = 0;
    for (size_t k = 0; k < count; k++) {
        size_t i = self->resting[k];
        mrac_switch_state *own = &self->switches[i];
        if (fabs(own->speed) <= own->bounds.high / 2) {
            self->resting[self->resting_count++] = i;
            continue;
        }
        own->mode = MRAC_SLIDING;
        own->contact = MRAC_OFF_SURFACE;
        self->surfaces[self->surface_count++] = i;
        mrac_set_blend(self, i, own->exact ? own->speed > 0 : mrac_clamp(own->start_blend, 0, 1));
    }
    return self->resting_count < count;
}

/* A constant argument that its own switch cannot move, such as a flag, is simply held. */
static void hold_constant_arguments(mrac_switching *self) {
    size_t count = self->resting_count;
    self->resting_count = 0;
    for (size_t k = 0; k < count; k++)
        if (self->switches[self->resting[k]].exact && self->switches[self->resting[k]].independent)
            mrac_hold_at_threshold(self, self->resting[k]);
        else
            self->resting[self->resting_count++] = self->resting[k];
}

/* While the motion slides on v = 0, v == 0 is true, unless that would take it off the surface. */
static void make_equalities_true(mrac_switching *self, mrac_ode_point at) {
    for (size_t k = 0; self->guards.tests_equality && k < self->surface_count; k++) {
        mrac_switch_state *own = &self->switches[self->surfaces[k]];
        double before = own->blend;
        if (before == 0 || before == 1)
            continue;
        own->contact = MRAC_ON_SURFACE;
        double after = mrac_find_blend(self, at, k, 0);
        own->contact = after > 0 && after < 1 ? MRAC_ON_SURFACE : MRAC_OFF_SURFACE;
        mrac_set_blend(self, self->surfaces[k], own->contact == MRAC_ON_SURFACE ? after : before);
    }
}

/* Sliding ends when the blend is 0 or 1, and the switch is then held on that branch. The solver's
 * error may carry a grazing motion to the surface many times. That is no chatter, since the switch
 * keeps its branch. */
static void leave_or_slide(mrac_switching *self, size_t index, double argument) {
    mrac_switch_state *own = &self->switches[index];
    if (!mrac_is_on_surface(own) || own->contact == MRAC_AT_THRESHOLD)
        return;
    own->start_blend = own->blend;
    own->chatter -= own->chatter > 0 && own->branch + own->blend == own->last_branch;
    if (own->blend == 0 || own->blend == 1)
        mrac_hold_on_branch(self, index, own->branch + own->blend, argument);
    else if (own->mode == MRAC_SLIDING)
        own->bounds = (mrac_bounds){-margin, 1 + margin};
}

void mrac_decide_on_surfaces(mrac_switching *self, mrac_ode_point at) {
    size_t count = self->surface_count, listed[MRAC_MOST_SURFACES];
    double arguments[MRAC_MOST_SURFACES] = {0}, usual_time = self->difference_time;
    for (size_t k = 0; k < count; k++)
        arguments[k] = self->values[listed[k] = self->surfaces[k]];
    mrac_fit_difference_time(self, at);
    tabulate_speeds(self, at);
    find_distinct_surfaces(self, at, arguments);
    put_all_at_rest(self);
    while (self->resting_count && release_from_rest(self, at))
        mrac_find_blends(self, at, 0);
    hold_constant_arguments(self);
    make_equalities_true(self, at);
    for (size_t k = 0; k < count; k++)
        leave_or_slide(self, listed[k], arguments[k]);
    keep_sliding_surfaces(self);
    self->difference_time = usual_time;
}
