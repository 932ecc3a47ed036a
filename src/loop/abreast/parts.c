#include "loop/abreast/parts.h"

#include "equations/compute.h"
#include "equations/equations.h"
#include "scenario/dispersions.h"

/* A larger program is faster alone, with SIMD along its own arrays instead of across runs. */
enum { MOST_ARITHMETIC = 40000 };

static mrac_inlined *new_inlined(mrac_links *links, const mrac_program *program,
                                 mrac_list *watched) {
    double cost = 0;
    for (size_t i = 0; i < program->step_count; i++)
        cost += program->steps[i].node->varies ? mrac_eq_cost(program->steps[i].node) : 0;
    if (cost > MOST_ARITHMETIC)
        mrac_refuse_abreast(links);
    mrac_inlined *self = MRAC_KEEP(links->graph->scope, mrac_inlined, links, program,
                                   mrac_eq_list(links->graph, program->step_count));
    if (watched)
        MRAC_LIST_ADD(links->graph->scope, *watched, mrac_inlined *, self);
    return self;
}

void mrac_inlined_set(mrac_inlined *self, mrac_value input, mrac_value value) {
    size_t step = value ? mrac_program_input(self->program, input) : MRAC_NO_STEP;
    if (step != MRAC_NO_STEP)
        self->given[step] = mrac_eq_reshape(self->links->graph, value, input->rows, input->columns);
}

static void link_fixed(mrac_inlined *self, mrac_value input, mrac_place place) {
    mrac_inlined_set(self, input,
                     mrac_variable(self->links, place, mrac_eq_size(input), MRAC_FIXED));
}

static size_t workspace_of(const mrac_links *links, const mrac_program *program) {
    mrac_workspace *const **declared = links->loop->declared.workspaces.items;
    for (size_t i = 0; i < links->loop->declared.workspaces.count; i++)
        if (*declared[i] && (*declared[i])->program == program)
            return i;
    mrac_refuse_abreast(links);
}

mrac_value mrac_drawn_layer(mrac_links *links, const mrac_network_settings *network) {
    const mrac_block *blocks = links->design->regressor.blocks;
    size_t b = 0, columns = network->seen.count + 1;
    while (blocks[b].setup.settings != network)
        b++;
    mrac_value layer = mrac_eq_fixed_input(links->graph, "", network->width, columns, 0);
    for (size_t j = 0; j < columns; j++)
        mrac_link(links, mrac_eq_columns(links->graph, layer, j, 1),
                  MRAC_PLACE(LAYER, 0, b, j * blocks[b].padded), MRAC_SET(ON_JOINING));
    return layer;
}

mrac_inlined *mrac_inlined_new(mrac_links *links, const mrac_program *program, mrac_list *watched) {
    mrac_inlined *self = new_inlined(links, program, watched);
    for (size_t i = 0; i < program->step_count; i++) {
        mrac_value node = program->steps[i].node;
        if (node->operation == MRAC_OP_INPUT && !node->varies)
            link_fixed(self, node, MRAC_PLACE(WORKSPACE, 0, workspace_of(links, program), i));
        else if (node->operation == MRAC_OP_CALL && !node->varies)
            self->given[i] = mrac_drawn_layer(links, node->detail.native->data);
    }
    return self;
}

mrac_value *mrac_inline_at(mrac_inlined *self, size_t point) {
    const mrac_program *program = self->program;
    mrac_graph *graph = self->links->graph;
    mrac_value *all = self->samples[point] = mrac_eq_list(graph, program->step_count);
    for (size_t i = 0; i < program->step_count; i++)
        if (!(all[i] = self->given[i]) && program->steps[i].node->operation == MRAC_OP_INPUT)
            mrac_refuse_abreast(self->links);
    mrac_eq_inline(graph, program, all);
    mrac_value *outputs = mrac_eq_list(graph, program->output_count);
    for (size_t i = 0; i < program->output_count; i++)
        outputs[i] = all[program->output_steps[i]];
    return outputs;
}

mrac_value *mrac_inline_diagram(mrac_inlined *self, const mrac_diagram_programs *programs,
                                size_t point, const mrac_value *states,
                                const mrac_binding *supplied) {
    const mrac_diagram *diagram = programs->diagram;
    const mrac_diagram_signal *signals = diagram->signals;
    for (size_t i = 0; i < diagram->state_count; i++)
        mrac_inlined_set(self, diagram->states[i].is.input, states[i]);
    for (size_t i = 0; i < diagram->signal_count; i++)
        mrac_inlined_set(self, signals[i].input, mrac_bound_value(supplied, signals[i].name));
    mrac_value *outputs = mrac_inline_at(self, point);
    for (size_t i = 0; i < diagram->signal_count; i++)
        for (size_t k = 0; k < diagram->signal_count; k++)
            if (programs->joined[i] == signals[k].input) /* it is just a supplied signal */
                outputs[diagram->state_count + i] = mrac_bound_value(supplied, signals[k].name);
    return outputs;
}

mrac_value mrac_inlined_signal(const mrac_diagram_programs *programs, const mrac_value *outputs,
                               const char *name) {
    const mrac_diagram *diagram = programs->diagram;
    const mrac_diagram_signal *signal = mrac_diagram_signal_named(diagram, name);
    return signal ? outputs[diagram->state_count + (size_t)(signal - diagram->signals)] : NULL;
}

