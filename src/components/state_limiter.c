#include "components/state_limiter.h"

#include "components/portable/limiter.h"

typedef struct {
    const mrac_design *design;
    const mrac_state_limiter_settings *given;
    mrac_expressions bound;
    double *rho; /* [inputs] at the latest evaluation */
    mrac_band_watch watch;
} limiter;

static void *create(const mrac_setup *setup) {
    const mrac_state_limiter_settings *given = setup->settings;
    limiter *self = MRAC_NEW(setup->scope, limiter, 1);
    *self = (limiter){setup->design, given,
                      .rho = mrac_copy_numbers(setup->scope, given->rho, setup->design->inputs)};
    if (given->bound.count)
        self->bound = mrac_compile(setup->scope, given->symbols, given->bound, MRAC_USES_STATE,
                                   "limiter.bound");
    mrac_declare_band(setup, &self->watch);
    return self;
}

static void output(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    limiter *self = context;
    mrac_watch_band(&self->watch, mrac_find_recovery_share(self->design, self->given, wires));
    if (wires->mu > 0) {
        mrac_evaluate(&self->bound, 0, wires->x, self->rho);
        mrac_recover(self->design, self->given, self->rho, wires);
    }
}

static const char *find_nonfinite(void *context, const double *z, const mrac_wires *wires) {
    (void)z;
    const limiter *self = context;
    return wires->mu > 0 && !mrac_all_finite(self->rho, self->design->inputs) ? "limiter.bound"
                                                                              : NULL;
}

const mrac_component_type mrac_state_limiter = {
    .name = "state limiter", .create = create, .output = output, .find_nonfinite = find_nonfinite};
