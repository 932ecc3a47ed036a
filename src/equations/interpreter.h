/* The interpreter, which workspace.c includes for one run and group_interpreter.c for many abreast.
 *
 * The includer defines the type `machine`, and the type `number`, of which a register has PARTS. It
 * has the functions abs_of, sqrt_of, less_of, min_of, max_of, select_of and fused_of (a b + c) on
 * numbers. Its `skips` says whether to take a skip. Its `do_other` does what is not plain
 * arithmetic, and returns the last instruction that it took. */
#pragma once

#include "equations/instructions.h"

#define ALL_PARTS _Pragma("GCC unroll 8") for (size_t k = 0; k < PARTS; k++)
#define A (r + (size_t)next->a * PARTS)[k * a_stride]
#define B (r + (size_t)next->b * PARTS)[k]
#define C (r + (size_t)next->c * PARTS)[k]

/* Loads limit a group's speed, and all parts of a constant are alike, so only one is read. */
#define WITH_A(...)                                                                                \
    if (PARTS > 1 && next->a_is_constant) {                                                        \
        enum { a_stride = 0 };                                                                     \
        __VA_ARGS__;                                                                               \
    } else {                                                                                       \
        enum { a_stride = 1 };                                                                     \
        __VA_ARGS__;                                                                               \
    }

/* All parts are computed before any is stored, so that the instruction is read only once. */
#define SET(value)                                                                                 \
    do {                                                                                           \
        number result[PARTS], *out = r + (size_t)next->out * PARTS;                                \
        WITH_A(ALL_PARTS result[k] = (value))                                                      \
        ALL_PARTS out[k] = result[k];                                                              \
    } while (0)

/* Returns the last of its instructions. */
static inline const mrac_instruction *add_terms(number *r, const mrac_instruction *next) {
    number sum[PARTS], *out = r + (size_t)next->out * PARTS;
    WITH_A(ALL_PARTS sum[k] = A * B)
    do {
        next++;
        WITH_A(ALL_PARTS sum[k] = fused_of(A, B, sum[k]))
    } while (next->c);
    ALL_PARTS out[k] = sum[k];
    return next;
}

/* Each instruction ends with its own jump to the next, which the processor predicts far better than
 * the one shared jump of a switch statement. */
#define TARGET(name) [MRAC_DO_##name] = &&do_##name,
#define ON(name, action)                                                                           \
    do_##name : action;                                                                            \
    goto *targets[(++next)->code]
#define ON_OTHER(name) ON(name, next = do_other(self, next, MRAC_DO_##name))
/* These often come in series, for which a plain loop is faster still. */
#define ON_EACH(name, action)                                                                      \
    do_##name : do action;                                                                         \
    while ((++next)->code == MRAC_DO_##name)                                                       \
        ;                                                                                          \
    goto *targets[next->code]

static void interpret(machine *self, number *r, const mrac_instruction *next) {
    static const void *const targets[] = {MRAC_INSTRUCTIONS(TARGET)};
    goto *targets[next->code];
    ON(MOVE, SET(A));
    ON(ADD, SET(A + B));
    ON_EACH(SUBTRACT, SET(A - B));
    ON(MULTIPLY, SET(A * B));
    ON(DIVIDE, SET(A / B));
    ON(NEGATE, SET(-A));
    ON(ABS, SET(abs_of(A)));
    ON(LESS, SET(less_of(A, B)));
    ON(SQRT, SET(sqrt_of(A)));
    ON(MIN, SET(min_of(A, B)));
    ON(MAX, SET(max_of(A, B)));
    ON(MULTIPLY_ADD, SET(fused_of(A, B, C)));
    ON(MULTIPLY_SUBTRACT, SET(fused_of(A, B, -C)));
    ON(SUBTRACT_PRODUCT, SET(fused_of(-A, B, C)));
    ON(MULTIPLY_TWICE, SET(A * B * C));
    ON_EACH(SUM, next = add_terms(r, next));
    ON_EACH(SELECT, SET(select_of(A, B, C)));
    ON_OTHER(LOAD);
    ON_OTHER(UNARY);
    ON_OTHER(BINARY);
    ON_OTHER(TERNARY);
    ON_OTHER(JUMP);
    ON_OTHER(FLOOR);
    ON_OTHER(NUDGE);
    ON_OTHER(KERNEL);
    ON_OTHER(SLICE);
    ON_OTHER(COLUMNS);
    ON_OTHER(DOT);
    ON_OTHER(STEP);
do_SKIP: /* as a jump, it is predicted and nothing waits for its register */
    if (!skips(self, next))
        goto *targets[(++next)->code];
    next += next->b + 1;
    goto *targets[next->code];
do_LEAVE:
#ifdef HAS_IDLE_LISTS
    if (!leaves(self, next))
        goto *targets[(++next)->code];
#endif
do_STOP:;
}
