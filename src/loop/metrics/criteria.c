#include "loop/metrics/criteria.h"

#include "equations/translate.h"
#include "scenario/maxima.h"

static const char *const signal_names[] = {"xr", "e", "r", "u", "u_actual", "y", "mu"};

/* Stored signals that an output must not replace, whether or not this run has them. */
static const char stored_names[] =
    "x x_ref x_model e r u u_actual y f f_hat theta theta_norm mu states";

typedef struct {
    mrac_criteria *criteria;
    mrac_names in_outputs, own, plant, built_in; /* each hides the next */
    mrac_loop_taps taps;
    size_t depth; /* of definitions being built */
} builder;

static const mrac_texts metric_names = {MRAC_METRIC_COUNT, (const char **)mrac_metric_names};

static mrac_definition *find_definition(mrac_definitions list, const char *name) {
    return MRAC_NAMED(list.items, list.count, name);
}

static mrac_value build(mrac_graph *graph, builder *in, mrac_definition *definition) {
    if (definition->value)
        return definition->value;
    if (definition->building)
        mrac_refuse(graph->scope, definition->path, "depends on itself");
    if (++in->depth > MRAC_MAX_PARAMETER_DEPTH)
        mrac_refuse(graph->scope, definition->path, "is part of a chain of more than %d names",
                    MRAC_MAX_PARAMETER_DEPTH);
    definition->building = true;
    bool is_output = find_definition(in->criteria->outputs, definition->name) == definition;
    definition->value = mrac_node_value(graph, graph->scope->root, definition->node,
                                        definition->path, is_output ? &in->in_outputs : &in->own);
    definition->building = false;
    in->depth--;
    return definition->value;
}

static mrac_value find_own(mrac_graph *graph, void *context, const char *name) {
    builder *in = context;
    mrac_definition *found = find_definition(in->criteria->outputs, name);
    if (!found)
        found = find_definition(in->criteria->metrics, name);
    if (found && found->building && mrac_eq_is_function(graph, &in->plant, name))
        return NULL; /* as in peak: peak(x1) */
    return found ? build(graph, in, found) : NULL;
}

static mrac_texts list_own(mrac_scope *scope, void *context) {
    const mrac_criteria *all = ((const builder *)context)->criteria;
    return mrac_both_texts(scope, MRAC_NAMES_OF(scope, all->outputs.items, all->outputs.count),
                           MRAC_NAMES_OF(scope, all->metrics.items, all->metrics.count));
}

static mrac_value find_tap(mrac_graph *graph, const builder *in, const char *name) {
    mrac_value_list *signals = &in->criteria->signals;
    mrac_tap tap = in->taps.find(graph, in->taps.context, name);
    if (!tap.signal)
        return NULL;
    for (size_t i = in->criteria->first_tap; i < signals->count; i++)
        if (strcmp(signals->items[i]->name, tap.signal) == 0)
            return signals->items[i];
    return MRAC_APPEND(graph->scope, signals->items, signals->count,
                       mrac_eq_input(graph, tap.signal, tap.rows, tap.columns,
                                     tap.is_held ? MRAC_USES_HELD : MRAC_USES_WIRE));
}

/* The reference's own xr comes first, since it may have another shape than x. */
static mrac_value find_built_in(mrac_graph *graph, void *context, const char *name) {
    const mrac_criteria *criteria = ((const builder *)context)->criteria;
    if (strcmp(name, "xr") == 0 && find_tap(graph, context, name))
        return find_tap(graph, context, name);
    for (size_t i = 0; i < MRAC_SEES_T; i++)
        if (strcmp(name, signal_names[i]) == 0)
            return criteria->signals.items[i];
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        if (strcmp(name, mrac_metric_names[i]) == 0)
            return criteria->built_in[i];
    return find_tap(graph, context, name);
}

