/* The score of one trial. Its seeds are run as they are and then, only if that can still matter,
 * tested for survival. A loop that oscillates costs a hundred times more than one that does not. */
#include "analysis/statistics.h"
#include "base/random.h"
#include "study/search.h"

typedef struct {
    mrac_search *search;
    const mrac_model *model;
    double *scores, *steps, *variations; /* [seeds] */
    _Atomic size_t *violations;          /* [arrays] the runs that broke each requirement */
    _Atomic size_t failures;             /* the runs that did not end ok, or did not survive */
    size_t first_row;
    _Atomic bool refused; /* some seed's draw was */
} trial_runs;

/* Returns NULL if the draw is refused. */
static const mrac_record *run_row(mrac_worker *worker, size_t row) {
    const trial_runs *runs = worker->context;
    mrac_runner *runner = mrac_worker_runner(worker, runs->model);
    uint64_t seed = runs->search->seeds.first + row * runs->search->seeds.stride;
    const mrac_record *record = mrac_run(runner, seed, worker->scope->error);
    if (!record && worker->scope->error->code != MRAC_BAD_INPUT)
        mrac_rethrow(worker->scope);
    return record;
}

static double share_of(const trial_runs *runs, size_t count) {
    return (double)count / (double)runs->search->seeds.count;
}

static void run_undisturbed(mrac_worker *worker, size_t row) {
    trial_runs *runs = worker->context;
    mrac_scope *scope = worker->scope;
    const mrac_record *record = runs->refused ? NULL : run_row(worker, row);
    if (!record) {
        runs->refused = true;
        return;
    }
    const char *metric = mrac_format(scope, MRAC_METRICS "%s", runs->search->plan->origin.metric);
    double score = mrac_column_value(scope, record, metric);
    runs->scores[row] = record->status == MRAC_DONE && !isnan(score) ? score : INFINITY;
    runs->steps[row] = mrac_column_value(scope, record, "metrics/steps");
    runs->variations[row] = mrac_column_value(scope, record, MRAC_TAIL_VARIATION);
    runs->failures += record->status != MRAC_DONE;
    for (size_t i = 0; i < record->count; i++)
        if (mrac_is_condition(&record->arrays[i]) && record->arrays[i].values[0] != 1)
            runs->violations[i]++;
}

static mrac_score score_undisturbed(mrac_scope *scope, trial_runs *runs) {
    const mrac_score refused = {NAN, NAN, NAN};
    if (!runs->model)
        return refused;
    size_t seeds = runs->search->seeds.count, arrays = runs->model->info.layout.count;
    MRAC_NEW_ARRAYS(scope, seeds, &runs->scores, &runs->steps, &runs->variations);
    runs->violations = MRAC_NEW(scope, _Atomic size_t, arrays);
    mrac_team_share(scope, runs->search->team, seeds, run_undisturbed, runs);
    if (runs->refused)
        return refused;
    mrac_score score = {
        mrac_median(runs->scores, seeds), 0, share_of(runs, runs->failures), {NAN, NAN}};
    for (size_t i = 0; i < arrays; i++)
        score.failing = fmax(score.failing, share_of(runs, runs->violations[i]));
    for (size_t i = 0; i < seeds; i++) {
        score.calm.steps = fmax(score.calm.steps, runs->steps[i]);
        score.calm.variation = fmin(score.calm.variation, runs->variations[i]);
    }
    return score;
}

/* The test stops once too many have failed, and so starts with the seed that failed last. The order
 * depends on the threads' timing, but whether too many fail does not. */
static void run_delayed(mrac_worker *worker, size_t turn) {
    trial_runs *runs = worker->context;
    if (share_of(runs, runs->failures) > runs->search->allow)
        return;
    size_t row = (runs->first_row + turn) % runs->search->seeds.count;
    const mrac_record *record = run_row(worker, row);
    if (!record || *mrac_record_values(record, MRAC_SURVIVES_DELAY) != 1) {
        runs->failures++;
        runs->search->weakest = row;
    }
}

/* The share that fails with the delay, counted only until it is too large. */
static mrac_score score_delayed(mrac_scope *scope, trial_runs *runs) {
    if (!runs->model)
        return (mrac_score){.failing = 1};
    runs->first_row = runs->search->weakest;
    mrac_team_share(scope, runs->search->team, runs->search->seeds.count, run_delayed, runs);
    size_t failures = runs->failures;
    while (failures > 0 && share_of(runs, failures - 1) > runs->search->allow)
        failures--;
    return (mrac_score){.failing = share_of(runs, failures)};
}

static const mrac_model *new_model(mrac_scope *scope, const mrac_search *self, const double *values,
                                   const mrac_calm_run *calm) {
    mrac_case item = mrac_case_at(scope, self, values);
    if (self->loosens && (calm || !self->thorough))
        item = mrac_case_with(scope, item, "simulation.tolerance", "1e-6");
    if (self->spares_fit)
        item = mrac_case_with(scope, item, "simulation.fit_points", "1");
    if (!calm)
        return mrac_case_model(scope, self->plan, &item, MRAC_SAVE_METRICS, 0);
    return mrac_trial_test_new(scope, mrac_case_scenario(scope, self->plan, &item),
                               mrac_case_delay(self->plan, &item), self->thorough ? NULL : calm);
}

/* With the `calm` of a trial's score, it tests survival. A search depends only on its scores, so
 * one that was stopped catches up from the journal. */
static mrac_score find_score(mrac_scope *scope, const mrac_search *search, const double *values,
                             const mrac_calm_run *calm) {
    const double rules[] = {calm != NULL, search->thorough, search->allow,
                            mrac_case_delay(search->plan, &search->item)};
    uint64_t key = mrac_hash(mrac_hash(search->identity, rules, sizeof rules), values,
                             search->dimension * sizeof *values);
    mrac_score score = {0};
    if (mrac_journal_find(search->journal, key, &score))
        return score;
    /* Settings that are refused, such as those that make the reference unstable, only lose. */
    trial_runs runs = {(mrac_search *)search};
    mrac_code code =
        MRAC_TRY(scope, scope->error, runs.model = new_model(scope, search, values, calm));
    if (mrac_is_refusal(scope, code))
        runs.model = NULL;
    score = (calm ? score_delayed : score_undisturbed)(scope, &runs);
    mrac_journal_add(search->journal, key, score);
    return score;
}

mrac_score mrac_score_trial(mrac_scope *scope, const mrac_search *search, const double *values) {
    mrac_score score = find_score(scope, search, values, NULL);
    bool passes = score.failing <= search->allow;
    score.delayed = passes && mrac_case_delay(search->plan, &search->item) > 0;
    if (score.delayed || (passes && search->thorough))
        score.failing = NAN;
    return score;
}

double mrac_test_trial(mrac_scope *scope, const mrac_search *search, const mrac_trial *trial) {
    return find_score(scope, search, trial->values, &trial->score.calm).failing;
}
