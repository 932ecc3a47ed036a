#include "approx/layer.h"

#include "simd/kernels.h"

double mrac_sigma(const mrac_network_settings *network, double z) {
    _Alignas(64) double lanes[MRAC_LANES] = {z};
    mrac_activate(network->sigma, lanes, MRAC_LANES, network->alpha, 1);
    return lanes[0];
}

static double chord_slope(const mrac_network_settings *network, double from, double to) {
    return (mrac_sigma(network, to) - mrac_sigma(network, from)) / (to - from);
}

/* The steepest slope at z = +-sinh(u), for u from `first` to `first` + 4. */
static double steepest(const mrac_network_settings *network, double first) {
    enum { NODES = 2048 };
    double slope = 0;
    for (int k = 0; k < NODES; k++)
        for (int side = -1; side <= 1; side += 2) {
            double z = side * sinh(first + 4.0 * k / NODES);
            slope = fmax(slope, fabs(chord_slope(network, z, z + side * 1e-7 * (1 + fabs(z)))));
        }
    return slope;
}

double mrac_sigma_lipschitz(const mrac_network_settings *network) {
    double near = steepest(network, 0), far = steepest(network, 4);
    if (network->sigma->smoothness == MRAC_JUMPING || far > 1.01 * near)
        return INFINITY;
    return network->sharpness * fmax(near, far);
}

/* The slope far out on one side; NaN unless sigma is straight there. */
static double far_slope(const mrac_network_settings *network, double far) {
    double slope = chord_slope(network, far, 2 * far),
           next = chord_slope(network, 2 * far, 3 * far);
    return fabs(slope - next) <= 1e-10 * (1 + fabs(slope)) ? slope : NAN;
}

static bool matches(const mrac_network_settings *network, const mrac_limit *limit, double z) {
    double s = z / network->sharpness, unit = limit->order == 1 ? s > 0 : fmax(s, 0);
    double value = limit->offset + limit->slope * s + limit->gain * unit;
    return fabs(value - mrac_sigma(network, z)) < 1e-12 * (1 + fabs(value));
}

mrac_limit mrac_sigma_limit(const mrac_network_settings *network) {
    const double far = 0x1p20, sharpness = network->sharpness;
    double left = far_slope(network, -far), right = far_slope(network, far);
    double low = mrac_sigma(network, -far), high = mrac_sigma(network, far);
    mrac_limit limit = {0};
    if (fabs(right - left) > 1e-9)
        limit = (mrac_limit){2, 0, sharpness * left, sharpness * (right - left)};
    else if (fabs(left) < 1e-9 && fabs(right) < 1e-9 && fabs(high - low) > 1e-9)
        limit = (mrac_limit){1, low, 0, high - low};
    limit.exact = true;
    for (double z = 2e-6; limit.exact && z < 1e6; z *= 1.2) /* from the end of a jump's ramp */
        limit.exact = matches(network, &limit, -z) && matches(network, &limit, z);
    return limit;
}

mrac_layer mrac_layer_new(mrac_scope *scope, const mrac_network_settings *network, size_t width) {
    size_t n = network->states;
    mrac_layer layer = {network, width, n, mrac_ridges_new(scope, mrac_all_inputs(scope, n), width),
                        .shift = MRAC_NEW(scope, double, 1 + n)};
    MRAC_NEW_ARRAYS(scope, layer.ridges.stride, &layer.coefficients, &layer.values);
    return layer;
}

mrac_layer mrac_layer_copy(mrac_scope *scope, const mrac_layer *layer) {
    size_t width = 0;
    for (size_t j = 0; j < layer->width; j++)
        width += layer->coefficients[j] != 0;
    mrac_layer copy = mrac_layer_new(scope, layer->network, width);
    copy.shift = layer->shift;
    for (size_t j = 0, k = 0; k < width; j++)
        if (layer->coefficients[j] != 0) {
            mrac_ridges_copy(&layer->ridges, j, &copy.ridges, k);
            copy.coefficients[k++] = layer->coefficients[j];
        }
    return copy;
}

void mrac_layer_set(const mrac_layer *layer, size_t j, const double *unit, double coefficient) {
    for (size_t i = 0; i <= layer->dimension; i++)
        MRAC_RIDGE_AT(&layer->ridges, i, j) = layer->network->sharpness * unit[i];
    layer->coefficients[j] = coefficient;
}

double mrac_layer_get(const mrac_layer *layer, size_t j, size_t i) {
    return MRAC_RIDGE_AT(&layer->ridges, i, j) / layer->network->sharpness;
}

/* The padding is at z = 0, where an activation such as sin(z)/z has no value. */
double mrac_layer_sum(const mrac_layer *layer) {
    for (size_t j = layer->width; j < layer->ridges.stride; j++)
        layer->values[j] = 0;
    return mrac_simd_kernels()->dot(layer->coefficients, layer->values, layer->ridges.stride);
}

void mrac_layer_evaluate(const void *context, const double *y, double *value) {
    const mrac_layer *layer = context;
    const mrac_network_settings *network = layer->network;
    mrac_ridges_evaluate(&layer->ridges, y, network->sigma, network->alpha, 1, layer->values);
    *value =
        layer->shift[0] + mrac_dot(layer->shift + 1, y, layer->dimension) + mrac_layer_sum(layer);
}

double mrac_absolute_sum(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(values[i]);
    return sum;
}

double mrac_largest_magnitude(const double *values, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest;
}

double mrac_squared_distance(const double *a, const double *b, size_t count) {
    double square = 0;
    for (size_t i = 0; i < count; i++)
        square += (a[i] - b[i]) * (a[i] - b[i]);
    return square;
}
