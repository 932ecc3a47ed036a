#include "solver/grazing.h"

#include <string.h>

/* How deep a visit may go unseen, relative to the level of its corner. */
static const double dead_zone_depth = 0.25, limit_depth = 1e-4, band_depth = 2e-4;

mrac_grazing mrac_grazing_new(mrac_scope *scope, const mrac_loop *loop) {
    return (mrac_grazing){loop, MRAC_NEW(scope, double, loop->design->states),
                          MRAC_NEW(scope, double, loop->design->inputs),
                          MRAC_NEW(scope, double, loop->design->states)};
}

void mrac_grazing_start(mrac_grazing *watch, const double *rate) {
    const mrac_loop *loop = watch->loop;
    memcpy(watch->error, loop->error, loop->design->states * sizeof(double));
    memcpy(watch->u, loop->u, loop->design->inputs * sizeof(double));
    memcpy(watch->velocity, rate, loop->design->states * sizeof(double));
    watch->gauge = loop->gauge;
    watch->longest = 0;
}

/* The share of the way to `level` that the last step covered. */
static double approach(double moved, double value, double level, double depth) {
    return moved / mrac_larger(fabs(value - level), depth * level);
}

static double approach_dead_zone(mrac_grazing *watch, double zone) {
    double moved = 0, size = 0;
    for (size_t i = 0; i < watch->loop->design->states; i++) {
        double now = watch->loop->error[i];
        moved += (now - watch->error[i]) * (now - watch->error[i]);
        size += now * now;
        watch->error[i] = now;
    }
    return approach(sqrt(moved), sqrt(size), zone, dead_zone_depth);
}

double mrac_grazing_stride(mrac_grazing *watch, double step) {
    const mrac_loop *loop = watch->loop;
    const mrac_design *design = loop->design;
    const double *limit = loop->world->actuator.limit;
    double inner = (1 - design->limiter.band) * (1 - design->limiter.band), share = 0;
    if (loop->gauge < inner && loop->gauge > inner / 2)
        share = approach(fabs(loop->gauge - watch->gauge), loop->gauge, inner, band_depth);
    watch->gauge = loop->gauge;
    for (size_t i = 0; limit && i < design->inputs; i++) {
        share = mrac_larger(share, approach(fabs(loop->u[i] - watch->u[i]), fabs(loop->u[i]),
                                            limit[i], limit_depth));
        watch->u[i] = loop->u[i];
    }
    if (design->law.spec.dead_zone > 0 && !loop->frozen)
        share = mrac_larger(share, approach_dead_zone(watch, design->law.spec.dead_zone));
    /* Noise that does not shrink with the step must not drive it to nothing. */
    watch->longest = mrac_larger(step, 0.999 * watch->longest);
    return share > 0 ? mrac_larger(0.8 * step / share, watch->longest / 300) : INFINITY;
}

size_t mrac_grazing_turns(mrac_grazing *watch, const double *rate, double *shares) {
    size_t count = 0;
    for (size_t i = 0; watch->loop->world->plant.cornered && i < watch->loop->design->states; i++) {
        if (rate[i] * watch->velocity[i] < 0)
            shares[count++] = rate[i] / (rate[i] - watch->velocity[i]);
        watch->velocity[i] = rate[i];
    }
    return count;
}
