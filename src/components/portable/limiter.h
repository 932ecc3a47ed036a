/* The arithmetic of the reference limiter and the state limiter. This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_LIMITER_H
#define MRAC_COMPONENTS_PORTABLE_LIMITER_H

#include "components/reference_limiter.h"
#include "components/state_limiter.h"

#include <float.h>

/* Rises smoothly from 0 to 1 as sqrt(square) goes from `inner` to `inner + width`. */
static inline double mrac_band_share(double square, double inner, double width) {
    double w = square <= inner * inner ? 0 : mrac_clamp((sqrt(square) - inner) / width, 0, 1);
    return w * w * (3 - 2 * w);
}

/* Above 1 inside the band and beyond it. */
static inline double mrac_band_level(double square, double inner) {
    return square / mrac_larger(inner * inner, DBL_EPSILON);
}

/* This many halvings find mu_r to within 1e-12. */
enum { MRAC_HALVINGS = 40 };

/* A large command would carry a digital model across the band within one tick. So there mu_r is
 * the share that belongs to the next xr, which is  unlimited + mu_r change.  wires->v holds v for
 * mu_r = 1. Sets *square to the gauge of `unlimited`. */
static inline double
mrac_share_at_next_tick(const mrac_design *design,
                        const mrac_reference_limiter_settings *reference_limiter,
                        const mrac_wires *wires, double *scratch, double *square) {
    double *unlimited = scratch, *change = scratch + design->states, cross = 0, low = 0, high = 1;
    for (size_t i = 0; i < design->states; i++) {
        double commanded = mrac_row_dot(design->Br, i, wires->command);
        unlimited[i] =
            wires->xr[i] + design->period * (mrac_row_dot(design->Ar, i, wires->xr) + commanded);
        change[i] = design->period * (mrac_row_dot(design->B, i, wires->v) - commanded);
    }
    *square = mrac_quadratic(reference_limiter->gauge, unlimited);
    if (*square <= reference_limiter->inner * reference_limiter->inner)
        return 0;
    for (size_t i = 0; i < design->states; i++)
        cross += unlimited[i] * mrac_row_dot(reference_limiter->gauge, i, change);
    double curvature = mrac_quadratic(reference_limiter->gauge, change);
    for (int k = 0; k < MRAC_HALVINGS; k++) {
        double share = (low + high) / 2, next = *square + share * (2 * cross + share * curvature);
        if (mrac_band_share(next, reference_limiter->inner, reference_limiter->width) > share)
            low = share;
        else
            high = share;
    }
    return high;
}

/* Sets r, v and limiter_level, and returns mu_r. `scratch` has room for two states. */
static inline double mrac_limit_reference(const mrac_design *design,
                                          const mrac_reference_limiter_settings *reference_limiter,
                                          double *scratch, mrac_wires *wires) {
    double square, share;
    for (size_t i = 0; i < design->inputs; i++)
        wires->v[i] = -mrac_row_dot(reference_limiter->damping, i, wires->xr);
    if (design->period > 0) {
        share = mrac_share_at_next_tick(design, reference_limiter, wires, scratch, &square);
    } else {
        square = mrac_quadratic(reference_limiter->gauge, wires->xr);
        share = mrac_band_share(square, reference_limiter->inner, reference_limiter->width);
    }
    for (size_t i = 0; i < design->inputs; i++)
        wires->v[i] *= share;
    for (size_t j = 0; j < design->commands; j++)
        wires->r[j] = (1 - share) * wires->command[j];
    wires->limiter_level = mrac_band_level(square, reference_limiter->inner);
    return share;
}

/* u = (1 - mu) u0 + mu (Kx x + u_rec) */
static inline void mrac_recover(const mrac_design *design,
                                const mrac_state_limiter_settings *state_limiter, const double *rho,
                                mrac_wires *wires) {
    double softness = state_limiter->delta * mrac_quadratic(state_limiter->S, wires->x),
           mu = wires->mu;
    for (size_t i = 0; i < design->inputs; i++) {
        double s = mrac_row_dot(state_limiter->BtS, i, wires->x), v = rho[i] * s;
        double recovery =
            -state_limiter->kappa[i] * s - rho[i] * v / sqrt(v * v + softness * softness);
        wires->u[i] =
            (1 - mu) * wires->u0[i] + mu * (mrac_row_dot(design->Kx, i, wires->x) + recovery);
    }
}

/* Sets mu and r_fed, and passes u0 on. Returns the state's own level. */
static inline double mrac_find_recovery_share(const mrac_design *design,
                                              const mrac_state_limiter_settings *state_limiter,
                                              mrac_wires *wires) {
    double square = mrac_quadratic(state_limiter->gauge, wires->x);
    double level = mrac_band_level(square, state_limiter->inner);
    wires->mu = mrac_band_share(square, state_limiter->inner, state_limiter->width);
    if (state_limiter->follows_reference)
        wires->limiter_level = mrac_larger(level, wires->limiter_level);
    else
        wires->limiter_level = level;
    for (size_t j = 0; j < design->commands; j++)
        wires->r_fed[j] = (1 - wires->mu) * wires->r[j];
    for (size_t i = 0; i < design->inputs; i++)
        wires->u[i] = wires->u0[i];
    return level;
}

#endif
