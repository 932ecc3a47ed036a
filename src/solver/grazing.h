/* A solution can touch a corner of the right-hand side and leave it again between two steps.
 * Neither step then shows it, and no error control can. So the known corners are approached in
 * short steps, and where f or d may have corners, each state's turning points are looked at
 * afterwards. */
#ifndef MRAC_SOLVER_GRAZING_H
#define MRAC_SOLVER_GRAZING_H

#include "control/loop.h"

/* The arrays hold values at the last step. */
typedef struct {
    const mrac_loop *loop;
    double *error;    /* [states] the one that is learned from */
    double *u;        /* [inputs] */
    double *velocity; /* [states] */
    double gauge;
    double longest; /* a fading memory of the longest step */
} mrac_grazing;

mrac_grazing mrac_grazing_new(mrac_scope *scope, const mrac_loop *loop);

/* After a restart. The loop has been evaluated, with the given rates. */
void mrac_grazing_start(mrac_grazing *watch, const double *rate);

/* After a step: how long the next may be, so as not to pass over the dead zone, the actuator's
 * limit or the limiter's band. */
double mrac_grazing_stride(mrac_grazing *watch, double step);

/* After a step: writes, for each state that turned in it, the share of the step that has passed
 * since. Returns how many did. */
size_t mrac_grazing_turns(mrac_grazing *watch, const double *rate, double *shares);

#endif
