/* What lies between the command u and the plant. Each input has its own, in this order: a delay, a
 * position limit, a lag with a rate limit, and a transfer function. The search for margins adds a
 * perturbation before those and a kick after them, which the controller's design never sees. */
#pragma once

#include "diagram/run.h"

/* In controllable canonical form, with time scaled by `frequency` so that each state has the unit
 * of u. */
typedef struct {
    size_t order;
    double frequency; /* rad/s */
    double *feedback; /* [order] */
    double *output;   /* [order] */
    double direct;    /* the gain at infinite frequency */
    /* At low frequencies it acts as this gain and this delay, in s. */
    double static_gain, slow_delay;
} mrac_transfer_function;

typedef struct {
    double delay;     /* s */
    double low, high; /* infinite without a limit */
    double bandwidth; /* rad/s; 0 without a lag */
    double rate;      /* per s; infinite without a limit */
    mrac_transfer_function transfer;
} mrac_servo;

typedef struct {
    size_t inputs;
    mrac_servo *servos; /* [inputs] */
    /* Whether any input has that key, whatever value a seed gives it. */
    bool delayed, limited, lagged, rate_limited, filtered;
} mrac_actuator;

typedef struct {
    double delay, gain;
} mrac_perturbation;

/* A pulse that is added to the plant's input. */
typedef struct {
    double start, end;      /* both 0 if there is none */
    double *amplitude;      /* [inputs] */
    bool acts;              /* on the piece of time that the run has entered */
    double last_saturation; /* the latest time at which an actuator was at one of its limits */
} mrac_kick;

/* ---- In actuator_keys.c. `period` is the controller's, or 0. ---- */

extern const mrac_key mrac_actuator_keys[], mrac_perturbation_keys[];

typedef struct {
    mrac_matrix delay, limit, range, bandwidth, rate, numerator, denominator;
} mrac_actuator_spec;

mrac_actuator mrac_actuator_read(mrac_scope *scope, mrac_symbols *symbols, size_t inputs,
                                 double period);
mrac_perturbation mrac_perturbation_read(mrac_scope *scope, mrac_symbols *symbols, double period);

bool mrac_actuator_is_ideal(const mrac_actuator *actuator);

/* ---- In actuator.c ---- */

/* The numbers that a seed may change, in their order for each input. The coefficients are the
 * transfer function's `feedback` and then its `output`. */
enum {
    MRAC_SERVO_LOW,
    MRAC_SERVO_HIGH,
    MRAC_SERVO_LEAST_RATE,
    MRAC_SERVO_RATE,
    MRAC_SERVO_BANDWIDTH,
    MRAC_SERVO_FREQUENCY,
    MRAC_SERVO_DIRECT,
    MRAC_SERVO_COEFFICIENTS
};

/* One past the last input, this is the number of them all. */
size_t mrac_servo_first_parameter(const mrac_actuator *actuator, size_t input);

/* All but the delay, from the signal `u` to `u_actual` and, behind a rate limit, `wanted_rates`.
 * Its numbers are the signal `parameters` if they are `drawn`, and otherwise constants. */
mrac_diagram *mrac_actuator_diagram(mrac_scope *scope, const mrac_actuator *actuator,
                                    const mrac_design *design, bool drawn);

/* The box after the delay, which turns `command` into `actual`. */
typedef struct {
    const mrac_actuator *actuator;         /* as drawn for the run */
    const mrac_diagram_programs *programs; /* of its diagram */
    double *command;                       /* [inputs] */
    double *actual;                        /* [inputs] set when the component is created */
} mrac_actuator_wiring;

typedef struct {
    size_t count;
    const double *gain, *in;
    double *out;
} mrac_gain_wiring;

typedef struct {
    size_t count;
    mrac_kick *kick;
    const double *in;
    double *out;
} mrac_kick_wiring;

/* Their settings are those three, in the same order. */
extern const mrac_component_type mrac_actuator_dynamics, mrac_gain, mrac_kicked_input;

/* The diagram that an instance of the first runs. */
const mrac_diagram_run *mrac_actuator_run(const void *self);
