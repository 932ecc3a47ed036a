#include "solver/tolerance.h"

#include <string.h>

/* Until a state has moved, it is measured against this share of the expected size. */
static const double share_of_expected = 1e-6;
/* A state that stays tiny may hold only the rounding errors of the others. */
static const double share_of_largest = 1e-5;
/* Sizes lag their peaks by up to this factor, so that they seldom change. */
static const double slack = 1.2;
/* The tolerances of a run's steps add up to about this many times the one asked for. */
static const double step_budget = 400;
enum { STEPS_PER_PACE = 8 };

mrac_tolerance mrac_tolerance_new(mrac_scope *scope, const mrac_loop *loop) {
    const mrac_network_settings *network = loop->design->stack.network;
    double asked = loop->design->spec.simulation.tolerance;
    return (mrac_tolerance){
        .loop = loop,
        .asked = asked,
        .tightest = fmin(asked, fmax(1e-3 * asked, MRAC_TIGHTEST_TOLERANCE)),
        /* Jumping activations take many steps, and are promised a hundred times less. */
        .budget =
            network && network->sigma->smoothness == MRAC_JUMPING ? 100 * step_budget : step_budget,
        .least_P = sqrt(fmax(mrac_eigenvalues(scope, loop->design->law.P)[0], 0)),
        .peak = MRAC_NEW(scope, double, loop->at.head),
        .size = MRAC_NEW(scope, double, loop->at.head),
    };
}

/* A steady push p moves the loop by between p/rate and p/decay. */
mrac_size_guess mrac_guess_size(mrac_scope *scope, const mrac_design *design,
                                const mrac_world *world, const mrac_survey *survey) {
    const mrac_reference *reference = &design->reference;
    const double *x0 = world->plant.x0, *xr0 = reference->x0 ? reference->x0 : x0;
    mrac_matrix inverse = mrac_inverse(scope, reference->A, NULL);
    mrac_matrix steady = inverse.rows ? mrac_product(scope, inverse, reference->B) : reference->B;
    double initial = 0, size = 0;
    for (size_t i = 0; i < design->states; i++) {
        initial = fmax(initial, fabs(x0[i]) / design->domain.scale[i]);
        double commanded = 0;
        for (size_t j = 0; j < design->commands; j++)
            commanded +=
                survey->command[j] * fmax(fabs(MRAC_AT(steady, i, j)),
                                          fabs(MRAC_AT(reference->B, i, j)) / reference->rate);
        size =
            fmax(size, fmax(commanded, fmax(fabs(x0[i]), fabs(xr0[i]))) / design->domain.scale[i]);
    }
    mrac_size_guess guess = {
        initial, fmax(size, survey->push / reference->rate),
        fmax(fmax(size, survey->push / reference->decay), design->domain.radius)};
    if (guess.high == 0)
        guess.high = 1;
    if (guess.low == 0)
        guess.low = guess.high;
    return guess;
}

/* The size of u that would move the states by their own size within 1/rate. */
static double input_size(const mrac_tolerance *tolerance, size_t input, double rate) {
    const mrac_design *design = tolerance->loop->design;
    double size = 0;
    for (size_t j = 0; j < design->states; j++)
        size += fabs(MRAC_AT(design->unmix, input, j)) * tolerance->size[j] * rate;
    return size > 0 ? size : 1; /* this input reaches nothing */
}

/* x, the reference and the hedge each go by their own size: the limiter can hold x far below the
 * others. */
static void size_state_block(mrac_tolerance *tolerance, size_t first, double least) {
    const mrac_design *design = tolerance->loop->design;
    const double *peak = tolerance->peak + first, *scale = design->domain.scale;
    double share = fmax(share_of_largest, 1e-14 / tolerance->relative);
    for (size_t i = 0; i < design->states; i++)
        least = fmax(least, share * peak[i] / scale[i]);
    for (size_t i = 0; i < design->states; i++)
        tolerance->size[first + i] =
            fmax(fmax(peak[i], least * scale[i]), first ? tolerance->size[i] : 0);
}

static void size_states(mrac_tolerance *tolerance) {
    const mrac_design *design = tolerance->loop->design;
    const mrac_layout *at = &tolerance->loop->at;
    for (size_t first = 0; first < at->actuator; first += design->states) {
        double expected =
            first ? tolerance->expected : fmin(tolerance->expected, design->domain.radius);
        size_state_block(tolerance, first, fmax(share_of_expected * expected, 1e-140));
    }
    size_t order = design->nominal.actuator.order;
    for (size_t k = at->actuator; k < at->used; k++)
        tolerance->size[k] =
            fmax(tolerance->peak[k],
                 k < at->filter
                     ? input_size(tolerance, (k - at->actuator) / order, design->reference.rate)
                     : input_size(tolerance, k - at->filter, design->law.spec.filter));
}

