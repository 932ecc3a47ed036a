#include "loop/metrics.h"

#include <math.h>
#include <string.h>

enum { ENERGY, RADIUS, REFERENCE, FIRST_LEVEL }; /* the quantities after e and u */

/* A parabola is fitted only to three points whose two gaps are within this factor. */
static const double most_uneven = 5;

/* A bend that is more than four times the one before it comes from a jump or a corner. */
static const double least_bend_share = 0.25;

/* A polynomial rings near a jump. That shows as a last term above this share of the first two. */
static const double ringing_share = 0.02;

mrac_metrics mrac_metrics_new(mrac_scope *scope, const mrac_loop *loop) {
    const mrac_actuator *actuator = &loop->design->environment.actuator;
    size_t states = loop->design->nominal.states, inputs = loop->design->nominal.inputs;
    size_t levels = actuator->limited || actuator->rate_limited ? MRAC_LEVELS : 1;
    size_t width = mrac_padded(states + inputs + FIRST_LEVEL + levels);
    return (mrac_metrics){
        loop,
        states,
        inputs,
        levels,
        width,
        .differences = MRAC_NEW(scope, double, (MRAC_TRACE_POINTS * width)),
        .values = MRAC_NEW(scope, double, width),
        .controls = MRAC_NEW(scope, mrac_trace, inputs),
        .state_error = MRAC_NEW(scope, double, states),
    };
}

void mrac_metrics_start(mrac_metrics *m) {
    *m = (mrac_metrics){m->loop,
                        m->states,
                        m->inputs,
                        m->levels,
                        m->width,
                        .differences = m->differences,
                        .values = m->values,
                        .controls = m->controls,
                        .state_error = m->state_error};
    memset(m->controls, 0, m->inputs * sizeof *m->controls);
    memset(m->state_error, 0, m->states * sizeof(double));
}

/* The quantities that follow from the small states z. */
static void measure_states(const mrac_metrics *m, const double *z) {
    const double *extent = m->loop->design->domain.extent, *x_ref = z + m->loop->x_ref;
    double *extras = m->values + m->states + m->inputs, radius = 0;
    for (size_t i = 0; i < m->states; i++) {
        m->values[i] = z[i] - x_ref[i];
        double share = extent ? z[i] / extent[i] : 0;
        radius += share * share;
    }
    extras[RADIUS] = radius;
    extras[REFERENCE] = mrac_quadratic(m->loop->design->limiter.gauge, x_ref);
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
    double *u = m->values + m->states, *extras = u + m->inputs;
    for (size_t i = 0; i < m->inputs; i++)
        u[i] = outer->u[i];
    for (size_t k = 0; k < m->levels && k < MRAC_LEVELS; k++)
        extras[FIRST_LEVEL + k] = levels[k];
    extras[ENERGY] = energy;
}

/* Moves a trace on to `value`. If its latest value was a turning point, returns how far beyond that
 * the parabola through the three goes. `ratio` is the new gap over the old; 0 if they do not
 * compare. A turn is smooth only if the trace bent the same way, and about as much, just before. */
static inline double advance(mrac_trace *trace, double value, double ratio) {
    double before = trace->latest - trace->earlier, after = value - trace->latest, beyond = 0;
    if (before * after < 0 && ratio > 0) {
        double slope = (before * ratio + after / ratio) / (1 + ratio);
        double bend = (after / ratio - before) / (1 + ratio);
        double earlier_ratio = trace->ratio, earlier_rise = trace->earlier - trace->earliest;
        double earlier_bend =
            (before - earlier_rise * earlier_ratio) * earlier_ratio / (1 + earlier_ratio);
        if (earlier_bend / bend > least_bend_share)
            beyond = -slope * slope / (4 * bend);
    }
    *trace = (mrac_trace){trace->earlier, trace->latest, value, ratio,
                          mrac_larger(trace->peak, mrac_larger(value, trace->latest + beyond))};
    return beyond;
}

static double time_above(double level, double from, double to, double gap) {
    if ((from > level) == (to > level))
        return from > level ? gap : 0;
    return gap * (mrac_larger(from, to) - level) / fabs(to - from);
}

/* Takes in m->values, which come `gap` after the last ones. */
static void visit(mrac_metrics *m, double gap) {
    const double *u = m->values + m->states, *extras = u + m->inputs;
    double ratio = gap < most_uneven * m->gap && m->gap < most_uneven * gap ? gap / m->gap : 0;
    double variation = 0;
    for (size_t i = 0; i < m->inputs; i++) {
        double change = m->started ? fabs(u[i] - m->controls[i].latest) : 0;
        variation += change + 2 * fabs(advance(&m->controls[i], u[i], ratio));
    }
    m->variation += variation;
    m->tail_variation += m->in_tail ? variation : 0;
    for (size_t k = 0; k < m->levels; k++) {
        m->time_above[k] += time_above(1, m->level[k], extras[FIRST_LEVEL + k], gap);
        m->level[k] = extras[FIRST_LEVEL + k];
    }
    advance(&m->error, mrac_dot(m->values, m->values, m->states), ratio);
    advance(&m->control, mrac_dot(u, u, m->inputs), ratio);
    advance(&m->radius, extras[RADIUS], ratio);
    advance(&m->reference, extras[REFERENCE], ratio);
    m->gap = gap;
    m->started = true;
}

