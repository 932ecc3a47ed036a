#include "solver/samples.h"

#include <string.h>

void mrac_samples_lay_out(mrac_scope *scope, mrac_record *layout, const mrac_design *design,
                          mrac_save save) {
    mrac_axis time = {"time", design->clock.count}, state = {"state", design->states};
    mrac_axis input = {"input", design->inputs}, feature = {"feature", design->stack.count};
    if (save >= MRAC_SAVE_ERROR)
        mrac_record_add(scope, layout, "signals/e", MRAC_AXES(time, state), NULL);
    if (save < MRAC_SAVE_ALL)
        return;
    mrac_record_add(scope, layout, "signals/x", MRAC_AXES(time, state), NULL);
    mrac_record_add(scope, layout, "signals/x_ref", MRAC_AXES(time, state), NULL);
    mrac_record_add(scope, layout, "signals/r", MRAC_AXES(time, {"command", design->commands}),
                    NULL);
    mrac_record_add(scope, layout, "signals/u", MRAC_AXES(time, input), NULL);
    mrac_record_add(scope, layout, "signals/f", MRAC_AXES(time, input), NULL);
    mrac_record_add(scope, layout, "signals/f_hat", MRAC_AXES(time, input), NULL);
    mrac_record_add(scope, layout, "signals/theta_norm", MRAC_AXES(time, input), NULL);
    mrac_record_add(scope, layout, "signals/mu", MRAC_AXES(time), NULL);
    mrac_record_add(scope, layout, "theta", MRAC_AXES(feature, input), NULL);
    if (save >= MRAC_SAVE_WEIGHTS)
        mrac_record_add(scope, layout, "signals/theta", MRAC_AXES(time, feature, input), NULL);
}

mrac_samples mrac_samples_start(const mrac_record *record, mrac_gains ideal,
                                const mrac_reduction *reduction) {
#define SIGNAL(name) .name = mrac_record_values(record, "signals/" #name)
    return (mrac_samples){.ideal = ideal,
                          .reduction = reduction,
                          SIGNAL(e),
                          SIGNAL(x),
                          SIGNAL(x_ref),
                          SIGNAL(r),
                          SIGNAL(u),
                          SIGNAL(f),
                          SIGNAL(f_hat),
                          SIGNAL(theta_norm),
                          SIGNAL(mu),
                          SIGNAL(theta),
                          .final_theta = mrac_record_values(record, "theta")};
#undef SIGNAL
}

static void store_row(double *signal, size_t sample, const double *values, size_t count) {
    memcpy(signal + sample * count, values, count * sizeof *values);
}

static const mrac_stack *stored_stack(const mrac_samples *to, const mrac_loop *loop) {
    return to->reduction ? &to->reduction->full->stack : &loop->design->stack;
}

static void store_weights(const mrac_samples *to, const mrac_loop *loop, const double *y,
                          double *out) {
    const mrac_design *design = loop->design;
    for (size_t i = 0; i < design->inputs; i++) {
        const double *theta = y + loop->at.head + i * design->stack.padded;
        mrac_stack_pack(stored_stack(to, loop),
                        to->reduction ? mrac_reduction_expand(to->reduction, theta) : theta,
                        out + i, design->inputs);
    }
}

static void store_all(const mrac_samples *to, const mrac_loop *loop, const double *y) {
    const mrac_design *design = loop->design;
    size_t k = to->next, inputs = design->inputs;
    store_row(to->x, k, y, design->states);
    store_row(to->x_ref, k, y + loop->at.reference, design->states);
    store_row(to->r, k, loop->r, design->commands);
    store_row(to->u, k, loop->u, inputs);
    store_row(to->f_hat, k, loop->f_hat, inputs);
    to->mu[k] = loop->mu;
    for (size_t i = 0; i < inputs; i++) {
        const double *theta = y + loop->at.head + i * design->stack.padded;
        double ideal = mrac_row_dot(to->ideal.Kx, i, y) + mrac_row_dot(to->ideal.Kr, i, loop->r);
        to->f[k * inputs + i] = loop->f[i] + (loop->linear[i] - ideal / loop->lambda[i]);
        to->theta_norm[k * inputs + i] =
            sqrt(mrac_simd_kernels()->dot(theta, theta, design->stack.padded));
    }
    if (to->theta)
        store_weights(to, loop, y, to->theta + k * stored_stack(to, loop)->count * inputs);
}

void mrac_samples_store(mrac_samples *to, mrac_integrator *integrator, double until) {
    const mrac_loop *loop = integrator->loop;
    const mrac_clock *clock = &loop->design->clock;
    size_t n = loop->design->states;
    for (; to->e && to->next < clock->count && mrac_sample_time(clock, to->next) <= until;
         to->next++) {
        double t = mrac_sample_time(clock, to->next);
        const double *y =
            to->x ? mrac_integrator_observe(integrator, t) : mrac_integrator_head_at(integrator, t);
        for (size_t i = 0; i < n; i++)
            to->e[to->next * n + i] = y[i] - y[loop->at.reference + i];
        if (to->x)
            store_all(to, loop, y);
    }
}

void mrac_samples_finish(const mrac_samples *samples, mrac_integrator *integrator) {
    if (samples->final_theta)
        store_weights(samples, integrator->loop, mrac_integrator_observe(integrator, integrator->t),
                      samples->final_theta);
}
