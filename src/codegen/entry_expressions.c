/* One entry of a value, as a C expression. */
#include "codegen/graph_writer.h"
#include "equations/lookup.h"
#include "equations/workspace.h"

typedef enum { CHOICE, LOGICAL, COMPARISON, SUM, PRODUCT, SIGNED, ATOM } precedence;

typedef struct {
    const char *text;
    precedence binds;
    bool is_zero;
} expression;

/* The rest are called by the name that users type. */
static const char *const functions[MRAC_OP_COUNT] = {
    [MRAC_OP_POWER] = "mrac_power",     [MRAC_OP_CHAIN] = "mrac_chain_rule",
    [MRAC_OP_SELECT] = "mrac_select",   [MRAC_OP_EQUAL] = "mrac_equal",
    [MRAC_OP_MODULO] = "mrac_modulo",   [MRAC_OP_HYPOT] = "mrac_hypot",
    [MRAC_OP_LESS] = "mrac_is_below",   [MRAC_OP_LESS_EQUAL] = "mrac_less_equal",
    [MRAC_OP_SIGN] = "mrac_signum",     [MRAC_OP_ABS] = "fabs",
    [MRAC_OP_MIN] = "mrac_min",         [MRAC_OP_MAX] = "mrac_max",
    [MRAC_OP_EXPM1] = "expm1",          [MRAC_OP_SECH] = "mrac_sech",
    [MRAC_OP_SIGMOID] = "mrac_sigmoid", [MRAC_OP_SOFTPLUS] = "mrac_softplus",
    [MRAC_OP_SNAP] = "mrac_snap",       [MRAC_OP_SIDE] = "mrac_signum",
    [MRAC_OP_SIND] = "mrac_sind",       [MRAC_OP_CALL] = "mrac_share_at_next_tick"};

/* ---- Places ---- */

/* A step that has wrapped round is a negative one. */
static mrac_c_index offset_of(mrac_node_detail steps, mrac_c_entry at) {
    ptrdiff_t down = (ptrdiff_t)steps.down, across = (ptrdiff_t)steps.across;
    return (mrac_c_index){
        (ptrdiff_t)steps.first + down * at.row.constant + across * at.column.constant,
        down * at.row.i + across * at.column.i, down * at.row.j + across * at.column.j};
}

/* How a value's own array holds it. A scalar stands for all entries. */
static mrac_node_detail steps_of(mrac_value value) {
    return mrac_eq_is_scalar(value) ? (mrac_node_detail){0} : (mrac_node_detail){0, 1, value->rows};
}

static void add_term(mrac_c_text *text, ptrdiff_t factor, const char *counter) {
    const char *sign = factor < 0 ? " - " : text->length ? " + " : "";
    if (labs(factor) == 1)
        mrac_c_add(text, "%s%s", sign, counter);
    else if (factor)
        mrac_c_add(text, "%s%ld * %s", sign, labs(factor), counter);
}

static const char *index_text(mrac_scope *scope, mrac_c_index at) {
    mrac_c_text index = mrac_c_text_new(scope);
    if (at.constant || (!at.i && !at.j))
        mrac_c_add(&index, "%td", at.constant);
    add_term(&index, at.i, "i");
    add_term(&index, at.j, "j");
    return index.chars;
}

const char *mrac_c_element(mrac_scope *scope, mrac_c_place place, mrac_node_detail steps,
                           mrac_c_entry at) {
    steps.first += place.first;
    if (!place.length)
        return place.name;
    return mrac_format(scope, "%s[%s]", place.name, index_text(scope, offset_of(steps, at)));
}

const char *mrac_c_pointer(mrac_scope *scope, mrac_c_place place) {
    if (place.first)
        return mrac_format(scope, "&%s[%zu]", place.name, place.first);
    return place.length ? place.name : mrac_format(scope, "&%s", place.name);
}

static const double *draw(const mrac_c_graph *self, mrac_value value) {
    const mrac_program *program = mrac_program_new(self->graph, &(mrac_program_output){value}, 1);
    mrac_workspace *work = mrac_workspace_new(self->scope, program, NULL);
    mrac_workspace_start(work, self->stream);
    mrac_workspace_run(work, 0);
    return mrac_workspace_output(work, 0);
}

