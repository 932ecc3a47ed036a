#include "equations/indexing.h"

#include "equations/elementwise.h"

/* An end that is missed only by rounding counts, so 0:0.1:0.3 has four numbers. */
static double range_count(double first, double step, double last) {
    double steps = (last - first) / step;
    if (step == 0 || steps < 0)
        return 0;
    double miss = fabs(first + round(steps) * step - last);
    return 1 + (miss <= 3 * DBL_EPSILON * fmax(fabs(first), fabs(last)) ? round : floor)(steps);
}

mrac_value mrac_eq_range(mrac_graph *graph, mrac_value_list bounds) {
    for (size_t k = 0; k < bounds.count; k++)
        if (bounds.count > 3 || !bounds.items[k]->numbers || bounds.items[k]->may_fail ||
            !mrac_eq_is_scalar(bounds.items[k]))
            mrac_eq_refuse(graph, "a range is first:last or first:step:last, of constant numbers");
    double first = bounds.items[0]->numbers[0], last = bounds.items[bounds.count - 1]->numbers[0];
    double step = bounds.count == 3 ? bounds.items[1]->numbers[0] : 1;
    double count = range_count(first, step, last);
    if (count > MRAC_EQ_MAX_ENTRIES)
        mrac_eq_refuse(graph, "a range of %g numbers would not fit; the limit is %d", count,
                       MRAC_EQ_MAX_ENTRIES);
    double *numbers = mrac_eq_reserve(graph, 1, (size_t)count);
    for (size_t i = 0; i < (size_t)count; i++)
        numbers[i] = (step > 0 ? fmin : fmax)(first + (double)i * step, last);
    return mrac_eq_constant(graph, 1, (size_t)count, numbers);
}

/* ---- Masks ---- */

bool mrac_eq_is_logical(mrac_value value) {
    if (!value->numbers)
        return value->is_truth;
    return value->operation == MRAC_OP_CONSTANT && value->detail.across;
}

mrac_value mrac_eq_as_logical(mrac_graph *graph, mrac_value value, bool logical) {
    if (!value->numbers || logical == mrac_eq_is_logical(value))
        return value;
    return mrac_eq_make(graph,
                        (mrac_graph_node){MRAC_OP_CONSTANT, value->rows, value->columns,
                                          .numbers = value->numbers, .detail.across = logical});
}

/* The indices of a mask's true entries, in the shape that MATLAB's find gives them. */
static mrac_value find(mrac_graph *graph, const char *name, mrac_value mask) {
    if (!mask->numbers)
        mrac_eq_refuse(graph,
                       "a mask of '%.100s' must be a constant, since it decides the size of the "
                       "result; to zero the other entries, write %.100s .* mask",
                       name, name);
    if (mask->may_fail)
        mrac_eq_refuse(graph, "the mask of '%.100s' comes from NaN", name);
    double *numbers = mrac_eq_reserve(graph, mask->rows, mask->columns);
    size_t count = 0;
    for (size_t i = 0; i < mrac_eq_size(mask); i++)
        if (mask->numbers[i] != 0)
            numbers[count++] = (double)(i + 1);
    if (mrac_eq_is_scalar(mask))
        return mrac_eq_constant(graph, count, count, numbers);
    return mask->rows == 1 ? mrac_eq_constant(graph, 1, count, numbers)
                           : mrac_eq_constant(graph, count, 1, numbers);
}

/* ---- Indices ---- */

/* The places that an index picks along one side, from 0. */
typedef struct {
    size_t count, first, step;
    const double *numbers; /* from 1; NULL if the places are evenly spaced */
} picks;

static size_t picked(picks of, size_t i) {
    return of.numbers ? (size_t)of.numbers[i] - 1 : of.first + i * of.step;
}

