/* The features, as the function compute_features(state, x, phi). */
#include "codegen/controller_writer.h"

/* Writes the function name(state, x, out), which assigns a value of a graph of its own. Returns its
 * call. */
static const char *write_graph(mrac_c_graph *writer, mrac_c_draft function, mrac_value value,
                               mrac_c_place target, const char *out) {
    function.parameters = ", const mrac_real *x, mrac_real *out";
    function.arguments = ", x, out";
    MRAC_APPEND(writer->scope, function.assignments, function.count,
                (mrac_c_assignment){target, {value}, function.name});
    writer->function = function;
    mrac_c_write_function(writer);
    return mrac_format(writer->scope, "%s(state, x, %s);", function.name, out);
}

/* The network's step and sign rise over |a| < 1e-6, unlike the language's. */
static mrac_value activation(mrac_graph *graph, const mrac_network_settings *given, mrac_value a) {
    const char *name = given->sigma->name;
    if (strcmp(name, "sign") == 0)
        return MRAC_FORMULA(graph, "clip(1e6*a, -1, 1)", a);
    if (strcmp(name, "step") == 0)
        return MRAC_FORMULA(graph, "0.5*clip(1e6*a, -1, 1) + 0.5", a);
    mrac_value value = mrac_activation_value(graph, given->sigma, given->alpha, a);
    if (value->operation == MRAC_OP_CALL)
        mrac_refuse(graph->scope, "features.network.activation",
                    "'%.100s' is a plug-in's activation, which cannot be written out as C", name);
    return value;
}

/* The layer has weights only for the states that the network sees. Returns the lines that open a
 * loop over its units, in which `a` is a unit's argument. */
static const char *write_layer(const mrac_c_controller *c, const mrac_network *network) {
    mrac_inputs seen = network->given->seen;
    size_t n = seen.count, width = network->given->width;
    mrac_matrix columns = mrac_zeros(c->scope, n + 1, width);
    mrac_network_layer(network, columns.values);
    mrac_c_reals(mrac_c_constants(c->unit, "NETWORK",
                                  "The network's fixed inner layer. Each unit's weights are "
                                  "followed by its bias."),
                 "layer", mrac_transpose(c->scope, columns).values, (n + 1) * width);
    const char *states = "";
    bool is_x = true;
    for (size_t i = 0; i < n; i++) {
        states = mrac_join(c->scope, states, ", ", mrac_format(c->scope, "x[%zu]", seen.states[i]));
        is_x &= seen.states[i] == i;
    }
    return mrac_format(c->scope,
                       "%sfor (size_t k = 0; k < %zu; k++) {\n"
                       "const mrac_real *unit = &NETWORK.layer[%zu * k];\n"
                       "const mrac_real a = mrac_dot(unit, %s, %zu) + unit[%zu];",
                       is_x ? ""
                            : mrac_format(c->scope, "const mrac_real seen[] = {%s};\n", states),
                       width, n + 1, is_x ? "x" : "seen", n, n);
}

static const char *write_network(const mrac_c_controller *c, const mrac_network *network,
                                 const char *out) {
    mrac_graph *graph = mrac_graph_new(c->scope);
    graph->keeps_form = true;
    mrac_value a = mrac_eq_input(graph, "a", 1, 1, 0);
    mrac_value scale = mrac_eq_input(graph, "scale", 1, 1, 0);
    mrac_value feature = mrac_eq_times(graph, scale, activation(graph, network->given, a));
    mrac_c_graph *writer = mrac_c_graph_new(c->unit, graph, (mrac_value_list){1, &feature});
    writer->nodes[a->id].place.name = "a";
    writer->nodes[scale->id].place =
        mrac_c_reals(c->unit->constants, "network_scale", &network->given->scale, 0);
    mrac_c_draft function = {"network_features", "The features of features.network.",
                             .loop = write_layer(c, network)};
    return write_graph(writer, function, feature, (mrac_c_place){"out[k]"}, out);
}

