#include "analysis/analysis.h"

#include "analysis/column.h"
#include "analysis/summary.h"
#include <math.h>
#include <string.h>

double mrac_case_constant(mrac_analyser *self, size_t case_index, const char *name) {
    const mrac_array *array =
        mrac_record_find(&self->contents->cases[case_index].info.constants, name);
    double value = NAN;
    if (array && array->rank == 0)
        mrac_results_fetch(&self->scope, self->results, case_index, name, 0, 1, &value);
    return value;
}

void mrac_add_sentence(mrac_scope *scope, mrac_texts *list, const char *sentence) {
    if (!sentence)
        return;
    const char **items = MRAC_NEW(scope, const char *, list->count + 1);
    for (size_t i = 0; i < list->count; i++)
        items[i] = list->items[i];
    items[list->count] = sentence;
    *list = (mrac_texts){list->count + 1, items};
}

static void summarise_cases(mrac_analyser *self, const mrac_sample *sample) {
    const mrac_contents *contents = self->contents;
    mrac_summary *cases = MRAC_NEW(sample->scope, mrac_summary, contents->case_count);
    for (size_t i = 0; i < contents->case_count; i++) {
        for (size_t row = 0; row < contents->seed_count; row++)
            sample->chosen[row] = mrac_results_status(sample->results, i)[row] != MRAC_PENDING;
        cases[i] = mrac_summarise(sample, i);
    }
    self->summaries = self->analysis.cases = cases;
    self->summary_count = contents->case_count;
}

static void compare_contenders(mrac_analyser *self, const mrac_sample *sample) {
    self->analysis.comparison = mrac_compare(sample);
    self->summaries = self->analysis.comparison->ranking;
    self->summary_count = self->analysis.comparison->count;
    mrac_give_verdict(self);
}

static void analyse(mrac_scope *scope, void *context) {
    mrac_analyser *self = (mrac_analyser *)scope;
    mrac_sample *sample = context;
    self->results = sample->results;
    const mrac_contents *contents = self->contents = &sample->results->contents;
    sample->scope = scope;
    sample->chosen = MRAC_NEW(scope, bool, contents->seed_count);
    sample->values = MRAC_NEW(scope, double, contents->seed_count);
    self->analysis.metric = sample->metric = mrac_format(scope, "%s", sample->metric);
    for (size_t i = 0; i < contents->case_count; i++)
        mrac_check_metric(scope, &contents->cases[i].info.layout, sample->metric);
    if (*contents->cases[0].contender)
        compare_contenders(self, sample);
    else
        summarise_cases(self, sample);
    if (self->analysis.cases && strcmp(contents->cases[0].info.kind, "approx") == 0)
        mrac_gather_series(self);
    mrac_list_warnings(self);
    mrac_list_findings(self);
}

mrac_analysis *mrac_analyse(mrac_results *results, const char *metric, mrac_error *error) {
    mrac_sample sample = {.results = results};
    sample.metric = metric ? metric : results->contents.origin.metric;
    mrac_analyser *made = mrac_object_new(sizeof *made, error, analyse, &sample);
    return made ? &made->analysis : NULL;
}

void mrac_analysis_free(mrac_analysis *analysis) {
    if (analysis)
        mrac_object_free((char *)analysis - offsetof(mrac_analyser, analysis));
}
