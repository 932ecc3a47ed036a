/* What summaries and comparisons share: reading a metric over chosen seeds. */
#ifndef MRAC_ANALYSIS_SUMMARY_H
#define MRAC_ANALYSIS_SUMMARY_H

#include "analysis/stored.h"
#include <mrac/statistics.h>

typedef struct {
    mrac_scope *scope;
    mrac_results *results;
    const char *metric;
    bool *chosen;           /* [seeds] the rows that count; none of them is pending */
    double *values, *spare; /* [seeds] room for two columns */
} mrac_sample;

/* Puts a metric's chosen rows, in order, at the start of `values` and returns their number.
 * A run without a value counts as infinity. */
size_t mrac_sample_scores(const mrac_sample *sample, size_t case_index, const char *metric,
                          double *values);

/* The same for any column, as it is stored. Returns 0 if the case has no such column. */
size_t mrac_sample_column(const mrac_sample *sample, size_t case_index, const char *name,
                          double *values);

/* The seeds of the highest of the chosen rows' scores, without any that are NaN. Returns how many.
 */
size_t mrac_highest_seeds(const mrac_sample *sample, const double *scores,
                          uint64_t seeds[MRAC_WORST_SEEDS]);

/* -1 for the margins of which more is better, and otherwise 1. */
int mrac_metric_sense(const char *metric);

mrac_summary mrac_summarise(const mrac_sample *sample, size_t case_index);

/* ---- Parts of a summary. ---- */

void mrac_describe_guarantees(const mrac_sample *sample, mrac_summary *summary);

/* Adds runs to the summary's `guarantees` and `reasons`. */
void mrac_count_guarantee(mrac_summary *summary, mrac_guarantee_reason more);

void mrac_describe_requirements(const mrac_sample *sample, mrac_summary *summary);
void mrac_rank_parameters(const mrac_sample *sample, mrac_summary *summary);

/* The contender's cases are those from `first` up to `end`. */
void mrac_describe_settings(const mrac_sample *sample, mrac_summary *summary, size_t first,
                            size_t end);

/* Judged on the chosen seeds, or on those of the case's search if it had one. */
bool mrac_is_eligible(const mrac_sample *sample, size_t case_index);

/* Compares the cases from `first` up to `end`, into a comparison whose `ranking` has room for them.
 * It sets sample->chosen as it needs. */
void mrac_compare(const mrac_sample *sample, size_t first, size_t end, mrac_comparison *comparison);

#endif
