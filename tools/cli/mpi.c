/* mrac-mpi: rank 0 carries out the command and writes the file, and hands one run at a time to
 * each other rank. Scenarios travel in messages, so those ranks read no file but plug-ins. */
#include "study.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { LEADER = 0, TAG = 0 };

typedef struct {
    bool stop;
    uint64_t seed;
    mrac_save save;
    bool margins;        /* the model is mrac_margin_new's */
    double delay_margin; /* as in mrac_task */
    int yaml_size; /* if not 0, a scenario of so many bytes follows, and replaces the last one */
    char digest[128];
} order;

/* Unless it holds an error, the values of each array follow. */
typedef struct {
    mrac_error error;
    mrac_record record;
} reply;

static int rank, ranks;

static void send_bytes(const void *data, size_t size, int to) {
    MPI_Send(data, (int)size, MPI_BYTE, to, TAG, MPI_COMM_WORLD);
}

/* Returns the sender. */
static int receive_bytes(void *data, size_t size, int from) {
    MPI_Status status;
    MPI_Recv(data, (int)size, MPI_BYTE, from, TAG, MPI_COMM_WORLD, &status);
    return status.MPI_SOURCE;
}

/* An exit in mid-study would leave the other ranks waiting. */
static void *need(void *memory) {
    if (!memory) {
        fputs("mrac: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, MRAC_FAILURE);
        abort();
    }
    return memory;
}

/* ---- The other ranks ---- */

typedef struct {
    mrac_catalog *catalog;
    mrac_model *model;
    mrac_runner *runner;
} worker;

static mrac_catalog *load_plugins(int argc, char **argv, const char *digest, mrac_error *error) {
    mrac_texts paths = cli_values(cli_parse(argc, argv), &cli_option_plugin);
    mrac_catalog *catalog = need(mrac_catalog_new(error));
    for (size_t i = 0; i < paths.count && !error->code; i++)
        mrac_catalog_load(catalog, paths.items[i], error);
    if (!error->code && strcmp(mrac_catalog_digest(catalog), digest) != 0)
        *error = (mrac_error){MRAC_BAD_INPUT, "the plug-ins differ from node to node"};
    return catalog;
}

static void drop_case(worker *self) {
    mrac_runner_free(self->runner);
    mrac_model_free(self->model);
    *self = (worker){self->catalog};
}

static mrac_model *new_model(const mrac_scenario *scenario, const order *asked, mrac_error *error) {
    if (asked->delay_margin > 0)
        return mrac_delay_test_new(scenario, asked->save, asked->delay_margin, error);
    return (asked->margins ? mrac_margin_new : mrac_model_new)(scenario, asked->save, error);
}

static void take_case(worker *self, const order *asked, mrac_error *error) {
    size_t size = (size_t)asked->yaml_size;
    char *yaml = need(malloc(size));
    receive_bytes(yaml, size, LEADER);
    drop_case(self);
    mrac_scenario *scenario =
        error->code ? NULL : mrac_scenario_parse(yaml, size, "scenario", self->catalog, error);
    self->model = scenario ? new_model(scenario, asked, error) : NULL;
    self->runner = self->model ? mrac_runner_new(self->model, error) : NULL;
    if (self->runner)
        mrac_runner_watch(self->runner, cli_cancelled, NULL);
    mrac_scenario_free(scenario);
    free(yaml);
}

static void answer(const mrac_record *record, reply *said) {
    if (record)
        said->record = *record;
    send_bytes(said, sizeof *said, LEADER);
    for (size_t i = 0; record && i < record->count; i++)
        MPI_Send(record->arrays[i].values, (int)mrac_array_size(&record->arrays[i]), MPI_DOUBLE,
                 LEADER, TAG, MPI_COMM_WORLD);
}

static void serve(int argc, char **argv) {
    worker self = {0};
    order asked;
    cli_defer_signals(NULL, NULL);
    while (receive_bytes(&asked, sizeof asked, LEADER), !asked.stop) {
        reply said = {0};
        if (!self.catalog)
            self.catalog = load_plugins(argc, argv, asked.digest, &said.error);
        if (asked.yaml_size)
            take_case(&self, &asked, &said.error);
        answer(self.runner ? mrac_run(self.runner, asked.seed, &said.error) : NULL, &said);
    }
    drop_case(&self);
    mrac_catalog_free(self.catalog);
}

/* ---- Rank 0 ---- */

/* `task` holds the rank's last task, and receives its next. Returns false if there is none. */
static bool assign(const mrac_plan *plan, mrac_study *study, mrac_task *task, int to) {
    const mrac_model *last = task->model;
    if (!mrac_study_next(study, task))
        return false;
    const char *yaml = mrac_model_describe(task->model)->yaml;
    order asked = {.seed = task->seed,
                   .save = plan->save,
                   .margins = plan->model_new == mrac_margin_new,
                   .delay_margin = task->delay_margin};
    asked.yaml_size = task->model == last ? 0 : (int)strlen(yaml);
    snprintf(asked.digest, sizeof asked.digest, "%s", mrac_catalog_digest(plan->catalog));
    send_bytes(&asked, sizeof asked, to);
    if (asked.yaml_size)
        send_bytes(yaml, strlen(yaml), to);
    return true;
}

static void collect(mrac_study *study, const mrac_task *task, reply *said, int from) {
    const mrac_record *layout = &mrac_model_describe(task->model)->layout;
    mrac_array *arrays = need(calloc(layout->count, sizeof *arrays));
    for (size_t i = 0; i < layout->count; i++) {
        size_t size = mrac_array_size(&layout->arrays[i]);
        arrays[i] = layout->arrays[i];
        arrays[i].values = need(size <= INT_MAX ? malloc(size * sizeof(double)) : NULL);
        MPI_Recv(arrays[i].values, (int)size, MPI_DOUBLE, from, TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    }
    said->record.arrays = arrays;
    mrac_study_store(study, task, &said->record, &said->error);
    for (size_t i = 0; i < layout->count; i++)
        free(arrays[i].values);
    free(arrays);
}

/* After an error, the runs under way are still collected. */
static void lead(const mrac_plan *plan, mrac_study *study, mrac_error *error) {
    mrac_task *tasks = cli_allocate((size_t)ranks, sizeof *tasks);
    int busy = 0;
    for (int to = 1; to < ranks; to++)
        busy += assign(plan, study, &tasks[to], to);
    while (busy > 0) {
        reply said;
        int from = receive_bytes(&said, sizeof said, MPI_ANY_SOURCE);
        if (!said.error.code)
            collect(study, &tasks[from], &said, from);
        if (!error->code)
            *error = said.error;
        busy -= error->code || !assign(plan, study, &tasks[from], from);
    }
}

/* A lone rank, or a kind of model that the others cannot build, uses rank 0's threads. */
mrac_code cli_spread(const mrac_plan *plan, mrac_study *study, size_t threads, mrac_error *error) {
    if (ranks == 1 || (plan->model_new != mrac_model_new && plan->model_new != mrac_margin_new))
        return mrac_study_run(study, threads, error);
    error->code = MRAC_OK;
    lead(plan, study, error);
    if (!error->code && mrac_study_finished(study) < mrac_study_size(study))
        *error = (mrac_error){MRAC_INTERRUPTED, "interrupted"};
    return error->code;
}

void cli_check_launch(const cli_call *call) {
    if (ranks > 1 && cli_integer(call, &cli_option_jobs, 1) > 1)
        cli_fail(MRAC_BAD_INPUT, "--jobs: under MPI each rank does one run at a time; start one "
                                 "rank for each core instead");
}

void cli_end_launch(void) {
    for (int to = 1; rank == LEADER && to < ranks; to++)
        send_bytes(&(order){.stop = true}, sizeof(order), to);
    if (ranks > 0)
        MPI_Finalize();
    ranks = 0;
}

static void finish(void *unused) {
    (void)unused;
    cli_end_launch();
}

/* A child of a rank cannot start MPI again. */
const char *cli_plain_executable(const char *own) {
    return cli_format("%.*s/mrac", (int)(strrchr(own, '/') - own), own);
}

void cli_launch(int argc, char **argv) {
    int granted;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    cli_own(&rank, finish, NULL);
    if (rank != LEADER) {
        serve(argc, argv);
        cli_exit(0);
    }
}
