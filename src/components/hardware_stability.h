/* Whether a state feedback is stable behind the hardware. */
#ifndef MRAC_COMPONENTS_HARDWARE_STABILITY_H
#define MRAC_COMPONENTS_HARDWARE_STABILITY_H

#include "components/hardware_response.h"

/* For  dx/dt = A x + B u  under  u = -K x,  with the whole state measured. A loop that is unstable
 * even without the hardware counts as unstable. */
bool mrac_stable_behind(mrac_scope *scope, const mrac_hardware *hardware, mrac_matrix A,
                        mrac_matrix B, mrac_matrix K);

#endif
