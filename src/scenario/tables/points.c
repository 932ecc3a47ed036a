/* A CSV file as the rows of time and value of a table signal. */
#include "equations/scanner.h"
#include "scenario/tables/csv.h"
#include "scenario/tables/timestamps.h"

static const char expected[] = "a time and a value";

typedef struct {
    mrac_csv csv;
    size_t time, value; /* the columns, from 0 */
    bool value_chosen;  /* by the user, so other columns may hold numbers too */
    bool clock;         /* the times are times of day or dates */
    bool date_before;   /* their dates are in the column before them */
    int exponent;       /* the power of ten that turns the header's unit into seconds */
    mrac_time_log log;
    double latest;      /* the last numeric time, as it was written out */
    mrac_node *offset;  /* the signal's time_offset, or NULL */
    const char *origin; /* the first time, if the times are counted from it; or NULL */
    mrac_decimal origin_value;
} table;

/* ---- The columns of time and of values ---- */

enum { MOST_LISTED = 12 }; /* the columns that fit in a message */
static const size_t none = SIZE_MAX;

static size_t width(const mrac_csv *csv) {
    size_t named = csv->header[csv->names].count;
    return named > csv->sample.count ? named : csv->sample.count;
}

static const char *list_columns(const mrac_csv *csv) {
    mrac_scope *scope = csv->in.scope;
    size_t count = width(csv);
    if (!csv->header_rows)
        return mrac_format(scope, "The file has %zu columns, and no header that names each", count);
    const char *list = "The columns are";
    for (size_t i = 0; i < count && i < MOST_LISTED; i++)
        list = mrac_format(scope, "%s%s %zu \"%.30s\"", list, i ? "," : "", i + 1,
                           mrac_csv_name(csv, i));
    return count > MOST_LISTED ? mrac_format(scope, "%s and %zu more", list, count - MOST_LISTED)
                               : list;
}

/* Points at the key beside `file`. */
static _Noreturn void refuse_key(const mrac_csv *csv, const char *key, const char *problem) {
    const char *dot = strrchr(csv->in.path, '.');
    int parent = dot ? (int)(dot + 1 - csv->in.path) : 0;
    mrac_refuse(csv->in.scope, mrac_format(csv->in.scope, "%.*s%s", parent, csv->in.path, key),
                "%s: %s. %s", csv->in.file, problem, list_columns(csv));
}

typedef enum { EXACTLY, IN_ANY_CASE, WITHOUT_UNIT, WAYS_TO_MATCH } match;

static bool matches(const char *text, const char *name, match how) {
    size_t length = strlen(name);
    if (length == 0 || (how == EXACTLY ? strncmp : strncasecmp)(text, name, length) != 0)
        return false;
    const char *rest = text + length + strspn(text + length, " \r\n");
    return !*rest || (how == WITHOUT_UNIT && strchr("([", *rest));
}

static size_t find_name(const mrac_csv *csv, const char *key, const char *name, match how) {
    size_t found = none;
    for (size_t row = 0; row < csv->header_rows && found == none; row++)
        for (size_t i = 0; i < csv->header[row].count; i++) {
            if (!matches(csv->header[row].cells[i].text, name, how))
                continue;
            if (found != none)
                refuse_key(csv, key, "several columns have this name, so give its number");
            found = i;
        }
    return found;
}

static size_t given_column(const mrac_csv *csv, const char *key, const char *given) {
    size_t found = none;
    if (given[strspn(given, "0123456789")] == 0) {
        found = strtoul(given, NULL, 10) - 1;
        if (found >= width(csv))
            refuse_key(csv, key, "no column has this number; they count from 1");
    }
    for (match how = EXACTLY; how < WAYS_TO_MATCH && found == none; how++)
        found = find_name(csv, key, given, how);
    if (found == none)
        refuse_key(csv, key, mrac_format(csv->in.scope, "no column is named \"%.100s\"", given));
    return found;
}

/* The signs that a column holds the times, from the weakest to the strongest. */
typedef enum { NO_SIGN, NUMBERS, NAMED_TEXT, DATES, WEAK_NAME, CLOCK_TIMES, NAMED_NUMBERS } sign;

static sign sign_of_time(const mrac_csv *csv, size_t column, mrac_time_name name) {
    switch (csv->sample.cells[column].kind) {
    case MRAC_CELL_CLOCK:
        return CLOCK_TIMES;
    case MRAC_CELL_DATE:
        return DATES;
    case MRAC_CELL_NUMBER:
        if (name == MRAC_NOT_TIME || csv->numeric_count == 1)
            return NUMBERS;
        return name == MRAC_NAMES_TIME ? NAMED_NUMBERS : WEAK_NAME;
    default:
        if (name != MRAC_NAMES_TIME && csv->numeric[column])
            return name == MRAC_NOT_TIME ? NUMBERS : WEAK_NAME;
        return name == MRAC_NAMES_TIME ? NAMED_TEXT : NO_SIGN;
    }
}

