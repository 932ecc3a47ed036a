/* The loop's right-hand side, in the graph of a group of runs: the plant, the actuator, the ideal
 * reference and a continuous controller. A digital controller's outputs are held in variables. */
#pragma once

#include "loop/abreast/controller.h"

typedef struct {
    mrac_inlined *program; /* NULL if it is constant */
    mrac_value constant;
} mrac_inlined_term;

typedef struct {
    mrac_links *links;
    /* The state comes in parts: first all the small states, and then each wide array. */
    size_t part_count;
    mrac_state_part *parts;
    mrac_signal_variables *signals;
    mrac_inlined *plant, *actuator, *ideal; /* each may be NULL */
    mrac_inlined_term lambda, f, d;         /* of a matched plant */
    mrac_value A, B, Bc;
    mrac_list watched;                   /* of pointers to mrac_inlined */
    mrac_inlined_controller *controller; /* NULL if it is digital */

    /* The variables that a tick sets: what passes through the delays, what the weights give, and
     * the mrac_bindings of the controller's signals that the metrics read. */
    mrac_value held_input, r_fed, u, energy, projecting;
    mrac_list held;
} mrac_loop_motion;

/* The loop at one point of a step. */
typedef struct {
    mrac_value *rates;                     /* [parts] */
    mrac_value x, xr, e, u;                /* xr is the ideal reference */
    mrac_value f, lambda;                  /* NULL unless the plant is matched */
    mrac_value position_level, rate_level; /* each is above 1 while an actuator is at that limit */
    mrac_controller_point control;         /* of a digital controller, only the energy */
} mrac_motion_point;

mrac_loop_motion mrac_loop_motion_new(mrac_links *links);

mrac_motion_point mrac_motion_at(mrac_loop_motion *self, size_t point, mrac_value t,
                                 const mrac_value *parts);

/* One of the controller's signals at that point, or NULL if it has none of that name. */
mrac_value mrac_controller_signal(mrac_loop_motion *self, const mrac_motion_point *at,
                                  const char *name);

/* It is above 1 while a limiter acts. */
mrac_value mrac_limiter_level(mrac_loop_motion *self, const mrac_motion_point *at);
