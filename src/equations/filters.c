/* The states and the outputs of tf(num, den, z) and delay(z, tau, before). */
#include "equations/algebra.h"
#include "equations/statements.h"

static const mrac_syntax *argument_tree(const mrac_syntax *call, size_t index) {
    const mrac_syntax *tree = call->first;
    while (index-- > 0)
        tree = tree->next;
    return tree;
}

static mrac_value argument(mrac_equations *block, const mrac_syntax *call, size_t index) {
    mrac_value value = mrac_eq_translate(block->graph, argument_tree(call, index), &block->names);
    return mrac_eq_dense(block->graph, value);
}

/* A value with the shape of an argument. One that depends on the filter's output cannot be built
 * yet, and is taken to be a number, unless it is the control. */
static mrac_value shape_of(mrac_equations *block, const mrac_syntax *call, size_t index) {
    const mrac_syntax *z = argument_tree(call, index);
    if (!mrac_equations_closes_loop(block, z))
        return argument(block, call, index);
    bool is_control = z->kind == MRAC_SYNTAX_NAME && strcmp(z->name, "u") == 0;
    mrac_value like = is_control ? mrac_eq_find(block->graph, &block->names, "u_applied") : NULL;
    return like ? like : mrac_eq_number(block->graph, 0);
}

/* ---- tf ---- */

/* The controllable canonical form, with time scaled by `frequency` so that each state has the unit
 * of z. The states w have a row for each entry of z, and the highest derivative comes first:
 *
 *     dw/dt = frequency [z - w feedback', w(:, 1:order - 1)]       y = w output' + z direct' */
typedef struct {
    size_t order;
    mrac_value frequency, feedback, output, direct;
} realisation;

/* A row for each polynomial, without leading zeros. */
static mrac_value coefficients(mrac_equations *block, const mrac_syntax *call, size_t index) {
    mrac_graph *graph = block->graph;
    mrac_value p = argument(block, call, index);
    if (p->varies || mrac_eq_size(p) == 0 || (p->numbers && p->may_fail) ||
        (index == 1 && (!mrac_eq_is_vector(p) || mrac_eq_is_all(p, 0))))
        mrac_eq_refuse(graph,
                       "in tf(num, den, z), num and den must list finite constants, with the "
                       "highest power of s first, and den must not be zero");
    p = p->columns == 1 ? mrac_eq_transpose(graph, p) : p;
    while (p->columns > 1 && mrac_eq_is_all(mrac_eq_columns(graph, p, 0, 1), 0))
        p = mrac_eq_columns(graph, p, 1, p->columns - 1);
    return p;
}

static mrac_value scaled(mrac_graph *graph, mrac_value p, mrac_value lead, double frequency) {
    double *units = mrac_eq_reserve(graph, p->rows, p->columns);
    for (size_t j = 0; j < p->columns; j++)
        for (size_t i = 0; i < p->rows; i++)
            units[i + j * p->rows] = pow(frequency, (double)j);
    mrac_value unit = mrac_eq_constant(graph, p->rows, p->columns, units);
    return mrac_eq_divide(graph, p, mrac_eq_times(graph, lead, unit));
}

static realisation realise(mrac_equations *block, const mrac_syntax *call) {
    mrac_graph *graph = block->graph;
    mrac_value num = coefficients(block, call, 0), den = coefficients(block, call, 1);
    size_t order = den->columns - 1;
    if (num->columns > den->columns || order > MRAC_EQ_MAX_TF_ORDER)
        mrac_eq_refuse(graph,
                       "tf has a numerator of degree %zu and a denominator of degree %zu. It must "
                       "be proper, and the limit is %d",
                       num->columns - 1, order, MRAC_EQ_MAX_TF_ORDER);
    double poles = den->numbers ? fabs(den->numbers[order] / den->numbers[0]) : 0;
    double frequency = order && poles > 0 ? pow(poles, 1 / (double)order) : 1;
    mrac_value lead = mrac_eq_entry(graph, den, 0);
    mrac_value padded[] = {mrac_eq_filled(graph, num->rows, den->columns - num->columns, 0), num};
    num = scaled(graph, mrac_eq_beside(graph, padded, 2), lead, frequency);
    mrac_value feedback = mrac_eq_columns(graph, scaled(graph, den, lead, frequency), 1, order);
    mrac_value output = mrac_eq_columns(graph, num, 1, order);
    mrac_value direct = padded[0]->columns ? NULL : mrac_eq_columns(graph, num, 0, 1);
    if (direct)
        output = mrac_eq_subtract(graph, output, mrac_eq_product(graph, direct, feedback));
    return (realisation){order, mrac_eq_number(graph, frequency), feedback, output, direct};
}

/* The state has the rows of z, and its columns once for each order. */
mrac_value mrac_tf_first(mrac_equations *block, const mrac_syntax *call) {
    mrac_value like = shape_of(block, call, 2);
    return mrac_eq_filled(block->graph, like->rows, like->columns * realise(block, call).order, 0);
}

