#include "scenario/symbols.h"

#include "equations/indexing.h"
#include "equations/layout.h"
#include "equations/scanner.h"
#include "scenario/distribution.h"
#include "scenario/maxima.h"

size_t mrac_state_number(const char *name) {
    if (name[0] != 'x' || name[1] == '0' || name[1 + strspn(name + 1, "0123456789")])
        return 0;
    return strtoul(name + 1, NULL, 10);
}

void mrac_check_name(mrac_scope *scope, const char *name, const char *path) {
    if (!*name || name[mrac_name_length(name)])
        mrac_refuse(scope, path,
                    "'%.100s' is not a name: use ASCII letters, digits and _, with no digit first",
                    name);
    if (mrac_is_among(name, "t pi deg"))
        mrac_refuse(scope, path, "'%s' already has a meaning in expressions; choose another name",
                    name);
}

/* An entry has the matrix's distribution. A parameter of its name may give it a `value`. */
static void add_entry(mrac_symbols *symbols, const mrac_parameter *matrix, const char *name) {
    mrac_scope *scope = symbols->scope;
    const char *path = mrac_path(scope, "parameters", name);
    const mrac_node *own = mrac_node_find(scope->root, path), *pin = mrac_node_entry(own, "value");
    if (MRAC_NAMED(symbols->parameters, symbols->count, name) || (own && !(pin && own->count == 1)))
        mrac_refuse(scope, path,
                    "is an entry of %s; give it only a value, as in {value: 1}, or "
                    "choose another name",
                    matrix->name);
    mrac_node *node = mrac_node_copy(scope, matrix->node);
    mrac_node_put(scope, node, "size", NULL);
    if (pin)
        mrac_node_put(scope, node, "value", mrac_node_copy(scope, pin));
    MRAC_APPEND(scope, symbols->parameters, symbols->count,
                (mrac_parameter){name, node, matrix->path, .dispersed = true});
}

/* A distribution with a size, and then its entries. */
static void add_matrix(mrac_symbols *symbols, const mrac_node *node, const char *name,
                       const char *path) {
    mrac_scope *scope = symbols->scope;
    const char *size_path = mrac_path(scope, path, "size");
    mrac_value size = mrac_eq_read_matrix(
        mrac_graph_new(scope),
        mrac_matrix_source(scope, scope->root, mrac_node_entry(node, "size"), size_path), NULL);
    bool is_pair = mrac_eq_size(size) == 2 && size->numbers;
    double rows = is_pair ? size->numbers[0] : 0, columns = is_pair ? size->numbers[1] : 0;
    if (!(rows >= 1 && columns >= 1 && rows == floor(rows) && columns == floor(columns) &&
          rows * columns <= MRAC_MAX_DISPERSED_ENTRIES))
        mrac_refuse(scope, size_path, "must be [rows, columns], with at most %d entries in all",
                    MRAC_MAX_DISPERSED_ENTRIES);
    mrac_parameter matrix = {name, node, path, true, .rows = (size_t)rows, (size_t)columns};
    MRAC_APPEND(scope, symbols->parameters, symbols->count, matrix);
    for (size_t j = 1; j <= matrix.columns; j++)
        for (size_t i = 1; i <= matrix.rows; i++)
            add_entry(symbols, &matrix, mrac_format(scope, "%s_%zu_%zu", name, i, j));
}

