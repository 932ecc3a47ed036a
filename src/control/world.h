/* Everything outside the controller, for one draw of the parameters. */
#ifndef MRAC_CONTROL_WORLD_H
#define MRAC_CONTROL_WORLD_H

#include "control/actuator.h"
#include "control/plant.h"
#include "control/signals.h"

/* It belongs to one thread. */
typedef struct {
    const mrac_clock *clock;
    mrac_plant plant;
    mrac_actuator actuator;
    mrac_signals command;     /* outputs [commands] */
    mrac_signals disturbance; /* outputs [inputs + states]: those for f, then those for d */
    double *least, *greatest; /* [inputs] the range of Lambda in a run */
    bool opaque;              /* something depends on t in a way that no edge shows */
} mrac_world;

/* Reads the keys plant, actuator, command and disturbance with the given parameters. */
mrac_world mrac_world_read(mrac_scope *scope, mrac_symbols *symbols, const mrac_catalog *catalog,
                           const mrac_clock *clock);

/* The end of the piece that starts at t: the next edge, or the end of the run. */
double mrac_world_piece_end(const mrac_world *world, double t);

/* Enters the piece that starts at t. */
void mrac_world_enter(const mrac_world *world, double t);

/* The ranges of the signals in a run, found by sampling. */
typedef struct {
    double *command;    /* [commands] the largest size */
    double *low, *high; /* [inputs + states] of the disturbances */
    double push;        /* the largest rate that f, d and the disturbances give a state at x = 0,
                           in units of domain.scale per second */
} mrac_survey;

mrac_survey mrac_world_survey(mrac_scope *scope, const mrac_world *world, size_t commands,
                              const double *scale);

#endif
