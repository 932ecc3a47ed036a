/* Looks up the choices, entries and keys that a scenario names. One that is unknown is refused,
 * with what was probably meant. */
#include "scenario/catalog.h"
#include "scenario/reader.h"

#include <ctype.h>

static bool same_choice(const char *typed, const char *name) {
    for (; *typed && *name; typed++, name++)
        if (tolower((unsigned char)*typed) != tolower((unsigned char)*name) &&
            !(*name == '_' && strchr("- ", *typed)))
            return false;
    return *typed == *name;
}

size_t mrac_choose(mrac_scope *scope, const char *name, const char *const *names, size_t count,
                   const char *what, const char *path) {
    for (size_t i = 0; i < count; i++)
        if (same_choice(name, names[i]))
            return i;
    const char *own = strcmp(what, "model") == 0 ? " (one of your own needs --plugin)" : "";
    if (strcmp(what, "activation") == 0)
        own = " (name one of your own first, as in activations: {snake: z + sin(z)^2}, or load it "
              "with --plugin)";
    mrac_refuse(scope, path, "unknown %s '%.100s'%s; %s", what, name, own,
                mrac_suggest(scope, name, names, count));
}

/* ---- The entries of a catalog ---- */

const void *mrac_entry_at(const void *list, size_t index) {
    const void *entry = NULL;
    if (list)
        memcpy(&entry, (const char *)list + index * sizeof entry, sizeof entry);
    return entry;
}

size_t mrac_entry_count(const void *list) {
    size_t count = 0;
    while (mrac_entry_at(list, count))
        count++;
    return count;
}

mrac_texts mrac_entry_names(mrac_scope *scope, const void *list) {
    mrac_texts names = {0};
    for (const char *const *entry; (entry = mrac_entry_at(list, names.count));)
        MRAC_APPEND(scope, names.items, names.count, *entry);
    return names;
}

static const void *find(mrac_scope *scope, const void *list, const char *name, const char *what,
                        const char *path) {
    mrac_texts names = mrac_entry_names(scope, list);
    return mrac_entry_at(list, mrac_choose(scope, name, names.items, names.count, what, path));
}

const mrac_activation_type *mrac_find_activation(mrac_scope *scope, const mrac_catalog *catalog,
                                                 const char *name, const char *path) {
    return find(scope, catalog->entries.activations, name, "activation", path);
}

const mrac_feature_type *mrac_find_features(mrac_scope *scope, const mrac_catalog *catalog,
                                            const char *name, const char *path) {
    return find(scope, catalog->entries.features, name, "feature block", path);
}

/* ---- Keys ---- */

static void add_names(mrac_scope *scope, const mrac_key *keys, mrac_texts *names) {
    for (; keys && keys->name; keys++)
        MRAC_APPEND(scope, names->items, names->count, keys->name);
}

/* A key that has lost its indentation, or its section in --set, belongs one level down. */
static const char *home_of(mrac_scope *scope, const mrac_node *map, const mrac_key *keys,
                           const char *name) {
    const char *homes = "";
    for (; keys && keys->name; keys++) {
        const mrac_node *section = mrac_node_entry(map, keys->name);
        bool found = keys->type == MRAC_KEY_OPEN && section && section->kind == MRAC_MAP &&
                     mrac_node_entry(section, name);
        for (const mrac_key *key = keys->children; key && key->name; key++)
            found |= keys->type == MRAC_KEY_SECTION && strcasecmp(key->name, name) == 0;
        if (found)
            homes = mrac_format(scope, "%s%s %s.%s", homes, *homes ? " or" : " (it belongs at",
                                keys->name, name);
    }
    return *homes ? mrac_format(scope, "%s)", homes) : "";
}

void mrac_check_keys(mrac_scope *scope, const mrac_node *map, const char *path,
                     const mrac_key *keys, const mrac_key *more_keys) {
    if (!map || map->kind == MRAC_EMPTY)
        return;
    mrac_texts known = {0};
    add_names(scope, keys, &known);
    add_names(scope, more_keys, &known);
    if (map->kind != MRAC_MAP)
        mrac_refuse(scope, path, "must be a map of keys; %s",
                    mrac_suggest(scope, "", known.items, known.count));
    MRAC_EACH (child, map) {
        bool unknown = !mrac_has_text_in_any_case(known, child->key);
        const char *where = mrac_path(scope, path, child->key);
        if (unknown && map->flow && child->kind == MRAC_EMPTY &&
            !isalpha((unsigned char)*child->key))
            mrac_refuse(scope, where,
                        "a comma cut the value before this in two; write decimals with a point, "
                        "and put quotes around an expression");
        if (unknown)
            mrac_refuse(scope, where, "unknown key%s; %s",
                        strchr(child->key, ':') ? " (a colon needs a space after it)"
                                                : home_of(scope, map, keys, child->key),
                        mrac_suggest(scope, child->key, known.items, known.count));
        if (mrac_node_entry(map, child->key) != child)
            mrac_refuse(scope, where, "repeated key, given again on line %u; keep one",
                        child->line);
    }
}
