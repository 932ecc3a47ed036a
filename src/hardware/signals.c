#include "hardware/signals.h"

#include "base/random.h"
#include "equations/derivative.h"
#include "equations/equations.h"
#include "scenario/maxima.h"

#include <complex.h>

static void check_table(mrac_scope *scope, const mrac_signal *signal) {
    mrac_matrix points = signal->spec.points;
    const char *path = mrac_path(scope, signal->path, "points");
    if (points.columns != 2)
        mrac_refuse(scope, path, "a table needs either file, or points as rows of time and value");
    for (size_t i = 1; i < points.rows; i++)
        if (MRAC_AT(points, i, 0) < MRAC_AT(points, i - 1, 0))
            mrac_refuse(scope, path, "the times are out of order: row %zu has %.15g after %.15g",
                        i + 1, MRAC_AT(points, i, 0), MRAC_AT(points, i - 1, 0));
}

/* A log that keeps its instrument's clock would otherwise give a constant signal. */
static void place_table_in_time(mrac_scope *scope, const mrac_clock *clock, mrac_signal *signal) {
    mrac_signal_spec *spec = &signal->spec;
    mrac_matrix points = spec->points = mrac_scaled(scope, 1, spec->points);
    double scale = isnan(spec->time_scale) ? 1 : spec->time_scale;
    for (size_t i = 0; i < points.rows; i++)
        MRAC_AT(points, i, 0) = scale * MRAC_AT(points, i, 0) + spec->time_offset;
    double first = points.values[0], last = MRAC_AT(points, points.rows - 1, 0);
    if (!isfinite(first) || !isfinite(last))
        mrac_refuse(scope, mrac_path(scope, signal->path, "time_scale"), "makes a time infinite");
    if (points.rows > 1 && (first >= clock->duration || last <= 0))
        mrac_refuse(
            scope, signal->path,
            "the table's times, from %.15g to %.15g s, lie outside the run, from 0 to %.15g "
            "s, so the signal would be constant. To start the run at its first row, "
            "%s %.16g. If its times are not in seconds, give time_scale too",
            first, last, clock->duration,
            spec->time_offset == 0 ? "give time_offset:" : "change time_offset by", -first);
}

static double typed_spectrum(void *expression, double omega) {
    double density;
    mrac_evaluate(expression, 0, &omega, &density);
    return density;
}

static void prepare_noise(mrac_scope *scope, const mrac_symbols *symbols, mrac_signal *signal) {
    mrac_signal_spec *spec = &signal->spec;
    if (isnan(spec->bandwidth))
        mrac_refuse(scope, mrac_path(scope, signal->path, "bandwidth"),
                    "is missing. It is the highest frequency, in rad/s");
    signal->noise = mrac_noise_new(scope, spec->bandwidth);
    if (!spec->spectrum)
        return;
    const char *path = mrac_path(scope, signal->path, "spectrum"), *variable = "omega";
    mrac_symbols of_omega = *symbols;
    of_omega.states = (mrac_texts){1, &variable};
    mrac_expressions density =
        mrac_compile(scope, &of_omega, (mrac_texts){1, &spec->spectrum}, MRAC_USES_STATE, path);
    if (!mrac_noise_shape(scope, &signal->noise, typed_spectrum, &density))
        mrac_refuse(scope, path,
                    "must be finite and not negative up to the bandwidth, and not zero throughout");
}

/* The forms of MIL-F-8785C, "Flying Qualities of Piloted Airplanes", up to a factor. */
static double dryden_spectrum(void *context, double omega) {
    const mrac_signal_spec *spec = context;
    double square = pow(spec->length * omega / spec->speed, 2);
    return spec->axis == 0 ? 1 / (1 + square) : (1 + 3 * square) / ((1 + square) * (1 + square));
}

/* Less than 1% of a gust's power lies above this many times speed/length. */
static const double gust_band = 100;

static void prepare_gust(mrac_scope *scope, mrac_signal *signal) {
    mrac_signal_spec *spec = &signal->spec;
    if (isnan(spec->bandwidth))
        spec->bandwidth = gust_band * spec->speed / spec->length;
    spec->amplitude = spec->sigma;
    signal->noise = mrac_noise_new(scope, spec->bandwidth);
    if (!mrac_noise_shape(scope, &signal->noise, dryden_spectrum, spec))
        mrac_refuse(scope, signal->path, "speed/length is too large or too small to compute with");
}

