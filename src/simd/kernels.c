/* Compiled once per instruction set, with KERNELS and KERNELS_NAME naming the result. */
#include "simd/kernels.h"

#include "simd/lanes.h"
#include "simd/n_vector.h"

static void scale(double a, const double *x, double *z, size_t count) {
    EACH (i, count)
        AT(z, i) = a * AT(x, i);
}

static void add(const double *x, const double *y, double *z, size_t count) {
    EACH (i, count)
        AT(z, i) = AT(x, i) + AT(y, i);
}

static void sum(double a, const double *x, double b, const double *y, double *z, size_t count) {
    EACH (i, count)
        AT(z, i) = a * AT(x, i) + b * AT(y, i);
}

static void multiply(const double *x, const double *y, double *z, size_t count) {
    EACH (i, count)
        AT(z, i) = AT(x, i) * AT(y, i);
}

/* Several running sums hide the latency of the additions. */
static double dot(const double *x, const double *y, size_t count) {
    const size_t width = WIDTH;
    lanes sums[4] = {{0}};
    size_t i = 0;
    for (; i + 4 * width <= count; i += 4 * width) {
#pragma GCC unroll 4
        for (size_t v = 0; v < 4; v++)
            sums[v] += AT(x, i + v * width) * AT(y, i + v * width);
    }
    lanes sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; i < count; i += width)
        sum += AT(x, i) * AT(y, i);
    return total(sum);
}

static double weighted_square(const double *x, const double *w, size_t count) {
    lanes even = {0}, odd = {0};
    EACH (i, count) {
        lanes weighted = AT(x, i) * AT(w, i), next = even + weighted * weighted;
        even = odd;
        odd = next;
    }
    return total(even + odd);
}

static double correct(const mrac_corrector_pass *of, size_t tested) {
    const mrac_corrector_pass in = *of;
    lanes sum = {0};
    EACH (i, in.length) {
        lanes next = in.gamma * AT(in.rates, i) - in.slope_factor * AT(in.slope, i);
        if (i < tested) {
            lanes change = (next - AT(in.correction, i)) * AT(in.weights, i);
            sum += change * change;
        }
        AT(in.correction, i) = next;
        AT(in.trial, i) = AT(in.predicted, i) + next;
    }
    return total(sum);
}

static double quadratic_form(const double *x, const double *matrix, size_t used, size_t count) {
    lanes sum = {0};
    EACH (i, count) {
        lanes even = {0}, odd = {0};
        for (size_t k = 0; k < used; k += 2) {
            even += x[k] * AT(matrix, k * count + i);
            odd += x[k + 1] * AT(matrix, (k + 1) * count + i);
        }
        sum += (even + odd) * AT(x, i);
    }
    return total(sum);
}

/* Four sums at a time hide the latency of a long chain of terms. */
static void combine(size_t terms, const double *c, const double *const *x, double *z,
                    size_t count) {
    const size_t width = WIDTH;
    size_t i = 0;
    for (; i + 4 * width <= count; i += 4 * width) {
        lanes sums[4];
#pragma GCC unroll 4
        for (size_t v = 0; v < 4; v++)
            sums[v] = c[0] * AT(x[0], i + v * width);
        for (size_t k = 1; k < terms; k++) {
#pragma GCC unroll 4
            for (size_t v = 0; v < 4; v++)
                sums[v] = fused(spread(c[k]), AT(x[k], i + v * width), sums[v]);
        }
#pragma GCC unroll 4
        for (size_t v = 0; v < 4; v++)
            AT(z, i + v * width) = sums[v];
    }
    for (; i < count; i += width) {
        lanes result = c[0] * AT(x[0], i);
        for (size_t k = 1; k < terms; k++)
            result = fused(spread(c[k]), AT(x[k], i), result);
        AT(z, i) = result;
    }
}

enum { MOST_DOTS = 10 };

/* With `terms` constant, the sums stay in registers and x is loaded once for all of them. Where
 * there is room, each sum is split in two, which hides the latency of its additions. */
static inline __attribute__((always_inline)) void few_dots(const double *x, size_t terms,
                                                           const double *const *y, size_t first,
                                                           size_t count, double *out) {
    lanes sums[MOST_DOTS] = {{0}};
    size_t ways = terms <= MOST_DOTS / 2 ? 2 : 1, i = first;
    for (; i + ways * WIDTH <= first + count; i += ways * WIDTH) {
#pragma GCC unroll 10
        for (size_t k = 0; k < ways * terms; k++)
            sums[k] += AT(x, i + k / terms * WIDTH) * AT(y[k % terms], i + k / terms * WIDTH);
    }
#pragma GCC unroll 10
    for (size_t k = 0; ways == 2 && k < terms; k++) {
        if (i < first + count)
            sums[k] += AT(x, i) * AT(y[k], i);
        sums[k] += sums[terms + k];
    }
#pragma GCC unroll 10
    for (size_t k = 0; k < terms; k++)
        out[k] = total(sums[k]);
}

static void dots(const double *x, size_t terms, const double *const *y, size_t first, size_t count,
                 double *out) {
    for (size_t k = 0, taken; k < terms; k += taken) {
        taken = terms - k <= MOST_DOTS ? terms - k : MOST_DOTS / 2 + 1;
#pragma GCC unroll 10
        for (size_t constant = 1; constant <= MOST_DOTS; constant++)
            if (taken == constant)
                few_dots(x, constant, y + k, first, count, out + k);
    }
}

static inline __attribute__((always_inline)) void few_rows(size_t terms, const double *restrict c,
                                                           const double *rows, size_t stride,
                                                           double *restrict z, size_t count) {
    EACH (i, count) {
        lanes result = c[0] * AT(rows, i);
        for (size_t k = 1; k < terms; k++)
            result += c[k] * AT(rows, k * stride + i);
        AT(z, i) = result;
    }
}

