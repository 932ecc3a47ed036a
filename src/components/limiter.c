#include "components/limiter.h"

#include "design/ellipsoid.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    int type; /* mrac_limiter_type; -1 if absent */
    double band;
    mrac_texts bound;
    mrac_matrix effectiveness;
} limiter_spec;

static const char *const limiter_types[] = {"invariant", "radial", "none", NULL};

#define OWNER limiter_spec
const mrac_key mrac_limiter_keys[] = {
    {KEY_CHOICE(type, limiter_types),
     .help = "Where the limiter acts: on an invariant ellipsoid (the default with a domain), at "
             "the ball's edge, or nowhere."},
    {KEY_POSITIVE(band), .fallback = "0.1", .most = 1,
     .help = "The outer share of the ellipsoid over which mu rises from 0 to 1."},
    {KEY_EXPRESSIONS(bound), .fallback = "auto",
     .help = "The bound rho on the uncertainty: auto, or an expression in x per input."},
    {KEY_MATRIX(effectiveness), .sign = MRAC_POSITIVE,
     .help = "The range [low, high] of Lambda to design for (the plant's own)."},
    {0}};
#undef OWNER

/* The ellipsoid is designed for a recovery this many times as fast as the reference model's fastest
 * mode, and for this share of its slowest decay. More of either gives a larger control or a smaller
 * ellipsoid. */
static const double recovery_speed = 5, decay_share = 0.2;

/* In coordinates where the domain is the unit ball. */
static mrac_matrix design_ellipsoid(mrac_scope *scope, mrac_limiter_design *design, mrac_matrix Ar,
                                    mrac_matrix B, const mrac_design *nominal) {
    double *kappa0 = MRAC_NEW(scope, double, B.columns);
    mrac_matrix columns = mrac_transpose(scope, B);
    for (size_t i = 0; i < B.columns; i++) {
        double square = mrac_row_dot(columns, i, &MRAC_AT(columns, i, 0));
        kappa0[i] = square > 0 ? recovery_speed * nominal->reference_rate / square : 0;
    }
    design->kappa0 = kappa0;
    design->alpha0 = decay_share * nominal->reference_decay;
    mrac_matrix push = mrac_congruent(scope, B, mrac_diagonal(scope, kappa0, B.columns));
    mrac_matrix shifted =
        mrac_sum(scope, 1, Ar, design->alpha0 / 2, mrac_diagonal(scope, NULL, B.rows));
    return mrac_largest_ellipsoid(scope, shifted, mrac_scaled(scope, 2, push));
}