static void prepare(mrac_scope *scope, const mrac_symbols *symbols, const mrac_clock *clock,
                    mrac_signal *signal, mrac_signals *all) {
    mrac_signal_spec *spec = &signal->spec;
    if (spec->end - spec->start <= 2 * clock->resolution)
        mrac_refuse(scope, mrac_path(scope, signal->path, "end"), "must be later than start, %.15g",
                    spec->start);
    if (spec->type == MRAC_SQUARE)
        all->edges += 2 * clock->duration / spec->period;
    if (spec->type == MRAC_TABLE) {
        check_table(scope, signal);
        place_table_in_time(scope, clock, signal);
        all->edges += (double)spec->points.rows;
    }
    if (spec->type == MRAC_NOISE)
        prepare_noise(scope, symbols, signal);
    if (spec->type == MRAC_DRYDEN)
        prepare_gust(scope, signal);
    all->random |= signal->noise.omega != NULL;
    all->frequency =
        fmax(fmax(all->frequency, spec->bandwidth), fmax(fabs(spec->omega), fabs(spec->omega_end)));
    if (all->edges > MRAC_MAX_EDGES)
        mrac_refuse(scope, signal->path, "brings the edges in a run to %.3g; the limit is %d",
                    all->edges, MRAC_MAX_EDGES);
}

static void append_expression(mrac_scope *scope, const mrac_symbols *symbols, mrac_signal signal,
                              mrac_signals *all) {
    const char *path = mrac_path(scope, signal.path, "value");
    mrac_graph *graph = signal.graph = mrac_symbols_graph(scope, symbols);
    mrac_source *source = MRAC_NEW(scope, mrac_source, 1);
    *source = mrac_source_at(scope->root, path, signal.spec.value);
    graph->place.source = source;
    signal.t = mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME);
    mrac_value column = mrac_eq_read(
        graph, *source, &mrac_scenario_names_new(scope, symbols, signal.t, NULL)->names);
    size_t count = mrac_eq_size(column), most = signal.spec.channel ? MRAC_MAX_STATES : 1;
    if (!mrac_eq_is_vector(column) || count < 1 || count > most)
        mrac_refuse(scope, path, "must be one number%s, but is %s",
                    most > 1 ? ", or a column with an entry for each command" : "",
                    mrac_eq_shape(graph, column));
    for (size_t i = 0; i < count; i++, signal.spec.channel++) {
        signal.value = mrac_eq_entry(graph, column, i);
        signal.expression = mrac_compile_column(graph, signal.value, signal.t, NULL);
        all->time_varying |= signal.expression.uses != 0;
        MRAC_APPEND(scope, all->items, all->count, signal);
    }
}

mrac_signals mrac_signals_read(mrac_scope *scope, mrac_symbols *symbols, const char *name,
                               const mrac_key *keys, const mrac_clock *clock) {
    const mrac_key list[] = {
        {name, MRAC_KEY_LIST, .children = keys, .size = sizeof(mrac_signal_spec)}, {0}};
    mrac_list specs;
    mrac_read_values(scope, symbols, scope->root, "", list, &specs);
    mrac_signals all = {0, MRAC_NEW(scope, mrac_signal, 1)}; /* never NULL, for pointer loops */
    for (size_t i = 0; i < specs.count; i++) {
        mrac_signal signal = {((const mrac_signal_spec *)specs.items)[i],
                              mrac_path_item(scope, name, i)};
        prepare(scope, symbols, clock, &signal, &all);
        if (signal.spec.type == MRAC_EXPRESSION)
            append_expression(scope, symbols, signal, &all);
        else
            MRAC_APPEND(scope, all.items, all.count, signal);
    }
    return all;
}

void mrac_signals_differentiate(mrac_signals *signals, size_t orders) {
    signals->orders = orders;
    for (size_t i = 0; orders && i < signals->count; i++) {
        mrac_signal *own = &signals->items[i];
        if (!own->graph)
            continue;
        mrac_value *rates = mrac_eq_list(own->graph, orders);
        for (size_t k = 0; k < orders; k++)
            rates[k] = mrac_eq_der(own->graph, k ? rates[k - 1] : own->value);
        own->rates =
            mrac_compile_column(own->graph, mrac_eq_stack(own->graph, rates, orders), own->t, NULL);
    }
}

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
        if (own->graph)
            mrac_evaluate(&own->rates, t, NULL, own->rates.constants);
        for (size_t k = 0; k < own->rates.count; k++)
            out[k * outputs + own->output] += own->rates.constants[k];
    }
}
