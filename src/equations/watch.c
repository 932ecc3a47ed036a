#include "equations/watch.h"

#include "equations/compute.h"
#include "equations/lookup.h"

/* Intervals stop at a product that feeds each entry to more than this many sums, and at a sum over
 * an input with more than the second number of entries. */
enum { MOST_MIXED = 4, LONGEST_ENCLOSED = 32 };

/* In the order of how much is known of a step. */
typedef enum {
    FIXED,   /* for the run */
    READ,    /* its range comes from its own values */
    AFFINE,  /* in those, so it may be read too, which is tighter than an interval */
    ENCLOSED /* its range comes from those of its operands */
} origin;

typedef struct {
    mrac_scope *scope;
    const mrac_program_step *steps;
    origin *origins;     /* [steps] */
    mrac_range **ranges; /* [steps] NULL where none is needed */
    size_t *quantities;  /* [steps] the first of each one's, counted from 1; or 0 */
    mrac_quantity_counts *next;
    mrac_watch watch;
} builder;

static bool stops_intervals(const builder *in, const mrac_program_step *step) {
    mrac_value node = step->node;
    for (size_t k = 0; mrac_is_product(node->operation) && k < node->count; k++) {
        size_t size = mrac_eq_size(node->operands[k]);
        origin from = in->origins[step->operands[k]];
        if (from != FIXED && (mrac_eq_cost(node) > MOST_MIXED * (double)size ||
                              (from != ENCLOSED && size > LONGEST_ENCLOSED)))
            return true;
    }
    return node->count == 0 || node->unwatched || node->operation == MRAC_OP_CALL ||
           node->operation == MRAC_OP_SOLVE || mrac_is_held(step) || step->floor != MRAC_NO_STEP;
}

static origin find_origin(const builder *in, const mrac_program_step *step) {
    mrac_value node = step->node;
    if (!node->varies || stops_intervals(in, step))
        return node->varies ? READ : FIXED;
    size_t varying = 0;
    bool affine = step->nudge == MRAC_NO_STEP && node->operation != MRAC_OP_DETERMINANT &&
                  node->operation != MRAC_OP_SEGMENT;
    for (size_t k = 0; k < node->count; k++) {
        varying += node->operands[k]->varies;
        affine &= in->origins[step->operands[k]] != ENCLOSED;
    }
    bool sums = node->operation == MRAC_OP_ADD || node->operation == MRAC_OP_SUBTRACT ||
                node->operation == MRAC_OP_JOIN;
    return affine && (sums || varying == 1) && node->operation != MRAC_OP_POWER ? AFFINE : ENCLOSED;
}

static mrac_range *need_range(builder *in, size_t step) {
    if (!in->ranges[step])
        in->ranges[step] =
            mrac_allocate_small(in->scope, mrac_eq_room(in->steps[step].node) * sizeof(mrac_range));
    return in->ranges[step];
}

/* Entries of a step that follow on from the last ones watched extend those. */
static void watch_entries(builder *in, size_t step, size_t entry, size_t count, size_t quantity) {
    mrac_watch *own = &in->watch;
    mrac_range *ranges = in->origins[step] == ENCLOSED ? need_range(in, step) + entry : NULL;
    mrac_watched item = {&own->work->values[step], entry, count, quantity, ranges, ranges != NULL};
    mrac_watched *last = own->watched_count ? &own->watched[own->watched_count - 1] : NULL;
    if (last && last->array == item.array && last->entry + last->count == entry &&
        last->quantity + last->count == quantity)
        last->count += count;
    else
        MRAC_APPEND(in->scope, own->watched, own->watched_count, item);
}

static size_t take_quantities(builder *in, size_t count) {
    in->next->other += count;
    return in->next->other - count;
}

/* Returns the step's first quantity. */
static size_t watch_step(builder *in, size_t step) {
    size_t size = mrac_eq_size(in->steps[step].node);
    if (in->origins[step] == FIXED)
        return MRAC_NO_STEP;
    if (!in->quantities[step]) {
        in->quantities[step] = take_quantities(in, size) + 1;
        watch_entries(in, step, 0, size, in->quantities[step] - 1);
    }
    return in->quantities[step] - 1;
}

/* Watches a step's own values, which are also the start of `ranges` unless that is NULL. */
static size_t watch_values(builder *in, size_t step, mrac_range *ranges) {
    size_t size = mrac_eq_size(in->steps[step].node);
    mrac_watched item = {&in->watch.work->values[step], 0, size, take_quantities(in, size), ranges};
    return MRAC_APPEND(in->scope, in->watch.watched, in->watch.watched_count, item).quantity;
}

/* A quotient is linear in its numerator, so the values that this takes are enough. */
static size_t watch_operand(builder *in, const mrac_program_step *of, size_t k) {
    size_t step = of->operands[k];
    if (of->node->operation == MRAC_OP_DIVIDE && k == 0 && in->origins[step] == ENCLOSED &&
        !in->quantities[step])
        return watch_values(in, step, NULL);
    return watch_step(in, step);
}

static void add_suspect(builder *in, const mrac_program_step *step) {
    mrac_value node = step->node;
    mrac_suspect suspect = {step, {MRAC_NO_STEP, MRAC_NO_STEP}};
    if (node->operation == MRAC_OP_SOLVE && node->operands[0]->varies) {
        suspect.quantities[0] = take_quantities(in, 1);
        MRAC_APPEND(in->scope, in->watch.solves, in->watch.solve_count, suspect);
    }
    if (step->nudge == MRAC_NO_STEP)
        return;
    if (node->operation == MRAC_OP_TABLE)
        suspect.entries = need_range(in, step->operands[MRAC_TABLE_ENTRIES]);
    if (mrac_operations[node->operation].corner == MRAC_KINK)
        suspect.quantities[0] = watch_step(in, step->argument);
    else
        for (size_t k = 0; k < 2 && k < node->count; k++)
            suspect.quantities[k] = watch_operand(in, step, mrac_suspect_operand(&suspect, k));
    MRAC_APPEND(in->scope, in->watch.suspects, in->watch.suspect_count, suspect);
}

