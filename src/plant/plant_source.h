/* Where a plant's keys come from: the scenario's section `plant`, and then the model that it names,
 * which is a YAML file or a table of C functions. */
#pragma once

#include "diagram/component.h"

/* A node, with the tree and the path that its refusals point at. */
typedef struct {
    const mrac_node *root;
    const mrac_node *node; /* NULL if it is absent */
    const char *path;
    bool in_model; /* it was typed in the model's file, so it sees only that file's names */
} mrac_plant_key;

/* The settings and arrays that a C plant gives for one draw. All zeros for any other plant. */
typedef struct {
    void *settings;
    mrac_matrix A, B, Bc, effectiveness, x0;
    void *context; /* for its calls in a graph: a copy of this struct, or else the mrac_hybrid */
} mrac_c_plant;

typedef struct {
    /* Each is the scenario's key, or else the model's. */
    mrac_plant_key equations, A, B, Bc, effectiveness, f, d, x0, states, inputs, trim;
    mrac_plant_key file, file_states, file_inputs; /* the model's, whatever the scenario gives */
    const mrac_plant_type *type;                   /* of a C plant; otherwise NULL */
    /* Of a hybrid plant, `type` has the chosen states and inputs, and these their places in all. */
    const mrac_plant_type *whole;
    const size_t *state_order, *input_order;
    mrac_symbols *symbols; /* at their medians */
    mrac_c_plant c_plant;  /* with those symbols */
} mrac_plant_source;

extern const mrac_key mrac_plant_keys[];

/* Replaces a plant.model that names a file by that file's keys. `root` is scope->root. */
void mrac_inline_plant(mrac_scope *scope, mrac_node *root);

/* Finds the keys and the type. */
mrac_plant_source mrac_plant_source_read(mrac_scope *scope, const mrac_catalog *catalog);

/* The entry `name` of a map. `null` counts as absent. */
mrac_plant_key mrac_plant_entry(mrac_scope *scope, mrac_plant_key map, const char *name);

/* The texts of a key that holds names or expressions. */
mrac_texts mrac_plant_texts(mrac_scope *scope, mrac_plant_key key, mrac_key_type type);

_Noreturn void mrac_plant_refuse(mrac_scope *scope, mrac_plant_key key, const char *format, ...)
    MRAC_PRINTF(3, 4);

/* The `parameters` of a plant's file, which may be absent, as a list of mrac_default. */
mrac_list mrac_plant_defaults(mrac_scope *scope, mrac_plant_key file);
