/* What the solver must watch in one program of equations: the arguments of its jumps, the norms
 * that it divides by, and the operands of the operations that can be unresolved (resolution.h).
 *
 * Interval arithmetic bounds those from the program's inputs. It stops short where it would cost
 * much and tell little: at a held jump, a C function, a solve, and a product that mixes many
 * entries or sums a long input. What comes out of those is watched in their place. */
#pragma once

#include "equations/lookup.h"
#include "equations/workspace.h"

/* Consecutive entries of one step, which are consecutive among the guards' quantities. */
typedef struct {
    const double *const *array; /* the pointer may change at each evaluation */
    size_t entry, count, quantity;
    mrac_range *ranges; /* [count] or NULL, if they take no part in the intervals */
    bool enclosed;      /* the intervals give their ranges; otherwise they start from them */
} mrac_watched;

/* One operation on intervals. */
typedef struct {
    mrac_value node;
    const mrac_range **operands;
    mrac_range *result;
} mrac_enclosure;

/* A step that can be unresolved, with the first quantity of each operand that varies. For a kink
 * that is its argument, and for a solve the size of its determinant. */
typedef struct {
    const mrac_program_step *step;
    size_t quantities[2];
    const mrac_range *entries; /* of a table; otherwise NULL */
} mrac_suspect;

/* The operand that quantities[k] belongs to. A table's are the arguments of its axes. */
static inline size_t mrac_suspect_operand(const mrac_suspect *own, size_t k) {
    return own->entries ? k * MRAC_TABLE_PER_AXIS + MRAC_TABLE_ARGUMENT : k;
}

static inline mrac_range mrac_range_of_bounds(mrac_bounds bounds) {
    return bounds.low <= bounds.high ? (mrac_range){bounds.low, bounds.high} : MRAC_ANYTHING;
}

typedef struct {
    mrac_workspace *work;
    size_t watched_count, enclosure_count, suspect_count, solve_count;
    mrac_watched *watched;
    mrac_enclosure *enclosures; /* in order */
    mrac_suspect *suspects, *solves;
    bool has_ranges; /* some quantity takes part in the intervals */
} mrac_watch;

/* The number of the next quantity of each kind. */
typedef struct {
    size_t argument, norm, other;
} mrac_quantity_counts;

/* The workspace must have been started for this run. It takes its quantities from *next: an
 * argument for each switch that jumps, and a norm for each floor, both in their order. */
mrac_watch mrac_watch_new(mrac_scope *scope, mrac_workspace *work, mrac_quantity_counts *next);

/* These three are those of ode/guards.h. The last is in resolution.c. */
void mrac_watch_read(const mrac_watch *self, double *values);
void mrac_watch_enclose(const mrac_watch *self, mrac_bounds *bounds);
size_t mrac_watch_find_unresolved(const mrac_watch *self, const mrac_bounds *bounds, size_t enough);
