/* The threads of a study. Loops share a fixed number of them, also when they are nested: a search
 * is a loop over cases, trials and seeds, and any one of the three may be too short to fill the
 * machine. */
#pragma once

#include "base/model.h"
#include "results/output_file.h"

typedef struct mrac_team mrac_team;

/* What lasts from one task of a loop to the next on the same thread. */
typedef struct {
    mrac_scope *scope;
    void *context;
    mrac_scope *holder; /* of the runner */
    mrac_runner *runner;
} mrac_worker;

/* `threads` counts the caller's. Progress and cancellation go through `file`. */
mrac_team *mrac_team_new(mrac_scope *scope, size_t threads, const mrac_output_file *file);

/* Calls task(worker, index) for each index below `count`, on this thread and on others that are
 * idle. While a task waits for runs to go abreast with its own, its thread starts further workers.
 * A failure stops the whole team, which interrupts the workers, and passes on to `scope`. */
void mrac_team_share(mrac_scope *scope, mrac_team *team, size_t count,
                     void (*task)(mrac_worker *, size_t), void *context);

/* A worker keeps one runner, until it is asked for that of another model. */
mrac_runner *mrac_worker_runner(mrac_worker *worker, const mrac_model *model);

/* Adds to the trials that are planned, and to those that are done. Any thread may call it. */
void mrac_team_count_trials(mrac_team *team, size_t planned, size_t done);
