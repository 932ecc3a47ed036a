/* What the limiter has to cover: the ranges within one draw, and the extreme draws of a case. */
#include "base/random.h"
#include "loop/case/design.h"

static const double rounding = 1e-9;

mrac_column_match mrac_match_column(mrac_matrix nominal, mrac_matrix B, size_t input) {
    double along = 0, square = 0, miss = 0;
    for (size_t k = 0; k < B.rows; k++) {
        along += MRAC_AT(nominal, k, input) * MRAC_AT(B, k, input);
        square += MRAC_AT(nominal, k, input) * MRAC_AT(nominal, k, input);
    }
    double factor = square > 0 ? along / square : 1;
    for (size_t k = 0; k < B.rows; k++)
        miss = hypot(miss, MRAC_AT(B, k, input) - factor * MRAC_AT(nominal, k, input));
    return (mrac_column_match){factor, miss <= rounding * fabs(factor) * sqrt(square)};
}

static mrac_range between(double a, double b) {
    return (mrac_range){fmin(a, b), fmax(a, b)};
}

mrac_range mrac_effectiveness_range(mrac_matrix nominal_B, const mrac_environment *environment,
                                    size_t input) {
    double factor = mrac_match_column(nominal_B, environment->plant.B, input).factor;
    return between(factor * environment->least[input], factor * environment->greatest[input]);
}

bool mrac_range_covers(mrac_range outer, mrac_range inner) {
    return inner.low >= outer.low - rounding * fabs(outer.low) &&
           inner.high <= outer.high + rounding * fabs(outer.high);
}

static mrac_range expression_range(mrac_scope *scope, const mrac_symbols *symbols,
                                   const mrac_signal *signal, double duration, bool *proved) {
    mrac_graph *graph = mrac_graph_new(scope);
    mrac_value t = mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME);
    mrac_region run = {graph, mrac_scenario_names_new(scope, symbols, t, NULL), NULL, duration};
    mrac_texts text = {1, (const char **)&signal->spec.value};
    return mrac_prove_range(
        &run, mrac_build_expressions(graph, text, &run.names->names, signal->path), proved);
}

/* The signal's range between its last edge and its next. */
static mrac_range piece_range(const mrac_signal *signal, double start, double end) {
    int type = signal->spec.type;
    double peak = signal->level * (signal->noise.omega ? mrac_noise_peak() : 1);
    if (signal->noise.omega || type == MRAC_SINE || type == MRAC_CHIRP)
        return between(-peak, peak);
    return between(mrac_signal_value(signal, start), mrac_signal_value(signal, end));
}

static void widen_to_piece(const mrac_environment *environment, const mrac_range *of_expressions,
                           double start, double end, mrac_range *ranges) {
    const mrac_signals *all = &environment->disturbance;
    for (size_t i = 0; i < environment->plant.inputs; i++) {
        mrac_range sum = {0, 0};
        for (size_t k = 0; k < all->count; k++) {
            const mrac_signal *signal = &all->items[k];
            if (signal->output != i)
                continue;
            mrac_range own = signal->spec.type == MRAC_EXPRESSION ? of_expressions[k]
                                                                  : piece_range(signal, start, end);
            sum = (mrac_range){sum.low + own.low, sum.high + own.high};
        }
        ranges[i] = start > 0 ? mrac_range_hull(ranges[i], sum) : sum;
    }
}

bool mrac_disturbance_ranges(mrac_scope *scope, const mrac_symbols *symbols,
                             const mrac_environment *environment, mrac_range *ranges) {
    const mrac_signals *all = &environment->disturbance;
    double duration = environment->clock->duration;
    mrac_range *of_expressions = MRAC_NEW(scope, mrac_range, all->count);
    bool proved = true;
    for (size_t k = 0; k < all->count; k++)
        if (all->items[k].spec.type == MRAC_EXPRESSION)
            of_expressions[k] = expression_range(scope, symbols, &all->items[k], duration, &proved);
    for (double start = 0, end; start < duration; start = end) {
        mrac_poll(scope);
        end = all->count ? mrac_environment_piece_end(environment, start) : duration;
        mrac_environment_enter(environment, start);
        widen_to_piece(environment, of_expressions, start, end, ranges);
    }
    return proved;
}

