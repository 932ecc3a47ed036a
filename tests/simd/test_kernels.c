/* Every SIMD path that this CPU has, against scalar libm. */
#include "simd/kernels.h"

#include <float.h>
#include <math.h>
#include <mrac/features.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { MOST = 1024, TERMS = 13 };

#define EACH(k) for (const mrac_kernels *const *k = mrac_simd_available(); *(k); (k)++)

/* Around each unrolling, so that every remainder loop runs. */
static const size_t counts[] = {8, 16, 24, 32, 40, 56, 64, 72, 136, MOST - 8};

static _Alignas(64) double rows[TERMS][MOST], out[MOST];

static void expect(const char *path, const char *what, double at, double found, double exact,
                   double allowed) {
    if (found != exact && !(fabs(found - exact) <= allowed))
        fail_msg("%s %s at %.17g: %.17g, not %.17g", path, what, at, found, exact);
}

static double elu(double z, double alpha) {
    return z > 0 ? z : alpha * expm1(z);
}

#define ACTIVATIONS(X)                                                                             \
    X(step, fmin(fmax(0.5 + z / 2e-6, 0), 1))                                                      \
    X(sign, fmin(fmax(z / 1e-6, -1), 1))                                                           \
    X(sigmoid, 1 / (1 + exp(-z)))                                                                  \
    X(tanh, tanh(z))                                                                               \
    X(relu, fmax(z, 0))                                                                            \
    X(leaky_relu, z > 0 ? z : alpha * z)                                                           \
    X(elu, elu(z, alpha))                                                                          \
    X(celu, z > 0 ? z : elu(z / alpha, alpha))                                                     \
    X(selu, 1.0507009873554805 * elu(z, 1.6732632423543772))                                       \
    X(gelu, erfc(-z / M_SQRT2) * z / 2)                                                            \
    X(silu, z / (1 + exp(-z)))                                                                     \
    X(softplus, fmax(z, 0) + log1p(exp(-fabs(z))))                                                 \
    X(cos, cos(z))                                                                                 \
    X(exp, exp(z + alpha))

#define SCALAR(name, formula)                                                                      \
    static double scalar_##name(double z, double alpha) {                                          \
        (void)alpha;                                                                               \
        return formula;                                                                            \
    }
ACTIVATIONS(SCALAR)

static void check_map(const char *path, const char *name, mrac_map_kernel *map,
                      double (*scalar)(double, double), const double *z) {
    const double alpha = 0.3, scale = 0.7;
    memcpy(out, z, sizeof out);
    map(out, MOST, alpha, scale);
    for (size_t i = 0; i < MOST; i++) {
        double exact = scale * scalar(z[i], alpha);
        /* The exp kernel serves Gaussians, and saturates far above their range. */
        if (scalar != scalar_exp || z[i] < 100)
            expect(path, name, z[i], out[i], exact, 1e-14 * fmax(1, fabs(exact)));
    }
}

static void check_maps(const double *z) {
#define CHECK(id, formula) check_map((*k)->name, #id, (*k)->id, scalar_##id, z);
    EACH (k) {
        ACTIVATIONS(CHECK)
    }
}

static void activations_at_ordinary_arguments(void **state) {
    (void)state;
    double z[MOST];
    for (int power = -24; power <= 10; power++) {
        for (size_t i = 0; i < MOST; i++)
            z[i] = ldexp(mrac_normal((uint64_t)power, i), power);
        check_maps(z);
    }
}

static void activations_at_extreme_arguments(void **state) {
    (void)state;
    const double sizes[] = {0,   DBL_TRUE_MIN, DBL_MIN, 1e-200, 1e-17, 1e-6, 19.1, 37,    88.8, 354,
                            355, 700,          710,     745.2,  1e4,   1e10, 1e19, 1e155, 1e300};
    double z[MOST] = {0};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        z[2 * i] = sizes[i];
        z[2 * i + 1] = -sizes[i];
    }
    check_maps(z);
}

typedef struct {
    mrac_kernel kernel;
    mrac_map_kernel *map;
    double low, high;
} bounded;

static void check_range(const mrac_kernels *k, bounded function, const double *z) {
    for (int as_map = !function.kernel; as_map <= (function.map != NULL); as_map++) {
        if (as_map)
            function.map(memcpy(out, z, sizeof out), MOST, 1, 1);
        else
            k->arrays->elementwise[function.kernel](&z, 0, out, MOST);
        for (size_t i = 0; i < MOST; i++)
            if (!(function.low <= out[i] && out[i] <= function.high))
                fail_msg("%s gives %.17g at %.17g", k->name, out[i], z[i]);
    }
}

