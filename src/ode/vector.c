#include "ode/vector.h"

#include <math.h>

static const mrac_vector *inside(N_Vector vector) {
    return (const mrac_vector *)vector;
}

static N_Vector_ID identify(N_Vector vector) {
    (void)vector;
    return SUNDIALS_NVEC_CUSTOM;
}

/* CVODE calls this, so it reports a failure without a jump. */
static N_Vector try_vector(mrac_space *space) {
    mrac_vector *vector = mrac_allocate(space->scope, 1, sizeof *vector);
    double *values = mrac_allocate(space->scope, space->length, sizeof *values);
    if (!vector || !values || space->count == MRAC_MOST_VECTORS)
        return NULL;
    *vector =
        (mrac_vector){{.content = vector, .ops = &space->operations, .sunctx = space->context},
                      values,
                      space->length,
                      mrac_simd_kernels(),
                      space};
    space->members[space->count++] = values;
    return &vector->base;
}

static N_Vector clone(N_Vector vector) {
    return try_vector(inside(vector)->space);
}

static void destroy(N_Vector vector) {
    (void)vector;
}

static sunindextype length(N_Vector vector) {
    return (sunindextype)inside(vector)->length;
}

/* Most calls are the predictor's plain additions, each waiting for the one before. */
static void linear_sum(double a, N_Vector x, double b, N_Vector y, N_Vector z) {
    if (a == 1 && b == 1)
        inside(z)->kernels->add(mrac_entries(x), mrac_entries(y), mrac_entries(z),
                                inside(z)->length);
    else
        inside(z)->kernels->sum(a, mrac_entries(x), b, mrac_entries(y), mrac_entries(z),
                                inside(z)->length);
}

static void fill(double c, N_Vector z) {
    double *values = mrac_entries(z);
    for (size_t i = 0, count = inside(z)->length; i < count; i++)
        values[i] = c;
}

static void multiply(N_Vector x, N_Vector y, N_Vector z) {
    inside(z)->kernels->multiply(mrac_entries(x), mrac_entries(y), mrac_entries(z),
                                 inside(z)->length);
}

static void divide(N_Vector x, N_Vector y, N_Vector z) {
    inside(z)->kernels->divide(mrac_entries(x), mrac_entries(y), mrac_entries(z),
                               inside(z)->length);
}

static void scale(double c, N_Vector x, N_Vector z) {
    inside(z)->kernels->scale(c, mrac_entries(x), mrac_entries(z), inside(z)->length);
}

static double dot(N_Vector x, N_Vector y) {
    return inside(x)->kernels->dot(mrac_entries(x), mrac_entries(y), inside(x)->length);
}

/* A plain 2-norm. CVODE's usual mean would dilute the error of a few states among many weights. */
static double error_norm(N_Vector x, N_Vector w) {
    const mrac_space *space = inside(x)->space;
    const mrac_kernels *kernels = inside(x)->kernels;
    if (!space->wide_square)
        return sqrt(kernels->weighted_square(mrac_entries(x), mrac_entries(w), space->length));
    return sqrt(kernels->weighted_square(mrac_entries(x), mrac_entries(w), space->small_padded) +
                space->wide_square(space->owner, mrac_entries(x) + space->small_padded));
}

static int linear_combination(int count, double *c, N_Vector *x, N_Vector z) {
    const double *terms[MRAC_MOST_VECTORS];
    for (int k = 0; k < count; k++)
        terms[k] = mrac_entries(x[k]);
    inside(z)->kernels->combine((size_t)count, c, terms, mrac_entries(z), inside(z)->length);
    return 0;
}

int mrac_scale_add_multi(int count, double *a, N_Vector x, N_Vector *y, N_Vector *z) {
    for (int k = 0; k < count; k++)
        linear_sum(a[k], x, 1, y[k], z[k]);
    return 0;
}

static int scale_each(int count, double *c, N_Vector *x, N_Vector *z) {
    for (int k = 0; k < count; k++)
        scale(c[k], x[k], z[k]);
    return 0;
}

/* CVODE insists on these four, but calls them only for its own kinds of tolerance, for its own
 * choice of the first step, and for constraints. None of those is used. */
static void magnitude(N_Vector x, N_Vector z) {
    for (size_t i = 0; i < inside(z)->length; i++)
        mrac_entries(z)[i] = fabs(mrac_entries(x)[i]);
}

static void invert(N_Vector x, N_Vector z) {
    for (size_t i = 0; i < inside(z)->length; i++)
        mrac_entries(z)[i] = 1 / mrac_entries(x)[i];
}

static void add_constant(N_Vector x, double b, N_Vector z) {
    for (size_t i = 0; i < inside(z)->length; i++)
        mrac_entries(z)[i] = mrac_entries(x)[i] + b;
}

static double largest_magnitude(N_Vector x) {
    double largest = 0;
    for (size_t i = 0; i < inside(x)->length; i++)
        largest = fmax(largest, fabs(mrac_entries(x)[i]));
    return largest;
}

mrac_space *mrac_space_new(mrac_scope *scope, SUNContext context, size_t count,
                           size_t small_padded) {
    mrac_space *space = MRAC_NEW(scope, mrac_space, 1);
    *space = (mrac_space){scope, context, .length = count, .small_padded = small_padded};
    space->operations = (struct _generic_N_Vector_Ops){
        .nvgetvectorid = identify,
        .nvclone = clone,
        .nvdestroy = destroy,
        .nvgetlength = length,
        .nvlinearsum = linear_sum,
        .nvconst = fill,
        .nvprod = multiply,
        .nvdiv = divide,
        .nvscale = scale,
        .nvdotprod = dot,
        .nvwrmsnorm = error_norm,
        .nvlinearcombination = linear_combination,
        .nvscaleaddmulti = mrac_scale_add_multi,
        .nvscalevectorarray = scale_each,
        .nvabs = magnitude,
        .nvinv = invert,
        .nvaddconst = add_constant,
        .nvmaxnorm = largest_magnitude,
    };
    return space;
}

N_Vector mrac_vector_new(mrac_space *space) {
    N_Vector vector = try_vector(space);
    if (!vector)
        mrac_fail(space->scope, MRAC_FAILURE, "out of memory");
    return vector;
}
