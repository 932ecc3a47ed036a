/* The standard law, whose modifications can all be combined:
 *
 *     f_hat     = Theta' Phi
 *     dTheta/dt = Proj(Theta, z Gamma (Phi s' - (sigma + nu |s|) Theta - G))     s = B'P (e - eta)
 *
 * z is the dead zone's gate, eta is the hedge, and G comes from prediction errors. */
#ifndef MRAC_COMPONENTS_STANDARD_LAW_H
#define MRAC_COMPONENTS_STANDARD_LAW_H

#include "components/portable/standard_law.h"

typedef struct {
    double gain;
} mrac_composite_spec;

typedef struct {
    double gain, period, novelty;
    size_t size;
} mrac_concurrent_spec;

/* Once the law is prepared, an absent gain is 0, and `initial` is [features, inputs] or empty. */
typedef struct {
    double sigma, e_modification, dead_zone;
    bool hedge;
    mrac_composite_spec composite;
    mrac_concurrent_spec concurrent;
    mrac_matrix initial;
} mrac_standard_settings;

/* Its keys stand in `adaptation` itself. */
extern const mrac_key mrac_standard_keys[];
void mrac_standard_prepare(mrac_setup *setup);

mrac_standard_constants mrac_standard_constants_of(const mrac_standard_settings *given,
                                                   const mrac_design *design,
                                                   const mrac_adaptation *adaptation);

extern const mrac_component_type mrac_standard_law;

#endif
