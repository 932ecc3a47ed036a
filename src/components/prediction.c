#include "components/prediction.h"

#include "components/portable/prediction.h"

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

/* At least the size of Gamma^(1/2) Phi at which adaptation is as fast as the reference model. */
static double size_of_phi_f(void *context, size_t entry, double peak, const double *x_size) {
    (void)entry, (void)x_size;
    const mrac_design *design = ((const filter *)context)->design;
    double coupling = 0;
    for (size_t i = 0; i < design->inputs; i++)
        for (size_t j = 0; j < design->states; j++)
            coupling += MRAC_AT(design->BtP, i, j) * MRAC_AT(design->B, j, i);
    return fmax(peak, design->reference_rate / sqrt(coupling));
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
    mrac_prediction_start(self->design, self->omega, wires, z + self->w);
}

static void output(void *context, const double *z, mrac_wires *wires) {
    const filter *self = context;
    mrac_prediction_output(self->design, self->omega, z + self->w, z + self->phi_f, wires);
}

static void rate(void *context, const double *z, mrac_wires *wires, double *dz) {
    (void)z;
    const filter *self = context;
    mrac_prediction_rate(self->design, self->omega, wires, self->drift, dz + self->w,
                         dz + self->phi_f);
}

const mrac_component_type mrac_prediction_filter = {
    .name = "prediction", .create = create, .start = start, .output = output, .rate = rate};
