/* Some mistakes would read as something else in C or MATLAB (`0,5*x1`, `x1=5`, `1<x1<2`), so they
 * are refused by name. */
#include "equations/syntax.h"

#include <ctype.h>

#define CUT_BY_YAML ". If a comma cut this expression in two, put quotes around it"

/* From the loosest binding to the tightest. */
typedef enum { OR, AND, EACH_OR, EACH_AND, COMPARISON, RANGE, SUM, PRODUCT, POWER } level;

typedef struct {
    const char *symbol;
    mrac_joint joint;
    level level;
} infix;

/* A symbol comes before any that it starts with. */
static const infix infixes[] = {{"+", MRAC_JOINT_PLUS, SUM},
                                {"-", MRAC_JOINT_MINUS, SUM},
                                {"**", MRAC_JOINT_POWER, POWER},
                                {"*", MRAC_JOINT_PRODUCT, PRODUCT},
                                {"/", MRAC_JOINT_OVER, PRODUCT},
                                {"\\", MRAC_JOINT_UNDER, PRODUCT},
                                {"^", MRAC_JOINT_POWER, POWER},
                                {".*", MRAC_JOINT_TIMES, PRODUCT},
                                {"./", MRAC_JOINT_DIVIDE, PRODUCT},
                                {".^", MRAC_JOINT_EACH_POWER, POWER},
                                {":", MRAC_JOINT_COLON, RANGE},
                                {"<=", MRAC_JOINT_LESS_EQUAL, COMPARISON},
                                {"<", MRAC_JOINT_LESS, COMPARISON},
                                {">=", MRAC_JOINT_GREATER_EQUAL, COMPARISON},
                                {">", MRAC_JOINT_GREATER, COMPARISON},
                                {"==", MRAC_JOINT_EQUAL, COMPARISON},
                                {"!=", MRAC_JOINT_UNEQUAL, COMPARISON},
                                {"~=", MRAC_JOINT_UNEQUAL, COMPARISON},
                                {"&&", MRAC_JOINT_AND, AND},
                                {"&", MRAC_JOINT_EACH_AND, EACH_AND},
                                {"||", MRAC_JOINT_OR, OR},
                                {"|", MRAC_JOINT_EACH_OR, EACH_OR}};

/* In a matrix, "a (b)" is two cells. After one of these names it is one, as in "sqrt (b)". */
static const char elementary_functions[] =
    "abs acos acosh asin asinh atan atan2 atanh ceil cos cosh erf exp floor hypot ln log log10 "
    "log2 max min mod pow round sign sin sinh sqrt tan tanh";

/* What the innermost brackets make of spaces, line breaks and colons. */
typedef struct {
    mrac_scanner *in;
    int depth;
    bool in_matrix;  /* a space may end a cell */
    bool line_ends;  /* a line break ends the expression, unless an operator is waiting */
    bool colon_ends; /* this is the middle of a ? b : c */
} parser;

static mrac_syntax *parse_condition(parser p);
static mrac_syntax *parse_matrix(parser p, char closer, bool keep_texts);

static mrac_syntax *new_tree(parser p, mrac_syntax_kind kind, mrac_syntax *first) {
    return MRAC_KEEP(p.in->scope, mrac_syntax, kind, .count = first != NULL, .first = first);
}

static parser deeper(parser p) {
    if (++p.depth > MRAC_EQ_MAX_NESTING)
        mrac_scan_refuse(p.in, "this is nested more than %d deep", MRAC_EQ_MAX_NESTING);
    return p;
}

static void skip_lines(mrac_scanner *in) {
    in->at = mrac_scan_gap(in, &(bool){0});
}

/* Where the next operator would be, or NULL if the expression cannot go on. As in MATLAB, "a -b" is
 * two cells of a matrix, and "a - b" and "a-b" are one. */
static const char *next_operator(parser p) {
    const char *next = mrac_scan_gap(p.in, p.line_ends ? NULL : &(bool){0});
    bool sign = *next == '+' || *next == '-';
    return p.in_matrix && next > p.in->at && sign && !isspace((unsigned char)next[1]) ? NULL : next;
}

static bool take_operator(parser p, const char *symbol) {
    const char *next = next_operator(p);
    bool found = next && *next == *symbol && strncmp(next, symbol, strlen(symbol)) == 0;
    if (found)
        p.in->at = next + strlen(symbol);
    return found;
}

