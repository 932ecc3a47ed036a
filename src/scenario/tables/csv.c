#include "scenario/tables/csv.h"

#include "equations/scanner.h"
#include "scenario/maxima.h"

#include <ctype.h>
#include <fnmatch.h>

#define DIGITS "0123456789"

enum { MOST_TITLE_LINES = 1000, SURVEYED_ROWS = 100 };

static size_t data_cells(const mrac_row *row) {
    return row->of_kind[MRAC_CELL_NUMBER] + row->of_kind[MRAC_CELL_CLOCK] +
           row->of_kind[MRAC_CELL_DATE];
}

static size_t filled_cells(const mrac_row *row) {
    return row->count - row->of_kind[MRAC_CELL_EMPTY];
}

/* pandas heads unnamed columns with ",0,1,2", and the index below starts at 0. */
static bool is_numbered_header(const mrac_row_reader *in, const mrac_row *row) {
    if (row->line != 1 || row->count < 2 || row->cells[0].kind != MRAC_CELL_EMPTY ||
        in->at[0] != '0')
        return false;
    for (size_t i = 1; i < row->count; i++)
        if (strcmp(row->cells[i].text, mrac_format(in->scope, "%zu", i - 1)) != 0)
            return false;
    return true;
}

static bool find_sample(mrac_csv *csv, size_t least_columns, bool with_text) {
    mrac_row_reader ahead = csv->in;
    mrac_row *row = &csv->sample;
    while (ahead.lines_read < MOST_TITLE_LINES && mrac_read_row(&ahead, row))
        if (!row->comment && row->of_kind[MRAC_CELL_NUMBER] && data_cells(row) >= least_columns &&
            (with_text || !row->of_kind[MRAC_CELL_TEXT]) && !is_numbered_header(&ahead, row))
            return true;
    return false;
}

/* A row without text settles the separator. Failing that, the rows may have a column of notes. */
static bool find_separator(mrac_csv *csv, size_t least_columns) {
    for (int with_text = 0; with_text < 2; with_text++)
        for (const char *separator = with_text ? "\t;|," : "\t;|, "; *separator; separator++) {
            csv->in.separator = *separator;
            if (find_sample(csv, least_columns, with_text))
                return true;
        }
    return false;
}

static bool starts_like_number(const char *text) {
    text += strncmp(text, "\u2212", 3) == 0 ? 3 : strspn(text, "+-");
    return isdigit((unsigned char)*text);
}

/* Whether the row has something like a number in each of the sample's columns of data. Such a row
 * is data even if none of it can be read, so that it is refused and not dropped as a heading. */
static bool resembles_sample(const mrac_row *row, const mrac_row *sample) {
    for (size_t i = 0; i < sample->count; i++) {
        const mrac_cell *cell = mrac_cell_at(row, i);
        if (mrac_cell_is_data(&sample->cells[i]) && !mrac_cell_is_data(cell) &&
            cell->kind != MRAC_CELL_MISSING &&
            (data_cells(sample) == 1 || !starts_like_number(cell->text)))
            return false;
    }
    return true;
}

/* Whether a line above the data is a title or a header. Channels may be headed by numbers. */
static bool is_heading(const mrac_row_reader *in, const mrac_row *row, const mrac_row *sample) {
    size_t first = 0;
    while (!mrac_cell_is_data(&sample->cells[first]))
        first++;
    const mrac_cell *cell = mrac_cell_at(row, first);
    if (cell->kind == MRAC_CELL_MISSING ||
        (cell->kind == sample->cells[first].kind && row->count > 1))
        return false;
    return !row->of_kind[MRAC_CELL_NUMBER] || mrac_names_time(cell->text) == MRAC_NAMES_TIME ||
           is_numbered_header(in, row);
}

/* Whether the line's cells can stand above the sample's, one to a column. */
static bool fits_columns(const mrac_csv *csv, const mrac_row *row) {
    size_t width = csv->sample.count;
    if (row->comment || csv->in.separator == ' ')
        return row->count == width;
    while (!mrac_cell_is_data(&csv->sample.cells[width - 1]))
        width--;
    return row->count >= width;
}

