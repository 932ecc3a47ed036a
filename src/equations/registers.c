#include "equations/registers.h"

#include "equations/compute.h"
#include "equations/instructions.h"
#include "simd/kernels.h"

static bool is_aligned(mrac_value node) {
    return mrac_eq_room(node) >= MRAC_LANES || node->operation == MRAC_OP_CALL;
}

static size_t room_of(mrac_value node) {
    return is_aligned(node) ? mrac_padded(mrac_eq_room(node)) : mrac_eq_room(node);
}

static size_t take_registers(const mrac_register_plan *self, mrac_value node) {
    mrac_program *program = self->program;
    size_t offset = is_aligned(node) ? mrac_padded(program->registers) : program->registers;
    program->registers = offset + room_of(node);
    if (program->registers > MRAC_EQ_MAX_NUMBERS)
        mrac_eq_refuse(self->graph,
                       "the intermediate results would not fit; the limit is %d numbers",
                       MRAC_EQ_MAX_NUMBERS);
    return offset;
}

/* ---- A single run ---- */

/* The scalars of a matrix are computed in their places, so that nothing has to move them there. */
static void place_matrices(const mrac_register_plan *self) {
    mrac_program_step *steps = self->program->steps;
    for (mrac_program_step *step = steps; step < steps + self->program->step_count; step++) {
        if (!mrac_eq_is_packed(step->node))
            continue;
        step->offset = take_registers(self, step->node);
        for (size_t k = 0; k < step->node->count; k++) {
            mrac_program_step *entry = &steps[step->operands[k]];
            mrac_operation operation = entry->node->operation;
            if (entry->offset == MRAC_NO_STEP &&
                (mrac_is_elementwise(operation) || operation == MRAC_OP_CONSTANT))
                entry->offset = step->offset + k;
        }
    }
}

static size_t place(const mrac_register_plan *self, size_t index) {
    const mrac_program_step *step = &self->program->steps[index];
    mrac_value node = step->node;
    if (mrac_eq_is_slice(node)) {
        size_t whole = self->program->steps[step->operands[0]].offset;
        if (whole != MRAC_NO_STEP)
            return whole + node->detail.first;
    }
    bool elsewhere =
        node->numbers || mrac_eq_is_slice(node) || self->fused->absorbed[index] ||
        (node->operation == MRAC_OP_INPUT && mrac_eq_size(node) > MRAC_LARGEST_COPIED_INPUT);
    return elsewhere && !mrac_eq_is_scalar(node) ? MRAC_NO_STEP : take_registers(self, node);
}

/* ---- A group ---- */

bool mrac_is_computed_singly(mrac_value node) {
    mrac_operation operation = node->operation;
    return operation == MRAC_OP_CALL
               ? !node->detail.native->elementwise
               : !mrac_is_elementwise(operation) && operation != MRAC_OP_VIEW &&
                     operation != MRAC_OP_JOIN && operation != MRAC_OP_PRODUCT &&
                     operation != MRAC_OP_TRANSPOSED_PRODUCT;
}

/* The step whose registers hold this one's entries. */
static size_t holder_of(const mrac_program_step *steps, size_t index) {
    while (mrac_eq_is_slice(steps[index].node))
        index = steps[index].operands[0];
    return index;
}

static void keep(const mrac_register_plan *self, size_t index) {
    mrac_program_step *step = &self->program->steps[index];
    self->kept[index] = true;
    if (!step->node->count && step->offset == MRAC_NO_STEP)
        step->offset = take_registers(self, step->node);
}

/* An activation would have to copy its argument, so that is computed where its result is kept. */
static bool works_in_place(const mrac_program_step *steps, size_t index) {
    mrac_value node = steps[index].node;
    return node->operation == MRAC_OP_CALL && node->detail.native->elementwise &&
           node->operands[0]->count && !mrac_eq_is_slice(node->operands[0]) &&
           steps[steps[index].operands[0]].consumers == 1 &&
           steps[steps[index].operands[0]].phase == steps[index].phase;
}

/* A constant array that is only read singly, as a table is, gets no registers. Reads are counted
 * within a phase, so only the last phase may write over an input. An output that an earlier stage
 * needs too is computed there, and gets registers of its own. */
