#include "loop/abreast/motion.h"

#include "plant/plant_model.h"

static mrac_value plant_matrix(mrac_links *links, mrac_place place, mrac_matrix nominal,
                               mrac_value typed) {
    return typed && !typed->numbers ? mrac_drawn_matrix(links, place, nominal.rows, nominal.columns)
                                    : mrac_eq_matrix(links->graph, nominal);
}

static mrac_inlined_term term_new(mrac_loop_motion *self, const mrac_expressions *term,
                                  mrac_place place) {
    mrac_links *links = self->links;
    if (term->uses)
        return (mrac_inlined_term){mrac_inlined_new(links, term->program, &self->watched)};
    return (mrac_inlined_term){
        .constant = links->design->dispersed
                        ? mrac_variable(links, place, term->count, MRAC_FIXED)
                        : mrac_eq_constant(links->graph, term->count, 1, term->constants)};
}

static void add_plant(mrac_loop_motion *self, const mrac_plant *plant) {
    mrac_links *links = self->links;
    const mrac_plant_graph *typed = plant->model->graph;
    if (plant->model->source.type)
        mrac_refuse_abreast(links);
    if (mrac_plant_is_matched(plant)) {
        self->A = plant_matrix(links, MRAC_PLACE(PLANT_A, 0), plant->A, typed->A);
        self->B = plant_matrix(links, MRAC_PLACE(PLANT_B, 0), plant->B, typed->B);
        self->lambda = term_new(self, &plant->effectiveness, MRAC_PLACE(PLANT_LAMBDA, 0));
        self->f = term_new(self, &plant->f.expressions, MRAC_PLACE(PLANT_F, 0));
        self->d = term_new(self, &plant->d.expressions, MRAC_PLACE(PLANT_D, 0));
    } else
        self->plant = mrac_inlined_new(links, plant->model->rate, &self->watched);
    if (plant->Bc.rows)
        self->Bc = plant_matrix(links, MRAC_PLACE(PLANT_BC, 0), plant->Bc, typed->Bc);
}

/* A digital controller acts through variables, which each tick sets. */
static void add_held_control(mrac_loop_motion *self) {
    mrac_links *links = self->links;
    const mrac_plant *plant = &links->design->environment.plant;
    unsigned delayed = MRAC_SET(DELAYED_INPUTS), own = MRAC_SET(CONTROL) | MRAC_SET(FROM_WEIGHTS);
    self->held_input = mrac_variable(links, MRAC_PLACE(HELD_INPUT, 0), plant->inputs, delayed);
    self->r_fed = mrac_variable(links, MRAC_PLACE(R_FED, 0), plant->Bc.columns, delayed);
    self->u = mrac_variable(links, MRAC_PLACE(U, 0), plant->inputs, delayed);
    self->energy = mrac_variable(links, MRAC_MEMBER(energy), 1, own);
    self->projecting = mrac_variable(links, MRAC_MEMBER(projecting), 1, own);
}

static bool calls_features(const mrac_program *program) {
    bool calls = false;
    for (size_t i = 0; i < program->step_count; i++)
        calls |= program->steps[i].node->operation == MRAC_OP_CALL &&
                 program->steps[i].node->detail.native == &mrac_features_call;
    return calls;
}

/* The solver takes short steps at the corners of a dead zone, and through narrow features at any
 * point where a law evaluates them. The group would not. */
static void add_continuous_control(mrac_loop_motion *self) {
    const mrac_loop *loop = self->links->loop;
    self->controller = mrac_inlined_controller_new(self->links, &self->watched);
    if (self->controller->is_partial || loop->controller.dead_zone.value ||
        loop->design->environment.sensor.present || calls_features(self->controller->flow->program))
        mrac_refuse_abreast(self->links);
    self->projecting = mrac_eq_number(self->links->graph, 0);
    for (size_t i = 0; i < self->controller->count; i++)
        if (self->controller->states[i].offset >= loop->system.small_padded)
            self->parts[self->part_count++] = self->controller->states[i];
}

