/* The metric's drivers are ranked by rank correlation, which takes a diverged run as the worst and
 * needs no model of how a parameter acts. A rare failure correlates with nothing, so a failure's
 * drivers are ranked by how far the failing runs' draws are shifted. */
#include "analysis/steps.h"
#include "scenario/distribution.h"
#include <float.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>

#define PARAMETERS "parameters/"

/* With fewer runs, the interval's normal approximation is poor. */
enum { LEAST_RUNS = 10 };

/* A parameter such as an initial angle does harm at both ends, which a plain correlation misses.
 * The correlation with its distance from the median replaces the plain one if it is stronger, and
 * this many standard errors from 0, so that chance rarely has two tries. */
#define TWO_SIDED_ERRORS 3.0

/* A parameter is tested by its shift, by its correlation, and by that of its distance. */
enum { TESTS_OF_EACH = 3 };

const char *const mrac_trend_names[] = {NULL, "low values", "high values", "middling values",
                                        "both extremes"};

typedef struct {
    mrac_scope *scratch;
    mrac_analyser *analyser;
    mrac_summary *summary;
    size_t runs;
    size_t *order;     /* [runs] scratch */
    double **outcomes; /* [drivers][runs] ranks */
    double *quantiles; /* [runs] one parameter's draws, as standard normal quantiles */
    double threshold;  /* in standard errors, with Bonferroni's correction for all the tests */
} ranker;

/* Replaces the values by their ranks, in which equal values share their mean. Returns false if all
 * are equal. */
static bool take_ranks(const ranker *self, double *values) {
    const size_t *order = self->order;
    gsl_sort_index(self->order, values, 1, self->runs);
    bool vary = values[order[0]] != values[order[self->runs - 1]];
    for (size_t start = 0, end = 0; start < self->runs; start = end) {
        for (end = start + 1; end < self->runs && values[order[end]] == values[order[start]];)
            end++;
        for (size_t i = start; i < end; i++)
            values[order[i]] = (double)(start + end - 1) / 2;
    }
    return vary;
}

/* Takes the outcome that is in the analyser's values, unless all runs have the same. */
static void add_outcome(ranker *self, const char *name, bool failure) {
    mrac_summary *summary = self->summary;
    double *values = self->analyser->values;
    mrac_drivers drivers = {name, failure};
    for (size_t i = 0; failure && i < self->runs; i++)
        drivers.failing += values[i] != 0;
    if (!take_ranks(self, values))
        return;
    self->outcomes[summary->driver_count] = mrac_copy_numbers(self->scratch, values, self->runs);
    MRAC_APPEND(&self->analyser->scope, summary->drivers, summary->driver_count, drivers);
}

/* The failure of the runs whose metric is above a bound. */
static void add_excess(ranker *self, const char *name, const char *metric, double bound) {
    double *values = self->analyser->values;
    size_t index = self->summary->case_index;
    for (size_t i = mrac_sample_column(self->analyser, index, MRAC_METRICS, metric, values); i--;)
        values[i] = values[i] > bound;
    add_outcome(self, name, true);
}

static void add_outcomes(ranker *self) {
    mrac_analyser *file = self->analyser;
    const mrac_summary *summary = self->summary;
    size_t index = summary->case_index;
    double *values = file->values;
    mrac_sample_scores(file, index, file->analysis.metric, values);
    add_outcome(self, file->analysis.metric, false);
    for (size_t k = 0; k < summary->requirement_count; k++) {
        const char *name = summary->requirements[k].name;
        for (size_t i = mrac_sample_column(file, index, MRAC_REQUIREMENTS, name, values); i--;)
            values[i] = values[i] != 1;
        add_outcome(self, name, true);
    }
    for (size_t i = 0; i < self->runs; i++)
        values[i] = mrac_sample_status(file, index, i) != MRAC_DONE;
    add_outcome(self, "diverged or failed", true);
    for (const mrac_distribution *of = summary->metrics;
         of < summary->metrics + summary->metric_count; of++)
        if (of->unsettled)
            add_excess(self, mrac_format(&file->scope, "%s never settled", of->name), of->name,
                       DBL_MAX);
    if (summary->has_ball)
        add_excess(self, "left the ball", "max_radius", 1);
}

/* Fisher's transformation, with the variance that Bonett and Wright give for ranks. */
static mrac_influence correlate(const ranker *self, const double *ranks, const double *outcome) {
    double found = fmax(-1, fmin(1, gsl_stats_correlation(ranks, 1, outcome, 1, self->runs)));
    double reach = gsl_cdf_ugaussian_Qinv(MRAC_LEVEL / 2) *
                   sqrt((1 + found * found / 2) / ((double)self->runs - 3));
    return (mrac_influence){.correlation = found,
                            .interval = {tanh(atanh(found) - reach), tanh(atanh(found) + reach)},
                            .shift = NAN,
                            .shift_interval = {NAN, NAN}};
}

/* The draws of a parameter without effect have a variance of 1 among the failing runs too, so the
 * interval holds for any number of them. It widens if they are spread more, as they are where both
 * extremes fail. Returns their variance. */
