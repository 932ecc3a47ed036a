#include "loop/system/loop.h"

static void read_time(void *context, const double *z, double *out) {
    (void)z;
    const mrac_clock *clock = &((const mrac_loop *)context)->design->clock;
    for (size_t k = 0; k < clock->count; k++)
        out[k] = mrac_sample_time(clock, k);
}

static void read_x(void *context, const double *z, double *out) {
    memcpy(out, z, ((const mrac_loop *)context)->design->nominal.states * sizeof *z);
}

static void read_x_ref(void *context, const double *z, double *out) {
    const mrac_loop *loop = context;
    memcpy(out, mrac_loop_x_ref(loop, z), loop->design->nominal.states * sizeof *z);
}

static void read_error(void *context, const double *z, double *out) {
    mrac_loop *loop = context;
    mrac_loop_error(loop, loop->wires.t, z, out);
}

bool mrac_loop_has_fit_error(const mrac_loop *loop) {
    return loop->terms && loop->controller.estimate;
}

bool mrac_gains_differ(const mrac_loop *loop, mrac_matrix used, mrac_matrix ideal) {
    const double rounding = 1e-9;
    double difference = 0;
    for (size_t i = 0; i < used.rows; i++)
        for (size_t j = 0; j < used.columns; j++)
            difference += fabs(MRAC_AT(used, i, j) - MRAC_AT(ideal, i, j) / loop->terms->lambda[i]);
    return !(difference <= rounding * mrac_matrix_norm(used));
}

bool mrac_uncertainty_is_f(const mrac_loop *loop) {
    const mrac_design *nominal = &loop->design->nominal;
    return loop->terms && !loop->design->baseline && !loop->controller.feedforward &&
           !loop->draw->environment.plant.effectiveness.uses &&
           memcmp(loop->terms->lambda, nominal->effectiveness, nominal->inputs * sizeof(double)) ==
               0 &&
           !mrac_gains_differ(loop, nominal->Kx, loop->draw->ideal.Kx) &&
           !mrac_gains_differ(loop, nominal->Kr, loop->draw->ideal.Kr);
}

/* f, plus the difference between the rest of the control and the ideal one for this draw. */
double mrac_uncertainty(const mrac_loop *loop, size_t input, const double *x) {
    if (loop->uncertainty_is_f)
        return loop->terms->f[input];
    const mrac_design *nominal = &loop->design->nominal;
    const mrac_wires *wires = &loop->controller.wires;
    const double *fed = loop->controller.feedforward;
    double used = loop->design->baseline
                      ? wires->u_linear[input]
                      : mrac_row_dot(nominal->Kx, input, x) +
                            mrac_row_dot(nominal->Kr, input, wires->r) + (fed ? fed[input] : 0);
    double ideal = mrac_row_dot(loop->draw->ideal.Kx, input, x) +
                   mrac_row_dot(loop->draw->ideal.Kr, input, wires->r) +
                   (fed ? mrac_row_dot(loop->draw->ideal.Ku, input, fed) : 0);
    if (wires->v && wires->v[input] != 0) {
        used += wires->v[input] / nominal->effectiveness[input];
        ideal += wires->v[input];
    }
    return loop->terms->f[input] + (used - ideal / loop->terms->lambda[input]);
}

static void read_uncertainty(void *context, const double *z, double *out) {
    const mrac_loop *loop = context;
    for (size_t i = 0; i < loop->design->nominal.inputs; i++)
        out[i] = mrac_uncertainty(loop, i, z);
}

/* Under `reference: baseline` the matrices are for the law's x, which has the baseline's states
 * too. */
