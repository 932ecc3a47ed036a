#include "equations/compute.h"

#include "equations/lookup.h"
#include "simd/kernels.h"

/* A function such as sin takes about as long as this many multiplications. */
enum { FUNCTION_COST = 20 };

static bool eliminates(mrac_value node) {
    return node->operation == MRAC_OP_SOLVE || node->operation == MRAC_OP_DETERMINANT;
}

size_t mrac_eq_room(mrac_value node) {
    return mrac_eq_size(node) + (eliminates(node) ? mrac_eq_size(node->operands[0]) : 0);
}

double mrac_eq_cost(mrac_value node) {
    if (mrac_is_product(node->operation))
        return (double)mrac_eq_size(node) * (double)node->operands[1]->rows;
    if (eliminates(node))
        return (double)mrac_eq_room(node) * (double)node->operands[0]->rows;
    return (double)mrac_eq_size(node) * (node->operation >= MRAC_OP_POWER ? FUNCTION_COST : 1);
}

void mrac_eq_compute_each(mrac_value node, const double *const *x, unsigned scalars, double *out,
                          size_t size) {
    const mrac_operation_info *info = &mrac_operations[node->operation];
    const size_t step[] = {!(scalars & 1), !(scalars & 2), !(scalars & 4)};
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

static void elementwise(mrac_value node, const double *const *x, double *out) {
    unsigned scalars = 0;
    for (size_t k = 0; k < node->count; k++)
        scalars |= (unsigned)mrac_eq_is_scalar(node->operands[k]) << k;
    mrac_eq_compute_each(node, x, scalars, out, mrac_eq_size(node));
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

static void product(mrac_value node, const double *a, const double *b, double *out) {
    const mrac_array_kernels *kernels = mrac_simd_kernels()->arrays;
    size_t inner = node->operands[1]->rows;
    if (inner == 1)
        kernels->outer_product(a, node->rows, b, node->columns, out);
    else if (node->rows == 1)
        kernels->transposed_product(b, inner, node->columns, a, out);
    else if (node->operation == MRAC_OP_PRODUCT)
        for (size_t j = 0; j < node->columns; j++)
            kernels->product(a, node->rows, inner, b + j * inner, out + j * node->rows);
    else
        for (size_t j = 0; j < node->columns; j++)
            kernels->transposed_product(a, inner, node->rows, b + j * inner, out + j * node->rows);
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
        for (size_t k = 0; k < node->count; out += mrac_eq_size(node->operands[k++]))
            memcpy(out, operands[k], mrac_eq_size(node->operands[k]) * sizeof *out);
        break;
    case MRAC_OP_PRODUCT:
    case MRAC_OP_TRANSPOSED_PRODUCT:
        product(node, operands[0], operands[1], out);
        break;
    case MRAC_OP_SOLVE:
        mrac_solve_square(operands[0], operands[1], node->rows, node->columns,
                          out + mrac_eq_size(node), out);
        break;
    case MRAC_OP_DETERMINANT:
        *out = mrac_determinant(operands[0], node->operands[0]->rows, out + 1);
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
