#include "ode/shortcuts/moving_basis.h"

#include "base/matrix.h"
#include "ode/shortcuts/cvode_internals.h"

enum {
    NARROWEST = 32, /* below this, the weights themselves are as few as their coefficients */
    CHUNK = 1024    /* of Phi, held in the first-level cache while the slots pass by */
};

/* The basis is entered below opening_fraction of the weights' norm at which projection may act, and
 * left at closing_fraction. The hysteresis keeps it from changing at every step. */
static const double opening_fraction = 0.9, closing_fraction = 0.99;
/* A slot whose part in a step's correction is below this fraction has left CVODE's history. */
static const double negligible = 1e-11;
/* In the basis, the steps must resolve the exponential growth of 1/s, for the integrating factor s.
 * So higher orders are allowed under a leak that is strong_leak times faster than the expected
 * motion. Beyond stiff_leak the general path is cheaper, since it takes far fewer steps. Those cost
 * less in a narrower network, so there the limit is lower. */
static const double strong_leak = 3, stiff_leak = 25;
enum { USUAL_MAX_ORDER = 6 };
/* An integrating factor is reset to 1 once it is below renewed_factor. No step may take it below
 * least_factor, so that w' Gamma^-1 w stays far from overflow. */
static const double renewed_factor = 1e-60, least_factor = 1e-90;

/* ---- The coordinates ---- */

/* The place of a part's E among the coordinates. */
static size_t leak_index(const mrac_moving_basis *basis, const mrac_basis_part *part) {
    return basis->part_count * MRAC_SLOTS + part->column;
}

static double integrating_factor(const mrac_moving_basis *basis, const mrac_basis_part *part,
                                 const double *a) {
    return basis->form->leak ? exp(-part->gain * a[leak_index(basis, part)]) : 1;
}

/* Whether every integrating factor at the latest evaluation is between `least` and its inverse. */
static bool factors_are_within(const mrac_moving_basis *basis, double least) {
    for (size_t p = 0; basis->form->leak && p < basis->part_count; p++)
        if (!(basis->parts[p].factor > least && basis->parts[p].factor * least < 1))
            return false;
    return true;
}

/* The squared norm of the change in theta that a small change in the coordinates makes. Those from
 * a and from E count as independent. */
static double weighted_square(void *owner, const double *a) {
    mrac_moving_basis *basis = owner;
    double square = 0;
    for (size_t p = 0; p < basis->part_count; p++) {
        const mrac_basis_part *part = &basis->parts[p];
        square += part->start_factor * part->start_factor *
                  fabs(mrac_simd_kernels()->quadratic_form(a + p * MRAC_SLOTS, part->group->gram[0],
                                                           basis->slots_used, MRAC_SLOTS));
        double exponent = basis->form->leak ? part->gain * a[leak_index(basis, part)] : 0;
        square += exponent * exponent * part->start_square;
    }
    return square * basis->error_weight * basis->error_weight;
}

double mrac_moving_basis_note_solution(mrac_moving_basis *basis, const double *a) {
    double square = 0;
    for (size_t p = 0; p < basis->part_count; p++) {
        mrac_basis_part *part = &basis->parts[p];
        double s = part->start_factor = integrating_factor(basis, part, a);
        part->start_square = s * s * fabs(a[p * MRAC_SLOTS + MRAC_NORM_SLOT]);
        square += part->start_square;
    }
    return square;
}

/* Adds a multiple of Gamma times one slot to the part's weights within Theta. */
static void add_slot(const mrac_moving_basis *basis, const mrac_basis_part *part, double multiple,
                     size_t slot, double *Theta) {
    for (size_t b = 0; b < part->group->block_count; b++) {
        const mrac_gain_block *block = &part->group->blocks[b];
        double *w = Theta + part->column * basis->form->length + block->offset;
        mrac_simd_kernels()->sum(1, w, multiple * block->gain, basis->slots[slot] + block->offset,
                                 w, block->length);
    }
}

