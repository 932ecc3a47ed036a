/* A law in equations, read into the controller's graph. */
#pragma once

#include "controller/law/law_names.h"
#include "controller/law/law_text.h"

/* The settings of mrac_equation_law. */
typedef struct {
    mrac_law_text text;
    const mrac_equations *block;
    mrac_value output;     /* [inputs] u or f_hat */
    bool output_remembers; /* it reads a filtered, delayed or earlier value */
} mrac_law_graph;

/* The name of the stream of rand and randn in its first values. */
#define MRAC_LAW_STREAM "adaptation"

/* It stands for any law in equations, and has no operations. */
extern const mrac_component_type mrac_equation_law;

/* Reads the equations of a law or a baseline, whose states get the bits `state_uses`. They see the
 * text's defaults with the scenario's values at `path` over them, and then the names `behind`. */
const mrac_equations *mrac_read_with_parameters(mrac_graph *graph, const mrac_law_text *text,
                                                const char *path, mrac_symbols *symbols,
                                                const mrac_names *behind, unsigned state_uses);

/* Refuses an equation for u or f_hat that is not a column with a row for each input. */
void mrac_check_control(mrac_graph *graph, mrac_equation control, const char *name, size_t inputs);

/* Also sets the traits in *setup, from what the law really uses. */
mrac_law_graph *mrac_law_graph_new(mrac_graph *graph, mrac_law_symbols *names,
                                   const mrac_law_text *text, mrac_symbols *symbols,
                                   mrac_setup *setup);
