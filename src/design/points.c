#include "design/points.h"

#include "base/random.h"
#include "scenario/maxima.h"

#include <gsl/gsl_statistics_double.h>

/* Evenly spread in one and two dimensions, where a fit is fine enough to feel random gaps. */
static void direction(uint64_t stream, size_t index, size_t dimension, double *y) {
    if (dimension == 1) {
        y[0] = index % 2 ? 1 : -1;
    } else if (dimension == 2) {
        double angle = M_PI * (3 - sqrt(5)) * (double)index + 2 * M_PI * mrac_uniform(stream, 0);
        y[0] = cos(angle);
        y[1] = sin(angle);
    } else {
        mrac_sphere_point(stream, index, dimension, y);
    }
}

/* Each inner point has its own shell of equal volume. */
mrac_points mrac_points_new(mrac_scope *scope, const char *name, size_t inner, size_t dimension,
                            size_t extra) {
    uint64_t directions = mrac_stream(0, name), radii = mrac_stream(1, name);
    uint64_t others = mrac_stream(2, name);
    size_t surface = dimension + extra == 1 ? 2 : inner / 8;
    mrac_points points = {mrac_zeros(scope, inner + surface, dimension + extra), inner};
    for (size_t k = 0; k < points.y.rows; k++) {
        double *y = &MRAC_AT(points.y, k, 0);
        double volume = fmin(1, ((double)k + mrac_uniform(radii, k)) / (double)inner);
        double radius = MRAC_SURFACE * pow(volume, 1 / (double)dimension);
        direction(directions, k, dimension, y);
        for (size_t i = 0; i < dimension; i++)
            y[i] *= radius;
        for (size_t i = 0; i < extra; i++)
            y[dimension + i] = 2 * mrac_uniform(others, k * extra + i) - 1;
    }
    return points;
}

/* ---- Climbing ---- */

enum { STEPS_PER_COORDINATE = 40, EXTRA_STEPS = 20, MOST_STEPS = 500 };

/* With these factors the length holds steady when one step in five succeeds, which is Rechenberg's
 * rule for the fastest climb. */
static const double first_length = 0.02, growth = 1.8, shrinkage = 0.86;

static void confine(const mrac_landscape *landscape, double *y) {
    double excess = fmax(1, mrac_length(y, landscape->dimension) / MRAC_SURFACE);
    for (size_t i = 0; i < landscape->dimension; i++)
        y[i] /= excess;
    for (size_t i = 0; i < landscape->extra; i++)
        y[landscape->dimension + i] = mrac_clamp(y[landscape->dimension + i], -1, 1);
}

double mrac_climb(const mrac_landscape *landscape, const double *start, double height,
                  uint64_t stream) {
    size_t size = landscape->dimension + landscape->extra;
    size_t steps = STEPS_PER_COORDINATE * size + EXTRA_STEPS;
    double best[MRAC_MAX_STATES + 1], trial[MRAC_MAX_STATES + 1] = {0}, length = first_length;
    memcpy(best, start, size * sizeof *best);
    for (size_t step = 0; step < steps && step < MOST_STEPS; step++) {
        for (size_t i = 0; i < size; i++)
            trial[i] = best[i] + length * (2 * mrac_uniform(stream, step * size + i) - 1);
        confine(landscape, trial);
        double found = landscape->height(landscape->context, trial);
        length = found > height ? fmin(1, growth * length) : shrinkage * length;
        if (found > height) {
            height = found;
            memcpy(best, trial, size * sizeof *best);
        }
    }
    return height;
}

double mrac_highest(mrac_scope *scope, const mrac_landscape *landscape, const mrac_points *points,
                    double *heights, size_t starts) {
    if (!heights) {
        heights = MRAC_NEW(scope, double, points->y.rows);
        for (size_t k = 0; k < points->y.rows; k++)
            heights[k] = landscape->height(landscape->context, mrac_point(points, k));
    }
    double highest = 0;
    for (size_t start = 0; start < starts; start++) {
        size_t k = gsl_stats_max_index(heights, 1, points->y.rows);
        highest = fmax(highest, mrac_climb(landscape, mrac_point(points, k), heights[k],
                                           mrac_stream(start, "climb")));
        heights[k] = -1;
    }
    return highest;
}

/* ---- The search of an ellipsoid ----
 * Scattered points first, half of them on the surface. Then a climb from the best of each group. */

enum {
    GROUPS = 3,
    LEAST_POINTS = 256,
    POINTS_PER_STATE = 128,
    POINTS_PER_TIME = 8,
    MOST_TIMES = 100000,
    MOST_CLIMBED = 1000, /* states times functions; beyond that, random steps take too long */
    SAMPLES_CLIMBED = 5  /* how far in time a climb may move from its start */
};

