/* Finds the key behind a rate that is not finite. */
#include "control/loop.h"

static bool all_finite(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

static const char *blame_signals(const mrac_signals *signals, double t) {
    for (size_t i = 0; i < signals->count; i++)
        if (!isfinite(mrac_signal_value(&signals->items[i], t)))
            return signals->items[i].path;
    return NULL;
}

static bool term_is_finite(const mrac_loop *loop, const mrac_plant_term *term, const double *x) {
    mrac_plant_term_evaluate(term, loop->time, x, loop->scratch);
    return all_finite(loop->scratch, term->count);
}

static const char *blame_features(const mrac_loop *loop, const double *x) {
    const mrac_stack *stack = &loop->design->stack;
    mrac_features_evaluate(&loop->features, loop->time, x, loop->r, loop->phi);
    for (size_t b = 0; b < stack->block_count; b++)
        if (!all_finite(loop->phi + stack->blocks[b].offset, stack->blocks[b].count))
            return stack->blocks[b].setup.path;
    return NULL;
}

const char *mrac_loop_blame(const mrac_loop *loop, const double *y) {
    const mrac_world *world = loop->world;
    const char *path = blame_signals(&world->command, loop->time);
    if (path || (path = blame_signals(&world->disturbance, loop->time)))
        return path;
    if (!all_finite(loop->lambda, world->plant.inputs))
        return "plant.effectiveness";
    if (!all_finite(y, loop->at.used))
        return NULL;
    if (!term_is_finite(loop, &world->plant.f, y))
        return world->plant.f.path;
    if (!term_is_finite(loop, &world->plant.d, y))
        return world->plant.d.path;
    if (loop->mu > 0 && !all_finite(loop->limiter->rho, world->plant.inputs))
        return "limiter.bound";
    return blame_features(loop, y);
}
