/* The functions that a law's equations may call, each with the C code behind its node. */
#include "controller/law/law_functions.h"

#include "controller/band.h"
#include "controller/law/law_names.h"
#include "controller/law/projection.h"
#include "equations/algebra.h"
#include "scenario/catalog.h"

/* ---- Networks and activations ---- */

static void copy_layer(const mrac_native *self, void *context, const double *const *arguments,
                       double *out, size_t count) {
    (void)arguments, (void)count;
    mrac_network_layer(
        mrac_features_network(((const mrac_law_context *)context)->features, self->data), out);
}

/* A network's features at the column x, as equations. Their inner layer is a call of
 * network->layer, which is fixed for a run. */
static mrac_value network_value(mrac_graph *graph, mrac_network_settings *network, mrac_value x) {
    size_t inputs = network->seen.count;
    mrac_value *point = mrac_eq_list(graph, inputs + 1);
    for (size_t i = 0; i < inputs; i++)
        point[i] = mrac_eq_entry(graph, x, network->seen.states[i]);
    point[inputs] = mrac_eq_number(graph, 1);
    network->layer = (mrac_native){"inner layer", copy_layer, network, .fixed = true};
    mrac_value layer = mrac_eq_call(graph, &network->layer, network->width, inputs + 1, NULL, 0);
    mrac_value z =
        mrac_eq_product(graph, layer, mrac_eq_join(graph, inputs + 1, 1, point, inputs + 1));
    return mrac_eq_affine(graph, network->scale,
                          mrac_activation_value(graph, network->sigma, network->alpha, z), 0);
}

static mrac_value call_network(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_network_settings *network = self->context;
    mrac_value column = mrac_eq_dense(graph, x.items[0]);
    if (!mrac_eq_is_vector(column) || mrac_eq_size(column) != network->states)
        mrac_eq_refuse(graph,
                       "%s has inputs: %zu, so it needs a column of that length, but has a %s one",
                       self->name, network->states, mrac_eq_shape(graph, column));
    return network_value(graph, network, column);
}

static mrac_value call_activation(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    const mrac_activation_type *sigma = self->context;
    return mrac_activation_value(graph, sigma, sigma->alpha, x.items[0]);
}

static mrac_value call_chosen_activation(mrac_graph *graph, const mrac_function *self,
                                         mrac_value_list x) {
    mrac_law_symbols *law = self->context;
    const mrac_adaptation *adaptation = law->setup->adaptation;
    const char *name = adaptation->spec.activation ? adaptation->spec.activation : "tanh";
    const mrac_activation_type *sigma = mrac_find_activation(
        graph->scope, adaptation->regressor->catalog, name, "adaptation.activation");
    mrac_note_use(law, self->name);
    return mrac_activation_value(graph, sigma, sigma->alpha, x.items[0]);
}

/* The names of functions are matched in any letter case. */
static void add_function(const mrac_law_symbols *law, mrac_function *list, mrac_function added,
                         const char *section) {
    mrac_scope *scope = law->setup->scope;
    bool taken = mrac_has_text(law->names.list(scope, law->names.context), added.name) ||
                 mrac_state_number(added.name);
    for (; list->name; list++)
        taken |= strcasecmp(list->name, added.name) == 0;
    if (taken)
        mrac_refuse(scope, mrac_path(scope, section, added.name),
                    "'%s' already has a meaning in a law; choose another name", added.name);
    *list = added;
}

const mrac_names *mrac_network_names(mrac_law_symbols *law) {
    mrac_scope *scope = law->setup->scope;
    const mrac_regressor *regressor = law->setup->adaptation->regressor;
    const mrac_activation_type *const *all = regressor->catalog->entries.activations;
    mrac_function *list =
        MRAC_NEW(scope, mrac_function, regressor->named_count + mrac_entry_count(all) + 2);
    list[0] = (mrac_function){"activation", 1, 1, call_chosen_activation, law};
    for (; *all; all++)
        if (mrac_formula_of(*all))
            add_function(law, list,
                         (mrac_function){(*all)->name, 1, 1, call_activation, (void *)*all},
                         "activations");
    for (size_t k = 0; k < regressor->named_count; k++) {
        mrac_network_settings *own = regressor->blocks[regressor->block_count + k].setup.settings;
        add_function(law, list, (mrac_function){own->name, 1, 1, call_network, own}, "networks");
    }
    return MRAC_KEEP(scope, mrac_names, .functions = list, .behind = law->front);
}

/* ---- features(z) ---- */

bool mrac_has_inner_padding(const mrac_regressor *regressor) {
    const mrac_block *last = regressor->blocks + regressor->block_count;
    return regressor->block_count > 1 && last[-1].offset + last[-1].count > regressor->count;
}

static void evaluate_features(const mrac_native *self, void *context,
                              const double *const *arguments, double *out, size_t count) {
    (void)self, (void)count;
    const mrac_law_context *law = context;
    const mrac_regressor *regressor = law->features->regressor;
    double *padded = mrac_has_inner_padding(regressor) ? law->padded : out;
    mrac_features_evaluate(law->features, law->wires->t, arguments[0], law->wires->r, padded);
    if (padded != out)
        mrac_regressor_pack(regressor, padded, out, 1);
}

const mrac_native mrac_features_call = {"features", evaluate_features,
                                        .uses = MRAC_LAW_USES(MRAC_LAW_FEATURES)};

/* The user's own terms and activations are written out, so that the solver sees their jumps and
 * narrow features. */
