/* Compiled once per instruction set, with VECTOR_OPERATIONS naming the result. */
#include "simd/n_vector.h"

#include "simd/lanes.h"

static inline void linear_sum(double a, N_Vector x, double b, N_Vector y, N_Vector z) {
    double *first = mrac_entries(x), *second = mrac_entries(y), *out = mrac_entries(z);
    size_t length = mrac_vector_length(z);
    EACH (i, length)
        AT(out, i) = a * AT(first, i) + b * AT(second, i);
}

/* Most sums in a step are plain ones, each of which waits for the one before. */
static void linear_sum_or_add(double a, N_Vector x, double b, N_Vector y, N_Vector z) {
    if (a == 1 && b == 1)
        linear_sum(1, x, 1, y, z);
    else
        linear_sum(a, x, b, y, z);
}

static void fill(double c, N_Vector z) {
    EACH (i, mrac_vector_length(z))
        AT(mrac_entries(z), i) = spread(c);
}

static inline void scale(double c, N_Vector x, N_Vector z) {
    double *first = mrac_entries(x), *out = mrac_entries(z);
    size_t length = mrac_vector_length(z);
    EACH (i, length)
        AT(out, i) = c * AT(first, i);
}

static int scale_add_multi(int count, double *a, N_Vector x, N_Vector *y, N_Vector *z) {
    for (int k = 0; k < count; k++)
        linear_sum(a[k], x, 1, y[k], z[k]);
    return 0;
}

static int scale_each(int count, double *c, N_Vector *x, N_Vector *z) {
    for (int k = 0; k < count; k++)
        scale(c[k], x[k], z[k]);
    return 0;
}

const struct _generic_N_Vector_Ops VECTOR_OPERATIONS = {
    .nvlinearsum = linear_sum_or_add,
    .nvconst = fill,
    .nvscale = scale,
    .nvscaleaddmulti = scale_add_multi,
    .nvscalevectorarray = scale_each,
};
