/* The inner loop of least squares: Householder reflections that fold rows into a triangle.
 * reflect.c is compiled once per instruction set. It stands in for LAPACK's dtpqrt, because loading
 * OpenBLAS adds 2 ms and a pool of threads to every command, and a closed-loop run takes 5 ms. */
#ifndef MRAC_APPROX_REFLECT_H
#define MRAC_APPROX_REFLECT_H

#include <stddef.h>

enum {
    MRAC_BLOCK_ROWS = 64,   /* rows folded in at a time; a thousand columns of them fit the cache */
    MRAC_SPARE_COLUMNS = 24 /* zeros that each row needs after its last column */
};

/* Updates the upper triangle R so that R'R gains B'B, and destroys B [MRAC_BLOCK_ROWS, stride].
 * B is zero before column `first`. Both have `columns` columns in use, and rows `stride` apart;
 * these three are multiples of 8. */
typedef void mrac_reflect_kernel(double *triangle, double *block, size_t first, size_t columns,
                                 size_t stride);

mrac_reflect_kernel mrac_reflect_portable, mrac_reflect_avx2, mrac_reflect_avx512;

#endif
