/* A limiter is idle for most of a run, and then much of a controller adds and chooses zeros. So
 * each stage has a second list of instructions, for the time while all of its branches are skipped.
 * That list leaves out what only the branches read, and whatever then gives 0, since the first list
 * has left those zeros in their registers. It stops at a branch that is taken, and the workspace
 * then runs the first list. A last list has the idle ones of all stages in a row. */
#include "equations/instructions.h"

typedef struct {
    mrac_scope *scope;
    mrac_program *program;
    bool *zero, *finite; /* [registers] what is known while the branches are skipped */
    bool *unread;        /* [registers] only the branches read it */
} shortener;

static void keep(const shortener *self, mrac_instruction instruction) {
    MRAC_APPEND(self->scope, self->program->instructions, self->program->instruction_count,
                instruction);
}

static void give_zero(const shortener *self, uint32_t out) {
    self->zero[out] = self->finite[out] = true;
}

static void pass_on(const shortener *self, uint32_t out, uint32_t from) {
    if (self->zero[from])
        give_zero(self, out);
    else
        keep(self, (mrac_instruction){MRAC_DO_MOVE, 0, out, from});
}

static bool has_zero_product(const shortener *self, mrac_instruction of) {
    return (self->zero[of.a] && self->finite[of.b]) || (self->zero[of.b] && self->finite[of.a]);
}

/* Each of these returns the place of the last instruction that it has read. */
static size_t shorten_sum(const shortener *self, size_t at) {
    mrac_program *program = self->program;
    size_t first = program->instruction_count;
    uint32_t out = program->instructions[at].out;
    do
        if (!self->unread[out] && !has_zero_product(self, program->instructions[at]))
            keep(self, program->instructions[at]);
    while (program->instructions[at++].c);
    size_t terms = program->instruction_count - first;
    if (terms == 0 && !self->unread[out])
        give_zero(self, out);
    if (terms == 0)
        return at - 1;
    program->instructions[first].code = terms == 1 ? MRAC_DO_MULTIPLY : MRAC_DO_SUM;
    program->instructions[first].out = out;
    program->instructions[first + terms - 1].c = false;
    return at - 1;
}

/* A share that is a comparison becomes the test itself. */
static size_t shorten_branch(const shortener *self, size_t at) {
    mrac_instruction skip = self->program->instructions[at];
    mrac_instruction *last = &self->program->instructions[self->program->instruction_count - 1];
    if (last->code == MRAC_DO_LESS && last->out == skip.a)
        last->code = MRAC_DO_LEAVE;
    else if (!self->zero[skip.a])
        keep(self, (mrac_instruction){MRAC_DO_LEAVE, .a = skip.a});
    give_zero(self, skip.a);
    return at + skip.b;
}

static size_t shorten(const shortener *self, size_t at) {
    mrac_instruction own = self->program->instructions[at];
    const bool *zero = self->zero;
    if (own.code == MRAC_DO_SUM || own.code == MRAC_DO_SKIP)
        return (own.code == MRAC_DO_SUM ? shorten_sum : shorten_branch)(self, at);
    if (own.code <= MRAC_DO_TERNARY && self->unread[own.out])
        return at;
    if ((own.code == MRAC_DO_LESS && zero[own.a] && zero[own.b]) ||
        (own.code == MRAC_DO_MULTIPLY && has_zero_product(self, own)))
        give_zero(self, own.out);
    else if ((own.code == MRAC_DO_SELECT && zero[own.a]) ||
             (own.code == MRAC_DO_MULTIPLY_ADD && has_zero_product(self, own)))
        pass_on(self, own.out, own.c);
    else if (own.code == MRAC_DO_MOVE ||
             ((own.code == MRAC_DO_ADD || own.code == MRAC_DO_SUBTRACT) && zero[own.b]))
        pass_on(self, own.out, own.a);
    else
        keep(self, own);
    return at;
}

void mrac_add_idle_lists(mrac_scope *scope, mrac_program *program, const bool *for_branches) {
    shortener self = {scope, program, mrac_allocate_small(scope, program->registers),
                      mrac_allocate_small(scope, program->registers),
                      mrac_allocate_small(scope, program->registers)};
    self.finite[MRAC_REGISTER_OF_ONE] = true;
    for (size_t i = 0; i < program->step_count; i++) {
        mrac_value node = program->steps[i].node;
        size_t offset = program->steps[i].offset;
        if (mrac_eq_is_scalar(node) && node->numbers) {
            self.zero[offset] = node->numbers[0] == 0;
            self.finite[offset] = isfinite(node->numbers[0]);
        } else if (mrac_eq_is_scalar(node) && mrac_is_elementwise(node->operation)) {
            self.unread[offset] = for_branches[i];
        }
    }
    for (mrac_phase *phase = program->phases + 1; phase <= program->phases + program->stages;
         phase++) {
        phase->idle = program->instruction_count;
        for (size_t at = phase->plain; program->instructions[at].code != MRAC_DO_STOP; at++)
            at = shorten(&self, at);
        keep(&self, (mrac_instruction){MRAC_DO_STOP});
    }
    program->all_idle = program->instruction_count;
    for (size_t at = program->phases[1].idle; at < program->all_idle; at++)
        if (program->instructions[at].code != MRAC_DO_STOP)
            keep(&self, program->instructions[at]);
    keep(&self, (mrac_instruction){MRAC_DO_STOP});
}