/* A line with one cell is a title if a header follows it, and so is a comment. */
static void add_header_row(mrac_csv *csv, const mrac_row *row, bool after_gap) {
    const mrac_row *last = &csv->header[0];
    if (csv->header_rows && row->comment && !last->comment)
        return;
    if (csv->header_rows && (after_gap || filled_cells(last) < 2 || last->comment != row->comment))
        csv->header_rows = 0;
    memmove(csv->header + 1, csv->header, (MRAC_MOST_HEADER_ROWS - 1) * sizeof *row);
    csv->header[0] = *row;
    csv->header_rows += csv->header_rows < MRAC_MOST_HEADER_ROWS;
}

/* Moves to the end of the last title or header. */
static void read_header(mrac_csv *csv) {
    mrac_row_reader ahead = csv->in;
    bool after_gap = false;
    for (mrac_row row = {0}; mrac_read_row(&ahead, &row);) {
        if (!row.comment && resembles_sample(&row, &csv->sample))
            return;
        after_gap |= !filled_cells(&row);
        if (!filled_cells(&row) || !is_heading(&ahead, &row, &csv->sample))
            continue;
        if (!row.comment)
            csv->in = ahead;
        csv->title = row;
        if (fits_columns(csv, &row)) {
            add_header_row(csv, &row, after_gap);
            after_gap = false;
            row = (mrac_row){0}; /* the header keeps the cells */
        }
    }
}

static bool has_spaced_thousands(const mrac_row *row) {
    for (size_t i = 0; i < row->count; i++)
        if (fnmatch("*[0-9] [0-9][0-9][0-9]*", row->cells[i].text, 0) == 0)
            return true;
    return false;
}

/* The space in "1 030" separates nothing if the header fits the row as a tab or a comma cuts it. */
static void reconsider_spaces(mrac_csv *csv, mrac_row_reader start) {
    for (const char *separator = "\t,"; *separator && csv->in.separator == ' '; separator++) {
        mrac_csv other = {start};
        other.in.separator = *separator;
        if (!find_sample(&other, 1, true) || !has_spaced_thousands(&other.sample))
            continue;
        read_header(&other);
        if (other.header_rows && other.header[0].count == other.sample.count)
            *csv = other;
    }
}

/* Without quotes, 1,030.5 is two cells. That shows where it leaves the header too short. */
static void refuse_split_thousands(const mrac_csv *csv) {
    const mrac_cell *cells = csv->sample.cells;
    size_t splits = 0, last = 0;
    for (size_t i = 1; csv->in.separator == ',' && i < csv->sample.count; i++)
        if (cells[i].kind == MRAC_CELL_NUMBER && strspn(cells[i].text, DIGITS) == 3 &&
            cells[i - 1].kind == MRAC_CELL_NUMBER && !strchr(cells[i - 1].text, '.') &&
            fabs(strtod(cells[i - 1].text, NULL)) >= 1 && strlen(cells[i - 1].text) <= 4) {
            splits++;
            last = i;
        }
    if (!csv->header_rows && !csv->title.comment && csv->title.count > 1 &&
        csv->title.line + 1 == csv->sample.line && csv->title.count < csv->sample.count &&
        csv->title.count + splits >= csv->sample.count)
        mrac_refuse_row(&csv->in, &csv->sample,
                        "has more cells than the header, so %s,%s may be one number; save the "
                        "table with no thousands separator, or give each column a heading",
                        cells[last - 1].text, cells[last].text);
}

/* Units lie below the names. */
static size_t find_names(const mrac_csv *csv) {
    for (size_t row = 0; row < csv->header_rows; row++)
        for (size_t i = 0; i < csv->header[row].count; i++)
            if (mrac_names_time(csv->header[row].cells[i].text))
                return row;
    return 0;
}

/* A column is numeric if the sample has a number there, or if at least half of its first cells
 * are unreadable numbers. */
static void find_numeric_columns(mrac_csv *csv) {
    mrac_row_reader ahead = csv->in;
    struct {
        size_t filled, unreadable;
    } *seen = mrac_allocate_array(ahead.scope, csv->sample.count, sizeof *seen);
    mrac_row row = {0};
    for (size_t rows = 0; rows < SURVEYED_ROWS && mrac_read_row(&ahead, &row); rows += !row.comment)
        for (size_t i = 0; !row.comment && i < csv->sample.count && i < row.count; i++) {
            seen[i].filled += row.cells[i].kind != MRAC_CELL_EMPTY;
            seen[i].unreadable += mrac_cell_is_unreadable_number(&row.cells[i]);
        }
    csv->numeric = MRAC_NEW(ahead.scope, bool, csv->sample.count);
    for (size_t i = 0; i < csv->sample.count; i++) {
        csv->numeric[i] = csv->sample.cells[i].kind == MRAC_CELL_NUMBER ||
                          (seen[i].unreadable && 2 * seen[i].unreadable >= seen[i].filled);
        csv->numeric_count += csv->numeric[i];
    }
}

