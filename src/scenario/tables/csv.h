/* CSV files, as instruments, spreadsheets and scripts write them. */
#pragma once

#include "scenario/table.h"

/* ---- In cells.c, which splits lines into cells and tells what each holds ---- */

enum { MRAC_CELL_BYTES = 128 }; /* a longer cell is text, and only its start is kept */

typedef enum {
    MRAC_CELL_EMPTY,
    MRAC_CELL_TEXT,
    MRAC_CELL_NUMBER,
    MRAC_CELL_CLOCK,   /* looks like a time of day, with or without a date */
    MRAC_CELL_DATE,    /* looks like a date alone */
    MRAC_CELL_MISSING, /* stands for a number that is not there, as NaN and #DIV/0! do */
    MRAC_CELL_KINDS
} mrac_cell_kind;

typedef struct {
    mrac_cell_kind kind;
    bool decimal_comma;         /* a number's; its text has a point in that place */
    char text[MRAC_CELL_BYTES]; /* without the quotes and spaces around it */
} mrac_cell;

typedef struct {
    const char *start; /* the line as it stands in the file */
    size_t length;
    size_t line;  /* from 1 */
    bool comment; /* the line starts with #, which is no part of its first cell */
    size_t count, room;
    mrac_cell *cells;
    size_t of_kind[MRAC_CELL_KINDS];
} mrac_row;

typedef struct {
    mrac_scope *scope;
    const char *file, *path; /* refusals name the file and point at this key */
    const char *at;
    size_t lines_read;
    char separator; /* a space stands for any run of spaces and tabs */
} mrac_row_reader;

/* Reads the next line into `row`, whose memory it reuses. Returns false at the end of the text. */
bool mrac_read_row(mrac_row_reader *in, mrac_row *row);

/* Columns count from 0. Every cell past the end of the row is empty. */
const mrac_cell *mrac_cell_at(const mrac_row *row, size_t column);

/* Whether the cell is a number, a time or a date. */
bool mrac_cell_is_data(const mrac_cell *cell);

/* Whether it stands for a number but is not a plain one, such as 30%, $3, 3 N or NaN. */
bool mrac_cell_is_unreadable_number(const mrac_cell *cell);

_Noreturn void mrac_refuse_row(const mrac_row_reader *in, const mrac_row *row, const char *format,
                               ...) MRAC_PRINTF(3, 4);

/* ---- In csv.c, which finds the separator, the header and the rows of data ---- */

enum { MRAC_MOST_HEADER_ROWS = 4 }; /* loggers write names, units and kinds on separate lines */

typedef struct {
    mrac_row_reader in;
    mrac_row sample; /* an early row of data, which shows what each column holds */
    bool *numeric;   /* [sample.count] the columns that mean numbers, readable or not */
    size_t numeric_count;
    size_t header_rows;
    size_t names; /* the header's row of names: the lowest that names a time, or else the lowest */
    mrac_row header[MRAC_MOST_HEADER_ROWS]; /* from the data upwards */
    mrac_row title; /* the last line of text above the data; its `line` is 0 if there is none */
    const char *title_text; /* that line, or "" */
    mrac_row row;           /* the current row of data */
    size_t rows;            /* those read so far */
    bool comma, point;      /* the decimal marks seen so far */
    bool certain_comma;     /* one of the commas cannot be a thousands separator */
} mrac_csv;

/* Moves past the title and the header. Returns false if there is no row of data. */
bool mrac_csv_open(mrac_csv *csv, mrac_row_reader in, size_t length);

/* The column's name in the header, or "". */
const char *mrac_csv_name(const mrac_csv *csv, size_t column);

/* What is wrong with a cell that is not a number: "has ..., which is not a plain number". */
const char *mrac_csv_problem(const mrac_csv *csv, const mrac_cell *cell);

/* Reads the next row of data into csv->row. Returns false at the end of the file. */
bool mrac_csv_next(mrac_csv *csv);

/* The number in a column of the current row. Any other cell is refused as not the `expected`. */
const char *mrac_csv_number(const mrac_csv *csv, size_t column, const char *expected);

/* Whether the header shows that the column only numbers the rows, as pandas' index does. */
bool mrac_csv_is_index(const mrac_csv *csv, size_t column);

/* ---- In headings.c, which reads what a heading says about time ---- */

typedef enum {
    MRAC_NOT_TIME,
    MRAC_PERHAPS_TIME, /* "T" may be a temperature, and "rise time" a measurement */
    MRAC_NAMES_TIME
} mrac_time_name;

mrac_time_name mrac_names_time(const char *heading);

/* One unit is factor * 10^exponent seconds. */
typedef struct {
    int factor, exponent;
} mrac_time_unit;

/* The unit that the header states for the times, or else the second. */
mrac_time_unit mrac_stated_unit(const mrac_csv *csv, size_t time_column);
