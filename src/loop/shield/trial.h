/* One trial of the shield's claim: from a point that is only just accepted, the backup keeps the
 * true state in the ball until it can hand control back. */
#pragma once

#include "loop/shield/true_loop.h"

typedef struct {
    /* [dimension] from -1 to 1, which trial.c lists. The direction of x is first. */
    double *choices;
    size_t draw;
    double scale;  /* at which its point is only just accepted; the last one found is a guess */
    double height; /* the objective, which the search maximises */
} mrac_trial;

/* What the trials of a design share. */
typedef struct {
    const mrac_backup_plant *plant;
    mrac_extreme_draws draws;
    mrac_shield *shield;
    mrac_true_loop *loop;
    size_t dimension;
    mrac_range *hidden; /* [loop->length] the ranges of z's entries after x */
    /* Those that any backup has failed. The next is likely to fail them too. */
    size_t failed_count;
    mrac_trial *failed;
} mrac_trials;

mrac_trials mrac_trials_new(mrac_scope *scope, const mrac_backup_plant *plant,
                            mrac_extreme_draws draws, mrac_shield *shield, double longest_delay);

/* Puts the loop at the trial's point, scaled until its gauge is the shield's level. Returns false
 * if no such scale is found. The point is then one with a lower gauge. */
bool mrac_trial_place(const mrac_trials *self, mrac_trial *trial);

/* The peak norm of x from there, or 1 if that is higher or control is not handed back. */
double mrac_trial_run(const mrac_trials *self, mrac_trial *trial);

/* Sets `hidden` to what random bang-bang laws reach behind the shield. */
void mrac_survey_hidden_states(mrac_scope *scope, const mrac_trials *self);

/* ---- In ball_samples.c ----
 * What the true plant's rates at points all over the ball say about it. */

/* The least-squares fit A x of the nominal rate, in radii. */
mrac_matrix mrac_fit_over_ball(mrac_scope *scope, const mrac_trials *trials);

/* The largest modulus of an eigenvalue that is found for any draw, in 1/s. */
double mrac_fastest_mode(mrac_scope *scope, const mrac_trials *trials);

/* Whether some draw has a half of the ball, with x0 on its flat side, in all of which the state
 * moves away from that side whatever the actuators do. No controller could then keep it in the
 * ball. */
bool mrac_outweighs_actuators(mrac_scope *scope, const mrac_trials *trials);

/* ---- In trial_search.c ----
 * Searches among the trials, for the shield's level and for its idle test. */

/* A shield that leaves less of the radius than this does more harm than good. */
#define MRAC_LEAST_USABLE_RADIUS 0.25

/* Each lowers the level until the trials pass, and sets the usable radius, or 0 if that is below
 * `least`. The first takes a few random trials. The second also hill-climbs from the worst ones, in
 * rounds, until three rounds in a row find no failure. */
void mrac_screen_level(mrac_scope *scope, mrac_trials *trials, double least);
void mrac_confirm_level(mrac_scope *scope, mrac_trials *trials, double least);

/* Fits the shield's `idle`: an ellipsoid of points that are accepted without a rollout. */
void mrac_fit_idle_test(mrac_scope *scope, mrac_trials *trials);
