#include "equations/instructions.h"

#include "equations/registers.h"

typedef struct {
    mrac_graph *graph;
    mrac_program *program;
    mrac_fusion fused;
    mrac_register_plan registers;
    size_t *from; /* [steps] for a share, the first step that its tests have not yet covered */
    bool has_skips;
} assembler;

static bool is_array(const mrac_program_step *step) {
    return !mrac_eq_is_scalar(step->node);
}

static void emit(assembler *in, mrac_instruction_code code, size_t variant, size_t out, size_t a,
                 size_t b, size_t c) {
    mrac_program *program = in->program;
    MRAC_APPEND(in->graph->scope, program->instructions, program->instruction_count,
                (mrac_instruction){(uint16_t)code, (uint16_t)variant, (uint32_t)out, (uint32_t)a,
                                   (uint32_t)b, (uint32_t)c});
}

static void emit_with_product(assembler *in, size_t index) {
    const mrac_program_step *steps = in->program->steps, *step = &steps[index];
    bool product_first = step->operands[0] == in->fused.partner[index];
    const size_t *factors = steps[in->fused.partner[index]].operands;
    size_t a = factors[0], b = factors[1], c = step->operands[product_first];
    mrac_instruction_code code = step->node->operation == MRAC_OP_ADD ? MRAC_DO_MULTIPLY_ADD
                                 : step->node->operation == MRAC_OP_MULTIPLY
                                     ? MRAC_DO_MULTIPLY_TWICE
                                 : product_first ? MRAC_DO_MULTIPLY_SUBTRACT
                                                 : MRAC_DO_SUBTRACT_PRODUCT;
    if (!is_array(step)) {
        emit(in, code, 0, step->offset, steps[a].offset, steps[b].offset, steps[c].offset);
        return;
    }
    size_t kernel = MRAC_KERNEL_MULTIPLY_ADD + (code - MRAC_DO_MULTIPLY_ADD);
    size_t scalars = !is_array(&steps[a]) + 2U * !is_array(&steps[b]) + 4U * !is_array(&steps[c]);
    emit(in, MRAC_DO_KERNEL, 8 * kernel + scalars, index, a, b, c);
}

/* Emits an instruction for each term that adds up to the step's value, first term first. */
static void emit_terms(assembler *in, size_t index, bool whole) {
    const mrac_program_step *steps = in->program->steps, *step = &steps[index];
    bool opened = whole || (in->fused.absorbed[index] && step->node->count == 2);
    if (opened && step->node->operation == MRAC_OP_ADD) {
        size_t first = steps[step->operands[1]].node->operation == MRAC_OP_ADD &&
                       in->fused.absorbed[step->operands[1]];
        emit_terms(in, step->operands[first], false);
        emit_terms(in, step->operands[!first], false);
    } else {
        emit(in, MRAC_DO_SUM, 0, 0, opened ? steps[step->operands[0]].offset : step->offset,
             opened ? steps[step->operands[1]].offset : MRAC_REGISTER_OF_ONE, true);
    }
}

/* The same for column j of an array, which has this many rows. */
static void emit_column_terms(assembler *in, size_t index, bool whole, size_t rows, size_t j) {
    const mrac_program_step *steps = in->program->steps, *step = &steps[index];
    if (!whole && !in->fused.absorbed[index]) {
        emit(in, MRAC_DO_COLUMNS, rows, 0, MRAC_REGISTER_OF_ONE, step->offset + j * rows, true);
        return;
    }
    const mrac_program_step *a = &steps[step->operands[0]], *b = &steps[step->operands[1]];
    if (step->node->operation == MRAC_OP_MULTIPLY)
        emit(in, MRAC_DO_COLUMNS, rows, 0, (is_array(a) ? b : a)->offset,
             (is_array(a) ? a : b)->offset + j * rows, true);
    for (size_t k = 0; step->node->operation == MRAC_OP_ADD && k < 2; k++)
        emit_column_terms(in, step->operands[k], false, rows, j);
    for (size_t k = 0; step->node->operation == MRAC_OP_PRODUCT && k < b->node->rows; k++)
        emit(in, MRAC_DO_COLUMNS, rows, 0, b->offset + k + j * b->node->rows, a->offset + k * rows,
             true);
}

static void emit_sum(assembler *in, size_t index) {
    const mrac_program_step *step = &in->program->steps[index];
    size_t rows = step->node->rows > 1 ? step->node->rows : step->node->columns;
    for (size_t j = 0; j * rows < mrac_eq_size(step->node); j++) {
        size_t first = in->program->instruction_count;
        if (is_array(step))
            emit_column_terms(in, index, true, rows, j);
        else
            emit_terms(in, index, true);
        in->program->instructions[first].out = (uint32_t)(step->offset + j * rows);
        in->program->instructions[in->program->instruction_count - 1].c = false;
    }
}

