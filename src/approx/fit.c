/* The scenario's own features, drawn as the closed loop draws them, with weights by regularised
 * least squares. */
#include "approx/squares.h"
#include "approx/theorems.h"
#include "controller/adaptation.h"

/* Points on the surface count for little. They are there so that a feature that barely reaches into
 * the ball does not get a huge weight. */
#define SURFACE_WEIGHT 0.1

typedef struct {
    mrac_approx_runner *runner;
    double *phi, *packed; /* [padded] and [count] */
    double *r;            /* [commands] zeros */
    mrac_matrix theta;    /* [outputs, count] */
} fit;

/* Theorem 3 speaks of a uniform draw on Theta_lambda, and of the target less an affine shift. */
static void check_bounded(mrac_scope *scope, const mrac_approx *approx) {
    const mrac_network_settings *network = approx->regressor.network;
    if (approx->spec.within_projection)
        mrac_refuse(scope, "approx.bounded", "does not combine with within_projection; give one");
    if (approx->spec.regularisation > 0)
        mrac_refuse(scope, "approx.bounded",
                    "does not combine with regularisation, which can cost more error than "
                    "Theorem 3 allows; give one");
    if (!network)
        mrac_refuse(scope, "approx.bounded", "needs features.network; give it a width");
    if (network->sampling != MRAC_BOX || network->sigma->periodic ||
        network->seen.count != network->states)
        mrac_refuse(scope, "approx.bounded",
                    "Theorem 3 needs a network that sees every state and is drawn from a box, "
                    "which cos is not");
    if (!approx->base.width && !(mrac_node_find(approx->root, "features.bias") &&
                                 mrac_node_find(approx->root, "features.state")))
        mrac_refuse(scope, "approx.bounded",
                    "Theorem 3 leaves out an affine shift; add --set 'features.bias={}' --set "
                    "'features.state={}' to fit it");
}

/* The network is read again, to be drawn with the theory's lambda. */
static void prepare_bounded(mrac_scope *scope, mrac_approx *approx) {
    check_bounded(scope, approx);
    mrac_find_theory(scope, approx);
    if (mrac_largest_magnitude(approx->theory->sides, approx->target.dimension + 1) > 1)
        mrac_refuse(scope, "approx.base",
                    "its weights and biases must lie in [-1, 1], the box that the network is "
                    "drawn from; raise features.network.sharpness and divide them by it");
    mrac_node_put(scope, approx->root, MRAC_NETWORK ".mollification",
                  mrac_scalar_new(scope, mrac_format(scope, "%.17g", approx->theory->lambda)));
    approx->regressor = mrac_regressor_read(scope, approx->symbols, approx->catalog,
                                            approx->target.commands, approx->target.extent);
    mrac_add_metric(approx, "max_coefficient");
}

static void prepare(mrac_scope *scope, mrac_approx *approx) {
    const mrac_approx_spec *spec = &approx->spec;
    mrac_projection projection = mrac_adaptation_spec_read(scope, approx->symbols).projection;
    if (spec->within_projection && isinf(projection.bound))
        mrac_refuse(scope, "approx.within_projection", "needs adaptation.projection.bound");
    approx->samples = mrac_target_sample(scope, approx, "approx.points", spec->points);
    approx->radius =
        spec->within_projection ? projection.bound / sqrt(1 + projection.margin) : INFINITY;
    if (spec->bounded)
        prepare_bounded(scope, approx);
    if (!isinf(projection.bound))
        mrac_add_theory(approx, "projection_bound", projection.bound);
}

static const double *features_at(const fit *self, const double *y) {
    const mrac_target *target = &self->runner->target;
    mrac_features_evaluate(&self->runner->features, target->time, mrac_target_state(target, y),
                           self->r, self->phi);
    mrac_regressor_pack(self->runner->features.regressor, self->phi, self->packed, 1);
    return self->packed;
}

/* A random block's features share one size, so that one that is nearly dead is not magnified. */
static void find_sizes(const fit *self, const mrac_points *points, double *sizes) {
    const mrac_regressor *regressor = self->runner->features.regressor;
    for (size_t k = 0; k < points->inner; k++) {
        const double *phi = features_at(self, mrac_point(points, k));
        for (size_t j = 0; j < regressor->count; j++)
            sizes[j] += phi[j] * phi[j];
    }
    for (size_t b = 0; b < regressor->block_count; sizes += regressor->blocks[b++].count) {
        const mrac_block *block = &regressor->blocks[b];
        double mean = mrac_absolute_sum(sizes, block->count) / (double)block->count;
        if (!isfinite(mean))
            mrac_refuse(&self->runner->runner.scope, block->setup.path,
                        "is not finite everywhere in the domain");
        for (size_t j = 0; j < block->count; j++) {
            double square = block->type->draw ? mean : sizes[j];
            sizes[j] = square > 0 ? sqrt(square / (double)points->inner) : 1;
        }
    }
}