/* The parameters in `map`, whose names start with `prefix`: those with a size, or the others. */
static void add_parameters(mrac_symbols *symbols, const mrac_node *map, const char *prefix,
                           bool sized) {
    mrac_scope *scope = symbols->scope;
    const mrac_symbols earlier = *symbols;
    MRAC_EACH (node, map) {
        const char *name = mrac_path(scope, prefix, node->key);
        const char *path = mrac_path(scope, "parameters", name);
        const mrac_node *fields = mrac_node_entry(node, "struct");
        if (!*prefix || !*node->key || node->key[mrac_name_length(node->key)])
            mrac_check_name(scope, node->key, path);
        if (node->kind == MRAC_EMPTY)
            mrac_refuse(scope, path, "has no value");
        if (mrac_state_number(name))
            mrac_refuse(scope, path, "'%s' is the name of a state; choose another", name);
        if (fields && (fields->kind != MRAC_MAP || node->count > 1))
            mrac_refuse(scope, path, "a struct is written {struct: {mass: 2, length: 0.5}}");
        if (fields)
            add_parameters(symbols, fields, name, sized);
        else if (sized && mrac_node_entry(node, "size"))
            add_matrix(symbols, node, name, path);
        else if (!sized && !MRAC_NAMED(earlier.parameters, earlier.count, name))
            MRAC_APPEND(scope, symbols->parameters, symbols->count,
                        (mrac_parameter){name, node, path, .dispersed = node->kind == MRAC_MAP});
    }
}

mrac_symbols *mrac_symbols_new(mrac_scope *scope, const uint64_t *seed) {
    mrac_symbols *symbols = MRAC_KEEP(
        scope, mrac_symbols, scope, MRAC_KEEP(scope, mrac_scenario_budget, .kept = 0),
        .functions = mrac_functions_read(scope), .drawn = seed != NULL, .seed = seed ? *seed : 0);
    const mrac_node *map =
        mrac_given_map(scope, "parameters", "of names to values, such as {wn: 2}");
    add_parameters(symbols, map, "", true);
    add_parameters(symbols, map, "", false);
    return symbols;
}

void mrac_symbols_set_states(mrac_scope *scope, mrac_symbols *symbols, size_t count,
                             mrac_texts names, const char *path) {
    if (names.count && names.count != count)
        mrac_refuse(scope, path, "needs a name for each of the %zu states, but has %zu", count,
                    names.count);
    symbols->states = (mrac_texts){0};
    for (size_t i = 0; i < count; i++) {
        const char *name = names.count ? names.items[i] : mrac_format(scope, "x%zu", i + 1);
        mrac_check_name(scope, name, path);
        if ((mrac_state_number(name) && mrac_state_number(name) != i + 1) ||
            mrac_has_text(symbols->states, name) ||
            MRAC_NAMED(symbols->parameters, symbols->count, name))
            mrac_refuse(scope, path, "the state '%s' has the name of a parameter or another state",
                        name);
        MRAC_APPEND(scope, symbols->states.items, symbols->states.count, name);
    }
}

/* ---- The budget ---- */

/* Symbols that only stand in for a scenario's have none. */
static mrac_scenario_budget *open_budget(const mrac_symbols *symbols) {
    return symbols->complete ? NULL : symbols->budget;
}

mrac_graph *mrac_symbols_graph(mrac_scope *scope, const mrac_symbols *symbols) {
    mrac_graph *graph = mrac_graph_new(scope);
    graph->budget = open_budget(symbols) ? &symbols->budget->graphs : NULL;
    return graph;
}

mrac_scratch_graph mrac_scratch_graph_begin(mrac_scope *scope, const mrac_symbols *symbols) {
    mrac_graph *graph = mrac_symbols_graph(mrac_scratch_begin(scope), symbols);
    return (mrac_scratch_graph){graph, graph->budget ? graph->budget->numbers : 0};
}

void mrac_scratch_graph_end(mrac_scratch_graph scratch) {
    if (scratch.graph->budget)
        scratch.graph->budget->numbers = scratch.numbers_before;
    mrac_scratch_end(scratch.graph->scope);
}

void mrac_symbols_keep(mrac_scope *scope, const mrac_symbols *symbols, mrac_value value,
                       const char *path) {
    mrac_scenario_budget *budget = open_budget(symbols);
    if (budget && (budget->kept += (double)mrac_eq_size(value)) > MRAC_MAX_KEPT_NUMBERS)
        mrac_refuse(scope, path,
                    "would not fit; the limit for all parameters and matrices together is %d "
                    "numbers",
                    MRAC_MAX_KEPT_NUMBERS);
}

/* ---- The parameters' values ---- */