static void find_kept(const mrac_register_plan *self, const mrac_program_output *outputs) {
    const mrac_program *program = self->program;
    const mrac_program_step *steps = program->steps;
    for (size_t i = 0; i < program->step_count; i++) {
        self->replaces[i] = MRAC_NO_STEP;
        for (size_t k = 0; k < steps[i].node->count; k++) {
            size_t holder = holder_of(steps, steps[i].operands[k]);
            mrac_value operand = steps[holder].node;
            if (operand->numbers && mrac_is_computed_singly(steps[i].node))
                self->kept[holder] = true;
            else if (!operand->count || steps[holder].phase != steps[i].phase)
                keep(self, holder);
        }
    }
    for (size_t i = 0; i < program->output_count; i++) {
        keep(self, holder_of(steps, program->output_steps[i]));
        if (outputs[i].replaces && steps[program->output_steps[i]].phase == program->stages)
            self->replaces[program->output_steps[i]] =
                mrac_program_input(program, outputs[i].replaces);
    }
    for (size_t i = 0; i < program->step_count; i++)
        if (self->kept[i] && works_in_place(steps, i))
            self->kept[self->replaces[i] = steps[i].operands[0]] = true;
}

void mrac_plan_phase(mrac_register_plan *self, size_t phase) {
    const mrac_program_step *steps = self->program->steps;
    for (const mrac_program_step *step = steps; step < steps + self->program->step_count; step++)
        if (step->phase == phase && !mrac_eq_is_slice(step->node))
            for (size_t k = 0; k < step->node->count; k++)
                self->reads[holder_of(steps, step->operands[k])]++;
}

/* Whether a step may be written over an operand, if this is the last instruction to read that. */
static bool may_overwrite(const mrac_register_plan *self, size_t index, size_t operand) {
    mrac_value node = self->program->steps[index].node, old = self->program->steps[operand].node;
    return self->read_apart[operand] != index && mrac_eq_size(old) == mrac_eq_size(node) &&
           room_of(old) == room_of(node) &&
           (self->kept[index] ? operand == self->replaces[index] : !self->kept[operand]);
}

/* Counts off the operands of `part`, which is the step `index` or one that it absorbs. */
static void read_operands(mrac_register_plan *self, size_t index, size_t part,
                          size_t *overwritten) {
    const mrac_program_step *steps = self->program->steps;
    mrac_value node = steps[part].node;
    bool by_entries = mrac_is_elementwise(node->operation) ||
                      (node->operation == MRAC_OP_CALL && node->detail.native->elementwise);
    for (size_t k = 0; k < node->count; k++) {
        size_t operand = steps[part].operands[k], holder = holder_of(steps, operand);
        bool last = --self->reads[holder] == 0;
        if (!by_entries || operand != holder)
            self->read_apart[holder] = index;
        if (self->fused->absorbed[operand])
            read_operands(self, index, operand, overwritten);
        else if (last && *overwritten == MRAC_NO_STEP && may_overwrite(self, index, holder))
            *overwritten = holder;
        else if (last && !self->kept[holder])
            self->vacated[self->vacated_count++] = holder;
    }
}

/* Takes the latest vacated registers of the right size, which are likely to be in the cache. Those
 * after the first `count` are still being read. */
static size_t take_vacated(mrac_register_plan *self, mrac_value node, size_t count) {
    for (size_t k = count; k-- > 0;) {
        const mrac_program_step *old = &self->program->steps[self->vacated[k]];
        if (room_of(old->node) != room_of(node))
            continue;
        memmove(self->vacated + k, self->vacated + k + 1,
                (--self->vacated_count - k) * sizeof *self->vacated);
        return old->offset;
    }
    return take_registers(self, node);
}

void mrac_plan_step(mrac_register_plan *self, size_t index) {
    mrac_program_step *steps = self->program->steps, *step = &steps[index];
    size_t overwritten = MRAC_NO_STEP, vacated = self->vacated_count;
    if (mrac_eq_is_slice(step->node)) {
        step->offset = steps[step->operands[0]].offset + step->node->detail.first;
        return;
    }
    read_operands(self, index, index, &overwritten);
    step->offset = overwritten != MRAC_NO_STEP
                       ? steps[overwritten].offset
                       : take_vacated(self, step->node, self->kept[index] ? 0 : vacated);
}

mrac_register_plan mrac_plan_registers(mrac_graph *graph, mrac_program *program,
                                       const mrac_fusion *fused,
                                       const mrac_program_output *outputs) {
    mrac_register_plan self = {graph, program, fused};
    size_t count = program->step_count;
    program->registers = MRAC_REGISTER_OF_ONE + 1;
    if (graph->abreast) {
        self.kept = MRAC_NEW(graph->scope, bool, count);
        self.reads = MRAC_NEW(graph->scope, size_t, count);
        self.replaces = MRAC_NEW(graph->scope, size_t, count);
        self.read_apart = MRAC_NEW(graph->scope, size_t, count);
        self.vacated = MRAC_NEW(graph->scope, size_t, count);
        find_kept(&self, outputs);
        return self;
    }
    place_matrices(&self);
    for (size_t i = 0; i < count; i++)
        if (program->steps[i].offset == MRAC_NO_STEP)
            program->steps[i].offset = place(&self, i);
    return self;
}
