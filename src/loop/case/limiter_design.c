/* Chooses the limiter's type, and designs its parts. */
#include "loop/case/blocks.h"
#include "loop/case/linear_loop.h"

/* The state limiter stays on only if its loop is stable with this much more gain: 6 dB. */
static const double gain_to_spare = 2;

/* Sets the certificate, the gauge and the largest command. */
static void find_ellipsoid(mrac_scope *scope, mrac_limiter_design *limiter, const double *extent,
                           const mrac_design *nominal) {
    limiter->certificate = mrac_certificate_design(scope, nominal, extent);
    limiter->gauge = limiter->certificate.S;
    if (!limiter->gauge.rows)
        mrac_refuse(scope, "domain",
                    "no invariant ellipsoid could be computed; give domain.scale the size of each "
                    "state, or set limiter.type to none");
    if (limiter->type == MRAC_RADIAL) {
        mrac_matrix to_ball =
            mrac_inverse(scope, mrac_diagonal(scope, extent, nominal->states), NULL);
        limiter->gauge = mrac_product(scope, to_ball, to_ball);
    }
    double *largest = limiter->largest_command = MRAC_NEW(scope, double, nominal->commands);
    mrac_step_peaks(scope, nominal, limiter->gauge, largest);
    for (size_t j = 0; j < nominal->commands; j++)
        largest[j] = largest[j] > 0 ? (1 - limiter->band) / largest[j] : NAN;
}

/* Tests the loop at the lowest Lambda, or at the highest times gain_to_spare. */
static bool recovery_is_stable(mrac_scope *scope, const mrac_loop_design *design, bool highest) {
    const mrac_design *nominal = &design->nominal;
    const mrac_limiter_design *limiter = &design->limiter;
    double *lambda = MRAC_NEW(scope, double, nominal->inputs);
    for (size_t i = 0; i < nominal->inputs; i++) {
        mrac_range range = limiter->recovery.effectiveness[i];
        lambda[i] = highest ? gain_to_spare * range.high : range.low;
    }
    mrac_matrix states_of_y = mrac_diagonal(scope, NULL, nominal->measurements);
    states_of_y.rows = nominal->states;
    mrac_matrix K = mrac_product(
        scope, mrac_steepest_gain(scope, &limiter->certificate, nominal, &limiter->recovery),
        states_of_y);
    mrac_feedback_loop loop = mrac_linear_loop(
        scope, design,
        mrac_product(scope, nominal->B, mrac_diagonal(scope, lambda, nominal->inputs)),
        (mrac_state_space){.D = mrac_scaled(scope, -1, K)}, &(mrac_integrators){0});
    return mrac_feedback_margins(scope, &loop, 0, NULL) == MRAC_STABLE;
}

/* Why the proved limiter cannot be the default, or MRAC_NO_REASON. Its recovery has a very high
 * gain. Behind slow hardware that oscillates, and throws the state out. */
static mrac_reason obstacle_to_proof(mrac_scope *scope, mrac_loop_design *design) {
    if (!design->reference.has_dynamics)
        return MRAC_NO_ERROR_DYNAMICS;
    if (!mrac_plant_is_matched(&design->environment.plant))
        return MRAC_PLANT_NOT_MATCHED;
    if (!design->measures_state)
        return MRAC_STATE_NOT_MEASURED;
    if (design->environment.actuator.rate_limited)
        return MRAC_RATE_LIMITED;
    design->limiter.recovery = mrac_design_recovery(scope, design);
    bool is_stable = mrac_hardware_is_instant(design);
    if (!is_stable)
        MRAC_WITH_SCRATCH(scratch, scope,
                          is_stable = recovery_is_stable(scratch, design, true) &&
                                      recovery_is_stable(scratch, design, false));
    return is_stable ? MRAC_NO_REASON : MRAC_HARDWARE_TOO_SLOW;
}