static const char *write_rbf(const mrac_c_controller *c, mrac_gaussians rbf, const char *out) {
    size_t n = rbf.seen.count;
    mrac_c_struct *to = mrac_c_constants(c->unit, "RBF", "The radial basis functions.");
    mrac_c_sizes(to, "states", rbf.seen.states, n);
    mrac_c_reals(to, "widths", rbf.widths, n);
    mrac_c_reals(to, "centres", rbf.centres.values, rbf.centres.rows * n);
    return mrac_format(c->scope,
                       "mrac_gaussians(x, RBF.states, RBF.widths, %zu, RBF.centres, %zu, %s);", n,
                       rbf.centres.rows, out);
}

static const char *write_polynomial(const mrac_c_controller *c, const mrac_polynomial *given,
                                    const char *out) {
    size_t n = given->variables, *pairs = MRAC_NEW(c->scope, size_t, 2 * given->count);
    for (size_t j = 0; j < given->count; j++) {
        pairs[2 * j] = j < n ? given->states[j] : given->parent[j];
        pairs[2 * j + 1] = j < n ? 0 : given->factor[j];
    }
    mrac_c_sizes(mrac_c_constants(c->unit, "POLYNOMIAL", "The monomials among the features."),
                 "pairs", pairs, 2 * given->count);
    return mrac_format(c->scope, "mrac_monomials(x, %zu, POLYNOMIAL.pairs, %zu, %s);", n,
                       given->count, out);
}

static const char *write_expressions(const mrac_c_controller *c, const mrac_block *block,
                                     const char *out) {
    mrac_graph *graph = mrac_graph_new(c->scope);
    graph->keeps_form = true;
    mrac_value t = mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME);
    mrac_value x = mrac_eq_input(graph, "x", c->design->nominal.states, 1, MRAC_USES_STATE);
    mrac_value column = mrac_expression_terms(graph, &block->setup, t, x);
    mrac_c_graph *writer = mrac_c_graph_new(c->unit, graph, (mrac_value_list){1, &column});
    writer->nodes[t->id].place.name = mrac_c_wire(c, "t");
    writer->nodes[x->id].place = (mrac_c_place){"x", SIZE_MAX};
    mrac_c_draft function = {"known_features", "The expressions of features.expressions.terms."};
    return write_graph(writer, function, column, (mrac_c_place){"out", SIZE_MAX}, out);
}

/* Returns the statements that write the block's features, from phi[offset] on. */
static const char *write_block(const mrac_c_controller *c, const mrac_block *block,
                               const void *drawn, size_t offset) {
    mrac_scope *scope = c->scope;
    const mrac_feature_type *type = block->type;
    const char *out = offset ? mrac_format(scope, "phi + %zu", offset) : "phi";
    if (type == &mrac_bias_block)
        return mrac_format(scope, "phi[%zu] = 1;", offset);
    if (type == &mrac_state_block || type == &mrac_command_block)
        return mrac_format(scope, "memcpy(%s, %s, %zu * sizeof *phi);", out,
                           type == &mrac_state_block ? "x" : mrac_c_wire(c, "r"), block->count);
    if (type == &mrac_expressions_block)
        return write_expressions(c, block, out);
    if (type == &mrac_polynomial_block)
        return write_polynomial(c, drawn, out);
    if (type == &mrac_rbf_block)
        return write_rbf(c, mrac_rbf_export(scope, drawn), out);
    if (type != &mrac_network_block)
        mrac_refuse(scope, block->setup.path,
                    "'%.100s' is a plug-in's block, which cannot be written out as C; write its "
                    "terms in features.expressions",
                    type->name);
    return write_network(c, drawn, out);
}

static void write_features(const mrac_c_controller *c) {
    const mrac_features *features = &c->loop->controller.feature_blocks;
    const mrac_block *blocks = features->regressor->blocks;
    mrac_c_text body = mrac_c_text_new(c->scope);
    for (size_t b = 0, offset = 0; b < features->regressor->block_count;
         offset += blocks[b++].count)
        mrac_c_line(&body, "%s", write_block(c, &blocks[b], features->states[b], offset));
    mrac_c_function(c->unit, "The features Phi at the state x.", "compute_features",
                    ", const mrac_real *x, mrac_real *phi", body.chars);
}

const char *mrac_c_features(mrac_c_controller *c, const char *x, const char *phi) {
    if (!c->has_features)
        write_features(c);
    c->has_features = true;
    return mrac_format(c->scope, "compute_features(state, %s, %s);", x, phi);
}