mrac_loop_motion mrac_loop_motion_new(mrac_links *links) {
    const mrac_loop_design *design = links->design;
    const mrac_system *system = &links->loop->system;
    mrac_loop_motion self = {links, 1,
                             MRAC_NEW(links->graph->scope, mrac_state_part,
                                      1 + system->wide_count + system->length / MRAC_LANES)};
    self.parts[0] = (mrac_state_part){0, system->small_count, 1};
    (links->loop->digital ? add_held_control : add_continuous_control)(&self);
    self.signals = mrac_signal_variables_new(links, &self.watched);
    add_plant(&self, &design->environment.plant);
    if (design->actuator)
        self.actuator = mrac_inlined_new(links, design->actuator->flow, NULL);
    if (design->wiring.ideal)
        self.ideal = mrac_inlined_new(links, design->wiring.ideal->flow, &self.watched);
    return self;
}

/* ---- One evaluation ---- */

typedef struct {
    mrac_loop_motion *of;
    const mrac_loop *loop;
    mrac_graph *graph;
    size_t point;
    mrac_value t, z;                   /* z has the small states */
    mrac_value *rates;                 /* [small states] */
    mrac_value x, command, of_f, of_d; /* the last two are the disturbances of f and d */
    mrac_value input, u_actual, r_fed;
    mrac_motion_point result;
} evaluation;

static void give_rates(const evaluation *at, size_t first, mrac_value rate) {
    for (size_t i = 0; i < mrac_eq_size(rate); i++)
        at->rates[first + i] = mrac_eq_entry(at->graph, rate, i);
}

static const mrac_value *run_diagram(const evaluation *at, mrac_inlined *inlined,
                                     const mrac_diagram_programs *programs,
                                     const mrac_diagram_run *run, const mrac_binding *supplied) {
    const mrac_diagram *diagram = programs->diagram;
    mrac_value *states = mrac_eq_list(at->graph, diagram->state_count);
    for (size_t i = 0; i < diagram->state_count; i++)
        states[i] = mrac_eq_rows(at->graph, at->z, *mrac_diagram_offset(run, i),
                                 mrac_eq_size(diagram->states[i].is.input));
    const mrac_value *outputs = mrac_inline_diagram(inlined, programs, at->point, states, supplied);
    for (size_t i = 0; i < diagram->state_count; i++)
        give_rates(at, *mrac_diagram_offset(run, i),
                   mrac_eq_spread(at->graph, outputs[i], states[i]->rows, 1));
    return outputs;
}

static void actuate(evaluation *at) {
    const mrac_diagram_programs *programs = at->loop->design->actuator;
    const mrac_actuator *actuator = &at->loop->design->environment.actuator;
    mrac_graph *graph = at->graph;
    const mrac_value *outputs =
        run_diagram(at, at->of->actuator, programs, mrac_actuator_diagram_of(at->loop),
                    (mrac_binding[]){{"u", at->input}, {0}});
    at->u_actual = mrac_inlined_signal(programs, outputs, "u_actual");
    mrac_value wanted = mrac_inlined_signal(programs, outputs, "wanted_rates");
    size_t step = mrac_program_input(
        programs->flow, mrac_diagram_signal_named(programs->diagram, "parameters")->input);
    for (size_t i = 0; step != MRAC_NO_STEP && i < actuator->inputs; i++) {
        mrac_value all = at->of->actuator->given[step], u = mrac_eq_entry(graph, at->input, i);
        size_t first = mrac_servo_first_parameter(actuator, i);
        mrac_value low = mrac_eq_entry(graph, all, first + MRAC_SERVO_LOW);
        mrac_value high = mrac_eq_entry(graph, all, first + MRAC_SERVO_HIGH);
        mrac_value most = mrac_eq_entry(graph, all, first + MRAC_SERVO_RATE);
        mrac_value rate = wanted ? mrac_eq_entry(graph, wanted, i) : NULL;
        if (!isinf(actuator->servos[i].high))
            at->result.position_level =
                LARGER(at->result.position_level,
                       FORMULA("abs(2 * u - low - high) / (high - low)", u, low, high));
        if (rate)
            at->result.rate_level =
                LARGER(at->result.rate_level, FORMULA("abs(rate) / most", rate, most));
    }
}

