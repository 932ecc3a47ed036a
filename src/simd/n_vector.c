/* Compiled once per instruction set, with VECTOR_OPERATIONS naming the result. */
#include "simd/n_vector.h"

#include "simd/lanes.h"

/* Sets each register of z, in which X and Y are those of x and y. */
#define SET(z, x, y, value)                                                                        \
    do {                                                                                           \
        double *out = mrac_entries(z);                                                             \
        const double *first = mrac_entries(x), *second = mrac_entries(y);                          \
        size_t length = mrac_vector_length(z);                                                     \
        (void)first, (void)second;                                                                 \
        EACH (i, length)                                                                           \
            AT(out, i) = (value);                                                                  \
    } while (0)
#define X AT(first, i)
#define Y AT(second, i)

static inline void linear_sum(double a, N_Vector x, double b, N_Vector y, N_Vector z) {
    SET(z, x, y, a * X + b * Y);
}

static void fill(double c, N_Vector z) {
    SET(z, z, z, spread(c));
}

static void multiply(N_Vector x, N_Vector y, N_Vector z) {
    SET(z, x, y, (X) * (Y));
}

static void divide(N_Vector x, N_Vector y, N_Vector z) {
    SET(z, x, y, X / Y);
}

static inline void scale(double c, N_Vector x, N_Vector z) {
    SET(z, x, x, (c) * (X));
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
    .nvlinearsum = linear_sum,
    .nvconst = fill,
    .nvprod = multiply,
    .nvdiv = divide,
    .nvscale = scale,
    .nvscaleaddmulti = scale_add_multi,
    .nvscalevectorarray = scale_each,
};
