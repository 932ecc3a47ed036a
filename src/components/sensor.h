/* What lies between the plant's state and the measurement y. In this order: the outputs that are
 * measured, a delay, a bias, noise and quantisation. */
#ifndef MRAC_COMPONENTS_SENSOR_H
#define MRAC_COMPONENTS_SENSOR_H

#include "components/component.h"
#include "components/noise.h"
#include "scenario/expression.h"

/* It holds compiled expressions, so it belongs to one thread. */
typedef struct {
    bool present, delayed, noisy;                 /* the scenario has the section, and those keys */
    size_t count;                                 /* of measurements */
    mrac_expressions output;                      /* [count], or empty for x itself */
    const double *delay, *bias, *noise, *quantum; /* [count] each */
    double period;     /* of the controller that reads it, or 0 for a continuous one */
    double bandwidth;  /* of the noise under a continuous controller, in rad/s; otherwise 0 */
    mrac_noise *tones; /* [count] that noise, or NULL */
} mrac_sensor;

/* ---- In sensor_keys.c ---- */

extern const mrac_key mrac_sensor_keys[];

/* `symbols` must have the states. */
mrac_sensor mrac_sensor_read(mrac_scope *scope, mrac_symbols *symbols, double period);

/* C, the derivative of the outputs by x at x = 0 and t = 0. */
mrac_matrix mrac_sensor_linearise(mrac_scope *scope, const mrac_sensor *sensor, size_t states);

/* ---- In sensor.c. The two boxes around the delay have this as their settings. ---- */

typedef struct {
    const mrac_sensor *sensor; /* as drawn for the run */
    const double *in;
    double *out;
} mrac_sensor_wiring;

/* From x to the outputs. */
extern const mrac_component_type mrac_sensor_outputs;

/* Adds the bias and the noise, and quantises. */
extern const mrac_component_type mrac_sensor_errors;

#endif
