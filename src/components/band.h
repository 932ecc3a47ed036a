/* The band in which a limiter takes over. */
#ifndef MRAC_COMPONENTS_BAND_H
#define MRAC_COMPONENTS_BAND_H

#include "components/component.h"

#include <float.h>
#include <math.h>

/* Rises smoothly from 0 to 1 as sqrt(square) goes from `inner` to `inner + width`. */
static inline double mrac_band_share(double square, double inner, double width) {
    double w = square <= inner * inner ? 0 : mrac_clamp((sqrt(square) - inner) / width, 0, 1);
    return w * w * (3 - 2 * w);
}

/* Above 1 inside the band and beyond it. */
static inline double mrac_band_level(double square, double inner) {
    return square / mrac_larger(inner * inner, DBL_EPSILON);
}

/* Has the solver approach the band from inside in short steps. */
typedef struct {
    double level, edge;
} mrac_band_watch;

static inline void mrac_declare_band(const mrac_setup *setup, const mrac_band_watch *watch) {
    const double depth = 2e-4; /* a shallower visit leaves the limiter's share near 0 */
    mrac_declare_threshold(setup, (mrac_threshold){&watch->level, 1, false, &watch->edge, depth});
}

static inline void mrac_watch_band(mrac_band_watch *watch, double level) {
    *watch = (mrac_band_watch){level, level > 0.5 && level < 1 ? 1 : NAN};
}

#endif
