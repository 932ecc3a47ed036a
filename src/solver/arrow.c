#include "solver/arrow.h"

#include "simd/kernels.h"

#include <string.h>
#include <sundials/sundials_dense.h>

enum { MOST_SAMPLE_DIRECTIONS = 200 }; /* over all columns */

static const double increment = 1e-8; /* of the differences, relative to each part's size */

static double **new_rows(mrac_scope *scope, size_t count, size_t length) {
    double **rows = MRAC_NEW(scope, double *, count),
           *values = MRAC_NEW(scope, double, count *length);
    for (size_t i = 0; i < count; i++)
        rows[i] = values + i * length;
    return rows;
}

mrac_arrow mrac_arrow_new(mrac_scope *scope, mrac_loop *loop, const mrac_tolerance *tolerance) {
    const mrac_law *law = &loop->design->law;
    size_t samples = MOST_SAMPLE_DIRECTIONS / law->inputs;
    size_t room = 2 + law->predicts +
                  (law->spec.concurrent.size < samples ? law->spec.concurrent.size : samples);
    size_t largest = loop->at.used + law->inputs * room;
    return (mrac_arrow){
        .loop = loop,
        .tolerance = tolerance,
        .room = room,
        .directions = new_rows(scope, law->inputs * room, law->stack->padded),
        .counts = MRAC_NEW(scope, size_t, law->inputs),
        .jacobian = new_rows(scope, largest, largest),
        .factors = new_rows(scope, largest, largest),
        .pivots = MRAC_NEW(scope, sunindextype, largest),
        .decay = MRAC_NEW(scope, double, law->inputs),
        .shifted = MRAC_NEW(scope, double, loop->at.size),
        .rate = MRAC_NEW(scope, double, loop->at.size),
        .change = MRAC_NEW(scope, double, loop->at.size),
        .small = MRAC_NEW(scope, double, largest),
        .other = MRAC_NEW(scope, double, largest),
    };
}

static size_t column_start(const mrac_arrow *arrow, size_t input) {
    return arrow->loop->at.head + input * arrow->loop->design->stack.padded;
}

/* Adds Gamma v to a column's directions, unless they already span it. */
static void add_direction(mrac_arrow *arrow, size_t input, const double *v) {
    const mrac_law *law = &arrow->loop->design->law;
    const mrac_kernels *kernels = mrac_simd_kernels();
    if (arrow->counts[input] == arrow->room)
        return;
    double **known = arrow->directions + input * arrow->room, *fresh = known[arrow->counts[input]];
    mrac_law_apply_gains(law, 1, v, fresh);
    double before = mrac_law_inner(law, fresh, fresh);
    for (size_t k = 0; k < arrow->counts[input]; k++)
        kernels->sum(1, fresh, -mrac_law_inner(law, known[k], fresh), known[k], fresh,
                     law->stack->padded);
    double after = mrac_law_inner(law, fresh, fresh);
    if (!(after > 1e-8 * before && isnormal(after)))
        return;
    kernels->scale(1 / sqrt(after), fresh, fresh, law->stack->padded);
    arrow->counts[input]++;
    arrow->size++;
}

static void choose_directions(mrac_arrow *arrow, const double *y) {
    const mrac_loop *loop = arrow->loop;
    arrow->size = loop->at.used;
    for (size_t i = 0; i < loop->design->inputs; i++) {
        arrow->counts[i] = 0;
        arrow->decay[i] = loop->decay[i];
        add_direction(arrow, i, loop->phi);
        if (loop->decay[i] > 0)
            add_direction(arrow, i, y + column_start(arrow, i));
        if (loop->design->law.spec.composite.gain > 0)
            add_direction(arrow, i, y + loop->at.filtered);
        for (size_t k = 0; k < loop->history.count && !loop->frozen; k++)
            add_direction(arrow, i, loop->history.features[k]);
    }
}

/* From a state vector to its coordinates in the head and the directions. */
static void restrict_to(const mrac_arrow *arrow, const double *full, double *small) {
    const mrac_law *law = &arrow->loop->design->law;
    memcpy(small, full, arrow->loop->at.used * sizeof *small);
    small += arrow->loop->at.used;
    for (size_t i = 0; i < law->inputs; i++)
        for (size_t k = 0; k < arrow->counts[i]; k++)
            *small++ = mrac_law_inner(law, arrow->directions[i * arrow->room + k],
                                      full + column_start(arrow, i));
}

/* Adds `factor` times the directions with the given coordinates to the weights of `full`. */
static void add_directions(const mrac_arrow *arrow, double factor, const double *small,
                           double *full) {
    const mrac_design *design = arrow->loop->design;
    small += arrow->loop->at.used;
    for (size_t i = 0; i < design->inputs; i++)
        for (size_t k = 0; k < arrow->counts[i]; k++, small++)
            if (*small != 0)
                mrac_simd_kernels()->sum(1, full + column_start(arrow, i), factor * *small,
                                         arrow->directions[i * arrow->room + k],
                                         full + column_start(arrow, i), design->stack.padded);
}

