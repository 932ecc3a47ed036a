/* The filtered pair (Phi_f, y_f) from which a law can learn without knowing f or dx/dt. With M the
 * pseudoinverse of B Lambda-hat and omega = adaptation.filter:
 *
 *     dPhi_f/dt = omega (Phi - Phi_f)
 *     y_f       = omega M x - w
 *     dw/dt     = omega (y_f + M (Ar x + Br r - Bc (r - r_fed)) + u_applied - Kx x - Kr r) */
#ifndef MRAC_COMPONENTS_PREDICTION_H
#define MRAC_COMPONENTS_PREDICTION_H

#include "components/adaptation.h"

extern const mrac_component_type mrac_prediction_filter;

#endif
