/* The right-hand side of the closed loop. */
#include "loop/loop.h"

#include "simd/kernels.h"

#include <math.h>
#include <string.h>

/* From the plant's state to the tracking error. */
static inline void measure(mrac_loop *loop, const double *z) {
    mrac_stage_output(&loop->plant, z);
    mrac_stage_output(&loop->sensor, z);
    mrac_stage_output(&loop->controller.reference, z);
}

/* The plant's uncertainty, and the features that are to cancel it. */
static inline void costly_terms(mrac_loop *loop, const double *z) {
    mrac_stage_costly_terms(&loop->plant, z);
    mrac_stage_costly_terms(&loop->controller.features, z);
}

/* From the tracking error to the command u. */
static inline void control(mrac_loop *loop, const mrac_stage *law, const double *z, double *dz) {
    mrac_stage_output(law, z);
    mrac_stage_rate(&loop->controller.reference, z, dz);
    mrac_stage_rate(law, z, dz);
}

/* From the command round to the plant's state. */
static inline void actuate(mrac_loop *loop, const double *z, double *dz) {
    mrac_stage_output(&loop->actuator, z);
    mrac_stage_rate(&loop->actuator, z, dz);
    mrac_stage_rate(&loop->plant, z, dz);
    mrac_stage_rate(&loop->sensor, z, dz);
    mrac_stage_output(&loop->ideal, z);
    mrac_stage_rate(&loop->ideal, z, dz);
}

static void clear_rates(const mrac_system *system, double *dz);
static bool rates_are_finite(const mrac_system *system, const double *dz);

bool mrac_loop_rate(void *context, double t, const double *z, double *dz) {
    mrac_loop *loop = context;
    clear_rates(&loop->system, dz);
    mrac_loop_set_time(loop, t);
    measure(loop, z);
    costly_terms(loop, z);
    control(loop, &loop->controller.law, z, dz);
    actuate(loop, z, dz);
    return rates_are_finite(&loop->system, dz);
}

bool mrac_loop_rate_between_ticks(void *context, double t, const double *z, double *dz) {
    mrac_loop *loop = context;
    clear_rates(&loop->system, dz);
    mrac_loop_set_time(loop, t);
    mrac_stage_output(&loop->plant, z);
    mrac_stage_costly_terms(&loop->plant, z);
    mrac_stage_output(&loop->sensor, z);
    actuate(loop, z, dz);
    return rates_are_finite(&loop->system, dz);
}

void mrac_loop_set_time(mrac_loop *loop, double t) {
    const mrac_environment *environment = &loop->draw->environment;
    const mrac_design *nominal = &loop->design->nominal;
    mrac_wires *wires = &loop->wires;
    if (t == wires->t)
        return;
    wires->t = t;
    if (!loop->digital)
        loop->controller.wires.t = t;
    for (size_t j = 0; j < nominal->commands; j++)
        wires->command[j] = 0;
    mrac_signals_add(&environment->command, t, wires->command);
    if (environment->disturbance.count) {
        memset(wires->disturbance, 0, (nominal->inputs + nominal->states) * sizeof(double));
        mrac_signals_add(&environment->disturbance, t, wires->disturbance);
    }
}

/* The small states that no component moves, and the padding at the end of each wide variable. */
static void clear_rates(const mrac_system *system, double *dz) {
    memset(dz, 0, system->small_padded * sizeof *dz);
    for (const mrac_wide_variable *wide = system->wide; wide < system->wide + system->wide_count;
         wide++)
        if (wide->length)
            memset(dz + wide->offset + wide->length - MRAC_LANES, 0, MRAC_LANES * sizeof *dz);
}

/* Weights in gradient form need no pass of their own, since they reach the plant through f_hat. */
static bool rates_are_finite(const mrac_system *system, const double *dz) {
    double sum = 0;
    for (size_t i = 0; i < system->small_count; i++)
        sum += dz[i];
    if (!system->gradient && system->wide_count)
        sum += mrac_simd_kernels()->dot(dz + system->small_padded, dz + system->small_padded,
                                        system->length - system->small_padded);
    return isfinite(sum);
}

/* ---- The same in two parts, for the moving basis ---- */

void mrac_loop_costly_terms(void *context, double t, const double *z, double *phi) {
    mrac_loop *loop = context;
    double *own = loop->controller.wires.phi;
    mrac_loop_set_time(loop, t);
    measure(loop, z);
    loop->controller.wires.phi = phi;
    costly_terms(loop, z);
    loop->controller.wires.phi = own;
}

bool mrac_loop_small_rate(void *context, const double *z, const double *f_hat, double *dz) {
    mrac_loop *loop = context;
    for (size_t i = 0; i < loop->design->nominal.inputs; i++)
        loop->controller.wires.f_hat[i] = f_hat[i];
    measure(loop, z);
    control(loop, &loop->law_without_weights, z, dz);
    actuate(loop, z, dz);
    return rates_are_finite(&loop->system, dz);
}

/* ---- The cause of a rate that is not finite ---- */

static const char *nonfinite_signal(const mrac_signals *signals, double t) {
    for (size_t i = 0; i < signals->count; i++)
        if (!isfinite(mrac_signal_value(&signals->items[i], t)))
            return signals->items[i].path;
    return NULL;
}

/* The first in the order of the signals' flow is the cause, and the others follow from it. */
const char *mrac_loop_find_nonfinite(void *context, const double *z) {
    const mrac_loop *loop = context;
    const mrac_environment *environment = &loop->draw->environment;
    const char *path = nonfinite_signal(&environment->command, loop->wires.t);
    if (path || (path = nonfinite_signal(&environment->disturbance, loop->wires.t)))
        return path;
    if (!mrac_all_finite(z, loop->system.small_count))
        return NULL;
    if ((path = mrac_stage_find_nonfinite(&loop->sensor, z)) ||
        (path = mrac_stage_find_nonfinite(&loop->plant, z)))
        return path;
    return mrac_controller_find_nonfinite(&loop->controller, loop->digital ? loop->digital->z : z);
}