static mrac_value draw(mrac_graph *graph, const mrac_symbols *symbols,
                       const mrac_parameter *parameter, mrac_dispersion from) {
    const char *path = mrac_path(graph->scope, "parameters", parameter->name);
    if (!symbols->drawn)
        return mrac_dispersion_quantile(graph, from, 0.5);
    if (from.pinned)
        return from.pinned;
    if (symbols->positions)
        return mrac_dispersion_within(graph, from,
                                      symbols->positions[parameter - symbols->parameters]);
    return mrac_dispersion_quantile(graph, from, mrac_dispersion_level(symbols->seed, path));
}

static mrac_value find_parameter(mrac_graph *graph, mrac_scenario_names *names, size_t index);

/* Of a parameter that is not itself a distribution. */
static mrac_value build_value(mrac_graph *graph, mrac_scenario_names *names,
                              const mrac_parameter *parameter) {
    if (!parameter->has_size)
        return mrac_node_value(graph, graph->scope->root, parameter->node, parameter->path,
                               &names->names);
    size_t count = parameter->rows * parameter->columns;
    mrac_value *entries = mrac_eq_list(graph, count);
    for (size_t i = 0; i < count; i++)
        entries[i] =
            find_parameter(graph, names, (size_t)(parameter - names->symbols->parameters) + 1 + i);
    return mrac_eq_join(graph, parameter->rows, parameter->columns, entries, count);
}

static void evaluate(mrac_graph *graph, mrac_symbols *symbols, mrac_parameter *parameter,
                     const char *path) {
    mrac_scope *scope = graph->scope;
    mrac_scenario_names *names = mrac_scenario_names_new(scope, symbols, NULL, NULL);
    const mrac_node *node = parameter->node;
    mrac_value value = parameter->dispersed
                           ? draw(graph, symbols, parameter,
                                  mrac_dispersion_read(graph, node, path, &names->names))
                           : build_value(graph, names, parameter);
    if (mrac_eq_size(value) == 0)
        mrac_refuse(scope, path, "has no entries");
    mrac_check_constant(
        scope, mrac_source_at(scope->root, path, node->text ? node->text : parameter->name), value);
    mrac_symbols_keep(scope, symbols, value, path);
    parameter->random = parameter->dispersed || names->used_random;
    parameter->logical = mrac_eq_is_logical(value);
    parameter->rows = value->rows;
    parameter->columns = value->columns;
    parameter->value = value->numbers[0];
    parameter->numbers =
        mrac_keep(symbols->scope, value->numbers, mrac_eq_size(value) * sizeof(double));
}

double mrac_parameter_value(mrac_scope *scope, mrac_symbols *symbols, size_t index) {
    mrac_parameter *parameter = &symbols->parameters[index];
    if (parameter->state == MRAC_KNOWN)
        return parameter->value;
    const char *path = parameter->path;
    if (parameter->state == MRAC_EVALUATING)
        mrac_refuse(scope, path, "depends on itself");
    if (++symbols->depth > MRAC_MAX_PARAMETER_DEPTH)
        mrac_refuse(scope, path, "is part of a chain of more than %d parameters",
                    MRAC_MAX_PARAMETER_DEPTH);
    parameter->state = MRAC_EVALUATING;
    mrac_scratch_graph scratch = mrac_scratch_graph_begin(scope, symbols);
    evaluate(scratch.graph, symbols, parameter, path);
    mrac_scratch_graph_end(scratch);
    parameter->state = MRAC_KNOWN;
    symbols->depth--;
    return parameter->value;
}

void mrac_symbols_complete(mrac_scope *scope, mrac_symbols *symbols) {
    const char **names = MRAC_NEW(scope, const char *, symbols->count);
    size_t count = 0;
    for (size_t i = 0; i < symbols->count; i++)
        if (!symbols->parameters[i].node->added) {
            names[count++] = symbols->parameters[i].name;
            mrac_parameter_value(scope, symbols, i);
        }
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = symbols->parameters[i].name;
        if (symbols->parameters[i].state != MRAC_KNOWN)
            mrac_refuse(scope, mrac_path(scope, "parameters", name),
                        "the scenario neither has nor uses this parameter; %s",
                        mrac_suggest(scope, name, names, count));
    }
    symbols->complete = true;
}

