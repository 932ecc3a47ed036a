/* Looks up what a scenario names. An unknown name is refused at `path`. */
#pragma once

#include "scenario/tree.h"

struct mrac_catalog {
    mrac_scope scope;
    mrac_plugin entries;
    const char *digest;
};

const mrac_activation_type *mrac_find_activation(mrac_scope *scope, const mrac_catalog *catalog,
                                                 const char *name, const char *path);
const mrac_feature_type *mrac_find_features(mrac_scope *scope, const mrac_catalog *catalog,
                                            const char *name, const char *path);

/* Every kind of entry starts with its name, so these serve each list. A list may be NULL. */
const void *mrac_entry_at(const void *list, size_t index);
size_t mrac_entry_count(const void *list);
mrac_texts mrac_entry_names(mrac_scope *scope, const void *list);

/* ---- In model_file.c ----
 * Plants and laws in YAML files of their own: the shipped ones, and the user's. Each is read into a
 * tree whose root has the name of its file, for mrac_source_at and mrac_refuse_in. */

/* The names of the shipped files in `folder`, which is "plants" or "laws", without ".yaml". */
mrac_texts mrac_shipped_names(mrac_scope *scope, const char *folder);

/* The shipped file with exactly that name, or NULL. */
mrac_node *mrac_shipped_read(mrac_scope *scope, const char *folder, const char *name);

/* Whether a text is the name of a file, and not that of a shipped or plugged-in model. */
bool mrac_names_a_file(const char *text);

/* Reads the file that the scalar `name` at `path` names, and notes it as an input. */
mrac_node *mrac_model_file_read(mrac_scope *scope, const mrac_node *name, const char *path);

/* A parameter as such a file declares it: `name: value`, or `name: {value:, positive:, help:}`. */
typedef struct {
    const char *name;
    const mrac_node *value; /* NULL if the scenario must give it */
    const char *path;       /* of that value */
    bool positive;
    const char *help;
} mrac_default;

/* The list of mrac_default at `path` of scope->root. A table takes the place of its file's name. */
mrac_list mrac_defaults_read(mrac_scope *scope, const char *path);
