#include "equations/workspace.h"

#include "base/random.h"
#include "equations/compute.h"
#include "equations/instructions.h"
#include "simd/kernels.h"

static double apply(mrac_operation operation, double a, double b) {
    const mrac_operation_info *info = &mrac_operations[operation];
    return info->unary ? info->unary(a) : info->binary(a, b);
}

/* The angle goes on past its cut, which is where y is 0 and x is negative. */
static double held_angle(double y, double x, double above) {
    double angle = atan2(y, x);
    return x < 0 ? angle + 2 * M_PI * (above - (angle >= 0)) : angle;
}

static double at_threshold(mrac_operation operation, double a, double b, double branch) {
    switch (operation) {
    case MRAC_OP_FLOOR:
    case MRAC_OP_CEIL:
        return branch + 1;
    case MRAC_OP_ROUND:
        return round(branch + 0.5);
    case MRAC_OP_ATAN2:
        return held_angle(a, b, 1);
    default:
        return apply(operation, 0, 0);
    }
}

/* Across zero, `above` is the share of the side where a exceeds b. */
static double on_branch(const mrac_program_step *step, double a, double b, double branch) {
    double side = step->form.even ? 1 : branch, above = step->form.factor < 0 ? 1 - side : side;
    switch (step->node->operation) {
    case MRAC_OP_SIGN:
        return 2 * above - 1;
    case MRAC_OP_LESS:
    case MRAC_OP_LESS_EQUAL:
        return 1 - above;
    case MRAC_OP_EQUAL:
        return 0;
    case MRAC_OP_ATAN2:
        return held_angle(a, b, above);
    case MRAC_OP_CEIL:
        return branch + 1;
    default:
        return branch;
    }
}

/* One entry of a jump, as its switch is held. */
static double jump(const mrac_workspace *work, const mrac_program_step *step, size_t entry,
                   double a, double b) {
    mrac_operation operation = step->node->operation;
    double branch = work->held[step->switch_index + entry];
    if (isnan(branch) || isunordered(a, b))
        return apply(operation, a, b);
    mrac_contact contact = work->contacts[step->switch_index + entry];
    bool equality = operation == MRAC_OP_EQUAL || step->form.even;
    return contact == MRAC_AT_THRESHOLD || (contact == MRAC_ON_SURFACE && equality)
               ? at_threshold(operation, a, b, branch)
               : on_branch(step, a, b, branch);
}

static void jump_array(const mrac_workspace *work, const mrac_program_step *step, double *out) {
    mrac_value node = step->node;
    const double *a = work->operands[0], *b = work->operands[node->count - 1];
    bool one_a = mrac_eq_is_scalar(node->operands[0]);
    bool one_b = mrac_eq_is_scalar(node->operands[node->count - 1]);
    for (size_t i = 0; i < mrac_eq_size(node); i++)
        out[i] = jump(work, step, i, a[one_a ? 0 : i], b[one_b ? 0 : i]);
}

static void add_nudges(double *results, const double *nudges, size_t count) {
    for (size_t i = 0; i < count; i++)
        results[i] += nudges[i];
}

static void draw(const mrac_workspace *work, mrac_value node, double *out) {
    uint64_t stream = mrac_stream(work->stream ^ node->detail.first, "draws");
    for (size_t i = 0; i < mrac_eq_size(node); i++)
        out[i] = (node->operation == MRAC_OP_NORMAL ? mrac_normal : mrac_uniform)(stream, i);
}

void mrac_workspace_run_step(const mrac_workspace *work, const mrac_program_step *step) {
    mrac_value node = step->node;
    double *out = work->registers + step->offset;
    for (size_t k = 0; k < node->count; k++)
        work->operands[k] = work->values[step->operands[k]];
    if (node->operation == MRAC_OP_CALL)
        node->detail.native->call(node->detail.native, work->context, work->operands, out,
                                  mrac_eq_size(node));
    else if (node->count == 0)
        draw(work, node, out);
    else if (mrac_is_held(step))
        jump_array(work, step, out);
    else
        mrac_eq_compute(node, work->operands, out);
}

static void run_kernel(const mrac_workspace *work, const mrac_instruction *of) {
    const mrac_program_step *step = &work->program->steps[of->out];
    const double *operands[] = {work->values[of->a], work->values[of->b], work->values[of->c]};
    mrac_simd_kernels()->arrays->elementwise[of->variant / 8](
        operands, of->variant % 8, work->registers + step->offset, mrac_eq_size(step->node));
}

/* ---- What the interpreter needs ---- */

typedef mrac_workspace machine;
typedef double number;
enum { PARTS = 1 };

#define abs_of fabs
#define sqrt_of sqrt
#define less_of(a, b) ((a) >= (b) ? 0 : (a) < (b) ? 1 : NAN) /* as predicted branches */
#define min_of mrac_min
#define max_of mrac_max
#define select_of mrac_select
#define fused_of(a, b, c) ((a) * (b) + (c))

static inline bool skips(machine *work, const mrac_instruction *skip) {
    if (work->registers[skip->a] == 0)
        return true;
    work->branched = true;
    return false;
}

#define HAS_IDLE_LISTS
static inline bool leaves(machine *work, const mrac_instruction *test) {
    double a = work->registers[test->a];
    if (test->variant ? a >= work->registers[test->b] : a == 0)
        return false;
    return work->branched = true;
}

