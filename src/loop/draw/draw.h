/* What a seed draws, and what follows from that before its run starts. */
#pragma once

#include "design/matching.h"
#include "loop/case/design.h"

typedef struct {
    mrac_reason reason;
    const char *text; /* the reason, with any figures that belong to it */
    double stored;    /* the reason as it is stored */
} mrac_draw_guarantee;

/* What the size of x is expected to be, in units of domain.scale. */
typedef struct {
    double initial;   /* the size of x0 */
    double low, high; /* two guesses at the peak of x */
    /* [states] in their own units: the size of the trim's true values, whose rounding errors reach
     * each state. Zeros without a trim. */
    const double *trim;
} mrac_size_guess;

/* What the stability test changes in its repeated runs of a loop that has a perturbation. */
typedef struct {
    mrac_kick kick;
    mrac_rounding_log rounding;
    bool unlimited;            /* the actuators have no position or rate limit */
    double most_limited_steps; /* of a run in which the limiter or projection has acted, or 0 */
} mrac_experiment;

/* A thread's components point into this, so each new seed overwrites it in place. */
typedef struct {
    mrac_scope scope;
    const mrac_loop_design *design;
    uint64_t seed;
    bool ready;
    mrac_symbols *symbols;
    mrac_environment environment;
    mrac_gains ideal;
    mrac_draw_guarantee judgement;
    mrac_size_guess guess;
    mrac_perturbation perturbation; /* the scenario's, or the caller's if it `is_imposed` */
    bool is_imposed;
    double *input_delays, *sensor_delays; /* [inputs] with the perturbation's, and [measurements] */
    mrac_experiment *experiment;
    mrac_servo *servos, *unlimited_servos; /* [inputs] as drawn, and the same without limits */
} mrac_draw;

/* It holds the nominal environment until the first seed is drawn. */
mrac_draw *mrac_draw_new(mrac_scope *scope, const mrac_loop_design *design);

/* Failures pass to the scope that owns the draw. */
void mrac_draw_seed(mrac_draw *draw, uint64_t seed);

/* Refuses a seed whose parameters give no valid environment. */
void mrac_check_seed(mrac_scope *scope, const mrac_loop_design *design, uint64_t seed);

/* In guarantee.c. Judges whether the limiter's guarantee holds for the draw's environment. */
mrac_draw_guarantee mrac_judge_draw(mrac_draw *draw);

/* ---- In survey.c ---- */

mrac_size_guess mrac_guess_size(mrac_scope *scope, const mrac_loop_design *design,
                                const mrac_environment *environment);

/* The largest value of xr' S xr for the ideal reference model, by a fixed-step simulation. */
double mrac_reference_peak(mrac_scope *scope, const mrac_loop_design *design,
                           const mrac_environment *environment, mrac_matrix S);
