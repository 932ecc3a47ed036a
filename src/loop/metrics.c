#include "loop/metrics.h"

#include <math.h>
#include <string.h>

enum { ENERGY, RADIUS, GAUGE, REFERENCE, EXTRAS }; /* the quantities after e and u */

// clang-format off
#define SCALAR_METRICS(X)                                                                          \
    X(rms_error) X(rms_error_tail) X(max_error) X(rms_control) X(max_control) X(control_variation) \
    X(mean_feature_energy) X(max_radius) X(limiter_time) X(projection_time) X(end_time) X(steps)   \
    X(stiff_steps) X(evaluations)
// clang-format on
#define NAME(metric) "metrics/" #metric,
#define INDEX(metric) metric##_at,
static const char *const names[] = {SCALAR_METRICS(NAME)};
enum { SCALAR_METRICS(INDEX) SCALARS };

static const char *const counter_names[] = {"solver/moving_basis_steps", "solver/arrowhead_steps",
                                            "solver/returns_from_bdf"};

void mrac_metrics_lay_out(mrac_scope *scope, mrac_record *layout, size_t states, mrac_save save) {
    for (size_t i = 0; i < SCALARS; i++)
        mrac_record_add(scope, layout, names[i], NULL, NULL);
    mrac_record_add(scope, layout, "metrics/rms_state_error", MRAC_AXES({"state", states}), NULL);
    for (size_t i = 0; save >= MRAC_SAVE_ALL && i < MRAC_LENGTH(counter_names); i++)
        mrac_record_add(scope, layout, counter_names[i], NULL, NULL);
}

mrac_metrics mrac_metrics_new(mrac_scope *scope, const mrac_loop *loop) {
    size_t width =
        mrac_padded(loop->design->nominal.states + loop->design->nominal.inputs + EXTRAS);
    return (mrac_metrics){
        .loop = loop,
        .width = width,
        .differences = MRAC_NEW(scope, double, MRAC_TRACE_POINTS *width),
        .values = MRAC_NEW(scope, double, width),
        .inputs = MRAC_NEW(scope, mrac_trace, loop->design->nominal.inputs),
        .state_error = MRAC_NEW(scope, double, loop->design->nominal.states),
    };
}

void mrac_metrics_start(mrac_metrics *m) {
    *m = (mrac_metrics){m->loop,
                        m->width,
                        .differences = m->differences,
                        .values = m->values,
                        .inputs = m->inputs,
                        .state_error = m->state_error};
    memset(m->inputs, 0, m->loop->design->nominal.inputs * sizeof *m->inputs);
    memset(m->state_error, 0, m->loop->design->nominal.states * sizeof(double));
}

static void measure(const mrac_metrics *m, const mrac_integrator *integrator) {
    const mrac_design *design = &m->loop->design->nominal;
    const double *x = mrac_integrator_small(integrator), *xr = x + m->loop->x_ref;
    const double *extent = m->loop->design->domain.extent;
    const mrac_wires *wires = &m->loop->controller.wires;
    double *u = m->values + design->states, *extras = u + design->inputs, radius = 0;
    for (size_t i = 0; i < design->states; i++) {
        m->values[i] = x[i] - xr[i];
        double share = extent ? x[i] / extent[i] : 0;
        radius += share * share;
    }
    for (size_t i = 0; i < design->inputs; i++)
        u[i] = wires->u[i];
    extras[ENERGY] = integrator->method == MRAC_ADAMS_IN_BASIS
                         ? integrator->basis->energy
                         : mrac_simd_kernels()->dot(wires->phi, wires->phi, design->features);
    extras[RADIUS] = radius;
    extras[GAUGE] = wires->limiter_level;
    extras[REFERENCE] = mrac_quadratic(m->loop->design->limiter.gauge, xr);
}

/* Moves a trace on to `value`. If its latest value was a turning point, returns how far beyond that
 * the parabola through the three goes. `ratio` is the new gap over the old; 0 if they do not
 * compare. */
static inline double advance(mrac_trace *trace, double value, double ratio) {
    double before = trace->latest - trace->earlier, after = value - trace->latest, beyond = 0;
    if (before * after < 0 && ratio > 0) {
        double slope = (before * ratio + after / ratio) / (1 + ratio);
        double bend = (after / ratio - before) / (1 + ratio);
        beyond = -slope * slope / (4 * bend);
    }
    trace->peak = mrac_larger(trace->peak, mrac_larger(value, trace->latest + beyond));
    trace->earlier = trace->latest;
    trace->latest = value;
    return beyond;
}

