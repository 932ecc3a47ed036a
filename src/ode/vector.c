#include "ode/vector.h"

#include <nvector/nvector_serial.h>

static N_Vector_ID identify(N_Vector vector) {
    (void)vector;
    return SUNDIALS_NVEC_CUSTOM;
}

/* CVODE calls this, so it must return NULL on failure, and not leave by mrac_fail. */
static N_Vector try_vector(mrac_space *space) {
    mrac_vector *vector = mrac_allocate(space->scope, 1, sizeof *vector);
    double *values = mrac_allocate(space->scope, space->length, sizeof *values);
    N_VectorContent_Serial serial = mrac_allocate(space->scope, 1, sizeof *serial);
    if (!vector || !values || !serial || space->count == MRAC_MOST_VECTORS)
        return NULL;
    *serial =
        (struct _N_VectorContent_Serial){.length = (sunindextype)space->length, .data = values};
    *vector =
        (mrac_vector){{.content = serial, .ops = &space->operations, .sunctx = space->context},
                      values,
                      space->length,
                      space};
    space->members[space->count++] = values;
    return &vector->base;
}

static N_Vector clone(N_Vector vector) {
    return try_vector(mrac_space_of(vector));
}

static void destroy(N_Vector vector) {
    (void)vector;
}

/* A plain 2-norm. CVODE's usual mean would dilute the error of a few states among many weights. */
static double error_norm(N_Vector x, N_Vector w) {
    const mrac_space *space = mrac_space_of(x);
    const mrac_kernels *kernels = mrac_simd_kernels();
    if (x == space->solution)
        return 0;
    if (!space->wide_square)
        return sqrt(kernels->weighted_square(mrac_entries(x), mrac_entries(w), space->length));
    return sqrt(kernels->weighted_square(mrac_entries(x), mrac_entries(w), space->small_padded) +
                space->wide_square(space->owner, mrac_entries(x) + space->small_padded));
}

static int linear_combination(int count, double *c, N_Vector *x, N_Vector z) {
    const double *terms[MRAC_MOST_VECTORS];
    for (int k = 0; k < count; k++)
        terms[k] = mrac_entries(x[k]);
    mrac_simd_kernels()->combine((size_t)count, c, terms, mrac_entries(z), mrac_vector_length(z));
    return 0;
}

mrac_space *mrac_space_new(mrac_scope *scope, SUNContext context, size_t count,
                           size_t small_padded) {
    mrac_space *space = MRAC_KEEP(scope, mrac_space, scope, context, *mrac_simd_kernels()->vectors,
                                  count, small_padded);
    struct _generic_N_Vector_Ops *operations = &space->operations;
    operations->nvgetvectorid = identify;
    operations->nvclone = clone;
    operations->nvdestroy = destroy;
    operations->nvwrmsnorm = error_norm;
    operations->nvlinearcombination = linear_combination;
    /* CVODE requires the rest, but no step calls them, so SUNDIALS' own will do. */
    operations->nvgetlength = N_VGetLength_Serial;
    operations->nvdotprod = N_VDotProd_Serial;
    operations->nvprod = N_VProd_Serial;
    operations->nvdiv = N_VDiv_Serial;
    operations->nvabs = N_VAbs_Serial;
    operations->nvinv = N_VInv_Serial;
    operations->nvaddconst = N_VAddConst_Serial;
    operations->nvmaxnorm = N_VMaxNorm_Serial;
    return space;
}

N_Vector mrac_vector_new(mrac_space *space) {
    N_Vector vector = try_vector(space);
    if (!vector)
        mrac_fail(space->scope, MRAC_FAILURE, "out of memory");
    return vector;
}
