#include "scenario/reader.h"

#include "scenario/catalog.h"
#include "scenario/expression.h"
#include "scenario/maxima.h"

#include <errno.h>

/* One key with the value that was typed for it. */
typedef struct {
    mrac_scope *scope;
    mrac_symbols *symbols;
    const mrac_key *key;
    const mrac_node *node;
    const char *path;
} field;

static const char *scalar(mrac_scope *scope, const mrac_node *node, const char *path) {
    static const char *const kinds[] = {
        [MRAC_EMPTY] = "nothing", [MRAC_SEQUENCE] = "a list", [MRAC_MAP] = "a map"};
    if (node->kind != MRAC_SCALAR)
        mrac_refuse(scope, path, "must be a single value, not %s", kinds[node->kind]);
    return node->text;
}

/* A list of one stands for its item. */
static const mrac_node *unwrapped(const mrac_node *node) {
    return node->kind == MRAC_SEQUENCE && node->count == 1 ? node->first : node;
}

double mrac_read_number(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *node,
                        const char *path) {
    return mrac_constant(scope, symbols, scalar(scope, unwrapped(node), path), path);
}

static double in_range(const field *in, double value) {
    if (in->key->sign == MRAC_POSITIVE && value <= 0)
        mrac_refuse(in->scope, in->path, "must be positive, not %g", value);
    if (in->key->sign == MRAC_NON_NEGATIVE && value < 0)
        mrac_refuse(in->scope, in->path, "must not be negative, but is %g", value);
    if (in->key->most > 0 && value > in->key->most)
        mrac_refuse(in->scope, in->path, "must be at most %.15g, not %.15g", in->key->most, value);
    return value;
}

static double read_number(const field *in) {
    return in_range(in, mrac_read_number(in->scope, in->symbols, in->node, in->path));
}

static size_t read_count(const field *in) {
    double value = read_number(in);
    if (value < 0 || value > 0x1p53 || value != floor(value))
        mrac_refuse(in->scope, in->path, "must be a whole number from 0 to 2^53, not %g", value);
    return (size_t)value;
}

/* Digits are read exactly, since a double holds only 53 of the 64 bits. */
static uint64_t read_seed(const field *in) {
    const char *text = scalar(in->scope, in->node, in->path);
    if (!*text || text[strspn(text, "0123456789")])
        return read_count(in);
    errno = 0;
    uint64_t seed = strtoull(text, NULL, 10);
    if (errno)
        mrac_refuse(in->scope, in->path, "must be below 2^64");
    return seed;
}

static int read_choice(const field *in, const char *const *names) {
    return (int)mrac_choose(in->scope, scalar(in->scope, in->node, in->path), names,
                            mrac_entry_count(names), "value", in->path);
}

static mrac_matrix read_matrix(const field *in) {
    mrac_matrix matrix = mrac_constant_matrix(in->scope, in->symbols, in->node, in->path);
    size_t count = matrix.rows * matrix.columns;
    if (count == 0)
        mrac_refuse(in->scope, in->path, "has no entries; give some, or leave the key out");
    for (size_t i = 0; i < count; i++)
        in_range(in, matrix.values[i]);
    return matrix;
}

static void allow_another(const field *in, size_t count) {
    if (count == MRAC_MAX_LIST_ITEMS)
        mrac_refuse(in->scope, in->path, "has more than %d items", MRAC_MAX_LIST_ITEMS);
}

/* An item of a list that is in quotes is one name. */
static mrac_texts add_names(const field *in, const mrac_node *node, mrac_texts names) {
    if (node->kind != MRAC_SCALAR && node->kind != MRAC_SEQUENCE)
        mrac_refuse(in->scope, in->path, "must be a list of names, such as [angle, rate]");
    MRAC_EACH (child, node)
        names = add_names(in, child, names);
    const char *separators = node->quoted && node != in->node ? "" : " \t\r\n,;[]";
    char *rest = node->kind == MRAC_SCALAR ? mrac_format(in->scope, "%s", node->text) : NULL;
    for (const char *name; rest && (name = strtok_r(rest, separators, &rest));) {
        allow_another(in, names.count);
        MRAC_APPEND(in->scope, names.items, names.count, name);
    }
    return names;
}

