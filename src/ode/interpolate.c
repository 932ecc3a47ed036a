/* Looks at an integrator's solution within its last step. */
#include "base/matrix.h"
#include "ode/integrator.h"

#include <cvode/cvode.h>
#include <string.h>

static double local_time(const mrac_integrator *self, double t) {
    return t >= self->t ? self->local
                        : mrac_clamp(t - self->origin, self->local - self->step, self->local);
}

static const double *interpolate(mrac_integrator *self, double t, int derivative, N_Vector out) {
    if (self->method == MRAC_RUNGE_KUTTA)
        mrac_runge_kutta_cubic_at(self->runge_kutta, local_time(self, t), derivative,
                                  mrac_entries(out));
    else
        CVodeGetDky(self->solvers[self->method].cvode, local_time(self, t), derivative, out);
    return mrac_entries(out);
}

/* Stored samples take evaluations under Runge-Kutta, and must not change the run's statistics. */
static const double *retake_part_of_step(mrac_integrator *self, double t, double *z) {
    if (t >= self->t)
        return self->state;
    size_t evaluations = self->statistics.evaluations;
    mrac_runge_kutta_state_at(self->runge_kutta, local_time(self, t), z);
    self->statistics.evaluations = evaluations;
    return z;
}

static const double *state_at(mrac_integrator *self, double t, N_Vector out) {
    if (self->must_restart)
        return self->state;
    return self->method == MRAC_RUNGE_KUTTA ? retake_part_of_step(self, t, mrac_entries(out))
                                            : interpolate(self, t, 0, out);
}

const double *mrac_integrator_small_at(mrac_integrator *self, double t) {
    return state_at(self, t, self->solvers[self->method].small);
}

const double *mrac_integrator_small_near(mrac_integrator *self, double t) {
    return self->must_restart ? self->state
                              : interpolate(self, t, 0, self->solvers[self->method].small);
}

const double *mrac_integrator_slope_at(mrac_integrator *self, double t) {
    return interpolate(self, t, 1, self->solvers[self->method].small);
}

/* From the moving basis's coordinates y to the full state z. */
static double *expand(const mrac_integrator *self, const double *y, double *z) {
    size_t small = self->system->small_padded;
    mrac_moving_basis_weights(self->basis, y + small, z + small);
    return memcpy(z, y, small * sizeof *y);
}

void mrac_integrator_copy_state(mrac_integrator *self, double *z) {
    if (self->method == MRAC_ADAMS_IN_BASIS)
        expand(self, mrac_integrator_small(self), z);
    else if (z != self->state)
        memcpy(z, self->state, self->system->length * sizeof *z);
}

const double *mrac_integrator_observe(mrac_integrator *self, double t) {
    const double *z = state_at(self, t, self->solvers[self->method].whole);
    if (self->method == MRAC_ADAMS_IN_BASIS)
        z = expand(self, z, mrac_entries(self->solvers[MRAC_ADAMS].whole));
    self->system->rate(self->system->context, t, z, self->scratch);
    return z;
}
