/* Requirements that are judged after the runs, from the stored metrics and parameters. */
#include "analysis/column.h"
#include "analysis/definitions.h"
#include "equations/translate.h"
#include "equations/workspace.h"
#include "scenario/dispersions.h"

typedef struct {
    const char *name;
    mrac_value input;
    const double *values; /* [seeds] */
} column;

typedef struct {
    mrac_results *results;
    size_t case_index, column_count;
    column *columns; /* those that the condition uses */
} judge;

/* NULL if the case has no such column. */
static column *add_column(mrac_scope *scope, judge *self, const char *folder, const char *name) {
    name = mrac_format(scope, "%s%s", folder, name);
    column *known = MRAC_NAMED(self->columns, self->column_count, name);
    if (known)
        return known;
    double *values = MRAC_NEW(scope, double, self->results->contents.seed_count);
    if (!mrac_column_read(scope, self->results, self->case_index, name, values))
        return NULL;
    MRAC_APPEND(scope, self->columns, self->column_count, (column){name, NULL, values});
    return &self->columns[self->column_count - 1];
}

/* As in a run, the scenario's own metrics hide its parameters, which hide the built-in metrics. */
static mrac_value find_metric(mrac_graph *graph, void *context, const char *name) {
    const mrac_node *root = graph->scope->root;
    if (mrac_definition_text(root, "parameters", name) &&
        !mrac_definition_text(root, "metrics", name))
        return NULL;
    column *found = add_column(graph->scope, context, MRAC_METRICS, name);
    if (found && !found->input)
        found->input = mrac_eq_input(graph, name, 1, 1, 0);
    return found ? found->input : NULL;
}

static const char *advise(mrac_scope *scope, void *context, const char *name) {
    const judge *self = context;
    const mrac_record *layout = &self->results->contents.cases[self->case_index].info.layout;
    mrac_texts known = {0};
    for (size_t i = 0; i < layout->count; i++)
        mrac_append_text(scope, &known, mrac_metric_name(&layout->arrays[i]));
    return mrac_format(scope, "use a parameter or a stored metric; %s",
                       mrac_suggest(scope, name, known.items, known.count));
}

static void refuse_reductions(const mrac_graph *graph, const mrac_syntax *tree) {
    if (mrac_is_reduction(tree))
        mrac_eq_refuse(graph,
                       "no stored metric is this %s(...), and it cannot be found exactly from "
                       "stored samples; add it to the scenario's metrics and run again",
                       tree->name);
    for (const mrac_syntax *child = tree->first; child; child = child->next)
        refuse_reductions(graph, child);
}

static mrac_value build_condition(mrac_graph *graph, judge *self, const mrac_source *source) {
    mrac_scope *scope = graph->scope;
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    mrac_scenario_names *parameters = mrac_dispersed_names_new(scope, symbols, NULL, NULL);
    mrac_names names = {find_metric, .context = self, .behind = &parameters->names,
                        .advise = advise};
    graph->place = (mrac_text_place){source, 0, source->text};
    const mrac_syntax *tree = mrac_condition_parse(scope, source);
    refuse_reductions(graph, tree);
    mrac_value value = mrac_eq_translate(graph, tree, &names);
    if (!mrac_eq_is_scalar(value) || !value->is_truth)
        mrac_eq_refuse(graph, "this must be one condition, such as max_error < 0.1");
    for (size_t i = 0; i < symbols->count; i++) {
        if (!mrac_dispersed_input(parameters, i))
            continue;
        const char *name = symbols->parameters[i].name;
        column *found = add_column(scope, self, "parameters/", name);
        if (!found)
            mrac_eq_refuse(graph, "the file does not keep the draws of %s", name);
        found->input = mrac_dispersed_input(parameters, i);
    }
    return value;
}

/* Fills met[seeds]. A run that diverged or failed breaks every requirement. */
static void judge_case(mrac_scope *scope, judge self, const mrac_source *source, double *met) {
    scope->root = mrac_stored_scenario(scope, self.results, self.case_index)->root;
    mrac_graph *graph = mrac_graph_new(scope);
    mrac_program_output condition = {build_condition(graph, &self, source)};
    mrac_workspace *work = mrac_workspace_new(scope, mrac_program_new(graph, &condition, 1), NULL);
    const uint8_t *status = mrac_results_status(self.results, self.case_index);
    for (size_t row = 0; row < self.results->contents.seed_count; row++) {
        for (size_t i = 0; i < self.column_count; i++)
            mrac_workspace_set(work, self.columns[i].input, &self.columns[i].values[row]);
        mrac_workspace_start(work, 0);
        mrac_workspace_run(work, 0);
        bool holds = status[row] == MRAC_DONE && *mrac_workspace_output(work, 0) == 1;
        met[row] = status[row] == MRAC_PENDING ? NAN : (double)holds;
    }
}

/* The results change only once every case has been judged. */
static void require(mrac_scope *scope, mrac_results *results, const char *text) {
    const char *colon = strchrnul(text, ':'), *name = mrac_trimmed(scope, text, colon);
    mrac_source source = {*colon ? mrac_trimmed(scope, colon + 1, strchr(colon, 0)) : "",
                          mrac_format(scope, "--require %s", name)};
    if (!*name || name[mrac_name_length(name)] || !*source.text)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--require %.200s: expected 'NAME: CONDITION', such as 'tight: max_error < 0.1'",
                  text);
    if (strlen(source.text) > MRAC_EQ_MAX_EXPRESSION_BYTES)
        mrac_fail(scope, MRAC_BAD_INPUT, "%.200s: a condition may have at most %d characters",
                  source.path, MRAC_EQ_MAX_EXPRESSION_BYTES);
    mrac_contents *contents = &results->contents;
    size_t seeds = contents->seed_count;
    double *met = MRAC_NEW(scope, double, (contents->case_count * seeds));
    for (size_t i = 0; i < contents->case_count; i++)
        MRAC_WITH_SCRATCH(scratch, scope,
                          judge_case(scratch, (judge){results, i}, &source, met + i * seeds));
    mrac_array added = {mrac_format(scope, MRAC_REQUIREMENTS "%s", name)};
    for (size_t i = 0; i < contents->case_count; i++) {
        mrac_record *layout = &contents->cases[i].info.layout;
        if (!mrac_record_find(layout, added.name))
            *layout = mrac_record_joined(scope, layout, &added, 1);
        MRAC_NAMED(layout->arrays, layout->count, added.name)->values = met + i * seeds;
    }
    mrac_append_text(scope, &contents->added_requirements,
                     mrac_format(scope, "%s: %s", name, source.text));
}

mrac_code mrac_results_require(mrac_results *results, const char *requirement, mrac_error *error) {
    return MRAC_TRY(&results->scope, error, require(&results->scope, results, requirement));
}
