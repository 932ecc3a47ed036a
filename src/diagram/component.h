/* What the built-in components share, and the list of all that they declare. */
#pragma once

#include "base/clock.h"
#include "base/matrix.h"
#include "diagram/delay_line.h"
#include "equations/workspace.h"
#include "scenario/reader.h"

#include <mrac/component.h>

/* A box of the loop as the design has it, shared by all threads. An absent one has no type. */
typedef struct {
    const mrac_component_type *type;
    void *settings;
    const char *path;
} mrac_part;

/* One thread's instance of it. */
typedef struct {
    const mrac_component_type *type;
    void *self;
} mrac_component;

/* Each kind of declaration, with the component that made it. */
typedef struct {
    const mrac_component *owner;
    mrac_state state;
    size_t *offset;
    mrac_matrix scale;
    size_t slot, slots; /* its range among the sizes of ode/system.h, once it is laid out */
} mrac_state_entry;

typedef struct {
    const mrac_component *owner;
    mrac_stored stored;
    const size_t *offset; /* in z, if it is a state */
    const double *z;      /* the owner's own states; NULL if they are the integrator's */
    bool column_major;    /* of that state */
} mrac_stored_entry;

typedef struct {
    const mrac_component *owner;
    double period;
    bool while_learning;
    const char *key, *path;
} mrac_ticks_entry;

/* For difference equations. `finish` works out the next values at the end of each of the
 * controller's ticks, when every signal is up to date, and at the start of any run. `begin` writes
 * them as the next tick begins. */
typedef struct {
    void *self;
    void (*begin)(void *self, double *z);
    void (*finish)(void *self, const double *z);
} mrac_tick_hooks;

typedef struct mrac_declarations {
    const mrac_component *declaring;
    mrac_list states, stored, ticks, tick_hooks, corners, delay_lines, workspaces;
    double resolution; /* of their clock: times closer than this are one */
} mrac_declarations;

/* Loops over the items of a list, which have the given type. */
#define MRAC_EACH_ITEM(type, item, list)                                                           \
    for (type *item = (list).items; (list).count && item < (type *)(list).items + (list).count;    \
         item++)

/* Creates the instance of a part in *component, which must stay where it is. */
void mrac_component_create(mrac_component *component, mrac_part part, mrac_setup setup);

/* As mrac_declare_state, with a floor under the size that the error is measured against. `scale`
 * has a row for each entry, or one for a norm. The floor is that row times [the sizes of x; 1]. */
void mrac_declare_scaled_state(const mrac_setup *setup, mrac_state state, mrac_matrix scale,
                               size_t *offset);

/* For each input, the row of such a scale that moves the states by their sizes within 1/rate. */
mrac_matrix mrac_input_scale(mrac_scope *scope, const mrac_design *design, double rate);

/* Declares arrays that belong to no component, whose `read` is given `context`. One whose path is
 * NULL is left out. */
#define MRAC_DECLARE_ARRAYS(setup, context, arrays)                                                \
    mrac_declare_arrays(setup, context, arrays, MRAC_LENGTH(arrays))
#define MRAC_IF(exists, path) ((exists) ? (path) : NULL)
void mrac_declare_arrays(const mrac_setup *setup, const void *context, const mrac_stored *arrays,
                         size_t count);

/* The array states/NAME, still without its values. */
mrac_stored mrac_state_array(mrac_scope *scope, const mrac_state *state);

/* Declares an array of last values, and its history under signals/. */
void mrac_declare_with_history(const mrac_setup *setup, mrac_stored last);

/* Updates each component that has a tick at wires->t. Returns whether anything jumped. */
bool mrac_update_due(const mrac_declarations *declared, const mrac_wires *wires, double *z);

void mrac_declare_tick_hooks(const mrac_setup *setup, mrac_tick_hooks hooks);
void mrac_begin_tick(const mrac_declarations *declared, double *z);
void mrac_finish_tick(const mrac_declarations *declared, const double *z);

/* Has the loop record the line after each step, and stop at its edges. */
void mrac_declare_delay_line(const mrac_setup *setup, mrac_delay_line *line);

/* Shows the solver's guards a program that the component runs in each evaluation. *work may change
 * from run to run, and may be NULL. */
void mrac_declare_workspace(const mrac_setup *setup, mrac_workspace *const *work);

/* Adds the stored arrays of `from`, whose components keep their states in z, to those of `to`. */
void mrac_adopt_stored(mrac_scope *scope, mrac_declarations *to, const mrac_declarations *from,
                       const double *z);

/* The key that gave the period. */
const char *mrac_ticks_path(mrac_scope *scope, const mrac_ticks_entry *ticks);

/* Reads a top-level section of the scenario, which may be absent. */
void mrac_read_section(mrac_scope *scope, mrac_symbols *symbols, const char *name,
                       const mrac_key *keys, void *out);

/* Shorthands for tables of keys. The file defines OWNER as the struct that they fill. */
#define KEY_NUMBER(field) MRAC_KEY(OWNER, field, MRAC_KEY_NUMBER)
#define KEY_POSITIVE(field) KEY_NUMBER(field), .sign = MRAC_POSITIVE
#define KEY_NON_NEGATIVE(field) KEY_NUMBER(field), .sign = MRAC_NON_NEGATIVE
#define KEY_COUNT(field) MRAC_KEY(OWNER, field, MRAC_KEY_COUNT), .sign = MRAC_POSITIVE
#define KEY_MATRIX(field) MRAC_KEY(OWNER, field, MRAC_KEY_MATRIX)
#define KEY_EXPRESSIONS(field) MRAC_KEY(OWNER, field, MRAC_KEY_EXPRESSIONS)
#define KEY_TEXT(field) MRAC_KEY(OWNER, field, MRAC_KEY_TEXT)
#define KEY_FLAG(field, value) MRAC_KEY(OWNER, field, MRAC_KEY_FLAG), .fallback = #value
#define KEY_CHOICE(field, names) MRAC_KEY(OWNER, field, MRAC_KEY_CHOICE), .choices = (names)
#define KEY_SECTION(field) MRAC_KEY(OWNER, field, MRAC_KEY_SECTION), .children = field##_keys

bool mrac_all_finite(const double *values, size_t count);
