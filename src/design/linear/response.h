/* The exact frequency response of a closed feedback loop. */
#pragma once

#include "design/linear/feedback_loop.h"

#include <complex.h>

/* The rows of the three matrices are the plant's rates or next states, and then its outputs. */
typedef struct {
    const mrac_feedback_loop *loop;
    size_t order; /* the states of the plant and the controller */
    size_t size;  /* of the loop's equations: `order` and the inputs */
    mrac_matrix from_state, from_input;
    mrac_matrix from_earlier_input;   /* that of one tick before, which a delay leaves in force */
    double *input_lags, *output_lags; /* the delays, in whole ticks if there is a period */
    double complex *matrix, *row, *column; /* scratch */
    size_t *pivots;
} mrac_response;

mrac_response mrac_response_new(mrac_scope *scope, const mrac_feedback_loop *loop);

/* Replaces the delay of one input. */
void mrac_response_set_delay(mrac_scope *scope, mrac_response *self, size_t input, double delay);

/* The logarithm of the characteristic function, whose zeros are the closed loop's poles, at
 * s = j omega or z = exp(j omega T). Far from the origin that function tends to s^order. */
double complex mrac_response_at(const mrac_response *self, double omega);

/* 1/(1 + L) at the frequency of the latest mrac_response_at, where L is the loop's gain at that
 * input with the others closed. */
double complex mrac_response_sensitivity(const mrac_response *self, size_t input);

/* ---- In nyquist.c ----
 * Follows the frequency axis, to count a loop's unstable poles and to find its crossovers. */

/* At one input. The delay margin is the least phase lag over the frequency at a crossover. Under
 * sampling, that is exact only where it is a whole number of ticks. */
typedef struct {
    size_t input;
    bool skips_gain_margins;
    mrac_input_margins margins;
    double peak;      /* of |T| = |L/(1 + L)| */
    double peak_rate; /* of omega |T| */
    bool high_at_end; /* |L| is above 1 at the Nyquist frequency */
} mrac_crossovers;

/* The caller sets the first two members of each of `found` [count]. */
mrac_stability mrac_nyquist_sweep(mrac_scope *scope, const mrac_response *response, size_t count,
                                  mrac_crossovers *found);
