/* What CVODE calls. Its user data is the mrac_integrator. */
#ifndef MRAC_SOLVER_CALLBACKS_H
#define MRAC_SOLVER_CALLBACKS_H

#include "solver/cvode.h"
#include "solver/integrator.h"

mrac_cvode_setup mrac_callbacks(mrac_integrator *self, mrac_mode mode);

#endif
