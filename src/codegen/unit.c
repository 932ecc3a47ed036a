#include "codegen/unit.h"

#include "equations/graph.h"

#include <string.h>

/* The library's vector kernels, and the plain loops that stand for them. */
static const mrac_c_renaming plain_kernels[] = {
    {"mrac_long_dot", "mrac_dot"},          {"mrac_any_dot", "mrac_dot"},
    {"mrac_long_dots", "mrac_dots"},        {"mrac_long_scale", "mrac_scale"},
    {"mrac_long_sum", "mrac_weighted_sum"}, {"mrac_any_subtract", "mrac_subtract_multiple"},
    {"mrac_long_combine", "mrac_combine"}};

mrac_c_unit *mrac_c_unit_new(mrac_scope *scope, const char *prefix, bool single_precision) {
    mrac_c_unit *unit = MRAC_NEW(scope, mrac_c_unit, 1);
    *unit = (mrac_c_unit){scope, prefix, single_precision};
    mrac_c_text *texts[] = {&unit->functions, &unit->start, &unit->output, &unit->update,
                            &unit->remember,  &unit->rate,  &unit->finish};
    for (size_t i = 0; i < MRAC_LENGTH(texts); i++)
        *texts[i] = mrac_c_text_new(scope);
    mrac_c_rename(unit, "mrac_c_state", mrac_format(scope, "%s_state", prefix));
    for (size_t i = 0; i < MRAC_LENGTH(plain_kernels); i++)
        mrac_c_rename(unit, plain_kernels[i].from, plain_kernels[i].to);
    unit->design = mrac_c_constants(unit, "mrac_design", "design",
                                    "The design. Each matrix is given row by row.");
    unit->constants = mrac_c_constants(
        unit, NULL, "constants", "The constants of the equations. Matrices go column by column.");
    unit->wires = mrac_c_variables(unit, "mrac_wires", "wires",
                                   "The signals between the parts of the controller.");
    unit->z = mrac_c_variables(unit, NULL, "z",
                               "The states that are integrated. Matrices go column by column.");
    unit->scratch = mrac_c_variables(unit, NULL, "scratch", "Intermediate results.");
    return unit;
}

void mrac_c_assume(mrac_c_unit *unit, const char *condition, bool holds) {
    unit->assumptions =
        mrac_eq_grow(unit->scope, unit->assumptions, unit->assumption_count, sizeof(char *));
    unit->assumptions[unit->assumption_count++] =
        mrac_format(unit->scope, "%s%s", holds ? "" : "!", condition);
}

void mrac_c_rename(mrac_c_unit *unit, const char *from, const char *to) {
    unit->renamings =
        mrac_eq_grow(unit->scope, unit->renamings, unit->renaming_count, sizeof(mrac_c_renaming));
    unit->renamings[unit->renaming_count++] = (mrac_c_renaming){from, to};
}

const char *mrac_c_renamed(const mrac_c_unit *unit, const char *code) {
    for (size_t i = 0; i < unit->renaming_count; i++)
        code = mrac_c_replace(unit->scope, code, unit->renamings[i].from, unit->renamings[i].to);
    return code;
}

void mrac_c_start_from_outputs(mrac_c_unit *unit) {
    mrac_c_add(&unit->start, "%s", unit->output.chars + unit->outputs_in_start);
    unit->outputs_in_start = unit->output.length;
}

static void declare_handle(mrac_c_text *to, const char *type, const char *handle,
                           const char *body) {
    if (mrac_c_find(body, handle))
        mrac_c_line(to, "%s *%s = &state->%s;", type, handle, handle);
}

void mrac_c_function(mrac_c_unit *unit, const char *comment, const char *signature,
                     const char *body) {
    mrac_c_text text = mrac_c_text_new(unit->scope);
    if (comment)
        mrac_c_add(&text, "/* %s */\n", comment);
    mrac_c_add(&text, "%s {\n", signature);
    for (const mrac_c_struct *each = unit->structs; each; each = each->next)
        if (!each->is_constant && !each->is_nested && mrac_c_find(signature, "state"))
            declare_handle(&text, each->type, each->handle, body);
    if (mrac_c_find(signature, "state"))
        declare_handle(&text, unit->z->type, "dz", body);
    mrac_c_add(&text, "%s}\n", body);
    mrac_c_add(&unit->functions, "\n%s", mrac_c_excuse_unused(unit->scope, text.chars));
}

/* A parameter's name is the token before a comma or the closing bracket. */
const char *mrac_c_excuse_unused(mrac_scope *scope, const char *function) {
    const char *body = mrac_c_next_line(mrac_c_find(function, "{"));
    mrac_c_text text = mrac_c_text_new(scope);
    mrac_c_add_span(&text, function, body);
    for (const char *token = mrac_c_find(function, "("), *end; token < body; token = end) {
        end = mrac_c_token_end(token);
        const char *name = mrac_copy_text(scope, token, (size_t)(end - token));
        if ((*end == ',' || *end == ')') && !mrac_c_find(body, name))
            mrac_c_line(&text, "(void)%s;", name);
    }
    mrac_c_add(&text, "%s", body);
    return text.chars;
}
