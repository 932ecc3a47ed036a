/* A study: its cases and seeds, its file, and the order of its runs. */

#include "analysis/steps.h"
#include "results/writer.h"
#include "study/search.h"
#include <inttypes.h>
#include <pthread.h>

/* Every model stays in memory, with its scenario's text and its constants. */
#define MAX_MODEL_BYTES 2e9

/* Runs go through the seeds in this many passes over the cases, so that an unfinished study has
 * the same seeds in every case, while a thread still keeps its runner for many runs. */
enum { PASSES = 16, LEAST_SEEDS_PER_PASS = 32 };

/* The file also keeps two fields of each record, after the model's arrays. */
static const mrac_array record_fields[] = {{"guarantee"}, {"clear_radius"}};

struct mrac_study {
    mrac_scope scope;
    mrac_contents contents;
    const mrac_model **models; /* [cases] */
    const mrac_plan *plan;
    mrac_output_file *file;
    mrac_writer *writer;
    mrac_checkpoint *checkpoint;
    void (*stored)(void *, const mrac_task *, const mrac_record *);
    void *context;
    pthread_mutex_t lock; /* guards `cursor` and calls of `stored` */
    size_t cursor;        /* the next position in the order of runs */
    _Atomic size_t finished;
};

static void build_case(mrac_study *study, const mrac_plan *plan, size_t index) {
    mrac_scope *scope = &study->scope;
    mrac_case *item = &study->contents.cases[index];
    const mrac_model *model = study->models[index] = mrac_checked_case_model(scope, plan, item);
    mrac_record added = item->info.constants;
    item->info = model->info;
    item->info.layout =
        mrac_record_joined(scope, &model->info.layout, record_fields, MRAC_LENGTH(record_fields));
    item->info.constants =
        mrac_record_joined(scope, &model->info.constants, added.arrays, added.count);
    item->units = mrac_units_list(scope, model->scope.root);
    item->outputs = mrac_section_keys(scope, model->scope.root, "outputs");
    item->label = *item->label ? item->label : item->info.name;
    double delay = mrac_case_delay(plan, item);
    item->delay_margin = delay > 0 ? mrac_exact_text(scope, delay) : "";
    /* A ranking depends on `allow`, and so the file keeps it. A batch's summary does not. */
    bool chooses = *item->contender || plan->search.goal == MRAC_TUNE;
    item->allow = chooses && plan->allow > 0 ? mrac_exact_text(scope, plan->allow) : "";
    double bytes = mrac_case_bytes(&item->info, 0) + model->constant_bytes;
    if (bytes * (double)study->contents.case_count > MAX_MODEL_BYTES)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "%zu cases with %.3g MB of tables, constants and sample times each pass the "
                  "limit of %g GB; divide the study into smaller ones",
                  study->contents.case_count, bytes / 1e6, MAX_MODEL_BYTES / 1e9);
}

/* Building thousands of models takes seconds, and a study far too large should be refused at once.
 * So they are built in a scattered order, and once a sample is built, each remaining case is taken
 * to be at least as large as the smallest so far. */
static void build_cases(mrac_study *study, const mrac_plan *plan) {
    const uint64_t prime = 2654435761; /* above any count, so its multiples visit every case */
    const size_t sample = 64;          /* built in well under a second */
    const size_t count = study->contents.case_count;
    study->models = MRAC_NEW(&study->scope, const mrac_model *, count);
    double total = 0, least = INFINITY;
    for (size_t built = 1; built <= count; built++) {
        size_t index = (built - 1) * prime % count;
        mrac_output_advance(&study->scope, study->file, "cases designed", built - 1, count);
        build_case(study, plan, index);
        double bytes =
            mrac_case_bytes(&study->contents.cases[index].info, (double)study->contents.seed_count);
        total += bytes;
        least = fmin(least, bytes);
        mrac_output_check_room(&study->scope, study->file,
                               total + (built < sample ? 0 : least * (double)(count - built)));
    }
}

static void list_seeds(mrac_study *study, const mrac_plan *plan) {
    mrac_scope *scope = &study->scope;
    mrac_contents *contents = &study->contents;
    uint64_t first = plan->seeds.count ? plan->seeds.first : contents->cases[0].info.seed;
    contents->seeds = MRAC_NEW(scope, uint64_t, contents->seed_count);
    for (size_t row = 0; row < contents->seed_count; row++) {
        contents->seeds[row] = first + row * plan->seeds.stride;
        mrac_output_advance(scope, study->file, "seeds checked", row, contents->seed_count);
        for (size_t i = 0; i < contents->case_count; i++)
            mrac_case_check_seed(scope, &contents->cases[i], study->models[i],
                                 contents->seeds[row]);
    }
}

/* A new study appears at once, so that it can be watched. A lone run, or a study that replaces an
 * old file, stays a draft until it has a run to show. */
static void start_writing(mrac_study *study) {
    mrac_scope *scope = &study->scope;
    study->writer = mrac_writer_new(scope, study->file, &study->contents);
    if (study->file->draft && !study->file->replaces && mrac_study_size(study) > 1)
        mrac_output_publish(scope, study->file);
    study->checkpoint = mrac_checkpoint_new(scope, study->writer);
    study->finished = mrac_checkpoint_saved(study->checkpoint);
}

