#include "scenario/node_value.h"

#include "equations/indexing.h"
#include "equations/layout.h"

#define SPACES " \t\r\n"

static void refuse_source(mrac_scope *scope, const mrac_source *source, unsigned line,
                          const char *message) {
    mrac_refuse_in(scope, source->context, source->path, line, message);
}

mrac_source mrac_source_at(const mrac_node *root, const char *path, const char *text) {
    return (mrac_source){text, path, root, refuse_source};
}

static bool is_rows(const char *text) {
    return (*text == '[' && text[strlen(text) - 1] == ']') || strpbrk(text, ";\n");
}

/* Writes a list in MATLAB's form. Returns false if it holds anything but rows and scalars. An item
 * in quotes is one entry, unless it is a row or several. */
static bool write_list(FILE *out, const mrac_node *list, bool is_row) {
    MRAC_EACH (item, list) {
        bool nested = item->kind != MRAC_SCALAR;
        if (nested && (is_row || !write_list(out, item, true)))
            return false;
        if (!nested)
            fprintf(out, item->quoted && !is_rows(item->text) ? "(%s)" : "%s", item->text);
        if (item->next)
            fputs(!is_row && (nested || !list->flow) ? "; " : ", ", out);
    }
    return list->kind == MRAC_SEQUENCE;
}

mrac_source mrac_matrix_source(mrac_scope *scope, const mrac_node *root, const mrac_node *node,
                               const char *path) {
    if (node->kind == MRAC_SCALAR)
        return mrac_source_at(root, path, node->text);
    mrac_text_stream *out = mrac_text_open(scope);
    fputc('[', out->file);
    if (!write_list(out->file, node, false))
        mrac_refuse_in(scope, root, path, 0,
                       "must be a number, a list or a matrix, such as [[0, 1], [-4, -2.8]] or "
                       "[0 1; -4 -2.8]");
    fputc(']', out->file);
    return mrac_source_at(root, path, mrac_text_close(out));
}

/* Whether a text is rows of plain numbers, or too long for anything but a matrix. */
static bool is_table(const char *text) {
    text += strspn(text, SPACES);
    const char *factor_end = mrac_after_common_factor(text + (*text == '['));
    if (factor_end && factor_end[strspn(factor_end, " \t\r")] == '\n')
        return true;
    if (*text == '[')
        return strlen(text) > MRAC_EQ_MAX_EXPRESSION_BYTES;
    const char *row_end = text + strcspn(text, ";\n");
    return !text[strspn(text, "0123456789.eE+-,;" SPACES)] && row_end[strspn(row_end, SPACES)];
}

mrac_value mrac_node_value(mrac_graph *graph, const mrac_node *root, const mrac_node *node,
                           const char *path, const mrac_names *names) {
    mrac_source source = mrac_matrix_source(graph->scope, root, node, path);
    if (node->kind == MRAC_SCALAR && !is_table(source.text))
        return mrac_eq_read(graph, source, names);
    mrac_value value = mrac_eq_read_matrix(graph, source, names);
    bool flat = node->count > 1 && value->rows == 1 && !strchr(source.text, ';');
    return flat ? mrac_eq_as_logical(graph, mrac_eq_transpose(graph, value),
                                     mrac_eq_is_logical(value))
                : value;
}

void mrac_check_constant(mrac_scope *scope, mrac_source source, mrac_value value) {
    mrac_text_place place = {&source};
    if (!value->numbers)
        mrac_eq_refuse_at(scope, place, "\"%.200s\" is not a constant", source.text);
    if (value->may_fail && mrac_eq_is_scalar(value))
        mrac_eq_refuse_at(scope, place, "\"%.200s\" is not a finite number", source.text);
    for (size_t i = 0; value->may_fail && i < mrac_eq_size(value); i++)
        if (!isfinite(value->numbers[i]))
            mrac_eq_refuse_at(scope, place,
                              "the entry in row %zu, column %zu is not a finite number",
                              i % value->rows + 1, i / value->rows + 1);
}

mrac_value mrac_apply_unreadable_notes(mrac_graph *graph, const mrac_node *node, mrac_value value) {
    const char *note = node->kind == MRAC_SCALAR ? strstr(node->text, MRAC_UNREADABLE) : NULL;
    if (!note || !value->numbers || value->columns < 2)
        return value;
    const char **problems = MRAC_NEW(graph->scope, const char *, value->columns);
    for (char *rest; note; note = strstr(rest + strcspn(rest, "\n"), MRAC_UNREADABLE)) {
        size_t column = strtoul(note + strlen(MRAC_UNREADABLE), &rest, 10);
        if (column >= 1 && column <= value->columns)
            problems[column - 1] = mrac_copy_text(graph->scope, rest, strcspn(rest, "\n"));
    }
    return mrac_eq_with_unreadable(graph, value, problems);
}
