#include "control/limiter.h"

#include "control/ellipsoid.h"
#include "scenario/reader.h"

#include <strings.h>

mrac_domain mrac_domain_read(mrac_scope *scope, const mrac_domain_spec *spec, size_t states) {
    mrac_matrix scale = {states, 1, mrac_as_each(scope, spec->scale, states, "domain.scale")};
    mrac_domain domain = {spec->radius, scale.values};
    if (!isnan(spec->radius))
        domain.extent = mrac_scaled(scope, spec->radius, scale).values;
    return domain;
}

/* In coordinates where the domain is the unit ball. */
static mrac_matrix design_ellipsoid(mrac_scope *scope, mrac_limiter_design *design, mrac_matrix Ar,
                                    mrac_matrix B, const mrac_reference *reference) {
    double *kappa0 = MRAC_NEW(scope, double, B.columns);
    mrac_matrix columns = mrac_transpose(scope, B);
    for (size_t i = 0; i < B.columns; i++) {
        double square = mrac_row_dot(columns, i, &MRAC_AT(columns, i, 0));
        kappa0[i] = square > 0 ? 5 * reference->rate / square : 0;
    }
    design->kappa0 = kappa0;
    design->alpha0 = 0.2 * reference->decay;
    mrac_matrix push = mrac_congruent(scope, B, mrac_diagonal(scope, kappa0, B.columns));
    mrac_matrix shifted =
        mrac_sum(scope, 1, Ar, design->alpha0 / 2, mrac_diagonal(scope, NULL, B.rows));
    return mrac_largest_ellipsoid(scope, shifted, mrac_scaled(scope, 2, push));
}

static void find_ellipsoid(mrac_scope *scope, mrac_limiter_design *design, const double *extent,
                           mrac_matrix B, const mrac_reference *reference) {
    size_t n = B.rows;
    mrac_matrix from_ball = mrac_diagonal(scope, extent, n);
    mrac_matrix to_ball = mrac_inverse(scope, from_ball, NULL), X = to_ball;
    if (to_ball.rows) {
        mrac_matrix Ar = mrac_product(scope, mrac_product(scope, to_ball, reference->A), from_ball);
        X = design_ellipsoid(scope, design, Ar, mrac_product(scope, to_ball, B), reference);
    }
    mrac_matrix inverse = X.rows ? mrac_inverse(scope, X, NULL) : X;
    if (inverse.rows) {
        mrac_matrix twice = mrac_plus_transpose(scope, mrac_congruent(scope, to_ball, inverse));
        design->S = mrac_scaled(scope, 0.5, twice);
        design->whiten = mrac_whitening(scope, design->S);
    }
    if (!design->whiten.rows)
        mrac_refuse(scope, "domain",
                    "no invariant ellipsoid could be computed; give domain.scale the size of each "
                    "state, or set limiter.type to none");
    design->gauge = design->type == MRAC_RADIAL ? mrac_product(scope, to_ball, to_ball) : design->S;
    double *semi_axes = mrac_eigenvalues(scope, X);
    for (size_t i = 0; i < n; i++)
        semi_axes[i] = sqrt(fmax(semi_axes[i], 0));
    design->semi_axes = semi_axes;
}

static void read_bound(mrac_scope *scope, const mrac_symbols *symbols, mrac_texts given,
                       size_t inputs, mrac_limiter_design *design) {
    design->constant_bound = true;
    if (given.count == 1 && strcasecmp(given.items[0], "auto") == 0)
        return;
    design->bound = mrac_as_expressions(scope, given, inputs, true, "limiter.bound");
    mrac_expressions bound =
        mrac_compile(scope, symbols, design->bound, MRAC_USES_STATE, "limiter.bound");
    design->constant_bound = !bound.uses;
    for (size_t i = 0; i < bound.count; i++)
        if (!bound.parsers[i] && !(bound.constants[i] >= 0 && isfinite(bound.constants[i])))
            mrac_refuse(scope, "limiter.bound", "must be finite and not negative, but is %g",
                        bound.constants[i]);
}

mrac_limiter_design mrac_limiter_read(mrac_scope *scope, const mrac_symbols *symbols,
                                      const mrac_limiter_spec *spec, const mrac_domain *domain,
                                      const mrac_plant *nominal, const mrac_reference *reference) {
    mrac_limiter_design design = {spec->type < 0 ? MRAC_INVARIANT : (mrac_limiter_type)spec->type,
                                  spec->band};
    if (!domain->extent && design.type != MRAC_NO_LIMITER && mrac_node_find(scope->root, "limiter"))
        mrac_refuse(scope, "limiter",
                    "needs a domain to keep the state in; add domain: {radius: ...}");
    read_bound(scope, symbols, spec->bound, nominal->inputs, &design);
    if (spec->effectiveness.rows) {
        design.effectiveness = mrac_as_each(scope, spec->effectiveness, 2, "limiter.effectiveness");
        if (design.effectiveness[0] > design.effectiveness[1])
            mrac_refuse(scope, "limiter.effectiveness", "must be [low, high], in that order");
    }
    if (!domain->extent)
        design.type = MRAC_NO_LIMITER;
    if (design.type != MRAC_NO_LIMITER)
        find_ellipsoid(scope, &design, domain->extent, nominal->B, reference);
    return design;
}

void mrac_limiter_recover(const mrac_limiter *limiter, const double *x, double *recovery) {
    double softness = limiter->delta * mrac_quadratic(limiter->design->S, x);
    if (limiter->bound.uses)
        mrac_evaluate(&limiter->bound, 0, x, limiter->rho);
    for (size_t i = 0; i < limiter->BtS.rows; i++) {
        double s = mrac_row_dot(limiter->BtS, i, x), v = limiter->rho[i] * s;
        recovery[i] =
            -limiter->kappa[i] * s - limiter->rho[i] * v / sqrt(v * v + softness * softness);
    }
}