static inline __attribute__((always_inline)) const mrac_instruction *
do_other(machine *work, const mrac_instruction *at, mrac_instruction_code code) {
    double *r = work->registers;
    switch (code) {
    case MRAC_DO_LOAD:
        r[at->out] = work->values[at->a][at->b];
        break;
    case MRAC_DO_UNARY:
        r[at->out] = mrac_operations[at->variant].unary(r[at->a]);
        break;
    case MRAC_DO_BINARY:
        r[at->out] = mrac_operations[at->variant].binary(r[at->a], r[at->b]);
        break;
    case MRAC_DO_TERNARY:
        r[at->out] = mrac_operations[at->variant].ternary(r[at->a], r[at->b], r[at->c]);
        break;
    case MRAC_DO_JUMP:
        r[at->out] = jump(work, &work->program->steps[at->c], 0, r[at->a], r[at->b]);
        break;
    case MRAC_DO_FLOOR:
        r[at->out] = mrac_max(r[at->out], work->floors[at->a]);
        break;
    case MRAC_DO_NUDGE:
        add_nudges(r + at->out, work->nudges + at->a, at->b);
        break;
    case MRAC_DO_KERNEL:
        run_kernel(work, at);
        break;
    case MRAC_DO_SLICE:
        work->values[at->out] = work->values[at->a] + at->b;
        break;
    default:
        mrac_workspace_run_step(work, &work->program->steps[at->out]);
    }
    return at;
}

#include "equations/interpreter.h"

static inline void run_list(mrac_workspace *work, size_t start) {
    interpret(work, work->registers, work->program->instructions + start);
}

/* Returns whether the stage has been run. */
static bool run_if_idle(mrac_workspace *work, size_t stage) {
    work->branched = stage >= work->idle_stages || work->nudged;
    if (!work->branched)
        run_list(work, work->program->phases[stage + 1].idle);
    return !work->branched;
}

static __attribute__((noinline)) void run_in_full(mrac_workspace *work, size_t stage) {
    const mrac_program *program = work->program;
    const mrac_phase *phases = program->phases + 1;
    work->branched = work->nudged;
    run_list(work, work->nudged ? phases[stage].nudged : phases[stage].plain);
    if (work->idle_stages < stage)
        return;
    work->idle_stages = stage + !work->branched;
    while (!work->branched && work->idle_stages < program->stages &&
           program->instructions[phases[work->idle_stages].plain].code == MRAC_DO_STOP)
        work->idle_stages++; /* nobody need run an empty one */
}

void mrac_workspace_run(mrac_workspace *work, size_t stage) {
    if (!run_if_idle(work, stage) && stage < work->program->stages)
        run_in_full(work, stage);
}

void mrac_workspace_run_all(mrac_workspace *work) {
    const mrac_program *program = work->program;
    work->branched = !program->all_idle || work->idle_stages < program->stages || work->nudged;
    if (!work->branched)
        run_list(work, program->all_idle);
    for (size_t stage = work->branched ? 0 : program->stages; stage < program->stages; stage++)
        mrac_workspace_run(work, stage);
}

void mrac_workspace_start(mrac_workspace *work, uint64_t stream) {
    work->stream = stream;
    for (size_t i = 0; i < work->program->switch_count; i++)
        work->held[i] = NAN;
    memset(work->floors, 0, work->program->floor_count * sizeof(double));
    work->idle_stages = 0;
    run_list(work, work->program->phases->plain);
}

/* Until it is set, an input is zero. */
mrac_workspace *mrac_workspace_unstarted(mrac_scope *scope, const mrac_program *program,
                                         void *context) {
    mrac_workspace *work = mrac_allocate_small(scope, sizeof *work);
    *work = (mrac_workspace){
        program,
        context,
        .held = mrac_allocate_small(scope, program->switch_count * sizeof(double)),
        .contacts = mrac_allocate_small(scope, program->switch_count * sizeof(mrac_contact)),
        .floors = mrac_allocate_small(scope, program->floor_count * sizeof(double)),
        .nudges = mrac_allocate_small(scope, program->nudge_count * sizeof(double)),
        .registers = MRAC_NEW(scope, double, program->registers),
        .values = mrac_allocate_small(scope, program->step_count * sizeof(double *)),
        .operands = mrac_allocate_small(scope, program->most_operands * sizeof(double *))};
    for (size_t i = 0; i < program->step_count; i++) {
        const mrac_program_step *step = &program->steps[i];
        mrac_value node = step->node;
        work->values[i] =
            step->offset == MRAC_NO_STEP ? node->numbers : work->registers + step->offset;
        if (node->numbers && step->offset != MRAC_NO_STEP)
            memcpy(work->registers + step->offset, node->numbers,
                   mrac_eq_size(node) * sizeof(double));
        if (node->operation == MRAC_OP_INPUT && step->offset == MRAC_NO_STEP)
            work->values[i] = MRAC_NEW(scope, double, mrac_eq_size(node));
    }
    work->registers[MRAC_REGISTER_OF_ONE] = 1;
    return work;
}

mrac_workspace *mrac_workspace_new(mrac_scope *scope, const mrac_program *program, void *context) {
    mrac_workspace *work = mrac_workspace_unstarted(scope, program, context);
    mrac_workspace_start(work, 0);
    return work;
}
