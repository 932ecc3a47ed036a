#include "equations/scanner.h"

#include <ctype.h>

mrac_scanner mrac_scan_start(mrac_scope *scope, const mrac_source *source, bool is_block) {
    bool has_lines = is_block || strchr(source->text, '\n');
    return (mrac_scanner){scope,    source,    source->text,
                          is_block, has_lines, .place = {source, is_block, source->text}};
}

mrac_text_place mrac_scan_mark(mrac_scanner *in) {
    for (; in->place.quote < in->at; in->place.quote++)
        in->place.line += *in->place.quote == '\n';
    return in->place;
}

void mrac_scan_refuse(const mrac_scanner *in, const char *format, ...) {
    mrac_text_place place = {in->source, in->is_block, in->source->text};
    const char *end = in->at;
    while (!*in->at && end > place.quote && isspace((unsigned char)end[-1]))
        end--;
    for (const char *c = place.quote; in->is_block && c < end; c++)
        if (*c == '\n')
            place = (mrac_text_place){in->source, place.line + 1, c + 1};
    place.quote += strspn(place.quote, " \t\r\n");
    mrac_eq_refuse_at(in->scope, place, "%s", MRAC_FORMATTED(in->scope, format));
}

void mrac_scan_refuse_next(const mrac_scanner *in) {
    char next = *in->at;
    if ((unsigned char)next >= 0x80)
        mrac_scan_refuse(in, "%s", mrac_foreign_character(in->scope, in->at));
    if (in->is_matlab && next == '@')
        mrac_scan_refuse(in, "there are no function handles; write a local function");
    if (in->is_matlab && next == '{')
        mrac_scan_refuse(in, "there are no cell arrays; use a matrix or a struct");
    if (next == '=')
        mrac_scan_refuse(in, "'=' would assign; write == to compare, or give the right-hand side "
                             "alone");
    if (next == ',')
        mrac_scan_refuse(in, "a comma outside a function's brackets; write decimals with a point, "
                             "as in 0.5");
    if (next == '%' || next == '#')
        mrac_scan_refuse(in,
                         "'%c' has no meaning here; it starts a comment only in a text of several "
                         "lines, and a remainder is mod(a, b)",
                         next);
    if (next && !isalnum((unsigned char)next) && !strchr("+-*/\\^()[]<>?:;&|~!'._\r\n", next))
        mrac_scan_refuse(in, "'%c' has no meaning here", next);
    mrac_scan_refuse(in, "an operator or a value is missing or out of place%s",
                     isalnum((unsigned char)next) || next == '(' ? " (a product needs *)" : "");
}

static const char *after_blanks(const char *c) {
    while (*c == ' ' || *c == '\t' || *c == '\r')
        c++;
    return c;
}

/* Whether a line holds only a comment sign and `brace`. */
static bool is_block_marker(const char *line, char brace) {
    line = after_blanks(line);
    return (*line == '%' || *line == '#') && line[1] == brace &&
           strchr("\n", *after_blanks(line + 2));
}

static bool opens_block_comment(const mrac_scanner *in, const char *c) {
    if (!is_block_marker(c, '{'))
        return false;
    while (c > in->source->text && (c[-1] == ' ' || c[-1] == '\t'))
        c--;
    return c == in->source->text || c[-1] == '\n';
}

/* The line after the matching %}. Block comments nest. */
static const char *after_block_comment(const mrac_scanner *in, const char *start) {
    const char *line = start;
    int depth = 0;
    do {
        if (!*line) {
            mrac_scanner at_start = *in;
            at_start.at = start;
            mrac_scan_refuse(&at_start, "this comment has no end; put %%} on a line of its own");
        }
        depth += is_block_marker(line, '{') - is_block_marker(line, '}');
        line += strcspn(line, "\n");
        line += *line == '\n';
    } while (depth > 0);
    return line;
}

/* Passes blanks and comments. In a text of one line, a comment must follow a ] or a semicolon. */
static const char *after_spaces(const mrac_scanner *in, const char *c) {
    for (c = after_blanks(c); opens_block_comment(in, c);)
        c = after_blanks(after_block_comment(in, c));
    if (*c != '%' && *c != '#')
        return c;
    const char *before = c;
    while (before > in->source->text && before[-1] == ' ')
        before--;
    bool after_matrix = before > in->source->text && strchr("];", before[-1]);
    return in->has_lines || after_matrix ? c + strcspn(c, "\n") : c;
}

/* Text after "..." is a comment only in a function, because YAML may have joined the lines. */
const char *mrac_scan_gap(const mrac_scanner *in, bool *line_break) {
    for (const char *c = after_spaces(in, in->at);; c = after_spaces(in, c)) {
        if (*c == '.' && strncmp(c, "...", 3) == 0) {
            c = in->is_matlab ? c + strcspn(c, "\n") : after_spaces(in, c + 3);
            c += *c == '\n';
        } else if (*c == '\n' && line_break) {
            *line_break = true;
            c++;
        } else {
            return c;
        }
    }
}

bool mrac_scan_take(mrac_scanner *in, const char *symbol) {
    bool found = *in->at == *symbol && strncmp(in->at, symbol, strlen(symbol)) == 0;
    in->at += found ? strlen(symbol) : 0;
    return found;
}

bool mrac_scan_take_next(mrac_scanner *in, const char *symbol) {
    in->at = mrac_scan_gap(in, NULL);
    return mrac_scan_take(in, symbol);
}

size_t mrac_name_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length > 0 && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

const char *mrac_scan_name(mrac_scanner *in) {
    size_t length = mrac_name_length(in->at = mrac_scan_gap(in, NULL));
    in->at += length;
    return length ? mrac_copy_text(in->scope, in->at - length, length) : NULL;
}

bool mrac_starts_number(const char *text) {
    return isdigit((unsigned char)text[*text == '.']);
}

bool mrac_plain_number(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && !text[strspn(text, "0123456789.eE+- ")];
}

/* In "1./x" and "1...", the point is not the number's. */
double mrac_scan_number(mrac_scanner *in) {
    char *end;
    double number = strtod(in->at, &end);
    bool hexadecimal = in->at[0] == '0' && tolower((unsigned char)in->at[1]) == 'x';
    if (hexadecimal || mrac_name_length(end) || *end == '(')
        mrac_scan_refuse(in, "a product needs *, as in 2*x1");
    if (end[-1] == '.' && *end && (strchr("*/\\^", *end) || strspn(end, ".") == 2))
        end--;
    in->at = end;
    return number;
}

const char *mrac_foreign_character(mrac_scope *scope, const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    if (!*text)
        return NULL;
    size_t bytes = 1;
    while ((text[bytes] & 0xc0) == 0x80)
        bytes++;
    const char *letter = mrac_copy_text(scope, text, bytes);
    if (bytes == 3 && strstr("\u2212\u2010\u2011\u2012\u2013\u2014", letter))
        return mrac_format(scope, "'%s' is a typographic minus or dash; type - instead", letter);
    if (bytes > 1 && strstr("\u00a0\u2009\u202f", letter))
        return "has a no-break or thin space; type an ordinary one";
    return mrac_format(scope, "'%s' cannot be part of a number or an expression; use ASCII",
                       letter);
}