/* With no other sign, the times are the first numbers, unless those may only count the rows. They
 * may if a header names them so, or if the header is a column short, as R writes it. */
static size_t find_time(const mrac_csv *csv, size_t value) {
    size_t best = none;
    sign strongest = NO_SIGN;
    for (size_t i = 0; i < csv->sample.count; i++) {
        sign found = sign_of_time(csv, i, mrac_names_time(mrac_csv_name(csv, i)));
        if (found > strongest && (i != value || found > WEAK_NAME)) {
            strongest = found;
            best = i;
        }
    }
    bool doubtful = strongest == NUMBERS && csv->numeric_count > 2 &&
                    (mrac_csv_is_index(csv, best) || value == 0 ||
                     (!csv->header_rows && csv->title.count + 1 == csv->sample.count &&
                      mrac_names_time(csv->title_text)));
    if (best == none || doubtful)
        refuse_key(csv, "time_column", "say which column holds the times, by name or by number");
    return best;
}

static size_t find_value(const mrac_csv *csv, size_t time) {
    size_t found = none;
    for (size_t i = 0; i < csv->sample.count; i++) {
        if (i == time || !csv->numeric[i])
            continue;
        if (found != none && !mrac_csv_is_index(csv, found))
            mrac_refuse_row(&csv->in, &csv->sample,
                            "has %zu columns of numbers; choose the values with the key column. "
                            "%s%s",
                            csv->numeric_count, list_columns(csv),
                            csv->header_rows || csv->in.separator != ','
                                ? ""
                                : ". With decimal commas, separate the columns by semicolons");
        found = i;
    }
    if (found == none || (mrac_csv_is_index(csv, found) && width(csv) > 2))
        refuse_key(csv, "column", "say which column holds the values, by name or by number");
    return found;
}

/* The user may give each column, by its name or by its number from 1. */
static void choose_columns(table *in, const char *time, const char *value) {
    const mrac_csv *csv = &in->csv;
    in->value_chosen = value != NULL;
    in->value = value ? given_column(csv, "column", value) : none;
    in->time = time ? given_column(csv, "time_column", time) : find_time(csv, in->value);
    if (!value)
        in->value = find_value(csv, in->time);
    if (in->value == in->time)
        refuse_key(csv, "column", "this is the column of times; name another, or give time_column");
    const mrac_cell *cell = mrac_cell_at(&csv->sample, in->time);
    in->clock = cell->kind == MRAC_CELL_CLOCK || cell->kind == MRAC_CELL_DATE;
    in->date_before = cell->kind == MRAC_CELL_CLOCK && in->time > 0 &&
                      cell[-1].kind == MRAC_CELL_DATE &&
                      cell->text[strspn(cell->text, "0123456789")] == ':';
}

/* ---- The rows ---- */

/* Refuses the current row if it has a number where the table has no column for one. */
static void check_other_columns(const mrac_csv *csv, bool value_chosen) {
    for (size_t i = 0; i < csv->row.count; i++) {
        if (csv->row.cells[i].kind != MRAC_CELL_NUMBER ||
            mrac_cell_at(&csv->sample, i)->kind == MRAC_CELL_NUMBER)
            continue;
        if (i >= csv->sample.count && i >= csv->header[0].count)
            mrac_refuse_row(&csv->in, &csv->row,
                            "has more columns than line %zu; a number must not hold the separator",
                            csv->sample.line);
        if (!value_chosen)
            mrac_refuse_row(&csv->in, &csv->row,
                            "has numbers in other columns than line %zu; choose the values with "
                            "the key column. %s",
                            csv->sample.line, list_columns(csv));
    }
}

static const char *clock_time(table *in, char elapsed[MRAC_DECIMAL_BYTES]) {
    const mrac_row *row = &in->csv.row;
    const char *date = in->date_before ? mrac_cell_at(row, in->time - 1)->text : "";
    char text[2 * MRAC_CELL_BYTES];
    snprintf(text, sizeof text, "%s%s%s", date, *date ? " " : "",
             mrac_cell_at(row, in->time)->text);
    const char *problem = mrac_time_log_advance(&in->log, text);
    if (problem)
        mrac_refuse_row(&in->csv.in, row, "\"%s\" %s", text, problem);
    return mrac_decimal_write(in->log.elapsed, elapsed);
}

/* Where time_offset moves a table, its times are counted from the first in decimal arithmetic. */
static const char *numeric_time(table *in, char elapsed[MRAC_DECIMAL_BYTES]) {
    const mrac_csv *csv = &in->csv;
    const char *written = mrac_csv_number(csv, in->time, expected), *time = written;
    if (csv->rows == 1 && in->offset && mrac_decimal_read(time, 0, &in->origin_value) &&
        fabs(strtod(time, NULL)) >= 1)
        in->origin = mrac_format(csv->in.scope, "%s", time);
    if (in->origin) {
        mrac_decimal value;
        if (!mrac_decimal_read(time, 0, &value))
            mrac_refuse_row(&csv->in, &csv->row, "the time %s is too large", time);
        time = mrac_decimal_write(value - in->origin_value, elapsed);
    }
    double value = strtod(time, NULL);
    if (value < in->latest)
        mrac_refuse_row(&csv->in, &csv->row,
                        "the times are out of order: %s is earlier than the row before", written);
    in->latest = value;
    return time;
}

