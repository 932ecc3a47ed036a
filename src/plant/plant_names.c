/* The names that a plant's keys may use, and those that it offers to the rest of the scenario. */
#include "equations/scanner.h"
#include "plant/plant_graph.h"
#include "scenario/maxima.h"

#define GIVEN "plant.parameters"

/* 3 for "u3"; 0 for a name of another form. */
static size_t input_number(mrac_scope *scope, const char *name) {
    return *name == 'u' ? mrac_state_number(mrac_format(scope, "x%s", name + 1)) : 0;
}

static mrac_value find_input(mrac_graph *graph, void *context, const char *name) {
    const mrac_plant_view *view = context;
    mrac_texts inputs = view->own->symbols->inputs;
    size_t index = 0, number = input_number(graph->scope, name);
    while (index < inputs.count && strcmp(inputs.items[index], name) != 0 && number != index + 1)
        index++;
    if (index == inputs.count && (index == 0 || strcmp(name, "u") != 0))
        return NULL;
    if (!view->u)
        mrac_eq_refuse(graph, "this value cannot depend on the input %s; plant.equations can",
                       name);
    return index < inputs.count ? mrac_eq_entry(graph, view->u, index) : view->u;
}

static mrac_texts list_inputs(mrac_scope *scope, void *context) {
    (void)scope;
    const mrac_plant_view *view = context;
    return view->u ? view->own->symbols->inputs : (mrac_texts){0};
}

static void link_view(mrac_plant_view *view, mrac_scenario_names *own, mrac_names parameters) {
    *view = (mrac_plant_view){own, parameters, {find_input, list_inputs, view}};
    own->names.behind = &view->parameters;
    view->parameters.behind = &view->inputs;
}

/* A parameter whose default is a plain number cannot be given a matrix. */
static void build_parameters(mrac_graph *graph, mrac_model_parameters *all) {
    for (const mrac_model_parameter *item = all->items; item < all->items + all->count; item++) {
        mrac_value value = all->names.find(graph, all, item->declared.name);
        const mrac_node *fallback = item->declared.value;
        if (fallback && fallback->kind == MRAC_SCALAR &&
            mrac_plain_number(fallback->text, &(double){0}) && !mrac_eq_is_scalar(value))
            mrac_refuse(graph->scope, mrac_model_parameter_path(graph->scope, all, item),
                        "must be a single value, but is %s", mrac_eq_shape(graph, value));
    }
}

void mrac_plant_start_names(mrac_plant_graph *plant) {
    mrac_scope *scope = plant->graph->scope;
    mrac_plant_key file = plant->source->file;
    plant->scenario = mrac_dispersed_names_new(scope, plant->source->symbols, NULL, NULL);
    plant->parameters = mrac_model_parameters_new(
        scope, (mrac_model_parameters){"the model", file.root, GIVEN, plant->scenario},
        mrac_plant_defaults(scope, file),
        file.node ? mrac_given_map(scope, GIVEN, "of keys, such as {mass: 2}")
                  : &(mrac_node){MRAC_MAP});
    build_parameters(plant->graph, plant->parameters);
    mrac_scenario_names *model =
        mrac_scenario_names_new(scope, MRAC_NEW(scope, mrac_symbols, 1), NULL, NULL);
    link_view(&plant->views[false], plant->scenario, plant->parameters->names);
    link_view(&plant->views[true], model, plant->parameters->names);
}

mrac_scenario_names *mrac_plant_names(mrac_plant_graph *plant, bool in_model, unsigned uses) {
    mrac_plant_view *view = &plant->views[in_model];
    view->own->t = uses & MRAC_USES_TIME ? plant->t : NULL;
    view->own->x = uses & MRAC_USES_STATE ? plant->x : NULL;
    view->u = uses & MRAC_USES_INPUT ? plant->u : NULL;
    return view->own;
}

/* ---- The names of the states and inputs ---- */

mrac_texts mrac_plant_listed(mrac_scope *scope, mrac_plant_key key) {
    mrac_texts texts = mrac_plant_texts(scope, key, MRAC_KEY_NAMES);
    double count;
    bool is_number = texts.count == 1 && mrac_plain_number(texts.items[0], &count);
    count = is_number ? count : (double)texts.count;
    if (texts.count && !(count >= 1 && count <= MRAC_MAX_STATES && count == floor(count)))
        mrac_plant_refuse(scope, key, "gives %g; there must be from 1 to %d", count,
                          MRAC_MAX_STATES);
    return (mrac_texts){(size_t)count, texts.count && !is_number ? texts.items : NULL};
}

/* The names at `key`, or else those of a C plant. There may be none. */
static mrac_texts given_names(mrac_scope *scope, mrac_plant_key key, const char *const *of_type,
                              size_t count) {
    mrac_texts listed = mrac_plant_listed(scope, key);
    if (listed.count && listed.count != count)
        mrac_plant_refuse(scope, key,
                          listed.items ? "has %zu, but needs a name for each of the %zu"
                                       : "is %zu, but the plant has %zu",
                          listed.count, count);
    return listed.items ? listed : (mrac_texts){of_type ? count : 0, (const char **)of_type};
}

