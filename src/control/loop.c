#include "control/loop.h"

#include "simd/kernels.h"

#include <string.h>

static mrac_layout lay_out(const mrac_design *design) {
    const mrac_law *law = &design->law;
    mrac_layout at = {.reference = design->states, .hedge = 2 * design->states};
    at.actuator = at.hedge + (law->spec.hedge ? design->states : 0);
    at.filter = at.actuator + design->inputs * design->nominal.actuator.order;
    at.used = at.filter + (law->predicts ? design->inputs : 0);
    at.head = mrac_padded(at.used);
    at.filtered = at.head + design->inputs * design->stack.padded;
    at.size = at.filtered + (law->predicts ? design->stack.padded : 0);
    return at;
}

mrac_loop mrac_loop_new(mrac_scope *scope, const mrac_design *design) {
    mrac_loop loop = {design, lay_out(design), .features = mrac_features_new(scope, &design->stack),
                      .history = mrac_history_new(scope, &design->law)};
    double **arrays[] = {
        &loop.r,     &loop.disturbance, &loop.lambda, &loop.f_hat,   &loop.recovery, &loop.linear,
        &loop.u,     &loop.applied,     &loop.f,      &loop.pushed,  &loop.e,        &loop.error,
        &loop.drive, &loop.target,      &loop.decay,  &loop.scratch, &loop.d};
    for (size_t i = 0; i < MRAC_LENGTH(arrays); i++)
        *arrays[i] =
            mrac_zeros(scope, design->states + design->inputs + design->commands, 1).values;
    loop.phi = MRAC_NEW(scope, double, design->stack.padded);
    loop.terms = MRAC_NEW(scope, const double *, design->law.spec.concurrent.size + 3);
    loop.factors = MRAC_NEW(scope, double, design->law.spec.concurrent.size + 3);
    return loop;
}

void mrac_loop_start(mrac_loop *loop, double *y) {
    const mrac_design *design = loop->design;
    const double *x0 = loop->world->plant.x0, *xr0 = design->reference.x0;

    loop->history.count = 0;
    memset(y, 0, loop->at.size * sizeof *y);
    memcpy(y, x0, design->states * sizeof *y);
    memcpy(y + loop->at.reference, xr0 ? xr0 : x0, design->states * sizeof *y);
    memcpy(y + loop->at.head, design->law.initial, (loop->at.filtered - loop->at.head) * sizeof *y);
    for (size_t i = 0; design->law.predicts && i < design->inputs; i++)
        y[loop->at.filter + i] = design->law.spec.filter * mrac_row_dot(design->unmix, i, x0);
}

double mrac_loop_enter(mrac_loop *loop, double t) {
    double freeze = loop->design->law.spec.freeze_at, resolution = loop->design->clock.resolution;
    double end = mrac_world_piece_end(loop->world, t);
    mrac_world_enter(loop->world, t);
    loop->time = NAN;
    loop->frozen = freeze <= t + resolution;
    return !loop->frozen && freeze < end - resolution ? freeze : end;
}

void mrac_loop_set_time(mrac_loop *loop, double t) {
    if (t == loop->time)
        return;
    const mrac_world *world = loop->world;
    bool first = isnan(loop->time);
    loop->time = t;
    for (size_t j = 0; j < loop->design->commands; j++)
        loop->r[j] = 0;
    mrac_signals_add(&world->command, t, loop->r);
    if (world->disturbance.count) {
        memset(loop->disturbance, 0, (world->plant.inputs + world->plant.states) * sizeof(double));
        mrac_signals_add(&world->disturbance, t, loop->disturbance);
    }
    if (first || world->plant.effectiveness.uses)
        mrac_evaluate(&world->plant.effectiveness, t, NULL, loop->lambda);
}

