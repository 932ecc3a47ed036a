#include "diagram/linearise.h"

#include "equations/derivative.h"
#include "equations/elementwise.h"
#include "scenario/maxima.h"

typedef struct {
    const mrac_diagram *diagram;
    mrac_graph *graph;
    mrac_lowering joining;
    mrac_value_list f, by; /* the outputs and then the rates; the inputs and then the states */
} linearisation;

static void append(mrac_graph *graph, mrac_value_list *list, mrac_value value) {
    MRAC_APPEND(graph->scope, list->items, list->count, value);
}

static mrac_value column(mrac_graph *graph, mrac_value_list list) {
    size_t size = 0;
    for (size_t i = 0; i < list.count; i++)
        size += mrac_eq_size(list.items[i]);
    return mrac_eq_join(graph, size, 1, list.items, list.count);
}

/* Returns the number of their entries. */
static size_t add_signals(linearisation *self, mrac_value_list *list, const char *const *names) {
    for (; *names; names++) {
        mrac_value signal = mrac_diagram_read(self->diagram, *names);
        if (signal)
            append(self->graph, list, mrac_eq_lower(&self->joining, signal));
    }
    return column(self->graph, *list)->rows;
}

/* A difference equation counts as the rate with which an Euler step gives its next value. */
static mrac_value rate_of(linearisation *self, const mrac_equations_state *is) {
    mrac_graph *graph = self->graph;
    if (!is->update.value)
        return mrac_eq_lower(&self->joining, is->rate.value);
    if (is->timing != MRAC_AFTER_TICK)
        mrac_eq_refuse_at(graph->scope, is->update.place, "this has no linear model; %s",
                          is->delay ? "give a controller.period, or write a lag with tf"
                                    : "write a rate, or a difference equation as z(k+1) = ...");
    if (mrac_eq_size(is->input) > MRAC_MAX_STATES)
        mrac_eq_refuse_at(graph->scope, is->update.place,
                          "this has %zu states, and the limit for a linear model is %d",
                          mrac_eq_size(is->input), MRAC_MAX_STATES);
    mrac_value next = mrac_eq_lower(&self->joining, is->update.value);
    return mrac_eq_affine(graph, 1 / graph->period, mrac_eq_subtract(graph, next, is->input), 0);
}

static void add_states(linearisation *self) {
    bool *added = MRAC_NEW(self->graph->scope, bool, self->diagram->state_count);
    for (size_t k = 0; k < self->f.count; k++)
        for (size_t i = 0; i < self->diagram->state_count; i++) {
            const mrac_equations_state *is = &self->diagram->states[i].is;
            if (added[i] || !(is->rate.value || is->update.value) ||
                !mrac_eq_depends_on(self->graph, self->f.items[k], is->input))
                continue;
            added[i] = true;
            append(self->graph, &self->by, is->input);
            append(self->graph, &self->f, rate_of(self, is));
        }
}

/* A first value may read the states of earlier blocks, so the latest state is replaced first. */
static mrac_value at_trim(linearisation *self, mrac_value value) {
    for (size_t i = self->diagram->state_count; i-- > 0;) {
        const mrac_diagram_state *own = &self->diagram->states[i];
        if (!own->layout.internal)
            value = mrac_eq_substitute(
                self->graph, value, &own->is.input,
                (mrac_value[]){mrac_eq_lower(&self->joining, own->is.first.value)}, 1);
    }
    mrac_value_list nodes = mrac_eq_walk(self->graph, &value, 1), inputs = {0}, zeros = {0};
    for (const mrac_value *node = nodes.items; node < nodes.items + nodes.count; node++)
        if ((*node)->operation == MRAC_OP_INPUT) {
            append(self->graph, &inputs, *node);
            append(self->graph, &zeros,
                   mrac_eq_filled(self->graph, (*node)->rows, (*node)->columns, 0));
        }
    return mrac_eq_substitute(self->graph, value, inputs.items, zeros.items, inputs.count);
}

static mrac_matrix part(mrac_graph *graph, mrac_value whole, size_t row, size_t rows, size_t column,
                        size_t columns) {
    mrac_node_detail steps = {row + column * whole->rows, 1, whole->rows};
    return mrac_eq_to_matrix(graph->scope, mrac_eq_view(graph, whole, rows, columns, steps));
}

mrac_state_space mrac_diagram_linearise(const mrac_diagram *diagram, const char *const *inputs,
                                        const char *const *outputs) {
    mrac_graph *graph = diagram->graph;
    linearisation self = {diagram, graph, mrac_diagram_joining(diagram)};
    graph->keeps_form = false;
    size_t m = add_signals(&self, &self.by, inputs), p = add_signals(&self, &self.f, outputs);
    add_states(&self);
    mrac_value J =
        at_trim(&self, mrac_eq_jacobian(graph, column(graph, self.f), column(graph, self.by)));
    graph->keeps_form = true;
    if (!J->numbers)
        mrac_eq_refuse(graph, "has no fixed derivative at the trim");
    size_t n = J->rows - p;
    return (mrac_state_space){part(graph, J, p, n, m, n), part(graph, J, p, n, 0, m),
                              part(graph, J, 0, p, m, n), part(graph, J, 0, p, 0, m)};
}
