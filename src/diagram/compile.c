/* Joins a diagram's blocks, and compiles them. */
#include "diagram/run.h"

static mrac_value definition_of(const void *diagram, mrac_value input) {
    const mrac_diagram_signal *signal = mrac_diagram_signal_of(diagram, input);
    return signal ? signal->value : NULL;
}

mrac_lowering mrac_diagram_joining(const mrac_diagram *diagram) {
    return mrac_lowering_new(diagram->graph, definition_of, diagram);
}

/* `member` is the offset of one of a state's equations. Room is left for the signals. */
static mrac_program_output *state_outputs(const mrac_diagram *diagram, mrac_lowering *lowering,
                                          size_t member, size_t stage) {
    mrac_graph *graph = diagram->graph;
    mrac_program_output *outputs =
        MRAC_NEW(graph->scope, mrac_program_output, diagram->state_count + diagram->signal_count);
    for (size_t i = 0; i < diagram->state_count; i++) {
        const mrac_diagram_state *own = &diagram->states[i];
        mrac_value value = ((const mrac_equation *)((const char *)&own->is + member))->value;
        if (own->is.delay && stage == MRAC_RATE_STAGE)
            value = own->is.update.value;
        outputs[i] =
            (mrac_program_output){value ? mrac_eq_lower(lowering, value) : mrac_eq_number(graph, 0),
                                  stage == MRAC_NO_BLOCK ? own->block : stage};
    }
    return outputs;
}

/* A long state is read where it lies in z, and that moves. So a signal that is one, or a part of
 * one, gets a copy, unless it is too wide for that. */
static mrac_value in_fixed_place(const mrac_diagram *diagram, mrac_value value) {
    mrac_value whole = mrac_eq_is_slice(value) ? value->operands[0] : value;
    bool moves = whole->operation == MRAC_OP_INPUT && !mrac_eq_is_scalar(value) &&
                 mrac_eq_size(whole) > MRAC_LARGEST_COPIED_INPUT &&
                 !mrac_diagram_signal_of(diagram, value);
    for (size_t i = 0; i < diagram->state_count; i++)
        moves &= !(diagram->states[i].is.input == value && diagram->states[i].layout.one_norm);
    return moves ? mrac_eq_make(diagram->graph,
                                (mrac_graph_node){MRAC_OP_JOIN, value->rows, 1, 1, &value})
                 : value;
}

static const mrac_program *compile_flow(const mrac_diagram *diagram, mrac_value *joined) {
    mrac_lowering lowering = mrac_diagram_joining(diagram);
    mrac_program_output *outputs =
        state_outputs(diagram, &lowering, offsetof(mrac_equations_state, rate), MRAC_RATE_STAGE);
    for (size_t i = 0; i < diagram->signal_count; i++) {
        const mrac_diagram_signal *own = &diagram->signals[i];
        joined[i] = in_fixed_place(diagram, mrac_eq_lower(&lowering, own->input));
        bool supplied = mrac_diagram_signal_of(diagram, joined[i]);
        outputs[diagram->state_count + i] =
            (mrac_program_output){supplied ? mrac_eq_number(diagram->graph, 0) : joined[i],
                                  own->block == MRAC_NO_BLOCK ? MRAC_RATE_STAGE : own->stage};
    }
    return mrac_program_new(diagram->graph, outputs, diagram->state_count + diagram->signal_count);
}

/* Each block's first values are a stage of their own. */
const mrac_diagram_programs *mrac_diagram_compile(const mrac_diagram *diagram) {
    mrac_graph *graph = diagram->graph;
    mrac_diagram_programs *self = MRAC_KEEP(graph->scope, mrac_diagram_programs, diagram);
    mrac_lowering apart = mrac_lowering_new(graph, NULL, NULL);
    self->joined = mrac_eq_list(graph, diagram->signal_count);
    graph->keeps_form = false;
    self->flow = compile_flow(diagram, self->joined);
    self->first_values = mrac_program_new(
        graph, state_outputs(diagram, &apart, offsetof(mrac_equations_state, first), MRAC_NO_BLOCK),
        diagram->state_count);
    self->updates = mrac_program_new(
        graph, state_outputs(diagram, &apart, offsetof(mrac_equations_state, update), 0),
        diagram->state_count);
    if (diagram->probed) {
        mrac_value value =
            self->joined[mrac_diagram_signal_named(diagram, diagram->probed) - diagram->signals];
        self->probe = mrac_program_new(graph, &(mrac_program_output){value}, 1);
    }
    graph->keeps_form = true;
    return self;
}

bool mrac_diagram_needs(const mrac_diagram_programs *programs, const char *name) {
    const mrac_diagram_signal *signal = mrac_diagram_signal_named(programs->diagram, name);
    if (!signal)
        return false;
    mrac_value input = signal->input;
    return mrac_program_input(programs->flow, input) != MRAC_NO_STEP ||
           mrac_program_input(programs->first_values, input) != MRAC_NO_STEP ||
           mrac_program_input(programs->updates, input) != MRAC_NO_STEP;
}
