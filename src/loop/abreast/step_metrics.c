/* What a step of runs abreast adds to the built-in metrics. */
#include "loop/abreast/step.h"

#define MEMBER(field) mrac_variable(links, MRAC_MEMBER(field), 1, 0)
#define METRIC(field) MRAC_FIELD(METRICS, mrac_metrics, field, 0)

enum { START, MIDDLE, END, POINTS };

typedef struct {
    mrac_abreast_step *step;
    mrac_links *links;
    mrac_graph *graph;
    const mrac_motion_point *points[POINTS];
    mrac_value ideal_Kx, ideal_Kr, ideal_Ku; /* of the run's draw */
} builder;

/* ---- The quantities ---- */

/* The signal that a run's own controller keeps at `array`, or zeros if that is NULL. */
static mrac_value signal_at(const builder *self, const mrac_motion_point *at, const double *array) {
    const mrac_loop *loop = self->links->loop;
    const mrac_diagram *diagram = loop->design->wiring.programs->diagram;
    for (size_t i = 0; array && i < diagram->signal_count; i++)
        if (mrac_diagram_array(loop->controller.diagram.self, diagram->signals[i].name) == array)
            return mrac_controller_signal(&self->step->motion, at, diagram->signals[i].name);
    return mrac_eq_filled(self->graph, at->u->rows, 1, 0);
}

static mrac_value miss(const builder *self, const mrac_motion_point *at) {
    const mrac_controller *own = &self->links->loop->controller;
    const mrac_loop_design *design = self->links->design;
    mrac_graph *graph = self->graph;
    const mrac_binding given[] = {
        {"x", at->x},
        {"f", at->f},
        {"lambda", at->lambda},
        {"r", mrac_controller_signal(&self->step->motion, at, "r")},
        {"v", signal_at(self, at, own->wires.v)},
        {"feedforward", signal_at(self, at, own->feedforward)},
        {"f_hat", signal_at(self, at, own->estimate)},
        {"has_baseline", NUMBER(design->baseline != NULL)},
        {"u_linear", signal_at(self, at, design->baseline ? own->wires.u_linear : NULL)},
        {"effectiveness", mrac_eq_constant(graph, at->u->rows, 1, design->nominal.effectiveness)},
        {"Kx", mrac_eq_matrix(graph, design->nominal.Kx)},
        {"Kr", mrac_eq_matrix(graph, design->nominal.Kr)},
        {"ideal_Kx", self->ideal_Kx},
        {"ideal_Kr", self->ideal_Kr},
        {"ideal_Ku", self->ideal_Ku},
        {0}};
    const mrac_equations *block = mrac_solver_block(self->links, "fit_error", given);
    return DEFINED("square");
}

/* All but the last two are squares. */
typedef enum {
    EACH_ERROR,
    ERROR,
    CONTROL,
    RADIUS,
    REFERENCE,
    FEATURES,
    MISS,
    PROJECTING,
    LIMITING
} quantity;

static mrac_value value_at(const builder *self, quantity of, const mrac_motion_point *at) {
    const mrac_loop_design *design = self->links->design;
    mrac_loop_motion *motion = &self->step->motion;
    mrac_graph *graph = self->graph;
    switch (of) {
    case EACH_ERROR:
        return TIMES(at->e, at->e);
    case ERROR:
        return mrac_eq_total(graph, TIMES(at->e, at->e));
    case CONTROL:
        return mrac_eq_dot(graph, at->u, at->u);
    case RADIUS: {
        mrac_value x = TIMES(at->x, mrac_per_extent(graph, design->domain.extent, at->x->rows));
        return mrac_eq_dot(graph, x, x);
    }
    case REFERENCE:
        return mrac_eq_dot(
            graph, at->xr,
            mrac_eq_product(graph, mrac_eq_matrix(graph, design->limiter.gauge), at->xr));
    case FEATURES:
        return at->control.energy;
    case MISS:
        return miss(self, at);
    case PROJECTING:
        return motion->projecting;
    default:
        return mrac_eq_binary(graph, MRAC_OP_LESS, NUMBER(1), mrac_limiter_level(motion, at));
    }
}

/* ---- Their integrals and peaks ---- */

static mrac_value carried(const builder *self, mrac_place place, size_t count) {
    return mrac_variable(self->links, place, count, MRAC_SET(ON_LEAVING));
}

static mrac_value blend(mrac_graph *graph, mrac_value share, mrac_value taken, mrac_value other) {
    return mrac_eq_apply(graph, MRAC_OP_SELECT, (mrac_value[]){share, taken, other}, 3);
}

/* Adds Simpson's rule for the step to a metric, in the runs where `gate` is 1. */
static void integrate(const builder *self, quantity of, mrac_place place, mrac_value gate) {
    mrac_graph *graph = self->graph;
    mrac_value mean = value_at(self, of, self->points[START]),
               last = value_at(self, of, self->points[END]);
    if (mean != last)
        mean = PLUS(TIMES(NUMBER(1.0 / 6), PLUS(mean, last)),
                    TIMES(NUMBER(4.0 / 6), value_at(self, of, self->points[MIDDLE])));
    if (mrac_eq_is_all(mean, 0))
        return;
    mrac_value sum = carried(self, place, mean->rows);
    mrac_assign(self->links, MRAC_STEP_RESULTS, sum,
                blend(graph, gate, PLUS(sum, TIMES(self->step->h, mean)), sum));
}

