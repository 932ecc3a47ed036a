/* Reads the sections `actuator` and `perturbation`. */
#include "diagram/delay.h"
#include "hardware/actuator.h"
#include "scenario/maxima.h"

#define OWNER mrac_actuator_spec
const mrac_key mrac_actuator_keys[] = {
    {KEY_MATRIX(delay), .sign = MRAC_NON_NEGATIVE, .help = "The delay of each input, in s (0)."},
    {KEY_MATRIX(limit), .sign = MRAC_POSITIVE,
     .help = "The largest size of each input (no limit)."},
    {KEY_MATRIX(range), .help = "In place of limit: [low, high], or such a row for each input."},
    {KEY_MATRIX(bandwidth), .sign = MRAC_POSITIVE,
     .help = "The bandwidth of each input's first-order lag, in rad/s (no lag)."},
    {KEY_MATRIX(rate), .sign = MRAC_POSITIVE,
     .help = "The fastest that the lag can move, per s (no limit)."},
    {KEY_MATRIX(numerator), .help = "The transfer function's numerator, highest power first."},
    {KEY_MATRIX(denominator), .help = "Its denominator, of at least the numerator's degree."},
    {0}};
#undef OWNER

#define OWNER mrac_perturbation
const mrac_key mrac_perturbation_keys[] = {
    {KEY_NON_NEGATIVE(delay), .fallback = "0", .help = "Added to each input's delay, in s."},
    {KEY_NUMBER(gain), .fallback = "1", .help = "Multiplies each input."},
    {0}};
#undef OWNER

typedef struct {
    size_t degree;
    const double *values; /* highest power first */
} polynomial;

static polynomial read_polynomial(mrac_scope *scope, mrac_matrix given, const char *path) {
    if (given.rows != 1 && given.columns != 1)
        mrac_refuse(scope, path,
                    "a transfer function needs numerator and denominator, each a "
                    "list of coefficients with the highest power first");
    polynomial result = {given.rows * given.columns - 1, given.values};
    for (; result.degree > 0 && result.values[0] == 0; result.degree--)
        result.values++;
    if (result.values[0] == 0 || result.degree > MRAC_MAX_ACTUATOR_ORDER)
        mrac_refuse(scope, path, "must not be zero, and may have degree %d at most",
                    MRAC_MAX_ACTUATOR_ORDER);
    return result;
}

static double coefficient(polynomial p, size_t power) {
    return power <= p.degree ? p.values[p.degree - power] : 0;
}

static mrac_transfer_function realise(mrac_scope *scope, polynomial top, polynomial bottom) {
    size_t order = bottom.degree;
    double lead = coefficient(bottom, order), poles = fabs(coefficient(bottom, 0) / lead);
    mrac_transfer_function form = {order, order && poles > 0 ? pow(poles, 1 / (double)order) : 1,
                                   MRAC_NEW(scope, double, order), MRAC_NEW(scope, double, order),
                                   coefficient(top, order) / lead};
    for (size_t k = 0; k < order; k++) {
        double unit = lead * pow(form.frequency, (double)(order - k));
        form.feedback[k] = coefficient(bottom, k) / unit;
        form.output[k] = coefficient(top, k) / unit - form.direct * form.feedback[k];
    }
    double above = coefficient(top, 0), below = coefficient(bottom, 0);
    form.static_gain = above / below;
    if (above != 0 && below != 0)
        form.slow_delay = fmax(coefficient(bottom, 1) / below - coefficient(top, 1) / above, 0);
    return form;
}

static mrac_transfer_function read_transfer(mrac_scope *scope, const mrac_actuator_spec *spec,
                                            const char *path) {
    if (!spec->numerator.rows && !spec->denominator.rows)
        return (mrac_transfer_function){.direct = 1, .static_gain = 1};
    const char *top_path = mrac_path(scope, path, "numerator");
    polynomial top = read_polynomial(scope, spec->numerator, top_path);
    polynomial bottom =
        read_polynomial(scope, spec->denominator, mrac_path(scope, path, "denominator"));
    if (top.degree > bottom.degree)
        mrac_refuse(
            scope, top_path,
            "has degree %zu, above the denominator's %zu; the transfer function must be proper",
            top.degree, bottom.degree);
    return realise(scope, top, bottom);
}

