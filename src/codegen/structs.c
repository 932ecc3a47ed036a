/* Adds structs and their members to the unit. */
#include "codegen/unit.h"
#include "equations/graph.h"

#include <string.h>

enum { MOST_ON_ONE_LINE = 4 }; /* numbers, beside their member's name */

static mrac_c_struct *add_struct(mrac_c_unit *unit, mrac_c_struct given) {
    mrac_c_struct **end = &unit->structs;
    while (*end)
        end = &(*end)->next;
    *end = MRAC_NEW(unit->scope, mrac_c_struct, 1);
    **end = given;
    return *end;
}

mrac_c_struct *mrac_c_constants(mrac_c_unit *unit, const char *type, const char *handle,
                                const char *comment) {
    return add_struct(unit, (mrac_c_struct){unit, type, handle, comment, .is_constant = true});
}

/* These types stand in the header, so they take the controller's prefix. */
mrac_c_struct *mrac_c_variables(mrac_c_unit *unit, const char *type, const char *handle,
                                const char *comment) {
    const char *own = mrac_format(unit->scope, "%s_%s", unit->prefix, handle);
    if (type)
        mrac_c_rename(unit, type, own);
    return add_struct(unit, (mrac_c_struct){unit, own, handle, comment});
}

void mrac_c_nest(mrac_c_struct *outer, mrac_c_struct *inner) {
    inner->is_nested = true;
    mrac_c_add_member(outer, (mrac_c_member){inner->type, inner->handle, .nested = inner});
}

static bool has_member(const mrac_c_struct *which, const char *name) {
    for (size_t i = 0; i < which->count; i++)
        if (strcmp(which->members[i].name, name) == 0)
            return true;
    return false;
}

const char *mrac_c_add_member(mrac_c_struct *to, mrac_c_member member) {
    mrac_scope *scope = to->unit->scope;
    const char *wanted = member.name;
    for (size_t suffix = to->count; has_member(to, member.name); suffix++)
        member.name = mrac_format(scope, "%s_%zu", wanted, suffix);
    to->members = mrac_eq_grow(scope, to->members, to->count, sizeof member);
    to->members[to->count++] = member;
    return to->is_constant
               ? mrac_format(scope, "%s.%s", mrac_c_upper(scope, to->handle), member.name)
               : mrac_format(scope, "%s->%s", to->handle, member.name);
}

const char *mrac_c_variable(mrac_c_struct *to, const char *name, size_t count,
                            const char *comment) {
    return mrac_c_add_member(to, (mrac_c_member){"double", name, count, comment});
}

static const char *add_constant(mrac_c_struct *to, const char *type, const char *name, size_t count,
                                const char *value) {
    return mrac_c_add_member(to, (mrac_c_member){type, name, count, .value = value});
}

/* In braces. A long list has a line for each `row` numbers. */
static const char *list_numbers(mrac_scope *scope, const double *values, size_t count, size_t row) {
    const char *new_line = count > MOST_ON_ONE_LINE ? "\n        " : "";
    mrac_c_text text = mrac_c_text_new(scope);
    for (size_t i = 0; i < count; i++)
        mrac_c_add(&text, "%s%s%s", i ? "," : "{",
                   i % row == 0 && (*new_line || i == 0) ? new_line : " ",
                   mrac_c_number(scope, values[i]));
    return mrac_format(scope, "%s}", text.chars);
}

const char *mrac_c_real(mrac_c_struct *to, const char *name, double value) {
    return add_constant(to, "double", name, 0, mrac_c_number(to->unit->scope, value));
}

const char *mrac_c_reals(mrac_c_struct *to, const char *name, const double *values, size_t count) {
    return add_constant(to, "double", name, count,
                        list_numbers(to->unit->scope, values, count, count));
}

const char *mrac_c_matrix(mrac_c_struct *to, const char *name, mrac_matrix matrix) {
    mrac_scope *scope = to->unit->scope;
    size_t count = matrix.rows * matrix.columns;
    const char *values = list_numbers(scope, matrix.values, count, matrix.columns);
    return add_constant(to, "mrac_matrix", name, 0,
                        mrac_format(scope, "{%zu, %zu, %s%s}", matrix.rows, matrix.columns,
                                    count ? "(const double[])" : "", count ? values : "NULL"));
}

void mrac_c_size(mrac_c_struct *to, const char *name, size_t value) {
    add_constant(to, "size_t", name, 0, mrac_format(to->unit->scope, "%zu", value));
}

void mrac_c_sizes(mrac_c_struct *to, const char *name, const size_t *values, size_t count) {
    mrac_scope *scope = to->unit->scope;
    mrac_c_text text = mrac_c_text_new(scope);
    for (size_t i = 0; i < count; i++)
        mrac_c_add(&text, "%s%s", i ? ", " : "",
                   values[i] == SIZE_MAX ? "SIZE_MAX" : mrac_format(scope, "%zu", values[i]));
    add_constant(to, "size_t", name, count, mrac_format(scope, "{%s}", text.chars));
}

void mrac_c_flag(mrac_c_struct *to, const char *name, bool value) {
    add_constant(to, "bool", name, 0, value ? "true" : "false");
    mrac_c_assume(to->unit, mrac_format(to->unit->scope, "%s->%s", to->handle, name), value);
}

void mrac_c_pointer(mrac_c_struct *to, const mrac_c_struct *target) {
    mrac_scope *scope = to->unit->scope;
    add_constant(to, mrac_format(scope, "const %s *", target->type), target->handle, 0,
                 mrac_format(scope, "&%s", mrac_c_upper(scope, target->handle)));
}