static const mrac_equations *parabola(const builder *self, const mrac_value *values,
                                      mrac_value highest) {
    mrac_value row = mrac_eq_join(self->graph, 1, POINTS, values, POINTS);
    return mrac_solver_block(self->links, "parabola",
                             (mrac_binding[]){{"q", row}, {"highest", highest}, {0}});
}

/* Where the step may hold a new peak, the loop is evaluated again there. */
static void follow_peak(const builder *self, quantity of, mrac_place place) {
    mrac_graph *graph = self->graph;
    mrac_value values[POINTS], highest = carried(self, place, 1);
    for (size_t k = 0; k < POINTS; k++)
        values[k] = value_at(self, of, self->points[k]);
    mrac_value next = LARGER(highest, values[END]);
    if (self->links->loop->digital && self->links->design->integrators.count)
        next = LARGER(next, values[START]); /* their copies in x jump at each tick */
    if (values[START] != values[END]) {
        const mrac_equations *block = parabola(self, values, highest);
        mrac_motion_point top = mrac_point_within(self->step, DEFINED("top"));
        next = blend(graph, DEFINED("may_pass"), LARGER(next, value_at(self, of, &top)), next);
    }
    mrac_assign(self->links, MRAC_STEP_RESULTS, highest, next);
}

static void follow_variation(const builder *self, size_t input) {
    mrac_graph *graph = self->graph;
    mrac_value latest = carried(self, MRAC_FIELD(CONTROL_TRACE, mrac_trace, latest, input), 1);
    mrac_value sum = carried(self, MRAC_FIELD(CONTROL_TRACE, mrac_trace, variation, input), 1);
    mrac_value u[POINTS], change;
    for (size_t k = 0; k < POINTS; k++)
        u[k] = mrac_eq_entry(graph, self->points[k]->u, input);
    if (u[START] == u[END])
        change = mrac_eq_unary(graph, MRAC_OP_ABS, MINUS(u[END], latest));
    else
        change = mrac_equations_definition(parabola(self, u, latest), "variation").value;
    mrac_assign(self->links, MRAC_STEP_RESULTS, sum, PLUS(sum, change));
    mrac_assign(self->links, MRAC_STEP_RESULTS, latest, u[END]);
}

static void add_fit_error(builder *self) {
    mrac_links *links = self->links;
    const mrac_design *size = &links->design->nominal;
    self->ideal_Kx = mrac_drawn_matrix(links, MRAC_PLACE(IDEAL_KX, 0), size->inputs, size->states);
    self->ideal_Kr =
        mrac_drawn_matrix(links, MRAC_PLACE(IDEAL_KR, 0), size->inputs, size->commands);
    self->ideal_Ku = mrac_drawn_matrix(links, MRAC_PLACE(IDEAL_KU, 0), size->inputs, size->inputs);
    integrate(self, MISS, METRIC(fit_error), MEMBER(fitting));
}

static void add_saturation(const builder *self, mrac_value t_next) {
    const mrac_value levels[] = {self->points[START]->rate_level, self->points[END]->rate_level};
    mrac_value time = carried(self, METRIC(time_above[1]), 2);
    mrac_value latest = carried(self, MRAC_FIELD(KICK, mrac_kick, last_saturation, 0), 1);
    const mrac_equations *block =
        mrac_solver_block(self->links, "saturation",
                          (mrac_binding[]){{"h", self->step->h},
                                           {"t", t_next},
                                           {"position_level", self->points[START]->position_level},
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
    const mrac_actuator *actuator = &links->design->environment.actuator;
    mrac_motion_point middle = mrac_point_within(step, NUMBER(0.5));
    builder self = {
        step, links, graph, {step->stages, &middle, step->stages + MRAC_STAGES_OF_A_STEP - 1}};
    integrate(&self, EACH_ERROR, MRAC_PLACE(STATE_ERROR, 0), NUMBER(1));
    integrate(&self, ERROR, METRIC(tail_error), MEMBER(in_tail));
    if (mrac_frozen_from(links->design) < links->design->clock.duration)
        integrate(&self, ERROR, METRIC(frozen_error), MEMBER(frozen));
    integrate(&self, CONTROL, METRIC(control_energy), NUMBER(1));
    integrate(&self, FEATURES, METRIC(feature_energy), NUMBER(1));
    integrate(&self, PROJECTING, METRIC(projection_time), NUMBER(1));
    if (links->loop->digital) /* a continuous loop leaves the group before a limiter acts */
        integrate(&self, LIMITING, METRIC(time_above[0]), NUMBER(1));
    follow_peak(&self, ERROR, METRIC(error));
    follow_peak(&self, CONTROL, METRIC(control));
    follow_peak(&self, RADIUS, METRIC(radius));
    if (links->design->limiter.gauge.rows)
        follow_peak(&self, REFERENCE, METRIC(reference));
    for (size_t i = 0; i < actuator->inputs; i++)
        follow_variation(&self, i);
    if (mrac_loop_has_fit_error(links->loop))
        add_fit_error(&self);
    if (links->loop->digital && (actuator->limited || actuator->rate_limited))
        add_saturation(&self, t_next);
}
