/* The arithmetic of those operations that C lacks. All but mrac_is_finite pass a NaN on, which C's
 * comparisons, fmax, pow and hypot do not. */
#pragma once

#include "base/real.h"

#include <string.h>

static inline mrac_real mrac_is_finite(mrac_real a) {
    return isfinite(a) ? 1 : 0;
}

static inline mrac_real mrac_less(mrac_real a, mrac_real b) {
    return isunordered(a, b) ? (mrac_real)NAN : (mrac_real)(a < b);
}

// piece: mrac_power
/* Up to this power, repeated multiplication is faster than pow and loses at most a few bits. */
enum { LARGEST_MULTIPLIED_POWER = 16 };

static inline mrac_real mrac_power(mrac_real a, mrac_real b) {
    if (isunordered(a, b))
        return (mrac_real)NAN;
    if (!(b >= 1 && b <= (mrac_real)LARGEST_MULTIPLIED_POWER && b == (mrac_real)(int)b))
        return MRAC_LIBM(pow)(a, b);
    mrac_real result = a;
    for (int i = 1; i < (int)b; i++)
        result *= a;
    return result;
}

// piece: mrac_chain_rule
static inline mrac_real mrac_chain_rule(mrac_real a, mrac_real b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

// piece: mrac_equal
static inline mrac_real mrac_equal(mrac_real a, mrac_real b) {
    return isunordered(a, b) ? (mrac_real)NAN : (mrac_real)(a == b);
}

// piece: mrac_snap
static inline mrac_real mrac_snap(mrac_real a) {
    mrac_real whole = MRAC_LIBM(round)(a);
    return MRAC_LIBM(fabs)(a - whole) < MRAC_EPSILON * MRAC_LIBM(fabs)(whole) ? whole : a;
}

// piece: mrac_modulo
/* A divisor such as 0.1 is itself rounded, so 0.3 counts as a multiple of it. */
static inline mrac_real mrac_modulo(mrac_real a, mrac_real b, mrac_real quotient) {
    mrac_real rest = a - b * quotient;
    int is_exact = b == MRAC_LIBM(floor)(b) && !(rest * b < 0);
    return !is_exact && quotient != 0 && mrac_snap(a / b) == quotient ? 0 : rest;
}

// piece: mrac_sind
/* The angle is reduced in degrees, which is exact, so multiples of 90 give 0, 1 and -1. */
static inline mrac_real mrac_sind(mrac_real degrees) {
    mrac_real angle = degrees - 360 * MRAC_LIBM(round)(degrees / 360);
    if (MRAC_LIBM(fabs)(angle) > 90)
        angle = (angle > 0 ? 180 : -180) - angle;
    return MRAC_LIBM(sin)(angle / 180 * (mrac_real)3.141592653589793);
}

// piece: mrac_hypot
static inline mrac_real mrac_hypot(mrac_real a, mrac_real b) {
    return isunordered(a, b) ? (mrac_real)NAN : MRAC_LIBM(hypot)(a, b);
}

// piece: mrac_less_equal
static inline mrac_real mrac_less_equal(mrac_real a, mrac_real b) {
    return isunordered(a, b) ? (mrac_real)NAN : (mrac_real)(a <= b);
}

// piece: mrac_signum
static inline mrac_real mrac_signum(mrac_real a) {
    return a > 0 ? 1 : a < 0 ? -1 : MRAC_LIBM(fabs)(a);
}

// piece: mrac_min
static inline mrac_real mrac_min(mrac_real a, mrac_real b) {
    return a < b || isnan(a) ? a : b;
}

// piece: mrac_max
static inline mrac_real mrac_max(mrac_real a, mrac_real b) {
    return a > b || isnan(a) ? a : b;
}

// piece: mrac_sech
static inline mrac_real mrac_sech(mrac_real a) {
    return 1 / MRAC_LIBM(cosh)(a);
}

// piece: mrac_sigmoid
static inline mrac_real mrac_sigmoid(mrac_real a) {
    return 1 / (1 + MRAC_LIBM(exp)(-a));
}

// piece: mrac_softplus
static inline mrac_real mrac_softplus(mrac_real a) {
    return mrac_max(a, 0) + MRAC_LIBM(log1p)(MRAC_LIBM(exp)(-MRAC_LIBM(fabs)(a)));
}

// piece: mrac_select
static inline mrac_real mrac_select(mrac_real share, mrac_real taken, mrac_real other) {
    return share == 1 ? taken : share == 0 ? other : share * taken + (1 - share) * other;
}

// piece: mrac_knots_up_to
/* How many of the rising knots are at or below z, by bisection. */
static inline size_t mrac_knots_up_to(const mrac_real *knots, size_t count, mrac_real z) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (knots[middle] <= z)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// piece: mrac_reduce_columns
/* One step of Gaussian elimination on `count` columns of n entries: row `pivot` changes places
 * with row k, and its `multipliers` [n] are taken from the rows below. */
static inline void mrac_reduce_columns(mrac_real *columns, size_t n, size_t count, size_t k,
                                       size_t pivot, const mrac_real *multipliers) {
    for (mrac_real *column = columns; column < columns + count * n; column += n) {
        mrac_real top = column[pivot];
        column[pivot] = column[k];
        column[k] = top;
        for (size_t i = k + 1; i < n; i++)
            column[i] -= multipliers[i] * top;
    }
}

// piece: mrac_leading_share
/* The size of the first of `count` entries, which are n apart, as a share of their sum. */
static inline mrac_real mrac_leading_share(const mrac_real *row, size_t n, size_t count) {
    mrac_real sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += MRAC_LIBM(fabs)(row[j * n]);
    return MRAC_LIBM(fabs)(row[0]) / sum;
}

// piece: mrac_pivot_row
/* The row with the largest entry of column k of a [n, n], from the diagonal down. If that entry is
 * large only because of its row's units, the rest of the row would swamp the other rows, so one
 * whose entry is large within its own row is taken. */
static inline size_t mrac_pivot_row(const mrac_real *a, size_t n, size_t k) {
    const mrac_real *column = a + k * n, fair_share = (mrac_real)1e-4;
    size_t pivot = k;
    for (size_t i = k + 1; i < n; i++)
        if (MRAC_LIBM(fabs)(column[i]) > MRAC_LIBM(fabs)(column[pivot]) || isnan(column[i]))
            pivot = i;
    if (k + 1 == n || !(mrac_leading_share(column + pivot, n, n - k) < fair_share))
        return pivot;
    mrac_real best = fair_share;
    for (size_t i = k; i < n; i++) {
        mrac_real share = mrac_leading_share(column + i, n, n - k);
        if (share > best) {
            best = share;
            pivot = i;
        }
    }
    return pivot;
}

// piece: mrac_eliminate
/* Makes a [n, n] upper triangular with partial pivoting, does the same to b [n, count], and
 * returns the determinant. It needs no memory of its own, unlike a library's. */
static inline mrac_real mrac_eliminate(mrac_real *a, size_t n, mrac_real *b, size_t count) {
    mrac_real determinant = 1;
    for (size_t k = 0; k < n; k++) {
        mrac_real *column = a + k * n;
        size_t pivot = mrac_pivot_row(a, n, k);
        mrac_real top = column[pivot];
        column[pivot] = column[k];
        column[k] = top;
        determinant *= pivot == k ? top : -top;
        for (size_t i = k + 1; i < n && top != 0; i++)
            column[i] /= top;
        mrac_reduce_columns(column + n, n, n - k - 1, k, pivot, column);
        mrac_reduce_columns(b, n, count, k, pivot, column);
    }
    return determinant;
}

// piece: mrac_solve_square
/* Solves a out = b, for a [n, n] and b [n, columns]. `upper` [n, n] is scratch. */
static inline void mrac_solve_square(const mrac_real *a, const mrac_real *b, size_t n,
                                     size_t columns, mrac_real *upper, mrac_real *out) {
    memcpy(upper, a, n * n * sizeof *a);
    memcpy(out, b, n * columns * sizeof *b);
    mrac_eliminate(upper, n, out, columns);
    for (mrac_real *x = out; x < out + n * columns; x += n)
        for (size_t k = n; k-- > 0;) {
            x[k] /= upper[k + k * n];
            for (size_t i = 0; i < k; i++)
                x[i] -= upper[i + k * n] * x[k];
        }
}

// piece: mrac_determinant
static inline mrac_real mrac_determinant(const mrac_real *a, size_t n, mrac_real *scratch) {
    memcpy(scratch, a, n * n * sizeof *a);
    return mrac_eliminate(scratch, n, scratch, 0);
}

// end of piece
