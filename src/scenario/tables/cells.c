#include "equations/scanner.h"
#include "scenario/tables/csv.h"

#include <ctype.h>
#include <fnmatch.h>

enum { MOST_COLUMNS = 10000, LINES_BETWEEN_POLLS = 64 };

static bool matches_any(const char *text, const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], text, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* Spreadsheets translate their error values, but nearly all of them end in ! or ?. */
static bool is_missing(const char *text) {
    static const char *const errors[] = {"#[! ]*[?!]", "#N/[ABD]", "#NV", "#SAKNAS", "###*"};
    static const char *const words[] = {"nan",     "[+-]nan",  "nan(*)",     "[+-]nan(*)", "inf",
                                        "[+-]inf", "infinity", "-infinity",  "na",         "n/a",
                                        "nat",     "null",     "err:[0-9]*", "*1.#[iqs]*"};
    if (*text == '#')
        return !strchr(text, ' ') && matches_any(text, errors, MRAC_LENGTH(errors));
    return matches_any(text, words, MRAC_LENGTH(words));
}

/* The patterns are wide, so that a time in an unknown form is refused and not taken for a label. */
static mrac_cell_kind kind_of_text(const char *text) {
    static const char *const clocks[] = {"[0-9]*:[0-9][0-9]*", "*[0-9]:[0-9][0-9]:[0-9][0-9]*",
                                         "[12]???[01]?[0-3]?T[0-2]?[0-5]*"};
    static const char *const dates[] = {"[0-9]*/[0-9]*/[0-9]*", "[0-9]*-[0-9]*-[0-9]*",
                                        "[0-9]*.[0-9]*.[12][0-9][0-9][0-9]",
                                        "[0-9]*-[a-z]*-[0-9]*"};
    if (strpbrk(text, "\t;|"))
        return MRAC_CELL_TEXT;
    if (matches_any(text, clocks, MRAC_LENGTH(clocks)))
        return MRAC_CELL_CLOCK;
    if (!strpbrk(text, " ,") && matches_any(text, dates, MRAC_LENGTH(dates)))
        return MRAC_CELL_DATE;
    return is_missing(text) ? MRAC_CELL_MISSING : MRAC_CELL_TEXT;
}

/* East Asian keyboards type wide brackets, and word processors leave no-break spaces. */
static void simplify_punctuation(char *text) {
    static const char *const pairs[][2] = {{"\uff08", "("}, {"\uff09", ")"}, {"\uff3b", "["},
                                           {"\uff3d", "]"}, {"\u3000", " "}, {"\u00a0", " "}};
    for (size_t i = 0; i < MRAC_LENGTH(pairs); i++)
        for (char *found = text; (found = strstr(found, pairs[i][0]));) {
            const char *rest = found + strlen(pairs[i][0]);
            *found = *pairs[i][1];
            memmove(found + 1, rest, strlen(rest) + 1);
        }
}

static void classify(mrac_cell *cell) {
    char *comma = strchr(cell->text, ',');
    if (comma)
        *comma = '.';
    double value;
    if (mrac_plain_number(cell->text, &value)) {
        cell->kind = isfinite(value) ? MRAC_CELL_NUMBER : MRAC_CELL_MISSING;
        cell->decimal_comma = comma != NULL;
        return;
    }
    if (comma)
        *comma = ',';
    if (!strchr("0123456789+-", *cell->text))
        simplify_punctuation(cell->text);
    cell->kind = kind_of_text(cell->text);
}

static void fill_cell(mrac_cell *cell, const char *start, const char *end) {
    while (start < end && strchr(" \t\"", *start))
        start++;
    while (start < end && strchr(" \t\"", end[-1]))
        end--;
    size_t length = (size_t)(end - start);
    *cell = (mrac_cell){length ? MRAC_CELL_TEXT : MRAC_CELL_EMPTY};
    memcpy(cell->text, start, length < MRAC_CELL_BYTES ? length : MRAC_CELL_BYTES - 1);
    if (length > 0 && length < MRAC_CELL_BYTES)
        classify(cell);
}

static void add_cell(const mrac_row_reader *in, mrac_row *row, const char *start, const char *end) {
    if (row->count == MOST_COLUMNS)
        mrac_refuse_row(in, row, "has more than %d columns", MOST_COLUMNS);
    if (row->count == row->room) {
        mrac_cell *cells = MRAC_NEW(in->scope, mrac_cell, row->room = 2 * row->room + 8);
        if (row->count)
            memcpy(cells, row->cells, row->count * sizeof *cells);
        row->cells = cells;
    }
    fill_cell(&row->cells[row->count], start, end);
    row->of_kind[row->cells[row->count++].kind]++;
}

