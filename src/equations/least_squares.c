#include "base/matrix.h"
#include "equations/algebra.h"

#include <float.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_sort.h>

#define VIEW(a) (&(gsl_matrix){(a).rows, (a).columns, (a).columns, (a).values, NULL, 0})
#define VECTOR(count) (&(gsl_vector){count, 1, mrac_zeros(scope, count, 1).values, NULL, 0})

/* Once rows and columns are balanced, a singular value above this share is not rounding. */
#define CLEAR_OF_ROUNDING 1e-13

enum { BALANCING_PASSES = 30 };

static mrac_svd decompose(mrac_graph *graph, mrac_matrix a) {
    mrac_svd of = mrac_decompose(graph->scope, a);
    if (!of.singular)
        mrac_eq_refuse(graph, "the singular values of this matrix overflow; scale it down");
    return of;
}

static size_t count_above(mrac_svd of, double tolerance) {
    size_t rank = 0;
    while (rank < of.v.rows && of.singular[rank] > tolerance)
        rank++;
    return rank;
}

static double largest_of(const double *entries, size_t count, size_t stride) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(entries[i * stride]));
    return largest;
}

static void scale_towards_one(double *entries, size_t count, size_t stride) {
    int exponent;
    frexp(largest_of(entries, count, stride), &exponent);
    for (size_t i = 0; exponent / 2 && i < count; i++)
        entries[i * stride] = ldexp(entries[i * stride], -exponent / 2);
}

/* The rank once every row and column has entries of size 1, by Ruiz's iteration. */
static size_t balanced_rank(mrac_graph *graph, mrac_matrix a) {
    a = mrac_scaled(graph->scope, 1, a);
    for (int pass = 0; pass < BALANCING_PASSES; pass++) {
        for (size_t j = 0; j < a.columns; j++)
            scale_towards_one(a.values + j, a.rows, a.columns);
        for (size_t i = 0; i < a.rows; i++)
            scale_towards_one(&MRAC_AT(a, i, 0), a.columns, 1);
    }
    mrac_svd of = decompose(graph, a);
    return count_above(of, CLEAR_OF_ROUNDING * of.singular[0]);
}

static size_t rank_of(mrac_graph *graph, mrac_matrix a, mrac_svd of, double tolerance) {
    if (!isnan(tolerance))
        return count_above(of, tolerance);
    tolerance = (double)of.u.rows * DBL_EPSILON * of.singular[0];
    size_t rank = count_above(of, tolerance), balanced = balanced_rank(graph, a);
    if (balanced > rank)
        mrac_eq_refuse(graph,
                       "the rank of this matrix is %zu if its small entries are rounding errors, "
                       "and %zu if they are only in other units. Scale its rows and columns, or "
                       "give pinv or null a tolerance, as in pinv(A, %.1e)",
                       rank, balanced, tolerance);
    return rank;
}

/* For full column rank. Householder's QR is accurate for each row and column if the columns are
 * pivoted and the largest rows come first. */
static mrac_matrix left_inverse(mrac_scope *scope, mrac_matrix a) {
    size_t m = a.rows, n = a.columns, *order = MRAC_NEW(scope, size_t, m + n);
    double *sizes = MRAC_NEW(scope, double, m);
    for (size_t i = 0; i < m; i++)
        sizes[i] = -largest_of(&MRAC_AT(a, i, 0), n, 1);
    gsl_sort_index(order, sizes, 1, m);
    mrac_matrix qr = mrac_zeros(scope, m, n), sorted = mrac_zeros(scope, n, m),
                result = mrac_zeros(scope, n, m);
    for (size_t i = 0; i < m; i++)
        memcpy(&MRAC_AT(qr, i, 0), &MRAC_AT(a, order[i], 0), n * sizeof(double));
    gsl_vector *tau = VECTOR(n);
    gsl_linalg_QRPT_decomp(VIEW(qr), tau, &(gsl_permutation){n, order + m}, &(int){0}, VECTOR(n));
    for (size_t j = 0; j < n; j++) {
        MRAC_AT(sorted, j, j) = 1;
        gsl_linalg_QR_Qvec(VIEW(qr), tau, &(gsl_vector){m, 1, &MRAC_AT(sorted, j, 0), NULL, 0});
    }
    qr.rows = n;
    gsl_blas_dtrsm(CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, 1, VIEW(qr), VIEW(sorted));
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < m; i++)
            MRAC_AT(result, order[m + j], order[i]) = MRAC_AT(sorted, j, i);
    return result;
}

