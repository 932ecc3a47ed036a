#include "plant/hybrid_plant.h"

#define GIVEN "plant.parameters"

/* ---- The scenario's choice ---- */

/* The indices of the names that a key lists, and then of the rest. If it lists any, they take the
 * place of the names and their count. */
static const size_t *choose(mrac_scope *scope, const char *model, mrac_plant_key key,
                            const char *what, const char *const **names, size_t *count) {
    mrac_texts chosen = mrac_plant_texts(scope, key, MRAC_KEY_NAMES);
    size_t *order = MRAC_NEW(scope, size_t, *count), placed = 0;
    for (size_t k = 0; k < chosen.count; k++) {
        size_t i = 0;
        while (i < *count && strcmp(chosen.items[k], (*names)[i]) != 0)
            i++;
        if (i == *count)
            mrac_plant_refuse(scope, key, "'%.100s' is none of the continuous %s of %s; %s",
                              chosen.items[k], what, model,
                              mrac_suggest(scope, chosen.items[k], *names, *count));
        if (mrac_has_text((mrac_texts){k, chosen.items}, chosen.items[k]))
            mrac_plant_refuse(scope, key, "lists '%s' twice", chosen.items[k]);
        order[placed++] = i;
    }
    for (size_t i = 0; i < *count; i++)
        if (!mrac_has_text(chosen, (*names)[i]))
            order[placed++] = i;
    *names = chosen.count ? chosen.items : *names;
    *count = chosen.count ? chosen.count : *count;
    return order;
}

void mrac_hybrid_choose(mrac_scope *scope, mrac_plant_source *source) {
    mrac_plant_type *type = mrac_keep(scope, source->type, sizeof *type);
    source->state_order =
        choose(scope, type->name, source->states, "states", &type->state_names, &type->states);
    source->input_order =
        choose(scope, type->name, source->inputs, "inputs", &type->input_names, &type->inputs);
    source->whole = source->type;
    source->type = type;
}

/* ---- Calling it. After a failure, nothing more is called until the next start. ---- */

static void move_to(mrac_hybrid *self, double t, const double *x, const double *u) {
    const mrac_plant_source *source = self->source;
    self->at.t = t;
    for (size_t i = 0; i < source->whole->states; i++)
        self->at.x[source->state_order[i]] = x[i];
    for (size_t i = 0; u && i < source->type->inputs; i++)
        self->at.u[source->input_order[i]] = u[i];
}

static void evaluate(mrac_hybrid *self) {
    if (!self->at.failure)
        self->at.plant->rates(self->settings, &self->at);
}

static void start(mrac_hybrid *self) {
    self->at.t = 0;
    self->at.next_event = INFINITY;
    self->at.failure = NULL;
    self->at.plant->start(self->settings, &self->at);
    for (size_t i = 0; i < self->source->whole->states; i++)
        self->x0[i] = self->at.x[self->source->state_order[i]];
}

const double *mrac_hybrid_indicators(mrac_hybrid *self) {
    if (self->at.plant->find_indicators && !self->at.failure && !isnan(*self->at.rates))
        self->at.plant->find_indicators(self->settings, &self->at);
    return self->at.indicators;
}

static void pass_event(mrac_hybrid *self) {
    if (self->at.plant->event && !self->at.failure)
        self->at.plant->event(self->settings, &self->at);
    evaluate(self);
    const double *indicators = mrac_hybrid_indicators(self);
    for (size_t i = 0; i < self->at.plant->indicators; i++)
        self->positive[i] = indicators[i] > 0;
    self->wants_event = false;
}

/* Restarts it in the mode that suits a point. */
static void settle(mrac_hybrid *self, double t, const double *x, const double *u) {
    start(self);
    move_to(self, t, x, u);
    pass_event(self);
}

/* ---- Its calls in a graph. Their arguments are t, all the states, and u. ---- */

static void call_rates(const mrac_native *native, void *context, const double *const *arguments,
                       double *out, size_t count) {
    (void)native;
    mrac_hybrid *self = context;
    move_to(self, *arguments[0], arguments[1], arguments[2]);
    evaluate(self);
    for (size_t i = 0; i < count; i++)
        out[i] = self->at.failure ? NAN : self->at.rates[self->source->state_order[i]];
}

static void call_variable(const mrac_native *native, void *context, const double *const *arguments,
                          double *out, size_t count) {
    const mrac_plant_variable *variable = native->data;
    mrac_hybrid *self = context;
    move_to(self, *arguments[0], arguments[1], variable->ignores_inputs ? NULL : arguments[2]);
    if (!self->at.failure)
        self->at.plant->read(self->settings, &self->at,
                             (size_t)(variable - self->at.plant->variables), out);
    for (size_t i = 0; self->at.failure && i < count; i++)
        out[i] = NAN;
}

