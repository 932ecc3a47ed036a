/* The section `limiter`, and the parts that it puts into the controller. docs/model.md describes
 * them. One design serves every draw of a case. */
#pragma once

#include "controller/domain.h"
#include "controller/shield.h"
#include "design/recovery.h"
#include "diagram/component.h"

/* Results files store these numbers. */
typedef enum {
    MRAC_INVARIANT,
    MRAC_RADIAL,
    MRAC_REFERENCE_LIMITER,
    MRAC_NO_LIMITER,
    MRAC_SHIELD
} mrac_limiter_type;

typedef struct {
    /* As the scenario gives them. */
    int type;             /* mrac_limiter_type */
    bool may_change_type; /* the type is the default one */
    bool limits_reference, anti_windup;
    double band;
    mrac_texts bound;            /* [inputs] rho; empty for auto */
    bool constant_bound;         /* rho does not depend on x */
    const double *effectiveness; /* low and high; NULL for the plant's own */
    mrac_matrix typed_effectiveness;

    mrac_certificate certificate;
    mrac_matrix gauge;       /* the band is in sqrt(x' gauge x): S, or the ball's own matrix */
    double *largest_command; /* [commands] the largest step from rest that stays below the band */
    mrac_recovery recovery;  /* its arrays are NULL unless a state limiter was designed */
    mrac_shield shield;
    const mrac_range *parameters; /* [parameters] the dispersed ones' ranges in the design */
    mrac_reason type_reason; /* why the type has no guarantee; MRAC_NO_REASON if it may have one */

    /* The parts. */
    bool limits_state;
    bool hedges;   /* the model, by what a rate-limited actuator fails to deliver */
    bool restarts; /* the two rules against wind-up apply */
} mrac_limiter_design;

extern const mrac_key mrac_limiter_keys[];

/* Reads the keys. All else is still to be designed. */
mrac_limiter_design mrac_limiter_read(mrac_scope *scope, mrac_symbols *symbols,
                                      const mrac_domain *domain, const mrac_design *nominal);

/* Declares the arrays limiter/NAME. */
void mrac_limiter_declare(const mrac_setup *setup, const mrac_limiter_design *design);
