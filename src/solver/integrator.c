#include "solver/integrator.h"

#include "solver/callbacks.h"

#include <string.h>

enum { RESCUE = 15, MOST_TROUBLE = 200 }; /* a rate that is not finite counts as 1 */

/* A defect this many times the tolerance is more than a smooth step leaves. */
enum { OFF_COURSE = 200 };

/* A step below this share of CVODE's time has too few digits left, so that time is restarted. */
static const double shortest_share = 1e-10;

static mrac_solver vectors_for(mrac_space *space) {
    return (mrac_solver){.y = mrac_vector_new(space, false),
                         .head = mrac_vector_new(space, true),
                         .whole = mrac_vector_new(space, false)};
}

mrac_integrator *mrac_integrator_new(mrac_scope *scope, mrac_loop *loop) {
    const mrac_design *design = loop->design;
    mrac_method method = design->spec.simulation.method;
    bool opaque = design->nominal.opaque || design->stack.time_varying;
    SUNContext context = mrac_sundials_context(scope);
    mrac_integrator *self = MRAC_NEW(scope, mrac_integrator, 1);
    self->loop = loop;
    self->tolerance = mrac_tolerance_new(scope, loop);
    self->arrow = mrac_arrow_new(scope, loop, &self->tolerance);
    self->solvers[MRAC_PLAIN] = self->solvers[MRAC_STIFF] =
        vectors_for(mrac_space_new(scope, context, loop->at.size, loop->at.head));
    self->state = mrac_values(self->solvers[MRAC_PLAIN].y);
    self->grazing = mrac_grazing_new(scope, loop);
    self->turns = MRAC_NEW(scope, double, design->states);
    self->scratch = MRAC_NEW(scope, double, loop->at.size);
    if (method != MRAC_BDF && mrac_window_suits(design)) {
        self->window = mrac_window_new(scope, context, loop, self->state + loop->at.head);
        self->solvers[MRAC_WINDOWED] = vectors_for(self->window->space);
    }
    for (mrac_mode mode = 0; mode < MRAC_MODES; mode++) {
        mrac_cvode_setup setup = mrac_callbacks(self, mode);
        /* Whatever lasts one sample then has a step end inside it. */
        setup.max_step = opaque ? 0.99 * design->clock.sample : 0;
        if (self->solvers[mode].y && method != (mode == MRAC_STIFF ? MRAC_ADAMS : MRAC_BDF))
            self->solvers[mode].cvode = mrac_cvode_new(scope, self->solvers[mode].y, &setup);
    }
    return self;
}

void mrac_integrator_start(mrac_integrator *self, mrac_size_guess guess) {
    mrac_loop_start(self->loop, self->state);
    mrac_tolerance_start(&self->tolerance, guess);
    self->stiffness = (mrac_stiffness){0};
    self->stiff = self->loop->design->spec.simulation.method == MRAC_BDF;
    self->mode = MRAC_PLAIN;
    self->must_restart = true;
    self->t = self->waypoint = self->origin = self->local = self->trouble_time = 0;
    self->trouble = 0;
    self->culprit = NULL;
    self->steps = self->stiff_steps = self->evaluations = 0;
}

const double *mrac_integrator_head(const mrac_integrator *self) {
    return mrac_values(self->solvers[self->mode].y);
}

/* Brings the present state into self->state, to start afresh from there. */
static void stop(mrac_integrator *self, double first_step) {
    size_t head = self->loop->at.head;
    if (self->mode == MRAC_WINDOWED) {
        memcpy(self->state, mrac_integrator_head(self), head * sizeof(double));
        mrac_window_weights(self->window, mrac_integrator_head(self) + head, self->state + head);
    }
    self->mode = MRAC_PLAIN;
    self->origin = self->t;
    self->local = 0;
    self->first_step = first_step;
    self->must_restart = true;
}

static void resume(mrac_integrator *self, bool may_use_window) {
    size_t head = self->loop->at.head;
    self->mode = self->stiff ? MRAC_STIFF : MRAC_PLAIN;
    if (!self->stiff && self->window && may_use_window) {
        double *y = mrac_values(self->solvers[MRAC_WINDOWED].y);
        memcpy(y, self->state, head * sizeof(double));
        if (mrac_window_open(self->window, y + head))
            self->mode = MRAC_WINDOWED;
    }
    const mrac_solver *solver = &self->solvers[self->mode];
    CVodeReInit(solver->cvode, 0, solver->y);
    CVodeSetInitStep(solver->cvode, self->first_step);
    if (!self->stiff)
        mrac_stiffness_restart(&self->stiffness);
    self->must_restart = self->crowded = false;
}

/* The first step is set here, since CVODE's own choice would depend on the output times. */
bool mrac_integrator_restart(mrac_integrator *self) {
    const mrac_design *design = self->loop->design;
    double time_scale = fmin(1 / design->reference.rate, design->clock.duration);
    stop(self, 0.1 * sqrt(self->tolerance.asked) * time_scale);
    bool finite = mrac_loop_rate(self->loop, self->t, self->state, self->scratch);
    mrac_grazing_start(&self->grazing, self->scratch);
    self->stride = INFINITY;
    self->culprit = finite ? NULL : mrac_loop_blame(self->loop, self->state);
    return finite;
}

bool mrac_integrator_endure(mrac_integrator *self, int trouble) {
    if (self->t - self->trouble_time > 1e-9 * self->loop->design->clock.duration) {
        self->trouble = 0;
        self->trouble_time = self->t;
    }
    self->trouble += trouble;
    return self->trouble <= MOST_TROUBLE;
}