bool mrac_csv_open(mrac_csv *csv, mrac_row_reader in, size_t length) {
    if (strlen(in.at) != length)
        mrac_refuse(in.scope, in.path, "%s is not UTF-8 text; save it as CSV in UTF-8", in.file);
    if (strncmp(in.at, "\xef\xbb\xbf", 3) == 0)
        in.at += 3;
    *csv = (mrac_csv){in};
    if (!find_separator(csv, 2) && !find_separator(csv, 1))
        return false;
    read_header(csv);
    reconsider_spaces(csv, in);
    refuse_split_thousands(csv);
    csv->names = find_names(csv);
    csv->title_text =
        csv->title.line ? mrac_copy_text(in.scope, csv->title.start, csv->title.length) : "";
    find_numeric_columns(csv);
    return true;
}

const char *mrac_csv_name(const mrac_csv *csv, size_t column) {
    return csv->header_rows ? mrac_cell_at(&csv->header[csv->names], column)->text : "";
}

static void note_decimal_mark(mrac_csv *csv, const mrac_cell *number) {
    const char *digits = number->text + strspn(number->text, "+-"), *mark = strchr(digits, '.');
    csv->comma |= number->decimal_comma;
    csv->point |= mark && !number->decimal_comma;
    if (mark && number->decimal_comma)
        csv->certain_comma |= strlen(mark) != 4 || mark - digits > 3 || *digits == '0';
    if (csv->comma && csv->point)
        mrac_refuse_row(&csv->in, &csv->row,
                        "the numbers have both commas and points; save them with one decimal mark "
                        "and no thousands separator");
}

bool mrac_csv_next(mrac_csv *csv) {
    const mrac_row *row = &csv->row;
    while (mrac_read_row(&csv->in, &csv->row)) {
        if (row->comment || !filled_cells(row))
            continue;
        if (++csv->rows > MRAC_MAX_TABLE_ROWS)
            mrac_refuse_row(&csv->in, row, "more than %d rows", MRAC_MAX_TABLE_ROWS);
        for (size_t i = 0; i < row->count; i++)
            if (row->cells[i].kind == MRAC_CELL_NUMBER)
                note_decimal_mark(csv, &row->cells[i]);
        return true;
    }
    if (csv->comma && !csv->certain_comma && csv->in.separator != ';')
        mrac_refuse_row(&csv->in, row,
                        "a number such as 1,000 could be 1 or 1000; save the table with decimal "
                        "points and no thousands separator");
    return false;
}

const char *mrac_csv_problem(const mrac_csv *csv, const mrac_cell *cell) {
    if (cell->kind == MRAC_CELL_EMPTY)
        return "is empty";
    const char *foreign = mrac_foreign_character(csv->in.scope, cell->text);
    return mrac_format(csv->in.scope, "has \"%s\", which is not a plain number%s%s", cell->text,
                       foreign ? ": " : "", foreign ? foreign : "");
}

const char *mrac_csv_number(const mrac_csv *csv, size_t column, const char *expected) {
    const mrac_cell *cell = mrac_cell_at(&csv->row, column);
    if (cell->kind == MRAC_CELL_NUMBER)
        return cell->text;
    const char *name = mrac_csv_name(csv, column);
    mrac_refuse_row(&csv->in, &csv->row, "expected %s, but column %zu%s %s", expected, column + 1,
                    *name ? mrac_format(csv->in.scope, " (\"%s\")", name) : "",
                    mrac_csv_problem(csv, cell));
}

bool mrac_csv_is_index(const mrac_csv *csv, size_t column) {
    static const char *names[] = {"", "index", "unnamed: 0", "#", "no", "no.", "row"};
    if (column != 0 || !csv->header_rows || csv->sample.cells[0].kind != MRAC_CELL_NUMBER)
        return false;
    const char *top = mrac_cell_at(&csv->header[csv->header_rows - 1], 0)->text;
    return mrac_has_text_in_any_case((mrac_texts){MRAC_LENGTH(names), names}, top);
}
