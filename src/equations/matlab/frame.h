/* One call of a MATLAB function while it is being inlined. */
#pragma once

#include "equations/elementwise.h"
#include "equations/matlab/matlab.h"

/* A struct is only its fields: variables with names such as "P.mass". */
typedef struct {
    const char *name;
    mrac_value value; /* NULL if its shape depends on a branch */
    bool partial;     /* some branch has not assigned it, and there it is NaN */
} mrac_variable;

/* The variables at a point of a function. A list also holds an argument or a result, with names
 * that are what follows the variable's own: "" for a matrix, and ".mass" for a field. */
typedef struct {
    size_t count;
    mrac_variable *items;
    mrac_value reached; /* 1 if the function gets to this point, and 0 if not; NULL is 0 too */
} mrac_variables;

typedef struct mrac_frame {
    mrac_names names; /* its variables, and nothing else */
    mrac_graph *graph;
    const mrac_matlab_function *function;
    const struct mrac_frame *caller; /* or NULL */
    const mrac_names *outer;         /* those of the outermost call, which have the functions */
    mrac_scanner in;
    size_t nesting; /* of blocks and calls */
    mrac_variables now;
    mrac_variables returned, *after_loop, *after_pass; /* where return, break and continue go */
} mrac_frame;

/* ---- In variables.c ---- */

/* What follows `name` in `whole`, if that is the name itself or one of its fields; or NULL. */
const char *mrac_field_part(const char *whole, const char *name);

/* Whether a variable has that name, or is one of its fields. */
bool mrac_has_fields(const mrac_frame *frame, const char *name);

mrac_variable *mrac_variable_named(mrac_graph *graph, mrac_variables list, const char *name);
mrac_variables mrac_variables_of(mrac_graph *graph, mrac_value matrix);
mrac_variables mrac_variables_copy(mrac_graph *graph, mrac_variables list);

/* Gives a name, which may be a field, a matrix or a struct in place of what it had. */
void mrac_variables_set(mrac_graph *graph, mrac_variables *list, const char *name,
                        mrac_variables value);

void mrac_set_matrix(mrac_frame *frame, const char *name, mrac_value matrix);

bool mrac_is_reached(mrac_variables list);

/* Those of `taken` where the condition is 1, and those of `other` where it is 0. */
mrac_variables mrac_variables_merge(mrac_graph *graph, mrac_value condition, mrac_variables taken,
                                    mrac_variables other);

/* ---- In fields.c ---- */

/* A text in quotes, and zeros(rows, columns, pages). */
mrac_variables mrac_text_fields(mrac_graph *graph, const char *text);
mrac_variables mrac_zero_pages(mrac_graph *graph, const mrac_names *names, const mrac_syntax *tree);

/* What `switch` compares: a number, or the code of a text. */
mrac_value mrac_choice(mrac_frame *frame, const mrac_syntax *tree);
double mrac_text_code(const char *text);

mrac_value mrac_compare_texts(mrac_frame *frame, const mrac_syntax *tree);

/* R(i, j, k) as the indices (i, j) of the variable that holds page k. */
const mrac_syntax *mrac_in_page(mrac_frame *frame, const mrac_syntax *tree);

/* Refuses a page that would change the size of the others. */
void mrac_check_page(mrac_frame *frame, const char *name, mrac_value page);

/* ---- In calls.c ---- */

/* The first `count` results of an expression, any of which may be a struct. */
mrac_variables *mrac_matlab_results(mrac_graph *graph, const mrac_names *names,
                                    const mrac_syntax *tree, size_t count);

/* Counts text that will be run against the limit. */
void mrac_matlab_charge(mrac_graph *graph, double characters);

/* ---- In statements.c ---- */

/* Runs a function from its first statement, and leaves in `now` what it ends with. */
void mrac_run_function(mrac_frame *frame);

/* A list such as `a, ~, c)` up to its closing bracket. A ~ is a NULL tree. */
typedef struct {
    size_t count;
    const mrac_syntax **items;
} mrac_targets;

mrac_targets mrac_parse_targets(mrac_scanner *in, const char *closer);