static void control(evaluation *at, const mrac_value *parts) {
    mrac_inlined_controller *controller = at->of->controller;
    size_t small = at->loop->system.small_padded;
    mrac_value *states = mrac_eq_list(at->graph, controller->count);
    for (size_t i = 0, part = 1; i < controller->count; i++) {
        mrac_state_part own = controller->states[i];
        states[i] = own.offset >= small
                        ? parts[part++]
                        : mrac_eq_rows(at->graph, at->z, own.offset, own.rows * own.columns);
    }
    mrac_controller_point found = mrac_controller_at(
        controller, at->point, states, (mrac_controller_inputs){at->t, at->x, at->command});
    for (size_t i = 0, part = 1; i < controller->count; i++)
        if (controller->states[i].offset >= small)
            at->result.rates[part++] = found.rates[i];
        else
            give_rates(at, controller->states[i].offset, found.rates[i]);
    at->result.control = found;
    at->input = at->result.u = mrac_controller_signal(at->of, &at->result, "u");
    at->r_fed = mrac_controller_signal(at->of, &at->result, "r_fed");
}

static mrac_value term_at(const evaluation *at, mrac_inlined_term term) {
    const mrac_plant_graph *plant = at->loop->design->environment.plant.model->graph;
    if (!term.program)
        return term.constant;
    mrac_inlined_set(term.program, plant->t, at->t);
    mrac_inlined_set(term.program, plant->x, at->x);
    return *mrac_inline_at(term.program, at->point);
}

/* A x + B Lambda (u + f) + d */
static mrac_value matched_rate(evaluation *at) {
    mrac_graph *graph = at->graph;
    at->result.f = PLUS(term_at(at, at->of->f), at->of_f);
    at->result.lambda = term_at(at, at->of->lambda);
    mrac_value input = TIMES(at->result.lambda, PLUS(at->u_actual, at->result.f));
    mrac_value linear =
        PLUS(mrac_eq_product(graph, at->of->A, at->x), mrac_eq_product(graph, at->of->B, input));
    return PLUS(linear, term_at(at, at->of->d));
}

/* The hidden states follow x in z, where each is row by row. A graph has them column by column. */
static mrac_value general_rate(evaluation *at) {
    const mrac_plant_graph *plant = at->loop->design->environment.plant.model->graph;
    const mrac_equations_state *states = plant->block->states,
                               *end = states + plant->block->state_count;
    mrac_inlined *program = at->of->plant;
    mrac_inlined_set(program, plant->t, at->t);
    mrac_inlined_set(program, plant->x, at->x);
    mrac_inlined_set(program, plant->u, at->u_actual);
    mrac_inlined_set(program, plant->disturbance, at->of_f);
    size_t first = plant->states;
    for (const mrac_equations_state *own = states; own < end; first += mrac_eq_size(own++->input))
        mrac_inlined_set(program, own->input,
                         mrac_eq_view(at->graph, at->z, own->input->rows, own->input->columns,
                                      (mrac_node_detail){first, own->input->columns, 1}));
    const mrac_value *rates = mrac_inline_at(program, at->point);
    first = 0;
    for (const mrac_equations_state *own = states; own < end; first += mrac_eq_size(own++->input))
        give_rates(at, plant->states + first,
                   mrac_eq_view(at->graph, rates[1], own->input->columns, own->input->rows,
                                (mrac_node_detail){first, own->input->rows, 1}));
    return rates[0];
}

/* The controller's integrators are its first state. A digital one's move only at its ticks. */
static void move_plant(evaluation *at) {
    const mrac_integrators *copies = &at->loop->design->integrators;
    mrac_graph *graph = at->graph;
    mrac_value rate = PLUS((at->of->plant ? general_rate : matched_rate)(at), at->of_d);
    if (at->of->Bc)
        rate = PLUS(rate, mrac_eq_product(graph, at->of->Bc, at->r_fed));
    give_rates(at, 0, rate);
    const mrac_value *own = at->result.control.rates;
    for (size_t k = 0; k < copies->count; k++)
        at->rates[copies->states[k]] = own ? mrac_eq_entry(graph, own[0], k) : NUMBER(0);
}

