/* How fast an error falls as a network widens, or as it gets more samples. */
#include "analysis/steps.h"

#include <gsl/gsl_fit.h>

/* ---- A comparison against a width ---- */

/* One contender's summary at one width. */
typedef struct {
    const char *name; /* of its series: the contender, and the values of the other keys */
    mrac_summary *summary;
    double log_width;
} member;

/* A seed's wider networks extend its narrower ones, so its runs are not independent, but the seeds
 * are. So each seed gets its own least-squares slope. One that lost a run counts as the worst. */
static void fit_slope(mrac_analyser *self, const member *series, size_t count, bool tuned) {
    double *slopes = self->spare, sum = 0, spread = 0;
    bool varies = false; /* a contender that has no network has the same median at every width */
    mrac_sample_choose(self, tuned ? MRAC_ODD_SEEDS : MRAC_ALL_SEEDS, 0, 0);
    for (const member *at = series; at < series + count; at++) {
        if (!at->summary->eligible || !isfinite(at->log_width))
            return;
        varies |= at->summary->ranked->median != series->summary->ranked->median;
        sum += at->log_width;
        mrac_sample_narrow(self, at->summary->case_index);
    }
    memset(slopes, 0, self->runs * sizeof *slopes);
    for (const member *at = series; at < series + count; at++) {
        double offset = at->log_width - sum / (double)count;
        mrac_sample_scores(self, at->summary->case_index, self->analysis.metric, self->values);
        for (size_t i = 0; i < self->runs; i++)
            slopes[i] += offset * log(self->values[i]);
        spread += offset * offset;
    }
    for (size_t i = 0; i < self->runs; i++)
        slopes[i] = isfinite(slopes[i] / spread) ? slopes[i] / spread : INFINITY;
    mrac_slope *slope = MRAC_KEEP(&self->scope, mrac_slope, series->summary->case_index,
                                  mrac_median(slopes, self->runs));
    slope->interval = mrac_median_interval(slopes, self->runs);
    for (size_t k = 0; varies && isfinite(slope->median) && k < count; k++)
        series[k].summary->slope = slope;
}

static int by_series(const void *left, const void *right) {
    const member *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->summary > b->summary) - (a->summary < b->summary);
}

void mrac_fit_slopes(mrac_analyser *self) {
    const mrac_comparison *all = self->analysis.comparison;
    size_t place = 0;
    while (place < all->keys.count && !mrac_ends_in(all->keys.items[place], "width"))
        place++;
    if (place == all->keys.count)
        return;
    self->analysis.width_key = all->keys.items[place];
    member *members = MRAC_NEW(&self->scope, member, self->summary_count), *end = members;
    for (const mrac_comparison *of = all; of < all + self->analysis.comparison_count; of++)
        for (mrac_summary *each = of->ranking; each < of->ranking + of->count; each++) {
            const char *name = mrac_case_of(self, each)->contender;
            for (size_t k = 0; k < of->keys.count; k++)
                name = mrac_join(&self->scope, name, "\n", k == place ? "" : of->values.items[k]);
            *end++ = (member){name, each, log(mrac_number_in(of->values.items[place]))};
        }
    qsort(members, self->summary_count, sizeof *members, by_series);
    for (const member *first = members, *next = first; first < end; first = next) {
        while (next < end && strcmp(next->name, first->name) == 0)
            next++;
        fit_slope(self, first, (size_t)(next - first), all->tuned);
    }
}

/* ---- An approximation study ---- */

#define ACTIVATION "features.network.activation"

/* The series that a case belongs to, as yet without members. */
static mrac_series series_of(mrac_analyser *self, size_t index) {
    const mrac_case *item = &self->contents->cases[index];
    bool trained = mrac_record_find(&item->info.constants, "samples");
    mrac_series series = {.size = trained ? "samples" : "width"};
    mrac_scope *scratch = mrac_scratch_begin(&self->scope);
    const mrac_scenario *scenario = mrac_stored_scenario(scratch, self->results, index);
    const char *activation = mrac_scenario_get(scenario, ACTIVATION);
    const char *method = mrac_scenario_get(scenario, "approx.method");
    series.method = mrac_format(&self->scope, "%s", method ? method : "fit");
    series.activation = activation ? mrac_format(&self->scope, "%s", activation) : NULL;
    mrac_scratch_end(scratch);
    series.label = series.activation ? series.activation : "no network";
    for (size_t i = 0; i < item->keys.count; i++) {
        const char *key = item->keys.items[i];
        if (strcmp(key, trained ? "approx.samples" : "features.network.width") != 0 &&
            strcmp(key, ACTIVATION) != 0)
            series.label =
                mrac_format(&self->scope, "%s, %s=%s", series.label, key, item->values.items[i]);
    }
    return series;
}

/* The least-squares slope of log rms against log size. */
static double fit_rate(mrac_analyser *self, const mrac_series *series, const char *metric) {
    double *log_size, *log_error;
    MRAC_NEW_ARRAYS(&self->scope, series->count, &log_size, &log_error);
    bool sizes_differ = false;
    for (size_t k = 0; k < series->count; k++) {
        size_t index = series->cases[k];
        const mrac_distribution *error = mrac_summary_find(&self->summaries[index], metric);
        log_size[k] = log(mrac_case_constant(self, index, series->size));
        log_error[k] = log(error ? error->rms : NAN);
        sizes_differ |= islessgreater(log_size[k], log_size[0]);
    }
    double intercept, slope, covariance[3], residual;
    gsl_fit_linear(log_size, 1, log_error, 1, series->count, &intercept, &slope, &covariance[0],
                   &covariance[1], &covariance[2], &residual);
    return sizes_differ && isfinite(slope) ? slope : NAN;
}

static void fit_rates(mrac_analyser *self, mrac_series *series) {
    static const char *const metrics[] = {"l2_error", "sup_error", "random_error", "test_risk",
                                          "rademacher"};
    for (size_t i = 0; i < MRAC_LENGTH(metrics); i++) {
        const mrac_distribution *first =
            mrac_summary_find(&self->summaries[series->cases[0]], metrics[i]);
        if (first && !isnan(first->median))
            MRAC_APPEND(&self->scope, series->rates, series->rate_count,
                        (mrac_rate){metrics[i], fit_rate(self, series, metrics[i])});
    }
}

void mrac_gather_series(mrac_analyser *self) {
    mrac_analysis *all = &self->analysis;
    for (size_t i = 0; i < self->contents->case_count; i++) {
        mrac_series own = series_of(self, i);
        size_t s = 0;
        while (s < all->series_count && strcmp(all->series[s].label, own.label) != 0)
            s++;
        if (s == all->series_count)
            MRAC_APPEND(&self->scope, all->series, all->series_count, own);
        MRAC_APPEND(&self->scope, all->series[s].cases, all->series[s].count, i);
    }
    for (size_t s = 0; s < all->series_count; s++)
        fit_rates(self, &all->series[s]);
}
