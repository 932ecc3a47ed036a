#include "loop/controller.h"

#include "components/feature_map.h"
#include "components/prediction.h"

/* A wire whose component is absent carries the signal that would have entered it. */
static double *wire(mrac_scope *scope, mrac_part source, size_t count, double *bypass) {
    return source.type ? MRAC_NEW(scope, double, count) : bypass;
}

static void lay_wires(mrac_scope *scope, mrac_wires *wires, const mrac_design *design,
                      const mrac_part *parts) {
    size_t inputs = design->inputs;
    wires->x = wires->y;
    wires->xr = MRAC_NEW(scope, double, design->states);
    wires->e = MRAC_NEW(scope, double, design->states);
    wires->r = wires->command;
    wires->phi = MRAC_NEW(scope, double, design->features);
    wires->y_f = wire(scope, parts[MRAC_PREDICTION], inputs, NULL);
    wires->f_hat = MRAC_NEW(scope, double, inputs);
    wires->u_linear = MRAC_NEW(scope, double, inputs);
    wires->u0 = MRAC_NEW(scope, double, inputs);
    wires->u = wire(scope, parts[MRAC_LIMITER], inputs, wires->u0);
    wires->r_fed = wire(scope, parts[MRAC_LIMITER], design->commands, wires->r);
    wires->u_applied = wire(scope, parts[MRAC_POSITION_LIMIT], inputs, wires->u);
}

void mrac_controller_create(mrac_controller *self, const mrac_loop_design *design,
                            mrac_limiter *limiter, mrac_setup setup) {
    const mrac_actuator *actuator = &design->environment.actuator;
    const mrac_part parts[MRAC_CONTROLLER_PARTS] = {
        [MRAC_REFERENCE] = {&mrac_reference_model, (void *)&design->reference},
        [MRAC_FEATURES] = {&mrac_feature_map, &self->features},
        [MRAC_PREDICTION] = {design->law_traits.uses_prediction ? &mrac_prediction_filter : NULL},
        [MRAC_LAW] = design->law,
        [MRAC_BASELINE] = design->baseline,
        [MRAC_LIMITER] = {design->limiter.type != MRAC_NO_LIMITER ? &mrac_state_limiter : NULL,
                          limiter},
        [MRAC_POSITION_LIMIT] = {actuator->limit ? &mrac_position_limit : NULL, (void *)actuator},
    };
    self->features = mrac_features_new(setup.scope, &design->regressor);
    lay_wires(setup.scope, &self->wires, &design->nominal, parts);
    setup.wires = &self->wires;
    for (size_t k = 0; k < MRAC_CONTROLLER_PARTS; k++)
        mrac_component_create(&self->parts[k], parts[k], setup);
}

void mrac_controller_start(mrac_controller *self, uint64_t seed, double *z) {
    for (size_t k = 0; k < MRAC_CONTROLLER_PARTS; k++)
        mrac_start_component(&self->parts[k], seed, &self->wires, z);
}
