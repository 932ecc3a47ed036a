/* The C file of a controller, while it is put together. Each part of the controller adds its
 * constants, its variables, and the lines that call its portable code.
 *
 * Portable code reaches its data through pointers with fixed names, as in design->Ar. In the
 * library that is a struct of pointers. Here it is a struct of arrays with the same members, of
 * which only those that the code mentions are written out. */
#ifndef MRAC_CODEGEN_UNIT_H
#define MRAC_CODEGEN_UNIT_H

#include "base/matrix.h"
#include "codegen/text.h"

typedef struct mrac_c_struct mrac_c_struct;

typedef struct {
    const char *type, *name;
    size_t count;                /* of an array's entries; 0 for one value */
    const char *comment;         /* may be NULL */
    const char *value;           /* of a constant */
    const mrac_c_struct *nested; /* the struct that it is, if it is one */
    bool used;                   /* it is written out */
    bool is_held;                /* it is a state with no rate */
} mrac_c_member;

/* The struct of constants with the handle `design` is the object DESIGN. A struct of variables is
 * a member of the controller's state, or of another such struct. */
struct mrac_c_struct {
    struct mrac_c_unit *unit;
    const char *type;   /* as portable code has it */
    const char *handle; /* the name of a pointer to it */
    const char *comment;
    bool is_constant, is_nested;
    size_t count;
    mrac_c_member *members;
    mrac_c_struct *next;
};

typedef struct {
    const char *from, *to;
} mrac_c_renaming;

typedef struct mrac_c_unit {
    mrac_scope *scope;
    const char *prefix;
    bool single_precision;
    mrac_c_struct *structs;             /* in the order of their making */
    mrac_c_struct *wires, *z, *design;  /* the signals, the states, and the design */
    mrac_c_struct *constants, *scratch; /* for parts that have no struct of their own */
    size_t renaming_count, assumption_count;
    mrac_c_renaming *renamings;
    const char **assumptions; /* conditions that hold, such as "!law->leaks" */

    mrac_c_text functions;
    /* The lines for each stage of a tick, in order. `remember` sees the tick's final u, and
     * `finish` comes after the fixed step. */
    mrac_c_text start, output, update, remember, rate, finish;
    size_t outputs_in_start; /* the length of `output` that `start` has too */
} mrac_c_unit;

mrac_c_unit *mrac_c_unit_new(mrac_scope *scope, const char *prefix, bool single_precision);

/* Has portable code's `if (condition)` and `if (!condition)` decided as it is copied. */
void mrac_c_assume(mrac_c_unit *unit, const char *condition, bool holds);

void mrac_c_rename(mrac_c_unit *unit, const char *from, const char *to);
const char *mrac_c_renamed(const mrac_c_unit *unit, const char *code);

/* Lets the next lines of `start` read the outputs of all the parts so far. */
void mrac_c_start_from_outputs(mrac_c_unit *unit);

/* Adds a function whose first parameter is `state`. It declares those handles of the state's
 * structs that the body uses. `signature` is like "static void f(mrac_c_state *state)". */
void mrac_c_function(mrac_c_unit *unit, const char *comment, const char *signature,
                     const char *body);

/* The function with each parameter that it does not use cast to void. */
const char *mrac_c_excuse_unused(mrac_scope *scope, const char *function);

/* ---- In structs.c ---- */

/* `type` is NULL for a struct that no portable code knows. */
mrac_c_struct *mrac_c_constants(mrac_c_unit *unit, const char *type, const char *handle,
                                const char *comment);
mrac_c_struct *mrac_c_variables(mrac_c_unit *unit, const char *type, const char *handle,
                                const char *comment);
void mrac_c_nest(mrac_c_struct *outer, mrac_c_struct *inner);

/* Returns how code refers to it: "z->xr" or "DESIGN.Ar". A name that is taken gets a suffix. */
const char *mrac_c_add_member(mrac_c_struct *to, mrac_c_member member);

/* A variable of `count` doubles, or of one if `count` is 0. */
const char *mrac_c_variable(mrac_c_struct *to, const char *name, size_t count, const char *comment);

/* Constants. A flag is also assumed. */
const char *mrac_c_real(mrac_c_struct *to, const char *name, double value);
const char *mrac_c_reals(mrac_c_struct *to, const char *name, const double *values, size_t count);
const char *mrac_c_matrix(mrac_c_struct *to, const char *name, mrac_matrix matrix);
void mrac_c_size(mrac_c_struct *to, const char *name, size_t value);
void mrac_c_sizes(mrac_c_struct *to, const char *name, const size_t *values, size_t count);
void mrac_c_flag(mrac_c_struct *to, const char *name, bool value);
void mrac_c_pointer(mrac_c_struct *to, const mrac_c_struct *target);

/* Each adds the member of *from that has the same name. */
#define MRAC_C_REAL(to, from, name) mrac_c_real(to, #name, (from)->name)
#define MRAC_C_REALS(to, from, name, count) mrac_c_reals(to, #name, (from)->name, count)
#define MRAC_C_MATRIX(to, from, name) mrac_c_matrix(to, #name, (from)->name)
#define MRAC_C_SIZE(to, from, name) mrac_c_size(to, #name, (from)->name)
#define MRAC_C_SIZES(to, from, name, count) mrac_c_sizes(to, #name, (from)->name, count)
#define MRAC_C_FLAG(to, from, name) mrac_c_flag(to, #name, (from)->name)

/* ---- In declarations.c ---- */

/* Marks the members that `code` uses. */
void mrac_c_mark_members(mrac_c_unit *unit, const char *code);

bool mrac_c_is_used(const mrac_c_struct *which);

/* The definitions of the structs of constants, with their values; or of the structs of variables.
 */
const char *mrac_c_declare_constants(const mrac_c_unit *unit);
const char *mrac_c_declare_variables(const mrac_c_unit *unit);

/* Its bytes where a pointer has 8. */
size_t mrac_c_bytes(const mrac_c_struct *which);

#endif
