/* Progress on standard error: one redrawn line on a terminal, and occasional lines in a log. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <mrac/study.h>

typedef struct {
    const mrac_study *study;
    bool quiet, terminal, drawn;
    size_t resumed;                 /* runs that were in the file at the start */
    size_t counts[MRAC_FAILED + 1]; /* runs since then, by status */
    double start, due;              /* seconds */
    mrac_record last;
} cli_progress;

cli_progress cli_progress_new(bool quiet);

/* For mrac_output's `preparing`. */
void cli_progress_prepare(void *context, const char *step, size_t done, size_t all);

/* Ends the set-up, and starts the clock of the runs. */
void cli_progress_start(cli_progress *progress, const mrac_study *study);

/* For mrac_study_watch. */
void cli_progress_note(void *context, const mrac_task *task, const mrac_record *record);

/* Takes the redrawn line away. */
void cli_progress_clear(cli_progress *progress);

#endif
