/* Keeps the rates smooth within each step, and decides how the motion goes on at each jump.
 *
 * A switch is held on one branch until its argument reaches a threshold. On that surface, the
 * expression's own value comes first: if the motion stays on the surface with sign(v) = 0 and
 * v == 0, as under static friction, it rests there for as long as that holds.
 *
 * Otherwise, if the motion points at the surface from both sides, it slides along it: each
 * evaluation finds the blend, a convex combination of the two branches with Filippov's coefficient,
 * that keeps the argument on the threshold. An argument's speed is its derivative along the motion.
 * The blend is the equivalent control of Utkin, "Sliding Modes in Control and Optimization". Where
 * the rates are affine in the jumping term, it is also Filippov's solution.
 *
 * A relay that acts through a lag, or a twisting controller, never slides in that sense. It crosses
 * its surface ever faster. Once those swings are as small as the tolerance, the jump is smoothed
 * over a layer that thin, for as long as the motion stays in it. */
#pragma once

#include "ode/guards.h"
#include "ode/tolerance.h"

#include <sundials/sundials_types.h>

/* Surfaces that the motion can be on at once. */
enum { MRAC_MOST_SURFACES = 32 };

typedef enum {
    MRAC_FREE, /* it follows its argument, which is NaN or not yet known */
    MRAC_HELD,
    MRAC_SMOOTHED,
    MRAC_RESTING,
    MRAC_SLIDING,
    MRAC_TIED /* it has the same surface as another switch, as when a feature copies friction */
} mrac_switch_mode;

typedef struct {
    mrac_switch_mode mode;
    mrac_contact contact;
    double branch; /* on a surface, the one below it */
    double level;  /* the threshold of that surface */
    /* The mode lasts while the argument stays in these bounds. They apply to the blend instead
     * while the switch slides, and to the speed while it rests. */
    mrac_bounds bounds;
    double blend;        /* the weight of the upper branch at the latest evaluation */
    double start_blend;  /* the same at the start of the step */
    double speed;        /* of the argument while it rests, at the latest evaluation */
    size_t leader;       /* of a tied switch */
    bool opposed;        /* its argument falls as its leader's rises */
    bool exact;          /* its argument equals the threshold */
    bool independent;    /* it does not affect its own argument's speed */
    bool just_met;       /* it has just reached or left a surface */
    bool was_on_surface; /* before this restart */
    double last_branch;  /* the one that it was held on before this restart, or NaN */
    double reached;      /* the time at which it last did */
    double layer;        /* the half-width of its smoothing */
    int chatter;         /* consecutive oscillations that stayed within the layer */
} mrac_switch_state;

typedef struct {
    const mrac_system *system;
    const mrac_ode_options *options;
    const mrac_tolerance *tolerance;
    mrac_guards guards;
    mrac_switch_state *switches; /* [switch_count] */
    double difference_time; /* of differences along the motion; a power of two, to add exactly */
    size_t smoothed_count, surface_count, resting_count;
    size_t surfaces[MRAC_MOST_SURFACES]; /* the switches that slide */
    size_t resting[MRAC_MOST_SURFACES];  /* and those that rest */
    bool overflows; /* at the latest restart, more switches than those were on surfaces */
    double *values, *ahead, *behind, *unsmoothed; /* [count] scratch */
    double *shifted, *shifted_rate;               /* [length] scratch */
    double **columns;                             /* [most surfaces + 1][most surfaces] scratch */
    sunindextype pivots[MRAC_MOST_SURFACES];
} mrac_switching;

/* A point of the motion, with room for its rates. */
typedef struct {
    double t;
    const double *z;
    double *dz;
} mrac_ode_point;

mrac_switching mrac_switching_new(mrac_scope *scope, const mrac_tolerance *tolerance,
                                  mrac_guards guards);

/* Frees every switch, until the next mrac_switching_settle. */
void mrac_switching_release(mrac_switching *self);

/* At a restart: decides how each switch goes on, and evaluates the rates there. Returns whether
 * they are finite. */
bool mrac_switching_settle(mrac_switching *self, mrac_ode_point at);

/* Whether a switch is on a threshold, up to the rounding of the time, given the guards' quantities
 * and their slopes. */
bool mrac_switching_touches(const mrac_switching *self, const double *values, const double *slopes);