mrac_matrix mrac_eq_pseudoinverse(mrac_graph *graph, mrac_matrix a, double tolerance) {
    mrac_scope *scope = graph->scope;
    if (a.rows < a.columns)
        return mrac_transpose(scope,
                              mrac_eq_pseudoinverse(graph, mrac_transpose(scope, a), tolerance));
    mrac_svd of = decompose(graph, a);
    size_t rank = rank_of(graph, a, of, tolerance);
    if (rank == a.columns)
        return left_inverse(scope, a);
    for (size_t i = 0; i < a.columns; i++)
        for (size_t j = 0; j < a.columns; j++)
            MRAC_AT(of.v, i, j) = j < rank ? MRAC_AT(of.v, i, j) / of.singular[j] : 0;
    return mrac_product(scope, of.v, mrac_transpose(scope, of.u));
}

mrac_matrix mrac_eq_null_space(mrac_graph *graph, mrac_matrix a, double tolerance) {
    mrac_svd of = decompose(graph, a);
    size_t rank = rank_of(graph, a, of, tolerance);
    mrac_matrix basis = mrac_zeros(graph->scope, a.columns, a.columns - rank);
    for (size_t i = 0; i < basis.rows; i++)
        memcpy(&MRAC_AT(basis, i, 0), &MRAC_AT(of.v, i, rank), basis.columns * sizeof(double));
    return basis;
}

/* Modified Gram-Schmidt on [a b], which unlike the normal equations does not square the condition
 * number. A second pass removes what rounding leaves in the largest rows. Each column leaves a row
 * of multipliers, and back substitution goes through those. */
static mrac_value orthogonalise(mrac_graph *graph, mrac_value a, mrac_value b) {
    size_t n = a->columns;
    mrac_value rest = MRAC_FORMULA(graph, "[a, b]", a, b), *rows = mrac_eq_list(graph, n);
    for (size_t k = 0; k < n; k++) {
        mrac_value q = mrac_eq_columns(graph, rest, 0, 1);
        rest = mrac_eq_columns(graph, rest, 1, rest->columns - 1);
        rows[k] = mrac_eq_number(graph, 0);
        for (int pass = 0; pass < 2; pass++) {
            mrac_value shares = MRAC_FORMULA(graph, "(q' * rest) / (q' * q)", q, rest);
            rest = mrac_eq_subtract(graph, rest, mrac_eq_product(graph, q, shares));
            rows[k] = mrac_eq_add(graph, rows[k], shares);
        }
    }
    mrac_value x = rows[n - 1];
    for (size_t k = n - 1; k-- > 0;) {
        mrac_value row = rows[k];
        x = MRAC_FORMULA(graph, "[row(size(x, 1) + 1:end) - row(1:size(x, 1)) * x; x]", row, x);
    }
    return x;
}

mrac_value mrac_eq_least_squares(mrac_graph *graph, mrac_value a, mrac_value b) {
    if (!a->numbers || a->may_fail || a->columns > MRAC_EQ_MAX_DESIGN_SIZE)
        return orthogonalise(graph, a, b);
    mrac_eq_spend(graph, 100 * (double)mrac_eq_size(a) * (double)a->columns);
    mrac_matrix A = mrac_eq_to_matrix(graph->scope, a);
    A = balanced_rank(graph, A) == A.columns ? left_inverse(graph->scope, A)
                                             : mrac_eq_pseudoinverse(graph, A, NAN);
    return mrac_eq_product(graph, mrac_eq_matrix(graph, A), b);
}
