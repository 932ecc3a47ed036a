/* The spectrum of a target. That of an expression comes from an FFT: the target, less an affine
 * part, is faded to zero between the unit ball and a larger one, and transformed on the cube around
 * that. Its Fourier series is one measure that equals the target on the ball, so its constant is an
 * upper estimate of the least one. */
#include "approx/method.h"

#include <complex.h>
#include <gsl/gsl_fft_complex.h>

enum { MOST = MRAC_MAX_FFT_DIMENSION };

/* The share of the constant that rounding can account for. */
#define NEGLIGIBLE 1e-7

typedef struct {
    const mrac_target *target;
    mrac_spectrum *spectrum;
    size_t side;  /* points along an axis */
    double reach; /* the outer ball's radius */
    size_t count; /* points in all */
    double peak;  /* of the target's size; NaN if some value is not finite */
    double constant;
    double octaves[2]; /* its parts from the highest octave of frequencies, and from the next */
    double remainder;  /* the rms of the target less the series, between the grid's points */
} transform;

static double term_weight(const double *term, size_t dimension, int order) {
    return term[dimension + 1] * pow(mrac_dot(term, term, dimension), order / 2.0);
}

static double spacing(const transform *t) {
    return 2 * t->reach / (double)t->side;
}

static double affine_part(const transform *t, const double *y) {
    return t->spectrum->shift[0] + mrac_dot(t->spectrum->shift + 1, y, t->target->dimension);
}

/* The coordinates of a grid point, or its wave numbers: both wrap to negative at half the side. */
static double grid_point(const transform *t, size_t index, double unit, double *point) {
    size_t n = t->target->dimension;
    for (size_t i = 0; i < n; i++, index /= t->side) {
        size_t k = index % t->side;
        point[i] = unit * ((double)k - (2 * k >= t->side ? (double)t->side : 0));
    }
    return mrac_length(point, n);
}

/* From 0 at s = 0 to 1 at s = 1, with five derivatives that vanish at both ends. A smoother edge
 * is steeper in the middle, and adds more to the constant. */
static double smooth_step(double s) {
    return s * s * s * s * s * s *
           (462 + s * (-1980 + s * (3465 + s * (-3080 + s * (1386 - 252 * s)))));
}

static void sample(transform *t, double complex *grid) {
    double y[MOST];
    for (size_t k = 0; k < t->count && !isnan(t->peak); k++) {
        double radius = grid_point(t, k, spacing(t), y);
        if (radius >= t->reach)
            continue;
        double value = *mrac_target_try(t->target, y);
        double fade = radius <= 1 ? 1 : smooth_step((t->reach - radius) / (t->reach - 1));
        grid[k] = fade * (value - affine_part(t, y));
        t->peak = fabs(value) < 1e100 ? fmax(t->peak, fade * fabs(value)) : NAN;
    }
}

MRAC_RELEASER(free_wavetable, gsl_fft_complex_wavetable_free)
MRAC_RELEASER(free_workspace, gsl_fft_complex_workspace_free)

static void transform_axes(mrac_scope *scope, const transform *t, double complex *grid) {
    void *table = mrac_own(scope, gsl_fft_complex_wavetable_alloc(t->side), free_wavetable);
    void *work = mrac_own(scope, gsl_fft_complex_workspace_alloc(t->side), free_workspace);
    for (size_t stride = 1; stride < t->count; stride *= t->side)
        for (size_t slab = 0; slab < t->count; slab += stride * t->side)
            for (size_t line = slab; line < slab + stride; line++)
                gsl_fft_complex_forward((double *)(grid + line), stride, t->side, table, work);
}

/* 2 for one of each pair of opposite frequencies, 0 for the other, and 1 for zero. */
static double multiplicity(const double *omega, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (omega[i] != 0)
            return omega[i] > 0 ? 2 : 0;
    return 1;
}

/* Keeps what the grid resolves in every direction, and clears the rest. The terms are what stands
 * above rounding. */
