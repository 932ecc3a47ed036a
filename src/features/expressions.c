/* The block of features that the user writes out: a known regressor. */
#include "features/blocks.h"
#include "scenario/expression.h"
#include "scenario/reader.h"

static const mrac_key keys[] = {
    {"terms", MRAC_KEY_EXPRESSIONS, .required = true,
     .help = "One expression in x and t for each feature, or one vector of them all."},
    {0}};

/* The entries of one text, such as tanh(W*x). */
static size_t count_entries(mrac_scope *scope, const mrac_symbols *symbols, const char *text,
                            const char *path) {
    mrac_scratch_graph scratch = mrac_scratch_graph_begin(scope, symbols);
    mrac_graph *graph = scratch.graph;
    const mrac_scenario_names *names = mrac_scenario_names_new(
        graph->scope, symbols, mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME),
        mrac_eq_input(graph, "x", symbols->states.count, 1, MRAC_USES_STATE));
    size_t count =
        mrac_eq_size(mrac_eq_read(graph, mrac_source_at(scope->root, path, text), &names->names));
    mrac_scratch_graph_end(scratch);
    return count ? count : 1;
}

static mrac_texts terms_of(const mrac_feature_setup *setup, mrac_scope *scope, const char *path) {
    mrac_texts terms = *(const mrac_texts *)setup->settings;
    if (terms.count == 0)
        mrac_refuse_block(setup, "terms", "needs at least one expression");
    terms = mrac_as_expressions(scope, terms, terms.count, false, path);
    size_t count =
        terms.count > 1 ? terms.count : count_entries(scope, setup->symbols, *terms.items, path);
    return count > terms.count ? mrac_as_expressions(scope, terms, count, false, path) : terms;
}

mrac_value mrac_expression_terms(mrac_graph *graph, const mrac_feature_setup *setup, mrac_value t,
                                 mrac_value x) {
    const char *path = mrac_path(graph->scope, setup->path, "terms");
    return mrac_build_expressions(
        graph, terms_of(setup, graph->scope, path),
        &mrac_scenario_names_new(graph->scope, setup->symbols, t, x)->names, path);
}

static void *create(const mrac_feature_setup *setup) {
    const char *path = mrac_path(setup->scope, setup->path, "terms");
    mrac_expressions list =
        mrac_compile(setup->scope, setup->symbols, terms_of(setup, setup->scope, path),
                     MRAC_USES_STATE | MRAC_USES_TIME, path);
    return mrac_keep(setup->scope, &list, sizeof list);
}

static size_t prepare(mrac_feature_setup *setup) {
    const mrac_expressions *list = create(setup);
    setup->time_varying = list->uses & MRAC_USES_TIME;
    return list->count;
}

static void evaluate(void *state, double t, const double *x, const double *r, double *phi) {
    (void)r;
    mrac_evaluate(state, t, x, phi);
}

const mrac_feature_type mrac_expressions_block = {
    .name = "expressions",
    .help = "Terms that you write out",
    .keys = keys,
    .settings_size = sizeof(mrac_texts),
    .prepare = prepare,
    .create = create,
    .evaluate = evaluate,
};
