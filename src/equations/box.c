#include "equations/box.h"

#include "equations/compute.h"
#include "equations/enclose.h"
#include "equations/resolution.h"

/* A localised function, and the step whose range matters to it. */
typedef struct mrac_watch {
    mrac_value node;
    size_t source;
} watch;

static void find_watches(mrac_scope *scope, mrac_box *box) {
    for (size_t i = 0; i < box->program->step_count; i++) {
        const mrac_program_step *step = &box->program->steps[i];
        mrac_value source = mrac_resolution_source(step->node);
        if (!source)
            continue;
        box->watches = mrac_eq_grow(scope, box->watches, box->watch_count, sizeof(watch));
        box->watches[box->watch_count++] =
            (watch){step->node, source == step->node ? i : step->operands[step->node->count - 1]};
    }
}

static bool is_computed(mrac_value node) {
    return node->count || node->operation == MRAC_OP_CALL;
}

static void find_guard_steps(mrac_scope *scope, mrac_box *box) {
    const mrac_program *program = box->program;
    bool *needed = mrac_allocate_small(scope, program->step_count);
    for (size_t i = 0; i < box->watch_count; i++)
        needed[box->watches[i].source] = true;
    for (size_t i = 0; i < program->switch_count; i++)
        needed[program->switches[i].step] = true;
    for (size_t i = program->step_count; i-- > 0;)
        for (size_t k = 0; needed[i] && k < program->steps[i].node->count; k++)
            needed[program->steps[i].operands[k]] = true;
    box->guard_steps = mrac_allocate_small(scope, program->step_count * sizeof(size_t));
    for (size_t i = 0; i < program->step_count; i++)
        if (needed[i] && is_computed(program->steps[i].node) &&
            !mrac_eq_is_slice(program->steps[i].node))
            box->guard_steps[box->guard_count++] = i;
}

/* A slice shares the ranges of what it is taken from. */
static mrac_range *make_ranges(mrac_scope *scope, const mrac_box *box,
                               const mrac_program_step *step) {
    mrac_value node = step->node;
    if (mrac_eq_is_slice(node))
        return box->ranges[step->operands[0]] + node->detail.first;
    mrac_range *ranges = mrac_allocate_small(scope, mrac_eq_room(node) * sizeof *ranges);
    for (size_t i = 0; !is_computed(node) && i < mrac_eq_size(node); i++)
        ranges[i] = node->numbers ? mrac_range_at(node->numbers[i]) : MRAC_ANYTHING;
    return ranges;
}

mrac_box *mrac_box_new(mrac_scope *scope, const mrac_program *program) {
    mrac_box *box = mrac_allocate_small(scope, sizeof *box);
    *box = (mrac_box){program, mrac_allocate_small(scope, program->step_count * sizeof(void *)),
                      mrac_allocate_small(scope, program->most_operands * sizeof(void *))};
    for (size_t i = 0; i < program->step_count; i++)
        box->ranges[i] = make_ranges(scope, box, &program->steps[i]);
    find_watches(scope, box);
    find_guard_steps(scope, box);
    return box;
}

static void set_step(mrac_box *box, size_t step, const double *a, const double *b) {
    for (size_t i = 0; i < mrac_eq_size(box->program->steps[step].node); i++)
        box->ranges[step][i] = a[i] <= b[i]  ? (mrac_range){a[i], b[i]}
                               : a[i] > b[i] ? (mrac_range){b[i], a[i]}
                                             : MRAC_ANYTHING;
}

void mrac_box_set(mrac_box *box, mrac_value input, const double *a, const double *b) {
    size_t step = mrac_program_input(box->program, input);
    if (step != MRAC_NO_STEP)
        set_step(box, step, a, b);
}

void mrac_box_start(mrac_box *box, const mrac_workspace *work) {
    for (size_t i = 0; i < box->program->step_count; i++) {
        mrac_value node = box->program->steps[i].node;
        if (!node->varies && !node->numbers && !is_computed(node))
            set_step(box, i, work->values[i], work->values[i]);
    }
}

static void enclose(mrac_box *box, size_t index) {
    const mrac_program_step *step = &box->program->steps[index];
    for (size_t k = 0; k < step->node->count; k++)
        box->operands[k] = box->ranges[step->operands[k]];
    mrac_eq_enclose(step->node, box->operands, box->ranges[index]);
}

void mrac_box_run(mrac_box *box) {
    for (size_t i = 0; i < box->program->step_count; i++) {
        mrac_value node = box->program->steps[i].node;
        if (is_computed(node) && !mrac_eq_is_slice(node))
            enclose(box, i);
    }
}

double mrac_box_sweep(mrac_box *box) {
    for (size_t i = 0; i < box->guard_count; i++)
        enclose(box, box->guard_steps[i]);
    double sweep = 0;
    for (const watch *own = box->watches; own && own < box->watches + box->watch_count; own++)
        for (size_t i = 0; i < mrac_eq_size(box->program->steps[own->source].node); i++)
            sweep = fmax(sweep, mrac_resolution_sweep(own->node, box->ranges[own->source][i]));
    return sweep;
}
