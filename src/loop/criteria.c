#include "loop/criteria.h"

#include "equations/algebra.h"
#include "loop/metric_names.h"
#include "scenario/expression.h"
#include "scenario/maxima.h"

#include <string.h>

/* The kinds of input, beside those of plant_graph.h. A wire needs an evaluation of the loop. */
enum { USES_WIRE = 1 << 8 | MRAC_USES_INPUT | MRAC_USES_HIDDEN, USES_RESULT = 1 << 9 };
enum { USES_SIGNAL = MRAC_USES_TIME | MRAC_USES_STATE | USES_WIRE };

static const char *const signal_names[] = {"xr", "e", "r", "u", "u_actual", "y", "mu"};

/* Stored signals that an output must not replace, whether or not this run has them. */
static const char *const stored_names[] = {"x",     "x_ref",      "x_model", "e",     "r",
                                           "u",     "u_actual",   "y",       "f",     "f_hat",
                                           "theta", "theta_norm", "mu",      "states"};

typedef struct {
    mrac_criteria *criteria;
    double duration;
    mrac_names own, plant, built_in; /* each hides the next */
    size_t depth;                    /* of definitions being built */
} builder;

static bool is_among(const char *name, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static mrac_definition *find_definition(mrac_definitions list, const char *name) {
    for (size_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i].name, name) == 0)
            return &list.items[i];
    return NULL;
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
    definition->value =
        mrac_node_value(graph, graph->scope->root, definition->node, definition->path, &in->own);
    in->depth--;
    return definition->value;
}

static mrac_value find_own(mrac_graph *graph, void *context, const char *name) {
    builder *in = context;
    mrac_definition *found = find_definition(in->criteria->outputs, name);
    if (!found)
        found = find_definition(in->criteria->metrics, name);
    return found ? build(graph, in, found) : NULL;
}

static mrac_texts list_own(mrac_scope *scope, void *context) {
    const mrac_criteria *criteria = ((const builder *)context)->criteria;
    size_t outputs = criteria->outputs.count, count = outputs + criteria->metrics.count;
    mrac_texts names = {count, MRAC_NEW(scope, const char *, count)};
    for (size_t i = 0; i < count; i++)
        names.items[i] =
            (i < outputs ? criteria->outputs.items[i] : criteria->metrics.items[i - outputs]).name;
    return names;
}

static mrac_value find_built_in(mrac_graph *graph, void *context, const char *name) {
    (void)graph;
    const mrac_criteria *criteria = ((const builder *)context)->criteria;
    for (size_t i = 0; i < MRAC_SIGNALS_SEEN; i++)
        if (strcmp(name, signal_names[i]) == 0)
            return criteria->signals[i];
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        if (strcmp(name, mrac_metric_names[i]) == 0)
            return criteria->built_in[i];
    return NULL;
}

static mrac_texts list_built_in(mrac_scope *scope, void *context) {
    (void)context;
    mrac_texts names = {MRAC_SIGNALS_SEEN + MRAC_METRIC_COUNT};
    names.items = MRAC_NEW(scope, const char *, names.count);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] =
            i < MRAC_SIGNALS_SEEN ? signal_names[i] : mrac_metric_names[i - MRAC_SIGNALS_SEEN];
    return names;
}

/* ---- Reductions ---- */

/* The size of a vector is its 2-norm. */
static mrac_value scalar_signal(mrac_graph *graph, const mrac_function *self, mrac_value signal) {
    bool of_size = self->code == MRAC_PEAK || self->code == MRAC_RMS || self->code == MRAC_SETTLING;
    if (signal->uses & USES_RESULT)
        mrac_eq_refuse(graph, "%s takes a signal, which cannot depend on a metric", self->name);
    if (mrac_eq_is_scalar(signal))
        return signal;
    if (!of_size)
        mrac_eq_refuse(graph, "%s takes one signal, but this is %s; choose an entry, as in u(1)",
                       self->name, mrac_eq_shape(graph, signal));
    return mrac_eq_unary(graph, MRAC_OP_SQRT, mrac_eq_dot(graph, signal, signal));
}

static mrac_value setting(mrac_graph *graph, mrac_value_list arguments, size_t index,
                          double fallback) {
    mrac_value value =
        index < arguments.count ? arguments.items[index] : mrac_eq_number(graph, fallback);
    if (!mrac_eq_is_scalar(value) || value->uses & (USES_SIGNAL | USES_RESULT))
        mrac_eq_refuse(graph, "a band and the ends of a window must each be one constant");
    return value;
}

