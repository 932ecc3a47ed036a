/* Keeps the state in the ellipsoid:  u = (1 - mu) u0 + mu (Kx x + u_rec),  with u_rec as in
 * design/recovery.h. docs/limiter.md has the proof. */
#ifndef MRAC_COMPONENTS_STATE_LIMITER_H
#define MRAC_COMPONENTS_STATE_LIMITER_H

#include "components/band.h"
#include "scenario/expression.h"

typedef struct {
    mrac_matrix gauge;   /* mu follows sqrt(x' gauge x) */
    double inner, width; /* mu rises from 0 to 1 over [inner, inner + width] */
    mrac_matrix S, BtS;
    double delta;
    const double *kappa, *rho; /* [inputs] */
    bool follows_reference;    /* the reference limiter has set limiter_level before it */
    mrac_texts bound;          /* [inputs] in place of `rho` if it depends on x; otherwise empty */
    const mrac_symbols *symbols; /* the names in it */
} mrac_state_limiter_settings;

extern const mrac_component_type mrac_state_limiter;

#endif
