#include "control/world.h"

#include "base/random.h"
#include "control/search.h"
#include "scenario/reader.h"

#include <math.h>
#include <string.h>

static void route_signals(mrac_scope *scope, mrac_world *world) {
    size_t inputs = world->plant.inputs, states = world->plant.states;
    for (size_t i = 0; i < world->command.count; i++)
        world->command.items[i].output = world->command.items[i].spec.channel - 1;
    for (size_t i = 0; i < world->disturbance.count; i++) {
        mrac_signal *signal = &world->disturbance.items[i];
        size_t input = signal->spec.input, state = signal->spec.state;
        if (!input == !state || input > inputs || state > states)
            mrac_refuse(scope, signal->path, "needs either input (1 to %zu) or state (1 to %zu)",
                        inputs, states);
        signal->output = input ? input - 1 : inputs + state - 1;
    }
}

typedef struct {
    mrac_scope *scope;
    const mrac_expressions *lambda;
} effectiveness;

/* Lambda, and then its negative, whose maxima are its range. */
static void both_signs(void *context, double t, const double *x, double *values) {
    const effectiveness *of = context;
    mrac_evaluate(of->lambda, t, x, values);
    for (size_t i = 0; i < of->lambda->count; i++) {
        if (!(values[i] > 0 && isfinite(values[i])))
            mrac_refuse(of->scope, "plant.effectiveness",
                        "must be positive, but is %g for input %zu at t = %g. A negative input "
                        "gain belongs in B",
                        values[i], i + 1, t);
        values[of->lambda->count + i] = -values[i];
    }
}

static void find_effectiveness_range(mrac_scope *scope, mrac_world *world) {
    size_t inputs = world->plant.inputs;
    effectiveness of = {scope, &world->plant.effectiveness};
    mrac_search search = {mrac_zeros(scope, 1, 1), world->clock, 2 * inputs, both_signs, &of};
    bool finite;
    world->greatest = mrac_zeros(scope, 2, inputs).values;
    both_signs(&of, 0, NULL, world->greatest);
    if (of.lambda->uses)
        world->greatest = mrac_search_maxima(scope, &search, &finite);
    world->least =
        mrac_scaled(scope, -1, (mrac_matrix){1, inputs, world->greatest + inputs}).values;
}

mrac_world mrac_world_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog,
                           const mrac_clock *clock) {
    static const char *const keys[] = {"plant", "actuator", "command", "disturbance"};
    mrac_spec spec;
    for (size_t i = 0; i < MRAC_LENGTH(keys); i++)
        mrac_read_key(scope, symbols, scope->root, "", mrac_scenario_keys(), keys[i], &spec);
    mrac_world world = {clock, mrac_plant_read(scope, symbols, catalog, &spec.plant)};
    world.actuator = mrac_actuator_read(scope, &spec.actuator, world.plant.inputs);
    world.command = mrac_signals_read(scope, symbols, spec.command, clock, "command");
    world.disturbance = mrac_signals_read(scope, symbols, spec.disturbance, clock, "disturbance");
    world.opaque = world.plant.time_varying || world.command.opaque || world.disturbance.opaque;
    route_signals(scope, &world);
    find_effectiveness_range(scope, &world);
    return world;
}

double mrac_world_piece_end(const mrac_world *world, double t) {
    const mrac_clock *clock = world->clock;
    double edge = fmin(mrac_signals_next_edge(&world->command, t + clock->resolution),
                       mrac_signals_next_edge(&world->disturbance, t + clock->resolution));
    return edge < clock->duration - clock->resolution ? edge : clock->duration;
}

/* Edges within the resolution of t count as passed. The middle of the piece is safe from rounding.
 */
void mrac_world_enter(const mrac_world *world, double t) {
    double start = t + world->clock->resolution;
    double inside = fmax(start, (start + mrac_world_piece_end(world, t)) / 2);
    mrac_signals_enter(&world->command, inside);
    mrac_signals_enter(&world->disturbance, inside);
}

typedef struct {
    const mrac_world *world;
    size_t commands;
    const double *scale, *origin;
    double *r, *disturbance, *f, *d;
    mrac_survey found;
} surveyor;

static void survey_time(surveyor *at, double t) {
    const mrac_plant *plant = &at->world->plant;
    size_t channels = plant->inputs + plant->states;
    memset(at->r, 0, at->commands * sizeof(double));
    memset(at->disturbance, 0, channels * sizeof(double));
    mrac_signals_add(&at->world->command, t, at->r);
    mrac_signals_add(&at->world->disturbance, t, at->disturbance);
    for (size_t j = 0; j < at->commands; j++)
        if (isfinite(at->r[j]))
            at->found.command[j] = fmax(at->found.command[j], fabs(at->r[j]));
    for (size_t j = 0; j < channels; j++) {
        at->found.low[j] = t > 0 ? fmin(at->found.low[j], at->disturbance[j]) : at->disturbance[j];
        at->found.high[j] =
            t > 0 ? fmax(at->found.high[j], at->disturbance[j]) : at->disturbance[j];
    }
    if (t == 0 || plant->time_varying) {
        mrac_plant_term_evaluate(&plant->f, t, at->origin, at->f);
        mrac_plant_term_evaluate(&plant->d, t, at->origin, at->d);
    }
    for (size_t i = 0; i < plant->states; i++) {
        double push = at->d[i] + at->disturbance[plant->inputs + i];
        for (size_t j = 0; j < plant->inputs; j++)
            push +=
                MRAC_AT(plant->B, i, j) * at->world->greatest[j] * (at->f[j] + at->disturbance[j]);
        if (isfinite(push))
            at->found.push = fmax(at->found.push, fabs(push) / at->scale[i]);
    }
}

mrac_survey mrac_world_survey(mrac_scope *scope, const mrac_world *world, size_t commands,
                              const double *scale) {
    size_t states = world->plant.states, channels = world->plant.inputs + states;
    surveyor at = {world, commands, scale, MRAC_NEW(scope, double, states)};
    double **arrays[] = {&at.r,          &at.disturbance,  &at.f, &at.d, &at.found.low,
                         &at.found.high, &at.found.command};
    for (size_t i = 0; i < MRAC_LENGTH(arrays); i++)
        *arrays[i] = mrac_zeros(scope, channels + commands, 1).values;
    const mrac_clock *clock = world->clock;
    double spacing = world->opaque ? clock->sample : clock->duration / 101;
    spacing = fmin(spacing, 0.3 / fmax(world->command.frequency, world->disturbance.frequency));
    spacing = fmax(spacing, clock->duration / 1e5);
    for (double start = 0, end; start < clock->duration;
         start = end) { // NOLINT: the pieces' ends are exact
        end = mrac_world_piece_end(world, start);
        mrac_world_enter(world, start);
        size_t parts = (size_t)ceil((end - start) / spacing);
        /* An even grid alone could meet a periodic signal only at its zeros. */
        for (size_t k = 0; k < parts; k++) {
            survey_time(&at, start + (end - start) * (double)k / (double)parts);
            survey_time(&at,
                        start + (end - start) * ((double)k + mrac_uniform(0, k)) / (double)parts);
        }
        survey_time(&at, end);
    }
    return at.found;
}
