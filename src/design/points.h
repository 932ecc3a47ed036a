/* Points of the unit ball, which stands for the domain, and the search for a maximum on it. */
#pragma once

#include "base/clock.h"
#include "base/matrix.h"

/* The first `inner` rows of `y` are an even sample of the ball. The rest lie on its surface, where
 * errors peak and few such points fall. */
typedef struct {
    mrac_matrix y;
    size_t inner;
} mrac_points;

/* Sets with different names share no inner point. `extra` further columns are even on [-1, 1]. */
mrac_points mrac_points_new(mrac_scope *scope, const char *name, size_t inner, size_t dimension,
                            size_t extra);

static inline const double *mrac_point(const mrac_points *points, size_t index) {
    return &MRAC_AT(points->y, index, 0);
}

/* Rounding must not carry a point to where a function such as sqrt(1 - x1^2) has no value. */
#define MRAC_SURFACE (1 - 1e-14)

/* A function of a point in the unit ball, followed by at most one more coordinate on [-1, 1]. */
typedef struct {
    double (*height)(void *context, const double *y);
    void *context;
    size_t dimension, extra;
} mrac_landscape;

/* Climbs to a local maximum by random steps that lengthen on success and shorten on failure. They
 * need no gradient, so kinks and jumps do no harm. Returns the greatest height reached from
 * `start`, whose own is `height`. */
double mrac_climb(const mrac_landscape *landscape, const double *start, double height,
                  uint64_t stream);

/* The largest height found by climbing from the `starts` highest points. `heights` is NULL, or
 * holds that of each point and is overwritten. */
double mrac_highest(mrac_scope *scope, const mrac_landscape *landscape, const mrac_points *points,
                    double *heights, size_t starts);

/* Functions whose largest values are sought on an ellipsoid, over the times of a run. */
typedef struct {
    mrac_matrix shape;       /* the ellipsoid is {shape y : |y| <= 1} */
    const mrac_clock *clock; /* NULL if nothing depends on time */
    size_t count;            /* of functions */
    void (*evaluate)(void *context, double t, const double *x, double *values);
    void *context;
} mrac_ellipsoid_functions;

/* The largest finite value found of each function [count]. The search is the same each time.
 * Sets *finite to whether every value met was finite. */
double *mrac_search_maxima(mrac_scope *scope, const mrac_ellipsoid_functions *search, bool *finite);
