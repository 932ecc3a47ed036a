/* Keeps the controller's reference model in the ellipsoid, so that the law is never asked for the
 * impossible:  r = (1 - mu_r) command,  v = -mu_r damping xr.  The model and u0 both receive v. */
#ifndef MRAC_COMPONENTS_REFERENCE_LIMITER_H
#define MRAC_COMPONENTS_REFERENCE_LIMITER_H

#include "components/band.h"

typedef struct {
    mrac_matrix gauge;   /* mu_r follows sqrt(xr' gauge xr) */
    double inner, width; /* mu_r rises from 0 to 1 over [inner, inner + width] */
    mrac_matrix damping; /* [inputs, states] */
} mrac_reference_limiter_settings;

extern const mrac_component_type mrac_reference_limiter;

/* The damping, lowered if one step of a digital controller would overshoot with it. */
mrac_matrix mrac_damping_for_period(mrac_scope *scope, const mrac_design *design,
                                    mrac_matrix damping);

#endif
