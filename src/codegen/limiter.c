/* The two limiters, and what the controller knows of the actuator: its position limit, and the
 * delay and the lag behind the hedge. */
#include "codegen/parts.h"

void mrac_c_write_reference_limiter(mrac_c_controller *c) {
    mrac_c_unit *unit = c->unit;
    const mrac_reference_limiter_settings *given = &c->design->limiter.reference_limiter;
    mrac_c_struct *to = mrac_c_constants(
        unit, "mrac_reference_limiter_settings", "reference_limiter",
        "The reference limiter takes over as sqrt(xr' gauge xr) goes from inner to inner + width.");
    MRAC_C_MATRIX(to, given, gauge);
    MRAC_C_REAL(to, given, inner);
    MRAC_C_REAL(to, given, width);
    MRAC_C_MATRIX(to, given, damping);
    mrac_c_variable(unit->wires, "mu_r", 0, "the share of the command that is held back");
    mrac_c_variable(unit->scratch, "next_xr", 2 * c->design->nominal.states, NULL);
    mrac_c_line(&unit->output, "wires->mu_r = mrac_limit_reference(&DESIGN, &REFERENCE_LIMITER, "
                               "scratch->next_xr, wires);");
}

/* Returns the statements that mix in the recovery. */
static const char *write_recovery(mrac_c_controller *c, mrac_c_struct *constants) {
    const mrac_state_limiter_settings *given = &c->design->limiter.state_limiter;
    size_t inputs = c->design->nominal.inputs;
    if (!given->bound.count) {
        MRAC_C_REALS(constants, given, rho, inputs);
        return "if (wires->mu > 0)\n"
               "    mrac_recover(&DESIGN, &STATE_LIMITER, STATE_LIMITER.rho, wires);";
    }
    mrac_c_write_expressions(c, "uncertainty_bound", given->bound, "limiter.bound");
    mrac_c_variable(c->unit->scratch, "rho", inputs, "the bound on the uncertainty");
    return "if (wires->mu > 0) {\n"
           "    uncertainty_bound(state, wires->x, scratch->rho);\n"
           "    mrac_recover(&DESIGN, &STATE_LIMITER, scratch->rho, wires);\n"
           "}";
}

void mrac_c_write_state_limiter(mrac_c_controller *c) {
    const mrac_state_limiter_settings *given = &c->design->limiter.state_limiter;
    mrac_c_struct *to = mrac_c_constants(
        c->unit, "mrac_state_limiter_settings", "state_limiter",
        "The state limiter takes over as sqrt(x' gauge x) goes from inner to inner + width.");
    MRAC_C_MATRIX(to, given, gauge);
    MRAC_C_REAL(to, given, inner);
    MRAC_C_REAL(to, given, width);
    MRAC_C_MATRIX(to, given, S);
    MRAC_C_MATRIX(to, given, BtS);
    MRAC_C_REAL(to, given, delta);
    MRAC_C_REALS(to, given, kappa, c->design->nominal.inputs);
    MRAC_C_FLAG(to, given, follows_reference);
    mrac_c_line(&c->unit->output,
                "(void)mrac_find_recovery_share(&DESIGN, &STATE_LIMITER, wires);\n%s",
                write_recovery(c, to));
}

static mrac_c_struct *actuator_constants(mrac_c_controller *c) {
    const mrac_limiter_design *limiter = &c->design->limiter;
    const mrac_actuator *given =
        limiter->hedges ? &limiter->hedge.actuator : &c->design->environment.actuator;
    if (c->actuator)
        return c->actuator;
    mrac_scope *scope = c->scope;
    mrac_c_text servos = mrac_c_text_new(scope);
    for (const mrac_servo *each = given->servos; each < given->servos + given->inputs; each++)
        mrac_c_add(&servos, "%s{.low = %s, .high = %s, .bandwidth = %s, .rate = %s}",
                   servos.length ? ",\n        " : "", mrac_c_number(scope, each->low),
                   mrac_c_number(scope, each->high), mrac_c_number(scope, each->bandwidth),
                   mrac_c_number(scope, each->rate));
    c->actuator = mrac_c_constants(
        c->unit, "mrac_actuator", "actuator",
        limiter->hedges
            ? "The nominal actuators. Each bandwidth is the one with which an Euler step is exact."
            : "The nominal actuators.");
    MRAC_C_SIZE(c->actuator, given, inputs);
    mrac_c_add_member(c->actuator,
                      (mrac_c_member){"mrac_servo", "servos", given->inputs,
                                      .value = mrac_format(scope, "{%s}", servos.chars)});
    return c->actuator;
}

void mrac_c_write_position_limit(mrac_c_controller *c) {
    actuator_constants(c);
    mrac_c_line(&c->unit->output, "mrac_limit_positions(&ACTUATOR, wires);");
}

void mrac_c_write_hedge_delay(mrac_c_controller *c) {
    mrac_c_unit *unit = c->unit;
    size_t inputs = c->design->nominal.inputs, *ticks = MRAC_NEW(c->scope, size_t, inputs);
    size_t memory = 0;
    for (size_t i = 0; i < inputs; i++) {
        ticks[i] = (size_t)mrac_c_ticks(c, c->design->limiter.hedge.delays[i]);
        memory = ticks[i] >= memory ? ticks[i] + 1 : memory;
    }
    mrac_c_sizes(actuator_constants(c), "delay_ticks", ticks, inputs);
    mrac_c_size(actuator_constants(c), "memory", memory);
    mrac_c_variable(unit->wires, "u_delayed", inputs, "u as it reaches the actuator");
    mrac_c_variable(mrac_c_variables(unit, NULL, "past", "What the hedge remembers."), "u",
                    memory * inputs, "the latest commands, in a ring");
    mrac_c_line(&unit->output, "mrac_delay_u(&ACTUATOR, state->tick, past->u, wires);");
    mrac_c_line(&unit->remember, "mrac_remember_u(&ACTUATOR, state->tick, wires, past->u);");
}

void mrac_c_write_hedge_actuator(mrac_c_controller *c) {
    mrac_c_unit *unit = c->unit;
    actuator_constants(c);
    if (!c->design->limiter.hedge.delays)
        mrac_c_rename(unit, "wires->u_delayed", "wires->u");
    const char *positions = mrac_c_variable(unit->z, "actuator", c->design->nominal.inputs,
                                            "the nominal actuators' positions");
    mrac_c_line(&unit->output, "mrac_hedge_output(&ACTUATOR, %s, wires);", positions);
    mrac_c_line(&unit->rate, "mrac_hedge_rate(&ACTUATOR, %s, wires, d%s);", positions, positions);
}
