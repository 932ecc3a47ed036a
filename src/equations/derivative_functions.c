/* gradient, jacobian and der. */
#include "equations/algebra.h"
#include "equations/derivative.h"
#include "equations/lower.h"
#include "equations/slopes.h"

/* Up to this many entries of W, each takes a pass of its own where corners are coupled. */
enum { MOST_SEPARATE_SLOPES = 32 };

/* Every signal changes with time, but the graph does not know how. */
static void refuse_time_derivative(mrac_graph *graph, mrac_value f, mrac_value t) {
    mrac_value_list nodes = mrac_eq_walk(graph, &f, 1);
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i];
        bool is_call = node->operation == MRAC_OP_CALL;
        if (node != t && node->varies && (is_call || node->operation == MRAC_OP_INPUT))
            mrac_eq_refuse(graph,
                           "the derivative of %.100s by t is not known here. For the whole "
                           "derivative by time, write der(z)",
                           is_call ? node->detail.native->name : node->name);
    }
}

/* f, written out in terms of `by`. */
static mrac_value differentiable(mrac_graph *graph, mrac_value f, mrac_value by) {
    mrac_value_list parts = mrac_eq_walk(graph, &by, 1);
    for (size_t i = 0; i < parts.count && mrac_eq_size(by); i++) {
        mrac_value part = parts.items[i];
        if (part->operation != MRAC_OP_INPUT && part->operation != MRAC_OP_VIEW &&
            part->operation != MRAC_OP_JOIN)
            mrac_eq_refuse(graph, "a derivative is taken by a state, or by entries of states");
        if (part->operation == MRAC_OP_INPUT && strcmp(part->name, "t") == 0)
            refuse_time_derivative(graph, f, part);
    }
    f = mrac_eq_dense(graph, f);
    return graph->spell_out ? graph->spell_out(graph, graph->spell_out_context, f, by) : f;
}

/* The Jacobian column by column, or NULL if backward passes are to give it. */
static mrac_value separate_slopes(mrac_graph *graph, mrac_value f, mrac_value by) {
    size_t count = mrac_eq_size(by);
    if (count > MOST_SEPARATE_SLOPES || graph->has_units ||
        !mrac_eq_has_coupled_corners(graph, f, by, true))
        return NULL;
    mrac_value *columns = mrac_eq_list(graph, count);
    for (size_t j = 0; j < count; j++)
        columns[j] = mrac_eq_mean_slope(graph, f, by, mrac_eq_unit(graph, by, j));
    return mrac_eq_join(graph, mrac_eq_size(f), count, columns, count);
}

/* All entries of a large W move at once, each at a speed of its own, so that no two cancel. */
static mrac_value for_backward_passes(mrac_graph *graph, mrac_value f, mrac_value by) {
    if (!mrac_eq_has_coupled_corners(graph, f, by, false))
        return f;
    double *speeds = mrac_eq_reserve(graph, by->rows, by->columns);
    for (size_t i = 0; i < mrac_eq_size(by); i++)
        speeds[i] = 2 + sin((double)i);
    return mrac_eq_mean_of_pieces(graph, f, by,
                                  mrac_eq_constant(graph, by->rows, by->columns, speeds));
}

static mrac_value gradient(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    (void)self;
    mrac_value by = x.items[1], f = differentiable(graph, x.items[0], by);
    if (x.count == 2 && !mrac_eq_is_scalar(f))
        mrac_eq_refuse(graph,
                       "gradient(f, W) needs a scalar f, but f is %s. Write jacobian(f, W), "
                       "or gradient(f, W, s)",
                       mrac_eq_shape(graph, f));
    mrac_value s = x.count > 2 ? x.items[2] : mrac_eq_number(graph, 1);
    bool vectors = mrac_eq_is_vector(f) && mrac_eq_is_vector(s);
    if (mrac_eq_size(f) != mrac_eq_size(s) || (f->rows != s->rows && !vectors))
        mrac_eq_refuse(graph, "gradient(f, W, s) needs s shaped like f, but f is %s and s is %s",
                       mrac_eq_shape(graph, f), mrac_eq_shape(graph, s));
    mrac_value slopes = separate_slopes(graph, f, by);
    if (!slopes)
        return mrac_eq_gradient(graph, for_backward_passes(graph, f, by), by, s);
    slopes = mrac_eq_product(graph, mrac_eq_reshape(graph, s, 1, mrac_eq_size(s)), slopes);
    return mrac_eq_reshape(graph, slopes, by->rows, by->columns);
}

