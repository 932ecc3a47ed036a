/* Scattered points first, half of them on the surface. Then a climb from the best of each group. */
#include "control/search.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

enum { GROUPS = 3, POINTS_PER_TIME = 8, MOST_TIMES = 100000, CLIMB_STEPS = 60 };

typedef struct {
    double t, value;
    double *y; /* [states] in the unit ball */
} point;

typedef struct {
    mrac_scope *scope;
    const mrac_search *search;
    size_t n;
    uint64_t stream, drawn;
    double *y, *x, *values;
    bool finite;
} searcher;

static void evaluate(searcher *s, double t) {
    mrac_poll(s->scope);
    for (size_t i = 0; i < s->n; i++)
        s->x[i] = mrac_row_dot(s->search->shape, i, s->y);
    s->search->evaluate(s->search->context, t, s->x, s->values);
    for (size_t i = 0; i < s->search->count; i++)
        s->finite &= isfinite(s->values[i]) != 0;
}

static bool keep_if_better(const searcher *s, double t, size_t function, point *best) {
    if (!(s->values[function] > best->value && isfinite(s->values[function])))
        return false;
    best->t = t;
    best->value = s->values[function];
    memcpy(best->y, s->y, s->n * sizeof(double));
    return true;
}

static void scatter(searcher *s, point *best) {
    const mrac_clock *clock = s->search->clock;
    size_t times = !clock ? 1 : clock->count < MOST_TIMES ? clock->count : MOST_TIMES;
    size_t points = 256 + 128 * s->n + (clock ? POINTS_PER_TIME * times : 0);
    for (size_t k = 0; k < points; k++) {
        double t =
            clock ? mrac_sample_time(clock, k / 2 % times * (clock->count - 1) / (times - 1)) : 0;
        (k % 2 ? mrac_ball_point : mrac_sphere_point)(s->stream, s->drawn++, s->n, s->y);
        evaluate(s, t);
        for (size_t i = 0; i < s->search->count; i++)
            keep_if_better(s, t, i, &best[i * GROUPS + k % GROUPS]);
    }
}

static double nudge(searcher *s, double size) {
    return size * (2 * mrac_uniform(~s->stream, s->drawn++) - 1);
}

/* Random steps, which lengthen after a success and shorten after a failure. */
static void climb(searcher *s, size_t function, point *best) {
    const mrac_clock *clock = s->search->clock;
    double reach = 0.2;
    for (size_t k = 0; k < CLIMB_STEPS * s->n; k++) {
        for (size_t i = 0; i < s->n; i++)
            s->y[i] = best->y[i] + nudge(s, reach);
        double length = fmax(1, sqrt(mrac_dot(s->y, s->y, s->n)));
        for (size_t i = 0; i < s->n; i++)
            s->y[i] /= length;
        double t =
            clock ? mrac_clamp(best->t + nudge(s, 5 * reach * clock->sample), 0, clock->duration)
                  : 0;
        evaluate(s, t);
        reach = fmin(0.5, reach * (keep_if_better(s, t, function, best) ? 1.5 : 0.9));
    }
}

double *mrac_search_maxima(mrac_scope *scope, const mrac_search *search, bool *finite) {
    size_t n = search->shape.rows;
    searcher s = {scope,
                  search,
                  n,
                  mrac_stream(0, "search"),
                  .y = mrac_zeros(scope, n, 1).values,
                  .x = mrac_zeros(scope, n, 1).values,
                  .values = mrac_zeros(scope, search->count, 1).values,
                  .finite = true};
    point *best = MRAC_NEW(scope, point, search->count * GROUPS);
    for (size_t k = 0; k < search->count * GROUPS; k++)
        best[k] = (point){0, -INFINITY, mrac_zeros(scope, n, 1).values};
    scatter(&s, best);
    double *maxima = mrac_zeros(scope, search->count, 1).values;
    for (size_t k = 0; k < search->count * GROUPS; k++) {
        climb(&s, k / GROUPS, &best[k]);
        maxima[k / GROUPS] = k % GROUPS ? fmax(maxima[k / GROUPS], best[k].value) : best[k].value;
    }
    *finite = s.finite;
    return maxima;
}
