#include "loop/program_guards.h"

#include "equations/compute.h"
#include "equations/resolution.h"

/* Intervals on an input longer than this, or on a matrix, would cost more than the step that they
 * guard. */
enum { LONGEST_ENCLOSED = 32 };

typedef enum {
    FIXED,   /* for the run */
    READ,    /* its range comes from its own values */
    LONG,    /* the same, and so it is for all that is computed from it directly */
    ENCLOSED /* its range comes from those of its operands */
} origin;

typedef struct {
    mrac_scope *scope;
    const mrac_workspace *work;
    origin *origins;     /* [steps] */
    mrac_range **ranges; /* [steps] NULL where none is needed */
    mrac_program_guards guards;
} builder;

static origin find_origin(const builder *in, const mrac_program_step *step) {
    mrac_value node = step->node;
    if (!node->varies)
        return FIXED;
    bool read = node->count == 0 || node->operation == MRAC_OP_CALL ||
                (step->switch_index != MRAC_NO_STEP &&
                 mrac_operations[node->operation].corner == MRAC_JUMP);
    for (size_t k = 0; k < node->count; k++) {
        origin from = in->origins[step->operands[k]];
        read |= from == LONG || (from == READ && mrac_eq_is_slice(node));
    }
    bool is_long = mrac_eq_size(node) > LONGEST_ENCLOSED || (node->rows > 1 && node->columns > 1);
    return !read ? ENCLOSED : is_long ? LONG : READ;
}

static void need_range(builder *in, size_t step) {
    if (!in->ranges[step])
        in->ranges[step] = mrac_allocate_small(
            in->scope, mrac_eq_room(in->work->program->steps[step].node) * sizeof(mrac_range));
}

/* An entry of an argument. */
static mrac_quantity watch(builder *in, size_t step, size_t entry, mrac_value localised) {
    bool enclosed = in->origins[step] == ENCLOSED;
    if (enclosed)
        need_range(in, step);
    return (mrac_quantity){&in->work->values[step], entry,
                           enclosed ? in->ranges[step] + entry : NULL, enclosed, localised};
}

static void add_other(builder *in, mrac_quantity quantity) {
    mrac_program_guards *guards = &in->guards;
    guards->others = mrac_eq_grow(in->scope, guards->others, guards->other_count, sizeof quantity);
    guards->others[guards->other_count++] = quantity;
}

static void watch_localised(builder *in, size_t index) {
    const mrac_program_step *step = &in->work->program->steps[index];
    mrac_value source = mrac_resolution_source(step->node);
    for (size_t i = 0; source && i < mrac_eq_size(source); i++)
        add_other(in,
                  watch(in, source == step->node ? index : step->operands[step->node->count - 1], i,
                        step->node));
}

static void add_enclosure(builder *in, size_t index) {
    const mrac_program_step *step = &in->work->program->steps[index];
    mrac_enclosure enclosure = {step->node,
                                mrac_allocate_small(in->scope, step->node->count * sizeof(void *)),
                                in->ranges[index]};
    for (size_t k = 0; k < step->node->count; k++)
        enclosure.operands[k] = in->ranges[step->operands[k]];
    mrac_program_guards *guards = &in->guards;
    guards->enclosures =
        mrac_eq_grow(in->scope, guards->enclosures, guards->enclosure_count, sizeof enclosure);
    guards->enclosures[guards->enclosure_count++] = enclosure;
}

/* Says where a range that is needed comes from. */
static void supply_range(builder *in, size_t step) {
    if (in->origins[step] == ENCLOSED) {
        add_enclosure(in, step);
        return;
    }
    for (size_t i = 0; i < mrac_eq_size(in->work->program->steps[step].node); i++)
        if (in->origins[step] == FIXED)
            in->ranges[step][i] = mrac_range_at(in->work->values[step][i]);
        else
            add_other(in, (mrac_quantity){&in->work->values[step], i, in->ranges[step] + i});
}

mrac_program_guards mrac_program_guards_new(mrac_scope *scope, const mrac_workspace *work) {
    const mrac_program *program = work->program;
    size_t count = program->step_count;
    builder in = {scope, work, mrac_allocate_small(scope, count * sizeof(origin)),
                  mrac_allocate_small(scope, count * sizeof(void *))};
    for (size_t i = 0; i < count; i++) {
        in.origins[i] = find_origin(&in, &program->steps[i]);
        watch_localised(&in, i);
    }
    in.guards.arguments = mrac_allocate_small(scope, program->switch_count * sizeof(mrac_quantity));
    for (size_t i = 0; i < program->switch_count; i++)
        in.guards.arguments[i] = watch(&in, program->switches[i].step, 0, NULL);
    for (size_t i = count; i-- > 0;)
        for (size_t k = 0;
             in.ranges[i] && in.origins[i] == ENCLOSED && k < program->steps[i].node->count; k++)
            need_range(&in, program->steps[i].operands[k]);
    for (size_t i = 0; i < count; i++)
        if (in.ranges[i])
            supply_range(&in, i);
    return in.guards;
}
