#include "loop/guarantee.h"

#include "design/search.h"

#include <math.h>

/* A search may miss the true maximum, so rho is this much above what it finds. */
static const double bound_margin = 1.25;

typedef struct {
    mrac_limiter *limiter;
    const mrac_environment *environment;
    const mrac_survey *survey;
    mrac_matrix Kx, ideal;
    double *low, *high; /* [inputs] the range of Lambda designed for */
    double *f;          /* [inputs] scratch */
} tuner;

/* The largest alpha with A*'S + S A* - 2 S B diag(kappa0) B'S <= -alpha S. */
static double certified_decay(mrac_scope *scope, const tuner *in) {
    const mrac_limiter_design *design = in->limiter->design;
    const mrac_plant *plant = &in->environment->plant;
    mrac_matrix damping =
        mrac_product(scope, mrac_diagonal(scope, design->kappa0, plant->inputs), in->limiter->BtS);
    mrac_matrix closed =
        mrac_sum(scope, 1, plant->A, 1,
                 mrac_product(scope, plant->B, mrac_sum(scope, 1, in->ideal, -1, damping)));
    mrac_matrix growth = mrac_plus_transpose(scope, mrac_product(scope, design->S, closed));
    return -mrac_eigenvalues(scope,
                             mrac_congruent(scope, design->whiten, growth))[plant->states - 1];
}

/* |g| - rho, at the worst of Lambda and of the disturbances. g is monotonic in each. */
static void excess(void *context, double t, const double *x, double *values) {
    const tuner *in = context;
    mrac_plant_term_evaluate(&in->environment->plant.f, t, x, in->f);
    if (in->limiter->bound.count)
        mrac_evaluate(&in->limiter->bound, t, x, in->limiter->rho);
    for (size_t i = 0; i < in->Kx.rows; i++) {
        double common = in->f[i] + mrac_row_dot(in->Kx, i, x),
               ideal = mrac_row_dot(in->ideal, i, x);
        double weak = common - ideal / in->low[i], strong = common - ideal / in->high[i];
        values[i] = fmax(fmax(weak, strong) + in->survey->high[i],
                         -fmin(weak, strong) - in->survey->low[i]) -
                    fabs(in->limiter->rho[i]);
    }
}

/* Returns why rho is not a valid bound, or NULL. */
static const char *find_bound(mrac_scope *scope, tuner *in) {
    const mrac_plant *plant = &in->environment->plant;
    double growth = sqrt(fmax(1, mrac_quadratic(in->limiter->design->S, plant->x0)));
    mrac_matrix shape = mrac_transpose(scope, in->limiter->design->whiten);
    bool of_time =
        plant->f.function ? plant->time_varying : plant->f.expressions.uses & MRAC_USES_TIME;
    mrac_search search = {mrac_scaled(scope, growth, shape),
                          of_time ? in->environment->clock : NULL, plant->inputs, excess, in};
    bool finite;
    const double *largest = mrac_search_maxima(scope, &search, &finite);
    const char *fault =
        finite ? NULL : "f or limiter.bound is not finite everywhere on the ellipsoid";
    for (size_t i = 0; i < plant->inputs; i++)
        if (!in->limiter->bound.count)
            in->limiter->rho[i] = bound_margin * fmax(largest[i], 0);
        else if (largest[i] > 1e-9 * (fabs(in->limiter->rho[i]) +
                                      mrac_matrix_norm(in->Kx) * mrac_matrix_norm(shape)))
            fault =
                mrac_format(scope, "limiter.bound for input %zu is too small, by as much as %.3g",
                            i + 1, largest[i]);
    return fault;
}

static const char *failed_assumption(mrac_scope *scope, const tuner *in) {
    const mrac_environment *environment = in->environment;
    const mrac_plant *plant = &environment->plant;
    if (!(in->limiter->alpha > 0))
        return "the certificate fails: this plant is too far from the one that the ellipsoid was "
               "designed for";
    if (mrac_quadratic(in->limiter->design->S, plant->x0) > 1)
        return "x0 is outside the ellipsoid";
    const char *broken = *mrac_broken_assumptions(scope, environment);
    if (broken)
        return broken;
    for (size_t i = 0; i < plant->inputs; i++)
        if (environment->least[i] < in->low[i] || environment->greatest[i] > in->high[i])
            return "the plant's effectiveness leaves the range in limiter.effectiveness";
    return NULL;
}

static void judge(mrac_scope *scope, const tuner *in, const char *bound_fault) {
    mrac_limiter *limiter = in->limiter;
    const char *fault = failed_assumption(scope, in);
    if (limiter->design->type == MRAC_RADIAL) {
        limiter->reason =
            "limiter.type is radial, which brings the state back only after it has left";
    } else if (fault || bound_fault) {
        limiter->guarantee = MRAC_GUARANTEE_VOID;
        limiter->reason = fault ? fault : bound_fault;
    } else if (limiter->bound.count) {
        limiter->guarantee = MRAC_GUARANTEE_HOLDS;
        limiter->reason = "given that limiter.bound is a true bound; a search found no exception";
    } else {
        limiter->guarantee = MRAC_GUARANTEE_ESTIMATED;
        limiter->reason = "the bound on the uncertainty comes from a search, not a proof";
    }
}

static void choose_gains(mrac_scope *scope, tuner *in) {
    mrac_limiter *limiter = in->limiter;
    const double *range = limiter->design->effectiveness;
    double total = 0;
    for (size_t i = 0; i < in->Kx.rows; i++) {
        in->low[i] = range ? range[0] : in->environment->least[i];
        in->high[i] = range ? range[1] : in->environment->greatest[i];
        limiter->kappa[i] = limiter->design->kappa0[i] / in->low[i];
        total += in->high[i];
    }
    limiter->alpha = certified_decay(scope, in);
    limiter->delta = (limiter->alpha > 0 ? limiter->alpha : limiter->design->alpha0) / total;
}

mrac_limiter mrac_limiter_tune(mrac_scope *scope, const mrac_loop_design *loop,
                               const mrac_environment *environment, const mrac_survey *survey,
                               mrac_matrix ideal) {
    const mrac_limiter_design *design = &loop->limiter;
    mrac_matrix Kx = loop->nominal.Kx;
    mrac_limiter limiter = {design, .reason = "there is no limiter"};
    if (design->type == MRAC_NO_LIMITER)
        return limiter;
    tuner in = {&limiter, environment, survey, Kx, ideal};
    double **arrays[] = {&limiter.kappa, &limiter.rho, &in.low, &in.high, &in.f};
    for (size_t i = 0; i < MRAC_LENGTH(arrays); i++)
        *arrays[i] = mrac_zeros(scope, Kx.rows, 1).values;
    limiter.BtS = mrac_product(scope, mrac_transpose(scope, environment->plant.B), design->S);
    limiter.bound =
        mrac_compile(scope, loop->symbols, design->bound, MRAC_USES_STATE, "limiter.bound");
    choose_gains(scope, &in);
    judge(scope, &in, find_bound(scope, &in));
    return limiter;
}