static double find_shift(const ranker *self, size_t outcome, mrac_influence *influence) {
    const double *ranks = self->outcomes[outcome], middle = (double)(self->runs - 1) / 2;
    double count = (double)self->summary->drivers[outcome].failing, sum = 0, squares = 0;
    for (size_t i = 0; i < self->runs; i++)
        if (ranks[i] > middle) {
            sum += self->quantiles[i];
            squares += self->quantiles[i] * self->quantiles[i];
        }
    double variance = count > 1 ? (squares - sum * sum / count) / (count - 1) : 0;
    double reach = self->threshold * sqrt(fmax(1, variance) / count);
    influence->shift = sum / count;
    influence->shift_interval = (mrac_interval){influence->shift - reach, influence->shift + reach};
    return variance;
}

/* A failure is judged by the shift. The correlation finds what that cannot: harm at both extremes,
 * and the cause of a failure that most runs have. */
static mrac_trend trend_of(const ranker *self, const mrac_drivers *drivers,
                           const mrac_influence *of) {
    bool by_correlation = !drivers->failure || of->two_sided || 2 * drivers->failing > self->runs;
    if (by_correlation && fabs(of->correlation) * sqrt((double)self->runs - 1) > self->threshold)
        return (of->two_sided ? MRAC_MIDDLING_VALUES : MRAC_LOW_VALUES) + (of->correlation > 0);
    if (of->shift_interval.low > 0)
        return MRAC_HIGH_VALUES;
    return of->shift_interval.high < 0 ? MRAC_LOW_VALUES : MRAC_NO_TREND;
}

/* `distances` is NULL if they are all equal. Failures in one tail are far from the median too, but
 * unlike those in both tails they lie close together. */
static mrac_influence influence_on(const ranker *self, size_t outcome, const double *ranks,
                                   const double *distances) {
    mrac_influence found = correlate(self, ranks, self->outcomes[outcome]);
    bool close = self->summary->drivers[outcome].failure && find_shift(self, outcome, &found) < 1;
    mrac_influence outer = distances ? correlate(self, distances, self->outcomes[outcome]) : found;
    double least = fmax(fabs(found.correlation), TWO_SIDED_ERRORS / sqrt((double)self->runs - 1));
    if (fabs(outer.correlation) > least && !(close && outer.correlation > 0)) {
        found.two_sided = true;
        found.correlation = outer.correlation;
        found.interval = outer.interval;
    }
    found.trend = trend_of(self, &self->summary->drivers[outcome], &found);
    return found;
}

static void add_parameter(const ranker *self, const char *name) {
    mrac_analyser *file = self->analyser;
    double *ranks = file->values, *distances = file->spare;
    if (!mrac_sample_column(file, self->summary->case_index, PARAMETERS, name, ranks) ||
        !take_ranks(self, ranks))
        return;
    for (size_t i = 0; i < self->runs; i++)
        distances[i] = fabs(ranks[i] - (double)(self->runs - 1) / 2);
    bool spread = take_ranks(self, distances);
    /* A draw is a function of its seed, so its quantile is exact, even where the distribution
     * depends on other parameters. */
    const char *path = mrac_path(self->scratch, "parameters", name);
    for (size_t i = 0; i < self->runs; i++) {
        uint64_t seed = file->contents->seeds[file->rows[i]];
        self->quantiles[i] = gsl_cdf_ugaussian_Pinv(mrac_dispersion_level(seed, path));
    }
    for (size_t k = 0; k < self->summary->driver_count; k++) {
        mrac_drivers *drivers = &self->summary->drivers[k];
        mrac_influence found = influence_on(self, k, ranks, spread ? distances : NULL);
        found.parameter = name;
        MRAC_APPEND(&file->scope, drivers->influences, drivers->count, found);
    }
}

/* Harm at both extremes, or in the middle, leaves little shift. So it counts with the far end of
 * the shift's interval, which puts it above the parameters without effect. */
static double strength(const mrac_influence *of) {
    if (isnan(of->shift))
        return fabs(of->correlation);
    return of->trend >= MRAC_MIDDLING_VALUES
               ? fmax(of->shift_interval.high, -of->shift_interval.low)
               : fabs(of->shift);
}

static int by_strength(const void *left, const void *right) {
    const mrac_influence *a = left, *b = right;
    double difference = strength(b) - strength(a);
    return difference ? (difference > 0) - (difference < 0) : strcmp(a->parameter, b->parameter);
}

void mrac_rank_parameters(mrac_analyser *file, mrac_summary *summary) {
    const mrac_record *layout = &mrac_case_of(file, summary)->info.layout;
    mrac_texts names = mrac_names_under(&file->scope, layout, PARAMETERS);
    size_t runs = summary->runs, most = summary->requirement_count + summary->metric_count + 3;
    if (runs < LEAST_RUNS || !names.count)
        return;
    mrac_scope *scratch = mrac_scratch_begin(&file->scope);
    ranker self = {scratch, file, summary, runs, MRAC_NEW(scratch, size_t, runs)};
    self.outcomes = MRAC_NEW(scratch, double *, most);
    self.quantiles = MRAC_NEW(scratch, double, runs);
    add_outcomes(&self);
    double tests = (double)(TESTS_OF_EACH * names.count * summary->driver_count);
    self.threshold = gsl_cdf_ugaussian_Qinv(MRAC_LEVEL / 2 / fmax(1, tests));
    for (size_t i = 0; i < names.count; i++)
        add_parameter(&self, names.items[i]);
    mrac_scratch_end(scratch);
    if (summary->driver_count && summary->drivers->count == 0) /* no parameter varies */
        summary->driver_count = 0;
    for (size_t k = 0; k < summary->driver_count; k++)
        qsort(summary->drivers[k].influences, summary->drivers[k].count, sizeof(mrac_influence),
              by_strength);
}
