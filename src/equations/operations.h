/* The operations that a graph is made of, and what is known about each elementwise one. */
#pragma once

#include "equations/arithmetic.h"
#include "simd/arrays.h"

#include <math.h>
#include <stdbool.h>

/* The operands are a, b, c in order, and `first`, `down` and `across` are the node's `detail`. */
typedef enum {
    MRAC_OP_CONSTANT,
    MRAC_OP_INPUT,   /* `first` counts the graph's inputs */
    MRAC_OP_UNIFORM, /* draws from the run's stream, made its own by `first` */
    MRAC_OP_NORMAL,
    MRAC_OP_VIEW,     /* entry (i, j) is a[first + i down + j across]; a step may wrap round */
    MRAC_OP_SCATTER,  /* zeros, with each a(i, j) added at [first + i down + j across] */
    MRAC_OP_JOIN,     /* the entries of all its operands, one after another */
    MRAC_OP_DIAGONAL, /* diag(a), or a I for a scalar; it is never part of a program */
    MRAC_OP_PRODUCT,  /* a b */
    MRAC_OP_TRANSPOSED_PRODUCT, /* a'b */
    MRAC_OP_SOLVE,              /* a \ b, for a square a */
    MRAC_OP_DETERMINANT,
    MRAC_OP_CALL,    /* a caller's C function */
    MRAC_OP_SEGMENT, /* how many of the knots b are at or below a */
    MRAC_OP_TABLE,   /* see lookup.h */

    /* The rest are elementwise. Each operand has the node's shape or is a scalar. */
    MRAC_OP_ADD,
    MRAC_OP_SUBTRACT,
    MRAC_OP_MULTIPLY,
    MRAC_OP_DIVIDE,
    MRAC_OP_NEGATE,
    MRAC_OP_POWER,
    MRAC_OP_CHAIN,  /* a b, but 0 if either is 0: the chain rule past a branch that is not taken */
    MRAC_OP_SELECT, /* b if a is 1, c if a is 0, and their blend between */
    MRAC_OP_EQUAL,
    MRAC_OP_MODULO, /* a - b c, where c is floor(a/b); 0 if a is b c but for rounding */
    MRAC_OP_ATAN2,
    MRAC_OP_HYPOT,
    MRAC_OP_LESS,
    MRAC_OP_LESS_EQUAL,
    MRAC_OP_SIGN,
    MRAC_OP_ABS,
    MRAC_OP_MIN,
    MRAC_OP_MAX,
    MRAC_OP_FLOOR,
    MRAC_OP_CEIL,
    MRAC_OP_ROUND,
    MRAC_OP_SNAP, /* a, or the whole number that it is but for rounding */
    MRAC_OP_SIDE, /* sign(a), where it only decides a tie; the solver does not follow it */
    MRAC_OP_IS_FINITE,
    MRAC_OP_SQRT,
    MRAC_OP_EXP,
    MRAC_OP_EXPM1,
    MRAC_OP_LOG,
    MRAC_OP_LOG2,
    MRAC_OP_LOG10,
    MRAC_OP_SIN,
    MRAC_OP_SIND, /* of degrees */
    MRAC_OP_COS,
    MRAC_OP_TAN,
    MRAC_OP_ASIN,
    MRAC_OP_ACOS,
    MRAC_OP_ATAN,
    MRAC_OP_SINH,
    MRAC_OP_COSH,
    MRAC_OP_TANH,
    MRAC_OP_ASINH,
    MRAC_OP_ACOSH,
    MRAC_OP_ATANH,
    MRAC_OP_ERF,
    MRAC_OP_SECH,
    MRAC_OP_SIGMOID,
    MRAC_OP_SOFTPLUS,
    MRAC_OP_COUNT
} mrac_operation;

typedef enum { MRAC_NO_CORNER, MRAC_KINK, MRAC_JUMP } mrac_corner_kind;

typedef struct {
    const char *name; /* as it is typed */
    /* Exactly one of these is set for an elementwise operation. */
    double (*unary)(double a);
    double (*binary)(double a, double b);
    double (*ternary)(double a, double b, double c);
    mrac_kernel kernel;
    mrac_corner_kind corner;
    bool partial; /* operands of ordinary size can give NaN or infinity */
} mrac_operation_info;

extern const mrac_operation_info mrac_operations[MRAC_OP_COUNT];

static inline bool mrac_is_elementwise(mrac_operation operation) {
    return operation >= MRAC_OP_ADD;
}

static inline bool mrac_is_product(mrac_operation operation) {
    return operation == MRAC_OP_PRODUCT || operation == MRAC_OP_TRANSPOSED_PRODUCT;
}

/* Whether it only adds, negates or rearranges the entries of its operands. */
static inline bool mrac_is_linear(mrac_operation operation) {
    return (operation >= MRAC_OP_VIEW && operation <= MRAC_OP_DIAGONAL) ||
           operation == MRAC_OP_ADD || operation == MRAC_OP_SUBTRACT || operation == MRAC_OP_NEGATE;
}
