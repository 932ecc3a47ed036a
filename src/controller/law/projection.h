/* The projection that keeps each column of weights in a ball. */
#pragma once

#include "base/real.h"
#include "simd/long_vectors.h"

#include <stdbool.h>
#include <string.h>

// piece: mrac_projection_depth
/* How far a column is into the soft edge: 0 at its start, and 1 at the bound. */
static inline mrac_real mrac_projection_depth(const mrac_real *theta, size_t rows, mrac_real bound,
                                              mrac_real margin) {
    return ((1 + margin) * mrac_any_dot(theta, theta, rows) / (bound * bound) - 1) / margin;
}

// piece: mrac_project_column
/* Takes the outward part off a column's rate, along `direction` and in proportion to the depth.
 * Returns the multiple of the direction that it took. */
static inline mrac_real mrac_project_column(const mrac_real *theta, const mrac_real *direction,
                                            size_t rows, mrac_real depth, mrac_real *rate) {
    mrac_real outward = depth > 0 ? mrac_any_dot(theta, rate, rows) : 0;
    if (!(outward > 0))
        return 0;
    mrac_real pull = depth * outward / mrac_any_dot(theta, direction, rows);
    mrac_any_subtract(rate, pull, direction, rate, rows);
    return pull;
}

// piece: mrac_project_columns
/* Projects a rate [rows, columns] in place. Returns whether that changed it. */
static inline bool mrac_project_columns(const mrac_real *weights, const mrac_real *direction,
                                        size_t rows, size_t columns, mrac_real bound,
                                        mrac_real margin, mrac_real *rate) {
    bool acted = false;
    for (size_t at = 0; at < rows * columns; at += rows) {
        mrac_real depth = mrac_projection_depth(weights + at, rows, bound, margin);
        if (mrac_project_column(weights + at, direction + at, rows, depth, rate + at) > 0)
            acted = true;
    }
    return acted;
}

// piece: mrac_clip_columns
/* Scales each column of weights back to the bound, if a step has taken it beyond. A norm that
 * overflows gives NaN through 0 * norm, and not weights of 0. */
static inline void mrac_clip_columns(mrac_real *weights, size_t rows, size_t columns,
                                     mrac_real bound) {
    for (mrac_real *theta = weights; theta < weights + rows * columns; theta += rows) {
        mrac_real norm = MRAC_LIBM(sqrt)(mrac_any_dot(theta, theta, rows));
        if (norm > bound) {
            mrac_real factor = bound / norm + 0 * norm;
            for (size_t i = 0; i < rows; i++)
                theta[i] *= factor;
        }
    }
}

// end of piece
