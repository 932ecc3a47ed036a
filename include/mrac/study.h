/* A study runs every case of a plan with every seed, into one results file. */
#ifndef MRAC_STUDY_H
#define MRAC_STUDY_H

#include <mrac/results.h>

/* first, first + stride, ...: `count` seeds in all. */
typedef struct {
    uint64_t first, count, stride;
} mrac_seeds;

typedef struct {
    const mrac_scenario *scenario;
    const mrac_catalog *catalog; /* the scenario's */
    mrac_model *(*model_new)(const mrac_scenario *, mrac_save, mrac_error *);
    mrac_save save;
    mrac_seeds seeds; /* none stands for the scenario's own `seed` */
    /* Each is "KEY=V1,V2,...". The cases are their product, and the last sweep varies fastest. */
    mrac_texts sweeps;
    /* NULL, or "all" or "A,B,..." to compare those activations and the two baselines. */
    const char *activations;
    mrac_origin origin;
    mrac_output output;
} mrac_plan;

typedef struct mrac_study mrac_study;

/* Checks every case and every draw, and only then creates or reopens the file, which it holds
 * against other writers. An old file is replaced only once a run is stored. The plan must outlive
 * the study. */
MRAC_API mrac_study *mrac_study_new(const mrac_plan *plan, mrac_error *error);
MRAC_API void mrac_study_free(mrac_study *study);

MRAC_API const char *mrac_study_path(const mrac_study *study);

/* The runs of the whole study, those that are stored, and those that are also marked on the disk.
 * Runs are marked every two seconds, and readers take a run for pending until it is. */
MRAC_API size_t mrac_study_size(const mrac_study *study);
MRAC_API size_t mrac_study_finished(const mrac_study *study);
MRAC_API size_t mrac_study_saved(const mrac_study *study);

/* One run. */
typedef struct {
    size_t case_index, row;
    uint64_t seed;
    const char *label;
    const mrac_model *model;
} mrac_task;

/* Has stored(context, task, record) called after each run is in the file, one call at a time. */
MRAC_API void mrac_study_watch(mrac_study *study,
                               void (*stored)(void *, const mrac_task *, const mrac_record *),
                               void *context);

/* Does the pending runs on `threads` threads, the caller's included, and then syncs. */
MRAC_API mrac_code mrac_study_run(mrac_study *study, size_t threads, mrac_error *error);

/* For those who do the runs elsewhere: `next` hands out each pending run once, and returns false
 * at the end or on cancellation. Any thread may call these two. */
MRAC_API bool mrac_study_next(mrac_study *study, mrac_task *task);
MRAC_API mrac_code mrac_study_store(mrac_study *study, const mrac_task *task,
                                    const mrac_record *record, mrac_error *error);

/* Waits until every stored run is marked on the disk. Any thread may call it. */
MRAC_API mrac_code mrac_study_sync(mrac_study *study, mrac_error *error);

#endif
