/* The parts of a loop, built again in the graph of a group of runs. A part that cannot run abreast
 * is refused. */
#pragma once

#include "loop/abreast/links.h"

/* Operands are sampled at four points of a step: its start, two inner stages and its end. */
enum { MRAC_WATCHED_POINTS = 4, MRAC_UNWATCHED = MRAC_WATCHED_POINTS };

/* A program of the loop, which is built again for each point at which it is evaluated. */
typedef struct {
    mrac_links *links;
    const mrac_program *program;
    mrac_value *given;                            /* [steps] NULL for those that are to be built */
    mrac_value *samples[MRAC_WATCHED_POINTS + 1]; /* [steps] each; the last is of any other point */
} mrac_inlined;

/* The fixed inputs are linked to those of the loop's declared workspace of that program. Unless
 * `watched` is NULL, the result is added to that list of pointers. */
mrac_inlined *mrac_inlined_new(mrac_links *links, const mrac_program *program, mrac_list *watched);

/* Gives an input its value for the next point. */
void mrac_inlined_set(mrac_inlined *self, mrac_value input, mrac_value value);

/* Returns the program's outputs. */
mrac_value *mrac_inline_at(mrac_inlined *self, size_t point);

/* The same for a diagram's `flow`, given its states [state_count] and the signals that it is
 * supplied with. The outputs are the states' rates and then the signals. */
mrac_value *mrac_inline_diagram(mrac_inlined *self, const mrac_diagram_programs *programs,
                                size_t point, const mrac_value *states,
                                const mrac_binding *supplied);

/* A signal among those outputs, or NULL if the diagram has none of that name. */
mrac_value mrac_inlined_signal(const mrac_diagram_programs *programs, const mrac_value *outputs,
                               const char *name);

/* The commands and the disturbances. */
typedef struct mrac_signal_variables mrac_signal_variables;
mrac_signal_variables *mrac_signal_variables_new(mrac_links *links, mrac_list *watched);

/* The column of the commands, followed by the disturbances of f and of d. */
mrac_value mrac_signals_at(mrac_links *links, const mrac_signal_variables *all, size_t point,
                           mrac_value t);

/* A network's inner layer [width, inputs + 1], as each run has drawn it. */
mrac_value mrac_drawn_layer(mrac_links *links, const mrac_network_settings *network);

/* A row-major matrix that a draw may change. */
mrac_value mrac_drawn_matrix(mrac_links *links, mrac_place place, size_t rows, size_t columns);

/* The higher of two levels, which are never negative. The second may be NULL. */
static inline mrac_value mrac_higher_level(mrac_graph *graph, mrac_value level, mrac_value other) {
    if (!other || mrac_eq_is_number(other, 0))
        return level;
    return mrac_eq_is_number(level, 0) ? other : LARGER(level, other);
}