void mrac_moving_basis_weights(const mrac_moving_basis *basis, const double *a, double *theta) {
    const mrac_gradient_form *form = basis->form;
    for (size_t p = 0; p < basis->part_count; p++) {
        const mrac_basis_part *part = &basis->parts[p];
        double s = integrating_factor(basis, part, a);
        for (size_t b = 0; b < part->group->block_count; b++) {
            const mrac_gain_block *block = &part->group->blocks[b];
            size_t first = part->column * form->length + block->offset;
            mrac_simd_kernels()->scale(s, basis->base + first, theta + first, block->length);
        }
        for (size_t k = 0; k < basis->accepted; k++)
            add_slot(basis, part, s * a[p * MRAC_SLOTS + basis->order[k]], basis->order[k], theta);
    }
}

/* ---- Setting up and opening ---- */

/* Blocks that do not adapt stay apart even without a leak, since their norm does not change. */
static void add_to_group(mrac_scope *scope, mrac_moving_basis *basis, mrac_gain_block block) {
    mrac_basis_group *group = basis->groups;
    while (group->block_count && group->blocks->gain != block.gain &&
           (basis->form->leak || group->blocks->gain == 0 || block.gain == 0))
        group++;
    if (!group->block_count) {
        group->blocks = MRAC_NEW(scope, mrac_gain_block, basis->form->block_count);
        basis->group_count++;
    }
    group->blocks[group->block_count++] = block;
}

static void divide_into_parts(mrac_scope *scope, mrac_moving_basis *basis) {
    const mrac_gradient_form *form = basis->form;
    basis->groups = MRAC_NEW(scope, mrac_basis_group, form->block_count);
    for (size_t b = 0; b < form->block_count; b++)
        add_to_group(scope, basis, form->blocks[b]);
    basis->part_count = form->columns * basis->group_count;
    basis->parts = MRAC_NEW(scope, mrac_basis_part, basis->part_count);
    for (size_t p = 0; p < basis->part_count; p++) {
        const mrac_basis_group *group = &basis->groups[p % basis->group_count];
        basis->parts[p] = (mrac_basis_part){p / basis->group_count, group, group->blocks->gain};
    }
}

mrac_moving_basis *mrac_moving_basis_new(mrac_scope *scope, SUNContext context,
                                         const mrac_tolerance *tolerance, double *z) {
    const mrac_system *system = tolerance->system;
    const mrac_gradient_form *form = system->gradient->form;
    if (form->plain_below == 0 || system->wide_count != 1 || form->length < NARROWEST ||
        tolerance->options->tolerance < MRAC_TIGHTEST_TOLERANCE)
        return NULL;
    mrac_moving_basis *basis = MRAC_NEW(scope, mrac_moving_basis, 1);
    *basis = (mrac_moving_basis){.system = system, .form = form, .base = z + form->offset};
    double length = (double)form->length;
    basis->time_scale = tolerance->options->time_scale;
    basis->fastest_leak = fmin(fmin(length / NARROWEST, sqrt(length) / 2), stiff_leak);
    divide_into_parts(scope, basis);
    size_t count = basis->part_count * MRAC_SLOTS + (form->leak ? mrac_padded(form->columns) : 0);
    basis->space =
        mrac_space_new(scope, context, system->small_padded + count, system->small_padded);
    basis->space->wide_square = weighted_square;
    basis->space->owner = basis;
    double *slots = MRAC_NEW(scope, double, MRAC_NORM_SLOT *(form->length + MRAC_LANES));
    for (size_t k = 0; k < MRAC_NORM_SLOT; k++)
        basis->slots[k] = slots + k * (form->length + MRAC_LANES);
    basis->f_hat = MRAC_NEW(scope, double, form->columns);
    basis->vectors = MRAC_NEW(scope, const double *, MRAC_SLOTS + form->columns);
    basis->sums = MRAC_NEW(scope, double, 2 * (MRAC_SLOTS + form->columns));
    return basis;
}

