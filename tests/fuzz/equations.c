/* A block of equations. What is accepted must compile, run and differentiate, and its values at a
 * point must lie in its intervals on a box around that point. */
#include "equations/equations.h"
#include "fuzz.h"

/* Larger programs are compiled but not run, to keep the fuzzer fast. */
enum { MOST_REGISTERS = 20000, LONG_INPUT = 41 };

static mrac_value find_input(mrac_graph *graph, void *context, const char *name) {
    for (const mrac_value *input = context; *input; input++)
        if (strcmp((*input)->name, name) == 0)
            return *input;
    return strcmp(name, "Gamma") == 0
               ? mrac_eq_diagonal(graph, mrac_eq_number(graph, 10), LONG_INPUT)
               : NULL;
}

static void set_inputs(mrac_scope *scope, mrac_workspace *work, mrac_box *box) {
    for (size_t i = 0; i < work->program->step_count; i++) {
        mrac_value node = work->program->steps[i].node;
        size_t size = node->operation == MRAC_OP_INPUT ? mrac_eq_size(node) : 0;
        double *point = MRAC_NEW(scope, double, 2 * size), *corner = point + size;
        for (size_t k = 0; k < size; k++) {
            point[k] = 2 * sin((double)(i + 7 * k));
            corner[k] = point[k] + 0.3 * cos((double)k);
        }
        mrac_workspace_set(work, node, point);
        mrac_box_set(box, node, point, corner);
    }
}

static void run(mrac_scope *scope, const mrac_program *program, const char *text) {
    mrac_workspace *work = mrac_workspace_new(scope, program, NULL);
    mrac_box *box = mrac_box_new(scope, program);
    set_inputs(scope, work, box);
    mrac_workspace_start(work, 1);
    mrac_box_start(box, work);
    mrac_box_run(box);
    for (size_t stage = 0; stage < program->stages; stage++)
        mrac_workspace_run(work, stage);
    for (size_t k = 0; k < program->output_count; k++)
        for (size_t i = 0; i < mrac_eq_size(program->steps[program->output_steps[k]].node); i++) {
            double value = mrac_workspace_output(work, k)[i];
            mrac_range range = mrac_box_output(box, k)[i];
            DEMAND(isnan(value) ? range.maybe_nan : mrac_range_has(range, value), text);
        }
    for (size_t i = 0; i < program->switch_count; i++)
        work->held[i] = mrac_switch_branch(&program->switches[i], mrac_workspace_switch(work, i));
    mrac_workspace_run(work, 0);
}

static bool is_small(const mrac_program *program) {
    size_t numbers = 0;
    for (size_t i = 0; i < program->step_count; i++)
        numbers += mrac_eq_size(program->steps[i].node);
    return numbers <= MOST_REGISTERS;
}

void fuzz(mrac_scope *scope, const char *text, size_t length) {
    (void)length;
    mrac_graph *graph = mrac_graph_new(scope);
    graph->numbers = 0.98 * MRAC_EQ_MAX_NUMBERS; /* so that the limits are met in little time */
    graph->arithmetic = 0.995 * MRAC_EQ_MAX_ARITHMETIC;
    mrac_value inputs[] = {mrac_eq_input(graph, "x", 3, 1, 1), mrac_eq_input(graph, "t", 1, 1, 2),
                           mrac_eq_input(graph, "Phi", LONG_INPUT, 1, 1),
                           mrac_eq_fixed_input(graph, "k", 1, 1, 0), NULL};
    mrac_names names = {find_input, .context = inputs};
    const mrac_equations *block = mrac_equations_read(graph, (mrac_source){text}, &names,
                                                      (mrac_texts){1, (const char *[]){"x"}}, 4);
    mrac_program_output *outputs = MRAC_NEW(scope, mrac_program_output, 3 * block->state_count + 3);
    mrac_value y = mrac_equations_definition(block, "y").value;
    mrac_value rate = mrac_equations_rate(block, "x").value;
    size_t count = 0;
    if (y)
        outputs[count++].value = y;
    if (rate)
        outputs[count++] = (mrac_program_output){mrac_eq_jacobian(graph, rate, inputs[0]), 1};
    for (size_t i = 0; i < 3 * block->state_count; i++) {
        const mrac_equations_state *state = &block->states[i / 3];
        mrac_value value = (mrac_equation[]){state->first, state->rate, state->update}[i % 3].value;
        if (value)
            outputs[count++] = (mrac_program_output){value, i % 3};
    }
    const mrac_program *program = mrac_program_new(graph, outputs, count);
    if (is_small(program))
        run(scope, program, text);
}
