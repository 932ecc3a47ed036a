#include "components/state_limiter.h"

/* u = (1 - mu) u0 + mu (Kx x + u_rec) */
static void recover(const mrac_design *design, const mrac_state_limiter_settings *given,
                    const double *rho, mrac_wires *wires) {
    double softness = given->delta * mrac_quadratic(given->S, wires->x), mu = wires->mu;
    for (size_t i = 0; i < design->inputs; i++) {
        double s = mrac_row_dot(given->BtS, i, wires->x), v = rho[i] * s;
        double recovery = -given->kappa[i] * s - rho[i] * v / sqrt(v * v + softness * softness);
        wires->u[i] =
            (1 - mu) * wires->u0[i] + mu * (mrac_row_dot(design->Kx, i, wires->x) + recovery);
    }
}

/* Sets mu and r_fed, and passes u0 on. Returns the state's own level. */
static double take_share(const mrac_design *design, const mrac_state_limiter_settings *given,
                         mrac_wires *wires) {
    double square = mrac_quadratic(given->gauge, wires->x);
    double level = mrac_band_level(square, given->inner);
    wires->mu = mrac_band_share(square, given->inner, given->width);
    wires->limiter_level = mrac_larger(level, given->follows_reference ? wires->limiter_level : 0);
    for (size_t j = 0; j < design->commands; j++)
        wires->r_fed[j] = (1 - wires->mu) * wires->r[j];
    for (size_t i = 0; i < design->inputs; i++)
        wires->u[i] = wires->u0[i];
    return level;
}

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
    mrac_watch_band(&self->watch, take_share(self->design, self->given, wires));
    if (wires->mu > 0) {
        mrac_evaluate(&self->bound, 0, wires->x, self->rho);
        recover(self->design, self->given, self->rho, wires);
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