static void check_type(mrac_scope *scope, const mrac_loop_design *design) {
    mrac_limiter_type type = design->limiter.type;
    bool on_ellipsoid = type == MRAC_INVARIANT || type == MRAC_RADIAL;
    if (on_ellipsoid && !design->reference.has_dynamics)
        mrac_refuse(
            scope, mrac_node_find(scope->root, "limiter.type") ? "limiter.type" : "limiter",
            "is designed from reference.A, which this scenario does not have; give that, or "
            "set the type to shield or none");
    if ((on_ellipsoid || type == MRAC_SHIELD) && !design->measures_state)
        mrac_refuse(scope, "limiter",
                    "limits the state, but sensor.output does not measure all of it. For output "
                    "feedback, set limiter.type to reference or none");
    if (type == MRAC_SHIELD && design->controller.period == 0)
        mrac_refuse(scope, "limiter.type",
                    "is shield, which needs a digital controller; add controller: {period: ...}");
}

/* The reference limiter needs a linear reference model. With any other, there is no limiter. */
static void limit_reference_only(mrac_loop_design *design, mrac_reason reason) {
    mrac_limiter_design *limiter = &design->limiter;
    bool can = design->reference.kind == MRAC_LINEAR_MODEL && limiter->limits_reference;
    if (!can && design->reference.kind != MRAC_LINEAR_MODEL && !mrac_is_about_shield(reason))
        reason =
            design->reference.has_dynamics ? MRAC_REFERENCE_NOT_LINEAR : MRAC_NO_ERROR_DYNAMICS;
    limiter->type = can ? MRAC_REFERENCE_LIMITER : MRAC_NO_LIMITER;
    limiter->type_reason = reason;
    if (!can)
        limiter->gauge = (mrac_matrix){0};
}

void mrac_design_limiter(mrac_scope *scope, mrac_loop_design *design) {
    mrac_limiter_design *limiter = &design->limiter;
    /* Where the reference limiter could be had, turning it off asks for the state limiter. */
    limiter->may_change_type &=
        limiter->limits_reference || design->reference.kind != MRAC_LINEAR_MODEL;
    if (!limiter->may_change_type)
        check_type(scope, design);
    if (limiter->type != MRAC_NO_LIMITER && design->reference.has_dynamics)
        find_ellipsoid(scope, limiter, design->domain.extent, &design->nominal);
    if (limiter->may_change_type) {
        mrac_reason obstacle = obstacle_to_proof(scope, design);
        if (obstacle && design->measures_state && design->controller.period > 0)
            limiter->type = MRAC_SHIELD;
        else if (obstacle)
            limit_reference_only(design, obstacle);
    } else if (limiter->type == MRAC_REFERENCE_LIMITER) {
        limit_reference_only(design, limiter->type_reason);
    } else if (limiter->type == MRAC_INVARIANT || limiter->type == MRAC_RADIAL) {
        if (!mrac_plant_is_matched(&design->environment.plant))
            limiter->type_reason = MRAC_PLANT_NOT_MATCHED;
        limiter->recovery = mrac_design_recovery(scope, design);
    }
    if (limiter->type == MRAC_SHIELD) {
        mrac_reason found = mrac_design_shield(scope, design);
        if (found != MRAC_SHIELDED)
            limit_reference_only(design, found);
    }

    /* The type is now final, and decides the parts. */
    bool shields = limiter->type == MRAC_SHIELD;
    if (!shields)
        limiter->parameters = limiter->recovery.parameters;
    if (!shields && design->reference.kind != MRAC_LINEAR_MODEL)
        limiter->largest_command = NULL;
    limiter->limits_reference &= limiter->type != MRAC_NO_LIMITER && limiter->largest_command;
    limiter->limits_state =
        limiter->type != MRAC_REFERENCE_LIMITER && limiter->type != MRAC_NO_LIMITER;
    limiter->restarts = limiter->limits_state && limiter->anti_windup;
    limiter->hedges = (shields || limiter->type == MRAC_REFERENCE_LIMITER) &&
                      design->environment.actuator.rate_limited &&
                      mrac_has_error_dynamics(&design->reference);
}
