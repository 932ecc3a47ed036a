/* A CSV file as one matrix. */
#include "scenario/maxima.h"
#include "scenario/table.h"
#include "scenario/tables/csv.h"

#include <stdlib.h>
#include <string.h>

/* An unnamed first column is left out only if it counts the rows, from 0 or from 1. */
static bool starts_with_index(const mrac_csv *csv) {
    if (!mrac_csv_is_index(csv, 0) || csv->sample.of_kind[MRAC_CELL_NUMBER] < 2)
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

static char *write_row(const mrac_csv *csv, size_t first_column, char *out) {
    for (size_t i = first_column; i < csv->row.count || i < csv->sample.count; i++) {
        if (!is_label(mrac_cell_at(&csv->sample, i)))
            out = stpcpy(stpcpy(out, mrac_csv_number(csv, i, "a full row of numbers")), " ");
        else if (mrac_cell_at(&csv->row, i)->kind == MRAC_CELL_NUMBER)
            mrac_refuse_row(&csv->in, &csv->row,
                            "has a number in column %zu, but line %zu has none", i + 1,
                            csv->sample.line);
    }
    out[-1] = ';';
    return out;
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
    if (!mrac_csv_open(&csv, (mrac_row_reader){scope, file, path, text}, length, true))
        mrac_refuse(scope, path, "%s has no row of numbers", file);
    size_t first_column = starts_with_index(&csv);
    size_t columns = csv.sample.of_kind[MRAC_CELL_NUMBER] - first_column;
    char *matrix = mrac_allocate_array(scope, length + 2, 1);
    for (char *out = matrix; mrac_csv_next(&csv);) {
        if (csv.rows * columns > MRAC_MAX_MATRIX_ENTRIES)
            mrac_refuse_row(&csv.in, &csv.row, "more than %d numbers", MRAC_MAX_MATRIX_ENTRIES);
        out = write_row(&csv, first_column, out);
    }
    if (may_be_one_column(&csv))
        mrac_refuse_row(&csv.in, &csv.sample,
                        "could be two columns, or one with decimal commas; give each column a "
                        "heading, or write decimal points");
    return matrix;
}
