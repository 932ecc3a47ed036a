/* The characteristic function has no poles, so it cannot hide a zero between nearby points: even a
 * nearly cancelled mode bends its logarithm. The axis is cut into bands on which that logarithm is
 * almost straight, so that no closed-loop pole is near. Its phase then counts the unstable poles,
 * by the argument principle.
 *
 * The sensitivity S = 1/(1 + L) has only those poles, so a polynomial follows it across a band.
 * |L| = 1 where Re S = 1/2, and L is real where Im S = 0. Each such point is bracketed by the
 * polynomial's turning points, and then found on S itself. */
#include "design/linear/response.h"

#include "base/turning_points.h"

#include <gsl/gsl_poly.h>

enum { DEGREE = MRAC_MOST_DEGREE, NODES = DEGREE + 1, BISECTIONS = 36, MOST_BANDS = 50000 };

/* How far the logarithm may move from node to node, and stray from its chord. */
static const double most_rise = 1, most_bend = 0.1;
/* A gain margin beyond this factor, either way, counts as no limit. */
static const double largest_factor = 1e6;
/* The polynomial's last Chebyshev terms, as a share of its swing. */
static const double fit_share = 1e-6;

typedef struct {
    const mrac_response *response;
    size_t count;
    mrac_crossovers *found;
    double total_delay;  /* no term of the characteristic function has more */
    double nodes[NODES]; /* Chebyshev's, on [-1, 1] */
    double from, to;     /* the band, in rad/s */
    double turn;         /* of the characteristic function's phase across it */
    double complex sensitivity[MRAC_MAX_MARGIN_STATES][NODES];
} sweep;

static double frequency(const sweep *self, double s) {
    return self->from + (self->to - self->from) * (s + 1) / 2;
}

static double complex sensitivity_at(const sweep *self, size_t input, double omega) {
    mrac_response_at(self->response, omega);
    return mrac_response_sensitivity(self->response, input);
}

/* Evaluates the band, and returns whether it is clear of the closed loop's poles. */
static bool evaluate_band(sweep *self) {
    double complex logs[NODES];
    for (size_t k = 0; k < NODES; k++) {
        logs[k] = mrac_response_at(self->response, frequency(self, self->nodes[k]));
        if (k > 0)
            logs[k] += 2 * M_PI * I * round(cimag(logs[k - 1] - logs[k]) / (2 * M_PI));
        if (k > 0 && !(cabs(logs[k] - logs[k - 1]) < most_rise))
            return false;
        for (size_t i = 0; i < self->count; i++)
            self->sensitivity[i][k] =
                mrac_response_sensitivity(self->response, self->found[i].input);
    }
    double complex rise = logs[DEGREE] - logs[0];
    self->turn = cimag(rise);
    for (size_t k = 1; k < DEGREE; k++)
        if (cabs(logs[k] - logs[0] - rise * (self->nodes[k] + 1) / 2) > most_bend)
            return false;
    return true;
}

/* ---- Crossovers ---- */

typedef enum { UNIT_GAIN, REAL_GAIN } crossover;

/* It is zero at the crossover. A gain that only touches 1, as 1/(s + 1) does, must not cross it by
 * rounding. */
static double offset(crossover kind, double complex sensitivity) {
    return kind == UNIT_GAIN ? creal(sensitivity) - 0.5 + 1e-12 : cimag(sensitivity);
}

static void fit(const sweep *self, size_t index, crossover kind, double *c) {
    double values[NODES], differences[NODES], work[NODES];
    for (size_t k = 0; k < NODES; k++)
        values[k] = offset(kind, self->sensitivity[index][k]);
    gsl_poly_dd_init(differences, self->nodes, values, NODES);
    gsl_poly_dd_taylor(c, 0, differences, self->nodes, NODES, work);
}

/* Im S also changes sign where L passes through zero, as at a notch. No factor makes that -1. */
static void note(mrac_input_margins *margins, crossover kind, double complex sensitivity,
                 double omega) {
    double complex factor = sensitivity / (sensitivity - 1); /* -1/L */
    double size = copysign(cabs(factor), creal(factor)), phase = -carg(factor);
    if (kind == REAL_GAIN && size > 1 && size < largest_factor)
        margins->gain_up = fmin(margins->gain_up, size);
    if (kind == REAL_GAIN && size <= 1 && size > 1 / largest_factor)
        margins->gain_down = fmax(margins->gain_down, size);
    if (kind == REAL_GAIN)
        return;
    margins->delay = fmin(margins->delay, (phase < 0 ? phase + 2 * M_PI : phase) / omega);
    if (fabs(phase) < margins->phase) {
        margins->phase = fabs(phase);
        margins->crossover = omega;
    }
}

static void bisect(const sweep *self, mrac_crossovers *at, crossover kind, double below,
                   double above) {
    double complex sensitivity = 0;
    double omega = 0;
    for (int i = 0; i < BISECTIONS; i++) {
        omega = (below + above) / 2;
        sensitivity = sensitivity_at(self, at->input, omega);
        *(offset(kind, sensitivity) < 0 ? &below : &above) = omega;
    }
    if (below > 0 && above > 0)
        note(&at->margins, kind, sensitivity, omega);
}

static void find_crossovers(const sweep *self, size_t index, crossover kind) {
    mrac_crossovers *at = &self->found[index];
    double c[NODES], turns[NODES];
    fit(self, index, kind, c);
    if (fabs(c[0]) > 2 * mrac_polynomial_swing(c, DEGREE))
        return;
    size_t count = mrac_turning_points(c, DEGREE, turns);
    double from = self->from, before = offset(kind, self->sensitivity[index][0]);
    for (size_t k = 0; k <= count; k++) {
        double to = k < count ? frequency(self, turns[k]) : self->to;
        double after = offset(kind, k < count ? sensitivity_at(self, at->input, to)
                                              : self->sensitivity[index][DEGREE]);
        if ((before < 0) != (after < 0))
            bisect(self, at, kind, before < 0 ? from : to, before < 0 ? to : from);
        from = to;
        before = after;
    }
}

