/* Reads an expression as people type it. muparser would take some mistakes for something else
 * (`0,5*x1` for 5*x1, `x1=5` for an assignment, `1<x1<2` for true), so they are refused here. */
#include "scenario/expression.h"
#include "scenario/maxima.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const functions[] = {
    "abs",  "acos", "acosh", "asin",  "asinh", "atan", "atan2", "atanh", "ceil", "cos",
    "cosh", "erf",  "exp",   "floor", "hypot", "ln",   "log",   "log10", "log2", "max",
    "min",  "mod",  "pow",   "round", "sign",  "sin",  "sinh",  "sqrt",  "tan",  "tanh"};

enum { MOST_BRACKETS = 100, LONGEST_REWRITE = 8 }; /* a one-letter name may become " p1000 " */

typedef struct {
    mrac_scope *scope;
    mrac_symbols *symbols;
    const char *path, *text, *at;
    int allowed;
    char *out;
    mrac_formula formula;
    int depth;
    bool in_call[MOST_BRACKETS + 1];  /* the bracket holds a function's arguments */
    bool compared[MOST_BRACKETS + 1]; /* the term being read has a comparison */
    bool after_function;
} translator;

static const char *find_function(const char *text) {
    size_t length = mrac_name_length(text);
    for (size_t i = 0; i < MRAC_LENGTH(functions); i++)
        if (strncasecmp(text, functions[i], length) == 0 && !functions[i][length])
            return functions[i];
    return NULL;
}

bool mrac_name_is_function(const char *text) {
    return find_function(text) != NULL;
}

bool mrac_name_is_reserved(const char *name) {
    return find_function(name) || strcmp(name, "t") == 0 || strcmp(name, "pi") == 0 ||
           strcmp(name, "deg") == 0;
}

size_t mrac_state_number(const char *name) {
    if (name[0] != 'x' || name[1] == '0' || name[1 + strspn(name + 1, "0123456789")])
        return 0;
    return strtoul(name + 1, NULL, 10);
}

static _Noreturn void refuse(const translator *in, const char *problem) {
    mrac_refuse(in->scope, in->path, "in \"%.200s\": %s", in->text, problem);
}

static _Noreturn void refuse_name(const translator *in, const char *name, bool called) {
    if (called)
        refuse(in, mrac_format(in->scope, "unknown function '%.100s' (a product needs *); %s", name,
                               mrac_suggest(in->scope, name, functions, MRAC_LENGTH(functions))));
    const mrac_symbols *symbols = in->symbols;
    const char **names =
        MRAC_NEW(in->scope, const char *, symbols->count + symbols->states.count + 3);
    size_t count = 0;
    for (size_t i = 0; (in->allowed & MRAC_USES_STATE) && i < symbols->states.count; i++)
        names[count++] = symbols->states.items[i];
    if (in->allowed & MRAC_USES_TIME)
        names[count++] = "t";
    names[count++] = "pi";
    names[count++] = "deg";
    for (size_t i = 0; i < symbols->count; i++)
        names[count++] = symbols->parameters[i].name;
    refuse(in, mrac_format(in->scope, "unknown name '%.100s'; %s", name,
                           mrac_suggest(in->scope, name, names, count)));
}

static void use(translator *in, int what, const char *name) {
    if (!(in->allowed & what))
        refuse(in, mrac_format(in->scope, "this value cannot depend on %s", name));
    in->formula.uses |= what;
}

static size_t find_state(const mrac_symbols *symbols, const char *name) {
    for (size_t i = 0; i < symbols->states.count; i++)
        if (strcmp(symbols->states.items[i], name) == 0 || mrac_state_number(name) == i + 1)
            return i + 1;
    return 0;
}

static void translate_variable(translator *in, const char *name) {
    for (size_t i = 0; i < in->symbols->count; i++)
        if (strcmp(in->symbols->parameters[i].name, name) == 0) {
            mrac_parameter_value(in->scope, in->symbols, i);
            in->formula.parameters[in->formula.count++] = i;
            in->out += snprintf(in->out, LONGEST_REWRITE, "p%zu", i);
            return;
        }
    size_t state = find_state(in->symbols, name);
    if (state) {
        use(in, MRAC_USES_STATE, name);
        in->out += snprintf(in->out, LONGEST_REWRITE, "x%zu", state);
        return;
    }
    if (strcmp(name, "t") == 0)
        use(in, MRAC_USES_TIME, name);
    else if (strcmp(name, "pi") != 0 && strcmp(name, "deg") != 0)
        refuse_name(in, name, false);
    in->out = stpcpy(in->out, name);
}

