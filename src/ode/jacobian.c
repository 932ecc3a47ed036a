#include "ode/jacobian.h"

#include "base/short_vectors.h"

/* Each Krylov direction costs an evaluation, and one more vector operation in every solve. */
enum { MOST_DIRECTIONS = 48 };

/* The step of the differences, relative to each state's size: about the square root of epsilon. */
static const double increment = 1e-8;

/* A remainder below this fraction of its vector may be rounding, and gives no new direction. */
static const double least_remainder = 1e-6;

/* The directions that lie in one segment. */
typedef struct mrac_segment_basis {
    size_t offset, count;
    size_t *numbers;      /* [count] each one's row and column in J */
    const double **terms; /* [1 + count] a vector to add them to, and then the directions */
} basis;

static mrac_segments one_segment(const mrac_system *system) {
    size_t length = system->length - system->small_padded;
    return (mrac_segments){system->small_padded, length, length > 0,
                           length < MOST_DIRECTIONS ? length : MOST_DIRECTIONS};
}

mrac_jacobian mrac_jacobian_new(mrac_scope *scope, const mrac_tolerance *tolerance,
                                mrac_switching *switching) {
    const mrac_system *system = tolerance->system;
    const mrac_gradient_form *form =
        tolerance->options->shortcuts && system->gradient ? system->gradient->form : NULL;
    mrac_segments segments = form ? mrac_arrowhead_segments(form) : one_segment(system);
    size_t room = segments.count * segments.most_directions, order = system->small_count + room;
    size_t stride = mrac_padded(order), entries = order * stride;
    mrac_jacobian self = {system, tolerance, switching, form, segments, .stride = stride};
    self.bases = MRAC_NEW(scope, basis, segments.count);
    for (size_t s = 0; s < segments.count; s++)
        self.bases[s] = (basis){segments.offset + s * segments.length, 0,
                                MRAC_NEW(scope, size_t, segments.most_directions),
                                MRAC_NEW(scope, const double *, 1 + segments.most_directions)};
    self.directions = MRAC_NEW(scope, double, (room * segments.length));
    self.offsets = MRAC_NEW(scope, size_t, order);
    self.pivots = MRAC_NEW(scope, size_t, order);
    self.weighted = MRAC_NEW(scope, double, segments.length);
    MRAC_NEW_ARRAYS(scope, entries, &self.columns, &self.inverse);
    MRAC_NEW_ARRAYS(scope, system->length, &self.metric, &self.shifted, &self.rate, &self.change);
    MRAC_NEW_ARRAYS(scope, stride + 1, &self.size, &self.decay, &self.coordinates, &self.other,
                    &self.factors);
    if (system->small_count <= MRAC_MOST_FOR_LIFETIME)
        MRAC_NEW_ARRAYS(scope, entries, &self.transition, &self.squared);
    return self;
}

/* ---- The directions. Each `vector` is like z, and each `coordinates` like a column of J. ---- */

static double *direction(const mrac_jacobian *jacobian, size_t number) {
    size_t index = number - jacobian->system->small_count;
    return jacobian->directions + index * jacobian->segments.length;
}

static const double *weigh(const mrac_jacobian *jacobian, const basis *in, const double *vector) {
    mrac_simd_kernels()->multiply(vector + in->offset, jacobian->metric + in->offset,
                                  jacobian->weighted, jacobian->segments.length);
    return jacobian->weighted;
}

static double segment_norm(const mrac_jacobian *jacobian, const basis *in, const double *vector) {
    return sqrt(mrac_simd_kernels()->dot(weigh(jacobian, in, vector), vector + in->offset,
                                         jacobian->segments.length));
}

/* Writes the vector's coordinates along the directions of one segment. */
static void project(const mrac_jacobian *jacobian, const basis *in, const double *vector,
                    double *coordinates) {
    mrac_simd_kernels()->dots(weigh(jacobian, in, vector), in->count, in->terms + 1, 0,
                              jacobian->segments.length, jacobian->factors);
    for (size_t k = 0; k < in->count; k++)
        coordinates[in->numbers[k]] = jacobian->factors[k];
}

