/* The steps of an analysis. Each reads the parts of it that the steps before have filled in. */
#ifndef MRAC_ANALYSIS_ANALYSIS_H
#define MRAC_ANALYSIS_ANALYSIS_H

#include "analysis/summary.h"
#include "results/reader.h"
#include <mrac/statistics.h>

typedef struct {
    mrac_scope scope;
    mrac_analysis analysis;
    mrac_results *results;
    const mrac_contents *contents;
    size_t summary_count;
    const mrac_summary *summaries; /* the cases or, in a comparison, the rankings */
} mrac_analyser;

/* Fills in the series of an approximation study. */
void mrac_gather_series(mrac_analyser *self);

/* Applies the winner rule to each comparison, and words its verdict and caveat. */
void mrac_give_verdicts(mrac_analyser *self);

/* The verdict of mrac tune, worst or margin; NULL for any other file. */
const char *mrac_search_verdict(mrac_analyser *self);

/* Sentences, each after a space, on the settings that are at an end of their range. */
const char *mrac_describe_edges(mrac_analyser *self, const mrac_summary *summaries, size_t count);

/* What an eligible setting does, such as "meets the requirements"; empty if nothing is asked. */
const char *mrac_describe_criteria(mrac_analyser *self, const mrac_summary *summary);

bool mrac_has_mode(const mrac_analyser *self, const char *mode);
const mrac_case *mrac_case_of(const mrac_analyser *self, const mrac_summary *summary);

/* `list`, the separator unless `list` is empty, and `item`. */
const char *mrac_join(mrac_scope *scope, const char *list, const char *separator, const char *item);

void mrac_list_warnings(mrac_analyser *self);
void mrac_list_findings(mrac_analyser *self);

/* Adds a sentence to a list, unless it is NULL. */
void mrac_add_sentence(mrac_scope *scope, mrac_texts *list, const char *sentence);

#endif
