#include "ode/corners.h"

#include "base/matrix.h"

#include <math.h>
#include <string.h>

/* A step may cover this share of the way to a corner. */
static const double approach_share = 0.8;
/* Noise in a corner's value does not shrink with the step, and must not drive it to nothing. So no
 * step is cut below this share of the longest recent one, whose memory fades at each step. */
static const double shortest_share = 1.0 / 300, fading = 0.999;

mrac_corner_watch mrac_corner_watch_new(mrac_scope *scope, const mrac_system *system) {
    size_t count = 0;
    for (size_t c = 0; c < system->corner_count; c++)
        count += system->corners[c].count;
    return (mrac_corner_watch){system, MRAC_NEW(scope, double, count),
                               MRAC_NEW(scope, double, system->watched_count)};
}

void mrac_corner_watch_start(mrac_corner_watch *watch, const double *rate) {
    const mrac_system *system = watch->system;
    double *earlier = watch->values;
    for (size_t c = 0; c < system->corner_count; earlier += system->corners[c++].count)
        memcpy(earlier, system->corners[c].values, system->corners[c].count * sizeof *earlier);
    for (size_t i = 0; i < system->watched_count; i++)
        watch->velocity[i] = rate[system->watched[i]];
    watch->longest = 0;
}

/* The share of the way to the corner that the last step covered. It updates `earlier`. */
static double approach(const mrac_threshold *corner, double *earlier) {
    double moved = 0, square = 0, level = *corner->level;
    for (size_t i = 0; i < corner->count; i++) {
        double now = corner->values[i];
        moved += (now - earlier[i]) * (now - earlier[i]);
        square += now * now;
        earlier[i] = now;
    }
    if (!isfinite(level))
        return 0;
    double value = corner->of_norm ? sqrt(square) : corner->values[0];
    return sqrt(moved) / mrac_larger(fabs(value - level), corner->depth * fabs(level));
}

double mrac_longest_safe_step(mrac_corner_watch *watch, double step) {
    const mrac_system *system = watch->system;
    double share = 0, *earlier = watch->values;
    for (size_t c = 0; c < system->corner_count; earlier += system->corners[c++].count)
        share = mrac_larger(share, approach(&system->corners[c], earlier));
    watch->longest = mrac_larger(step, fading * watch->longest);
    return share > 0 ? mrac_larger(approach_share * step / share, shortest_share * watch->longest)
                     : INFINITY;
}

size_t mrac_find_turns(mrac_corner_watch *watch, const double *rate, double *shares) {
    size_t count = 0;
    for (size_t i = 0; i < watch->system->watched_count; i++) {
        double now = rate[watch->system->watched[i]];
        if (now * watch->velocity[i] < 0)
            shares[count++] = now / (now - watch->velocity[i]);
        watch->velocity[i] = now;
    }
    return count;
}