/* ---- The extreme draws ---- */

/* With more dispersed parameters than this, only as many corners are taken, at random. */
enum { MOST_ENUMERATED = 5, MOST_CORNERS = 1 << MOST_ENUMERATED };

/* No limiter works if Lambda can reach zero. So a corner that is not valid, or has a reversed
 * input, is moved towards the medians in up to RETREATS steps, until each input has at least
 * least_share of its nominal effect. */
enum { RETREATS = 10 };
static const double least_share = 0.1;

/* `positions` [parameters] are from 0 to 1 along their ranges. */
static bool is_usable(mrac_scope *scope, const mrac_loop_design *design, const double *positions,
                      double share, mrac_extreme_draw *draw) {
    mrac_error error;
    draw->symbols = mrac_symbols_new(scope, &(uint64_t){0});
    draw->symbols->positions = positions;
    if (MRAC_TRY(scope, &error,
                 draw->environment = mrac_design_environment(scope, design, draw->symbols)) !=
        MRAC_OK) {
        if (error.code != MRAC_BAD_INPUT)
            mrac_fail(scope, error.code, "%s", error.message);
        return false;
    }
    for (size_t i = 0; i < design->nominal.inputs; i++)
        if (!(mrac_effectiveness_range(design->nominal.B, &draw->environment, i).low >
              share * design->environment.least[i]))
            return false;
    return true;
}

/* The place of dispersed parameter `which` in its range, from -1 to 1. With few parameters, every
 * corner is taken. With many, the first two have all at one end, and the rest are random. In every
 * second draw beyond the corners, about half of the parameters lie inside their ranges. */
static double side_of(size_t corner, size_t dispersed, size_t which) {
    if (dispersed <= MOST_ENUMERATED && corner >> dispersed == 0)
        return corner >> which & 1 ? 1 : -1;
    if (corner < 2)
        return corner ? 1 : -1;
    double side = 2 - 4 * mrac_uniform(mrac_stream(corner, "corner"), which);
    bool is_further = corner >= MOST_CORNERS || dispersed <= MOST_ENUMERATED;
    return is_further && corner % 2 ? mrac_clamp(side, -1, 1) : copysign(1, side);
}

static void add_corner(mrac_scope *scope, const mrac_loop_design *design, size_t corner,
                       size_t dispersed, mrac_extreme_draws *draws) {
    const mrac_symbols *symbols = design->symbols;
    double *positions = MRAC_NEW(scope, double, symbols->count);
    for (int retreat = 0; retreat < RETREATS; retreat++) {
        double reach = 0.5 * (1 - (double)retreat / RETREATS);
        for (size_t k = 0, which = 0; k < symbols->count; k++)
            if (symbols->parameters[k].dispersed)
                positions[k] = 0.5 + reach * side_of(corner, dispersed, which++);
        if (is_usable(scope, design, positions, retreat ? least_share : 0,
                      &draws->items[draws->count])) {
            draws->count++;
            return;
        }
    }
}

mrac_extreme_draws mrac_find_extreme_draws(mrac_scope *scope, const mrac_loop_design *design,
                                           size_t more) {
    size_t dispersed = 0;
    for (size_t k = 0; k < design->symbols->count; k++)
        dispersed += design->symbols->parameters[k].dispersed;
    size_t corners = dispersed > MOST_ENUMERATED ? MOST_CORNERS : (size_t)1 << dispersed;
    corners += more * (dispersed < MOST_ENUMERATED ? dispersed : MOST_ENUMERATED);
    mrac_extreme_draws draws = {1, MRAC_NEW(scope, mrac_extreme_draw, 1 + corners)};
    draws.items[0] = (mrac_extreme_draw){design->symbols, design->environment};
    for (size_t corner = 0; dispersed && corner < corners; corner++)
        add_corner(scope, design, corner, dispersed, &draws);
    return draws;
}

mrac_bytes mrac_scenario_without(mrac_scope *scope, const char *const *keys) {
    mrac_node *rest = mrac_node_copy(scope, scope->root);
    for (; *keys; keys++)
        mrac_node_put(scope, rest, *keys, NULL);
    const char *text = mrac_yaml_write(scope, rest);
    return (mrac_bytes){text, strlen(text)};
}
