#include "loop/metrics/built_in.h"

enum { ENERGY, RADIUS, REFERENCE, FIRST_LEVEL }; /* the quantities after e and u */

/* An interpolant oscillates near a jump. Its last term then exceeds this share of the first two. */
static const double ringing_share = 0.02;

mrac_metrics mrac_metrics_new(mrac_scope *scope, mrac_loop *loop) {
    const mrac_actuator *actuator = &loop->design->environment.actuator;
    size_t errors = mrac_error_count(loop->design), inputs = loop->design->nominal.inputs;
    size_t levels = actuator->limited || actuator->rate_limited ? MRAC_LEVELS : 1;
    size_t misses = mrac_loop_has_fit_error(loop) ? inputs : 0;
    size_t width = mrac_padded(errors + inputs + FIRST_LEVEL + levels + misses);
    mrac_metrics *m = MRAC_NEW(scope, mrac_metrics, 1);
    *m = (mrac_metrics){m, loop, errors, inputs, levels, misses, width, .domain_fit_error = NAN};
    m->freezes = mrac_frozen_from(loop->design) < loop->design->clock.duration;
    m->differences = MRAC_NEW(scope, double, (MRAC_TRACE_POINTS * width));
    m->values = MRAC_NEW(scope, double, (MRAC_MOST_NODES * width));
    m->controls = MRAC_NEW(scope, mrac_trace, inputs);
    m->state_error = MRAC_NEW(scope, double, errors);
    return *m;
}

void mrac_metrics_start(mrac_metrics *m) {
    *m = *m->fresh;
    memset(m->controls, 0, m->inputs * sizeof *m->controls);
    memset(m->state_error, 0, m->errors * sizeof(double));
}

/* The quantities that follow from the small states z. */
static void measure_states(const mrac_metrics *m, double t, const double *z, double *values) {
    const double *extent = m->loop->design->domain.extent;
    double *extras = values + m->errors + m->inputs, radius = 0;
    mrac_loop_error(m->loop, t, z, values);
    for (size_t i = 0; i < m->loop->design->nominal.states; i++) {
        double share = extent ? z[i] / extent[i] : 0;
        radius += share * share;
    }
    extras[RADIUS] = radius;
    extras[REFERENCE] = mrac_quadratic(m->loop->design->limiter.gauge, mrac_loop_x_ref(m->loop, z));
}

static double feature_energy(const mrac_metrics *m, const mrac_integrator *integrator) {
    const double *phi = m->loop->controller.wires.phi;
    if (integrator->method == MRAC_ADAMS_IN_BASIS)
        return integrator->basis->energy;
    return phi ? mrac_simd_kernels()->dot(phi, phi, m->loop->design->nominal.features) : 0;
}

/* The quantities that the wires hold. */
static void measure_wires(const mrac_metrics *m, double energy) {
    const mrac_wires *outer = &m->loop->wires, *inner = &m->loop->controller.wires;
    const double levels[] = {inner->limiter_level, outer->position_level, outer->rate_level};
    double *u = m->values + m->errors, *extras = u + m->inputs;
    for (size_t i = 0; i < m->inputs; i++)
        u[i] = outer->u[i];
    for (size_t k = 0; k < m->levels && k < MRAC_LEVELS; k++)
        extras[FIRST_LEVEL + k] = levels[k];
    extras[ENERGY] = energy;
    for (size_t i = 0; i < m->misses; i++)
        extras[FIRST_LEVEL + m->levels + i] =
            mrac_uncertainty(m->loop, i, outer->x) - m->loop->controller.estimate[i];
}

static double time_above(double level, double from, double to, double gap) {
    if ((from > level) == (to > level))
        return from > level ? gap : 0;
    return gap * (mrac_larger(from, to) - level) / fabs(to - from);
}

double mrac_metrics_variation(const mrac_metrics *m) {
    double sum = 0;
    for (size_t i = 0; i < m->inputs; i++)
        sum += m->controls[i].variation;
    return sum;
}

/* Notes the variation of u when the tail begins. Call it before each change of u is added. */
static void note_tail(mrac_metrics *m, bool in_tail) {
    if (in_tail && !m->in_tail)
        m->early_variation = mrac_metrics_variation(m);
    m->in_tail |= in_tail;
}

