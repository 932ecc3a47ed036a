/* Gives the diagram's states their places in state->z, and its signals theirs in state->wires. */
#include "codegen/controller_writer.h"

/* Lists of names. */
static const char scalars[] = "t learning mu mu_r reference_level state_level blamed restart";
static const char always_needed[] = "t learning measurement command x y r u u_linear restart";
/* Signals that are equal share a wire, which is called by the first of these that it carries. */
static const char *const best_names[] = {"x", "y", "r", "u"};

static mrac_c_place *place_of(const mrac_c_controller *c, mrac_value value) {
    return &c->writer->nodes[value->id].place;
}

/* The signal that this one merely passes on, or else itself. */
static const mrac_diagram_signal *source_of(const mrac_diagram *diagram,
                                            const mrac_diagram_signal *signal) {
    for (size_t i = 0; signal->block == MRAC_NO_BLOCK && i < diagram->signal_count; i++)
        if (signal->value == diagram->signals[i].input && !signal->value->numbers)
            return source_of(diagram, &diagram->signals[i]);
    return signal;
}

static void add_root(mrac_scope *scope, mrac_value_list *roots, mrac_value value) {
    if (value && mrac_eq_size(value))
        MRAC_APPEND(scope, roots->items, roots->count, value);
}

/* Marks the signals that the roots have newly reached, and adds their values to the roots. */
static bool find_more_signals(mrac_c_controller *c, mrac_value_list *roots) {
    mrac_graph *graph = c->diagram->graph;
    size_t before = roots->count;
    mrac_eq_walk(graph, roots->items, roots->count);
    for (size_t i = 0; i < c->diagram->signal_count; i++) {
        const mrac_diagram_signal *own = &c->diagram->signals[i];
        bool is_given = own->block != MRAC_NO_BLOCK && own->value;
        if (c->needed[i] || mrac_eq_size(own->input) == 0)
            continue;
        c->needed[i] = own->input->walk == graph->walks ||
                       mrac_is_among(own->name, always_needed) ||
                       (is_given && own->value->walk == graph->walks);
        if (c->needed[i])
            add_root(c->scope, roots, own->value);
    }
    return roots->count > before;
}

/* Under Euler's method the simulator turns a shipped block's difference equations into rates. As C,
 * the equations themselves are shorter, and exact. */
static mrac_value_list find_roots(mrac_c_controller *c) {
    mrac_value_list roots = {0};
    for (size_t i = 0; i < c->diagram->state_count; i++) {
        mrac_equations_state *is = &c->diagram->states[i].is;
        const mrac_diagram_block *block = &c->diagram->blocks[c->diagram->states[i].block];
        if (block->is_shipped && mrac_equations_update(block->equations, is->name).value) {
            is->update = mrac_equations_update(block->equations, is->name);
            is->rate.value = NULL;
        }
        add_root(c->scope, &roots, is->first.value);
        add_root(c->scope, &roots, is->rate.value);
        add_root(c->scope, &roots, is->update.value);
    }
    c->needed = MRAC_NEW(c->scope, bool, c->diagram->signal_count);
    while (find_more_signals(c, &roots))
        continue;
    return roots;
}

static const mrac_diagram_signal *namesake(const mrac_diagram *diagram,
                                           const mrac_diagram_signal *source) {
    for (size_t i = 0; i < MRAC_LENGTH(best_names); i++) {
        const mrac_diagram_signal *other = mrac_diagram_signal_named(diagram, best_names[i]);
        if (source_of(diagram, other) == source)
            return other;
    }
    return source;
}

/* A signal that is a long state is read where that lies. */
static mrac_c_place add_wire(const mrac_c_controller *c, const mrac_diagram_signal *source) {
    const mrac_diagram_state *state =
        mrac_diagram_state_named(c->diagram, source->block, source->name);
    if (state && state->layout.one_norm)
        return *place_of(c, state->is.input);
    const mrac_diagram_signal *shown = namesake(c->diagram, source);
    size_t count = mrac_is_among(shown->name, scalars) ? 0 : mrac_eq_size(source->input);
    const char *name = strcmp(shown->name, "Phi") == 0 ? "phi" : shown->name;
    mrac_c_place place = mrac_c_variable(c->unit->wires, name, count, shown->help);
    mrac_value value = source->value;
    if (value && value->count && !value->numbers && !place_of(c, value)->name)
        *place_of(c, value) = place;
    return place;
}