/* Sets the position limits of `count` servos. */
static void read_ranges(mrac_scope *scope, const mrac_actuator_spec *spec, const char *path,
                        mrac_servo *servos, size_t count) {
    const char *range_path = mrac_path(scope, path, "range");
    if (spec->range.rows && spec->limit.rows)
        mrac_refuse(scope, range_path, "give either limit or range, not both");
    const double *limit = mrac_as_each(scope, spec->limit, count, mrac_path(scope, path, "limit"));
    bool shared = spec->range.rows * spec->range.columns == 2;
    mrac_matrix given = mrac_as_matrix(scope, spec->range, shared ? 1 : count, 2, range_path);
    for (size_t i = 0; i < count; i++) {
        double size = spec->limit.rows ? limit[i] : INFINITY;
        servos[i].low = spec->range.rows ? MRAC_AT(given, shared ? 0 : i, 0) : -size;
        servos[i].high = spec->range.rows ? MRAC_AT(given, shared ? 0 : i, 1) : size;
        if (!(servos[i].low < servos[i].high))
            mrac_refuse(scope, range_path, "must be [low, high], with low below high");
    }
}

/* Reads the map at `path`, which serves `count` more inputs. */
static void add_servos(mrac_scope *scope, mrac_symbols *symbols, double period, const char *path,
                       size_t count, mrac_actuator *all) {
    mrac_actuator_spec spec;
    mrac_read_section(scope, symbols, path, mrac_actuator_keys, &spec);
    const char *delay_path = mrac_path(scope, path, "delay");
    const char *rate_path = mrac_path(scope, path, "rate");
    if (spec.rate.rows && !spec.bandwidth.rows)
        mrac_refuse(scope, rate_path, "limits the rate of a lag, so it needs a bandwidth too");
    const double *delay = mrac_as_each(scope, spec.delay, count, delay_path);
    const double *rate = mrac_as_each(scope, spec.rate, count, rate_path);
    const double *bandwidth =
        mrac_as_each(scope, spec.bandwidth, count, mrac_path(scope, path, "bandwidth"));
    read_ranges(scope, &spec, path, all->servos + all->inputs, count);
    mrac_transfer_function transfer = read_transfer(scope, &spec, path);
    for (size_t i = 0; i < count; i++) {
        mrac_check_delay(scope, delay[i], period, delay_path);
        mrac_servo *servo = &all->servos[all->inputs++];
        servo->delay = delay[i];
        servo->bandwidth = bandwidth[i];
        servo->rate = spec.rate.rows ? rate[i] : INFINITY;
        servo->transfer = transfer;
    }
    all->delayed |= spec.delay.rows > 0;
    all->limited |= spec.limit.rows || spec.range.rows;
    all->lagged |= spec.bandwidth.rows > 0;
    all->rate_limited |= spec.rate.rows > 0;
    all->filtered |= spec.numerator.rows > 0;
}

/* The section is one map for all inputs, or a list with a map for each. */
mrac_actuator mrac_actuator_read(mrac_scope *scope, mrac_symbols *symbols, size_t inputs,
                                 double period) {
    mrac_actuator all = {0, MRAC_NEW(scope, mrac_servo, inputs)};
    const mrac_node *node = mrac_node_entry(scope->root, "actuator");
    if (!node || node->kind != MRAC_SEQUENCE)
        add_servos(scope, symbols, period, "actuator", inputs, &all);
    else if (node->count != inputs)
        mrac_refuse(scope, "actuator",
                    "a list needs one map for each of the %zu inputs, but has %zu; {} is an ideal "
                    "actuator",
                    inputs, node->count);
    while (all.inputs < inputs)
        add_servos(scope, symbols, period, mrac_path_item(scope, "actuator", all.inputs), 1, &all);
    return all;
}

mrac_perturbation mrac_perturbation_read(mrac_scope *scope, mrac_symbols *symbols, double period) {
    mrac_perturbation perturbation;
    mrac_read_section(scope, symbols, "perturbation", mrac_perturbation_keys, &perturbation);
    mrac_check_delay(scope, perturbation.delay, period, "perturbation.delay");
    return perturbation;
}

bool mrac_actuator_is_ideal(const mrac_actuator *actuator) {
    bool ideal = !actuator->limited && !actuator->lagged;
    for (const mrac_servo *servo = actuator->servos; servo < actuator->servos + actuator->inputs;
         servo++)
        ideal &= servo->delay == 0 && servo->transfer.order == 0 && servo->transfer.direct == 1;
    return ideal;
}
