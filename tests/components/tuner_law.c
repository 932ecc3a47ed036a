/* A law that exists only in this test: a high-order tuner, with two states of its own, that also
 * counts its ticks.
 *
 *     dXi/dt = Gamma Phi e'P B        dTheta/dt = beta (Xi - Theta)(1 + mu |Phi|^2) */
#include <mrac/plugin.h>

typedef struct {
    double beta, mu, period;
} settings;

static const mrac_key keys[] = {MRAC_PARAMETER(settings, beta, 1, "The filter's speed."),
                                MRAC_PARAMETER(settings, mu, 1, "The normalisation."),
                                MRAC_PARAMETER(settings, period, 3, "The time between ticks."),
                                {0}};

typedef struct {
    const mrac_design *design;
    const settings *given;
    size_t xi, theta, ticks;
} law;

static void prepare(mrac_setup *setup) {
    if (setup->design->inputs != 1)
        mrac_component_refusal(setup, NULL, "the tuner is for one input");
}

static void *create(const mrac_setup *setup) {
    law *self = mrac_allocate(setup->scope, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (law){setup->design, setup->settings};
    size_t count = setup->design->features;
    mrac_declare_state(setup, (mrac_state){"Xi", count, 1, .one_norm = true}, &self->xi);
    mrac_declare_state(setup, (mrac_state){"Theta", count, 1, .one_norm = true}, &self->theta);
    mrac_declare_state(setup, (mrac_state){"ticks", 1, 1}, &self->ticks);
    mrac_declare_ticks(setup, self->given->period, false, "period");
    return self;
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void output(void *context, const double *z, mrac_wires *wires) {
    const law *self = context;
    wires->f_hat[0] = dot(z + self->theta, wires->phi, self->design->features);
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    const law *self = context;
    const mrac_design *design = self->design;
    double s = dot(design->BtP.values, wires->e, design->states);
    double speed =
        self->given->beta * (1 + self->given->mu * dot(wires->phi, wires->phi, design->features));
    for (size_t j = 0; j < design->features; j++) {
        dz[self->xi + j] = design->Gamma[j] * wires->phi[j] * s;
        dz[self->theta + j] = speed * (z[self->xi + j] - z[self->theta + j]);
    }
}

static bool update(void *context, double *z, const mrac_wires *wires) {
    (void)wires;
    z[((const law *)context)->ticks] += 1;
    return true;
}

static const mrac_component_type tuner = {.name = "tuner",
                                          .help = "A high-order tuner",
                                          .keys = keys,
                                          .settings_size = sizeof(settings),
                                          .prepare = prepare,
                                          .create = create,
                                          .output = output,
                                          .rate = rate,
                                          .update = update};

MRAC_EXPORT_LAW(tuner);
