/* Copies the tables that a scenario names into it, so that its stored form needs no other file. */
#include "scenario/table.h"

#include <strings.h>

static const char *const column_keys[] = {"column", "time_column"};

static void check_column_keys(mrac_scope *scope, const mrac_node *signal, const char *path) {
    for (size_t i = 0; i < MRAC_LENGTH(column_keys); i++) {
        const mrac_node *column = mrac_node_entry(signal, column_keys[i]);
        if (!column || column->kind == MRAC_EMPTY)
            continue;
        const char *key = mrac_path(scope, path, column_keys[i]);
        if (mrac_node_entry(signal, "points"))
            mrac_refuse(scope, key, "chooses a column of a file, so it cannot go with points");
        if (column->kind != MRAC_SCALAR)
            mrac_refuse(scope, key, "must be one column's name or number");
    }
}

static void inline_file(mrac_scope *scope, mrac_node *signal, mrac_node *file, const char *path) {
    const char *name = mrac_named_file(scope, file), *problem = NULL;
    size_t length;
    const char *text = mrac_read_file(scope, name, &length, &problem);
    if (!text)
        mrac_refuse(scope, path, "cannot read %s: %s", name, problem);
    mrac_note_file(scope, name);
    file->text = mrac_table_points(scope, text, length, name, path, signal);
    file->key = "points";
    file->quoted = false;
    for (size_t i = 0; i < MRAC_LENGTH(column_keys); i++)
        mrac_node_put(scope, signal, column_keys[i], NULL);
}

/* Whatever else is wrong is refused when the signal is read. */
static void inline_table(mrac_scope *scope, mrac_node *signal, const char *list, size_t index) {
    const mrac_node *type = mrac_node_entry(signal, "type");
    if (!type || type->kind != MRAC_SCALAR || strcasecmp(type->text, "table") != 0)
        return;
    const char *path = mrac_path_item(scope, list, index);
    const char *file_path = mrac_path(scope, path, "file");
    mrac_node *file = mrac_node_entry(signal, "file");
    bool has_file = file && file->kind == MRAC_SCALAR;
    if (has_file && mrac_node_entry(signal, "points"))
        mrac_refuse(scope, file_path, "give either file or points, not both");
    check_column_keys(scope, signal, path);
    if (has_file)
        inline_file(scope, signal, file, file_path);
}

void mrac_inline_tables(mrac_scope *scope, mrac_node *root) {
    static const char *const lists[] = {"command", "disturbance"};
    for (size_t i = 0; i < MRAC_LENGTH(lists); i++) {
        mrac_node *list = mrac_node_entry(root, lists[i]);
        size_t index = 0;
        if (list && list->kind == MRAC_SEQUENCE) {
            MRAC_EACH (signal, list)
                inline_table(scope, signal, lists[i], index++);
        } else {
            inline_table(scope, list, lists[i], 0);
        }
    }
}
