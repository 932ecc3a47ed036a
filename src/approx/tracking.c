/* From the sup error to a bound on the tracking error. docs/appendix.md derives it. Theta* comes
 * from Lawson's iteration: least squares, with each point's share multiplied by its error, which
 * tends to the least sup error. Any Theta* gives a valid bound, so the best is kept. */
#include "approx/tracking.h"

#include "approx/method.h"
#include "approx/squares.h"

enum { ROUNDS = 24, SEARCH_POINTS = 16384, SEARCH_STARTS = 32 };

/* Samples are this many radians of the reference model's fastest mode apart, up to this many. */
static const double sample_radians = 0.02, most_samples = 1e5;

/* A point is y [states] in the unit ball, and then the time, scaled to [-1, 1]. */
typedef struct {
    const mrac_loop_design *design;
    const mrac_environment *environment;
    const mrac_record *run;
    mrac_gains ideal;
    mrac_tracking *out;
    mrac_features features;
    const double *mu_r, *x_model; /* the run's samples; NULL if the reference is never limited */
    double sigma;
    double *gains;        /* [features] Gamma, with a stand-in where a block has no gain */
    mrac_matrix initial;  /* [inputs, features] Theta(0) */
    const double *change; /* [inputs, features] Theta* - Theta(0), for the present candidate */
    /* At the latest point. */
    double *x, *r, *disturbance, *padded_phi;
    double *phi;    /* [features] with zeros in the blocks that have no gain */
    double *wanted; /* [inputs] f with the gains' mismatch, less Theta(0)' Phi */
} bounding;

/* ---- What the weights leave uncancelled, anywhere in the domain and at any time ---- */

/* Some of the points visit each of the signals' pieces in turn, however short. */
static mrac_points points_in_time(mrac_scope *scope, const bounding *b, const char *name,
                                  size_t count) {
    size_t n = b->design->nominal.states;
    mrac_points points = mrac_points_new(scope, name, count, n, 1);
    double duration = b->design->clock.duration, start = 0;
    for (size_t k = 0; k < points.y.rows; k += 3) {
        double end = mrac_environment_piece_end(b->environment, start);
        double *time = &MRAC_AT(points.y, k, n);
        *time = (start + end + *time * (end - start)) / duration - 1;
        start = end < duration ? end : 0;
    }
    return points;
}

static void evaluate_signals(const mrac_signals *signals, double t, double *values, size_t count) {
    memset(values, 0, count * sizeof *values);
    mrac_signals_enter(signals, t);
    mrac_signals_add(signals, t, values);
}

/* Scales r, and adds the mismatch of the damping v. The limited model does not depend on the plant,
 * so both are functions of time alone. */
static void limit_reference(const bounding *b, double t) {
    const mrac_loop_design *design = b->design;
    size_t sample = (size_t)fmin(round(t / design->clock.sample), (double)design->clock.count - 1);
    const double *xr = b->x_model + sample * design->nominal.states;
    for (size_t j = 0; j < design->nominal.commands; j++)
        b->r[j] *= 1 - b->mu_r[sample];
    for (size_t i = 0; i < design->nominal.inputs; i++)
        b->wanted[i] -= b->mu_r[sample] * mrac_row_dot(design->limiter.certificate.damping, i, xr) *
                        (1 / design->nominal.effectiveness[i] - 1 / b->environment->least[i]);
}