static mrac_c_place add_constant(mrac_c_graph *self, mrac_value value, const double *numbers,
                                 size_t count) {
    bool is_own = self->block && self->block->is_shipped &&
                  !(value->name && mrac_has_text(self->common_names, value->name));
    mrac_c_block common = {.constants = self->unit->constants, self->unit->arrays};
    const mrac_c_block *block = is_own ? self->block : &common;
    const char *name =
        value->name ? mrac_c_identifier(self->scope, value->name) : mrac_c_temporary_name(self);
    return count > 1 ? mrac_c_reals(block->arrays, name, numbers, count)
                     : mrac_c_reals(block->constants, name, numbers, 0);
}

/* A constant, or the numbers that rand or randn gives for the seed, joins the unit's constants. */
mrac_c_place mrac_c_place_of(mrac_c_graph *self, mrac_value value) {
    mrac_c_place *place = &self->nodes[value->id].place;
    if (!place->name)
        *place = add_constant(self, value, value->numbers ? value->numbers : draw(self, value),
                              mrac_eq_size(value));
    return *place;
}

/* A value that is pending here is a slice. */
static const char *address(mrac_c_graph *self, mrac_c_entry at) {
    mrac_c_index index = offset_of(steps_of(at.value), at);
    for (; self->nodes[at.value->id].use.is_pending; at.value = at.value->operands[0])
        index.constant += (ptrdiff_t)at.value->detail.first;
    mrac_c_place place = mrac_c_place_of(self, at.value);
    return index.constant || index.i || index.j
               ? mrac_format(self->scope, "&%s[%s]", place.name, index_text(self->scope, index))
               : mrac_c_pointer(self->scope, place);
}

const char *mrac_c_address(mrac_c_graph *self, mrac_value value) {
    return address(self, (mrac_c_entry){value});
}

/* ---- Arithmetic ---- */

static expression entry(mrac_c_graph *self, mrac_c_entry at);

static mrac_c_entry operand(mrac_c_entry at, size_t k) {
    return (mrac_c_entry){at.value->operands[k], at.row, at.column};
}

static expression literal(const mrac_c_graph *self, double number) {
    return (expression){mrac_c_literal(self->unit, number), signbit(number) ? SIGNED : ATOM,
                        number == 0};
}

static const char *bracketed(const mrac_c_graph *self, expression part, precedence least) {
    return part.binds >= least ? part.text : mrac_format(self->scope, "(%s)", part.text);
}

/* The brackets keep the graph's order of operations. */
static expression infix(const mrac_c_graph *self, expression a, char sign, expression b) {
    precedence binds = strchr("+-", sign) ? SUM : PRODUCT;
    if (binds == SUM && (b.is_zero || (a.is_zero && sign == '+')))
        return b.is_zero ? a : b;
    return (expression){mrac_format(self->scope, "%s %c %s", bracketed(self, a, binds), sign,
                                    bracketed(self, b, binds + 1)),
                        binds};
}

/* The entry of a signal that is always 0, or of a constant array outside a loop. Otherwise NaN. */
static double known(const mrac_c_graph *self, mrac_c_entry at) {
    mrac_c_index index = offset_of(steps_of(at.value), at);
    if (self->nodes[at.value->id].is_zero)
        return 0;
    bool is_fixed = at.value->numbers && !mrac_eq_is_scalar(at.value) && !index.i && !index.j;
    return is_fixed ? at.value->numbers[index.constant] : NAN;
}

/* Whether a factor of 0 lets the other be left out. That must be a constant, or a variable which
 * another entry of the product reads, so that no variable is left unused. */
static bool cancels(const mrac_c_graph *self, mrac_c_entry factor, mrac_value other) {
    return known(self, factor) == 0 && !other->may_fail &&
           (other->numbers || (factor.value->numbers && !self->nodes[other->id].use.is_pending));
}

static bool vanishes(const mrac_c_graph *self, mrac_c_entry a, mrac_c_entry b) {
    return cancels(self, a, b.value) || cancels(self, b, a.value);
}

static expression product(mrac_c_graph *self, mrac_c_entry a, mrac_c_entry b) {
    if (vanishes(self, a, b))
        return literal(self, 0);
    if (known(self, a) == 1 || known(self, b) == 1)
        return entry(self, known(self, a) == 1 ? b : a);
    expression left = entry(self, a);
    return infix(self, left, '*', entry(self, b));
}

/* min and max test their first argument for a NaN, which costs nothing if it is the constant. */
static expression function_call(mrac_c_graph *self, mrac_c_entry at) {
    mrac_operation operation = at.value->operation;
    const char *call =
        functions[operation] ? functions[operation] : mrac_operations[operation].name;
    bool turned =
        (operation == MRAC_OP_MIN || operation == MRAC_OP_MAX) && at.value->operands[1]->numbers;
    if (self->unit->single_precision && !mrac_after("mrac_", call))
        call = mrac_format(self->scope, "%sf", call);
    for (size_t k = 0; k < at.value->count; k++)
        call = mrac_format(self->scope, "%s%s%s", call, k ? ", " : "(",
                           entry(self, operand(at, k ^ turned)).text);
    return (expression){mrac_format(self->scope, "%s)", call), ATOM};
}

