/* Writes out the unit's structs, with the members that the code uses. */
#include "codegen/unit.h"

#include <string.h>

enum { WORD_BYTES = 8, COMMENT_COLUMN = 28 };

#define EACH_MEMBER(member, of)                                                                    \
    for (mrac_c_member *member = (of)->members; member && member < (of)->members + (of)->count;    \
         member++)

void mrac_c_mark_members(mrac_c_unit *unit, const char *code) {
    mrac_scope *scope = unit->scope;
    for (mrac_c_struct *each = unit->structs; each; each = each->next)
        EACH_MEMBER (member, each)
            member->used =
                member->used ||
                mrac_c_find(code, mrac_format(scope, "%s->%s", each->handle, member->name)) ||
                mrac_c_find(code, mrac_format(scope, "%s.%s", mrac_c_upper(scope, each->handle),
                                              member->name));
}

bool mrac_c_is_used(const mrac_c_struct *which) {
    for (size_t i = 0; i < which->count; i++)
        if (which->members[i].used)
            return true;
    return false;
}

static bool is_pointer(const mrac_c_member *member) {
    return member->type[strlen(member->type) - 1] == '*';
}

static void declare_members(mrac_c_text *text, const mrac_c_struct *which) {
    mrac_scope *scope = text->scope;
    EACH_MEMBER (each, which) {
        if (!each->used)
            continue;
        const char *line =
            mrac_format(scope, "%s%s%s%s;", each->type, is_pointer(each) ? "" : " ", each->name,
                        each->count ? mrac_format(scope, "[%zu]", each->count) : "");
        if (each->comment)
            mrac_c_line(text, "%-*s /* %s */", COMMENT_COLUMN, line, each->comment);
        else
            mrac_c_line(text, "%s", line);
    }
}

static void define_type(mrac_c_text *text, const mrac_c_struct *which) {
    mrac_c_add(text, "typedef struct {\n");
    declare_members(text, which);
    mrac_c_add(text, "} %s;\n", which->type);
}

static void define_constants(mrac_c_text *text, const mrac_c_struct *which) {
    const char *object = mrac_c_upper(text->scope, which->handle);
    mrac_c_add(text, "\n/* %s */\n", which->comment);
    if (which->type) {
        define_type(text, which);
        mrac_c_add(text, "\nstatic const %s %s = {\n", which->type, object);
    } else {
        mrac_c_add(text, "static const struct {\n");
        declare_members(text, which);
        mrac_c_add(text, "} %s = {\n", object);
    }
    EACH_MEMBER (each, which)
        if (each->used)
            mrac_c_add(text, "    .%s = %s,\n", each->name, each->value);
    mrac_c_add(text, "};\n");
}

const char *mrac_c_declare_constants(const mrac_c_unit *unit) {
    mrac_c_text text = mrac_c_text_new(unit->scope);
    for (const mrac_c_struct *each = unit->structs; each; each = each->next)
        if (each->is_constant && mrac_c_is_used(each))
            define_constants(&text, each);
    return text.chars;
}

const char *mrac_c_declare_variables(const mrac_c_unit *unit) {
    mrac_c_text text = mrac_c_text_new(unit->scope);
    for (const mrac_c_struct *each = unit->structs; each; each = each->next)
        if (!each->is_constant && mrac_c_is_used(each)) {
            mrac_c_add(&text, "\n/* %s */\n", each->comment);
            define_type(&text, each);
        }
    return text.chars;
}

static size_t alignment_of(const mrac_c_struct *which);

static size_t member_alignment(const mrac_c_struct *owner, const mrac_c_member *member) {
    if (member->nested)
        return alignment_of(member->nested);
    bool is_float = owner->unit->single_precision && strcmp(member->type, "double") == 0;
    return is_float ? sizeof(float) : WORD_BYTES;
}

static size_t alignment_of(const mrac_c_struct *which) {
    size_t most = 1;
    EACH_MEMBER (each, which)
        if (each->used && member_alignment(which, each) > most)
            most = member_alignment(which, each);
    return most;
}

static size_t round_up(size_t bytes, size_t alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

size_t mrac_c_bytes(const mrac_c_struct *which) {
    size_t bytes = 0;
    EACH_MEMBER (each, which) {
        size_t alignment = member_alignment(which, each);
        size_t size = each->nested ? mrac_c_bytes(each->nested) : alignment;
        if (each->used)
            bytes = round_up(bytes, alignment) + size * (each->count ? each->count : 1);
    }
    return round_up(bytes, alignment_of(which));
}
