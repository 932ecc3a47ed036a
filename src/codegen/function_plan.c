/* Decides which values a function stores, in which branch, and in what order. */
#include "codegen/graph_writer.h"
#include "equations/lookup.h"

enum {
    MOST_TERMS = 16,     /* operations in one expression */
    LONGEST_KEPT = 32,   /* a name alone does not get a longer array stored */
    DEEPEST_BRANCH = 4,  /* below it, both sides of a choice are computed */
    MOST_STATEMENTS = 30 /* in a function that is not split */
};

/* Operand k of those that a value's C code reads, or NULL after the last. A square reads one. */
static mrac_value operand_read(mrac_value value, size_t k) {
    size_t count = mrac_c_is_given(value) ? 0 : mrac_c_is_square(value) ? 1 : value->count;
    mrac_value row = count ? mrac_c_bilinear_row(value) : NULL;
    if (row)
        return k < 2 ? row->operands[k] : k == 2 ? value->operands[1] : NULL;
    return k < count ? value->operands[k] : NULL;
}

mrac_c_graph *mrac_c_graph_new(mrac_c_unit *unit, mrac_graph *graph, mrac_value_list roots) {
    mrac_c_graph *self = MRAC_KEEP(unit->scope, mrac_c_graph, unit->scope, unit, graph,
                                   MRAC_NEW(unit->scope, mrac_c_node, graph->nodes));
    mrac_value_list all = mrac_eq_walk(graph, roots.items, roots.count);
    for (size_t i = 0; i < roots.count; i++)
        self->nodes[roots.items[i]->id].later_uses++;
    for (size_t i = all.count; i-- > 0;)
        for (size_t k = 0;
             self->nodes[all.items[i]->id].later_uses && operand_read(all.items[i], k); k++)
            self->nodes[operand_read(all.items[i], k)->id].later_uses++;
    return self;
}

/* Two blocks may share a value, or a whole text, so the function's own comes first. */
const mrac_c_block *mrac_c_block_naming(const mrac_c_graph *self, mrac_value value) {
    for (size_t b = 0; value->name && b <= self->block_count; b++) {
        const mrac_c_block *block = b ? &self->blocks[b - 1] : self->block;
        if (block && block->equations &&
            mrac_equations_definition(block->equations, value->name).value == value)
            return block;
    }
    return NULL;
}

bool mrac_c_is_expression(const mrac_c_graph *self, mrac_value value) {
    mrac_operation operation = value->operation;
    mrac_c_branch *const *sides = self->nodes[value->id].use.sides;
    if ((sides[1] && sides[1]->statements) || (sides[2] && sides[2]->statements))
        return false;
    return mrac_is_elementwise(operation) || operation == MRAC_OP_VIEW ||
           operation == MRAC_OP_TABLE || operation == MRAC_OP_PRODUCT ||
           operation == MRAC_OP_TRANSPOSED_PRODUCT || operation == MRAC_OP_DETERMINANT ||
           value->detail.native == &mrac_next_share_call;
}

/* ---- From the roots down: who uses each value ---- */

/* Whether a C function computes it, from arrays and into an array. */
static bool is_by_function(mrac_value value) {
    return value->operation == MRAC_OP_SOLVE ||
           (value->operation == MRAC_OP_CALL && !mrac_c_is_projection(value) &&
            value->detail.native != &mrac_next_share_call);
}

static bool needs_array(mrac_value consumer, size_t k) {
    if (consumer->operation == MRAC_OP_TABLE)
        return k == MRAC_TABLE_ENTRIES;
    return mrac_c_is_inner_product(consumer) || is_by_function(consumer) ||
           consumer->operation == MRAC_OP_DETERMINANT || consumer->operation == MRAC_OP_IS_FINITE;
}

/* A slice serves as an array, so what it is taken from must be one. A view costs nothing to
 * repeat. Anything else is fused only where each entry is used once. */
static bool can_fuse(mrac_value consumer, size_t k) {
    mrac_value operand = operand_read(consumer, k);
    if (needs_array(consumer, k))
        return mrac_eq_is_slice(operand);
    if (consumer->operation == MRAC_OP_VIEW)
        return operand->operation == MRAC_OP_VIEW && mrac_eq_is_vector(operand) &&
               !mrac_eq_is_slice(consumer);
    return operand->operation == MRAC_OP_VIEW || consumer->operation == MRAC_OP_JOIN ||
           ((mrac_is_elementwise(consumer->operation) || consumer->operation == MRAC_OP_CALL) &&
            mrac_eq_size(consumer) == mrac_eq_size(operand));
}

