#include "scenario/reader.h"

#include "base/matrix.h"
#include "scenario/maxima.h"

#include <ctype.h>

static bool is_flat(mrac_matrix given, size_t count) {
    return given.rows * given.columns == count && (given.rows == 1 || given.columns == 1);
}

mrac_matrix mrac_as_matrix(mrac_scope *scope, mrac_matrix given, size_t rows, size_t columns,
                           const char *path) {
    if (given.rows == 0 || (is_flat(given, 1) && given.values[0] == 0))
        return mrac_zeros(scope, rows, columns);
    if ((given.rows != rows || given.columns != columns) &&
        !((rows == 1 || columns == 1) && is_flat(given, rows * columns)))
        mrac_refuse(scope, path, "must be %zu by %zu, but is %zu by %zu", rows, columns, given.rows,
                    given.columns);
    return (mrac_matrix){rows, columns, given.values};
}

size_t mrac_columns_given(mrac_scope *scope, mrac_matrix given, size_t rows, const char *path) {
    size_t count = given.rows * given.columns;
    if (given.rows != rows && !is_flat(given, rows) && !(rows == 1 && is_flat(given, count)))
        mrac_refuse(scope, path, "must have %zu rows, one for each state, but is %zu by %zu", rows,
                    given.rows, given.columns);
    if (count / rows > MRAC_MAX_STATES)
        mrac_refuse(scope, path, "has %zu columns; the limit is %d", count / rows, MRAC_MAX_STATES);
    return count / rows;
}

double *mrac_as_each(mrac_scope *scope, mrac_matrix given, size_t count, const char *path) {
    if (given.rows && !is_flat(given, 1) && !is_flat(given, count))
        mrac_refuse(scope, path, "must be one number or a list of %zu, but is %zu by %zu", count,
                    given.rows, given.columns);
    double *values = MRAC_NEW(scope, double, count);
    for (size_t i = 0; given.rows && i < count; i++)
        values[i] = given.values[is_flat(given, 1) ? 0 : i];
    return values;
}

mrac_matrix mrac_as_square(mrac_scope *scope, mrac_matrix given, size_t size, const char *path) {
    if (!is_flat(given, 1) && !is_flat(given, size))
        return mrac_as_matrix(scope, given, size, size, path);
    return mrac_diagonal(scope, mrac_as_each(scope, given, size, path), size);
}

mrac_matrix mrac_as_definite(mrac_scope *scope, mrac_matrix given, size_t size, const char *path) {
    mrac_matrix square = mrac_as_square(scope, given, size, path);
    if (!mrac_is_symmetric(square))
        mrac_refuse(scope, path, "must be symmetric");
    if (!mrac_cholesky(scope, square).rows)
        mrac_refuse(scope, path, "must be positive definite, but has the eigenvalue %.3g",
                    mrac_eigenvalues(scope, square)[0]);
    return square;
}

/* YAML cuts an unquoted list at every comma, also those of atan2(x1, x2) and 0,5*x1. */
static void refuse_cut(mrac_scope *scope, mrac_texts given, size_t count, const char *path) {
    for (size_t i = 0; i + 1 < given.count; i++) {
        const char *text = given.items[i], *next = given.items[i + 1];
        int depth = 0;
        for (const char *c = text; *c; c++)
            depth += (*c == '(') - (*c == ')');
        if (depth > 0)
            mrac_refuse(scope, path, "a comma cut \"%.200s,%.200s\" in two; put quotes around it",
                        text, next);
        if (given.count > count && *text && isdigit((unsigned char)text[strlen(text) - 1]) &&
            isdigit((unsigned char)*next))
            mrac_refuse(scope, path,
                        "needs %zu expressions, but has %zu. If \"%.200s,%.200s\" is one, write "
                        "its decimal comma as a point",
                        count, given.count, text, next);
    }
}

static bool has_bare_comma(const char *text) {
    int depth = 0;
    for (; *text && (depth > 0 || *text != ','); text++)
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
    return *text != 0;
}

/* "[0; x1]", "0.5 0.7" and "-K*x" each arrive as one text. */
static mrac_texts from_one_text(mrac_scope *scope, const char *text, size_t count, bool spread,
                                const char *path) {
    bool listed = *text == '[' || strchr(text, ';');
    if (listed || (count > 1 && !has_bare_comma(text))) {
        mrac_texts cells = mrac_eq_split(scope, mrac_source_at(scope->root, path, text));
        if (cells.count == count)
            return cells;
        text = cells.count == 1 ? cells.items[0] : text;
        if (cells.count == 1 && *text == '[' && spread)
            text = mrac_format(scope, "(%s)", text);
        else if (cells.count == 1 ? !spread && strcmp(text, "0") != 0 : listed || !spread)
            text = mrac_format(scope, "[%s]", text);
    }
    mrac_texts all = {count, mrac_allocate_small(scope, count * sizeof(char *))};
    for (size_t i = 0; i < count; i++)
        all.items[i] = text;
    return all;
}

mrac_texts mrac_as_expressions(mrac_scope *scope, mrac_texts given, size_t count, bool spread,
                               const char *path) {
    refuse_cut(scope, given, count, path);
    if (given.count == 1)
        return from_one_text(scope, given.items[0], count, spread, path);
    if (given.count != count && given.count != 0)
        mrac_refuse(scope, path, "needs %zu expression%s, but has %zu", count, mrac_plural(count),
                    given.count);
    return given;
}
