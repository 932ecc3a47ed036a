/* The times at which a run is sampled. */
#ifndef MRAC_BASE_CLOCK_H
#define MRAC_BASE_CLOCK_H

#include <stddef.h>

typedef struct {
    double duration, sample; /* s */
    size_t count;            /* of samples, with both ends */
    double resolution;       /* times closer than this are one, such as 0.3 and 3 * 0.1 */
} mrac_clock;

static inline double mrac_sample_time(const mrac_clock *clock, size_t index) {
    return index + 1 < clock->count ? (double)index * clock->sample : clock->duration;
}

#endif
