#include "loop/abreast/links.h"

/* One value of the program, and each run's own copy of it. */
typedef struct {
    size_t output, count;
    mrac_place place;
    double *rows, *copies[MRAC_GROUP_SIZE];
} linked;

typedef struct {
    size_t variable, value; /* outputs */
    size_t count;
} assignment;

typedef struct {
    double *rows[2];
} row_pair;

/* ---- While the graph is built ---- */

size_t mrac_links_output(mrac_links *self, mrac_value value) {
    MRAC_LIST_ADD(self->graph->scope, self->outputs, mrac_program_output, value, self->stage);
    return self->outputs.count - 1;
}

static bool is_split(mrac_value value) {
    return mrac_eq_is_packed(value) || (value->numbers && !mrac_eq_is_scalar(value));
}

/* A run's controller has its constant signals already, and may share them between threads. */
void mrac_link(mrac_links *self, mrac_value value, mrac_place place, unsigned sets) {
    if (value->numbers && place.kind == MRAC_IN_CONTROLLER)
        return;
    for (size_t i = 0; is_split(value) && i < mrac_eq_size(value); i++, place.first++)
        mrac_link(self, mrac_eq_entry(self->graph, value, i), place, sets);
    for (size_t set = 0; !is_split(value) && set < MRAC_LINK_SETS; set++)
        if (sets >> set & 1)
            MRAC_LIST_ADD(self->graph->scope, self->links[set], linked,
                          mrac_links_output(self, value), mrac_eq_size(value), place);
}

mrac_value mrac_variable(mrac_links *self, mrac_place place, size_t count, unsigned sets) {
    mrac_value *entries = mrac_eq_list(self->graph, count);
    for (size_t i = 0; i < count; i++)
        entries[i] =
            (sets == MRAC_FIXED ? mrac_eq_fixed_input : mrac_eq_input)(self->graph, "", 1, 1, 0);
    mrac_value column = mrac_eq_join(self->graph, count, 1, entries, count);
    mrac_link(self, column, place, sets | MRAC_SET(ON_JOINING));
    return column;
}

mrac_value mrac_array_variable(mrac_links *self, mrac_place place, size_t rows, size_t columns,
                               unsigned sets) {
    if (rows * columns <= MRAC_EQ_SMALL)
        return mrac_eq_reshape(self->graph, mrac_variable(self, place, rows * columns, sets), rows,
                               columns);
    mrac_value array = mrac_eq_input(self->graph, "", rows, columns, 0);
    mrac_link(self, array, place, sets | MRAC_SET(ON_JOINING));
    return array;
}

const mrac_equations *mrac_solver_block(mrac_links *self, const char *name,
                                        const mrac_binding *given) {
    mrac_diagram holder = {self->graph};
    size_t block = mrac_diagram_add_shipped(&holder, "solver", name, given);
    return holder.blocks[block].equations;
}

void mrac_assign(mrac_links *self, mrac_assignment_set set, mrac_value variable, mrac_value value) {
    for (size_t i = 0; is_split(variable) && i < mrac_eq_size(variable); i++)
        mrac_assign(self, set, mrac_eq_entry(self->graph, variable, i),
                    mrac_eq_entry(self->graph, value, i));
    if (is_split(variable) || variable == value)
        return;
    size_t to = mrac_links_output(self, variable), from = mrac_links_output(self, value);
    if (set == MRAC_EULER_RESULTS)
        ((mrac_program_output *)self->outputs.items)[from].replaces = variable;
    MRAC_LIST_ADD(self->graph->scope, self->assignments[set], assignment, to, from,
                  mrac_eq_size(variable));
}

static mrac_list list_copied_rows(const mrac_links *self, mrac_list assignments) {
    mrac_list pairs = {0};
    MRAC_EACH_ITEM (const assignment, own, assignments) {
        double *to = mrac_group_row(self->work, own->variable);
        double *from = mrac_group_row(self->work, own->value);
        for (size_t i = 0; to != from && i < own->count * self->work->lanes; i += self->work->lanes)
            MRAC_LIST_ADD(self->graph->scope, pairs, row_pair, {to + i, from + i});
    }
    return pairs;
}

void mrac_links_compile(mrac_links *self, size_t runs) {
    const mrac_program *program =
        mrac_program_new(self->graph, self->outputs.items, self->outputs.count);
    self->work = mrac_group_workspace_new(self->graph->scope, program, runs);
    for (size_t set = 0; set < MRAC_LINK_SETS; set++)
        MRAC_EACH_ITEM (linked, own, self->links[set])
            own->rows = mrac_group_row(self->work, own->output);
    for (size_t set = 0; set < MRAC_ASSIGNMENT_SETS; set++)
        self->copied_rows[set] = list_copied_rows(self, self->assignments[set]);
}

/* ---- While it runs ---- */

const mrac_diagram_run *mrac_actuator_diagram_of(const mrac_loop *loop) {
    for (size_t i = 0; i < loop->actuator.count; i++)
        if (loop->actuator.parts[i].type == &mrac_actuator_dynamics)
            return mrac_actuator_run(loop->actuator.parts[i].self);
    return NULL;
}

/* What comes out of the delays. The kick of a stability test can be ignored, since a run goes alone
 * while it acts. */
static const double *held_input(const mrac_loop *loop) {
    const mrac_diagram_run *actuator = mrac_actuator_diagram_of(loop);
    return actuator ? mrac_diagram_array(actuator, "u") : loop->wires.u_actual;
}

#define PLACE_CASE(name, address)                                                                  \
    case MRAC_IN_##name:                                                                           \
        return (double *)(address) + place.first;

static double *address_of(mrac_member *member, mrac_place place) {
    mrac_simulation *run = member->run;
    const mrac_loop *loop = run->loop;
    const mrac_environment *environment = &loop->draw->environment;
    const mrac_controller *controller = &loop->controller;
    size_t item = place.item, part = place.part;
    switch (place.kind) { MRAC_PLACES(PLACE_CASE) }
    return NULL;
}

void mrac_links_locate(const mrac_links *self, mrac_member *member, size_t k) {
    for (size_t set = 0; set < MRAC_LINK_SETS; set++)
        MRAC_EACH_ITEM (linked, own, self->links[set])
            own->copies[k] = address_of(member, own->place);
}

void mrac_links_run(const mrac_links *self, size_t stage, mrac_run_set runs) {
    if (runs)
        mrac_group_run(self->work, 1 + stage, runs);
}

void mrac_links_load(const mrac_links *self, mrac_link_set set, mrac_run_set runs) {
    size_t lanes = self->work->lanes;
    MRAC_EACH_ITEM (const linked, own, self->links[set])
        for (size_t i = 0; i < own->count && runs; i++)
            MRAC_EACH_RUN (k, runs)
                own->rows[i * lanes + k] = own->copies[k][i];
}

void mrac_links_store(const mrac_links *self, mrac_link_set set, mrac_run_set runs) {
    size_t lanes = self->work->lanes;
    MRAC_EACH_ITEM (const linked, own, self->links[set])
        for (size_t i = 0; i < own->count && runs; i++)
            MRAC_EACH_RUN (k, runs)
                own->copies[k][i] = own->rows[i * lanes + k];
}

void mrac_links_assign(const mrac_links *self, mrac_assignment_set set, mrac_run_set runs) {
    self->work->interpreter->copy(self->copied_rows[set].items, self->copied_rows[set].count, runs);
}
