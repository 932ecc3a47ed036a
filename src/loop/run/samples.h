/* Writes the declared arrays into a record. */
#pragma once

#include "loop/metrics/assessment.h"

/* Adds the loop's arrays to a model's constants and layout. Their names are copied to `scope`. */
void mrac_samples_lay_out(mrac_scope *scope, mrac_model_info *info, const mrac_loop *loop,
                          mrac_save save);

/* A declared array that the record has. */
typedef struct {
    const mrac_stored_entry *item;
    double *values;
    size_t count; /* of the entries that are stored at a time */
} mrac_kept_array;

typedef struct {
    const mrac_loop *loop;
    mrac_save save;
    mrac_list kept;              /* of mrac_kept_array */
    bool evaluates;              /* a sample needs an evaluation of the loop */
    size_t next;                 /* the first sample not yet stored */
    mrac_assessment *assessment; /* stores the scenario's outputs; may be NULL */
} mrac_samples;

mrac_samples mrac_samples_new(mrac_scope *scope, const mrac_loop *loop, const mrac_record *record,
                              mrac_save save);

/* Leaves the other arrays NaN from now on. */
void mrac_store_only_x_and_e(mrac_samples *samples);

/* Stores the arrays that are due `when`, at the state z, at which the loop has been evaluated. */
void mrac_store_arrays(const mrac_samples *samples, mrac_stored_when when, const double *z);

/* Stores the samples up to time `until`, which must lie within the integrator's last step. */
void mrac_samples_store(mrac_samples *samples, mrac_integrator *integrator, double until);

/* The time of the next sample to store, or infinity. */
static inline double mrac_next_sample(const mrac_samples *samples) {
    const mrac_clock *clock = &samples->loop->design->clock;
    bool stores = samples->save > MRAC_SAVE_METRICS && samples->next < clock->count;
    return stores ? mrac_sample_time(clock, samples->next) : INFINITY;
}