/* In a log of several rates, a row may hold samples of other channels alone. */
static bool belongs_to_other_channels(const table *in) {
    const mrac_row *row = &in->csv.row;
    size_t not_samples = !in->clock + mrac_csv_is_index(&in->csv, 0);
    return mrac_cell_at(row, in->value)->kind == MRAC_CELL_EMPTY && row->count > in->value &&
           row->of_kind[MRAC_CELL_NUMBER] > not_samples;
}

/* The unit is converted by changing the time's exponent alone, which keeps it exact. */
static void write_row(table *in, FILE *out) {
    check_other_columns(&in->csv, in->value_chosen);
    char elapsed[MRAC_DECIMAL_BYTES];
    const char *time = in->clock ? clock_time(in, elapsed) : numeric_time(in, elapsed);
    if (belongs_to_other_channels(in))
        return;
    const char *value = mrac_csv_number(&in->csv, in->value, expected);
    if (in->exponent == 0)
        fprintf(out, "%s %s;", time, value);
    else
        fprintf(out, "%.*se%d %s;", (int)strcspn(time, "eE"), time,
                mrac_written_exponent(time) + in->exponent, value);
}

/* ---- The signal's other keys ---- */

/* A number may be typed as a list of one. Anything else is refused when the signal is read. */
static mrac_node *number_at(const mrac_node *signal, const char *key) {
    mrac_node *node = mrac_node_next(mrac_node_entry(signal, key), NULL);
    return node && node->kind == MRAC_SCALAR ? node : NULL;
}

static bool is_power_of_ten(mrac_scope *scope, const char *text, int *exponent) {
    double value;
    if (!mrac_plain_number(text, &value) || !isnormal(value) || value < 0)
        return false;
    *exponent = (int)lround(log10(value));
    return value == strtod(mrac_format(scope, "1e%d", *exponent), NULL);
}

/* Adds the first row's time to time_offset: exactly, if the scale is a power of ten and the offset
 * a plain number, and otherwise as an expression. */
static void add_origin_to_offset(const table *in, const char *scale) {
    mrac_scope *scope = in->csv.in.scope;
    const char *offset = in->offset->text;
    int exponent = in->exponent;
    double unused;
    mrac_decimal origin, shift;
    if ((!scale || is_power_of_ten(scope, scale, &exponent)) &&
        mrac_plain_number(offset, &unused) && mrac_decimal_read(offset, 0, &shift) &&
        mrac_decimal_read(in->origin, exponent, &origin)) {
        char *sum = mrac_allocate_small(scope, MRAC_DECIMAL_BYTES);
        in->offset->text = mrac_decimal_write(origin + shift, sum);
    } else {
        scale = scale ? scale : mrac_format(scope, "1e%d", exponent);
        in->offset->text = mrac_format(scope, "(%s) + (%s)*(%s)", offset, scale, in->origin);
    }
}

const char *mrac_table_points(mrac_scope *scope, const char *text, size_t length, const char *file,
                              const char *path, mrac_node *signal) {
    table in = {.latest = -INFINITY, .offset = number_at(signal, "time_offset")};
    const size_t *kinds = in.csv.sample.of_kind;
    if (!mrac_csv_open(&in.csv, (mrac_row_reader){scope, file, path, text}, length) ||
        in.csv.numeric_count + kinds[MRAC_CELL_CLOCK] + kinds[MRAC_CELL_DATE] < 2)
        mrac_refuse(scope, path,
                    "%s has no row of two numbers, time and value, separated by a comma, a "
                    "semicolon, a tab or spaces",
                    file);
    choose_columns(&in, mrac_node_text(signal, "time_column"), mrac_node_text(signal, "column"));
    const mrac_node *scale = mrac_node_entry(signal, "time_scale");
    if (!in.clock && (!scale || scale->kind == MRAC_EMPTY)) {
        mrac_time_unit unit = mrac_stated_unit(&in.csv, in.time);
        in.exponent = unit.exponent;
        if (unit.factor != 1)
            mrac_node_put(scope, signal, "time_scale",
                          mrac_scalar_new(scope, mrac_format(scope, "%d", unit.factor)));
    }
    mrac_text_stream *out = mrac_text_open(scope);
    while (mrac_csv_next(&in.csv))
        write_row(&in, out->file);
    const char *points = mrac_text_close(out);
    if (!*points)
        mrac_refuse_row(&in.csv.in, &in.csv.row, "column %zu is empty in every row", in.value + 1);
    scale = number_at(signal, "time_scale");
    if (in.origin)
        add_origin_to_offset(&in, scale ? scale->text : NULL);
    return points;
}
