#include "equations/compute.h"

#include "equations/lookup.h"
#include "simd/kernels.h"

#include <string.h>

/* A function such as sin takes about as long as this many multiplications. */
enum { FUNCTION_COST = 20 };

static bool eliminates(mrac_value node) {
    return node->operation == MRAC_OP_SOLVE || node->operation == MRAC_OP_DETERMINANT;
}

size_t mrac_eq_room(mrac_value node) {
    return mrac_eq_size(node) + (eliminates(node) ? mrac_eq_size(node->operands[0]) : 0);
}

double mrac_eq_cost(mrac_value node) {
    if (node->operation == MRAC_OP_PRODUCT || node->operation == MRAC_OP_TRANSPOSED_PRODUCT)
        return (double)mrac_eq_size(node) * (double)node->operands[1]->rows;
    if (eliminates(node))
        return (double)mrac_eq_room(node) * (double)node->operands[0]->rows;
    return (double)mrac_eq_size(node) * (node->operation >= MRAC_OP_POWER ? FUNCTION_COST : 1);
}

static void elementwise(mrac_value node, const double *const *x, double *out) {
    const mrac_operation_info *info = &mrac_operations[node->operation];
    size_t size = mrac_eq_size(node), step[3] = {0};
    unsigned scalars = 0;
    for (size_t k = 0; k < node->count; k++) {
        step[k] = !mrac_eq_is_scalar(node->operands[k]);
        scalars |= (unsigned)!step[k] << k;
    }
    if (info->kernel && size > 1) {
        mrac_simd_kernels()->arrays->elementwise[info->kernel](x, scalars, out, size);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        double a = x[0][i * step[0]];
        out[i] = info->unary    ? info->unary(a)
                 : info->binary ? info->binary(a, x[1][i * step[1]])
                                : info->ternary(a, x[1][i * step[1]], x[2][i * step[2]]);
    }
}

static void view(mrac_value node, const double *from, double *out) {
    for (size_t j = 0; j < node->columns; j++)
        for (size_t i = 0; i < node->rows; i++)
            *out++ = from[mrac_eq_offset(&node->detail, i, j)];
}

static void scatter(mrac_value node, const double *from, double *out) {
    memset(out, 0, mrac_eq_size(node) * sizeof(double));
    for (size_t j = 0; j < node->operands[0]->columns; j++)
        for (size_t i = 0; i < node->operands[0]->rows; i++)
            out[mrac_eq_offset(&node->detail, i, j)] += *from++;
}

static void join(mrac_value node, const double *const *parts, double *out) {
    for (size_t k = 0; k < node->count; k++) {
        size_t size = mrac_eq_size(node->operands[k]);
        memcpy(out, parts[k], size * sizeof(double));
        out += size;
    }
}

static void product(mrac_value node, const double *a, const double *b, double *out) {
    const mrac_array_kernels *kernels = mrac_simd_kernels()->arrays;
    size_t inner = node->operands[1]->rows;
    if (node->rows == 1) {
        kernels->transposed_product(b, inner, node->columns, a, out);
        return;
    }
    for (size_t j = 0; j < node->columns; j++)
        if (node->operation == MRAC_OP_PRODUCT)
            kernels->product(a, node->rows, inner, b + j * inner, out + j * node->rows);
        else
            kernels->transposed_product(a, inner, node->rows, b + j * inner, out + j * node->rows);
}

/* One step of Gaussian elimination on `count` columns of n entries: row `pivot` changes places
 * with row k, and its `multipliers` [n] are taken from the rows below. */
static void reduce(double *columns, size_t n, size_t count, size_t k, size_t pivot,
                   const double *multipliers) {
    for (double *column = columns; column < columns + count * n; column += n) {
        double top = column[pivot];
        column[pivot] = column[k];
        column[k] = top;
        for (size_t i = k + 1; i < n; i++)
            column[i] -= multipliers[i] * top;
    }
}

/* Makes a [n, n] upper triangular with partial pivoting, does the same to b [n, count], and
 * returns the determinant. GSL's factorisation allocates, which a running program may not. */
static double eliminate(double *a, size_t n, double *b, size_t count) {
    double determinant = 1;
    for (size_t k = 0; k < n; k++) {
        double *column = a + k * n;
        size_t pivot = k;
        for (size_t i = k + 1; i < n; i++)
            if (fabs(column[i]) > fabs(column[pivot]) || isnan(column[i]))
                pivot = i;
        double top = column[pivot];
        column[pivot] = column[k];
        column[k] = top;
        determinant *= pivot == k ? top : -top;
        for (size_t i = k + 1; i < n && top != 0; i++)
            column[i] /= top;
        reduce(column + n, n, n - k - 1, k, pivot, column);
        reduce(b, n, count, k, pivot, column);
    }
    return determinant;
}

static void solve(mrac_value node, const double *const *operands, double *out) {
    size_t n = node->rows, size = mrac_eq_size(node);
    double *upper = memcpy(out + size, operands[0], n * n * sizeof(double));
    eliminate(upper, n, memcpy(out, operands[1], size * sizeof(double)), node->columns);
    for (double *x = out; x < out + size; x += n)
        for (size_t k = n; k-- > 0;) {
            x[k] /= upper[k + k * n];
            for (size_t i = 0; i < k; i++)
                x[i] -= upper[i + k * n] * x[k];
        }
}

static double determinant(size_t n, const double *a, double *scratch) {
    return eliminate(memcpy(scratch, a, n * n * sizeof(double)), n, scratch, 0);
}

void mrac_eq_compute(mrac_value node, const double *const *operands, double *out) {
    switch (node->operation) {
    case MRAC_OP_VIEW:
        view(node, operands[0], out);
        break;
    case MRAC_OP_SCATTER:
        scatter(node, operands[0], out);
        break;
    case MRAC_OP_JOIN:
        join(node, operands, out);
        break;
    case MRAC_OP_PRODUCT:
    case MRAC_OP_TRANSPOSED_PRODUCT:
        product(node, operands[0], operands[1], out);
        break;
    case MRAC_OP_SOLVE:
        solve(node, operands, out);
        break;
    case MRAC_OP_DETERMINANT:
        *out = determinant(node->operands[0]->rows, operands[0], out + 1);
        break;
    case MRAC_OP_SEGMENT:
        *out = mrac_table_segment(node->operands[1], *operands[0]);
        break;
    case MRAC_OP_TABLE:
        *out = mrac_table_value(node, operands);
        break;
    default:
        elementwise(node, operands, out);
    }
}
