#include "components/prediction.h"

#include "simd/kernels.h"

#include <math.h>

typedef struct {
    const mrac_design *design;
    double omega;
    size_t w, phi_f; /* their places in z */
    double *drift;   /* [states] scratch */
} filter;

static double size_of_w(void *context, size_t input, double peak, const double *x_size) {
    const filter *self = context;
    return fmax(peak, mrac_input_size(self->design, input, x_size, self->omega));
}

/* The size of Gamma^(1/2) Phi at which adaptation is as fast as the reference model. */
static double size_of_phi_f(void *context, size_t entry, double peak, const double *x_size) {
    (void)entry, (void)peak, (void)x_size;
    const mrac_design *design = ((const filter *)context)->design;
    double coupling = 0;
    for (size_t i = 0; i < design->inputs; i++)
        for (size_t j = 0; j < design->states; j++)
            coupling += MRAC_AT(design->BtP, i, j) * MRAC_AT(design->B, j, i);
    return design->reference_rate / sqrt(coupling);
}

static void *create(const mrac_setup *setup) {
    const mrac_design *design = setup->design;
    filter *self = MRAC_NEW(setup->scope, filter, 1);
    *self = (filter){design, setup->adaptation->spec.filter,
                     .drift = MRAC_NEW(setup->scope, double, design->states)};
    mrac_declare_state(
        setup, (mrac_state){"w", design->inputs, 1, .internal = true, .size = size_of_w}, &self->w);
    mrac_declare_state(
        setup,
        (mrac_state){"Phi_f", design->features, 1, .internal = true, .one_norm = true,
                     .weights = mrac_metric_power(setup->scope, setup->adaptation, 0.5, 1),
                     .decay = self->omega, .size = size_of_phi_f},
        &self->phi_f);
    return self;
}

static void start(void *context, uint64_t seed, const mrac_wires *wires, double *z) {
    (void)seed;
    const filter *self = context;
    for (size_t i = 0; i < self->design->inputs; i++)
        z[self->w + i] = self->omega * mrac_row_dot(self->design->B_pinv, i, wires->x);
}

static void output(void *context, const double *z, mrac_wires *wires) {
    const filter *self = context;
    wires->phi_f = z + self->phi_f;
    for (size_t i = 0; i < self->design->inputs; i++)
        wires->y_f[i] =
            self->omega * mrac_row_dot(self->design->B_pinv, i, wires->x) - z[self->w + i];
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    const filter *self = context;
    const mrac_design *design = self->design;
    for (size_t i = 0; i < design->states; i++)
        self->drift[i] = mrac_row_dot(design->Ar, i, wires->x) +
                         mrac_row_dot(design->Br, i, wires->r) - mrac_withheld(design, wires, i);
    for (size_t i = 0; i < design->inputs; i++)
        dz[self->w + i] =
            self->omega * (wires->y_f[i] + mrac_row_dot(design->B_pinv, i, self->drift) +
                           wires->u_applied[i] - wires->u_linear[i]);
    mrac_simd_kernels()->sum(self->omega, wires->phi, -self->omega, z + self->phi_f,
                             dz + self->phi_f, design->features);
}

const mrac_component_type mrac_prediction_filter = {
    .name = "prediction", .create = create, .start = start, .output = output, .rate = rate};