static picks read_index(mrac_graph *graph, const char *name, mrac_value a, mrac_value index,
                        size_t length) {
    if (!index)
        return (picks){length, 0, 1};
    const char *hint = mrac_eq_is_scalar(a) ? " (a product needs *)" : "";
    if (!index->numbers)
        mrac_eq_refuse(graph, "an index of '%.100s' must be a constant%s", name, hint);
    picks given = {mrac_eq_size(index), .numbers = index->numbers}, even = {given.count};
    bool is_even = true;
    for (size_t i = 0; i < given.count; i++) {
        double number = index->numbers[i];
        if (!(number >= 1 && number <= (double)length && number == floor(number)))
            mrac_eq_refuse(graph, "'%.100s' is %s, and %g is not an index from 1 to %zu%s", name,
                           mrac_eq_shape(graph, a), number, length, hint);
        even.first = picked(given, 0);
        even.step = i == 1 ? picked(given, 1) - even.first : even.step;
        is_even &= picked(given, i) == picked(even, i);
    }
    return is_even ? even : given;
}

static mrac_value gather(mrac_graph *graph, mrac_value a, picks rows, picks columns) {
    if (!rows.numbers && !columns.numbers)
        return mrac_eq_view(graph, a, rows.count, columns.count,
                            (mrac_node_detail){rows.first + columns.first * a->rows, rows.step,
                                               columns.step * a->rows});
    mrac_eq_check_size(graph, rows.count, columns.count);
    size_t size = rows.count * columns.count;
    mrac_value *entries = mrac_eq_list(graph, size);
    for (size_t at = 0; at < size; at++)
        entries[at] = mrac_eq_entry(
            graph, a, picked(rows, at % rows.count) + picked(columns, at / rows.count) * a->rows);
    return mrac_eq_join(graph, rows.count, columns.count, entries, size);
}

/* Tries each value of index k, which is not a constant. Any other value gives NaN. */
static mrac_value index_by_cases(mrac_graph *graph, const char *name, mrac_value a,
                                 mrac_value_list indices, size_t k) {
    size_t length = indices.count == 1 ? mrac_eq_size(a) : k ? a->columns : a->rows;
    mrac_value result = mrac_eq_number(graph, NAN);
    for (size_t i = length; i > 0; i--) {
        mrac_value fixed[] = {indices.items[0], indices.items[indices.count - 1]};
        fixed[k] = mrac_eq_number(graph, (double)i);
        mrac_value is_it = mrac_eq_binary(graph, MRAC_OP_EQUAL, indices.items[k], fixed[k]);
        mrac_value picked = mrac_eq_index(graph, name, a, (mrac_value_list){indices.count, fixed});
        result = mrac_eq_select(graph, is_it, picked, result);
    }
    return result;
}

mrac_value mrac_eq_index(mrac_graph *graph, const char *name, mrac_value a,
                         mrac_value_list indices) {
    if (indices.count != 1 && indices.count != 2)
        mrac_eq_refuse(graph, "'%.100s' is a %s value here, which takes one or two indices", name,
                       mrac_eq_shape(graph, a));
    for (size_t k = 0; k < indices.count; k++)
        if (indices.items[k] && mrac_eq_is_logical(indices.items[k]))
            indices.items[k] = find(graph, name, indices.items[k]);
    for (size_t k = 0; k < indices.count && graph->is_matlab; k++)
        if (indices.items[k] && !indices.items[k]->numbers && mrac_eq_is_scalar(indices.items[k]))
            return index_by_cases(graph, name, a, indices, k);
    mrac_value index = indices.items[0];
    if (indices.count == 2) {
        picks rows = read_index(graph, name, a, index, a->rows);
        return gather(graph, a, rows, read_index(graph, name, a, indices.items[1], a->columns));
    }
    picks places = read_index(graph, name, a, index, mrac_eq_size(a));
    mrac_value column = gather(graph, a, places, (picks){1});
    if (!index)
        return column;
    if (mrac_eq_is_vector(a) && !mrac_eq_is_scalar(a) && mrac_eq_is_vector(index))
        return a->rows == 1 ? mrac_eq_transpose(graph, column) : column;
    return mrac_eq_reshape(graph, column, index->rows, index->columns);
}

/* ---- Assignment ---- */

