#include "equations/algebra.h"

#include "base/short_vectors.h"

enum {
    LONGEST_SCALAR_SIDE = 4, /* products of matrices up to this size become scalar operations */
    MOST_SPARSE_TERMS = 400, /* and so do those with a sparse constant, up to this many terms */
    LONGEST_ORDERED_CHAIN = 12
};

/* A product of constants is done once, so it counts for this share of one that is not. */
#define CONSTANT_COST 1e-3

static bool is_diagonal(mrac_value a) {
    return a->operation == MRAC_OP_DIAGONAL;
}

static _Noreturn void refuse_product(const mrac_graph *graph, size_t rows, size_t columns,
                                     mrac_value b) {
    mrac_eq_refuse(graph, "'*' cannot multiply a %zu by %zu matrix by a %s one%s", rows, columns,
                   mrac_eq_shape(graph, b),
                   rows == b->rows && columns == b->columns
                       ? "; transpose one with ', or multiply their entries with .*"
                       : "");
}

/* diag(d) a if `by_rows`, or else a diag(d), with `operation` in place of the multiplication. */
static mrac_value scale_by(mrac_graph *graph, mrac_operation operation, mrac_value a, mrac_value d,
                           bool by_rows) {
    if (is_diagonal(a))
        return mrac_eq_diagonal(graph, mrac_eq_binary(graph, operation, a->operands[0], d),
                                a->rows);
    if (!mrac_eq_is_scalar(d))
        d = mrac_eq_view(graph, d, a->rows, a->columns, (mrac_node_detail){0, by_rows, !by_rows});
    return mrac_eq_binary(graph, operation, a, d);
}

/* Whether `a` is a constant with so many zeros that leaving them out of `uses` products pays. */
static bool is_sparse(mrac_value a, size_t uses) {
    size_t size = mrac_eq_size(a), nonzero = 0;
    if (!a->numbers || a->rows > MRAC_EQ_SEPARATE || a->columns > MRAC_EQ_SEPARATE ||
        uses > MRAC_EQ_SMALL)
        return false;
    for (size_t i = 0; i < size; i++)
        nonzero += a->numbers[i] != 0;
    return 2 * nonzero <= size && nonzero * uses <= MOST_SPARSE_TERMS;
}

static bool goes_by_entries(mrac_value a, mrac_value b) {
    bool small = a->rows <= LONGEST_SCALAR_SIDE && a->columns <= LONGEST_SCALAR_SIDE &&
                 b->columns <= LONGEST_SCALAR_SIDE;
    return small || (double)mrac_eq_size(a) * (double)b->columns <= MRAC_EQ_SMALL ||
           (!b->numbers && is_sparse(a, b->columns)) || (!a->numbers && is_sparse(b, a->rows));
}

/* Zero times a value that may be NaN is kept so that the NaN comes through. In a shipped block it
 * is enough if it does so in another row, and a group of runs sees it in its error control. */
static bool has_needless_zero(const mrac_graph *graph, mrac_value a, size_t row, size_t column) {
    if (!graph->unwatched || !a->numbers)
        return false;
    const double *entries = a->numbers + column * a->rows;
    return entries[row] == 0 && (graph->abreast || mrac_dot(entries, entries, a->rows) > 0);
}

static mrac_value product_by_entries(mrac_graph *graph, mrac_value a, mrac_value b) {
    size_t size = a->rows * b->columns;
    mrac_value *entries = mrac_eq_list(graph, size);
    for (size_t at = 0; at < size; at++) {
        entries[at] = mrac_eq_number(graph, 0);
        for (size_t k = 0; k < a->columns; k++) {
            mrac_value left = mrac_eq_entry(graph, a, at % a->rows + k * a->rows);
            mrac_value right = mrac_eq_entry(graph, b, k + at / a->rows * b->rows);
            if (!has_needless_zero(graph, a, at % a->rows, k))
                entries[at] = mrac_eq_add(graph, entries[at], mrac_eq_times(graph, left, right));
        }
    }
    return mrac_eq_join(graph, a->rows, b->columns, entries, size);
}

