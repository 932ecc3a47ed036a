#include "equations/fusion.h"

/* A longer sum takes several instructions. */
enum { MOST_TERMS = 32 };

/* A step may be skipped if all that reads it is the first side of choices with one share, directly
 * or through other such steps. The guards read what they watch, so that is never skipped. */
static void find_skipped(mrac_scope *scope, const mrac_program *program, const mrac_fusion *self) {
    size_t *shares = self->share;
    const mrac_program_step *steps = program->steps;
    size_t *readers = mrac_allocate_small(scope, program->step_count * sizeof(size_t));
    size_t *in_branches = mrac_allocate_small(scope, program->step_count * sizeof(size_t));
    for (size_t i = program->step_count; i-- > 0;) {
        mrac_value node = steps[i].node;
        self->for_branches[i] = node->unwatched && in_branches[i] == steps[i].consumers;
        if (!node->unwatched || !steps[i].phase || !readers[i] || readers[i] != steps[i].consumers)
            shares[i] = MRAC_NO_STEP;
        bool chooses = node->operation == MRAC_OP_SELECT && node->unwatched &&
                       mrac_eq_is_scalar(node->operands[0]) && shares[i] == MRAC_NO_STEP;
        for (size_t k = 0; k < node->count; k++) {
            size_t at = steps[i].operands[k],
                   share = chooses && k == 1 ? steps[i].operands[0] : shares[i];
            shares[at] = readers[at]++ && shares[at] != share ? MRAC_NO_STEP : share;
            in_branches[at] += (share != MRAC_NO_STEP || self->for_branches[i]) &&
                               steps[at].phase == steps[i].phase;
        }
    }
}

/* Whether the step may compute that operand itself. */
static bool is_private(const mrac_program_step *step, const mrac_program_step *operand) {
    return operand->consumers == 1 && operand->phase == step->phase &&
           operand->floor == MRAC_NO_STEP && operand->node->unwatched == step->node->unwatched &&
           mrac_eq_is_scalar(operand->node) == mrac_eq_is_scalar(step->node);
}

/* The last such operand that has this operation, or MRAC_NO_STEP. `other` is not considered. */
static size_t fusable(const mrac_program_step *steps, size_t index, mrac_operation operation,
                      size_t other) {
    for (size_t k = 2; k-- > 0;) {
        size_t own = steps[index].operands[k];
        if (steps[own].node->operation == operation && own != other &&
            is_private(&steps[index], &steps[own]))
            return own;
    }
    return MRAC_NO_STEP;
}

static size_t absorb(const mrac_fusion *self, size_t index) {
    if (index != MRAC_NO_STEP)
        self->absorbed[index] = true;
    return index;
}

/* Follows a chain of additions. The terms are still added in their order. */
static void absorb_sum(const mrac_fusion *self, const mrac_program_step *steps, size_t index) {
    for (size_t terms = 2; index != MRAC_NO_STEP; terms++) {
        absorb(self, fusable(steps, index, MRAC_OP_MULTIPLY,
                             absorb(self, fusable(steps, index, MRAC_OP_MULTIPLY, MRAC_NO_STEP))));
        index = terms < MOST_TERMS ? absorb(self, fusable(steps, index, MRAC_OP_ADD, MRAC_NO_STEP))
                                   : MRAC_NO_STEP;
    }
}

static void absorb_operands(const mrac_fusion *self, const mrac_program_step *steps, size_t index) {
    mrac_value node = steps[index].node;
    if (node->operation != MRAC_OP_ADD && node->operation != MRAC_OP_SUBTRACT &&
        node->operation != MRAC_OP_MULTIPLY)
        return;
    size_t product = fusable(steps, index, MRAC_OP_MULTIPLY, MRAC_NO_STEP);
    self->sums[index] = node->operation == MRAC_OP_ADD && mrac_eq_is_scalar(node) &&
                        (fusable(steps, index, MRAC_OP_ADD, MRAC_NO_STEP) != MRAC_NO_STEP ||
                         fusable(steps, index, MRAC_OP_MULTIPLY, product) != MRAC_NO_STEP);
    if (self->sums[index])
        absorb_sum(self, steps, index);
    else
        self->partner[index] = absorb(self, product);
}

/* Whether each of the node's columns is a sum of multiples of its operands' columns. */
static bool combines_columns(mrac_value node) {
    if (node->count != 2 || mrac_eq_is_scalar(node))
        return false;
    size_t scalars = mrac_eq_is_scalar(node->operands[0]) + mrac_eq_is_scalar(node->operands[1]);
    return node->operation == MRAC_OP_PRODUCT
               ? node->rows > 1
               : node->operation == (scalars ? MRAC_OP_MULTIPLY : MRAC_OP_ADD);
}

static void absorb_columns(const mrac_fusion *self, const mrac_program_step *steps, size_t index) {
    for (size_t k = 0; steps[index].node->operation == MRAC_OP_ADD && k < 2; k++) {
        size_t own = steps[index].operands[k];
        if (combines_columns(steps[own].node) && is_private(&steps[index], &steps[own]))
            absorb_columns(self, steps, absorb(self, own));
    }
}

mrac_fusion mrac_fuse(const mrac_graph *graph, const mrac_program *program) {
    mrac_scope *scope = graph->scope;
    size_t count = program->step_count;
    mrac_fusion self = {mrac_allocate_small(scope, count), mrac_allocate_small(scope, count),
                        mrac_allocate_small(scope, count * sizeof(size_t)),
                        mrac_allocate_small(scope, count * sizeof(size_t)),
                        mrac_allocate_small(scope, count)};
    find_skipped(scope, program, &self);
    for (size_t i = count; i-- > 0;) {
        self.partner[i] = MRAC_NO_STEP;
        if (self.absorbed[i])
            continue;
        if ((self.sums[i] = graph->abreast && combines_columns(program->steps[i].node)))
            absorb_columns(&self, program->steps, i);
        else
            absorb_operands(&self, program->steps, i);
    }
    return self;
}
