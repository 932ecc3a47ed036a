/* A ReLU network trained on samples, and the complexity of its class: section 3 of Wu, "Theoretical
 * Foundations of Two-layer Neural networks". */
#include "approx/path_norm.h"

#include "approx/method.h"
#include "base/random.h"
#include "simd/kernels.h"

enum { SIGN_DRAWS = 8, CANDIDATES = 256 };

/* ---- Training ---- */

mrac_training mrac_training_new(mrac_scope *scope, size_t dimension, size_t width, size_t samples) {
    mrac_training t = {dimension, width, samples, mrac_padded(samples)};
    MRAC_NEW_ARRAYS(scope, t.stride, &t.labels, &t.residuals, &t.scratch);
    MRAC_NEW_ARRAYS(scope, width * (dimension + 2), &t.units, &t.gradient);
    t.inputs = MRAC_NEW(scope, double, ((dimension + 1) * t.stride));
    t.rows = MRAC_NEW(scope, const double *, dimension + 1);
    for (size_t i = 0; i <= dimension; i++)
        t.rows[i] = t.inputs + i * t.stride;
    return t;
}

/* Writes one unit's ReLU, or its slope, at each sample into `scratch`. */
static void evaluate_unit(const mrac_training *t, const double *unit, mrac_map_kernel *map) {
    mrac_simd_kernels()->combine_rows(t->dimension + 1, unit, t->inputs, t->stride, t->scratch,
                                      t->stride);
    map(t->scratch, t->stride, 0, 1);
}

/* Half the mean squared residual. Sets `residuals`. */
static double risk(const mrac_training *t) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t size = t->dimension + 2, stride = t->stride;
    kernels->scale(-1, t->labels, t->residuals, stride);
    for (const double *unit = t->units; unit < t->units + t->width * size; unit += size) {
        evaluate_unit(t, unit, kernels->relu);
        kernels->sum(1, t->residuals, unit[size - 1], t->scratch, t->residuals, stride);
    }
    return kernels->dot(t->residuals, t->residuals, stride) / 2 / (double)t->samples;
}

/* With g the sum of residual times (y, 1) where the unit is active, the risk's gradient is a g in
 * (w, b), and (w, b) . g in a, since the ReLU is homogeneous. */
static void backward(const mrac_training *t, const double *unit, double *gradient) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t inner = t->dimension + 1;
    evaluate_unit(t, unit, kernels->step);
    kernels->multiply(t->scratch, t->residuals, t->scratch, t->stride);
    kernels->dots(t->scratch, inner, t->rows, 0, t->stride, gradient);
    gradient[inner] = mrac_dot(unit, gradient, inner) / (double)t->samples;
    for (size_t i = 0; i < inner; i++)
        gradient[i] *= unit[inner] / (double)t->samples;
}

static double penalise(const mrac_training *t, const double *unit, double *gradient) {
    size_t n = t->dimension;
    double length = mrac_length(unit, n), outer = t->penalty * fabs(unit[n + 1]);
    for (size_t i = 0; length > 0 && i < n; i++)
        gradient[i] += outer * unit[i] / length;
    gradient[n] += copysign(outer, unit[n]);
    gradient[n + 1] += copysign(t->penalty * (length + fabs(unit[n])), unit[n + 1]);
    return outer * (length + fabs(unit[n]));
}

double mrac_training_objective(const mrac_training *t) {
    double objective = risk(t);
    for (size_t j = 0, size = t->dimension + 2; j < t->width; j++) {
        backward(t, t->units + j * size, t->gradient + j * size);
        objective += penalise(t, t->units + j * size, t->gradient + j * size);
    }
    return objective;
}

/* Adam, on all the samples. Each kink starts within the ball, and the network starts at zero. */
static void train(mrac_scope *scope, const mrac_training *t, uint64_t stream, size_t steps) {
    size_t n = t->dimension, count = t->width * (n + 2);
    double *momentum = MRAC_NEW(scope, double, count), *variance = MRAC_NEW(scope, double, count);
    for (size_t j = 0; j < t->width; j++) {
        double *unit = t->units + j * (n + 2);
        mrac_sphere_point(stream, j, n, unit);
        unit[n] = (2 * mrac_uniform(stream, j * (n + 1) + n) - 1) / sqrt((double)n);
    }
    for (size_t step = 1; step <= steps; step++) {
        mrac_poll(scope);
        mrac_training_objective(t);
        double rate = 0.025 * (1 + cos(M_PI * (double)step / (double)steps)) *
                      sqrt(1 - pow(0.99, (double)step)) / (1 - pow(0.9, (double)step));
        for (size_t k = 0; k < count; k++) {
            momentum[k] += 0.1 * (t->gradient[k] - momentum[k]);
            variance[k] += 0.01 * (t->gradient[k] * t->gradient[k] - variance[k]);
            t->units[k] -= rate * momentum[k] / (sqrt(variance[k]) + 1e-10);
        }
    }
}

