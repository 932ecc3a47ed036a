/* The loop's signals at any time in the solver's last step, read without affecting the run. */
#pragma once

#include "loop/system/loop.h"
#include "ode/integrator.h"

typedef enum {
    MRAC_ROUGH_STATES, /* t, r and the states; under Runge-Kutta, from a cubic */
    MRAC_EXACT_STATES,
    MRAC_ALL_SIGNALS /* takes an evaluation of the loop */
} mrac_detail;

/* The first snapshots in a step are cached, since most reductions ask for the same times. */
enum { MRAC_KEPT_SNAPSHOTS = 8 };

/* A snapshot [width] has the values of those of the criteria's `signals` that some program uses. */
typedef struct {
    mrac_loop *loop;
    mrac_integrator *integrator;
    size_t *offsets; /* [signals] where each has its place */
    size_t width;
    double *snapshots; /* [MRAC_KEPT_SNAPSHOTS + 1, width] */
    double *shifted;   /* [length] scratch */
    size_t wanted_count;
    mrac_seen_signal wanted[MRAC_SEES_HIDDEN]; /* the hidden states are always there */
    bool reads_commands;                       /* or the disturbances, which cost an evaluation */
    size_t kept;                               /* snapshots; set it to 0 for each new step */
    struct {
        double t;
        mrac_detail detail;
    } keys[MRAC_KEPT_SNAPSHOTS];
} mrac_observer;

mrac_observer mrac_observer_new(mrac_scope *scope, mrac_loop *loop, mrac_integrator *integrator);

/* Has the snapshots include a signal. Returns its place in them. */
size_t mrac_observer_include(mrac_observer *self, size_t signal);

/* Each snapshot lasts until the next is taken. While the motion slides, MRAC_ALL_SIGNALS also
 * leaves the loop's switches as they are at t. */
const double *mrac_observe(mrac_observer *self, double t, mrac_detail detail);

/* With the loop evaluated at z. */
const double *mrac_observe_state(mrac_observer *self, const double *z);

typedef enum {
    MRAC_BY_ROUNDING, /* a few hundred roundings, to tell a signal from rounding noise */
    MRAC_FIRST_WAY,   /* a millionth of each state's size, in two unrelated directions */
    MRAC_SECOND_WAY,
    MRAC_NOT_AT_ALL
} mrac_shift;

/* With the time and the small states shifted a little. MRAC_ALL_SIGNALS leaves the loop evaluated
 * there. */
const double *mrac_observe_shifted(mrac_observer *self, double t, mrac_detail detail,
                                   mrac_shift shift);

/* ---- Runs a program of the criteria on such snapshots, in probe.c ---- */

/* One of the program's surfaces that is also the loop's. */
typedef struct {
    const double *held;          /* the loop's branch; NULL if there is no such surface */
    const mrac_contact *contact; /* and whether it rests there */
    double below, own_below;     /* the branches below the surface: the loop's, and the program's */
    bool opposed;                /* one argument rises as the other falls */
    double reach;                /* the program's argument is on the surface within this distance */
} mrac_shared_surface;

typedef struct {
    mrac_value input;
    size_t offset; /* in a snapshot */
} mrac_probe_input;

typedef struct {
    mrac_observer *observer;
    mrac_workspace *work;
    double *arguments; /* [switches] after a run. On a shared surface they follow the loop */
    mrac_shared_surface *surfaces; /* [switches] */
    bool jumps, shares;            /* some switch jumps; some surface is shared */
    double *own, *others;          /* [3, switches] and [3, room] arguments at shifted states */
    size_t room, input_count;
    mrac_probe_input *inputs; /* the signals that the program uses */
} mrac_probe;

mrac_probe mrac_probe_new(mrac_scope *scope, mrac_observer *observer, const mrac_program *program);

/* Takes the draw's parameters. */
void mrac_probe_start(mrac_scope *scope, mrac_probe *self);

/* After each step: looks for the surfaces that the program shares with the loop. */
void mrac_probe_step(mrac_probe *self, double start);

void mrac_probe_run(mrac_probe *self, const double *snapshot);
