#include "ode/shortcuts/moving_basis.h"

#include "base/matrix.h"
#include "ode/shortcuts/cvode_internals.h"

#include <math.h>
#include <string.h>

enum {
    NARROWEST = 32, /* below this, the weights themselves are as few as their coefficients */
    CHUNK = 1024    /* of Phi, held in the first-level cache while the slots pass by */
};

/* The basis is opened below the first share of the norm at which projection may act, and closed at
 * the second. The gap keeps it from opening and closing at every step. */
static const double opening_share = 0.9, closing_share = 0.99;
/* A slot whose part in a step's correction is below this share is out of CVODE's history. */
static const double spent_share = 1e-11;

static double weighted_square(void *owner, const double *a) {
    mrac_moving_basis *basis = owner;
    const mrac_kernels *kernels = mrac_simd_kernels();
    if (a == basis->solution)
        return 0;
    double square = 0;
    for (size_t i = 0; i < basis->form->columns; i++, a += MRAC_SLOTS) {
        kernels->combine_rows(basis->slots_used, a, basis->gram[0], MRAC_SLOTS, basis->product,
                              MRAC_SLOTS);
        square += kernels->dot(a, basis->product, MRAC_SLOTS);
    }
    return fabs(square) * basis->error_weight * basis->error_weight;
}

mrac_moving_basis *mrac_moving_basis_new(mrac_scope *scope, SUNContext context,
                                         const mrac_tolerance *tolerance, double *z) {
    const mrac_system *system = tolerance->system;
    const mrac_gradient_form *form = system->gradient->form;
    if (form->plain_below == 0 || system->wide_count != 1 || form->length < NARROWEST ||
        tolerance->options->tolerance < MRAC_TIGHTEST_TOLERANCE)
        return NULL;
    mrac_moving_basis *basis = MRAC_NEW(scope, mrac_moving_basis, 1);
    basis->system = system;
    basis->form = form;
    basis->base = z + form->offset;
    basis->space = mrac_space_new(scope, context, system->small_padded + form->columns * MRAC_SLOTS,
                                  system->small_padded);
    basis->space->wide_square = weighted_square;
    basis->space->owner = basis;
    for (size_t k = 0; k < MRAC_NORM_SLOT; k++)
        basis->slots[k] = MRAC_NEW(scope, double, form->length);
    basis->f_base = MRAC_NEW(scope, double, form->columns);
    basis->f_hat = MRAC_NEW(scope, double, form->columns);
    basis->vectors = MRAC_NEW(scope, const double *, MRAC_SLOTS + form->columns);
    basis->sums = MRAC_NEW(scope, double, 2 * (MRAC_SLOTS + form->columns));
    return basis;
}

static bool is_plain(const mrac_gradient_form *form, double square, double share) {
    return !(square >= share * share * form->plain_below * form->plain_below);
}

bool mrac_moving_basis_open(mrac_moving_basis *basis, double *a) {
    const mrac_gradient_form *form = basis->form;
    bool plain = true;
    memset(a, 0, form->columns * MRAC_SLOTS * sizeof *a);
    for (size_t i = 0; i < form->columns; i++, a += MRAC_SLOTS) {
        a[MRAC_NORM_SLOT] = mrac_simd_kernels()->weighted_square(
            basis->base + i * form->length, basis->system->wide->weights, form->length);
        plain &= is_plain(form, a[MRAC_NORM_SLOT], opening_share);
    }
    memset(basis->gram, 0, sizeof basis->gram);
    for (size_t k = 0; k < MRAC_SLOTS; k++)
        basis->order[k] = k;
    basis->accepted = 0;
    basis->slots_used = 1;
    basis->reloaded = basis->backwards = false;
    return plain;
}

/* Adds the products of `phi` with the vectors over one block. Passes alternate in direction, so
 * that each starts on what the last one left in the cache. */
static void add_block_products(mrac_moving_basis *basis, const mrac_gain_block *block,
                               const double *phi, size_t slots) {
    size_t count = slots + basis->form->columns, chunks = (block->length + CHUNK - 1) / CHUNK;
    double *total = basis->sums, *part = basis->sums + count;
    for (size_t c = 0; c < chunks; c++) {
        size_t first = (basis->backwards ? chunks - 1 - c : c) * CHUNK;
        size_t length = block->length - first < CHUNK ? block->length - first : CHUNK;
        mrac_simd_kernels()->dots(phi, count, basis->vectors, block->offset + first, length, part);
        for (size_t k = 0; k < count; k++)
            total[k] += k < slots ? block->gain * part[k] : part[k];
        basis->energy += part[slots - 1];
    }
}

/* The newest slot's products with itself, with the other slots and with the base. */
static void measure_newest(mrac_moving_basis *basis) {
    const mrac_gradient_form *form = basis->form;
    size_t slots = basis->newest + 1, slot = basis->order[basis->newest];
    for (size_t k = 0; k < slots + form->columns; k++) {
        basis->vectors[k] =
            k < slots ? basis->slots[basis->order[k]] : basis->base + (k - slots) * form->length;
        basis->sums[k] = 0;
    }
    basis->energy = 0;
    basis->backwards = !basis->backwards;
    for (size_t b = 0; b < form->block_count; b++)
        add_block_products(basis, &form->blocks[b], basis->slots[slot], slots);
    for (size_t k = 0; k < slots; k++)
        basis->gram[slot][basis->order[k]] = basis->gram[basis->order[k]][slot] = basis->sums[k];
    for (size_t i = 0; i < form->columns; i++)
        basis->f_base[i] = basis->sums[slots + i];
    if (slot >= basis->slots_used)
        basis->slots_used = slot + 1;
}