/* Accumulates the metrics over an interval, from m->values at `count` Lobatto nodes. */
static inline __attribute__((always_inline)) void take_piece(mrac_metrics *m, size_t count,
                                                             double length) {
    const double *u = m->values + m->errors, *extras = u + m->inputs;
    const double *nodes = mrac_lobatto[count].nodes;
    double error[MRAC_MOST_NODES] = {0}, control[MRAC_MOST_NODES] = {0};
    size_t width = m->width;
    for (size_t i = 0; i < m->errors; i++) {
        mrac_piece e = {count, m->values + i, width};
        for (size_t k = 0; k < count; k++)
            error[k] += mrac_piece_at(e, k) * mrac_piece_at(e, k);
        m->state_error[i] += length * mrac_piece_mean_square(e);
    }
    for (size_t i = 0; i < m->inputs; i++) {
        for (size_t k = 0; k < count; k++)
            control[k] += u[k * width + i] * u[k * width + i];
        mrac_trace_follow(&m->controls[i], (mrac_piece){count, u + i, width});
    }
    for (size_t i = 0; i < m->levels; i++)
        for (size_t k = 1; k < count; k++)
            m->time_above[i] += time_above(1, extras[(k - 1) * width + FIRST_LEVEL + i],
                                           extras[k * width + FIRST_LEVEL + i],
                                           (nodes[k] - nodes[k - 1]) * length / 2);
    mrac_peak_follow(&m->error, (mrac_piece){count, error, 1});
    mrac_peak_follow(&m->control, (mrac_piece){count, control, 1});
    mrac_peak_follow(&m->radius, (mrac_piece){count, extras + RADIUS, width});
    mrac_peak_follow(&m->reference, (mrac_piece){count, extras + REFERENCE, width});
    m->tail_error += m->in_tail ? length * mrac_piece_mean((mrac_piece){count, error, 1}) : 0;
    m->frozen_error += m->frozen ? length * mrac_piece_mean((mrac_piece){count, error, 1}) : 0;
    for (size_t i = 0; (m->freezes ? m->frozen : m->in_tail) && i < m->misses; i++)
        m->fit_error += length * mrac_piece_mean_square((mrac_piece){
                                     count, extras + FIRST_LEVEL + m->levels + i, width});
    m->control_energy += length * mrac_piece_mean((mrac_piece){count, control, 1});
    m->feature_energy += length * mrac_piece_mean((mrac_piece){count, extras + ENERGY, width});
}

/* Returns whether a quantity's polynomial oscillates, and then interpolates it linearly instead. */
static inline bool stop_ringing(const mrac_metrics *m, size_t terms, const double *factors,
                                size_t quantity, double *values) {
    const double *own = m->differences + quantity;
    double first = factors[1] * own[m->width], second = factors[2] * own[2 * m->width];
    bool rings = fabs(factors[terms - 1] * own[(terms - 1) * m->width]) >
                 ringing_share * (fabs(first) + fabs(second));
    if (rings)
        values[quantity] = own[0] + first;
    return rings;
}

/* The values at the time `ago` before the end of the latest step. u may have corners, and so may
 * f_hat, which is part of it, and the actuator's levels, which follow it. */
static void interpolate(const mrac_metrics *m, size_t terms, double ago, double *values) {
    double factors[MRAC_TRACE_POINTS] = {1};
    for (size_t k = 1; k < terms; k++)
        factors[k] = factors[k - 1] * (m->ago[k - 1] - ago);
    mrac_simd_kernels()->combine_rows(terms, factors, m->differences, m->width, values, m->width);
    size_t levels = m->errors + m->inputs + FIRST_LEVEL;
    for (size_t i = 0; terms > 2 && i < m->inputs; i++)
        if (stop_ringing(m, terms, factors, m->errors + i, values) && m->misses)
            stop_ringing(m, terms, factors, levels + m->levels + i, values);
    for (size_t k = 1; k < m->levels && terms > 2; k++)
        stop_ringing(m, terms, factors, levels + k, values);
}

/* Runge-Kutta keeps no history, so the states come from its dense output. The other quantities are
 * then held by a digital controller, or change little in a step. */
