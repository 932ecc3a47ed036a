#include "solver/reduction.h"

#include <string.h>

enum { NARROWEST = 4000, MOST_INPUTS = 3 };

/* Laws that learn from prediction errors also excite the directions that the subspace leaves out.
 */
static bool applies(const mrac_design *design) {
    const mrac_network_settings *network = design->stack.network;
    return design->spec.simulation.subspace && network && network->width >= NARROWEST &&
           network->seen.count <= MOST_INPUTS && network->sigma->smoothness == MRAC_SMOOTH &&
           !design->law.predicts && !design->law.spec.initial.rows &&
           design->spec.simulation.tolerance >= 1e-9;
}

/* A ball somewhat larger than the one that x0 and the nominal reference need. */
static double choose_radius(mrac_scope *scope, const mrac_design *design) {
    const mrac_inputs *seen = &design->stack.network->seen;
    mrac_matrix S = mrac_zeros(scope, design->states, design->states);
    for (size_t i = 0; i < seen->count; i++)
        MRAC_AT(S, seen->states[i], seen->states[i]) =
            pow(design->domain.extent[seen->states[i]], -2);
    mrac_world world = mrac_design_world(scope, design, mrac_symbols_new(scope, NULL));
    mrac_signals_draw(&world.command, 0);
    double peak = fmax(mrac_reference_peak(scope, &design->reference, &world, S),
                       mrac_quadratic(S, world.plant.x0));
    return fmin(1.2 * sqrt(peak) + 0.05, 1);
}

static void replace_network(mrac_scope *scope, mrac_reduction *self) {
    const mrac_stack *full = &self->full->stack;
    mrac_stack *stack = &self->design.stack;
    *stack = (mrac_stack){.blocks = MRAC_NEW(scope, mrac_block, full->block_count)};
    for (size_t b = 0; b < full->block_count; b++) {
        mrac_block block = full->blocks[b];
        if (block.type == &mrac_network_block) {
            block.type = &mrac_subspace_block;
            block.setup.settings = self->subspace;
            block.count = block.padded = self->subspace->skeleton.tests;
        }
        mrac_stack_push(stack, block);
    }
    self->design.law.stack = stack; /* its initial weights are zeros in either layout */
}

mrac_reduction *mrac_reduction_new(mrac_scope *scope, const mrac_loop *full) {
    const mrac_design *design = full->design;
    if (!applies(design))
        return NULL;
    mrac_subspace *subspace =
        mrac_subspace_new(scope, full->features.network, choose_radius(scope, design),
                          fmin(design->spec.simulation.tolerance, 1e-6));
    if (!subspace)
        return NULL;
    mrac_reduction *self = MRAC_NEW(scope, mrac_reduction, 1);
    *self =
        (mrac_reduction){design, *design, subspace, MRAC_NEW(scope, double, design->stack.padded)};
    replace_network(scope, self);
    return self;
}

const double *mrac_reduction_expand(const mrac_reduction *reduction, const double *theta) {
    for (size_t b = 0; b < reduction->full->stack.block_count; b++) {
        const mrac_block *from = &reduction->design.stack.blocks[b];
        double *to = reduction->column + reduction->full->stack.blocks[b].offset;
        if (from->type == &mrac_subspace_block)
            mrac_subspace_expand(reduction->subspace, theta + from->offset, to);
        else
            memcpy(to, theta + from->offset, from->padded * sizeof *to);
    }
    return reduction->column;
}
