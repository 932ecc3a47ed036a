#include "progress.h"

#include "cli.h"
#include <inttypes.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

enum { CAUSES_SHOWN = 3 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A log's lines thin out as the study goes on, down to one in ten minutes. */
static double pause_after(const cli_progress *progress, double elapsed) {
    return progress->terminal ? 0.1 : fmin(600, fmax(2, elapsed / 2));
}

cli_progress cli_progress_start(const mrac_study *study, bool quiet) {
    cli_progress progress = {study, quiet, isatty(STDERR_FILENO), .start = now()};
    progress.resumed = mrac_study_finished(study);
    progress.due = pause_after(&progress, 0);
    return progress;
}

void cli_progress_clear(cli_progress *progress) {
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

static void draw(cli_progress *progress, double elapsed) {
    size_t done = mrac_study_finished(progress->study), all = mrac_study_size(progress->study);
    size_t left = (size_t)ceil(elapsed * (double)(all - done) / (double)(done - progress->resumed));
    fprintf(stderr, "%s%zu/%zu runs, %zu diverged, %zu failed, %zu:%02zu:%02zu left%s",
            progress->terminal ? "\r" : "", done, all, progress->counts[MRAC_DIVERGED],
            progress->counts[MRAC_FAILED], left / 3600, left / 60 % 60, left % 60,
            progress->terminal ? "\033[K" : "\n");
    progress->drawn = progress->terminal;
    progress->due = elapsed + pause_after(progress, elapsed);
}

void cli_progress_note(void *context, const mrac_task *task, const mrac_record *record) {
    cli_progress *progress = context;
    progress->last = *record;
    progress->last.count = 0;
    size_t count = ++progress->counts[record->status];
    if (record->status == MRAC_FAILED && count <= CAUSES_SHOWN) {
        cli_progress_clear(progress);
        cli_message("%s: seed %" PRIu64 " failed: %s", task->label, task->seed, record->cause);
    }
    double elapsed = now() - progress->start;
    bool last = mrac_study_finished(progress->study) == mrac_study_size(progress->study);
    if (!progress->quiet && !last && elapsed >= progress->due)
        draw(progress, elapsed);
}
