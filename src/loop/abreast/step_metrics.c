/* What a step of runs abreast adds to the built-in metrics. */
#include "loop/abreast/step.h"

#define NUMBER(a) mrac_eq_number(graph, (double)(a))
#define PLUS(a, b) mrac_eq_add(graph, a, b)
#define MATRIX(a) mrac_eq_matrix(graph, a)
#define LARGER(a, b) mrac_eq_binary(graph, MRAC_OP_MAX, a, b)
#define MEMBER(field) mrac_variable(links, MRAC_MEMBER(field), 1, 0)
#define METRIC(field) MRAC_FIELD(METRICS, mrac_metrics, field, 0)
#define DEFINED(name) mrac_equations_definition(block, name).value

enum { START, MIDDLE, END, POINTS };

typedef struct {
    mrac_abreast_step *step;
    mrac_links *links;
    mrac_graph *graph;
    mrac_motion_point points[POINTS];
    mrac_value miss_constants[3]; /* the ideal Kx, Kr and Ku of the run's draw */
} builder;

/* A function of the loop at one point. */
typedef mrac_value quantity(builder *self, const mrac_motion_point *at);

static mrac_value carried(const builder *self, mrac_place place, size_t count) {
    return mrac_variable(self->links, place, count, MRAC_SET(ON_LEAVING));
}

static mrac_value blend(mrac_graph *graph, mrac_value share, mrac_value taken, mrac_value other) {
    return mrac_eq_apply(graph, MRAC_OP_SELECT, (mrac_value[]){share, taken, other}, 3);
}

/* Adds Simpson's rule for the step to a metric, in the runs where `gate` is 1. */
static void integrate(builder *self, quantity *of, mrac_place place, mrac_value gate) {
    mrac_graph *graph = self->graph;
    mrac_value first = of(self, &self->points[START]), last = of(self, &self->points[END]);
    mrac_value mean =
        first == last ? first
                      : PLUS(mrac_eq_affine(graph, 1.0 / 6, PLUS(first, last), 0),
                             mrac_eq_affine(graph, 4.0 / 6, of(self, &self->points[MIDDLE]), 0));
    if (mrac_eq_is_all(mean, 0))
        return;
    mrac_value sum = carried(self, place, mean->rows);
    mrac_assign(self->links, MRAC_STEP_RESULTS, sum,
                blend(graph, gate, PLUS(sum, mrac_eq_times(graph, self->step->h, mean)), sum));
}

static const mrac_equations *parabola(const builder *self, const mrac_value *values,
                                      mrac_value highest) {
    mrac_value row = mrac_eq_join(self->graph, 1, POINTS, values, POINTS);
    return mrac_solver_block(self->links, "parabola",
                             (mrac_binding[]){{"q", row}, {"highest", highest}, {0}});
}

/* Where the step may hold a new peak, the loop is evaluated again there. */
static void follow_peak(builder *self, quantity *of, mrac_place place) {
    mrac_graph *graph = self->graph;
    mrac_value values[POINTS], highest = carried(self, place, 1);
    for (size_t k = 0; k < POINTS; k++)
        values[k] = of(self, &self->points[k]);
    mrac_value next = LARGER(highest, values[END]);
    if (self->links->loop->digital && self->links->loop->design->integrators.count)
        next = LARGER(next, values[START]); /* their copies in x jump at each tick */
    if (values[START] != values[END]) {
        const mrac_equations *block = parabola(self, values, highest);
        mrac_motion_point top = mrac_point_within(self->step, DEFINED("top"));
        next = blend(graph, DEFINED("may_pass"), LARGER(next, of(self, &top)), next);
    }
    mrac_assign(self->links, MRAC_STEP_RESULTS, highest, next);
}