static mrac_texts read_expressions(const field *in) {
    mrac_texts texts = {0};
    for (const mrac_node *item = NULL; (item = mrac_node_next(in->node, item));) {
        allow_another(in, texts.count);
        if (unwrapped(item)->kind != MRAC_SCALAR)
            mrac_refuse(
                in->scope, in->path,
                "must be a list of expressions; put quotes around one that has ? or : in it");
        MRAC_APPEND(in->scope, texts.items, texts.count, unwrapped(item)->text);
    }
    return texts;
}

static mrac_list read_list(const field *in) {
    mrac_list list = {0};
    for (const mrac_node *item = NULL; (item = mrac_node_next(in->node, item)); list.count++) {
        allow_another(in, list.count);
        list.items = mrac_grow(in->scope, list.items, list.count, in->key->size);
        mrac_read_map(in->scope, in->symbols, item, mrac_path_item(in->scope, in->path, list.count),
                      in->key->children, (char *)list.items + list.count * in->key->size);
    }
    return list;
}

/* Without a node, the field gets the value that marks it as absent. */
static void store(const field *in, void *out) {
    static const char *const flags[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    bool given = in->node != NULL;
    switch (in->key->type) {
    case MRAC_KEY_NUMBER:
        *(double *)out = given ? read_number(in) : NAN;
        break;
    case MRAC_KEY_COUNT:
        *(size_t *)out = given ? read_count(in) : 0;
        break;
    case MRAC_KEY_SEED:
        *(uint64_t *)out = given ? read_seed(in) : 0;
        break;
    case MRAC_KEY_FLAG:
        *(bool *)out = given && read_choice(in, flags) % 2;
        break;
    case MRAC_KEY_TEXT:
        *(const char **)out = given ? scalar(in->scope, in->node, in->path) : NULL;
        break;
    case MRAC_KEY_CHOICE:
        *(int *)out = given ? read_choice(in, in->key->choices) : -1;
        break;
    case MRAC_KEY_MATRIX:
        *(mrac_matrix *)out = given ? read_matrix(in) : (mrac_matrix){0};
        break;
    case MRAC_KEY_NAMES:
        *(mrac_texts *)out = given ? add_names(in, in->node, (mrac_texts){0}) : (mrac_texts){0};
        break;
    case MRAC_KEY_EXPRESSIONS:
        *(mrac_texts *)out = read_expressions(in);
        break;
    case MRAC_KEY_SECTION:
        mrac_read_map(in->scope, in->symbols, in->node, in->path, in->key->children, out);
        break;
    case MRAC_KEY_LIST:
        *(mrac_list *)out = read_list(in);
        break;
    case MRAC_KEY_OPEN:
        break;
    }
}

/* Whether a key belongs to the variant that the map's `type` names. */
static bool applies(mrac_scope *scope, const mrac_key *key, const mrac_node *map) {
    const char *type = mrac_node_text(map, "type");
    return !key->variants || (type && strcasestr(mrac_format(scope, " %s ", key->variants),
                                                 mrac_format(scope, " %s ", type)));
}

static void read_field(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *map,
                       const char *path, const mrac_key *key, void *out) {
    field in = {scope, symbols, key, mrac_node_entry(map, key->name),
                mrac_path(scope, path, key->name)};
    if (in.node && in.node->kind == MRAC_EMPTY) {
        if (key->type < MRAC_KEY_SECTION && !(in.node->text && *in.node->text))
            mrac_refuse(scope, in.path, "has no value; give one, or leave the key out");
        in.node = NULL;
    }
    if (in.node && !applies(scope, key, map))
        mrac_refuse(scope, in.path, "does not apply to this type, only to: %s", key->variants);
    if (!in.node && map && key->required && applies(scope, key, map))
        mrac_refuse(scope, in.path, "is missing. %s", key->help);
    mrac_node fallback = {.kind = MRAC_SCALAR, .text = key->fallback};
    if (!in.node && key->fallback)
        in.node = &fallback;
    store(&in, (char *)out + key->offset);
}

void mrac_read_values(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *map,
                      const char *path, const mrac_key *keys, void *out) {
    for (const mrac_key *key = keys; key && key->name; key++)
        read_field(scope, symbols, map, path, key, out);
}

void mrac_read_key(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *map, const char *path,
                   const mrac_key *keys, const char *name, void *out) {
    while (strcmp(keys->name, name) != 0)
        keys++;
    read_field(scope, symbols, map, path, keys, out);
}

void mrac_read_map(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *map, const char *path,
                   const mrac_key *keys, void *out) {
    mrac_check_keys(scope, map, path, keys, NULL);
    mrac_read_values(scope, symbols, map, path, keys, out);
}