static const infix *peek_infix(parser p) {
    const char *next = next_operator(p);
    for (size_t i = 0; next && i < MRAC_LENGTH(infixes); i++)
        if (*next == *infixes[i].symbol &&
            (!infixes[i].symbol[1] || next[1] == infixes[i].symbol[1]))
            return p.colon_ends && *next == ':' ? NULL : &infixes[i];
    return NULL;
}

static void close_bracket(parser p) {
    skip_lines(p.in);
    if (!*p.in->at)
        mrac_scan_refuse(p.in, "a '(' has no ')'%s", p.in->is_block ? "" : CUT_BY_YAML);
    if (!mrac_scan_take(p.in, ")"))
        mrac_scan_refuse_next(p.in);
}

static bool is_quote(char c) {
    return c == '\'' || c == '"';
}

static mrac_syntax *parse_text(parser p) {
    const char *start = p.in->at + 1,
               *end = start + strcspn(start, *p.in->at == '"' ? "\"\n" : "'\n");
    if (*end != *p.in->at || end[1] == *end)
        mrac_scan_refuse(p.in, "a text has a quote at each end and none inside, such as 'linear'");
    mrac_syntax *tree = new_tree(p, MRAC_SYNTAX_OPTION, NULL);
    tree->name = mrac_copy_text(p.in->scope, start, (size_t)(end - start));
    p.in->at = end + 1;
    return tree;
}

static bool is_elementary(mrac_scope *scope, const char *name) {
    return strcasestr(mrac_format(scope, " %s ", elementary_functions),
                      mrac_format(scope, " %s ", name));
}

static mrac_syntax *parse_name(parser p) {
    mrac_syntax *tree = new_tree(p, MRAC_SYNTAX_NAME, NULL);
    const char *start = p.in->at;
    do
        p.in->at += mrac_name_length(p.in->at);
    while (*p.in->at == '.' && mrac_name_length(p.in->at + 1) && mrac_scan_take(p.in, "."));
    tree->name = mrac_copy_text(p.in->scope, start, (size_t)(p.in->at - start));
    if (*p.in->at == '[')
        mrac_scan_refuse(p.in, "indices take round brackets and count from 1, as in x(1)");
    bool ends_cell = p.in_matrix && *p.in->at != '(';
    if ((ends_cell && (p.in->is_matlab || !is_elementary(p.in->scope, tree->name))) ||
        !take_operator(p, "("))
        return tree;
    tree->kind = MRAC_SYNTAX_CALL;
    parser inner = deeper((parser){p.in, p.depth});
    if (take_operator(inner, ")"))
        return tree;
    mrac_syntax **link = &tree->first;
    do {
        skip_lines(p.in);
        if (mrac_scan_take(p.in, ":"))
            *link = new_tree(p, MRAC_SYNTAX_ALL, NULL);
        else
            *link = is_quote(*p.in->at) ? parse_text(p) : parse_condition(inner);
        link = &(*link)->next;
        tree->count++;
    } while (take_operator(inner, ","));
    close_bracket(inner);
    return tree;
}

static mrac_syntax *parse_primary(parser p) {
    if (mrac_name_length(p.in->at))
        return parse_name(p);
    if (p.in->is_matlab && is_quote(*p.in->at))
        return parse_text(p);
    if (mrac_scan_take(p.in, "["))
        return parse_matrix(deeper(p), ']', false);
    if (mrac_scan_take(p.in, "(")) {
        mrac_syntax *tree = parse_condition(deeper((parser){p.in, p.depth}));
        close_bracket(p);
        return tree->kind == MRAC_SYNTAX_MATRIX ? new_tree(p, MRAC_SYNTAX_CHAIN, tree) : tree;
    }
    if (!mrac_starts_number(p.in->at))
        mrac_scan_refuse_next(p.in);
    mrac_syntax *tree = new_tree(p, MRAC_SYNTAX_NUMBER, NULL);
    tree->number = mrac_scan_number(p.in);
    return tree;
}

/* Any signs, and then an operand. */
static mrac_syntax *parse_signed(parser p, mrac_syntax *(*parse_operand)(parser)) {
    skip_lines(p.in);
    char sign = *p.in->at;
    if (!sign || !strchr("+-~!", sign))
        return parse_operand(p);
    p.in->at++;
    mrac_syntax *operand = parse_signed(deeper(p), parse_operand);
    if (sign == '+' || sign == '-')
        return new_tree(p, sign == '+' ? MRAC_SYNTAX_PLUS : MRAC_SYNTAX_NEGATE, operand);
    return new_tree(p, MRAC_SYNTAX_NOT, operand);
}