/* Four sums at a time hide the latency of a long chain of terms. */
static void many_rows(size_t terms, const double *c, const double *rows, size_t stride, double *z,
                      size_t count) {
    const size_t width = WIDTH;
    size_t i = 0;
    for (; i + 4 * width <= count; i += 4 * width) {
        lanes sums[4] = {{0}};
        for (size_t k = 0; k < terms; k++) {
#pragma GCC unroll 4
            for (size_t v = 0; v < 4; v++)
                sums[v] += c[k] * AT(rows, k * stride + i + v * width);
        }
#pragma GCC unroll 4
        for (size_t v = 0; v < 4; v++)
            AT(z, i + v * width) = sums[v];
    }
    few_rows(terms, c, rows + i, stride, z + i, count - i);
}

/* The usual networks have a few inputs, and their loops are unrolled. */
static void combine_rows(size_t terms, const double *c, const double *rows, size_t stride,
                         double *z, size_t count) {
    if (terms == 2)
        few_rows(2, c, rows, stride, z, count);
    else if (terms == 3)
        few_rows(3, c, rows, stride, z, count);
    else if (terms == 4)
        few_rows(4, c, rows, stride, z, count);
    else if (terms == 5)
        few_rows(5, c, rows, stride, z, count);
    else
        many_rows(terms, c, rows, stride, z, count);
}

static void push_differences(size_t terms, const double *ago, double *differences, double *z,
                             size_t count) {
    EACH (i, count) {
        lanes carried = AT(z, i);
        double *row = differences + i;
        AT(z, i) = AT(row, 0);
        for (size_t k = 1; k < terms; k++, row += count) {
            lanes next = (carried - AT(row, 0)) * (1 / ago[k]);
            AT(row, 0) = carried;
            carried = next;
        }
        AT(row, 0) = carried;
    }
}

/* One tile of the Gram matrix, WIDTH rows by two registers, stays in registers for all of X. */
static inline void add_gram_tile(const double *x, size_t rows, size_t columns, size_t i, size_t j,
                                 double *gram) {
    lanes left[WIDTH] = {{0}}, right[WIDTH] = {{0}};
    for (const double *row = x; row < x + rows * columns; row += columns) {
#pragma GCC unroll 8
        for (size_t k = 0; k < WIDTH; k++) {
            left[k] += row[i + k] * AT(row, j);
            right[k] += row[i + k] * AT(row, j + WIDTH);
        }
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < WIDTH; k++) {
        AT(gram, (i + k) * columns + j) += left[k];
        AT(gram, (i + k) * columns + j + WIDTH) += right[k];
    }
}

static void add_gram(const double *x, size_t rows, size_t columns, double *gram) {
    for (size_t j = 0; j < columns; j += (size_t)2 * WIDTH)
        for (size_t i = j; i < columns; i += WIDTH)
            add_gram_tile(x, rows, columns, i, j, gram);
}

static inline lanes ramp(lanes z) {
    return within(1, z * 1e6);
}

static inline lanes exponential_linear(lanes z, double height, double rate) {
    return at_least(0, z) + height * exponential_less_one(at_most(0, z) * rate);
}

static inline lanes gaussian_linear(lanes z) {
    return 0.5 * at_least(-40, z) * (1 + LIBRARY(erf, u10)(within(40, z) * M_SQRT1_2));
}

#define MAP(name, value)                                                                           \
    static void map_##name(double *values, size_t count, double alpha, double factor) {            \
        (void)alpha;                                                                               \
        EACH (i, count) {                                                                          \
            lanes z = AT(values, i);                                                               \
            AT(values, i) = factor * (value);                                                      \
        }                                                                                          \
    }

// clang-format off
#define EACH_MAP(X)                                                                                \
    X(step, 0.5 * ramp(z) + 0.5)                                                                   \
    X(sign, ramp(z))                                                                               \
    X(sigmoid, logistic(z))                                                                        \
    X(tanh, hyperbolic_tangent(z))                                                                 \
    X(relu, at_least(0, z))                                                                        \
    X(leaky_relu, at_least(0, z) + alpha * at_most(0, z))                                          \
    X(elu, exponential_linear(z, alpha, 1))                                                        \
    X(celu, exponential_linear(z, alpha, 1 / alpha))                                               \
    X(selu, 1.0507009873554805 * exponential_linear(z, 1.6732632423543772, 1))                     \
    X(gelu, gaussian_linear(z))                                                                    \
    X(silu, at_least(-EXPONENT_BOUND, z) * logistic(z))                                            \
    X(softplus, soft_plus(z))                                                                      \
    X(cos, cosine(z))                                                                              \
    X(exp, exponential(z + alpha))
// clang-format on

EACH_MAP(MAP)
#define MAP_ENTRY(name, value) .name = map_##name,

extern const mrac_array_kernels ARRAY_KERNELS;
extern const struct _generic_N_Vector_Ops VECTOR_OPERATIONS;

const mrac_kernels KERNELS = {.name = KERNELS_NAME,
                              .width = WIDTH,
                              .arrays = &ARRAY_KERNELS,
                              .vectors = &VECTOR_OPERATIONS,
                              .scale = scale,
                              .add = add,
                              .sum = sum,
                              .multiply = multiply,
                              .dot = dot,
                              .weighted_square = weighted_square,
                              .correct = correct,
                              .quadratic_form = quadratic_form,
                              .combine = combine,
                              .dots = dots,
                              .combine_rows = combine_rows,
                              .push_differences = push_differences,
                              .add_gram = add_gram,
                              EACH_MAP(MAP_ENTRY)};
