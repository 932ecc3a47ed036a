/* Keeps the rates smooth within each step, and decides how the motion goes on at each jump.
 *
 * A switch at which a rate may jump is held on one branch until its argument crosses a threshold.
 * If the motion then points at that surface from both sides, it slides along it: each evaluation
 * finds the blend of the two branches that keeps the argument on the threshold. This is the
 * equivalent control of Utkin, "Sliding Modes in Control and Optimization". Where the rates are
 * affine in the jumping term, it is also Filippov's solution.
 *
 * A relay that acts through a lag, or a twisting controller, never slides in that sense. It crosses
 * its surface ever faster. Once those swings are as small as the tolerance, the jump is smoothed
 * over a layer that thin, for as long as the motion stays in it. */
#ifndef MRAC_ODE_SWITCHING_H
#define MRAC_ODE_SWITCHING_H

#include "base/scope.h"
#include "ode/guards.h"
#include "ode/tolerance.h"

#include <sundials/sundials_types.h>

/* Surfaces that the motion can be on at once. */
enum { MRAC_MOST_SURFACES = 32 };

typedef enum {
    MRAC_FREE, /* it follows its argument, as every kink does */
    MRAC_HELD,
    MRAC_SMOOTHED,
    MRAC_SLIDING,
    MRAC_TIED /* it is the surface of a sliding switch again, as when a feature copies friction */
} mrac_switch_mode;

typedef struct {
    mrac_switch_mode mode;
    bool jumps;
    double branch;      /* on a surface, the one below it */
    double level;       /* the threshold of that surface */
    mrac_bounds bounds; /* in which the argument stays, or the blend of a sliding switch */
    double blend;       /* the share of the upper branch at the latest evaluation */
    double anchor;      /* the same at the start of the step */
    size_t leader;      /* of a tied switch */
    bool opposed;       /* its argument falls as its leader's rises */
    double layer;       /* the half-width of its smoothing */
    bool meets;         /* it has just reached or left a surface */
    double reached;     /* the time at which it last did */
    int chatter;        /* the swings in a row that stayed within the layer */
    int ignored;        /* the steps for which a kink is left to the error control */
} mrac_switch_state;

typedef struct {
    const mrac_system *system;
    const mrac_ode_options *options;
    const mrac_tolerance *tolerance;
    mrac_guards guards;
    mrac_switch_state *switches; /* [switch_count] */
    size_t jump_count, smoothed_count;
    size_t surface_count;
    size_t surfaces[MRAC_MOST_SURFACES];  /* the switches that slide */
    double *values, *behind, *unsmoothed; /* [count] scratch */
    double *shifted, *shifted_rate;       /* [length] scratch */
    double **columns;                     /* [most surfaces + 1][most surfaces] scratch */
    sunindextype pivots[MRAC_MOST_SURFACES];
} mrac_switching;

mrac_switching mrac_switching_new(mrac_scope *scope, const mrac_tolerance *tolerance,
                                  mrac_guards guards);

/* Frees every switch, until the next mrac_switching_settle. */
void mrac_switching_release(mrac_switching *self);

/* At a restart: holds each switch on its branch or lets it slide, and evaluates the rates there.
 * Returns whether they are finite. */
bool mrac_switching_settle(mrac_switching *self, double t, const double *z, double *dz);

/* Whether some switch is between its branches. */
static inline bool mrac_is_blending(const mrac_switching *self) {
    return self->surface_count || self->smoothed_count;
}

/* The span of the branch that a switch's argument lies in. */
mrac_bounds mrac_branch_bounds(const mrac_switching *self, size_t index, double branch);

/* ---- The rates, in sliding.c ---- */

/* With the switches as they are held. */
bool mrac_held_rate(mrac_switching *self, double t, const double *z, double *dz);

bool mrac_sliding_rate(mrac_switching *self, double t, const double *z, double *dz);

/* The system's rates, as every method must evaluate them. Returns whether they are finite. */
static inline bool mrac_switched_rate(mrac_switching *self, double t, const double *z, double *dz) {
    if (!self->jump_count)
        return self->system->rate(self->system->context, t, z, dz);
    return (self->surface_count ? mrac_sliding_rate : mrac_held_rate)(self, t, z, dz);
}

/* A point of the motion, with room for its rates. */
typedef struct {
    double t;
    const double *z;
    double *dz;
} mrac_point;

/* Sets the blend of a sliding switch, and of those that are tied to it. */
void mrac_set_blend(mrac_switching *self, size_t index, double blend);

/* Goes back to the blends at the start of the step, so that no earlier evaluation has an effect. */
void mrac_reset_blends(mrac_switching *self);

/* Writes how fast the argument of each surface moves up from it [surface_count]. */
void mrac_surface_speeds(mrac_switching *self, mrac_point at, double *speeds);

/* Gives each surface in turn the blend that keeps the motion on it, or else the side to which the
 * motion leaves, which is -overhang or 1 + overhang. It repeats that until they agree. */
void mrac_balance_surfaces(mrac_switching *self, mrac_point at, double overhang);

/* Quantities are differenced along the motion over this time. */
double mrac_difference_time(const mrac_switching *self);

#endif
