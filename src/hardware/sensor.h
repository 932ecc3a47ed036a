/* What lies between the plant's state and the measurement y. In this order: the outputs that are
 * measured, a delay, a bias, noise and quantisation. */
#pragma once

#include "hardware/actuator.h"
#include "hardware/noise.h"
#include "plant/plant_model.h"

/* sensor.output, compiled once for a case. */
typedef struct {
    const mrac_plant_graph *plant;
    const mrac_program *program;
    mrac_matrix C;       /* its derivative by x, where the plant is linearised */
    mrac_matrix at_trim; /* its value there, as a column */
    bool uses_time;
    const bool *uses_input; /* [inputs], or NULL if it uses none */
} mrac_sensor_outputs;

/* Two runs that differ slightly round differently, and so never come together. One of them can
 * therefore record its rounding errors, for the other to take as its own. */
typedef struct {
    size_t ticks;   /* 0 to do neither. A run that may be diverging goes on past its last tick */
    double *errors; /* [ticks, measurements] */
    bool replays;
} mrac_rounding_log;

/* It holds a workspace, so it belongs to one thread. */
typedef struct {
    bool present, delayed, noisy;                 /* the scenario has the section, and those keys */
    size_t count;                                 /* of measurements */
    const mrac_sensor_outputs *outputs;           /* NULL for x itself */
    mrac_workspace *work;                         /* of their program */
    const double *delay, *bias, *noise, *quantum; /* [count] each */
    double period;     /* of the controller that reads it, or 0 for a continuous one */
    double bandwidth;  /* of the noise under a continuous controller, in rad/s; otherwise 0 */
    mrac_noise *tones; /* [count] that noise, or NULL */
    mrac_rounding_log rounding;
} mrac_sensor;

extern const mrac_key mrac_sensor_keys[];

/* NULL without sensor.output. */
const mrac_sensor_outputs *mrac_sensor_outputs_read(mrac_scope *scope, const mrac_plant *nominal);

/* `symbols` must have the states. */
mrac_sensor mrac_sensor_read(mrac_scope *scope, mrac_symbols *symbols,
                             const mrac_sensor_outputs *outputs, double period);

/* Refuses an output that depends on an input which follows it without any lag. */
void mrac_check_feedthrough(mrac_scope *scope, const mrac_sensor *sensor,
                            const mrac_actuator *actuator);

typedef struct {
    const mrac_sensor *sensor; /* as drawn for the run */
    const double *in;
    double *out;
    const mrac_plant *plant; /* as drawn for the run */
} mrac_sensor_wiring;

/* The boxes before and after the delay, which have that as their settings. The first computes the
 * outputs. The second adds the bias and the noise, and quantises. */
extern const mrac_component_type mrac_sensor_measurement, mrac_sensor_errors;