static mrac_syntax *parse_transposes(parser p, mrac_syntax *tree) {
    while (take_operator(p, "'") || take_operator(p, ".'")) {
        p = deeper(p);
        tree = new_tree(p, MRAC_SYNTAX_TRANSPOSE, tree);
    }
    return tree;
}

/* Powers and transposes apply from left to right, so M.^2' is (M.^2)'. MATLAB reads a^b^c as
 * (a^b)^c and mathematics as a^(b^c), so it is refused. */
static mrac_syntax *parse_power(parser p) {
    mrac_syntax *tree = parse_transposes(p, parse_primary(p));
    for (const infix *next, *last = NULL; (next = peek_infix(p)) && next->level == POWER;
         last = next) {
        if (last)
            mrac_scan_refuse(p.in, "a power of a power needs brackets; write (a^b)^c or a^(b^c)");
        take_operator(p, next->symbol);
        tree->next = parse_signed(deeper(p), parse_primary);
        tree->next->joint = next->joint;
        tree = new_tree(p, MRAC_SYNTAX_CHAIN, tree);
        tree->count = 2;
        tree = parse_transposes(p, tree);
    }
    return tree;
}

/* Operands joined by operators of level `loosest` or tighter. */
static mrac_syntax *parse_chain(parser p, level loosest) {
    mrac_syntax *tree = parse_signed(p, parse_power);
    for (const infix *next = peek_infix(p); next && next->level >= loosest;) {
        level own = next->level;
        mrac_syntax *last = tree;
        tree = new_tree(p, own == RANGE ? MRAC_SYNTAX_RANGE : MRAC_SYNTAX_CHAIN, last);
        for (; next && next->level == own; next = peek_infix(p)) {
            if (own == COMPARISON && tree->count == 2)
                mrac_scan_refuse(p.in, "comparisons do not chain; write a < x1 && x1 < b");
            take_operator(p, next->symbol);
            last = last->next = parse_chain(p, own + 1);
            last->joint = next->joint;
            tree->count++;
        }
    }
    return tree;
}

static mrac_syntax *parse_condition(parser p) {
    mrac_syntax *condition = parse_chain(p, OR);
    if (!take_operator(p, "?"))
        return condition;
    parser middle = deeper(p);
    middle.colon_ends = true;
    middle.in_matrix = false;
    condition->next = parse_condition(middle);
    if (!take_operator(middle, ":"))
        mrac_scan_refuse(p.in, "a '?' has no ':'; write condition ? a : b");
    condition->next->next = parse_condition(deeper(p));
    mrac_syntax *tree = new_tree(p, MRAC_SYNTAX_CONDITION, condition);
    tree->count = 3;
    return tree;
}

/* ---- Matrices ---- */

typedef struct {
    parser p;
    mrac_syntax *tree, **link;
    bool keep_texts;
    size_t in_row, listed_rows; /* cells in this row, and those that are rows in brackets */
} matrix_parser;

/* Passes a cell that is only a number with a sign. */
static bool take_plain_number(parser p, double *number) {
    const char *start = p.in->at;
    p.in->at += *start == '-' || *start == '+';
    if (mrac_starts_number(p.in->at)) {
        *number = (*start == '-' ? -1 : 1) * mrac_scan_number(p.in);
        const char *next = next_operator(p);
        if (!next || !*next || *next == ',' || *next == ';' || *next == ']' || *next == '\n' ||
            mrac_starts_number(next))
            return true;
    }
    p.in->at = start;
    return false;
}

static void parse_cell(matrix_parser *m) {
    mrac_scanner *in = m->p.in;
    mrac_typed_cells *cells = m->tree->cells;
    const char *start = in->at;
    in->cells += *start != '[' || start[1] == ']';
    if (in->cells > MRAC_EQ_MAX_TYPED_ENTRIES)
        mrac_scan_refuse(in, "has more than %d entries", MRAC_EQ_MAX_TYPED_ENTRIES);
    cells->numbers = mrac_grow(in->scope, cells->numbers, cells->count, sizeof(double));
    if (!take_plain_number(m->p, &cells->numbers[cells->count])) {
        mrac_syntax *cell = *m->link = parse_condition(m->p);
        cell->cell = cells->count;
        m->link = &cell->next;
        m->tree->count++;
        m->listed_rows += cell->kind == MRAC_SYNTAX_MATRIX && cell->cells->rows == 1;
    }
    if (m->keep_texts)
        MRAC_APPEND(in->scope, cells->texts.items, cells->texts.count,
                    mrac_copy_text(in->scope, start, (size_t)(in->at - start)));
    cells->count++;
    m->in_row++;
    if (mrac_scan_gap(in, &(bool){0}) == in->at && *in->at && !strchr(",;[]}", *in->at))
        mrac_parse_refuse_rest(in);
}