mrac_value mrac_eq_product(mrac_graph *graph, mrac_value a, mrac_value b) {
    if (mrac_eq_is_scalar(a) || mrac_eq_is_scalar(b))
        return mrac_eq_times(graph, a, b);
    if (a->columns != b->rows)
        refuse_product(graph, a->rows, a->columns, b);
    if (mrac_eq_size(a) == 0 || mrac_eq_size(b) == 0 || (!b->may_fail && mrac_eq_is_all(a, 0)) ||
        (!a->may_fail && mrac_eq_is_all(b, 0)))
        return mrac_eq_filled(graph, a->rows, b->columns, 0);
    if (is_diagonal(a))
        return scale_by(graph, MRAC_OP_MULTIPLY, b, a->operands[0], true);
    if (is_diagonal(b))
        return scale_by(graph, MRAC_OP_MULTIPLY, a, b->operands[0], false);
    if (!graph->keeps_form && goes_by_entries(a, b))
        return product_by_entries(graph, a, b);
    mrac_value turned = mrac_eq_transposed_from(a);
    return mrac_eq_make(
        graph, (mrac_graph_node){turned ? MRAC_OP_TRANSPOSED_PRODUCT : MRAC_OP_PRODUCT, a->rows,
                                 b->columns, 2, (mrac_value[]){turned ? turned : a, b}});
}

/* The cheapest way to multiply a run of matrices. */
typedef struct {
    double cost;
    size_t split; /* the last matrix of the left part */
    bool diagonal, constant;
} ordering;

/* The matrices of a product, whose shapes agree, and the product of its scalars. */
typedef struct {
    mrac_value matrices[LONGEST_ORDERED_CHAIN], scalar;
    size_t count;
    ordering (*best)[LONGEST_ORDERED_CHAIN]; /* for matrices i to j */
} chain;

static ordering cheapest_split(const chain *of, size_t i, size_t j) {
    double rows = (double)of->matrices[i]->rows, columns = (double)of->matrices[j]->columns;
    ordering best = {INFINITY, i};
    for (size_t k = i; k < j; k++) {
        ordering left = of->best[i][k], right = of->best[k + 1][j];
        bool constant = left.constant && right.constant;
        double work = (left.diagonal ? 1 : rows) * (double)of->matrices[k]->columns *
                      (right.diagonal ? 1 : columns);
        double cost = left.cost + right.cost + work * (constant ? CONSTANT_COST : 1);
        if (cost <= best.cost)
            best = (ordering){cost, k, left.diagonal && right.diagonal, constant};
    }
    return best;
}

static mrac_value multiply_range(mrac_graph *graph, const chain *of, size_t i, size_t j) {
    if (i >= j)
        return of->matrices[i];
    mrac_value left = multiply_range(graph, of, i, of->best[i][j].split);
    return mrac_eq_product(graph, left, multiply_range(graph, of, of->best[i][j].split + 1, j));
}

/* The textbook dynamic programme. It leaves the chain without matrices. */
static mrac_value multiply_matrices(mrac_graph *graph, chain *of) {
    size_t count = of->count;
    for (size_t i = count; i-- > 0;) {
        of->best[i][i] = (ordering){0, i, is_diagonal(of->matrices[i]), !of->matrices[i]->varies};
        for (size_t j = i + 1; j < count; j++)
            of->best[i][j] = cheapest_split(of, i, j);
    }
    of->count = 0;
    return multiply_range(graph, of, 0, count - 1);
}

static void append(mrac_graph *graph, chain *of, mrac_value factor) {
    if (mrac_eq_is_scalar(factor)) {
        of->scalar = mrac_eq_times(graph, of->scalar, factor);
        return;
    }
    if (of->count && of->matrices[of->count - 1]->columns != factor->rows)
        refuse_product(graph, of->matrices[0]->rows, of->matrices[of->count - 1]->columns, factor);
    if (is_diagonal(factor) && mrac_eq_is_scalar(factor->operands[0])) {
        of->scalar = mrac_eq_times(graph, of->scalar, factor->operands[0]);
        factor = mrac_eq_identity(graph, factor->rows);
    }
    of->matrices[of->count++] = factor;
    if ((of->matrices[0]->rows == 1 && factor->columns == 1) || of->count == LONGEST_ORDERED_CHAIN)
        append(graph, of, multiply_matrices(graph, of));
}

