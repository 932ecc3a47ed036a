#include "codegen/text.h"

#include <ctype.h>
#include <float.h>
#include <limits.h>

/* An empty text has no room, so its copies share nothing that changes. */
mrac_c_text mrac_c_text_new(mrac_scope *scope) {
    return (mrac_c_text){scope, ""};
}

void mrac_c_add_span(mrac_c_text *text, const char *start, const char *end) {
    size_t length = (size_t)(end - start);
    if (text->length + length >= text->room) {
        text->room = 2 * (text->length + length + 1);
        text->chars =
            memcpy(mrac_allocate_small(text->scope, text->room), text->chars, text->length);
        mrac_poll(text->scope);
    }
    memcpy(text->chars + text->length, start, length);
    text->chars[text->length += length] = 0;
}

void mrac_c_add(mrac_c_text *text, const char *format, ...) {
    const char *more = MRAC_FORMATTED(text->scope, format);
    mrac_c_add_span(text, more, more + strlen(more));
}

const char *mrac_c_next_line(const char *line) {
    const char *end = line + strcspn(line, "\n");
    return *end ? end + 1 : end;
}

void mrac_c_line(mrac_c_text *text, const char *format, ...) {
    for (const char *line = MRAC_FORMATTED(text->scope, format); *line;
         line = mrac_c_next_line(line))
        mrac_c_add(text, "%*s%.*s\n", MRAC_C_INDENT, "", (int)strcspn(line, "\n"), line);
}

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* Where the comment, word or single character at `code` ends. */
static const char *token_end(const char *code) {
    const char *end = code;
    if (code[0] == '/' && code[1] == '*')
        return strstr(code + 2, "*/") + 2;
    while (is_in_name(*end))
        end++;
    return end > code ? end : code + 1;
}

static bool follows_struct(const char *code, const char *at) {
    return at - code >= 2 && (at[-1] == '.' || (at[-1] == '>' && at[-2] == '-'));
}

bool mrac_c_names(const char *code, const char *name) {
    size_t length = strlen(name);
    for (const char *at = strstr(code, name) ? code : ""; *at; at = token_end(at))
        if (strncmp(at, name, length) == 0 && !is_in_name(at[length]) && !follows_struct(code, at))
            return true;
    return false;
}

const char *mrac_c_number(mrac_scope *scope, double number, bool single_precision) {
    char text[32];
    int digits = single_precision ? FLT_DIG : DBL_DIG;
    do
        snprintf(text, sizeof text, "%.*g", digits++, number);
    while (single_precision ? strtof(text, NULL) != (float)number : strtod(text, NULL) != number);
    return mrac_format(scope, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0",
                       single_precision ? "f" : "");
}

const char *mrac_c_upper(mrac_scope *scope, const char *name) {
    char *upper = mrac_copy_text(scope, name, strlen(name));
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return upper;
}

static bool is_good_break(const char *space) {
    return space[-1] == ',' || space[-1] == '=' || (strchr("+-?:", space[1]) && space[2] == ' ');
}

/* The last space within `room` columns. In code it is a good one, if any is past their first third,
 * and of those the one within the fewest brackets. Failing all, it is the first space, or `end`. */
static const char *find_break(const char *start, const char *end, size_t room, bool prose) {
    const char *space = NULL, *good = NULL;
    int depth = 0, least = INT_MAX;
    for (const char *c = start + 1; c < end && (!space || c <= start + room); c++) {
        depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
        if (*c != ' ' || strncmp(c, " */", strlen(" */")) == 0)
            continue;
        space = c;
        if (!prose && c > start + room / 3 && depth <= least && is_good_break(c)) {
            good = c;
            least = depth;
        }
    }
    return good ? good : space ? space : end;
}

