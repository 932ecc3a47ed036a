/* The arithmetic of the standard law (components/standard_law.h). This is portable code. */
#ifndef MRAC_COMPONENTS_PORTABLE_STANDARD_LAW_H
#define MRAC_COMPONENTS_PORTABLE_STANDARD_LAW_H

#include "components/portable/history.h"
#include "components/portable/prediction.h"
#include "components/portable/projection.h"

typedef struct {
    const mrac_design *design;
    const mrac_adaptation *adaptation;
    double sigma, nu, dead_zone, composite_gain, concurrent_gain;
    bool hedges, has_dead_zone, leaks, is_composite, is_concurrent;
    bool is_plain; /* it has no leak, and learns from no prediction error */
} mrac_standard_constants;

/* At the latest evaluation. */
typedef struct {
    double *error;     /* [states] e - eta */
    double gate, leak; /* z, and sigma + nu |s| */
    double *drive;     /* [inputs] z s */
    double *pull;      /* [inputs] the multiple of Gamma theta that the projection takes off */
    mrac_history history;

    double *cut_off;      /* [inputs] scratch */
    const double **terms; /* the vectors that a column's rate is made of */
    double *factors;      /* and their factors */
} mrac_standard_work;

/* f_hat = Theta' Phi. Each input's column of Theta is contiguous. */
static inline void mrac_standard_output(const mrac_design *design, const double *Theta,
                                        mrac_wires *wires) {
    for (size_t i = 0; i < design->inputs; i++)
        wires->f_hat[i] = mrac_long_dot(Theta + i * design->features, wires->phi, design->features);
}

/* deta/dt = (Ar - L) eta + B Lambda-hat (u_applied - u0) - Bc (r - r_fed), and error = e - eta */
static inline void mrac_standard_hedge(const mrac_design *design, mrac_standard_work *work,
                                       const mrac_wires *wires, const double *eta, double *rate) {
    for (size_t i = 0; i < design->inputs; i++)
        work->cut_off[i] = wires->u_applied[i] - wires->u0[i];
    for (size_t i = 0; i < design->states; i++) {
        rate[i] = mrac_row_dot(design->Ae, i, eta) +
                  mrac_row_dot(design->effective_B, i, work->cut_off) -
                  mrac_withheld(design, wires, i);
        work->error[i] = wires->e[i] - eta[i];
    }
}

/* Finds what drives the weights: s = B'P error, times the gate. */
static inline void mrac_standard_drive(const mrac_standard_constants *law, mrac_standard_work *work,
                                       const mrac_wires *wires) {
    const mrac_design *design = law->design;
    if (!law->hedges)
        for (size_t i = 0; i < design->states; i++)
            work->error[i] = wires->e[i];
    work->gate = wires->learning;
    if (law->has_dead_zone)
        work->gate *=
            mrac_clamp(2 * mrac_length(work->error, design->states) / law->dead_zone - 1, 0, 1);
    for (size_t i = 0; i < design->inputs; i++)
        work->drive[i] = mrac_row_dot(design->BtP, i, work->error);
    if (law->leaks)
        work->leak = law->sigma + law->nu * mrac_length(work->drive, design->inputs);
    for (size_t i = 0; i < design->inputs; i++)
        work->drive[i] *= work->gate;
}

/* Adds each stored sample's features, times its prediction error, to a column's rate. The samples
 * go in groups of 12, which stay in the cache from one pass to the next. */
static inline void mrac_standard_recall(const mrac_standard_constants *law,
                                        mrac_standard_work *work, const double *theta, size_t input,
                                        double *rate) {
    const mrac_history *history = &work->history;
    size_t length = law->design->features, group = 12;
    double *factors = work->factors + 1, gain = work->gate * law->concurrent_gain;
    work->terms[0] = rate;
    work->factors[0] = 1;
    for (size_t first = 0; first < history->count && gain > 0; first += group) {
        size_t count = history->count - first < group ? history->count - first : group;
        for (size_t k = 0; k < count; k++)
            work->terms[k + 1] = history->features + (first + k) * length;
        mrac_long_dots(theta, count, work->terms + 1, length, factors);
        for (size_t k = 0; k < count; k++)
            factors[k] =
                gain * (history->targets[(first + k) * law->design->inputs + input] - factors[k]);
        mrac_long_combine(count + 1, work->factors, work->terms, rate, length);
    }
}

/* One column's rate before Gamma and the projection: Phi drive, with each modification added. */
static inline void mrac_standard_modified_rate(const mrac_standard_constants *law,
                                               mrac_standard_work *work, const mrac_wires *wires,
                                               const double *theta, size_t input, double *rate) {
    size_t length = law->design->features, count = 0;
    work->terms[count] = wires->phi;
    work->factors[count++] = work->drive[input];
    if (law->leaks) {
        work->terms[count] = theta;
        work->factors[count++] = -work->gate * work->leak;
    }
    if (law->is_composite) {
        double error = wires->y_f[input] - mrac_long_dot(theta, wires->phi_f, length);
        work->terms[count] = wires->phi_f;
        work->factors[count++] = work->gate * law->composite_gain * error;
    }
    mrac_long_combine(count, work->factors, work->terms, rate, length);
    if (law->is_concurrent)
        mrac_standard_recall(law, work, theta, input, rate);
}

/* dTheta/dt, column by column. */
static inline void mrac_standard_rate(const mrac_standard_constants *law, mrac_standard_work *work,
                                      const mrac_wires *wires, const double *Theta,
                                      double *dTheta) {
    const mrac_adaptation *adaptation = law->adaptation;
    for (size_t i = 0; i < law->design->inputs; i++) {
        size_t column = i * law->design->features;
        double *rate = dTheta + column;
        if (law->is_plain) {
            mrac_apply_gains(adaptation, work->drive[i], wires->phi, rate);
        } else {
            mrac_standard_modified_rate(law, work, wires, Theta + column, i, rate);
            mrac_apply_gains(adaptation, 1, rate, rate);
        }
        if (adaptation->projects)
            work->pull[i] = mrac_project(adaptation, Theta + column, rate);
    }
}

/* The most vectors that a column's rate is made of, with this many stored samples. */
static inline size_t mrac_standard_most_terms(size_t samples) {
    return samples + 3;
}

#endif
