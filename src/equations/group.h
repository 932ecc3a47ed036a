/* Runs one program for a group of runs abreast, so that each instruction is dispatched once for all
 * of them. Each register is a row, with a lane for each run. A run's numbers do not depend on the
 * other runs, on their count or on its lane.
 *
 * The program's graph must be `abreast` and `unwatched`. A table, a linear solve and a C function
 * that is not elementwise are computed for one run at a time. */
#pragma once

#include "equations/workspace.h"

/* A group has 8, 16 or this many lanes. */
enum { MRAC_GROUP_SIZE = 32 };

/* Bit k stands for run k. */
typedef uint32_t mrac_run_set;

#define MRAC_EACH_RUN(k, set)                                                                      \
    for (mrac_run_set left = (set), k; left && (k = (unsigned)__builtin_ctz(left), true);          \
         left &= left - 1)

typedef struct mrac_group_workspace {
    mrac_workspace *one; /* for what is computed for one run at a time */
    size_t lanes;
    double *registers;               /* [registers, lanes] */
    void *contexts[MRAC_GROUP_SIZE]; /* of the C functions */
    /* The runs whose results are wanted, and those of them that take the latest skipped branch. */
    mrac_run_set wanted, branching;
    const struct mrac_instruction *branch_end;
    const struct mrac_group_interpreter *interpreter;
} mrac_group_workspace;

/* group_interpreter.c is compiled once for each instruction set and each number of lanes. */
typedef struct mrac_group_interpreter {
    void (*run)(mrac_group_workspace *self, size_t phase);
    mrac_run_set (*where_positive)(const double *row);
    /* In each pair of rows, in turn, copies those runs' entries from the second to the first. */
    void (*copy)(double *const (*rows)[2], size_t count, mrac_run_set runs);
} mrac_group_interpreter;

/* It has the fewest lanes that hold this many runs. */
mrac_group_workspace *mrac_group_workspace_new(mrac_scope *scope, const mrac_program *program,
                                               size_t runs);

/* The rows [entries, lanes] of an output. Those of an input may be written. */
static inline double *mrac_group_row(const mrac_group_workspace *self, size_t output) {
    const mrac_program *program = self->one->program;
    return self->registers + program->steps[program->output_steps[output]].offset * self->lanes;
}

/* Phase 0 computes what is fixed for a run, and phase s + 1 is stage s. */
static inline void mrac_group_run(mrac_group_workspace *self, size_t phase, mrac_run_set wanted) {
    self->wanted = wanted;
    self->branch_end = NULL;
    if (phase <= self->one->program->stages)
        self->interpreter->run(self, phase);
}

/* The runs in which a scalar output is above 0. NaN is not. */
static inline mrac_run_set mrac_where_positive(const mrac_group_workspace *self, size_t output) {
    return self->interpreter->where_positive(mrac_group_row(self, output));
}
