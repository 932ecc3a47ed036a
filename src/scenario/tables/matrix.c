/* A CSV file as one matrix. */
#include "scenario/maxima.h"
#include "scenario/tables/csv.h"

/* An unnamed first column is left out only if it counts the rows, from 0 or from 1. */
static bool starts_with_index(const mrac_csv *csv) {
    if (!mrac_csv_is_index(csv, 0) || csv->numeric_count < 2)
        return false;
    mrac_csv ahead = *csv;
    double first = strtod(csv->sample.cells[0].text, NULL);
    while (mrac_csv_next(&ahead))
        if (strtod(ahead.row.cells[0].text, NULL) != first + (double)(ahead.rows - 1))
            return false;
    return first == 0 || first == 1;
}

static bool is_label(const mrac_cell *cell) {
    return cell->kind == MRAC_CELL_EMPTY || cell->kind == MRAC_CELL_TEXT;
}

/* Marks the sample's columns that the matrix has, and counts them. Labels on either side of the
 * numbers are left out, and so are blank columns with no name. */
static size_t choose_columns(const mrac_csv *csv, bool *kept) {
    size_t first = starts_with_index(csv), to_come = csv->numeric_count - first, count = 0;
    for (size_t i = first; i < csv->sample.count; to_come -= csv->numeric[i++]) {
        const mrac_cell *cell = &csv->sample.cells[i];
        bool holds_place = cell->kind == MRAC_CELL_EMPTY ? *mrac_csv_name(csv, i) != 0 : count > 0;
        kept[i] = csv->numeric[i] || !is_label(cell) || (to_come && holds_place);
        count += kept[i];
    }
    return count;
}

static void write_row(const mrac_csv *csv, const bool *kept, FILE *out) {
    const char *space = "";
    for (size_t i = 0; i < csv->row.count || i < csv->sample.count; i++) {
        bool label = is_label(mrac_cell_at(&csv->sample, i));
        if (label && mrac_cell_at(&csv->row, i)->kind == MRAC_CELL_NUMBER)
            mrac_refuse_row(&csv->in, &csv->row,
                            "has a number in column %zu, but line %zu has none", i + 1,
                            csv->sample.line);
        if (i < csv->sample.count && kept[i]) {
            fputs_unlocked(space, out);
            fputs_unlocked(label ? "1" : mrac_csv_number(csv, i, "a full row of numbers"), out);
            space = " ";
        }
    }
    fputc_unlocked(';', out);
}

/* A line for each column that is kept and cannot be read. */
static const char *unreadable_notes(const mrac_csv *csv, const bool *kept) {
    mrac_scope *scope = csv->in.scope;
    mrac_text_stream *out = mrac_text_open(scope);
    for (size_t i = 0, place = 1; i < csv->sample.count; place += kept[i++]) {
        if (!kept[i] || !is_label(&csv->sample.cells[i]))
            continue;
        const char *name = mrac_csv_name(csv, i);
        name = *name ? mrac_format(scope, "the column \"%s\"", name)
                     : mrac_format(scope, "column %zu", i + 1);
        char *note =
            mrac_format(scope, "%s%zu: on line %zu of its file, %s %s", MRAC_UNREADABLE, place,
                        csv->sample.line, name, mrac_csv_problem(csv, &csv->sample.cells[i]));
        fprintf(out->file, "\n%s", mrac_make_printable(note, ""));
    }
    return mrac_text_close(out);
}

/* Under one heading, "0,5" may be one number or two. */
static bool may_be_one_column(const mrac_csv *csv) {
    return csv->in.separator == ',' && csv->sample.count == 2 && csv->title.count == 1 &&
           csv->sample.of_kind[MRAC_CELL_NUMBER] == 2 && !csv->title.comment && !csv->header_rows &&
           !csv->point && !csv->comma;
}

const char *mrac_table_matrix(mrac_scope *scope, const char *text, size_t length, const char *file,
                              const char *path) {
    mrac_csv csv;
    if (!mrac_csv_open(&csv, (mrac_row_reader){scope, file, path, text}, length))
        mrac_refuse(scope, path, "%s has no row of numbers", file);
    bool *kept = MRAC_NEW(scope, bool, csv.sample.count);
    size_t columns = choose_columns(&csv, kept);
    mrac_text_stream *out = mrac_text_open(scope);
    while (mrac_csv_next(&csv)) {
        if (csv.rows * columns > MRAC_MAX_MATRIX_ENTRIES)
            mrac_refuse_row(&csv.in, &csv.row, "more than %d numbers", MRAC_MAX_MATRIX_ENTRIES);
        write_row(&csv, kept, out->file);
    }
    if (may_be_one_column(&csv))
        mrac_refuse_row(&csv.in, &csv.sample,
                        "could be two columns, or one with decimal commas; give each column a "
                        "heading, or write decimal points");
    const char *matrix = mrac_text_close(out), *notes = unreadable_notes(&csv, kept);
    return *notes ? mrac_format(scope, "[%s]%s", matrix, notes) : matrix;
}