/* Whether each column's norm is below this fraction of that at which projection may act. */
static bool is_clear_of_projection(const mrac_moving_basis *basis, const double *a,
                                   double fraction) {
    const mrac_gradient_form *form = basis->form;
    const mrac_basis_part *part = basis->parts;
    double radius = fraction * form->plain_below;
    for (size_t i = 0; i < form->columns; i++) {
        double square = 0;
        for (size_t g = 0; g < basis->group_count; g++, part++, a += MRAC_SLOTS)
            square += part->factor * part->factor * a[MRAC_NORM_SLOT];
        if (square >= radius * radius)
            return false;
    }
    return true;
}

static double base_square(const mrac_moving_basis *basis, const mrac_basis_part *part) {
    double square = 0;
    for (size_t b = 0; b < part->group->block_count; b++) {
        const mrac_gain_block *block = &part->group->blocks[b];
        size_t first = part->column * basis->form->length + block->offset;
        square += mrac_simd_kernels()->weighted_square(
            basis->base + first, basis->system->wide->weights + first, block->length);
    }
    return square;
}

bool mrac_moving_basis_open(mrac_moving_basis *basis, double *a) {
    memset(a, 0, (basis->space->length - basis->space->small_padded) * sizeof *a);
    basis->max_order = USUAL_MAX_ORDER;
    for (size_t p = 0; p < basis->part_count; p++) {
        mrac_basis_part *part = &basis->parts[p];
        double leak = basis->form->leak
                          ? part->gain * basis->form->leak[part->column] * basis->time_scale
                          : 0;
        if (leak > basis->fastest_leak)
            return false;
        if (leak > strong_leak)
            basis->max_order = MRAC_BASIS_MAX_ORDER;
        a[p * MRAC_SLOTS + MRAC_NORM_SLOT] = base_square(basis, part);
        part->factor = 1;
    }
    for (size_t g = 0; g < basis->group_count; g++)
        memset(basis->groups[g].gram, 0, sizeof basis->groups[g].gram);
    for (size_t k = 0; k < MRAC_SLOTS; k++)
        basis->order[k] = k;
    basis->accepted = 0;
    basis->slots_used = 1;
    basis->reloaded = basis->backwards = false;
    return is_clear_of_projection(basis, a, opening_fraction);
}

/* ---- The right-hand side ---- */

/* Adds the products of `phi` with the vectors over one block. Passes alternate in direction, so
 * that each starts on what the last one left in the cache. */
static void add_block_products(mrac_moving_basis *basis, const mrac_gain_block *block,
                               const double *phi, size_t slots) {
    size_t count = slots + basis->form->columns, chunks = (block->length + CHUNK - 1) / CHUNK;
    double *total = basis->sums, *sums = basis->sums + count;
    for (size_t c = 0; c < chunks; c++) {
        size_t first = (basis->backwards ? chunks - 1 - c : c) * CHUNK;
        size_t length = block->length - first < CHUNK ? block->length - first : CHUNK;
        mrac_simd_kernels()->dots(phi, count, basis->vectors, block->offset + first, length, sums);
        for (size_t k = 0; k < count; k++)
            total[k] += k < slots ? block->gain * sums[k] : sums[k];
        basis->energy += sums[slots - 1];
    }
}

