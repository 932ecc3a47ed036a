/* Reverse mode: each node passes its adjoint, the result's derivative by it, to its operands. */
#include "equations/derivative.h"

#include "equations/algebra.h"
#include "equations/slopes.h"

/* An adjoint is the sum of a whole matrix and of single entries. NULL stands for zero. */
typedef struct {
    mrac_value whole;
    mrac_value *entries;
} adjoint;

typedef struct {
    mrac_graph *graph;
    mrac_value_list nodes;
    bool *active;      /* by position: it depends on the inputs in question */
    adjoint *adjoints; /* by position */
    bool branches;     /* some node is a condition */
} sweep;

static mrac_value plus(mrac_graph *graph, mrac_value sum, mrac_value term) {
    return sum ? mrac_eq_add(graph, sum, term) : term;
}

static void pass(sweep *in, mrac_value to, mrac_value term) {
    if (!in->active[to->position] || mrac_eq_is_number(term, 0))
        return;
    if (mrac_eq_is_scalar(to))
        term = mrac_eq_total(in->graph, term);
    adjoint *own = &in->adjoints[to->position];
    own->whole = plus(in->graph, own->whole, term);
}

static mrac_value collect(sweep *in, mrac_value node) {
    adjoint *own = &in->adjoints[node->position];
    size_t size = mrac_eq_size(node);
    if (own->entries) {
        for (size_t i = 0; i < size; i++)
            own->entries[i] = own->entries[i] ? own->entries[i] : mrac_eq_number(in->graph, 0);
        own->whole = plus(in->graph, own->whole,
                          mrac_eq_join(in->graph, node->rows, node->columns, own->entries, size));
        own->entries = NULL;
    }
    return own->whole;
}

static void back_through_view(sweep *in, mrac_value node, mrac_value g) {
    mrac_graph *graph = in->graph;
    mrac_value from = node->operands[0];
    if (mrac_eq_is_scalar(from)) {
        pass(in, from, g);
    } else if (mrac_eq_is_slice(node) && mrac_eq_size(node) == mrac_eq_size(from)) {
        pass(in, from, mrac_eq_reshape(graph, g, from->rows, from->columns));
    } else if (mrac_eq_transposed_from(node)) {
        pass(in, from, mrac_eq_transpose(graph, g));
    } else if (mrac_eq_size(from) > MRAC_EQ_SEPARATE) {
        pass(in, from,
             mrac_eq_make(graph, (mrac_graph_node){MRAC_OP_SCATTER, from->rows, from->columns, 1,
                                                   &g, .detail = node->detail}));
    } else {
        adjoint *own = &in->adjoints[from->position];
        own->entries = own->entries ? own->entries : mrac_eq_list(graph, mrac_eq_size(from));
        for (size_t i = 0; i < mrac_eq_size(node); i++) {
            size_t at = mrac_eq_offset(&node->detail, i % node->rows, i / node->rows);
            own->entries[at] = plus(graph, own->entries[at], mrac_eq_entry(graph, g, i));
        }
    }
}

static void back_through_join(sweep *in, mrac_value node, mrac_value g) {
    size_t first = 0;
    for (size_t k = 0; k < node->count; first += mrac_eq_size(node->operands[k++])) {
        mrac_value part = node->operands[k];
        if (in->active[part->position])
            pass(in, part,
                 mrac_eq_view(in->graph, g, part->rows, part->columns,
                              (mrac_node_detail){first, 1, part->rows}));
    }
}

/* In a branch that is not taken g is zero, and then no NaN of that branch may come through. The
 * chain rule of an elementwise operation sees to that by itself. */
static void back_through_operation(sweep *in, mrac_value node, mrac_value g) {
    mrac_graph *graph = in->graph;
    bool guarded = in->branches && node->may_fail && node->operation >= MRAC_OP_PRODUCT &&
                   node->operation <= MRAC_OP_CALL;
    for (size_t k = 0; k < node->count; k++) {
        mrac_value to = node->operands[k];
        mrac_value share =
            in->active[to->position] ? mrac_eq_share_of_adjoint(graph, node, k, g) : NULL;
        if (share && guarded)
            share =
                mrac_eq_select(graph, mrac_eq_dot(graph, g, g), share, mrac_eq_number(graph, 0));
        if (share)
            pass(in, to, share);
    }
}