mrac_value mrac_drawn_matrix(mrac_links *links, mrac_place place, size_t rows, size_t columns) {
    return mrac_eq_view(links->graph, mrac_variable(links, place, rows * columns, MRAC_FIXED), rows,
                        columns, (mrac_node_detail){0, columns, 1});
}

/* ---- Signals ---- */

struct mrac_signal_variables {
    const mrac_signal *nominal;
    size_t index, output;
    mrac_value level, slope, since, omega, phase;
    mrac_inlined *expression;
    mrac_value t;     /* its input */
    mrac_native call; /* for any other type */
};

/* The context of a group's calls is that of the run's controller. */
static void call_signal(const mrac_native *self, void *context, const double *const *t, double *out,
                        size_t count) {
    (void)count;
    const mrac_loop *loop = (void *)((char *)context - offsetof(mrac_loop, controller.context));
    size_t index = ((const mrac_signal_variables *)self->data)->index;
    *out = mrac_signal_value(mrac_signal_at(&loop->draw->environment, index), **t);
}

/* Each draw compiles an expression with its own numbers. Here its parameters are inputs. */
static void compile_expression(mrac_links *links, mrac_signal_variables *self, size_t entry,
                               mrac_list *watched) {
    mrac_scope *scope = links->graph->scope;
    const mrac_symbols *symbols = links->loop->draw->symbols;
    mrac_graph *graph = mrac_graph_new(scope);
    self->t = mrac_eq_input(graph, "t", 1, 1, MRAC_USES_TIME);
    const mrac_scenario_names *names = mrac_dispersed_names_new(scope, symbols, self->t, NULL);
    mrac_value column = mrac_eq_read(
        graph, mrac_source_at(scope->root, self->nominal->path, self->nominal->spec.value),
        &names->names);
    const mrac_program *program =
        mrac_program_new(graph, &(mrac_program_output){mrac_eq_entry(graph, column, entry)}, 1);
    self->expression = new_inlined(links, program, watched);
    for (size_t i = 0; i < symbols->count; i++)
        if (mrac_dispersed_input(names, i))
            link_fixed(self->expression, names->values[i], MRAC_PLACE(PARAMETER, 0, i));
}

#define VARIABLE(field, sets)                                                                      \
    mrac_variable(links, MRAC_FIELD(SIGNAL, mrac_signal, field, i), 1, sets)

mrac_signal_variables *mrac_signal_variables_new(mrac_links *links, mrac_list *watched) {
    const mrac_loop_design *design = links->design;
    size_t commands = design->environment.command.count;
    size_t count = commands + design->environment.disturbance.count;
    mrac_signal_variables *all = MRAC_NEW(links->graph->scope, mrac_signal_variables, count + 1);
    for (size_t i = 0, entry = 0; i < count; i++) {
        const mrac_signal *nominal = mrac_signal_at(&design->environment, i);
        entry = i && nominal->path == all[i - 1].nominal->path ? entry + 1 : 0;
        all[i] =
            (mrac_signal_variables){nominal,
                                    i,
                                    nominal->output + (i < commands ? 0 : design->nominal.commands),
                                    VARIABLE(level, 0),
                                    VARIABLE(slope, 0),
                                    VARIABLE(since, 0),
                                    VARIABLE(spec.omega, MRAC_FIXED),
                                    VARIABLE(spec.phase, MRAC_FIXED),
                                    .call = {"a signal", call_signal, &all[i]}};
        if (nominal->spec.type == MRAC_EXPRESSION)
            compile_expression(links, &all[i], entry, watched);
    }
    return all;
}

static mrac_value signal_at(mrac_graph *graph, const mrac_signal_variables *own, size_t point,
                            mrac_value t) {
    switch (own->nominal->spec.type) {
    case MRAC_SINE:
        return TIMES(own->level,
                     mrac_eq_unary(graph, MRAC_OP_SIN, PLUS(TIMES(own->omega, t), own->phase)));
    case MRAC_TABLE:
        return PLUS(own->level, TIMES(own->slope, MINUS(t, own->since)));
    case MRAC_EXPRESSION:
        mrac_inlined_set(own->expression, own->t, t);
        return *mrac_inline_at(own->expression, point);
    case MRAC_CHIRP:
    case MRAC_NOISE:
    case MRAC_DRYDEN:
        return mrac_eq_call(graph, &own->call, 1, 1, &t, 1);
    default:
        return own->level;
    }
}

mrac_value mrac_signals_at(mrac_links *links, const mrac_signal_variables *all, size_t point,
                           mrac_value t) {
    const mrac_design *size = &links->design->nominal;
    mrac_graph *graph = links->graph;
    size_t count = size->commands + size->inputs + size->states;
    mrac_value *sums = mrac_eq_list(graph, count);
    for (size_t i = 0; i < count; i++)
        sums[i] = NUMBER(0);
    for (const mrac_signal_variables *own = all; own->nominal; own++)
        sums[own->output] = PLUS(sums[own->output], signal_at(graph, own, point, t));
    return mrac_eq_join(graph, count, 1, sums, count);
}
