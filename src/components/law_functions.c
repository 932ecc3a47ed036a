#include "components/law_functions.h"

#include "components/law_names.h"
#include "simd/kernels.h"

#include <math.h>
#include <string.h>

static bool has_inner_padding(const mrac_regressor *regressor) {
    const mrac_block *last = regressor->blocks + regressor->block_count;
    return regressor->block_count > 1 && last[-1].offset + last[-1].count > regressor->count;
}

const double *mrac_without_padding(const mrac_regressor *regressor, const double *wire,
                                   double *room) {
    if (!has_inner_padding(regressor))
        return wire;
    for (size_t b = 0, used = 0; b < regressor->block_count; used += regressor->blocks[b++].count)
        memcpy(room + used, wire + regressor->blocks[b].offset,
               regressor->blocks[b].count * sizeof *room);
    return room;
}

static void features(const mrac_native *self, void *context, const double *const *arguments,
                     double *out, size_t count) {
    (void)self, (void)count;
    const mrac_law_context *law = context;
    const mrac_regressor *regressor = law->features->regressor;
    double *padded = has_inner_padding(regressor) ? law->padded : out;
    mrac_features_evaluate(law->features, law->wires->t, arguments[0], law->wires->r, padded);
    mrac_without_padding(regressor, padded, out);
}

const mrac_native mrac_features_call = {"features", features,
                                        .uses = MRAC_LAW_USES(MRAC_LAW_FEATURES)};

/* A law's columns need not be aligned. */
static double dot(const double *x, const double *y, size_t count) {
    double sum;
    mrac_simd_kernels()->arrays->transposed_product(x, count, 1, y, &sum);
    return sum;
}

static double pull(const mrac_adaptation *adaptation, const double *theta, const double *rate,
                   const double *direction, size_t rows) {
    double inner = adaptation->inner_radius;
    double depth =
        (dot(theta, theta, rows) / (inner * inner) - 1) / adaptation->spec.projection.margin;
    double outward = depth > 0 ? dot(theta, rate, rows) : 0;
    return outward > 0 ? depth * outward / dot(theta, direction, rows) : 0;
}

static void project(const mrac_native *self, void *context, const double *const *arguments,
                    double *out, size_t count) {
    mrac_law_context *law = context;
    size_t rows = ((mrac_value)self->data)->rows;
    for (size_t at = 0; at < count; at += rows) {
        const double *rate = arguments[1] + at, *direction = arguments[2] + at;
        double amount = pull(law->adaptation, arguments[0] + at, rate, direction, rows);
        law->projecting |= amount > 0;
        if (amount == 0)
            memcpy(out + at, rate, rows * sizeof *out);
        else
            mrac_simd_kernels()->arrays->elementwise[MRAC_KERNEL_SUBTRACT_PRODUCT](
                (const double *[]){&amount, direction, rate}, 1, out + at, rows);
    }
}

const mrac_native *mrac_projection_call(mrac_scope *scope, mrac_value weights) {
    mrac_native *call = MRAC_NEW(scope, mrac_native, 1);
    *call = (mrac_native){"proj", project, weights};
    return call;
}

void mrac_clip_columns(const mrac_adaptation *adaptation, double *weights, size_t rows,
                       size_t columns) {
    for (double *theta = weights; theta < weights + rows * columns; theta += rows) {
        double factor = adaptation->spec.projection.bound / sqrt(dot(theta, theta, rows));
        for (size_t i = 0; factor < 1 && i < rows; i++)
            theta[i] *= factor;
    }
}
