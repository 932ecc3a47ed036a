#include "scenario/table.h"

#include "scenario/expression.h"
#include "scenario/maxima.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { CELL_BYTES = 64, MOST_HEADER_LINES = 1000 };

/* One line. Columns count from 1, and 0 stands for none. */
typedef struct {
    const char *start;
    size_t length;
    size_t numbers, words;    /* cells of each kind */
    char text[2][CELL_BYTES]; /* the first two numbers, with a point for a decimal comma */
    double value[2];
    size_t column[2];
    size_t time_column; /* of a heading that names time */
    bool comma, point;  /* the decimal marks seen */
    bool decimal;       /* a comma that cannot be a thousands separator */
} row;

typedef struct {
    mrac_scope *scope;
    const char *file, *path;
    const char *at;
    size_t line;
    char separator;
    size_t time_column; /* as the header has it */
} table;

static bool names_time(const char *heading) {
    return strncasecmp(heading, "time", 4) == 0 ||
           (tolower((unsigned char)*heading) == 't' && !isalnum((unsigned char)heading[1]));
}

static void add_cell(row *into, size_t column, const char *start, const char *end) {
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
    if (!mrac_plain_number(text, &value) || !isfinite(value) || end - start >= CELL_BYTES) {
        into->words++;
        if (!into->time_column && names_time(text))
            into->time_column = column;
        return;
    }
    const char *digits = text + strspn(text, "+-");
    into->comma |= comma != NULL;
    into->point |= !comma && strchr(text, '.');
    into->decimal |= comma && (strlen(comma) != 4 || comma - digits > 3 || *digits == '0');
    if (into->numbers < 2) {
        memcpy(into->text[into->numbers], text, sizeof text);
        into->value[into->numbers] = value;
        into->column[into->numbers] = column;
    }
    into->numbers++;
}

/* A run of spaces is one separator. */
static row next_row(table *in) {
    const char *start = in->at, *end = start + strcspn(start, "\r\n");
    row result = {start, (size_t)(end - start)};
    in->at = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != 0);
    in->line++;
    if (*start == '#')
        return result;
    bool quoted = false;
    size_t column = 1;
    for (const char *c = start; c < end; c++) {
        quoted ^= *c == '"';
        if (*c == in->separator && !quoted) {
            add_cell(&result, column, start, c);
            column += *c != ' ' || c > start;
            start = c + 1;
        }
    }
    add_cell(&result, column, start, end);
    return result;
}

static _Noreturn void refuse(const table *in, const char *problem) {
    mrac_refuse(in->scope, in->path, "%s:%zu: %s", in->file, in->line, problem);
}

/* Moves past the title and the header: to the end of the last line without a number that comes
 * before the data. Returns false if this separator gives no data. */
static bool find_data(table *in, bool with_words) {
    for (table ahead = *in; *ahead.at && ahead.line < MOST_HEADER_LINES;) {
        row found = next_row(&ahead);
        if (found.numbers >= 2 && (with_words || !found.words))
            return true;
        if (found.words && !found.numbers) {
            *in = ahead;
            in->time_column = found.time_column;
        }
    }
    return false;
}

static void check_row(const table *in, const row *found, const row *first) {
    if (found->numbers < 2) {
        const char *line = mrac_copy_text(in->scope, found->start, found->length);
        const char *foreign = mrac_foreign_character(in->scope, line);
        refuse(in,
               mrac_format(in->scope,
                           "expected a time and a value as plain numbers, but found \"%.100s\"%s%s",
                           line, foreign ? ": " : "", foreign ? foreign : ""));
    }
    if (found->numbers > 2)
        refuse(in,
               mrac_format(in->scope,
                           "has %zu columns of numbers, but a table has two, time and value. With "
                           "decimal commas, separate the columns by semicolons or tabs",
                           found->numbers));
    if (found->column[0] != first->column[0] || found->column[1] != first->column[1])
        refuse(in, "has its numbers in other columns than the first row of data");
}

static void check_marks(const table *in, const row *seen, bool at_end) {
    if (seen->comma && seen->point)
        refuse(in, "the numbers have both commas and points; save them with one decimal mark and "
                   "no thousands separator");
    if (at_end && seen->comma && !seen->decimal && in->separator != ';')
        refuse(in, "a number such as 1,000 could be 1 or 1000; save the table with decimal points "
                   "and no thousands separator");
}

static const char *read_rows(table *in) {
    char *points = mrac_allocate_array(in->scope, strlen(in->at) + 2, 1), *out = points;
    row seen = {0}; /* the first row, with the decimal marks of all */
    double latest = -INFINITY;
    for (size_t rows = 0; *in->at;) {
        row found = next_row(in);
        if (!found.numbers && !found.words)
            continue;
        if (rows == 0)
            seen = found;
        check_row(in, &found, &seen);
        seen.comma |= found.comma;
        seen.point |= found.point;
        seen.decimal |= found.decimal;
        check_marks(in, &seen, false);
        size_t time = in->time_column == found.column[1];
        if (found.value[time] < latest)
            refuse(in, mrac_format(in->scope, "the times are out of order: %s comes after %.15g",
                                   found.text[time], latest));
        if (++rows > MRAC_MAX_TABLE_ROWS)
            refuse(in, mrac_format(in->scope, "more than %d rows", MRAC_MAX_TABLE_ROWS));
        latest = found.value[time];
        out = stpcpy(stpcpy(out, found.text[time]), " ");
        out = stpcpy(stpcpy(out, found.text[1 - time]), ";");
    }
    check_marks(in, &seen, true);
    return points;
}

/* A row of numbers alone settles the separator. Failing that, the rows may have a column of notes.
 */
const char *mrac_table_points(mrac_scope *scope, const char *text, size_t length, const char *file,
                              const char *path) {
    if (strlen(text) != length)
        mrac_refuse(scope, path, "%s is not UTF-8 text; save it as CSV in UTF-8", file);
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    for (int with_words = 0; with_words < 2; with_words++)
        for (const char *separator = with_words ? "\t;|," : "\t;|, "; *separator; separator++) {
            table in = {scope, file, path, text, 0, *separator};
            if (find_data(&in, with_words))
                return read_rows(&in);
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
    mrac_note_file(scope, name);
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