static sweep prepare(mrac_graph *graph, mrac_value f, mrac_value by) {
    mrac_value_list parts = mrac_eq_walk(graph, &by, 1);
    sweep in = {graph, mrac_eq_walk(graph, (mrac_value[]){f, by}, 2)};
    in.active = mrac_allocate_small(graph->scope, in.nodes.count);
    in.adjoints = (adjoint *)mrac_eq_list(graph, 2 * in.nodes.count);
    for (size_t i = 0; i < parts.count; i++)
        in.active[parts.items[i]->position] = true;
    for (size_t i = 0; i < in.nodes.count; i++) {
        for (size_t k = 0; k < in.nodes.items[i]->count; k++)
            in.active[i] |= in.active[in.nodes.items[i]->operands[k]->position];
        in.branches |= in.nodes.items[i]->operation == MRAC_OP_SELECT;
    }
    return in;
}

/* `by` picks entries of inputs, and the gradient picks the same ones from their adjoints. */
static mrac_value pick(sweep *in, mrac_value by) {
    if (by->count == 0) {
        mrac_value g = collect(in, by);
        return g ? g : mrac_eq_filled(in->graph, by->rows, by->columns, 0);
    }
    mrac_value *operands = mrac_eq_list(in->graph, by->count);
    for (size_t k = 0; k < by->count; k++)
        operands[k] = pick(in, by->operands[k]);
    return mrac_eq_rebuild(in->graph, by, operands);
}

static mrac_value run(sweep *in, mrac_value f, mrac_value by, mrac_value seed) {
    memset(in->adjoints, 0, in->nodes.count * sizeof(adjoint));
    mrac_eq_spend(in->graph, (double)in->nodes.count);
    pass(in, f, seed);
    for (size_t i = in->nodes.count; i-- > 0;) {
        mrac_value node = in->nodes.items[i], g = node->count ? collect(in, node) : NULL;
        if (g && node->operation == MRAC_OP_VIEW)
            back_through_view(in, node, g);
        else if (g && node->operation == MRAC_OP_JOIN)
            back_through_join(in, node, g);
        else if (g)
            back_through_operation(in, node, g);
    }
    return pick(in, by);
}

mrac_value mrac_eq_gradient(mrac_graph *graph, mrac_value f, mrac_value by, mrac_value seed) {
    f = mrac_eq_dense(graph, f);
    seed = mrac_eq_reshape(graph, mrac_eq_dense(graph, seed), f->rows, f->columns);
    sweep in = prepare(graph, f, by);
    return run(&in, f, by, seed);
}

mrac_value mrac_eq_jacobian(mrac_graph *graph, mrac_value f, mrac_value by) {
    mrac_eq_check_size(graph, mrac_eq_size(f), mrac_eq_size(by));
    f = mrac_eq_dense(graph, f);
    sweep in = prepare(graph, f, by);
    size_t count = mrac_eq_size(f);
    mrac_value *rows = mrac_eq_list(graph, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = run(&in, f, by, mrac_eq_unit(graph, f, i));
    return mrac_eq_transpose(graph, mrac_eq_join(graph, mrac_eq_size(by), count, rows, count));
}

/* ---- Affine values ---- */

/* Whether the node is affine if its operands are. An operation that is not listed is not. */
static bool keeps_affine(mrac_value node, unsigned uses) {
    const mrac_value *x = node->operands;
    switch (node->operation) {
    case MRAC_OP_MULTIPLY:
    case MRAC_OP_PRODUCT:
    case MRAC_OP_TRANSPOSED_PRODUCT:
        return !(x[0]->uses & uses) || !(x[1]->uses & uses);
    case MRAC_OP_DIVIDE:
        return !(x[1]->uses & uses);
    case MRAC_OP_SOLVE:
    case MRAC_OP_SELECT:
        return !(x[0]->uses & uses);
    case MRAC_OP_INPUT:
        return true;
    default:
        return mrac_is_linear(node->operation);
    }
}

bool mrac_eq_is_affine(mrac_graph *graph, mrac_value value, unsigned uses) {
    mrac_value_list nodes = mrac_eq_walk(graph, &value, 1);
    for (size_t i = 0; i < nodes.count; i++)
        if (nodes.items[i]->uses & uses && !keeps_affine(nodes.items[i], uses))
            return false;
    return true;
}
