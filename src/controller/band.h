/* The share that a digital reference limiter takes. */
#pragma once

#include "base/real.h"

// piece: mrac_share_at_next_tick
/* The share mu_r that belongs to the model's next state, whose level is
 * level + 2 mu_r cross + mu_r^2 curvature. Forty halvings find it to within 1e-12. */
static inline mrac_real mrac_share_at_next_tick(mrac_real level, mrac_real cross,
                                                mrac_real curvature, mrac_real steepness) {
    mrac_real high = 1, width = 1;
    for (int k = 0; k < 40; k++) {
        width /= 2;
        mrac_real share = high - width, next = level + share * (2 * cross + share * curvature);
        if (next > 1) {
            mrac_real depth = steepness * (MRAC_LIBM(sqrt)(next) - 1);
            if (depth >= 1 || depth * depth * (3 - 2 * depth) > share)
                continue;
        }
        high = share;
    }
    return high;
}

// end of piece
