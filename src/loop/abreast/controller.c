#include "loop/abreast/controller.h"

#include "controller/gradient/weights.h"

/* A single run costs as much as eight, which is too much for more states or a wider network. A
 * digital controller's wide network can stay with each run, at little cost. */
enum { MOST_STATES = 8192, WIDEST = 1024, WIDEST_DIGITAL = 128 };

static const mrac_gradient_form *form_of(const mrac_loop *loop) {
    return mrac_weights_layout(loop->controller.law.parts->self);
}

static bool has_plain_law(const mrac_loop *loop) {
    const mrac_wiring *wiring = &loop->design->wiring;
    const mrac_diagram *diagram = wiring->programs->diagram;
    const mrac_found_weights *found = wiring->weights;
    bool plain = !diagram->blocks[wiring->law].opaque && !loop->controller.products[1] &&
                 !(found && (found->has[MRAC_PHI_F_TERM] || found->has[MRAC_RECALL_TERM])) &&
                 !loop->design->environment.command.orders;
    size_t count = 0;
    for (const mrac_diagram_state *own = diagram->states;
         own < diagram->states + diagram->state_count; own++) {
        plain &= own->held_outside || !own->is.update.value;
        count += own->held_outside ? 0 : mrac_eq_size(own->is.input);
    }
    return plain && count <= MOST_STATES;
}

/* Within a step, the group would see neither a jump of the activation nor a narrow feature. */
static bool has_narrow_network(const mrac_loop *loop) {
    const mrac_regressor *features = &loop->design->regressor;
    if (!features->network || features->block_count > 1)
        return false;
    const mrac_activation_type *sigma = features->network->sigma;
    return loop->digital ? features->count <= WIDEST_DIGITAL
                         : features->count <= WIDEST && sigma->smoothness != MRAC_JUMPING &&
                               !mrac_formula_of(sigma);
}

static void activate(const mrac_native *self, void *context, const double *const *z, double *out,
                     size_t count) {
    (void)context;
    const mrac_network_settings *network = self->data;
    if (out != *z)
        memcpy(out, *z, count * sizeof *out);
    mrac_activate(network->sigma, out, count, network->alpha, network->scale);
}

static void list_states(mrac_inlined_controller *self) {
    const mrac_loop *loop = self->links->loop;
    const mrac_diagram *diagram = loop->design->wiring.programs->diagram;
    size_t columns = loop->design->wiring.weights && self->layer ? form_of(loop)->columns : 0;
    self->states =
        MRAC_NEW(self->links->graph->scope, mrac_state_part, diagram->state_count + columns);
    for (; self->count < diagram->state_count; self->count++) {
        mrac_value input = diagram->states[self->count].is.input;
        if (!diagram->states[self->count].held_outside)
            self->states[self->count] =
                (mrac_state_part){*mrac_diagram_offset(loop->controller.diagram.self, self->count),
                                  input->rows, input->columns};
    }
    for (size_t j = 0; j < columns; j++)
        self->states[self->count++] = (mrac_state_part){
            form_of(loop)->offset + j * form_of(loop)->length, self->layer->rows, 1};
}

/* A continuous loop leaves the group before a limiter acts, so here their shares are 0. */
static void leave_out_limiter(const mrac_inlined_controller *self) {
    const mrac_diagram *diagram = self->links->design->wiring.programs->diagram;
    const size_t *steps = self->flow->program->output_steps + diagram->state_count;
    for (size_t i = 0; i < diagram->signal_count; i++)
        if (mrac_is_among(diagram->signals[i].name, "mu mu_r"))
            self->flow->given[steps[i]] = mrac_eq_number(self->links->graph, 0);
}

mrac_inlined_controller *mrac_inlined_controller_new(mrac_links *links, mrac_list *watched) {
    const mrac_loop *loop = links->loop;
    const mrac_regressor *features = &loop->design->regressor;
    if (!has_plain_law(loop))
        mrac_refuse_abreast(links);
    mrac_inlined_controller *self =
        MRAC_KEEP(links->graph->scope, mrac_inlined_controller, links,
                  mrac_inlined_new(links, loop->design->wiring.programs->flow, watched),
                  mrac_variable(links, MRAC_SIGNAL("learning"), 1, 0),
                  .activation = {"activation", activate, features->network, .elementwise = true});
    if (!loop->digital)
        leave_out_limiter(self);
    if (loop->controller.wires.phi && has_narrow_network(loop))
        self->layer = mrac_drawn_layer(links, features->network);
    else
        self->is_partial =
            features->count && (loop->controller.wires.phi || loop->design->wiring.weights);
    list_states(self);
    return self;
}

/* ---- One evaluation ---- */

static mrac_value features_at(const mrac_inlined_controller *self, mrac_value x) {
    mrac_graph *graph = self->links->graph;
    mrac_inputs seen = self->links->design->regressor.network->seen;
    mrac_value z = mrac_eq_columns(graph, self->layer, seen.count, 1);
    for (size_t i = 0; i < seen.count; i++)
        z = PLUS(z, TIMES(mrac_eq_entry(graph, x, seen.states[i]),
                          mrac_eq_columns(graph, self->layer, i, 1)));
    return mrac_eq_call(graph, &self->activation, z->rows, 1, &z, 1);
}

