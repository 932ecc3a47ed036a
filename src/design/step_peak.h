/* How far a step of each command carries the reference model. */
#ifndef MRAC_DESIGN_STEP_PEAK_H
#define MRAC_DESIGN_STEP_PEAK_H

#include "base/matrix.h"

#include <mrac/component.h>

/* Sets peaks [commands] to the largest sqrt(xr' gauge xr) after a unit step from rest. */
void mrac_step_peaks(mrac_scope *scope, const mrac_design *nominal, mrac_matrix gauge,
                     double *peaks);

#endif