static void check_ranges(const mrac_kernels *k, const double *z) {
    const bounded functions[] = {
        {MRAC_KERNEL_TANH, k->tanh, -1, 1},        {MRAC_KERNEL_SIN, NULL, -1, 1},
        {MRAC_KERNEL_COS, k->cos, -1, 1},          {MRAC_KERNEL_ERF, NULL, -1, 1},
        {MRAC_KERNEL_SIGMOID, k->sigmoid, 0, 1},   {MRAC_KERNEL_SOFTPLUS, k->softplus, 0, INFINITY},
        {MRAC_KERNEL_EXP, k->exp, 0, INFINITY},    {MRAC_KERNEL_EXPM1, k->elu, -1, INFINITY},
        {MRAC_KERNEL_NONE, k->celu, -1, INFINITY}, {MRAC_KERNEL_NONE, k->step, 0, 1},
        {MRAC_KERNEL_NONE, k->sign, -1, 1}};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        check_range(k, functions[i], z);
}

/* Half of the arguments are spread over the tails, and half are near the crests of sin and cos. */
static void functions_stay_within_their_ranges(void **state) {
    (void)state;
    double z[MOST];
    for (uint64_t round = 0; round < 200; round++) {
        for (size_t i = 0; i < MOST; i++) {
            double spread = ldexp(mrac_normal(round, i), (int)(round % 10));
            z[i] = i % 2 ? spread : rint(spread) * M_PI_2 + 1e-8 * mrac_normal(round, MOST + i);
        }
        EACH (k)
            check_ranges(*k, z);
    }
}

static void fill_rows(void) {
    for (size_t k = 0; k < TERMS; k++)
        for (size_t i = 0; i < MOST; i++)
            rows[k][i] = mrac_normal(k, i);
}

/* Runs `call` in place on a copy of x. What lies past `count` must stay as it was. */
#define CHECK_ELEMENTS(call, formula)                                                              \
    memcpy(out, x, sizeof out);                                                                    \
    k->call;                                                                                       \
    for (size_t i = 0; i < MOST; i++)                                                              \
    expect(k->name, #call, (double)i, out[i], i < count ? (formula) : x[i], 1e-13)

static void check_elementwise(const mrac_kernels *k, size_t count) {
    const double *x = rows[0], *y = rows[1];
    CHECK_ELEMENTS(scale(0.3, out, out, count), 0.3 * x[i]);
    CHECK_ELEMENTS(sum(0.3, out, -2, y, out, count), 0.3 * x[i] - 2 * y[i]);
    CHECK_ELEMENTS(sum(0.3, y, -2, out, out, count), 0.3 * y[i] - 2 * x[i]);
    CHECK_ELEMENTS(add(out, y, out, count), x[i] + y[i]);
    CHECK_ELEMENTS(multiply(out, y, out, count), x[i] * y[i]);
}

static double dot(const double *x, const double *y, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i] * y[i];
    return sum;
}

static double combination(const double *c, size_t terms, size_t i) {
    double sum = 0;
    for (size_t j = 0; j < terms; j++)
        sum += c[j] * rows[j][i];
    return sum;
}

static void check_fused(const mrac_kernels *k, size_t count, size_t terms) {
    const double *x = rows[0], *c = rows[1], *list[TERMS];
    double dots[TERMS];
    for (size_t j = 0; j < terms; j++)
        list[j] = rows[j];
    k->dots(x, terms, list, 8, count, dots);
    for (size_t j = 0; j < terms; j++)
        expect(k->name, "dots", (double)j, dots[j], dot(x + 8, rows[j] + 8, count), 1e-11);
    list[0] = out;
    CHECK_ELEMENTS(combine(terms, c, list, out, count), combination(c, terms, i));
    CHECK_ELEMENTS(combine_rows(terms, c, x, MOST, out, count), combination(c, terms, i));
}

static void check_reductions(const mrac_kernels *k, size_t count) {
    const double *x = rows[0], *y = rows[1];
    for (size_t i = 0; i < count; i++)
        out[i] = x[i] * y[i];
    expect(k->name, "dot", (double)count, k->dot(x, y, count), dot(x, y, count), 1e-11);
    expect(k->name, "weighted_square", (double)count, k->weighted_square(x, y, count),
           dot(out, out, count), 1e-11);
}

