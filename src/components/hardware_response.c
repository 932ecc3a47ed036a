#include "components/hardware_response.h"

#include <math.h>

static double complex transfer_response(const mrac_transfer_function *transfer, double omega) {
    double complex top = 0, bottom = 1;
    for (size_t k = transfer->order; k-- > 0;) {
        double complex s = I * omega / transfer->frequency;
        top = top * s + transfer->output[k];
        bottom = bottom * s + transfer->feedback[k];
    }
    return transfer->direct + top / bottom;
}

double complex mrac_input_response(const mrac_hardware *hardware, size_t input, double omega) {
    const mrac_servo *servo = &hardware->actuator->servos[input];
    double half_tick = omega * hardware->controller->period / 2;
    double lag = half_tick + omega * (hardware->controller->delay + servo->delay);
    double complex response = cexp(-I * lag) * transfer_response(&servo->transfer, omega);
    if (half_tick != 0)
        response *= sin(half_tick) / half_tick;
    return servo->bandwidth > 0 ? response / (1 + I * omega / servo->bandwidth) : response;
}

double complex mrac_sensor_response(const mrac_hardware *hardware, size_t measurement,
                                    double omega) {
    return cexp(-I * omega * hardware->sensor->delay[measurement]);
}

bool mrac_hardware_is_instant(const mrac_hardware *hardware) {
    mrac_actuator unlimited = *hardware->actuator;
    unlimited.limited = false;
    bool instant = mrac_actuator_is_ideal(&unlimited) && hardware->controller->period == 0 &&
                   hardware->controller->delay == 0;
    for (size_t j = 0; j < hardware->sensor->count; j++)
        instant &= hardware->sensor->delay[j] == 0;
    return instant;
}
