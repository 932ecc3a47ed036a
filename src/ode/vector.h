/* CVODE's vectors, on the SIMD kernels. Their memory belongs to a scope. */
#pragma once

#include "base/scope.h"
#include "simd/kernels.h"
#include "simd/n_vector.h"

/* More steps are kept than the highest order of Adams' method. */
enum { MRAC_MOST_VECTORS = 80, MRAC_STEPS_KEPT = 16 };

/* What all vectors of one length share. */
typedef struct mrac_space {
    mrac_scope *scope;
    SUNContext context;
    struct _generic_N_Vector_Ops operations;
    size_t length, small_padded;
    /* If set, this gives the weighted square of everything after the small states. */
    double (*wide_square)(void *owner, const double *wide);
    void *owner;
    size_t count;
    double *members[MRAC_MOST_VECTORS]; /* the values of every vector */
    /* The rest is for shortcuts/cvode_internals.h. */
    bool is_tested;
    N_Vector solution;             /* CVODE's own, whose norm it does not need; or NULL */
    double steps[MRAC_STEPS_KEPT]; /* a ring of the latest ones */
    int newest_step, order;
} mrac_space;

static inline mrac_space *mrac_space_of(N_Vector vector) {
    return ((mrac_vector *)vector)->space;
}

mrac_space *mrac_space_new(mrac_scope *scope, SUNContext context, size_t count,
                           size_t small_padded);

N_Vector mrac_vector_new(mrac_space *space);
