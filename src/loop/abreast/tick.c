/* A digital controller's tick, which follows loop/system/digital.c. */
#include "loop/abreast/step.h"

#define SIGNAL(name) mrac_inlined_signal(links->design->wiring.programs, outputs, name)

/* A variable for one of the diagram's signals, unless it is a constant. */
static void keep(mrac_links *links, const char *name, mrac_value value, unsigned sets) {
    if (!value->numbers)
        mrac_assign(links, MRAC_TICK_RESULTS,
                    mrac_variable(links, MRAC_SIGNAL(name), value->rows, sets), value);
}

static mrac_controller_inputs read_inputs(const mrac_abreast_step *step) {
    mrac_links *links = step->motion.links;
    const mrac_design *size = &links->design->nominal;
    mrac_controller_inputs given = {mrac_variable(links, MRAC_SIGNAL("t"), 1, MRAC_SET(LAST_TICK)),
                                    mrac_variable(links, MRAC_SIGNAL("measurement"),
                                                  size->measurements,
                                                  MRAC_SET(LAST_TICK) | MRAC_SET(MEASURED))};
    mrac_assign(links, MRAC_TICK_INPUTS, given.t, step->t);
    if (!links->design->environment.sensor.present)
        mrac_assign(links, MRAC_TICK_INPUTS, given.measurement,
                    mrac_eq_rows(links->graph, step->z[0], 0, size->measurements));
    mrac_value signals =
        mrac_signals_at(links, mrac_signal_variables_new(links, NULL), MRAC_UNWATCHED, given.t);
    given.command = mrac_eq_rows(links->graph, signals, 0, size->commands);
    keep(links, "command", given.command, MRAC_SET(LAST_TICK));
    return given;
}

/* NULL unless the diagram reads that signal. */
static mrac_value from_own_features(mrac_links *links, const char *name) {
    const mrac_diagram_programs *programs = links->design->wiring.programs;
    if (!mrac_diagram_needs(programs, name) && strcmp(name, "Phi") == 0)
        return NULL;
    const mrac_diagram_signal *signal = mrac_diagram_signal_named(programs->diagram, name);
    return signal ? mrac_array_variable(links, MRAC_SIGNAL(name), signal->input->rows, 1,
                                        MRAC_SET(FROM_FEATURES))
                  : NULL;
}

/* A run's own features read t and r from its wires, both for Phi and for a law's features(z). */
static void feed_own_features(mrac_links *links, const mrac_value *outputs, mrac_value t) {
    for (size_t k = 0; k < MRAC_TERMS; k++)
        if (SIGNAL(mrac_coefficient_signals[k]))
            mrac_link(links, SIGNAL(mrac_coefficient_signals[k]),
                      MRAC_SIGNAL(mrac_coefficient_signals[k]), MRAC_SET(TO_WEIGHTS));
    links->stage = MRAC_SENSING_STAGE;
    mrac_link(links, t, MRAC_SIGNAL("t"), MRAC_SET(TO_FEATURES));
    if (links->loop->controller.wires.phi)
        mrac_link(links, SIGNAL("x"), MRAC_SIGNAL("x"), MRAC_SET(TO_FEATURES));
    if (links->design->regressor.reads_command)
        mrac_link(links, SIGNAL("r"), MRAC_SIGNAL("r"), MRAC_SET(TO_FEATURES));
}

static void give_outputs(const mrac_abreast_step *step, mrac_controller_point at) {
    const mrac_loop_motion *motion = &step->motion;
    mrac_links *links = motion->links;
    const mrac_integrators *copies = &links->design->integrators;
    const mrac_value *outputs = at.outputs;
    mrac_graph *graph = links->graph;
    if (!links->loop->declared.delay_lines.count) {
        mrac_assign(links, MRAC_TICK_RESULTS, motion->u, SIGNAL("u"));
        mrac_assign(links, MRAC_TICK_RESULTS, motion->held_input, SIGNAL("u"));
        mrac_assign(links, MRAC_TICK_RESULTS, motion->r_fed, SIGNAL("r_fed"));
    }
    MRAC_EACH_ITEM (const mrac_binding, own, motion->held)
        mrac_assign(links, MRAC_TICK_RESULTS, own->value, SIGNAL(own->name));
    for (size_t k = 0; k < copies->count; k++)
        mrac_assign(links, MRAC_TICK_RESULTS, mrac_eq_entry(graph, step->z[0], copies->states[k]),
                    mrac_eq_entry(graph, SIGNAL("q"), k));
    keep(links, "u", SIGNAL("u"), MRAC_SET(OUTPUT));
    keep(links, "r_fed", SIGNAL("r_fed"), MRAC_SET(OUTPUT));
    if (!at.energy)
        return;
    mrac_assign(links, MRAC_TICK_RESULTS, motion->energy, at.energy);
    mrac_assign(links, MRAC_TICK_RESULTS, motion->projecting, NUMBER(0));
}

mrac_abreast_tick mrac_build_tick(mrac_abreast_step *step) {
    mrac_links *links = step->motion.links;
    const mrac_digital *digital = links->loop->digital;
    mrac_graph *graph = links->graph;
    if (digital->timing->method == MRAC_RK4 || digital->declared.ticks.count ||
        digital->declared.tick_hooks.count)
        mrac_refuse_abreast(links);
    links->stage = MRAC_CONTROL_STAGE;
    mrac_inlined_controller *controller = mrac_inlined_controller_new(links, NULL);
    mrac_controller_inputs given = read_inputs(step);
    if (controller->is_partial) {
        given.phi = from_own_features(links, "Phi");
        given.products = from_own_features(links, mrac_product_signals[0]);
    }
    mrac_value *states = mrac_eq_list(graph, controller->count);
    for (size_t i = 0; i < controller->count; i++) {
        mrac_state_part own = controller->states[i];
        states[i] = mrac_array_variable(links, MRAC_PLACE(CONTROLLER_STATE, own.offset), own.rows,
                                        own.columns, MRAC_SET(LAST_TICK) | MRAC_SET(ADVANCED));
    }
    mrac_controller_point at = mrac_controller_at(controller, MRAC_UNWATCHED, states, given);
    const mrac_value *outputs = at.outputs;
    give_outputs(step, at);
    mrac_value repeat = mrac_eq_affine(graph, 1, at.projection, -1);
    if (SIGNAL("restart"))
        repeat = mrac_eq_select(graph, SIGNAL("restart"), NUMBER(1), repeat);
    mrac_abreast_tick tick = {mrac_links_output(links, repeat), controller->is_partial};
    if (links->design->regressor.count && !controller->layer)
        feed_own_features(links, outputs, given.t);
    links->stage = MRAC_EULER_STAGE;
    for (size_t i = 0; i < controller->count; i++) {
        mrac_value rate = mrac_eq_reshape(graph, at.rates[i], states[i]->rows, states[i]->columns);
        mrac_assign(links, MRAC_EULER_RESULTS, states[i],
                    PLUS(states[i], mrac_multiple(graph, NUMBER(digital->timing->period), rate)));
    }
    return tick;
}
