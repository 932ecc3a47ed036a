#include "equations/read.h"

#include "equations/elementwise.h"
#include "equations/translate.h"

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

static mrac_scanner start(mrac_scope *scope, mrac_source source) {
    return mrac_scan_start(scope, mrac_keep(scope, &source, sizeof source), false);
}

static mrac_value translate(mrac_graph *graph, const mrac_scanner *in, const mrac_syntax *tree,
                            const mrac_names *names, double factor) {
    mrac_text_place outer = graph->place;
    const char *text = in->source->text;
    graph->place = (mrac_text_place){in->source, 0, text + strspn(text, SPACES)};
    mrac_value value = mrac_eq_translate(graph, tree, names);
    value = mrac_eq_dense(graph, factor == 1 ? value : mrac_eq_affine(graph, factor, value, 0));
    graph->place = outer;
    return value;
}

mrac_value mrac_eq_read(mrac_graph *graph, mrac_source source, const mrac_names *names) {
    mrac_scanner in = start(graph->scope, source);
    if (strlen(source.text) > MRAC_EQ_MAX_EXPRESSION_BYTES)
        mrac_scan_refuse(&in, "an expression may have at most %d characters",
                         MRAC_EQ_MAX_EXPRESSION_BYTES);
    return translate(graph, &in, mrac_parse_whole(&in), names, 1);
}

const char *mrac_after_common_factor(const char *text) {
    text += strspn(text, SPACES);
    if (strncmp(text, "1.0", 3) != 0)
        return NULL;
    text += 2 + strspn(text + 2, "0");
    if (text[0] != 'e' || (text[1] != '+' && text[1] != '-') || strspn(text + 2, DIGITS) < 2)
        return NULL;
    text += 2 + strspn(text + 2, DIGITS);
    text += strspn(text, " ");
    return *text == '*' ? text + 1 : NULL;
}

/* On a line of its own, the factor is common. Beside the entries, it could be the first one's. */
static double take_common_factor(mrac_scanner *in) {
    const char *factor = in->at + strspn(in->at, SPACES), *rest = mrac_after_common_factor(factor);
    if (!rest)
        return 1;
    if (rest[strspn(rest, " \t\r")] == '\n') {
        in->at = rest;
        return strtod(factor, NULL);
    }
    char *first_end, *second_end;
    strtod(rest, &first_end);
    strtod(first_end, &second_end);
    if (first_end > rest && second_end > first_end && strchr(SPACES, *first_end))
        mrac_scan_refuse(in, "the factor could belong to the first entry or to all; for all, write "
                             "it before brackets, as in 1e3*[1 2; 3 4]");
    return 1;
}

/* "1,5" and "0,5 1,5" could have decimal commas. "1, 5", "1,5,2" and "1,-5" could not. */
static void refuse_decimal_commas(const mrac_scanner *in) {
    const char *text = in->at, *comma = strchr(text, ',');
    if (!comma || text[strcspn(text, ".([")])
        return;
    for (; comma; comma = strchr(comma + 1, ',')) {
        size_t digits = strspn(comma + 1, DIGITS);
        if (comma == text || !strchr(DIGITS, comma[-1]) || !digits || comma[1 + digits] == ',')
            return;
    }
    mrac_scan_refuse(in, "this is ambiguous: a decimal comma, or a list? Write decimals with a "
                         "point, as in 1.5, and a list in brackets, as in [1, 5]");
}

static void refuse_numpy_array(const mrac_scanner *in) {
    const char *text = in->at + strspn(in->at, SPACES);
    if (mrac_after("array([", text) || mrac_after("np.array([", text) ||
        mrac_after("numpy.array([", text))
        mrac_scan_refuse(in, "leave out NumPy's array( ), and keep the list of rows, as in "
                             "[[0, 1], [-4, -2.8]]");
}

mrac_value mrac_eq_read_matrix(mrac_graph *graph, mrac_source source, const mrac_names *names) {
    const char *open = source.text + strspn(source.text, SPACES), *close = strchr(open, ']');
    if (*open == '[' && mrac_after_common_factor(open + 1) && close &&
        !close[1 + strspn(close + 1, SPACES ";")])
        source.text = mrac_copy_text(graph->scope, open + 1, (size_t)(close - open - 1));
    mrac_scanner in = start(graph->scope, source);
    refuse_decimal_commas(&in);
    refuse_numpy_array(&in);
    double factor = take_common_factor(&in);
    return translate(graph, &in, mrac_parse_cells(&in, false), names, factor);
}

static void collect_cells(mrac_scope *scope, mrac_source source, mrac_texts *texts) {
    mrac_scanner in = start(scope, source);
    const mrac_syntax *tree = mrac_parse_cells(&in, true), *child = tree->first;
    for (size_t cell = 0; cell < tree->cells->count; cell++) {
        const char *text = tree->cells->texts.items[cell];
        bool is_child = child && child->cell == cell;
        if (is_child && child->kind == MRAC_SYNTAX_MATRIX && *text == '[') {
            source.text = mrac_copy_text(scope, text + 1, strlen(text) - 2);
            collect_cells(scope, source, texts);
        } else {
            MRAC_APPEND(scope, texts->items, texts->count, text);
        }
        child = is_child ? child->next : child;
    }
}

mrac_texts mrac_eq_split(mrac_scope *scope, mrac_source source) {
    mrac_texts texts = {0};
    collect_cells(scope, source, &texts);
    return texts;
}
