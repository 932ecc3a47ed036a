#include "loop/shield/trial.h"

#include "base/random.h"

/* A trial's choices are x, the sensors' noise, the hidden states, then these for each input... */
enum {
    POSITION, /* the actuator's, before the delayed outputs arrive */
    EARLIER,
    LATER,         /* those outputs, before and after they switch */
    SWITCH,        /* the time at which they switch */
    OUTPUT,        /* the output that the shield only just accepts */
    OFFSET,        /* of the true actuator's position from the nominal one */
    EFFECTIVENESS, /* within limiter.effectiveness, if that is given */
    PER_INPUT
};

/* ...and last these. */
enum {
    EFFORT, /* the size of the inputs beside that of x */
    TIME,
    LEAD, /* if it is positive, the trial starts this share of a horizon before an edge */
    PER_TRIAL
};

enum { MOST_SCALINGS = 12, MOST_HORIZONS = 6, SURVEYS = 4, SURVEY_TICKS = 3000 };

/* Control counts as handed back once the gauge is below this share of the level. */
static const double hand_back = 0.9;

static double between(double low, double high, double choice) {
    return low + (high - low) * (1 + choice) / 2;
}

mrac_trials mrac_trials_new(mrac_scope *scope, const mrac_backup_plant *plant,
                            mrac_extreme_draws draws, mrac_shield *shield, double longest_delay) {
    mrac_true_loop *loop = mrac_true_loop_new(scope, plant, shield, longest_delay);
    size_t dimension = loop->states + loop->length + PER_INPUT * loop->inputs + PER_TRIAL;
    return (mrac_trials){plant, draws,     shield,
                         loop,  dimension, MRAC_NEW(scope, mrac_range, loop->length)};
}

/* From a fifth of the actuator's size to well past its range, which the cap keeps finite. */
static double input_size(const mrac_trials *self, size_t input, double effort) {
    const mrac_servo *servo = &self->plant->servos[input];
    double least = self->plant->size[input] / 5, most = 2 * (servo->high - servo->low);
    return least * pow(mrac_clamp(most / least, 1, 1e6), between(0, 1, effort));
}

/* How far a drawn actuator is from the nominal one, as a share. */
static double mismatch(const mrac_servo *drawn, const mrac_servo *nominal) {
    return fmax(fmax(fabs(drawn->rate / nominal->rate - 1), 0),
                fabs(drawn->bandwidth / nominal->bandwidth - 1) / 2);
}

/* The true actuator has taken those outputs that its own delay has let through. */
static void place_actuator(const mrac_trials *self, size_t i, double position, double offset) {
    mrac_true_loop *loop = self->loop;
    const mrac_servo *drawn = &loop->drawn.actuator.servos[i];
    double row[MRAC_STEP_COLUMNS], *own = &loop->position[i];
    position += offset * mismatch(drawn, &loop->design->environment.actuator.servos[i]);
    *own = mrac_clamp(position, drawn->low, drawn->high);
    for (size_t age = loop->kept; (double)age > loop->delays[i]; age--) {
        double share = fmin((double)age - loop->delays[i], 1);
        mrac_servo_row(drawn, share * loop->design->controller.period, 1, 1, row);
        mrac_servo_move(row, loop->sent[(loop->newest + age - 1) % loop->kept * loop->inputs + i],
                        own);
    }
}

/* Returns the point's gauge. */
static double set_point(const mrac_trials *self, const double *choices, const double *sizes,
                        double scale) {
    mrac_true_loop *loop = self->loop;
    const double *inputs = choices + loop->states + loop->length;
    double *u = mrac_true_loop_output(loop);
    for (size_t i = 0; i < loop->states; i++)
        loop->z[i] = scale * choices[i] * loop->design->domain.extent[i];
    for (size_t i = 0; i < loop->inputs; i++)
        loop->point[loop->states + i] = loop->v[i] = mrac_within_range(
            &self->shield->model, i, scale * sizes[i] * inputs[i * PER_INPUT + POSITION]);
    for (size_t k = 0; k <= loop->kept; k++) {
        for (size_t i = 0; i < loop->inputs; i++) {
            const double *own = inputs + i * PER_INPUT;
            bool is_later = (double)k >= between(0, (double)loop->kept, own[SWITCH]);
            u[i] = scale * sizes[i] * own[k == loop->kept ? OUTPUT : is_later ? LATER : EARLIER];
            u[i] = mrac_clamp(u[i], -self->shield->cap[i], self->shield->cap[i]);
        }
        if (k < loop->kept)
            mrac_true_loop_send(loop);
    }
    if (loop->sensor.count || loop->drawn.sensor.delayed)
        mrac_true_loop_rate(loop, loop->z);
    mrac_true_loop_measure(loop);
    return mrac_true_loop_gauge(loop, 2 * self->shield->model.level);
}

/* Scales the point onto the level by regula falsi. The gauge is linear until a limit is reached. */
static bool scale_point(const mrac_trials *self, mrac_trial *trial, const double *sizes) {
    double level = self->shield->model.level, ends[2] = {0, INFINITY}, gauges[2] = {0, 0};
    for (int k = 1;; k++) {
        double gauge = fmin(set_point(self, trial->choices, sizes, trial->scale), 2);
        if (fabs(gauge / level - 1) < 0.005 || k > MOST_SCALINGS)
            return gauge > 0.95 * level;
        ends[gauge > level] = trial->scale;
        gauges[gauge > level] = gauge;
        double share = fmax((level - gauges[0]) / (gauges[1] - gauges[0]), k > 2 ? 0.3 : 0);
        trial->scale = k == MOST_SCALINGS ? ends[0]
                       : isinf(ends[1])   ? trial->scale * fmin(level / gauge, 10)
                                          : ends[0] + share * (ends[1] - ends[0]);
    }
}