/* The scalar goes to the smallest matrix, unless the result is smaller still. */
mrac_value mrac_eq_product_of(mrac_graph *graph, const mrac_value *factors, size_t count) {
    ordering best[LONGEST_ORDERED_CHAIN][LONGEST_ORDERED_CHAIN];
    chain of = {.scalar = mrac_eq_number(graph, 1), .best = best};
    for (size_t k = 0; k < count; k++)
        append(graph, &of, factors[k]);
    if (of.count == 0)
        return of.scalar;
    mrac_value *smallest = NULL;
    size_t least = of.matrices[0]->rows * of.matrices[of.count - 1]->columns;
    for (size_t k = 0; k < of.count; k++)
        if (mrac_eq_size(of.matrices[k]) < least) {
            smallest = &of.matrices[k];
            least = mrac_eq_size(*smallest);
        }
    if (!smallest)
        return mrac_eq_times(graph, of.scalar, multiply_matrices(graph, &of));
    *smallest = mrac_eq_times(graph, of.scalar, *smallest);
    return multiply_matrices(graph, &of);
}

mrac_value mrac_eq_dot(mrac_graph *graph, mrac_value a, mrac_value b) {
    mrac_value row = mrac_eq_reshape(graph, a, 1, mrac_eq_size(a));
    return mrac_eq_product(graph, row, mrac_eq_reshape(graph, b, mrac_eq_size(a), 1));
}

mrac_value mrac_eq_total(mrac_graph *graph, mrac_value a) {
    return mrac_eq_dot(graph, mrac_eq_filled(graph, mrac_eq_size(a), 1, 1), a);
}

mrac_value mrac_eq_determinant(mrac_graph *graph, mrac_value a) {
    if (a->rows <= 1)
        return a->rows ? a : mrac_eq_number(graph, 1);
    a = mrac_eq_dense(graph, a);
    return a->rows == 2 ? MRAC_FORMULA(graph, "a(1) * a(4) - a(2) * a(3)", a)
                        : mrac_eq_make(graph, (mrac_graph_node){MRAC_OP_DETERMINANT, 1, 1, 1, &a});
}

/* For two equations, Cramer's rule is as accurate as elimination with pivoting. */
static const char cramers_rule[] = "[(a(4) * b(1, :) - a(3) * b(2, :)) / det(a);"
                                   " (a(1) * b(2, :) - a(2) * b(1, :)) / det(a)]";

mrac_value mrac_eq_solve(mrac_graph *graph, mrac_value a, mrac_value b) {
    if (mrac_eq_is_scalar(a))
        return mrac_eq_divide(graph, b, a);
    if (a->rows != b->rows || a->rows < a->columns)
        mrac_eq_refuse(graph,
                       "'\\' needs a square or tall matrix, and as many rows on its right, but has "
                       "%s and %s",
                       mrac_eq_shape(graph, a), mrac_eq_shape(graph, b));
    if (mrac_eq_size(a) == 0 || mrac_eq_size(b) == 0)
        return mrac_eq_filled(graph, a->columns, b->columns, 0);
    if (is_diagonal(a))
        return scale_by(graph, MRAC_OP_DIVIDE, b, a->operands[0], true);
    if (a->rows > a->columns)
        return mrac_eq_least_squares(graph, a, b);
    b = mrac_eq_dense(graph, b);
    if (a->numbers && !b->numbers)
        return mrac_eq_product(graph, mrac_eq_inverse(graph, a), b);
    if (a->rows == 2 && !a->numbers && b->columns <= LONGEST_SCALAR_SIDE)
        return MRAC_FORMULA(graph, cramers_rule, a, b);
    return mrac_eq_make(
        graph, (mrac_graph_node){MRAC_OP_SOLVE, b->rows, b->columns, 2, (mrac_value[]){a, b}});
}

mrac_value mrac_eq_inverse(mrac_graph *graph, mrac_value a) {
    return mrac_eq_solve(graph, a, mrac_eq_identity(graph, a->rows));
}
