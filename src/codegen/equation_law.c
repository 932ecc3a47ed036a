/* A law in equations, written out from its graph. */
#include "components/equation_law.h"
#include "codegen/graph_writer.h"
#include "codegen/parts.h"
#include "components/law_functions.h"

#include <inttypes.h>
#include <string.h>

static const mrac_c_place signal_places[MRAC_LAW_SIGNALS] = {
    [MRAC_LAW_T] = {"wires->t"},
    [MRAC_LAW_X] = {"wires->x", true},
    [MRAC_LAW_E] = {"wires->e", true},
    [MRAC_LAW_XR] = {"wires->xr", true},
    [MRAC_LAW_Y] = {"wires->y", true},
    [MRAC_LAW_R] = {"wires->r", true},
    [MRAC_LAW_PHI] = {"wires->phi", true},
    [MRAC_LAW_PHI_F] = {"wires->phi_f", true, .is_pointer = true},
    [MRAC_LAW_Y_F] = {"wires->y_f", true},
    [MRAC_LAW_LEARNING] = {"wires->learning"},
    [MRAC_LAW_U_APPLIED] = {"wires->u_applied", true},
};

typedef struct {
    const mrac_equations_state *is;
    const char *place; /* such as z->Theta */
    const char *next;  /* of its update */
    bool projected;
} state;

typedef struct {
    mrac_c_controller *c;
    const mrac_law_graph *law;
    mrac_c_graph *writer;
    state *states, *end; /* those that have entries */
} law_writer;

/* With the lines that continue it after "...". */
static const char *line_of(mrac_scope *scope, mrac_equation equation) {
    const char *line = equation.place.quote;
    if (!line)
        return NULL;
    mrac_c_text text = mrac_c_text_new(scope);
    for (;; line = mrac_c_next_line(line)) {
        const char *dots = memmem(line, strcspn(line, "%#\r\n"), "...", strlen("..."));
        mrac_c_add_span(&text, line, dots ? dots : line + strcspn(line, "\r\n"));
        if (!dots)
            return text.chars;
    }
}

static const char *quote_definition(const mrac_c_graph *writer, const char *name) {
    return line_of(writer->unit->scope, mrac_equations_definition(writer->context, name));
}

static const char *write_call(const mrac_c_graph *writer, mrac_value call, const char *const *x,
                              const char *out) {
    mrac_scope *scope = writer->unit->scope;
    if (call->detail.native == &mrac_features_call)
        return mrac_format(scope, "compute_features(state, %s, %s);", x[0], out);
    return mrac_format(scope, "(void)mrac_project_columns(&ADAPTATION, %s, %s, %s, %zu, %zu, %s);",
                       x[0], x[1], x[2], call->rows, call->columns, out);
}

static mrac_c_graph *new_writer(const mrac_c_controller *c, const mrac_law_graph *law) {
    const mrac_equations *block = law->block;
    mrac_value *roots = MRAC_NEW(c->scope, mrac_value, 3 * block->state_count + 1);
    size_t count = 0;
    roots[count++] = law->output;
    for (size_t i = 0; i < block->state_count; i++) {
        const mrac_equations_state *is = &block->states[i];
        const mrac_value own[] = {is->first.value, is->rate.value, is->update.value};
        for (size_t k = 0; k < MRAC_LENGTH(own); k++)
            if (own[k])
                roots[count++] = own[k];
    }
    mrac_c_struct *named =
        mrac_c_variables(c->unit, NULL, "law", "The values that the law's equations define.");
    mrac_c_graph *writer = mrac_c_graph_new(c->unit, block->graph, named, roots, count);
    writer->stream = mrac_law_stream(c->loop->draw->seed);
    writer->quote = quote_definition;
    writer->call = write_call;
    writer->context = block;
    for (size_t i = 0; i < MRAC_LAW_SIGNALS; i++)
        mrac_c_bind(writer, law->signals[i], signal_places[i]);
    return writer;
}

static const char *add_like_state(mrac_c_struct *to, mrac_graph *graph,
                                  const mrac_equations_state *is) {
    return mrac_c_add_member(to,
                             (mrac_c_member){"double", mrac_c_identifier(to->unit->scope, is->name),
                                             mrac_eq_size(is->input),
                                             mrac_eq_shape(graph, is->input), .used = true});
}

static void declare_states(law_writer *self) {
    const mrac_equations *block = self->law->block;
    mrac_c_unit *unit = self->c->unit;
    mrac_c_struct *next = mrac_c_variables(unit, NULL, "next", "The states after an update.");
    self->states = self->end = MRAC_NEW(unit->scope, state, block->state_count);
    for (size_t i = 0; i < block->state_count; i++) {
        const mrac_equations_state *is = &block->states[i];
        if (mrac_eq_size(is->input) == 0)
            continue;
        *self->end = (state){is, add_like_state(unit->z, block->graph, is),
                             is->update.value ? add_like_state(next, block->graph, is) : NULL,
                             self->law->projected[i]};
        unit->z->members[unit->z->count - 1].is_held = !is->rate.value;
        mrac_c_bind(self->writer, is->input, (mrac_c_place){self->end++->place, true});
    }
}

static void assign(const law_writer *self, const char *array, mrac_equation equation,
                   const char *prefix, const char *name) {
    mrac_scope *scope = self->c->scope;
    mrac_c_assign(self->writer, (mrac_c_place){array, true}, equation.value,
                  mrac_format(scope, "%s%s", prefix, name), line_of(scope, equation));
}

