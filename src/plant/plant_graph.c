/* Builds the keys of a plant into its graph. */
#include "plant/hybrid_plant.h"
#include "scenario/maxima.h"

/* A matrix as it was typed. */
typedef struct {
    mrac_plant_key key;
    mrac_value value; /* NULL if it is absent */
} typed;

/* A C plant's array, if it has any columns, stands in for a key that is absent. */
static typed read_matrix(mrac_plant_graph *plant, mrac_plant_key key, mrac_matrix from_c) {
    mrac_graph *graph = plant->graph;
    if (!key.node)
        return (typed){key, from_c.columns ? mrac_eq_matrix(graph, from_c) : NULL};
    mrac_source source = mrac_matrix_source(graph->scope, key.root, key.node, key.path);
    mrac_value value =
        mrac_eq_read_matrix(graph, source, &mrac_plant_names(plant, key.in_model, 0)->names);
    if (mrac_eq_size(value) == 0)
        mrac_plant_refuse(graph->scope, key, "has no entries; give some, or leave the key out");
    value = mrac_eq_dense(graph, value);
    mrac_require_value(graph->scope, plant->parameters, (mrac_value_check){value, source});
    return (typed){key, value};
}

/* Of a matrix's numbers, the shapes need to know only whether it is a lone 0. */
static mrac_matrix outline(mrac_value value) {
    static const double zero = 0, one = 1;
    return (mrac_matrix){value->rows, value->columns,
                         (double *)(mrac_eq_is_number(value, 0) ? &zero : &one)};
}

static size_t count_columns(mrac_scope *scope, typed matrix, size_t rows) {
    size_t columns;
    MRAC_IN_TREE(scope, matrix.key.root,
                 columns = mrac_columns_given(scope, outline(matrix.value), rows, matrix.key.path));
    return columns;
}

/* An absent matrix gives zeros. */
static mrac_value shaped(mrac_graph *graph, typed matrix, size_t rows, size_t columns) {
    if (!matrix.value || mrac_eq_is_number(matrix.value, 0))
        return mrac_eq_filled(graph, rows, columns, 0);
    MRAC_IN_TREE(
        graph->scope, matrix.key.root,
        mrac_as_matrix(graph->scope, outline(matrix.value), rows, columns, matrix.key.path));
    return mrac_eq_reshape(graph, matrix.value, rows, columns);
}

/* The number of states or inputs that is listed, or 0. A model fixes it, whatever the scenario
 * overrides, and without equations the matrices do. */
static size_t count_listed(mrac_scope *scope, mrac_plant_key in_file, mrac_plant_key key,
                           bool has_F) {
    return in_file.node || has_F ? mrac_plant_listed(scope, in_file.node ? in_file : key).count : 0;
}

static size_t count_states(mrac_scope *scope, mrac_plant_key states, typed A, typed x0) {
    if (A.value && A.value->rows != A.value->columns)
        mrac_plant_refuse(scope, A.key, "must be square, but is %zu by %zu; a semicolon ends a row",
                          A.value->rows, A.value->columns);
    if (!A.value && !x0.value)
        mrac_plant_refuse(scope, states,
                          "is missing. Beside equations, give the states' names or their number");
    size_t count = A.value ? A.value->rows : mrac_eq_size(x0.value);
    if (count > MRAC_MAX_STATES)
        mrac_plant_refuse(scope, A.value ? A.key : x0.key, "has %zu states; the limit is %d", count,
                          MRAC_MAX_STATES);
    return count;
}

