#include "scenario/table.h"

#include "scenario/expression.h"
#include "scenario/maxima.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { CELL_BYTES = 64 };

/* The first two cells of a line that are not empty. A decimal comma has become a point. */
typedef struct {
    size_t cells, numbers; /* in the whole line */
    char text[2][CELL_BYTES];
    double value[2];
    bool comma, point; /* the decimal marks seen */
    bool decimal;      /* a comma that cannot be a thousands separator */
} row;

typedef struct {
    mrac_scope *scope;
    const char *file, *path;
    const char *at;
    size_t line;
    char separator;
} table;

static void add_cell(row *into, const char *start, const char *end) {
    while (start < end && strchr(" \t\"", *start))
        start++;
    while (start < end && strchr(" \t\"", end[-1]))
        end--;
    if (start == end)
        return;
    char text[CELL_BYTES] = "";
    memcpy(text, start, end - start < CELL_BYTES ? (size_t)(end - start) : CELL_BYTES - 1);
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    double value;
    if (mrac_plain_number(text, &value) && isfinite(value) && end - start < CELL_BYTES) {
        const char *digits = text + strspn(text, "+-");
        into->numbers++;
        into->comma |= comma != NULL;
        into->point |= !comma && strchr(text, '.');
        into->decimal |= comma && (strlen(comma) != 4 || comma - digits > 3 || *digits == '0');
    } else if (comma) {
        *comma = ',';
    }
    if (into->cells < 2) {
        memcpy(into->text[into->cells], text, sizeof text);
        into->value[into->cells] = value;
    }
    into->cells++;
}

static row next_row(table *in) {
    row result = {0};
    const char *start = in->at, *end = start + strcspn(start, "\r\n");
    in->at = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != 0);
    in->line++;
    if (*start == '#')
        return result;
    bool quoted = false;
    for (const char *c = start; c < end; c++) {
        quoted ^= *c == '"';
        if (*c == in->separator && !quoted) {
            add_cell(&result, start, c);
            start = c + 1;
        }
    }
    add_cell(&result, start, end);
    return result;
}

static bool is_data(const row *found) {
    return found->numbers >= 2 && found->numbers == found->cells;
}

static _Noreturn void refuse(const table *in, const char *problem) {
    mrac_refuse(in->scope, in->path, "%s:%zu: %s", in->file, in->line, problem);
}

static bool names_time(const char *heading) {
    return strncasecmp(heading, "time", 4) == 0 ||
           (tolower((unsigned char)*heading) == 't' && !isalnum((unsigned char)heading[1]));
}

/* Moves past the title and the header: to the end of the last line without a number that comes
 * before the data. Returns false if this separator gives no data. */
static bool find_data(table *in, size_t *time_column) {
    enum { MOST_HEADER_LINES = 1000 };
    for (table ahead = *in; *ahead.at && ahead.line < MOST_HEADER_LINES;) {
        row found = next_row(&ahead);
        if (is_data(&found))
            return true;
        if (found.cells && !found.numbers) {
            *in = ahead;
            *time_column = names_time(found.text[1]) && !names_time(found.text[0]);
        }
    }
    return false;
}

static void check_row(const table *in, const row *found) {
    for (size_t i = 0; i < 2; i++) {
        const char *foreign = mrac_foreign_character(in->scope, found->text[i]);
        if (foreign)
            refuse(in, foreign);
    }
    if (!is_data(found))
        refuse(in,
               mrac_format(in->scope, "expected a time and a value, but found '%s' and '%s'%s",
                           found->text[0], found->text[1], found->cells > 2 ? " and more" : ""));
    if (found->cells > 2)
        refuse(in, mrac_format(in->scope,
                               "has %zu columns, but a table has two, time and value. With decimal "
                               "commas, separate the columns by semicolons or tabs",
                               found->cells));
}

static void check_marks(const table *in, const row *seen, bool at_end) {
    if (seen->comma && seen->point)
        refuse(in, "the numbers have both commas and points; save them with one decimal mark and "
                   "no thousands separator");
    if (at_end && seen->comma && !seen->decimal && in->separator != ';')
        refuse(in, "a number such as 1,000 could be 1 or 1000; save the table with decimal points "
                   "and no thousands separator");
}

static const char *read_rows(table *in, size_t time_column) {
    char *points = mrac_allocate(in->scope, strlen(in->at) + 2, 1), *out = points;
    row seen = {0};
    double latest = -INFINITY;
    for (size_t rows = 0; *in->at;) {
        row found = next_row(in);
        if (found.cells == 0)
            continue;
        if (!is_data(&found) || found.cells > 2)
            check_row(in, &found);
        seen.comma |= found.comma;
        seen.point |= found.point;
        seen.decimal |= found.decimal;
        check_marks(in, &seen, false);
        if (found.value[time_column] < latest)
            refuse(in, mrac_format(in->scope, "the times are out of order: %s comes after %.15g",
                                   found.text[time_column], latest));
        if (++rows > MRAC_MAX_TABLE_ROWS)
            refuse(in, mrac_format(in->scope, "more than %d rows", MRAC_MAX_TABLE_ROWS));
        latest = found.value[time_column];
        out = stpcpy(stpcpy(out, found.text[time_column]), " ");
        out = stpcpy(stpcpy(out, found.text[1 - time_column]), ";");
    }
    check_marks(in, &seen, true);
    return points;
}

const char *mrac_table_points(mrac_scope *scope, const char *text, size_t length, const char *file,
                              const char *path) {
    if (strlen(text) != length)
        mrac_refuse(scope, path, "%s is not UTF-8 text; save it as CSV in UTF-8", file);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    for (const char *separator = "\t;|, "; *separator; separator++) {
        table in = {scope, file, path, text, 0, *separator};
        size_t time_column = 0;
        if (find_data(&in, &time_column))
            return read_rows(&in, time_column);
    }
    mrac_refuse(scope, path,
                "%s has no row of two numbers, time and value, separated by a comma, a semicolon, "
                "a tab or spaces",
                file);
}

static void inline_table(mrac_scope *scope, mrac_node *signal, const char *list, size_t index) {
    mrac_node *file = mrac_node_entry(signal, "file");
    const mrac_node *type = mrac_node_entry(signal, "type");
    if (!file || file->kind != MRAC_SCALAR || !type || type->kind != MRAC_SCALAR ||
        strcasecmp(type->text, "table") != 0)
        return; /* whatever is wrong is refused when the signal is read */
    const char *path = mrac_format(scope, "%s.%zu.file", list, index), *problem = NULL;
    if (mrac_node_entry(signal, "points"))
        mrac_refuse(scope, path, "give either file or points, not both");
    const char *name = mrac_named_file(scope, file);
    size_t length;
    const char *text = mrac_read_file(scope, name, &length, &problem);
    if (!text)
        mrac_refuse(scope, path, "cannot read %s: %s", name, problem);
    file->text = mrac_table_points(scope, text, length, name, path);
    file->key = "points";
    file->quoted = false;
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
