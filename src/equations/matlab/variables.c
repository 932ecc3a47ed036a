#include "equations/matlab/frame.h"

/* To copy a variable and to compare its name, counted in multiplications. */
enum { COPY_COST = 200, COMPARE_COST = 5 };

const char *mrac_field_part(const char *whole, const char *name) {
    size_t length = strlen(name);
    return strncmp(whole, name, length) == 0 && strchr(".", whole[length]) ? whole + length : NULL;
}

mrac_variable *mrac_variable_named(mrac_graph *graph, mrac_variables list, const char *name) {
    mrac_eq_spend(graph, (double)list.count * COMPARE_COST);
    return MRAC_NAMED(list.items, list.count, name);
}

bool mrac_has_fields(const mrac_frame *frame, const char *name) {
    mrac_eq_spend(frame->graph, (double)frame->now.count * COMPARE_COST);
    bool found = false;
    for (size_t i = 0; i < frame->now.count; i++)
        found |= mrac_field_part(frame->now.items[i].name, name) != NULL;
    return found;
}

static void add(mrac_graph *graph, mrac_variables *list, mrac_variable variable) {
    mrac_eq_spend(graph, COPY_COST);
    MRAC_APPEND(graph->scope, list->items, list->count, variable);
}

mrac_variables mrac_variables_of(mrac_graph *graph, mrac_value matrix) {
    mrac_variables list = {0};
    add(graph, &list, (mrac_variable){"", matrix});
    return list;
}

mrac_variables mrac_variables_copy(mrac_graph *graph, mrac_variables list) {
    mrac_variables copy = {.reached = list.reached};
    for (size_t i = 0; i < list.count; i++)
        add(graph, &copy, list.items[i]);
    return copy;
}

void mrac_variables_set(mrac_graph *graph, mrac_variables *list, const char *name,
                        mrac_variables value) {
    mrac_eq_spend(graph, (double)list->count * 2 * COMPARE_COST);
    for (size_t i = list->count; i-- > 0;)
        if (mrac_field_part(list->items[i].name, name) ||
            mrac_field_part(name, list->items[i].name))
            list->items[i] = list->items[--list->count];
    for (size_t i = 0; i < value.count; i++) {
        const char *whole = mrac_format(graph->scope, "%s%s", name, value.items[i].name);
        mrac_eq_spend(graph, (double)strlen(whole) * COPY_COST / sizeof(mrac_variable));
        add(graph, list, (mrac_variable){whole, value.items[i].value});
    }
}

void mrac_set_matrix(mrac_frame *frame, const char *name, mrac_value matrix) {
    mrac_variables_set(frame->graph, &frame->now, name, mrac_variables_of(frame->graph, matrix));
}

bool mrac_is_reached(mrac_variables list) {
    return list.reached && !mrac_eq_is_number(list.reached, 0);
}

/* The entries that both branches share do not come to depend on the condition. */
static mrac_value choose(mrac_graph *graph, mrac_value condition, mrac_value a, mrac_value b) {
    if (a == b || !a || !b || !mrac_eq_same_shape(a, b))
        return a == b ? a : NULL;
    mrac_value *entries = mrac_eq_list(graph, mrac_eq_size(a));
    for (size_t i = 0; i < mrac_eq_size(a); i++) {
        mrac_value taken = mrac_eq_entry(graph, a, i), other = mrac_eq_entry(graph, b, i);
        entries[i] = taken == other ? taken : mrac_eq_select(graph, condition, taken, other);
    }
    return mrac_eq_join(graph, a->rows, a->columns, entries, mrac_eq_size(a));
}

static mrac_variable unassigned(mrac_graph *graph, const mrac_variable *like) {
    mrac_value a = like->value;
    return (mrac_variable){like->name, a ? mrac_eq_filled(graph, a->rows, a->columns, NAN) : NULL,
                           true};
}

mrac_variables mrac_variables_merge(mrac_graph *graph, mrac_value condition, mrac_variables taken,
                                    mrac_variables other) {
    if (!mrac_is_reached(taken) || !mrac_is_reached(other))
        return mrac_is_reached(taken) ? taken : other;
    for (size_t i = 0; i < taken.count; i++)
        if (!mrac_variable_named(graph, other, taken.items[i].name))
            add(graph, &other, unassigned(graph, &taken.items[i]));
    for (mrac_variable *b = other.items; b && b < other.items + other.count; b++) {
        const mrac_variable *found = mrac_variable_named(graph, taken, b->name);
        mrac_variable a = found ? *found : unassigned(graph, b);
        b->value = choose(graph, condition, a.value, b->value);
        b->partial |= a.partial;
    }
    other.reached = mrac_eq_select(graph, taken.reached, mrac_eq_number(graph, 1), other.reached);
    return other;
}
