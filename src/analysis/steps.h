/* An analysis in the making, and its steps. Each reads what the steps before it have filled in. */
#pragma once

#include "analysis/column.h"
#include "analysis/definitions.h"
#include "analysis/statistics.h"

#include <mrac/study.h>

typedef struct {
    mrac_scope scope;
    mrac_analysis analysis;
    mrac_results *results;
    const mrac_contents *contents;
    size_t summary_count;
    mrac_summary *summaries;      /* the cases or, in a comparison, the rankings */
    const char *verdict, *caveat; /* as two paragraphs of the findings; either may be NULL */
    const char *paragraph;        /* the sentences of mrac_say so far, or NULL */
    size_t runs, *rows;           /* the sample: the file's rows that count at present, in order */
    double *values, *spare;       /* [seeds] room for two columns */
} mrac_analyser;

static inline bool mrac_has_mode(const mrac_analyser *self, const char *mode) {
    return strcmp(self->contents->origin.mode, mode) == 0;
}

static inline const mrac_case *mrac_case_of(const mrac_analyser *self, const mrac_summary *of) {
    return &self->contents->cases[of->case_index];
}

/* ---- Reading the file, in sample.c. `index` is that of a case. ---- */

typedef enum { MRAC_EVEN_SEEDS, MRAC_ODD_SEEDS, MRAC_ALL_SEEDS } mrac_parity;

/* Makes the sample the seeds of a parity that the cases from `first` up to `end` have finished. */
void mrac_sample_choose(mrac_analyser *self, mrac_parity parity, size_t first, size_t end);

/* Takes out of it the seeds that a further case has not finished. */
void mrac_sample_narrow(mrac_analyser *self, size_t index);

static inline mrac_status mrac_sample_status(const mrac_analyser *self, size_t index, size_t run) {
    return mrac_results_status(self->results, index)[self->rows[run]];
}

/* Fills `values` with the sample of a column, as it is stored. Returns the number of runs, or 0 if
 * the case has no such column. */
size_t mrac_sample_column(mrac_analyser *self, size_t index, const char *folder, const char *name,
                          double *values);

/* The same for a metric, where a run without a value counts as infinity. Returns whether the metric
 * applies, which it does if some run has a value or no run ended well. */
bool mrac_sample_scores(mrac_analyser *self, size_t index, const char *metric, double *values);

/* Finds the seeds of the sample's highest scores that are not NaN, and returns their number. It
 * overwrites those scores. */
size_t mrac_highest_seeds(const mrac_analyser *self, double *scores,
                          uint64_t seeds[MRAC_WORST_SEEDS]);

/* -1 for the margins of which more is better, and otherwise 1. */
int mrac_metric_sense(const char *metric);

/* A constant array of a case. It has no rows if the case has none of that name. */
mrac_matrix mrac_case_array(mrac_analyser *self, size_t index, const char *name);

/* A scalar constant, such as "width", or NaN. */
double mrac_case_constant(mrac_analyser *self, size_t index, const char *name);

/* The entry of an array such as "trials/metric" for the trial that the search chose, or NaN. */
double mrac_best_trial(mrac_analyser *self, size_t index, const char *name);

/* ---- The steps on one case's sample ---- */

/* summary.c. A sweep over the cases from `first` up to `end` chose this case's settings. */
mrac_summary mrac_summarise(mrac_analyser *self, size_t index, size_t first, size_t end);

/* requirements.c: how often each is broken, and how many runs never settled. */
void mrac_describe_requirements(mrac_analyser *self, mrac_summary *summary);

/* Whether a case may win: judged on the sample, or on the seeds of its search if it had one. */
bool mrac_is_eligible(mrac_analyser *self, size_t index);

/* margins.c: the rules that ended the searches. The summary must have its requirements. */
void mrac_count_margin_ends(mrac_analyser *self, mrac_summary *summary);

/* drivers.c: which dispersed parameters drive the metric and each kind of failure. */
void mrac_rank_parameters(mrac_analyser *file, mrac_summary *summary);

/* ---- The steps on the whole file ---- */

/* comparison.c: ranks the contenders on paired seeds, at each setting of --against. */
void mrac_compare_contenders(mrac_analyser *self);

/* slopes.c: how errors fall with size. The first is for a comparison against a width, and the
 * second groups the cases of an approximation study into series. */
void mrac_fit_slopes(mrac_analyser *self);
void mrac_gather_series(mrac_analyser *self);

/* verdict.c, search_verdicts.c and margins.c: each sets the analyser's verdict, and any caveat. */
void mrac_judge_comparisons(mrac_analyser *self);
void mrac_judge_tuning(mrac_analyser *self);
void mrac_judge_worst_case(mrac_analyser *self);
void mrac_judge_margins(mrac_analyser *self);

/* warnings.c: the ways in which a study's statistics, though right, invite a wrong claim. */
void mrac_list_warnings(mrac_analyser *self);

/* findings.c: what the file shows, in a few sentences. The most important comes first. */
void mrac_list_findings(mrac_analyser *self);

/* acceptance.c: refuses a plan whose seeds are too few for its `allow`. */
void mrac_check_allowed_share(mrac_scope *scope, const mrac_plan *plan);

/* ---- Sentences that several verdicts share, in wording.c ---- */

/* Adds sentences to the paragraph. Ending it gives them all, or NULL if there are none. */
void mrac_say(mrac_analyser *self, const char *format, ...) MRAC_PRINTF(2, 3);
const char *mrac_end_paragraph(mrac_analyser *self);

const char *mrac_listed(mrac_analyser *self, mrac_texts texts, const char *separator);

/* Says which settings are at an end of their range, and what to do about that. */
void mrac_say_edges(mrac_analyser *self, const mrac_summary *summaries, size_t count);

/* What an eligible setting does, such as "meets the requirements"; empty if nothing is asked. */
const char *mrac_describe_criteria(mrac_analyser *self, const mrac_summary *summary);

/* What the runs did that count as infinite by `metric`, such as "never settled". `unfinished` says
 * whether some of them diverged or failed. */
const char *mrac_lack_of_value(mrac_analyser *self, const char *metric, bool unfinished);
