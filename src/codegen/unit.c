#include "codegen/unit.h"

#include <float.h>

enum { COMMENT_COLUMN = 28, MOST_ON_ONE_LINE = 4, SHORT_BYTES = 128 };

mrac_c_struct *mrac_c_constants(mrac_c_unit *unit, const char *name, const char *comment) {
    mrac_c_struct **end = &unit->structs;
    while (*end)
        end = &(*end)->next;
    return *end = MRAC_KEEP(unit->scope, mrac_c_struct, unit, NULL, name, comment);
}

mrac_c_struct *mrac_c_variables(mrac_c_unit *unit, const char *name, const char *comment) {
    mrac_c_struct *added = mrac_c_constants(unit, name, comment);
    added->type = mrac_format(unit->scope, "%s_%s", unit->prefix, name);
    return added;
}

/* A compiler builds single numbers into its code. Their struct then takes no room, unless it also
 * holds an array. */
mrac_c_unit *mrac_c_unit_new(mrac_scope *scope, const char *prefix, bool single_precision) {
    mrac_c_unit *unit = MRAC_KEEP(scope, mrac_c_unit, scope, prefix, single_precision,
                                  .functions = mrac_c_text_new(scope));
    unit->constants = mrac_c_constants(unit, "CONSTANTS", "The numbers in the equations.");
    unit->arrays = mrac_c_constants(unit, "ARRAYS", "Their arrays. Matrices go column by column.");
    unit->wires = mrac_c_variables(unit, "wires", "The signals between the controller's blocks.");
    unit->next = mrac_c_variables(unit, "next", "The states after an update.");
    unit->scratch = mrac_c_variables(unit, "scratch", "Intermediate results.");
    unit->z = mrac_c_variables(unit, "z", "The states. Matrices go column by column.");
    mrac_c_variables(unit, "dz", NULL)->type = unit->z->type;
    return unit;
}

/* A tiny number may guard a division, so it does not become zero. */
const char *mrac_c_literal(const mrac_c_unit *unit, double number) {
    if (isnan(number))
        return "(mrac_real)NAN";
    if (isinf(number))
        return number > 0 ? "(mrac_real)INFINITY" : "-(mrac_real)INFINITY";
    if (unit->single_precision && fabs(number) > FLT_MAX)
        mrac_fail(unit->scope, MRAC_BAD_INPUT,
                  "--float: the controller has the constant %g, which is too large for single "
                  "precision",
                  number);
    if (unit->single_precision && number != 0)
        number = copysign(fmax(fabs(number), FLT_MIN), number);
    return mrac_c_number(unit->scope, number, unit->single_precision);
}

/* ---- Members ---- */

/* In each of these structs, the first member has the strictest alignment. */
static size_t alignment_of(const mrac_c_unit *unit, const mrac_c_member *member) {
    if (member->nested)
        return alignment_of(unit, member->nested->members);
    if (!member->type)
        return unit->single_precision ? sizeof(float) : sizeof(double);
    return strcmp(member->type, "bool") == 0 ? sizeof(bool) : sizeof(uint64_t);
}

static size_t bytes_of(const mrac_c_unit *unit, const mrac_c_member *member) {
    return member->nested ? mrac_c_bytes(member->nested)
                          : alignment_of(unit, member) * (member->count ? member->count : 1);
}

