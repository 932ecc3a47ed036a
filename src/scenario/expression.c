#include "scenario/expression.h"

#include "equations/layout.h"
#include "scenario/maxima.h"

static const mrac_names *constant_names(mrac_graph *graph, const mrac_symbols *symbols) {
    return &mrac_scenario_names_new(graph->scope, symbols, NULL, NULL)->names;
}

double mrac_constant(mrac_scope *scope, mrac_symbols *symbols, const char *text, const char *path) {
    double number;
    if (mrac_plain_number(text, &number) && isfinite(number))
        return number;
    mrac_scratch_graph scratch = mrac_scratch_graph_begin(scope, symbols);
    mrac_source source = mrac_source_at(scope->root, path, text);
    mrac_value value = mrac_eq_read(scratch.graph, source, constant_names(scratch.graph, symbols));
    if (!mrac_eq_is_scalar(value))
        mrac_refuse(scope, path, "must be one number, but \"%.200s\" is %zu by %zu", text,
                    value->rows, value->columns);
    mrac_check_constant(scope, source, value);
    number = value->numbers[0];
    mrac_scratch_graph_end(scratch);
    return number;
}

mrac_matrix mrac_constant_matrix(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *node,
                                 const char *path) {
    mrac_scratch_graph scratch = mrac_scratch_graph_begin(scope, symbols);
    mrac_graph *graph = scratch.graph;
    mrac_source source = mrac_matrix_source(graph->scope, scope->root, node, path);
    mrac_value value = mrac_eq_read_matrix(graph, source, constant_names(graph, symbols));
    if (mrac_eq_size(value) > MRAC_MAX_MATRIX_ENTRIES)
        mrac_refuse(scope, path, "has more than %d entries", MRAC_MAX_MATRIX_ENTRIES);
    mrac_check_constant(scope, source, value);
    mrac_symbols_keep(scope, symbols, value, path);
    mrac_matrix matrix = mrac_eq_to_matrix(scope, value);
    mrac_scratch_graph_end(scratch);
    return matrix;
}

/* One text gives all `count` entries. See mrac_as_expressions. */
static mrac_value build_shared(mrac_graph *graph, const char *text, size_t count,
                               const mrac_names *names, const char *path) {
    mrac_value value = mrac_eq_read(graph, mrac_source_at(graph->scope->root, path, text), names);
    if (*text != '[')
        value = mrac_eq_spread(graph, value, count, 1);
    if (!mrac_eq_is_vector(value))
        mrac_refuse(graph->scope, path, "needs a list of %zu, but \"%.200s\" is %s", count, text,
                    mrac_eq_shape(graph, value));
    if (mrac_eq_size(value) != count)
        mrac_refuse(graph->scope, path, "needs %zu expression%s, but has %zu", count,
                    mrac_plural(count), mrac_eq_size(value));
    return mrac_eq_reshape(graph, value, count, 1);
}

mrac_value mrac_build_expressions(mrac_graph *graph, mrac_texts texts, const mrac_names *names,
                                  const char *path) {
    mrac_scope *scope = graph->scope;
    if (texts.count == 1 || (texts.count > 1 && texts.items[0] == texts.items[1]))
        return build_shared(graph, texts.items[0], texts.count, names, path);
    mrac_value *values = mrac_eq_list(graph, texts.count);
    for (size_t i = 0; i < texts.count; i++)
        values[i] = build_shared(graph, texts.items[i], 1, names, mrac_path_item(scope, path, i));
    return mrac_eq_join(graph, texts.count, 1, values, texts.count);
}

mrac_expressions mrac_compile_column(mrac_graph *graph, mrac_value column, mrac_value t,
                                     mrac_value x) {
    mrac_expressions list = {column->rows, x ? x->rows : 0, (int)column->uses, .t = t, .x = x};
    const double *at_zero = column->numbers;
    if (list.uses) {
        list.program = mrac_program_new(graph, &(mrac_program_output){column}, 1);
        mrac_eq_hold(graph, (double)list.program->registers);
        list.work = mrac_workspace_new(graph->scope, list.program, NULL);
        list.cornered = list.program->calls_c;
        mrac_workspace_run(list.work, 0);
        at_zero = mrac_workspace_output(list.work, 0);
    }
    list.constants = mrac_copy_numbers(graph->scope, at_zero, list.count);
    return list;
}

mrac_expressions mrac_compile(mrac_scope *scope, const mrac_symbols *symbols, mrac_texts texts,
                              int allowed, const char *path) {
    mrac_graph *graph = mrac_symbols_graph(scope, symbols);
    mrac_value t = mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME);
    mrac_value x = mrac_eq_input(graph, "x", symbols->states.count, 1, MRAC_USES_STATE);
    const mrac_scenario_names *names = mrac_scenario_names_new(
        scope, symbols, allowed & MRAC_USES_TIME ? t : NULL, allowed & MRAC_USES_STATE ? x : NULL);
    mrac_source source = mrac_source_at(scope->root, path, "");
    graph->place = (mrac_text_place){&source};
    return mrac_compile_column(graph, mrac_build_expressions(graph, texts, &names->names, path), t,
                               x);
}

void mrac_evaluate(const mrac_expressions *list, double t, const double *x, double *out) {
    const double *values = list->constants;
    if (list->uses & MRAC_USES_TIME)
        mrac_workspace_set(list->work, list->t, &t);
    if (list->uses & MRAC_USES_STATE)
        mrac_workspace_set(list->work, list->x, x);
    if (list->uses) {
        mrac_workspace_run(list->work, 0);
        values = mrac_workspace_output(list->work, 0);
    }
    for (size_t i = 0; i < list->count; i++)
        out[i] = values[i];
}