/* A failed attempt's slot is used again. After repeated failures, CVODE evaluates once more at the
 * start of the step and builds on that, so that slot is kept. */
static void fill_slot(mrac_moving_basis *basis, bool reload, double t, const double *y) {
    basis->newest = basis->accepted + (basis->reloaded && !reload);
    basis->reloaded |= reload;
    basis->system->gradient->costly_terms(basis->system->context, t, y,
                                          basis->slots[basis->order[basis->newest]]);
    measure_newest(basis);
}

bool mrac_moving_basis_rate(mrac_moving_basis *basis, mrac_occasion occasion, double t,
                            const double *y, double *rate) {
    const mrac_system *system = basis->system;
    const mrac_gradient_form *form = basis->form;
    if (occasion != MRAC_AT_CORRECTION) {
        fill_slot(basis, occasion == MRAC_AT_START, t, y);
        memset(rate, 0, basis->space->length * sizeof *rate);
    }
    size_t slot = basis->order[basis->newest], first = system->small_padded;
    for (size_t i = 0; i < form->columns; i++)
        basis->f_hat[i] =
            basis->f_base[i] +
            mrac_simd_kernels()->dot(y + first + i * MRAC_SLOTS, basis->gram[slot], MRAC_SLOTS);
    bool valid = system->gradient->small_rate(system->context, y, basis->f_hat, rate);
    for (size_t i = 0; i < form->columns; i++, first += MRAC_SLOTS) {
        rate[first + slot] = form->drive[i];
        rate[first + MRAC_NORM_SLOT] = 2 * form->drive[i] * basis->f_hat[i];
        valid &= is_plain(form, y[first + MRAC_NORM_SLOT], closing_share);
    }
    return valid;
}

static void add_to_column(const mrac_moving_basis *basis, double factor, size_t slot,
                          double *theta) {
    for (size_t b = 0; b < basis->form->block_count; b++) {
        const mrac_gain_block *block = &basis->form->blocks[b];
        double *part = theta + block->offset;
        mrac_simd_kernels()->sum(1, part, factor * block->gain, basis->slots[slot] + block->offset,
                                 part, block->length);
    }
}

static void fold_oldest(mrac_moving_basis *basis, const double *a) {
    size_t slot = basis->order[0];
    for (size_t i = 0; i < basis->form->columns; i++) {
        size_t index = i * MRAC_SLOTS + slot;
        add_to_column(basis, a[index], slot, basis->base + i * basis->form->length);
        mrac_erase_from_history(basis->space, basis->space->small_padded + index);
    }
    /* It becomes the first free slot, since it is in the cache. */
    memmove(basis->order, basis->order + 1, --basis->accepted * sizeof(size_t));
    basis->order[basis->accepted] = slot;
}

/* When CVODE lowers its order, it mixes older samples into its history, where they stay for some
 * more steps. A slot that the history still holds shows in the step's correction. */
static bool oldest_is_spent(const mrac_moving_basis *basis, const double *change) {
    for (size_t i = 0; i < basis->form->columns; i++, change += MRAC_SLOTS) {
        double largest = 0;
        for (size_t k = 1; k < basis->accepted; k++)
            largest = mrac_larger(largest, fabs(change[basis->order[k]]));
        if (fabs(change[basis->order[0]]) > spent_share * largest)
            return false;
    }
    return true;
}

bool mrac_moving_basis_accept(mrac_moving_basis *basis, size_t order, const double *a,
                              const double *change) {
    basis->accepted = basis->newest + 1;
    basis->reloaded = false;
    while (basis->accepted > order + 1 && oldest_is_spent(basis, change))
        fold_oldest(basis, a);
    return basis->accepted + 2 <= MRAC_NORM_SLOT;
}

void mrac_moving_basis_weights(const mrac_moving_basis *basis, const double *a, double *theta) {
    const mrac_gradient_form *form = basis->form;
    if (theta != basis->base)
        memcpy(theta, basis->base, form->columns * form->length * sizeof *theta);
    for (size_t i = 0; i < form->columns; i++)
        for (size_t k = 0; k < basis->accepted; k++)
            add_to_column(basis, a[i * MRAC_SLOTS + basis->order[k]], basis->order[k],
                          theta + i * form->length);
}

void mrac_moving_basis_note_energy(mrac_moving_basis *basis, double t, const double *y,
                                   double *phi) {
    basis->system->gradient->costly_terms(basis->system->context, t, y, phi);
    basis->energy = mrac_simd_kernels()->dot(phi, phi, basis->form->length);
}

double mrac_moving_basis_note_solution(mrac_moving_basis *basis, const double *a) {
    double square = 0;
    basis->solution = a;
    for (size_t i = 0; i < basis->form->columns; i++)
        square += a[i * MRAC_SLOTS + MRAC_NORM_SLOT];
    return square;
}
