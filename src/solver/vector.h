/* CVODE's vectors, on the SIMD kernels. Their memory belongs to a scope. */
#ifndef MRAC_SOLVER_VECTOR_H
#define MRAC_SOLVER_VECTOR_H

#include "base/scope.h"
#include "simd/kernels.h"

#include <sundials/sundials_nvector.h>

enum { MRAC_MOST_VECTORS = 80 };

/* What all vectors of one length share. */
typedef struct {
    mrac_scope *scope;
    SUNContext context;
    struct _generic_N_Vector_Ops operations;
    size_t length, head;
    /* If set, this gives the weighted square of everything after the head. */
    double (*tail_square)(void *owner, const double *tail);
    void *owner;
    size_t count;
    double *members[MRAC_MOST_VECTORS]; /* the values of every full vector */
} mrac_space;

typedef struct {
    struct _generic_N_Vector base;
    double *values;
    size_t length;
    const mrac_kernels *kernels;
    mrac_space *space;
} mrac_vector;

mrac_space *mrac_space_new(mrac_scope *scope, SUNContext context, size_t count, size_t head);

/* An operation covers the length of its output, so one that writes to a vector with `head_only`
 * set skips the weights. */
N_Vector mrac_vector_new(mrac_space *space, bool head_only);

static inline double *mrac_values(N_Vector vector) {
    return ((mrac_vector *)vector)->values;
}

#endif
