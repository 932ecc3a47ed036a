/* Keeps the state in the domain:  u = (1 - mu) u0 + mu (Kx x + u_rec).
 * docs/model.md has the proof. */
#ifndef MRAC_COMPONENTS_LIMITER_H
#define MRAC_COMPONENTS_LIMITER_H

#include "components/domain.h"
#include "scenario/expression.h"

typedef enum { MRAC_INVARIANT, MRAC_RADIAL, MRAC_NO_LIMITER } mrac_limiter_type;

/* What is fixed for all runs of a case. */
typedef struct {
    mrac_limiter_type type;
    double band;
    mrac_matrix S;               /* the ellipsoid is x' S x <= 1 */
    mrac_matrix whiten;          /* the inverse of S's Cholesky factor */
    mrac_matrix gauge;           /* mu follows sqrt(x' gauge x): S, or the ball's own matrix */
    const double *semi_axes;     /* [states] as shares of the radius, ascending */
    double alpha0;               /* the decay rate that S was designed for */
    const double *kappa0;        /* [inputs] */
    mrac_texts bound;            /* [inputs] rho; empty for auto */
    bool constant_bound;         /* rho does not depend on x */
    const double *effectiveness; /* low and high; NULL for the plant's own */
} mrac_limiter_design;

extern const mrac_key mrac_limiter_keys[];

mrac_limiter_design mrac_limiter_read(mrac_scope *scope, mrac_symbols *symbols,
                                      const mrac_domain *domain, const mrac_design *nominal);

/* Tuned to one environment. It belongs to one thread. */
typedef struct {
    const mrac_limiter_design *design;
    mrac_matrix BtS; /* [inputs, states] */
    double alpha, delta;
    double *kappa, *rho;    /* [inputs] */
    mrac_expressions bound; /* gives rho, unless it is auto */
    mrac_guarantee guarantee;
    const char *reason;
} mrac_limiter;

/* Its settings are a mrac_limiter. */
extern const mrac_component_type mrac_state_limiter;

#endif
