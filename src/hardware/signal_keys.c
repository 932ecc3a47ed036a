/* Reads the commands and the disturbances. */
#include "equations/equations.h"
#include "hardware/signals.h"
#include "scenario/maxima.h"

static const char *const signal_types[] = {"constant", "step",       "pulse", "square",
                                           "sine",     "chirp",      "noise", "dryden",
                                           "table",    "expression", NULL};

static const char *const gust_axes[] = {"longitudinal", "lateral", "vertical", NULL};

#define OWNER mrac_signal_spec
// clang-format off
#define SIGNAL_KEYS                                                                                \
    {KEY_CHOICE(type, signal_types), .required = true, .help = "The kind of signal."},             \
    {KEY_NUMBER(amplitude), .fallback = "1",                                                       \
     .help = "The signal's size: for noise its rms value, and for a table a factor.",              \
     .variants = "constant step pulse square sine chirp noise table"},                             \
    {KEY_NUMBER(start), .fallback = "0", .variants = "step pulse chirp",                           \
     .help = "When the signal comes on, in s."},                                                   \
    {KEY_NUMBER(end), .required = true, .variants = "pulse chirp",                                 \
     .help = "When the signal goes off, in s."},                                                   \
    {KEY_POSITIVE(period), .required = true, .variants = "square",                                 \
     .help = "The period in s, whose first half is positive."},                                    \
    {KEY_NUMBER(omega), .required = true, .variants = "sine chirp",                                \
     .help = "The frequency in rad/s; for a chirp, at its start."},                                \
    {KEY_NUMBER(omega_end), .required = true, .variants = "chirp",                                 \
     .help = "The frequency at the end of the linear sweep, in rad/s."},                           \
    {KEY_NUMBER(phase), .fallback = "0", .variants = "sine chirp", .help = "The phase, in rad."},  \
    {KEY_POSITIVE(bandwidth), .variants = "noise dryden",                                          \
     .help = "The highest frequency, in rad/s (for dryden, 100 speed/length)."},                   \
    {KEY_TEXT(spectrum), .variants = "noise",                                                      \
     .help = "The shape of the power density: an expression in omega, in rad/s (flat)."},          \
    {KEY_NON_NEGATIVE(sigma), .required = true, .variants = "dryden",                              \
     .help = "The gust's rms value."},                                                             \
    {KEY_POSITIVE(length), .required = true, .variants = "dryden",                                 \
     .help = "The turbulence's scale length."},                                                    \
    {KEY_POSITIVE(speed), .required = true, .variants = "dryden",                                  \
     .help = "The airspeed, in that length's unit per s."},                                        \
    {KEY_CHOICE(axis, gust_axes), .fallback = "vertical", .variants = "dryden",                    \
     .help = "The gust's direction, which sets the form of its spectrum."},                        \
    {KEY_TEXT(file), .variants = "table", .help = "A CSV file of time and value, beside the scenario."}, \
    {KEY_MATRIX(points), .variants = "table", .help = "In place of file: rows of time and value."}, \
    {KEY_TEXT(column), .variants = "table",                                                        \
     .help = "The file's column of values, by name or by number from 1 (the one beside time)."},   \
    {KEY_TEXT(time_column), .variants = "table",                                                   \
     .help = "The file's column of times, by name or by number from 1 (found from the header)."},  \
    {KEY_POSITIVE(time_scale), .variants = "table",                                                \
     .help = "The seconds in one unit of the table's times (the header's unit, or 1)."},           \
    {KEY_NUMBER(time_offset), .fallback = "0", .variants = "table",                                \
     .help = "Added to each time once it is scaled, in s."},                                       \
    {KEY_FLAG(hold, false), .variants = "table",                                                   \
     .help = "Hold each value until the next row, where a straight line would join them."},        \
    {KEY_TEXT(value), .required = true, .variants = "expression", .help = "An expression in t. For a command, a column fills the channels from `channel` on."}
// clang-format on

const mrac_key mrac_command_keys[] = {
    SIGNAL_KEYS,
    {KEY_COUNT(channel), .fallback = "1", .help = "The command that it adds to, counted from 1."},
    {0}};

const mrac_key mrac_disturbance_keys[] = {
    SIGNAL_KEYS,
    {KEY_COUNT(input), .help = "Adds to f of this input, counted from 1."},
    {KEY_COUNT(state), .help = "Adds to d of this state, counted from 1."},
    {0}};
