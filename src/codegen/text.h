/* Pieces of C source: building them, searching them, and making users' text safe in them. */
#pragma once

#include "base/scope.h"

enum { MRAC_C_INDENT = 4, MRAC_C_COLUMNS = 100 };

/* A text that grows. */
typedef struct {
    mrac_scope *scope;
    char *chars;
    size_t length, room;
} mrac_c_text;

mrac_c_text mrac_c_text_new(mrac_scope *scope);
void mrac_c_add(mrac_c_text *text, const char *format, ...) MRAC_PRINTF(2, 3);
void mrac_c_add_span(mrac_c_text *text, const char *start, const char *end);

/* Adds one or more lines of a function's body, each indented by one more level. */
void mrac_c_line(mrac_c_text *text, const char *format, ...) MRAC_PRINTF(2, 3);

/* The start of the next line, or the end of the text. */
const char *mrac_c_next_line(const char *line);

/* Whether a name stands whole in the code, outside comments and not as a struct's member. */
bool mrac_c_names(const char *code, const char *name);

/* The shortest literal that reads back as the same finite number. */
const char *mrac_c_number(mrac_scope *scope, double number, bool single_precision);

const char *mrac_c_upper(mrac_scope *scope, const char *name);

/* Breaks the lines that are too long. */
const char *mrac_c_wrap(mrac_scope *scope, const char *code);

/* A user's name as the name of a struct's member. It is no keyword, and no standard macro. */
const char *mrac_c_identifier(mrac_scope *scope, const char *name);

/* A user's text as one line of printable ASCII that can stand in a comment. */
const char *mrac_c_comment(mrac_scope *scope, const char *text);