static void visit(const bounding *b, const double *point) {
    const mrac_loop_design *design = b->design;
    const mrac_design *nominal = &design->nominal;
    const mrac_regressor *regressor = &design->regressor;
    double t = (point[nominal->states] + 1) / 2 * design->clock.duration;
    for (size_t i = 0; i < nominal->states; i++)
        b->x[i] = point[i] * design->domain.extent[i];
    evaluate_signals(&b->environment->command, t, b->r, nominal->commands);
    evaluate_signals(&b->environment->disturbance, t, b->disturbance, nominal->inputs);
    mrac_plant_term_evaluate(&b->environment->plant.f, t, b->x, b->wanted);
    if (b->mu_r)
        limit_reference(b, t);
    mrac_features_evaluate(&b->features, t, b->x, b->r, b->padded_phi);
    mrac_regressor_pack(regressor, b->padded_phi, b->phi, 1);
    for (size_t i = 0; i < nominal->inputs; i++) {
        double used = mrac_row_dot(nominal->Kx, i, b->x) + mrac_row_dot(nominal->Kr, i, b->r);
        double ideal = mrac_row_dot(b->ideal.Kx, i, b->x) + mrac_row_dot(b->ideal.Kr, i, b->r);
        b->wanted[i] += b->disturbance[i] + (used - ideal / b->environment->least[i]) -
                        mrac_row_dot(b->initial, i, b->phi);
    }
    for (size_t k = 0, j = 0; k < regressor->block_count; j += regressor->blocks[k++].count)
        if (!(design->adaptation.blocks[k].gain > 0))
            memset(b->phi + j, 0, regressor->blocks[k].count * sizeof(double));
}

/* |Lambda (f - Theta*' Phi)|. It is infinite where f or Phi is not finite. */
static double error_at(void *context, const double *point) {
    const bounding *b = context;
    size_t count = b->design->regressor.count;
    double square = 0;
    visit(b, point);
    for (size_t i = 0; i < b->design->nominal.inputs; i++) {
        double left = b->wanted[i] - mrac_dot(b->change + i * count, b->phi, count);
        square += pow(b->environment->least[i] * left, 2);
    }
    return isfinite(square) ? sqrt(square) : INFINITY;
}

/* At points that the choice of Theta* never saw, and along the simulated path. */
static double search_sup_error(mrac_scope *scope, bounding *b) {
    const mrac_loop_design *design = b->design;
    const double *path = mrac_record_values(b->run, "signals/x");
    size_t n = design->nominal.states;
    mrac_points points = points_in_time(scope, b, "search", SEARCH_POINTS);
    mrac_landscape landscape = {error_at, b, n, 1};
    double largest = mrac_highest(scope, &landscape, &points, NULL, SEARCH_STARTS);
    double *point = MRAC_NEW(scope, double, n + 1);
    for (size_t k = 0; k < design->clock.count; k++) {
        for (size_t i = 0; i < n; i++)
            point[i] = path[k * n + i] / design->domain.extent[i];
        point[n] = 2 * mrac_sample_time(&design->clock, k) / design->clock.duration - 1;
        largest = fmax(largest, error_at(b, point));
    }
    return largest;
}

/* ---- The choice of Theta* ---- */

/* Sets everything that follows from the candidate and its sup error. The bound is that on the error
 * against the controller's own model. Returns whether Theta* is within the inner radius. */
static bool conclude(const bounding *b, double sup_error) {
    const double *change = b->change, *lambda = b->environment->least;
    mrac_tracking *out = b->out;
    out->v0 = mrac_quadratic(b->design->nominal.P, mrac_record_values(b->run, "signals/e"));
    out->weight_norm = out->leak = 0;
    for (size_t i = 0; i < b->initial.rows; i++) {
        double square = 0;
        for (size_t j = 0; j < b->initial.columns; j++, change++) {
            out->v0 += lambda[i] * *change * *change / b->gains[j];
            square += pow(MRAC_AT(b->initial, i, j) + *change, 2);
        }
        out->weight_norm = fmax(out->weight_norm, sqrt(square));
        out->leak += b->sigma / 2 * lambda[i] * square;
    }
    out->sup_error = sup_error;
    out->a = out->coupling * sup_error / out->q;
    out->radius = out->a + sqrt(out->a * out->a + out->leak / out->q);
    out->bound = out->a + sqrt(out->a * out->a + (out->v0 / out->duration + out->leak) / out->q);
    return out->weight_norm <= b->design->adaptation.inner_radius;
}