/* Gives each such switch its own value on the threshold, until the next mrac_switching_settle. */
void mrac_switching_hold_touching(mrac_switching *self, mrac_ode_point at, const double *slopes);

/* Whether some switch is between its branches. */
static inline bool mrac_is_blending(const mrac_switching *self) {
    return self->surface_count || self->resting_count || self->smoothed_count;
}

/* The kth switch on a surface: first those that slide, and then those that rest. */
static inline size_t mrac_surface_switch(const mrac_switching *self, size_t k) {
    return k < self->surface_count ? self->surfaces[k] : self->resting[k - self->surface_count];
}

/* Writes the guards' quantities. A sliding switch gives its blend in place of its argument, and a
 * resting one its speed, since those are what its `bounds` limit. */
static inline void mrac_switching_read(const mrac_switching *self, double *values) {
    self->guards.read(self->guards.context, values);
    for (size_t k = 0; k < self->surface_count; k++)
        values[self->surfaces[k]] = self->switches[self->surfaces[k]].blend;
    for (size_t k = 0; k < self->resting_count; k++)
        values[self->resting[k]] = self->switches[self->resting[k]].speed;
}

/* ---- Between switching.c and surfaces.c ---- */

static inline bool mrac_is_on_surface(const mrac_switch_state *own) {
    return own->mode == MRAC_RESTING || own->mode == MRAC_SLIDING || own->mode == MRAC_TIED;
}

/* Holds a switch on the given branch, or on the one in which its argument lies. */
void mrac_hold_on_branch(mrac_switching *self, size_t index, double branch, double argument);
void mrac_hold_own_branch(mrac_switching *self, size_t index, double argument);

/* Holds a switch on the threshold that was chosen for it, until its argument moves at all. */
void mrac_hold_at_threshold(mrac_switching *self, size_t index);

/* Gives each switch in self->surfaces its mode. self->values must hold their arguments. */
void mrac_decide_on_surfaces(mrac_switching *self, mrac_ode_point at);

/* ---- The rates, in sliding.c ---- */

/* With the switches as they are held. */
bool mrac_held_rate(mrac_switching *self, double t, const double *z, double *dz);

/* The same, and it then reads the guards' quantities [count]. */
void mrac_read_guards_at(mrac_switching *self, mrac_ode_point at, double *values);

bool mrac_sliding_rate(mrac_switching *self, double t, const double *z, double *dz);

/* The system's rates, as every method must evaluate them. Returns whether they are finite. */
static inline bool mrac_switched_rate(mrac_switching *self, double t, const double *z, double *dz) {
    if (!self->guards.switch_count)
        return self->system->rate(self->system->context, t, z, dz);
    bool on_surface = self->surface_count || self->resting_count;
    return (on_surface ? mrac_sliding_rate : mrac_held_rate)(self, t, z, dz);
}

/* Sets the blend of a switch on a surface, and passes it and the contact to those tied to it. */
void mrac_set_blend(mrac_switching *self, size_t index, double blend);

/* Goes back to the blends at the start of the step, so that no earlier evaluation has an effect. */
void mrac_reset_blends(mrac_switching *self);

/* Writes how fast the argument of each sliding switch moves up from its surface [surface_count]. */
void mrac_surface_speeds(mrac_switching *self, mrac_ode_point at, double *speeds);

/* Sets the `speed` of each switch that rests. */
void mrac_measure_resting_speeds(mrac_switching *self, mrac_ode_point at);

/* Returns the blend that keeps the motion on one surface. If there is none, it returns -excess or
 * 1 + excess, for the side to which the motion leaves. */
double mrac_find_blend(mrac_switching *self, mrac_ode_point at, size_t surface, double excess);

/* Sets that blend for each surface in turn, by Gauss-Seidel sweeps until they converge. */
void mrac_find_blends(mrac_switching *self, mrac_ode_point at, double excess);

/* Shortens difference_time if it spans a band between two thresholds, which shows as forward and
 * backward speeds of opposite signs. */
void mrac_fit_difference_time(mrac_switching *self, mrac_ode_point at);

/* ---- The width of a smoothing layer, in boundary_layers.c ---- */

typedef struct {
    double value; /* of the quantity */
    double layer; /* a few dozen times the error that the tolerance allows in it */
    size_t state; /* the one that adds most to that */
} mrac_sensitivity;

mrac_sensitivity mrac_measure_sensitivity(mrac_switching *self, mrac_ode_point at, size_t quantity);
