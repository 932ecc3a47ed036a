#include "hardware/signals.h"

#include "base/random.h"

#include <complex.h>

void mrac_signals_draw(const mrac_signals *signals, uint64_t seed) {
    for (size_t i = 0; i < signals->count; i++)
        if (signals->items[i].noise.omega)
            mrac_noise_draw(&signals->items[i].noise, mrac_stream(seed, signals->items[i].path));
}

/* The number of rows whose time is t or earlier. */
static size_t rows_until(mrac_matrix points, double t) {
    size_t low = 0, high = points.rows;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (MRAC_AT(points, middle, 0) <= t)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double next_edge(const mrac_signal_spec *spec, double t) {
    if (spec->type == MRAC_SQUARE)
        return (floor(2 * t / spec->period) + 1) * spec->period / 2;
    if (spec->type == MRAC_TABLE) {
        size_t row = rows_until(spec->points, t);
        return row < spec->points.rows ? MRAC_AT(spec->points, row, 0) : INFINITY;
    }
    return spec->start > t ? spec->start : spec->end > t ? spec->end : INFINITY;
}

double mrac_signals_next_edge(const mrac_signals *signals, double t) {
    double edge = INFINITY;
    for (size_t i = 0; i < signals->count; i++)
        edge = fmin(edge, next_edge(&signals->items[i].spec, t));
    return edge;
}

static void enter_table(mrac_signal *signal, double inside) {
    mrac_matrix points = signal->spec.points;
    size_t next = rows_until(points, inside), row = next ? next - 1 : 0;
    signal->since = MRAC_AT(points, row, 0);
    signal->level = signal->spec.amplitude * MRAC_AT(points, row, 1);
    signal->slope = 0;
    if (next > 0 && next < points.rows && !signal->spec.hold)
        signal->slope = (signal->spec.amplitude * MRAC_AT(points, next, 1) - signal->level) /
                        (MRAC_AT(points, next, 0) - signal->since);
}

void mrac_signals_enter(const mrac_signals *signals, double inside) {
    for (size_t i = 0; i < signals->count; i++) {
        mrac_signal *signal = &signals->items[i];
        const mrac_signal_spec *spec = &signal->spec;
        signal->level = inside < spec->start || inside >= spec->end ? 0 : spec->amplitude;
        if (spec->type == MRAC_SQUARE && fmod(inside, spec->period) >= spec->period / 2)
            signal->level = -spec->amplitude;
        if (spec->type == MRAC_TABLE)
            enter_table(signal, inside);
    }
}

double mrac_signal_value(const mrac_signal *signal, double t) {
    const mrac_signal_spec *spec = &signal->spec;
    double value, since = t - spec->start;
    switch (spec->type) {
    case MRAC_SINE:
        return signal->level * sin(spec->omega * t + spec->phase);
    case MRAC_CHIRP:
        value =
            spec->omega + (spec->omega_end - spec->omega) * since / (2 * (spec->end - spec->start));
        return signal->level * sin(value * since + spec->phase);
    case MRAC_NOISE:
    case MRAC_DRYDEN:
        return signal->level * mrac_noise_value(&signal->noise, t);
    case MRAC_EXPRESSION:
        mrac_evaluate(&signal->expression, t, NULL, &value);
        return value;
    default:
        return signal->level + signal->slope * (t - signal->since);
    }
}

/* The solver asks for many nearby times. So the sine and cosine of the nearest quarter radian are
 * kept, and Taylor's series, which is exact to rounding there, gives the rest. */
static double sine_from_anchor(mrac_signal *signal, double angle) {
    double anchor = angle + 0x1.8p50 - 0x1.8p50, d = angle - anchor, q = d * d;
    if (anchor != signal->anchor || signal->cosine == 0)
        sincos(signal->anchor = anchor, &signal->sine, &signal->cosine);
    double sine = d - d * q * (1.0 / 6 - q * (1.0 / 120 - q * (1.0 / 5040 - q * (1.0 / 362880))));
    double fall = q * (0.5 - q * (1.0 / 24 - q * (1.0 / 720 - q * (1.0 / 40320))));
    return signal->sine + (signal->cosine * sine - signal->sine * fall);
}

void mrac_signals_add(const mrac_signals *signals, double t, double *out) {
    for (mrac_signal *own = signals->items; own < signals->items + signals->count; own++)
        out[own->output] +=
            own->spec.type == MRAC_SINE
                ? own->level * sine_from_anchor(own, own->spec.omega * t + own->spec.phase)
                : mrac_signal_value(own, t);
}

/* A sine or a chirp is the imaginary part of level exp(i angle). By Leibniz's rule, each derivative
 * of that follows from the two before it. */
static void add_rates_of_wave(const mrac_signal *signal, double t, size_t orders, size_t outputs,
                              double *out) {
    const mrac_signal_spec *spec = &signal->spec;
    bool sweeps = spec->type == MRAC_CHIRP;
    double since = sweeps ? t - spec->start : t;
    double sweep = sweeps ? (spec->omega_end - spec->omega) / (spec->end - spec->start) : 0;
    double angle = (spec->omega + sweep * since / 2) * since + spec->phase;
    double complex latest = signal->level * cexp(I * angle), before = 0;
    for (size_t k = 0; k < orders; k++) {
        double complex next =
            I * ((spec->omega + sweep * since) * latest + (double)k * sweep * before);
        out[k * outputs] += cimag(next);
        before = latest;
        latest = next;
    }
}

void mrac_signals_add_rates(const mrac_signals *signals, double t, size_t outputs, double *out) {
    for (const mrac_signal *own = signals->items; own < signals->items + signals->count; own++) {
        if (own->spec.type == MRAC_SINE || own->spec.type == MRAC_CHIRP)
            add_rates_of_wave(own, t, signals->orders, outputs, out + own->output);
        out[own->output] += own->slope;
        if (own->rates.count)
            mrac_evaluate(&own->rates, t, NULL, own->rates.constants);
        for (size_t k = 0; k < own->rates.count; k++)
            out[k * outputs + own->output] += own->rates.constants[k];
    }
}