/* A column stays zero where the step leaves the expressions' domain. */
static void difference(mrac_arrow *arrow, double t, const double *y, size_t j) {
    const mrac_layout *at = &arrow->loop->at;
    double *column = arrow->jacobian[j];
    double step =
        increment * (j < at->used ? arrow->tolerance->size[j] : arrow->tolerance->weights_size);
    memcpy(arrow->shifted, y, at->size * sizeof *y);
    memset(column, 0, arrow->size * sizeof *column);
    column[j] = 1;
    add_directions(arrow, step, column, arrow->shifted);
    column[j] = 0;
    if (j < at->used)
        arrow->shifted[j] += step;
    if (!mrac_loop_rate(arrow->loop, t, arrow->shifted, arrow->change))
        return;
    mrac_simd_kernels()->sum(1, arrow->change, -1, arrow->rate, arrow->change, at->size);
    restrict_to(arrow, arrow->change, column);
    for (size_t i = 0; i < arrow->size; i++)
        column[i] /= step;
}

/* The mean growth of a vector under J, after a start in which the slow modes fade. */
static double power_radius(const mrac_arrow *arrow) {
    enum { SETTLING = 6, COUNTED = 10 };
    double *v = arrow->small, *next = arrow->other, log_growth = 0;
    for (size_t i = 0; i < arrow->size; i++)
        v[i] = 1 / (double)(i + 2);
    for (int k = 0; k < SETTLING + COUNTED; k++) {
        memset(next, 0, arrow->size * sizeof *next);
        for (size_t j = 0; j < arrow->size; j++)
            for (size_t i = 0; i < arrow->size; i++)
                next[i] += arrow->jacobian[j][i] * v[j];
        double growth = sqrt(mrac_dot(next, next, arrow->size));
        if (!isnormal(growth))
            return 0;
        for (size_t i = 0; i < arrow->size; i++)
            v[i] = next[i] / growth;
        log_growth += k < SETTLING ? 0 : log(growth);
    }
    return exp(log_growth / COUNTED);
}

bool mrac_arrow_linearise(mrac_arrow *arrow, double t, const double *y) {
    const mrac_law *law = &arrow->loop->design->law;
    if (!mrac_loop_rate(arrow->loop, t, y, arrow->rate))
        return false;
    choose_directions(arrow, y);
    for (size_t j = 0; j < arrow->size; j++)
        difference(arrow, t, y, j);
    arrow->radius = power_radius(arrow);
    for (size_t i = 0; i < law->inputs; i++)
        arrow->radius = fmax(arrow->radius, law->top_gain * arrow->decay[i]);
    return true;
}

bool mrac_arrow_factor(mrac_arrow *arrow, double gamma) {
    for (size_t j = 0; j < arrow->size; j++)
        for (size_t i = 0; i < arrow->size; i++)
            arrow->factors[j][i] = (i == j) - gamma * arrow->jacobian[j][i];
    sunindextype size = (sunindextype)arrow->size;
    return SUNDlsMat_denseGETRF(arrow->factors, size, size, arrow->pivots) == 0;
}

static void solve_diagonal(const mrac_arrow *arrow, double gamma, double *full) {
    const mrac_law *law = &arrow->loop->design->law;
    const mrac_kernels *kernels = mrac_simd_kernels();
    for (size_t i = 0; i < law->inputs; i++)
        for (size_t b = 0; b < law->stack->block_count && arrow->decay[i] > 0; b++) {
            double *part = full + column_start(arrow, i) + law->stack->blocks[b].offset;
            kernels->scale(1 / (1 + gamma * law->gains[b] * arrow->decay[i]), part, part,
                           law->stack->blocks[b].padded);
        }
    double *filtered = full + arrow->loop->at.filtered;
    if (law->predicts)
        kernels->scale(1 / (1 + gamma * law->spec.filter), filtered, filtered, law->stack->padded);
}

void mrac_arrow_solve(mrac_arrow *arrow, double gamma, const double *right, double *out) {
    restrict_to(arrow, right, arrow->small);
    memmove(out, right, arrow->loop->at.size * sizeof *out);
    add_directions(arrow, -1, arrow->small, out);
    solve_diagonal(arrow, gamma, out);
    SUNDlsMat_denseGETRS(arrow->factors, (sunindextype)arrow->size, arrow->pivots, arrow->small);
    add_directions(arrow, 1, arrow->small, out);
    memcpy(out, arrow->small, arrow->loop->at.used * sizeof *out);
}
