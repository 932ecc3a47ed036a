#include "ode/stiffness.h"

#include <math.h>

enum {
    ADAMS_STRETCH = 64, /* steps between two reviews of the method */
    BDF_STRETCH = 128,
    MANY_STEPS = 4000,    /* fewer than this to the end of the run are not worth a change */
    MOST_PATIENCE = 4096, /* stretches */
    QUIET_STRETCHES = 3   /* skipped after a Jacobian that showed no stiffness */
};

/* The longest step times the radius at which stability limits each non-stiff method. Where accuracy
 * limits Adams it is below 0.6, and where stability does it is mostly from 0.75 to 3. */
static const double adams_limit = 0.7, runge_kutta_limit = 1.5;
/* Stability can hold Adams as low as this, though. BDF is then worth a try if the steps are below
 * `tiny_pace` of the loop's time scale. */
static const double least_limit = 0.1, tiny_pace = 0.005;
/* BDF pays when that product averages this much. One step counts for at most `most_credit`. */
static const double break_even = 1.2, most_credit = 50;

void mrac_stiffness_restart(mrac_stiffness *monitor) {
    *monitor = (mrac_stiffness){.patience = monitor->patience, .waiting = monitor->waiting};
}

static void back_off(mrac_stiffness *monitor) {
    monitor->waiting = monitor->patience;
    if (monitor->patience < MOST_PATIENCE)
        monitor->patience = 2 * monitor->patience + 1;
}

bool mrac_stiffness_count(mrac_stiffness *monitor, double step) {
    if (step > monitor->longest)
        monitor->longest = step;
    return ++monitor->steps == ADAMS_STRETCH;
}

double mrac_stiffness_suspect(mrac_stiffness *monitor, double time_left) {
    double step = monitor->longest;
    bool slow = time_left > MANY_STEPS * step;
    mrac_stiffness_restart(monitor);

    if (monitor->waiting == 0)
        return slow ? step : 0;
    monitor->waiting--;
    return 0;
}

bool mrac_stiffness_confirm(mrac_stiffness *monitor, double reach, double pace, bool runge_kutta) {
    double for_adams = pace < tiny_pace ? least_limit : adams_limit;
    bool stiff = reach >= (runge_kutta ? runge_kutta_limit : for_adams);
    if (!stiff && monitor->waiting < QUIET_STRETCHES)
        monitor->waiting = QUIET_STRETCHES;
    return stiff;
}

bool mrac_stiffness_has_passed(mrac_stiffness *monitor, double reach) {
    monitor->reach += fmin(reach, most_credit);
    if (++monitor->steps < BDF_STRETCH)
        return false;
    bool passed = monitor->reach < break_even * BDF_STRETCH;
    mrac_stiffness_restart(monitor);
    if (passed)
        back_off(monitor);
    else
        monitor->patience = 0;
    return passed;
}
