#include "codegen/portable.h"

#include "equations/graph.h"

#include <string.h>

typedef struct {
    const char *name, *text;
    bool copied;
} definition;

typedef struct {
    const mrac_c_unit *unit;
    bool of_functions; /* or else of everything but functions */
    size_t count;
    definition *items;
    mrac_c_text out;
} collection;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The token before the first of the characters `after`. */
static const char *name_before(mrac_scope *scope, const char *code, const char *after) {
    const char *end = code + strcspn(code, after);
    end -= end[-1] == ' ';
    while (mrac_c_token_end(code) < end)
        code = mrac_c_token_end(code);
    return mrac_copy_text(scope, code, (size_t)(end - code));
}

/* The name of a definition of the wanted kind, or NULL. The library's own structs have pointers
 * where the controller's have arrays, so types come from the folder `runtime` alone. */
static const char *name_of(const collection *all, const mrac_shipped_file *file, const char *text) {
    mrac_scope *scope = all->unit->scope;
    const char *code = starts_with(text, "/*") ? mrac_c_next_line(mrac_c_token_end(text)) : text;
    if (starts_with(code, "static inline "))
        return all->of_functions ? name_before(scope, code, "(") : NULL;
    if (all->of_functions)
        return NULL;
    if (starts_with(code, "static const ") || starts_with(code, "enum {"))
        return name_before(scope, code, "=[");
    if (starts_with(code, "#define "))
        return name_before(scope, code + strlen("#define "), " (\n");
    if (starts_with(code, "typedef struct {") && strcmp(file->folder, "runtime") == 0)
        return name_before(scope, strrchr(code, '}'), ";");
    return NULL;
}

/* An empty line within a definition is followed by an indented one. */
static const char *definition_end(const char *text) {
    const char *end = text;
    while ((end = strstr(end, "\n\n")) && end[2] == ' ')
        end++;
    return end ? end + 1 : text + strlen(text);
}

static void index_file(collection *all, const mrac_shipped_file *file) {
    mrac_scope *scope = all->unit->scope;
    for (const char *start = file->text, *end; *start; start = mrac_c_next_line(end)) {
        end = definition_end(start);
        const char *text = mrac_copy_text(scope, start, (size_t)(end - start));
        const char *name = name_of(all, file, text);
        if (name) {
            all->items = mrac_eq_grow(scope, all->items, all->count, sizeof(definition));
            all->items[all->count++] = (definition){name, text};
        }
    }
}

static definition *find_definition(const collection *all, const char *token, size_t length) {
    for (definition *each = all->items; each < all->items + all->count; each++)
        if (strncmp(each->name, token, length) == 0 && !each->name[length])
            return each;
    return NULL;
}

static void copy_used(collection *all, const char *code) {
    for (const char *token = code, *end; *token; token = end) {
        end = mrac_c_token_end(token);
        definition *found = find_definition(all, token, (size_t)(end - token));
        if (!found || found->copied || (all->of_functions && *end != '('))
            continue;
        found->copied = true;
        const char *text =
            all->of_functions ? mrac_c_renamed(all->unit, mrac_c_specialise(all->unit, found->text))
                              : found->text;
        copy_used(all, text);
        mrac_c_add(&all->out, "\n%s", text);
    }
}

static const char *collect(const mrac_c_unit *unit, const char *code, bool of_functions) {
    collection all = {unit, of_functions, .out = mrac_c_text_new(unit->scope)};
    for (const mrac_shipped_file *file = mrac_portable_files(); file->file; file++)
        index_file(&all, file);
    copy_used(&all, code);
    return all.out.chars;
}

const char *mrac_c_portable_functions(const mrac_c_unit *unit, const char *code) {
    return collect(unit, code, true);
}

const char *mrac_c_portable_declarations(const mrac_c_unit *unit, const char *code) {
    return collect(unit, code, false);
}