static void start_study(mrac_study *study, const mrac_plan *plan) {
    mrac_scope *scope = &study->scope;
    const mrac_seeds *seeds = &plan->seeds;
    if (seeds->count > 1 &&
        (!seeds->stride || seeds->count - 1 > (UINT64_MAX - seeds->first) / seeds->stride))
        mrac_fail(scope, MRAC_BAD_INPUT, "the seeds must be distinct and below 2^64");
    if (!!plan->activations + !!plan->laws + plan->contenders > 1)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "compare either activations, laws or contenders; to cross two, use --against, as "
                  "in --against features.network.activation=tanh,relu");
    mrac_check_allowed_share(scope, plan);
    scope->root = plan->scenario->root;
    study->plan = plan;
    study->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    study->contents = (mrac_contents){plan->origin, mrac_version(), mrac_save_names[plan->save],
                                      mrac_catalog_digest(plan->catalog)};
    study->contents.seed_count = seeds->count ? seeds->count : 1;
    mrac_seeds all = plan->search.seeds;
    if (seeds->count && seeds->count < all.count && all.stride == 1)
        mrac_append_text(
            scope, &study->contents.sharded,
            mrac_format(scope, "%" PRIu64 ":%" PRIu64, all.first, all.first + all.count));
    study->contents.cases = mrac_cases_list(scope, plan, &study->contents.case_count);
    mrac_output_protect(scope, &plan->output, plan->origin.plugins);
    study->file = mrac_output_claim(scope, &plan->output);
    if (plan->search.goal != MRAC_NO_SEARCH)
        mrac_run_searches(scope, plan, study->file, &study->contents);
    build_cases(study, plan);
    list_seeds(study, plan);
    start_writing(study);
}

mrac_study *mrac_study_new(const mrac_plan *plan, mrac_error *error) {
    mrac_study *study = calloc(1, sizeof *study);
    return MRAC_CONSTRUCT(study, error, start_study(study, plan));
}

void mrac_study_free(mrac_study *study) {
    mrac_object_free(study);
}

const char *mrac_study_path(const mrac_study *study) {
    return study->file->output.path;
}

size_t mrac_study_size(const mrac_study *study) {
    return study->contents.case_count * study->contents.seed_count;
}

size_t mrac_study_finished(const mrac_study *study) {
    return study->finished;
}

size_t mrac_study_saved(const mrac_study *study) {
    return mrac_checkpoint_saved(study->checkpoint);
}

void mrac_study_watch(mrac_study *study,
                      void (*stored)(void *, const mrac_task *, const mrac_record *),
                      void *context) {
    study->stored = stored;
    study->context = context;
}

static mrac_task task_at(const mrac_study *study, size_t position) {
    const mrac_contents *contents = &study->contents;
    size_t seeds = contents->seed_count, cases = contents->case_count;
    size_t pass = seeds / PASSES > LEAST_SEEDS_PER_PASS ? seeds / PASSES : LEAST_SEEDS_PER_PASS;
    size_t first = position / (pass * cases) * pass, within = position - first * cases;
    size_t rows = seeds - first < pass ? seeds - first : pass;
    size_t index = within / rows, row = first + within % rows;
    const mrac_case *item = &contents->cases[index];
    double delay = mrac_case_delay(study->plan, item);
    return (mrac_task){index, row, contents->seeds[row], item->label, study->models[index], delay};
}

bool mrac_study_next(mrac_study *study, mrac_task *task) {
    bool found = false;
    pthread_mutex_lock(&study->lock);
    while (!found && study->cursor < mrac_study_size(study)) {
        *task = task_at(study, study->cursor++);
        size_t index = task->case_index * study->contents.seed_count + task->row;
        found = study->writer->status[index] == MRAC_PENDING;
    }
    pthread_mutex_unlock(&study->lock);
    return found && !mrac_output_cancelled(study->file);
}

static void write_run(mrac_scope *scope, const mrac_study *study, const mrac_task *task,
                      const mrac_record *record) {
    size_t index = task->case_index, row = task->row;
    const double fields[] = {record->guarantee, record->clear_radius};
    for (size_t i = 0; i < record->count; i++)
        mrac_writer_put(scope, study->writer, index, i, row, record->arrays[i].values);
    for (size_t i = 0; i < MRAC_LENGTH(fields); i++)
        mrac_writer_put(scope, study->writer, index, record->count + i, row, &fields[i]);
    mrac_checkpoint_add(scope, study->checkpoint, index, row, (uint8_t)record->status);
}

mrac_code mrac_study_store(mrac_study *study, const mrac_task *task, const mrac_record *record,
                           mrac_error *error) {
    if (MRAC_TRY_APART(scope, error, write_run(scope, study, task, record)) != MRAC_OK)
        return error->code;
    pthread_mutex_lock(&study->lock);
    study->finished++;
    if (study->stored)
        study->stored(study->context, task, record);
    pthread_mutex_unlock(&study->lock);
    return MRAC_OK;
}

static void run_next(mrac_worker *worker, size_t turn) {
    (void)turn;
    mrac_task task;
    if (!mrac_study_next(worker->context, &task))
        return;
    mrac_runner *runner = mrac_worker_runner(worker, task.model);
    const mrac_record *record = mrac_inner_run(worker->scope, runner, task.seed);
    if (mrac_study_store(worker->context, &task, record, worker->scope->error))
        mrac_rethrow(worker->scope);
}

/* A cancellation that comes after the last run has interrupted nothing. */
mrac_code mrac_study_run(mrac_study *study, size_t threads, mrac_error *error) {
    mrac_error of_runs;
    size_t pending = mrac_study_size(study) - study->finished;
    mrac_code code =
        MRAC_TRY_APART(scope, &of_runs,
                       mrac_team_share(scope, mrac_team_new(scope, threads, study->file), pending,
                                       run_next, study));
    if (mrac_study_sync(study, error) != MRAC_OK || study->finished == mrac_study_size(study))
        return error->code;
    if (code == MRAC_OK)
        return mrac_set_error(error, MRAC_INTERRUPTED, "interrupted");
    *error = of_runs;
    return code;
}

mrac_code mrac_study_sync(mrac_study *study, mrac_error *error) {
    return mrac_checkpoint_save(study->checkpoint, error);
}
