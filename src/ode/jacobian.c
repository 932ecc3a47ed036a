#include "ode/jacobian.h"

#include "base/matrix.h"
#include "simd/kernels.h"

#include <math.h>
#include <string.h>
#include <sundials/sundials_dense.h>

enum {
    MOST_DENSE_ENTRIES = 48, /* of wide variables; beyond it, a dense J costs more than it saves */
    MOST_KRYLOV_DIRECTIONS = 16 /* each costs an evaluation, and a pass in every solve */
};

/* Of the differences, relative to each state's size: about the square root of the precision. */
static const double increment = 1e-8;
/* A new direction must keep this share of its squared norm, or it may be mere rounding. */
static const double least_novelty = 1e-8;

static double **new_rows(mrac_scope *scope, size_t count, size_t length) {
    double **rows = MRAC_NEW(scope, double *, count);
    double *values = MRAC_NEW(scope, double, (count * length));
    for (size_t i = 0; i < count; i++)
        rows[i] = values + i * length;
    return rows;
}

mrac_jacobian mrac_jacobian_new(mrac_scope *scope, const mrac_tolerance *tolerance,
                                mrac_switching *switching,
                                const mrac_jacobian_structure *structure) {
    const mrac_system *system = tolerance->system;
    size_t length = system->length - system->small_padded;
    size_t room = length <= MOST_DENSE_ENTRIES ? length : MOST_KRYLOV_DIRECTIONS;
    if (structure) {
        room = structure->most_directions;
        length = structure->direction_length;
    }
    size_t order = system->small_count + room;
    mrac_jacobian jacobian = {
        system,
        tolerance,
        switching,
        structure,
        room,
        .directions = MRAC_NEW(scope, mrac_direction, room),
        .columns = new_rows(scope, order, order),
        .factors = new_rows(scope, order, order),
        .pivots = MRAC_NEW(scope, sunindextype, order),
        .inverse_size = MRAC_NEW(scope, double, system->length),
        .shifted = MRAC_NEW(scope, double, system->length),
        .rate = MRAC_NEW(scope, double, system->length),
        .change = MRAC_NEW(scope, double, system->length),
        .coordinates = MRAC_NEW(scope, double, order),
        .other = MRAC_NEW(scope, double, order),
    };
    double **vectors = new_rows(scope, 2 * room, length);
    for (size_t k = 0; k < room; k++)
        jacobian.directions[k] = (mrac_direction){0, length, vectors[2 * k], vectors[2 * k + 1]};
    return jacobian;
}

void mrac_jacobian_add_direction(mrac_jacobian *jacobian, size_t offset, const double *values) {
    if (jacobian->count == jacobian->room)
        return;
    const mrac_kernels *kernels = mrac_simd_kernels();
    const double *weights = jacobian->inverse_size + offset;
    mrac_direction *fresh = &jacobian->directions[jacobian->count];
    size_t length = fresh->length;
    fresh->offset = offset;
    memcpy(fresh->values, values, length * sizeof *values);
    double before = kernels->weighted_square(fresh->values, weights, length);
    for (const mrac_direction *known = jacobian->directions; known < fresh; known++)
        if (known->offset == offset)
            kernels->sum(1, fresh->values, -kernels->dot(known->dual, fresh->values, length),
                         known->values, fresh->values, length);
    double after = kernels->weighted_square(fresh->values, weights, length);
    if (!(after > least_novelty * before && isnormal(after)))
        return;
    kernels->scale(1 / sqrt(after), fresh->values, fresh->values, length);
    kernels->multiply(fresh->values, weights, fresh->dual, length);
    kernels->multiply(fresh->dual, weights, fresh->dual, length);
    jacobian->count++;
    jacobian->order++;
}

static void add_unit_directions(mrac_jacobian *jacobian) {
    double *unit = memset(jacobian->change, 0, jacobian->room * sizeof(double));
    for (size_t k = 0; k < jacobian->room; k++) {
        unit[k] = 1;
        mrac_jacobian_add_direction(jacobian, jacobian->system->small_padded, unit);
        unit[k] = 0;
    }
}

static void find_coordinates(const mrac_jacobian *jacobian, const double *vector, double *out) {
    for (size_t i = 0; i < jacobian->system->small_count; i++)
        *out++ = vector[i] * jacobian->inverse_size[i];
    for (size_t k = 0; k < jacobian->count; k++) {
        const mrac_direction *along = &jacobian->directions[k];
        *out++ = mrac_simd_kernels()->dot(along->dual, vector + along->offset, along->length);
    }
}

/* Adds `amount` times basis vector j, which is a small state or a direction, to `vector`. */
static void move_along(const mrac_jacobian *jacobian, size_t j, double amount, double *vector) {
    if (j < jacobian->system->small_count) {
        vector[j] += amount / jacobian->inverse_size[j];
        return;
    }
    const mrac_direction *along = &jacobian->directions[j - jacobian->system->small_count];
    vector += along->offset;
    mrac_simd_kernels()->sum(1, vector, amount, along->values, vector, along->length);
}