static bool rescue(mrac_integrator *self, double first_step) {
    stop(self, fmax(first_step, 1e-300));
    return mrac_integrator_endure(self, RESCUE);
}

/* Chooses between Adams and BDF, and restarts if the choice changes. */
static void review_method(mrac_integrator *self) {
    mrac_stiffness *monitor = &self->stiffness;
    bool stiff = self->stiff;
    if (stiff) {
        stiff = !mrac_stiffness_has_passed(monitor, self->step * self->arrow.radius);
    } else if (mrac_stiffness_count(monitor, self->step)) {

        double step = mrac_stiffness_suspect(monitor, self->loop->design->clock.duration - self->t);
        stiff =
            step > 0 &&
            mrac_arrow_linearise(&self->arrow, self->t, mrac_integrator_observe(self, self->t)) &&
            mrac_stiffness_confirm(monitor, step * self->arrow.radius);
    }
    if (stiff != self->stiff) {
        self->stiff = stiff;
        mrac_stiffness_restart(monitor);
        stop(self, 0.01 * self->step);
    }
}

/* Whether the rates at time t, within the last step, are far from the slope of the solution. */
static bool is_off_course(mrac_integrator *self, double t) {
    const double *slope = mrac_integrator_slope_at(self, t);
    double damping = self->mode == MRAC_STIFF ? 1 + self->step * self->arrow.radius : 1;
    mrac_integrator_observe(self, t);
    for (size_t i = 0; i < self->loop->design->states; i++)
        if (self->step * fabs(self->scratch[i] - slope[i]) >
            OFF_COURSE * damping * self->tolerance.relative * self->tolerance.size[i])
            return true;
    return false;
}

/* If the last step passed over a corner, goes back to take it again with a stop there. */
static bool take_back(mrac_integrator *self, double start) {
    size_t count = mrac_grazing_turns(&self->grazing, self->rate, self->turns);
    for (size_t k = 0; k < count && start >= self->waypoint; k++) {
        double t = self->t - self->turns[k] * self->step;
        if (!is_off_course(self, t))
            continue;
        const double *y = mrac_integrator_observe(self, start);
        mrac_grazing_start(&self->grazing, self->scratch);
        memcpy(self->state, y, self->loop->at.size * sizeof *y);
        self->mode = MRAC_PLAIN;
        self->t = start;
        self->waypoint = t;
        stop(self, 1e-3 * self->step);
        return true;
    }
    if (count)
        mrac_integrator_observe(self, self->t);
    return false;
}

/* Returns false if the step has to be taken again. */
static bool accept(mrac_integrator *self, bool at_end) {
    void *cvode = self->solvers[self->mode].cvode;
    double start = self->t;
    CVodeGetLastStep(cvode, &self->step);
    CVodeGetLastOrder(cvode, &self->order);
    self->t = at_end ? self->end : fmin(self->origin + self->local, self->end);
    self->steps++;
    if (self->mode == MRAC_WINDOWED) {
        N_Vector change = self->solvers[MRAC_WINDOWED].whole;
        size_t head = self->loop->at.head;
        CVodeGetEstLocalErrors(cvode, change);
        self->crowded =
            !mrac_window_accept(self->window, (size_t)self->order,
                                mrac_integrator_head(self) + head, mrac_values(change) + head);
    } else if (self->mode == MRAC_STIFF) {
        self->stiff_steps++;
        self->evaluations++; /* Newton's last evaluation was at a shifted state */
        mrac_loop_rate(self->loop, self->t, self->state, self->scratch);
        self->rate = self->scratch;
    }
    if (take_back(self, start))
        return false;
    self->stride = mrac_grazing_stride(&self->grazing, self->step);
    return true;
}

/* Where the next step must end at the latest, in CVODE's time. */
static double next_stop(const mrac_integrator *self) {
    double until = self->end - self->origin, waypoint = self->waypoint - self->origin;
    if (self->t < self->waypoint - self->loop->design->clock.resolution && waypoint < until)
        until = waypoint;
    return self->local + 2 * self->stride < until ? self->local + self->stride : until;
}

bool mrac_integrator_step(mrac_integrator *self) {
    bool automatic = self->loop->design->spec.simulation.method == MRAC_AUTO, may_use_window = true;
    if (!self->must_restart && self->step < shortest_share * self->local &&
        !rescue(self, self->step))
        return false;
    if (!self->must_restart && self->crowded)
        stop(self, 0.01 * self->step);
    if (!self->must_restart && automatic)
        review_method(self);
    for (;;) {
        if (self->must_restart)
            resume(self, may_use_window);
        const mrac_solver *solver = &self->solvers[self->mode];
        double left = self->end - self->origin, tried;
        double until = next_stop(self);
        CVodeSetStopTime(solver->cvode, until); /* SUNDIALS 6 and 7 differ in when they forget it */
        int flag = CVode(solver->cvode, left, solver->y, &self->local, CV_ONE_STEP);
        if (flag >= 0 && accept(self, flag == CV_TSTOP_RETURN && until == left))
            return true;
        if (flag >= 0)
            continue;
        CVodeGetCurrentStep(solver->cvode, &tried);
        may_use_window = false;
        if (automatic && flag == CV_CONV_FAILURE)
            self->stiff = !self->stiff;
        if (!rescue(self, 0.01 * (self->local > 0 && tried > 0 ? tried : 1e-4 * self->first_step)))
            return false;
    }
}
