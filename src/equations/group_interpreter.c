/* Compiled once for each instruction set and number of LANES, with INTERPRETER naming the result.
 */
#include "equations/group.h"
#include "equations/instructions.h"
#include "equations/registers.h"
#include "simd/kernels.h"
#include "simd/lanes.h"

typedef mrac_group_workspace machine;
typedef lanes number;
enum { PARTS = LANES / WIDTH };

#define abs_of magnitude
#define sqrt_of square_root
#define min_of smaller
#define max_of larger
#define fused_of fused

static inline lanes less_of(lanes a, lanes b) {
    return choose((lane_bits)(a < b), spread(1),
                  choose((lane_bits)(a >= b), spread(0), spread(NAN)));
}

static inline lanes select_of(lanes share, lanes taken, lanes other) {
    lanes blend = fused(share, taken, (1 - share) * other);
    return choose((lane_bits)(share == 1), taken, choose((lane_bits)(share == 0), other, blend));
}

static double *row_of(const machine *self, size_t index) {
    return self->registers + index * LANES;
}

static mrac_run_set where_positive(const double *row) {
    mrac_run_set found = 0;
    EACH (k, LANES)
        found |= lanes_set((lane_bits)(AT(row, k) > 0)) << k;
    return found;
}

/* The runs whose entry differs from `value` in any bit. */
static mrac_run_set where_other(const double *row, double value) {
    mrac_run_set found = 0;
    EACH (k, LANES)
        found |= lanes_set((lane_bits)((lane_bits)AT(row, k) != (lane_bits)spread(value))) << k;
    return found;
}

static void copy(double *const (*rows)[2], size_t count, mrac_run_set runs) {
    lane_bits taken[PARTS];
    for (size_t k = 0; k < LANES; k++)
        taken[k / WIDTH][k % WIDTH] = runs >> k & 1 ? UINT64_MAX : 0;
    for (size_t i = 0; i < count; i++) {
        double *to = rows[i][0], *from = rows[i][1];
        _Pragma("GCC unroll 8") EACH (k, LANES) AT(to, k) =
            choose(taken[k / WIDTH], AT(from, k), AT(to, k));
    }
}

static inline bool skips(machine *self, const mrac_instruction *skip) {
    self->branching = self->wanted & where_other(row_of(self, skip->a), 0);
    self->branch_end = skip + skip->b;
    return !self->branching;
}

static mrac_run_set runs_at(const machine *self, const mrac_instruction *at) {
    return self->branch_end && at <= self->branch_end ? self->branching : self->wanted;
}

/* An argument that no draw affects, such as a command's angle, is the same in every run. */
static void apply_function(mrac_run_set runs, mrac_operation operation, const double *a,
                           double *out) {
    const mrac_operation_info *info = &mrac_operations[operation];
    size_t first = (size_t)__builtin_ctz(runs), skipped = first / WIDTH * WIDTH;
    bool shared = !(runs & where_other(a, a[first]));
    if (info->kernel)
        mrac_simd_kernels()->arrays->elementwise[info->kernel](
            (const double *[]){a + skipped}, 0, out + skipped, shared ? WIDTH : LANES - skipped);
    else
        MRAC_EACH_RUN (k, shared ? 1U << first : runs)
            out[k] = info->unary(a[k]);
    lanes value = spread(out[first]);
    EACH (k, shared ? LANES : 0)
        AT(out, k) = value;
}

static void copy_entries(const mrac_program_step *step, const double *from, size_t from_stride,
                         double *to, size_t to_stride) {
    for (size_t i = 0; !step->node->numbers && i < mrac_eq_size(step->node); i++)
        to[(step->offset + i) * to_stride] = from[(step->offset + i) * from_stride];
}

static void run_step_singly(const machine *self, mrac_run_set runs, size_t index) {
    mrac_workspace *one = self->one;
    const mrac_program_step *steps = one->program->steps, *step = &steps[index];
    MRAC_EACH_RUN (k, runs) {
        for (size_t i = 0; i < step->node->count; i++)
            copy_entries(&steps[step->operands[i]], self->registers + k, LANES, one->registers, 1);
        one->context = self->contexts[k];
        mrac_workspace_run_step(one, step);
        copy_entries(step, one->registers, 1, self->registers + k, LANES);
    }
}

/* ---- Arrays ---- */

static void run_kernel(const machine *self, const mrac_instruction *of) {
    const mrac_program_step *steps = self->one->program->steps;
    const double *operands[] = {row_of(self, steps[of->a].offset),
                                row_of(self, steps[of->b].offset),
                                row_of(self, steps[of->c].offset)};
    mrac_simd_kernels()->arrays->elementwise[of->variant / 8](
        operands, of->variant % 8 + LANES, row_of(self, steps[of->out].offset),
        mrac_eq_size(steps[of->out].node) * LANES);
}

static void call_elementwise(const machine *self, const mrac_program_step *step) {
    const mrac_native *native = step->node->detail.native;
    const double *argument = row_of(self, self->one->program->steps[step->operands[0]].offset);
    native->call(native, NULL, &argument, row_of(self, step->offset),
                 mrac_eq_size(step->node) * LANES);
}