/* V = e'P e + the weights' square does not rise, so an error in the weights of least_P |size| can
 * cost the states no more than their own size. */
static void size_weights(mrac_tolerance *tolerance) {
    const mrac_design *design = tolerance->loop->design;
    const mrac_law *law = &design->law;
    double states = sqrt(mrac_dot(tolerance->size, tolerance->size, design->states));
    tolerance->weights_size =
        fmin(fmax(tolerance->weights_peak + 3 * tolerance->least_P * states, 1e-140),
             law->inner / sqrt(law->top_gain));
    /* The size of Gamma^(1/2) Phi at which adaptation is as fast as the reference model. */
    double coupling = 0;
    for (size_t i = 0; i < design->inputs; i++)
        for (size_t j = 0; j < design->states; j++)
            coupling += MRAC_AT(law->BtP, i, j) * MRAC_AT(design->nominal.plant.B, j, i);
    tolerance->filtered_size = design->reference.rate / sqrt(coupling);
}

static void resize(mrac_tolerance *tolerance) {
    size_states(tolerance);
    size_weights(tolerance);
    tolerance->version++;
}

void mrac_tolerance_start(mrac_tolerance *tolerance, mrac_size_guess guess) {
    const mrac_design *design = tolerance->loop->design;
    tolerance->relative = tolerance->asked;
    tolerance->expected = guess.low;
    tolerance->initial = guess.initial;
    tolerance->escape = design->spec.simulation.escape;
    if (isnan(tolerance->escape)) {
        double unit = 0;
        for (size_t i = 0; i < design->states; i++)
            unit = fmax(unit, design->domain.scale[i]);
        tolerance->escape = fmin(1e6 * guess.high * unit, 1e100);
    }
    memset(tolerance->peak, 0, tolerance->loop->at.head * sizeof(double));
    tolerance->weights_peak = 0;
    resize(tolerance);
}

/* Shares the budget among the steps that the run will take at its pace so far. Returns whether that
 * changed the tolerance. */
static bool pace(mrac_tolerance *tolerance, double t, size_t steps) {
    double done = mrac_larger(t / tolerance->loop->design->clock.duration, 0.03);
    double share = tolerance->budget * done / (double)(steps + 1);
    double due = mrac_clamp(share * tolerance->asked, tolerance->tightest, tolerance->asked);
    if (due < slack * tolerance->relative && tolerance->relative < slack * due)
        return false;
    tolerance->relative = due;
    return true;
}

void mrac_tolerance_update(mrac_tolerance *tolerance, double t, size_t steps, const double *y,
                           double weights_square) {
    double room = tolerance->weights_peak + (slack - 1) * tolerance->weights_size;
    bool grown =
        (steps % STEPS_PER_PACE == 0 && pace(tolerance, t, steps)) || weights_square > room * room;
    for (size_t k = 0; k < tolerance->loop->at.used; k++) {
        tolerance->peak[k] = mrac_larger(tolerance->peak[k], fabs(y[k]));
        grown |= tolerance->peak[k] > slack * tolerance->size[k];
    }
    if (grown) {
        tolerance->weights_peak = fmax(tolerance->weights_peak, sqrt(fabs(weights_square)));
        resize(tolerance);
    }
}

void mrac_tolerance_head(const mrac_tolerance *tolerance, double *weights) {
    const mrac_layout *at = &tolerance->loop->at;
    for (size_t k = 0; k < at->head; k++)
        weights[k] = k < at->used ? 1 / (tolerance->relative * tolerance->size[k]) : 1;
}

static void fill_block(const mrac_block *block, double weight, double *column) {
    for (size_t j = 0; j < block->padded; j++)
        column[block->offset + j] = weight;
}

void mrac_tolerance_all(const mrac_tolerance *tolerance, double *weights) {
    const mrac_layout *at = &tolerance->loop->at;
    const mrac_law *law = &tolerance->loop->design->law;
    const mrac_stack *stack = law->stack;
    mrac_tolerance_head(tolerance, weights);
    for (size_t b = 0; b < stack->block_count; b++) {
        double root = sqrt(law->metric[b]);
        for (size_t i = 0; i < law->inputs; i++)
            fill_block(&stack->blocks[b],
                       1 / (tolerance->relative * tolerance->weights_size * root),
                       weights + at->head + i * stack->padded);
        if (law->predicts)
            fill_block(&stack->blocks[b], root / (tolerance->relative * tolerance->filtered_size),
                       weights + at->filtered);
    }
}
