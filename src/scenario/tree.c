#include "scenario/tree.h"

static const char *copy_optional(mrac_scope *scope, const char *text) {
    return text ? mrac_copy_text(scope, text, strlen(text)) : NULL;
}

mrac_node *mrac_node_copy(mrac_scope *scope, const mrac_node *node) {
    mrac_node *copy = mrac_keep(scope, node, sizeof *node);
    copy->key = copy_optional(scope, node->key);
    copy->text = copy_optional(scope, node->text);
    copy->next = NULL;
    mrac_node **link = &copy->first;
    MRAC_EACH (child, node) {
        *link = mrac_node_copy(scope, child);
        link = &(*link)->next;
    }
    return copy;
}

mrac_node *mrac_scalar_new(mrac_scope *scope, const char *text) {
    return MRAC_KEEP(scope, mrac_node, MRAC_SCALAR, .text = text);
}

/* Keys match in any letter case, but the user's own names `k` and `K` are two. */
static bool holds_own_names(const mrac_node *map) {
    static const char *keys[] = {"parameters", "struct",       "outputs",
                                 "metrics",    "requirements", "units",
                                 "networks",   "activations",  "contenders"};
    return map->key && mrac_has_text_in_any_case((mrac_texts){MRAC_LENGTH(keys), keys}, map->key);
}

static mrac_node *entry(const mrac_node *map, const char *key, size_t length, bool exact) {
    if (!map || map->kind != MRAC_MAP)
        return NULL;
    MRAC_EACH (child, map)
        if ((exact ? strncmp : strncasecmp)(child->key, key, length) == 0 && !child->key[length])
            return child;
    return NULL;
}

mrac_node *mrac_node_entry(const mrac_node *map, const char *key) {
    return entry(map, key, strlen(key), false);
}

const char *mrac_node_text(const mrac_node *map, const char *key) {
    const mrac_node *node = mrac_node_entry(map, key);
    return node && node->kind == MRAC_SCALAR ? node->text : NULL;
}

mrac_node *mrac_node_next(const mrac_node *list, const mrac_node *item) {
    if (list && list->kind == MRAC_SEQUENCE)
        return item ? item->next : list->first;
    return item ? NULL : (mrac_node *)list;
}

/* The map in which the first part of `path` is a key. A list of one stands for its item, and a path
 * may leave out the key `struct`, so that a field is at parameters.P.mass. */
static mrac_node *map_for(const mrac_node *node, const char *path) {
    if (node->kind == MRAC_SEQUENCE && node->count == 1)
        node = node->first;
    mrac_node *fields = mrac_node_entry(node, "struct");
    const char *rest = mrac_after("struct", path);
    return fields && !(rest && strchr(".", *rest)) ? fields : (mrac_node *)node;
}

static bool is_index(const char *part) {
    return strcspn(part, ".") > 0 && strspn(part, "0123456789") == strcspn(part, ".");
}

/* Follows the first part of `path`. */
static mrac_node *step(const mrac_node *root, const mrac_node *node, const char *path) {
    if (!is_index(path)) {
        node = map_for(node, path);
        return entry(node, path, strcspn(path, "."), node != root && holds_own_names(node));
    }
    mrac_node *item = node == root || node->kind == MRAC_EMPTY ? NULL : mrac_node_next(node, NULL);
    for (size_t index = strtoul(path, NULL, 10); item && index > 0; index--)
        item = mrac_node_next(node, item);
    return item;
}

static const char *after_first_part(const char *path) {
    path += strcspn(path, ".");
    return *path ? path + 1 : path;
}

/* The deepest node on the way; *path becomes the part that was not found. */
static mrac_node *descend(const mrac_node *root, const char **path, mrac_node **parent) {
    mrac_node *node = (mrac_node *)root;
    for (mrac_node *child; **path && (child = step(root, node, *path)); node = child) {
        if (parent && child != node)
            *parent = child->key ? map_for(node, *path) : node;
        *path = after_first_part(*path);
    }
    return node;
}