static void collect(transform *t, double complex *grid) {
    size_t n = t->target->dimension;
    mrac_matrix *terms = &t->spectrum->terms;
    double unit = M_PI / t->reach, highest = unit * (double)(t->side - 1) / 2;
    terms->rows = 0;
    for (size_t k = 0; k < t->count; k++) {
        double *term = &MRAC_AT(*terms, terms->rows, 0);
        double frequency = grid_point(t, k, unit, term);
        grid[k] = frequency > highest ? 0 : grid[k] / (double)t->count;
        term[n + 1] = multiplicity(term, n) * cabs(grid[k]);
        if (term[n + 1] <= 1e-15 * t->peak)
            continue;
        term[n] = carg(grid[k]);
        double weight = term_weight(term, n, t->spectrum->order);
        t->constant += weight;
        if (frequency > highest / 4)
            t->octaves[frequency > highest / 2 ? 0 : 1] += weight;
        terms->rows++;
    }
}

/* The series is summed on a grid moved by irrational shares of a cell, where a frequency that the
 * first grid took for a lower one shows. As it is real, its conjugate's transform is its sum. */
static void measure_remainder(mrac_scope *scope, transform *t, double complex *grid) {
    static const double shares[MOST] = {0.381966, 0.585786, 0.267949};
    size_t n = t->target->dimension, inside = 0;
    double y[MOST] = {0}, square = 0;
    for (size_t k = 0; k < t->count; k++) {
        grid_point(t, k, 2 * M_PI / (double)t->side, y);
        grid[k] = conj(grid[k] * cexp(I * mrac_dot(y, shares, n)));
    }
    transform_axes(scope, t, grid);
    for (size_t k = 0; k < t->count; k++) {
        grid_point(t, k, spacing(t), y);
        for (size_t i = 0; i < MOST; i++)
            y[i] += shares[i] * spacing(t);
        if (mrac_dot(y, y, n) > MRAC_SURFACE)
            continue;
        double value = *mrac_target_value(scope, t->target, y);
        square += pow(value - affine_part(t, y) - creal(grid[k]), 2);
        inside++;
    }
    t->remainder = sqrt(square / (double)inside);
}

/* About what the remainder, whose frequencies are beyond the grid's, would add to the constant. */
static double unresolved(const transform *t) {
    return fmax(0, t->remainder - 1e-13 * t->peak) * pow(2 * M_PI / spacing(t), t->spectrum->order);
}

/* For a target whose constant just diverges, each octave adds as much as the one below. With one
 * more derivative it adds half as much. So their ratio shows a kink that is too small to move the
 * constant. In one dimension, aliasing moves the two ratios to at least 0.65 and at most 0.6. It
 * moves that of an oblique kink further, but alike on both grids. The test is of no use at order 0,
 * where the ratios overlap, or in three dimensions, where the fade itself fills these octaves. */
static bool fails_to_decay(const transform *fine, const transform *coarse) {
    size_t n = fine->target->dimension;
    double top = fine->octaves[0];
    return fine->spectrum->order > 0 && n < 3 && top > NEGLIGIBLE * fine->constant &&
           top > 0.62 * fine->octaves[1] && (n == 1 || top > 0.7 * coarse->octaves[0]);
}

/* The coarser grid is consulted only if the terms leave out more than rounding. */
static bool is_settled(const transform *fine, const transform *coarse) {
    double missing = unresolved(fine);
    return missing <= NEGLIGIBLE * fine->constant ||
           (missing <= (MRAC_SETTLED_GROWTH - 1) * fine->constant &&
            fine->constant <= MRAC_SETTLED_GROWTH * coarse->constant &&
            !fails_to_decay(fine, coarse));
}

/* Leaves the terms that it finds in the spectrum. */
static transform analyse(mrac_scope *scope, mrac_approx *approx, size_t side, double reach) {
    size_t count = (size_t)llround(pow((double)side, (double)approx->target.dimension));
    transform t = {&approx->target, &approx->spectrum, side, reach, count};
    mrac_scope *scratch = mrac_scratch_begin(scope);
    double complex *grid = MRAC_NEW(scratch, double complex, count);
    sample(&t, grid);
    if (!isnan(t.peak)) {
        transform_axes(scratch, &t, grid);
        collect(&t, grid);
        measure_remainder(scratch, &t, grid);
    }
    mrac_scratch_end(scratch);
    return t;
}

