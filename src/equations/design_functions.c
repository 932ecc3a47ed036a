/* The functions that factorise or iterate. They take constants, and are worked out at set-up. Norms
 * are here too, since that of a matrix is one of them. */
#include "base/matrix.h"
#include "equations/algebra.h"

/* An iteration on n by n matrices takes about this many times n^3 operations. */
enum { ITERATION_COST = 100 };

static mrac_matrix constant(mrac_graph *graph, const mrac_function *self, mrac_value a) {
    size_t side = a->rows > a->columns ? a->rows : a->columns;
    if (side > MRAC_EQ_MAX_DESIGN_SIZE || mrac_eq_size(a) == 0)
        mrac_eq_refuse(graph, "%s takes 1 to %d rows and columns, but has a %s matrix", self->name,
                       MRAC_EQ_MAX_DESIGN_SIZE, mrac_eq_shape(graph, a));
    a = mrac_eq_dense(graph, a);
    if (!a->numbers || a->may_fail)
        mrac_eq_refuse(graph, "%s takes only finite constants, not states, signals or draws",
                       self->name);
    mrac_eq_spend(graph, ITERATION_COST * (double)mrac_eq_size(a) * (double)side);
    return mrac_eq_to_matrix(graph->scope, a);
}

static mrac_matrix square(mrac_graph *graph, const mrac_function *self, mrac_value a, size_t size) {
    if (a->rows != size || a->columns != size)
        mrac_eq_refuse(graph, "%s needs a %zu by %zu matrix where it has a %s one", self->name,
                       size, size, mrac_eq_shape(graph, a));
    return constant(graph, self, a);
}

/* A scalar weight stands for that multiple of I. */
static mrac_matrix weight(mrac_graph *graph, const mrac_function *self, mrac_value a, size_t size) {
    a = mrac_eq_is_scalar(a) ? mrac_eq_diagonal(graph, a, size) : a;
    mrac_matrix matrix = square(graph, self, a, size);
    if (!mrac_is_symmetric(matrix))
        mrac_eq_refuse(graph, "%s needs symmetric weights", self->name);
    return matrix;
}

static mrac_value result(mrac_graph *graph, mrac_matrix matrix, const char *failure) {
    if (!matrix.rows)
        mrac_eq_refuse(graph, "%s", failure);
    return mrac_eq_matrix(graph, matrix);
}

/* X with A X + X A' + Q = 0. */
static mrac_value lyap(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_matrix A = square(graph, self, x.items[0], x.items[0]->rows);
    mrac_matrix Q = weight(graph, self, x.items[1], A.rows);
    return result(graph, mrac_lyapunov(graph->scope, mrac_transpose(graph->scope, A), Q),
                  "lyap(A, Q) needs a Hurwitz A");
}

static mrac_value lqr(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    if (mrac_eq_size(x.items[1]) == 0 && x.items[0]->rows == x.items[1]->rows)
        return mrac_eq_transpose(graph, x.items[1]);
    mrac_matrix B = constant(graph, self, x.items[1]), A = square(graph, self, x.items[0], B.rows);
    mrac_matrix Q = weight(graph, self, x.items[2], B.rows);
    mrac_matrix R = weight(graph, self, x.items[3], B.columns);
    return result(graph, mrac_lqr(graph->scope, A, B, Q, R),
                  "lqr(A, B, Q, R) found no stabilising gain");
}

static mrac_value expm(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_matrix A = square(graph, self, x.items[0], x.items[0]->rows);
    mrac_value exponential = mrac_eq_matrix(graph, mrac_exponential(graph->scope, A));
    if (exponential->may_fail)
        mrac_eq_refuse(graph, "expm overflows");
    return exponential;
}

static mrac_value sqrtm(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_matrix A = square(graph, self, x.items[0], x.items[0]->rows);
    return result(graph, mrac_square_root(graph->scope, A), "sqrtm found no real square root");
}

/* NaN if none is given. */
static double tolerance(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    double given = x.count > 1 ? mrac_eq_as_number(x.items[1]) : NAN;
    if (x.count > 1 && !(given >= 0))
        mrac_eq_refuse(graph, "the tolerance of %s must be one constant, from 0 up", self->name);
    return given;
}

static mrac_value pinv(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_matrix A = constant(graph, self, x.items[0]);
    return mrac_eq_matrix(graph, mrac_eq_pseudoinverse(graph, A, tolerance(graph, self, x)));
}

static mrac_value null_space(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    if (mrac_eq_size(x.items[0]) == 0)
        return mrac_eq_identity(graph, x.items[0]->columns);
    mrac_matrix A = constant(graph, self, x.items[0]);
    return mrac_eq_matrix(graph, mrac_eq_null_space(graph, A, tolerance(graph, self, x)));
}

static mrac_value spectral_norm(mrac_graph *graph, const mrac_function *self, mrac_value a) {
    if (!mrac_eq_dense(graph, a)->numbers)
        mrac_eq_refuse(graph, "norm(M) is the largest singular value, which is known only for a "
                              "constant matrix; write norm(M, 'fro')");
    return mrac_eq_number(graph, mrac_spectral_norm(graph->scope, constant(graph, self, a)));
}

/* The squares of a constant's entries may overflow or vanish where its norm does not. */
static mrac_value euclidean_norm(mrac_graph *graph, mrac_value a) {
    mrac_value squares = mrac_eq_dot(graph, a, a);
    if (a->numbers && !a->may_fail && mrac_eq_size(a) && !isnormal(squares->numbers[0]))
        return mrac_eq_number(graph, mrac_matrix_norm(mrac_eq_to_matrix(graph->scope, a)));
    return mrac_eq_unary(graph, MRAC_OP_SQRT, squares);
}

static const char *const norm_options[] = {"fro", NULL};

static mrac_value norm(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value a = x.items[0];
    double p = x.count > 1 ? mrac_eq_as_number(x.items[1]) : 2;
    if (self->code && x.count > 1)
        mrac_eq_refuse(graph, "norm takes a number or 'fro', but not both");
    if (self->code)
        a = mrac_eq_reshape(graph, a, mrac_eq_size(a), 1);
    bool is_vector = mrac_eq_is_vector(a) || mrac_eq_size(a) == 0;
    if (p == 2 && !mrac_eq_is_scalar(a))
        return is_vector ? euclidean_norm(graph, a) : spectral_norm(graph, self, a);
    if (!is_vector || !(p == 1 || p == 2 || p == INFINITY))
        mrac_eq_refuse(graph, "norm takes 1, 2 or inf for a vector, and 2 or 'fro' for a matrix");
    a = mrac_eq_unary(graph, MRAC_OP_ABS, a);
    if (p < INFINITY || mrac_eq_size(a) == 0)
        return mrac_eq_total(graph, a);
    mrac_value largest = mrac_eq_entry(graph, a, 0);
    for (size_t i = 1; i < mrac_eq_size(a); i++)
        largest = mrac_eq_binary(graph, MRAC_OP_MAX, largest, mrac_eq_entry(graph, a, i));
    return largest;
}

const mrac_function mrac_design_functions[] = {{"norm", 1, 2, norm, .options = norm_options},
                                               {"lyap", 2, 2, lyap},
                                               {"lqr", 4, 4, lqr},
                                               {"expm", 1, 1, expm},
                                               {"sqrtm", 1, 1, sqrtm},
                                               {"pinv", 1, 2, pinv},
                                               {"null", 1, 2, null_space},
                                               {0}};