void mrac_loop_set_uncertainty(mrac_loop *loop, const double *x) {
    const mrac_plant *plant = &loop->world->plant;
    mrac_plant_term_evaluate(&plant->f, loop->time, x, loop->f);
    mrac_plant_term_evaluate(&plant->d, loop->time, x, loop->d);
    for (size_t i = 0; i < plant->inputs; i++)
        loop->f[i] += loop->disturbance[i];
    for (size_t i = 0; i < plant->states; i++)
        loop->d[i] += loop->disturbance[plant->inputs + i];
}

/* mu and u_rec */
static void limit(mrac_loop *loop, const double *x) {
    const mrac_limiter_design *design = &loop->design->limiter;
    loop->gauge = mrac_quadratic(design->gauge, x);
    loop->mu = mrac_limiter_share(design, loop->gauge);
    if (loop->mu > 0)
        mrac_limiter_recover(loop->limiter, x, loop->recovery);
}

/* dx/dt = A x + B Lambda (act(u) + f) + (1 - mu) Bc r + d */
static void move_plant(mrac_loop *loop, const double *y, double *rate) {
    const mrac_plant *plant = &loop->world->plant;
    const mrac_actuator *actuator = &loop->world->actuator;

    for (size_t i = 0; i < plant->inputs; i++) {
        size_t own = loop->at.actuator + i * actuator->order;
        loop->applied[i] = mrac_saturate(actuator, i, loop->u[i]);

        loop->pushed[i] =
            loop->lambda[i] *
            (mrac_actuate(actuator, loop->applied[i], y + own, rate + own) + loop->f[i]);
    }
    mrac_plant_rate(plant, y, loop->pushed, 1 - loop->mu, loop->r, loop->d, rate);
}

/* Element i of mu Bc r: the part of the command that the limiter holds back. */
static double withheld(const mrac_loop *loop, size_t i) {
    mrac_matrix Bc = loop->design->nominal.plant.Bc;
    return Bc.rows ? loop->mu * mrac_row_dot(Bc, i, loop->r) : 0;
}

/* deta/dt = (Ar - L) eta + B Lambda-hat (sat(u) - u0) - mu Bc r */
static void move_hedge(mrac_loop *loop, const double *eta, double *rate) {
    const mrac_design *design = loop->design;
    for (size_t i = 0; i < design->inputs; i++)
        loop->scratch[i] = loop->applied[i] - (loop->linear[i] - loop->f_hat[i]);
    for (size_t i = 0; i < design->states; i++) {
        rate[i] = mrac_row_dot(design->reference.Ae, i, eta) +
                  mrac_row_dot(design->input, i, loop->scratch) - withheld(loop, i);
        loop->error[i] -= eta[i];
    }
}

/* y_f = omega M x - w,  dw/dt = omega (y_f + M (Ar x + Br r - mu Bc r) + sat(u) - Kx x - Kr r) */
static void move_filter(mrac_loop *loop, const double *x, const double *w, double *rate) {
    const mrac_design *design = loop->design;
    double omega = design->law.spec.filter;
    for (size_t i = 0; i < design->states; i++)
        loop->scratch[i] = mrac_row_dot(design->reference.A, i, x) +
                           mrac_row_dot(design->reference.B, i, loop->r) - withheld(loop, i);
    for (size_t i = 0; i < design->inputs; i++) {
        loop->target[i] = omega * mrac_row_dot(design->unmix, i, x) - w[i];
        rate[i] = omega * (loop->target[i] + mrac_row_dot(design->unmix, i, loop->scratch) +
                           loop->applied[i] - loop->linear[i]);
    }
}

