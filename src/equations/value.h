/* A value is a node of a graph: one operation on earlier values.
 *
 * Every matrix in this folder is stored column by column, as in MATLAB: entry (i, j) is at
 * [i + j rows]. That includes the inputs and outputs of programs, so each column of an N by l
 * matrix of weights is contiguous. Only a mrac_matrix is stored row by row. */
#pragma once

#include "equations/operations.h"

#include <stdint.h>

typedef const struct mrac_graph_node *mrac_value;

/* A caller's C function. It must outlive the programs that call it. */
typedef struct mrac_native {
    const char *name;
    /* `context` is the workspace's. `out` [count] is aligned to 64 bytes, and has room for `count`
     * rounded up to a multiple of 8. */
    void (*call)(const struct mrac_native *self, void *context, const double *const *arguments,
                 double *out, size_t count);
    const void *data;
    /* It has one argument, which `out` may overwrite. Each entry of the result uses only its own.
     */
    bool elementwise;
    bool fixed;    /* it has no arguments, and gives the same finite numbers throughout a run */
    unsigned uses; /* the kinds of input that it reads for itself */
    /* For a projection: puts the state that is its first argument back in its set. May be NULL. */
    void (*clip)(const struct mrac_native *self, void *context, double *values);
    /* NULL, or its derivative by entry i of argument k. That takes [k; i] and then the arguments.
     * It gives the derivative and a 0, or zeros and a 1 to ask for a difference instead. */
    const struct mrac_native *slope;
} mrac_native;

typedef struct {
    size_t first, down, across;
    const mrac_native *native;
} mrac_node_detail;

typedef struct mrac_graph_node {
    mrac_operation operation;
    size_t rows, columns;
    size_t count;
    const mrac_value *operands; /* [count] */
    const double *numbers;      /* of a constant; otherwise NULL */
    mrac_node_detail detail;
    const char *const *problems; /* see mrac_eq_with_unreadable; otherwise NULL */
    const char *name;      /* of the input, or of the first definition that gave it; or NULL */
    unsigned uses;         /* the caller's bits, of all the inputs that it depends on */
    bool varies;           /* it can change within a run */
    bool may_fail;         /* it can be NaN or infinite though the inputs are of ordinary size */
    bool is_truth;         /* its entries are 0 or 1 */
    bool unwatched;        /* it was only ever built while the graph was `unwatched` */
    size_t id;             /* larger than those of its operands */
    size_t walk, position; /* the last walk that reached it, and its place in that */
} mrac_graph_node;

static inline size_t mrac_eq_size(mrac_value value) {
    return value->rows * value->columns;
}

static inline bool mrac_eq_is_scalar(mrac_value value) {
    return value->rows == 1 && value->columns == 1;
}

static inline bool mrac_eq_is_vector(mrac_value value) {
    return value->rows == 1 || value->columns == 1;
}

static inline bool mrac_eq_same_shape(mrac_value a, mrac_value b) {
    return a->rows == b->rows && a->columns == b->columns;
}

/* The number of a constant scalar, and NaN for any other value. */
static inline double mrac_eq_as_number(mrac_value value) {
    return value->numbers && mrac_eq_is_scalar(value) ? value->numbers[0] : NAN;
}

static inline bool mrac_eq_is_number(mrac_value value, double number) {
    return mrac_eq_as_number(value) == number;
}

/* Whether it is a .* a, which is also how a.^2 is built. */
static inline bool mrac_eq_is_squaring(mrac_value value) {
    return value->operation == MRAC_OP_MULTIPLY && value->operands[0] == value->operands[1];
}

/* Whether it is a constant with that number in every entry. */
static inline bool mrac_eq_is_all(mrac_value value, double number) {
    for (size_t i = 0; value->numbers && i < mrac_eq_size(value); i++)
        if (value->numbers[i] != number)
            return false;
    return value->numbers != NULL;
}

/* Where entry (i, j) of a view is found, or where that of a scatter's operand goes. */
static inline size_t mrac_eq_offset(const mrac_node_detail *detail, size_t i, size_t j) {
    return detail->first + i * detail->down + j * detail->across;
}

/* Whether it is a view of consecutive entries, in their order. */
static inline bool mrac_eq_is_slice(mrac_value value) {
    return value->operation == MRAC_OP_VIEW && value->detail.down == 1 &&
           value->detail.across == value->rows;
}

/* Whether it is a matrix put together from scalars, one for each entry. */
static inline bool mrac_eq_is_packed(mrac_value value) {
    return value->operation == MRAC_OP_JOIN && value->count == mrac_eq_size(value);
}
