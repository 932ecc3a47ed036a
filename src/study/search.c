#include "study/search.h"

#include "base/random.h"
#include <float.h>
#include <gsl/gsl_qrng.h>
#include <nlopt.h>

/* The survey gets a third of the budget. A descent needs about this many trials for each vertex of
 * its simplex, and what is left pays for as many descents as it can, which run side by side. */
enum { SURVEY_DIVISOR = 3, TRIALS_PER_VERTEX = 12 };

/* Nelder and Mead's simplex follows a curved cliff best, but stalls in more dimensions than this.
 * Subplex then applies it to a few at a time. */
enum { LARGEST_SIMPLEX = 3 };

/* Lengths in the unit cube. Over four decades, the resolution is 0.1% of a setting, which is far
 * below what seeds can tell apart, and the edge is within 20% of an end. */
#define RESOLUTION 1e-4
#define EDGE 0.02

/* The relative error of a range's end once it has been computed. */
#define ROUNDING (32 * DBL_EPSILON)

/* A simplex collapses along a cliff. So a descent ends once it has shrunk this many times, and
 * starts again from its best point with a third of its first step. */
#define SHRINKAGE 16
#define RESTART_FACTOR (1.0 / 3)

/* Metrics that differ by less are equal, as the solver's own error is not far below. */
#define SAME_METRIC 1e-4

/* The best trial is on the edge of a rule, so a slightly stricter one can pass to a neighbour. */
#define NEARLY_AS_GOOD 0.1

/* Above the asinh of any double. */
#define INFINITE_COST 1000.0

int mrac_edge_of(double coordinate, double low, double high) {
    return (coordinate > high - EDGE) - (coordinate < low + EDGE);
}

/* ---- One trial ---- */

