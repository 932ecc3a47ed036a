/* Threads that each take the next pending run, and hold one runner at a time. */
#include "study/study.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    mrac_study *study;
    atomic_bool stopped;
    mrac_error error; /* that of the thread that stopped the pool */
} pool;

static bool cancelled(void *context) {
    pool *shared = context;
    return shared->stopped || mrac_output_cancelled(shared->study->file);
}

static void *work(void *context) {
    pool *shared = context;
    mrac_error error = {MRAC_OK};
    mrac_runner *runner = NULL;
    const mrac_model *model = NULL;
    mrac_task task;
    while (!error.code && !shared->stopped && mrac_study_next(shared->study, &task)) {
        if (task.model != model) {
            mrac_runner_free(runner);
            runner = mrac_runner_new(model = task.model, &error);
            if (!runner)
                break;
            mrac_runner_watch(runner, cancelled, shared);
        }
        const mrac_record *record = mrac_run(runner, task.seed, &error);
        if (record)
            mrac_study_store(shared->study, &task, record, &error);
    }
    mrac_runner_free(runner);
    if (error.code && !atomic_exchange(&shared->stopped, true))
        shared->error = error;
    return NULL;
}

/* If the system grants fewer threads than asked for, those do all the runs. */
mrac_code mrac_study_run(mrac_study *study, size_t threads, mrac_error *error) {
    pool shared = {.study = study};
    size_t pending = mrac_study_size(study) - study->finished, started = 0;
    threads = threads < pending ? threads : pending;
    pthread_t *helpers = calloc(threads + 1, sizeof *helpers);
    while (helpers && started + 1 < threads &&
           pthread_create(&helpers[started], NULL, work, &shared) == 0)
        started++;
    work(&shared);
    while (started)
        pthread_join(helpers[--started], NULL);
    free(helpers);
    if (mrac_study_sync(study, error) == MRAC_OK)
        *error = shared.error;
    if (!error->code && study->finished < mrac_study_size(study))
        mrac_set_error(error, MRAC_INTERRUPTED, "interrupted");
    return error->code;
}
