/* The public functions on scenarios, and the files that they read. */
#include "base/memo.h"
#include "scenario/maxima.h"
#include "scenario/tree.h"

const char *mrac_named_file(mrac_scope *scope, const mrac_node *name) {
    const char *origin = scope->root->text, *slash = strrchr(origin, '/');
    if (*name->text == '/' || !slash || name->line == 0)
        return name->text;
    return mrac_format(scope, "%.*s/%s", (int)(slash - origin), origin, name->text);
}

mrac_file_text mrac_read_named_file(mrac_scope *scope, const mrac_node *name, const char *path) {
    mrac_file_text file = {mrac_named_file(scope, name)};
    const char *problem = NULL;
    file.text = mrac_read_file(scope, file.name, &file.length, &problem);
    if (!file.text)
        mrac_refuse(scope, path, "cannot read %s: %s", file.name, problem);
    mrac_note_file(scope, file.name);
    return file;
}

const char *mrac_scenario_stem(mrac_scope *scope) {
    const char *name = basename(scope->root->text), *dot = strrchr(name, '.');
    return mrac_copy_text(scope, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

mrac_node *mrac_yaml_read_file(mrac_scope *scope, const char *text, size_t length,
                               const char *file) {
    mrac_node *root = mrac_yaml_read(scope, text, length, file);
    root->text = file;
    return root;
}

/* A NULL text is read from the file `origin`. */
static void parse(mrac_scenario *scenario, const char *text, size_t length, const char *origin,
                  const mrac_catalog *catalog) {
    mrac_scope *scope = &scenario->scope;
    const char *problem = NULL;
    origin = mrac_format(scope, "%s", origin);
    if (!text && !(text = mrac_read_file(scope, origin, &length, &problem)))
        mrac_fail(scope, MRAC_BAD_INPUT, "%s: cannot read the scenario: %s", origin, problem);
    mrac_memo_share(scope, NULL);
    scenario->catalog = catalog;
    scope->root = scenario->root = mrac_yaml_read_file(scope, text, length, origin);
    if (scenario->root->kind != MRAC_MAP)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "%s:1:1: a scenario is a map of keys such as plant, reference and simulation; "
                  "`mrac init` writes one",
                  origin);
}

mrac_scenario *mrac_scenario_parse(const char *text, size_t length, const char *origin,
                                   const mrac_catalog *catalog, mrac_error *error) {
    mrac_scenario *scenario = calloc(1, sizeof *scenario);
    return MRAC_CONSTRUCT(scenario, error, parse(scenario, text, length, origin, catalog));
}

mrac_scenario *mrac_scenario_load(const char *path, const mrac_catalog *catalog,
                                  mrac_error *error) {
    return mrac_scenario_parse(NULL, 0, path, catalog, error);
}

mrac_scenario *mrac_scenario_copy(const mrac_scenario *scenario, mrac_error *error) {
    mrac_scenario *copy = calloc(1, sizeof *copy);
    return MRAC_CONSTRUCT(copy, error, {
        mrac_memo_share(&copy->scope, &scenario->scope);
        copy->catalog = scenario->catalog;
        copy->scope.root = copy->root = mrac_node_copy(&copy->scope, scenario->root);
    });
}

mrac_scenario *mrac_inner_scenario(mrac_scope *scope, const mrac_scenario *scenario) {
    return mrac_own_object(scope, mrac_scenario_copy(scenario, scope->error));
}

void mrac_scenario_free(mrac_scenario *scenario) {
    mrac_object_free(scenario);
}

static void forget_lines(mrac_node *node) {
    node->line = 0;
    MRAC_EACH (child, node)
        forget_lines(child);
}

static void set(mrac_scope *scope, mrac_node *root, const char *key, const char *text) {
    size_t parts = 1;
    for (const char *c = key; *c; c++)
        parts += *c == '.';
    if (!*key || *key == '.' || strstr(key, "..") || key[strlen(key) - 1] == '.' ||
        parts > MRAC_MAX_DEPTH)
        mrac_fail(scope, MRAC_BAD_INPUT, "'%.200s' is not a dotted key such as adaptation.gain",
                  key);
    const char *origin = mrac_format(scope, "the value given for %.200s", key);
    mrac_node *value = mrac_yaml_read(scope, text, strlen(text), origin);
    if (value->kind == MRAC_EMPTY && (!value->text || !*value->text))
        mrac_fail(scope, MRAC_BAD_INPUT, "%s is empty; write null to remove the key", origin);
    forget_lines(value);
    mrac_node_put(scope, root, key, value->kind == MRAC_EMPTY ? NULL : value);
}

mrac_code mrac_scenario_set(mrac_scenario *scenario, const char *key, const char *value,
                            mrac_error *error) {
    return MRAC_TRY(&scenario->scope, error, set(&scenario->scope, scenario->root, key, value));
}

void mrac_set(mrac_scope *scope, mrac_scenario *scenario, const char *key, const char *value) {
    if (mrac_scenario_set(scenario, key, value, scope->error) != MRAC_OK)
        mrac_rethrow(scope);
}

const char *mrac_scenario_get(const mrac_scenario *scenario, const char *key) {
    const mrac_node *node = mrac_node_find(scenario->root, key);
    if (!node)
        return NULL;
    return node->kind == MRAC_SCALAR ? node->text : "";
}
