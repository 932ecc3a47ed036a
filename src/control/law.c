#include "control/law.h"

#include "base/riccati.h"
#include "scenario/maxima.h"
#include "scenario/reader.h"
#include "simd/kernels.h"

static void read_gains(mrac_scope *scope, mrac_law *law) {
    size_t blocks = law->stack->block_count;
    law->gains = MRAC_NEW(scope, double, blocks);
    law->metric = MRAC_NEW(scope, double, blocks);
    for (size_t b = 0; b < blocks; b++) {
        const mrac_block *block = &law->stack->blocks[b];
        law->gains[b] = isnan(block->gain) ? law->spec.gain : block->gain;
        if (isnan(law->gains[b]))
            mrac_refuse(scope, "adaptation.gain", "is missing, and %s has no gain of its own",
                        block->setup.path);
        law->top_gain = fmax(law->top_gain, law->gains[b]);
    }
    if (law->top_gain == 0)
        law->top_gain = 1;
    for (size_t b = 0; b < blocks; b++)
        law->metric[b] = law->gains[b] > 0 ? law->gains[b] : law->top_gain;
}

static void read_initial_weights(mrac_scope *scope, mrac_law *law) {
    const mrac_stack *stack = law->stack;
    law->initial = MRAC_NEW(scope, double, law->inputs * stack->padded);
    if (!law->spec.initial.rows)
        return;
    mrac_matrix given =
        mrac_as_matrix(scope, law->spec.initial, stack->count, law->inputs, "adaptation.initial");
    for (size_t i = 0; i < law->inputs; i++) {
        double *theta = law->initial + i * stack->padded;
        mrac_stack_unpack(stack, given.values + i, law->inputs, theta);
        double norm = sqrt(mrac_dot(theta, theta, stack->padded));
        if (norm > law->spec.projection.bound * (1 + 1e-6)) /* a run may end on the bound */
            mrac_refuse(
                scope, "adaptation.initial",
                "the weights of input %zu have norm %.6g, above projection.bound, %g; raise "
                "the bound or, if they are a fit, repeat mrac approx with "
                "--set approx.within_projection=true",
                i + 1, norm, law->spec.projection.bound);
    }
}

/* fmax and fmin turn the NaN of an absent key into their other argument. */
static void complete_spec(mrac_adaptation_spec *spec, bool adapts) {
    spec->projection.bound = fmin(spec->projection.bound, INFINITY);
    spec->freeze_at = fmin(spec->freeze_at, INFINITY);
    spec->composite.gain = adapts ? fmax(spec->composite.gain, 0) : 0;
    spec->concurrent.gain = adapts ? fmax(spec->concurrent.gain, 0) : 0;
    if (spec->concurrent.gain == 0)
        spec->concurrent.size = 0;
}

mrac_law mrac_law_read(mrac_scope *scope, const mrac_adaptation_spec *spec, const mrac_stack *stack,
                       const mrac_reference *reference, mrac_matrix B) {
    mrac_law law = {stack, *spec, B.columns};
    complete_spec(&law.spec, stack->count > 0);
    law.predicts = law.spec.composite.gain > 0 || law.spec.concurrent.gain > 0;
    law.leaks = spec->sigma > 0 || spec->e_modification > 0;
    law.inner = law.spec.projection.bound / sqrt(1 + spec->projection.margin);
    if ((double)(law.inputs + law.spec.concurrent.size) * (double)stack->padded > MRAC_MAX_WEIGHTS)
        mrac_refuse(
            scope, "features",
            "%zu features for each of %zu inputs and %zu stored samples pass the limit of %d",
            stack->count, law.inputs, law.spec.concurrent.size, MRAC_MAX_WEIGHTS);
    law.P = mrac_lyapunov(scope, reference->Ae,
                          mrac_as_definite(scope, spec->Q, B.rows, "adaptation.Q"));
    if (!law.P.rows || !mrac_cholesky(scope, law.P).rows)
        mrac_refuse(
            scope, "reference",
            "is too close to instability for the Lyapunov equation to be solved accurately");
    law.BtP = mrac_product(scope, mrac_transpose(scope, B), law.P);
    read_gains(scope, &law);
    read_initial_weights(scope, &law);
    return law;
}

static double block_dot(const mrac_block *block, const double *a, const double *b) {
    return mrac_simd_kernels()->dot(a + block->offset, b + block->offset, block->padded);
}

double mrac_law_inner(const mrac_law *law, const double *a, const double *b) {
    double sum = 0;
    for (size_t k = 0; k < law->stack->block_count; k++)
        sum += block_dot(&law->stack->blocks[k], a, b) / law->metric[k];
    return sum;
}

void mrac_law_apply_gains(const mrac_law *law, double factor, const double *in, double *out) {
    for (size_t b = 0; b < law->stack->block_count; b++) {
        const mrac_block *block = &law->stack->blocks[b];
        mrac_simd_kernels()->scale(factor * law->gains[b], in + block->offset, out + block->offset,
                                   block->padded);
    }
}

double mrac_law_project(const mrac_law *law, const double *theta, double *rate) {
    if (isinf(law->inner))
        return 0;
    const mrac_stack *stack = law->stack;
    const mrac_kernels *kernels = mrac_simd_kernels();
    double square = 0, weighted = 0;
    for (size_t b = 0; b < stack->block_count; b++) {
        double part = block_dot(&stack->blocks[b], theta, theta);
        square += part;
        weighted += law->gains[b] * part;
    }
    double depth = (square / (law->inner * law->inner) - 1) / law->spec.projection.margin;
    double outward = depth > 0 ? kernels->dot(theta, rate, stack->padded) : 0;
    if (!(outward > 0))
        return 0;
    double pull = depth * outward / weighted;
    for (size_t b = 0; b < stack->block_count; b++) {
        size_t first = stack->blocks[b].offset;
        kernels->sum(1, rate + first, -pull * law->gains[b], theta + first, rate + first,
                     stack->blocks[b].padded);
    }
    return pull;
}
