/* What the methods call. Their user data is the mrac_integrator. */
#ifndef MRAC_ODE_CALLBACKS_H
#define MRAC_ODE_CALLBACKS_H

#include "ode/cvode.h"
#include "ode/integrator.h"

mrac_cvode_setup mrac_callbacks(mrac_integrator *self, mrac_method method);

mrac_newton *mrac_newton_for(mrac_scope *scope, mrac_integrator *self);

#endif