static void check_window(mrac_graph *graph, const mrac_reduction_use *use, double duration) {
    const double *from = use->from->numbers, *to = use->to->numbers, *band = use->band->numbers;
    if (from && to && !(*from >= 0 && *from < *to && *to <= duration * (1 + 1e-12)))
        mrac_eq_refuse(graph, "the window from %g to %g s must lie within the run, from 0 to %g s",
                       *from, *to, duration);
    if (band && !(*band > 0))
        mrac_eq_refuse(graph, "the band of settling must be positive, not %g", *band);
}

static mrac_value reduce(mrac_graph *graph, const mrac_function *self, mrac_value_list arguments) {
    const builder *in = self->context;
    mrac_criteria *criteria = in->criteria;
    size_t first_end = self->fewest;
    mrac_reduction_use use = {self->code,
                              scalar_signal(graph, self, arguments.items[0]),
                              setting(graph, arguments, first_end > 1 ? 1 : SIZE_MAX, INFINITY),
                              setting(graph, arguments, first_end, 0),
                              setting(graph, arguments, first_end + 1, in->duration),
                              mrac_eq_input(graph, self->name, 1, 1, USES_RESULT)};
    check_window(graph, &use, in->duration);
    criteria->reductions_need_wires |= (use.signal->uses & USES_WIRE) != 0;
    criteria->reductions =
        mrac_eq_grow(graph->scope, criteria->reductions, criteria->reduction_count, sizeof use);
    criteria->reductions[criteria->reduction_count++] = use;
    return use.result;
}

static const mrac_function *reduction_functions(mrac_scope *scope, builder *in) {
    static const char *const names[] = {[MRAC_PEAK] = "peak",        [MRAC_HIGHEST] = "highest",
                                        [MRAC_LOWEST] = "lowest",    [MRAC_MEAN] = "mean",
                                        [MRAC_RMS] = "rms",          [MRAC_INTEGRAL] = "integral",
                                        [MRAC_FINAL] = "final",      [MRAC_VARIATION] = "variation",
                                        [MRAC_SETTLING] = "settling"};
    mrac_function *functions = MRAC_NEW(scope, mrac_function, MRAC_LENGTH(names) + 1);
    for (unsigned kind = 0; kind < MRAC_LENGTH(names); kind++) {
        size_t fewest = kind == MRAC_SETTLING ? 2 : 1;
        functions[kind] = (mrac_function){names[kind], fewest, fewest + 2, reduce, in, kind};
    }
    return functions;
}

/* ---- The three sections ---- */

static mrac_definitions list_section(mrac_scope *scope, const char *section, const char *example) {
    const mrac_node *map = mrac_node_entry(scope->root, section);
    if (!map || map->kind == MRAC_EMPTY)
        return (mrac_definitions){0};
    if (map->kind != MRAC_MAP)
        mrac_refuse(scope, section, "must be a map of names to expressions, such as %s", example);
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
        if (is_among(output->name, stored_names, MRAC_LENGTH(stored_names)))
            mrac_refuse(scope, output->path, "is the name of a stored signal; choose another");
    }
    for (size_t i = 0; i < criteria->metrics.count; i++) {
        const mrac_definition *metric = &criteria->metrics.items[i];
        if (is_among(metric->name, mrac_metric_names, MRAC_METRIC_COUNT) ||
            strcmp(metric->name, MRAC_STATE_ERROR_METRIC) == 0 ||
            find_definition(criteria->outputs, metric->name))
            mrac_refuse(scope, metric->path,
                        "is the name of an output or a built-in metric; choose another");
    }
}

static mrac_value build_output(mrac_graph *graph, builder *in, mrac_definition *output) {
    mrac_value value = build(graph, in, output);
    if (value->uses & USES_RESULT)
        mrac_refuse(graph->scope, output->path, "is a signal, so it cannot depend on a metric");
    if (!mrac_eq_is_vector(value))
        mrac_refuse(graph->scope, output->path, "must be a number or a vector, but is %s",
                    mrac_eq_shape(graph, value));
    return value;
}

static mrac_value build_result(mrac_graph *graph, builder *in, mrac_definition *result,
                               bool is_requirement) {
    mrac_value value = build(graph, in, result);
    if (value->uses & USES_SIGNAL)
        mrac_refuse(graph->scope, result->path,
                    "changes during a run; reduce each signal in it to one number with peak, "
                    "highest, lowest, mean, rms, integral, final, variation or settling");
    if (!mrac_eq_is_scalar(value))
        mrac_refuse(graph->scope, result->path, "must be one number, but is %s",
                    mrac_eq_shape(graph, value));
    if (is_requirement && !value->is_truth)
        mrac_refuse(graph->scope, result->path, "must be a condition, such as max_error < 0.1");
    return value;
}

