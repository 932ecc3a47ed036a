#include "solver/window.h"

#include "solver/tolerance.h"

#include <string.h>

enum {
    NARROWEST = 32, /* below this, the weights themselves are as few as their coefficients */
    CHUNK = 1024    /* of Phi, held in the first-level cache while the slots pass by */
};

bool mrac_window_suits(const mrac_design *design) {
    return design->stack.count >= NARROWEST && !design->law.leaks && !design->law.predicts &&
           design->spec.simulation.tolerance >= MRAC_TIGHTEST_TOLERANCE;
}

/* CVODE takes the solution's own norm at each step only to see that the tolerance is above
 * rounding. */
static double weighted_square(void *owner, const double *a) {
    mrac_window *window = owner;
    const mrac_kernels *kernels = mrac_simd_kernels();
    if (a == window->solution)
        return 0;
    double square = 0;
    for (size_t i = 0; i < window->loop->design->inputs; i++, a += MRAC_SLOTS) {
        kernels->combine_rows(window->reach, a, window->gram[0], MRAC_SLOTS, window->product,
                              MRAC_SLOTS);
        square += kernels->dot(a, window->product, MRAC_SLOTS);
    }
    return fabs(square) * window->weight * window->weight;
}

mrac_window *mrac_window_new(mrac_scope *scope, SUNContext context, mrac_loop *loop, double *base) {
    size_t inputs = loop->design->inputs;
    mrac_window *window = MRAC_NEW(scope, mrac_window, 1);
    window->loop = loop;
    window->base = base;
    window->space =
        mrac_space_new(scope, context, loop->at.head + inputs * MRAC_SLOTS, loop->at.head);
    window->space->tail_square = weighted_square;
    window->space->owner = window;
    for (size_t k = 0; k < MRAC_NORM_SLOT; k++)
        window->slots[k] = MRAC_NEW(scope, double, loop->design->stack.padded);
    window->f_base = MRAC_NEW(scope, double, inputs);
    window->vectors = MRAC_NEW(scope, const double *, MRAC_SLOTS + inputs);
    window->sums = MRAC_NEW(scope, double, 2 * (MRAC_SLOTS + inputs));
    return window;
}

/* |theta|^2 is at most the largest gain times theta' Gamma^-1 theta. */
static bool within(const mrac_law *law, double square, double share) {
    return !(law->top_gain * square >= share * share * law->inner * law->inner);
}

bool mrac_window_open(mrac_window *window, double *a) {
    const mrac_law *law = &window->loop->design->law;
    bool roomy = true;
    memset(a, 0, law->inputs * MRAC_SLOTS * sizeof *a);
    for (size_t i = 0; i < law->inputs; i++) {
        const double *theta = window->base + i * law->stack->padded;
        a[i * MRAC_SLOTS + MRAC_NORM_SLOT] = mrac_law_inner(law, theta, theta);
        roomy &= within(law, a[i * MRAC_SLOTS + MRAC_NORM_SLOT], 0.9);
    }
    memset(window->gram, 0, sizeof window->gram);
    for (size_t k = 0; k < MRAC_SLOTS; k++)
        window->order[k] = k;
    window->accepted = 0;
    window->reach = 1;
    window->reloaded = window->backwards = false;
    return roomy;
}

/* Adds the products of `phi` with the vectors over one block. Passes alternate in direction, so
 * that each starts on what the last one left in the cache. */
static void add_block_products(mrac_window *window, const mrac_block *block, const double *phi,
                               size_t slots, double gain) {
    size_t count = slots + window->loop->design->inputs,
           chunks = (block->padded + CHUNK - 1) / CHUNK;
    double *total = window->sums, *part = window->sums + count;
    for (size_t c = 0; c < chunks; c++) {
        size_t first = (window->backwards ? chunks - 1 - c : c) * CHUNK;
        size_t length = block->padded - first < CHUNK ? block->padded - first : CHUNK;
        mrac_simd_kernels()->dots(phi, count, window->vectors, block->offset + first, length, part);
        for (size_t k = 0; k < count; k++)
            total[k] += k < slots ? gain * part[k] : part[k];
        window->energy += part[slots - 1];
    }
}

/* The newest slot's products with itself, with the other slots and with the base. */
static void measure_newest(mrac_window *window) {
    const mrac_law *law = &window->loop->design->law;
    size_t slots = window->newest + 1, slot = window->order[window->newest];
    for (size_t k = 0; k < slots + law->inputs; k++) {
        window->vectors[k] = k < slots ? window->slots[window->order[k]]
                                       : window->base + (k - slots) * law->stack->padded;
        window->sums[k] = 0;
    }
    window->energy = 0;
    window->backwards = !window->backwards;
    for (size_t b = 0; b < law->stack->block_count; b++)
        add_block_products(window, &law->stack->blocks[b], window->slots[slot], slots,
                           law->gains[b]);
    for (size_t k = 0; k < slots; k++)
        window->gram[slot][window->order[k]] = window->gram[window->order[k]][slot] =
            window->sums[k];
    for (size_t i = 0; i < law->inputs; i++)
        window->f_base[i] = window->sums[slots + i];
    if (slot >= window->reach)
        window->reach = slot + 1;
}

