#include "features/subspace.h"

#include "base/random.h"
#include "simd/kernels.h"

enum {
    CANDIDATES = 1024,  /* units, and points */
    MOST = 400,         /* with more, the subspace would cost more to find than it saves */
    SMALL_IN_A_ROW = 4, /* pivots that end the search */
    TEST_POINTS = 16,
    CHUNK_ROWS = 128
};

/* ---- The skeleton, which is the same for every draw ---- */

/* The units' side or the points' side of the matrix of all candidates. */
typedef struct {
    mrac_ridges candidates;
    double *factor; /* [MOST, CANDIDATES] V for the units, U for the points */
    size_t chosen[MOST];
} side;

typedef struct {
    const mrac_network_settings *network;
    side units, points;
    size_t count;
    double *known;       /* [CANDIDATES] scratch */
    double across[MOST]; /* scratch */
} search;

/* out[k] = sigma(column `index` of `one` . column k of `many`). Either may hold the units. */
static void cross_activate(const mrac_network_settings *network, const mrac_ridges *one,
                           size_t index, const mrac_ridges *many, double *out) {
    size_t terms = one->inputs.count + 1;
    for (size_t i = 0; i < terms; i++)
        many->point[i] = MRAC_RIDGE_AT(one, i, index);
    mrac_simd_kernels()->combine_rows(terms, many->point, many->rows, many->stride, out,
                                      many->stride);
    mrac_activate(network->sigma, out, many->stride, network->alpha, network->scale);
}

/* Units that span the sampling law, crowded towards its edges. */
static void scatter_units(const mrac_network_settings *network, const mrac_ridges *units) {
    for (size_t j = 0, drawn = 0; j < units->stride; j++) {
        for (size_t i = 0; i <= network->seen.count; i++)
            units->point[i] = 0.5 - 0.5 * cos(M_PI * mrac_uniform(0, drawn++));
        mrac_network_place(network, units, j);
    }
}

/* Points from `first` on, crowded towards the surface, where interpolation needs them. */
static void scatter_points(const mrac_network_settings *network, double radius, const char *name,
                           const mrac_ridges *points, size_t first) {
    size_t inputs = network->seen.count;
    uint64_t stream = mrac_stream(0, name);
    for (size_t k = first; k < points->stride; k++) {
        mrac_ball_point(stream, k, inputs, points->point);
        double length = mrac_length(points->point, inputs);
        for (size_t i = 0; i < inputs; i++)
            MRAC_RIDGE_AT(points, i, k) = points->point[i] * sin(M_PI_2 * length) / length *
                                          radius * network->extent[network->seen.states[i]];
        MRAC_RIDGE_AT(points, inputs, k) = 1;
    }
}

static size_t largest_at(const double *values, size_t except) {
    size_t best = except == 0;
    for (size_t k = best; k < CANDIDATES; k++)
        if (fabs(values[k]) > fabs(values[best]) && k != except)
            best = k;
    return best;
}

/* Writes what is left of one candidate's line of the matrix as the next row of the other side's
 * factor. Returns that row. */
static double *residual(search *s, const side *own, size_t index) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    const side *other = own == &s->units ? &s->points : &s->units;
    double *line = other->factor + s->count * CANDIDATES;
    cross_activate(s->network, &own->candidates, index, &other->candidates, line);
    if (s->count == 0)
        return line;
    for (size_t k = 0; k < s->count; k++)
        s->across[k] = own->factor[k * CANDIDATES + index];
    kernels->combine_rows(s->count, s->across, other->factor, CANDIDATES, s->known, CANDIDATES);
    kernels->sum(1, line, -1, s->known, line, CANDIDATES);
    return line;
}

/* Finds a pivot by rook pivoting from *unit, and eliminates it. Returns its size. */
static double eliminate(search *s, size_t *unit) {
    size_t point = largest_at(residual(s, &s->units, *unit), CANDIDATES);
    *unit = largest_at(residual(s, &s->points, point), CANDIDATES);
    double *column = residual(s, &s->units, *unit);
    point = largest_at(column, CANDIDATES);
    const double *row = residual(s, &s->points, point);
    double pivot = column[point];
    mrac_simd_kernels()->scale(1 / pivot, column, column, CANDIDATES);
    s->units.chosen[s->count] = *unit;
    s->points.chosen[s->count] = point;
    *unit = largest_at(row, *unit);
    return fabs(pivot);
}

static bool converge(search *s, double accuracy) {
    double largest = 0;
    for (size_t unit = 0, small = 0; small < SMALL_IN_A_ROW; s->count++) {
        if (s->count == MOST)
            return false;
        double pivot = eliminate(s, &unit);
        largest = fmax(largest, pivot);
        if (!(pivot > 1e-13 * largest)) /* nothing but rounding is left */
            break;
        small = pivot < accuracy * largest ? small + 1 : 0;
    }
    return s->count > 0;
}

