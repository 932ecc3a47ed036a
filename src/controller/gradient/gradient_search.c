#include "controller/gradient/gradient_search.h"

#include "controller/gradient/gradient_terms.h"
#include "equations/algebra.h"
#include "equations/derivative.h"

const char *const mrac_coefficient_signals[MRAC_TERMS] = {"weights.drive", "weights.filtered_drive",
                                                          "weights.leak", "weights.recall"};
const char *const mrac_product_signals[2] = {"weights.estimate", "weights.filtered_estimate"};

/* A law whose rate is spelled with more nodes than this takes the general path. */
enum { MOST_NODES = 400 };

typedef struct {
    mrac_diagram *diagram; /* a copy, which is dropped if the search fails */
    mrac_term_finder finder;
    mrac_value products[2];
    bool in_use; /* the weights are left somewhere outside such a product */
} search;

static bool find_terms(search *self, mrac_value value, bool turned, mrac_term_sum *sum) {
    self->finder.budget = MOST_NODES;
    return mrac_find_terms(&self->finder, value, turned, sum);
}

/* ---- Products of the weights with the features ---- */

/* The coefficients of a value that is this one term, with no gains or projection; or NULL. */
static mrac_value as_single_term(search *self, mrac_value value, bool turned, size_t term) {
    mrac_term_sum sum;
    bool alone = find_terms(self, value, turned, &sum) && !sum.gains[term] && !sum.projection;
    for (size_t k = 0; k < MRAC_TERMS; k++)
        alone &= k == term || !sum.coefficients[k];
    return alone ? sum.coefficients[term] : NULL;
}

/* Writes a' b in terms of Theta' Phi or Theta' Phi_f, if `a` is a multiple of the weights and `b`
 * of those features. Otherwise it returns NULL. */
static mrac_value as_estimate(search *self, mrac_value a, bool a_turned, mrac_value b,
                              bool b_turned) {
    mrac_graph *graph = self->finder.graph;
    mrac_value left = as_single_term(self, a, a_turned, MRAC_LEAK_TERM);
    for (size_t term = MRAC_PHI_TERM; left && term <= MRAC_PHI_F_TERM; term++) {
        mrac_value right = as_single_term(self, b, b_turned, term);
        if (!right)
            continue;
        left = mrac_eq_times(graph, mrac_eq_transpose(graph, left), self->products[term]);
        right = mrac_eq_spread(graph, right, 1, b_turned ? b->rows : b->columns);
        return mrac_eq_product(graph, left, right);
    }
    return NULL;
}

static mrac_value either_way_round(search *self, mrac_value a, bool a_turned, mrac_value b,
                                   bool b_turned) {
    mrac_value found = as_estimate(self, a, a_turned, b, b_turned);
    mrac_value reversed = found ? NULL : as_estimate(self, b, b_turned, a, a_turned);
    return reversed ? mrac_eq_transpose(self->finder.graph, reversed) : found;
}

/* Such a product is a matrix product, or sum(Theta .* Phi), or for one feature a plain one. */
static mrac_value replace_product(search *self, mrac_value node) {
    const mrac_value *x = node->operands;
    mrac_value found = NULL;
    if (node->operation == MRAC_OP_PRODUCT && mrac_eq_is_scalar(node) && mrac_eq_is_all(x[0], 1) &&
        x[1]->operation == MRAC_OP_MULTIPLY)
        found = either_way_round(self, x[1]->operands[0], false, x[1]->operands[1], false);
    else if (node->operation == MRAC_OP_PRODUCT || node->operation == MRAC_OP_TRANSPOSED_PRODUCT)
        found = either_way_round(self, x[0], node->operation == MRAC_OP_PRODUCT, x[1], false);
    else if (node->operation == MRAC_OP_MULTIPLY && self->finder.features == 1)
        found = either_way_round(self, x[0], x[0]->rows > 1, x[1], x[1]->rows > 1);
    bool fits = found && mrac_eq_size(found) == mrac_eq_size(node);
    return fits ? mrac_eq_reshape(self->finder.graph, found, node->rows, node->columns) : node;
}

static mrac_value replace_products(search *self, mrac_value value) {
    mrac_graph *graph = self->finder.graph;
    mrac_value_list nodes = mrac_eq_walk(graph, &value, 1);
    mrac_value *anew = mrac_eq_list(graph, nodes.count);
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i], *operands = mrac_eq_list(graph, node->count);
        bool changed = false;
        for (size_t k = 0; k < node->count; k++)
            changed |= (operands[k] = anew[node->operands[k]->position]) != node->operands[k];
        graph->unwatched = node->unwatched;
        anew[i] = replace_product(self, changed ? mrac_eq_rebuild(graph, node, operands) : node);
    }
    return anew[nodes.count - 1];
}

static void take_weights_from(search *self, mrac_value *value) {
    if (!*value || !mrac_eq_depends_on(self->finder.graph, *value, self->finder.weights))
        return;
    *value = replace_products(self, *value);
    self->in_use |= mrac_eq_depends_on(self->finder.graph, *value, self->finder.weights);
}

/* ---- The rate ---- */