/* A failed attempt's slot is used again. After repeated failures, CVODE evaluates once more at the
 * start of the step and builds on that, so that slot is kept. */
static void take_sample(mrac_window *window, bool reload, double t, const double *x) {
    mrac_loop *loop = window->loop;
    window->newest = window->accepted + (window->reloaded && !reload);
    window->reloaded |= reload;
    mrac_loop_set_time(loop, t);
    mrac_features_evaluate(&loop->features, t, x, loop->r,
                           window->slots[window->order[window->newest]]);
    measure_newest(window);
    mrac_loop_set_uncertainty(loop, x);
}

bool mrac_window_rate(mrac_window *window, mrac_occasion occasion, double t, const double *y,
                      double *rate) {
    mrac_loop *loop = window->loop;
    size_t inputs = loop->design->inputs, head = loop->at.head;
    if (occasion != MRAC_AT_CORRECTION)
        take_sample(window, occasion == MRAC_AT_START, t, y);
    size_t slot = window->order[window->newest];
    for (size_t i = 0; i < inputs; i++)
        loop->f_hat[i] =
            window->f_base[i] +
            mrac_simd_kernels()->dot(y + head + i * MRAC_SLOTS, window->gram[slot], MRAC_SLOTS);
    if (occasion != MRAC_AT_CORRECTION)
        memset(rate, 0, window->space->length * sizeof *rate);
    bool valid = mrac_loop_head_rate(loop, y, rate);
    for (size_t i = 0, first = head; i < inputs; i++, first += MRAC_SLOTS) {
        rate[first + slot] = loop->gate * loop->drive[i];
        rate[first + MRAC_NORM_SLOT] = 2 * rate[first + slot] * loop->f_hat[i];
        valid &= within(&loop->design->law, y[first + MRAC_NORM_SLOT], 0.99);
    }
    return valid;
}

static void add_to_column(const mrac_window *window, double factor, size_t slot, double *theta) {
    const mrac_law *law = &window->loop->design->law;
    for (size_t b = 0; b < law->stack->block_count; b++) {
        size_t first = law->stack->blocks[b].offset;
        mrac_simd_kernels()->sum(1, theta + first, factor * law->gains[b],
                                 window->slots[slot] + first, theta + first,
                                 law->stack->blocks[b].padded);
    }
}

static void fold_oldest(mrac_window *window, const double *a) {
    const mrac_design *design = window->loop->design;
    size_t slot = window->order[0];
    for (size_t i = 0; i < design->inputs; i++) {
        add_to_column(window, a[i * MRAC_SLOTS + slot], slot,
                      window->base + i * design->stack.padded);
        for (size_t v = 0; v < window->space->count; v++)
            window->space->members[v][window->space->head + i * MRAC_SLOTS + slot] = 0;
    }
    /* It becomes the first free slot, since it is in the cache. */
    memmove(window->order, window->order + 1, --window->accepted * sizeof(size_t));
    window->order[window->accepted] = slot;
}

/* When CVODE lowers its order, it mixes older samples into its history, where they stay for some
 * more steps. A slot that the history still holds shows in the step's correction. */
static bool oldest_is_spent(const mrac_window *window, const double *change) {
    for (size_t i = 0; i < window->loop->design->inputs; i++, change += MRAC_SLOTS) {
        double largest = 0;
        for (size_t k = 1; k < window->accepted; k++)
            largest = mrac_larger(largest, fabs(change[window->order[k]]));
        if (fabs(change[window->order[0]]) > 1e-11 * largest)
            return false;
    }
    return true;
}

bool mrac_window_accept(mrac_window *window, size_t order, const double *a, const double *change) {
    window->accepted = window->newest + 1;

    window->reloaded = false;
    while (window->accepted > order + 1 && oldest_is_spent(window, change))
        fold_oldest(window, a);
    return window->accepted + 2 <= MRAC_NORM_SLOT;
}

void mrac_window_weights(const mrac_window *window, const double *a, double *theta) {
    const mrac_design *design = window->loop->design;
    if (theta != window->base)
        memcpy(theta, window->base, design->inputs * design->stack.padded * sizeof *theta);
    for (size_t i = 0; i < design->inputs; i++)
        for (size_t k = 0; k < window->accepted; k++)
            add_to_column(window, a[i * MRAC_SLOTS + window->order[k]], window->order[k],
                          theta + i * design->stack.padded);
}

double mrac_window_square(const mrac_window *window, const double *a) {
    double square = 0;
    for (size_t i = 0; i < window->loop->design->inputs; i++)
        square += a[i * MRAC_SLOTS + MRAC_NORM_SLOT];
    return square;
}
