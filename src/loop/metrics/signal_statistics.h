/* What every metric is accumulated with. A signal arrives in pieces, each as its values at
 * Lobatto's three, four or five points. The polynomial through those gives its integral and where
 * it turns. */
#pragma once

#include "base/short_vectors.h"
#include "base/turning_points.h"

#include <stdbool.h>

enum { MRAC_MOST_NODES = 5 };

/* By the number of points. The nodes span [-1, 1], and the weights add up to 1. */
static const struct {
    double nodes[MRAC_MOST_NODES], weights[MRAC_MOST_NODES];
} mrac_lobatto[MRAC_MOST_NODES + 1] = {
    [3] = {{-1, 0, 1}, {1.0 / 6, 4.0 / 6, 1.0 / 6}},
    [4] = {{-1, -0.4472135954999579, 0.4472135954999579, 1},
           {1.0 / 12, 5.0 / 12, 5.0 / 12, 1.0 / 12}},
    [5] = {{-1, -0.6546536707079771, 0, 0.6546536707079771, 1},
           {1.0 / 20, 49.0 / 180, 16.0 / 45, 49.0 / 180, 1.0 / 20}}};

/* One signal's values at the nodes, `stride` apart. */
typedef struct {
    size_t count;
    const double *values;
    size_t stride;
} mrac_piece;

static inline double mrac_piece_at(mrac_piece piece, size_t node) {
    return piece.values[node * piece.stride];
}

static inline double mrac_piece_mean(mrac_piece piece) {
    double sum = 0;
    for (size_t k = 0; k < piece.count; k++)
        sum += mrac_lobatto[piece.count].weights[k] * mrac_piece_at(piece, k);
    return sum;
}

static inline double mrac_piece_mean_square(mrac_piece piece) {
    double sum = 0;
    for (size_t k = 0; k < piece.count; k++)
        sum += mrac_lobatto[piece.count].weights[k] * mrac_piece_at(piece, k) *
               mrac_piece_at(piece, k);
    return sum;
}

/* Writes the polynomial's coefficients [count], from its even and its odd part. */
static inline void mrac_piece_fit(mrac_piece piece, double *c) {
    size_t last = piece.count - 1;
    double node = mrac_lobatto[piece.count].nodes[last - 1], square = node * node;
    double outer = 1 / (1 - square); /* a constant, so that nothing is divided at run time */
    double even = (mrac_piece_at(piece, last) + mrac_piece_at(piece, 0)) / 2;
    double odd = (mrac_piece_at(piece, last) - mrac_piece_at(piece, 0)) / 2;
    double inner_even = (mrac_piece_at(piece, last - 1) + mrac_piece_at(piece, 1)) / 2;
    double inner_odd = (mrac_piece_at(piece, last - 1) - mrac_piece_at(piece, 1)) / 2;
    c[0] = last == 3 ? even - (even - inner_even) * outer : mrac_piece_at(piece, last / 2);
    c[1] = odd;
    c[2] = even - c[0];
    if (last >= 3)
        c[1] -= c[3] = (odd - inner_odd * (1 / node)) * outer;
    if (last == 4)
        c[2] -= c[4] = (c[2] - (inner_even - c[0]) * (1 / square)) * outer;
}

/* The extremes and the total variation so far. */
typedef struct {
    bool started;
    double latest, lowest, highest, variation;
} mrac_trace;

/* The signal has moved to `value` without turning, or has jumped to it. */
static inline void mrac_trace_move(mrac_trace *trace, double value) {
    trace->variation += fabs(value - trace->latest);
    trace->lowest = value < trace->lowest ? value : trace->lowest;
    trace->highest = mrac_larger(trace->highest, value);
    trace->latest = value;
}

/* The same for a value that may be the first. */
static inline void mrac_trace_enter(mrac_trace *trace, double value) {
    if (!trace->started)
        *trace = (mrac_trace){true, value, value, value};
    mrac_trace_move(trace, value);
}

/* Follows the polynomial of a piece that starts at the latest value. */
static inline void mrac_trace_follow(mrac_trace *trace, mrac_piece piece) {
    double c[MRAC_MOST_NODES], turns[MRAC_MOST_NODES];
    size_t degree = piece.count - 1;
    mrac_piece_fit(piece, c);
    size_t count = mrac_may_turn(c, degree) ? mrac_turning_points(c, degree, turns) : 0;
    for (size_t k = 0; k < count; k++)
        mrac_trace_move(trace, mrac_polynomial_at(c, degree, turns[k]));
    mrac_trace_move(trace, mrac_piece_at(piece, degree));
}

/* The same for the highest value alone, which few pieces can raise. */
static inline void mrac_peak_follow(double *highest, mrac_piece piece) {
    double c[MRAC_MOST_NODES];
    mrac_piece_fit(piece, c);
    if (c[0] + mrac_polynomial_swing(c, piece.count - 1) <= *highest)
        return;
    mrac_trace trace = {.highest = *highest};
    mrac_trace_follow(&trace, piece);
    *highest = trace.highest;
}
