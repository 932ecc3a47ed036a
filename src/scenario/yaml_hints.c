/* What people paste into YAML, and libyaml either reports as something else or reads otherwise. */
#include "equations/read.h"
#include "scenario/yaml_reader.h"

#include <ctype.h>

typedef mrac_yaml_reader reader;

void mrac_yaml_refuse(const reader *in, yaml_mark_t mark, const char *format, ...) {
    mrac_fail(in->scope, MRAC_BAD_INPUT, "%s:%zu:%zu: %s", in->origin, mark.line + 1,
              mark.column + 1, MRAC_FORMATTED(in->scope, format));
}

/* libyaml counts characters, not bytes. */
static const char *source_at(reader *in, size_t index) {
    if (index < in->cursor_index) {
        in->cursor = in->text;
        in->cursor_index = 0;
    }
    for (; in->cursor_index < index && in->cursor < in->end; in->cursor_index++)
        do
            in->cursor++;
        while (in->cursor < in->end && (*in->cursor & 0xc0) == 0x80);
    return in->cursor;
}

static yaml_mark_t mark_of(const reader *in, const char *at) {
    yaml_mark_t mark = {0};
    for (const char *c = in->text; c < at && c < in->end; c++) {
        mark.column = *c == '\n' ? 0 : mark.column + 1;
        mark.line += *c == '\n';
    }
    return mark;
}

/* ---- Errors of syntax ---- */

/* What pasting leaves behind. libyaml notices it only later, and as something else. */
static void refuse_leftovers(const reader *in) {
    static const char *const leftovers[][2] = {
        {":\u00a0", "a no-break space follows the colon; type an ordinary one"},
        {"\u00a0\u00a0", "no-break spaces are used for indentation; type ordinary ones"},
        {"```", "this is a Markdown code fence; remove it"},
        {"// ", "a comment starts with #, not //"}};
    for (size_t i = 0; i < MRAC_LENGTH(leftovers); i++) {
        const char *at = memmem(in->text, (size_t)(in->end - in->text), leftovers[i][0],
                                strlen(leftovers[i][0]));
        yaml_mark_t mark = mark_of(in, at ? at : in->text);
        if (at && mark.line <= in->parser.problem_mark.line &&
            mark.line + 2 >= in->parser.problem_mark.line)
            mrac_yaml_refuse(in, mark, "%s", leftovers[i][1]);
    }
}

/* Whether `at` follows a closing bracket, or is an opening one within an expression. */
static bool is_at_bracket(const char *text, const char *at) {
    const char *before = at;
    while (before > text &&
           (before[-1] == ' ' || (*at == '[' && isspace((unsigned char)before[-1]))))
        before--;
    if (before == text || !*at)
        return false;
    return before[-1] == ']' ? strchr("';[*/+-.^\\%", *at) != NULL
                             : *at == '[' && strchr("(*;", before[-1]);
}

/* NULL if its brackets do not pair up. */
static const char *value_end(const char *start, const char *end) {
    int depth = 0;
    const char *c = start;
    for (; c < end && depth >= 0 && (depth > 0 || !strchr(",}#\r\n", *c)); c++)
        depth += (*c == '[' || *c == '(') - (*c == ']' || *c == ')');
    while (c > start && c[-1] == ' ')
        c--;
    return depth == 0 ? c : NULL;
}

/* A matrix such as [0 1]', or NumPy's printed form, needs quotes. */
static void refuse_bare_matrix(reader *in, yaml_mark_t mark) {
    enum { LONGEST_SHOWN = 300 };
    const char *at = source_at(in, mark.index), *start = at;
    if (at >= in->end || !is_at_bracket(in->text, at))
        return;
    while (start > in->text && !(start[-1] == ':' && isspace((unsigned char)*start)))
        start--;
    start += strspn(start, " \r\n");
    const char *stop = value_end(start, in->end);
    if (!stop || stop <= at)
        return;
    size_t length = (size_t)(stop - start);
    if (length > LONGEST_SHOWN || memchr(start, '"', length) || memchr(start, '\\', length))
        mrac_yaml_refuse(in, mark,
                         "YAML cannot read this matrix as it stands; put quotes around all of it, "
                         "or put it on the lines below a |");
    mrac_yaml_refuse(in, mark,
                     "YAML cannot read this matrix as it stands; put it in quotes: \"%.*s\"",
                     (int)length, start);
}

void mrac_yaml_refuse_tag(const reader *in, yaml_mark_t mark) {
    mrac_yaml_refuse(in, mark,
                     "YAML reads a leading ! as a tag, and a scenario has no tags. For \"not\", "
                     "write ~ or put quotes around the whole expression; otherwise remove the tag");
}

