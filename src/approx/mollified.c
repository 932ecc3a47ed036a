/* A uniform draw on Theta_lambda, with the coefficients of equation (13) of Lekang and Lamperski,
 * "Function Approximation with Randomly Initialized Neural Networks for Approximate Model Reference
 * Adaptive Control", sections II to IV. */
#include "approx/theorems.h"
#include "base/random.h"

#include <gsl/gsl_spline.h>

/* ---- The mollified network, of equations (5) to (7) ----
 * Equation (5) averages sigma((theta_i + xi/lambda) . z) over xi, whose n + 1 entries are
 * independent bumps. Only the scalar s = xi . z matters, so the integral is one-dimensional at any
 * n. The transform of s's density is a product, and the density is its cosine series. */

enum { NODES = 32 }; /* on each side of zero */

/* The mollified form of a base network. */
typedef struct {
    mrac_layer base;
    double lambda;
    double *arguments;     /* [width] */
    gsl_spline *transform; /* the Fourier transform of the mollifier at lambda = 1 */
    double cosines[2 * NODES];
} mollified_network;

MRAC_RELEASER(free_spline, gsl_spline_free)

/* The trapezoidal rule converges fast here, as every derivative vanishes at the ends. The table
 * starts below zero so that the spline's free end is out of use. */
static gsl_spline *tabulate_transform(mrac_scope *scope) {
    enum { MARGIN = 16, KNOTS = 32 * NODES + 2 * MARGIN, STEPS = 128 };
    double knots[KNOTS], values[KNOTS] = {0};
    for (int k = 0; k < KNOTS; k++)
        knots[k] = M_PI * (k - MARGIN) / 32;
    for (int i = 0; i < STEPS; i++) {
        double s = (i + 0.5) / STEPS, mass = 2 * exp(mrac_log_mollifier(1, s)) / STEPS;
        for (int k = 0; k < KNOTS; k++)
            values[k] += mass * cos(knots[k] * s);
    }
    gsl_spline *spline = mrac_own(scope, gsl_spline_alloc(gsl_interp_cspline, KNOTS), free_spline);
    gsl_spline_init(spline, knots, values, KNOTS);
    return spline;
}

/* The probability that node k stands for, at s = +-reach k/NODES. They sum to 1. */
static void node_masses(const mollified_network *network, const double *y, double reach,
                        double *masses) {
    for (int k = 0; k <= NODES; k++)
        masses[k] = 0.5 / NODES;
    for (int m = 1; m < NODES; m++) {
        double frequency = M_PI * m / reach;
        double term = gsl_spline_eval(network->transform, frequency, NULL) / NODES;
        for (size_t i = 0; i < network->base.dimension; i++)
            term *= gsl_spline_eval(network->transform, frequency * fabs(y[i]), NULL);
        for (int k = 0; k <= NODES; k++)
            masses[k] += term * network->cosines[m * k % (2 * NODES)];
    }
    masses[NODES] /= 2;
}

static void mollified_value(const void *context, const double *y, double *value) {
    const mollified_network *self = context;
    const mrac_layer *base = &self->base;
    const mrac_network_settings *network = base->network;
    double reach = 1 + mrac_absolute_sum(y, base->dimension), masses[NODES + 1];
    double spacing = network->sharpness * reach / (self->lambda * NODES);
    node_masses(self, y, reach, masses);
    mrac_ridges_evaluate(&base->ridges, y, NULL, 0, 1, self->arguments);
    *value = base->shift[0] + mrac_dot(base->shift + 1, y, base->dimension);
    for (int k = -NODES; k <= NODES; k++) {
        for (size_t j = 0; j < base->ridges.stride; j++)
            base->values[j] = self->arguments[j] + spacing * k;
        mrac_activate(network->sigma, base->values, base->ridges.stride, network->alpha, 1);
        *value += masses[abs(k)] * mrac_layer_sum(base);
    }
}

static double *tabulate_mollified(mrac_scope *scope, const mrac_approx *approx) {
    mollified_network network = {mrac_layer_copy(scope, &approx->base), approx->theory->lambda,
                                 MRAC_NEW(scope, double, approx->base.ridges.stride),
                                 tabulate_transform(scope)};
    for (int k = 0; k < 2 * NODES; k++)
        network.cosines[k] = cos(M_PI * k / NODES);
    return mrac_tabulate(scope, approx, mollified_value, &network);
}

/* ---- The method ---- */

/* g_lambda of equation (12) at `unit`, times exp(log_factor); alone, either could overflow. */
static double density(const mrac_layer *base, double lambda, const double *unit,
                      double log_factor) {
    double per_sharpness = 1 / base->network->sharpness, sum = 0;
    for (size_t k = 0; k < base->width; k++) {
        double exponent = log_factor;
        for (size_t i = 0; i <= base->dimension && exponent > -INFINITY; i++) {
            double centre = per_sharpness * MRAC_RIDGE_AT(&base->ridges, i, k);
            exponent += mrac_log_mollifier(lambda, unit[i] - centre);
        }
        sum += exponent > -700 ? base->coefficients[k] * exp(exponent) : 0;
    }
    return sum;
}

/* The numbers of the stream are those that the closed loop's network takes. */
static void run(mrac_scope *scope, mrac_approx_runner *runner, uint64_t seed) {
    const mrac_approx *approx = runner->approx;
    const mrac_theory *theory = approx->theory;
    if (!runner->mollified)
        runner->mollified = tabulate_mollified(&runner->runner.scope, approx);
    mrac_layer layer = mrac_layer_new(scope, approx->base.network, approx->base.network->width);
    layer.shift = approx->base.shift;
    uint64_t stream = mrac_stream(seed, mrac_network_block.name), drawn = 0;
    double log_factor = theory->log_volume - log((double)layer.width);
    double unit[MRAC_MAX_STATES + 1] = {0}, lambda = theory->lambda;
    for (size_t j = 0; j < layer.width; j++) {
        for (size_t i = 0; i <= layer.dimension; i++)
            unit[i] = (theory->sides[i] + 1 / lambda) * (2 * mrac_uniform(stream, drawn++) - 1);
        mrac_layer_set(&layer, j, unit, density(&approx->base, lambda, unit, log_factor));
        mrac_poll(scope);
    }
    const double *values = mrac_measure_layer(scope, runner, &layer);
    *mrac_approx_metric(runner, "max_coefficient") =
        mrac_largest_magnitude(layer.coefficients, layer.width);
    *mrac_approx_metric(runner, "mollified_error") =
        mrac_distance(approx, theory->base_values, runner->mollified);
    *mrac_approx_metric(runner, "random_error") = mrac_distance(approx, runner->mollified, values);
    *mrac_approx_metric(runner, "bound") = exp(theory->log_bound);
}

const mrac_approx_method mrac_mollified_method = {
    mrac_find_theory, run, {"mollified_error", "random_error", "max_coefficient"}};
