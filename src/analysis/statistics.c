#include "analysis/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>

/* Up to this many differences, the signed-rank test counts every assignment of signs. The counts,
 * up to 2^50, are then exact in a double. */
enum { EXACT_LIMIT = 50 };

/* Enough to narrow [0, 1] to below the rounding of a double. */
enum { BISECTIONS = 60 };

static int order(double a, double b) {
    return (a > b) - (a < b);
}

static int by_value(const void *a, const void *b) {
    return order(*(const double *)a, *(const double *)b);
}

static int by_size(const void *a, const void *b) {
    return order(fabs(*(const double *)a), fabs(*(const double *)b));
}

void mrac_sort(double *values, size_t count) {
    qsort(values, count, sizeof *values, by_value);
}

double mrac_quantile(const double *sorted, size_t count, double fraction) {
    if (count == 0)
        return NAN;
    double position = fraction * (double)(count - 1), weight = position - floor(position);
    const double *below = sorted + (size_t)position;
    if (weight == 0 || below[0] == below[1])
        return below[0];
    return (1 - weight) * below[0] + weight * below[1];
}

double mrac_median(double *values, size_t count) {
    mrac_sort(values, count);
    return mrac_quantile(values, count, 0.5);
}

/* P(X <= k) for k <= n p, where the terms fall from the first on. GSL's own is a continued
 * fraction that gives up, with NaN, on millions of runs. */
static double binomial_tail(size_t k, size_t n, double p) {
    double term = gsl_ran_binomial_pdf((unsigned)k, p, (unsigned)n), sum = term;
    for (; k > 0 && sum + term > sum; k--) {
        term *= (double)k * (1 - p) / ((double)(n - k + 1) * p);
        sum += term;
    }
    return sum;
}

mrac_interval mrac_median_interval(const double *sorted, size_t count) {
    if (count == 0 || binomial_tail(0, count, 0.5) > MRAC_LEVEL / 2)
        return (mrac_interval){-INFINITY, INFINITY};
    size_t covers = 0, misses = count / 2; /* values that may be left out at each end */
    while (misses - covers > 1) {
        size_t middle = (covers + misses) / 2;
        *(binomial_tail(middle, count, 0.5) <= MRAC_LEVEL / 2 ? &covers : &misses) = middle;
    }
    return (mrac_interval){sorted[covers], sorted[count - 1 - covers]};
}

/* The share at which `count` or fewer has the probability 1 - confidence. That lies above the
 * share seen for any confidence of a half or more, and binomial_tail needs it to. */
double mrac_share_bound(size_t count, size_t runs, double confidence) {
    if (count >= runs)
        return 1;
    double low = (double)count / (double)runs, high = 1;
    for (int step = 0; step < BISECTIONS; step++) {
        double middle = (low + high) / 2;
        *(binomial_tail(count, runs, middle) > 1 - confidence ? &low : &high) = middle;
    }
    return high;
}

mrac_share mrac_share_of(size_t count, size_t runs) {
    const double level = 1 - MRAC_LEVEL / 2;
    return (mrac_share){
        count,
        runs ? (double)count / (double)runs : NAN,
        {1 - mrac_share_bound(runs - count, runs, level), mrac_share_bound(count, runs, level)}};
}

/* The chance that ranks, each taken with probability 1/2, sum to `most` or less. */
static double exact_tail(const size_t *ranks, size_t count, size_t most) {
    double ways[EXACT_LIMIT * (EXACT_LIMIT + 1) / 2 + 1] = {1}, sum = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t total = most; total >= ranks[i]; total--)
            ways[total] += ways[total - ranks[i]];
    for (size_t total = 0; total <= most; total++)
        sum += ways[total];
    return ldexp(sum, -(int)count);
}

/* Ranks are doubled, so that the mean ranks of ties are whole numbers. */
double mrac_signed_rank_test(double *differences, size_t count, int *sign) {
    qsort(differences, count, sizeof *differences, by_size);
    for (; count > 0 && *differences == 0; count--) /* zeros favour neither side */
        differences++;
    size_t ranks[EXACT_LIMIT];
    double positive = 0, total = 0, squares = 0; /* sums of ranks */
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && fabs(differences[end]) == fabs(differences[start]))
            end++;
        size_t rank = start + end + 1;
        for (size_t i = start; i < end; i++) {
            positive += differences[i] > 0 ? (double)rank : 0;
            total += (double)rank;
            squares += (double)rank * (double)rank;
            if (i < EXACT_LIMIT)
                ranks[i] = rank;
        }
    }
    double smaller = fmin(positive, total - positive);
    *sign = smaller == positive ? -1 : 1;
    if (count <= EXACT_LIMIT)
        return fmin(1, 2 * exact_tail(ranks, count, (size_t)smaller));
    return 2 * gsl_cdf_ugaussian_P((2 * smaller - total) / sqrt(squares));
}

void mrac_holm(mrac_scope *scope, mrac_pair *pairs, size_t count) {
    size_t *by_p = MRAC_NEW(scope, size_t, count);
    if (count)
        gsl_sort_index(by_p, &pairs->p, sizeof *pairs / sizeof pairs->p, count);
    double highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = fmax(highest, (double)(count - i) * pairs[by_p[i]].p);
        pairs[by_p[i]].p_holm = fmin(1, highest);
    }
}
