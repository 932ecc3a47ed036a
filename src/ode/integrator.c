#include "ode/integrator.h"

#include "ode/shortcuts/cvode_internals.h"

/* Towards the limit on failures, a restart counts as this many evaluations that were not finite. */
enum { RESTART_WEIGHT = 15 };

/* The lifetime of errors (jacobian.h) is estimated every so many steps. That is fewer than the step
 * budget, so the tolerance adapts before the budget is spent. */
enum { STEPS_PER_ESTIMATE = 256 };

/* After the moving basis has been given up, it is tried again every so many steps. */
enum { STEPS_PER_REOPENING = 256 };

/* A step below this fraction of the time since the last restart loses too many digits when it is
 * added to that time. The method then restarts, with its local time at 0. */
static const double shortest_fraction = 1e-10;

/* A restart is at first order, so its first step is this fraction of the one before. */
static const double restart_fraction = 0.01;

mrac_integrator *mrac_integrator_new(mrac_scope *scope, const mrac_system *system,
                                     mrac_ode_options options) {
    mrac_integrator *self = MRAC_NEW(scope, mrac_integrator, 1);
    *self = (mrac_integrator){system, options, .corners = mrac_corner_watch_new(scope, system)};
    self->tolerance = mrac_tolerance_new(scope, system, &self->options);
    self->jacobian = mrac_jacobian_new(scope, &self->tolerance, &self->switching);
    MRAC_NEW_ARRAYS(scope, system->length, &self->scratch, &self->nearby);
    mrac_integrator_guard(self, scope, (mrac_guards){0});
    mrac_add_methods(scope, self);
    return self;
}

void mrac_integrator_guard(mrac_integrator *self, mrac_scope *scope, mrac_guards guards) {
    self->switching = mrac_switching_new(scope, &self->tolerance, guards);
    self->layers = MRAC_NEW(scope, mrac_boundary_layer, guards.norm_count);
    self->inspection = mrac_inspection_new(scope, guards.count);
}

/* A run that is solved again starts with its final boundary layers, so that none is widened around
 * the state. */
void mrac_integrator_start(mrac_integrator *self) {
    const mrac_guards *guards = &self->switching.guards;
    mrac_switching_release(&self->switching);
    for (size_t j = 0; j < guards->norm_count; j++)
        guards->set_floor(guards->context, j, self->layers[j].width);
    self->layer_glitched = false;
    mrac_tolerance_start(&self->tolerance);
    self->stiffness = (mrac_stiffness){0};
    self->statistics = (mrac_ode_statistics){0};
    self->stiff = self->options.method == MRAC_STIFF_ONLY;
    self->method = MRAC_ADAMS;
    self->must_restart = true;
    self->has_hidden_feedback = self->options.hidden_feedback;
    self->t = self->waypoint = self->origin = self->local = self->failure_time = 0;
    self->failures = 0;
    self->culprit = NULL;
    self->jacobian.age = SIZE_MAX / 2; /* so that BDF renews it at once */
    if (self->runge_kutta)
        self->runge_kutta->next_step = self->options.time_scale;
}

/* Copies the present state into self->state, from where the next step restarts the method. */
static void stop(mrac_integrator *self, double first_step) {
    mrac_integrator_copy_state(self, self->state);
    self->method = MRAC_ADAMS;
    self->origin = self->t;
    self->local = 0;
    self->first_step = first_step;
    self->must_restart = true;
    self->rate = NULL;
}

/* Starts the moving basis. It needs the present leak, and the latest evaluation may have been at an
 * earlier sample, so the system is evaluated again. */
static bool open_basis(mrac_integrator *self) {
    if (!self->basis || mrac_is_blending(&self->switching))
        return false;
    if (self->basis->form->leak)
        mrac_switched_rate(&self->switching, self->t, self->state, self->scratch);
    size_t small = self->system->small_padded;
    double *y = mrac_entries(self->solvers[MRAC_ADAMS_IN_BASIS].y);
    memcpy(y, self->state, small * sizeof *y);
    return mrac_moving_basis_open(self->basis, y + small);
}

static bool steps_by_runge_kutta(const mrac_integrator *self) {
    return self->runge_kutta && self->options.restarts_often;
}

