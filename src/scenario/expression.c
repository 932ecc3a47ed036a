#include "scenario/expression.h"

#include <math.h>
#include <muParserDLL.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MATLAB's and Python's: the result has the sign of the divisor. */
static double modulo(double a, double b) {
    return a - b * floor(a / b);
}

static void release_parser(void *parser) {
    mupRelease(parser);
}

static muParserHandle_t parser_new(mrac_scope *scope) {
    muParserHandle_t parser = mrac_own(scope, mupCreate(muBASETYPE_FLOAT), release_parser);
    mupDefineConst(parser, "pi", M_PI);
    mupDefineConst(parser, "deg", M_PI / 180);
    mupDefineFun1(parser, "erf", erf, true);
    mupDefineFun1(parser, "floor", floor, true);
    mupDefineFun1(parser, "ceil", ceil, true);
    mupDefineFun1(parser, "round", round, true);
    mupDefineFun1(parser, "asinh", asinh, true); /* muparser's own loses small arguments */
    mupDefineFun1(parser, "atanh", atanh, true);
    mupDefineFun2(parser, "pow", pow, true);
    mupDefineFun2(parser, "hypot", hypot, true);
    mupDefineFun2(parser, "mod", modulo, true);
    return parser;
}

/* muparser finds mistakes at the first evaluation. Its own words for them are in a buffer that
 * all threads share, so they are not used. */
static double first_value(mrac_scope *scope, const mrac_symbols *symbols, muParserHandle_t parser,
                          const mrac_formula *formula, const char *text, const char *path) {
    enum { TOO_MANY_ARGUMENTS = 14, TOO_FEW_ARGUMENTS = 15 };
    for (size_t i = 0; i < formula->count; i++)
        mupDefineConst(parser, mrac_format(scope, "p%zu", formula->parameters[i]),
                       symbols->parameters[formula->parameters[i]].value);
    mupSetExpr(parser, formula->text);
    double value = mupEval(parser);
    if (!mupError(parser))
        return value;
    int code = mupGetErrorCode(parser);
    mrac_refuse(scope, path, "in \"%.200s\": %s", text,
                code == TOO_MANY_ARGUMENTS || code == TOO_FEW_ARGUMENTS
                    ? "a function has the wrong number of arguments"
                    : "an operator or a value is missing or out of place");
}

bool mrac_plain_number(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end != text && !*end && !text[strspn(text, "0123456789.eE+- ")];
}

double mrac_constant(mrac_scope *scope, mrac_symbols *symbols, const char *text, const char *path) {
    double value;
    if (!mrac_plain_number(text, &value)) {
        mrac_formula formula = mrac_translate(scope, symbols, text, 0, path);
        if (!symbols->calculator)
            symbols->calculator = parser_new(scope);
        value = first_value(scope, symbols, symbols->calculator, &formula, text, path);
    }
    if (!isfinite(value))
        mrac_refuse(scope, path, "\"%.200s\" is not a finite number", text);
    return value;
}

mrac_expressions mrac_compile(mrac_scope *scope, const mrac_symbols *symbols, mrac_texts texts,
                              int allowed, const char *path) {
    mrac_expressions list = {.count = texts.count, .states = symbols->states.count};
    list.parsers = mrac_allocate_small(scope, list.count * sizeof(void *));
    list.constants = mrac_allocate_small(scope, list.count * sizeof(double));
    list.variables = mrac_allocate_small(scope, (list.states + 1) * sizeof(double));
    for (size_t i = 0; i < list.count; i++) {
        if (mrac_plain_number(texts.items[i], &list.constants[i]))
            continue;
        const char *item = list.count > 1 ? mrac_path_item(scope, path, i) : path;
        /* Complete symbols, the only ones that threads share, are not written to. */
        mrac_formula formula =
            mrac_translate(scope, (mrac_symbols *)symbols, texts.items[i], allowed, item);
        muParserHandle_t parser = parser_new(scope);
        mupDefineVar(parser, "t", list.variables);
        for (size_t k = 1; k <= list.states; k++)
            mupDefineVar(parser, mrac_format(scope, "x%zu", k), list.variables + k);
        list.constants[i] = first_value(scope, symbols, parser, &formula, texts.items[i], item);
        list.parsers[i] = formula.uses ? parser : NULL;
        list.uses |= formula.uses;
        list.cornered |= formula.cornered && (formula.uses & MRAC_USES_STATE);
    }
    return list;
}

void mrac_evaluate(const mrac_expressions *list, double t, const double *x, double *out) {
    list->variables[0] = t;
    if (list->uses & MRAC_USES_STATE)
        memcpy(list->variables + 1, x, list->states * sizeof(double));
    for (size_t i = 0; i < list->count; i++)
        out[i] = list->parsers[i] ? mupEval(list->parsers[i]) : list->constants[i];
}
