/* Penalised least squares by QR. Rows are folded in as they come, so memory does not grow with
 * their number, and one factorisation serves any number of penalties. */
#pragma once

#include "base/scope.h"

typedef struct {
    mrac_scope *scope; /* is polled, and owns the memory */
    size_t unknowns, outputs;
    size_t columns, stride; /* unknowns + outputs, padded; and the distance between rows */
    double *data;           /* [columns, stride] the triangle of [A b] */
    double *penalised;      /* [columns, stride] the same with a penalty's rows */
    double *block;          /* [MRAC_BLOCK_ROWS, stride] rows that are not yet folded in */
    size_t waiting;
    double *penalty, *centre; /* [unknowns] a solve adds |penalty (theta - centre)|^2 */
    double *solution;         /* [outputs, unknowns] of the latest solve; it starts as zeros */
    double *sizes; /* [unknowns] the caller's typical norm of each column of A; positive */
} mrac_squares;

mrac_squares mrac_squares_new(mrac_scope *scope, size_t unknowns, size_t outputs);

/* Starts a problem whose `sizes` are set. Then add each row of [A b], times a weight. */
void mrac_squares_begin(mrac_squares *problem);
void mrac_squares_add(mrac_squares *problem, double weight, const double *a, const double *b);

/* Minimises |A theta - b|^2 + |level sizes theta|^2 + |uniform theta|^2 for each output. Returns
 * `solution`. */
const double *mrac_squares_solve(mrac_squares *problem, double level, double uniform);

/* Writes such a theta [outputs, unknowns], and returns the level. A level of NaN stands for the
 * highest that costs no more than 2% in residual. */
double mrac_solve_ridge(mrac_squares *problem, double level, double *theta);

/* These two correct that solution. The first keeps the norm of each output's weights to `radius`.
 * The second is for one output, and keeps |theta_j| <= bound for j from `first` up to `end`. */
void mrac_keep_in_ball(mrac_squares *problem, double level, double radius, double *theta);
void mrac_keep_in_box(mrac_squares *problem, double level, size_t first, size_t end, double bound,
                      double *theta);

/* ---- In reflect.c ----
 * The inner loop of least squares: Householder reflections that fold rows into a triangle.
 * reflect.c is compiled once per instruction set. It stands in for LAPACK's dtpqrt, because loading
 * OpenBLAS adds 2 ms and a pool of threads to every command, and a closed-loop run takes 5 ms. */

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