static void follow_reference(evaluation *at) {
    const mrac_loop *loop = at->loop;
    const mrac_diagram_programs *ideal = loop->design->wiring.ideal;
    const mrac_binding supplied[] = {{"t", at->t}, {"x", at->x}, {"r", at->command}, {0}};
    const mrac_value *outputs =
        ideal ? run_diagram(at, at->of->ideal, ideal, loop->ideal.parts->self, supplied) : NULL;
    if (loop->has_own_error) {
        at->result.xr = mrac_inlined_signal(ideal, outputs, "xr");
        at->result.e = mrac_inlined_signal(ideal, outputs, "e");
    } else {
        at->result.xr = mrac_eq_rows(at->graph, at->z, loop->x_ref, at->x->rows);
        at->result.e = mrac_eq_subtract(at->graph, at->x, at->result.xr);
    }
}

mrac_motion_point mrac_motion_at(mrac_loop_motion *self, size_t point, mrac_value t,
                                 const mrac_value *parts) {
    const mrac_design *size = &self->links->design->nominal;
    mrac_graph *graph = self->links->graph;
    mrac_value signals = mrac_signals_at(self->links, self->signals, point, t);
    mrac_value z = parts[0];
    evaluation at = {self,
                     self->links->loop,
                     graph,
                     point,
                     t,
                     z,
                     mrac_eq_list(graph, z->rows),
                     .input = self->held_input,
                     .r_fed = self->r_fed};
    at.x = mrac_eq_rows(graph, z, 0, size->states);
    at.command = mrac_eq_rows(graph, signals, 0, size->commands);
    at.of_f = mrac_eq_rows(graph, signals, size->commands, size->inputs);
    at.of_d = mrac_eq_rows(graph, signals, size->commands + size->inputs, size->states);
    at.result = (mrac_motion_point){mrac_eq_list(graph, self->part_count), at.x, .u = self->u};
    at.result.position_level = at.result.rate_level = NUMBER(0);
    if (self->controller)
        control(&at, parts);
    else
        at.result.control.energy = self->energy;
    at.u_actual = at.input;
    if (self->actuator)
        actuate(&at);
    move_plant(&at);
    follow_reference(&at);
    for (size_t i = 0; i < z->rows; i++)
        if (!at.rates[i])
            mrac_refuse_abreast(self->links);
    at.result.rates[0] = mrac_eq_join(graph, z->rows, 1, at.rates, z->rows);
    return at.result;
}

mrac_value mrac_controller_signal(mrac_loop_motion *self, const mrac_motion_point *at,
                                  const char *name) {
    const mrac_diagram_programs *programs = self->links->design->wiring.programs;
    const mrac_diagram_signal *signal = mrac_diagram_signal_named(programs->diagram, name);
    mrac_graph *graph = self->links->graph;
    if (!signal || self->controller)
        return mrac_inlined_signal(programs, at->control.outputs, name);
    MRAC_EACH_ITEM (const mrac_binding, own, self->held)
        if (own->name == signal->name)
            return own->value;
    mrac_value value = programs->joined[signal - programs->diagram->signals];
    if (value->numbers)
        return mrac_eq_constant(graph, value->rows, 1, value->numbers);
    value = mrac_variable(self->links, MRAC_SIGNAL(signal->name), value->rows, MRAC_SET(CONTROL));
    MRAC_LIST_ADD(graph->scope, self->held, mrac_binding, signal->name, value);
    return value;
}

mrac_value mrac_limiter_level(mrac_loop_motion *self, const mrac_motion_point *at) {
    mrac_graph *graph = self->links->graph;
    mrac_value level =
        mrac_higher_level(graph, NUMBER(0), mrac_controller_signal(self, at, "reference_level"));
    return mrac_higher_level(graph, level, mrac_controller_signal(self, at, "state_level"));
}
