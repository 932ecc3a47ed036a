#include "equations/box.h"

#include "equations/compute.h"
#include "equations/lookup.h"

/* ---- One node ---- */

static void elementwise(mrac_value node, const mrac_range *const *operands, mrac_range *out) {
    bool squares = mrac_eq_is_squaring(node);
    for (size_t i = 0; i < mrac_eq_size(node); i++) {
        mrac_range x[3] = {{0}};
        for (size_t k = 0; k < node->count; k++)
            x[k] = operands[k][mrac_eq_is_scalar(node->operands[k]) ? 0 : i];
        out[i] = squares ? mrac_range_square(x[0]) : mrac_range_apply(node->operation, x);
    }
}

static void rearrange(mrac_value node, const mrac_range *from, mrac_range *out) {
    bool scatters = node->operation == MRAC_OP_SCATTER;
    mrac_value shape = scatters ? node->operands[0] : node;
    memset(out, 0, mrac_eq_size(node) * sizeof *out);
    for (size_t i = 0; i < mrac_eq_size(shape); i++) {
        size_t at = mrac_eq_offset(&node->detail, i % shape->rows, i / shape->rows);
        if (scatters)
            out[at] = mrac_range_add(out[at], from[i]);
        else
            out[i] = from[at];
    }
}

static mrac_value unsliced(mrac_value a) {
    return mrac_eq_is_slice(a) && mrac_eq_size(a) == mrac_eq_size(a->operands[0]) ? a->operands[0]
                                                                                  : a;
}

static void product(mrac_value node, const mrac_range *a, const mrac_range *b, mrac_range *out) {
    size_t inner = node->operands[1]->rows;
    bool turned = node->operation == MRAC_OP_TRANSPOSED_PRODUCT;
    bool squares =
        mrac_eq_is_scalar(node) && unsliced(node->operands[0]) == unsliced(node->operands[1]);
    for (size_t at = 0; at < mrac_eq_size(node); at++) {
        size_t i = at % node->rows, j = at / node->rows;
        out[at] = (mrac_range){0};
        for (size_t k = 0; k < inner; k++) {
            mrac_range left = a[turned ? k + i * inner : i + k * node->rows];
            mrac_range term =
                squares ? mrac_range_square(left) : mrac_range_multiply(left, b[k + j * inner]);
            out[at] = mrac_range_add(out[at], term);
        }
    }
}

static mrac_range less_product(mrac_range from, mrac_range a, mrac_range b) {
    return mrac_range_subtract(from, mrac_range_multiply(a, b));
}

/* As in arithmetic.h, but the pivot is the entry that stays furthest from zero. */
static void reduce(mrac_range *columns, size_t n, size_t count, size_t k, size_t pivot,
                   const mrac_range *multipliers) {
    for (mrac_range *column = columns; column < columns + count * n; column += n) {
        mrac_range top = column[pivot];
        column[pivot] = column[k];
        column[k] = top;
        for (size_t i = k + 1; i < n; i++)
            column[i] = multipliers == column ? mrac_range_divide(column[i], top)
                                              : less_product(column[i], multipliers[i], top);
    }
}

static mrac_range eliminate(mrac_range *a, size_t n, mrac_range *b, size_t count) {
    mrac_range determinant = {1, 1};
    for (size_t k = 0; k < n; k++) {
        mrac_range *column = a + k * n;
        size_t pivot = k;
        for (size_t i = k + 1; i < n; i++)
            if (mrac_range_abs(column[i]).low > mrac_range_abs(column[pivot]).low)
                pivot = i;
        reduce(column, n, n - k, k, pivot, column);
        reduce(b, n, count, k, pivot, column);
        determinant = mrac_range_multiply(determinant, column[k]);
        if (pivot != k)
            determinant = mrac_range_subtract((mrac_range){0}, determinant);
    }
    return determinant;
}

static void solve(mrac_value node, const mrac_range *const *operands, mrac_range *out) {
    size_t n = node->operands[0]->rows, size = mrac_eq_size(node);
    mrac_range *upper = memcpy(out + size, operands[0], n * n * sizeof *out);
    if (node->operation == MRAC_OP_DETERMINANT) {
        *out = eliminate(upper, n, out, 0);
        return;
    }
    eliminate(upper, n, memcpy(out, operands[1], size * sizeof *out), node->columns);
    for (mrac_range *x = out; x < out + size; x += n)
        for (size_t k = n; k-- > 0;) {
            x[k] = mrac_range_divide(x[k], upper[k + k * n]);
            for (size_t i = 0; i < k; i++)
                x[i] = less_product(x[i], upper[i + k * n], x[k]);
        }
}

