/* Sweeps the fixed linear loop's frequency response for its crossovers. */
#include "loop/linear_loop.h"
#include "loop/runner.h"

#include <mrac/linear.h>
#include <string.h>

/* The sweep runs from this share of the loop's slowest rate to this multiple of its fastest. */
static const double lowest_share = 1e-3, highest_multiple = 100;
/* Each step in frequency is between these shares, and turns no phase by more than `most_turn`. */
static const double widest_step = 0.05, finest_step = 1e-6, most_turn = 0.3;
/* A gain this small, or this large, is not followed, and is no margin. */
static const double negligible = 1e-6;
enum { BISECTIONS = 30, MOST_POINTS = 20000 };

typedef struct {
    mrac_linear_loop loop;
    double nyquist; /* rad/s; infinite for a continuous controller */
    mrac_linear_margins *out;
} sweep;

typedef struct {
    double omega;
    double complex gains[MRAC_MAX_MARGIN_STATES];
    double complex ratio; /* of det(I + L) with the hardware to that without */
} point;

/* A digital loop's response ends at the Nyquist frequency, and is held from there on. */
static point evaluate(const sweep *self, double omega) {
    point found = {omega};
    double complex ideal = mrac_linear_loop_at(&self->loop, omega, true);
    found.ratio = mrac_linear_loop_at(&self->loop, fmin(omega, self->nyquist), false) / ideal;
    memcpy(found.gains, self->loop.gains, self->out->inputs * sizeof *found.gains);
    return found;
}

static bool is_above_one(double complex gain) {
    return cabs(gain) > 1;
}

static bool is_above_axis(double complex gain) {
    return cimag(gain) > 0;
}

static point bisect(const sweep *self, point low, double high, size_t input,
                    bool (*side)(double complex)) {
    for (int i = 0; i < BISECTIONS; i++) {
        point middle = evaluate(self, (low.omega + high) / 2);
        if (side(middle.gains[input]) == side(low.gains[input]))
            low = middle;
        else
            high = middle.omega;
    }
    return low;
}

/* Where the gain is real. */
static void note_gain_margin(mrac_input_margins *margins, double complex gain) {
    double factor = -1 / creal(gain);
    if (factor > 1 && factor < 1 / negligible)
        margins->gain_up = fmin(margins->gain_up, factor);
    if (factor <= 1 && factor > negligible)
        margins->gain_down = fmax(margins->gain_down, factor);
}

/* Where the gain has size 1. */
static void note_phase_margin(mrac_input_margins *margins, double complex gain, double omega) {
    double phase = carg(-gain);
    margins->delay = fmin(margins->delay, (phase < 0 ? phase + 2 * M_PI : phase) / omega);
    if (fabs(phase) < margins->phase) {
        margins->phase = fabs(phase);
        margins->crossover = omega;
    }
}

static void note_crossings(const sweep *self, const point *from, const point *to) {
    for (size_t i = 0; i < self->out->inputs; i++) {
        mrac_input_margins *margins = &self->out->at[i];
        double complex a = from->gains[i], b = to->gains[i];
        if (is_above_one(a) != is_above_one(b)) {
            point crossing = bisect(self, *from, to->omega, i, is_above_one);
            note_phase_margin(margins, crossing.gains[i], crossing.omega);
        }
        bool may_matter = 2 * cabs(a) * fmin(margins->gain_up, 1 / negligible) > 1;
        if (is_above_axis(a) != is_above_axis(b) && creal(a) < 0 && creal(b) < 0 && may_matter)
            note_gain_margin(margins, bisect(self, *from, to->omega, i, is_above_axis).gains[i]);
    }
}

static double largest_turn(const sweep *self, const point *from, const point *to) {
    double turn = fabs(carg(to->ratio / from->ratio));
    for (size_t i = 0; i < self->out->inputs; i++)
        if (cabs(from->gains[i]) > negligible)
            turn = fmax(turn, fabs(carg(to->gains[i] / from->gains[i])));
    return turn;
}

static void note_end(const sweep *self, const point *end) {
    for (size_t i = 0; i < self->out->inputs; i++)
        if (fabs(cimag(end->gains[i])) < most_turn * fabs(creal(end->gains[i])))
            note_gain_margin(&self->out->at[i], end->gains[i]);
}