/* See mrac_native.slope. A run takes differences, since only the design may restart the plant after
 * a failure. */
static void call_slope(const mrac_native *native, void *context, const double *const *arguments,
                       double *out, size_t count) {
    const mrac_plant_variable *variable = native->data;
    mrac_hybrid *self = context;
    const mrac_plant_source *source = self->source;
    size_t k = (size_t)arguments[0][0], i = (size_t)arguments[0][1], size = count - 1;
    const double *u = variable && variable->ignores_inputs ? NULL : arguments[3];
    bool known = k > 0 && !self->in_run && !self->at.failure;
    if (known) {
        double *along = k == 1 ? &self->direction[source->state_order[i]]
                               : &self->direction[source->whole->states + source->input_order[i]];
        *along = 1;
        move_to(self, *arguments[1], arguments[2], u);
        size_t index = variable ? (size_t)(variable - self->at.plant->variables) : SIZE_MAX;
        known = self->at.plant->slope(self->settings, &self->at, index, self->direction,
                                      variable ? out : self->at.rates);
        *along = 0;
        if (self->at.failure) {
            settle(self, *arguments[1], arguments[2], u);
            known = false;
        }
    }
    for (size_t j = 0; !variable && j < size; j++)
        out[j] = self->at.rates[source->state_order[j]];
    out[size] = !known || !mrac_all_finite(out, size);
    if (out[size] != 0)
        memset(out, 0, size * sizeof *out);
}

static void call_x0(const mrac_native *native, void *context, const double *const *arguments,
                    double *out, size_t count) {
    (void)native, (void)arguments;
    memcpy(out, ((const mrac_hybrid *)context)->x0, count * sizeof *out);
}

typedef struct {
    mrac_equations block; /* first, since a block is the context of its names */
    const mrac_plant_graph *plant;
    const mrac_hybrid_plant *table;
    mrac_value *variables; /* those that have been used */
} hybrid_block;

static mrac_value call(const hybrid_block *self, mrac_native native, size_t size,
                       size_t arguments) {
    const mrac_plant_graph *plant = self->plant;
    mrac_value states =
        mrac_eq_append(plant->graph, plant->x, mrac_plant_hidden(plant, MRAC_HIDDEN_NOW));
    mrac_native *kept = MRAC_NEW(plant->graph->scope, mrac_native, 2);
    kept[0] = native;
    kept[1] = (mrac_native){native.name, call_slope, native.data};
    kept->slope = self->table->slope && arguments > 1 ? kept + 1 : NULL;
    return mrac_eq_call(plant->graph, kept, size, 1, (mrac_value[]){plant->t, states, plant->u},
                        arguments);
}

static mrac_value find_name(mrac_graph *graph, void *context, const char *name) {
    (void)graph;
    hybrid_block *self = context;
    const mrac_equations_state *state =
        MRAC_NAMED(self->block.states, self->block.state_count, name);
    const mrac_plant_variable *found =
        MRAC_NAMED(self->table->variables, self->table->variable_count, name);
    if (state || !found)
        return state ? state->input : NULL;
    mrac_value *value = &self->variables[found - self->table->variables];
    if (!*value)
        *value = call(self, (mrac_native){found->name, call_variable, found}, found->size,
                      found->ignores_inputs ? 2 : 3);
    return *value;
}

static mrac_texts list_names(mrac_scope *scope, void *context) {
    const mrac_hybrid_plant *table = ((const hybrid_block *)context)->table;
    return MRAC_NAMES_OF(scope, table->variables, table->variable_count);
}

void mrac_hybrid_build(mrac_plant_graph *plant) {
    mrac_graph *graph = plant->graph;
    const mrac_plant_type *whole = plant->source->whole;
    size_t n = plant->states, hidden = plant->hidden = whole->states - n;
    mrac_equations_state *states = MRAC_NEW(graph->scope, mrac_equations_state, hidden);
    hybrid_block *self = MRAC_NEW(graph->scope, hybrid_block, 1);
    *self = (hybrid_block){
        {hidden, states, {find_name, list_names, self}, graph}, plant, whole->hybrid};
    self->variables = mrac_eq_list(graph, self->table->variable_count);
    plant->block = &self->block;
    for (size_t k = 0; k < hidden; k++) {
        states[k].name = whole->state_names[plant->source->state_order[n + k]];
        states[k].input = mrac_eq_input(graph, states[k].name, 1, 1, MRAC_USES_HIDDEN);
    }
    mrac_value rates = call(self, (mrac_native){whole->name, call_rates}, whole->states, 3);
    mrac_value x0 = call(self, (mrac_native){whole->name, call_x0}, whole->states, 1);
    for (size_t k = 0; k < hidden; k++) {
        states[k].rate.value = mrac_eq_entry(graph, rates, n + k);
        states[k].first.value = mrac_eq_entry(graph, x0, n + k);
    }
    plant->F = mrac_eq_rows(graph, rates, 0, n);
}

