#include "equations/translate.h"

#include "equations/algebra.h"

static mrac_value over(mrac_graph *graph, mrac_value a, mrac_value b) {
    if (mrac_eq_is_scalar(b))
        return mrac_eq_divide(graph, a, b);
    if (a->columns != b->columns || b->rows > b->columns || b->rows == 1)
        mrac_eq_refuse(graph,
                       "'/' cannot divide a %s value by a %s one; ./ divides entry by entry, and "
                       "inv inverts",
                       mrac_eq_shape(graph, a), mrac_eq_shape(graph, b));
    mrac_value turned = mrac_eq_transpose(graph, b);
    return mrac_eq_transpose(graph, mrac_eq_solve(graph, turned, mrac_eq_transpose(graph, a)));
}

static mrac_value matrix_power(mrac_graph *graph, mrac_value a, double exponent) {
    mrac_value result = mrac_eq_identity(graph, a->rows);
    a = exponent < 0 ? mrac_eq_inverse(graph, a) : a;
    for (int k = 0; k < fabs(exponent); k++)
        result = mrac_eq_product(graph, result, a);
    return result;
}

/* A square root has one form, so that the solver knows (s'*s)^0.5 for a norm. */
static mrac_value power(mrac_graph *graph, mrac_value a, mrac_value b) {
    double exponent = mrac_eq_as_number(b);
    if (graph->is_matlab && a->rows > 1 && a->rows == a->columns && exponent == floor(exponent) &&
        fabs(exponent) <= LARGEST_MULTIPLIED_POWER)
        return matrix_power(graph, a, exponent);
    if (!mrac_eq_is_scalar(a) || !mrac_eq_is_scalar(b))
        mrac_eq_refuse(graph,
                       "'^' takes scalars, but has %s and %s; write .^ for each entry, or A*A or "
                       "inv(A)",
                       mrac_eq_shape(graph, a), mrac_eq_shape(graph, b));
    if (a->varies && fabs(exponent) == 0.5)
        return MRAC_FORMULA(graph, exponent > 0 ? "sqrt(a)" : "1 / sqrt(a)", a);
    return mrac_eq_binary(graph, MRAC_OP_POWER, a, b);
}

/* The right side does not count where the left one decides, so its NaN stays out. */
static mrac_value connect(mrac_graph *graph, mrac_joint joint, mrac_value a, mrac_value b) {
    const char *each = joint == MRAC_JOINT_OR || joint == MRAC_JOINT_EACH_OR ? "|" : "&";
    if (joint <= MRAC_JOINT_AND && !(mrac_eq_is_scalar(a) && mrac_eq_is_scalar(b)))
        mrac_eq_refuse(graph, "'%s%s' takes scalars, but has %s and %s; write %s for each entry",
                       each, each, mrac_eq_shape(graph, a), mrac_eq_shape(graph, b), each);
    b = mrac_eq_truth(graph, b);
    return *each == '|' ? mrac_eq_select(graph, a, mrac_eq_number(graph, 1), b)
                        : mrac_eq_select(graph, a, b, mrac_eq_number(graph, 0));
}

static mrac_value combine(mrac_graph *graph, mrac_joint joint, mrac_value a, mrac_value b) {
    static const mrac_operation plain[] = {
        [MRAC_JOINT_LESS] = MRAC_OP_LESS,      [MRAC_JOINT_LESS_EQUAL] = MRAC_OP_LESS_EQUAL,
        [MRAC_JOINT_EQUAL] = MRAC_OP_EQUAL,    [MRAC_JOINT_PLUS] = MRAC_OP_ADD,
        [MRAC_JOINT_MINUS] = MRAC_OP_SUBTRACT, [MRAC_JOINT_TIMES] = MRAC_OP_MULTIPLY,
        [MRAC_JOINT_DIVIDE] = MRAC_OP_DIVIDE,  [MRAC_JOINT_EACH_POWER] = MRAC_OP_POWER};
    if (joint <= MRAC_JOINT_EACH_AND)
        return connect(graph, joint, a, b);
    switch (joint) {
    case MRAC_JOINT_GREATER:
        return mrac_eq_binary(graph, MRAC_OP_LESS, b, a);
    case MRAC_JOINT_GREATER_EQUAL:
        return mrac_eq_binary(graph, MRAC_OP_LESS_EQUAL, b, a);
    case MRAC_JOINT_UNEQUAL:
        return mrac_eq_not(graph, mrac_eq_binary(graph, MRAC_OP_EQUAL, a, b));
    case MRAC_JOINT_OVER:
        return over(graph, a, b);
    case MRAC_JOINT_UNDER:
        return mrac_eq_solve(graph, a, b);
    case MRAC_JOINT_POWER:
        return power(graph, a, b);
    default:
        return mrac_eq_binary(graph, plain[joint], a, b);
    }
}

