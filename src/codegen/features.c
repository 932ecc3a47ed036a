/* The features, as the function compute_features(state, x, phi). */
#include "codegen/graph_writer.h"
#include "codegen/parts.h"
#include "features/polynomial.h"
#include "features/rbf.h"

#include <string.h>

/* In terms of the argument z. */
static const struct {
    const char *name, *formula;
} activations[] = {
    {"step", "((1 + mrac_ramped_sign(z)) / 2)"},
    {"sign", "mrac_ramped_sign(z)"},
    {"sigmoid", "mrac_sigmoid(z)"},
    {"tanh", "tanh(z)"},
    {"relu", "mrac_max(z, 0)"},
    {"leaky_relu", "mrac_leaky_relu(z, NETWORK.alpha)"},
    {"elu", "mrac_elu(z, NETWORK.alpha, 1)"},
    {"celu", "mrac_elu(z, NETWORK.alpha, NETWORK.alpha)"},
    {"selu", "mrac_selu(z)"},
    {"gelu", "mrac_gelu(z)"},
    {"silu", "z * mrac_sigmoid(z)"},
    {"softplus", "mrac_softplus(z)"},
    {"cos", "cos(z)"},
};

/* No plug-in can take a built-in name. */
static const char *formula_of(mrac_scope *scope, const mrac_activation_type *sigma) {
    for (size_t i = 0; i < MRAC_LENGTH(activations); i++)
        if (strcmp(activations[i].name, sigma->name) == 0)
            return activations[i].formula;
    mrac_refuse(scope, "features.network.activation",
                "'%.100s' is a plug-in's activation, which cannot be written out as C",
                sigma->name);
}

static void write_network(mrac_c_controller *c, const mrac_network *network) {
    const mrac_network_settings *given = network->given;
    mrac_matrix weights = mrac_zeros(c->scope, given->width, given->states);
    double *biases = MRAC_NEW(c->scope, double, given->width);
    mrac_network_export(network, weights.values, biases);
    mrac_c_struct *to = mrac_c_constants(c->unit, NULL, "network",
                                         "The network's fixed inner layer, with a row of weights "
                                         "for each feature.");
    MRAC_C_REAL(to, given, scale);
    MRAC_C_REAL(to, given, alpha);
    mrac_c_matrix(to, "weights", weights);
    mrac_c_reals(to, "biases", biases, given->width);
    mrac_c_text body = mrac_c_text_new(c->scope);
    mrac_c_line(&body,
                "for (size_t j = 0; j < NETWORK.weights.rows; j++) {\n"
                "    double z = mrac_row_dot(NETWORK.weights, j, x) + NETWORK.biases[j];\n"
                "    phi[j] = NETWORK.scale * %s;\n"
                "}",
                formula_of(c->scope, given->sigma));
    mrac_c_function(c->unit, NULL, "static void network_features(const double *x, double *phi)",
                    body.chars);
}

static void write_rbf(mrac_c_controller *c, mrac_gaussians rbf) {
    mrac_c_struct *to = mrac_c_constants(c->unit, "mrac_rbf", "rbf", "The radial basis functions.");
    MRAC_C_SIZES(to, &rbf.seen, states, rbf.seen.count);
    MRAC_C_REALS(to, &rbf, widths, rbf.seen.count);
    MRAC_C_MATRIX(to, &rbf, centres);
}

static void write_polynomial(mrac_c_controller *c, const mrac_polynomial *given) {
    mrac_c_struct *to = mrac_c_constants(c->unit, "mrac_polynomial", "polynomial",
                                         "The monomials among the features.");
    MRAC_C_SIZE(to, given, variables);
    MRAC_C_SIZE(to, given, count);
    MRAC_C_SIZES(to, given, states, given->variables);
    MRAC_C_SIZES(to, given, parent, given->count);
    MRAC_C_SIZES(to, given, factor, given->count);
}

void mrac_c_write_expressions(mrac_c_controller *c, const char *function, mrac_texts texts,
                              const char *path) {
    mrac_graph *graph = mrac_graph_new(c->scope);
    graph->keeps_form = true;
    mrac_value t = mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME);
    mrac_value x = mrac_eq_input(graph, "x", c->design->nominal.states, 1, MRAC_USES_STATE);
    const mrac_names *names = &mrac_scenario_names_new(c->scope, c->design->symbols, t, x)->names;
    mrac_value column = mrac_build_expressions(graph, texts, names, path);
    mrac_c_graph *writer = mrac_c_graph_new(c->unit, graph, c->unit->scratch, &column, 1);
    mrac_c_bind(writer, t, (mrac_c_place){"wires->t"});
    mrac_c_bind(writer, x, (mrac_c_place){"x", true, .is_pointer = true});
    mrac_c_begin(writer, function, ", const double *x, double *out", ", x, out");
    mrac_c_assign(writer, (mrac_c_place){"out", true, .is_pointer = true}, column, function, NULL);
    mrac_c_end(writer, mrac_format(c->scope, "The expressions of %s.", path));
}

/* Returns the statement that writes the block's features to `out`. */
static const char *write_block(mrac_c_controller *c, const mrac_block *block, const void *drawn,
                               const char *out) {
    mrac_scope *scope = c->scope;
    const mrac_feature_type *type = block->type;
    if (type == &mrac_bias_block)
        return mrac_format(scope, "phi[%zu] = 1;", block->offset);
    if (type == &mrac_state_block || type == &mrac_command_block)
        return mrac_format(scope, "memcpy(%s, %s, %zu * sizeof *phi);", out,
                           type == &mrac_state_block ? "x" : "wires->r", block->count);
    if (type == &mrac_expressions_block) {
        mrac_c_write_expressions(c, "known_features", *(const mrac_texts *)block->setup.settings,
                                 "features.expressions.terms");
        return mrac_format(scope, "known_features(state, x, %s);", out);
    }
    if (type == &mrac_polynomial_block) {
        write_polynomial(c, drawn);
        return mrac_format(scope, "mrac_monomials(&POLYNOMIAL, x, %s);", out);
    }
    if (type == &mrac_rbf_block) {
        write_rbf(c, mrac_rbf_export(scope, drawn));
        return mrac_format(scope, "mrac_gaussian_features(&RBF, x, %s);", out);
    }
    if (type != &mrac_network_block)
        mrac_refuse(scope, block->setup.path,
                    "'%.100s' is a plug-in's block, which cannot be written out as C; write its "
                    "terms in features.expressions",
                    type->name);
    write_network(c, drawn);
    return mrac_format(scope, "network_features(x, %s);", out);
}

void mrac_c_write_features(mrac_c_controller *c) {
    const mrac_controller *controller = &c->loop->controller;
    const mrac_features *features = &controller->feature_blocks;
    if (!c->features)
        return;
    mrac_c_text body = mrac_c_text_new(c->scope);
    for (size_t b = 0, offset = 0; b < features->regressor->block_count; b++) {
        mrac_block block = features->regressor->blocks[b];
        const char *out = offset ? mrac_format(c->scope, "phi + %zu", offset) : "phi";
        block.offset = offset;
        mrac_c_line(&body, "%s", write_block(c, &block, features->states[b], out));
        offset += block.count;
    }
    mrac_c_function(
        c->unit, "The features Phi at the state x.",
        "static void compute_features(mrac_c_state *state, const double *x, double *phi)",
        body.chars);
    if (controller->wires.phi)
        mrac_c_line(&c->unit->output, "compute_features(state, wires->x, wires->phi);");
}
