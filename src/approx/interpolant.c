/* The piecewise linear interpolant, with one ReLU for each interval: Lemma 1.3 of Wu, "Theoretical
 * Foundations of Two-layer Neural networks". */
#include "approx/method.h"

/* Knot j of `intervals`, kept within the domain against rounding. */
static double knot(size_t j, size_t intervals) {
    return MRAC_SURFACE * (2 * (double)j / (double)intervals - 1);
}

static double slope(mrac_scope *scope, const mrac_target *target, size_t j, size_t intervals) {
    double left = knot(j, intervals), right = knot(j + 1, intervals);
    double start = *mrac_target_value(scope, target, &left);
    return (*mrac_target_value(scope, target, &right) - start) / (right - left);
}

static double steepest(mrac_scope *scope, const mrac_target *target, size_t intervals) {
    double most = 0;
    for (size_t j = 0; j < intervals; j++)
        most = fmax(most, fabs(slope(scope, target, j, intervals)));
    return most;
}

/* Between knots h = 2/m apart, the line misses f by at most Lip(f) h/2. Lip(f) is infinite if the
 * steepest chord still grows as the chords shorten, beyond what rounding gives. */
static void prepare(mrac_scope *scope, mrac_approx *approx) {
    if (approx->target.dimension != 1)
        mrac_refuse(scope, "approx.method",
                    "interpolate works in one dimension, and this target has %zu; use fit",
                    approx->target.dimension);
    double coarse = steepest(scope, &approx->target, 1 << 14);
    double fine = steepest(scope, &approx->target, 1 << 18);
    bool grows = fine > MRAC_SETTLED_GROWTH * coarse + 1e-9 * approx->target_rms;
    mrac_add_theory(approx, "target_lipschitz", grows ? INFINITY : fine);
    if (!grows)
        mrac_add_theory(approx, "sup_bound", fine / (double)approx->regressor.network->width);
}

static void run(mrac_scope *scope, mrac_approx_runner *runner, uint64_t seed) {
    (void)seed;
    const mrac_network_settings *network = runner->approx->regressor.network;
    mrac_layer layer = mrac_layer_new(scope, network, network->width);
    double first = knot(0, layer.width), before = 0;
    layer.shift[0] = *mrac_target_value(scope, &runner->target, &first);
    for (size_t j = 0; j < layer.width; j++) {
        double after = slope(scope, &runner->target, j, layer.width);
        mrac_layer_set(&layer, j, (const double[]){1, -knot(j, layer.width)}, after - before);
        before = after;
    }
    mrac_measure_layer(scope, runner, &layer);
}

const mrac_approx_method mrac_interpolate_method = {prepare, run, .activation = "relu"};
