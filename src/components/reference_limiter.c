#include "components/reference_limiter.h"

#include "components/portable/limiter.h"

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
    self->share = mrac_limit_reference(self->design, self->given, self->scratch, wires);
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