static void find_values(const mrac_metrics *m, mrac_integrator *integrator, double ago,
                        double *values) {
    if (ago == 0)
        mrac_simd_kernels()->scale(1, m->differences, values, m->width);
    else
        interpolate(m, m->points, ago, values);
    if (integrator->method == MRAC_RUNGE_KUTTA && ago > 0)
        measure_states(m, integrator->t - ago,
                       mrac_integrator_small_near(integrator, integrator->t - ago), values);
}

/* Accumulates the metrics over a part of the latest step. `from` and `to` count back from the
 * step's end, and the first row of m->values is at `from`. A high order means short steps through a
 * smooth stretch, where three nodes are as good as four. */
static void cover(mrac_metrics *m, mrac_integrator *integrator, double from, double to) {
    size_t count = integrator->method == MRAC_RUNGE_KUTTA || m->points > 4 ? 3 : 4;
    for (size_t k = 1; k < count; k++)
        find_values(m, integrator, to + (1 - mrac_lobatto[count].nodes[k]) * (from - to) / 2,
                    m->values + k * m->width);
    if (count == 3) /* with a constant count, the loops unroll */
        take_piece(m, 3, from - to);
    else
        take_piece(m, 4, from - to);
}

static double time_into_tail(const mrac_metrics *m, double t) {
    return t - (1 - MRAC_TAIL) * m->loop->design->clock.duration;
}

void mrac_metrics_jump(mrac_metrics *m, const mrac_integrator *integrator) {
    measure_states(m, integrator->t, mrac_integrator_small(integrator), m->values);
    measure_wires(m, feature_energy(m, integrator));
    memcpy(m->differences, m->values, m->width * sizeof(double));
    m->points = 1;
    m->frozen =
        integrator->t >= mrac_frozen_from(m->loop->design) - m->loop->design->clock.resolution;
    m->projecting = m->loop->controller.wires.projecting;
    note_tail(m, time_into_tail(m, integrator->t) > m->loop->design->clock.resolution);
    const double *u = m->values + m->errors, *extras = u + m->inputs;
    for (size_t i = 0; i < m->inputs; i++)
        mrac_trace_enter(&m->controls[i], u[i]);
    m->error = mrac_larger(m->error, mrac_dot(m->values, m->values, m->errors));
    m->control = mrac_larger(m->control, mrac_dot(u, u, m->inputs));
    m->radius = mrac_larger(m->radius, extras[RADIUS]);
    m->reference = mrac_larger(m->reference, extras[REFERENCE]);
}

/* Adds m->values to the divided differences, and replaces them by those of the step before. */
static void push_point(mrac_metrics *m, double step, size_t terms) {
    for (size_t k = terms - 1; k > 0; k--)
        m->ago[k] = m->ago[k - 1] + step;
    mrac_simd_kernels()->push_differences(terms, m->ago, m->differences, m->values, m->width);
    m->points = terms;
}

/* The interpolant's number of terms. Below the time resolution, higher differences overflow. */
static size_t choose_terms(const mrac_metrics *m, const mrac_integrator *integrator) {
    size_t degree = (size_t)integrator->order;
    if (integrator->method == MRAC_RUNGE_KUTTA ||
        integrator->step < m->loop->design->clock.resolution)
        return 2;
    if (degree > m->points)
        degree = m->points;
    return degree < MRAC_TRACE_POINTS ? degree + 1 : MRAC_TRACE_POINTS;
}

void mrac_metrics_step(mrac_metrics *m, mrac_integrator *integrator) {
    double step = integrator->step, tail = time_into_tail(m, integrator->t);
    measure_states(m, integrator->t, mrac_integrator_small(integrator), m->values);
    measure_wires(m, m->loop->digital ? m->differences[m->errors + m->inputs + ENERGY]
                                      : feature_energy(m, integrator));
    push_point(m, step, choose_terms(m, integrator));
    if (tail > 0 && tail < step) {
        cover(m, integrator, step, tail);
        find_values(m, integrator, tail, m->values);
    }
    note_tail(m, tail > m->loop->design->clock.resolution);
    cover(m, integrator, tail > 0 && tail < step ? tail : step, 0);
    bool projecting = m->loop->controller.wires.projecting;
    m->projection_time += step * (m->projecting + projecting) / 2;
    m->projecting = projecting;
}
