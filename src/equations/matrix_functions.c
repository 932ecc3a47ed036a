/* The functions that make, measure and rearrange matrices. */
#include "base/random.h"
#include "equations/algebra.h"

typedef struct {
    size_t rows, columns;
} shape;

static size_t whole_number(mrac_graph *graph, const mrac_function *self, mrac_value value,
                           size_t i) {
    double number = value->numbers ? value->numbers[i] : NAN;
    if (!(number >= 0 && number == floor(number)))
        mrac_eq_refuse(graph, "%s needs sizes that are constant whole numbers", self->name);
    if (number > MRAC_EQ_MAX_ENTRIES)
        mrac_eq_refuse(graph, "a size of %g would not fit; the limit is %d entries", number,
                       MRAC_EQ_MAX_ENTRIES);
    return (size_t)number;
}

/* From (), (n), (rows, columns) or ([rows, columns]). */
static shape read_shape(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    if (x.count == 0)
        return (shape){1, 1};
    mrac_value first = x.items[0], last = x.items[x.count - 1];
    if (mrac_eq_size(first) == 0 || mrac_eq_size(last) == 0 ||
        mrac_eq_size(first) + mrac_eq_size(last) > (x.count == 1 ? 4 : 2))
        mrac_eq_refuse(graph, "%s needs the rows and the columns, as in (2, 3)", self->name);
    return (shape){whole_number(graph, self, first, 0),
                   whole_number(graph, self, last, mrac_eq_size(last) - 1)};
}

static mrac_value filled(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    shape size = read_shape(graph, self, x);
    return mrac_eq_filled(graph, size.rows, size.columns, self->code);
}

static mrac_value eye(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    shape size = read_shape(graph, self, x);
    if (size.rows == size.columns)
        return mrac_eq_identity(graph, size.rows);
    double *numbers = mrac_eq_reserve(graph, size.rows, size.columns);
    for (size_t i = 0; i < size.rows && i < size.columns; i++)
        numbers[i + i * size.rows] = 1;
    return mrac_eq_constant(graph, size.rows, size.columns, numbers);
}

/* The state's name picks the stream, so that its draws do not change with the other lines. */
static mrac_value draw(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    if (!graph->first_value_of)
        mrac_eq_refuse(graph, "%s may stand only in a state's first value, as in W(0) = %s(3, 2)",
                       self->name, self->name);
    shape size = read_shape(graph, self, x);
    size_t key = (size_t)mrac_stream(graph->draws++, graph->first_value_of);
    return mrac_eq_make(
        graph, (mrac_graph_node){self->code, size.rows, size.columns, .detail.first = key});
}

static mrac_value reshape(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    size_t count = mrac_eq_size(x.items[0]);
    for (size_t k = 1; k < x.count && x.count == 3; k++) {
        mrac_value other = x.items[3 - k];
        if (mrac_eq_size(x.items[k]) == 0 && mrac_eq_is_scalar(other)) /* [] is worked out */
            x.items[k] = mrac_eq_number(
                graph, floor((double)count / fmax(1, (double)whole_number(graph, self, other, 0))));
    }
    shape size = read_shape(graph, self, (mrac_value_list){x.count - 1, x.items + 1});
    return mrac_eq_reshape(graph, x.items[0], size.rows, size.columns);
}

/* The k-th diagonal is the main one of the matrix less its first k columns or its first -k rows. */
static mrac_value diag(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value a = x.items[0];
    if (a->rows == 0 && a->columns == 0 && x.count == 1)
        return a;
    if (x.count == 1 || mrac_eq_is_number(x.items[1], 0))
        return mrac_eq_is_vector(a) ? mrac_eq_diagonal(graph, a, mrac_eq_size(a))
                                    : mrac_eq_diagonal_of(graph, a);
    if (!mrac_eq_is_scalar(x.items[1]))
        mrac_eq_refuse(graph, "diag(v, k) needs one number k; for two entries, write diag([a, b])");
    mrac_value k = mrac_eq_unary(graph, MRAC_OP_ABS, x.items[1]);
    size_t offset = whole_number(graph, self, k, 0);
    bool above = x.items[1]->numbers[0] > 0;
    if (mrac_eq_is_vector(a))
        return MRAC_FORMULA(graph,
                            above ? "[zeros(numel(a), k), diag(a); zeros(k, numel(a) + k)]"
                                  : "[zeros(k, numel(a) + k); diag(a), zeros(numel(a), k)]",
                            a, k);
    size_t right = above ? offset : 0, down = above ? 0 : offset;
    if (right >= a->columns || down >= a->rows)
        mrac_eq_refuse(graph, "a %s matrix has no such diagonal", mrac_eq_shape(graph, a));
    mrac_node_detail corner = {right * a->rows + down, 1, a->rows};
    a = mrac_eq_view(graph, a, a->rows - down, a->columns - right, corner);
    return mrac_eq_diagonal_of(graph, a);
}