static void resume(mrac_integrator *self, bool may_use_basis) {
    bool one_step = steps_by_runge_kutta(self); /* which has kept the rates at the restart */
    if (self->inspection.needs_slopes && !one_step)
        mrac_switched_rate(&self->switching, self->t, self->state, self->scratch);
    if (self->inspection.needs_slopes)
        mrac_inspection_find_slopes(self, one_step ? self->runge_kutta->slope : self->scratch);
    if (self->stiff || one_step)
        self->method = self->stiff ? MRAC_BDF : MRAC_RUNGE_KUTTA;
    else
        self->method = may_use_basis && open_basis(self) ? MRAC_ADAMS_IN_BASIS : MRAC_ADAMS;
    const mrac_solver *solver = &self->solvers[self->method];
    if (self->method != MRAC_RUNGE_KUTTA) {
        CVodeReInit(solver->cvode, 0, solver->y);
        if (self->method == MRAC_ADAMS_IN_BASIS)
            CVodeSetMaxOrd(solver->cvode, self->basis->max_order);
        CVodeSetInitStep(solver->cvode, self->first_step);
        CVodeSetMaxStep(solver->cvode, self->options.max_step);
    } else if (self->rate != self->runge_kutta->slope) {
        mrac_switched_rate(&self->switching, self->t, self->state, self->runge_kutta->slope);
    }
    if (!self->stiff)
        mrac_stiffness_restart(&self->stiffness);
    self->must_restart = self->must_reopen_basis = false;
}

/* The first step is set here, since CVODE's own choice would depend on the output times. */
bool mrac_integrator_restart(mrac_integrator *self, const double *z) {
    const mrac_system *system = self->system;
    stop(self, 0.1 * sqrt(self->options.tolerance) * self->options.time_scale);
    self->has_hidden_feedback |= self->at_jump;
    if (z) {
        self->has_hidden_feedback |= memcmp(self->state, z, system->length * sizeof *z) != 0;
        memcpy(self->state, z, system->length * sizeof *z);
    }
    double *rate = steps_by_runge_kutta(self) ? self->runge_kutta->slope : self->scratch;
    mrac_ode_point here = {self->t, self->state, rate};
    if (!self->statistics.steps) /* s/||s|| is 0/0 at s = 0, so a run from there needs its layer */
        mrac_review_layers(self, here);
    bool finite = mrac_switching_settle(&self->switching, here);
    self->rate = rate;
    self->at_jump = false;
    self->inspection.needs_slopes = self->switching.guards.count > 0;
    if (self->inspection.needs_slopes)
        mrac_switching_read(&self->switching, self->inspection.start.values);
    mrac_corner_watch_start(&self->corners, rate);
    self->longest_step = INFINITY;
    self->culprit = finite ? NULL : system->find_nonfinite(system->context, self->state);
    /* A switch that finds no room may cross its surface, but chatters if it should slide. */
    return finite &&
           (!self->switching.overflows || mrac_integrator_count_failure(self, RESTART_WEIGHT));
}

bool mrac_integrator_touch(mrac_integrator *self) {
    const mrac_guard_sample *now = &self->inspection.start;
    if (!mrac_switching_touches(&self->switching, now->values, now->slopes))
        return false;
    mrac_ode_point here = {self->t, mrac_integrator_state_at(self, self->t), self->scratch};
    mrac_switching_hold_touching(&self->switching, here, now->slopes);
    return true;
}

static void review_layers(mrac_integrator *self) {
    mrac_ode_point here = {self->t, mrac_integrator_state_at(self, self->t), self->scratch};
    if (!mrac_review_layers(self, here))
        return;
    stop(self, restart_fraction * self->step);
    mrac_switched_rate(&self->switching, self->t, self->state, self->scratch);
    mrac_switching_read(&self->switching, self->inspection.start.values);
}

static bool restart_after_failure(mrac_integrator *self, double first_step) {
    stop(self, fmax(first_step, 1e-300));
    return mrac_integrator_count_failure(self, RESTART_WEIGHT);
}

bool mrac_renew_jacobian(mrac_integrator *self) {
    return mrac_jacobian_update(&self->jacobian, self->t, mrac_integrator_observe(self, self->t));
}

/* Estimates how long an error lasts, from the Jacobian. BDF has a recent one already. If the
 * Jacobian cannot tell, an error is taken to last for the whole run. */
static void review_lifetime(mrac_integrator *self) {
    bool known = !self->has_hidden_feedback && self->jacobian.transition &&
                 (self->method == MRAC_BDF || mrac_renew_jacobian(self));
    mrac_tolerance_note_lifetime(&self->tolerance, known ? mrac_lifetime_estimate(&self->jacobian)
                                                         : self->options.duration);
}

/* Goes back to the start of the last step, to take it again with a stop at the waypoint. */
static void reject_step(mrac_integrator *self, double start, double waypoint) {
    const double *z = mrac_integrator_observe(self, start);
    mrac_corner_watch_start(&self->corners, self->scratch);
    memcpy(self->state, z, self->system->length * sizeof *z);
    self->method = MRAC_ADAMS;
    self->t = start;
    self->waypoint = waypoint;
    stop(self, restart_fraction * (waypoint - start));
}