static mrac_instruction_code scalar_code(mrac_operation operation) {
    static const mrac_instruction_code own[MRAC_OP_COUNT] = {
        [MRAC_OP_ADD] = MRAC_DO_ADD,           [MRAC_OP_SUBTRACT] = MRAC_DO_SUBTRACT,
        [MRAC_OP_MULTIPLY] = MRAC_DO_MULTIPLY, [MRAC_OP_DIVIDE] = MRAC_DO_DIVIDE,
        [MRAC_OP_NEGATE] = MRAC_DO_NEGATE,     [MRAC_OP_ABS] = MRAC_DO_ABS,
        [MRAC_OP_MIN] = MRAC_DO_MIN,           [MRAC_OP_MAX] = MRAC_DO_MAX,
        [MRAC_OP_SELECT] = MRAC_DO_SELECT,     [MRAC_OP_SQRT] = MRAC_DO_SQRT,
        [MRAC_OP_LESS] = MRAC_DO_LESS};
    const mrac_operation_info *info = &mrac_operations[operation];
    return own[operation] ? own[operation]
           : info->unary  ? MRAC_DO_UNARY
           : info->binary ? MRAC_DO_BINARY
                          : MRAC_DO_TERNARY;
}

static void emit_entry(assembler *in, size_t index, size_t entry) {
    const mrac_program_step *steps = in->program->steps, *step = &steps[index];
    mrac_operation operation = step->node->operation;
    size_t out = step->offset + entry, x[3];
    for (size_t k = 0; k < 3; k++) {
        const mrac_program_step *operand = &steps[step->operands[k < step->node->count ? k : 0]];
        x[k] = operand->offset + is_array(operand) * entry;
    }
    if (mrac_is_held(step))
        emit(in, MRAC_DO_JUMP, operation, out, x[0], x[1], index);
    else if (operation == MRAC_OP_POWER && mrac_eq_is_number(step->node->operands[1], 3))
        emit(in, MRAC_DO_MULTIPLY_TWICE, 0, out, x[0], x[0], x[0]);
    else
        emit(in, scalar_code(operation), operation, out, x[0], x[1], x[2]);
}

static void emit_moves(assembler *in, const mrac_program_step *join) {
    size_t out = join->offset;
    for (size_t k = 0; k < join->node->count; k++) {
        const mrac_program_step *part = &in->program->steps[join->operands[k]];
        for (size_t i = 0; i < mrac_eq_size(part->node); i++, out++)
            if (part->offset + i != out)
                emit(in, MRAC_DO_MOVE, 0, out, part->offset + i, 0, 0);
    }
}

/* A group computes a view, a product with a row, or a function with no kernel, entry by entry. */
static void emit_by_entries(assembler *in, size_t index) {
    const mrac_program_step *steps = in->program->steps, *step = &steps[index];
    mrac_value node = step->node;
    size_t a = steps[step->operands[0]].offset, b = steps[step->operands[node->count - 1]].offset;
    size_t inner = node->operands[node->count - 1]->rows;
    for (size_t entry = 0; entry < mrac_eq_size(node); entry++) {
        size_t i = entry % node->rows, j = entry / node->rows, out = step->offset + entry;
        if (mrac_is_elementwise(node->operation))
            emit_entry(in, index, entry);
        else if (node->operation == MRAC_OP_VIEW)
            emit(in, MRAC_DO_MOVE, 0, out, a + mrac_eq_offset(&node->detail, i, j), 0, 0);
        else
            emit(in, MRAC_DO_DOT, inner, out, a + i * inner, b + j * inner, 0);
    }
}

static void emit_array(assembler *in, size_t index) {
    const mrac_program_step *steps = in->program->steps, *step = &steps[index];
    mrac_value node = step->node;
    size_t kernel = mrac_operations[node->operation].kernel;
    if (kernel && !mrac_is_held(step) && node->count <= 2) {
        size_t a = step->operands[0], b = step->operands[node->count - 1];
        size_t scalars = !is_array(&steps[a]) + 2U * !is_array(&steps[b]);
        emit(in, MRAC_DO_KERNEL, 8 * kernel + scalars, index, a, b, b);
    } else if (!in->graph->abreast || node->operation == MRAC_OP_CALL ||
               mrac_is_computed_singly(node)) {
        emit(in, MRAC_DO_STEP, 0, index, 0, 0, 0);
    } else {
        emit_by_entries(in, index);
    }
}

