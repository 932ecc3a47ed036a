/* Turns code in double precision into the same code in single precision. */
#include "codegen/text.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const libm_functions[] = {
    "acos",  "acosh", "asin",  "asinh", "atan",  "atan2", "atanh", "ceil",  "cos", "cosh",
    "erf",   "exp",   "expm1", "fabs",  "floor", "fmax",  "fmin",  "hypot", "log", "log10",
    "log1p", "log2",  "pow",   "round", "sin",   "sinh",  "sqrt",  "tan",   "tanh"};

static bool is_word(const char *token, size_t length, const char *word) {
    return strlen(word) == length && strncmp(token, word, length) == 0;
}

bool mrac_c_is_libm_function(const char *name, size_t length) {
    for (size_t i = 0; i < MRAC_LENGTH(libm_functions); i++)
        if (is_word(name, length, libm_functions[i]))
            return true;
    return false;
}

/* A tiny number may guard a division, so it stays above zero. */
static void add_literal(mrac_c_text *text, double number) {
    if (number > 0 && number < FLT_MIN)
        number = FLT_MIN;
    if (number > FLT_MAX)
        mrac_fail(text->scope, MRAC_BAD_INPUT,
                  "--float: the controller has the constant %g, which is too large for single "
                  "precision",
                  number);
    char literal[32];
    int digits = FLT_DIG;
    do
        snprintf(literal, sizeof literal, "%.*g", digits++, (double)(float)number);
    while (strtof(literal, NULL) != (float)number);
    mrac_c_add(text, "%s%sf", literal, strpbrk(literal, ".e") ? "" : ".0");
}

const char *mrac_c_single_precision(mrac_scope *scope, const char *code) {
    mrac_c_text text = mrac_c_text_new(scope);
    for (const char *token = code, *end; *token; token = end) {
        end = mrac_c_token_end(token);
        size_t length = (size_t)(end - token);
        if (isdigit((unsigned char)*token) && strspn(token, "0123456789") < length)
            add_literal(&text, strtod(token, NULL));
        else if (is_word(token, length, "double"))
            mrac_c_add(&text, "float");
        else if (is_word(token, length, "DBL_EPSILON"))
            mrac_c_add(&text, "FLT_EPSILON");
        else if (*end == '(' && mrac_c_is_libm_function(token, length))
            mrac_c_add(&text, "%.*sf", (int)length, token);
        else
            mrac_c_add_span(&text, token, end);
    }
    return text.chars;
}