/* The end of a cell in quotes, which may hold separators and line breaks. NULL for another cell. */
static const char *quoted_end(const char *start, const char *stops) {
    const char *c = start + strspn(start, " ");
    if (*c != '"')
        return NULL;
    for (c = strchr(c + 1, '"'); c && c[1] == '"';)
        c = strchr(c + 2, '"');
    if (!c)
        return NULL;
    c += 1 + (strchr(stops, ' ') ? 0 : strspn(c + 1, " "));
    return strchr(stops, *c) ? c : NULL;
}

/* Where spaces separate the cells, the unit in "Time (ms)" stays with its name. */
static const char *cell_end(const char *start, char separator, bool comment) {
    const char stops[] = {'\r', '\n', separator, separator == ' ' ? '\t' : 0, 0};
    const char *end = comment ? NULL : quoted_end(start, stops);
    if (end)
        return end;
    end = start + strcspn(start, stops);
    if (separator == ' ' && *end == ' ' && (end[1] == '(' || end[1] == '['))
        end += 1 + strcspn(end + 1, stops);
    return end;
}

/* A line that starts with a spreadsheet's error value is data. A rule of # signs is not. */
static bool is_comment(const char *line, char separator) {
    if (*line != '#')
        return false;
    const char *end = cell_end(line, separator, true), *next = end + strspn(end, " \t,;|\"");
    mrac_cell first;
    fill_cell(&first, line, end);
    if (first.kind == MRAC_CELL_MISSING && line[1] == '#')
        return !*next || !strchr("0123456789+-.", *next) ||
               memchr(next, '#', strcspn(next, "\r\n")) != NULL;
    return first.kind != MRAC_CELL_MISSING;
}

/* Returns the end of the line. */
static const char *split_line(const mrac_row_reader *in, mrac_row *row) {
    for (const char *c = row->start + row->comment;; c++) {
        if (in->separator == ' ' && strchr("\r\n", *(c += strspn(c, " \t"))))
            return c;
        const char *end = cell_end(c, in->separator, row->comment);
        add_cell(in, row, c, end);
        if (strchr("\r\n", *(c = end)))
            return c;
    }
}

bool mrac_read_row(mrac_row_reader *in, mrac_row *row) {
    if (!*in->at)
        return false;
    if (in->lines_read % LINES_BETWEEN_POLLS == 0)
        mrac_poll(in->scope);
    *row = (mrac_row){.start = in->at,
                      .line = ++in->lines_read,
                      .comment = is_comment(in->at, in->separator),
                      .room = row->room,
                      .cells = row->cells};
    const char *end = split_line(in, row);
    row->length = (size_t)(end - row->start);
    for (const char *c = row->start; c < end; c++)
        in->lines_read += *c == '\n';
    in->at = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != 0);
    return true;
}

const mrac_cell *mrac_cell_at(const mrac_row *row, size_t column) {
    static const mrac_cell empty = {MRAC_CELL_EMPTY};
    return column < row->count ? &row->cells[column] : &empty;
}

bool mrac_cell_is_data(const mrac_cell *cell) {
    return cell->kind == MRAC_CELL_NUMBER || cell->kind == MRAC_CELL_CLOCK ||
           cell->kind == MRAC_CELL_DATE;
}

/* Signs, currencies and brackets: ASCII's, Windows-1252's, and the blocks that UTF-8 starts with
 * these bytes. */
static bool is_symbol(unsigned char byte) {
    return byte < 0x80 ? byte && !isalnum(byte) : byte <= 0xc2 || byte == 0xe2 || byte == 0xef;
}

/* Skips a currency that is written in letters, as in USD 3, R$ 3 or kr. 3. Any other word before a
 * number makes a label, such as "run 3". */
static const char *after_currency(const char *text) {
    static const char names[] = "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD HKD SGD TWD KRW INR BRL "
                                "MXN ZAR RUB TRY SEK NOK DKK PLN CZK HUF ILS AED SAR kr Kr Rs Fr";
    char word[5] = "";
    size_t length = 0;
    for (; length < 4 && isalpha((unsigned char)text[length]); length++)
        word[length] = text[length];
    return text[length] == '$' || mrac_is_among(word, names) ? text + length : text;
}

bool mrac_cell_is_unreadable_number(const mrac_cell *cell) {
    if (cell->kind != MRAC_CELL_TEXT)
        return cell->kind == MRAC_CELL_MISSING;
    const char *c = after_currency(cell->text);
    for (; is_symbol((unsigned char)*c); c++)
        if (strncmp(c, "\uff10", 3) >= 0 && strncmp(c, "\uff19", 3) <= 0) /* wide digits */
            return true;
    return isdigit((unsigned char)*c);
}

void mrac_refuse_row(const mrac_row_reader *in, const mrac_row *row, const char *format, ...) {
    mrac_refuse(in->scope, in->path, "%s:%zu: %s", in->file, row->line,
                MRAC_FORMATTED(in->scope, format));
}
