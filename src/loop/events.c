/* The moments at which the loop changes: its start, the edges of its signals, and ticks. */
#include "loop/loop.h"

#include <math.h>
#include <string.h>

void mrac_loop_start(mrac_loop *loop, double *z) {
    uint64_t seed = loop->draw->seed;
    memset(z, 0, loop->system.length * sizeof *z);
    mrac_loop_enter(loop, 0);
    mrac_loop_set_time(loop, 0);
    mrac_start_component(&loop->parts[MRAC_PLANT], seed, &loop->wires, z);
    mrac_controller_start(&loop->controller, seed, z);
    mrac_start_component(&loop->parts[MRAC_ACTUATOR], seed, &loop->wires, z);
    mrac_error_sizes_start(&loop->sizes, z);
}

double mrac_loop_enter(mrac_loop *loop, double t) {
    double freeze = loop->design->adaptation.spec.freeze_at;
    double resolution = loop->design->clock.resolution;
    double end = mrac_environment_piece_end(&loop->draw->environment, t);
    bool learning = freeze > t + resolution;
    mrac_environment_enter(&loop->draw->environment, t);
    loop->wires.t = NAN; /* the signals may have jumped */
    loop->controller.wires.learning = learning;
    return learning && freeze < end - resolution ? freeze : end;
}

static bool is_ticking(const mrac_loop *loop, const mrac_declared_ticks *ticks) {
    return !ticks->while_learning || loop->controller.wires.learning;
}

double mrac_loop_next_tick(const mrac_loop *loop, double t) {
    double next = INFINITY, after = t + loop->design->clock.resolution;
    MRAC_EACH_ITEM (const mrac_declared_ticks, ticks, loop->declared.ticks)
        if (is_ticking(loop, ticks))
            next = fmin(next, (floor(after / ticks->period) + 1) * ticks->period);
    return next;
}

/* A component's ticks are declared together, and it is updated once if any of them is due. */
bool mrac_loop_update(mrac_loop *loop, double t, double *z) {
    const mrac_component *updated = NULL;
    bool jumped = false;
    MRAC_EACH_ITEM (const mrac_declared_ticks, ticks, loop->declared.ticks)
        if (ticks->owner != updated && is_ticking(loop, ticks) && mrac_is_tick(t, ticks->period)) {
            updated = ticks->owner;
            jumped |= updated->type->update(updated->self, z, &loop->controller.wires);
        }
    return jumped;
}
