/* A program computes a list of values. It is read-only, so threads may share it, each with its own
 * workspace (workspace.h) or box (box.h). It lives in its graph's scope. */
#pragma once

#include "equations/switches.h"

/* Stages count from 0. Each may use what the stages before it computed, so they are run in order,
 * and an input is needed only by the first stage that depends on it. */
typedef struct {
    mrac_value value;
    size_t stage;
    mrac_value replaces; /* in a group of runs, an input that it may be written over; or NULL */
} mrac_program_output;

#define MRAC_NO_STEP SIZE_MAX

/* An input up to this size is copied into registers. A longer one is read in place. */
enum { MRAC_LARGEST_COPIED_INPUT = 32 };

/* One node of the graph, in its place in the program. */
typedef struct {
    mrac_value node;
    const size_t *operands; /* their steps */
    size_t phase;           /* 0 if it is computed once a run; otherwise 1 + its stage */
    size_t offset;    /* of its entries among the registers; MRAC_NO_STEP if they lie elsewhere */
    size_t consumers; /* steps, outputs and switches that read it */
    /* Each of these four is MRAC_NO_STEP where it does not apply. */
    size_t argument;     /* the step of a corner's argument */
    size_t switch_index; /* of a corner's first entry. The kinks of an array have no switches */
    size_t nudge;        /* of its first entry (resolution.h) */
    size_t floor;        /* of a norm (unit_vectors.c) */
    mrac_corner_form form;
} mrac_program_step;

/* Where a phase's lists of instructions start. */
typedef struct {
    size_t plain;
    size_t nudged; /* it adds the nudges too */
    size_t idle;   /* see idle.c */
} mrac_phase;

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
    bool calls_c; /* and so it may have corners that are not known */
    size_t nudge_count, floor_count;
    size_t registers, most_operands;
    size_t instruction_count;
    struct mrac_instruction *instructions;
    mrac_phase *phases; /* [stages + 1] */
    size_t all_idle;    /* where the idle list of all stages starts; 0 if there is none */
} mrac_program;

mrac_program *mrac_program_new(mrac_graph *graph, const mrac_program_output *outputs, size_t count);

/* Whether the step is a jump that the solver can hold on one branch. */
static inline bool mrac_is_held(const mrac_program_step *step) {
    return step->switch_index != MRAC_NO_STEP &&
           mrac_operations[step->node->operation].corner == MRAC_JUMP;
}

/* The step of an input, or MRAC_NO_STEP if the program does not use it. */
static inline size_t mrac_program_input(const mrac_program *program, mrac_value input) {
    bool known = input->operation == MRAC_OP_INPUT && input->detail.first < program->input_count;
    return known ? program->input_steps[input->detail.first] : MRAC_NO_STEP;
}