static void find_ellipsoid(mrac_scope *scope, mrac_limiter_design *design, const double *extent,
                           mrac_matrix B, const mrac_design *nominal) {
    size_t n = B.rows;
    mrac_matrix from_ball = mrac_diagonal(scope, extent, n);
    mrac_matrix to_ball = mrac_inverse(scope, from_ball, NULL), X = to_ball;
    if (to_ball.rows) {
        mrac_matrix Ar = mrac_product(scope, mrac_product(scope, to_ball, nominal->Ar), from_ball);
        X = design_ellipsoid(scope, design, Ar, mrac_product(scope, to_ball, B), nominal);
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
        if (!bound.uses && !(bound.constants[i] >= 0 && isfinite(bound.constants[i])))
            mrac_refuse(scope, "limiter.bound", "must be finite and not negative, but is %g",
                        bound.constants[i]);
}

mrac_limiter_design mrac_limiter_read(mrac_scope *scope, mrac_symbols *symbols,
                                      const mrac_domain *domain, const mrac_design *nominal) {
    limiter_spec spec;
    mrac_read_section(scope, symbols, "limiter", mrac_limiter_keys, &spec);
    mrac_limiter_design design = {spec.type < 0 ? MRAC_INVARIANT : (mrac_limiter_type)spec.type,
                                  spec.band};
    if (!domain->extent && design.type != MRAC_NO_LIMITER && mrac_node_find(scope->root, "limiter"))
        mrac_refuse(scope, "limiter",
                    "needs a domain to keep the state in; add domain: {radius: ...}");
    read_bound(scope, symbols, spec.bound, nominal->inputs, &design);
    if (spec.effectiveness.rows) {
        design.effectiveness = mrac_as_each(scope, spec.effectiveness, 2, "limiter.effectiveness");
        if (design.effectiveness[0] > design.effectiveness[1])
            mrac_refuse(scope, "limiter.effectiveness", "must be [low, high], in that order");
    }
    if (!domain->extent)
        design.type = MRAC_NO_LIMITER;
    if (design.type != MRAC_NO_LIMITER)
        find_ellipsoid(scope, &design, domain->extent, nominal->B, nominal);
    return design;
}

/* A visit to the band that is shallower than this share of its inner edge leaves mu near 0. */
static const double band_depth = 2e-4;

typedef struct {
    const mrac_design *nominal;
    const mrac_limiter *tuned; /* for this run */
    double level, edge;        /* limiter_level, and 1 while it nears that from below */
} limiter;

static void read_kappa(void *context, const double *z, double *out) {
    (void)z;
    const limiter *self = context;
    memcpy(out, self->tuned->kappa, self->nominal->inputs * sizeof *out);
}

static void read_rho(void *context, const double *z, double *out) {
    (void)z;
    const limiter *self = context;
    memcpy(out, self->tuned->rho, self->nominal->inputs * sizeof *out);
}

static void *create(const mrac_setup *setup) {
    size_t n = setup->design->states, inputs = setup->design->inputs;
    limiter *self = MRAC_NEW(setup->scope, limiter, 1);
    const mrac_limiter *tuned = setup->settings;
    const mrac_limiter_design *design = tuned->design;
    *self = (limiter){setup->design, tuned};
    const mrac_stored stored[] = {
        {"limiter/S", MRAC_ONCE, .axes = {{"state", n}, {"state_column", n}},
         .values = design->S.values},
        {"limiter/semi_axes", MRAC_ONCE, .axes = {{"axis", n}}, .values = design->semi_axes},
        {"limiter/band", MRAC_ONCE, .values = &design->band},
        {"limiter/alpha", MRAC_AT_RUN_START, .values = &tuned->alpha},
        {"limiter/delta", MRAC_AT_RUN_START, .values = &tuned->delta},
        {"limiter/kappa", MRAC_AT_RUN_START, .axes = {{"input", inputs}}, .read = read_kappa},
        {"limiter/bound", MRAC_AT_RUN_START,
         .axes = {{"input", design->constant_bound ? inputs : 0}}, .read = read_rho},
    };
    for (size_t i = 0; i < MRAC_LENGTH(stored); i++)
        mrac_declare_stored(setup, stored[i]);
    mrac_declare_threshold(setup,
                           (mrac_threshold){&self->level, 1, false, &self->edge, band_depth});
    return self;
}

/* u = (1 - mu) u0 + mu (Kx x + u_rec) */
static void recover(const limiter *self, mrac_wires *wires) {
    const mrac_limiter *tuned = self->tuned;
    double softness = tuned->delta * mrac_quadratic(tuned->design->S, wires->x), mu = wires->mu;
    if (tuned->bound.uses)
        mrac_evaluate(&tuned->bound, 0, wires->x, tuned->rho);
    for (size_t i = 0; i < self->nominal->inputs; i++) {
        double s = mrac_row_dot(tuned->BtS, i, wires->x), v = tuned->rho[i] * s;
        double recovery =
            -tuned->kappa[i] * s - tuned->rho[i] * v / sqrt(v * v + softness * softness);
        wires->u[i] = (1 - mu) * wires->u0[i] +
                      mu * (mrac_row_dot(self->nominal->Kx, i, wires->x) + recovery);
    }
}

static void output(void *context, const double *z, mrac_wires *wires) {
    (void)z;
    limiter *self = context;
    const mrac_limiter_design *design = self->tuned->design;
    double gauge = mrac_quadratic(design->gauge, wires->x), inner = 1 - design->band;
    double w = gauge <= inner * inner ? 0 : mrac_clamp((sqrt(gauge) - inner) / design->band, 0, 1);
    wires->mu = w * w * (3 - 2 * w);
    self->level = wires->limiter_level = gauge / mrac_larger(inner * inner, DBL_EPSILON);
    self->edge = self->level > 0.5 && self->level < 1 ? 1 : NAN;
    for (size_t j = 0; j < self->nominal->commands; j++)
        wires->r_fed[j] = (1 - wires->mu) * wires->r[j];
    for (size_t i = 0; i < self->nominal->inputs; i++)
        wires->u[i] = wires->u0[i];
    if (wires->mu > 0)
        recover(self, wires);
}

static const char *find_nonfinite(void *context, const double *z, const mrac_wires *wires) {
    (void)z;
    const limiter *self = context;
    return wires->mu > 0 && !mrac_all_finite(self->tuned->rho, self->nominal->inputs)
               ? "limiter.bound"
               : NULL;
}

const mrac_component_type mrac_state_limiter = {
    .name = "limiter", .create = create, .output = output, .find_nonfinite = find_nonfinite};