static bool is_zero(mrac_value value) {
    return value->numbers && mrac_dot(value->numbers, value->numbers, mrac_eq_size(value)) == 0;
}

/* A function with no statement is left out. */
static void end_function(const law_writer *self, mrac_c_text *stage, const char *comment) {
    if (!self->writer->body.length)
        return;
    mrac_c_end(self->writer, comment);
    mrac_c_line(stage, "%s(state);", self->writer->function);
}

static void write_start(const law_writer *self) {
    mrac_c_begin(self->writer, "law_start", "", "");
    for (const state *own = self->states; own < self->end; own++) {
        if (own->is->first.value->varies)
            mrac_c_start_from_outputs(self->c->unit);
        if (!is_zero(own->is->first.value))
            assign(self, own->place, own->is->first, "first_", own->is->name);
    }
    end_function(self, &self->c->unit->start, "The law's first values, where they are not zero.");
}

static void write_output(const law_writer *self) {
    const char *name = self->law->defines_u ? "u" : "f_hat";
    mrac_equation output = {self->law->output,
                            mrac_equations_definition(self->law->block, name).place};
    mrac_c_begin(self->writer, "law_output", "", "");
    assign(self, self->law->defines_u ? "wires->u0" : "wires->f_hat", output, "", name);
    end_function(self, &self->c->unit->output, "The law's output.");
    mrac_c_keep_results(self->writer);
}

static void write_clip(mrac_c_text *to, const state *own) {
    if (own->projected)
        mrac_c_line(to, "mrac_clip_columns(&ADAPTATION, %s, %zu, %zu);", own->place,
                    own->is->input->rows, own->is->input->columns);
}

static void write_rates(const law_writer *self) {
    mrac_c_begin(self->writer, "law_rates", "", "");
    for (const state *own = self->states; own < self->end; own++) {
        if (own->is->rate.value)
            assign(self, mrac_format(self->c->scope, "d%s", own->place), own->is->rate, "d",
                   own->is->name);
        write_clip(&self->c->unit->finish, own);
    }
    end_function(self, &self->c->unit->rate,
                 "The law's rates. They use what law_output has computed.");
}

/* In ticks; 0 for a state without an update. */
static uint64_t period_of(const law_writer *self, const state *own) {
    return own->next ? mrac_c_ticks(self->c, own->is->period) : 0;
}

static void add_when_due(mrac_c_text *to, uint64_t ticks, const char *body) {
    if (ticks == 1)
        mrac_c_add(to, "%s", body);
    else
        mrac_c_line(to, "if (state->tick %% %" PRIu64 " == 0) {\n%s}", ticks, body);
}

/* Adds the lines that compute the updates with one period, and those that apply them. */
static void write_updates_every(const law_writer *self, uint64_t ticks, mrac_c_text *computing,
                                mrac_c_text *applying) {
    mrac_scope *scope = self->c->scope;
    const char *function = mrac_format(scope, "law_next_every_%" PRIu64, ticks);
    mrac_c_text lines = mrac_c_text_new(scope);
    mrac_c_begin(self->writer, function, "", "");
    for (const state *own = self->states; own < self->end; own++)
        if (period_of(self, own) == ticks) {
            assign(self, own->next, own->is->update, "next_", own->is->name);
            mrac_c_line(&lines, "memcpy(%s, %s, sizeof %s);", own->place, own->next, own->place);
            write_clip(&lines, own);
        }
    mrac_c_end(self->writer, "The next values of the states that have this period, in ticks.");
    add_when_due(computing, ticks, mrac_format(scope, "    %s(state);\n", function));
    add_when_due(applying, ticks, mrac_format(scope, "%s    updated = true;\n", lines.chars));
}

static void write_updates(const law_writer *self) {
    mrac_c_unit *unit = self->c->unit;
    mrac_c_text computing = mrac_c_text_new(unit->scope), applying = mrac_c_text_new(unit->scope);
    for (const state *own = self->states; own < self->end; own++) {
        const state *first = self->states;
        while (period_of(self, first) != period_of(self, own))
            first++;
        if (own->next && first == own)
            write_updates_every(self, period_of(self, own), &computing, &applying);
    }
    if (!computing.length)
        return;
    mrac_c_function(unit,
                    "Applies the updates that are due, which all read the old values. Returns "
                    "whether there was one.",
                    "static bool law_update(mrac_c_state *state)",
                    mrac_format(unit->scope, "    bool updated = false;\n%s%s    return updated;\n",
                                computing.chars, applying.chars));
    mrac_c_line(&unit->update, "if (state->tick > 0 && law_update(state))\n"
                               "    compute_outputs(state);");
}

/* The simulated graph has split small arrays into scalars, so the law is built once more. */
void mrac_c_write_equation_law(mrac_c_controller *c) {
    const mrac_law_graph *simulated = c->design->law.settings;
    mrac_setup setup = c->design->law_traits;
    setup.scope = c->scope;
    mrac_graph *graph = mrac_graph_new(c->scope);
    graph->keeps_form = true;
    law_writer self = {c, mrac_law_graph_new(graph, &simulated->text, c->design->symbols, &setup)};
    self.writer = new_writer(c, self.law);
    declare_states(&self);
    write_start(&self);
    write_output(&self);
    write_updates(&self);
    write_rates(&self);
}
