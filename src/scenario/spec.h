/* A scenario's values as typed, before they are checked against each other. keys.c describes
 * each field. */
#ifndef MRAC_SCENARIO_SPEC_H
#define MRAC_SCENARIO_SPEC_H

#include "approx/keys.h"
#include <mrac/keys.h>

typedef struct {
    const char *model;
    mrac_matrix A, B, Bc, x0;
    mrac_texts effectiveness, f, d, states;
} mrac_plant_spec;

typedef struct {
    mrac_matrix Q, R;
} mrac_lqr_spec;

typedef struct {
    mrac_matrix A, B, x0, feedback;
    mrac_lqr_spec lqr;
} mrac_reference_spec;

typedef struct {
    mrac_matrix Kx, Kr, effectiveness;
} mrac_controller_spec;

typedef enum {
    MRAC_CONSTANT,
    MRAC_STEP,
    MRAC_PULSE,
    MRAC_SQUARE,
    MRAC_SINE,
    MRAC_CHIRP,
    MRAC_NOISE,
    MRAC_TABLE,
    MRAC_EXPRESSION
} mrac_signal_type;

typedef struct {
    int type;                     /* mrac_signal_type */
    size_t channel, input, state; /* from 1; 0 if absent */
    double amplitude, start, end, period, omega, omega_end, phase, bandwidth;
    double time_scale, time_offset;
    const char *file, *column, *time_column, *value;
    mrac_matrix points;
    bool hold;
} mrac_signal_spec;

typedef struct {
    double radius;
    mrac_matrix scale;
} mrac_domain_spec;

typedef enum { MRAC_INVARIANT, MRAC_RADIAL, MRAC_NO_LIMITER } mrac_limiter_type;

typedef struct {
    int type; /* mrac_limiter_type; -1 if absent */
    double band;
    mrac_texts bound;
    mrac_matrix effectiveness;
} mrac_limiter_spec;

typedef struct {
    double bound, margin;
} mrac_projection_spec;

typedef struct {
    double gain;
} mrac_composite_spec;

typedef struct {
    double gain, period, novelty;
    size_t size;
} mrac_concurrent_spec;

typedef struct {
    double gain, sigma, e_modification, dead_zone, freeze_at, filter;
    mrac_matrix Q, initial;
    bool hedge;
    mrac_projection_spec projection;
    mrac_composite_spec composite;
    mrac_concurrent_spec concurrent;
} mrac_adaptation_spec;

typedef struct {
    mrac_matrix limit, numerator, denominator;
} mrac_actuator_spec;

typedef enum { MRAC_AUTO, MRAC_ADAMS, MRAC_BDF } mrac_method;

typedef struct {
    double duration, sample, tolerance, escape;
    int method; /* mrac_method */
    size_t max_steps;
    bool subspace;
} mrac_simulation_spec;

typedef struct {
    const char *name;
    uint64_t seed;
    mrac_plant_spec plant;
    mrac_reference_spec reference;
    mrac_controller_spec controller;
    mrac_list command, disturbance; /* of mrac_signal_spec */
    mrac_domain_spec domain;
    mrac_limiter_spec limiter;
    mrac_adaptation_spec adaptation;
    mrac_actuator_spec actuator;
    mrac_simulation_spec simulation;
    size_t dimension;
    mrac_approx_spec approx;
} mrac_spec;

/* What every feature block takes beside its own keys. */
typedef struct {
    double gain;
    uint64_t seed;
} mrac_block_spec;

#endif