/* The result so far replaces the last child used, so that a run of factors is one list. */
mrac_value mrac_eq_chain(mrac_graph *graph, const mrac_syntax *chain, mrac_value *children) {
    for (const mrac_syntax *next = chain->first->next; next;) {
        size_t factors = 1;
        for (; next && next->joint == MRAC_JOINT_PRODUCT; next = next->next)
            factors++;
        if (factors > 1) {
            children[factors - 1] = mrac_eq_product_of(graph, children, factors);
            children += factors - 1;
        } else {
            children[1] = combine(graph, next->joint, children[0], children[1]);
            children++;
            next = next->next;
        }
    }
    return children[0];
}

static size_t row_length(const mrac_typed_cells *cells, size_t row) {
    return cells->row_ends[row] - (row ? cells->row_ends[row - 1] : 0);
}

static _Noreturn void refuse_ragged(const mrac_graph *graph, size_t row, size_t length,
                                    size_t first) {
    mrac_eq_refuse(graph,
                   "row %zu has %zu entries, but row 1 has %zu (a comma or a space separates "
                   "entries, and decimals take a point)",
                   row + 1, length, first);
}

/* Every cell is a constant number, so the children only fill the gaps among the typed numbers. */
static mrac_value numeric_matrix(mrac_graph *graph, const mrac_syntax *matrix,
                                 const mrac_value *children) {
    const mrac_typed_cells *cells = matrix->cells;
    size_t columns = cells->rows ? row_length(cells, 0) : 0;
    for (size_t row = 1; row < cells->rows; row++)
        if (row_length(cells, row) != columns)
            refuse_ragged(graph, row, row_length(cells, row), columns);
    for (const mrac_syntax *child = matrix->first; child; child = child->next)
        cells->numbers[child->cell] = (*children++)->numbers[0];
    return mrac_eq_matrix(graph, (mrac_matrix){cells->rows, columns, cells->numbers});
}

/* A row that goes on over a line break is several rows to MATLAB, if those are equally long. */
static void refuse_ambiguous_lines(const mrac_graph *graph, const mrac_syntax *matrix,
                                   const mrac_value *children) {
    const mrac_typed_cells *cells = matrix->cells;
    const mrac_syntax *child = matrix->first;
    size_t first_width = 0;
    for (size_t line = 0, cell = 0; line < cells->lines; line++) {
        size_t width = cells->line_ends[line] - cell;
        for (cell += width; child && child->cell < cell; child = child->next)
            width += (*children++)->columns - 1;
        if (line > 0 && width != first_width)
            return;
        first_width = width;
    }
    mrac_eq_refuse(graph, "it is not clear whether each line is a row; end a line with ; if it is, "
                          "and with ... if the row goes on");
}

mrac_value mrac_eq_brackets(mrac_graph *graph, const mrac_syntax *matrix,
                            const mrac_value *children) {
    const mrac_typed_cells *cells = matrix->cells;
    if (cells->lines > cells->rows)
        refuse_ambiguous_lines(graph, matrix, children);
    bool numeric = true;
    for (size_t k = 0; k < matrix->count; k++)
        numeric &= children[k]->numbers && mrac_eq_is_scalar(children[k]);
    if (numeric)
        return numeric_matrix(graph, matrix, children);
    mrac_value *parts = mrac_eq_list(graph, cells->count), *rows = mrac_eq_list(graph, cells->rows);
    for (const mrac_syntax *child = matrix->first; child; child = child->next)
        parts[child->cell] = *children++;
    for (size_t cell = 0; cell < cells->count; cell++)
        parts[cell] = parts[cell] ? parts[cell] : mrac_eq_number(graph, cells->numbers[cell]);
    for (size_t row = 0; row < cells->rows; parts += row_length(cells, row++)) {
        rows[row] = mrac_eq_beside(graph, parts, row_length(cells, row));
        if (rows[0]->rows == 1 && rows[row]->rows == 1 && rows[0]->columns && rows[row]->columns &&
            rows[row]->columns != rows[0]->columns)
            refuse_ragged(graph, row, rows[row]->columns, rows[0]->columns);
    }
    return mrac_eq_stack(graph, rows, cells->rows);
}

mrac_value mrac_eq_listed_rows(mrac_graph *graph, const mrac_syntax *tree) {
    if (tree->kind != MRAC_SYNTAX_MATRIX || !tree->first || tree->count < 2 ||
        tree->count != tree->cells->count || tree->count != tree->cells->rows)
        return NULL;
    for (const mrac_syntax *row = tree->first; row; row = row->next)
        if (row->kind != MRAC_SYNTAX_MATRIX || row->count || row->cells->rows != 1)
            return NULL;
    size_t rows = tree->count, columns = tree->first->cells->count;
    double *numbers = mrac_eq_reserve(graph, rows, columns);
    for (const mrac_syntax *row = tree->first; row; row = row->next) {
        if (row->cells->count != columns)
            refuse_ragged(graph, row->cell, row->cells->count, columns);
        for (size_t j = 0; j < columns; j++)
            numbers[row->cell + j * rows] = row->cells->numbers[j];
    }
    return mrac_eq_constant(graph, rows, columns, numbers);
}