void mrac_eq_enclose(mrac_value node, const mrac_range *const *operands, mrac_range *out) {
    switch (node->operation) {
    case MRAC_OP_VIEW:
    case MRAC_OP_SCATTER:
        rearrange(node, operands[0], out);
        break;
    case MRAC_OP_JOIN:
        for (size_t k = 0; k < node->count; out += mrac_eq_size(node->operands[k++]))
            memcpy(out, operands[k], mrac_eq_size(node->operands[k]) * sizeof *out);
        break;
    case MRAC_OP_PRODUCT:
    case MRAC_OP_TRANSPOSED_PRODUCT:
        product(node, operands[0], operands[1], out);
        break;
    case MRAC_OP_SOLVE:
    case MRAC_OP_DETERMINANT:
        solve(node, operands, out);
        break;
    case MRAC_OP_CALL:
        for (size_t i = 0; i < mrac_eq_size(node); i++)
            out[i] = MRAC_ANYTHING;
        break;
    case MRAC_OP_SEGMENT:
        *out = mrac_table_segments(node->operands[1], *operands[0]);
        break;
    case MRAC_OP_TABLE:
        *out = mrac_table_range(node, operands);
        break;
    default:
        elementwise(node, operands, out);
    }
}

/* ---- A program ---- */

static bool is_computed(mrac_value node) {
    return node->count || node->operation == MRAC_OP_CALL;
}

/* A slice shares the ranges of what it is taken from. */
static mrac_range *make_ranges(mrac_scope *scope, const mrac_box *box,
                               const mrac_program_step *step) {
    mrac_value node = step->node;
    if (mrac_eq_is_slice(node))
        return box->ranges[step->operands[0]] + node->detail.first;
    mrac_range *ranges = mrac_allocate_small(scope, mrac_eq_room(node) * sizeof *ranges);
    for (size_t i = 0; !is_computed(node) && i < mrac_eq_size(node); i++)
        ranges[i] = node->numbers ? mrac_range_at(node->numbers[i]) : MRAC_ANYTHING;
    return ranges;
}

mrac_box *mrac_box_new(mrac_scope *scope, const mrac_program *program) {
    mrac_box *box = MRAC_KEEP(scope, mrac_box, program,
                              mrac_allocate_small(scope, program->step_count * sizeof(void *)),
                              mrac_allocate_small(scope, program->most_operands * sizeof(void *)));
    for (size_t i = 0; i < program->step_count; i++)
        box->ranges[i] = make_ranges(scope, box, &program->steps[i]);
    return box;
}

static void set_step(mrac_box *box, size_t step, const double *a, const double *b) {
    for (size_t i = 0; i < mrac_eq_size(box->program->steps[step].node); i++)
        box->ranges[step][i] = mrac_range_hull(mrac_range_at(a[i]), mrac_range_at(b[i]));
}

void mrac_box_set(mrac_box *box, mrac_value input, const double *a, const double *b) {
    size_t step = mrac_program_input(box->program, input);
    if (step != MRAC_NO_STEP)
        set_step(box, step, a, b);
}

void mrac_box_start(mrac_box *box, const mrac_workspace *work) {
    for (size_t i = 0; i < box->program->step_count; i++) {
        mrac_value node = box->program->steps[i].node;
        if (!node->varies && !node->numbers && !is_computed(node))
            set_step(box, i, work->values[i], work->values[i]);
    }
}

void mrac_box_run(mrac_box *box) {
    for (size_t i = 0; i < box->program->step_count; i++) {
        const mrac_program_step *step = &box->program->steps[i];
        if (!is_computed(step->node) || mrac_eq_is_slice(step->node))
            continue;
        for (size_t k = 0; k < step->node->count; k++)
            box->operands[k] = box->ranges[step->operands[k]];
        mrac_eq_enclose(step->node, box->operands, box->ranges[i]);
    }
}
