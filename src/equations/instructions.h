/* What the interpreter runs. Scalars live in numbered registers. Arrays are found through their
 * steps, since a long input is read where the caller keeps it. */
#pragma once

#include "equations/program.h"

/* Unless it says otherwise, an instruction sets register `out` from registers a, b and c. */
#define MRAC_INSTRUCTIONS(X)                                                                       \
    X(STOP)                                                                                        \
    X(MOVE)                                                                                        \
    X(LOAD) /* entry b of step a */                                                                \
    X(ADD)                                                                                         \
    X(SUBTRACT)                                                                                    \
    X(MULTIPLY)                                                                                    \
    X(DIVIDE)                                                                                      \
    X(NEGATE)                                                                                      \
    X(ABS)                                                                                         \
    X(LESS)                                                                                        \
    X(SQRT)                                                                                        \
    X(MIN)                                                                                         \
    X(MAX)                                                                                         \
    X(MULTIPLY_ADD) /* these four are in the order of their kernels */                             \
    X(MULTIPLY_SUBTRACT)                                                                           \
    X(SUBTRACT_PRODUCT)                                                                            \
    X(MULTIPLY_TWICE)                                                                              \
    X(SUM) /* a times b, plus the next instruction's term while c is true */                       \
    X(SELECT)                                                                                      \
    X(UNARY) /* the operation `variant` */                                                         \
    X(BINARY)                                                                                      \
    X(TERNARY)                                                                                     \
    X(JUMP)    /* the same, as its switch is held; c is its step */                                \
    X(SKIP)    /* leaves out the next b instructions if register a is 0 */                         \
    X(LEAVE)   /* stops an idle list unless register a is 0, or with a `variant` is at least b */  \
    X(FLOOR)   /* raises `out` to floor a */                                                       \
    X(NUDGE)   /* adds b nudges, from number a on, to the registers from `out` on */               \
    X(KERNEL)  /* kernel variant/8 on steps a, b and c; the low bits mark the scalars */           \
    X(SLICE)   /* step `out` is step a from its entry b on */                                      \
    X(COLUMNS) /* in a group: as SUM, where `out` and each b start arrays of `variant` entries */  \
    X(DOT)     /* in a group: of the arrays of `variant` entries that start at a and b */          \
    X(STEP)    /* any other: step `out` */

#define MRAC_CODE_OF(name) MRAC_DO_##name,
typedef enum { MRAC_INSTRUCTIONS(MRAC_CODE_OF) } mrac_instruction_code;

enum { MRAC_REGISTER_OF_ONE = 0 };

typedef struct mrac_instruction {
    uint16_t code, variant;
    uint32_t out, a, b, c;
    bool a_is_constant;
} mrac_instruction;

/* Gives the steps their registers, and writes the instructions of each phase. */
void mrac_program_assemble(mrac_graph *graph, mrac_program *program,
                           const mrac_program_output *outputs);

/* In idle.c, for a single run. */
void mrac_add_idle_lists(mrac_scope *scope, mrac_program *program, const bool *for_branches);