static size_t round_up(size_t bytes, size_t alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

size_t mrac_c_bytes(const mrac_c_struct *which) {
    size_t bytes = 0;
    for (const mrac_c_member *each = which->members; each < which->members + which->count; each++)
        bytes = round_up(bytes, alignment_of(which->unit, each)) + bytes_of(which->unit, each);
    return round_up(bytes, alignment_of(which->unit, which->members));
}

/* A constant that is there already is not added again. Long variables go after the short ones of
 * their rank, since a processor reaches a small offset with fewer instructions. */
mrac_c_place mrac_c_add_member(mrac_c_struct *to, mrac_c_member member) {
    mrac_scope *scope = to->unit->scope;
    const char *wanted = member.name;
    const mrac_c_member *old;
    for (size_t suffix = 2; (old = MRAC_NAMED(to->members, to->count, member.name)) &&
                            !(member.value && strcmp(old->value, member.value) == 0);
         suffix++)
        member.name = mrac_format(scope, "%s_%zu", wanted, suffix);
    member.rank = 2 * member.rank + (to->type && bytes_of(to->unit, &member) > SHORT_BYTES);
    if (!old) {
        to->members = mrac_grow(scope, to->members, to->count, sizeof member);
        size_t at = to->count++;
        for (; at > 0 && to->members[at - 1].rank > member.rank; at--)
            to->members[at] = to->members[at - 1];
        to->members[at] = member;
    }
    return (mrac_c_place){mrac_format(scope, to->type ? "%s->%s" : "%s.%s", to->name, member.name),
                          member.count};
}

mrac_c_place mrac_c_variable(mrac_c_struct *to, const char *name, size_t count,
                             const char *comment) {
    return mrac_c_add_member(to, (mrac_c_member){NULL, name, count, comment});
}

mrac_c_place mrac_c_reals(mrac_c_struct *to, const char *name, const double *values, size_t count) {
    mrac_c_text list = mrac_c_text_new(to->unit->scope);
    const char *opening = count > MOST_ON_ONE_LINE ? "{\n        " : "{";
    for (size_t i = 0; i < count; i++)
        mrac_c_add(&list, "%s%s", i ? ", " : opening, mrac_c_literal(to->unit, values[i]));
    mrac_c_add(&list, "%s", count ? "}" : mrac_c_literal(to->unit, *values));
    return mrac_c_add_member(to, (mrac_c_member){NULL, name, count, .value = list.chars});
}

mrac_c_place mrac_c_sizes(mrac_c_struct *to, const char *name, const size_t *values, size_t count) {
    mrac_c_text list = mrac_c_text_new(to->unit->scope);
    for (size_t i = 0; i < count; i++)
        mrac_c_add(&list, "%s%zu%s", i ? "" : "{", values[i], i + 1 < count ? ", " : "}");
    return mrac_c_add_member(to, (mrac_c_member){"size_t", name, count, .value = list.chars});
}

/* ---- Text ---- */

void mrac_c_function(mrac_c_unit *unit, const char *comment, const char *name,
                     const char *parameters, const char *body) {
    mrac_c_add(&unit->functions, "\n/* %s */\nstatic void %s(%s_state *state%s) {\n%s}\n", comment,
               name, unit->prefix, parameters, body);
}

static void define_struct(mrac_c_text *text, const mrac_c_struct *which) {
    const char *real = which->unit->single_precision ? "float" : "double";
    mrac_c_text values = mrac_c_text_new(text->scope);
    mrac_c_add(text, "\n/* %s */\n%s struct {\n", which->comment,
               which->type ? "typedef" : "static const");
    for (const mrac_c_member *each = which->members; each < which->members + which->count; each++) {
        const char *line = mrac_format(text->scope, each->count ? "%s %s[%zu];" : "%s %s;",
                                       each->type ? each->type : real, each->name, each->count);
        if (each->comment)
            line = mrac_format(text->scope, "%-*s /* %s */", COMMENT_COLUMN, line, each->comment);
        mrac_c_line(text, "%s", line);
        if (each->value)
            mrac_c_add(&values, "    .%s = %s,\n", each->name, each->value);
    }
    if (which->type)
        mrac_c_add(text, "} %s;\n", which->type);
    else
        mrac_c_add(text, "} %s = {\n%s};\n", which->name, values.chars);
}

const char *mrac_c_declare(const mrac_c_unit *unit, bool constants) {
    mrac_c_text text = mrac_c_text_new(unit->scope);
    for (const mrac_c_struct *each = unit->structs; each; each = each->next)
        if (each->count && !each->type == constants)
            define_struct(&text, each);
    return text.chars;
}