static void declare_inputs(mrac_graph *graph, mrac_criteria *criteria, const mrac_design *design) {
    const size_t sizes[] = {design->states,
                            design->states,
                            design->commands,
                            design->inputs,
                            design->inputs,
                            design->measurements,
                            1};
    for (size_t i = 0; i < MRAC_SIGNALS_SEEN; i++)
        criteria->signals[i] = mrac_eq_input(graph, signal_names[i], sizes[i], 1,
                                             i < MRAC_SEES_U ? MRAC_USES_STATE : USES_WIRE);
    criteria->built_in = mrac_eq_list(graph, MRAC_METRIC_COUNT);
    for (size_t i = 0; i < MRAC_METRIC_COUNT; i++)
        criteria->built_in[i] = mrac_eq_input(graph, mrac_metric_names[i], 1, 1, USES_RESULT);
}

static void compile(mrac_graph *graph, builder *in) {
    mrac_criteria *criteria = in->criteria;
    size_t outputs = criteria->outputs.count, metrics = criteria->metrics.count;
    size_t results = metrics + criteria->requirements.count;
    mrac_program_output *wanted = MRAC_NEW(graph->scope, mrac_program_output, outputs + results);
    for (size_t i = 0; i < outputs; i++)
        wanted[i].value = build_output(graph, in, &criteria->outputs.items[i]);
    for (size_t i = 0; i < results; i++)
        wanted[outputs + i].value = build_result(
            graph, in,
            i < metrics ? &criteria->metrics.items[i] : &criteria->requirements.items[i - metrics],
            i >= metrics);
    criteria->stored = mrac_program_new(graph, wanted, outputs);
    criteria->results = mrac_program_new(graph, wanted + outputs, results);
    wanted = MRAC_NEW(graph->scope, mrac_program_output, 4 * criteria->reduction_count);
    for (size_t i = 0; i < criteria->reduction_count; i++) {
        const mrac_reduction_use *use = &criteria->reductions[i];
        const mrac_value parts[] = {use->signal, use->band, use->from, use->to};
        for (size_t k = 0; k < 4; k++)
            wanted[4 * i + k].value = parts[k];
    }
    criteria->reduced = mrac_program_new(graph, wanted, 4 * criteria->reduction_count);
}

const mrac_criteria *mrac_criteria_read(mrac_scope *scope, const mrac_plant *plant,
                                        const mrac_design *design, double duration) {
    mrac_criteria *criteria = MRAC_NEW(scope, mrac_criteria, 1);
    criteria->outputs = list_section(scope, "outputs", "{roll: x1/deg}");
    criteria->metrics = list_section(scope, "metrics", "{most_roll: peak(x1)}");
    criteria->requirements = list_section(scope, "requirements", "{tight: max_error < 0.1}");
    if (criteria->outputs.count + criteria->metrics.count + criteria->requirements.count == 0)
        return NULL;
    check_names(scope, criteria);
    criteria->plant = mrac_plant_graph_new(scope, plant);
    mrac_graph *graph = criteria->plant->graph;
    declare_inputs(graph, criteria, design);
    builder *in = MRAC_NEW(scope, builder, 1);
    *in = (builder){criteria,
                    duration,
                    {find_own, list_own, in, .behind = &in->plant},
                    mrac_plant_loop_names(criteria->plant, &in->built_in),
                    {find_built_in, list_built_in, in, reduction_functions(scope, in)}};
    compile(graph, in);
    return criteria;
}

static void add_scalars(mrac_scope *scope, mrac_record *layout, const char *group,
                        mrac_definitions list) {
    for (size_t i = 0; i < list.count; i++)
        mrac_record_add(scope, layout, mrac_format(scope, "%s/%s", group, list.items[i].name), NULL,
                        NULL);
}

void mrac_criteria_lay_out(mrac_scope *scope, const mrac_criteria *criteria, mrac_record *layout,
                           size_t samples, mrac_save save) {
    add_scalars(scope, layout, "metrics", criteria->metrics);
    add_scalars(scope, layout, "requirements", criteria->requirements);
    for (size_t i = 0; save >= MRAC_SAVE_ERROR && i < criteria->outputs.count; i++) {
        const mrac_definition *output = &criteria->outputs.items[i];
        size_t size = mrac_eq_size(output->value);
        const char *axis = size > 1 ? mrac_format(scope, "%s_entry", output->name) : NULL;
        mrac_record_add(scope, layout, mrac_format(scope, "signals/%s", output->name),
                        MRAC_AXES({"time", samples}, {axis, size}), NULL);
    }
}