static mrac_squares pose(mrac_scope *scope, const fit *self, const mrac_target_table *samples) {
    mrac_squares problem = mrac_squares_new(scope, self->theta.columns, self->theta.rows);
    find_sizes(self, &samples->points, problem.sizes);
    mrac_squares_begin(&problem);
    for (size_t k = 0; k < samples->f.rows; k++) {
        double weight = k < samples->points.inner ? 1 : SURFACE_WEIGHT;
        mrac_squares_add(&problem, weight / sqrt((double)samples->points.inner),
                         features_at(self, mrac_point(&samples->points, k)),
                         &MRAC_AT(samples->f, k, 0));
    }
    return problem;
}

static void approximant(const void *context, const double *y, double *values) {
    const fit *self = context;
    const double *phi = features_at(self, y);
    for (size_t i = 0; i < self->theta.rows; i++)
        values[i] = mrac_row_dot(self->theta, i, phi);
}

/* The coefficients are the network's weights times its scale, or all the weights without one. */
typedef struct {
    size_t first, count;
    double scale;
} span;

static span coefficients(const mrac_regressor *regressor) {
    if (!regressor->network)
        return (span){0, regressor->count, 1};
    span network = {0, regressor->network->width, regressor->network->scale};
    for (const mrac_block *block = regressor->blocks; block->type != &mrac_network_block; block++)
        network.first += block->count;
    return network;
}

static void report(mrac_approx_runner *runner, mrac_matrix theta, span c) {
    const mrac_record *record = &runner->runner.record;
    double sum = 0, norm = 0, *stored = mrac_record_values(record, "theta");
    for (size_t i = 0; i < theta.rows; i++) {
        sum += c.scale * mrac_absolute_sum(&MRAC_AT(theta, i, c.first), c.count);
        norm = fmax(norm, mrac_length(&MRAC_AT(theta, i, 0), theta.columns));
        for (size_t j = 0; stored && j < theta.columns; j++)
            stored[j * theta.rows + i] = MRAC_AT(theta, i, j);
    }
    *mrac_approx_metric(runner, "coefficient_sum") = sum;
    *mrac_approx_metric(runner, "weight_norm") = norm;
    if (stored && runner->features.network)
        mrac_network_export(runner->features.network, mrac_record_values(record, "network/weights"),
                            mrac_record_values(record, "network/biases"));
}

static void run(mrac_scope *scope, mrac_approx_runner *runner, uint64_t seed) {
    const mrac_approx *approx = runner->approx;
    fit self = {runner,
                .theta = mrac_zeros(scope, approx->target.outputs, approx->regressor.count)};
    MRAC_NEW_ARRAYS(scope, approx->regressor.padded + approx->target.commands, &self.phi,
                    &self.packed, &self.r);
    mrac_features_draw(&runner->features, seed);
    mrac_squares problem = pose(scope, &self, &approx->samples);
    double *theta = self.theta.values;
    double level = mrac_solve_ridge(&problem, approx->spec.regularisation, theta);
    *mrac_approx_metric(runner, "regularisation") = level;
    mrac_keep_in_ball(&problem, level, approx->radius, theta);
    span c = coefficients(&approx->regressor);
    if (approx->theory) {
        double bound = mrac_clamp(exp(approx->theory->log_coefficient_bound), 1e-100, 1e100);
        mrac_keep_in_box(&problem, level, c.first, c.first + c.count, bound / c.scale, theta);
        *mrac_approx_metric(runner, "max_coefficient") =
            c.scale * mrac_largest_magnitude(theta + c.first, c.count);
        *mrac_approx_metric(runner, "bound") = exp(approx->theory->log_bound);
    }
    mrac_measure(scope, runner, approximant, &self);
    report(runner, self.theta, c);
}

const mrac_approx_method mrac_fit_method = {
    prepare, run, {"weight_norm", "regularisation"}, .uses_regressor = true};
