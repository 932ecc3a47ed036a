/* The characters of equations: names, numbers, spaces and comments. */
#pragma once

#include "equations/graph.h"

typedef struct {
    mrac_scope *scope;
    const mrac_source *source;
    const char *at;
    bool is_block;
    bool has_lines; /* so % starts a comment, and is not a mistaken percentage or remainder */
    size_t cells;   /* of matrices, so far */
    bool is_matlab; /* this is the text of a function */
    mrac_text_place place; /* of the latest statement */
} mrac_scanner;

mrac_scanner mrac_scan_start(mrac_scope *scope, const mrac_source *source, bool is_block);

/* Notes that a statement starts here, and gives its place. */
mrac_text_place mrac_scan_mark(mrac_scanner *in);

/* Points at the whole of a single value, or at the scanner's line in a block. */
_Noreturn void mrac_scan_refuse(const mrac_scanner *in, const char *format, ...) MRAC_PRINTF(2, 3);

/* Says what is wrong with the next character, which is not what the grammar allows there. */
_Noreturn void mrac_scan_refuse_next(const mrac_scanner *in);

/* The end of the spaces, comments and continuations that come next. Line breaks are passed too if
 * `line_break` is given, which then tells whether there was one. */
const char *mrac_scan_gap(const mrac_scanner *in, bool *line_break);

/* Passes `symbol` if it comes next. */
bool mrac_scan_take(mrac_scanner *in, const char *symbol);

/* The same after the gap that comes next on this line. */
bool mrac_scan_take_next(mrac_scanner *in, const char *symbol);

/* Passes that gap and a name, and returns a copy, or returns NULL if none comes next. */
const char *mrac_scan_name(mrac_scanner *in);

bool mrac_starts_number(const char *text);
double mrac_scan_number(mrac_scanner *in);

/* Whether all of `text` is a plain decimal number, and its value. */
bool mrac_plain_number(const char *text, double *value);

/* The length of the name at the start of `text`; 0 if there is none. */
size_t mrac_name_length(const char *text);

/* What is wrong with text that has a character which no number or expression has, such as a
 * typographic minus. NULL for ASCII text. */
const char *mrac_foreign_character(mrac_scope *scope, const char *text);
