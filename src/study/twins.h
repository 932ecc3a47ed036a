/* Tests whether a run is stable about its own trajectory. Its twin has the same draw and the same
 * noise, and gets a small kick at each input. The difference between them must die away. */
#pragma once

#include "loop/runner.h"

/* An error is large if its rms is this share of the states' peaks. */
#define MRAC_SWING_SIZE 0.25

typedef struct {
    const mrac_model *model; /* it has a perturbation, and saves the states */
    double from;             /* the kick comes a quarter of the way from here to the end */
} mrac_twin_model;

/* Edits the scenario, whose design is `design`, for twins whose runs last until `until`. */
mrac_twin_model mrac_twin_model_new(mrac_scope *scope, mrac_scenario *scenario,
                                    const mrac_loop_design *design, double from, double until);

/* What a response that has not died away does instead. */
typedef enum { MRAC_UNCLEAR, MRAC_RINGS, MRAC_GROWS } mrac_course;

typedef struct {
    mrac_scope *scope;
    mrac_runner *runner;
    const mrac_draw *draw;
    const mrac_loop_design *design;
    mrac_experiment *experiment;
    uint64_t seed;
    double kick_at; /* the time of the first twin's kick */
    /* [samples from then on, errors] the first run's x and e, and a twin's change in e */
    mrac_matrix x, error, response;
    mrac_matrix slopes; /* [errors, states] of e by x, with 1 for one that varies */
    double *sizes;      /* [states] against which the response is measured */
    bool saturated;     /* in the last quarter, the first run met a limit of an actuator */
    mrac_course course; /* of the latest response; MRAC_GROWS if a run did not end ok */
} mrac_twins;

mrac_twins mrac_twins_new(mrac_scope *scope, mrac_twin_model model);

/* The first run, without a kick. Its record lasts until the next call. */
const mrac_record *mrac_twins_run(mrac_twins *self, uint64_t seed, mrac_perturbation perturbation,
                                  bool unlimited);

/* Runs the twins of that run, if it ended ok. */
bool mrac_twins_converge(mrac_twins *self);

/* One run that starts with a kick, sized for the run that `other` has last judged. */
const mrac_record *mrac_twins_kick_at_start(mrac_twins *self, const mrac_twins *other,
                                            mrac_perturbation perturbation);

/* Whether that run ends with a large error beside the other's states, and nothing depends on t. */
bool mrac_twins_swing_unforced(const mrac_twins *self, const mrac_twins *other);

/* ---- Decides whether the response to a kick dies away, in decay.c ---- */

/* `response` has a column for each state and a row for each sample, evenly spaced from the kick to
 * the end of the run. A well-damped loop's response is over within `transient` rows, which is at
 * least 1. Entries below `noise` may be the solver's error alone. */
bool mrac_response_decays(mrac_scope *scope, mrac_matrix response, size_t transient, double noise);

mrac_course mrac_response_course(mrac_matrix response);

/* Whether what is left of the response looks like a shift in time of the run's tracking error, as
 * it is on a limit cycle. `error` has the same samples and scales. */
bool mrac_response_may_be_shift(mrac_matrix response, mrac_matrix error, double noise);

/* Whether the run ends with an error that is a large part of the state. */
bool mrac_error_is_large(mrac_matrix error);

/* Whether it also moves much faster than the reference. `x` has the same samples and scales. */
bool mrac_error_swings(mrac_matrix x, mrac_matrix error);