#undef OWNER

/* A log that keeps its instrument's clock would give a constant signal, and so is refused. */
static void prepare_table(mrac_scope *scope, const mrac_clock *clock, mrac_signal *signal) {
    mrac_signal_spec *spec = &signal->spec;
    const char *path = mrac_path(scope, signal->path, "points");
    mrac_matrix typed = spec->points;
    if (typed.columns != 2)
        mrac_refuse(scope, path, "a table needs either file, or points as rows of time and value");
    mrac_matrix points = spec->points = mrac_scaled(scope, 1, typed);
    double scale = isnan(spec->time_scale) ? 1 : spec->time_scale;
    for (size_t i = 0; i < points.rows; i++) {
        if (i > 0 && MRAC_AT(typed, i, 0) < MRAC_AT(typed, i - 1, 0))
            mrac_refuse(scope, path, "the times are out of order: row %zu has %.15g after %.15g",
                        i + 1, MRAC_AT(typed, i, 0), MRAC_AT(typed, i - 1, 0));
        MRAC_AT(points, i, 0) = scale * MRAC_AT(typed, i, 0) + spec->time_offset;
    }
    double first = points.values[0], last = MRAC_AT(points, points.rows - 1, 0);
    if (!isfinite(first) || !isfinite(last))
        mrac_refuse(scope, mrac_path(scope, signal->path, "time_scale"), "makes a time infinite");
    if (points.rows > 1 && (first >= clock->duration || last <= 0))
        mrac_refuse(scope, signal->path,
                    "the table's times, from %.15g to %.15g s, lie outside the run, from 0 to "
                    "%.15g s, so the signal would be constant. To start the run at its first row, "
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
    if (spec->type == MRAC_TABLE)
        prepare_table(scope, clock, signal);
    if (spec->type == MRAC_NOISE)
        prepare_noise(scope, symbols, signal);
    if (spec->type == MRAC_DRYDEN)
        prepare_gust(scope, signal);
    all->edges +=
        spec->type == MRAC_SQUARE ? 2 * clock->duration / spec->period : spec->points.rows;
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
    mrac_graph *graph = mrac_symbols_graph(scope, symbols);
    mrac_source source = mrac_source_at(scope->root, path, signal.spec.value);
    graph->place.source = mrac_keep(scope, &source, sizeof source);
    mrac_value t = mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME);
    mrac_value column =
        mrac_eq_read(graph, source, &mrac_scenario_names_new(scope, symbols, t, NULL)->names);
    size_t count = mrac_eq_size(column), most = signal.spec.channel ? MRAC_MAX_STATES : 1;
    if (!mrac_eq_is_vector(column) || count < 1 || count > most)
        mrac_refuse(scope, path, "must be one number%s, but is %s",
                    most > 1 ? ", or a column with an entry for each command" : "",
                    mrac_eq_shape(graph, column));
    for (size_t i = 0; i < count; i++, signal.spec.channel++) {
        mrac_value *rates = mrac_eq_list(graph, 1 + all->orders); /* from order 0 on */
        for (size_t k = 0; k <= all->orders; k++)
            rates[k] = k ? mrac_eq_der(graph, rates[k - 1]) : mrac_eq_entry(graph, column, i);
        signal.expression = mrac_compile_column(graph, rates[0], t, NULL);
        if (all->orders)
            signal.rates =
                mrac_compile_column(graph, mrac_eq_stack(graph, rates + 1, all->orders), t, NULL);
        all->time_varying |= signal.expression.uses != 0;
        MRAC_APPEND(scope, all->items, all->count, signal);
    }
}

mrac_signals mrac_signals_read(mrac_scope *scope, mrac_symbols *symbols, const char *name,
                               const mrac_key *keys, const mrac_clock *clock, size_t orders) {
    const mrac_key list[] = {
        {name, MRAC_KEY_LIST, .children = keys, .size = sizeof(mrac_signal_spec)}, {0}};
    mrac_list specs;
    mrac_read_values(scope, symbols, scope->root, "", list, &specs);
    mrac_signals all = {0, MRAC_NEW(scope, mrac_signal, 1),
                        orders}; /* not NULL, for pointer loops */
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
