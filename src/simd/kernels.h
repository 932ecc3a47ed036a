/* The vector kernels. kernels.c is compiled once per instruction set, and one is chosen at run
 * time. Every count is a multiple of MRAC_LANES, so there is no scalar tail that could round
 * differently. Arrays aligned to 64 bytes are the fastest. An output may be one of the inputs. */
#pragma once

#include "simd/arrays.h"

enum { MRAC_LANES = 8 };

static inline size_t mrac_padded(size_t count) {
    return (count + MRAC_LANES - 1) / MRAC_LANES * MRAC_LANES;
}

/* z = scale * sigma(z) */
typedef void mrac_map_kernel(double *z, size_t count, double alpha, double scale);

/* The implicit equation of a multistep method, where slope is the step times the predicted
 * derivative:  correction = gamma f(t, predicted + correction) - slope_factor slope. */
typedef struct {
    double gamma, slope_factor;
    size_t length;
    const double *predicted, *slope, *weights;
    double *rates;              /* f at the latest evaluation */
    double *correction, *trial; /* the latter is predicted + correction */
} mrac_corrector_pass;

typedef struct {
    const char *name;
    size_t width;                                /* the numbers in a register */
    const mrac_array_kernels *arrays;            /* those that take any count */
    const struct _generic_N_Vector_Ops *vectors; /* the arithmetic of n_vector.h */
    void (*scale)(double a, const double *x, double *z, size_t count);
    void (*add)(const double *x, const double *y, double *z, size_t count);
    void (*sum)(double a, const double *x, double b, const double *y, double *z, size_t count);
    void (*multiply)(const double *x, const double *y, double *z, size_t count);
    double (*dot)(const double *x, const double *y, size_t count);
    /* The sum of (x w)^2. */
    double (*weighted_square)(const double *x, const double *w, size_t count);
    /* One fixed-point iteration, which sets the correction and the trial from the rates. Returns
     * the weighted square of the change in the first `tested` entries of the correction. */
    double (*correct)(const mrac_corrector_pass *of, size_t tested);
    /* x' M x, for M [count, count] whose rows from `used` on are zero. */
    double (*quadratic_form)(const double *x, const double *matrix, size_t used, size_t count);
    /* z = the sum of c[k] x[k], over k < terms. */
    void (*combine)(size_t terms, const double *c, const double *const *x, double *z, size_t count);
    /* out[k] = x . y[k] over the elements from `first` to first + count, for k < terms. */
    void (*dots)(const double *x, size_t terms, const double *const *y, size_t first, size_t count,
                 double *out);
    /* z = the sum of c[k] times row k, over k < terms; rows are `stride` apart. */
    void (*combine_rows)(size_t terms, const double *c, const double *rows, size_t stride,
                         double *z, size_t count);
    /* Puts the values z in front of Newton's divided differences [terms, count], and leaves the
     * values before in z. ago[k] is how long before z the kth earlier values were. */
    void (*push_differences)(size_t terms, const double *ago, double *differences, double *z,
                             size_t count);
    /* Adds X'X to the lower triangle of gram [columns, columns], for X [rows, columns]. Here
     * `columns` is a multiple of 16, and entries just above the diagonal change too. */
    void (*add_gram)(const double *x, size_t rows, size_t columns, double *gram);
    mrac_map_kernel *step, *sign, *sigmoid, *tanh, *relu, *leaky_relu, *elu, *celu, *selu, *gelu,
        *silu, *softplus, *cos;
    mrac_map_kernel *exp; /* of z + alpha */
} mrac_kernels;

/* The widest set that this CPU has, or a narrower one named by the variable MRAC_SIMD. */
static inline const mrac_kernels *mrac_simd_kernels(void) {
    extern const mrac_kernels *mrac_chosen_kernels __attribute__((visibility("hidden")));
    return mrac_chosen_kernels;
}

/* For other code that is compiled for each set, as NAME_avx512, NAME_avx2 and NAME_portable. */
#define MRAC_DECLARE_FOR_EACH_SET(type, name)                                                      \
    extern type name##_avx512, name##_avx2, name##_portable
#ifdef __x86_64__
#define MRAC_FOR_CHOSEN_SET(name)                                                                  \
    (mrac_simd_kernels()->width == 8   ? &name##_avx512                                            \
     : mrac_simd_kernels()->width == 4 ? &name##_avx2                                              \
                                       : &name##_portable)
#else
#define MRAC_FOR_CHOSEN_SET(name) (&name##_portable)
#endif

/* Every set that this CPU has, widest first, ending with NULL. */
const mrac_kernels *const *mrac_simd_available(void);
