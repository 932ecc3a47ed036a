/* Judges whether the limiter's guarantee holds for one draw. */
#include "loop/draw/draw.h"

/* The verdict is the gravest reason that applies; of equally grave ones, the first. */
static void note(mrac_reason *verdict, bool applies, mrac_reason reason) {
    if (applies && reason)
        *verdict = mrac_worse_reason(*verdict, reason);
}

static bool covers_effectiveness(const mrac_draw *draw, const mrac_range *designed) {
    const mrac_design *nominal = &draw->design->nominal;
    for (size_t i = 0; i < nominal->inputs; i++)
        if (!mrac_range_covers(designed[i],
                               mrac_effectiveness_range(nominal->B, &draw->environment, i)))
            return false;
    return true;
}

static bool covers_parameters(mrac_draw *draw) {
    for (size_t k = 0; k < draw->symbols->count; k++)
        if (draw->symbols->parameters[k].dispersed &&
            !mrac_range_covers(draw->design->limiter.parameters[k],
                               mrac_range_at(mrac_parameter_value(&draw->scope, draw->symbols, k))))
            return false;
    return true;
}

/* The assumptions of the proof in docs/appendix.md. */
static mrac_reason judge_recovery(mrac_scope *scope, mrac_draw *draw) {
    const mrac_design *nominal = &draw->design->nominal;
    const mrac_certificate *certificate = &draw->design->limiter.certificate;
    const mrac_recovery *recovery = &draw->design->limiter.recovery;
    const mrac_plant *plant = &draw->environment.plant;
    mrac_reason verdict = MRAC_PROVED;
    for (size_t i = 0; i < plant->inputs; i++) {
        mrac_column_match column = mrac_match_column(nominal->B, plant->B, i);
        note(&verdict, !(column.factor > 0), MRAC_INPUT_REVERSED);
        note(&verdict, !column.parallel, MRAC_INPUT_TURNED);
    }
    double alpha = mrac_certified_decay(scope, certificate, nominal, plant->A);
    note(&verdict, !(alpha > mrac_needed_decay(recovery, plant->inputs)), MRAC_CERTIFICATE_FAILS);
    note(&verdict, mrac_quadratic(certificate->S, plant->x0) > 1, MRAC_STARTS_OUTSIDE);

    /* A position limit does no harm if it leaves room for the recovery. */
    mrac_environment unlimited = draw->environment;
    unlimited.actuator.limited = false;
    note(&verdict, true, *mrac_broken_assumptions(scope, &unlimited));
    for (size_t i = 0; i < plant->inputs; i++) {
        double room = fmin(-draw->servos[i].low, draw->servos[i].high);
        note(&verdict, !(room >= recovery->control[i]), MRAC_POSITION_LIMITED);
    }

    note(&verdict, !covers_effectiveness(draw, recovery->effectiveness),
         MRAC_EFFECTIVENESS_OUTSIDE);
    note(&verdict, plant->effectiveness.uses && !recovery->effectiveness_proved,
         MRAC_EFFECTIVENESS_UNPROVED);
    note(&verdict, !covers_parameters(draw), MRAC_PARAMETER_OUTSIDE);
    mrac_range *ranges = MRAC_NEW(scope, mrac_range, plant->inputs);
    bool proved = mrac_disturbance_ranges(scope, draw->symbols, &draw->environment, ranges);
    for (size_t i = 0; i < plant->inputs; i++)
        note(&verdict, !mrac_range_covers(recovery->disturbance[i], ranges[i]),
             MRAC_DISTURBANCE_OUTSIDE);
    note(&verdict, !proved, MRAC_PROOF_UNFINISHED);
    note(&verdict, true, recovery->bound_status);
    return verdict;
}

/* The shield's search has tried every draw in the parameters' ranges with its own disturbances. */
static mrac_reason judge_shield(mrac_scope *scope, mrac_draw *draw) {
    const mrac_environment *drawn = &draw->environment;
    if (!covers_effectiveness(draw, draw->design->limiter.shield.effectiveness))
        return MRAC_EFFECTIVENESS_OUTSIDE;
    if (drawn->perturbation.delay > 0 || drawn->perturbation.gain != 1)
        return MRAC_INPUT_PERTURBED;
    if (!mrac_shield_holds(scope, draw->design, drawn->plant.x0, NULL, 1))
        return MRAC_STARTS_UNSHIELDED;
    return covers_parameters(draw) ? MRAC_SHIELDED : MRAC_PARAMETER_OUTSIDE;
}

/* Tells a loop that has no state limiter whether it could have the shield. */
static const char *with_advice(mrac_scope *scope, const mrac_loop_design *design,
                               mrac_reason reason, const char *text) {
    static const char remembers[] =
        "there is no shield for a plant whose equations have a delay or a difference equation. It "
        "does cover actuator.delay and sensor.delay";
    bool has_memory = design->environment.plant.remembers;
    if (reason == MRAC_BEYOND_SHIELD && has_memory)
        return remembers;
    if (!design->limiter.may_change_type || design->limiter.limits_state ||
        !design->measures_state || design->controller.period > 0)
        return text;
    return mrac_format(scope, "%s; %s", text,
                       has_memory ? remembers : "a controller.period would give it the shield");
}

mrac_draw_guarantee mrac_judge_draw(mrac_draw *draw) {
    mrac_scope *scope = &draw->scope;
    const mrac_loop_design *design = draw->design;
    const mrac_limiter_design *limiter = &design->limiter;
    bool shields = limiter->type == MRAC_SHIELD, recovers = limiter->limits_state && !shields;
    mrac_reason reason = limiter->type_reason;
    if (!reason)
        reason = shields ? judge_shield(scope, draw) : judge_recovery(scope, draw);
    mrac_reason_figures figures = {recovers ? design->nominal.inputs : 0, design->nominal.states,
                                   limiter->recovery.control, limiter->recovery.counterexample};
    const char *text = mrac_explain_reason(scope, reason, &figures);
    return (mrac_draw_guarantee){reason, with_advice(scope, design, reason, text), reason};
}
