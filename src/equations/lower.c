/* Builds a graph's nodes anew from other operands: substitution, lowering and inlining. */
#include "equations/lower.h"

#include "equations/algebra.h"
#include "equations/derivative.h"

mrac_value mrac_eq_rebuild(mrac_graph *graph, mrac_value node, const mrac_value *operands) {
    if (mrac_is_elementwise(node->operation))
        return mrac_eq_apply(graph, node->operation, operands, node->count);
    if (node->operation == MRAC_OP_VIEW)
        return mrac_eq_view(graph, operands[0], node->rows, node->columns, node->detail);
    return mrac_eq_make(graph, (mrac_graph_node){node->operation, node->rows, node->columns,
                                                 node->count, operands, .detail = node->detail});
}

mrac_value mrac_eq_substitute(mrac_graph *graph, mrac_value f, const mrac_value *inputs,
                              const mrac_value *replacements, size_t count) {
    f = mrac_eq_dense(graph, f);
    mrac_value_list nodes = mrac_eq_walk(graph, &f, 1);
    mrac_value *changed = mrac_eq_list(graph, nodes.count); /* by position; NULL if a node stays */
    for (size_t k = 0; k < count; k++)
        if (inputs[k]->walk == graph->walks)
            changed[inputs[k]->position] = mrac_eq_reshape(
                graph, mrac_eq_dense(graph, replacements[k]), inputs[k]->rows, inputs[k]->columns);
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i], *operands = NULL;
        for (size_t k = 0; k < node->count && !operands; k++)
            if (changed[node->operands[k]->position])
                operands = mrac_eq_list(graph, node->count);
        for (size_t k = 0; k < node->count && operands; k++) {
            mrac_value replacement = changed[node->operands[k]->position];
            operands[k] = replacement ? replacement : node->operands[k];
        }
        if (operands)
            changed[i] = mrac_eq_rebuild(graph, node, operands);
    }
    return changed[f->position] ? changed[f->position] : f;
}

mrac_lowering mrac_lowering_new(mrac_graph *graph,
                                mrac_value (*definition)(const void *, mrac_value),
                                const void *context) {
    return (mrac_lowering){graph, definition, context, mrac_eq_list(graph, graph->nodes)};
}

static mrac_value scatter_entries(mrac_graph *graph, mrac_value node, mrac_value from) {
    mrac_value *entries = mrac_eq_list(graph, mrac_eq_size(node));
    for (size_t i = 0; i < mrac_eq_size(node); i++)
        entries[i] = mrac_eq_number(graph, 0);
    for (size_t i = 0; i < mrac_eq_size(from); i++) {
        mrac_value *to = &entries[mrac_eq_offset(&node->detail, i % from->rows, i / from->rows)];
        *to = mrac_eq_add(graph, *to, mrac_eq_entry(graph, from, i));
    }
    return mrac_eq_join(graph, node->rows, node->columns, entries, mrac_eq_size(node));
}

/* mrac_eq_rebuild, which also splits small products, joins and scatters into scalars. */
static mrac_value build_again(mrac_graph *graph, mrac_value node, const mrac_value *x) {
    if (node->operation == MRAC_OP_PRODUCT)
        return mrac_eq_product(graph, x[0], x[1]);
    if (node->operation == MRAC_OP_TRANSPOSED_PRODUCT)
        return mrac_eq_product(graph, mrac_eq_transpose(graph, x[0]), x[1]);
    if (node->operation == MRAC_OP_JOIN)
        return mrac_eq_join(graph, node->rows, node->columns, x, node->count);
    if (node->operation == MRAC_OP_SCATTER && mrac_eq_size(node) <= MRAC_EQ_SEPARATE)
        return scatter_entries(graph, node, x[0]);
    return mrac_eq_rebuild(graph, node, x);
}

static mrac_value lower_node(mrac_lowering *self, mrac_value node) {
    mrac_graph *graph = self->graph;
    bool is_input = node->operation == MRAC_OP_INPUT;
    mrac_value meaning =
        is_input && self->definition ? self->definition(self->context, node) : NULL;
    if (meaning)
        return mrac_eq_lower(self, meaning);
    if (node->numbers && mrac_eq_size(node) <= MRAC_EQ_SEPARATE)
        return mrac_eq_constant(graph, node->rows, node->columns, node->numbers);
    if (node->numbers || !node->count)
        return node;
    mrac_value *operands = mrac_eq_list(graph, node->count);
    for (size_t k = 0; k < node->count; k++)
        operands[k] = self->lowered[node->operands[k]->id];
    graph->unwatched = node->unwatched;
    return build_again(graph, node, operands);
}

mrac_value mrac_eq_lower(mrac_lowering *self, mrac_value value) {
    mrac_graph *graph = self->graph, outer = *graph;
    mrac_value_list nodes = mrac_eq_walk(graph, &value, 1);
    graph->keeps_form = false;
    for (size_t i = 0; i < nodes.count; i++)
        if (!self->lowered[nodes.items[i]->id])
            self->lowered[nodes.items[i]->id] = lower_node(self, nodes.items[i]);
    graph->keeps_form = outer.keeps_form;
    graph->unwatched = outer.unwatched;
    return self->lowered[value->id];
}

void mrac_eq_inline(mrac_graph *graph, const mrac_program *program, mrac_value *values) {
    for (size_t i = 0; i < program->step_count; i++) {
        const mrac_program_step *step = &program->steps[i];
        mrac_value node = step->node, *operands = mrac_eq_list(graph, node->count);
        for (size_t k = 0; k < node->count; k++)
            operands[k] = values[step->operands[k]];
        if (values[i])
            continue;
        bool projects = node->operation == MRAC_OP_CALL && node->detail.native->clip;
        if (node->numbers)
            values[i] = mrac_eq_constant(graph, node->rows, node->columns, node->numbers);
        else
            values[i] = projects ? operands[1] : build_again(graph, node, operands);
    }
}
