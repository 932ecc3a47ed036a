/* The two C functions that a law's graph may call, as nodes of the kind MRAC_OP_CALL. */
#ifndef MRAC_COMPONENTS_LAW_FUNCTIONS_H
#define MRAC_COMPONENTS_LAW_FUNCTIONS_H

#include "components/portable/projection.h"

/* The context of a workspace that runs them. */
typedef struct {
    const mrac_adaptation *adaptation;
    const mrac_features *features;
    const mrac_wires *wires;
    double *padded;  /* [design->features] scratch */
    bool projecting; /* a projection has acted since this was cleared */
} mrac_law_context;

/* "features": Phi [N] at the state that is its one operand, and the present t and r. */
extern const mrac_native mrac_features_call;

/* "proj": mrac_project_columns of the operands (Theta, rate, direction), shaped like `weights`. */
const mrac_native *mrac_projection_call(mrac_scope *scope, mrac_value weights);

/* The N entries of a wire such as phi: the wire itself if no padding lies among them, or else
 * `room`, which receives them. */
const double *mrac_without_padding(const mrac_regressor *regressor, const double *wire,
                                   double *room);

#endif