mrac_value mrac_tf_rate(mrac_equations *block, const mrac_syntax *call) {
    mrac_graph *graph = block->graph;
    realisation form = realise(block, call);
    mrac_value state = mrac_equations_value(block, call->name), z = argument(block, call, 2);
    size_t count = mrac_eq_size(z);
    if (mrac_eq_size(state) != count * form.order)
        mrac_eq_refuse(graph,
                       "what this tf filters depends on its output, so it must be one number or u, "
                       "but it is %s. Filter each entry by itself",
                       mrac_eq_shape(graph, z));
    if (mrac_eq_size(state) == 0)
        return state;
    mrac_value w = mrac_eq_reshape(graph, state, count, form.order);
    mrac_value feedback = mrac_eq_outer(graph, w, form.feedback);
    mrac_value parts[] = {MRAC_FORMULA(graph, "z(:) - feedback", z, feedback),
                          mrac_eq_columns(graph, w, 0, form.order - 1)};
    return mrac_eq_times(graph, form.frequency,
                         mrac_eq_join(graph, state->rows, state->columns, parts, 2));
}

/* One numerator gives the shape of z. Several give a column, with one result below another. */
mrac_value mrac_tf_output(mrac_equations *block, const mrac_syntax *call) {
    mrac_graph *graph = block->graph;
    realisation form = realise(block, call);
    mrac_value z = form.direct ? argument(block, call, 2) : NULL;
    mrac_value w = mrac_equations_value(block, call->name), y = mrac_eq_number(graph, 0);
    size_t rows = z ? z->rows : w->rows;
    size_t columns = z ? z->columns : w->columns / (size_t)fmax((double)form.order, 1);
    if (form.order)
        y = mrac_eq_outer(graph,
                          mrac_eq_reshape(graph, w, mrac_eq_size(w) / form.order, form.order),
                          form.output);
    if (z) {
        z = mrac_eq_reshape(graph, z, rows * columns, 1);
        y = mrac_eq_add(graph, y, mrac_eq_outer(graph, z, form.direct));
    }
    return y->columns == 1 ? mrac_eq_reshape(graph, y, rows, columns)
                           : mrac_eq_reshape(graph, y, mrac_eq_size(y), 1);
}

/* ---- delay ---- */

/* Only a plant's tau may differ between runs. The graphs of a controller keep their form. */
static mrac_value seconds_of(mrac_equations *block, const mrac_syntax *call) {
    mrac_value tau = argument(block, call, 1);
    if (tau->varies || !mrac_eq_is_scalar(tau) ||
        (tau->numbers && !(tau->numbers[0] >= 0 && isfinite(tau->numbers[0]))))
        mrac_eq_refuse(block->graph,
                       "in delay(z, tau), tau must be one number of seconds, which is "
                       "not negative and does not change during a run");
    if (!tau->numbers && block->graph->keeps_form)
        mrac_eq_refuse(block->graph, "in a controller, the tau of delay(z, tau) must be the same "
                                     "for every seed, so it cannot come from a network");
    return tau;
}

/* The state holds this many values of z side by side, with the oldest last. At ticks it is a shift
 * register. In continuous time it is the output of a delay line. */
static size_t count_copies(mrac_equations *block, const mrac_syntax *call) {
    const mrac_graph *graph = block->graph;
    mrac_value tau = seconds_of(block, call);
    double ticks = graph->is_sampled ? ceil(tau->numbers[0] / graph->period - 1e-6) : 1;
    if (ticks > MRAC_EQ_MAX_DELAYED_TICKS)
        mrac_eq_refuse(graph, "this delay spans %.3g ticks; the limit is %d", ticks,
                       MRAC_EQ_MAX_DELAYED_TICKS);
    return (size_t)fmax(ticks, 1);
}

mrac_value mrac_delay_first(mrac_equations *block, const mrac_syntax *call) {
    mrac_graph *graph = block->graph;
    if (call->count == 2 && mrac_equations_closes_loop(block, call->first))
        mrac_eq_refuse(graph, "what is delayed depends on the delay's output, so it has no first "
                              "value. Give its value before t = 0, as in delay(z, tau, 0)");
    mrac_value like = shape_of(block, call, 0);
    mrac_value before = call->count == 2 ? like : argument(block, call, 2);
    before = mrac_eq_spread(graph, before, like->rows, like->columns);
    size_t copies = count_copies(block, call);
    mrac_value all =
        mrac_eq_view(graph, before, mrac_eq_size(before), copies, (mrac_node_detail){0, 1, 0});
    return mrac_eq_reshape(graph, all, before->rows, before->columns * copies);
}

mrac_value mrac_delay_update(mrac_equations *block, const mrac_syntax *call) {
    mrac_graph *graph = block->graph;
    mrac_value state = mrac_equations_value(block, call->name), z = argument(block, call, 0);
    if (z->rows != state->rows || z->columns * count_copies(block, call) != state->columns)
        mrac_eq_refuse(graph, "in delay(z, tau, before), z is %s, so give `before` that shape",
                       mrac_eq_shape(graph, z));
    mrac_value kept = mrac_eq_columns(graph, state, 0, state->columns - z->columns);
    return mrac_eq_beside(graph, (mrac_value[]){z, kept}, 2);
}

/* The state cannot pass z on within one evaluation, so a delay of 0 goes round it. */
mrac_value mrac_delay_output(mrac_equations *block, const mrac_syntax *call) {
    mrac_graph *graph = block->graph;
    mrac_value tau = seconds_of(block, call), state = mrac_equations_value(block, call->name);
    size_t columns = state->columns / count_copies(block, call);
    mrac_value delayed = mrac_eq_columns(graph, state, state->columns - columns, columns);
    if (tau->numbers && tau->numbers[0] > 0)
        return delayed;
    return mrac_eq_select(graph, tau, delayed, argument(block, call, 0));
}