static double time_above(double level, double from, double to, double gap) {
    if ((from > level) == (to > level))
        return from > level ? gap : 0;
    return gap * (mrac_larger(from, to) - level) / fabs(to - from);
}

/* Takes in m->values, which come `gap` after the last ones. */
static void visit(mrac_metrics *m, double gap) {
    const mrac_design *design = &m->loop->design->nominal;
    const double *u = m->values + design->states, *extras = u + design->inputs;
    double ratio = gap < 5 * m->gap && m->gap < 5 * gap ? gap / m->gap : 0;
    for (size_t i = 0; i < design->inputs; i++) {
        double change = m->started ? fabs(u[i] - m->inputs[i].latest) : 0;
        m->variation += change + 2 * fabs(advance(&m->inputs[i], u[i], ratio));
    }
    m->limiter_time += time_above(1, m->gauge.latest, extras[GAUGE], gap);
    m->gauge.latest = extras[GAUGE];
    advance(&m->error, mrac_dot(m->values, m->values, design->states), ratio);
    advance(&m->control, mrac_dot(u, u, design->inputs), ratio);
    advance(&m->radius, extras[RADIUS], ratio);
    advance(&m->reference, extras[REFERENCE], ratio);
    m->gap = gap;
    m->started = true;
}

static void integrate(mrac_metrics *m, double weight, bool in_tail) {
    const mrac_design *design = &m->loop->design->nominal;
    for (size_t i = 0; i < design->states; i++)
        m->state_error[i] += weight * m->values[i] * m->values[i];
    m->tail_error += in_tail ? weight * m->error.latest : 0;
    m->control_energy += weight * m->control.latest;
    m->feature_energy += weight * m->values[design->states + design->inputs + ENERGY];
}

/* Sets m->values to those at `ago` before the latest step. Near a jump in u the polynomial would
 * ring. That shows as a last term that is not small, and a straight line serves instead. */
static void interpolate(const mrac_metrics *m, size_t terms, double ago) {
    double factors[MRAC_TRACE_POINTS] = {1};
    if (ago == 0)
        terms = 1;
    for (size_t k = 1; k < terms; k++)
        factors[k] = factors[k - 1] * (m->ago[k - 1] - ago);
    mrac_simd_kernels()->combine_rows(terms, factors, m->differences, m->width, m->values,
                                      m->width);
    for (size_t i = m->loop->design->nominal.states;
         terms > 2 && i < m->loop->design->nominal.states + m->loop->design->nominal.inputs; i++) {
        const double *u = m->differences + i;
        double first = factors[1] * u[m->width], second = factors[2] * u[2 * m->width];
        if (fabs(factors[terms - 1] * u[(terms - 1) * m->width]) >
            0.02 * (fabs(first) + fabs(second)))
            m->values[i] = u[0] + first;
    }
}

/* Covers the time from `from` to `to` before the latest step. m->values are those at its start. */
static void cover(mrac_metrics *m, size_t terms, double from, double to, bool in_tail) {
    /* A high order means short steps through a smooth stretch, where three points are as good as
     * four. */
    static const struct {
        size_t count;
        double nodes[4], weights[4];
    } rules[] = {{4,
                  {0, 0.27639320225002106, 0.7236067977499789, 1},
                  {1.0 / 12, 5.0 / 12, 5.0 / 12, 1.0 / 12}},
                 {3, {0, 0.5, 1}, {1.0 / 6, 4.0 / 6, 1.0 / 6}}};
    const double *nodes = rules[terms > 4].nodes, *weights = rules[terms > 4].weights;
    double length = from - to;
    integrate(m, weights[0] * length, in_tail);
    for (size_t k = 1; k < rules[terms > 4].count; k++) {
        interpolate(m, terms, to + (1 - nodes[k]) * length);
        visit(m, (nodes[k] - nodes[k - 1]) * length);
        integrate(m, weights[k] * length, in_tail);
    }
}

void mrac_metrics_jump(mrac_metrics *m, const mrac_integrator *integrator) {
    measure(m, integrator);
    memcpy(m->differences, m->values, m->width * sizeof(double));
    m->points = 1;
    m->projecting = m->loop->controller.wires.projecting;
    visit(m, 0);
}

