/* Ranks the contenders of a comparison on paired seeds. */
#include "analysis/statistics.h"
#include "analysis/summary.h"
#include "results/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { EVEN, ODD, BOTH } parity;

/* Chooses the seeds of a parity that every case has finished, and returns their number. */
static size_t choose_seeds(const mrac_sample *sample, parity wanted) {
    const mrac_contents *contents = &sample->results->contents;
    size_t count = 0;
    for (size_t row = 0; row < contents->seed_count; row++) {
        bool chosen = wanted == BOTH || contents->seeds[row] % 2 == wanted;
        for (size_t i = 0; chosen && i < contents->case_count; i++)
            chosen = mrac_results_status(sample->results, i)[row] != MRAC_PENDING;
        sample->chosen[row] = chosen;
        count += chosen;
    }
    return count;
}

/* Settings are chosen by the study's own metric, so that any other metric describes the same runs.
 */
static void tune(const mrac_sample *sample, mrac_comparison *comparison) {
    size_t cases = sample->results->contents.case_count;
    comparison->tuning_runs = choose_seeds(sample, EVEN);
    comparison->tuning = MRAC_NEW(sample->scope, double, cases);
    for (size_t i = 0; i < cases; i++) {
        size_t count = mrac_sample_scores(sample, i, comparison->tuning_metric, sample->values);
        mrac_sort(sample->values, count);
        comparison->tuning[i] = mrac_quantile(sample->values, count, 0.5);
    }
}

static size_t unfinished_runs(const mrac_summary *summary) {
    return summary->diverged.count + summary->failed.count;
}

static int by_median(const void *left, const void *right) {
    const mrac_summary *a = left, *b = right;
    if (islessgreater(a->ranked->median, b->ranked->median))
        return a->ranked->median < b->ranked->median ? -1 : 1;
    if (unfinished_runs(a) != unfinished_runs(b))
        return unfinished_runs(a) < unfinished_runs(b) ? -1 : 1;
    return a->case_index < b->case_index ? -1 : 1;
}

/* A contender's cases are consecutive. It is ranked at its best setting, or the first of equals. */
static void rank(const mrac_sample *sample, mrac_comparison *comparison) {
    const mrac_contents *contents = &sample->results->contents;
    const mrac_case *cases = contents->cases;
    comparison->ranking = MRAC_NEW(sample->scope, mrac_summary, contents->case_count);
    for (size_t i = 0; i < contents->case_count;) {
        size_t best = i;
        for (; i < contents->case_count && !strcmp(cases[i].contender, cases[best].contender); i++)
            if (comparison->tuned && comparison->tuning[i] < comparison->tuning[best])
                best = i;
        comparison->ranking[comparison->count++] = mrac_summarise(sample, best);
    }
    qsort(comparison->ranking, comparison->count, sizeof(mrac_summary), by_median);
}

/* Two runs that both diverged or failed are equally bad: their difference is 0. */
static void test_pair(mrac_pair *pair, const double *a, double *b, size_t count) {
    double *differences = b;
    for (size_t i = 0; i < count; i++)
        differences[i] = a[i] == b[i] ? 0 : a[i] - b[i];
    mrac_sort(differences, count);
    pair->difference = mrac_quantile(differences, count, 0.5);
    pair->interval = mrac_median_interval(differences, count);
    pair->p = mrac_signed_rank_test(differences, count, &pair->better);
}

static void test_pairs(const mrac_sample *sample, mrac_comparison *comparison) {
    size_t count = comparison->count;
    const mrac_summary *ranking = comparison->ranking;
    double *first = MRAC_NEW(sample->scope, double, sample->results->contents.seed_count);
    comparison->pairs = MRAC_NEW(sample->scope, mrac_pair, (count - 1) * count / 2);
    for (size_t a = 0; a < count; a++) {
        size_t runs = mrac_sample_scores(sample, ranking[a].case_index, sample->metric, first);
        for (size_t b = a + 1; b < count; b++) {
            mrac_pair *pair = &comparison->pairs[comparison->pair_count++];
            *pair = (mrac_pair){a, b};
            mrac_sample_scores(sample, ranking[b].case_index, sample->metric, sample->values);
            test_pair(pair, first, sample->values, runs);
        }
    }
    mrac_holm(sample->scope, comparison->pairs, comparison->pair_count);
    for (size_t i = 0; i < comparison->pair_count; i++)
        if (comparison->pairs[i].p_holm > MRAC_LEVEL)
            comparison->pairs[i].better = 0;
}

mrac_comparison *mrac_compare(const mrac_sample *sample) {
    mrac_comparison *comparison = MRAC_NEW(sample->scope, mrac_comparison, 1);
    comparison->tuned = sample->results->contents.cases[0].keys.count > 0;
    comparison->tuning_metric = sample->results->contents.origin.metric;
    if (comparison->tuned)
        tune(sample, comparison);
    choose_seeds(sample, comparison->tuned ? ODD : BOTH);
    rank(sample, comparison);
    test_pairs(sample, comparison);
    return comparison;
}
