/* interp1 and interp2. */
#include "equations/elementwise.h"
#include "equations/lookup.h"
#include "equations/names.h"

enum { LINEAR = 1, PREVIOUS = 2, NEAREST = 4, EXTRAP = 8 };
static const char *const interp1_options[] = {"linear", "previous", "nearest", "extrap", NULL};
static const char *const interp2_options[] = {"linear", NULL};

static mrac_value checked_knots(mrac_graph *graph, const char *function, mrac_value knots) {
    bool rising =
        knots->numbers && mrac_eq_is_vector(knots) && mrac_eq_size(knots) >= 2 && !knots->may_fail;
    for (size_t i = 1; rising && i < mrac_eq_size(knots); i++)
        rising = knots->numbers[i] > knots->numbers[i - 1];
    if (!rising)
        mrac_eq_refuse(graph, "the knots of %s must be a list of two or more constants that rise",
                       function);
    return knots;
}

/* `knots` and `at` are for x and y. If the knots `are_indices` 1, 2, ..., x is its own segment. */
static mrac_value look_up(mrac_graph *graph, const mrac_value *knots, mrac_value entries,
                          const mrac_value *at, bool are_indices) {
    mrac_value shape = mrac_eq_is_scalar(at[0]) ? at[1] : at[0];
    if (!mrac_eq_is_scalar(at[1]) && !mrac_eq_same_shape(at[1], shape))
        mrac_eq_refuse(graph, "interp2 needs x and y of equal shapes, but has %s and %s",
                       mrac_eq_shape(graph, at[0]), mrac_eq_shape(graph, at[1]));
    mrac_value *results = mrac_eq_list(graph, mrac_eq_size(shape));
    mrac_value operands[MRAC_TABLE_OPERANDS] = {[MRAC_TABLE_ENTRIES] = entries};
    for (size_t i = 0; i < mrac_eq_size(shape); i++) {
        for (size_t axis = 0; axis < 2; axis++) {
            mrac_value *own = operands + axis * MRAC_TABLE_PER_AXIS;
            mrac_value z = own[MRAC_TABLE_ARGUMENT] = mrac_eq_entry(graph, at[axis], i);
            mrac_graph_node search = {MRAC_OP_SEGMENT, 1, 1, 2, (mrac_value[]){z, knots[axis]}};
            own[MRAC_TABLE_SEGMENT] = are_indices && axis == 0 ? z : mrac_eq_make(graph, search);
            own[MRAC_TABLE_KNOTS] = knots[axis];
        }
        results[i] = mrac_eq_make(
            graph, (mrac_graph_node){MRAC_OP_TABLE, 1, 1, MRAC_TABLE_OPERANDS, operands});
    }
    return mrac_eq_join(graph, shape->rows, shape->columns, results, mrac_eq_size(shape));
}

static mrac_value look_along(mrac_graph *graph, mrac_value knots, mrac_value entries, mrac_value z,
                             bool are_indices) {
    mrac_value zero = mrac_eq_number(graph, 0);
    return look_up(graph, (mrac_value[]){knots, zero},
                   mrac_eq_reshape(graph, entries, 1, mrac_eq_size(knots)), (mrac_value[]){z, zero},
                   are_indices);
}

/* The index of the entry is the floor of a ramp that passes a whole number at each jump. So the
 * solver follows one switch, however long the table is. The ramp ends between whole numbers. */
static mrac_value staircase(mrac_graph *graph, mrac_value knots, mrac_value entries, mrac_value z,
                            bool nearest) {
    mrac_value x = mrac_eq_reshape(graph, knots, 1, mrac_eq_size(knots));
    mrac_value jumps = MRAC_FORMULA(graph, nearest ? "(x(1:end-1) + x(2:end)) / 2" : "x(2:end)", x);
    mrac_value edges = MRAC_FORMULA(graph, "[x(1), jumps, x(end) + (x(end) - x(1))]", x, jumps);
    mrac_value ramp = MRAC_FORMULA(graph, "[1.5, 2:numel(x), numel(x) + 0.5]", x);
    mrac_value index =
        mrac_eq_unary(graph, MRAC_OP_FLOOR, look_along(graph, edges, ramp, z, false));
    return look_along(graph, MRAC_FORMULA(graph, "1:numel(x)", x), entries, index, true);
}