/* Multiplies each point's share by its error, and returns the largest error. */
static double reweigh(bounding *b, const mrac_points *points, double *shares) {
    double largest = 0, total = 0;
    for (size_t k = 0; k < points->y.rows; k++) {
        double error = error_at(b, mrac_point(points, k));
        largest = fmax(largest, error);
        total += shares[k] *= error;
    }
    for (size_t k = 0; k < points->y.rows && total > 0; k++)
        shares[k] = shares[k] / total + 1e-3 / (double)points->y.rows;
    return largest;
}

/* The bound is stationary where (V0/T + leak)/q has the weight a/bound beside a^2. `sizes` is that
 * penalty for a weight of 1. */
static mrac_squares new_problem(mrac_scope *scope, const bounding *b) {
    size_t inputs = b->initial.rows;
    mrac_squares problem = mrac_squares_new(scope, b->initial.columns, inputs);
    double lambda = mrac_absolute_sum(b->environment->least, inputs) / (double)inputs;
    for (size_t j = 0; j < problem.unknowns; j++) {
        double cost = 1 / (b->gains[j] * b->out->duration) + b->sigma / 2;
        problem.sizes[j] = sqrt(b->out->q * cost / lambda) / b->out->coupling;
    }
    return problem;
}

/* Raises the penalty's level until Theta* is within the projection's inner radius, if it can. */
static bool solve_within(bounding *b, mrac_squares *problem, double *level) {
    for (int attempt = 1; attempt <= 40; attempt++) {
        b->change = mrac_squares_solve(problem, *level, 0);
        if (conclude(b, 0))
            return true;
        *level *= 1 + 0.1 * attempt;
    }
    return false;
}

/* Leaves the best candidate in place. The first is Theta(0). */
static void choose_weights(mrac_scope *scope, bounding *b) {
    mrac_squares problem = new_problem(scope, b);
    mrac_points points = points_in_time(scope, b, "ideal", mrac_points_to_fit(problem.unknowns));
    size_t count = problem.outputs * problem.unknowns;
    double *best = MRAC_NEW(scope, double, count), *shares = MRAC_NEW(scope, double, points.y.rows);
    double least = INFINITY, level = 0;
    for (size_t k = 0; k < points.y.rows; k++)
        shares[k] = 1;
    b->change = problem.solution;
    for (int round = 0; round <= ROUNDS; round++) {
        if (conclude(b, reweigh(b, &points, shares)) && b->out->bound < least) {
            least = b->out->bound;
            memcpy(best, b->change, count * sizeof *best);
        }
        if (round == ROUNDS || !isnormal(b->out->a))
            break;
        mrac_squares_begin(&problem);
        for (size_t k = 0; k < points.y.rows; k++) {
            visit(b, mrac_point(&points, k));
            mrac_squares_add(&problem, sqrt(shares[k]), b->phi, b->wanted);
        }
        level = fmax(sqrt(b->out->a / b->out->bound), 0.8 * level);
        if (!solve_within(b, &problem, &level))
            break;
    }
    b->change = best;
}

/* ---- The bound ---- */

static void prepare(mrac_scope *scope, bounding *b, uint64_t seed) {
    const mrac_design *nominal = &b->design->nominal;
    const mrac_regressor *regressor = &b->design->regressor;
    const mrac_standard_settings *law = b->design->law.settings;
    MRAC_NEW_ARRAYS(scope, regressor->padded, &b->gains, &b->padded_phi, &b->phi);
    MRAC_NEW_ARRAYS(scope, nominal->states + nominal->inputs + nominal->commands, &b->x, &b->r,
                    &b->disturbance, &b->wanted);
    mrac_regressor_pack(regressor, mrac_metric_power(scope, &b->design->adaptation, 1, 1), b->gains,
                        1);
    b->sigma = law->sigma;
    b->initial = law->initial.rows ? mrac_transpose(scope, law->initial)
                                   : mrac_zeros(scope, nominal->inputs, regressor->count);
    if (*mrac_record_values(b->run, "metrics/limiter_time") > 0) {
        b->mu_r = mrac_record_values(b->run, "signals/mu_r");
        b->x_model = mrac_record_values(b->run, "signals/x_model");
    }
    b->features = mrac_features_new(scope, regressor);
    mrac_features_draw(&b->features, seed);
    mrac_signals_draw(&b->environment->command, seed);
    mrac_signals_draw(&b->environment->disturbance, seed);
}

