#include "analysis/definitions.h"

#include "scenario/maxima.h"

static const mrac_node *map_in(const mrac_node *root, const char *section) {
    static const mrac_node none = {MRAC_MAP};
    const mrac_node *map = mrac_node_entry(root, section);
    return map && map->kind == MRAC_MAP ? map : &none;
}

/* Names in these sections keep their letter case. */
const char *mrac_definition_text(const mrac_node *root, const char *section, const char *name) {
    MRAC_EACH (entry, map_in(root, section))
        if (entry->kind == MRAC_SCALAR && strcmp(entry->key, name) == 0)
            return entry->text;
    return NULL;
}

bool mrac_is_call_of(const mrac_syntax *tree, const char *name) {
    return tree && tree->kind == MRAC_SYNTAX_CALL && tree->first && strcmp(tree->name, name) == 0;
}

bool mrac_is_reduction(const mrac_syntax *tree) {
    return tree->kind == MRAC_SYNTAX_CALL && tree->first &&
           mrac_is_among(tree->name,
                         "peak highest lowest mean rms integral final variation settling");
}

static mrac_syntax *parse(mrac_scope *scope, const mrac_source *source) {
    mrac_scanner in = mrac_scan_start(scope, source, false);
    return mrac_parse_whole(&in);
}

/* A metric may also be typed as a matrix without brackets, which is no expression. */
const mrac_syntax *mrac_metric_definition(mrac_scope *scope, const mrac_node *root,
                                          const char *name) {
    mrac_source source = {mrac_definition_text(root, "metrics", name)};
    const mrac_syntax *tree = NULL;
    mrac_error error;
    return source.text && MRAC_TRY(scope, &error, tree = parse(scope, &source)) == MRAC_OK ? tree
                                                                                           : NULL;
}

/* `visits` counts down, so that metrics which use each other many times take little time. */
static bool has_settling(mrac_scope *scope, const mrac_node *root, const mrac_syntax *tree,
                         int *visits) {
    if (!tree)
        return false;
    if (tree->kind == MRAC_SYNTAX_NAME)
        return mrac_definition_text(root, "metrics", tree->name) && (*visits)-- > 0 &&
               has_settling(scope, root, mrac_metric_definition(scope, root, tree->name), visits);
    bool found = mrac_is_call_of(tree, "settling");
    for (const mrac_syntax *child = tree->first; child && !found; child = child->next)
        found = has_settling(scope, root, child, visits);
    return found;
}

bool mrac_is_settling_time(mrac_scope *scope, const mrac_node *root, const char *name) {
    return has_settling(scope, root, mrac_metric_definition(scope, root, name),
                        &(int){MRAC_MAX_PARAMETER_DEPTH});
}

/* ---- Conditions ---- */

static bool are_same(const mrac_syntax *a, const mrac_syntax *b) {
    bool named = a->kind == MRAC_SYNTAX_NAME || a->kind == MRAC_SYNTAX_CALL;
    bool same = a->kind == b->kind && a->kind != MRAC_SYNTAX_MATRIX &&
                (a->kind != MRAC_SYNTAX_NUMBER || a->number == b->number) &&
                (!named || strcmp(a->name, b->name) == 0);
    for (a = a->first, b = b->first; same && a && b; a = a->next, b = b->next)
        same = a->joint == b->joint && are_same(a, b);
    return same && !a && !b;
}

static void name_metric(mrac_syntax *tree, const char *name, const mrac_syntax *definition) {
    if (tree->kind == MRAC_SYNTAX_CALL && are_same(tree, definition)) {
        tree->kind = MRAC_SYNTAX_NAME;
        tree->name = name;
        tree->first = NULL;
        tree->count = 0;
    }
    for (mrac_syntax *child = tree->first; child; child = child->next)
        name_metric(child, name, definition);
}

const mrac_syntax *mrac_condition_parse(mrac_scope *scope, const mrac_source *source) {
    mrac_syntax *tree = parse(scope, source);
    MRAC_EACH (entry, map_in(scope->root, "metrics")) {
        const mrac_syntax *definition = mrac_metric_definition(scope, scope->root, entry->key);
        if (definition)
            name_metric(tree, entry->key, definition);
    }
    return tree;
}

/* ---- Units ---- */

static const char *unit_of_metric(mrac_scope *scope, const mrac_node *root, const char *name) {
    const char *given = mrac_definition_text(root, "units", "t"), *time = given ? given : "s";
    const mrac_syntax *call = mrac_metric_definition(scope, root, name);
    if (mrac_is_call_of(call, "settling"))
        return time;
    if (!call || !call->first || call->first->kind != MRAC_SYNTAX_NAME)
        return NULL;
    const char *unit = mrac_definition_text(root, "units", call->first->name);
    if (unit && mrac_is_call_of(call, "integral"))
        return mrac_format(scope, "%s %s", unit, time);
    return mrac_is_reduction(call) ? unit : NULL;
}

mrac_texts mrac_units_list(mrac_scope *scope, const mrac_node *root) {
    const mrac_node *units = map_in(root, "units"), *metrics = map_in(root, "metrics");
    const mrac_node *typed = mrac_node_entry(root, "units");
    if (typed && typed != units && typed->kind != MRAC_EMPTY)
        mrac_refuse(scope, "units", "must be a map of names to units, such as {alpha: rad}");
    mrac_texts list = {0, MRAC_NEW(scope, const char *, units->count + metrics->count)};
    MRAC_EACH (entry, units) {
        if (entry->kind != MRAC_SCALAR)
            mrac_refuse(scope, mrac_path(scope, "units", entry->key),
                        "must be a text, such as rad/s");
        list.items[list.count++] = mrac_format(scope, "%s=%s", entry->key, entry->text);
    }
    MRAC_EACH (entry, metrics) {
        bool open = entry->kind == MRAC_SCALAR && !mrac_definition_text(root, "units", entry->key);
        const char *unit = open ? unit_of_metric(scope, root, entry->key) : NULL;
        if (unit)
            list.items[list.count++] = mrac_format(scope, "%s=%s", entry->key, unit);
    }
    return list;
}

mrac_texts mrac_section_keys(mrac_scope *scope, const mrac_node *root, const char *section) {
    mrac_texts keys = {0};
    MRAC_EACH (entry, map_in(root, section))
        MRAC_APPEND(scope, keys.items, keys.count, entry->key);
    return keys;
}
