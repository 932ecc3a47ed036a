#include "approx/mismatch.h"

#include <string.h>

static mrac_matrix excess(mrac_scope *scope, mrac_matrix used, mrac_matrix ideal,
                          const double *lambda) {
    mrac_matrix difference = mrac_zeros(scope, used.rows, used.columns);
    for (size_t k = 0; k < used.rows * used.columns; k++)
        difference.values[k] = used.values[k] - ideal.values[k] / lambda[k / used.columns];
    return difference;
}

mrac_mismatch mrac_mismatch_new(mrac_scope *scope, const mrac_design *design,
                                const mrac_world *world, const mrac_gains *ideal, uint64_t seed) {
    mrac_mismatch mismatch = {
        design,
        world,
        mrac_features_new(scope, &design->stack),
        {excess(scope, design->gains.Kx, ideal->Kx, world->least),
         excess(scope, design->gains.Kr, ideal->Kr, world->least)},
        .x = MRAC_NEW(scope, double, design->states),
        .r = MRAC_NEW(scope, double, design->commands),
        .disturbance = MRAC_NEW(scope, double, design->inputs + design->states),
        .phi = MRAC_NEW(scope, double, design->stack.padded),
        .movable = MRAC_NEW(scope, double, design->stack.count),
        .wanted = MRAC_NEW(scope, double, design->inputs),
    };
    mrac_features_draw(&mismatch.features, seed);
    mrac_signals_draw(&world->command, seed);
    mrac_signals_draw(&world->disturbance, seed);
    return mismatch;
}

mrac_points mrac_mismatch_places(mrac_scope *scope, const mrac_mismatch *mismatch, const char *name,
                                 size_t count) {
    size_t n = mismatch->design->states;
    mrac_points places = mrac_points_new(scope, name, count, n, 1);
    double duration = mismatch->design->clock.duration, start = 0;
    for (size_t k = 0; k < places.y.rows; k += 3) {
        double end = mrac_world_piece_end(mismatch->world, start), *time = &MRAC_AT(places.y, k, n);
        *time = (start + end + *time * (end - start)) / duration - 1;
        start = end < duration ? end : 0;
    }
    return places;
}

static void set_time(const mrac_mismatch *m, double t) {
    memset(m->r, 0, m->design->commands * sizeof(double));
    memset(m->disturbance, 0, m->design->inputs * sizeof(double));
    mrac_signals_enter(&m->world->command, t);
    mrac_signals_enter(&m->world->disturbance, t);
    mrac_signals_add(&m->world->command, t, m->r);
    mrac_signals_add(&m->world->disturbance, t, m->disturbance);
}

void mrac_mismatch_visit(const mrac_mismatch *m, const double *place) {
    const mrac_design *design = m->design;
    const mrac_stack *stack = &design->stack;
    double t = (place[design->states] + 1) / 2 * design->clock.duration;
    set_time(m, t);
    for (size_t i = 0; i < design->states; i++)
        m->x[i] = place[i] * design->domain.extent[i];
    mrac_plant_term_evaluate(&m->world->plant.f, t, m->x, m->wanted);
    mrac_features_evaluate(&m->features, t, m->x, m->r, m->phi);
    for (size_t i = 0; i < design->inputs; i++)
        m->wanted[i] += m->disturbance[i] + mrac_row_dot(m->excess.Kx, i, m->x) +
                        mrac_row_dot(m->excess.Kr, i, m->r) -
                        mrac_dot(design->law.initial + i * stack->padded, m->phi, stack->padded);
    for (size_t b = 0, j = 0; b < stack->block_count; j += stack->blocks[b++].count)
        if (design->law.gains[b] > 0)
            memcpy(m->movable + j, m->phi + stack->blocks[b].offset,
                   stack->blocks[b].count * sizeof(double));
}

double mrac_mismatch_size(const mrac_mismatch *m, const double *place, const double *change) {
    size_t count = m->design->stack.count;
    double square = 0;
    mrac_mismatch_visit(m, place);
    for (size_t i = 0; i < m->design->inputs; i++) {
        double left = m->wanted[i] - mrac_dot(change + i * count, m->movable, count);
        square += pow(m->world->least[i] * left, 2);
    }
    return isfinite(square) ? sqrt(square) : INFINITY;
}