/* ---- The method ---- */

static void prepare(mrac_scope *scope, mrac_approx *approx) {
    size_t samples = approx->spec.samples;
    if (approx->regressor.network->width > MRAC_MAX_FIT_FEATURES)
        mrac_refuse(scope, MRAC_NETWORK ".width", "must be at most %d to be trained",
                    MRAC_MAX_FIT_FEATURES);
    if (samples * approx->target.dimension > MRAC_MAX_POINT_NUMBERS)
        mrac_refuse(scope, "approx.samples", "times the dimension must be at most %d",
                    MRAC_MAX_POINT_NUMBERS);
    mrac_record_add(scope, &approx->model.info.constants, "samples", NULL, &(double){samples});
}

/* A larger set of samples starts with a smaller one. The labels are divided by their rms value,
 * which is returned. */
static double draw_samples(mrac_approx_runner *runner, const mrac_training *t, uint64_t seed) {
    uint64_t inputs = mrac_stream(seed, "samples"), noise = mrac_stream(seed, "noise");
    double y[MRAC_MAX_STATES];
    for (size_t k = 0; k < t->samples; k++) {
        mrac_ball_point(inputs, k, t->dimension, y);
        for (size_t i = 0; i <= t->dimension; i++)
            t->inputs[i * t->stride + k] = i < t->dimension ? y[i] : 1;
        t->labels[k] = *mrac_target_value(&runner->runner.scope, &runner->target, y) +
                       runner->approx->spec.noise * mrac_normal(noise, k);
    }
    double size = sqrt(mrac_dot(t->labels, t->labels, t->samples) / (double)t->samples);
    mrac_simd_kernels()->scale(size > 0 ? 1 / size : 0, t->labels, t->labels, t->stride);
    return size;
}

/* How well one unit of path norm 1 correlates with the labels. */
static double correlation(void *training, const double *unit) {
    const mrac_training *t = training;
    double norm = mrac_length(unit, t->dimension) + fabs(unit[t->dimension]);
    evaluate_unit(t, unit, mrac_simd_kernels()->relu);
    return fabs(mrac_simd_kernels()->dot(t->scratch, t->labels, t->stride)) / norm /
           (double)t->samples;
}

/* The Rademacher complexity of the networks of path norm 1, which are the convex hull of single
 * units, by equation (17). Random signs take the place of the labels. */
static double rademacher(mrac_scope *scope, mrac_training *t, uint64_t stream) {
    mrac_landscape landscape = {correlation, t, t->dimension + 1};
    mrac_points units = mrac_points_new(scope, "rademacher", CANDIDATES, t->dimension + 1, 0);
    double sum = 0;
    for (size_t draw = 0; draw < SIGN_DRAWS; draw++) {
        for (size_t k = 0; k < t->samples; k++)
            t->labels[k] = mrac_uniform(stream, k * SIGN_DRAWS + draw) < 0.5 ? -1 : 1;
        sum += mrac_highest(scope, &landscape, &units, NULL, 2);
    }
    return sum / SIGN_DRAWS;
}

static void run(mrac_scope *scope, mrac_approx_runner *runner, uint64_t seed) {
    const mrac_approx_spec *spec = &runner->approx->spec;
    const mrac_network_settings *network = runner->approx->regressor.network;
    mrac_layer layer = mrac_layer_new(scope, network, network->width);
    mrac_training t = mrac_training_new(scope, layer.dimension, layer.width, spec->samples);
    t.penalty = spec->penalty / sqrt((double)spec->samples);
    double size = draw_samples(runner, &t, seed);
    train(scope, &t, mrac_stream(seed, "training"), spec->steps);
    for (size_t j = 0; j < t.width; j++) {
        const double *unit = t.units + j * (t.dimension + 2);
        mrac_layer_set(&layer, j, unit, size * unit[t.dimension + 1]);
    }
    mrac_measure_layer(scope, runner, &layer);
    *mrac_approx_metric(runner, "test_risk") = pow(*mrac_approx_metric(runner, "l2_error"), 2) / 2;
    *mrac_approx_metric(runner, "training_risk") = size * size * risk(&t);
    *mrac_approx_metric(runner, "rademacher") = rademacher(scope, &t, mrac_stream(seed, "signs"));
}

const mrac_approx_method mrac_path_norm_method = {
    prepare, run, {"training_risk", "test_risk", "rademacher"}, .activation = "relu"};
