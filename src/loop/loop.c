/* Puts one thread's loop together from the design's parts. */
#include "loop/loop.h"

#include "loop/recorder.h"
#include "scenario/maxima.h"

static void measure_sizes(void *context, double tolerance, const double *peak, double *size) {
    mrac_measure_sizes(&((mrac_loop *)context)->sizes, tolerance, peak, size);
}

static void create_parts(mrac_scope *scope, mrac_loop *loop, mrac_draw *draw) {
    const mrac_design *nominal = &loop->design->nominal;
    mrac_environment *environment = &draw->environment;
    mrac_wires *outer = &loop->wires, *inner = &loop->controller.wires;
    mrac_setup setup = {nominal, .scope = scope, .wires = outer, .declarations = &loop->declared,
                        .adaptation = &loop->design->adaptation};
    outer->command = MRAC_NEW(scope, double, nominal->commands);
    outer->disturbance = MRAC_NEW(scope, double, nominal->inputs + nominal->states);
    outer->y = outer->x = MRAC_NEW(scope, double, nominal->states);
    mrac_component_create(&loop->parts[MRAC_PLANT],
                          (mrac_part){environment->plant.form, &environment->plant}, setup);

    inner->command = outer->command;
    inner->y = outer->y;
    mrac_controller_create(&loop->controller, loop->design, &draw->limiter, setup);
    outer->u_actual = outer->u = inner->u;
    outer->r_fed = inner->r_fed;

    /* A draw may give a gain of exactly 1 to a transfer function, so its keys decide. */
    if (mrac_node_entry(scope->root, "actuator")) {
        outer->u_actual = MRAC_NEW(scope, double, nominal->inputs);
        mrac_component_create(&loop->parts[MRAC_ACTUATOR],
                              (mrac_part){&mrac_actuator_dynamics, &environment->actuator}, setup);
    }
    mrac_component_create(&loop->recorder, (mrac_part){&mrac_recorder, loop}, setup);
}

static void check_ticks(mrac_scope *scope, const mrac_loop *loop) {
    MRAC_EACH_ITEM (const mrac_declared_ticks, ticks, loop->declared.ticks)
        if (!(ticks->period > 0 && loop->design->clock.duration / ticks->period <= MRAC_MAX_EDGES))
            mrac_refuse(scope, ticks->key ? mrac_path(scope, ticks->path, ticks->key) : ticks->path,
                        "the period %g gives more than %d ticks (updates, or candidates to learn "
                        "from) in a run",
                        ticks->period, MRAC_MAX_EDGES);
}

static void watch_plant(mrac_scope *scope, mrac_loop *loop) {
    const mrac_plant *plant = &loop->design->environment.plant;
    size_t *watched = MRAC_NEW(scope, size_t, plant->states);
    for (size_t i = 0; i < plant->states; i++)
        watched[i] = i;
    loop->system.watched = watched;
    loop->system.watched_count = plant->cornered ? plant->states : 0;
}

static void offer_shortcuts(mrac_loop *loop) {
    const mrac_component *law = &loop->controller.parts[MRAC_LAW];
    const mrac_gradient_form *form =
        law->type->gradient_form ? law->type->gradient_form(law->self) : NULL;
    loop->gradient =
        (mrac_gradient_system){form, law->self, mrac_loop_costly_terms, mrac_loop_small_rate};
    loop->system.gradient = form ? &loop->gradient : NULL;
}

mrac_loop *mrac_loop_new(mrac_scope *scope, const mrac_loop_design *design, mrac_draw *draw) {
    mrac_loop *loop = MRAC_NEW(scope, mrac_loop, 1);
    loop->design = design;
    loop->draw = draw;
    create_parts(scope, loop, draw);
    check_ticks(scope, loop);
    loop->system = mrac_lay_out_states(scope, &loop->declared);
    loop->system.context = loop;
    loop->system.rate = mrac_loop_rate;
    loop->system.find_nonfinite = mrac_loop_find_nonfinite;
    loop->system.measure_sizes = measure_sizes;
    loop->x_ref = mrac_state_offset(&loop->declared, "xr");
    loop->sizes = mrac_error_sizes_new(scope, draw, &loop->declared, &loop->system);
    watch_plant(scope, loop);
    offer_shortcuts(loop);
    return loop;
}