/* A column stays zero where the shifted state leaves the expressions' domain. */
static void find_column(mrac_jacobian *jacobian, double t, const double *z, size_t j) {
    const mrac_system *system = jacobian->system;
    double *change = jacobian->change;
    memset(jacobian->columns[j], 0, (system->small_count + jacobian->room) * sizeof(double));
    memcpy(jacobian->shifted, z, system->length * sizeof *z);
    move_along(jacobian, j, increment, jacobian->shifted);
    if (!mrac_switched_rate(jacobian->switching, t, jacobian->shifted, change))
        return;
    mrac_simd_kernels()->sum(1, change, -1, jacobian->rate, change, system->length);
    if (!jacobian->structure)
        mrac_jacobian_add_direction(jacobian, system->small_padded, change + system->small_padded);
    find_coordinates(jacobian, change, jacobian->columns[j]);
    for (size_t i = 0; i < jacobian->order; i++)
        jacobian->columns[j][i] /= increment;
}

/* The mean growth of a vector under J, after a start in which the slow modes fade. */
static double estimate_radius(const mrac_jacobian *jacobian) {
    enum { SETTLING = 6, COUNTED = 10 };
    size_t order = jacobian->order;
    double *v = jacobian->coordinates, *next = jacobian->other, log_growth = 0;
    for (size_t i = 0; i < order; i++)
        v[i] = 1 / (double)(i + 2);
    for (int k = 0; k < SETTLING + COUNTED; k++) {
        memset(next, 0, order * sizeof *next);
        for (size_t j = 0; j < order; j++)
            for (size_t i = 0; i < order; i++)
                next[i] += jacobian->columns[j][i] * v[j];
        double growth = sqrt(mrac_dot(next, next, order));
        if (!isnormal(growth))
            return 0;
        for (size_t i = 0; i < order; i++)
            v[i] = next[i] / growth;
        log_growth += k < SETTLING ? 0 : log(growth);
    }
    return exp(log_growth / COUNTED);
}

bool mrac_jacobian_update(mrac_jacobian *jacobian, double t, const double *z) {
    const mrac_system *system = jacobian->system;
    const mrac_jacobian_structure *structure = jacobian->structure;
    if (!mrac_switched_rate(jacobian->switching, t, z, jacobian->rate))
        return false;
    mrac_error_weights(jacobian->tolerance, jacobian->inverse_size);
    mrac_simd_kernels()->scale(jacobian->tolerance->relative, jacobian->inverse_size,
                               jacobian->inverse_size, system->length);
    jacobian->count = 0;
    jacobian->order = system->small_count;
    double decay = structure ? structure->choose_directions(structure->self, jacobian, z) : 0;
    if (!structure && jacobian->room == system->length - system->small_padded)
        add_unit_directions(jacobian);
    for (size_t j = 0; j < jacobian->order; j++)
        find_column(jacobian, t, z, j);
    jacobian->radius = fmax(estimate_radius(jacobian), decay);
    return true;
}

bool mrac_jacobian_factor(mrac_jacobian *jacobian, double gamma) {
    for (size_t j = 0; j < jacobian->order; j++)
        for (size_t i = 0; i < jacobian->order; i++)
            jacobian->factors[j][i] = (i == j) - gamma * jacobian->columns[j][i];
    sunindextype order = (sunindextype)jacobian->order;
    return SUNDlsMat_denseGETRF(jacobian->factors, order, order, jacobian->pivots) == 0;
}

static void solve_outside_directions(const mrac_jacobian *jacobian, double gamma, double *vector) {
    if (jacobian->structure)
        jacobian->structure->solve_diagonal(jacobian->structure->self, gamma, vector);
    for (size_t v = 0; v < jacobian->system->wide_count; v++) {
        const mrac_wide_variable *wide = &jacobian->system->wide[v];
        if (wide->decay > 0)
            mrac_simd_kernels()->scale(1 / (1 + gamma * wide->decay), vector + wide->offset,
                                       vector + wide->offset, wide->length);
    }
}

void mrac_jacobian_solve(mrac_jacobian *jacobian, double gamma, const double *right, double *out) {
    const mrac_system *system = jacobian->system;
    double *coordinates = jacobian->coordinates;
    find_coordinates(jacobian, right, coordinates);
    memmove(out, right, system->length * sizeof *out);
    memset(out, 0, system->small_count * sizeof *out);
    for (size_t j = system->small_count; j < jacobian->order; j++)
        move_along(jacobian, j, -coordinates[j], out);
    solve_outside_directions(jacobian, gamma, out);
    SUNDlsMat_denseGETRS(jacobian->factors, (sunindextype)jacobian->order, jacobian->pivots,
                         coordinates);
    for (size_t j = 0; j < jacobian->order; j++)
        move_along(jacobian, j, coordinates[j], out);
}
