#include "loop/metrics/observer.h"

static const double rounding_share = 256 * DBL_EPSILON, sliding_share = 1e-11, probing_share = 1e-6;

mrac_observer mrac_observer_new(mrac_scope *scope, mrac_loop *loop, mrac_integrator *integrator) {
    const mrac_value_list *signals = &loop->design->criteria->signals;
    size_t width = 0, *offsets = MRAC_NEW(scope, size_t, signals->count + 1);
    for (size_t i = 0; i < signals->count; i++)
        offsets[i + 1] = width += mrac_eq_size(signals->items[i]);
    double *snapshots = MRAC_NEW(scope, double, (MRAC_KEPT_SNAPSHOTS + 1) * width);
    return (mrac_observer){loop,  integrator, offsets,
                           width, snapshots,  MRAC_NEW(scope, double, loop->system.length)};
}

size_t mrac_observer_include(mrac_observer *self, size_t signal) {
    bool included = signal >= MRAC_SEES_HIDDEN;
    for (size_t i = 0; i < self->wanted_count; i++)
        included |= self->wanted[i] == signal;
    if (!included)
        self->wanted[self->wanted_count++] = signal;
    self->reads_commands |= signal == MRAC_SEES_R || signal == MRAC_SEES_DISTURBANCE ||
                            signal >= self->loop->design->criteria->first_tap;
    return self->offsets[signal];
}

/* The reference's names come from the ideal reference. */
static void copy_tap(const mrac_loop *loop, const double *z, mrac_value tap, double *out) {
    if (strcmp(tap->name, "f") == 0) {
        for (size_t i = 0; i < tap->rows; i++)
            out[i] = mrac_uncertainty(loop, i, z);
        return;
    }
    const double *ideal =
        loop->ideal.count ? mrac_diagram_array(loop->ideal.parts->self, tap->name) : NULL;
    memcpy(out, ideal ? ideal : mrac_diagram_array(loop->controller.diagram.self, tap->name),
           mrac_eq_size(tap) * sizeof *out);
}

static const double *copy_signals(const mrac_observer *self, double t, const double *z,
                                  size_t slot) {
    mrac_loop *loop = self->loop;
    const mrac_criteria *criteria = loop->design->criteria;
    const mrac_wires *outer = &loop->wires, *inner = &loop->controller.wires;
    double *snapshot = self->snapshots + slot * self->width;
    double *error = snapshot + self->offsets[MRAC_SEES_E];
    if (self->reads_commands)
        mrac_loop_set_time(loop, t);
    mrac_loop_error(loop, t, z, error);
    const double *const sources[] = {[MRAC_SEES_XR] = mrac_loop_x_ref(loop, z),
                                     [MRAC_SEES_E] = error,
                                     [MRAC_SEES_R] = outer->command,
                                     [MRAC_SEES_U] = outer->u,
                                     [MRAC_SEES_U_ACTUAL] = outer->u_actual,
                                     [MRAC_SEES_Y] = inner->y,
                                     [MRAC_SEES_MU] = &inner->mu,
                                     [MRAC_SEES_T] = &t,
                                     [MRAC_SEES_X] = z,
                                     [MRAC_SEES_PLANT_INPUT] = outer->u_actual,
                                     [MRAC_SEES_DISTURBANCE] = outer->disturbance};
    for (const mrac_seen_signal *i = self->wanted; i < self->wanted + self->wanted_count; i++)
        for (size_t k = 0, at = self->offsets[*i]; at < self->offsets[*i + 1]; k++, at++)
            snapshot[at] = sources[*i][k];
    for (size_t k = 0, at = self->offsets[MRAC_SEES_HIDDEN];
         at < self->offsets[criteria->first_tap]; k++, at++)
        snapshot[at] = loop->draw->environment.plant.hidden[k];
    for (size_t i = criteria->first_tap; i < criteria->signals.count; i++)
        copy_tap(loop, z, criteria->signals.items[i], snapshot + self->offsets[i]);
    return snapshot;
}

const double *mrac_observe_state(mrac_observer *self, const double *z) {
    return copy_signals(self, self->loop->wires.t, z, MRAC_KEPT_SNAPSHOTS);
}

static const double *state_at(const mrac_observer *self, double t, mrac_detail detail) {
    return detail == MRAC_ALL_SIGNALS    ? mrac_integrator_observe(self->integrator, t)
           : detail == MRAC_EXACT_STATES ? mrac_integrator_small_at(self->integrator, t)
                                         : mrac_integrator_small_near(self->integrator, t);
}

const double *mrac_observe(mrac_observer *self, double t, mrac_detail detail) {
    bool may_keep = !mrac_is_blending(&self->integrator->switching);
    for (size_t i = 0; may_keep && i < self->kept; i++)
        if (self->keys[i].t == t && self->keys[i].detail == detail)
            return self->snapshots + i * self->width;
    size_t slot = self->kept;
    if (slot < MRAC_KEPT_SNAPSHOTS) {
        self->keys[slot].t = t;
        self->keys[self->kept++].detail = detail;
    }
    return copy_signals(self, t, state_at(self, t, detail), slot);
}

/* A state's part in a perturbation: from 1 to 2, and irregular, so that it does not cancel. */
static double direction(size_t state, mrac_shift shift) {
    double spread =
        (double)((state + 1) * (state + 2)) * (shift == MRAC_SECOND_WAY ? M_E : M_SQRT2);
    return 1 + spread - floor(spread);
}

const double *mrac_observe_shifted(mrac_observer *self, double t, mrac_detail detail,
                                   mrac_shift shift) {
    mrac_integrator *integrator = self->integrator;
    const mrac_system *system = &self->loop->system;
    const double *at_end = mrac_integrator_small(integrator);
    double *z = self->shifted;
    memcpy(z, state_at(self, t, detail),
           (detail == MRAC_ALL_SIGNALS ? system->length : system->small_count) * sizeof *z);
    /* While the motion slides, a state that rests at 0 holds the rounding of forces that cancel. */
    double share = shift != MRAC_BY_ROUNDING
                       ? probing_share
                       : sliding_share * mrac_is_blending(&integrator->switching);
    for (size_t i = 0; shift != MRAC_NOT_AT_ALL && i < system->small_count; i++) {
        double rounding = shift == MRAC_BY_ROUNDING ? fabs(z[i]) + fabs(at_end[i]) : 0;
        z[i] += direction(i, shift) *
                (rounding_share * rounding + share * integrator->tolerance.size[i]);
    }
    if (shift == MRAC_BY_ROUNDING)
        t += 4 * integrator->options.resolution;
    else if (shift != MRAC_NOT_AT_ALL)
        t += direction(system->small_count, shift) * probing_share * integrator->options.time_scale;
    mrac_loop_set_time(self->loop, t);
    if (detail == MRAC_ALL_SIGNALS)
        mrac_switched_rate(&integrator->switching, t, z, integrator->scratch);
    return mrac_observe_state(self, z);
}