/* ---- Conditions and choices ---- */

static expression condition(mrac_c_graph *self, mrac_c_entry at);

/* The graph writes ~a, a && b and a || b as choices. Returns no text for any other choice. */
static expression logical(mrac_c_graph *self, mrac_c_entry at) {
    const mrac_value *x = at.value->operands;
    bool is_and = mrac_eq_is_number(x[2], 0);
    bool is_or = mrac_eq_is_number(x[1], 1);
    bool is_not = mrac_eq_is_number(x[1], 0) && mrac_eq_is_number(x[2], 1);
    if (!is_and && !is_or && !is_not)
        return (expression){0};
    expression a = condition(self, operand(at, 0));
    if (is_and && is_or)
        return a;
    if (is_not)
        return (expression){mrac_format(self->scope, "!%s", bracketed(self, a, ATOM)), SIGNED};
    expression b = condition(self, operand(at, is_and ? 1 : 2));
    return (expression){mrac_format(self->scope, "%s %s %s", bracketed(self, a, COMPARISON),
                                    is_and ? "&&" : "||", bracketed(self, b, COMPARISON)),
                        LOGICAL};
}

/* A truth that cannot meet a NaN is one of C's own tests. Returns no text for any other value. */
static expression test(mrac_c_graph *self, mrac_c_entry at) {
    static const char *const signs[MRAC_OP_COUNT][2] = {[MRAC_OP_EQUAL] = {"==", "=="},
                                                        [MRAC_OP_LESS] = {"<", ">"},
                                                        [MRAC_OP_LESS_EQUAL] = {"<=", ">="}};
    mrac_operation operation = at.value->operation;
    if (operation == MRAC_OP_IS_FINITE)
        return (expression){
            mrac_format(self->scope, "mrac_all_finite(%s, 1)", address(self, operand(at, 0))),
            ATOM};
    if (!mrac_c_is_plain_truth(at.value) || (operation != MRAC_OP_SELECT && !signs[operation][0]))
        return (expression){0};
    if (operation == MRAC_OP_SELECT)
        return logical(self, at);
    bool turned = at.value->operands[0]->numbers;
    const char *left = bracketed(self, entry(self, operand(at, turned)), SUM);
    return (expression){mrac_format(self->scope, "%s %s %s", left, signs[operation][turned],
                                    bracketed(self, entry(self, operand(at, !turned)), SUM)),
                        COMPARISON};
}

static expression condition(mrac_c_graph *self, mrac_c_entry at) {
    expression own = self->nodes[at.value->id].use.is_pending ? test(self, at) : (expression){0};
    if (own.text)
        return own;
    return (expression){mrac_format(self->scope, "%s != 0", bracketed(self, entry(self, at), SUM)),
                        COMPARISON};
}

static expression ternary(const mrac_c_graph *self, expression when, expression a, expression b) {
    return (expression){
        mrac_format(self->scope, "%s ? %s : %s", when.text, bracketed(self, a, SUM), b.text),
        CHOICE};
}

/* A blend with 0 is a product, unless that could let through a NaN that the blend leaves out. */
static expression choice(mrac_c_graph *self, mrac_c_entry at) {
    const mrac_value *x = at.value->operands;
    if (mrac_c_is_plain_truth(x[0])) {
        expression when = condition(self, operand(at, 0)), taken = entry(self, operand(at, 1));
        return ternary(self, when, taken, entry(self, operand(at, 2)));
    }
    if (!x[0]->is_truth && mrac_eq_is_number(x[2], 0) && !x[1]->may_fail)
        return product(self, operand(at, 0), operand(at, 1));
    if (x[0]->is_truth || !mrac_eq_is_number(x[1], 0) || x[2]->may_fail)
        return function_call(self, at);
    expression rest = infix(self, literal(self, 1), '-', entry(self, operand(at, 0)));
    return infix(self, rest, '*', entry(self, operand(at, 2)));
}