/* Adds `sign` times the combination of those directions that has these coordinates. */
static void add_directions(const mrac_jacobian *jacobian, const basis *in, double sign,
                           const double *coordinates, double *vector) {
    in->terms[0] = vector + in->offset;
    jacobian->factors[0] = 1;
    for (size_t k = 0; k < in->count; k++)
        jacobian->factors[k + 1] = sign * coordinates[in->numbers[k]];
    mrac_simd_kernels()->combine(in->count + 1, jacobian->factors, in->terms, vector + in->offset,
                                 jacobian->segments.length);
}

/* Gram-Schmidt, with the second pass that it needs to keep the directions orthogonal. The remainder
 * becomes a new direction if it is the segment's first, or is faster than the expected motion. */
static void extend_basis(mrac_jacobian *jacobian, basis *in, double *vector, double *coordinates) {
    double least = fmax(increment / jacobian->tolerance->options->time_scale,
                        least_remainder * segment_norm(jacobian, in, vector));
    project(jacobian, in, vector, coordinates);
    if (in->count == jacobian->segments.most_directions)
        return;
    add_directions(jacobian, in, -1, coordinates, vector);
    double rest = segment_norm(jacobian, in, vector);
    if (!isnormal(rest) || (in->count && rest <= least))
        return;
    project(jacobian, in, vector, jacobian->other);
    add_directions(jacobian, in, -1, jacobian->other, vector);
    size_t number = jacobian->order++;
    mrac_simd_kernels()->scale(1 / rest, vector + in->offset, direction(jacobian, number),
                               jacobian->segments.length);
    coordinates[number] = rest;
    jacobian->offsets[number] = in->offset;
    in->numbers[in->count++] = number;
    in->terms[in->count] = direction(jacobian, number);
}

/* ---- Finding J ---- */

static void take_sizes(mrac_jacobian *jacobian) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t length = jacobian->system->length;
    double *metric = jacobian->metric;
    memcpy(jacobian->size, jacobian->tolerance->size,
           jacobian->system->small_count * sizeof(double));
    mrac_error_weights(jacobian->tolerance, metric);
    kernels->scale(jacobian->tolerance->relative, metric, metric, length);
    kernels->multiply(metric, metric, metric, length);
}

/* Finds column j by a forward difference, which may give new directions. The column stays zero if
 * the shifted state leaves the domain of an expression. */
static void find_column(mrac_jacobian *jacobian, double t, const double *z, size_t j) {
    const mrac_system *system = jacobian->system;
    size_t small = system->small_count;
    double *change = jacobian->change, *column = jacobian->columns + j * jacobian->stride;
    memset(column, 0, jacobian->stride * sizeof *column);
    memcpy(jacobian->shifted, z, system->length * sizeof *z);
    double *part = jacobian->shifted + jacobian->offsets[j];
    if (j < small)
        jacobian->shifted[j] += increment * jacobian->size[j];
    else
        mrac_simd_kernels()->sum(1, part, increment, direction(jacobian, j), part,
                                 jacobian->segments.length);
    if (!mrac_switched_rate(jacobian->switching, t, jacobian->shifted, change))
        return;
    mrac_simd_kernels()->sum(1, change, -1, jacobian->rate, change, system->length);
    for (size_t i = 0; i < small; i++)
        column[i] = change[i] / jacobian->size[i];
    for (size_t s = 0; s < jacobian->segments.count; s++)
        extend_basis(jacobian, &jacobian->bases[s], change, column);
    mrac_simd_kernels()->scale(1 / increment, column, column, jacobian->stride);
}

static void multiply(const mrac_jacobian *jacobian, const double *matrix, const double *vector,
                     double *out) {
    mrac_simd_kernels()->combine_rows(jacobian->order, vector, matrix, jacobian->stride, out,
                                      mrac_padded(jacobian->order));
}

/* Power iteration. The growth is averaged over several products, since the largest eigenvalues may
 * be a complex pair. */
static double estimate_radius(const mrac_jacobian *jacobian) {
    enum { SETTLING = 6, COUNTED = 10 };
    size_t order = jacobian->order;
    double *v = jacobian->coordinates, *next = jacobian->other, log_growth = 0;
    for (size_t i = 0; i < order; i++)
        v[i] = 1 / (double)(i + 2);
    for (int k = 0; k < SETTLING + COUNTED; k++) {
        multiply(jacobian, jacobian->columns, v, next);
        double growth = mrac_length(next, order);
        if (!isnormal(growth))
            return 0;
        for (size_t i = 0; i < order; i++)
            v[i] = next[i] / growth;
        log_growth += k < SETTLING ? 0 : log(growth);
    }
    return exp(log_growth / COUNTED);
}

