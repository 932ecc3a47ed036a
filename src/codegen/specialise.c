/* Decides the `if` statements whose conditions are known. It goes by the indentation that
 * clang-format keeps: a statement's body is the lines below it that are indented further. */
#include "codegen/portable.h"

#include <string.h>

typedef enum { UNKNOWN, HOLDS, FAILS } verdict;

typedef struct {
    const char *start, *end;
} lines;

static bool line_is(const char *line, const char *text) {
    line += strspn(line, " ");
    return strncmp(line, text, strlen(text)) == 0 && line[strlen(text)] == '\n';
}

static bool tests(mrac_scope *scope, const char *line, const char *condition) {
    return line_is(line, mrac_format(scope, "if (%s)", condition)) ||
           line_is(line, mrac_format(scope, "if (%s) {", condition));
}

static verdict decide(const mrac_c_unit *unit, const char *line) {
    if (strncmp(line + strspn(line, " "), "if (", strlen("if (")) != 0)
        return UNKNOWN;
    for (size_t i = 0; i < unit->assumption_count; i++) {
        const char *known = unit->assumptions[i];
        if (tests(unit->scope, line, known))
            return HOLDS;
        if (tests(unit->scope, line,
                  *known == '!' ? known + 1 : mrac_format(unit->scope, "!%s", known)))
            return FAILS;
    }
    return UNKNOWN;
}

static lines body_below(const char *line) {
    lines body = {mrac_c_next_line(line), mrac_c_next_line(line)};
    while (strspn(body.end, " ") > strspn(line, " "))
        body.end = mrac_c_next_line(body.end);
    return body;
}

/* Finds both branches of the `if` statement at `line`, and returns the line after it. */
static const char *split_branches(const char *line, lines *taken, lines *other) {
    bool braced = mrac_c_next_line(line)[-2] == '{';
    *taken = body_below(line);
    *other = (lines){taken->end, taken->end};
    if (strspn(taken->end, " ") == strspn(line, " ") &&
        line_is(taken->end, braced ? "} else {" : "else"))
        *other = body_below(taken->end);
    return braced ? mrac_c_next_line(other->end) : other->end;
}

static void copy_lines(const mrac_c_unit *unit, mrac_c_text *out, lines part, size_t outdent) {
    for (const char *line = part.start, *next; line < part.end; line = next) {
        verdict known = decide(unit, line);
        if (known == UNKNOWN) {
            next = mrac_c_next_line(line);
            mrac_c_add_span(out, line + outdent, next);
        } else {
            lines taken, other;
            next = split_branches(line, &taken, &other);
            copy_lines(unit, out, known == HOLDS ? taken : other, outdent + MRAC_C_INDENT);
        }
    }
}

/* The signature's later lines are aligned with its bracket, so it is joined to be wrapped anew. */
static void copy_signature(mrac_c_text *out, lines signature) {
    mrac_c_add(out, "static");
    const char *line = signature.start + strlen("static inline");
    for (; line < signature.end; line = mrac_c_next_line(line)) {
        line += strspn(line, " ");
        mrac_c_add(out, " %.*s", (int)strcspn(line, "\n"), line);
    }
    mrac_c_add(out, "\n");
}

const char *mrac_c_specialise(const mrac_c_unit *unit, const char *function) {
    mrac_c_text out = mrac_c_text_new(unit->scope);
    const char *signature = mrac_c_find(function, "static inline");
    const char *body = mrac_c_next_line(mrac_c_find(function, "{"));
    mrac_c_add_span(&out, function, signature);
    copy_signature(&out, (lines){signature, body});
    copy_lines(unit, &out, (lines){body, body + strlen(body)}, 0);
    return mrac_c_excuse_unused(unit->scope, out.chars);
}
