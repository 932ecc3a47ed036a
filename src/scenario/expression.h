/* Users' expressions: checked and rewritten here, then evaluated by muparser. */
#ifndef MRAC_SCENARIO_EXPRESSION_H
#define MRAC_SCENARIO_EXPRESSION_H

#include "scenario/symbols.h"

/* What an expression may use, or does use, beside parameters. */
enum { MRAC_USES_TIME = 1, MRAC_USES_STATE = 2 };

/* A list of compiled expressions. It belongs to one thread. */
typedef struct {
    size_t count, states;
    int uses;
    bool cornered;     /* one has a corner or a jump in x */
    void **parsers;    /* [count] NULL where the expression is a constant */
    double *constants; /* [count] */
    double *variables; /* t, then x [states] */
} mrac_expressions;

/* Item i was typed at "path.i". */
mrac_expressions mrac_compile(mrac_scope *scope, const mrac_symbols *symbols, mrac_texts texts,
                              int allowed, const char *path);

/* `x` may be NULL if the expressions do not use the state. */
void mrac_evaluate(const mrac_expressions *list, double t, const double *x, double *out);

/* The finite value of a number or a constant expression. */
double mrac_constant(mrac_scope *scope, mrac_symbols *symbols, const char *text, const char *path);

/* Whether `text` is a plain decimal number, and its value. */
bool mrac_plain_number(const char *text, double *value);

/* ---- The syntax, in expression_syntax.c ---- */

/* An expression in muparser's own form: states are x1 ... xn, and parameter i is "p<i>". */
typedef struct {
    const char *text;
    int uses;
    bool cornered; /* it has a comparison, or a function such as abs */
    size_t count;
    size_t *parameters; /* [count] those that it uses */
} mrac_formula;

mrac_formula mrac_translate(mrac_scope *scope, mrac_symbols *symbols, const char *text, int allowed,
                            const char *path);

/* What is wrong with text that has a character which no number or expression has, such as a
 * typographic minus. NULL for ASCII text. */
const char *mrac_foreign_character(mrac_scope *scope, const char *text);

/* The length of the name at the start of `text`; 0 if there is none. */
size_t mrac_name_length(const char *text);

/* Whether the name at the start of `text` is a function's. */
bool mrac_name_is_function(const char *text);
bool mrac_name_is_reserved(const char *name);

/* 3 for "x3"; 0 for a name of another form. */
size_t mrac_state_number(const char *name);

#endif
