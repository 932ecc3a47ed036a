#include "progress.h"

#include "cli.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The first few causes of failure are enough to act on; the summary counts the rest. */
enum { CAUSES_SHOWN = 3, LINE_SIZE = 200 };

/* Seconds between lines. A terminal's line should look live, and a log should stay short. */
#define TERMINAL_PAUSE 0.1
#define SHORTEST_LOG_PAUSE 2
#define LONGEST_LOG_PAUSE 600

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A log's lines thin out as the study goes on. */
static double pause_after(const cli_progress *progress, double elapsed) {
    return progress->terminal ? TERMINAL_PAUSE
                              : fmin(LONGEST_LOG_PAUSE, fmax(SHORTEST_LOG_PAUSE, elapsed / 2));
}

cli_progress cli_progress_new(bool quiet) {
    cli_progress progress = {NULL, quiet, isatty(STDERR_FILENO), .start = now()};
    progress.due = pause_after(&progress, 0);
    return progress;
}

void cli_progress_start(cli_progress *progress, const mrac_study *study) {
    *progress = cli_progress_new(progress->quiet);
    progress->study = study;
    progress->resumed = mrac_study_finished(study);
}

void cli_progress_clear(cli_progress *progress) {
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}

static void show(cli_progress *progress, double elapsed, const char *line) {
    fprintf(stderr, progress->terminal ? "\r%s\033[K" : "%s\n", line);
    progress->drawn = progress->terminal;
    progress->due = elapsed + pause_after(progress, elapsed);
}

void cli_progress_prepare(void *context, const char *step, size_t done, size_t all) {
    cli_progress *progress = context;
    double elapsed = now() - progress->start;
    if (progress->quiet || elapsed < progress->due)
        return;
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%s: %zu/%zu %s",
             strcmp(step, "trials") ? "Setting up" : "Searching", done, all, step);
    show(progress, elapsed, line);
}

static void draw(cli_progress *progress, double elapsed) {
    size_t done = mrac_study_finished(progress->study), all = mrac_study_size(progress->study);
    size_t left = (size_t)ceil(elapsed * (double)(all - done) / (double)(done - progress->resumed));
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%zu/%zu runs, %zu diverged, %zu failed, %zu:%02zu:%02zu left",
             done, all, progress->counts[MRAC_DIVERGED], progress->counts[MRAC_FAILED], left / 3600,
             left / 60 % 60, left % 60);
    show(progress, elapsed, line);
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
