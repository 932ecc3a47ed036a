/* What summaries and comparisons share: reading a metric over chosen seeds. */
#ifndef MRAC_ANALYSIS_SUMMARY_H
#define MRAC_ANALYSIS_SUMMARY_H

#include "base/scope.h"
#include <mrac/statistics.h>

typedef struct {
    mrac_scope *scope;
    mrac_results *results;
    const char *metric;
    bool *chosen;   /* [seeds] the rows that count; none of them is pending */
    double *values; /* [seeds] room for one column */
} mrac_sample;

/* Puts a metric's chosen rows, in order, at the start of `values` and returns their number.
 * A run without a value counts as infinity. */
size_t mrac_sample_scores(const mrac_sample *sample, size_t case_index, const char *metric,
                          double *values);

mrac_summary mrac_summarise(const mrac_sample *sample, size_t case_index);

/* It sets sample->chosen as it needs. */
mrac_comparison *mrac_compare(const mrac_sample *sample);

#endif