/* Says where a range that is needed comes from. */
static void supply_range(builder *in, size_t index) {
    const mrac_program_step *step = &in->steps[index];
    mrac_range *range = in->ranges[index];
    in->watch.has_ranges |= in->origins[index] != FIXED;
    if (in->origins[index] == FIXED) {
        for (size_t i = 0; i < mrac_eq_size(step->node); i++)
            range[i] = mrac_range_at(in->watch.work->values[index][i]);
    } else if (in->origins[index] == READ) {
        watch_values(in, index, range);
    } else {
        const mrac_range **operands =
            mrac_allocate_small(in->scope, step->node->count * sizeof(void *));
        for (size_t k = 0; k < step->node->count; k++)
            operands[k] = in->ranges[step->operands[k]];
        MRAC_APPEND(in->scope, in->watch.enclosures, in->watch.enclosure_count,
                    (mrac_enclosure){step->node, operands, range});
    }
}

static void supply_ranges(builder *in, size_t count) {
    for (size_t i = count; i-- > 0;)
        for (size_t k = 0;
             in->ranges[i] && in->origins[i] >= AFFINE && k < in->steps[i].node->count; k++)
            need_range(in, in->steps[i].operands[k]);
    for (size_t i = 0; i < count; i++)
        if (in->ranges[i])
            supply_range(in, i);
}

mrac_watch mrac_watch_new(mrac_scope *scope, mrac_workspace *work, mrac_quantity_counts *next) {
    const mrac_program *program = work->program;
    size_t count = program->step_count;
    builder in = {scope, program->steps, .next = next, {work}};
    in.origins = mrac_allocate_small(scope, count * sizeof(origin));
    in.ranges = mrac_allocate_small(scope, count * sizeof(void *));
    in.quantities = mrac_allocate_small(scope, count * sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        in.origins[i] = find_origin(&in, &program->steps[i]);
        if (program->steps[i].floor != MRAC_NO_STEP)
            watch_entries(&in, i, 0, 1, next->norm + program->steps[i].floor);
    }
    next->norm += program->floor_count;
    const mrac_switch *switches = program->switches;
    for (size_t i = 0; i < program->switch_count; i++)
        if (switches[i].jumps)
            watch_entries(&in, switches[i].step, switches[i].entry, 1, next->argument++);
    for (size_t i = 0; i < count; i++)
        add_suspect(&in, &program->steps[i]);
    supply_ranges(&in, count);
    return in.watch;
}

/* ---- At each step of the solver ---- */

/* The pivots are on the diagonal of the triangle that follows the solution. */
static double size_of_determinant(const mrac_workspace *work, const mrac_program_step *solve) {
    size_t n = solve->node->rows;
    const double *upper = work->registers + solve->offset + mrac_eq_size(solve->node);
    double product = 1;
    for (size_t k = 0; k < n; k++)
        product *= upper[k + k * n];
    return fabs(product);
}

void mrac_watch_read(const mrac_watch *self, double *values) {
    for (size_t k = 0; k < self->watched_count; k++) {
        const mrac_watched *own = &self->watched[k];
        if (own->count == 1)
            values[own->quantity] = (*own->array)[own->entry];
        else
            memcpy(values + own->quantity, *own->array + own->entry, own->count * sizeof *values);
    }
    for (size_t k = 0; k < self->solve_count; k++)
        values[self->solves[k].quantities[0]] =
            size_of_determinant(self->work, self->solves[k].step);
}

/* An entry whose operands stand still has one value. Its interval would be wide however short the
 * step: that of 1/x at x = 0 is everything. */
static void enclose(const mrac_enclosure *own) {
    mrac_value node = own->node;
    mrac_eq_enclose(node, own->operands, own->result);
    const mrac_operation_info *info = &mrac_operations[node->operation];
    if (!info->unary && !info->binary)
        return;
    size_t last = node->count - 1;
    for (size_t i = 0; i < mrac_eq_size(node); i++) {
        mrac_range a = own->operands[0][mrac_eq_is_scalar(node->operands[0]) ? 0 : i],
                   b = own->operands[last][mrac_eq_is_scalar(node->operands[last]) ? 0 : i];
        if (a.low == a.high && b.low == b.high && !a.maybe_nan && !b.maybe_nan)
            own->result[i] =
                mrac_range_at(info->unary ? info->unary(a.low) : info->binary(a.low, b.low));
    }
}

void mrac_watch_enclose(const mrac_watch *self, mrac_bounds *bounds) {
    const mrac_watched *end =
        self->watched_count ? self->watched + self->watched_count : self->watched;
    for (const mrac_watched *own = self->watched; own < end; own++)
        for (size_t i = 0; own->ranges && !own->enclosed && i < own->count; i++)
            own->ranges[i] = mrac_range_of_bounds(bounds[own->quantity + i]);
    for (size_t k = 0; k < self->enclosure_count; k++)
        enclose(&self->enclosures[k]);
    for (const mrac_watched *own = self->watched; own < end; own++)
        for (size_t i = 0; own->ranges && own->enclosed && i < own->count; i++)
            if (!isnan(bounds[own->quantity + i].low))
                bounds[own->quantity + i] = (mrac_bounds){own->ranges[i].low, own->ranges[i].high};
}
