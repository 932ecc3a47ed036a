/* Ranks the contenders of a comparison, and tests each pair of them on the same seeds. */
#include "analysis/steps.h"

static size_t unfinished_runs(const mrac_summary *summary) {
    return summary->diverged.count + summary->failed.count;
}

static int by_median(const void *left, const void *right) {
    const mrac_summary *a = left, *b = right;
    if (a->eligible != b->eligible)
        return a->eligible ? -1 : 1;
    if (islessgreater(a->ranked->median, b->ranked->median))
        return a->ranked->median < b->ranked->median ? -1 : 1;
    if (unfinished_runs(a) != unfinished_runs(b))
        return unfinished_runs(a) < unfinished_runs(b) ? -1 : 1;
    return a->case_index < b->case_index ? -1 : 1;
}

/* Two runs that both diverged or failed are equally bad: their difference is 0. */
static mrac_pair test_pair(mrac_analyser *self, const mrac_summary *ranking, size_t a, size_t b) {
    double *differences = self->values, *other = self->spare;
    mrac_sample_scores(self, ranking[a].case_index, self->analysis.metric, differences);
    mrac_sample_scores(self, ranking[b].case_index, self->analysis.metric, other);
    for (size_t i = 0; i < self->runs; i++)
        differences[i] = differences[i] == other[i] ? 0 : differences[i] - other[i];
    mrac_pair pair = {a, b, mrac_median(differences, self->runs)};
    pair.interval = mrac_median_interval(differences, self->runs);
    pair.p = mrac_signed_rank_test(differences, self->runs, &pair.better);
    return pair;
}

/* A contender's cases are consecutive. It is ranked at its best setting, or the first of equals. */
static void rank(mrac_analyser *self, mrac_comparison *of, const bool *eligible, size_t first,
                 size_t last) {
    const mrac_case *cases = self->contents->cases;
    for (size_t end = first; first < last; first = end) {
        size_t best = first;
        for (; end < last && !strcmp(cases[end].contender, cases[first].contender); end++) {
            bool lower = of->tuned && of->tuning[end] < of->tuning[best];
            if (eligible[end] == eligible[best] ? lower : eligible[end])
                best = end;
        }
        mrac_summary *summary = &of->ranking[of->count++];
        *summary = mrac_summarise(self, best, first, end);
        summary->eligible = eligible[best];
    }
    qsort(of->ranking, of->count, sizeof(mrac_summary), by_median);
}

static void test_pairs(mrac_analyser *self, mrac_comparison *of) {
    for (size_t a = 0; a < of->count; a++)
        for (size_t b = a + 1; b < of->count; b++)
            MRAC_APPEND(&self->scope, of->pairs, of->pair_count,
                        test_pair(self, of->ranking, a, b));
    mrac_holm(&self->scope, of->pairs, of->pair_count);
    for (size_t i = 0; i < of->pair_count; i++)
        if (of->pairs[i].p_holm > MRAC_LEVEL)
            of->pairs[i].better = 0;
}

/* A case's first settings are those of --against, whose text joins them as a label does. */
static void note_against(mrac_comparison *comparison, const mrac_case *item) {
    size_t count = 0, length = 0;
    for (; length < strlen(item->against) && count < item->keys.count; count++)
        length +=
            strlen(item->keys.items[count]) + strlen(item->values.items[count]) + strlen("=, ");
    comparison->against = item->against;
    comparison->keys = (mrac_texts){count, item->keys.items};
    comparison->values = (mrac_texts){count, item->values.items};
}

/* Settings are chosen by the study's own metric, so that any other describes the same runs. */
static void compare(mrac_analyser *self, mrac_comparison *of, size_t first, size_t end) {
    const mrac_case *cases = self->contents->cases;
    note_against(of, &cases[first]);
    for (size_t i = first; i < end; i++)
        of->tuned |= *cases[i].search || cases[i].keys.count > of->keys.count;
    of->tuning_metric = self->contents->origin.metric;
    mrac_sample_choose(self, of->tuned ? MRAC_EVEN_SEEDS : MRAC_ALL_SEEDS, first, end);
    bool *eligible = MRAC_NEW(&self->scope, bool, end);
    for (size_t i = first; i < end; i++)
        eligible[i] = mrac_is_eligible(self, i);
    if (of->tuned) {
        of->tuning_runs = self->runs;
        of->tuning = MRAC_NEW(&self->scope, double, end);
        for (size_t i = first; i < end; i++) {
            mrac_sample_scores(self, i, of->tuning_metric, self->values);
            of->tuning[i] = mrac_median(self->values, self->runs);
        }
        mrac_sample_choose(self, MRAC_ODD_SEEDS, first, end);
    }
    rank(self, of, eligible, first, end);
    test_pairs(self, of);
}

/* The cases of one setting of --against are consecutive. */
void mrac_compare_contenders(mrac_analyser *self) {
    const mrac_case *cases = self->contents->cases;
    size_t count = self->contents->case_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(cases[end].against, cases[first].against) == 0)
            end++;
        mrac_comparison of = {.ranking = self->summaries + self->summary_count};
        compare(self, &of, first, end);
        self->summary_count += of.count;
        MRAC_APPEND(&self->scope, self->analysis.comparison, self->analysis.comparison_count, of);
    }
}