/* A tall one takes a pass for each column: J's is linear in s, so its Jacobian by s is J'. */
static mrac_value jacobian(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    (void)self;
    mrac_value by = x.items[1], f = differentiable(graph, x.items[0], by);
    mrac_value slopes = separate_slopes(graph, f, by);
    if (slopes)
        return slopes;
    f = for_backward_passes(graph, f, by);
    if (mrac_eq_size(f) <= mrac_eq_size(by))
        return mrac_eq_jacobian(graph, f, by);
    mrac_value s = mrac_eq_input(graph, "s", f->rows, f->columns, 0);
    mrac_value ones = mrac_eq_filled(graph, f->rows, f->columns, 1);
    mrac_value transposed = mrac_eq_jacobian(graph, mrac_eq_gradient(graph, f, by, s), s);
    return mrac_eq_substitute(graph, mrac_eq_transpose(graph, transposed), &s, &ones, 1);
}

/* ---- der ---- */

typedef struct mrac_rate_source {
    mrac_rate_finder *find;
    void *owner;
    const struct mrac_rate_source *older;
} rate_source;

void mrac_eq_add_rates(mrac_graph *graph, mrac_rate_finder *find, void *owner) {
    graph->rate_sources = MRAC_KEEP(graph->scope, rate_source, find, owner, graph->rate_sources);
}

static mrac_value rate_of_input(mrac_graph *graph, mrac_value input) {
    mrac_value rate = strcmp(input->name, "t") == 0 ? mrac_eq_number(graph, 1) : NULL;
    for (const rate_source *source = graph->rate_sources; source && !rate; source = source->older)
        rate = source->find(graph, source->owner, input);
    if (!rate)
        mrac_eq_refuse(
            graph,
            "der needs the rate of %.100s, which is not known here. Write that rate out, or "
            "estimate it in the equations with tf([1 0], [T 1], z)",
            input->name);
    return mrac_eq_is_all(rate, 0) ? NULL
                                   : mrac_eq_spread(graph, rate, input->rows, input->columns);
}

static mrac_value rate_of_node(mrac_graph *graph, mrac_value node, const mrac_value *rates) {
    const mrac_native *call = node->operation == MRAC_OP_CALL ? node->detail.native : NULL;
    if (call && (call->uses || call->clip))
        mrac_eq_refuse(graph, "der cannot go through %s(); write it out", call->name);
    mrac_value *own = mrac_eq_list(graph, node->count);
    for (size_t k = 0; k < node->count; k++)
        own[k] = rates[node->operands[k]->position];
    return mrac_eq_rate(graph, node, own);
}

/* Once it is lowered to scalars, a value depends only on the entries that it really uses. So a
 * second-order filter's output has two derivatives without any of its input. */
mrac_value mrac_eq_der(mrac_graph *graph, mrac_value value) {
    value = mrac_eq_dense(graph, value);
    mrac_lowering lowering = mrac_lowering_new(graph, NULL, NULL);
    value = mrac_eq_lower(&lowering, value);
    mrac_value_list nodes = mrac_eq_walk(graph, &value, 1);
    mrac_value *rates = mrac_eq_list(graph, nodes.count); /* NULL stands for zero */
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i]->operation == MRAC_OP_INPUT && nodes.items[i]->varies)
            rates[i] = rate_of_input(graph, nodes.items[i]);
    mrac_eq_walk(graph, &value, 1); /* finding those rates may have changed the positions */
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i]->count)
            rates[i] = rate_of_node(graph, nodes.items[i], rates);
    mrac_value rate = rates[nodes.count - 1];
    return rate ? rate : mrac_eq_filled(graph, value->rows, value->columns, 0);
}

static mrac_value der(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    (void)self;
    return mrac_eq_der(graph, x.items[0]);
}

const mrac_function mrac_derivative_functions[] = {
    {"gradient", 2, 3, gradient}, {"jacobian", 2, 2, jacobian}, {"der", 1, 1, der}, {0}};
