/* The C functions that the controller's graph may call, as nodes of the kind MRAC_OP_CALL. */
#pragma once

#include "controller/adaptation.h"

/* The context of a workspace that runs them. */
typedef struct {
    const mrac_projection *ball;
    const mrac_features *features;
    mrac_wires *wires;
    double *padded; /* [design->features] scratch */
} mrac_law_context;

/* "features": Phi [N] at the state that is its one operand, and the present t and r. */
extern const mrac_native mrac_features_call;

/* "stored_errors" of the standard law, whose operand is Theta. Only weights.h can evaluate it. */
extern const mrac_native mrac_stored_errors_call;

/* "share_at_next_tick" of band.h. */
extern const mrac_native mrac_next_share_call;

/* Whether any padding lies among the N entries of a wire such as phi. */
bool mrac_has_inner_padding(const mrac_regressor *regressor);