static bool is_along_rows(mrac_graph *graph, const mrac_function *self, mrac_value dimension) {
    if (!mrac_eq_is_number(dimension, 1) && !mrac_eq_is_number(dimension, 2))
        mrac_eq_refuse(graph, "the dimension in %s must be 1 or 2", self->name);
    return mrac_eq_is_number(dimension, 2);
}

static mrac_value size_of(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    double sides[] = {(double)x.items[0]->rows, (double)x.items[0]->columns};
    return x.count == 1 ? mrac_eq_matrix(graph, (mrac_matrix){1, 2, sides})
                        : mrac_eq_number(graph, sides[is_along_rows(graph, self, x.items[1])]);
}

static mrac_value numel(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    (void)self;
    return mrac_eq_number(graph, (double)mrac_eq_size(x.items[0]));
}

/* The dimension in argument k, or else the first that is not 1. */
static bool works_along_rows(mrac_graph *graph, const mrac_function *self, mrac_value_list x,
                             size_t k) {
    return x.count > k ? is_along_rows(graph, self, x.items[k]) : x.items[0]->rows == 1;
}

enum { SUM, MEAN };

static mrac_value sum(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value a = x.items[0];
    if (x.count == 1 && a->rows == 0 && a->columns == 0) /* sum([]) is 0 */
        a = mrac_eq_filled(graph, 0, 1, 0);
    bool along_rows = works_along_rows(graph, self, x, 1);
    size_t count = along_rows ? a->columns : a->rows;
    a = along_rows ? mrac_eq_product(graph, a, mrac_eq_filled(graph, count, 1, 1))
                   : mrac_eq_product(graph, mrac_eq_filled(graph, 1, count, 1), a);
    return self->code == MEAN ? mrac_eq_divide(graph, a, mrac_eq_number(graph, (double)count)) : a;
}

static mrac_value diff(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value a = x.items[0];
    if (x.count > 1 && (x.items[1]->varies || !mrac_eq_is_scalar(x.items[1])))
        mrac_eq_refuse(graph,
                       "diff(v, n) gives the differences of v's entries, n times over; for a "
                       "derivative, write jacobian(f, x)");
    size_t order = x.count > 1 ? whole_number(graph, self, x.items[1], 0) : 1;
    bool along_rows = works_along_rows(graph, self, x, 2);
    if (order == 0 || order >= (along_rows ? a->columns : a->rows))
        mrac_eq_refuse(graph,
                       "diff cannot take differences of order %zu in a %s value; it is not a "
                       "derivative. A rate is written dz/dt = ..., and a slope jacobian(f, x)",
                       order, mrac_eq_shape(graph, a));
    while (order-- > 0) {
        size_t rows = a->rows - !along_rows, columns = a->columns - along_rows;
        mrac_node_detail earlier = {0, 1, a->rows}, later = {along_rows ? a->rows : 1, 1, a->rows};
        mrac_value next = mrac_eq_view(graph, a, rows, columns, later);
        a = mrac_eq_subtract(graph, next, mrac_eq_view(graph, a, rows, columns, earlier));
    }
    return a;
}