static double start_time(const mrac_trials *self, const mrac_environment *drawn,
                         const double *last) {
    double duration = drawn->clock->duration, t = between(0, duration, last[TIME]);
    double edge = mrac_signals_next_edge(&drawn->disturbance, t);
    double lead = last[LEAD] * self->shield->horizon * drawn->controller->period;
    return lead > 0 && edge < duration ? fmax(edge - lead / 2, 0) : t;
}

bool mrac_trial_place(const mrac_trials *self, mrac_trial *trial) {
    mrac_true_loop *loop = self->loop;
    const mrac_environment *drawn = &self->draws.items[trial->draw].environment;
    const double *choices = trial->choices, *last = choices + self->dimension - PER_TRIAL;
    const double *given = loop->design->limiter.effectiveness;
    size_t n = loop->states;
    double sizes[MRAC_SHIELD_MOST] = {0};
    mrac_true_loop_start(loop, drawn, start_time(self, drawn, last));
    memcpy(loop->noise, choices + n, n * sizeof(double));
    for (size_t i = n; i < loop->length; i++)
        loop->z[i] = between(self->hidden[i].low, self->hidden[i].high, choices[n + i]);
    for (size_t i = 0; i < loop->inputs; i++)
        sizes[i] = input_size(self, i, last[EFFORT]);
    bool found = scale_point(self, trial, sizes);
    for (size_t i = 0; i < loop->inputs; i++) {
        const double *own = choices + n + loop->length + i * PER_INPUT;
        place_actuator(self, i, loop->v[i],
                       own[OFFSET] * fmin(trial->scale * sizes[i], self->plant->size[i]));
        if (given)
            loop->gain[i] = between(given[0] / drawn->least[i], given[1] / drawn->greatest[i],
                                    own[EFFECTIVENESS]);
    }
    return found;
}

double mrac_trial_run(const mrac_trials *self, mrac_trial *trial) {
    mrac_true_loop *loop = self->loop;
    double horizon = self->shield->horizon, enough = hand_back * self->shield->model.level;
    mrac_trial_place(self, trial);
    for (size_t tick = 1, check = loop->kept + (size_t)(horizon / 16);; tick++) {
        mrac_true_loop_tick(loop);
        mrac_true_loop_back_up(loop);
        if (loop->peak >= 1 || (double)tick > MOST_HORIZONS * horizon + (double)loop->kept)
            return 1;
        if (tick < check)
            continue;
        if (mrac_true_loop_gauge(loop, enough) <= enough)
            return loop->peak;
        check += 1 + check / 2;
    }
}

/* ---- Hidden states ---- */

static void pass_through_shield(mrac_true_loop *loop, const double *asked) {
    static const double no_push[MRAC_SHIELD_MOST];
    double *u = mrac_true_loop_back_up(loop), verdict[2];
    mrac_rollout(&loop->shield->model, loop->point, no_push, u, asked, u, verdict);
    for (size_t i = 0; i < loop->inputs; i++)
        u[i] += (1 - verdict[0]) * (asked[i] - u[i]);
}

/* The law holds each output for a time between a few ticks and a few horizons. Most of the outputs
 * are at an end of the range that the shield lets through. */
static void survey_one_run(mrac_scope *scope, const mrac_trials *self, size_t run, double ticks) {
    mrac_true_loop *loop = self->loop;
    uint64_t stream = mrac_stream(run, "shield.survey"), drawn = 0;
    double asked[MRAC_SHIELD_MOST] = {0}, until = 0;
    mrac_true_loop_start(loop, &self->draws.items[run % self->draws.count].environment, 0);
    for (size_t tick = 0; (double)tick < ticks && loop->peak < 1; tick++) {
        for (size_t i = loop->states; i < loop->length; i++)
            self->hidden[i] = run || tick
                                  ? mrac_range_hull(self->hidden[i], mrac_range_at(loop->z[i]))
                                  : mrac_range_at(loop->z[i]);
        if ((double)tick >= until) {
            mrac_poll(scope);
            until += self->shield->horizon *
                     pow(10, between(-1.5, 0.5, 2 * mrac_uniform(stream, drawn++) - 1));
            for (size_t i = 0; i < loop->inputs; i++)
                asked[i] = mrac_within_range(&self->shield->model, i,
                                             input_size(self, i, 1) *
                                                 (2 * mrac_uniform(stream, drawn++) - 1));
        }
        pass_through_shield(loop, asked);
        mrac_true_loop_tick(loop);
    }
}

/* One run lasts as long as the scenario's, for the sake of states that drift. */
void mrac_survey_hidden_states(mrac_scope *scope, const mrac_trials *self) {
    const mrac_loop_design *design = self->loop->design;
    double ticks = design->clock.duration / design->controller.period;
    for (size_t run = 0; self->loop->length > self->loop->states && run < SURVEYS; run++)
        survey_one_run(scope, self, run, run ? fmin(ticks, SURVEY_TICKS) : ticks);
}