static side new_side(mrac_scope *scope, const mrac_network_settings *network) {
    return (side){mrac_ridges_new(scope, network->seen, CANDIDATES),
                  mrac_allocate_array(scope, MOST, CANDIDATES * sizeof(double))};
}

static mrac_skeleton keep_chosen(mrac_scope *scope, const search *s) {
    size_t count = s->count, tests = (count + 15) / 16 * 16;
    mrac_skeleton kept = {count,
                          tests,
                          mrac_ridges_new(scope, s->network->seen, count),
                          mrac_ridges_new(scope, s->network->seen, tests + TEST_POINTS),
                          mrac_zeros(scope, count, count),
                          mrac_zeros(scope, count, count)};
    for (size_t k = 0; k < count; k++) {
        mrac_ridges_copy(&s->units.candidates, s->units.chosen[k], &kept.units, k);
        mrac_ridges_copy(&s->points.candidates, s->points.chosen[k], &kept.points, k);
        for (size_t m = k; m < count; m++) {
            MRAC_AT(kept.Ut, m, k) = s->points.factor[k * CANDIDATES + s->points.chosen[m]];
            MRAC_AT(kept.V, k, m) = s->units.factor[k * CANDIDATES + s->units.chosen[m]];
        }
    }
    return kept;
}

static mrac_matrix aligned_zeros(mrac_scope *scope, size_t rows, size_t columns) {
    return (mrac_matrix){rows, columns, mrac_allocate_array(scope, rows, columns * sizeof(double))};
}

/* The skeleton may be half as accurate as the products, in which its errors partly cancel. */
mrac_subspace *mrac_subspace_new(mrac_scope *scope, const mrac_network *network, double radius,
                                 double accuracy) {
    const mrac_network_settings *given = network->given;
    search s = {given, new_side(scope, given), new_side(scope, given),
                .known = MRAC_NEW(scope, double, CANDIDATES)};
    scatter_units(given, &s.units.candidates);
    scatter_points(given, radius, "skeleton", &s.points.candidates, 0);
    if (!converge(&s, 2 * accuracy))
        return NULL;
    mrac_skeleton skeleton = keep_chosen(scope, &s);
    scatter_points(given, radius, "skeleton test", &skeleton.points, skeleton.tests);
    size_t columns = skeleton.points.stride;
    return MRAC_KEEP(scope, mrac_subspace, network, skeleton, radius, accuracy,
                     .pivots = MRAC_NEW(scope, size_t, skeleton.count),
                     .gram = aligned_zeros(scope, columns, columns),
                     .Lt = aligned_zeros(scope, skeleton.count, skeleton.tests),
                     .map = aligned_zeros(scope, skeleton.count, skeleton.tests),
                     .chunk = aligned_zeros(scope, CHUNK_ROWS, columns).values,
                     .work = MRAC_NEW(scope, double, skeleton.tests),
                     .other = MRAC_NEW(scope, double, skeleton.tests),
                     .wide = MRAC_NEW(scope, double, network->ridges.stride),
                     .full = MRAC_NEW(scope, double, network->ridges.stride));
}

/* ---- The subspace of one draw ---- */

static void accumulate_gram(const mrac_subspace *self) {
    const mrac_network_settings *given = self->network->given;
    mrac_matrix gram = self->gram;
    memset(gram.values, 0, gram.rows * gram.columns * sizeof(double));
    for (size_t first = 0; first < given->width; first += CHUNK_ROWS) {
        size_t rows = given->width - first < CHUNK_ROWS ? given->width - first : CHUNK_ROWS;
        for (size_t j = 0; j < rows; j++)
            cross_activate(given, &self->network->ridges, first + j, &self->skeleton.points,
                           self->chunk + j * gram.columns);
        mrac_simd_kernels()->add_gram(self->chunk, rows, gram.columns, gram.values);
    }
    for (size_t i = 0; i < gram.rows; i++)
        for (size_t j = 0; j < i; j++)
            MRAC_AT(gram, j, i) = MRAC_AT(gram, i, j);
}

/* out = (out - the sum of factors[k] times row first + k of `of`, over k < terms) / divisor */
static void take_off_rows(const mrac_subspace *self, mrac_matrix of, size_t first, size_t terms,
                          const double *factors, double divisor, double *out) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    memset(self->other, 0, of.columns * sizeof(double));
    if (terms)
        kernels->combine_rows(terms, factors, &MRAC_AT(of, first, 0), of.columns, self->other,
                              of.columns);
    kernels->sum(1, out, -1, self->other, out, of.columns);
    kernels->scale(1 / divisor, out, out, of.columns);
}