static mrac_value features_at(mrac_graph *graph, const mrac_law_symbols *self, mrac_value z) {
    const mrac_regressor *regressor = self->setup->adaptation->regressor;
    mrac_value all = mrac_eq_call(graph, &mrac_features_call, regressor->count, 1, &z, 1);
    mrac_value *parts = mrac_eq_list(graph, regressor->block_count);
    bool written_out = false;
    z = mrac_eq_reshape(graph, z, mrac_eq_size(z), 1);
    for (size_t b = 0, first = 0; b < regressor->block_count;
         first += regressor->blocks[b++].count) {
        const mrac_block *block = &regressor->blocks[b];
        if (block->type == &mrac_expressions_block)
            parts[b] = mrac_expression_terms(graph, &block->setup, self->signals[MRAC_LAW_T], z);
        else if (block->type == &mrac_network_block && mrac_network_is_watched(regressor->network))
            parts[b] = network_value(graph, block->setup.settings, z);
        written_out |= parts[b] != NULL;
        if (!parts[b])
            parts[b] = mrac_eq_rows(graph, all, first, block->count);
    }
    return written_out ? mrac_eq_stack(graph, parts, regressor->block_count) : all;
}

static mrac_value call_features(mrac_graph *graph, const mrac_function *function,
                                mrac_value_list x) {
    mrac_law_symbols *self = function->context;
    const mrac_setup *setup = self->setup;
    if (!mrac_eq_is_vector(x.items[0]) || mrac_eq_size(x.items[0]) != setup->design->states)
        mrac_eq_refuse(graph, "features(z) needs a vector of %zu entries, like x, but z is %s",
                       setup->design->states, mrac_eq_shape(graph, x.items[0]));
    mrac_note_use(self, function->name);
    return x.items[0] == self->signals[MRAC_LAW_X]
               ? self->signals[MRAC_LAW_PHI]
               : features_at(graph, self, mrac_eq_first(graph, x.items[0], self->plant_states));
}

/* ---- proj(Theta, rate). Its node's operands are Theta, the rate and the direction. ---- */

static void project(const mrac_native *self, void *context, const double *const *arguments,
                    double *out, size_t count) {
    const mrac_law_context *law = context;
    size_t rows = ((mrac_value)self->data)->rows;
    memcpy(out, arguments[1], count * sizeof *out);
    law->wires->projecting |= mrac_project_columns(arguments[0], arguments[2], rows, count / rows,
                                                   law->ball->bound, law->ball->margin, out);
}

static void clip(const mrac_native *self, void *context, double *values) {
    mrac_value weights = self->data;
    mrac_clip_columns(values, weights->rows, weights->columns,
                      ((const mrac_law_context *)context)->ball->bound);
}

/* The direction along which the rate is corrected: the adaptation's gain times the weights. Its
 * length does not matter, so a gain that is a multiple of I is left out. */
static mrac_value correction(mrac_graph *graph, const mrac_law_symbols *self, mrac_value_list x) {
    mrac_value weights = x.items[0], gain = x.count > 2 ? x.items[2] : NULL;
    if (!gain && mrac_has_text(self->used, "Gamma") &&
        weights->rows == self->setup->adaptation->regressor->count)
        gain = mrac_gain_matrix(graph, self->setup);
    if (!gain || mrac_eq_is_scalar(gain->operation == MRAC_OP_DIAGONAL ? gain->operands[0] : gain))
        return weights;
    if (gain->rows != weights->rows || gain->columns != weights->rows)
        mrac_eq_refuse(graph, "proj(Theta, rate, G) needs a %zu by %zu G, but has a %s one",
                       weights->rows, weights->rows, mrac_eq_shape(graph, gain));
    return mrac_eq_product(graph, gain, weights);
}

static mrac_value call_projection(mrac_graph *graph, const mrac_function *function,
                                  mrac_value_list x) {
    mrac_law_symbols *self = function->context;
    mrac_value weights = x.items[0], rate = x.items[1];
    mrac_note_use(self, function->name);
    if (weights->rows != rate->rows || weights->columns != rate->columns)
        mrac_eq_refuse(graph, "proj(Theta, rate) needs equal shapes, but has %s and %s",
                       mrac_eq_shape(graph, weights), mrac_eq_shape(graph, rate));
    if (mrac_eq_size(weights) == 0)
        return rate;
    if (weights->operation != MRAC_OP_INPUT || weights->uses & ~MRAC_LAW_USES(MRAC_LAW_STATE))
        mrac_eq_refuse(graph, "in proj(Theta, rate), Theta must be one of the law's states");
    mrac_value arguments[] = {weights, rate, correction(graph, self, x)};
    if (isinf(self->setup->adaptation->spec.projection.bound))
        return rate;
    mrac_native *native =
        MRAC_KEEP(graph->scope, mrac_native, "proj", project, weights, .clip = clip);
    mrac_value call = mrac_eq_call(graph, native, weights->rows, weights->columns, arguments, 3);
    return MRAC_APPEND(graph->scope, self->projected.items, self->projected.count, call);
}

const mrac_function *mrac_law_functions(mrac_law_symbols *law) {
    const mrac_function all[] = {
        {"features", 1, 1, call_features, law}, {"proj", 2, 3, call_projection, law}, {0}};
    return mrac_keep(law->setup->scope, all, sizeof all);
}

/* ---- What only the shipped blocks call ---- */

const mrac_native mrac_stored_errors_call = {"stored_errors"};

static void next_share(const mrac_native *self, void *context, const double *const *x, double *out,
                       size_t count) {
    (void)self, (void)context, (void)count;
    *out = mrac_share_at_next_tick(*x[0], *x[1], *x[2], *x[3]);
}

const mrac_native mrac_next_share_call = {"share_at_next_tick", next_share};