/* Theta' Phi. It is 0 if `weights` is NULL, and NULL if the law has no such weights. */
static mrac_value products_of(const mrac_inlined_controller *self, const mrac_value *weights,
                              mrac_value phi) {
    const mrac_found_weights *found = self->links->design->wiring.weights;
    mrac_graph *graph = self->links->graph;
    if (!found)
        return NULL;
    mrac_value *products = mrac_eq_list(graph, found->columns);
    for (size_t j = 0; j < found->columns; j++)
        products[j] = weights ? mrac_eq_dot(graph, weights[j], phi) : NUMBER(0);
    return mrac_eq_join(graph, found->columns, 1, products, found->columns);
}

/* Gamma (drive Phi - leak theta), for column j. */
static mrac_value weights_rate(const mrac_inlined_controller *self, const mrac_value *outputs,
                               size_t j, mrac_value theta, mrac_value phi) {
    const mrac_loop *loop = self->links->loop;
    mrac_graph *graph = self->links->graph;
    mrac_value rate = mrac_eq_filled(graph, theta->rows, 1, 0);
    for (size_t k = 0; k < MRAC_TERMS; k++) {
        mrac_value all = mrac_inlined_signal(loop->design->wiring.programs, outputs,
                                             mrac_coefficient_signals[k]);
        if (!all)
            continue;
        double gain = (k == MRAC_LEAK_TERM ? -1 : 1) * form_of(loop)->blocks->gain;
        rate = PLUS(rate, TIMES(TIMES(NUMBER(gain), mrac_eq_entry(graph, all, j)),
                                k == MRAC_LEAK_TERM ? theta : phi));
    }
    return rate;
}

static void note_projected(const mrac_inlined_controller *self, mrac_value weights,
                           mrac_value *level) {
    const mrac_projection *ball = &self->links->design->adaptation.spec.projection;
    mrac_graph *graph = self->links->graph;
    for (size_t j = 0; j < weights->columns; j++) {
        mrac_value theta = mrac_eq_columns(graph, weights, j, 1);
        mrac_value own = mrac_eq_affine(graph, (1 + ball->margin) / (ball->bound * ball->bound),
                                        mrac_eq_dot(graph, theta, theta), 0);
        *level = mrac_higher_level(graph, *level, own);
    }
}

static const mrac_value *run_flow(mrac_inlined_controller *self, size_t point,
                                  const mrac_value *states, mrac_controller_inputs given) {
    const mrac_binding supplied[] = {{"t", given.t},
                                     {"measurement", given.measurement},
                                     {"command", given.command},
                                     {"learning", self->learning},
                                     {"Phi", given.phi},
                                     {mrac_product_signals[0], given.products},
                                     {0}};
    return mrac_inline_diagram(self->flow, self->links->design->wiring.programs, point, states,
                               supplied);
}

/* The features need the controller's x, which is the measured one unless it has integrators. */
static mrac_value state_seen(mrac_inlined_controller *self, const mrac_value *states,
                             mrac_controller_inputs given) {
    const mrac_loop_design *design = self->links->design;
    if (!design->integrators.count && design->nominal.measurements == design->nominal.states)
        return given.measurement;
    given.phi = mrac_eq_filled(self->links->graph, self->layer->rows, 1, 0);
    given.products = products_of(self, NULL, NULL);
    return mrac_inlined_signal(design->wiring.programs,
                               run_flow(self, MRAC_UNWATCHED, states, given), "x");
}

mrac_controller_point mrac_controller_at(mrac_inlined_controller *self, size_t point,
                                         const mrac_value *states, mrac_controller_inputs given) {
    const mrac_wiring *wiring = &self->links->design->wiring;
    mrac_graph *graph = self->links->graph;
    size_t first_column = wiring->programs->diagram->state_count;
    mrac_controller_point at = {.rates = mrac_eq_list(graph, self->count), .projection = NUMBER(0)};
    if (!self->is_partial) {
        given.phi = self->layer ? features_at(self, state_seen(self, states, given))
                                : mrac_eq_filled(graph, 0, 1, 0);
        given.products = products_of(self, self->layer ? states + first_column : NULL, given.phi);
        at.energy = mrac_eq_dot(graph, given.phi, given.phi);
    }
    at.outputs = run_flow(self, point, states, given);
    const mrac_program *flow = self->flow->program;
    for (const mrac_program_step *step = flow->steps; step < flow->steps + flow->step_count; step++)
        if (step->node->operation == MRAC_OP_CALL && step->node->detail.native->clip)
            note_projected(self, self->flow->samples[point][step->operands[0]], &at.projection);
    for (size_t i = 0; i < first_column; i++) {
        mrac_state_part own = self->states[i];
        at.rates[i] = own.rows ? mrac_eq_spread(graph, at.outputs[i], own.rows, own.columns)
                               : mrac_eq_filled(graph, 0, 0, 0);
    }
    for (size_t i = first_column; i < self->count; i++) {
        at.rates[i] = weights_rate(self, at.outputs, i - first_column, states[i], given.phi);
        if (wiring->weights->projected)
            note_projected(self, states[i], &at.projection);
    }
    return at;
}
