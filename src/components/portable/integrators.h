/* The arithmetic of the controller's integrators. This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_INTEGRATORS_H
#define MRAC_COMPONENTS_PORTABLE_INTEGRATORS_H

#include "components/integrators.h"

#include <string.h>

#define MRAC_NOT_MEASURED SIZE_MAX

static inline void mrac_integrators_start(const mrac_integrators *integrators, double *integrals) {
    for (size_t k = 0; k < integrators->count; k++)
        integrals[k] = integrators->x0[integrators->states[k]];
}

/* Copies the measurement to y, with the integrators in their places. `known` receives each entry
 * of x that is measured or integrated. */
static inline void mrac_integrators_output(const mrac_design *design,
                                           const mrac_integrators *integrators,
                                           const double *measurement, const double *integrals,
                                           double *known, mrac_wires *wires) {
    memcpy(wires->y, measurement, design->measurements * sizeof *measurement);
    for (size_t i = 0; i < design->states; i++)
        if (integrators->measured_at[i] != MRAC_NOT_MEASURED)
            known[i] = wires->y[integrators->measured_at[i]];
    for (size_t k = 0; k < integrators->count; k++) {
        size_t i = integrators->states[k];
        known[i] = integrals[k];
        if (integrators->measured_at[i] != MRAC_NOT_MEASURED)
            wires->y[integrators->measured_at[i]] = known[i];
    }
}

/* Each integrator's rate is its row of A x + Bc r_fed. */
static inline void mrac_integrators_rate(const mrac_design *design,
                                         const mrac_integrators *integrators, const double *known,
                                         const mrac_wires *wires, double *rates) {
    for (size_t k = 0; k < integrators->count; k++)
        rates[k] = mrac_row_dot(design->A, integrators->states[k], known) +
                   mrac_row_dot(design->Bc, integrators->states[k], wires->r_fed);
}

#endif