/* Cholesky's method, taking the largest pivot each time, until only rounding is left. */
static void factor_gram(mrac_subspace *self) {
    size_t count = self->skeleton.count;
    double *left = self->chunk, noise = 0;
    for (size_t m = 0; m < count; m++) {
        left[m] = MRAC_AT(self->gram, m, m);
        noise = fmax(noise, 3e-14 * left[m]);
    }
    for (self->rank = 0; self->rank < count; self->rank++) {
        size_t pivot = 0;
        for (size_t m = 1; m < count; m++)
            pivot = left[m] > left[pivot] ? m : pivot;
        if (!(left[pivot] > noise))
            break;
        double *row = &MRAC_AT(self->Lt, self->rank, 0);
        memcpy(row, &MRAC_AT(self->gram, pivot, 0), self->Lt.columns * sizeof *row);
        for (size_t k = 0; k < self->rank; k++)
            self->work[k] = MRAC_AT(self->Lt, k, pivot);
        take_off_rows(self, self->Lt, 0, self->rank, self->work, sqrt(left[pivot]), row);
        for (size_t m = 0; m < count; m++)
            left[m] -= row[m] * row[m];
        left[pivot] = 0;
        self->pivots[self->rank] = pivot;
    }
}

/* map = A'^-1 L, by substitution through A' = U' V. */
static void solve_for_map(const mrac_subspace *self) {
    const mrac_skeleton *skeleton = &self->skeleton;
    mrac_matrix map = self->map;
    for (size_t m = 0; m < skeleton->count; m++) {
        for (size_t k = 0; k < map.columns; k++)
            MRAC_AT(map, m, k) = k < self->rank ? MRAC_AT(self->Lt, k, m) : 0;
        take_off_rows(self, map, 0, m, &MRAC_AT(skeleton->Ut, m, 0), 1, &MRAC_AT(map, m, 0));
    }
    for (size_t m = skeleton->count; m-- > 0;)
        take_off_rows(self, map, m + 1, skeleton->count - m - 1, &MRAC_AT(skeleton->V, m, m + 1),
                      MRAC_AT(skeleton->V, m, m), &MRAC_AT(map, m, 0));
}

/* phi, given the units' values in self->work. */
static void coordinates(const mrac_subspace *self, double *phi) {
    size_t used = mrac_padded(self->rank);
    mrac_simd_kernels()->combine_rows(self->map.rows, self->work, self->map.values,
                                      self->map.columns, phi, used);
    memset(phi + used, 0, (self->map.columns - used) * sizeof *phi);
}

static bool passes_test(const mrac_subspace *self) {
    const mrac_skeleton *skeleton = &self->skeleton;
    mrac_matrix phi = {TEST_POINTS, skeleton->tests, self->chunk};
    double largest = 0, error = 0;
    for (size_t a = 0; a < TEST_POINTS; a++) {
        cross_activate(self->network->given, &skeleton->points, skeleton->tests + a,
                       &skeleton->units, self->work);
        coordinates(self, &MRAC_AT(phi, a, 0));
        for (size_t b = 0; b <= a; b++) {
            double exact = MRAC_AT(self->gram, skeleton->tests + a, skeleton->tests + b);
            double miss = mrac_row_dot(phi, b, &MRAC_AT(phi, a, 0)) - exact;
            largest = fmax(largest, exact);
            error += miss * miss;
        }
    }
    return self->rank > 0 && sqrt(error) <= TEST_POINTS * self->accuracy * largest;
}

bool mrac_subspace_fit(mrac_subspace *subspace) {
    accumulate_gram(subspace);
    factor_gram(subspace);
    solve_for_map(subspace);
    return passes_test(subspace);
}

bool mrac_subspace_covers(const mrac_subspace *subspace, const double *x) {
    const mrac_network_settings *given = subspace->network->given;
    double square = 0;
    for (size_t i = 0; i < given->seen.count; i++) {
        double y = x[given->seen.states[i]] / given->extent[given->seen.states[i]];
        square += y * y;
    }
    return square <= subspace->radius * subspace->radius;
}

/* The basis is Psi at the pivots, times the inverse of L' there. */
const double *mrac_subspace_expand(void *context, const double *reduced) {
    const mrac_subspace *subspace = context;
    double *full = subspace->full;
    const mrac_ridges *ridges = &subspace->network->ridges;
    double *factors = subspace->other;
    memset(full, 0, ridges->stride * sizeof *full);
    for (size_t k = subspace->rank; k-- > 0;) {
        factors[k] = reduced[k];
        for (size_t j = k + 1; j < subspace->rank; j++)
            factors[k] -= MRAC_AT(subspace->Lt, k, subspace->pivots[j]) * factors[j];
        factors[k] /= MRAC_AT(subspace->Lt, k, subspace->pivots[k]);
        cross_activate(subspace->network->given, &subspace->skeleton.points, subspace->pivots[k],
                       ridges, subspace->wide);
        mrac_simd_kernels()->sum(1, full, factors[k], subspace->wide, full, ridges->stride);
    }
    return full;
}

static void evaluate(void *state, double t, const double *x, const double *r, double *phi) {
    (void)t, (void)r;
    const mrac_subspace *self = state;
    const mrac_network_settings *given = self->network->given;
    mrac_ridges_evaluate(&self->skeleton.units, x, given->sigma, given->alpha, given->scale,
                         self->work);
    coordinates(self, phi);
}

const mrac_feature_type mrac_subspace_block = {.name = "subspace", .evaluate = evaluate};