bool mrac_jacobian_update(mrac_jacobian *jacobian, double t, const double *z) {
    if (!mrac_switched_rate(jacobian->switching, t, z, jacobian->rate))
        return false;
    double decay = jacobian->form ? mrac_arrowhead_note_diagonal(jacobian) : 0;
    take_sizes(jacobian);
    for (size_t s = 0; s < jacobian->segments.count; s++)
        jacobian->bases[s].count = 0;
    jacobian->order = jacobian->system->small_count;
    for (size_t j = 0; j < jacobian->order; j++)
        find_column(jacobian, t, z, j);
    jacobian->radius = fmax(estimate_radius(jacobian), decay);
    jacobian->gamma = NAN;
    return true;
}

/* ---- Solving ---- */

static void swap(double *a, double *b, size_t count, size_t stride) {
    for (size_t i = 0; i < count * stride; i += stride) {
        double kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

/* Gauss-Jordan elimination in place, with partial pivoting. GSL's LU allocates, and Debian builds
 * SUNDIALS' without optimisation. Returns false for a singular matrix. */
static bool invert(double *matrix, size_t order, size_t stride, size_t *pivots) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t length = mrac_padded(order);
    for (size_t k = 0; k < order; k++) {
        double *line = matrix + k * stride;
        pivots[k] = k;
        for (size_t i = k + 1; i < order; i++)
            if (fabs(matrix[i * stride + k]) > fabs(matrix[pivots[k] * stride + k]))
                pivots[k] = i;
        swap(line, matrix + pivots[k] * stride, order, 1);
        double pivot = line[k];
        if (!isnormal(pivot))
            return false;
        line[k] = 1;
        kernels->scale(1 / pivot, line, line, length);
        for (double *other = matrix; other < matrix + order * stride; other += stride) {
            double factor = other[k];
            if (other == line || factor == 0)
                continue;
            kernels->sum(1, other, -factor, line, other, length);
            other[k] = -factor * line[k];
        }
    }
    for (size_t k = order; k-- > 0;)
        swap(matrix + k, matrix + pivots[k], order, stride);
    return true;
}

bool mrac_jacobian_factor(mrac_jacobian *jacobian, double gamma) {
    size_t order = jacobian->order, stride = jacobian->stride;
    if (gamma == jacobian->gamma)
        return true;
    mrac_simd_kernels()->scale(-gamma, jacobian->columns, jacobian->inverse, order * stride);
    for (size_t j = 0; j < order; j++)
        jacobian->inverse[j * stride + j] += 1;
    jacobian->gamma = invert(jacobian->inverse, order, stride, jacobian->pivots) ? gamma : NAN;
    return gamma == jacobian->gamma;
}

static void solve_outside_directions(const mrac_jacobian *jacobian, double *vector) {
    if (jacobian->form)
        mrac_arrowhead_solve_diagonal(jacobian, vector);
    for (size_t v = 0; v < jacobian->system->wide_count; v++) {
        const mrac_wide_variable *wide = &jacobian->system->wide[v];
        if (wide->decay > 0)
            mrac_simd_kernels()->scale(1 / (1 + jacobian->gamma * wide->decay),
                                       vector + wide->offset, vector + wide->offset, wide->length);
    }
}

void mrac_jacobian_solve(mrac_jacobian *jacobian, const double *right, double *out) {
    size_t small = jacobian->system->small_count;
    double *given = jacobian->coordinates, *found = jacobian->other;
    for (size_t i = 0; i < small; i++)
        given[i] = right[i] / jacobian->size[i];
    memcpy(out, right, jacobian->system->length * sizeof *out);
    for (size_t s = 0; s < jacobian->segments.count; s++) {
        project(jacobian, &jacobian->bases[s], right, given);
        add_directions(jacobian, &jacobian->bases[s], -1, given, out);
    }
    solve_outside_directions(jacobian, out);
    multiply(jacobian, jacobian->inverse, given, found);
    for (size_t s = 0; s < jacobian->segments.count; s++)
        add_directions(jacobian, &jacobian->bases[s], 1, found, out);
    for (size_t i = 0; i < small; i++)
        out[i] = found[i] * jacobian->size[i];
}