/* What the lines of the first and the last segment add beyond their ends. */
static const char extrapolated[] =
    "y + (v(2) - v(1)) / (knots(2) - knots(1)) * min(z - knots(1), 0)"
    "  + (v(end) - v(end - 1)) / (knots(end) - knots(end - 1)) * max(z - knots(end), 0)";

static mrac_value filled_outside(mrac_graph *graph, mrac_value knots, mrac_value z, mrac_value y,
                                 mrac_value outside) {
    return MRAC_FORMULA(graph, "z < knots(1) ? outside : knots(end) < z ? outside : y", knots, z, y,
                        outside);
}

static mrac_value interpolate(mrac_graph *graph, const mrac_function *self, mrac_value_list x,
                              mrac_value v) {
    mrac_value knots = x.items[0], z = x.items[2];
    unsigned method = self->code & (LINEAR | PREVIOUS | NEAREST);
    if (method & (method - 1) ||
        (x.count > 3 && (self->code & EXTRAP || !mrac_eq_is_scalar(x.items[3]))))
        mrac_eq_refuse(graph, "interp1 takes one method, and then 'extrap' or one number for the "
                              "values outside its knots");
    mrac_value y = method > LINEAR ? staircase(graph, knots, v, z, method == NEAREST)
                                   : look_along(graph, knots, v, z, false);
    if (self->code & EXTRAP && method <= LINEAR)
        y = MRAC_FORMULA(graph, extrapolated, y, knots, v, z);
    if (graph->is_matlab && x.count == 3 && !(self->code & EXTRAP))
        return filled_outside(graph, knots, z, y, mrac_eq_number(graph, NAN));
    return x.count > 3 ? filled_outside(graph, knots, z, y, x.items[3]) : y;
}

/* A matrix gives a row for each z, as in MATLAB. */
static mrac_value interp1(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    size_t count = mrac_eq_size(checked_knots(graph, self->name, x.items[0]));
    mrac_value table = mrac_eq_dense(graph, x.items[1]);
    if (mrac_eq_is_vector(table) && mrac_eq_size(table) == count)
        return interpolate(graph, self, x, table);
    if (table->rows != count)
        mrac_eq_refuse(graph,
                       "interp1 needs a value or a row for each of its %zu knots, but has %s",
                       count, mrac_eq_shape(graph, table));
    mrac_value *columns = mrac_eq_list(graph, table->columns);
    for (size_t j = 0; j < table->columns; j++)
        columns[j] = interpolate(graph, self, x, mrac_eq_columns(graph, table, j, 1));
    return mrac_eq_join(graph, mrac_eq_size(x.items[2]), table->columns, columns, table->columns);
}

static mrac_value interp2(mrac_graph *graph, const mrac_function *self, mrac_value_list x) {
    size_t columns = mrac_eq_size(checked_knots(graph, self->name, x.items[0]));
    size_t rows = mrac_eq_size(checked_knots(graph, self->name, x.items[1]));
    if (x.items[2]->rows != rows || x.items[2]->columns != columns)
        mrac_eq_refuse(graph,
                       "interp2(X, Y, Z, x, y) needs a row of Z for each Y and a column for each "
                       "X, so %zu by %zu, but Z is %s",
                       rows, columns, mrac_eq_shape(graph, x.items[2]));
    mrac_value z = look_up(graph, x.items, mrac_eq_dense(graph, x.items[2]), x.items + 3, false);
    for (size_t k = 0; k < 2 && graph->is_matlab; k++)
        z = filled_outside(graph, x.items[k], x.items[3 + k], z, mrac_eq_number(graph, NAN));
    return z;
}

const mrac_function mrac_table_functions[] = {
    {"interp1", 3, 4, interp1, .options = interp1_options},
    {"interp2", 5, 5, interp2, .options = interp2_options},
    {0}};
