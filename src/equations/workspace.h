/* Runs a program. A workspace belongs to one thread, and nothing here allocates or fails once it is
 * made. For each run, set the fixed inputs and call mrac_workspace_start. Then, for each
 * evaluation, set the other inputs, run the stages in order, and read the outputs. */
#pragma once

#include "base/guard_types.h"
#include "equations/program.h"

#include <string.h>

typedef struct {
    const mrac_program *program;
    void *context; /* passed to the caller's C functions */
    /* [switches] the branch that each is held on. NaN, as at the start, lets it follow its
     * argument. A kink always follows it, so that sqrt(abs(x)) * sign(x) stays defined. */
    double *held;
    mrac_contact *contacts; /* [switches] of those that are held */
    double *floors;         /* [floor_count] they start at 0 */
    double *nudges;         /* [nudge_count] */
    bool nudged;            /* the nudges are added to their steps' results */
    /* The first this many stages took no branch when they were last run, so idle.c applies. */
    size_t idle_stages;
    bool branched; /* the present list of instructions has taken one */
    double *registers;
    const double **values;   /* [steps] where the entries of each are */
    const double **operands; /* room for those of one step */
    uint64_t stream;
} mrac_workspace;

/* A program with no fixed inputs and no draws is ready to run without mrac_workspace_start. */
mrac_workspace *mrac_workspace_new(mrac_scope *scope, const mrac_program *program, void *context);

/* The same with nothing computed yet, for mrac_workspace_run_step alone. */
mrac_workspace *mrac_workspace_unstarted(mrac_scope *scope, const mrac_program *program,
                                         void *context);

/* An input that the program does not use is ignored. A long one is not copied, so `values` must
 * stay as they are until the last stage that needs them has run and its outputs have been read. */
static inline void mrac_workspace_set(mrac_workspace *work, mrac_value input,
                                      const double *values) {
    size_t step = mrac_program_input(work->program, input);
    if (step == MRAC_NO_STEP)
        return;
    size_t offset = work->program->steps[step].offset, size = mrac_eq_size(input);
    if (offset == MRAC_NO_STEP) {
        work->values[step] = values;
        return;
    }
    /* For a few numbers, this is faster than the call to memcpy that a plain loop would become. */
    volatile double *registers = work->registers + offset;
    for (size_t i = 0; i < size; i++)
        registers[i] = values[i]; /* NOLINT: the analyzer cannot know the size */
}

/* Draws rand and randn from `stream`, computes what is fixed for the run, and frees the switches.
 */
void mrac_workspace_start(mrac_workspace *work, uint64_t stream);

/* A stage beyond the program's last does nothing. */
void mrac_workspace_run(mrac_workspace *work, size_t stage);

/* Runs every stage, once all inputs are set. */
void mrac_workspace_run_all(mrac_workspace *work);

/* Computes one step that is neither a scalar's arithmetic nor a vector kernel's. */
void mrac_workspace_run_step(const mrac_workspace *work, const mrac_program_step *step);

/* The entries of an output, column by column, until its stage is next run or an input is set. */
static inline const double *mrac_workspace_output(const mrac_workspace *work, size_t index) {
    return work->values[work->program->output_steps[index]];
}

static inline void mrac_workspace_copy(const mrac_workspace *work, size_t index, double *out) {
    size_t step = work->program->output_steps[index];
    memcpy(out, work->values[step], mrac_eq_size(work->program->steps[step].node) * sizeof(double));
}

/* The argument of a switch, as last computed. It may be NaN in a branch that was not taken. */
static inline double mrac_workspace_switch(const mrac_workspace *work, size_t index) {
    const mrac_switch *own = &work->program->switches[index];
    return work->values[own->step][own->entry];
}