static void declare_design(const mrac_setup *setup, const mrac_loop *loop) {
    const mrac_loop_design *design = loop->design;
    const mrac_design *model = design->law_model;
    size_t n = model->states;
    bool appended = n > design->nominal.states,
         has_Ar = mrac_has_error_dynamics(&design->reference);
    const char *rows = appended ? "law_state" : "state";
    const char *columns = appended ? "law_state_column" : "state_column";
    const mrac_stored arrays[] = {
        {MRAC_IF(has_Ar, "design/P"), MRAC_ONCE, .axes = {{rows, n}, {columns, n}},
         .values = model->P.values},
        {MRAC_IF(has_Ar, "design/Ar"), MRAC_ONCE, .axes = {{rows, n}, {columns, n}},
         .values = model->Ar.values},
        {MRAC_IF(has_Ar, "design/Kx"), MRAC_ONCE, .axes = {{"input", model->inputs}, {rows, n}},
         .values = model->Kx.values},
        {MRAC_IF(design->reference.kind != MRAC_OWN_REFERENCE, "design/Kr"), MRAC_ONCE,
         .axes = {{"input", model->inputs}, {"command", model->commands}},
         .values = model->Kr.values},
        {"time", MRAC_ONCE, .axes = {{"time", design->clock.count}}, .read = read_time},
        {MRAC_IF(design->domain.extent, "domain/scale"), MRAC_ONCE,
         .axes = {{"state", design->nominal.states}}, .values = design->domain.scale},
        {MRAC_IF(design->domain.extent, "domain/radius"), MRAC_ONCE,
         .values = &design->domain.radius}};
    MRAC_DECLARE_ARRAYS(setup, loop, arrays);
}

static void read_ranges(void *context, const double *z, double *out) {
    (void)z;
    const mrac_actuator *actuator = &((const mrac_loop *)context)->draw->environment.actuator;
    for (size_t i = 0; i < actuator->inputs; i++) {
        *out++ = actuator->servos[i].low;
        *out++ = actuator->servos[i].high;
    }
}

#define SIGNAL(exists, name, axis, length)                                                         \
    MRAC_IF(exists, "signals/" name), MRAC_EACH_SAMPLE, MRAC_SAVE_ALL, .axes = {{axis, length}}

void mrac_declare_loop_arrays(const mrac_setup *setup, const mrac_loop *loop) {
    const mrac_loop_design *design = loop->design;
    size_t n = setup->design->states, inputs = setup->design->inputs;
    const mrac_wires *outer = &loop->wires, *inner = &loop->controller.wires;
    const double *f_hat = loop->controller.estimate;
    bool has_model = loop->ideal.count &&
                     (design->reference.kind != MRAC_OWN_REFERENCE || design->wiring.own.xr);
    const mrac_stored signals[] = {
        {"signals/e", MRAC_EACH_SAMPLE, MRAC_SAVE_ERROR,
         .axes = {{mrac_error_axis(design).name, mrac_error_count(design)}}, .read = read_error},
        {SIGNAL(true, "x", "state", n), .read = read_x},
        {SIGNAL(true, "x_ref", "state", n), .read = read_x_ref},
        {SIGNAL(true, "r", "command", setup->design->commands), outer->command},
        {SIGNAL(true, "u", "input", inputs), outer->u},
        {SIGNAL(outer->u_actual != outer->u, "u_actual", "input", inputs), outer->u_actual},
        {SIGNAL(inner->y != outer->x, "y", "measurement", setup->design->measurements), inner->y},
        {SIGNAL(has_model, "x_model", "state", n), inner->xr},
        {SIGNAL(loop->terms, "f", "input", inputs), .read = read_uncertainty},
        {SIGNAL(f_hat, "f_hat", "input", inputs), f_hat},
        {SIGNAL(true, "mu", NULL, 0), &inner->mu}};
    const mrac_stored at_start[] = {
        {"guarantee_reason", MRAC_AT_RUN_START, .values = &loop->draw->judgement.stored},
        {MRAC_IF(design->environment.actuator.limited, "actuator/range"), MRAC_AT_RUN_START,
         MRAC_SAVE_ALL, .axes = {{"input", inputs}, {"end", 2}}, .read = read_ranges}};
    declare_design(setup, loop);
    MRAC_DECLARE_ARRAYS(setup, loop, signals);
    mrac_limiter_declare(setup, &design->limiter);
    MRAC_DECLARE_ARRAYS(setup, loop, at_start);
}
