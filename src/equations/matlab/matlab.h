/* MATLAB functions. A call runs the function's text, statement by statement, on values of the
 * graph, so that only the graph of its results remains. A statement is parsed only when it is
 * reached, so the rest of a file may hold any MATLAB, such as the code that plots. */
#pragma once

#include "equations/syntax.h"

typedef struct mrac_matlab_function {
    const char *name;
    const char *public_name; /* for callers outside its text; NULL for a file's local function */
    mrac_scanner head;       /* at the word `function` */
    size_t length;           /* of its text */
    bool has_end, has_nested;
    struct mrac_matlab_function *older;
} mrac_matlab_function;

/* Passes the function at the scanner, and puts it in front of a list. */
mrac_matlab_function *mrac_matlab_define(mrac_scanner *in, mrac_matlab_function *older);

/* The same for all the functions of a file, whose name without .m is `stem`. */
mrac_matlab_function *mrac_matlab_define_file(mrac_scope *scope, const mrac_source *file,
                                              const char *stem, mrac_matlab_function *older);

/* The value of a name or a call, if it is one of the user's functions or asks whether a variable
 * exists. NULL otherwise. */
mrac_value mrac_matlab_value(mrac_graph *graph, const mrac_names *names, const mrac_syntax *tree);

/* ---- The words of a text, in text.c. `words` have spaces between them. ---- */

bool mrac_is_word(const char *text, const char *words);

/* Passes the gap that comes next on this line, and then one of the words if it is there. */
bool mrac_take_word(mrac_scanner *in, const char *words);

#define MRAC_MATLAB_ENDS "end endif endfor endswitch endwhile endfunction end_try_catch"
#define MRAC_MATLAB_CLOSERS "elseif else case otherwise function " MRAC_MATLAB_ENDS

/* Passes the rest of a statement; or all before the word that closes the block. */
void mrac_skip_statement(mrac_scanner *in);
void mrac_skip_block(mrac_scanner *in);
