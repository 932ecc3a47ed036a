/* The shield's prediction of where the backup controller would take the state. docs/appendix.md
 * describes it. States are in radii of the domain, and matrices are stored row by row. */
#pragma once

#include "base/short_vectors.h"

#include <string.h>

/* The most states and inputs, taken together, that a shield can have. Generated code has its own
 * shield's number here. */
enum { MRAC_SHIELD_MOST = 24 };

// piece: mrac_shield_model
/* The columns of a table that has a row for each actuator, over one step. */
enum {
    MRAC_STEP_LOWEST, /* its range */
    MRAC_STEP_HIGHEST,
    MRAC_STEP_SETTLING, /* the share of the way to a constant command that it goes */
    MRAC_STEP_PURSUIT,  /* the same for a command that is renewed at each tick of the step */
    MRAC_STEP_REACH,    /* the longest move that its rate limit allows */
    MRAC_STEP_MEAN,     /* the share of the move that counts in its mean position */
    MRAC_STEP_COLUMNS
};

typedef struct {
    size_t states, inputs;
    size_t delay;              /* in ticks */
    size_t strides;            /* the backup's steps in a rollout, each a whole number of ticks */
    mrac_real level;           /* a point is accepted if its gauge is no higher */
    const mrac_real *K;        /* [inputs, states + inputs] the backup's gain on [x; delta] */
    const mrac_real *Lambda;   /* [inputs, 2] the ends of the effectiveness's range */
    const mrac_real *plant[2]; /* [states, inputs + states] [B A] over a tick, and over a stride */
    const mrac_real *servo[2]; /* the same for the actuators, with a margin in a stride's limits */
} mrac_shield_model;

// piece: mrac_servo_move
/* Moves an actuator's position towards the command v. Returns its mean position in that step. */
static inline mrac_real mrac_servo_move(const mrac_real *servo, mrac_real v, mrac_real *delta) {
    mrac_real from = *delta,
              move = mrac_clamp(servo[MRAC_STEP_PURSUIT] * (v - from),
                                servo[MRAC_STEP_SETTLING] * (servo[MRAC_STEP_LOWEST] - from),
                                servo[MRAC_STEP_SETTLING] * (servo[MRAC_STEP_HIGHEST] - from));
    move = mrac_clamp(move, -servo[MRAC_STEP_REACH], servo[MRAC_STEP_REACH]);
    *delta = from + move;
    return from + servo[MRAC_STEP_MEAN] * move;
}

// piece: mrac_ends
/* A number at each end of the effectiveness's range. */
typedef struct {
    mrac_real low, high;
} mrac_ends;

// piece: mrac_ends_dot
static inline mrac_ends mrac_ends_dot(const mrac_real *row, const mrac_ends *z, size_t count) {
    mrac_ends sum = {0, 0};
    for (size_t j = 0; j < count; j++) {
        sum.low += row[j] * z[j].low;
        sum.high += row[j] * z[j].high;
    }
    return sum;
}

// piece: mrac_plant_move
/* Advances x in z = [the plant's input; x]. Returns the larger of the two squared norms of x. */
static inline mrac_real mrac_plant_move(const mrac_real *plant, size_t n, size_t l, mrac_ends *z) {
    mrac_ends next[MRAC_SHIELD_MOST], square = {0, 0};
    for (size_t i = 0; i < n; i++) {
        next[i] = mrac_ends_dot(plant + i * (l + n), z, l + n);
        square.low += next[i].low * next[i].low;
        square.high += next[i].high * next[i].high;
    }
    for (size_t i = 0; i < n; i++)
        z[l + i] = next[i];
    return square.low > square.high ? square.low : square.high;
}

// piece: mrac_gauge
/* The largest norm of x through the queue, one tick of u, and then the backup. It returns early
 * once that is above `enough`. `memory` is [delta; queue]: the actuators' positions after the
 * outputs that are still on their way, and their mean positions under each of those, oldest first.
 */
static inline mrac_real mrac_gauge(const mrac_shield_model *model, const mrac_real *x,
                                   const mrac_real *memory, const mrac_real *u, mrac_real enough) {
    const size_t n = model->states, l = model->inputs, ticks = model->delay + 1;
    mrac_ends z[2 * MRAC_SHIELD_MOST], v[MRAC_SHIELD_MOST], *delta = z + l + n;
    mrac_real peak = mrac_dot(x, x, n);
    for (size_t i = 0; i < n; i++)
        z[l + i].low = z[l + i].high = x[i];
    for (size_t i = 0; i < l; i++) {
        delta[i].low = delta[i].high = memory[i];
        v[i].low = v[i].high = u[i];
    }
    for (size_t k = 0; k < ticks + model->strides && peak <= enough * enough; k++) {
        const size_t backing_up = k >= ticks;
        for (size_t i = 0; backing_up && i < l; i++)
            v[i] = mrac_ends_dot(model->K + i * (n + l), z + l, n + l);
        for (size_t i = 0; i < l; i++) {
            const mrac_real *servo = model->servo[backing_up] + i * MRAC_STEP_COLUMNS;
            if (k < model->delay) {
                z[i].low = z[i].high = memory[(k + 1) * l + i];
            } else {
                z[i].low = mrac_servo_move(servo, v[i].low, &delta[i].low);
                z[i].high = mrac_servo_move(servo, v[i].high, &delta[i].high);
            }
            z[i].low *= model->Lambda[2 * i];
            z[i].high *= model->Lambda[2 * i + 1];
        }
        const mrac_real square = mrac_plant_move(model->plant[backing_up], n, l, z);
        peak = square <= peak ? peak : square;
    }
    return MRAC_LIBM(sqrt)(peak);
}

// piece: mrac_shield_accepts
/* Whether it accepts a share of the way from the backup to u, with that share of the command's push
 * on x. `point` is [x; delta; queue]. It never accepts what is not finite. */
static inline int mrac_shield_accepts(const mrac_shield_model *model, const mrac_real *point,
                                      const mrac_real *push, const mrac_real *backup,
                                      const mrac_real *u, mrac_real share) {
    mrac_real x[MRAC_SHIELD_MOST], v[MRAC_SHIELD_MOST];
    for (size_t i = 0; i < model->states; i++)
        x[i] = point[i] + share * push[i];
    for (size_t i = 0; i < model->inputs; i++)
        v[i] = backup[i] + share * (u[i] - backup[i]);
    return mrac_gauge(model, x, point + model->states, v, model->level) <= model->level;
}

// piece: mrac_rollout
/* Sets out[0] to the backup's share mu. Sets out[1] to 1 if that is at least a half although the
 * baseline alone would have passed, and otherwise to 0. A law that is merely learning at the edge
 * is often overridden by less. It takes at most six rollouts. */
static inline void mrac_rollout(const mrac_shield_model *model, const mrac_real *point,
                                const mrac_real *push, const mrac_real *backup, const mrac_real *u,
                                const mrac_real *baseline, mrac_real *out) {
    mrac_real passed = 0, step = 1;
    out[0] = out[1] = 0;
    if (mrac_shield_accepts(model, point, push, backup, u, 1))
        return;
    for (int k = 0; k < 4; k++) {
        step /= 2;
        if (mrac_shield_accepts(model, point, push, backup, u, passed + step))
            passed += step;
    }
    out[0] = 1 - passed;
    if (2 * passed <= 1)
        out[1] = (mrac_real)mrac_shield_accepts(model, point, push, backup, baseline, 1);
}

// end of piece
