/* CVODE's vectors, on the SIMD kernels. Their memory belongs to a scope. */
#ifndef MRAC_ODE_VECTOR_H
#define MRAC_ODE_VECTOR_H

#include "base/scope.h"
#include "simd/kernels.h"

#include <sundials/sundials_nvector.h>

enum { MRAC_MOST_VECTORS = 80 };

/* What all vectors of one length share. */
typedef struct {
    mrac_scope *scope;
    SUNContext context;
    struct _generic_N_Vector_Ops operations;
    size_t length, small_padded;
    /* If set, this gives the weighted square of everything after the small states. */
    double (*wide_square)(void *owner, const double *wide);
    void *owner;
    size_t count;
    double *members[MRAC_MOST_VECTORS]; /* the values of every vector */
} mrac_space;

typedef struct {
    struct _generic_N_Vector base;
    double *values;
    size_t length;
    const mrac_kernels *kernels;
    mrac_space *space;
} mrac_vector;

mrac_space *mrac_space_new(mrac_scope *scope, SUNContext context, size_t count,
                           size_t small_padded);

/* An operation covers the length of its output. */
N_Vector mrac_vector_new(mrac_space *space);

static inline double *mrac_entries(N_Vector vector) {
    return ((mrac_vector *)vector)->values;
}

#endif