static expression elementwise(mrac_c_graph *self, mrac_c_entry at) {
    static const char signs[MRAC_OP_COUNT] = {
        [MRAC_OP_ADD] = '+', [MRAC_OP_SUBTRACT] = '-', [MRAC_OP_DIVIDE] = '/'};
    mrac_operation operation = at.value->operation;
    if (operation == MRAC_OP_IS_FINITE)
        return ternary(self, test(self, at), literal(self, 1), literal(self, 0));
    if (operation == MRAC_OP_SELECT)
        return choice(self, at);
    if (operation == MRAC_OP_MULTIPLY && !mrac_c_is_square(at.value))
        return product(self, operand(at, 0), operand(at, 1));
    if (operation < MRAC_OP_ADD || operation > MRAC_OP_NEGATE)
        return function_call(self, at);
    expression a = entry(self, operand(at, 0));
    if (operation == MRAC_OP_MULTIPLY)
        return (expression){mrac_format(self->scope, "mrac_square(%s)", a.text), ATOM};
    if (operation == MRAC_OP_NEGATE)
        return (expression){mrac_format(self->scope, "-%s", bracketed(self, a, ATOM)), SIGNED};
    return infix(self, a, signs[operation], entry(self, operand(at, 1)));
}

/* ---- Tables and matrices ---- */

/* 0 for the value, 1 for the slope above a knot, and -1 for that below it. */
static int slope_side(mrac_value table, size_t axis) {
    size_t flags = table->detail.first >> axis;
    return !(flags & MRAC_TABLE_SLOPE) ? 0 : flags & MRAC_TABLE_FROM_BELOW ? -1 : 1;
}

static const char *table(mrac_c_graph *self, mrac_value value) {
    const mrac_value *x = value->operands, *y = x + MRAC_TABLE_PER_AXIS;
    const char *knots = mrac_c_address(self, x[MRAC_TABLE_KNOTS]);
    const char *entries = mrac_c_address(self, value->operands[MRAC_TABLE_ENTRIES]);
    const char *at = entry(self, (mrac_c_entry){x[MRAC_TABLE_ARGUMENT]}).text;
    int slope = slope_side(value, 0);
    size_t columns = mrac_eq_size(x[MRAC_TABLE_KNOTS]), rows = mrac_eq_size(y[MRAC_TABLE_KNOTS]);
    if (rows == 1)
        return mrac_format(self->scope, "mrac_interpolate(%s, %zu, %s, 1, %s, %d)", knots, columns,
                           entries, at, slope);
    const char *y_knots = mrac_c_address(self, y[MRAC_TABLE_KNOTS]);
    return mrac_format(self->scope, "mrac_interpolate_2(%s, %zu, %s, %zu, %s, %s, %s, %d, %d)",
                       knots, columns, y_knots, rows, entries, at,
                       entry(self, (mrac_c_entry){y[MRAC_TABLE_ARGUMENT]}).text, slope,
                       slope_side(value, 1));
}

static const char *bilinear(mrac_c_graph *self, mrac_value value) {
    const mrac_value *left = mrac_c_bilinear_row(value)->operands;
    const char *x = mrac_c_address(self, left[0]), *a = mrac_c_address(self, left[1]);
    return mrac_format(self->scope, "mrac_bilinear(%s, %s, %s, %zu, %zu)", x, a,
                       mrac_c_address(self, value->operands[1]), left[1]->rows, left[1]->columns);
}

/* The factors of term k in an entry of a product. */
static mrac_c_entry left_factor(mrac_c_entry at, size_t k) {
    mrac_c_index inner = {(ptrdiff_t)k};
    return at.value->operation == MRAC_OP_PRODUCT
               ? (mrac_c_entry){at.value->operands[0], at.row, inner}
               : (mrac_c_entry){at.value->operands[0], inner, at.row};
}

static mrac_c_entry right_factor(mrac_c_entry at, size_t k) {
    return (mrac_c_entry){at.value->operands[1], {(ptrdiff_t)k}, at.column};
}

/* One term is shorter than a call. So are two, if that spares the function for strided rows. */
static expression matrix_product(mrac_c_graph *self, mrac_c_entry at) {
    size_t inner = at.value->operands[1]->rows, terms = 0;
    bool strides = at.value->operation == MRAC_OP_PRODUCT && at.value->rows > 1;
    for (size_t k = 0; k < inner; k++)
        terms += !vanishes(self, left_factor(at, k), right_factor(at, k));
    if (terms <= 1 || (terms == 2 && strides && !isnan(known(self, left_factor(at, 0))))) {
        expression sum = literal(self, 0);
        for (size_t k = 0; k < inner; k++)
            sum = infix(self, sum, '+', product(self, left_factor(at, k), right_factor(at, k)));
        return sum;
    }
    const char *a = address(self, left_factor(at, 0)), *b = address(self, right_factor(at, 0));
    return (expression){strides ? mrac_format(self->scope, "mrac_row_times(%s, %zu, %s, %zu)", a,
                                              at.value->rows, b, inner)
                                : mrac_format(self->scope, "mrac_dot(%s, %s, %zu)", a, b, inner),
                        ATOM};
}

