/* The grammar of a block: one statement on each line. */
#ifndef MRAC_EQUATIONS_STATEMENTS_H
#define MRAC_EQUATIONS_STATEMENTS_H

#include "equations/syntax.h"

typedef enum {
    MRAC_DEFINITION,  /* name = ... */
    MRAC_FIRST_VALUE, /* name(0) = ... */
    MRAC_RATE,        /* dname/dt = ... */
    MRAC_UPDATE       /* next(name, period) = ... */
} mrac_statement_kind;

typedef struct {
    mrac_statement_kind kind;
    const char *name;
    mrac_text_place place;
    const mrac_syntax *tree, *period;
} mrac_statement;

typedef struct {
    size_t count;
    mrac_statement *items;
} mrac_statements;

mrac_statements mrac_parse_statements(mrac_scope *scope, const mrac_source *source);

#endif
