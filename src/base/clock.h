/* The times at which a run is sampled, and at which a controller ticks. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double duration, sample; /* s */
    size_t count;            /* of samples, with both ends */
    double resolution;       /* times closer than this are one, such as 0.3 and 3 * 0.1 */
} mrac_clock;

static inline double mrac_sample_time(const mrac_clock *clock, size_t index) {
    return index + 1 < clock->count ? (double)index * clock->sample : clock->duration;
}

/* A period as a fraction, so that tick k comes at k seconds/ticks. The third tick of 0.3 s is then
 * at the number that is typed as 0.9, which 3 * 0.3 is not. */
typedef struct {
    double seconds, ticks;
} mrac_period;

static inline mrac_period mrac_period_of(double period) {
    if (fabs(round(1 / period) * period - 1) <= DBL_EPSILON)
        return (mrac_period){1, round(1 / period)};
    for (double ticks = 1; ticks <= 1e9; ticks *= 10)
        if (round(period * ticks) / ticks == period)
            return (mrac_period){round(period * ticks), ticks};
    return (mrac_period){period, 1};
}

/* The first multiple of a period after t. */
static inline double mrac_next_multiple(mrac_period period, double t) {
    return (floor(t * period.ticks / period.seconds) + 1) * period.seconds / period.ticks;
}

/* Whether a multiple of the period, other than 0, counts as the time t. The period may be 0. */
static inline bool mrac_is_due(double period, double t, double resolution) {
    return period > 0 && t > resolution &&
           mrac_next_multiple(mrac_period_of(period), t - resolution) <= t + resolution;
}
