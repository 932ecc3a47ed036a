/* Proves that rho bounds the uncertainty  g = f + disturbance + (Kx - K* / Lambda) x  all over a
 * region, for every Lambda and disturbance in the recovery's ranges. */
#ifndef MRAC_DESIGN_PROOF_H
#define MRAC_DESIGN_PROOF_H

#include "design/maximum.h"
#include "design/recovery.h"

/* A search may miss the true maximum, and intervals overstate it, so the automatic rho is this much
 * above the largest value found. */
#define MRAC_BOUND_MARGIN 1.25

typedef struct {
    const mrac_region *region;
    const mrac_design *nominal;
    const mrac_certificate *certificate;
    mrac_value A, f;  /* of the true plant, in the region's graph */
    mrac_value bound; /* [inputs] limiter.bound; NULL if it is automatic */
} mrac_proof;

/* Sets the recovery's `bound_status`. An automatic rho comes in as the margin times what a search
 * found, and is raised if need be. For a given one, it may set the counterexample. */
void mrac_prove_bound(const mrac_proof *proof, mrac_recovery *recovery);

/* An excess over a given bound that is no larger than this may be rounding. */
double mrac_bound_rounding(const mrac_certificate *certificate, const mrac_design *nominal,
                           const mrac_recovery *recovery, size_t input);

#endif