/* A blend between 0 and 1 needs both its sides, so only the first can be left out. */
static mrac_c_branch *branch_of_operand(mrac_c_graph *self, mrac_value value, size_t k) {
    mrac_c_use *use = &self->nodes[value->id].use;
    if (value->operation != MRAC_OP_SELECT || !mrac_eq_is_scalar(value->operands[0]) || k == 0 ||
        (k == 2 && !mrac_c_is_plain_truth(value->operands[0])) ||
        use->branch->depth == DEEPEST_BRANCH)
        return use->branch;
    return use->sides[k] =
               MRAC_KEEP(self->scope, mrac_c_branch, use->branch, use->branch->depth + 1);
}

static mrac_c_branch *enclosing(mrac_c_branch *a, mrac_c_branch *b) {
    while (a != b)
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    return a;
}

static void add_use(mrac_c_graph *self, mrac_value value, mrac_c_use by) {
    mrac_c_use *use = &self->nodes[value->id].use;
    if (!use->count || by.assignment < use->assignment ||
        (by.assignment == use->assignment && by.owner->id < use->owner->id)) {
        use->assignment = by.assignment;
        use->owner = value->name ? value : by.owner;
    }
    use->branch = use->count++ ? enclosing(use->branch, by.branch) : by.branch;
    use->must_be_stored |= by.must_be_stored;
    use->is_copied = by.is_copied && use->count == 1;
    self->nodes[value->id].later_uses--;
}

static void find_uses(mrac_c_graph *self, mrac_value_list all) {
    for (size_t i = all.count; i-- > 0;) {
        mrac_value value = all.items[i];
        const mrac_c_node *node = &self->nodes[value->id];
        for (size_t k = 0; node->use.count && !node->is_ready && operand_read(value, k); k++) {
            mrac_c_use by = node->use;
            by.branch = branch_of_operand(self, value, k);
            by.must_be_stored = !can_fuse(value, k);
            by.is_copied =
                value->operation == MRAC_OP_JOIN || (mrac_c_is_projection(value) && k == 1) ||
                (by.branch != node->use.branch && mrac_c_is_plain_truth(value->operands[0]));
            add_use(self, operand_read(value, k), by);
        }
    }
}

/* ---- From the leaves up: which values are stored ---- */

/* One sum or product of short operands may be written twice. */
static bool is_cheap(const mrac_c_graph *self, mrac_value value) {
    mrac_operation operation = value->operation;
    bool cheap = !value->name && self->nodes[value->id].use.count <= 2 &&
                 (mrac_c_is_inner_product(value) || operation == MRAC_OP_PRODUCT ||
                  (operation >= MRAC_OP_ADD && operation <= MRAC_OP_MULTIPLY));
    for (size_t k = 0; operand_read(value, k); k++)
        cheap &= !self->nodes[operand_read(value, k)->id].use.terms &&
                 mrac_eq_size(operand_read(value, k)) <= MOST_TERMS;
    return cheap || operation == MRAC_OP_VIEW;
}

/* A shipped block's array that is used once would only be copied. */
static bool is_worth_naming(const mrac_c_graph *self, mrac_value value) {
    const mrac_c_block *block = mrac_c_block_naming(self, value);
    if (block && block->is_shipped && !mrac_eq_is_scalar(value))
        return false;
    return value->name && mrac_eq_size(value) <= LONGEST_KEPT && value->operation != MRAC_OP_VIEW;
}

static bool has_zeros(mrac_value value) {
    for (size_t i = 0; value->numbers && i < mrac_eq_size(value); i++)
        if (value->numbers[i] == 0)
            return true;
    return false;
}

