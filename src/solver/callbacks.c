#include "solver/callbacks.h"

enum { FINE = 0, TRY_SHORTER = 1, STOP = -1 };

/* Rounding must not carry an expression past the end of its piece. */
static double global_time(const mrac_integrator *self, double local) {
    return self->origin + local < self->end ? self->origin + local : self->end;
}

/* The state is only a trial, so a rate that is not finite may yet be avoided. */
static int full_rate(void *data, mrac_occasion occasion, double local, const double *y,
                     double *rate) {
    (void)occasion;
    mrac_integrator *self = data;
    self->evaluations++;
    self->rate = rate;
    if (mrac_loop_rate(self->loop, global_time(self, local), y, rate))
        return FINE;
    self->culprit = mrac_loop_blame(self->loop, y);
    return mrac_integrator_endure(self, 1) ? TRY_SHORTER : STOP;
}

/* A Phi that is not finite spoils the Gram matrix, so the plain solver takes over then too. */
static int windowed_rate(void *data, mrac_occasion occasion, double local, const double *y,
                         double *rate) {
    mrac_integrator *self = data;
    self->evaluations++;
    self->rate = rate;
    return mrac_window_rate(self->window, occasion, global_time(self, local), y, rate) ? FINE
                                                                                       : STOP;
}

static int cvode_rate(double local, N_Vector y, N_Vector rate, void *data) {
    bool windowed = ((mrac_integrator *)data)->mode == MRAC_WINDOWED;
    return (windowed ? windowed_rate : full_rate)(data, MRAC_AT_START, local, mrac_values(y),
                                                  mrac_values(rate));
}

static bool weights_are_stale(mrac_integrator *self, N_Vector y, double weights_square) {
    mrac_solver *solver = &self->solvers[self->mode];
    mrac_tolerance_update(&self->tolerance, self->t, self->steps, mrac_values(y), weights_square);
    bool stale = solver->version != self->tolerance.version;
    solver->version = self->tolerance.version;
    return stale;
}

static int full_weights(N_Vector y, N_Vector weights, void *data) {
    mrac_integrator *self = data;
    const mrac_law *law = &self->loop->design->law;
    double square = 0;
    for (size_t i = 0; i < law->inputs; i++) {
        const double *theta = mrac_values(y) + self->loop->at.head + i * law->stack->padded;
        square += mrac_law_inner(law, theta, theta);
    }
    if (weights_are_stale(self, y, square))
        mrac_tolerance_all(&self->tolerance, mrac_values(weights));
    return FINE;
}

static int windowed_weights(N_Vector y, N_Vector weights, void *data) {
    mrac_integrator *self = data;
    self->window->solution = mrac_values(y) + self->loop->at.head;
    if (weights_are_stale(self, y, mrac_window_square(self->window, self->window->solution))) {
        mrac_tolerance_head(&self->tolerance, mrac_values(weights));
        self->window->weight = 1 / (self->tolerance.relative * self->tolerance.weights_size);
    }
    return FINE;
}

static int prepare(double local, N_Vector y, N_Vector rate, sunbooleantype reuse,
                   sunbooleantype *renewed, double gamma, void *data) {
    (void)rate;
    mrac_integrator *self = data;
    *renewed = !reuse;
    if (!reuse && !mrac_arrow_linearise(&self->arrow, global_time(self, local), mrac_values(y)))
        return TRY_SHORTER;
    self->evaluations += reuse ? 0 : self->arrow.size + 1;
    return mrac_arrow_factor(&self->arrow, gamma) ? FINE : TRY_SHORTER;
}

static int precondition(double local, N_Vector y, N_Vector rate, N_Vector right, N_Vector out,
                        double gamma, double tolerance, int side, void *data) {
    (void)local, (void)y, (void)rate, (void)tolerance, (void)side;
    mrac_arrow_solve(&((mrac_integrator *)data)->arrow, gamma, mrac_values(right),
                     mrac_values(out));
    return FINE;
}

mrac_cvode_setup mrac_callbacks(mrac_integrator *self, mrac_mode mode) {
    if (mode == MRAC_WINDOWED)
        return (mrac_cvode_setup){self, cvode_rate, windowed_weights, MRAC_WINDOW_ORDER,
                                  .correct = windowed_rate};
    if (mode == MRAC_PLAIN)
        return (mrac_cvode_setup){self, cvode_rate, full_weights, .correct = full_rate};
    return (mrac_cvode_setup){self, cvode_rate, full_weights, .prepare = prepare,
                              .precondition = precondition};
}
