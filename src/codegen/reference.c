/* The integrators, the reference model, and the fixed part of the control law. */
#include "codegen/parts.h"

bool mrac_c_is_integrated(const mrac_c_controller *c, size_t measurement) {
    const mrac_integrators *own = &c->design->integrators;
    for (size_t k = 0; k < own->count; k++)
        if (own->measured_at[own->states[k]] == measurement)
            return true;
    return false;
}

void mrac_c_write_integrators(mrac_c_controller *c) {
    mrac_c_unit *unit = c->unit;
    const mrac_integrators *given = &c->design->integrators;
    const mrac_design *size = &c->design->nominal;
    mrac_c_struct *to = mrac_c_constants(unit, "mrac_integrators", "integrators",
                                         "Which states the controller integrates itself, and where "
                                         "each state stands in y.");
    MRAC_C_SIZE(to, given, count);
    MRAC_C_SIZES(to, given, states, given->count);
    MRAC_C_SIZES(to, given, measured_at, size->states);
    MRAC_C_REALS(to, given, x0, size->states);
    mrac_c_variable(unit->z, "integrals", given->count, "the controller's integrators");
    mrac_c_variable(unit->wires, "measurement", size->measurements, "y, as it was given");
    mrac_c_variable(unit->wires, "known", size->states, "x, where it is measured or integrated");
    mrac_c_line(&unit->start, "mrac_integrators_start(&INTEGRATORS, z->integrals);");
    mrac_c_line(&unit->output, "mrac_integrators_output(&DESIGN, &INTEGRATORS, wires->measurement, "
                               "z->integrals, wires->known, wires);");
    mrac_c_line(
        &unit->rate,
        "mrac_integrators_rate(&DESIGN, &INTEGRATORS, wires->known, wires, dz->integrals);");
}

static void start_reference(mrac_c_controller *c, mrac_c_struct *constants) {
    const mrac_reference *given = &c->design->reference;
    mrac_c_text *start = &c->unit->start;
    if (given->x0) {
        mrac_c_line(start, "memcpy(z->xr, %s, sizeof z->xr);",
                    MRAC_C_REALS(constants, given, x0, c->design->nominal.states));
        return;
    }
    mrac_c_start_from_outputs(c->unit);
    if (c->design->measures_state)
        mrac_c_line(start, "memcpy(z->xr, wires->x, sizeof z->xr);");
    else
        mrac_c_line(start, "mrac_state_from_outputs(%s, wires->y, z->xr);",
                    MRAC_C_MATRIX(constants, given, C_pinv));
}

void mrac_c_write_reference(mrac_c_controller *c) {
    mrac_c_unit *unit = c->unit;
    const mrac_reference *given = &c->design->reference;
    mrac_c_struct *constants = mrac_c_constants(unit, NULL, "reference", "The reference model.");
    mrac_c_variable(unit->z, "xr", c->design->nominal.states, "the reference model");
    start_reference(c, constants);
    mrac_c_line(&unit->output, "mrac_reference_output(&DESIGN, z->xr, wires);");
    mrac_c_line(&unit->rate, "mrac_reference_rate(&DESIGN, wires, dz->xr);");
    if (given->L.rows)
        mrac_c_line(&unit->rate, "mrac_reference_feedback(%s, wires, dz->xr);",
                    MRAC_C_MATRIX(constants, given, L));
}

void mrac_c_write_baseline(mrac_c_controller *c) {
    const mrac_setup *law = &c->design->law_traits;
    mrac_c_text *output = &c->unit->output;
    if (!law->defines_u || law->uses_prediction)
        mrac_c_line(output, "mrac_linear_control(&DESIGN, wires);");
    if (!law->defines_u)
        mrac_c_line(output, "mrac_cancel_estimate(&DESIGN, wires);");
    if (c->design->limiter.limits_reference)
        mrac_c_line(output, "mrac_follow_limited_reference(&DESIGN, wires);");
}