/* Each half is measured from its own end, so that both ends are exact. */
static mrac_value linspace(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value first = x.items[0], last = x.items[1];
    if (!mrac_eq_is_scalar(first) || !mrac_eq_is_scalar(last) ||
        !mrac_eq_is_scalar(x.items[x.count - 1]))
        mrac_eq_refuse(graph, "linspace(first, last, count) takes single numbers");
    size_t count = x.count > 2 ? whole_number(graph, self, x.items[2], 0) : 100;
    if (count <= 1)
        return mrac_eq_spread(graph, last, 1, count);
    double *shares = mrac_eq_reserve(graph, 1, count), *steps = mrac_eq_reserve(graph, 1, count);
    for (size_t i = 0; i < count; i++) {
        shares[i] = 2 * i + 1 == count ? 0.5 : (double)(2 * i >= count);
        steps[i] = (double)i - shares[i] * (double)(count - 1);
    }
    mrac_value share = mrac_eq_constant(graph, 1, count, shares),
               k = mrac_eq_constant(graph, 1, count, steps);
    return MRAC_FORMULA(graph, "blend(share, last, first) + k * ((last - first) / (numel(k) - 1))",
                        share, k, first, last);
}

enum { TRACE, INVERSE, DETERMINANT };

static mrac_value of_square(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value a = x.items[0];
    if (a->rows != a->columns)
        mrac_eq_refuse(graph, "%s needs a square matrix, but has a %s one", self->name,
                       mrac_eq_shape(graph, a));
    if (self->code == TRACE)
        return mrac_eq_total(graph, mrac_eq_diagonal_of(graph, a));
    return self->code == INVERSE ? mrac_eq_inverse(graph, a) : mrac_eq_determinant(graph, a);
}

enum { DOT, CROSS };

static mrac_value of_vectors(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    mrac_value a = x.items[0], b = x.items[1];
    size_t length = self->code == CROSS ? 3 : mrac_eq_size(a);
    for (size_t k = 0; k < 2; k++)
        if (!mrac_eq_is_vector(x.items[k]) || mrac_eq_size(x.items[k]) != length)
            mrac_eq_refuse(graph, "%s needs two vectors of %zu entries, but has %s and %s",
                           self->name, length, mrac_eq_shape(graph, a), mrac_eq_shape(graph, b));
    if (self->code == DOT)
        return mrac_eq_dot(graph, a, b);
    mrac_value column = MRAC_FORMULA(
        graph, "[a(2)*b(3) - a(3)*b(2); a(3)*b(1) - a(1)*b(3); a(1)*b(2) - a(2)*b(1)]", a, b);
    return a->rows == 3 && b->rows == 3 ? column : mrac_eq_transpose(graph, column);
}

/* Each column of kron(a, b) has the entries of a column of b times a column of a, transposed. */
static mrac_value kron(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    (void)self;
    mrac_value a = x.items[0], b = x.items[1];
    size_t rows = a->rows * b->rows, columns = a->columns * b->columns;
    mrac_eq_check_size(graph, rows, columns);
    mrac_value *parts = mrac_eq_list(graph, columns);
    for (size_t j = 0; j < columns; j++)
        parts[j] = mrac_eq_outer(graph, mrac_eq_columns(graph, b, j % b->columns, 1),
                                 mrac_eq_columns(graph, a, j / b->columns, 1));
    return mrac_eq_join(graph, rows, columns, parts, columns);
}

const mrac_function mrac_matrix_functions[] = {
    {"zeros", 1, 2, filled, .code = 0},
    {"ones", 1, 2, filled, .code = 1},
    {"eye", 1, 2, eye},
    {"rand", 0, 2, draw, .code = MRAC_OP_UNIFORM},
    {"randn", 0, 2, draw, .code = MRAC_OP_NORMAL},
    {"reshape", 2, 3, reshape, .keeps_logical = true},
    {"diag", 1, 2, diag, .keeps_logical = true},
    {"size", 1, 2, size_of},
    {"numel", 1, 1, numel},
    {"length", 1, 1, .formula = "min(numel(a), max(size(a)))"},
    {"sum", 1, 2, sum, .code = SUM},
    {"mean", 1, 2, sum, .code = MEAN},
    {"diff", 1, 3, diff},
    {"linspace", 2, 3, linspace},
    {"trace", 1, 1, of_square, .code = TRACE},
    {"inv", 1, 1, of_square, .code = INVERSE},
    {"det", 1, 1, of_square, .code = DETERMINANT},
    {"dot", 2, 2, of_vectors, .code = DOT},
    {"cross", 2, 2, of_vectors, .code = CROSS},
    {"kron", 2, 2, kron},
    {0}};