/* ---- Any value ---- */

/* The operand of a view is stored or a vector, so an offset serves as its row or its column. */
static expression formula(mrac_c_graph *self, mrac_c_entry at) {
    mrac_value value = at.value, first = value->operands[0];
    switch (value->operation) {
    case MRAC_OP_VIEW:
        return entry(self, first->rows == 1
                               ? (mrac_c_entry){first, .column = offset_of(value->detail, at)}
                               : (mrac_c_entry){first, offset_of(value->detail, at)});
    case MRAC_OP_TABLE:
        return (expression){table(self, value), ATOM};
    case MRAC_OP_DETERMINANT:
        return (expression){mrac_format(self->scope, "mrac_determinant(%s, %zu, %s)",
                                        mrac_c_address(self, first), first->rows,
                                        mrac_c_elimination_room(self, first)),
                            ATOM};
    case MRAC_OP_PRODUCT:
    case MRAC_OP_TRANSPOSED_PRODUCT:
        return mrac_c_bilinear_row(value) ? (expression){bilinear(self, value), ATOM}
                                          : matrix_product(self, at);
    default:
        return elementwise(self, at);
    }
}

/* Such as -bandwidth, which is written in place of -60. */
static bool is_formula_of_constants(mrac_value value) {
    bool is = value->numbers && !value->name && value->operation >= MRAC_OP_ADD &&
              value->operation <= MRAC_OP_NEGATE;
    for (size_t k = 0; k < value->count; k++)
        is &= value->operands[k]->name || !value->operands[k]->count;
    return is;
}

/* An array of zeros needs no room, whatever its name. */
static bool is_plain_number(mrac_value value) {
    for (size_t i = 1; value->numbers && i < mrac_eq_size(value); i++)
        if (value->numbers[i] != value->numbers[0])
            return false;
    return value->numbers && (!value->name || (value->numbers[0] == 0 && mrac_eq_size(value) > 1));
}

/* A long constant with equal columns and a few runs of equal rows, such as Gamma for several blocks
 * of features, is stored as one number for each run. Returns NULL for any other value. */
static const char *entry_by_runs(mrac_c_graph *self, mrac_value value, mrac_c_index row) {
    enum { MOST_RUNS = 8, FEWEST_ROWS = 33 };
    mrac_scope *scope = self->scope;
    if (!value->numbers || value->rows < FEWEST_ROWS || !row.i || row.j || row.constant)
        return NULL;
    for (size_t i = value->rows; i < mrac_eq_size(value); i++)
        if (value->numbers[i] != value->numbers[i % value->rows])
            return NULL;
    double runs[MOST_RUNS] = {value->numbers[0]};
    size_t count = 1;
    mrac_c_text index = mrac_c_text_new(scope);
    for (size_t i = 1; i < value->rows; i++) {
        if (value->numbers[i] == runs[count - 1])
            continue;
        if (count == MOST_RUNS)
            return NULL;
        mrac_c_add(&index, "%s(%s >= %zu)", count > 1 ? " + " : "", index_text(scope, row), i);
        runs[count++] = value->numbers[i];
    }
    return mrac_format(scope, count > 1 ? "%s[%s]" : "%s%s",
                       add_constant(self, value, runs, count).name, index.chars);
}

static expression entry(mrac_c_graph *self, mrac_c_entry at) {
    mrac_value value = at.value;
    if (mrac_eq_is_scalar(value))
        at = (mrac_c_entry){value};
    if (self->nodes[value->id].use.is_pending || is_formula_of_constants(value))
        return formula(self, at);
    if (!isnan(known(self, at)))
        return literal(self, known(self, at));
    if (is_plain_number(value))
        return literal(self, value->numbers[0]);
    const char *text = entry_by_runs(self, value, at.row);
    if (!text)
        text = mrac_c_element(self->scope, mrac_c_place_of(self, value), steps_of(value), at);
    return (expression){text, ATOM};
}

const char *mrac_c_expression(mrac_c_graph *self, mrac_c_entry at) {
    return entry(self, at).text;
}

const char *mrac_c_condition(mrac_c_graph *self, mrac_c_entry at) {
    return condition(self, at).text;
}