static double rounded(double value, int digits) {
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

/* Rounds each setting to the fewest digits that keep it within the resolution and its range. So
 * the printed setting is exactly the one that was run. */
static void place(mrac_scope *scope, const mrac_search *search, mrac_trial *trial) {
    size_t size = search->dimension;
    double *below, *above;
    MRAC_NEW_ARRAYS(scope, size, &below, &above);
    for (size_t i = 0; i < size; i++) {
        double reach = search->ranges[i].reach;
        below[i] = mrac_clamp(trial->point[i] - RESOLUTION, -reach, 1 + reach);
        above[i] = mrac_clamp(trial->point[i] + RESOLUTION, -reach, 1 + reach);
    }
    below = mrac_values_at(scope, search, below);
    above = mrac_values_at(scope, search, above);
    memcpy(trial->values, mrac_values_at(scope, search, trial->point), size * sizeof(double));
    for (size_t i = 0; i < size; i++) {
        double low = fmin(below[i], above[i]), high = fmax(below[i], above[i]);
        low -= ROUNDING * fabs(low);
        high += ROUNDING * fabs(high);
        for (int digits = DBL_DIG; digits > 0; digits--) {
            double shorter = rounded(trial->values[i], digits);
            if (shorter >= low && shorter <= high)
                trial->values[i] = shorter;
        }
    }
}

static bool is_feasible(const mrac_search *search, mrac_score score) {
    return !isnan(score.metric) && !(score.failing > search->allow) &&
           (search->maximise || isfinite(score.metric));
}

/* Orders the trials. The feasible ones come first, by their metric. Next are those that only fail
 * with the delay, the highest metric first: that is usually the gentlest setting, and so a descent
 * finds a narrow window between a requirement and the delay. The rest go by how often they fail. */
static double cost(const mrac_search *search, mrac_score score) {
    if (isnan(score.metric))
        return 5 * INFINITE_COST;
    double level = asinh(search->maximise ? -score.metric : score.metric);
    level = fmin(INFINITE_COST, fmax(-INFINITE_COST, level));
    if (is_feasible(search, score)) /* a run that diverges is worse than one that never settles */
        return search->maximise ? level - score.unfinished : level;
    if (score.delayed && isfinite(score.metric))
        return 2 * INFINITE_COST - level / INFINITE_COST;
    return (3 + fmax(0, score.failing)) * INFINITE_COST + level / INFINITE_COST;
}

/* Makes the trial of the least cost the best, and returns it. */
static mrac_trial *choose_best(mrac_search *search) {
    const mrac_trial *trials = search->trials;
    search->best = 0;
    for (size_t i = 1; i < search->count; i++)
        if (cost(search, trials[i].score) < cost(search, trials[search->best].score))
            search->best = i;
    return &search->trials[search->best];
}

static bool awaits_test(mrac_score score) {
    return !isnan(score.metric) && isnan(score.failing);
}

/* Consecutive trials that one thread makes. */
typedef struct {
    const mrac_search *search;
    mrac_trial *trials;
    size_t count, budget;
    const mrac_trial *best, *latest;
    mrac_error error;
    nlopt_opt optimiser;
} trial_series;

static const mrac_trial *find_repeat(const mrac_search *search, const mrac_trial *trials,
                                     size_t count, const double *values) {
    for (size_t i = 0; i < count; i++)
        if (memcmp(trials[i].values, values, search->dimension * sizeof *values) == 0)
            return &trials[i];
    return NULL;
}

/* Scores the point in the series' next place, unless its settings have been tried before. It is
 * tested if its metric is at most `bar`. */
static void try_next(mrac_scope *scope, trial_series *series, double bar) {
    const mrac_search *search = series->search;
    mrac_trial *trial = &series->trials[series->count];
    place(scope, search, trial);
    if ((series->latest = find_repeat(search, search->trials, search->count, trial->values)) ||
        (series->latest = find_repeat(search, series->trials, series->count, trial->values)))
        return;
    trial->score = mrac_score_trial(scope, search, trial->values);
    if (awaits_test(trial->score) && trial->score.metric <= bar)
        trial->score.failing = mrac_test_trial(scope, search, trial);
    series->latest = trial;
    series->count++;
    mrac_team_count_trials(search->team, 0, 1);
}

/* Makes the trials of several series the search's own, in order. */
static void gather(mrac_search *search, const trial_series *all, size_t count) {
    for (const trial_series *series = all; series < all + count; series++)
        for (size_t i = 0; i < series->count; i++) {
            mrac_trial unused = search->trials[search->count];
            search->trials[search->count++] = series->trials[i];
            series->trials[i] = unused;
        }
}

/* ---- The survey ---- */

MRAC_RELEASER(free_sequence, gsl_qrng_free)

/* Sobol's points, the first of which is the centre. Further dimensions than GSL has are random. */
static double *spread_points(mrac_scope *scope, size_t dimension, size_t count) {
    unsigned most = gsl_qrng_sobol->max_dimension;
    unsigned even = dimension < most ? (unsigned)dimension : most;
    gsl_qrng *sequence = mrac_own(scope, gsl_qrng_alloc(gsl_qrng_sobol, even), free_sequence);
    double *points = MRAC_NEW(scope, double, (count * dimension));
    for (size_t k = 0; k < count; k++) {
        gsl_qrng_get(sequence, points + k * dimension);
        for (size_t i = even; i < dimension; i++)
            points[k * dimension + i] = mrac_uniform(mrac_stream(k, "survey"), i);
    }
    return points;
}

/* Up to half of the first survey is corners: all of them if they fit, or else a spread of them. */
static double *survey_points(mrac_scope *scope, const mrac_search *search, size_t first_size) {
    size_t size = search->dimension, room = search->maximise ? first_size / 2 : 0;
    double *points = spread_points(scope, size, search->budget);
    bool all = ldexp(1, (int)size) <= (double)room;
    size_t corners = all ? (size_t)1 << size : room;
    for (size_t k = 0; k < corners; k++)
        for (size_t i = 0; i < size; i++) {
            double *coordinate = &points[(first_size - 1 - k) * size + i];
            *coordinate = all ? (double)(k >> i & 1) : *coordinate >= 0.5;
        }
    if (search->start)
        memcpy(points + (first_size - 1) * size, search->start, size * sizeof *points);
    return points;
}

static void try_point(mrac_worker *worker, size_t index) {
    trial_series *all = worker->context;
    MRAC_WITH_SCRATCH(scratch, worker->scope, try_next(scratch, &all[index], -INFINITY));
}

static void test_trial(mrac_scope *scope, const mrac_search *search, mrac_trial *trial) {
    if (awaits_test(trial->score))
        MRAC_WITH_SCRATCH(scratch, scope,
                          trial->score.failing = mrac_test_trial(scratch, search, trial));
}

/* Tests the trials in the order of their metrics, until one passes. */
static void find_best(mrac_scope *scope, mrac_search *search) {
    while (awaits_test(choose_best(search)->score))
        test_trial(scope, search, &search->trials[search->best]);
}

static void try_points(mrac_scope *scope, mrac_search *search, const double *points, size_t count) {
    trial_series *all = MRAC_NEW(scope, trial_series, count);
    for (size_t k = 0; k < count; k++) {
        all[k] = (trial_series){search, &search->trials[search->count + k]};
        memcpy(all[k].trials->point, points + k * search->dimension,
               search->dimension * sizeof *points);
    }
    mrac_team_share(scope, search->team, count, try_point, all);
    gather(search, all, count);
}

/* A descent needs a feasible trial to start from, so the survey is doubled if it finds none. */
static void survey(mrac_scope *scope, mrac_search *search) {
    size_t size = (search->budget + SURVEY_DIVISOR - 1) / SURVEY_DIVISOR;
    const double *points = survey_points(scope, search, size);
    for (size_t first = 0; first <= size && first + size <= search->budget; first += size) {
        try_points(scope, search, points + first * search->dimension, size);
        find_best(scope, search);
        if (is_feasible(search, search->trials[search->best].score))
            return;
    }
}

/* ---- Descents ---- */

static bool may_go_on(const trial_series *series) {
    const mrac_search *search = series->search;
    for (size_t i = 0; i < search->dimension; i++)
        if (search->ranges[i].costly && series->best->point[i] > 1 + search->ranges[i].reach - EDGE)
            return false;
    return series->count < series->budget && !series->error.code;
}

/* NLopt's frames lie between this and the caller's scope, so a failure is kept until it returns. */
static double objective(unsigned dimension, const double *point, double *gradient, void *context) {
    (void)gradient;
    trial_series *series = context;
    const mrac_search *search = series->search;
    if (may_go_on(series)) {
        memcpy(series->trials[series->count].point, point, dimension * sizeof *point);
        double bar =
            is_feasible(search, series->best->score) ? series->best->score.metric : INFINITY;
        if (MRAC_TRY_APART(scope, &series->error, try_next(scope, series, bar)) == MRAC_OK) {
            if (cost(search, series->latest->score) < cost(search, series->best->score))
                series->best = series->latest;
            return cost(search, series->latest->score);
        }
    }
    nlopt_force_stop(series->optimiser);
    return INFINITE_COST;
}

MRAC_RELEASER(free_optimiser, nlopt_destroy)

/* The distance between the survey's points, but no more than a quarter of the range. */
static double survey_spacing(const mrac_search *search) {
    return fmin(0.25, pow((double)search->count, -1.0 / (double)search->dimension));
}

static void descend(mrac_worker *worker, size_t index) {
    mrac_scope *scope = worker->scope;
    trial_series *series = (trial_series *)worker->context + index;
    size_t size = series->search->dimension;
    nlopt_algorithm method = size <= LARGEST_SIMPLEX ? NLOPT_LN_NELDERMEAD : NLOPT_LN_SBPLX;
    nlopt_opt optimiser = series->optimiser =
        mrac_own(scope, nlopt_create(method, (unsigned)size), free_optimiser);
    for (int i = 0; i < (int)size; i++) {
        nlopt_set_lower_bound(optimiser, i, -series->search->ranges[i].reach);
        nlopt_set_upper_bound(optimiser, i, 1 + series->search->ranges[i].reach);
    }
    nlopt_set_min_objective(optimiser, objective, series);
    nlopt_set_maxeval(optimiser, (int)(TRIALS_PER_VERTEX * series->budget)); /* repeats are free */
    double step = survey_spacing(series->search), found;
    while (step > RESOLUTION && may_go_on(series)) {
        nlopt_set_initial_step1(optimiser, step);
        nlopt_set_xtol_abs1(optimiser, step / SHRINKAGE);
        if (nlopt_optimize(optimiser, mrac_copy_numbers(scope, series->best->point, size),
                           &found) == NLOPT_OUT_OF_MEMORY)
            mrac_fail(scope, MRAC_FAILURE, "out of memory");
        step *= RESTART_FACTOR;
    }
    if (series->error.code)
        mrac_fail(scope, series->error.code, "%s", series->error.message);
}

static bool is_near(const mrac_search *search, const mrac_trial *a, const mrac_trial *b) {
    for (size_t i = 0; i < search->dimension; i++)
        if (fabs(a->point[i] - b->point[i]) > survey_spacing(search))
            return false;
    return true;
}

/* The best feasible trial that is not beside the start of an earlier descent, or NULL. */
static const mrac_trial *next_start(const mrac_search *search, const trial_series *earlier,
                                    size_t count) {
    const mrac_trial *best = NULL;
    for (const mrac_trial *trial = search->trials; trial < search->trials + search->count;
         trial++) {
        bool fresh = is_feasible(search, trial->score) &&
                     (!best || cost(search, trial->score) < cost(search, best->score));
        for (size_t k = 0; fresh && k < count; k++)
            fresh = !is_near(search, trial, earlier[k].best);
        best = fresh ? trial : best;
    }
    return best;
}

static void run_descents(mrac_scope *scope, mrac_search *search, size_t budget) {
    size_t most = budget / (TRIALS_PER_VERTEX * (search->dimension + 1)), count = 1;
    trial_series *all = MRAC_NEW(scope, trial_series, most + 1);
    all[0].best = &search->trials[search->best];
    while (count < most && (all[count].best = next_start(search, all, count)))
        count++;
    for (size_t k = 0; k < count; k++)
        all[k] = (trial_series){search, &search->trials[search->count + k * (budget / count)], 0,
                                budget / count, all[k].best};
    mrac_team_share(scope, search->team, count, descend, all);
    gather(search, all, count);
    find_best(scope, search);
}

/* A setting that has no effect drifts, and at an end of its range it would call for a wider one. So
 * it goes back to the middle if that does as well. */
static void centre_idle_settings(mrac_scope *scope, mrac_search *search) {
    for (size_t i = 0; i < search->dimension && search->count < search->budget; i++) {
        size_t old = search->best, fresh = search->count;
        if (!mrac_edge_of(search->trials[old].point[i], 0, 1))
            continue;
        double *point = mrac_copy_numbers(scope, search->trials[old].point, search->dimension);
        point[i] = 0.5;
        try_points(scope, search, point, 1);
        double before = search->trials[old].score.metric;
        if (search->count == fresh ||
            !(search->trials[fresh].score.metric <= before + SAME_METRIC * fabs(before)))
            continue;
        test_trial(scope, search, &search->trials[fresh]);
        search->best = is_feasible(search, search->trials[fresh].score) ? fresh : old;
    }
}

static void search_once(mrac_scope *scope, mrac_search *search) {
    search->count = 0;
    survey(scope, search);
    size_t kept = search->count + (search->maximise ? 0 : search->dimension);
    bool unbeatable = cost(search, search->trials[search->best].score) <= -INFINITE_COST;
    if (kept < search->budget && !unbeatable)
        run_descents(scope, search, search->budget - kept);
    if (!search->maximise)
        centre_idle_settings(scope, search);
    mrac_team_count_trials(search->team, 0, search->budget - search->count);
}

/* Scores and tests the best trial again, after the rules have become stricter. If it fails, it goes
 * on with those that are nearly as good. Returns whether one passed, which is then the best. */
static bool confirm(mrac_scope *scope, mrac_search *search) {
    mrac_trial *best = &search->trials[search->best];
    double bar = best->score.metric + NEARLY_AS_GOOD * fabs(best->score.metric);
    for (; is_feasible(search, best->score) && !(best->score.metric > bar);
         best = choose_best(search)) {
        MRAC_WITH_SCRATCH(scratch, scope,
                          best->score = mrac_score_trial(scratch, search, best->values));
        test_trial(scope, search, best);
        if (is_feasible(search, best->score))
            return true;
    }
    return false;
}

/* The thorough test of survival is slow, so at first only the best trial gets it. If that one
 * fails, the search starts again and gives it to every trial. */
void mrac_search_run(mrac_scope *scope, mrac_search *search) {
    search_once(scope, search);
    search->thorough =
        !search->maximise && search->trials[search->best].score.failing <= search->allow;
    if (search->thorough && !confirm(scope, search)) {
        mrac_team_count_trials(search->team, search->budget, 0);
        search_once(scope, search);
    }
}
