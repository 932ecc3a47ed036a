/* A scenario as a tree of text, and refusals that point into it. */
#pragma once

#include "scenario/files.h"
#include <mrac/mrac.h>

typedef enum { MRAC_EMPTY, MRAC_SCALAR, MRAC_SEQUENCE, MRAC_MAP } mrac_node_kind;

typedef struct mrac_node {
    mrac_node_kind kind;
    bool quoted;           /* a scalar in quotes */
    bool flow;             /* a sequence or map in brackets */
    bool added;            /* a key that an edit created */
    bool literal;          /* a scalar below a |, which keeps its lines */
    bool folded;           /* a scalar whose lines YAML has joined */
    unsigned text_line;    /* of the first line of a literal scalar */
    unsigned line, column; /* from 1, of its key if it has one; line 0 for an edit */
    const char *key;       /* in a map */
    const char *text;      /* a scalar's; the root keeps the name of its file here */
    size_t count;          /* of children */
    struct mrac_node *first, *next;
} mrac_node;

#define MRAC_EACH(child, node) for (mrac_node *child = (node)->first; child; child = child->next)

/* Runs a statement whose paths and refusals point into another tree than scope->root. */
#define MRAC_IN_TREE(scope, tree, ...)                                                             \
    do {                                                                                           \
        const mrac_node *outer_root = (scope)->root;                                               \
        (scope)->root = (tree);                                                                    \
        __VA_ARGS__;                                                                               \
        (scope)->root = outer_root;                                                                \
    } while (0)

struct mrac_scenario {
    mrac_scope scope;
    const mrac_catalog *catalog;
    mrac_node *root;
};

/* mrac_scenario_copy and mrac_scenario_set, failing through `scope`, which owns the copy. */
mrac_scenario *mrac_inner_scenario(mrac_scope *scope, const mrac_scenario *scenario);
void mrac_set(mrac_scope *scope, mrac_scenario *scenario, const char *key, const char *value);

/* Parses one YAML document. */
mrac_node *mrac_yaml_read(mrac_scope *scope, const char *text, size_t length, const char *origin);

/* The same for a whole file, whose name the root keeps. */
mrac_node *mrac_yaml_read_file(mrac_scope *scope, const char *text, size_t length,
                               const char *file);

const char *mrac_yaml_write(mrac_scope *scope, const mrac_node *root);

/* A copy that shares nothing with the original. */
mrac_node *mrac_node_copy(mrac_scope *scope, const mrac_node *node);

/* The entry of a map, in any letter case; NULL if there is none or `map` is NULL. */
mrac_node *mrac_node_entry(const mrac_node *map, const char *key);

/* The text of such an entry; NULL unless it is a scalar. */
const char *mrac_node_text(const mrac_node *map, const char *key);

/* The item of a list that follows `item`, or the first if that is NULL. One value stands for a list
 * of one, and NULL for an empty list. */
mrac_node *mrac_node_next(const mrac_node *list, const mrac_node *item);

/* The node at a dotted path, or NULL. */
mrac_node *mrac_node_find(const mrac_node *root, const char *path);

/* The same in scope->root, where a key without a value counts as absent. */
mrac_node *mrac_given(const mrac_scope *scope, const char *path);

/* The map at a path of scope->root, which is an empty one if none is given. Anything else is
 * refused with "must be a map" and `of_what`. */
const mrac_node *mrac_given_map(mrac_scope *scope, const char *path, const char *of_what);

/* Puts `value` at a dotted path, making maps on the way. A NULL value removes the key. */
void mrac_node_put(mrac_scope *scope, mrac_node *root, const char *path, mrac_node *value);

/* Gives a node the contents of another. It keeps its key and its place in the file. */
void mrac_node_replace(mrac_node *node, const mrac_node *value);

mrac_node *mrac_scalar_new(mrac_scope *scope, const char *text);

/* "parent.key", or "key" below the root, whose path is empty. */
const char *mrac_path(mrac_scope *scope, const char *parent, const char *key);
const char *mrac_path_item(mrac_scope *scope, const char *parent, size_t index);

/* Fails with "file:line:column: path: message", located at the deepest part of `path` that exists
 * in scope->root. */
_Noreturn void mrac_refuse(mrac_scope *scope, const char *path, const char *format, ...)
    MRAC_PRINTF(3, 4);

/* The same in any tree whose root has the name of its file. `line` counts the lines of the text at
 * `path` from 1, or is 0 for all of it. */
_Noreturn void mrac_refuse_in(mrac_scope *scope, const mrac_node *root, const char *path,
                              unsigned line, const char *message);

/* The path of the file that a scalar names. It is relative to the scenario's own file, or, if an
 * edit gave it, to the current folder. */
const char *mrac_named_file(mrac_scope *scope, const mrac_node *name);

typedef struct {
    const char *name, *text; /* the text has a NUL after it */
    size_t length;
} mrac_file_text;

/* Reads the whole file that the scalar `name` at `path` names, and notes it as an input. */
mrac_file_text mrac_read_named_file(mrac_scope *scope, const mrac_node *name, const char *path);

/* The name of the scenario's file, without its folder or extension. */
const char *mrac_scenario_stem(mrac_scope *scope);
