/* One run of the closed loop, from its initial state to its outcome. */
#pragma once

#include "loop/metrics/built_in.h"
#include "loop/run/samples.h"

/* ---- Whether x has diverged, in escape.c ---- */

enum { MRAC_GROWTH_RECORDS = 5 };

typedef struct {
    size_t states;
    const double *scale; /* [states] the units of the size, or NULL for the plain norm */
    double limit;        /* of the size */
    /* The limit is only a guess from the start and the inputs, so a bounded loop may pass it. */
    bool is_guessed;
    double large; /* a size above which a run may be running away */
    double peak;
    double doubled_size, doubled_at; /* the peak when it last doubled, and the time */
    /* The time and the peak whenever the count of steps has doubled, the latest first. */
    struct {
        double t, peak;
    } records[MRAC_GROWTH_RECORDS];
    size_t next_record; /* a count of steps */
} mrac_escape;

/* `known_peak` is a size that x is known to reach without diverging, or 0. */
mrac_escape mrac_escape_new(const mrac_draw *draw, double known_peak);

bool mrac_has_escaped(const mrac_escape *self, const double *x);

/* Call after each step. Returns whether x is within the limit. */
bool mrac_follow_size(mrac_escape *self, const double *x, double t);

typedef enum { MRAC_IN_CHECK, MRAC_SEEMS_TO_RUN_AWAY, MRAC_RUNS_AWAY } mrac_runaway;

/* Call after that. x seems to run away if it is large and grows exponentially while the steps
 * shrink in proportion, so that the solver would never reach the limit. It does run away if that
 * has lasted for long, with no sign of levelling off. */
mrac_runaway mrac_judge_growth(mrac_escape *self, double t, size_t steps);

/* ---- The run ---- */

/* A loop with the means to solve it. */
typedef struct {
    mrac_runner *runner;
    mrac_loop *loop;
    mrac_subspace *subspace; /* the one that stands in for the loop's network, or NULL */
    mrac_integrator *integrator;
    mrac_metrics metrics;
    mrac_domain_fit fit;
    mrac_samples samples;
    mrac_assessment *assessment; /* NULL if the scenario has no criteria */
    double *updated;             /* [length] the state after a tick */
    mrac_scope *guard_scope;     /* holds the guards of one run */

    mrac_escape escape;
    double known_peak; /* the size that x is known to reach without diverging, or 0 */
    bool escaped;      /* x has passed the limit */
    /* After that, the run may be followed further without being recorded. It counts as bounded if x
     * does not double for this long. It is 0 while the run is recorded. */
    double patience;
    double end_time;
    double checkpoint; /* the time when progress was last judged */
    size_t checkpoint_steps, most_steps;
    bool interrupted;

    struct mrac_group *group; /* made when it first leads runs abreast */
    bool stays_alone;         /* the loop has a part that cannot run abreast */
} mrac_simulation;

mrac_simulation mrac_simulation_new(mrac_runner *runner, const mrac_loop_design *design,
                                    mrac_draw *draw);

/* Starts an attempt at the draw's seed. Returns false if the run has ended at once. */
bool mrac_run_start(mrac_simulation *run, size_t most_steps, bool first);

/* Fills in the runner's record. */
void mrac_run_finish(mrac_simulation *run, bool reached_end);

/* Continues a run beyond its limit, and beyond its duration if need be, until x either stops
 * growing or has surely diverged. */
bool mrac_run_turns_out_bounded(mrac_simulation *run);

/* ---- Between start and finish. Each returns false if the run cannot go on; none may longjmp. ----
 */

bool mrac_run_until(mrac_simulation *run, double end);

/* Restarts after steps that were taken abreast. */
bool mrac_run_resume(mrac_simulation *run);

/* Checks the step limit, divergence and cancellation between such steps, but never ends the run. */
bool mrac_run_may_go_on(mrac_simulation *run);