#define UNROLLED _Pragma("GCC unroll 16")

/* The sums of a tile stay in the processor's registers. It is one line of the cache wide. */
enum { TILE_PARTS = 8 / WIDTH, TILE_ENTRIES = WIDTH };

static inline __attribute__((always_inline)) const mrac_instruction *
add_tile(lanes *r, const mrac_instruction *term, size_t first, size_t entries) {
    lanes sums[TILE_ENTRIES * TILE_PARTS], *out = r + (term->out + first) * PARTS;
    UNROLLED for (size_t i = 0; i < entries * TILE_PARTS; i++) sums[i] = spread(0);
    for (;; term++) {
        const lanes *factor = r + (size_t)term->a * PARTS, *column = r + (term->b + first) * PARTS;
        UNROLLED for (size_t i = 0; i < entries * TILE_PARTS; i++) sums[i] =
            fused(factor[i % TILE_PARTS], column[i / TILE_PARTS * PARTS + i % TILE_PARTS], sums[i]);
        if (!term->c)
            break;
    }
    UNROLLED for (size_t i = 0; i < entries * TILE_PARTS; i++)
        out[i / TILE_PARTS * PARTS + i % TILE_PARTS] = sums[i];
    return term;
}

static const mrac_instruction *add_columns(lanes *r, const mrac_instruction *at) {
    const mrac_instruction *last = at;
    size_t i = 0;
    for (; i + TILE_ENTRIES <= at->variant; i += TILE_ENTRIES)
        for (size_t part = 0; part < PARTS; part += TILE_PARTS)
            last = add_tile(r + part, at, i, TILE_ENTRIES);
    for (; i < at->variant; i++)
        for (size_t part = 0; part < PARTS; part += TILE_PARTS)
            last = add_tile(r + part, at, i, 1);
    return last;
}

/* Four running sums for each run hide the latency of the additions. */
static inline __attribute__((always_inline)) void dot(const lanes *a, const lanes *b, size_t count,
                                                      lanes *out) {
    enum { ABREAST = PARTS < WIDTH / 2 ? PARTS : WIDTH / 2 };
    for (size_t part = 0; part < PARTS; part += ABREAST, a += ABREAST, b += ABREAST) {
        lanes sums[4][ABREAST] = {{{0}}};
        size_t i = 0;
        for (; i + 4 <= count; i += 4)
            UNROLLED for (size_t k = 0; k < (size_t)4 * ABREAST; k++) {
                size_t at = (i + k / ABREAST) * PARTS + k % ABREAST;
                sums[k / ABREAST][k % ABREAST] =
                    fused(a[at], b[at], sums[k / ABREAST][k % ABREAST]);
            }
        for (; i < count; i++)
            UNROLLED for (size_t k = 0; k < ABREAST; k++) sums[0][k] =
                fused(a[i * PARTS + k], b[i * PARTS + k], sums[0][k]);
        UNROLLED for (size_t k = 0; k < ABREAST; k++) out[part + k] =
            (sums[0][k] + sums[1][k]) + (sums[2][k] + sums[3][k]);
    }
}

static void run_dot(lanes *r, const mrac_instruction *at) {
    const lanes *a = r + (size_t)at->a * PARTS, *b = r + (size_t)at->b * PARTS;
    if (a == b)
        dot(a, a, at->variant, r + (size_t)at->out * PARTS);
    else
        dot(a, b, at->variant, r + (size_t)at->out * PARTS);
}

static void apply_to_each(const machine *self, const mrac_instruction *at) {
    const mrac_operation_info *info = &mrac_operations[at->variant];
    const double *a = row_of(self, at->a), *b = row_of(self, at->b), *c = row_of(self, at->c);
    MRAC_EACH_RUN (k, runs_at(self, at))
        row_of(self, at->out)[k] =
            info->binary ? info->binary(a[k], b[k]) : info->ternary(a[k], b[k], c[k]);
}

/* The instructions for the solver's guards do not occur. */
static inline __attribute__((always_inline)) const mrac_instruction *
do_other(machine *self, const mrac_instruction *at, mrac_instruction_code code) {
    const mrac_program_step *steps = self->one->program->steps;
    if (code == MRAC_DO_COLUMNS)
        return add_columns((lanes *)self->registers, at);
    if (code == MRAC_DO_DOT)
        run_dot((lanes *)self->registers, at);
    else if (code == MRAC_DO_KERNEL)
        run_kernel(self, at);
    else if (code == MRAC_DO_UNARY)
        apply_function(runs_at(self, at), at->variant, row_of(self, at->a), row_of(self, at->out));
    else if (code != MRAC_DO_STEP)
        apply_to_each(self, at);
    else if (mrac_is_computed_singly(steps[at->out].node))
        run_step_singly(self, runs_at(self, at), at->out);
    else
        call_elementwise(self, &steps[at->out]);
    return at;
}

#include "equations/interpreter.h"

static void run(machine *self, size_t phase) {
    const mrac_program *program = self->one->program;
    interpret(self, (number *)self->registers,
              program->instructions + program->phases[phase].plain);
}

const mrac_group_interpreter INTERPRETER = {run, where_positive, copy};
