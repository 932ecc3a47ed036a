/* A group of runs, and the events that it passes together: a digital controller's ticks, and the
 * jumps that come out of its delays. */
#pragma once

#include "loop/abreast/step.h"

typedef struct mrac_group {
    mrac_links links;
    mrac_abreast_step step;
    bool ticks_abreast, has_delays;
    mrac_abreast_tick tick;
    mrac_member *members[MRAC_GROUP_SIZE];
    /* The runs that have not ended, and those of them that went alone beyond the next tick. */
    mrac_run_set running, ahead;
    mrac_run_set due; /* to be reviewed after that tick */
    /* The runs whose own controller took the latest tick, and so has the rates for the next. */
    mrac_run_set fresh;
    double period, next_tick;
} mrac_group;

/* Takes |Phi|^2, and whether projection acts, from the run's own controller. */
void mrac_note_weights(mrac_member *member);

/* The runs have reached `next_tick`. */
void mrac_tick_runs(mrac_group *self, mrac_run_set runs);

/* Of the runs that have reached an event, returns those where it is a jump that leaves a delay. */
mrac_run_set mrac_pass_delayed_edges(const mrac_group *self, mrac_run_set runs);