/* Rows in brackets of their own, as in [[0, 1], [2, 3]], go below each other. */
static void end_row(matrix_parser *m) {
    mrac_typed_cells *cells = m->tree->cells;
    size_t step = m->listed_rows == m->in_row && !m->p.in->is_matlab ? 1 : m->in_row;
    for (size_t end = cells->count - m->in_row; end < cells->count;)
        MRAC_APPEND(m->p.in->scope, cells->row_ends, cells->rows, end += step);
    m->in_row = m->listed_rows = 0;
}

static void end_line(matrix_parser *m) {
    mrac_typed_cells *cells = m->tree->cells;
    if (cells->count > (cells->lines ? cells->line_ends[cells->lines - 1] : 0))
        MRAC_APPEND(m->p.in->scope, cells->line_ends, cells->lines, cells->count);
}

/* In a block a line break always ends a row, as in MATLAB. But programs that write YAML fold long
 * lines, so in a single value it does not after a comma, or if semicolons come between the rows. */
static bool lines_end_rows(const mrac_scanner *in, char closer) {
    return !in->has_lines || in->at[strcspn(in->at, closer ? "];" : ";")] != ';';
}

/* After "...", a line of comment ends the row in MATLAB but not in Octave. */
static void refuse_comment_in_row(const mrac_scanner *in) {
    const char *stop = mrac_scan_gap(in, NULL), *line = stop;
    while (line > in->at && line[-1] != '\n')
        line--;
    if (*stop == '\n' && line > in->at && strchr("%#", line[strspn(line, " \t")]) &&
        !strchr(";]", *mrac_scan_gap(in, &(bool){0})))
        mrac_scan_refuse(in, "a line of comment interrupts this row; start that line with ... %%");
}

static mrac_syntax *parse_matrix(parser p, char closer, bool keep_texts) {
    mrac_scanner *in = p.in;
    matrix_parser m = {{in, p.depth, .in_matrix = true, .line_ends = in->is_block},
                       new_tree(p, MRAC_SYNTAX_MATRIX, NULL),
                       .keep_texts = keep_texts};
    m.link = &m.tree->first;
    m.tree->cells = mrac_allocate_small(in->scope, sizeof *m.tree->cells);
    bool by_line = in->is_block || lines_end_rows(in, closer), after_comma = false;
    for (;;) {
        if (m.in_row && in->is_block)
            refuse_comment_in_row(in);
        bool line_break = false;
        in->at = mrac_scan_gap(in, &line_break);
        char next = *in->at;
        if (next == ';' || next == closer || line_break)
            end_line(&m);
        if (next == ';' || next == closer ||
            (line_break && by_line && (in->is_block || !after_comma)))
            end_row(&m);
        if (next == closer)
            break;
        if (next == ']' || !next)
            mrac_scan_refuse(in, "its square brackets do not pair up");
        if (next == ',' && after_comma)
            mrac_scan_refuse(in, "has two commas with no entry between them");
        after_comma = next == ',';
        if (next == ',' || next == ';')
            in->at++;
        else
            parse_cell(&m);
    }
    in->at += closer != 0;
    return m.tree;
}

mrac_syntax *mrac_parse_cells(mrac_scanner *in, bool keep_texts) {
    return parse_matrix((parser){in}, 0, keep_texts);
}

mrac_syntax *mrac_parse_expression(mrac_scanner *in) {
    mrac_syntax *tree = parse_condition((parser){in, .line_ends = in->is_block});
    in->at = mrac_scan_gap(in, in->is_block ? NULL : &(bool){0});
    return tree;
}

mrac_syntax *mrac_parse_labels(mrac_scanner *in) {
    return mrac_scan_take_next(in, "{") ? parse_matrix((parser){in}, '}', false)
                                        : mrac_parse_expression(in);
}

void mrac_parse_refuse_rest(const mrac_scanner *in) {
    if (*in->at == ')')
        mrac_scan_refuse(in, "a ')' has no '('%s", in->is_block ? "" : CUT_BY_YAML);
    if (*in->at == ']')
        mrac_scan_refuse(in, "its square brackets do not pair up");
    mrac_scan_refuse_next(in);
}

mrac_syntax *mrac_parse_whole(mrac_scanner *in) {
    mrac_syntax *tree = mrac_parse_expression(in);
    if (mrac_scan_take(in, ";"))
        in->at = mrac_scan_gap(in, &(bool){0});
    if (*in->at)
        mrac_parse_refuse_rest(in);
    return tree;
}