static mrac_texts list_built_in(mrac_scope *scope, void *context) {
    (void)context;
    return mrac_both_texts(scope, (mrac_texts){MRAC_SEES_T, (const char **)signal_names},
                           metric_names);
}

/* ---- The three sections ---- */

static mrac_definitions list_section(mrac_scope *scope, const char *section, const char *example) {
    const mrac_node *map = mrac_given_map(
        scope, section, mrac_format(scope, "of names to expressions, such as %s", example));
    mrac_definitions list = {0, MRAC_NEW(scope, mrac_definition, map->count)};
    MRAC_EACH (node, map) {
        const char *path = mrac_path(scope, section, node->key);
        if (node->kind == MRAC_EMPTY)
            mrac_refuse(scope, path,
                        "has no expression. If a comma cut the one before it in two, put quotes "
                        "around that");
        mrac_check_name(scope, node->key, path);
        list.items[list.count++] = (mrac_definition){node->key, path, node};
    }
    return list;
}

static void check_names(mrac_scope *scope, const mrac_criteria *criteria) {
    for (size_t i = 0; i < criteria->outputs.count; i++) {
        const mrac_definition *output = &criteria->outputs.items[i];
        if (mrac_is_among(output->name, stored_names))
            mrac_refuse(scope, output->path, "is the name of a stored signal; choose another");
    }
    for (size_t i = 0; i < criteria->metrics.count; i++) {
        const mrac_definition *metric = &criteria->metrics.items[i];
        if (mrac_has_text(metric_names, metric->name) ||
            strcmp(metric->name, MRAC_STATE_ERROR_METRIC) == 0 ||
            find_definition(criteria->outputs, metric->name))
            mrac_refuse(scope, metric->path,
                        "is the name of an output or a built-in metric; choose another");
    }
}

static mrac_value build_result(mrac_graph *graph, builder *in, mrac_definition *result,
                               bool is_requirement) {
    mrac_value value = build(graph, in, result);
    if (value->uses & MRAC_USES_SIGNAL)
        mrac_refuse(graph->scope, result->path,
                    "changes during a run; reduce each signal in it to one number with peak, "
                    "highest, lowest, mean, rms, integral, final, variation or settling");
    if (!mrac_eq_is_scalar(value))
        mrac_refuse(graph->scope, result->path,
                    "must be one number, but is %s; choose an entry, as in mean(u(1))",
                    mrac_eq_shape(graph, value));
    if (is_requirement && !value->is_truth)
        mrac_refuse(graph->scope, result->path, "must be a condition, such as max_error < 0.1");
    return value;
}

static void declare_inputs(mrac_graph *graph, mrac_criteria *criteria, const mrac_design *design,
                           size_t errors) {
    const size_t sizes[] = {
        design->states,       errors, design->commands, design->inputs, design->inputs,
        design->measurements, 1};
    const mrac_plant_graph *plant = criteria->plant;
    const mrac_value of_plant[] = {plant->t, plant->x, plant->u, plant->disturbance};
    mrac_value_list *signals = &criteria->signals;
    for (size_t i = 0; i < MRAC_SEES_T; i++)
        MRAC_APPEND(graph->scope, signals->items, signals->count,
                    mrac_eq_input(graph, signal_names[i], sizes[i], 1,
                                  i < MRAC_SEES_U ? MRAC_USES_STATE
                                  : design->period > 0 && i != MRAC_SEES_U_ACTUAL
                                      ? MRAC_USES_HELD
                                      : MRAC_USES_WIRE));
    for (size_t i = 0; i < MRAC_LENGTH(of_plant); i++)
        MRAC_APPEND(graph->scope, signals->items, signals->count, of_plant[i]);
    for (size_t k = 0; k < plant->block->state_count; k++)
        MRAC_APPEND(graph->scope, signals->items, signals->count, plant->block->states[k].input);
    criteria->first_tap = signals->count;
    criteria->built_in = mrac_eq_list(graph, MRAC_METRIC_COUNT);
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        criteria->built_in[i] = mrac_eq_input(graph, mrac_metric_names[i], 1, 1, MRAC_USES_RESULT);
}