mrac_node *mrac_node_find(const mrac_node *root, const char *path) {
    mrac_node *node = descend(root, &path, NULL);
    return *path ? NULL : node;
}

static mrac_node **link_to(mrac_node *parent, const mrac_node *child) {
    mrac_node **link = &parent->first;
    while (*link != child)
        link = &(*link)->next;
    return link;
}

/* Adds the child that the first part of `rest` names. */
static mrac_node *add_child(mrac_scope *scope, mrac_node *node, const char *path,
                            const char *rest) {
    bool index = is_index(rest);
    if (!index)
        node = map_for(node, rest);
    if (node->kind == MRAC_EMPTY)
        node->kind = index ? MRAC_SEQUENCE : MRAC_MAP;
    if (node->kind == MRAC_SEQUENCE && (!index || strtoul(rest, NULL, 10) != node->count))
        mrac_refuse(scope, path, "this is a list of %zu, whose items are numbered from 0",
                    node->count);
    if (node->kind == MRAC_SCALAR || (node->kind == MRAC_MAP && (index || *rest == '.')))
        mrac_refuse(scope, path, "there is no place for '%s' here", rest);
    const char *key = index ? NULL : mrac_copy_text(scope, rest, strcspn(rest, "."));
    node->count++;
    return *link_to(node, NULL) = MRAC_KEEP(scope, mrac_node, .added = true, .key = key);
}

mrac_node *mrac_given(const mrac_scope *scope, const char *path) {
    mrac_node *node = mrac_node_find(scope->root, path);
    return node && node->kind != MRAC_EMPTY ? node : NULL;
}

const mrac_node *mrac_given_map(mrac_scope *scope, const char *path, const char *of_what) {
    static const mrac_node empty = {MRAC_MAP};
    const mrac_node *map = mrac_given(scope, path);
    if (map && map->kind != MRAC_MAP)
        mrac_refuse(scope, path, "must be a map %s", of_what);
    return map ? map : &empty;
}

void mrac_node_put(mrac_scope *scope, mrac_node *root, const char *path, mrac_node *value) {
    const char *rest = path;
    mrac_node *parent = NULL;
    mrac_node *node = descend(root, &rest, &parent);
    if (!value) {
        if (!*rest && parent) {
            *link_to(parent, node) = node->next;
            parent->count--;
        }
        return;
    }
    for (; *rest; rest = after_first_part(rest))
        node = add_child(scope, node, path, rest);
    value->key = node->key;
    value->next = node->next;
    value->added = node->added;
    *node = *value;
}

void mrac_node_replace(mrac_node *node, const mrac_node *value) {
    *node =
        (mrac_node){value->kind, .added = node->added, .line = node->line, node->column, node->key,
                    value->text, value->count,         value->first,       node->next};
}

const char *mrac_path(mrac_scope *scope, const char *parent, const char *key) {
    return *parent ? mrac_format(scope, "%s.%s", parent, key) : key;
}

const char *mrac_path_item(mrac_scope *scope, const char *parent, size_t index) {
    return mrac_format(scope, "%s.%zu", parent, index);
}

void mrac_refuse_in(mrac_scope *scope, const mrac_node *root, const char *path, unsigned line,
                    const char *message) {
    const char *rest = path;
    const mrac_node *node = descend(root, &rest, NULL);
    bool in_file = line && node->line && node->literal && !*rest;
    if (line && node->folded)
        message =
            mrac_format(scope, "%s (YAML has joined these lines; put a | after the key)", message);
    else if (line && !in_file)
        message = mrac_format(scope, "line %u: %s", line, message);
    if (node->line == 0)
        mrac_fail(scope, MRAC_BAD_INPUT, "%s (override): %.200s: %s", root->text, path, message);
    mrac_fail(scope, MRAC_BAD_INPUT, "%s:%u:%u: %.200s: %s", root->text,
              in_file ? node->text_line + line - 1 : node->line, node->column, path, message);
}

void mrac_refuse(mrac_scope *scope, const char *path, const char *format, ...) {
    mrac_refuse_in(scope, scope->root, path, 0, MRAC_FORMATTED(scope, format));
}