static void follow_variation(const builder *self, size_t input) {
    mrac_graph *graph = self->graph;
    mrac_value latest = carried(self, MRAC_FIELD(CONTROL_TRACE, mrac_trace, latest, input), 1);
    mrac_value sum = carried(self, MRAC_FIELD(CONTROL_TRACE, mrac_trace, variation, input), 1);
    mrac_value u[POINTS], change;
    for (size_t k = 0; k < POINTS; k++)
        u[k] = mrac_eq_entry(graph, self->points[k].u, input);
    if (u[START] == u[END])
        change = mrac_eq_unary(graph, MRAC_OP_ABS, mrac_eq_subtract(graph, u[END], latest));
    else
        change = mrac_equations_definition(parabola(self, u, latest), "variation").value;
    mrac_assign(self->links, MRAC_STEP_RESULTS, sum, PLUS(sum, change));
    mrac_assign(self->links, MRAC_STEP_RESULTS, latest, u[END]);
}

/* ---- The quantities ---- */

static mrac_value each_error(builder *self, const mrac_motion_point *at) {
    return mrac_eq_times(self->graph, at->e, at->e);
}

static mrac_value error(builder *self, const mrac_motion_point *at) {
    return mrac_eq_total(self->graph, each_error(self, at));
}

static mrac_value control(builder *self, const mrac_motion_point *at) {
    return mrac_eq_dot(self->graph, at->u, at->u);
}

static mrac_value radius(builder *self, const mrac_motion_point *at) {
    mrac_value x = mrac_eq_times(
        self->graph, at->x,
        mrac_per_extent(self->graph, self->links->loop->design->domain.extent, at->x->rows));
    return mrac_eq_dot(self->graph, x, x);
}

static mrac_value reference(builder *self, const mrac_motion_point *at) {
    mrac_matrix gauge = self->links->loop->design->limiter.gauge;
    mrac_graph *graph = self->graph;
    return gauge.rows ? mrac_eq_dot(graph, at->xr, mrac_eq_product(graph, MATRIX(gauge), at->xr))
                      : NUMBER(0);
}

static mrac_value energy(builder *self, const mrac_motion_point *at) {
    (void)self;
    return at->control.energy;
}

static mrac_value projecting(builder *self, const mrac_motion_point *at) {
    (void)at;
    return self->step->motion.projecting;
}

/* A continuous loop leaves the group before a limiter acts. */
static mrac_value limiting(builder *self, const mrac_motion_point *at) {
    mrac_graph *graph = self->graph;
    return self->step->motion.controller
               ? NUMBER(0)
               : mrac_eq_binary(graph, MRAC_OP_LESS, NUMBER(1),
                                mrac_limiter_level(&self->step->motion, at));
}

/* The signal that a run's own controller keeps at `array`, or zeros if that is NULL. */
static mrac_value signal_at(builder *self, const mrac_motion_point *at, const double *array) {
    const mrac_loop *loop = self->links->loop;
    const mrac_diagram *diagram = loop->design->wiring.programs->diagram;
    for (size_t i = 0; array && i < diagram->signal_count; i++)
        if (mrac_diagram_array(loop->controller.diagram.self, diagram->signals[i].name) == array)
            return mrac_controller_signal(&self->step->motion, at, diagram->signals[i].name);
    return mrac_eq_filled(self->graph, at->u->rows, 1, 0);
}

static mrac_value miss(builder *self, const mrac_motion_point *at) {
    const mrac_loop *loop = self->links->loop;
    const mrac_controller *own = &loop->controller;
    const mrac_design *nominal = &loop->design->nominal;
    mrac_graph *graph = self->graph;
    mrac_matrix effectiveness = {nominal->inputs, 1, (double *)nominal->effectiveness};
    const mrac_binding given[] = {
        {"x", at->x},
        {"f", at->f},
        {"lambda", at->lambda},
        {"r", mrac_controller_signal(&self->step->motion, at, "r")},
        {"v", signal_at(self, at, own->wires.v)},
        {"feedforward", signal_at(self, at, own->feedforward)},
        {"f_hat", signal_at(self, at, own->estimate)},
        {"has_baseline", NUMBER(loop->design->baseline != NULL)},
        {"u_linear", signal_at(self, at, loop->design->baseline ? own->wires.u_linear : NULL)},
        {"effectiveness", MATRIX(effectiveness)},
        {"Kx", MATRIX(nominal->Kx)},
        {"Kr", MATRIX(nominal->Kr)},
        {"ideal_Kx", self->miss_constants[0]},
        {"ideal_Kr", self->miss_constants[1]},
        {"ideal_Ku", self->miss_constants[2]},
        {0}};
    return mrac_equations_definition(mrac_solver_block(self->links, "fit_error", given), "square")
        .value;
}

