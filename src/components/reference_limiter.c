#include "components/reference_limiter.h"

/* This many halvings find mu_r to within 1e-12. */
enum { HALVINGS = 40 };

/* A large command would carry a digital model across the band within one tick. So there mu_r is
 * the share that belongs to the next xr, which is  unlimited + mu_r change.  wires->v holds v for
 * mu_r = 1. Sets *square to the gauge of `unlimited`. */
static double share_at_next_tick(const mrac_design *design,
                                 const mrac_reference_limiter_settings *given,
                                 const mrac_wires *wires, double *scratch, double *square) {
    double *unlimited = scratch, *change = scratch + design->states, cross = 0, low = 0, high = 1;
    for (size_t i = 0; i < design->states; i++) {
        double commanded = mrac_row_dot(design->Br, i, wires->command);
        unlimited[i] =
            wires->xr[i] + design->period * (mrac_row_dot(design->Ar, i, wires->xr) + commanded);
        change[i] = design->period * (mrac_row_dot(design->B, i, wires->v) - commanded);
    }
    *square = mrac_quadratic(given->gauge, unlimited);
    if (*square <= given->inner * given->inner)
        return 0;
    for (size_t i = 0; i < design->states; i++)
        cross += unlimited[i] * mrac_row_dot(given->gauge, i, change);
    double curvature = mrac_quadratic(given->gauge, change);
    for (int k = 0; k < HALVINGS; k++) {
        double share = (low + high) / 2, next = *square + share * (2 * cross + share * curvature);
        if (mrac_band_share(next, given->inner, given->width) > share)
            low = share;
        else
            high = share;
    }
    return high;
}

/* Sets r, v and limiter_level, and returns mu_r. `scratch` has room for two states. */
static double limit(const mrac_design *design, const mrac_reference_limiter_settings *given,
                    double *scratch, mrac_wires *wires) {
    double square = mrac_quadratic(given->gauge, wires->xr);
    double share = mrac_band_share(square, given->inner, given->width);
    for (size_t i = 0; i < design->inputs; i++)
        wires->v[i] = -mrac_row_dot(given->damping, i, wires->xr);
    if (design->period > 0)
        share = share_at_next_tick(design, given, wires, scratch, &square);
    for (size_t i = 0; i < design->inputs; i++)
        wires->v[i] *= share;
    for (size_t j = 0; j < design->commands; j++)
        wires->r[j] = (1 - share) * wires->command[j];
    wires->limiter_level = mrac_band_level(square, given->inner);
    return share;
}

typedef struct {
    const mrac_design *design;
    const mrac_reference_limiter_settings *given;
    double *scratch;
    double share; /* mu_r at the latest evaluation */
    mrac_band_watch watch;
} limiter;

static void *create(const mrac_setup *setup) {
    limiter *self = MRAC_NEW(setup->scope, limiter, 1);
    *self = (limiter){setup->design, setup->settings,
                      MRAC_NEW(setup->scope, double, 2 * setup->design->states)};
    mrac_declare_stored(setup, (mrac_stored){"signals/mu_r", MRAC_EACH_SAMPLE, MRAC_SAVE_ALL,
                                             .values = &self->share});
    mrac_declare_band(setup, &self->watch);
    return self;
}

static void output(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    limiter *self = context;
    self->share = limit(self->design, self->given, self->scratch, wires);
    mrac_watch_band(&self->watch, wires->limiter_level);
}

const mrac_component_type mrac_reference_limiter = {
    .name = "reference limiter", .create = create, .output = output};

mrac_matrix mrac_damping_for_period(mrac_scope *scope, const mrac_design *design,
                                    mrac_matrix damping) {
    double rate = mrac_eigenvalue_bounds(scope, mrac_product(scope, damping, design->B)).radius;
    double most = 1 / design->period - design->reference_rate;
    return rate > most ? mrac_scaled(scope, fmax(most, 0) / rate, damping) : damping;
}
