/* Keeps the state in the domain. docs/model.md has the proof. */
#ifndef MRAC_CONTROL_LIMITER_H
#define MRAC_CONTROL_LIMITER_H

#include "control/controller.h"

#include <math.h>

/* The ball |x/scale| <= radius. */
typedef struct {
    double radius;        /* NaN without a domain */
    const double *scale;  /* [states] */
    const double *extent; /* [states] radius times scale; NULL without a domain */
} mrac_domain;

mrac_domain mrac_domain_read(mrac_scope *scope, const mrac_domain_spec *spec, size_t states);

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

mrac_limiter_design mrac_limiter_read(mrac_scope *scope, const mrac_symbols *symbols,
                                      const mrac_limiter_spec *spec, const mrac_domain *domain,
                                      const mrac_plant *nominal, const mrac_reference *reference);

/* Tuned to one world. It belongs to one thread. */
typedef struct {
    const mrac_limiter_design *design;
    mrac_matrix BtS; /* [inputs, states] */
    double alpha, delta;
    double *kappa, *rho;    /* [inputs] */
    mrac_expressions bound; /* gives rho, unless it is auto */
    mrac_guarantee guarantee;
    const char *reason;
} mrac_limiter;

/* In certificate.c. `symbols` are the nominal ones, and `ideal` is K* for this world. */
mrac_limiter mrac_limiter_tune(mrac_scope *scope, const mrac_limiter_design *design,
                               const mrac_symbols *symbols, const mrac_world *world,
                               const mrac_survey *survey, mrac_matrix Kx, mrac_matrix ideal);

/* u_rec [inputs] */
void mrac_limiter_recover(const mrac_limiter *limiter, const double *x, double *recovery);

/* mu, given x' gauge x. */
static inline double mrac_limiter_share(const mrac_limiter_design *design, double gauge) {
    double inner = 1 - design->band;
    if (gauge <= inner * inner)
        return 0;
    double w = mrac_clamp((sqrt(gauge) - inner) / design->band, 0, 1);
    return w * w * (3 - 2 * w);
}

#endif
