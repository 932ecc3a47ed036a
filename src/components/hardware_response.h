/* The frequency response of the hardware, for signals too small to meet a limit. Noise and
 * quantisation are left out. Each frequency is in rad/s. */
#ifndef MRAC_COMPONENTS_HARDWARE_RESPONSE_H
#define MRAC_COMPONENTS_HARDWARE_RESPONSE_H

#include "components/actuator.h"
#include "components/baseline.h"
#include "components/sensor.h"

#include <complex.h>

typedef struct {
    const mrac_controller_spec *controller;
    const mrac_actuator *actuator;
    const mrac_sensor *sensor;
} mrac_hardware;

/* From the controller's u to the plant's input: the sample-and-hold, the computation delay, and the
 * actuator's delay, lag and transfer function. The hold counts as (1 - exp(-sT))/(sT), which leaves
 * out aliasing, so it is right only well below the Nyquist frequency pi/T. */
double complex mrac_input_response(const mrac_hardware *hardware, size_t input, double omega);

/* From an output of the plant to its measurement: the sensor's delay. */
double complex mrac_sensor_response(const mrac_hardware *hardware, size_t measurement,
                                    double omega);

/* Whether every response is 1 at every frequency. */
bool mrac_hardware_is_instant(const mrac_hardware *hardware);

#endif