/* A C plant that gives F and leaves B at zero has no designer's model of its own. */
static void read_matrices(mrac_scope *scope, mrac_plant_graph *plant) {
    const mrac_plant_source *in = plant->source;
    const mrac_plant_type *type = in->type;
    const mrac_c_plant *c = &in->c_plant;
    bool c_gives_F = type && (type->F || type->hybrid), has_F = c_gives_F || in->equations.node;
    typed A = read_matrix(plant, in->A, c->A), B = read_matrix(plant, in->B, c->B);
    typed Bc = read_matrix(plant, in->Bc, c->Bc), x0 = read_matrix(plant, in->x0, c->x0);
    if (!has_F && (!A.value || !B.value))
        mrac_plant_refuse(
            scope, A.value ? B.key : A.key,
            "is missing. A plant needs A and B, or equations, or a model from `mrac list`");
    size_t n = type ? type->states : count_listed(scope, in->file_states, in->states, has_F);
    n = plant->states = n ? n : count_states(scope, in->states, A, x0);
    plant->inputs = type ? type->inputs : count_listed(scope, in->file_inputs, in->inputs, has_F);
    if (!plant->inputs)
        plant->inputs = B.value ? count_columns(scope, B, n) : 1;
    bool c_gives_model = type && !(c_gives_F && mrac_matrix_norm(c->B) == 0);
    if (A.key.node || c_gives_model)
        plant->A = shaped(plant->graph, A, n, n);
    if (B.key.node || c_gives_model)
        plant->B = shaped(plant->graph, B, n, plant->inputs);
    if (Bc.value && !(Bc.key.node && mrac_eq_is_number(Bc.value, 0)))
        plant->Bc = shaped(plant->graph, Bc, n, count_columns(scope, Bc, n));
    plant->x0 = shaped(plant->graph, x0, n, 1);
}

/* A column of expressions in t and in what `uses` allows. Without x, one may stand for all. */
static mrac_value read_column(mrac_plant_graph *plant, mrac_plant_key key, unsigned uses,
                              mrac_value fallback) {
    mrac_scope *scope = plant->graph->scope;
    mrac_texts texts = mrac_plant_texts(scope, key, MRAC_KEY_EXPRESSIONS);
    const mrac_names *names = &mrac_plant_names(plant, key.in_model, MRAC_USES_TIME | uses)->names;
    mrac_value column = fallback;
    if (texts.count)
        MRAC_IN_TREE(scope, key.root,
                     texts = mrac_as_expressions(scope, texts, fallback->rows, !uses, key.path);
                     column = mrac_build_expressions(plant->graph, texts, names, key.path));
    return column;
}

static void read_terms(mrac_plant_graph *plant) {
    mrac_graph *graph = plant->graph;
    const mrac_plant_source *in = plant->source;
    mrac_value lambda = in->type ? mrac_eq_matrix(graph, in->c_plant.effectiveness)
                                 : mrac_eq_filled(graph, plant->inputs, 1, 1);
    plant->f =
        read_column(plant, in->f, MRAC_USES_STATE, mrac_eq_filled(graph, plant->inputs, 1, 0));
    plant->d =
        read_column(plant, in->d, MRAC_USES_STATE, mrac_eq_filled(graph, plant->states, 1, 0));
    plant->effectiveness = read_column(plant, in->effectiveness, 0, lambda);
}

static void call_F(const mrac_native *self, void *c_plant, const double *const *arguments,
                   double *out, size_t count) {
    const mrac_plant_type *type = self->data;
    for (size_t i = 0; i < count; i++)
        out[i] = 0;
    type->F(((const mrac_c_plant *)c_plant)->settings, *arguments[2], arguments[0], arguments[1],
            out);
}

static void read_F(mrac_scope *scope, mrac_plant_graph *plant) {
    const mrac_plant_source *in = plant->source;
    if (in->equations.node && in->type && (in->type->f || in->type->d || in->whole))
        mrac_plant_refuse(scope, in->equations,
                          "cannot go with an FMU, or a C plant that gives f, d or events");
    if (in->equations.node) {
        mrac_plant_read_equations(plant);
    } else if (in->whole) {
        mrac_hybrid_build(plant);
    } else if (in->type && in->type->F) {
        mrac_native *F = MRAC_KEEP(scope, mrac_native, in->type->name, call_F, in->type);
        plant->F = mrac_eq_call(plant->graph, F, plant->states, 1,
                                (mrac_value[]){plant->x, plant->u, plant->t}, 3);
    }
}

static mrac_value read_trim(mrac_plant_graph *plant, const char *name, size_t rows) {
    mrac_plant_key key = mrac_plant_entry(plant->graph->scope, plant->source->trim, name);
    return shaped(plant->graph, read_matrix(plant, key, (mrac_matrix){0}), rows, 1);
}