/* A wire that is always 0 is neither written nor read, since the state starts as zeros. */
static void place_signals(mrac_c_controller *c) {
    c->awaited = MRAC_NEW(c->scope, bool, c->diagram->signal_count);
    for (size_t i = 0; i < c->diagram->signal_count; i++) {
        const mrac_diagram_signal *own = &c->diagram->signals[i];
        const mrac_diagram_signal *source = source_of(c->diagram, own);
        if (!c->needed[i])
            continue;
        if (!place_of(c, source->input)->name)
            *place_of(c, source->input) = add_wire(c, source);
        *place_of(c, own->input) = *place_of(c, source->input);
        bool is_zero = source->value && mrac_eq_is_all(source->value, 0);
        c->writer->nodes[own->input->id].is_zero = is_zero;
        c->awaited[i] = own->block != MRAC_NO_BLOCK && !is_zero;
    }
}

/* A name that is taken gets a number, so the law's states have the first choice. */
static void place_states(mrac_c_controller *c, bool of_law) {
    MRAC_C_EACH_STATE (own, c) {
        mrac_value input = own->is.input;
        if ((own->block == c->design->wiring.law) != of_law)
            continue;
        const char *comment =
            mrac_format(c->scope, "%s, of the block %s", mrac_eq_shape(c->diagram->graph, input),
                        c->diagram->blocks[own->block].name);
        *place_of(c, input) = mrac_c_add_member(
            c->unit->z, (mrac_c_member){NULL, mrac_c_identifier(c->scope, own->is.name),
                                        mrac_eq_size(input), comment, .rank = own->restarts});
        c->kept += own->restarts ? 0 : mrac_eq_size(input);
    }
}

static bool can_stop_learning(const mrac_c_controller *c) {
    bool has_states = false;
    MRAC_C_EACH_STATE (own, c)
        has_states |= own->block == c->design->wiring.law;
    mrac_value learning = mrac_diagram_signal_named(c->diagram, "learning")->input;
    return !has_states || c->writer->nodes[learning->id].later_uses > 0;
}

/* The inner layer of a network that the law calls becomes a constant, as the seed has drawn it. */
static void place_layers(const mrac_c_controller *c, mrac_value_list roots) {
    mrac_value_list all = mrac_eq_walk(c->diagram->graph, roots.items, roots.count);
    for (size_t i = 0; i < all.count; i++) {
        mrac_value node = all.items[i];
        if (node->operation != MRAC_OP_CALL || !node->detail.native->fixed)
            continue;
        const mrac_network_settings *network = node->detail.native->data;
        double *layer = MRAC_NEW(c->scope, double, mrac_eq_size(node));
        mrac_network_layer(mrac_features_network(&c->loop->controller.feature_blocks, network),
                           layer);
        const char *name =
            mrac_c_identifier(c->scope, mrac_format(c->scope, "%s_layer", network->name));
        *place_of(c, node) = mrac_c_reals(c->unit->arrays, name, layer, mrac_eq_size(node));
    }
}

void mrac_c_lay_out(mrac_c_controller *c) {
    mrac_value_list roots = find_roots(c);
    c->writer = mrac_c_graph_new(c->unit, c->diagram->graph, roots);
    place_layers(c, roots);
    c->can_stop_learning = can_stop_learning(c);
    place_states(c, true);
    place_states(c, false);
    if (!c->unit->z->count)
        mrac_c_variable(c->unit->z, "none", 1, "C has no empty structs");
    place_signals(c);
}

bool mrac_c_must_wait(const mrac_c_controller *c, mrac_value value) {
    const mrac_diagram *diagram = c->diagram;
    mrac_eq_walk(diagram->graph, &value, 1);
    for (size_t i = 0; i < diagram->signal_count; i++)
        if (diagram->signals[i].input->walk == diagram->graph->walks &&
            c->awaited[source_of(diagram, &diagram->signals[i]) - diagram->signals])
            return true;
    return false;
}

const char *mrac_c_state_name(const mrac_c_controller *c, const mrac_diagram_state *state) {
    return place_of(c, state->is.input)->name + strlen("z->");
}

const char *mrac_c_wire(const mrac_c_controller *c, const char *signal) {
    const mrac_diagram_signal *own = mrac_diagram_signal_named(c->diagram, signal);
    return own ? place_of(c, own->input)->name : "";
}