static void translate_name(translator *in) {
    size_t length = mrac_name_length(in->at);
    const char *name = mrac_copy_text(in->scope, in->at, length), *function = find_function(name);
    in->at += length;
    const char *next = in->at + strspn(in->at, " \t\r\n");
    if (!function && *next == '(')
        refuse_name(in, name, true);
    if (!function) {
        translate_variable(in, name);
        return;
    }
    if (*next != '(')
        refuse(in, mrac_format(in->scope, "%s needs brackets, as in %s(x1)", function, function));
    in->out = stpcpy(in->out, function);
    in->at = next;
    in->after_function = true;
    in->formula.cornered |= strstr(" abs ceil floor max min mod round sign ",
                                   mrac_format(in->scope, " %s ", function)) != NULL;
}

static void translate_number(translator *in) {
    char *end;
    strtod(in->at, &end);
    size_t length = (size_t)(end - in->at);
    if (length > strspn(in->at, "0123456789.eE+-") || mrac_name_length(end) || *end == '(')
        refuse(in, "a product needs *, as in 2*x1");
    in->out = stpncpy(in->out, in->at, length);
    in->at = end;
}

static void translate_bracket(translator *in, char bracket) {
    if (bracket == ')' && --in->depth < 0)
        refuse(in, "a ')' has no '('. If a comma cut this expression in two, put quotes around it");
    if (bracket == ')')
        return;
    if (++in->depth > MOST_BRACKETS)
        refuse(in, "the brackets are nested too deeply");
    in->in_call[in->depth] = in->after_function;
    in->compared[in->depth] = in->after_function = false;
}

static void translate_operator(translator *in) {
    static const char *const spellings[][2] = {
        {"**", "^"},  {".^", "^"},  {".*", "*"},  {"./", "/"},  {"~=", "!="}, {"<=", "<="},
        {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"&&", "&&"}, {"||", "||"}};
    const char single[] = {*in->at, 0}, *symbol = single;
    for (size_t i = 0; i < MRAC_LENGTH(spellings); i++)
        if (strncmp(in->at, spellings[i][0], 2) == 0)
            symbol = spellings[i][1];
    in->at += symbol == single ? 1 : 2;
    if (symbol == single && *symbol == '=')
        refuse(in, "'=' would assign; write == to compare, or give the right-hand side alone");
    if (symbol == single && !strchr("+-*/^()<>?:,", *symbol))
        refuse(in, mrac_format(in->scope, "'%c' has no meaning here", *symbol));
    if (*symbol == ',' && !in->in_call[in->depth])
        refuse(in, "a comma outside a function's brackets; write decimals with a point, as in 0.5");
    if (strchr("()", *symbol))
        translate_bracket(in, *symbol);
    if (strchr("<>=!", *symbol) && in->compared[in->depth])
        refuse(in, "comparisons do not chain; write a < x1 && x1 < b");
    in->formula.cornered |= strchr("<>=!", *symbol) != NULL;
    if (strchr("<>=!&|?:,", *symbol))
        in->compared[in->depth] = strchr("<>=!", *symbol) != NULL;
    in->out = stpcpy(in->out, symbol);
}

mrac_formula mrac_translate(mrac_scope *scope, mrac_symbols *symbols, const char *text, int allowed,
                            const char *path) {
    size_t length = strlen(text);
    if (length > MRAC_MAX_EXPRESSION_BYTES)
        mrac_refuse(scope, path, "an expression may have at most %d characters",
                    MRAC_MAX_EXPRESSION_BYTES);
    translator in = {scope, symbols, path, text, text, allowed};
    const char *foreign = mrac_foreign_character(scope, text);
    if (foreign)
        refuse(&in, foreign);
    in.formula.text = in.out = mrac_allocate_small(scope, length * LONGEST_REWRITE + 1);
    in.formula.parameters = mrac_allocate_small(scope, length * sizeof(size_t));
    while (*in.at) {
        if (isspace((unsigned char)*in.at)) {
            in.out = stpcpy(in.out, " ");
            in.at++;
        } else if (mrac_name_length(in.at)) {
            translate_name(&in);
        } else if (isdigit((unsigned char)in.at[*in.at == '.'])) {
            translate_number(&in);
        } else {
            translate_operator(&in);
        }
    }
    if (in.depth > 0)
        refuse(&in,
               "a '(' has no ')'. If a comma cut this expression in two, put quotes around it");
    return in.formula;
}