/* Finds the newest slot's products with itself, with the other slots and with the base. */
static void measure_newest(mrac_moving_basis *basis) {
    const mrac_gradient_form *form = basis->form;
    size_t slots = basis->newest + 1, slot = basis->order[basis->newest];
    basis->energy = 0;
    basis->backwards = !basis->backwards;
    for (size_t g = 0; g < basis->group_count; g++) {
        mrac_basis_group *group = &basis->groups[g];
        for (size_t k = 0; k < slots + form->columns; k++) {
            basis->vectors[k] = k < slots ? basis->slots[basis->order[k]]
                                          : basis->base + (k - slots) * form->length;
            basis->sums[k] = 0;
        }
        for (size_t b = 0; b < group->block_count; b++)
            add_block_products(basis, &group->blocks[b], basis->slots[slot], slots);
        for (size_t k = 0; k < slots; k++)
            group->gram[slot][basis->order[k]] = group->gram[basis->order[k]][slot] =
                basis->sums[k];
        for (size_t i = 0; i < form->columns; i++)
            basis->parts[i * basis->group_count + g].base_output = basis->sums[slots + i];
    }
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

static void find_f_hat(mrac_moving_basis *basis, const double *a, size_t slot) {
    mrac_basis_part *part = basis->parts;
    const double *coefficients = a;
    for (size_t i = 0; i < basis->form->columns; i++) {
        double sum = 0;
        for (size_t g = 0; g < basis->group_count; g++, part++, coefficients += MRAC_SLOTS) {
            part->factor = integrating_factor(basis, part, a);
            part->output =
                part->base_output +
                mrac_simd_kernels()->dot(coefficients, part->group->gram[slot], MRAC_SLOTS);
            sum += part->factor * part->output;
        }
        basis->f_hat[i] = sum;
    }
}

static void write_rates(const mrac_moving_basis *basis, size_t slot, double *rate) {
    const mrac_gradient_form *form = basis->form;
    for (size_t p = 0; p < basis->part_count; p++) {
        const mrac_basis_part *part = &basis->parts[p];
        double drive = part->gain > 0 ? form->drive[part->column] : 0;
        if (form->leak) {
            drive /= part->factor;
            rate[leak_index(basis, part)] = form->leak[part->column];
        }
        rate[p * MRAC_SLOTS + slot] = drive;
        rate[p * MRAC_SLOTS + MRAC_NORM_SLOT] = 2 * drive * part->output;
    }
}

bool mrac_moving_basis_rate(mrac_moving_basis *basis, mrac_occasion occasion, double t,
                            const double *y, double *rate) {
    const mrac_system *system = basis->system;
    if (occasion != MRAC_AT_CORRECTION) {
        fill_slot(basis, occasion == MRAC_AT_START, t, y);
        memset(rate, 0, basis->space->length * sizeof *rate);
    }
    size_t slot = basis->order[basis->newest], small = system->small_padded;
    find_f_hat(basis, y + small, slot);
    bool finite = system->gradient->small_rate(system->context, y, basis->f_hat, rate);
    write_rates(basis, slot, rate + small);
    return finite && factors_are_within(basis, least_factor) &&
           is_clear_of_projection(basis, y + small, closing_fraction);
}

void mrac_moving_basis_note_energy(mrac_moving_basis *basis, double t, const double *y,
                                   double *phi) {
    basis->system->gradient->costly_terms(basis->system->context, t, y, phi);
    basis->energy = mrac_simd_kernels()->dot(phi, phi, basis->form->length);
}

/* ---- After a step ---- */

static void fold_oldest(mrac_moving_basis *basis, const double *a) {
    size_t slot = basis->order[0];
    for (size_t p = 0; p < basis->part_count; p++) {
        size_t index = p * MRAC_SLOTS + slot;
        add_slot(basis, &basis->parts[p], a[index], slot, basis->base);
        mrac_erase_from_history(basis->space, basis->space->small_padded + index);
    }
    /* The oldest slot is used next, since it is in the cache. */
    memmove(basis->order, basis->order + 1, --basis->accepted * sizeof(size_t));
    basis->order[basis->accepted] = slot;
}

/* When CVODE lowers its order, it mixes older samples into its history, where they stay for some
 * more steps. A slot that the history still holds shows in the step's correction. */
static bool oldest_is_out_of_reach(const mrac_moving_basis *basis, const double *change) {
    for (size_t p = 0; p < basis->part_count; p++, change += MRAC_SLOTS) {
        double largest = 0;
        for (size_t k = 1; k < basis->accepted; k++)
            largest = mrac_larger(largest, fabs(change[basis->order[k]]));
        if (fabs(change[basis->order[0]]) > negligible * largest)
            return false;
    }
    return true;
}

bool mrac_moving_basis_accept(mrac_moving_basis *basis, size_t order, const double *a,
                              const double *change) {
    basis->accepted = basis->newest + 1;
    basis->reloaded = false;
    while (basis->accepted > order + 1 && oldest_is_out_of_reach(basis, change))
        fold_oldest(basis, a);
    return basis->accepted + 2 <= MRAC_NORM_SLOT && factors_are_within(basis, renewed_factor);
}
