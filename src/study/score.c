/* The score of one trial. Its seeds are run as they are and then, only if that can still matter,
 * tested for survival. A loop that oscillates costs a hundred times more than one that does not. */
#include "analysis/statistics.h"
#include "base/random.h"
#include "study/cases.h"
#include "study/search.h"
#include "study/survival.h"

typedef struct {
    mrac_search *search;
    mrac_case item;
    const mrac_calm_run *known; /* NULL until the trial has been scored, and is to be tested */
    const mrac_model *model;
    const char *metric;         /* its array's name */
    double *scores;             /* [seeds] */
    mrac_calm_run *calm;        /* [seeds] */
    _Atomic size_t *violations; /* [arrays] the runs that broke each requirement */
    _Atomic size_t unfinished, fatal_delays;
    size_t first_row;
    _Atomic bool refused; /* the settings were, or some seed's draw */
} trial_runs;

/* *runner is made on first use. Returns NULL if the draw is refused. */
static const mrac_record *run_row(mrac_scope *scope, trial_runs *runs, mrac_runner **runner,
                                  size_t row) {
    const mrac_seeds *seeds = &runs->search->seeds;
    if (!*runner)
        *runner = mrac_inner_runner(scope, runs->model);
    const mrac_record *record = mrac_run(*runner, seeds->first + row * seeds->stride, scope->error);
    if (!record && scope->error->code != MRAC_BAD_INPUT)
        mrac_rethrow(scope);
    if (!record)
        runs->refused = true;
    return record;
}

static void run_undisturbed(mrac_scope *scope, mrac_queue *queue, void *context) {
    trial_runs *runs = context;
    mrac_runner *runner = NULL;
    const mrac_record *record;
    for (size_t row;
         mrac_queue_take(queue, &row) && (record = run_row(scope, runs, &runner, row));) {
        double score = mrac_column_value(scope, record, runs->metric);
        runs->scores[row] = record->status == MRAC_DONE && !isnan(score) ? score : INFINITY;
        runs->calm[row] = (mrac_calm_run){mrac_column_value(scope, record, "metrics/steps"),
                                          mrac_column_value(scope, record, MRAC_TAIL_VARIATION)};
        runs->unfinished += record->status != MRAC_DONE;
        for (size_t i = 0; i < record->count; i++)
            if (mrac_is_condition(&record->arrays[i]) && record->arrays[i].values[0] != 1)
                runs->violations[i]++;
    }
}

static double share_of(const trial_runs *runs, size_t count) {
    return (double)count / (double)runs->search->seeds.count;
}

static bool is_allowed(const trial_runs *runs, size_t failures) {
    return share_of(runs, failures) <= runs->search->allow;
}

/* It stops once too many have failed, and so starts with the seed that failed last. The order
 * depends on the threads' timing, but whether too many fail does not. */
static void run_delayed(mrac_scope *scope, mrac_queue *queue, void *context) {
    trial_runs *runs = context;
    mrac_runner *runner = NULL;
    for (size_t turn; is_allowed(runs, runs->fatal_delays) && mrac_queue_take(queue, &turn);) {
        size_t row = (runs->first_row + turn) % runs->search->seeds.count;
        const mrac_record *record = run_row(scope, runs, &runner, row);
        if (!record || *mrac_record_values(record, MRAC_SURVIVES_DELAY) != 1) {
            runs->fatal_delays++;
            runs->search->weakest = row;
        }
    }
}

static const mrac_model *new_model(mrac_scope *scope, const trial_runs *runs) {
    const mrac_plan *plan = runs->search->plan;
    if (!runs->known)
        return mrac_case_model_with(scope, plan, &runs->item, MRAC_SAVE_METRICS, 0);
    return mrac_own_object(scope, mrac_trial_test_new(mrac_case_scenario(scope, plan, &runs->item),
                                                      mrac_case_delay(plan, &runs->item),
                                                      runs->search->thorough ? NULL : runs->known,
                                                      scope->error));
}