bool mrac_loop_head_rate(mrac_loop *loop, const double *y, double *rate) {
    const mrac_design *design = loop->design;
    const mrac_layout *at = &loop->at;
    for (size_t i = 0; i < design->states; i++)
        loop->error[i] = loop->e[i] = y[i] - y[at->reference + i];

    limit(loop, y);
    mrac_control(&design->gains, y, loop->r, loop->f_hat, loop->mu, loop->recovery, loop->linear,
                 loop->u);
    move_plant(loop, y, rate);
    mrac_reference_rate(&design->reference, y + at->reference, loop->r, loop->e,
                        rate + at->reference);
    if (design->law.spec.hedge)
        move_hedge(loop, y + at->hedge, rate + at->hedge);
    if (design->law.predicts)
        move_filter(loop, y, y + at->filter, rate + at->filter);

    loop->gate = loop->frozen ? 0 : mrac_law_gate(&design->law, loop->error);
    for (size_t i = 0; i < design->inputs; i++)
        loop->drive[i] = mrac_row_dot(design->law.BtP, i, loop->error);
    double sum = 0;
    for (size_t i = 0; i < at->used; i++)
        sum += rate[i];
    return isfinite(sum);
}

/* Adds -G's vectors and factors for one column to the terms, and returns how many there are. */
static size_t add_prediction_errors(mrac_loop *loop, const double *y, size_t input, size_t count) {
    const mrac_adaptation_spec *spec = &loop->design->law.spec;
    const mrac_history *history = &loop->history;
    size_t length = loop->design->stack.padded;
    const double **terms = loop->terms + count;
    double *factors = loop->factors + count;
    terms[0] = y + loop->at.filtered;
    for (size_t k = 0; k < history->count; k++)
        terms[1 + k] = history->features[k];
    mrac_simd_kernels()->dots(y + loop->at.head + input * length, 1 + history->count, terms, 0,
                              length, factors);
    factors[0] = spec->composite.gain * (loop->target[input] - factors[0]);
    for (size_t k = 0; k < history->count; k++)
        factors[1 + k] =
            spec->concurrent.gain * (MRAC_AT(history->targets, k, input) - factors[1 + k]);
    return count + 1 + history->count;
}

/* dtheta/dt = Proj(theta, z Gamma (Phi drive - leak theta - G)) */
static void adapt(mrac_loop *loop, const double *y, size_t input, double *rate) {
    const mrac_law *law = &loop->design->law;
    const double *theta = y + loop->at.head + input * law->stack->padded;
    double leak = mrac_law_leak(law, loop->drive);
    if (law->leaks || law->predicts) {
        loop->terms[0] = loop->phi;
        loop->factors[0] = loop->drive[input];
        loop->terms[1] = theta;
        loop->factors[1] = -leak;
        size_t count =
            law->predicts && loop->gate > 0 ? add_prediction_errors(loop, y, input, 2) : 2;
        mrac_simd_kernels()->combine(count, loop->factors, loop->terms, rate, law->stack->padded);
        mrac_law_apply_gains(law, loop->gate, rate, rate);
    } else {
        mrac_law_apply_gains(law, loop->gate * loop->drive[input], loop->phi, rate);
    }
    double pull = mrac_law_project(law, theta, rate);
    loop->decay[input] = loop->gate * leak + pull;
    loop->projecting |= pull > 0;
}

bool mrac_loop_rate(mrac_loop *loop, double t, const double *y, double *rate) {
    const mrac_design *design = loop->design;
    const mrac_kernels *kernels = mrac_simd_kernels();
    const mrac_layout *at = &loop->at;
    size_t length = design->stack.padded;
    mrac_loop_set_time(loop, t);
    mrac_loop_set_uncertainty(loop, y);
    mrac_features_evaluate(&loop->features, t, y, loop->r, loop->phi);
    for (size_t i = 0; i < design->inputs; i++)
        loop->f_hat[i] = kernels->dot(y + at->head + i * length, loop->phi, length);
    for (size_t i = at->used; i < at->head; i++)
        rate[i] = 0;
    bool finite = mrac_loop_head_rate(loop, y, rate);
    loop->projecting = false;
    for (size_t i = 0; i < design->inputs; i++)
        adapt(loop, y, i, rate + at->head + i * length);
    if (design->law.predicts)
        kernels->sum(design->law.spec.filter, loop->phi, -design->law.spec.filter, y + at->filtered,
                     rate + at->filtered, length);
    return finite;
}
