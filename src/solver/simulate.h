/* One run of the closed loop, from its initial state to its outcome. */
#ifndef MRAC_SOLVER_SIMULATE_H
#define MRAC_SOLVER_SIMULATE_H

#include "solver/metrics.h"
#include "solver/samples.h"

typedef struct {
    mrac_runner *runner;
    mrac_integrator *integrator;
    mrac_metrics metrics;
    mrac_samples samples;
    double end_time;
    double checkpoint; /* the time when progress was last judged */
    size_t checkpoint_steps;
} mrac_simulation;

/* Runs a started integrator, and fills in the runner's record. The status stays MRAC_PENDING if the
 * state left the ball of samples.reduction. */
void mrac_simulate(mrac_simulation *run);

#endif
