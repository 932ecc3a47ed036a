/* Puts one thread's loop together from the design's parts. */
#include "loop/system/loop.h"

#include "controller/law/law_graph.h"
#include "scenario/maxima.h"

static void measure_sizes(void *context, double tolerance, const double *peak, double *size) {
    mrac_measure_sizes(&((mrac_loop *)context)->sizes, tolerance, peak, size);
}

static void add_ideal_model(mrac_loop *loop, mrac_setup setup) {
    const mrac_supply supplies[] = {{"t", MRAC_KEEP(setup.scope, double *, &loop->wires.t)},
                                    {"x", &loop->ideal_x},
                                    {"y", &loop->true_outputs},
                                    {"r", &loop->wires.command},
                                    {0}};
    mrac_diagram_settings settings = {loop->design->wiring.ideal, supplies, NULL, MRAC_LAW_STREAM};
    loop->ideal_x = loop->wires.x;
    mrac_stage_add(&loop->ideal, (mrac_part){&mrac_diagram_component, &settings}, setup);
    loop->has_own_error = mrac_has_own_error(loop->design);
}

static void create_parts(mrac_scope *scope, mrac_loop *loop) {
    const mrac_loop_design *design = loop->design;
    const mrac_design *nominal = &design->nominal;
    mrac_plant *plant = &loop->draw->environment.plant;
    mrac_wires *wires = &loop->wires;
    mrac_setup setup = {nominal, .scope = scope, .wires = wires, .declarations = &loop->declared,
                        .adaptation = &design->adaptation};
    wires->command =
        MRAC_NEW(scope, double, mrac_signals_room(&design->environment.command, nominal->commands));
    wires->disturbance = MRAC_NEW(scope, double, nominal->inputs + nominal->states);
    wires->x = MRAC_NEW(scope, double, nominal->states);

    mrac_stage_add(&loop->plant, (mrac_part){plant->form, plant}, setup);
    loop->terms = mrac_matched_terms(loop->plant.parts);
    if (design->wiring.ideal)
        add_ideal_model(loop, setup);
    mrac_add_sensor(loop, setup);
    if (design->controller.period > 0)
        loop->digital =
            mrac_digital_new(&loop->controller, design, wires->y, wires->command, setup);
    else
        mrac_controller_create(&loop->controller, design, wires->y, wires->command, setup);
    mrac_add_actuator(loop, setup);
    loop->integrators = mrac_diagram_array(loop->controller.diagram.self, "q");
    if (loop->integrators)
        mrac_add_integrator_copies(loop, setup);
    mrac_declare_loop_arrays(&setup, loop);
}

static void check_ticks(mrac_scope *scope, const mrac_loop *loop) {
    MRAC_EACH_ITEM (const mrac_ticks_entry, ticks, loop->declared.ticks)
        if (!(ticks->period > 0 && loop->design->clock.duration / ticks->period <= MRAC_MAX_EDGES))
            mrac_refuse(scope, mrac_ticks_path(scope, ticks),
                        "the period %g gives more than %d ticks (updates, or candidates to learn "
                        "from) in a run",
                        ticks->period, MRAC_MAX_EDGES);
}

static void check_state_names(mrac_scope *scope, const mrac_declarations *declared) {
    MRAC_EACH_ITEM (const mrac_stored_entry, item, declared->stored)
        for (const mrac_stored_entry *other = declared->stored.items; other < item; other++)
            if (mrac_after("states/", item->stored.path) &&
                strcmp(item->stored.path, other->stored.path) == 0)
                mrac_refuse(scope, "plant",
                            "has a hidden state with the name of one of the law's, so both would "
                            "be stored as %s; rename it",
                            item->stored.path);
}

/* The ideal one comes before the controller's. */
static size_t ideal_reference_offset(const mrac_declarations *declared) {
    const mrac_state_entry *item = declared->states.items;
    while (!item->state.internal || strcmp(item->state.name, "xr") != 0)
        item++;
    return *item->offset;
}

static void offer_shortcuts(mrac_loop *loop) {
    const mrac_component *law = loop->controller.law.parts;
    const mrac_gradient_form *form = law->type && law->type->gradient_form && !loop->digital
                                         ? law->type->gradient_form(law->self)
                                         : NULL;
    loop->gradient = (mrac_gradient_system){form, mrac_loop_costly_terms, mrac_loop_small_rate};
    loop->system.gradient = form ? &loop->gradient : NULL;
}

mrac_loop *mrac_loop_new(mrac_scope *scope, const mrac_loop_design *design, mrac_draw *draw) {
    mrac_loop *loop =
        MRAC_KEEP(scope, mrac_loop, design, draw, .declared.resolution = design->clock.resolution);
    create_parts(scope, loop);
    check_ticks(scope, loop);
    check_state_names(scope, &loop->declared);
    /* Under `reference: baseline` the law's x is longer than the plant's, as are states like it. */
    MRAC_EACH_ITEM (mrac_state_entry, item, loop->declared.states)
        item->state.like_x &= mrac_state_count(&item->state) == design->nominal.states;
    loop->system = mrac_lay_out_states(scope, &loop->declared);
    loop->scratch = MRAC_NEW(scope, double, loop->system.length);
    loop->system.context = loop;
    loop->system.rate = loop->digital ? mrac_loop_rate_between_ticks : mrac_loop_rate;
    loop->system.find_nonfinite = mrac_loop_find_nonfinite;
    loop->system.measure_sizes = measure_sizes;
    if (!loop->has_own_error)
        loop->x_ref = ideal_reference_offset(&loop->declared);
    loop->sizes = mrac_error_sizes_new(scope, draw, &loop->declared, &loop->system);
    loop->system.watched_count =
        design->environment.plant.cornered ? design->environment.plant.states : 0;
    offer_shortcuts(loop);
    return loop;
}
