/* The steps of an analysis, in order. */
#include "analysis/steps.h"

/* A tuned case is reported on the odd seeds alone, since the even ones chose its settings. */
static void summarise_cases(mrac_analyser *self) {
    bool tuned = mrac_has_mode(self, "tune");
    self->summary_count = self->contents->case_count;
    self->analysis.cases = self->summaries;
    for (size_t i = 0; i < self->summary_count; i++) {
        mrac_summary *summary = &self->summaries[i];
        mrac_sample_choose(self, tuned ? MRAC_ODD_SEEDS : MRAC_ALL_SEEDS, i, i + 1);
        *summary = mrac_summarise(self, i, i, i + 1);
        mrac_rank_parameters(self, summary);
        summary->eligible = !tuned || mrac_is_eligible(self, i);
    }
    if (mrac_has_mode(self, "margin"))
        mrac_judge_margins(self);
    else if (self->summaries->trials)
        (mrac_has_mode(self, "worst") ? mrac_judge_worst_case : mrac_judge_tuning)(self);
    if (strcmp(self->contents->cases->info.kind, "approx") == 0)
        mrac_gather_series(self);
}

static void analyse(mrac_analyser *self, mrac_results *results, const char *metric) {
    mrac_scope *scope = &self->scope;
    self->results = results;
    const mrac_contents *contents = self->contents = &results->contents;
    self->analysis.metric = mrac_format(scope, "%s", metric ? metric : contents->origin.metric);
    self->summaries = MRAC_NEW(scope, mrac_summary, contents->case_count);
    self->rows = MRAC_NEW(scope, size_t, contents->seed_count);
    MRAC_NEW_ARRAYS(scope, contents->seed_count, &self->values, &self->spare);
    for (size_t i = 0; i < contents->case_count; i++)
        mrac_check_metric(scope, &contents->cases[i].info.layout, self->analysis.metric);
    if (*contents->cases[0].contender) {
        mrac_compare_contenders(self);
        mrac_fit_slopes(self);
        mrac_judge_comparisons(self);
    } else {
        summarise_cases(self);
    }
    mrac_list_warnings(self);
    mrac_list_findings(self);
}

mrac_analysis *mrac_analyse(mrac_results *results, const char *metric, mrac_error *error) {
    mrac_analyser *self = calloc(1, sizeof *self);
    return MRAC_CONSTRUCT(self, error, analyse(self, results, metric)) ? &self->analysis : NULL;
}

void mrac_analysis_free(mrac_analysis *analysis) {
    if (analysis)
        mrac_object_free((char *)analysis - offsetof(mrac_analyser, analysis));
}
