/* The steps of an analysis. Each reads the parts of it that the steps before have filled in. */
#ifndef MRAC_ANALYSIS_ANALYSIS_H
#define MRAC_ANALYSIS_ANALYSIS_H

#include "results/reader.h"
#include <mrac/statistics.h>

typedef struct {
    mrac_scope scope;
    mrac_analysis analysis;
    mrac_results *results;
    const mrac_contents *contents;
    size_t summary_count;
    const mrac_summary *summaries; /* the cases or, in a comparison, the ranking */
} mrac_analyser;

/* A scalar constant of a case, such as "width", or NaN if the case has none of that name. */
double mrac_case_constant(mrac_analyser *self, size_t case_index, const char *name);

/* Fills in the series of an approximation study. */
void mrac_gather_series(mrac_analyser *self);

/* Applies the winner rule to a comparison, and words its verdict and caveat. */
void mrac_give_verdict(mrac_analyser *self);

void mrac_list_warnings(mrac_analyser *self);
void mrac_list_findings(mrac_analyser *self);

/* Adds a sentence to a list, unless it is NULL. */
void mrac_add_sentence(mrac_scope *scope, mrac_texts *list, const char *sentence);

#endif