/* The rms distance between the controller's model and the ideal one, by the trapezoid rule. */
static double model_gap(const bounding *b) {
    const double *ideal = mrac_record_values(b->run, "signals/x_ref");
    const mrac_clock *clock = &b->design->clock;
    size_t n = b->design->nominal.states;
    double integral = 0, last = 0;
    for (size_t k = 1; k < clock->count; k++) {
        double square = mrac_squared_distance(b->x_model + k * n, ideal + k * n, n);
        double step = mrac_sample_time(clock, k) - mrac_sample_time(clock, k - 1);
        integral += (last + square) / 2 * step;
        last = square;
    }
    return sqrt(integral / clock->duration);
}

static void find_bound(mrac_scope *scope, bounding *b, uint64_t seed) {
    mrac_tracking *out = b->out;
    prepare(scope, b, seed);
    choose_weights(scope, b);
    mrac_assume(out, conclude(b, search_sup_error(scope, b)),
                "no Theta* was found within the projection's inner radius, as Theta(0) is outside");
    out->model_gap = b->mu_r ? model_gap(b) : 0;
    out->bound = out->model_gain * out->bound + out->model_gap;
    mrac_assume(out, isfinite(out->bound), "f or a feature is not finite all over the domain");
}

/* The factor by which reference.feedback can enlarge the error. */
static double model_gain(mrac_scope *scope, mrac_matrix Ar, mrac_matrix L) {
    mrac_matrix P = mrac_lyapunov(scope, Ar, mrac_diagonal(scope, NULL, Ar.rows));
    return 1 + 2 * mrac_spectral_norm(scope, mrac_product(scope, P, L));
}

void mrac_bound_tracking(mrac_scope *scope, const mrac_loop_model *model, mrac_tracking *out) {
    const mrac_loop_design *design = &model->design;
    const mrac_design *nominal = &design->nominal;
    uint64_t seed = model->base.info.seed;
    scope->root = model->base.scope.root;
    if (design->regressor.count > MRAC_MAX_FIT_FEATURES)
        mrac_refuse(scope, "features", "gives %zu features; the bound takes at most %d",
                    design->regressor.count, MRAC_MAX_FIT_FEATURES);
    if (mrac_has_own_error(design) || design->baseline || design->adaptation.spec.authority.rows)
        mrac_refuse(scope, "reference",
                    "the bound covers only a linear reference model with e = x - xr, and with no "
                    "baseline or adaptation.authority");
    const mrac_record *run = mrac_inner_run(scope, mrac_inner_runner(scope, &model->base), seed);
    mrac_environment drawn = mrac_design_environment(scope, design, mrac_symbols_new(scope, &seed));
    mrac_gains ideal =
        mrac_ideal_gains(scope, drawn.plant.A, drawn.plant.B, drawn.plant.Bc, nominal);
    mrac_matrix L = design->reference.L;
    *out = (mrac_tracking){.rms_error = *mrac_record_values(run, "metrics/rms_error"),
                           .q = mrac_eigenvalues(scope, nominal->Q)[0],
                           .coupling = mrac_spectral_norm(scope, nominal->BtP),
                           .duration = design->clock.duration,
                           .model_gain = L.rows ? model_gain(scope, nominal->Ar, L) : 1};
    mrac_check_assumptions(scope, design, &drawn, &ideal, run, out);
    if (out->broken_count == 0)
        find_bound(scope, &(bounding){design, &drawn, run, ideal, out}, seed);
    if (out->broken_count > 0)
        out->bound = out->sup_error = out->a = out->v0 = out->weight_norm = out->leak =
            out->radius = out->model_gap = NAN;
}

double mrac_sample_for_bound(const mrac_loop_model *model) {
    const mrac_clock *clock = &model->design.clock;
    return fmin(clock->sample, fmax(sample_radians / model->design.nominal.reference_rate,
                                    clock->duration / most_samples));
}
