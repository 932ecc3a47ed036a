/* Reads plant.equations into F and the hidden states. */
#include "plant/plant_graph.h"
#include "scenario/maxima.h"

/* The names that may be given a rate: x, x1 to xn, and the states' own. */
static mrac_texts rate_names(mrac_scope *scope, mrac_texts states) {
    mrac_texts names = {0, MRAC_NEW(scope, const char *, 2 * states.count + 1)};
    names.items[names.count++] = "x";
    for (size_t i = 0; i < states.count; i++) {
        names.items[names.count++] = states.items[i];
        names.items[names.count++] = mrac_format(scope, "x%zu", i + 1);
    }
    return names;
}

/* A statement that gave such a name a second meaning would cut the plant off from the loop. */
static void refuse_redefinition(const mrac_plant_graph *plant, const char *name, const char *what) {
    mrac_scope *scope = plant->graph->scope;
    const mrac_equations *block = plant->block;
    mrac_equation definition = mrac_equations_definition(block, name);
    if (definition.value)
        mrac_eq_refuse_at(scope, definition.place,
                          "'%s' is the plant's %s, so it cannot be defined; choose another name",
                          name, what);
    for (size_t k = 0; k < block->state_count; k++)
        if (strcmp(block->states[k].name, name) == 0)
            mrac_eq_refuse_at(scope, block->states[k].first.place,
                              "'%s' is the plant's %s, and %s(0) = would declare a hidden state. "
                              "The first values of plant.states go in plant.x0",
                              name, what, name);
}

/* The rate or the next value of a state is a row of that of x, or has a line of its own under
 * either of its names. */
static mrac_value state_change(const mrac_plant_graph *plant, mrac_texts states, size_t index) {
    mrac_scope *scope = plant->graph->scope;
    const char *name = states.items[index], *number = mrac_format(scope, "x%zu", index + 1);
    const char *names[] = {mrac_has_text(states, "x") ? "" : "x", strcmp(name, number) ? name : "",
                           number};
    mrac_value found = NULL;
    for (size_t k = 0; k < 2 * MRAC_LENGTH(names); k++) {
        mrac_equation own =
            (k % 2 ? mrac_equations_update : mrac_equations_rate)(plant->block, names[k / 2]);
        if (!own.value)
            continue;
        if (found)
            mrac_eq_refuse_at(scope, own.place, "'%s' already has %s; keep one", names[k / 2],
                              plant->steps[index] ? "a difference equation" : "a rate");
        found = k < 2 ? mrac_eq_entry(plant->graph, own.value, index) : own.value;
        plant->steps[index] = k % 2;
    }
    if (!found)
        mrac_plant_refuse(scope, plant->source->equations,
                          "the state '%s' has no rate; add a line d%s/dt = ...", name, name);
    return found;
}

static void collect_changes(mrac_plant_graph *plant, mrac_texts states) {
    mrac_graph *graph = plant->graph;
    mrac_value whole =
        mrac_has_text(states, "x") ? NULL : mrac_equations_rate(plant->block, "x").value;
    mrac_value *rates = mrac_eq_list(graph, 2 * states.count), *next = rates + states.count;
    size_t stepping = 0;
    plant->steps = MRAC_NEW(graph->scope, bool, states.count);
    for (size_t i = 0; i < states.count; i++) {
        rates[i] = state_change(plant, states, i);
        next[i] = plant->steps[i] ? rates[i] : mrac_eq_number(graph, 0);
        if (plant->steps[i])
            rates[i] = mrac_eq_affine(
                graph, 1 / graph->period,
                mrac_eq_subtract(graph, next[i], mrac_eq_entry(graph, plant->x, i)), 0);
        stepping += plant->steps[i];
    }
    plant->F = whole ? whole : mrac_eq_join(graph, states.count, 1, rates, states.count);
    plant->next = stepping ? mrac_eq_join(graph, states.count, 1, next, states.count) : NULL;
    plant->is_discrete = stepping == states.count;
    plant->remembers |= stepping > 0;
}

/* Counts the hidden states. A draw may make a delay 0, but not negative. */
static void check_hidden(mrac_plant_graph *plant, mrac_source source) {
    mrac_graph *graph = plant->graph;
    for (size_t k = 0; k < plant->block->state_count; k++) {
        const mrac_equations_state *state = &plant->block->states[k];
        if ((plant->hidden += mrac_eq_size(state->input)) > MRAC_MAX_STATES)
            mrac_eq_refuse_at(graph->scope, state->first.place,
                              "this makes %zu hidden states; the limit is %d", plant->hidden,
                              MRAC_MAX_STATES);
        plant->remembers |= state->timing != MRAC_AT_PERIOD;
        if (state->delay)
            mrac_require_value(
                graph->scope, plant->parameters,
                (mrac_value_check){mrac_eq_affine(graph, 1, state->delay, DBL_MIN), source, true});
    }
}

void mrac_plant_read_equations(mrac_plant_graph *plant) {
    mrac_scope *scope = plant->graph->scope;
    mrac_plant_key key = plant->source->equations;
    if (key.node->kind != MRAC_SCALAR)
        mrac_plant_refuse(scope, key,
                          "must be text: write `equations: |`, and below it one statement a line");
    const mrac_scenario_names *view = mrac_plant_names(plant, key.in_model, MRAC_USES_T_X_U);
    mrac_texts states = view->symbols->states, supplied = rate_names(scope, states);
    mrac_source source = mrac_source_at(key.root, key.path, key.node->text);
    plant->block =
        mrac_equations_read(plant->graph, source, &view->names, supplied, MRAC_USES_HIDDEN);
    for (size_t i = 1; i < supplied.count; i += 2)
        refuse_redefinition(plant, supplied.items[i], "state");
    for (size_t i = 0; i < plant->inputs; i++)
        refuse_redefinition(plant, view->symbols->inputs.items[i], "input");
    if (mrac_equations_rate(plant->block, "x").value ||
        mrac_equations_update(plant->block, "x").value)
        refuse_redefinition(plant, "x", "state");
    check_hidden(plant, source);
    collect_changes(plant, states);
}

mrac_value mrac_plant_hidden(const mrac_plant_graph *plant, mrac_hidden_part part) {
    mrac_graph *graph = plant->graph;
    size_t count = plant->block->state_count;
    mrac_value *parts = mrac_eq_list(graph, count);
    for (size_t k = 0; k < count; k++) {
        const mrac_equations_state *state = &plant->block->states[k];
        mrac_value now = state->input, rate = state->rate.value, next = state->update.value;
        mrac_value drift =
            state->timing == MRAC_AT_PERIOD ? rate : mrac_eq_subtract(graph, next, now);
        const mrac_value choices[] = {now,  state->first.value, state->delay ? next : rate,
                                      next, state->delay,       drift};
        parts[k] = mrac_eq_spread(graph, choices[part] ? choices[part] : mrac_eq_number(graph, 0),
                                  now->rows, now->columns);
    }
    return count ? mrac_eq_join(graph, plant->hidden, 1, parts, count)
                 : mrac_eq_filled(graph, 0, 1, 0);
}
