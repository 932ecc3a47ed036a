/* Copies the tables that a scenario names into it, so that its stored form needs no other file. */
#include "scenario/table.h"

#include "scenario/arrays/arrays.h"
#include "scenario/maxima.h"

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

static mrac_file_text read_table(mrac_scope *scope, const mrac_node *file, const char *path) {
    mrac_file_text read = mrac_read_named_file(scope, file, path);
    if ((scope->table_bytes += read.length) > MRAC_MAX_TABLE_BYTES)
        mrac_refuse(scope, path, "the scenario's tables pass the limit of %d MB for all together",
                    MRAC_MAX_TABLE_BYTES >> 20);
    return read;
}

/* Whatever else is wrong is refused when the signal is read. */
static void inline_table(mrac_scope *scope, mrac_node *signal, const char *path) {
    const char *file_path = mrac_path(scope, path, "file");
    mrac_node *file = mrac_node_entry(signal, "file");
    bool has_file = file && file->kind == MRAC_SCALAR;
    if (has_file && mrac_node_entry(signal, "points"))
        mrac_refuse(scope, file_path, "give either file or points, not both");
    check_column_keys(scope, signal, path);
    if (!has_file)
        return;
    mrac_file_text read = read_table(scope, file, file_path);
    file->text = mrac_table_points(scope, read.text, read.length, read.name, file_path, signal);
    file->key = "points";
    file->quoted = false;
    for (size_t i = 0; i < MRAC_LENGTH(column_keys); i++)
        mrac_node_put(scope, signal, column_keys[i], NULL);
}

static void inline_signals(mrac_scope *scope, const mrac_node *root, const char *key) {
    const mrac_node *list = mrac_node_entry(root, key);
    size_t index = 0;
    for (mrac_node *signal = NULL; (signal = mrac_node_next(list, signal)); index++) {
        const char *type = mrac_node_text(signal, "type");
        if (type && strcasecmp(type, "table") == 0)
            inline_table(scope, signal, mrac_path_item(scope, key, index));
    }
}

static void inline_parameters(mrac_scope *scope, const mrac_node *map, const char *path) {
    if (!map || map->kind != MRAC_MAP)
        return;
    MRAC_EACH (node, map) {
        const char *own = mrac_path(scope, path, node->key), *file = mrac_node_text(node, "file");
        inline_parameters(scope, mrac_node_entry(node, "struct"), own);
        if (file && mrac_is_array_file(file)) {
            mrac_inline_array(scope, node, own);
        } else if (file && node->count == 1) {
            own = mrac_path(scope, own, "file");
            mrac_file_text read = read_table(scope, node->first, own);
            const char *matrix = mrac_table_matrix(scope, read.text, read.length, read.name, own);
            mrac_node_replace(node, mrac_scalar_new(scope, matrix));
        }
    }
}

void mrac_inline_parameters(mrac_scope *scope, mrac_node *root, const char *path) {
    inline_parameters(scope, mrac_node_find(root, path), path);
}

void mrac_inline_tables(mrac_scope *scope, mrac_node *root) {
    mrac_inline_parameters(scope, root, "parameters");
    mrac_inline_parameters(scope, root, "plant.parameters");
    mrac_inline_parameters(scope, root, "adaptation.parameters");
    inline_signals(scope, root, "command");
    inline_signals(scope, root, "disturbance");
}
