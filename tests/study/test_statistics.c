/* Error rates over many repeats, which would be too slow through the command. */
#include "analysis/statistics.h"
#include "base/random.h"

#include <cmocka.h>
#include <math.h>

enum { REPEATS = 2000, CONTENDERS = 4, PAIRS = 6, MOST_RUNS = 80 };

static const size_t sizes[] = {8, 20, 50, 51, MOST_RUNS};

/* The level, plus three standard errors of a rate measured on so many repeats. */
static double allowed(void) {
    return MRAC_LEVEL + 3 * sqrt(MRAC_LEVEL * (1 - MRAC_LEVEL) / REPEATS);
}

/* Skewed, rounded into ties, and diverged one time in ten. */
static double score(uint64_t stream, uint64_t index, double shift) {
    if (mrac_uniform(stream, 2 * index) < 0.1)
        return INFINITY;
    return round(10 * exp(mrac_normal(stream, 2 * index + 1) + shift));
}

static double pair_p(uint64_t stream, size_t a, size_t b, size_t runs, double shift) {
    double differences[MOST_RUNS];
    for (size_t i = 0; i < runs; i++) {
        double left = score(stream, a * runs + i, shift), right = score(stream, b * runs + i, 0);
        differences[i] = left == right ? 0 : left - right;
    }
    int sign;
    return mrac_signed_rank_test(differences, runs, &sign);
}

static double rejection_rate(size_t runs, double shift) {
    size_t rejected = 0;
    for (uint64_t repeat = 0; repeat < REPEATS; repeat++)
        rejected += pair_p(mrac_stream(repeat, "pair"), 0, 1, runs, shift) <= MRAC_LEVEL;
    return (double)rejected / REPEATS;
}

static void equal_settings_are_rarely_called_different(void **state) {
    (void)state;
    for (size_t i = 0; i < MRAC_LENGTH(sizes); i++)
        assert_true(rejection_rate(sizes[i], 0) <= allowed());
}

static void a_real_difference_is_found(void **state) {
    (void)state;
    assert_true(rejection_rate(MOST_RUNS, 1.5) > 0.9);
}

static bool any_pair_differs(uint64_t stream, size_t runs) {
    mrac_pair pairs[PAIRS], *pair = pairs;
    for (size_t a = 0; a < CONTENDERS; a++)
        for (size_t b = a + 1; b < CONTENDERS; b++)
            *pair++ = (mrac_pair){.p = pair_p(stream, a, b, runs, 0)};
    mrac_scope scope = {0};
    mrac_holm(&scope, pairs, PAIRS);
    mrac_scope_clear(&scope);
    bool differs = false;
    for (size_t i = 0; i < PAIRS; i++)
        differs |= pairs[i].p_holm <= MRAC_LEVEL;
    return differs;
}

static void the_level_holds_over_all_pairs_together(void **state) {
    (void)state;
    size_t wrong = 0;
    for (uint64_t repeat = 0; repeat < REPEATS; repeat++)
        wrong += any_pair_differs(mrac_stream(repeat, "family"), 30);
    assert_true((double)wrong / REPEATS <= allowed());
}

static void the_interval_covers_the_median(void **state) {
    (void)state;
    for (size_t i = 0; i < MRAC_LENGTH(sizes); i++) {
        size_t missed = 0;
        for (uint64_t repeat = 0; repeat < REPEATS; repeat++) {
            double values[MOST_RUNS];
            for (size_t k = 0; k < sizes[i]; k++)
                values[k] = exp(mrac_normal(mrac_stream(repeat, "cover"), k));
            mrac_sort(values, sizes[i]);
            mrac_interval interval = mrac_median_interval(values, sizes[i]);
            missed += interval.low > 1 || interval.high < 1;
        }
        assert_true((double)missed / REPEATS <= allowed());
    }
}

/* With no event the upper end has a closed form, and with many the normal law is near exact. */
static void shares_hold_up_at_the_most_seeds(void **state) {
    (void)state;
    const double runs = MRAC_MAX_SEEDS;
    mrac_interval none = mrac_share_of(0, MRAC_MAX_SEEDS).interval;
    assert_true(none.low == 0 && fabs(none.high / -expm1(log(MRAC_LEVEL / 2) / runs) - 1) < 1e-6);
    mrac_interval half = mrac_share_of(MRAC_MAX_SEEDS / 2, MRAC_MAX_SEEDS).interval;
    assert_true(fabs((half.high - half.low) * sqrt(runs) - 1.959964) < 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(equal_settings_are_rarely_called_different),
                                       cmocka_unit_test(a_real_difference_is_found),
                                       cmocka_unit_test(the_level_holds_over_all_pairs_together),
                                       cmocka_unit_test(the_interval_covers_the_median),
                                       cmocka_unit_test(shares_hold_up_at_the_most_seeds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
