/* The signals that a run stores at its output times. */
#ifndef MRAC_SOLVER_SAMPLES_H
#define MRAC_SOLVER_SAMPLES_H

#include "base/model.h"
#include "solver/integrator.h"
#include "solver/reduction.h"

/* Each array is the record's own, or NULL if it is not saved. */
typedef struct {
    size_t next;                     /* the first sample not yet stored */
    mrac_gains ideal;                /* of this run's plant */
    const mrac_reduction *reduction; /* NULL if the loop has the full weights */
    double *e, *x, *x_ref, *r, *u, *f, *f_hat, *theta_norm, *mu, *theta;
    double *final_theta;
} mrac_samples;

void mrac_samples_lay_out(mrac_scope *scope, mrac_record *layout, const mrac_design *design,
                          mrac_save save);

mrac_samples mrac_samples_start(const mrac_record *record, mrac_gains ideal,
                                const mrac_reduction *reduction);

/* Stores the samples up to time `until`, which must lie within the integrator's last step. */
void mrac_samples_store(mrac_samples *to, mrac_integrator *integrator, double until);

/* Stores the weights at the end of a run. */
void mrac_samples_finish(const mrac_samples *samples, mrac_integrator *integrator);

#endif