static bool is_parameter(const mrac_plant_graph *plant, const char *name) {
    return plant->parameters->names.find(plant->graph, plant->parameters, name);
}

static void name_states(const mrac_plant_graph *plant, bool in_model, mrac_plant_key key) {
    mrac_scope *scope = plant->graph->scope;
    const mrac_plant_type *type = plant->source->type;
    mrac_symbols *symbols = plant->views[in_model].own->symbols;
    mrac_texts given = given_names(scope, key, type ? type->state_names : NULL, plant->states);
    if (!symbols->states.count)
        MRAC_IN_TREE(scope, key.root,
                     mrac_symbols_set_states(scope, symbols, plant->states, given, key.path));
    for (size_t i = 0; in_model && i < plant->states; i++)
        if (is_parameter(plant, symbols->states.items[i]))
            mrac_plant_refuse(scope, key, "the state '%s' has the name of a parameter",
                              symbols->states.items[i]);
}

/* A clash is refused only where the names were typed. The scenario's own names hide a model's. */
static void name_inputs(const mrac_plant_graph *plant, bool in_model, mrac_plant_key key) {
    mrac_scope *scope = plant->graph->scope;
    const mrac_plant_type *type = plant->source->type;
    mrac_symbols *symbols = plant->views[in_model].own->symbols;
    mrac_texts given = given_names(scope, key, type ? type->input_names : NULL, plant->inputs);
    for (size_t i = symbols->inputs.count; i < plant->inputs; i++) {
        const char *name = given.count ? given.items[i] : mrac_format(scope, "u%zu", i + 1);
        size_t number = input_number(scope, name);
        MRAC_IN_TREE(scope, key.root, mrac_check_name(scope, name, key.path));
        if (given.count && key.node && key.in_model == in_model &&
            (mrac_state_number(name) || strcmp(name, "x") == 0 ||
             (number && number != i + 1 && number <= plant->inputs) || is_parameter(plant, name) ||
             mrac_has_text(symbols->inputs, name) || mrac_has_text(symbols->states, name) ||
             MRAC_NAMED(symbols->parameters, symbols->count, name)))
            mrac_plant_refuse(
                scope, key, "the input '%s' has the name of a parameter, a state or another input",
                name);
        mrac_append_text(scope, &symbols->inputs, name);
    }
}

void mrac_plant_name_variables(mrac_plant_graph *plant) {
    if (plant->source->file.node) {
        name_states(plant, true, plant->source->file_states);
        name_inputs(plant, true, plant->source->file_inputs);
    }
    name_states(plant, false, plant->source->states);
    name_inputs(plant, false, plant->source->inputs);
}

/* ---- The names for the rest of the scenario ---- */

/* The scenario's own names hide those of a model's file. */
void mrac_plant_finish_names(mrac_plant_graph *plant) {
    mrac_plant_key equations = plant->source->equations;
    mrac_plant_names(plant, true, MRAC_USES_T_X_U);
    plant->names = mrac_plant_names(plant, false, MRAC_USES_T_X_U)->names;
    if (equations.node && !equations.in_model) {
        plant->names = plant->block->names;
    } else if (plant->block->names.find) {
        mrac_names inputs = plant->views[false].inputs;
        inputs.behind = &plant->block->names;
        plant->names.behind = mrac_keep(plant->graph->scope, &inputs, sizeof inputs);
    }
}

static mrac_value find_in_loop(mrac_graph *graph, void *context, const char *name) {
    const mrac_plant_graph *plant = context;
    for (const mrac_names *layer = &plant->names; layer; layer = layer->behind) {
        mrac_value value = layer->find(graph, layer->context, name);
        /* Users do not choose the names of an FMU's variables, so those hide no signal. */
        if (value && layer->context == plant->block && !plant->block->entries &&
            plant->loop_signals->find(graph, plant->loop_signals->context, name))
            return NULL;
        if (value && layer->context == plant->block)
            return mrac_plant_in_loop(plant, value);
        if (value)
            return value == plant->u && strcmp(name, "u") == 0 ? NULL : value;
    }
    return NULL;
}

static mrac_texts list_all(mrac_scope *scope, void *context) {
    const mrac_plant_graph *plant = context;
    mrac_texts all = {0};
    for (const mrac_names *layer = &plant->names; layer; layer = layer->behind)
        all = mrac_both_texts(scope, all, layer->list(scope, layer->context));
    return all;
}

mrac_names mrac_plant_loop_names(mrac_plant_graph *plant, const mrac_names *behind) {
    plant->loop_signals = behind;
    return (mrac_names){find_in_loop, list_all, plant, .behind = behind};
}