static void integrate(mrac_metrics *m, double weight) {
    for (size_t i = 0; i < m->states; i++)
        m->state_error[i] += weight * m->values[i] * m->values[i];
    m->tail_error += m->in_tail ? weight * m->error.latest : 0;
    m->control_energy += weight * m->control.latest;
    m->feature_energy += weight * m->values[m->states + m->inputs + ENERGY];
}

/* Sets m->values to those at `ago` before the latest step. Where u rings, a straight line serves.
 */
static void interpolate(const mrac_metrics *m, size_t terms, double ago) {
    double factors[MRAC_TRACE_POINTS] = {1};
    if (ago == 0)
        terms = 1;
    for (size_t k = 1; k < terms; k++)
        factors[k] = factors[k - 1] * (m->ago[k - 1] - ago);
    mrac_simd_kernels()->combine_rows(terms, factors, m->differences, m->width, m->values,
                                      m->width);
    for (size_t i = m->states; terms > 2 && i < m->states + m->inputs; i++) {
        const double *u = m->differences + i;
        double first = factors[1] * u[m->width], second = factors[2] * u[2 * m->width];
        if (fabs(factors[terms - 1] * u[(terms - 1) * m->width]) >
            ringing_share * (fabs(first) + fabs(second)))
            m->values[i] = u[0] + first;
    }
}

/* A Runge-Kutta step has no earlier ones to lean on, and gives the states within it itself. The
 * other quantities are then held by a digital controller, or change little in a step. */
static void find_values(const mrac_metrics *m, mrac_integrator *integrator, double ago) {
    interpolate(m, m->points, ago);
    if (integrator->method == MRAC_RUNGE_KUTTA && ago > 0)
        measure_states(m, mrac_integrator_small_near(integrator, integrator->t - ago));
}

/* Covers the time from `from` to `to` before the latest step. m->values are those at its start. */
static void cover(mrac_metrics *m, mrac_integrator *integrator, double from, double to) {
    /* A high order means short steps through a smooth stretch, where three points are as good as
     * four. */
    static const struct {
        size_t count;
        double nodes[4], weights[4];
    } rules[] = {{4,
                  {0, 0.27639320225002106, 0.7236067977499789, 1},
                  {1.0 / 12, 5.0 / 12, 5.0 / 12, 1.0 / 12}},
                 {3, {0, 0.5, 1}, {1.0 / 6, 4.0 / 6, 1.0 / 6}}};
    size_t rule = integrator->method == MRAC_RUNGE_KUTTA || m->points > 4;
    const double *nodes = rules[rule].nodes, *weights = rules[rule].weights;
    double length = from - to;
    integrate(m, weights[0] * length);
    for (size_t k = 1; k < rules[rule].count; k++) {
        find_values(m, integrator, to + (1 - nodes[k]) * length);
        visit(m, (nodes[k] - nodes[k - 1]) * length);
        integrate(m, weights[k] * length);
    }
}

static double time_into_tail(const mrac_metrics *m, double t) {
    return t - (1 - MRAC_TAIL) * m->loop->design->clock.duration;
}

void mrac_metrics_jump(mrac_metrics *m, const mrac_integrator *integrator) {
    measure_states(m, mrac_integrator_small(integrator));
    measure_wires(m, feature_energy(m, integrator));
    memcpy(m->differences, m->values, m->width * sizeof(double));
    m->points = 1;
    m->projecting = m->loop->controller.wires.projecting;
    m->in_tail = time_into_tail(m, integrator->t) > m->loop->design->clock.resolution;
    visit(m, 0);
}

/* Puts m->values in front of the divided differences. Leaves the values of the step before there.
 */
static void push_point(mrac_metrics *m, double step, size_t terms) {
    for (size_t k = terms - 1; k > 0; k--)
        m->ago[k] = m->ago[k - 1] + step;
    mrac_simd_kernels()->push_differences(terms, m->ago, m->differences, m->values, m->width);
    m->points = terms;
}

/* Differences over steps that time cannot resolve would overflow. */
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
    measure_states(m, mrac_integrator_small(integrator));
    measure_wires(m, m->loop->digital ? m->differences[m->states + m->inputs + ENERGY]
                                      : feature_energy(m, integrator));
    push_point(m, step, choose_terms(m, integrator));
    if (tail > 0 && tail < step) {
        m->in_tail = false;
        cover(m, integrator, step, tail);
    }
    m->in_tail = tail > 0;
    cover(m, integrator, m->in_tail && tail < step ? tail : step, 0);
    bool projecting = m->loop->controller.wires.projecting;
    m->projection_time += step * (m->projecting + projecting) / 2;
    m->projecting = projecting;
}
