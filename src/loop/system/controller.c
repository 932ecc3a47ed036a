/* Evaluates the controller. */
#include "loop/system/controller.h"

#include "controller/law/standard_law.h"

/* With states above this, a rate that is not finite is an overflow, and no equation's fault. */
static const double overflowing = 1e100;

void mrac_controller_measure(mrac_controller *self, const double *z) {
    mrac_diagram_run_stage(self->diagram.self, MRAC_FIRST_STAGE, z);
    if (self->padded_phi_f)
        mrac_regressor_unpack(&self->design->regressor, z + *self->filtered, 1, self->padded_phi_f);
    else if (self->filtered)
        self->wires.phi_f = z + *self->filtered;
}

void mrac_controller_features(mrac_controller *self, const double *z) {
    mrac_stage_costly_terms(&self->features, z);
    if (self->phi && self->phi != self->wires.phi)
        mrac_regressor_pack(&self->design->regressor, self->wires.phi, self->phi, 1);
}

/* The solver approaches a limiter's band from inside in short steps. */
static void note_corners(mrac_controller *self) {
    self->wires.limiter_level = 0;
    for (mrac_corner *band = self->bands; band < self->bands + self->band_count; band++) {
        band->level = *band->value > 0.5 && *band->value < 1 ? 1 : NAN;
        self->wires.limiter_level = mrac_larger(*band->value, self->wires.limiter_level);
    }
    if (self->dead_zone.value)
        self->dead_zone.level =
            self->wires.learning
                ? ((const mrac_standard_settings *)self->design->law.settings)->dead_zone
                : NAN;
}

static void write_wires(mrac_controller *self) {
    note_corners(self);
    if (self->mu)
        self->wires.mu = *self->mu;
    if (self->u0)
        memmove(self->wires.u0, self->u0, self->design->nominal.inputs * sizeof(double));
}

void mrac_controller_control(mrac_controller *self, const double *z) {
    mrac_diagram_run_stage(self->diagram.self, MRAC_SECOND_STAGE, z);
    write_wires(self);
    if (self->wires.u_expected) {
        mrac_stage_output(&self->delay, z);
        mrac_diagram_run_stage(self->diagram.self, MRAC_THIRD_STAGE, z);
    }
}

static void diagram_rates(mrac_controller *self, const double *z, double *dz) {
    if (!self->law_is_plugin)
        self->wires.projecting = false;
    mrac_diagram_rates(self->diagram.self, z, dz);
    mrac_stage_rate(&self->delay, z, dz);
}

void mrac_controller_small_rate(mrac_controller *self, const double *z, double *dz) {
    if (self->delay.count || self->filtered) {
        mrac_controller_measure(self, z);
        mrac_controller_control(self, z);
        diagram_rates(self, z, dz);
        return;
    }
    self->wires.projecting = false;
    mrac_diagram_run_all(self->diagram.self, z, dz);
    write_wires(self);
}

void mrac_controller_output(mrac_controller *self, const double *z) {
    mrac_controller_measure(self, z);
    mrac_controller_features(self, z);
    mrac_stage_output(&self->law, z);
    mrac_controller_control(self, z);
}

void mrac_controller_rate(mrac_controller *self, const double *z, double *dz) {
    diagram_rates(self, z, dz);
    mrac_stage_rate(&self->law, z, dz);
}

/* Evaluates the controller at the diagram's first values, and starts the law's opaque block. */
static void start_law(mrac_controller *self, double *z) {
    mrac_controller_measure(self, z);
    mrac_controller_features(self, z);
    mrac_stage_start(&self->law, self->seed, z);
}

void mrac_controller_start(mrac_controller *self, uint64_t seed, double *z) {
    self->seed = seed;
    self->restarts = 0;
    self->diagram.type->start(self->diagram.self, seed, &self->wires, z);
    start_law(self, z);
    mrac_stage_start(&self->delay, seed, z);
    mrac_controller_control(self, z);
}

void mrac_controller_restart(mrac_controller *self, const mrac_declarations *declared, double *z) {
    self->restarts++;
    MRAC_EACH_ITEM (const mrac_state_entry, item, declared->states)
        if (item->owner == self->law.parts)
            memset(z + *item->offset, 0, mrac_state_count(&item->state) * sizeof *z);
    mrac_diagram_restart(self->diagram.self, z);
    start_law(self, z);
    mrac_controller_control(self, z);
}

void mrac_controller_clip(mrac_controller *self, double *z) {
    const mrac_component *law = self->law.parts;
    self->diagram.type->clip(self->diagram.self, z);
    if (self->law.count && law->type->clip)
        law->type->clip(law->self, z);
}

/* ---- The cause of a value that is not finite ---- */

static bool signal_is_finite(const mrac_controller *self, const char *name) {
    const mrac_diagram *diagram = self->design->wiring.programs->diagram;
    const double *values = mrac_diagram_array(self->diagram.self, name);
    return !values ||
           mrac_all_finite(values, mrac_eq_size(mrac_diagram_signal_named(diagram, name)->input));
}

static bool rate_is_finite(const mrac_controller *self, size_t state) {
    const mrac_diagram_state *own = &self->design->wiring.programs->diagram->states[state];
    bool finite =
        !own->is.rate.value ||
        mrac_all_finite(mrac_diagram_rate(self->diagram.self, state), mrac_eq_size(own->is.input));
    for (size_t k = 0; own->held_outside && k < MRAC_TERMS; k++)
        finite &= signal_is_finite(self, mrac_coefficient_signals[k]);
    return finite;
}

const char *mrac_controller_find_nonfinite(const mrac_controller *self, const double *z,
                                           size_t length) {
    const mrac_loop_design *design = self->design;
    size_t states = design->wiring.diagram->state_count;
    const char *path = mrac_stage_find_nonfinite(&self->features, z);
    if (path || (path = mrac_stage_find_nonfinite(&self->law, z)) ||
        !(mrac_length(z, length) < overflowing))
        return path;
    if (design->reference.equations && !signal_is_finite(self, "xr"))
        return "xr in reference.equations";
    if (design->reference.error && !signal_is_finite(self, "e"))
        return "reference.error";
    if (!signal_is_finite(self, "u_baseline"))
        return "u in baseline.equations";
    if (!signal_is_finite(self, design->law_traits.defines_u ? "u_law" : "f_hat"))
        return self->law_parts[states];
    if (!design->limiter.constant_bound && signal_is_finite(self, "u0") &&
        !signal_is_finite(self, "u"))
        return "limiter.bound";
    for (size_t i = 0; i < states; i++)
        if (self->law_parts[i] && !rate_is_finite(self, i))
            return self->law_parts[i];
    return NULL;
}
