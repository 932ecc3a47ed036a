#include "equations/switches.h"

#include "equations/elementwise.h"
#include "equations/lookup.h"

double mrac_switch_branch(const mrac_switch *of, double argument) {
    if (of->thresholds == MRAC_AT_KNOTS)
        return mrac_table_segment(of->knots, argument);
    if (of->thresholds == MRAC_AT_ZERO)
        return isnan(argument) ? argument : (double)(argument >= 0);
    return floor(of->thresholds == MRAC_AT_HALVES ? argument + 0.5 : argument);
}

double mrac_switch_threshold(const mrac_switch *of, double branch) {
    if (of->thresholds == MRAC_AT_WHOLE_NUMBERS || of->thresholds == MRAC_AT_HALVES)
        return branch + (of->thresholds == MRAC_AT_HALVES ? 0.5 : 1);
    if (!(branch >= 0))
        return -INFINITY;
    if (branch >= (of->knots ? (double)mrac_eq_size(of->knots) : 1))
        return INFINITY;
    return of->knots ? of->knots->numbers[(size_t)branch] : 0;
}

static bool is_factor(mrac_value a) {
    return isfinite(mrac_eq_as_number(a)) && !mrac_eq_is_number(a, 0);
}

static bool is_even(mrac_value a) {
    return a->operation == MRAC_OP_ABS || mrac_eq_is_squaring(a) ||
           (a->operation == MRAC_OP_SQRT && is_even(a->operands[0]));
}

/* a - b, without the signs and constant factors that do not move its zero. */
static mrac_value difference(mrac_graph *graph, mrac_value a, mrac_value b, double *factor) {
    for (;;) {
        if (b && (a->numbers || (!b->numbers && a->id > b->id))) {
            mrac_value first = b;
            b = a;
            a = first;
            *factor = -*factor;
        }
        if (b && !mrac_eq_is_number(b, 0))
            return mrac_eq_subtract(graph, a, b);
        b = NULL;
        mrac_operation operation = a->operation;
        const mrac_value *x = a->operands;
        if (operation == MRAC_OP_SUBTRACT) {
            a = x[0];
            b = x[1];
        } else if (operation == MRAC_OP_ADD && (x[0]->numbers || x[1]->numbers)) {
            a = x[x[0]->numbers != NULL];
            b = mrac_eq_negate(graph, x[x[0]->numbers == NULL]);
        } else if (operation == MRAC_OP_NEGATE) {
            a = x[0];
            *factor = -*factor;
        } else if (operation == MRAC_OP_MULTIPLY && (is_factor(x[0]) || is_factor(x[1]))) {
            a = x[!is_factor(x[1])];
            *factor *= x[is_factor(x[1])]->numbers[0];
        } else if (operation == MRAC_OP_DIVIDE && is_factor(x[1])) {
            a = x[0];
            *factor /= x[1]->numbers[0];
        } else {
            return a;
        }
    }
}

static mrac_value key(mrac_graph *graph, mrac_operation operation, mrac_value a) {
    return mrac_eq_make(graph, (mrac_graph_node){operation, a->rows, a->columns, 1, &a});
}

mrac_value mrac_switch_key(mrac_graph *graph, mrac_value corner, mrac_corner_form *form) {
    mrac_operation operation = corner->operation;
    if (!corner->varies || corner->unwatched || !mrac_operations[operation].corner ||
        !mrac_eq_size(corner))
        return NULL;
    mrac_value a = corner->operands[0];
    *form = (mrac_corner_form){1};
    if (operation == MRAC_OP_SEGMENT || operation == MRAC_OP_ROUND)
        return corner;
    if (operation == MRAC_OP_FLOOR || operation == MRAC_OP_CEIL)
        return key(graph, MRAC_OP_FLOOR, a);
    if (operation == MRAC_OP_ATAN2 && !a->varies)
        return NULL;
    bool compares = corner->count > 1 && operation != MRAC_OP_ATAN2;
    a = difference(graph, a, compares ? corner->operands[1] : NULL, &form->factor);
    for (double inner = 1; mrac_operations[operation].corner == MRAC_JUMP && is_even(a);
         form->even = true)
        a = difference(graph, a->operands[0], NULL, &inner);
    a = mrac_eq_dense(graph, mrac_eq_spread(graph, a, corner->rows, corner->columns));
    return key(graph, MRAC_OP_SIGN, a);
}

mrac_switch mrac_switch_from_key(mrac_value key) {
    static const mrac_thresholds thresholds[MRAC_OP_COUNT] = {[MRAC_OP_SIGN] = MRAC_AT_ZERO,
                                                              [MRAC_OP_FLOOR] =
                                                                  MRAC_AT_WHOLE_NUMBERS,
                                                              [MRAC_OP_ROUND] = MRAC_AT_HALVES,
                                                              [MRAC_OP_SEGMENT] = MRAC_AT_KNOTS};
    return (mrac_switch){key->operands[0], thresholds[key->operation],
                         key->operation == MRAC_OP_SEGMENT ? key->operands[1] : NULL};
}