/* Looks for jumps and narrow features in the last step. Returns false if it was rejected. */
static bool check_step(mrac_integrator *self, double start) {
    mrac_step_check check = {MRAC_STEP_ACCEPTED};
    if (self->system->watched_count)
        check = mrac_check_extrema(self, start);
    if (check.kind == MRAC_STEP_ACCEPTED && self->switching.guards.count)
        check = mrac_inspect_step(self, start);
    if (check.kind == MRAC_STEP_REJECTED)
        reject_step(self, start, check.t);
    self->at_jump = check.kind == MRAC_STEP_HITS_JUMP;
    if (self->at_jump)
        mrac_integrator_cut(self, check.t);
    return check.kind != MRAC_STEP_REJECTED;
}

/* Returns false if the step has to be taken again. */
static bool accept(mrac_integrator *self, bool at_end) {
    double start = self->t;
    self->t = at_end ? self->end : fmin(self->origin + self->local, self->end);
    self->statistics.steps++;
    self->statistics.steps_by[self->method]++;
    if (self->method == MRAC_ADAMS_IN_BASIS) {
        size_t small = self->system->small_padded;
        self->must_reopen_basis = !mrac_moving_basis_accept(self->basis, (size_t)self->order,
                                                            mrac_integrator_small(self) + small,
                                                            self->correction + small);
    }
    if (!check_step(self, start))
        return false;
    self->longest_step =
        fmin(mrac_longest_safe_step(&self->corners, self->step), mrac_time_to_layers(self));
    return true;
}

/* Where the next step must end at the latest, in the method's time. */
static double next_stop(const mrac_integrator *self) {
    double until = self->end - self->origin, waypoint = self->waypoint - self->origin;
    if (self->t < self->waypoint - self->options.resolution && waypoint < until)
        until = waypoint;
    return self->local + 2 * self->longest_step < until ? self->local + self->longest_step : until;
}

/* Returns CVODE's flag. After a failure, self->step is the last length that was tried. */
static int try_step(mrac_integrator *self, double until) {
    if (self->method == MRAC_RUNGE_KUTTA) {
        mrac_tolerance_update(&self->tolerance, self->t, self->statistics.steps, self->state, NULL);
        bool taken = mrac_runge_kutta_step(self->runge_kutta, &self->local, until);
        self->step = self->runge_kutta->step;
        self->order = 5;
        return !taken ? CV_ERR_FAILURE : self->local == until ? CV_TSTOP_RETURN : CV_SUCCESS;
    }
    const mrac_solver *solver = &self->solvers[self->method];
    CVodeSetStopTime(solver->cvode, until); /* SUNDIALS 6 and 7 differ in when they forget it */
    int flag = CVode(solver->cvode, self->end - self->origin, solver->y, &self->local, CV_ONE_STEP);
    (flag < 0 ? CVodeGetCurrentStep : CVodeGetLastStep)(solver->cvode, &self->step);
    CVodeGetLastOrder(solver->cvode, &self->order);
    mrac_note_adams_step(mrac_space_of(solver->y), self->step,
                         self->method == MRAC_BDF ? 0 : self->order);
    return flag;
}

bool mrac_integrator_step(mrac_integrator *self) {
    bool automatic = self->options.method == MRAC_AUTO || self->options.method == MRAC_ABREAST;
    bool may_use_basis = true;
    if (!self->must_restart && self->step < shortest_fraction * self->local &&
        !restart_after_failure(self, self->step))
        return false;
    if (!self->must_restart && self->must_reopen_basis)
        stop(self, restart_fraction * self->step);
    if (self->statistics.steps && mrac_layers_are_due(self))
        review_layers(self);
    if (self->statistics.steps % STEPS_PER_ESTIMATE == STEPS_PER_ESTIMATE / 2)
        review_lifetime(self);
    if (!self->must_restart && automatic && mrac_should_change_method(self)) {
        self->statistics.returns_from_bdf += self->stiff;
        self->stiff = !self->stiff;
        stop(self, restart_fraction * self->step);
    }
    if (!self->must_restart && self->method == MRAC_ADAMS &&
        self->statistics.steps % STEPS_PER_REOPENING == 0 && open_basis(self))
        stop(self, restart_fraction * self->step);
    for (;;) {
        if (self->must_restart)
            resume(self, may_use_basis);
        double until = next_stop(self);
        int flag = try_step(self, until);
        if (flag >= 0 && accept(self, flag == CV_TSTOP_RETURN && until == self->end - self->origin))
            return true;
        if (flag >= 0)
            continue;
        may_use_basis = false;
        if (automatic && flag == CV_CONV_FAILURE)
            self->stiff = !self->stiff;
        double tried = self->local > 0 && self->step > 0 ? self->step : 1e-4 * self->first_step;
        if (!restart_after_failure(self, restart_fraction * tried))
            return false;
    }
}
