/* Orders the nodes that the outputs need, and finds their stages and switches. */
#include "equations/program.h"

#include "equations/compute.h"
#include "equations/instructions.h"
#include "equations/layout.h"
#include "equations/resolution.h"

#define NEW(type, count) ((type *)mrac_allocate_small(graph->scope, (count) * sizeof(type)))

typedef struct {
    mrac_value node;
    size_t switch_index;
    bool flipped;
} corner;

typedef struct {
    size_t count;
    corner *items;
} corners;

static bool has_corner(mrac_value node) {
    return node->varies && mrac_operations[node->operation].corner;
}

static corners find_switches(mrac_graph *graph, mrac_program *program, mrac_value_list nodes) {
    corners found = {0};
    mrac_value *keys = NULL;
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i];
        program->unlisted_corners |=
            node->operation == MRAC_OP_CALL || (has_corner(node) && !mrac_eq_is_scalar(node));
        if (!has_corner(node) || !mrac_eq_is_scalar(node))
            continue;
        found.items = mrac_eq_grow(graph->scope, found.items, found.count, sizeof(corner));
        keys = mrac_eq_grow(graph->scope, keys, found.count, sizeof(void *));
        found.items[found.count].node = node;
        keys[found.count] = mrac_switch_key(graph, node, &found.items[found.count].flipped);
        found.count++;
    }
    size_t *numbers = NEW(size_t, mrac_eq_walk(graph, keys, found.count).count); /* from 1 */
    program->switches = NEW(mrac_switch, found.count);
    for (size_t i = 0; i < found.count; i++) {
        size_t *number = &numbers[keys[i]->position];
        if (!*number) {
            program->switches[program->switch_count] = mrac_switch_from_key(keys[i]);
            *number = ++program->switch_count;
        }
        found.items[i].switch_index = *number - 1;
        program->switches[*number - 1].jumps |=
            mrac_operations[found.items[i].node->operation].corner == MRAC_JUMP;
    }
    return found;
}

static void make_steps(mrac_graph *graph, mrac_program *program, mrac_value_list nodes) {
    program->step_count = nodes.count;
    program->steps = NEW(mrac_program_step, nodes.count);
    program->input_count = graph->inputs;
    program->input_steps = NEW(size_t, graph->inputs);
    for (size_t i = 0; i < graph->inputs; i++)
        program->input_steps[i] = MRAC_NO_STEP;
    double cost = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        mrac_value node = nodes.items[i];
        size_t *operands = NEW(size_t, node->count);
        for (size_t k = 0; k < node->count; k++) {
            operands[k] = node->operands[k]->position;
            program->steps[operands[k]].consumers++;
        }
        program->steps[i] = (mrac_program_step){node, operands, node->varies ? SIZE_MAX : 0,
                                                MRAC_NO_STEP, MRAC_NO_STEP};
        if (node->operation == MRAC_OP_INPUT)
            program->input_steps[node->detail.first] = i;
        if (node->count > program->most_operands)
            program->most_operands = node->count;
        program->localised |= mrac_resolution_source(node) != NULL;
        cost += mrac_eq_cost(node);
    }
    if (cost > MRAC_EQ_MAX_ARITHMETIC)
        mrac_eq_refuse(graph, "one evaluation takes more than the limit of %d operations",
                       MRAC_EQ_MAX_ARITHMETIC);
}

static void need_by(mrac_program_step *step, size_t phase) {
    if (phase < step->phase)
        step->phase = phase;
}

static void pass_phases_back(mrac_program *program) {
    for (size_t i = program->step_count; i-- > 0;)
        for (size_t k = 0; k < program->steps[i].node->count; k++)
            need_by(&program->steps[program->steps[i].operands[k]], program->steps[i].phase);
}

/* A switch's argument is computed in the first stage that has one of its corners. */
static void attach_switches(mrac_program *program, corners found) {
    for (size_t i = 0; i < found.count; i++) {
        mrac_program_step *step = &program->steps[found.items[i].node->position];
        mrac_switch *own = &program->switches[found.items[i].switch_index];
        step->switch_index = found.items[i].switch_index;
        step->flipped = found.items[i].flipped;
        own->step = own->argument->position;
        program->steps[own->step].consumers++;
        need_by(&program->steps[own->step], step->phase);
    }
    pass_phases_back(program);
}

mrac_program *mrac_program_new(mrac_graph *graph, const mrac_program_output *outputs,
                               size_t count) {
    mrac_program *program = NEW(mrac_program, 1);
    mrac_value *values = mrac_eq_list(graph, count);
    for (size_t i = 0; i < count; i++)
        values[i] = mrac_eq_dense(graph, outputs[i].value);
    corners found = find_switches(graph, program, mrac_eq_walk(graph, values, count));
    mrac_value *roots = mrac_eq_list(graph, count + program->switch_count);
    for (size_t i = 0; i < count + program->switch_count; i++)
        roots[i] = i < count ? values[i] : program->switches[i - count].argument;
    make_steps(graph, program, mrac_eq_walk(graph, roots, count + program->switch_count));
    program->output_count = count;
    program->output_steps = NEW(size_t, count);
    program->stages = 1;
    for (size_t i = 0; i < count; i++) {
        program->output_steps[i] = values[i]->position;
        program->steps[values[i]->position].consumers++;
        need_by(&program->steps[values[i]->position], outputs[i].stage + 1);
        if (outputs[i].stage >= program->stages)
            program->stages = outputs[i].stage + 1;
    }
    pass_phases_back(program);
    attach_switches(program, found);
    mrac_program_assemble(graph, program);
    return program;
}