/* The graph's spell_out once the plant is built. Inputs that come later, such as the e of an
 * output, depend on the plant's and on each other in ways that the graph does not hold. */
static mrac_value refuse_loop_signals(mrac_graph *graph, void *first_later, mrac_value f,
                                      mrac_value by) {
    mrac_value_list nodes = mrac_eq_walk(graph, (mrac_value[]){f, by}, 2);
    mrac_value first = NULL;
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i];
        if (node->operation != MRAC_OP_INPUT || !node->varies)
            continue;
        if (first && node->detail.first >= *(size_t *)first_later)
            mrac_eq_refuse(graph,
                           "how %s and %s depend on each other is not known here; write "
                           "this derivative in the plant's or the law's equations",
                           first->name, node->name);
        first = first ? first : node;
    }
    return f;
}

mrac_plant_graph *mrac_plant_graph_build(mrac_scope *scope, const mrac_plant_source *source) {
    static const mrac_equations no_equations;
    mrac_graph *graph = mrac_graph_new(scope);
    mrac_plant_graph *plant =
        MRAC_KEEP(scope, mrac_plant_graph, graph, source, .block = &no_equations);
    graph->period = source->symbols->period;
    mrac_plant_start_names(plant);
    read_matrices(scope, plant);
    mrac_plant_name_variables(plant);
    plant->t = mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME);
    plant->x = mrac_eq_input(graph, "x", plant->states, 1, MRAC_USES_STATE);
    plant->u = mrac_eq_input(graph, "u", plant->inputs, 1, MRAC_USES_INPUT);
    plant->disturbance = mrac_eq_input(graph, "disturbance", plant->inputs, 1, MRAC_USES_INPUT);
    read_terms(plant);
    read_F(scope, plant);
    if (source->trim.node) {
        if (!plant->F)
            mrac_plant_refuse(scope, source->trim,
                              "needs plant.equations, since A x + B u is already about x = 0");
        plant->trim_x = read_trim(plant, "x", plant->states);
        plant->trim_u = read_trim(plant, "u", plant->inputs);
    }
    mrac_plant_finish_names(plant);
    graph->spell_out = refuse_loop_signals;
    graph->spell_out_context = MRAC_KEEP(scope, size_t, graph->inputs);
    graph->rate_sources = NULL; /* the rates are at true values, and not the loop's */
    return plant;
}

static void copy_effectiveness(const mrac_native *self, void *c_plant,
                               const double *const *arguments, double *out, size_t count) {
    (void)self, (void)arguments;
    memcpy(out, ((const mrac_c_plant *)c_plant)->effectiveness.values, count * sizeof *out);
}

/* The graph holds a C plant's Lambda at the medians, so one that may be dispersed needs a call. */
static mrac_value drawn_effectiveness(const mrac_plant_graph *plant) {
    static const mrac_native from_c = {"effectiveness", copy_effectiveness};
    const mrac_plant_source *in = plant->source;
    bool is_from_c = in->type && in->type->arrays && !in->whole && !in->effectiveness.node;
    for (size_t k = 0; is_from_c && k < in->symbols->count; k++)
        if (in->symbols->parameters[k].dispersed)
            return mrac_eq_call(plant->graph, &from_c, plant->inputs, 1, NULL, 0);
    return plant->effectiveness;
}

mrac_value mrac_plant_in_loop(const mrac_plant_graph *plant, mrac_value value) {
    mrac_graph *graph = plant->graph;
    if (!plant->F)
        return mrac_eq_dense(graph, value);
    mrac_value input =
        mrac_eq_add(graph, mrac_eq_add(graph, plant->u, plant->disturbance), plant->f);
    mrac_value true_values[] = {mrac_eq_times(graph, drawn_effectiveness(plant), input), NULL};
    if (plant->trim_x) {
        true_values[0] = mrac_eq_add(graph, true_values[0], plant->trim_u);
        true_values[1] = mrac_eq_add(graph, plant->x, plant->trim_x);
    }
    return mrac_eq_substitute(graph, value, (mrac_value[]){plant->u, plant->x}, true_values,
                              plant->trim_x ? 2 : 1);
}