/* Returns whether the loop is stable. It is without its hardware, so by the argument principle it
 * is with it if the phase of the ratio comes back to zero. */
static bool run_sweep(mrac_scope *scope, const sweep *self, double lowest, double highest) {
    point now = evaluate(self, lowest);
    double phase = carg(now.ratio), step = widest_step;
    point at_rest = evaluate(self, lowest * negligible);
    note_end(self, &at_rest);
    for (int count = 0; now.omega < highest && count < MOST_POINTS; count++) {
        mrac_poll(scope);
        point next = evaluate(self, now.omega * (1 + step));
        double turn = largest_turn(self, &now, &next);
        if (turn <= most_turn || step < finest_step) {
            note_crossings(self, &now, &next);
            phase += carg(next.ratio / now.ratio);
            now = next;
        }
        step = turn < most_turn / 2 || step < finest_step ? fmin(2 * step, widest_step) : step / 2;
    }
    if (isfinite(self->nyquist))
        note_end(self, &now);
    return fabs(phase) < M_PI / 2;
}

/* The fastest rate at which the hardware changes the loop's phase. */
static double hardware_rate(const mrac_loop_design *design) {
    const mrac_environment *nominal = &design->environment;
    double delay = design->controller.delay + design->controller.period, rate = 0;
    for (size_t j = 0; j < nominal->sensor.count; j++)
        delay = fmax(delay, nominal->sensor.delay[j]);
    for (size_t i = 0; i < nominal->actuator.inputs; i++) {
        const mrac_servo *servo = &nominal->actuator.servos[i];
        delay = fmax(delay, servo->delay);
        rate = fmax(rate, fmax(servo->bandwidth, servo->transfer.frequency));
    }
    return delay > 0 ? fmin(fmax(rate, 1 / delay), 10 / delay) : rate;
}

static const char *find_margins(mrac_scope *scope, const mrac_loop_design *design,
                                mrac_linear_margins *out) {
    const mrac_design *nominal = &design->nominal;
    if (design->law_traits.defines_u)
        return "the law defines u itself, so there is no fixed loop";
    if (nominal->states > MRAC_MAX_MARGIN_STATES || nominal->inputs > MRAC_MAX_MARGIN_STATES)
        return "they are found for at most 20 states and inputs";
    mrac_spectrum_bounds closed = mrac_eigenvalue_bounds(
        scope,
        mrac_sum(scope, 1, nominal->A, 1, mrac_product(scope, nominal->effective_B, nominal->Kx)));
    if (!(closed.abscissa < 0))
        return "the fixed loop is unstable";
    double period = design->controller.period;
    sweep self = {mrac_linear_loop_new(scope, design), period > 0 ? M_PI / period : INFINITY, out};
    out->inputs = nominal->inputs;
    for (size_t i = 0; i < out->inputs; i++)
        out->at[i] = (mrac_input_margins){INFINITY, 0, INFINITY, NAN, INFINITY};
    double fastest = fmax(fmax(closed.radius, mrac_eigenvalue_bounds(scope, nominal->A).radius),
                          hardware_rate(design));
    bool stable =
        run_sweep(scope, &self, -lowest_share * closed.abscissa, highest_multiple * fastest);
    return stable ? NULL : "the fixed loop is unstable behind this hardware";
}

typedef struct {
    const mrac_model *model;
    mrac_linear_margins *out;
} request;

static void answer(mrac_scope *scope, void *context) {
    const request *asked = context;
    if (asked->model->kind != &mrac_loop_kind)
        mrac_fail(scope, MRAC_BAD_INPUT, "only a closed loop has margins");
    asked->out->absent =
        find_margins(scope, &((const mrac_loop_model *)asked->model)->design, asked->out);
    if (asked->out->absent)
        asked->out->inputs = 0;
}

mrac_code mrac_find_linear_margins(const mrac_model *model, mrac_linear_margins *margins,
                                   mrac_error *error) {
    return mrac_try_apart(error, answer, &(request){model, margins});
}
