/* Networks sampled from the target's spectrum. The method barron follows Theorems 4 to 7 and
 * Corollary 1 of Lekang and Lamperski, "Function Approximation with Randomly Initialized Neural
 * Networks for Approximate Model Reference Adaptive Control". The method jones follows Theorem 2.1
 * of Wu, "Theoretical Foundations of Two-layer Neural networks". */
#include "approx/method.h"
#include "base/random.h"
#include "scenario/catalog.h"

#include <gsl/gsl_interp.h>

static void draw_cosine(const mrac_spectrum *spectrum, const double *term, const mrac_layer *layer,
                        size_t j) {
    for (size_t i = 0; i <= layer->dimension; i++)
        MRAC_RIDGE_AT(&layer->ridges, i, j) = term[i];
    layer->coefficients[j] = spectrum->constant / (double)layer->width;
}

/* Along its own direction a term is h(t) = cos(|omega| t + phase). Less its Taylor terms, h is the
 * integral over `knot` in [-1, 1] of a step, or a ReLU, that opens away from zero at the knot,
 * times h' (with the knot's sign) or h''. */
static void draw_ridge(const mrac_spectrum *spectrum, const double *term, double knot,
                       const mrac_limit *limit, const mrac_layer *layer, size_t j) {
    size_t n = layer->dimension;
    double unit[MRAC_MAX_STATES + 1], length = mrac_length(term, n);
    double side = copysign(1, knot), angle = length * knot + term[n];
    double derivative = spectrum->order == 1 ? -side * sin(angle) : -cos(angle);
    double coefficient = 2 * spectrum->constant * derivative / (double)layer->width / limit->gain;
    for (size_t i = 0; i < n; i++) {
        unit[i] = side * term[i] / length;
        layer->shift[1 + i] -= coefficient * limit->slope * unit[i];
    }
    unit[n] = -fabs(knot);
    layer->shift[0] -= coefficient * (limit->offset + limit->slope * unit[n]);
    mrac_layer_set(layer, j, unit, coefficient);
}

mrac_layer mrac_barron_draw(mrac_scope *scope, const mrac_approx *approx, size_t width,
                            uint64_t stream) {
    const mrac_spectrum *spectrum = &approx->spectrum;
    mrac_layer layer = mrac_layer_new(scope, approx->regressor.network, width);
    mrac_limit limit = mrac_sigma_limit(layer.network);
    memcpy(layer.shift, spectrum->shift, (1 + layer.dimension) * sizeof(double));
    for (size_t j = 0; spectrum->constant > 0 && j < width; j++) {
        double weight = mrac_uniform(stream, 2 * j) * spectrum->constant;
        size_t k = gsl_interp_bsearch(spectrum->cumulative, weight, 0, spectrum->terms.rows);
        const double *term = &MRAC_AT(spectrum->terms, k, 0);
        if (spectrum->order == 0)
            draw_cosine(spectrum, term, &layer, j);
        else
            draw_ridge(spectrum, term, 2 * mrac_uniform(stream, 2 * j + 1) - 1, &limit, &layer, j);
    }
    return layer;
}

/* The values of the steps or ReLUs that a drawn layer stands in for. */
static const double *tabulate_limit(mrac_scope *scope, const mrac_approx *approx, mrac_layer layer,
                                    mrac_limit limit) {
    mrac_network_settings sharp = *layer.network;
    sharp.sigma = mrac_find_activation(scope, approx->catalog, limit.order == 1 ? "step" : "relu",
                                       MRAC_NETWORK);
    mrac_matrix coefficients = {1, layer.ridges.stride, layer.coefficients};
    layer.coefficients =
        mrac_scaled(scope, limit.gain / mrac_sigma_limit(&sharp).gain, coefficients).values;
    layer.network = &sharp;
    layer.shift = approx->spectrum.shift;
    return mrac_tabulate(scope, approx, mrac_layer_evaluate, &layer);
}

/* Theorem 6 divides Theorem 4's bound by the jump of sign, and Theorem 7 divides Theorem 5's by the
 * kink of the leaky ReLU. Corollary 1 starts from the step, from sign or from the ReLU. */
double mrac_barron_bound(mrac_scope *scope, const mrac_approx *approx, const mrac_layer *layer,
                         const double *values, double *delta) {
    const mrac_spectrum *spectrum = &approx->spectrum;
    mrac_limit limit = mrac_sigma_limit(layer->network);
    double factor = limit.offset < 0 ? 1 : 2;
    if (limit.order == 2)
        factor = sqrt(16.0 / 3) / fmin(1, fabs(limit.gain) / layer->network->sharpness);
    double sampling = factor * spectrum->constant / sqrt((double)layer->width);
    *delta = limit.exact
                 ? 0
                 : mrac_distance(approx, values, tabulate_limit(scope, approx, *layer, limit));
    return spectrum->unsettled ? NAN : spectrum->remainder + sampling + *delta;
}

static void prepare(mrac_scope *scope, mrac_approx *approx) {
    int order = mrac_sigma_limit(approx->regressor.network).order;
    if (order == 0 && approx->method != &mrac_jones_method)
        mrac_refuse(scope, MRAC_NETWORK ".activation",
                    "%s is not covered: Theorems 4 to 7 need an activation that tends to a step or "
                    "a ReLU. For cos, use the method jones",
                    approx->regressor.network->sigma->name);
    mrac_find_spectrum(scope, approx, order);
}

static void run(mrac_scope *scope, mrac_approx_runner *runner, uint64_t seed) {
    const mrac_approx *approx = runner->approx;
    mrac_layer layer = mrac_barron_draw(scope, approx, approx->regressor.network->width,
                                        mrac_stream(seed, "spectrum"));
    const double *values = mrac_measure_layer(scope, runner, &layer);
    if (approx->spectrum.order > 0)
        *mrac_approx_metric(runner, "bound") =
            mrac_barron_bound(scope, approx, &layer, values, mrac_approx_metric(runner, "delta"));
}

const mrac_approx_method mrac_barron_method = {prepare, run, {"delta", "bound"}};
const mrac_approx_method mrac_jones_method = {prepare, run, .activation = "cos"};
