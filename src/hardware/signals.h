/* Sums of signals of time: the commands, and the disturbances.
 * Edges cut time into pieces on which every signal is smooth. The solver enters one piece at a
 * time, and a signal keeps that piece's formula up to and including its end. */
#pragma once

#include "base/clock.h"
#include "diagram/component.h"
#include "hardware/noise.h"
#include "scenario/expression.h"

typedef enum {
    MRAC_CONSTANT,
    MRAC_STEP,
    MRAC_PULSE,
    MRAC_SQUARE,
    MRAC_SINE,
    MRAC_CHIRP,
    MRAC_NOISE,
    MRAC_DRYDEN,
    MRAC_TABLE,
    MRAC_EXPRESSION
} mrac_signal_type;

typedef struct {
    int type;                     /* mrac_signal_type */
    size_t channel, input, state; /* from 1; 0 if absent */
    double amplitude, start, end, period, omega, omega_end, phase, bandwidth;
    double sigma, length, speed;
    int axis; /* 0 for longitudinal */
    double time_scale, time_offset;
    const char *file, *column, *time_column, *value, *spectrum;
    mrac_matrix points;
    bool hold;
} mrac_signal_spec;

extern const mrac_key mrac_command_keys[], mrac_disturbance_keys[];

typedef struct {
    mrac_signal_spec spec;
    const char *path;
    size_t output;               /* what it adds to */
    mrac_expressions expression; /* MRAC_EXPRESSION */
    mrac_expressions rates;      /* its derivatives, if any are wanted */
    mrac_noise noise;            /* MRAC_NOISE and MRAC_DRYDEN */
    double level, slope, since;  /* on this piece: level + slope (t - since), or a factor */
    double anchor, sine, cosine; /* MRAC_SINE: a recent angle, and those functions of it */
} mrac_signal;

typedef struct {
    size_t count;
    mrac_signal *items;
    size_t orders;     /* of the derivatives that the controller reads */
    bool random;       /* it has noise, so it depends on the seed */
    bool time_varying; /* an expression depends on t, in ways that its edges do not show */
    double frequency;  /* the highest that is known, in rad/s */
    double edges;      /* how many there are in a run */
} mrac_signals;

/* In signal_keys.c. Reads the top-level list `name`, whose items have `keys`. The caller sets each
 * item's output. A command that is a column becomes an item for each entry, in consecutive
 * channels. */
mrac_signals mrac_signals_read(mrac_scope *scope, mrac_symbols *symbols, const char *name,
                               const mrac_key *keys, const mrac_clock *clock, size_t orders);

void mrac_signals_draw(const mrac_signals *signals, uint64_t seed);

/* The first edge after t, or infinity. */
double mrac_signals_next_edge(const mrac_signals *signals, double t);

/* Enters the piece that holds the time `inside`. */
void mrac_signals_enter(const mrac_signals *signals, double inside);

double mrac_signal_value(const mrac_signal *signal, double t);

/* Adds each signal to its element of `out`. */
void mrac_signals_add(const mrac_signals *signals, double t, double *out);

/* The same for their derivatives between edges. `out` is [orders, outputs]. */
void mrac_signals_add_rates(const mrac_signals *signals, double t, size_t outputs, double *out);

/* How many numbers hold that many outputs, and then their derivatives. */
static inline size_t mrac_signals_room(const mrac_signals *signals, size_t outputs) {
    return (1 + signals->orders) * outputs;
}