/* A wide margin gives a low constant, unless the target grows fast or has a pole out there, or its
 * grid is too coarse. The peak is NaN if the target is not finite even in the narrowest. */
static transform with_best_reach(mrac_scope *scope, mrac_approx *approx, size_t side) {
    static const double reaches[] = {3, 2, 1.4, 1.1};
    transform best = {.peak = NAN};
    double least = INFINITY;
    for (size_t i = 0; i < MRAC_LENGTH(reaches); i++) {
        transform t = analyse(scope, approx, side, reaches[i]);
        double cost = t.constant + 2 * unresolved(&t);
        if (!isnan(t.peak) && cost < least) {
            best = t;
            least = cost;
        }
    }
    return best;
}

/* Any affine part may come off, since the network gets it back. That of the values on the surface
 * leaves the least to fade out. */
static void take_affine_part(mrac_scope *scope, const mrac_target *target,
                             mrac_spectrum *spectrum) {
    size_t n = target->dimension;
    for (size_t i = 0; spectrum->order > 0 && i < n; i++)
        for (int side = -1; side <= 1; side += 2) {
            double y[MOST] = {0};
            y[i] = side * MRAC_SURFACE;
            double half = *mrac_target_value(scope, target, y) / 2;
            spectrum->shift[0] += half / (double)n;
            if (spectrum->order > 1)
                spectrum->shift[1 + i] += half / y[i];
        }
}

/* Returns the ratio of the constant to that on a grid half as fine. */
static double estimate(mrac_scope *scope, mrac_approx *approx) {
    static const size_t sides[MOST] = {4096, 256, 96};
    mrac_spectrum *spectrum = &approx->spectrum;
    size_t n = approx->target.dimension;
    if (n > MOST)
        mrac_refuse(scope, approx->target.path,
                    "this method needs its spectrum, which an FFT gives in at most %d dimensions, "
                    "not %zu. Give target as a list of cosine terms, or use the method fit",
                    MOST, n);
    size_t side = sides[n - 1];
    spectrum->terms = mrac_zeros(scope, (size_t)pow((double)side, (double)n) / 2 + 2, n + 2);
    take_affine_part(scope, &approx->target, spectrum);
    transform coarse = with_best_reach(scope, approx, side / 2);
    transform fine = isnan(coarse.peak) ? coarse : analyse(scope, approx, side, coarse.reach);
    if (isnan(fine.peak))
        mrac_refuse(scope, approx->target.path,
                    "must be finite out to 1.1 times the domain's radius, since its spectrum is "
                    "that of a smooth extension; use a smaller domain, or the method fit");
    spectrum->remainder = fine.remainder;
    spectrum->unsettled = !is_settled(&fine, &coarse);
    return fine.constant > 1e-9 * fine.peak ? fine.constant / coarse.constant : 1;
}

void mrac_find_spectrum(mrac_scope *scope, mrac_approx *approx, int order) {
    size_t n = approx->target.dimension;
    mrac_spectrum *self = &approx->spectrum;
    *self = (mrac_spectrum){order, approx->target.cosines, .shift = MRAC_NEW(scope, double, 1 + n)};
    double growth = self->terms.rows ? NAN : estimate(scope, approx);
    self->cumulative = MRAC_NEW(scope, double, self->terms.rows + 1);
    for (size_t k = 0; k < self->terms.rows; k++) {
        const double *term = &MRAC_AT(self->terms, k, 0);
        self->cumulative[k + 1] = self->constant += term_weight(term, n, order);
        if (order > 0)
            self->shift[0] += term[n + 1] * cos(term[n]);
        for (size_t i = 0; order > 1 && i < n; i++)
            self->shift[1 + i] -= term[n + 1] * sin(term[n]) * term[i];
    }
    if (!(self->constant < 1e100))
        mrac_refuse(scope, approx->target.path, "has frequencies too high to compute with");
    mrac_add_theory(approx, "order", order);
    mrac_add_theory(approx, "constant", self->constant);
    if (!isnan(growth)) {
        mrac_add_theory(approx, "constant_growth", growth);
        mrac_add_theory(approx, "remainder", self->remainder);
        mrac_add_theory(approx, "settled", !self->unsettled);
    }
}