typedef struct {
    double t, value;
    double *y; /* [states + 1] in the unit ball, then 0 for the time itself */
} point;

typedef struct {
    mrac_scope *scope;
    const mrac_ellipsoid_functions *search;
    size_t n;
    double *x, *values;
    bool finite;
    size_t function; /* the one being climbed */
    double t;        /* of the climb's start */
} searcher;

static void evaluate(searcher *s, double t, const double *y) {
    mrac_poll(s->scope);
    for (size_t i = 0; i < s->n; i++)
        s->x[i] = mrac_row_dot(s->search->shape, i, y);
    s->search->evaluate(s->search->context, t, s->x, s->values);
    for (size_t i = 0; i < s->search->count; i++)
        s->finite &= isfinite(s->values[i]) != 0;
}

static void scatter(searcher *s, point *best) {
    const mrac_clock *clock = s->search->clock;
    size_t times = !clock ? 1 : clock->count < MOST_TIMES ? clock->count : MOST_TIMES;
    size_t points = LEAST_POINTS + POINTS_PER_STATE * s->n + (clock ? POINTS_PER_TIME * times : 0);
    double *y = MRAC_NEW(s->scope, double, s->n);
    uint64_t stream = mrac_stream(0, "search");
    for (size_t k = 0; k < points; k++) {
        double t =
            clock ? mrac_sample_time(clock, k / 2 % times * (clock->count - 1) / (times - 1)) : 0;
        (k % 2 ? mrac_ball_point : mrac_sphere_point)(stream, k, s->n, y);
        evaluate(s, t, y);
        for (size_t i = 0; i < s->search->count; i++) {
            point *kept = &best[i * GROUPS + k % GROUPS];
            if (s->values[i] > kept->value && isfinite(s->values[i]))
                *kept = (point){t, s->values[i], memcpy(kept->y, y, s->n * sizeof *y)};
        }
    }
}

static double height(void *context, const double *y) {
    searcher *s = context;
    const mrac_clock *clock = s->search->clock;
    double t = clock ? s->t + SAMPLES_CLIMBED * clock->sample * y[s->n] : 0;
    evaluate(s, clock ? mrac_clamp(t, 0, clock->duration) : 0, y);
    return isfinite(s->values[s->function]) ? s->values[s->function] : -INFINITY;
}

/* Moves to the point of the surface at which the function's tangent plane is highest. That is the
 * maximum of a linear function, which random steps cannot find among many states. */
static void follow_slope(searcher *s, point *from) {
    const double nudge = 1e-6;
    double y[MRAC_MAX_STATES + 1] = {0}, slope[MRAC_MAX_STATES + 1] = {0};
    for (size_t i = 0; i < s->n; i++)
        y[i] = from->y[i] * (1 - 2 * nudge);
    double here = height(s, y);
    for (size_t i = 0; i < s->n; i++) {
        y[i] += nudge;
        slope[i] = height(s, y) - here;
        y[i] -= nudge;
    }
    double length = mrac_length(slope, s->n) / MRAC_SURFACE;
    for (size_t i = 0; i < s->n; i++)
        slope[i] /= length;
    double reached = isnormal(length) ? height(s, slope) : -INFINITY;
    if (reached > from->value)
        *from = (point){from->t, reached, memcpy(from->y, slope, s->n * sizeof *slope)};
}

double *mrac_search_maxima(mrac_scope *scope, const mrac_ellipsoid_functions *search,
                           bool *finite) {
    size_t n = search->shape.rows;
    searcher s = {scope, search, n, .finite = true};
    MRAC_NEW_ARRAYS(scope, n + search->count, &s.x, &s.values);
    point *best = MRAC_NEW(scope, point, search->count * GROUPS);
    for (size_t k = 0; k < search->count * GROUPS; k++)
        best[k] = (point){0, -INFINITY, mrac_zeros(scope, n + 1, 1).values};
    scatter(&s, best);
    mrac_landscape landscape = {height, &s, n, search->clock != NULL};
    double *maxima = MRAC_NEW(scope, double, search->count);
    for (size_t k = 0; k < search->count * GROUPS; k++) {
        s.function = k / GROUPS;
        s.t = best[k].t;
        if (k % GROUPS == 0)
            follow_slope(&s, &best[k]);
        double top =
            n * search->count > MOST_CLIMBED
                ? best[k].value
                : mrac_climb(&landscape, best[k].y, best[k].value, mrac_stream(k, "climb"));
        maxima[s.function] = k % GROUPS ? fmax(maxima[s.function], top) : top;
    }
    *finite = s.finite;
    return maxima;
}
