#include "diagram/diagram.h"

#include "equations/derivative.h"
#include "equations/elementwise.h"
#include "scenario/catalog.h"

mrac_diagram *mrac_diagram_new(mrac_graph *graph) {
    mrac_diagram *self = MRAC_KEEP(graph->scope, mrac_diagram, graph);
    self->states = MRAC_NEW(graph->scope, mrac_diagram_state, 0);
    graph->keeps_form = true;
    mrac_eq_add_rates(graph, mrac_diagram_signal_rate, self);
    return self;
}

mrac_diagram *mrac_diagram_copy(const mrac_diagram *self) {
    mrac_diagram *copy = mrac_keep(self->graph->scope, self, sizeof *self);
    copy->signal_count = copy->state_count = 0;
    copy->states = MRAC_NEW(self->graph->scope, mrac_diagram_state, 0);
    for (size_t i = 0; i < self->signal_count; i++)
        MRAC_APPEND(self->graph->scope, copy->signals, copy->signal_count, self->signals[i]);
    for (size_t i = 0; i < self->state_count; i++)
        MRAC_APPEND(self->graph->scope, copy->states, copy->state_count, self->states[i]);
    return copy;
}

/* ---- Signals ---- */

mrac_value mrac_diagram_declare(mrac_diagram *self, const char *name, size_t count, unsigned uses,
                                const char *help) {
    mrac_value input = mrac_eq_input(self->graph, name, count, 1, uses);
    MRAC_APPEND(self->graph->scope, self->signals, self->signal_count,
                (mrac_diagram_signal){name, help, input, .block = MRAC_NO_BLOCK});
    return input;
}

mrac_value mrac_diagram_declare_fixed(mrac_diagram *self, const char *name, size_t count,
                                      const char *help) {
    mrac_diagram_declare(self, name, count, 0, help);
    return mrac_diagram_signal_named(self, name)->input =
               mrac_eq_fixed_input(self->graph, name, count, 1, 0);
}

mrac_value mrac_diagram_resize(mrac_diagram *self, const char *name, size_t count) {
    mrac_value *input = &mrac_diagram_signal_named(self, name)->input;
    if ((*input)->rows != count)
        *input = mrac_eq_input(self->graph, (*input)->name, count, 1, (*input)->uses);
    return *input;
}

mrac_diagram_signal *mrac_diagram_signal_named(const mrac_diagram *self, const char *name) {
    return MRAC_NAMED(self->signals, self->signal_count, name);
}

mrac_diagram_signal *mrac_diagram_signal_of(const mrac_diagram *self, mrac_value input) {
    for (size_t i = 0; i < self->signal_count; i++)
        if (self->signals[i].input == input)
            return &self->signals[i];
    return NULL;
}

mrac_value mrac_diagram_read(const mrac_diagram *self, const char *name) {
    const mrac_diagram_signal *signal = mrac_diagram_signal_named(self, name);
    if (!signal)
        return NULL;
    return signal->value && signal->block == MRAC_NO_BLOCK ? signal->value : signal->input;
}

static void define(mrac_diagram *self, const char *name, mrac_value value, size_t block) {
    mrac_diagram_signal *signal = mrac_diagram_signal_named(self, name);
    signal->value = mrac_eq_spread(self->graph, value, signal->input->rows, 1);
    signal->block = block;
    signal->stage = self->stage;
}

void mrac_diagram_give(mrac_diagram *self, const char *name, mrac_value value) {
    define(self, name, value, self->block_count ? self->block_count - 1 : MRAC_NO_BLOCK);
}

void mrac_diagram_pass_on(mrac_diagram *self, const char *name, const char *from) {
    define(self, name, from ? mrac_diagram_read(self, from) : mrac_eq_number(self->graph, 0),
           MRAC_NO_BLOCK);
}

/* ---- Blocks ---- */

mrac_diagram_state *mrac_diagram_state_named(const mrac_diagram *self, size_t block,
                                             const char *name) {
    for (size_t i = 0; i < self->state_count; i++)
        if (self->states[i].block == block && strcmp(self->states[i].is.name, name) == 0)
            return &self->states[i];
    return NULL;
}

/* An update every 0.1 s must not drift off the ticks of a controller with the period 0.016666667.
 */
static double in_whole_ticks(const mrac_graph *graph, double period) {
    bool is_multiple = graph->is_sampled && mrac_is_tick(period, graph->period);
    return is_multiple ? round(period / graph->period) * graph->period : period;
}

size_t mrac_diagram_add_equations(mrac_diagram *self, const char *name, const char *help,
                                  const mrac_equations *equations) {
    MRAC_APPEND(self->graph->scope, self->blocks, self->block_count,
                (mrac_diagram_block){name, help, equations});
    for (size_t i = 0; i < equations->state_count; i++) {
        mrac_equations_state is = equations->states[i];
        is.period = in_whole_ticks(self->graph, is.period);
        mrac_state layout = {is.name, is.input->rows, is.input->columns, .internal = is.unnamed,
                             .column_major = true};
        MRAC_APPEND(self->graph->scope, self->states, self->state_count,
                    (mrac_diagram_state){is, self->block_count - 1, layout});
    }
    return self->block_count - 1;
}

size_t mrac_diagram_add_opaque(mrac_diagram *self, const mrac_component_type *type,
                               const char *output) {
    MRAC_APPEND(self->graph->scope, self->blocks, self->block_count,
                (mrac_diagram_block){type->name, type->help, .opaque = type});
    return mrac_diagram_signal_named(self, output)->block = self->block_count - 1;
}

mrac_value mrac_bound_value(const mrac_binding *bindings, const char *name) {
    while (bindings && bindings->name && strcmp(bindings->name, name) != 0)
        bindings++;
    return bindings ? bindings->value : NULL;
}

typedef struct {
    const mrac_diagram *diagram;
    const mrac_binding *bindings;
} block_names;

static mrac_value find_name(mrac_graph *graph, void *context, const char *name) {
    (void)graph;
    const block_names *names = context;
    mrac_value bound = mrac_bound_value(names->bindings, name);
    if (bound)
        mrac_eq_name(bound, name);
    return bound ? bound : mrac_diagram_read(names->diagram, name);
}

static void give_signals(mrac_diagram *self, size_t block) {
    for (size_t i = 0; i < self->signal_count; i++) {
        const char *name = self->signals[i].name;
        const mrac_diagram_state *state = mrac_diagram_state_named(self, block, name);
        mrac_value value =
            state ? state->is.input
                  : mrac_equations_definition(self->blocks[block].equations, name).value;
        if (value)
            mrac_diagram_give(self, name, value);
    }
}

size_t mrac_diagram_add_shipped(mrac_diagram *self, const char *folder, const char *name,
                                const mrac_binding *bindings) {
    static const mrac_function functions[] = {{"blend", 3, 3, .formula = "blend(a, b, c)"}, {0}};
    const mrac_node *file = mrac_shipped_read(self->graph->scope, folder, name);
    mrac_names names = {find_name, NULL, &(block_names){self, bindings}, functions, self->behind};
    mrac_source source =
        mrac_source_at(file, "equations", mrac_node_entry(file, "equations")->text);
    size_t first = self->state_count;
    size_t block = mrac_diagram_add_equations(
        self, name, mrac_node_entry(file, "help")->text,
        mrac_equations_read(self->graph, source, &names, (mrac_texts){0}, 0));
    for (size_t i = first; i < self->state_count; i++)
        self->states[i].layout.internal = true;
    self->blocks[block].is_shipped = true;
    give_signals(self, block);
    return block;
}