/* Counts the operations in its formula, of which those of stored operands are no part. */
static void measure_formula(mrac_c_graph *self, mrac_value value, mrac_c_use *use) {
    bool multiplies = value->operation == MRAC_OP_MULTIPLY || value->operation == MRAC_OP_PRODUCT;
    use->terms = mrac_c_is_inner_product(value) ? 3 : 1;
    for (size_t k = 0; operand_read(value, k); k++) {
        const mrac_c_use *part = &self->nodes[operand_read(value, k)->id].use;
        use->terms += part->terms;
        use->is_sparse |=
            (part->terms && part->is_sparse) || (multiplies && has_zeros(operand_read(value, k)));
    }
}

/* A C function cannot add to its result's place. */
static void choose_storage(mrac_c_graph *self, mrac_value value) {
    mrac_c_node *node = &self->nodes[value->id];
    mrac_c_use *use = &node->use;
    const mrac_c_assignment *own = &self->function.assignments[use->assignment];
    measure_formula(self, value, use);
    bool is_expression = mrac_c_is_expression(self, value);
    bool is_shared = use->count > 1 || (self->function.lasts && node->later_uses > 0);
    bool goes_straight = use->is_copied && !(own->target.adds && is_by_function(value));
    use->is_stored = use->must_be_stored || node->place.name || is_worth_naming(self, value) ||
                     (use->terms > MOST_TERMS && value != own->equation.value) ||
                     (is_shared && !is_cheap(self, value)) || !(is_expression || goes_straight);
    use->is_pending = true;
    if (use->is_stored)
        use->terms = 0;
    if (use->is_stored || !is_expression || value == own->equation.value)
        for (mrac_c_branch *around = use->branch; around; around = around->parent)
            around->statements += value->operation == MRAC_OP_JOIN ? value->count : 1;
}

/* ---- The order ---- */

typedef struct {
    size_t assignment, owner;
    mrac_value value;
} task;

/* Each named value comes straight after the intermediate results that it needs. */
static int compare_tasks(const void *left, const void *right) {
    const task *a = left, *b = right;
    bool earlier = a->assignment != b->assignment ? a->assignment < b->assignment
                   : a->owner != b->owner         ? a->owner < b->owner
                                                  : a->value->id < b->value->id;
    return earlier ? -1 : 1;
}

/* A named value that is fused is listed too, for its line to be quoted. */
static void list_by_branch(mrac_c_graph *self, mrac_value_list all) {
    task *tasks = MRAC_NEW(self->scope, task, all.count);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        const mrac_c_use *use = &self->nodes[all.items[i]->id].use;
        if (use->is_stored || (use->is_pending && all.items[i]->name))
            tasks[count++] = (task){use->assignment, use->owner->id, all.items[i]};
    }
    qsort(tasks, count, sizeof *tasks, compare_tasks);
    while (count-- > 0) {
        mrac_c_use *use = &self->nodes[tasks[count].value->id].use;
        use->next = use->branch->first;
        use->branch->first = tasks[count].value;
    }
}

/* Returns all that the function's roots depend on, with no trace of the function before. */
static mrac_value_list reach(mrac_c_graph *self) {
    const mrac_c_draft *own = &self->function;
    mrac_value *roots = MRAC_NEW(self->scope, mrac_value, own->count);
    for (size_t k = 0; k < own->count; k++)
        roots[k] = own->assignments[k].equation.value;
    mrac_value_list all = mrac_eq_walk(self->graph, roots, own->count);
    for (size_t i = 0; i < all.count; i++) {
        mrac_c_node *node = &self->nodes[all.items[i]->id];
        node->use = (mrac_c_use){0};
        if (node->place.is_local)
            node->place = (mrac_c_place){0};
    }
    return all;
}

void mrac_c_plan(mrac_c_graph *self) {
    mrac_c_draft *own = &self->function;
    mrac_value_list all = reach(self);
    for (size_t k = 0; k < own->count; k++) {
        mrac_value root = own->assignments[k].equation.value;
        mrac_c_use by = {.is_copied = true, .assignment = k, .owner = root, .branch = &own->top};
        add_use(self, root, by);
    }
    find_uses(self, all);
    for (size_t i = 0; i < all.count; i++) {
        const mrac_c_node *node = &self->nodes[all.items[i]->id];
        if (node->use.count && !node->is_ready && !mrac_c_is_given(all.items[i]))
            choose_storage(self, all.items[i]);
    }
    own->is_long = own->top.statements > MOST_STATEMENTS;
    list_by_branch(self, all);
}
