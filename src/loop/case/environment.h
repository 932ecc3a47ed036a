/* Everything outside the controller, for one draw of the parameters. */
#pragma once

#include "controller/baseline.h"
#include "design/reasons.h"
#include "equations/interval.h"
#include "hardware/sensor.h"
#include "hardware/signals.h"

/* It belongs to one thread. */
typedef struct {
    const mrac_clock *clock;
    mrac_plant plant;
    mrac_actuator actuator;
    mrac_sensor sensor;
    mrac_perturbation perturbation;
    mrac_kick *kick;                        /* NULL outside a run */
    const mrac_controller_spec *controller; /* for its timing */
    mrac_signals command;                   /* outputs [commands] */
    mrac_signals disturbance; /* outputs [inputs + states]: those for f, then those for d */
    double *least, *greatest; /* [inputs] the range of Lambda in a run */
    bool time_varying;        /* something depends on t other than through declared edges */
} mrac_environment;

/* Reads the keys plant, actuator, sensor, perturbation, command and disturbance with the
 * parameters at their medians. */
mrac_environment mrac_environment_read(mrac_scope *scope, mrac_symbols *symbols,
                                       const mrac_catalog *catalog, const mrac_clock *clock,
                                       const mrac_controller_spec *controller);

/* The same with the parameters that `symbols` draws. */
mrac_environment mrac_environment_draw(mrac_scope *scope, const mrac_environment *nominal,
                                       mrac_symbols *symbols);

/* The mean over the measured states. A delay of every measurement acts as one of the input. */
double mrac_mean_sensor_delay(const mrac_environment *environment);

/* The pure delay round the loop through one input, in s: the sensor's, the computation's and the
 * actuator's. */
double mrac_loop_delay(const mrac_environment *environment, size_t input);

/* The longest such delay, with those that the hold and the actuator's dynamics add at low
 * frequencies. */
double mrac_loop_lag(const mrac_environment *environment);

/* The next edge after t, where a signal jumps or kinks, or else the end of the run. */
double mrac_environment_piece_end(const mrac_environment *environment, double t);

/* Sets the signals for the piece from t to the next edge, on which they are smooth. */
void mrac_environment_enter(const mrac_environment *environment, double t);

/* The limiter's proof and the tracking bound both assume an ideal loop whose uncertainty is
 * matched. Returns each way in which this one is not, and then MRAC_NO_REASON. */
const mrac_reason *mrac_broken_assumptions(mrac_scope *scope, const mrac_environment *environment);

/* ---- The ranges of one draw that the limiter's design has to cover, in ranges.c ---- */

/* A true column of B, as a multiple of the nominal one. */
typedef struct {
    double factor; /* the closest; 1 if the nominal column is zero */
    bool parallel; /* that multiple is the column itself */
} mrac_column_match;

mrac_column_match mrac_match_column(mrac_matrix nominal, mrac_matrix B, size_t input);

/* Of Lambda times that factor. If Lambda changes in time, this rests on a search. */
mrac_range mrac_effectiveness_range(mrac_matrix nominal_B, const mrac_environment *environment,
                                    size_t input);

/* Sets ranges [inputs] to enclose the disturbances of f over the run, for any seed of their noise.
 * Returns false if that of an expression could not be proved. */
bool mrac_disturbance_ranges(mrac_scope *scope, const mrac_symbols *symbols,
                             const mrac_environment *environment, mrac_range *ranges);

/* Whether `outer` contains `inner`, to within rounding. */
bool mrac_range_covers(mrac_range outer, mrac_range inner);