static void wrap_line(mrac_c_text *text, const char *line, const char *end) {
    int indent = (int)strspn(line, " ");
    const char *rest = line + indent;
    bool opens = strncmp(rest, "/*", 2) == 0, prose = opens || strncmp(rest, "* ", 2) == 0;
    bool is_list = isdigit((unsigned char)rest[*rest == '-']);
    const char *lead = opens ? " * " : prose ? "* " : is_list ? "" : "        ";
    mrac_c_add_span(text, line, rest);
    size_t room = MRAC_C_COLUMNS - (size_t)indent;
    while (*line != '#' && (size_t)(end - rest) > room) {
        const char *space = find_break(rest, end, room, prose);
        if (space == end)
            break;
        mrac_c_add(text, "%.*s\n%*s%s", (int)(space - rest), rest, indent, "", lead);
        rest = space + 1;
        room = MRAC_C_COLUMNS - (size_t)indent - strlen(lead);
    }
    mrac_c_add(text, "%.*s\n", (int)(end - rest), rest);
}

const char *mrac_c_wrap(mrac_scope *scope, const char *code) {
    mrac_c_text text = mrac_c_text_new(scope);
    for (const char *line = code; *line; line = mrac_c_next_line(line))
        wrap_line(&text, line, line + strcspn(line, "\n"));
    return text.chars;
}

/* ---- Users' names and text ---- */

/* C99 lets a compiler ignore all but an identifier's first 63 characters. This leaves room for a
 * suffix. */
enum { LONGEST_NAME = 48, LONGEST_COMMENT = 300 };

/* The keywords of C and C++, and the macros in lower case that compilers and libraries define. */
static const char reserved[] =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
    "complex concept const const_cast consteval constexpr constinit continue co_await co_return "
    "co_yield char8_t char16_t char32_t decltype default delete do double dynamic_cast else enum "
    "errno explicit export extern false far float for friend goto I i386 if imaginary inline int "
    "linux long math_errhandling mutable namespace near new noexcept noreturn not not_eq nullptr "
    "operator or or_eq private protected public register reinterpret_cast requires restrict return "
    "short signed size_t sizeof static static_assert static_cast stderr stdin stdout struct switch "
    "template this thread_local throw true try typedef typeid typename typeof typeof_unqual "
    "uint64_t union unix unsigned using virtual void volatile wchar_t while xor xor_eq L_tmpnam "
    "L_ctermid P_tmpdir acos acosh asin asinh atan atan2 atanh ceil cos cosh erf exp expm1 fabs "
    "floor fmax fmin hypot log log10 log1p log2 pow round sin sinh sqrt tan tanh";

/* By convention, a macro's name has three or more characters, and starts with capitals. */
static bool looks_like_macro(const char *name) {
    return strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") >= 3;
}

/* z(k+1) becomes next_z. */
const char *mrac_c_identifier(mrac_scope *scope, const char *name) {
    const char *prefix = strstr(name, "(k+1)") ? "next_" : isalpha((unsigned char)*name) ? "" : "v";
    char *plain = mrac_format(scope, "%s%.*s", prefix, LONGEST_NAME, name);
    plain[strcspn(plain, "(")] = 0;
    for (char *c = plain; *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : '_';
    bool taken = mrac_is_among(plain, reserved) || looks_like_macro(plain);
    return taken ? mrac_format(scope, "%s_", plain) : plain;
}

/* The pairs that open or close a comment, or start a trigraph. */
static bool is_dangerous_pair(char first, char second) {
    return (first == '/' && second == '*') || (first == '*' && second == '/') ||
           (first == '?' && second == '?');
}

const char *mrac_c_comment(mrac_scope *scope, const char *text) {
    mrac_c_text safe = mrac_c_text_new(scope);
    const char *c = text;
    for (char last = ' '; *c && c < text + LONGEST_COMMENT; c++) {
        unsigned char byte = (unsigned char)*c;
        bool continues_character = (byte & 0xc0) == 0x80;
        char shown = byte >= 0x80 ? '_' : isgraph(byte) ? *c : ' ';
        if (continues_character || (shown == ' ' && last == ' '))
            continue;
        mrac_c_add(&safe, "%s%c", is_dangerous_pair(last, shown) ? " " : "", shown);
        last = shown;
    }
    return mrac_format(scope, "%s%s", safe.chars, *c ? " ..." : "");
}