/* ---- As the names of a graph ---- */

static mrac_value build_parameter(mrac_graph *graph, mrac_scenario_names *names, size_t index) {
    const mrac_parameter *parameter = &names->symbols->parameters[index];
    mrac_parameter_value(graph->scope, names->symbols, index);
    names->used_random |= parameter->random;
    if (!names->as_inputs || !parameter->random) {
        mrac_value value =
            mrac_eq_constant(graph, parameter->rows, parameter->columns, parameter->numbers);
        return mrac_apply_unreadable_notes(graph, parameter->node,
                                           mrac_eq_as_logical(graph, value, parameter->logical));
    }
    if (parameter->dispersed)
        return mrac_eq_fixed_input(graph, parameter->name, 1, 1, 0);
    return build_value(graph, names, parameter);
}

static mrac_value find_parameter(mrac_graph *graph, mrac_scenario_names *names, size_t index) {
    if (!names->values)
        names->values = mrac_eq_list(graph, names->symbols->count);
    if (!names->values[index]) {
        names->values[index] = build_parameter(graph, names, index);
        mrac_eq_name(names->values[index], names->symbols->parameters[index].name);
    }
    return names->values[index];
}

static mrac_value if_allowed(mrac_graph *graph, mrac_value input, const char *name) {
    if (!input)
        mrac_eq_refuse(graph, "this value cannot depend on %s", name);
    return input;
}

static mrac_value find_name(mrac_graph *graph, void *context, const char *name) {
    mrac_scenario_names *names = context;
    const mrac_symbols *symbols = names->symbols;
    const mrac_parameter *parameter = MRAC_NAMED(symbols->parameters, symbols->count, name);
    if (parameter)
        return find_parameter(graph, names, (size_t)(parameter - symbols->parameters));
    size_t number = mrac_state_number(name);
    for (size_t i = 0; i < symbols->states.count; i++)
        if (number == i + 1 || strcmp(symbols->states.items[i], name) == 0) {
            mrac_value state = mrac_eq_entry(graph, if_allowed(graph, names->x, name), i);
            mrac_eq_name(state, symbols->states.items[i]);
            return state;
        }
    if (strcmp(name, "x") == 0 && symbols->states.count)
        return if_allowed(graph, names->x, name);
    return strcmp(name, "t") == 0 ? if_allowed(graph, names->t, name) : NULL;
}

static mrac_texts list_names(mrac_scope *scope, void *context) {
    const mrac_scenario_names *names = context;
    const mrac_symbols *symbols = names->symbols;
    mrac_texts known = names->x ? symbols->states : (mrac_texts){0};
    mrac_append_text(scope, &known, names->x ? "x" : NULL);
    mrac_append_text(scope, &known, names->t ? "t" : NULL);
    return mrac_both_texts(scope, known, MRAC_NAMES_OF(scope, symbols->parameters, symbols->count));
}

const char *mrac_advise_on_networks(mrac_scope *scope, void *context, const char *name) {
    (void)context;
    if (scope->root && (mrac_node_find(scope->root, mrac_path(scope, "networks", name)) ||
                        mrac_node_find(scope->root, mrac_path(scope, "activations", name))))
        return "only a law can call it. To show its value, name that in the law, and use "
               "law.NAME in outputs";
    return NULL;
}

/* Complete symbols, the only ones that threads share, are not written to. */
mrac_scenario_names *mrac_scenario_names_new(mrac_scope *scope, const mrac_symbols *symbols,
                                             mrac_value t, mrac_value x) {
    mrac_scenario_names *names =
        MRAC_KEEP(scope, mrac_scenario_names, .symbols = (mrac_symbols *)symbols, t, x);
    names->names = (mrac_names){find_name, list_names, names, .advise = mrac_advise_on_networks,
                                .defined = symbols ? symbols->functions : NULL};
    return names;
}
