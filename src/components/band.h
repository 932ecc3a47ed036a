/* The band in which a limiter takes over. */
#ifndef MRAC_COMPONENTS_BAND_H
#define MRAC_COMPONENTS_BAND_H

#include "components/component.h"

#include <math.h>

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