/* The length that a side must have for an index. */
static size_t reach(mrac_graph *graph, const char *name, mrac_value index, size_t length) {
    if (index && !index->numbers)
        mrac_eq_refuse(graph,
                       "the index at which '%.100s' is assigned must be a constant; write "
                       "an if for each entry",
                       name);
    index = index && mrac_eq_is_logical(index) ? find(graph, name, index) : index;
    for (size_t i = 0; index && i < mrac_eq_size(index); i++)
        length = (size_t)fmin(fmax((double)length, index->numbers[i]), MRAC_EQ_MAX_ENTRIES + 1);
    return length;
}

/* A matrix of the shape that `a` grows to, each of whose entries is its own index from 0. */
static mrac_value grown_places(mrac_graph *graph, const char *name, mrac_value a,
                               mrac_value_list indices, mrac_value b) {
    size_t sides[] = {a->rows, a->columns};
    for (size_t k = 0; k < 2 && indices.count == 2; k++) {
        mrac_value own = indices.items[k], other = indices.items[1 - k];
        size_t given = k ? b->columns : b->rows;
        if (!own && !a->rows && !a->columns)
            sides[k] = other && mrac_eq_is_scalar(other) ? mrac_eq_size(b) : given;
        sides[k] = reach(graph, name, own, sides[k]);
    }
    size_t size = indices.count == 1 ? reach(graph, name, indices.items[0], 0) : 0;
    if (size > mrac_eq_size(a) && (a->rows <= 1 || a->columns == 1)) {
        sides[a->rows <= 1] = size;
        sides[a->rows > 1] = 1;
    }
    double *places = mrac_eq_reserve(graph, sides[0], sides[1]);
    for (size_t i = 0; i < sides[0] * sides[1]; i++)
        places[i] = (double)i;
    return mrac_eq_constant(graph, sides[0], sides[1], places);
}

mrac_value mrac_eq_assign(mrac_graph *graph, const char *name, mrac_value a,
                          mrac_value_list indices, mrac_value b) {
    mrac_value mask = indices.count == 1 ? indices.items[0] : NULL;
    if (mask && !mask->numbers && mask->is_truth && mrac_eq_size(mask) == mrac_eq_size(a) &&
        mrac_eq_is_scalar(b))
        return mrac_eq_select(graph, mrac_eq_reshape(graph, mask, a->rows, a->columns), b, a);
    mrac_value whole = grown_places(graph, name, a, indices, b);
    mrac_value places = mrac_eq_index(graph, name, whole, indices);
    bool aligned = indices.count == 1 || b->rows == places->rows ||
                   (mrac_eq_is_vector(b) && mrac_eq_is_vector(places));
    bool fits = aligned && mrac_eq_size(b) == mrac_eq_size(places);
    if (!(fits || mrac_eq_is_scalar(b)) || b->rows + b->columns == 0) /* = [] would delete */
        mrac_eq_refuse(graph, "this part of '%.100s' is %s, but the right side is %s%s", name,
                       mrac_eq_shape(graph, places), mrac_eq_shape(graph, b),
                       mrac_eq_size(b) ? "" : "; to drop entries, index those that stay");
    mrac_value *entries = mrac_eq_list(graph, mrac_eq_size(whole)), zero = mrac_eq_number(graph, 0);
    for (size_t at = 0; at < mrac_eq_size(whole); at++) {
        size_t i = at % whole->rows, j = at / whole->rows;
        entries[at] =
            i < a->rows && j < a->columns ? mrac_eq_entry(graph, a, i + j * a->rows) : zero;
    }
    for (size_t i = 0; i < mrac_eq_size(places); i++)
        entries[(size_t)places->numbers[i]] = mrac_eq_entry(graph, b, i);
    return mrac_eq_as_logical(
        graph, mrac_eq_join(graph, whole->rows, whole->columns, entries, mrac_eq_size(whole)),
        mrac_eq_is_logical(b) && (mrac_eq_is_logical(a) || !mrac_eq_size(a)));
}
