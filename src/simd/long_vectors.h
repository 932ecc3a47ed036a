/* What portable code (docs/architecture.md) calls for vectors as long as Phi. Here these are the
 * vector kernels, with their rule on lengths. Generated code has plain loops of the same names.
 */
#ifndef MRAC_SIMD_LONG_VECTORS_H
#define MRAC_SIMD_LONG_VECTORS_H

#include "simd/kernels.h"

static inline double mrac_long_dot(const double *x, const double *y, size_t count) {
    return mrac_simd_kernels()->dot(x, y, count);
}

static inline void mrac_long_dots(const double *x, size_t terms, const double *const *y,
                                  size_t count, double *out) {
    mrac_simd_kernels()->dots(x, terms, y, 0, count, out);
}

static inline void mrac_long_scale(double a, const double *x, double *z, size_t count) {
    mrac_simd_kernels()->scale(a, x, z, count);
}

static inline void mrac_long_sum(double a, const double *x, double b, const double *y, double *z,
                                 size_t count) {
    mrac_simd_kernels()->sum(a, x, b, y, z, count);
}

static inline void mrac_long_combine(size_t terms, const double *c, const double *const *x,
                                     double *z, size_t count) {
    mrac_simd_kernels()->combine(terms, c, x, z, count);
}

/* These two take any length. */
static inline double mrac_any_dot(const double *x, const double *y, size_t count) {
    double sum;
    mrac_simd_kernels()->arrays->transposed_product(x, count, 1, y, &sum);
    return sum;
}

/* z = x - a y */
static inline void mrac_any_subtract(const double *x, double a, const double *y, double *z,
                                     size_t count) {
    mrac_simd_kernels()->arrays->elementwise[MRAC_KERNEL_SUBTRACT_PRODUCT](
        (const double *[]){&a, y, x}, 1, z, count);
}

#endif