static void emit_step(assembler *in, size_t index) {
    const mrac_program_step *steps = in->program->steps, *step = &steps[index];
    mrac_value node = step->node;
    if (node->numbers || node->operation == MRAC_OP_INPUT || in->fused.absorbed[index])
        return;
    if (in->graph->abreast)
        mrac_plan_step(&in->registers, index);
    if (in->graph->abreast ? node->operation == MRAC_OP_JOIN : mrac_eq_is_packed(node)) {
        emit_moves(in, step);
    } else if (mrac_eq_is_slice(node)) {
        if (steps[step->operands[0]].offset == MRAC_NO_STEP)
            emit(in, is_array(step) ? MRAC_DO_SLICE : MRAC_DO_LOAD, 0,
                 is_array(step) ? index : step->offset, step->operands[0], node->detail.first, 0);
    } else if (in->fused.sums[index]) {
        emit_sum(in, index);
    } else if (in->fused.partner[index] != MRAC_NO_STEP) {
        emit_with_product(in, index);
    } else if (mrac_is_elementwise(node->operation) && !is_array(step)) {
        emit_entry(in, index, 0);
    } else {
        emit_array(in, index);
    }
}

/* Emits the steps before a choice that have its share behind one test of that. */
static void emit_skipped(assembler *in, size_t choice) {
    const mrac_program_step *steps = in->program->steps;
    size_t share = steps[choice].operands[0], test = in->program->instruction_count,
           *from = in->from;
    emit(in, MRAC_DO_SKIP, 0, 0, steps[share].offset, 0, 0);
    for (; from[share] < choice; from[share]++)
        if (in->fused.share[from[share]] == share &&
            steps[from[share]].phase == steps[choice].phase)
            emit_step(in, from[share]);
    size_t skipped = in->program->instruction_count - test - 1;
    in->program->instructions[test].b = (uint32_t)skipped;
    in->program->instruction_count -= skipped == 0;
    in->has_skips |= skipped > 0;
}

static size_t emit_phase(assembler *in, size_t phase, bool nudged) {
    size_t start = in->program->instruction_count;
    memset(in->from, 0, in->program->step_count * sizeof *in->from);
    if (in->graph->abreast)
        mrac_plan_phase(&in->registers, phase);
    for (size_t i = 0; i < in->program->step_count; i++) {
        const mrac_program_step *step = &in->program->steps[i];
        if (step->phase != phase || in->fused.share[i] != MRAC_NO_STEP)
            continue;
        if (step->node->operation == MRAC_OP_SELECT && step->node->unwatched)
            emit_skipped(in, i);
        emit_step(in, i);
        if (nudged && step->nudge != MRAC_NO_STEP)
            emit(in, MRAC_DO_NUDGE, 0, step->offset, step->nudge, mrac_eq_size(step->node), 0);
        if (step->floor != MRAC_NO_STEP)
            emit(in, MRAC_DO_FLOOR, 0, step->offset, step->floor, 0, 0);
    }
    emit(in, MRAC_DO_STOP, 0, 0, 0, 0, 0);
    return start;
}

static bool commutes(mrac_instruction_code code) {
    return code == MRAC_DO_ADD || code == MRAC_DO_MULTIPLY ||
           (code >= MRAC_DO_MULTIPLY_ADD && code <= MRAC_DO_SUM);
}

/* A constant becomes the operand a where the order does not matter. */
static void mark_constants(mrac_scope *scope, const mrac_program *program) {
    bool *constant = mrac_allocate_small(scope, program->registers);
    constant[MRAC_REGISTER_OF_ONE] = true;
    for (const mrac_program_step *step = program->steps;
         step < program->steps + program->step_count; step++)
        if (step->node->numbers && step->offset != MRAC_NO_STEP)
            memset(constant + step->offset, true, mrac_eq_size(step->node));
    for (size_t i = 0; i < program->instruction_count; i++) {
        mrac_instruction *own = &program->instructions[i], old = *own;
        if (commutes(own->code) && constant[own->b]) {
            own->a = old.b;
            own->b = old.a;
        }
        own->a_is_constant =
            (own->code <= MRAC_DO_SELECT || own->code == MRAC_DO_COLUMNS) && constant[own->a];
    }
}

void mrac_program_assemble(mrac_graph *graph, mrac_program *program,
                           const mrac_program_output *outputs) {
    assembler in = {graph, program, mrac_fuse(graph, program)};
    in.registers = mrac_plan_registers(graph, program, &in.fused, outputs);
    in.from = mrac_allocate_small(graph->scope, program->step_count * sizeof *in.from);
    program->phases = mrac_allocate_small(graph->scope, (program->stages + 1) * sizeof(mrac_phase));
    for (size_t k = 0; k <= program->stages; k++) {
        size_t plain = emit_phase(&in, k, false);
        program->phases[k] = (mrac_phase){
            plain, k && program->nudge_count ? emit_phase(&in, k, true) : plain, plain};
    }
    if (graph->abreast)
        mark_constants(graph->scope, program);
    else if (in.has_skips)
        mrac_add_idle_lists(graph->scope, program, in.fused.for_branches);
}
