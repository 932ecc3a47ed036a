/* Looks at an integrator's solution within its last step. */
#include "solver/integrator.h"

#include <cvode/cvode.h>
#include <string.h>

static const double *interpolate(mrac_integrator *self, double t, int derivative, N_Vector out) {
    double local = mrac_clamp(t - self->origin, self->local - self->step, self->local);
    CVodeGetDky(self->solvers[self->mode].cvode, local, derivative, out);
    return mrac_values(out);
}

const double *mrac_integrator_head_at(mrac_integrator *self, double t) {
    return self->must_restart ? self->state
                              : interpolate(self, t, 0, self->solvers[self->mode].head);
}

const double *mrac_integrator_slope_at(mrac_integrator *self, double t) {
    return interpolate(self, t, 1, self->solvers[self->mode].head);
}

static const double *state_at(mrac_integrator *self, double t) {
    if (self->must_restart)
        return self->state;
    const double *y = interpolate(self, t, 0, self->solvers[self->mode].whole);
    if (self->mode != MRAC_WINDOWED)
        return y;
    size_t head = self->loop->at.head;
    double *full = memcpy(mrac_values(self->solvers[MRAC_PLAIN].whole), y, head * sizeof *y);
    mrac_window_weights(self->window, y + head, full + head);
    return full;
}

const double *mrac_integrator_observe(mrac_integrator *self, double t) {
    const double *y = state_at(self, t);
    mrac_loop_rate(self->loop, t, y, self->scratch);
    return y;
}

double mrac_integrator_energy(const mrac_integrator *self) {
    if (self->mode == MRAC_WINDOWED)
        return self->window->energy;
    return mrac_simd_kernels()->dot(self->loop->phi, self->loop->phi,
                                    self->loop->design->stack.padded);
}
