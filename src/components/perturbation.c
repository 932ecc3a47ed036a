#include "components/perturbation.h"

#include "components/delay.h"

#define OWNER mrac_perturbation
const mrac_key mrac_perturbation_keys[] = {
    {KEY_NON_NEGATIVE(delay), .fallback = "0", .help = "Added to each input's delay, in s."},
    {KEY_NUMBER(gain), .fallback = "1", .help = "Multiplies each input."},
    {0}};
#undef OWNER

mrac_perturbation mrac_perturbation_read(mrac_scope *scope, mrac_symbols *symbols, double period) {
    mrac_perturbation perturbation;
    mrac_read_section(scope, symbols, "perturbation", mrac_perturbation_keys, &perturbation);
    mrac_check_delay(scope, perturbation.delay, period, "perturbation.delay");
    return perturbation;
}

static void *create(const mrac_setup *setup) {
    return setup->settings;
}

static void output(void *context, const double *z, mrac_wires *wires) {
    (void)z, (void)wires;
    const mrac_gain_wiring *self = context;
    for (size_t i = 0; i < self->count; i++)
        self->out[i] = *self->gain * self->in[i];
}

const mrac_component_type mrac_gain = {.name = "gain", .create = create, .output = output};
