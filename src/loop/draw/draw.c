#include "loop/draw/draw.h"

#include <inttypes.h>

mrac_draw *mrac_draw_new(mrac_scope *scope, const mrac_loop_design *design) {
    mrac_draw *draw = MRAC_NEW(scope, mrac_draw, 1);
    *draw = (mrac_draw){.scope = {.root = scope->root, .parent = scope},
                        .design = design,
                        .environment = design->environment,
                        .input_delays = MRAC_NEW(scope, double, design->nominal.inputs),
                        .sensor_delays = MRAC_NEW(scope, double, design->nominal.measurements),
                        .experiment = MRAC_NEW(scope, mrac_experiment, 1),
                        .unlimited_servos = MRAC_NEW(scope, mrac_servo, design->nominal.inputs)};
    return mrac_own(scope, draw, mrac_scope_clear);
}

static void prepare(mrac_scope *scope, mrac_draw *draw) {
    const mrac_loop_design *design = draw->design;
    const mrac_environment *environment = &draw->environment;
    const mrac_plant *plant = &environment->plant;
    draw->symbols = mrac_symbols_new(scope, &draw->seed);
    draw->environment = mrac_design_environment(scope, design, draw->symbols);
    draw->servos = environment->actuator.servos;
    mrac_signals_draw(&environment->command, draw->seed);
    mrac_signals_draw(&environment->disturbance, draw->seed);
    draw->ideal = mrac_ideal_gains(scope, plant->A, plant->B, plant->Bc, &design->nominal);
    draw->judgement = mrac_judge_draw(draw);
    draw->guess = mrac_guess_size(scope, design, environment);
}

static _Noreturn void refuse_seed(mrac_scope *scope, uint64_t seed) {
    if (scope->error->code == MRAC_INTERRUPTED)
        mrac_rethrow(scope);
    mrac_fail(scope, scope->error->code, "%s (with the parameters of seed %" PRIu64 ")",
              scope->error->message, seed);
}

/* Applies the experiment and the perturbation, which the caller may change between runs. */
static void apply_changes(mrac_draw *draw) {
    mrac_environment *environment = &draw->environment;
    environment->kick = &draw->experiment->kick;
    environment->sensor.rounding = draw->experiment->rounding;
    environment->actuator.servos =
        draw->experiment->unlimited ? draw->unlimited_servos : draw->servos;
    if (!draw->is_imposed)
        draw->perturbation = environment->perturbation;
    for (size_t i = 0; i < environment->actuator.inputs; i++) {
        mrac_servo servo = draw->servos[i];
        draw->input_delays[i] = servo.delay + draw->perturbation.delay;
        servo.high = servo.rate = INFINITY;
        servo.low = -INFINITY;
        draw->unlimited_servos[i] = servo;
    }
    memcpy(draw->sensor_delays, environment->sensor.delay,
           environment->sensor.count * sizeof(double));
}

/* An environment with nothing random in it serves every seed. It is that of seed 0, whichever comes
 * first, since the guess at the size of x sees the plant's random first values. */
void mrac_draw_seed(mrac_draw *draw, uint64_t seed) {
    const mrac_environment *nominal = &draw->design->environment;
    mrac_scope *owner = draw->scope.parent;
    bool random = draw->design->dispersed || nominal->command.random || nominal->disturbance.random;
    if (!draw->ready || (random && seed != draw->seed)) {
        mrac_scope_clear(&draw->scope);
        draw->seed = random ? seed : 0;
        draw->ready = MRAC_TRY(&draw->scope, owner->error, prepare(&draw->scope, draw)) == MRAC_OK;
        if (!draw->ready)
            refuse_seed(owner, seed);
    }
    draw->seed = seed;
    apply_changes(draw);
}

void mrac_check_seed(mrac_scope *scope, const mrac_loop_design *design, uint64_t seed) {
    if (design->dispersed &&
        MRAC_TRY(scope, scope->error,
                 mrac_design_environment(scope, design, mrac_symbols_new(scope, &seed))) != MRAC_OK)
        refuse_seed(scope, seed);
}