/* Settings that are refused, such as those that make the reference unstable, only lose. */
static bool is_accepted(mrac_scope *scope, trial_runs *runs) {
    mrac_code code = MRAC_TRY(scope, scope->error, runs->model = new_model(scope, runs));
    if (code != MRAC_OK && code != MRAC_BAD_INPUT)
        mrac_rethrow(scope);
    return code == MRAC_OK && runs->model;
}

static mrac_score score_undisturbed(mrac_scope *scope, trial_runs *runs) {
    size_t seeds = runs->search->seeds.count, most = 0;
    if (!is_accepted(scope, runs))
        return (mrac_score){NAN, NAN, NAN};
    runs->scores = MRAC_NEW(scope, double, seeds);
    runs->calm = MRAC_NEW(scope, mrac_calm_run, seeds);
    runs->violations = MRAC_NEW(scope, _Atomic size_t, runs->model->info.layout.count);
    mrac_team_share(scope, runs->search->team, seeds, run_undisturbed, runs);
    if (runs->refused)
        return (mrac_score){NAN, NAN, NAN};
    for (size_t i = 0; i < runs->model->info.layout.count; i++)
        most = runs->violations[i] > most ? runs->violations[i] : most;
    mrac_calm_run calm = *runs->calm;
    for (size_t i = 1; i < seeds; i++)
        calm = (mrac_calm_run){fmax(calm.steps, runs->calm[i].steps),
                               fmin(calm.variation, runs->calm[i].variation)};
    mrac_sort(runs->scores, seeds);
    return (mrac_score){mrac_quantile(runs->scores, seeds, 0.5), share_of(runs, most),
                        share_of(runs, runs->unfinished), calm};
}

/* The share that fails with the delay, counted only until it is too large. */
static mrac_score score_delayed(mrac_scope *scope, trial_runs *runs) {
    if (!is_accepted(scope, runs))
        return (mrac_score){.failing = 1};
    runs->first_row = runs->search->weakest;
    mrac_team_share(scope, runs->search->team, runs->search->seeds.count, run_delayed, runs);
    size_t failures = runs->fatal_delays;
    while (failures > 0 && !is_allowed(runs, failures - 1))
        failures--;
    return (mrac_score){.failing = share_of(runs, failures)};
}

static mrac_case trial_case(mrac_scope *scope, const mrac_search *self, const double *values,
                            bool tests_survival) {
    mrac_case item = mrac_case_at(scope, self, values);
    if (self->loosens && (tests_survival || !self->thorough))
        item = mrac_case_with(scope, item, "simulation.tolerance", "1e-6");
    return self->spares_fit ? mrac_case_with(scope, item, "simulation.fit_points", "1") : item;
}

/* A search depends only on its scores, so one that was stopped catches up from the journal. */
static mrac_score find_score(mrac_scope *scope, const mrac_search *search, const double *values,
                             const mrac_calm_run *known) {
    bool tests_survival = known;
    mrac_search *self = (mrac_search *)search;
    const double rules[] = {tests_survival, self->thorough, search->allow,
                            mrac_case_delay(self->plan, &self->item)};
    uint64_t key = mrac_hash(mrac_hash(self->identity, rules, sizeof rules), values,
                             search->dimension * sizeof *values);
    const double *noted = mrac_journal_find(self->journal, key);
    if (noted)
        return (mrac_score){noted[0], noted[1], noted[2], {noted[3], noted[4]}};
    trial_runs runs = {self, trial_case(scope, self, values, tests_survival), known,
                       .metric = mrac_format(scope, MRAC_METRICS "%s", self->plan->origin.metric)};
    mrac_score score = (tests_survival ? score_delayed : score_undisturbed)(scope, &runs);
    mrac_journal_add(self->journal, key,
                     (double[]){score.metric, score.failing, score.unfinished, score.calm.steps,
                                score.calm.variation});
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
