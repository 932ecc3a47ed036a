/* The gains Gamma and the projection, for one column of weights. This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_PROJECTION_H
#define MRAC_COMPONENTS_PORTABLE_PROJECTION_H

#include "components/adaptation.h"
#include "simd/long_vectors.h"

#include <math.h>

/* out = factor Gamma in */
static inline void mrac_apply_gains(const mrac_adaptation *adaptation, double factor,
                                    const double *in, double *out) {
    for (size_t b = 0; b < adaptation->block_count; b++) {
        const mrac_gain_block *block = &adaptation->blocks[b];
        mrac_long_scale(factor * block->gain, in + block->offset, out + block->offset,
                        block->length);
    }
}

/* Projects the rate of one column in place. Returns the multiple of Gamma theta taken off. */
static inline double mrac_project(const mrac_adaptation *adaptation, const double *theta,
                                  double *rate) {
    if (!adaptation->projects)
        return 0;
    double inner = adaptation->inner_radius, square = 0, weighted = 0;
    const mrac_gain_block *end = adaptation->blocks + adaptation->block_count;
    for (const mrac_gain_block *block = adaptation->blocks; block < end; block++) {
        double part = mrac_long_dot(theta + block->offset, theta + block->offset, block->length);
        square += part;
        weighted += block->gain * part;
    }
    double depth = (square / (inner * inner) - 1) / adaptation->margin;
    double outward = depth > 0 ? mrac_long_dot(theta, rate, adaptation->length) : 0;
    if (!(outward > 0))
        return 0;
    double pull = depth * outward / weighted;
    for (const mrac_gain_block *block = adaptation->blocks; block < end; block++)
        mrac_long_sum(1, rate + block->offset, -pull * block->gain, theta + block->offset,
                      rate + block->offset, block->length);
    return pull;
}

/* Scales one column back to the projection's bound, if a fixed step has taken it beyond. */
static inline void mrac_clip_to_bound(const mrac_adaptation *adaptation, double *theta) {
    if (!adaptation->projects)
        return;
    double bound = adaptation->bound, square = mrac_long_dot(theta, theta, adaptation->length);
    if (square > bound * bound)
        mrac_long_scale(bound / sqrt(square), theta, theta, adaptation->length);
}

#endif
