/* Finds the statements, blocks and functions of a text without parsing them. */
#include "equations/matlab/matlab.h"

#include <ctype.h>

bool mrac_is_word(const char *text, const char *words) {
    size_t length = mrac_name_length(text);
    for (size_t own; length && *words; words += own + (words[own] == ' ')) {
        own = strcspn(words, " ");
        if (own == length && strncmp(words, text, length) == 0)
            return true;
    }
    return false;
}

bool mrac_take_word(mrac_scanner *in, const char *words) {
    in->at = mrac_scan_gap(in, NULL);
    return mrac_is_word(in->at, words) && mrac_scan_name(in);
}

/* The last character of the string that starts at `c`, or `c` itself if none does. */
static const char *string_end(const mrac_scanner *in, const char *c) {
    bool after_value =
        c > in->source->text && (isalnum((unsigned char)c[-1]) || strchr("_)]}.'", c[-1]));
    if (*c != '"' && (*c != '\'' || after_value))
        return c;
    for (const char *end = c + 1; *end && *end != '\n'; end++)
        if (*end == *c && *++end != *c)
            return end - 1;
    return c;
}

/* Passes a name, a field, a string or a character, and tells how many brackets that opens. */
static int pass_token(mrac_scanner *in) {
    const char *c = in->at;
    size_t name = mrac_name_length(c + (*c == '.'));
    in->at = name ? c + (*c == '.') + name : string_end(in, c) + 1;
    return (strchr("([{", *c) != NULL) - (strchr(")]}", *c) != NULL);
}

void mrac_skip_statement(mrac_scanner *in) {
    int brackets = 0;
    while (*(in->at = mrac_scan_gap(in, NULL)) && (brackets > 0 || !strchr(",;\n", *in->at)))
        brackets += pass_token(in);
}

void mrac_skip_block(mrac_scanner *in) {
    for (int brackets = 0, blocks = 0; *(in->at = mrac_scan_gap(in, NULL));) {
        if (mrac_is_word(in->at, blocks || brackets ? "function" : MRAC_MATLAB_CLOSERS))
            return;
        if (!brackets)
            blocks += mrac_is_word(in->at, "if for parfor while switch try") -
                      mrac_is_word(in->at, MRAC_MATLAB_ENDS);
        brackets += pass_token(in);
    }
}

/* It follows the outputs, if there are any. */
static const char *function_name(mrac_scanner in) {
    const char *name = NULL;
    while (*(in.at = mrac_scan_gap(&in, NULL)) && !strchr("(\n", *in.at)) {
        if (mrac_name_length(in.at))
            name = mrac_copy_text(in.scope, in.at, mrac_name_length(in.at));
        pass_token(&in);
    }
    if (!name)
        mrac_scan_refuse(&in, "a function starts as in function dx = f(t, x)");
    return name;
}

mrac_matlab_function *mrac_matlab_define(mrac_scanner *in, mrac_matlab_function *older) {
    mrac_scan_mark(in);
    mrac_matlab_function *own =
        MRAC_KEEP(in->scope, mrac_matlab_function, .head = *in, .older = older);
    own->head.is_matlab = true;
    mrac_scanner body = own->head;
    mrac_scan_name(&body);
    own->public_name = own->name = function_name(body);
    mrac_skip_block(&body);
    own->has_end = mrac_take_word(&body, MRAC_MATLAB_ENDS);
    own->length = (size_t)(body.at - in->at);
    in->at = body.at;
    for (size_t count = 1; older && older->head.source == in->source; older = older->older) {
        if (strcmp(older->name, own->name) == 0)
            mrac_scan_refuse(&own->head, "line %u defines this function too; keep one",
                             older->head.place.line);
        if (++count > MRAC_EQ_MAX_FUNCTIONS)
            mrac_scan_refuse(&own->head, "there are more than %d functions", MRAC_EQ_MAX_FUNCTIONS);
        older->has_nested |= own->has_end && !older->has_end;
    }
    return own;
}

/* As in MATLAB, a function with which a file starts goes by the file's name. */
mrac_matlab_function *mrac_matlab_define_file(mrac_scope *scope, const mrac_source *file,
                                              const char *stem, mrac_matlab_function *older) {
    mrac_scanner in = mrac_scan_start(scope, file, true);
    in.is_matlab = true;
    const char *first = mrac_scan_gap(&in, &(bool){0});
    while (*(in.at = mrac_scan_gap(&in, NULL))) {
        if (mrac_is_word(in.at, "function")) {
            older = mrac_matlab_define(&in, older);
            older->public_name = older->head.at == first ? stem : NULL;
        } else {
            pass_token(&in);
        }
    }
    return older;
}