static void add_fit_error(builder *self) {
    mrac_links *links = self->links;
    const mrac_design *size = &links->loop->design->nominal;
    const mrac_value drawn[] = {
        mrac_drawn_matrix(links, MRAC_PLACE(IDEAL_KX, 0), size->inputs, size->states),
        mrac_drawn_matrix(links, MRAC_PLACE(IDEAL_KR, 0), size->inputs, size->commands),
        mrac_drawn_matrix(links, MRAC_PLACE(IDEAL_KU, 0), size->inputs, size->inputs)};
    memcpy(self->miss_constants, drawn, sizeof drawn);
    integrate(self, miss, METRIC(fit_error), MEMBER(fitting));
}

static void add_saturation(const builder *self, mrac_value t_next) {
    const mrac_value levels[] = {self->points[START].rate_level, self->points[END].rate_level};
    mrac_value time = carried(self, METRIC(time_above[1]), 2);
    mrac_value latest = carried(self, MRAC_FIELD(KICK, mrac_kick, last_saturation, 0), 1);
    const mrac_equations *block =
        mrac_solver_block(self->links, "saturation",
                          (mrac_binding[]){{"h", self->step->h},
                                           {"t", t_next},
                                           {"position_level", self->points[START].position_level},
                                           {"level", mrac_eq_beside(self->graph, levels, 2)},
                                           {"time", time},
                                           {"latest", latest},
                                           {0}});
    mrac_assign(self->links, MRAC_STEP_RESULTS, time, DEFINED("time_next"));
    mrac_assign(self->links, MRAC_STEP_RESULTS, latest, DEFINED("latest_next"));
}

void mrac_add_step_metrics(mrac_abreast_step *step, mrac_value t_next) {
    mrac_links *links = step->motion.links;
    mrac_graph *graph = links->graph;
    const mrac_actuator *actuator = &links->loop->design->environment.actuator;
    builder self = {step,
                    links,
                    graph,
                    {step->stages[0], mrac_point_within(step, NUMBER(0.5)),
                     step->stages[MRAC_STAGES_OF_A_STEP - 1]}};
    integrate(&self, each_error, MRAC_PLACE(STATE_ERROR, 0), NUMBER(1));
    integrate(&self, error, METRIC(tail_error), MEMBER(in_tail));
    if (mrac_frozen_from(links->loop->design) < links->loop->design->clock.duration)
        integrate(&self, error, METRIC(frozen_error), MEMBER(frozen));
    integrate(&self, control, METRIC(control_energy), NUMBER(1));
    integrate(&self, energy, METRIC(feature_energy), NUMBER(1));
    integrate(&self, projecting, METRIC(projection_time), NUMBER(1));
    integrate(&self, limiting, METRIC(time_above[0]), NUMBER(1));
    follow_peak(&self, error, METRIC(error));
    follow_peak(&self, control, METRIC(control));
    follow_peak(&self, radius, METRIC(radius));
    follow_peak(&self, reference, METRIC(reference));
    for (size_t i = 0; i < actuator->inputs; i++)
        follow_variation(&self, i);
    if (mrac_loop_has_fit_error(links->loop))
        add_fit_error(&self);
    if (links->loop->digital && (actuator->limited || actuator->rate_limited))
        add_saturation(&self, t_next);
}