/* ---- One draw ---- */

static const mrac_node *given_exactly(const mrac_node *map, const char *name) {
    MRAC_EACH (child, map)
        if (strcmp(child->key, name) == 0)
            return child;
    return NULL;
}

/* Letter case counts, since an FMU may have both m and M. */
static void read_parameters(mrac_scope *scope, const mrac_plant_type *type, mrac_symbols *symbols,
                            void *settings) {
    const mrac_node *given = mrac_given_map(scope, GIVEN, "of keys, such as {mass: 2}");
    mrac_texts names = {0};
    for (const mrac_key *key = type->keys; key && key->name; key++) {
        mrac_node alone = {MRAC_MAP, .first = (mrac_node *)given_exactly(given, key->name)};
        mrac_read_key(scope, symbols, &alone, GIVEN, key, key->name, settings);
        MRAC_APPEND(scope, names.items, names.count, key->name);
    }
    MRAC_EACH (child, given)
        if (given_exactly(given, child->key) != child || !mrac_has_text(names, child->key))
            mrac_refuse(scope, mrac_path(scope, GIVEN, child->key),
                        "is repeated, or is nothing that %s lets a run set; %s", type->name,
                        mrac_suggest(scope, child->key, names.items, names.count));
}

mrac_hybrid *mrac_hybrid_new(mrac_scope *scope, const mrac_plant_source *source,
                             mrac_symbols *symbols) {
    const mrac_plant_type *whole = source->whole;
    mrac_hybrid *self =
        MRAC_KEEP(scope, mrac_hybrid, source, mrac_allocate_small(scope, whole->settings_size),
                  {whole->hybrid});
    MRAC_NEW_ARRAYS(scope, whole->states, &self->at.x, &self->at.rates, &self->x0);
    MRAC_NEW_ARRAYS(scope, whole->states + whole->inputs, &self->at.u, &self->direction);
    self->at.indicators = MRAC_NEW(scope, double, whole->hybrid->indicators);
    self->positive = MRAC_NEW(scope, bool, whole->hybrid->indicators);
    read_parameters(scope, whole, symbols, self->settings);
    start(self);
    if (self->at.failure)
        mrac_refuse(scope, GIVEN, "%s cannot start: %s", whole->name, self->at.failure);
    return self;
}

void mrac_hybrid_settle(mrac_scope *scope, mrac_hybrid *self, const double *point) {
    settle(self, 0, point, point + self->source->whole->states);
    if (self->at.failure)
        mrac_refuse(scope, "plant.trim",
                    "%s fails where the controller is designed, which is here or else at x = 0: %s",
                    self->source->whole->name, self->at.failure);
}

static double trim_of(const mrac_hybrid *self, size_t state) {
    return self->trim && state < self->source->type->states ? self->trim[state] : 0;
}

/* The scenario's x0 may change the mode before the sensors are first read, and its u afterwards. */
void mrac_hybrid_start(mrac_hybrid *self, double *z, const double *trim) {
    self->in_run = true;
    self->trim = trim;
    start(self);
    for (size_t i = 0; i < self->source->whole->states; i++)
        self->at.x[self->source->state_order[i]] = z[i] + trim_of(self, i);
    mrac_hybrid_pass_event(self, 0, z);
    self->wants_event = true;
}

bool mrac_hybrid_accept_step(mrac_hybrid *self) {
    if (self->at.plant->step && !self->at.failure)
        self->wants_event |= self->at.plant->step(self->settings, &self->at);
    return self->wants_event || self->at.failure;
}

bool mrac_hybrid_has_event(mrac_hybrid *self, double resolution) {
    const double *indicators = mrac_hybrid_indicators(self);
    bool due = self->wants_event || self->at.next_event <= self->at.t + resolution;
    for (size_t i = 0; i < self->at.plant->indicators; i++)
        due |= self->positive[i] != (indicators[i] > 0);
    return due && !self->at.failure;
}

/* A state that does not jump is left alone, since the trim would round it. */
void mrac_hybrid_pass_event(mrac_hybrid *self, double resolution, double *z) {
    const mrac_plant_source *source = self->source;
    if (self->at.next_event <= self->at.t + resolution) {
        self->at.t = fmax(self->at.t, self->at.next_event);
        self->at.next_event = INFINITY;
    }
    pass_event(self);
    for (size_t i = 0; i < source->whole->states; i++)
        if (z[i] + trim_of(self, i) != self->at.x[source->state_order[i]])
            z[i] = self->at.x[source->state_order[i]] - trim_of(self, i);
}
