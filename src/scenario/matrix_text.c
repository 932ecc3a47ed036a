#include "scenario/matrix_text.h"

#include "scenario/expression.h"
#include "scenario/maxima.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

static bool is_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

/* Whether the gap from `gap` to `next` separates two entries. */
static bool separates(const char *start, const char *gap, const char *next) {
    if (!is_word(gap[-1]) && gap[-1] != ')')
        return false;
    if (*next == '+' || *next == '-')
        return !isspace((unsigned char)next[1]);
    if (*next != '(')
        return is_word(*next);
    while (gap > start && is_word(gap[-1]))
        gap--;
    return !mrac_name_is_function(gap);
}

static const char *entry_end(const char *start) {
    int depth = 0;
    const char *c = start;
    while (*c && (depth > 0 || !strchr(",;[]", *c))) {
        depth += (*c == '(') - (*c == ')');
        size_t gap = strspn(c, SPACE);
        if (gap && depth <= 0 && (strchr(",;[]", c[gap]) || separates(start, c, c + gap)))
            break;
        c += gap ? gap : 1;
    }
    return c;
}

typedef struct {
    mrac_scope *scope;
    const char *path;
    mrac_cells cells; /* `entries` is NULL while they are only counted */
    size_t count, in_row;
} splitter;

static void end_row(splitter *in) {
    if (in->in_row == 0)
        return;
    if (in->cells.rows++ == 0)
        in->cells.columns = in->in_row;
    if (in->in_row != in->cells.columns)
        mrac_refuse(in->scope, in->path,
                    "row %zu has %zu entries, but row 1 has %zu (a comma or a space separates "
                    "entries, and decimals take a point)",
                    in->cells.rows, in->in_row, in->cells.columns);
    in->in_row = 0;
}

static void add_entry(splitter *in, const char *start, const char *end) {
    if (in->cells.entries)
        in->cells.entries[in->count] = mrac_copy_text(in->scope, start, (size_t)(end - start));
    in->in_row++;
    if (++in->count > MRAC_MAX_MATRIX_ENTRIES)
        mrac_refuse(in->scope, in->path, "has more than %d entries", MRAC_MAX_MATRIX_ENTRIES);
}

/* A line break ends a row only where nothing else does, since programs fold long lines. */
static void split(splitter *in, const char *text) {
    bool by_line = !strchr(text, ';'), after_comma = false;
    int brackets = 0;
    for (const char *c = text; *c;) {
        if (!strchr(SPACE ",;[]", *c)) {
            const char *end = entry_end(c);
            add_entry(in, c, end);
            after_comma = false;
            c = end;
            continue;
        }
        if (*c == ',' && after_comma)
            mrac_refuse(in->scope, in->path, "has two commas with no entry between them");
        if (*c == ';' || *c == ']' || (*c == '\n' && by_line && !after_comma))
            end_row(in);
        after_comma = *c == ',' || (after_comma && isspace((unsigned char)*c));
        brackets += (*c == '[') - (*c == ']');
        c++;
    }
    end_row(in);
    if (brackets != 0)
        mrac_refuse(in->scope, in->path, "its square brackets do not pair up");
}

mrac_cells mrac_split_matrix(mrac_scope *scope, const char *text, const char *path) {
    const char *foreign = mrac_foreign_character(scope, text);
    if (foreign)
        mrac_refuse(scope, path, "%s", foreign);
    splitter counted = {scope, path}, in = {scope, path};
    split(&counted, text);
    in.cells.entries = mrac_allocate_small(scope, counted.count * sizeof(char *));
    split(&in, text);
    return in.cells;
}

/* Writes a node in MATLAB's form. Returns false if it holds anything but lists and scalars. */
static bool write_node(FILE *out, const mrac_node *node, int depth) {
    if (node->kind == MRAC_SCALAR) {
        bool whole = node->quoted && depth > 0 && !strpbrk(node->text, ";[\n");
        return fprintf(out, whole ? "(%s)" : "%s", node->text) >= 0;
    }
    bool good = node->kind == MRAC_SEQUENCE && depth < 2;
    MRAC_EACH (child, node) {
        bool rows = depth == 0 && (!node->flow || child->kind == MRAC_SEQUENCE);
        good = good && write_node(out, child, depth + 1) && fputc(rows ? ';' : ',', out) != EOF;
    }
    return good;
}

mrac_cells mrac_node_cells(mrac_scope *scope, const mrac_node *node, const char *path) {
    if (node->kind == MRAC_SCALAR)
        return mrac_split_matrix(scope, node->text, path);
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    bool good = out && write_node(out, node, 0);
    if (out)
        fclose(out);
    mrac_own(scope, text, free);
    if (!good)
        mrac_refuse(scope, path,
                    "must be a number, a list or a matrix, such as [[0, 1], [-4, -2.8]] or "
                    "[0 1; -4 -2.8]");
    return mrac_split_matrix(scope, text, path);
}
