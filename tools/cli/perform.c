/* Carries out a plan, and says how to go on if it stops early. */
#include "progress.h"
#include "study.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { MAX_THREADS = 4096 };

static bool is_single_run(const cli_call *call) {
    return strcmp(call->command->name, "run") == 0;
}

static size_t thread_count(const cli_call *call) {
    cpu_set_t allowed;
    long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                    : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t threads = cli_integer(call, &cli_option_jobs, (uint64_t)cpus);
    if (threads < 1 || threads > MAX_THREADS)
        cli_fail(MRAC_BAD_INPUT, "--jobs: expected 1 to %d threads", MAX_THREADS);
    return threads;
}

/* The same words without --force. What is added goes right after the command's name. */
static const char *resume_command(const cli_call *call, const char *path) {
    mrac_texts words = {0, cli_allocate(call->words.count + 3, sizeof(const char *))};
    for (size_t i = 0; i < call->words.count; i++) {
        if (strcmp(call->words.items[i], "--force") != 0)
            words.items[words.count++] = call->words.items[i];
        if (i == 1 && !cli_flag(call, &cli_option_resume))
            words.items[words.count++] = "--resume";
        if (i == 1 && !cli_flag(call, &cli_option_output)) {
            words.items[words.count++] = "-o";
            words.items[words.count++] = path;
        }
    }
    return cli_quote_all(words);
}

static _Noreturn void stop_early(const cli_call *call, const mrac_study *study,
                                 const mrac_error *error) {
    const char *path = mrac_study_path(study);
    if (is_single_run(call)) {
        if (mrac_study_finished(study) == 0)
            unlink(path);
        cli_fail(error->code, "%s", error->message);
    }
    cli_fail(error->code, "%s\n%zu of %zu runs are safe in %s. To do the rest:\n  %s",
             error->message, mrac_study_finished(study), mrac_study_size(study), path,
             resume_command(call, path));
}

static void free_study(void *study) {
    mrac_study_free(study);
}

/* `plan` is changed to report to `progress`, and both must outlive the work on the study. */
static mrac_study *set_up(mrac_plan *plan, cli_progress *progress) {
    plan->output.preparing = cli_progress_prepare;
    plan->output.context = progress;
    mrac_error error;
    mrac_study *study = mrac_study_new(plan, &error);
    cli_progress_clear(progress);
    cli_progress_start(progress, cli_own(study, free_study, &error));
    return study;
}

cli_outcome cli_perform(const cli_call *call, const mrac_plan *plan) {
    size_t threads = thread_count(call);
    if (!is_single_run(call))
        cli_check_launch(call);
    cli_defer_signals(true);
    cli_progress progress = cli_progress_new(cli_flag(call, &cli_option_quiet));
    mrac_plan watched = *plan;
    mrac_study *study = set_up(&watched, &progress);
    if (progress.resumed && !progress.quiet)
        cli_message("Resuming %s: %zu of %zu runs are done.", mrac_study_path(study),
                    progress.resumed, mrac_study_size(study));
    mrac_study_watch(study, cli_progress_note, &progress);
    mrac_error error;
    cli_spread(plan, study, threads, &error);
    cli_progress_clear(&progress);
    if (error.code)
        stop_early(call, study, &error);
    cli_check(mrac_study_sync(study, &error), &error);
    cli_defer_signals(false);
    return (cli_outcome){mrac_study_path(study), progress.counts[MRAC_FAILED] > 0, progress.last};
}