/* Whether L is small, and either too small to set the gain margin or well away from -180 degrees.
 * The ripple of the delays then need not be followed. */
static bool is_quiet(const sweep *self, size_t index) {
    double size = 0, least = INFINITY, most = -INFINITY;
    for (size_t k = 0; k < NODES; k++) {
        double complex gain = 1 / self->sensitivity[index][k] - 1;
        size = fmax(size, cabs(gain));
        least = fmin(least, carg(gain));
        most = fmax(most, carg(gain));
    }
    return size < 0.25 &&
           (4 * size * fmin(self->found[index].margins.gain_up, largest_factor) < 1 ||
            fmax(most, -least) + 2 * (most - least) < M_PI);
}

static bool is_followed(const sweep *self, size_t index) {
    if ((self->to - self->from) * self->total_delay < 2 || is_quiet(self, index))
        return true;
    double c[NODES];
    fit(self, index, REAL_GAIN, c);
    return ldexp(fabs(c[DEGREE]) + 2 * fabs(c[DEGREE - 1]), 1 - DEGREE) <=
           fit_share * (fabs(c[1]) + fabs(c[2]));
}

/* Returns false if the band must be narrower. */
static bool take_band(sweep *self) {
    bool good = evaluate_band(self);
    for (size_t i = 0; good && i < self->count; i++)
        good = is_followed(self, i);
    for (size_t i = 0; good && i < self->count; i++) {
        mrac_crossovers *at = &self->found[i];
        for (size_t k = 0; k < NODES; k++) {
            double size = cabs(1 - self->sensitivity[i][k]);
            at->peak = fmax(at->peak, size);
            at->peak_rate = fmax(at->peak_rate, size * frequency(self, self->nodes[k]));
        }
        if (is_quiet(self, i))
            continue;
        find_crossovers(self, i, UNIT_GAIN);
        if (!at->skips_gain_margins)
            find_crossovers(self, i, REAL_GAIN);
    }
    return good;
}

/* ---- The sweep ---- */

/* No unstable pole of a continuous loop is larger than this, whatever its delays. */
static double rate_bound(const mrac_feedback_loop *loop) {
    double B = mrac_matrix_norm(loop->plant.B), C = mrac_matrix_norm(loop->plant.C);
    return mrac_matrix_norm(loop->plant.A) + B * mrac_matrix_norm(loop->controller.D) * C +
           mrac_matrix_norm(loop->controller.A) + mrac_matrix_norm(loop->controller.B) * C +
           B * mrac_matrix_norm(loop->controller.C);
}

static void start(sweep *self) {
    const mrac_feedback_loop *loop = self->response->loop;
    for (size_t k = 0; k < NODES; k++)
        self->nodes[k] = -cos(M_PI * (double)k / DEGREE);
    for (size_t k = 0; k < loop->plant.B.columns; k++)
        self->total_delay += self->response->input_lags[k] + loop->period;
    for (size_t j = 0; j < loop->plant.C.rows; j++)
        self->total_delay += self->response->output_lags[j];
    for (mrac_crossovers *at = self->found; at < self->found + self->count; at++)
        *at =
            (mrac_crossovers){at->input,
                              at->skips_gain_margins,
                              {at->skips_gain_margins ? 1 : INFINITY, 0, INFINITY, NAN, INFINITY}};
}

/* L is real at zero frequency, and at the Nyquist frequency. */
static void note_real_end(const sweep *self, double omega) {
    for (mrac_crossovers *at = self->found; at < self->found + self->count; at++) {
        double complex sensitivity = sensitivity_at(self, at->input, omega);
        note(&at->margins, REAL_GAIN, sensitivity, omega);
        at->high_at_end = omega > 0 && creal(sensitivity) < 0.5;
    }
}

mrac_stability mrac_nyquist_sweep(mrac_scope *scope, const mrac_response *response, size_t count,
                                  mrac_crossovers *found) {
    sweep self = {response, count, found};
    start(&self);
    double period = response->loop->period, order = (double)response->order, phase = 0;
    double rate = period > 0 ? M_PI / period : rate_bound(response->loop);
    double end = period > 0 ? rate : rate * (count ? largest_factor : 2 * order);
    double width = fmin(rate, 1 / self.total_delay);
    for (size_t bands = 0; self.from < end; bands++) {
        mrac_poll(scope);
        if (bands == MOST_BANDS)
            return MRAC_UNDECIDED;
        if (!(width > 1e-13 * self.from + 1e-15 * rate)) /* a pole is within rounding of the axis */
            return MRAC_HAS_UNSTABLE_POLE;
        self.to = fmin(self.from + width, end);
        bool taken = take_band(&self);
        width = (self.to - self.from) * (taken ? 1.4 : 0.5);
        phase += taken ? self.turn : 0;
        self.from = taken ? self.to : self.from;
    }
    note_real_end(&self, 0);
    if (period > 0)
        note_real_end(&self, end);
    /* Each unstable pole takes half a turn off the phase. */
    double stable_phase = order * (period > 0 ? M_PI : M_PI / 2);
    return end > 0 && fabs(phase - stable_phase) < M_PI / 2 ? MRAC_STABLE : MRAC_HAS_UNSTABLE_POLE;
}
