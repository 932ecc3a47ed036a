#include "loop/controller.h"

#include "components/feature_map.h"
#include "components/prediction.h"

static double *new_wire(const mrac_setup *setup, size_t count) {
    return MRAC_NEW(setup->scope, double, count);
}

/* In this file, a wire whose component is absent is the wire that would have entered it. */

static void add_reference(mrac_controller *self, const mrac_loop_design *design, mrac_setup setup) {
    mrac_wires *wires = &self->wires;
    size_t n = design->nominal.states, count = design->integrators.count;
    if (count) {
        self->integrators = (mrac_integrator_wiring){
            &design->integrators, wires->y, new_wire(&setup, count), new_wire(&setup, count)};
        wires->y = new_wire(&setup, design->nominal.measurements);
        mrac_stage_add(&self->reference,
                       (mrac_part){&mrac_controller_integrators, &self->integrators}, setup);
    }
    wires->x = design->measures_state ? wires->y : NULL;
    wires->e = design->measures_state ? new_wire(&setup, n) : NULL;
    wires->xr = new_wire(&setup, n);
    wires->r = wires->command;
    mrac_stage_add(&self->reference, (mrac_part){&mrac_reference_model, (void *)&design->reference},
                   setup);
}

static void add_reference_limiter(mrac_controller *self, const mrac_limiter_design *limiter,
                                  mrac_setup setup) {
    self->wires.r = new_wire(&setup, setup.design->commands);
    self->wires.v = new_wire(&setup, setup.design->inputs);
    mrac_stage_add(&self->reference,
                   (mrac_part){&mrac_reference_limiter, (void *)&limiter->reference_limiter},
                   setup);
}

static void add_law(mrac_controller *self, const mrac_loop_design *design, mrac_setup setup) {
    mrac_wires *wires = &self->wires;
    size_t inputs = design->nominal.inputs;
    if (wires->x && !design->law_traits.ignores_phi)
        wires->phi = new_wire(&setup, design->nominal.features);
    wires->f_hat = new_wire(&setup, inputs);
    wires->u_linear = new_wire(&setup, inputs);
    wires->u0 = new_wire(&setup, inputs);
    self->feature_blocks = mrac_features_new(setup.scope, &design->regressor);
    setup.features = &self->feature_blocks;
    mrac_stage_add(&self->features, (mrac_part){&mrac_feature_map, &self->feature_blocks}, setup);
    if (design->law_traits.uses_prediction) {
        wires->y_f = new_wire(&setup, inputs);
        mrac_stage_add(&self->law, (mrac_part){&mrac_prediction_filter}, setup);
    }
    self->own = mrac_stage_add(&self->law, design->law, setup);
    mrac_stage_add(&self->law, design->baseline, setup);
}

static void add_limits(mrac_controller *self, const mrac_loop_design *design, mrac_setup setup) {
    mrac_wires *wires = &self->wires;
    const mrac_actuator *actuator = &design->environment.actuator;
    wires->u = wires->u0;
    wires->r_fed = wires->r;
    if (design->limiter.limits_state) {
        wires->u = new_wire(&setup, design->nominal.inputs);
        wires->r_fed = new_wire(&setup, design->nominal.commands);
        mrac_stage_add(&self->law,
                       (mrac_part){&mrac_state_limiter, (void *)&design->limiter.state_limiter},
                       setup);
    }
    wires->u_applied = wires->u;
    if (actuator->limited) {
        wires->u_applied = new_wire(&setup, design->nominal.inputs);
        mrac_stage_add(&self->law, (mrac_part){&mrac_position_limit, (void *)actuator}, setup);
    }
}

static void add_hedge(mrac_controller *self, const mrac_loop_design *design, mrac_setup setup) {
    self->wires.u_expected = new_wire(&setup, design->nominal.inputs);
    mrac_hedge_parts parts = mrac_hedge_wire(&setup, &design->limiter.hedge, &design->clock);
    mrac_stage_add(&self->law, parts.delay, setup);
    mrac_stage_add(&self->law, parts.actuator, setup);
}

void mrac_controller_create(mrac_controller *self, const mrac_loop_design *design,
                            double *measurement, double *command, mrac_setup setup) {
    self->wires.y = measurement;
    self->wires.command = command;
    setup.wires = &self->wires;
    add_reference(self, design, setup);
    if (design->limiter.limits_reference)
        add_reference_limiter(self, &design->limiter, setup);
    add_law(self, design, setup);
    add_limits(self, design, setup);
    if (design->limiter.hedges)
        add_hedge(self, design, setup);
}

void mrac_controller_start(mrac_controller *self, uint64_t seed, double *z) {
    mrac_stage_start(&self->reference, seed, z);
    mrac_stage_start(&self->features, seed, z);
    mrac_stage_start(&self->law, seed, z);
}

void mrac_controller_output(mrac_controller *self, const double *z) {
    mrac_stage_output(&self->reference, z);
    mrac_stage_costly_terms(&self->features, z);
    mrac_stage_output(&self->law, z);
}

/* A component's ticks are declared together, and it is updated once if any of them is due. */
bool mrac_controller_update(mrac_controller *self, const mrac_declarations *declared, double *z) {
    const mrac_wires *wires = &self->wires;
    const mrac_component *updated = NULL;
    bool jumped = false;
    MRAC_EACH_ITEM (const mrac_ticks_entry, ticks, declared->ticks)
        if (ticks->owner != updated && (!ticks->while_learning || wires->learning) &&
            mrac_is_tick(wires->t, ticks->period)) {
            updated = ticks->owner;
            jumped |= updated->type->update(updated->self, z, wires);
        }
    return jumped;
}

const char *mrac_controller_find_nonfinite(const mrac_controller *self, const double *z) {
    const char *path = mrac_stage_find_nonfinite(&self->features, z);
    return path ? path : mrac_stage_find_nonfinite(&self->law, z);
}
