/* A program computes a list of values. It is read-only, so threads may share it, each with its own
 * workspace (workspace.h) or box (box.h). It lives in its graph's scope. */
#ifndef MRAC_EQUATIONS_PROGRAM_H
#define MRAC_EQUATIONS_PROGRAM_H

#include "equations/switches.h"

/* Stages count from 0. Each may use what the stages before it computed, so they are run in order,
 * and an input is needed only by the first stage that depends on it. */
typedef struct {
    mrac_value value;
    size_t stage;
} mrac_program_output;

#define MRAC_NO_STEP SIZE_MAX

/* One node of the graph, in its place in the program. */
typedef struct {
    mrac_value node;
    const size_t *operands; /* their steps */
    size_t phase;           /* 0 if it is computed once a run; otherwise 1 + its stage */
    size_t offset; /* of its entries among the registers; MRAC_NO_STEP if they lie elsewhere */
    size_t switch_index; /* of a corner; or MRAC_NO_STEP */
    bool flipped;        /* the corner's argument is the negative of its switch's */
    size_t consumers;    /* steps, outputs and switches that read it */
} mrac_program_step;

typedef struct {
    size_t step_count;
    mrac_program_step *steps; /* operands first */
    size_t output_count;
    size_t *output_steps;
    size_t input_count;
    size_t *input_steps; /* by the input's detail.first; MRAC_NO_STEP for one that is not used */
    size_t stages;
    size_t switch_count; /* those that can change within a run */
    mrac_switch *switches;
    bool unlisted_corners; /* it also has corners with no switch: in a long array or a C function */
    bool localised;        /* it has a function that resolution.h knows of */
    size_t registers, most_operands;
    struct mrac_instruction *instructions;
    size_t *phase_starts; /* [stages + 1] indices of instructions */
} mrac_program;

mrac_program *mrac_program_new(mrac_graph *graph, const mrac_program_output *outputs, size_t count);

/* The step of an input, or MRAC_NO_STEP if the program does not use it. */
static inline size_t mrac_program_input(const mrac_program *program, mrac_value input) {
    bool known = input->operation == MRAC_OP_INPUT && input->detail.first < program->input_count;
    return known ? program->input_steps[input->detail.first] : MRAC_NO_STEP;
}

#endif