static void compile(mrac_graph *graph, builder *in) {
    mrac_criteria *criteria = in->criteria;
    size_t outputs = criteria->outputs.count, metrics = criteria->metrics.count;
    size_t results = metrics + criteria->requirements.count;
    mrac_program_output *wanted = MRAC_NEW(graph->scope, mrac_program_output, outputs + results);
    for (size_t i = 0; i < outputs; i++)
        if (!mrac_eq_is_vector(wanted[i].value = build(graph, in, &criteria->outputs.items[i])))
            mrac_refuse(graph->scope, criteria->outputs.items[i].path,
                        "must be a number or a vector, but is %s",
                        mrac_eq_shape(graph, wanted[i].value));
    for (size_t i = 0; i < metrics; i++)
        wanted[outputs + i].value = build_result(graph, in, &criteria->metrics.items[i], false);
    for (size_t i = 0; i < criteria->requirements.count; i++)
        wanted[outputs + metrics + i].value =
            build_result(graph, in, &criteria->requirements.items[i], true);
    criteria->stored = mrac_program_new(graph, wanted, outputs);
    criteria->results = mrac_program_new(graph, wanted + outputs, results);
    criteria->outputs_pass = mrac_first_pass(graph, criteria, wanted, outputs);
}

const mrac_criteria *mrac_criteria_read(mrac_scope *scope, const mrac_plant *plant,
                                        const mrac_design *design, double duration,
                                        mrac_loop_taps taps) {
    mrac_criteria *criteria = MRAC_NEW(scope, mrac_criteria, 1);
    criteria->outputs = list_section(scope, "outputs", "{roll: x1/deg}");
    criteria->metrics = list_section(scope, "metrics", "{most_roll: peak(x1)}");
    criteria->requirements = list_section(scope, "requirements", "{tight: max_error < 0.1}");
    if (criteria->outputs.count + criteria->metrics.count + criteria->requirements.count == 0)
        return NULL;
    check_names(scope, criteria);
    criteria->duration = duration;
    criteria->plant = mrac_plant_graph_new(scope, plant);
    mrac_graph *graph = criteria->plant->graph;
    declare_inputs(graph, criteria, design, taps.errors);
    builder *in = MRAC_NEW(scope, builder, 1);
    *in =
        (builder){criteria,
                  {.functions = mrac_output_functions(scope, criteria), .behind = &in->own},
                  {find_own, list_own, in, .behind = &in->plant, .advise = mrac_advise_on_networks},
                  mrac_plant_loop_names(criteria->plant, &in->built_in),
                  {find_built_in, list_built_in, in, mrac_reduction_functions(scope, criteria)},
                  taps};
    compile(graph, in);
    return criteria;
}

void mrac_criteria_lay_out(mrac_scope *scope, const mrac_criteria *criteria, mrac_record *layout,
                           size_t samples, mrac_save save) {
    for (size_t i = 0; i < criteria->metrics.count; i++)
        mrac_record_add_scalar(scope, layout, "metrics", criteria->metrics.items[i].name);
    for (size_t i = 0; i < criteria->requirements.count; i++)
        mrac_record_add_scalar(scope, layout, "requirements", criteria->requirements.items[i].name);
    for (size_t i = 0; save >= MRAC_SAVE_ERROR && i < criteria->outputs.count; i++) {
        const mrac_definition *output = &criteria->outputs.items[i];
        size_t size = mrac_eq_size(output->value);
        const char *axis = size > 1 ? mrac_format(scope, "%s_entry", output->name) : NULL;
        mrac_record_add(scope, layout, mrac_format(scope, "signals/%s", output->name),
                        MRAC_AXES({"time", samples}, {axis, size}), NULL);
    }
}
