/* Puts a file together from a template, and NAME.c also from the pieces of arithmetic that it uses.
 * The templates and the files that hold pieces are built in; meson.build lists them.
 *
 * In a template, $ and the letters after it stand for a field of fields.c. One at the start of a
 * line stands for any number of whole lines. What is between "$if FIELD" and "$else" or "$end" is
 * left out if the field is "" or "0". These do not nest.
 *
 * A piece starts after the line "// piece: NAME" and ends before the next line that starts with
 * "//". It is copied unchanged if the code names it, so it is written in the terms of base/real.h.
 */
#include "codegen/controller_writer.h"

#include <ctype.h>
#include <mrac/shipped.h>

const mrac_shipped_file *mrac_runtime_files(void);

/* Gives the text of the field whose name is at *at, and moves past that name. */
static const char *read_field(const mrac_c_field *field, const char **at) {
    const char *name = *at;
    while (isalpha((unsigned char)**at))
        ++*at;
    while (mrac_after(field->name, name) != *at)
        field++;
    return field->text;
}

static void fill_line(mrac_c_text *text, const char *line, const mrac_c_field *fields) {
    const char *end = mrac_c_next_line(line), *at = line;
    for (const char *sign; (sign = memchr(at, '$', (size_t)(end - at)));) {
        mrac_c_add_span(text, at, sign);
        at = sign + 1;
        mrac_c_add(text, "%s", read_field(fields, &at));
    }
    if (*line != '$')
        mrac_c_add_span(text, at, end);
}

const char *mrac_c_fill(mrac_scope *scope, const char *file, const mrac_c_field *fields) {
    const mrac_shipped_file *source = mrac_runtime_files();
    while (strcmp(source->file, file) != 0)
        source++;
    mrac_c_text text = mrac_c_text_new(scope);
    bool skips = false;
    for (const char *line = source->text; *line; line = mrac_c_next_line(line)) {
        const char *name = mrac_after("$if ", line);
        if (name) {
            const char *field = read_field(fields, &name);
            skips = !*field || strcmp(field, "0") == 0;
        } else if (mrac_after("$else\n", line)) {
            skips = !skips;
        } else if (mrac_after("$end\n", line)) {
            skips = false;
        } else if (!skips) {
            fill_line(&text, line, fields);
        }
    }
    return text.chars;
}

/* Begins each function that takes the state with pointers to those structs that it uses, and with a
 * cast of each parameter that it does not use. */
static const char *with_pointers(const mrac_c_unit *unit, const char *code) {
    const char *first_parameter = mrac_format(unit->scope, "(%s_state *state", unit->prefix);
    mrac_c_text text = mrac_c_text_new(unit->scope);
    for (const char *head; (head = strstr(code, first_parameter));) {
        const char *start = mrac_c_next_line(head), *end = strstr(head, "\n}\n") + 1;
        const char *parameters = mrac_copy_text(unit->scope, head, (size_t)(start - head));
        const char *body = mrac_copy_text(unit->scope, start, (size_t)(end - start));
        mrac_c_text opening = mrac_c_text_new(unit->scope);
        for (const mrac_c_struct *each = unit->structs; each->next; each = each->next)
            if (each->type && mrac_c_names(body, each->name))
                mrac_c_line(&opening, "%s *%s = &state->%s;", each->type, each->name, each->name);
        if (!opening.length && !mrac_c_names(body, "state"))
            mrac_c_line(&opening, "(void)state;");
        for (const char **name = (const char *[]){"x", "out", "is_first_try", NULL}; *name; name++)
            if (mrac_c_names(parameters, *name) && !mrac_c_names(body, *name))
                mrac_c_line(&opening, "(void)%s;", *name);
        mrac_c_add(&text, "%.*s%s%s", (int)(start - code), code, opening.chars, body);
        code = end;
    }
    return mrac_format(unit->scope, "%s%s", text.chars, code);
}

/* Puts before `code` the pieces that it needs, of those from `at` in `file` onwards. */
static const char *with_pieces(mrac_scope *scope, const mrac_shipped_file *file, const char *at,
                               const char *code) {
    static const char marker[] = "\n// piece: ";
    if (!(at = strstr(at, marker)))
        return file[1].file ? with_pieces(scope, file + 1, file[1].text, code) : code;
    const char *name = at + strlen(marker), *text = strchr(name, '\n'), *end = strstr(text, "\n//");
    code = with_pieces(scope, file, end, code);
    if (!mrac_c_names(code, mrac_copy_text(scope, name, (size_t)(text - name))))
        return code;
    return mrac_format(scope, "%.*s%s", (int)(end - text), text, code);
}

const char *mrac_c_source_file(const mrac_c_unit *unit, const mrac_c_field *fields) {
    const mrac_shipped_file *files = mrac_runtime_files();
    const char *filled = mrac_c_fill(unit->scope, "controller.c.in", fields);
    const char *all = mrac_c_wrap(unit->scope, with_pointers(unit, filled));
    const char *own = strstr(all, "\n/* ---- This controller");
    return mrac_format(unit->scope, "%.*s%s", (int)(own - all), all,
                       with_pieces(unit->scope, files, files->text, own));
}
