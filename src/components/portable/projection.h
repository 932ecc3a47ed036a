/* The gains Gamma and the projection. This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_PROJECTION_H
#define MRAC_COMPONENTS_PORTABLE_PROJECTION_H

#include "components/adaptation.h"
#include "simd/long_vectors.h"

#include <math.h>
#include <string.h>

/* out = factor Gamma in */
static inline void mrac_apply_gains(const mrac_adaptation *adaptation, double factor,
                                    const double *in, double *out) {
    for (size_t b = 0; b < adaptation->block_count; b++) {
        const mrac_gain_block *block = &adaptation->blocks[b];
        mrac_long_scale(factor * block->gain, in + block->offset, out + block->offset,
                        block->length);
    }
}

/* How far weights with this squared norm are into the soft edge: 0 at its start, 1 at the bound. */
static inline double mrac_projection_depth(const mrac_adaptation *adaptation, double square) {
    double inner = adaptation->inner_radius;
    return (square / (inner * inner) - 1) / adaptation->margin;
}

/* Projects the rate of one column in place. Returns the multiple of Gamma theta taken off. */
static inline double mrac_project(const mrac_adaptation *adaptation, const double *theta,
                                  double *rate) {
    double square = 0, weighted = 0;
    const mrac_gain_block *end = adaptation->blocks + adaptation->block_count;
    for (const mrac_gain_block *block = adaptation->blocks; block < end; block++) {
        double part = mrac_long_dot(theta + block->offset, theta + block->offset, block->length);
        square += part;
        weighted += block->gain * part;
    }
    double depth = mrac_projection_depth(adaptation, square);
    double outward = depth > 0 ? mrac_long_dot(theta, rate, adaptation->length) : 0;
    if (!(outward > 0))
        return 0;
    double pull = depth * outward / weighted;
    for (const mrac_gain_block *block = adaptation->blocks; block < end; block++)
        mrac_long_sum(1, rate + block->offset, -pull * block->gain, theta + block->offset,
                      rate + block->offset, block->length);
    return pull;
}

/* Takes the outward part off each column of a rate, along `direction`, as far as the weights are
 * into the soft edge. All are [rows, columns]. Returns whether it took any. */
static inline bool mrac_project_columns(const mrac_adaptation *adaptation, const double *weights,
                                        const double *rate, const double *direction, size_t rows,
                                        size_t columns, double *out) {
    bool acted = false;
    for (size_t at = 0; at < rows * columns; at += rows) {
        const double *theta = weights + at;
        double depth = mrac_projection_depth(adaptation, mrac_any_dot(theta, theta, rows));
        double outward = depth > 0 ? mrac_any_dot(theta, rate + at, rows) : 0;
        if (outward > 0) {
            double pull = depth * outward / mrac_any_dot(theta, direction + at, rows);
            mrac_any_subtract(rate + at, pull, direction + at, out + at, rows);
            acted = true;
        } else {
            memcpy(out + at, rate + at, rows * sizeof *out);
        }
    }
    return acted;
}

/* Scales each column of weights [rows, columns] back to the bound, if a step has taken it beyond.
 */
static inline void mrac_clip_columns(const mrac_adaptation *adaptation, double *weights,
                                     size_t rows, size_t columns) {
    for (double *theta = weights; theta < weights + rows * columns; theta += rows) {
        double norm = sqrt(mrac_any_dot(theta, theta, rows));
        if (norm > adaptation->bound) {
            double factor = adaptation->bound / norm;
            for (size_t i = 0; i < rows; i++)
                theta[i] *= factor;
        }
    }
}

#endif