/* Gamma without its padding, or NULL if all its gains are equal or unknown. */
static const double *unequal_gains(mrac_graph *graph, const mrac_adaptation *adaptation) {
    if (mrac_has_equal_gains(adaptation) || isnan(adaptation->blocks[0].gain))
        return NULL;
    double *gains = mrac_eq_reserve(graph, adaptation->regressor->count, 1), *next = gains;
    for (size_t b = 0; b < adaptation->block_count; b++)
        for (size_t j = 0; j < adaptation->regressor->blocks[b].count; j++)
            *next++ = adaptation->blocks[b].gain;
    return gains;
}

/* The projection must correct the rate along Gamma Theta. */
static bool projects_along(search *self, mrac_value call, const double *gains) {
    mrac_term_sum direction;
    return find_terms(self, call->operands[2], false, &direction) &&
           direction.coefficients[MRAC_LEAK_TERM] && !direction.coefficients[MRAC_PHI_TERM] &&
           !direction.coefficients[MRAC_PHI_F_TERM] &&
           mrac_gain_ratio(direction.gains[MRAC_LEAK_TERM], gains, self->finder.features) > 0;
}

/* Adds each term's coefficients as a signal, with Gamma divided out. */
static bool add_coefficients(search *self, const mrac_term_sum *rate,
                             const mrac_adaptation *adaptation, mrac_found_weights *found) {
    mrac_graph *graph = self->finder.graph;
    bool has_gains = false;
    for (size_t k = 0; k < MRAC_TERMS; k++)
        has_gains |= rate->coefficients[k] && rate->gains[k];
    const double *gains = has_gains ? unequal_gains(graph, adaptation) : NULL;
    found->uniform_gain = gains ? 0 : adaptation->top_gain;
    self->diagram->stage = MRAC_RATE_STAGE;
    for (size_t k = 0; k < MRAC_TERMS; k++) {
        if (!(found->has[k] = rate->coefficients[k] && !mrac_eq_is_all(rate->coefficients[k], 0)))
            continue;
        double ratio = mrac_gain_ratio(rate->gains[k], gains, self->finder.features) /
                       (gains ? 1 : found->uniform_gain);
        mrac_value row =
            mrac_eq_affine(graph, k >= MRAC_LEAK_TERM ? -ratio : ratio, rate->coefficients[k], 0);
        if (isnan(ratio) || mrac_eq_depends_on(graph, row, self->finder.weights))
            return false;
        mrac_diagram_declare(self->diagram, mrac_coefficient_signals[k], found->columns, 0, NULL);
        mrac_diagram_give(self->diagram, mrac_coefficient_signals[k],
                          mrac_eq_transpose(graph, row));
    }
    found->projected = rate->projection != NULL;
    return !rate->projection || projects_along(self, rate->projection, gains);
}

static bool try_state(search *self, const mrac_adaptation *adaptation, mrac_found_weights *found) {
    mrac_diagram *diagram = self->diagram;
    mrac_diagram_state *own = &diagram->states[found->state];
    for (size_t k = 0; k < MRAC_LENGTH(self->products); k++)
        self->products[k] =
            mrac_diagram_declare(diagram, mrac_product_signals[k], found->columns, 0, NULL);
    mrac_value rate = replace_products(self, own->is.rate.value);
    bool unwatched = diagram->graph->unwatched;
    own->is.rate.value = NULL;
    own->held_outside = true;
    for (size_t i = 0; i < diagram->signal_count; i++)
        take_weights_from(self, &diagram->signals[i].value);
    for (size_t i = 0; i < diagram->state_count; i++) {
        take_weights_from(self, &diagram->states[i].is.rate.value);
        take_weights_from(self, &diagram->states[i].is.update.value);
    }
    mrac_term_sum sum;
    diagram->graph->unwatched = unwatched;
    return !self->in_use && find_terms(self, rate, found->transposed, &sum) &&
           add_coefficients(self, &sum, adaptation, found);
}

const mrac_found_weights *mrac_find_gradient_form(mrac_diagram *diagram, size_t block,
                                                  const mrac_adaptation *adaptation) {
    size_t features = adaptation->regressor->count;
    mrac_found_weights *found = MRAC_NEW(diagram->graph->scope, mrac_found_weights, 1);
    for (size_t attempt = 0; attempt < 2 * diagram->state_count; attempt++) {
        const mrac_diagram_state *own = &diagram->states[attempt / 2];
        mrac_value weights = own->is.input;
        bool turned = attempt % 2;
        if (own->block != block || !own->is.rate.value || own->is.update.value ||
            (turned ? weights->columns : weights->rows) != features)
            continue;
        search self = {mrac_diagram_copy(diagram),
                       {diagram->graph, features, weights,
                        mrac_diagram_signal_named(diagram, "Phi")->input,
                        mrac_diagram_signal_named(diagram, "Phi_f")->input,
                        mrac_diagram_signal_named(diagram, "learning")->input, turned}};
        *found =
            (mrac_found_weights){attempt / 2, turned ? weights->rows : weights->columns, turned};
        bool has_form = found->columns > 0 && try_state(&self, adaptation, found);
        diagram->graph->unwatched = false;
        if (has_form) {
            *diagram = *self.diagram;
            return found;
        }
    }
    return NULL;
}
