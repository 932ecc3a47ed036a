/* How long the error of one step stays in the states whose accuracy is promised.
 *
 * With the Jacobian J frozen, an error d becomes e^(J t) d. The lifetime is the integral over the
 * run of min(1, |C e^(J t)|), where C picks the promised states and each state is in units of its
 * size. It is a few time constants in a well damped loop, and the whole run in a lightly damped
 * one. */
#ifndef MRAC_ODE_LIFETIME_H
#define MRAC_ODE_LIFETIME_H

#include "ode/jacobian.h"

typedef struct {
    double *transition, *squared; /* [order, padded order] e^(J t) by columns, and scratch */
} mrac_lifetime;

/* Has no arrays if the Jacobian is so large that the estimate would cost more than it saves. */
mrac_lifetime mrac_lifetime_new(mrac_scope *scope, const mrac_jacobian *jacobian);

/* In s, and at most the run's duration. */
double mrac_lifetime_estimate(const mrac_lifetime *self, const mrac_jacobian *jacobian);

#endif