void mrac_yaml_refuse_syntax(reader *in) {
    const yaml_parser_t *parser = &in->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        mrac_fail(in->scope, MRAC_FAILURE, "out of memory");
    if (parser->error == YAML_READER_ERROR)
        mrac_yaml_refuse(in, mark_of(in, in->text + parser->problem_offset),
                         "this is not UTF-8 text (%s); save the file as UTF-8", parser->problem);
    const char *at = source_at(in, parser->problem_mark.index), *context = "";
    if (at < in->end && *at == '\t')
        mrac_yaml_refuse(in, parser->problem_mark,
                         "a tab is used for indentation; YAML needs spaces");
    if (parser->context && strstr(parser->context, " tag"))
        mrac_yaml_refuse_tag(in, parser->context_mark);
    refuse_leftovers(in);
    if (parser->context) {
        refuse_bare_matrix(in, parser->context_mark);
        context = mrac_format(in->scope, " %s that starts on line %zu", parser->context,
                              parser->context_mark.line + 1);
    }
    refuse_bare_matrix(in, parser->problem_mark);
    mrac_yaml_refuse(in, parser->problem_mark,
                     "not valid YAML: %s%s. Check the brackets and the indentation, and put "
                     "quotes around an expression that has ? or : in it",
                     parser->problem, context);
}

/* ---- Matrices on several lines ---- */

static bool looks_like_matrix(const char *text) {
    return *text == '[' || strstr(text, "*[") || strstr(text, "* [") || strstr(text, "([") ||
           mrac_after_common_factor(text);
}

/* Programs that write YAML end a line at the first space past this column. */
enum { FOLDING_COLUMN = 80 };

/* Whether the words on the two sides of a line break are joined by an operator. */
static bool splits_expression(char last_mark, const char *next) {
    return (last_mark && strchr("+-*/^=", last_mark)) ||
           (*next && strchr("+-*/^=", *next) && next[1] == ' ');
}

static bool lines_have_equal_words(const char *text) {
    size_t first = 0, words = 0;
    for (const char *c = text; *c; c++) {
        words += !isspace((unsigned char)*c) && (!c[1] || isspace((unsigned char)c[1]));
        if (c[1] && c[1] != '\n')
            continue;
        if (first && words != first)
            return false;
        first = words;
        words = 0;
    }
    return true;
}

/* Joins the lines that are only wrapped. After a comma, that is so in quotes or where a program
 * would fold. A program also folds within an expression, between the entries of a row, and anywhere
 * in equations whose own line breaks it writes as blank lines. Unlike a person, it does not indent
 * the rest of a row to line up with its start. */
static const char *join_wrapped_lines(const reader *in, char *text, bool quoted, bool in_brackets) {
    const yaml_mark_t start = in->event.start_mark;
    bool marks_breaks = quoted && strchr(text, '=') && strstr(text, "\n\n");
    bool may_be_rows = !strchr(text, ';') && lines_have_equal_words(text);
    size_t column = start.column + quoted, last_space = 0;
    char last_mark = 0;
    int depth = 0;
    for (char *c = text; *c; c++) {
        bool ends_line = *c == '\n';
        bool folded = ends_line && column > FOLDING_COLUMN && last_space <= FOLDING_COLUMN;
        bool wraps_list = last_mark == ',' && (folded || (ends_line && quoted));
        folded = folded && c[1] != '\n';
        bool wraps_equation =
            folded &&
            (marks_breaks || (!depth && splits_expression(last_mark, c + strspn(c, "\n "))));
        bool wraps_row = folded && (depth || in_brackets) && strspn(c + 1, " ") <= start.column;
        if (wraps_row && may_be_rows && !wraps_list && !wraps_equation)
            mrac_yaml_refuse(
                in, start,
                "these lines could be the rows of a matrix, or one row that a program has "
                "folded; put semicolons between the rows, or commas between the entries");
        if (wraps_list || wraps_equation || wraps_row)
            *c = ' ';
        depth += (*c == '[') - (*c == ']');
        if (*c == ' ')
            last_space = column;
        if (!isspace((unsigned char)*c))
            last_mark = *c;
        column = ends_line ? 0 : column + 1;
    }
    return text;
}

const char *mrac_yaml_scalar(reader *in, bool in_brackets) {
    const yaml_event_t *event = &in->event;
    const char *value = (const char *)event->data.scalar.value;
    yaml_scalar_style_t style = event->data.scalar.style;
    if (event->start_mark.line != event->end_mark.line &&
        (in_brackets || looks_like_matrix(value)) && style <= YAML_DOUBLE_QUOTED_SCALAR_STYLE &&
        !event->data.scalar.anchor && !event->data.scalar.tag) {
        size_t quote = style != YAML_PLAIN_SCALAR_STYLE;
        const char *start = source_at(in, event->start_mark.index + quote);
        size_t length = (size_t)(source_at(in, event->end_mark.index - quote) - start);
        char *typed = mrac_copy_text(in->scope, start, length);
        if (!quote || !strpbrk(typed, style == YAML_SINGLE_QUOTED_SCALAR_STYLE ? "'" : "\\"))
            return strpbrk(typed, "%#") ? typed : join_wrapped_lines(in, typed, quote, in_brackets);
    }
    if (strlen(value) != event->data.scalar.length)
        mrac_yaml_refuse(in, event->start_mark, "text cannot hold a NUL character");
    return mrac_copy_text(in->scope, value, event->data.scalar.length);
}