static void check_corrector(const mrac_kernels *k, size_t count) {
    _Alignas(64) double trial[MOST];
    size_t tested = count > MRAC_LANES ? count - MRAC_LANES : count;
    const mrac_corrector_pass pass = {0.3,     2,       count, rows[1], rows[2],
                                      rows[3], rows[4], out,   trial};
    memcpy(out, rows[0], count * sizeof *out);
    double square = 0, found = k->correct(&pass, tested);
    for (size_t i = 0; i < count; i++) {
        double next = 0.3 * rows[4][i] - 2 * rows[2][i];
        square += i < tested ? pow((next - rows[0][i]) * rows[3][i], 2) : 0;
        expect(k->name, "correction", (double)i, out[i], next, 1e-13);
        expect(k->name, "trial", (double)i, trial[i], rows[1][i] + next, 1e-13);
    }
    expect(k->name, "change of the correction", (double)count, found, square, 1e-11);
}

static void check_quadratic_form(const mrac_kernels *k) {
    enum { COUNT = 16 };
    _Alignas(64) double matrix[COUNT][COUNT] = {{0}};
    const double *x = rows[0];
    double form = 0;
    for (size_t used = 1; used <= COUNT; used++) {
        memcpy(matrix[used - 1], rows[1] + used, sizeof *matrix);
        form += x[used - 1] * dot(matrix[used - 1], x, COUNT);
        expect(k->name, "quadratic_form", (double)used,
               k->quadratic_form(x, matrix[0], used, COUNT), form, 1e-11);
    }
}

/* The divided differences of a cubic end with its leading coefficient, and then with zeros. */
static void check_differences(const mrac_kernels *k) {
    enum { COUNT = 16, POINTS = 5 };
    const double times[POINTS] = {0, 0.5, 0.75, 2, 2.25}, *leading = rows[0];
    _Alignas(64) double differences[POINTS][COUNT] = {{0}};
    for (size_t p = 0; p < POINTS; p++) {
        double ago[POINTS];
        for (size_t j = 0; j <= p; j++)
            ago[j] = times[p] - times[p - j];
        for (size_t i = 0; i < COUNT; i++)
            out[i] = leading[i] * pow(times[p], 3) + times[p];
        k->push_differences(p + 1, ago, differences[0], out, COUNT);
    }
    for (size_t i = 0; i < COUNT; i++) {
        expect(k->name, "value before", (double)i, out[i], 8 * leading[i] + 2, 1e-13);
        expect(k->name, "third difference", (double)i, differences[3][i], leading[i], 1e-13);
        expect(k->name, "fourth difference", (double)i, differences[4][i], 0, 1e-13);
    }
}

static void check_gram(const mrac_kernels *k) {
    enum { COLUMNS = 48, ROWS = 5 };
    _Alignas(64) double gram[COLUMNS][COLUMNS] = {{0}};
    const double *x = rows[0];
    for (int twice = 0; twice < 2; twice++)
        k->add_gram(x, ROWS, COLUMNS, gram[0]);
    for (size_t i = 0; i < COLUMNS; i++)
        for (size_t j = 0; j <= i; j++) {
            double exact = 0;
            for (size_t r = 0; r < ROWS; r++)
                exact += 2 * x[r * COLUMNS + i] * x[r * COLUMNS + j];
            expect(k->name, "add_gram", (double)i, gram[i][j], exact, 1e-11);
        }
}

static void gram_matrices(void **state) {
    (void)state;
    fill_rows();
    EACH (k)
        check_gram(*k);
}

static void divided_differences(void **state) {
    (void)state;
    fill_rows();
    EACH (k)
        check_differences(*k);
}

static void vector_operations(void **state) {
    (void)state;
    fill_rows();
    EACH (k)
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            check_elementwise(*k, counts[i]);
            check_reductions(*k, counts[i]);
            check_corrector(*k, counts[i]);
            for (size_t terms = 1; terms <= TERMS; terms++)
                check_fused(*k, counts[i], terms);
        }
}

static void quadratic_forms(void **state) {
    (void)state;
    fill_rows();
    EACH (k)
        check_quadratic_form(*k);
}

static void the_last_path_is_the_portable_one(void **state) {
    (void)state;
    const char *last = "";
    EACH (k)
        last = (*k)->name;
    assert_string_equal(last, "portable");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(activations_at_ordinary_arguments),
                                       cmocka_unit_test(activations_at_extreme_arguments),
                                       cmocka_unit_test(functions_stay_within_their_ranges),
                                       cmocka_unit_test(vector_operations),
                                       cmocka_unit_test(quadratic_forms),
                                       cmocka_unit_test(gram_matrices),
                                       cmocka_unit_test(divided_differences),
                                       cmocka_unit_test(the_last_path_is_the_portable_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