/* Puts m->values in front of the divided differences. Leaves the values of the step before there.
 */
static void push_point(mrac_metrics *m, double step, size_t terms) {
    for (size_t k = terms - 1; k > 0; k--)
        m->ago[k] = m->ago[k - 1] + step;
    for (size_t j = 0; j < m->width; j += MRAC_LANES) {
        double carried[MRAC_LANES], *row = m->differences + j;
        for (size_t i = 0; i < MRAC_LANES; i++) {
            carried[i] = m->values[j + i];
            m->values[j + i] = row[i];
        }
        for (size_t k = 1; k < terms; k++, row += m->width) {
            double inverse = 1 / m->ago[k];
            for (size_t i = 0; i < MRAC_LANES; i++) {
                double next = (carried[i] - row[i]) * inverse;
                row[i] = carried[i];
                carried[i] = next;
            }
        }
        memcpy(row, carried, sizeof carried);
    }
    m->points = terms;
}

void mrac_metrics_step(mrac_metrics *m, const mrac_integrator *integrator) {
    const mrac_clock *clock = &m->loop->design->clock;
    size_t degree =
        integrator->order < MRAC_TRACE_POINTS ? (size_t)integrator->order : MRAC_TRACE_POINTS - 1;
    double step = integrator->step, tail = integrator->t - 0.75 * clock->duration;
    /* Differences over steps that time cannot resolve would overflow. */
    size_t terms = step < clock->resolution ? 2 : 1 + (degree < m->points ? degree : m->points);
    measure(m, integrator);
    push_point(m, step, terms);
    if (tail > 0 && tail < step) {
        cover(m, terms, step, tail, false);
        cover(m, terms, tail, 0, true);
    } else {
        cover(m, terms, step, 0, tail > 0);
    }
    bool projecting = m->loop->controller.wires.projecting;
    m->projection_time += step * (m->projecting + projecting) / 2;
    m->projecting = projecting;
}

static void store_counters(const mrac_integrator *integrator, const mrac_record *record) {
    const mrac_ode_statistics *counted = &integrator->statistics;
    const size_t counts[] = {counted->steps_by[MRAC_ADAMS_IN_BASIS],
                             integrator->jacobian.structure ? counted->steps_by[MRAC_BDF] : 0,
                             counted->returns_from_bdf};
    for (size_t i = 0; i < MRAC_LENGTH(counts); i++) {
        double *value = mrac_record_values(record, counter_names[i]);
        if (value)
            *value = (double)counts[i];
    }
}

void mrac_metrics_store(const mrac_metrics *m, const mrac_integrator *integrator, double end_time,
                        mrac_record *record) {
    const mrac_design *design = &m->loop->design->nominal;
    double valid = record->status == MRAC_DONE ? 1 : NAN,
           duration = m->loop->design->clock.duration, error = 0;
    double *each = mrac_record_values(record, "metrics/rms_state_error");
    for (size_t i = 0; i < design->states; i++) {
        each[i] = valid * sqrt(m->state_error[i] / duration);
        error += m->state_error[i];
    }
    double elapsed = integrator->t > 0 ? integrator->t : NAN;
    const double values[SCALARS] = {
        [rms_error_at] = valid * sqrt(error / duration),
        [rms_error_tail_at] = valid * sqrt(4 * m->tail_error / duration),
        [max_error_at] = valid * sqrt(m->error.peak),
        [rms_control_at] = valid * sqrt(m->control_energy / duration),
        [max_control_at] = valid * sqrt(m->control.peak),
        [control_variation_at] = valid * m->variation,
        [mean_feature_energy_at] = valid * m->feature_energy / duration,
        [max_radius_at] = m->loop->design->domain.extent ? sqrt(m->radius.peak) : NAN,
        [limiter_time_at] = mrac_clamp(m->limiter_time / elapsed, 0, 1),
        [projection_time_at] = mrac_clamp(m->projection_time / elapsed, 0, 1),
        [end_time_at] = end_time,
        [steps_at] = (double)integrator->statistics.steps,
        [stiff_steps_at] = (double)integrator->statistics.steps_by[MRAC_BDF],
        [evaluations_at] = (double)integrator->statistics.evaluations,
    };
    for (size_t i = 0; i < SCALARS; i++)
        *mrac_record_values(record, names[i]) = values[i];
    store_counters(integrator, record);
}
