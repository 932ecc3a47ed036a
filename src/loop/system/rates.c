/* The right-hand side of the closed loop. */
#include "loop/system/loop.h"

#include "simd/kernels.h"

/* From the plant's state to the measurement. */
static inline void measure(mrac_loop *loop, const double *z) {
    mrac_stage_output(&loop->plant, z);
    mrac_stage_output(&loop->sensor, z);
}

/* From the command round to the plant's state. */
static inline void actuate(mrac_loop *loop, const double *z, double *dz) {
    mrac_stage_output(&loop->actuator, z);
    mrac_stage_rate(&loop->actuator, z, dz);
    mrac_stage_rate(&loop->plant, z, dz);
    mrac_stage_rate(&loop->sensor, z, dz);
    mrac_stage_rate(&loop->ideal, z, dz);
}

/* Zeroes the rates of the small states, as some belong to no component, and of the padding at
 * the end of each wide variable. */
static void clear_rates(const mrac_system *system, double *dz) {
    memset(dz, 0, system->small_padded * sizeof *dz);
    for (const mrac_wide_variable *wide = system->wide; wide < system->wide + system->wide_count;
         wide++)
        if (wide->length)
            memset(dz + wide->offset + wide->length - MRAC_LANES, 0, MRAC_LANES * sizeof *dz);
}

/* The rate of weights in gradient form is finite if its drive and leak are, so it is not read. */
static inline bool rates_are_finite(const mrac_system *system, const double *dz) {
    const mrac_gradient_form *form = system->gradient ? system->gradient->form : NULL;
    double sum = 0;
    for (size_t i = 0; i < system->small_count; i++)
        sum += dz[i];
    for (size_t i = 0; form && i < form->columns; i++)
        sum += form->drive[i] + (form->leak ? form->leak[i] : 0);
    if (system->wide_count > (form && form->plain_below > 0))
        sum += mrac_simd_kernels()->dot(dz + system->small_padded, dz + system->small_padded,
                                        system->length - system->small_padded);
    return isfinite(sum);
}

bool mrac_loop_rate(void *context, double t, const double *z, double *dz) {
    mrac_loop *loop = context;
    clear_rates(&loop->system, dz);
    mrac_loop_set_time(loop, t);
    measure(loop, z);
    mrac_stage_costly_terms(&loop->plant, z);
    mrac_controller_output(&loop->controller, z);
    mrac_controller_rate(&loop->controller, z, dz);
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
    if (environment->command.orders) {
        double *rates = wires->command + nominal->commands;
        memset(rates, 0, environment->command.orders * nominal->commands * sizeof *rates);
        mrac_signals_add_rates(&environment->command, t, nominal->commands, rates);
    }
    if (environment->disturbance.count) {
        memset(wires->disturbance, 0, (nominal->inputs + nominal->states) * sizeof(double));
        mrac_signals_add(&environment->disturbance, t, wires->disturbance);
    }
}

void mrac_loop_error(mrac_loop *loop, double t, const double *z, double *error) {
    if (!loop->has_own_error) {
        for (size_t i = 0; i < loop->design->nominal.states; i++)
            error[i] = z[i] - z[loop->x_ref + i];
        return;
    }
    const mrac_diagram_run *ideal = loop->ideal.parts->self;
    mrac_loop_set_time(loop, t);
    loop->ideal_x = (double *)z;
    mrac_diagram_run_stage(ideal, MRAC_RATE_STAGE, z);
    memcpy(error, mrac_diagram_array(ideal, "e"), mrac_error_count(loop->design) * sizeof *z);
    loop->ideal_x = loop->wires.x;
}

/* ---- The same in two parts, for the moving basis ---- */

/* Phi is written straight to its place, unless the diagram reads it too. */
void mrac_loop_costly_terms(void *context, double t, const double *z, double *phi) {
    mrac_loop *loop = context;
    mrac_controller *controller = &loop->controller;
    double *own = controller->wires.phi;
    mrac_loop_set_time(loop, t);
    measure(loop, z);
    if (controller->wires.x != loop->wires.y || loop->design->regressor.reads_command)
        mrac_controller_measure(controller, z);
    controller->wires.phi = controller->phi ? own : phi;
    mrac_stage_costly_terms(&loop->plant, z);
    mrac_controller_features(controller, z);
    controller->wires.phi = own;
    if (controller->phi)
        memcpy(phi, own, loop->design->nominal.features * sizeof *phi);
}

bool mrac_loop_small_rate(void *context, const double *z, const double *f_hat, double *dz) {
    mrac_loop *loop = context;
    for (size_t i = 0; i < loop->gradient.form->columns; i++)
        loop->controller.products[0][i] = f_hat[i];
    measure(loop, z);
    mrac_controller_small_rate(&loop->controller, z, dz);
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

/* Names the first signal around the loop that is not finite, since it causes the later ones. */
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
    if (loop->digital)
        return mrac_controller_find_nonfinite(&loop->controller, loop->digital->z,
                                              loop->digital->layout.length);
    return mrac_controller_find_nonfinite(&loop->controller, z, loop->system.length);
}
