#include "loop/metrics/reducer.h"

enum { NODES = MRAC_MOST_NODES, DEGREE = NODES - 1 };

/* Limits on evaluations: in one step, and in a run that is not yet known to finish. */
enum { MOST_IN_A_STEP = 10000000, FIRST_ALLOWANCE = 200000, ALLOWANCE_PER_STEP = 100 };

/* Rounding blurs the end of a sliding motion, so that a signal may flicker between its values
 * before and after. This share of the time scale is left out there. */
static const double blur_share = 1e-7;

void mrac_reducer_start(mrac_scope *scope, mrac_reducer *self, bool known_to_finish) {
    mrac_probe *probe = &self->pieces.probe;
    double duration = probe->observer->loop->design->clock.duration;
    mrac_probe_start(scope, probe);
    mrac_workspace_run(probe->work, 0);
    self->band = *mrac_workspace_output(probe->work, MRAC_BAND);
    self->from = mrac_clamp(*mrac_workspace_output(probe->work, MRAC_FROM), 0, duration);
    self->to = mrac_clamp(*mrac_workspace_output(probe->work, MRAC_TO), 0, duration);
    self->valid = self->from < self->to && self->band >= 0;
    self->trace = (mrac_trace){0};
    self->reached = self->last_outside = self->from;
    self->integral = 0;
    self->pieces.evaluations = 0;
    self->allowance = known_to_finish ? SIZE_MAX / 2 : FIRST_ALLOWANCE;
}

static void visit(mrac_reducer *self, double value) {
    self->valid &= isfinite(value) != 0;
    mrac_trace_enter(&self->trace, value);
}

/* The tiny gap before the piece, which brackets a jump, is given the piece's first value. */
static void integrate_piece(mrac_reducer *self, mrac_piece piece) {
    double first = mrac_piece_at(piece, 0), from = self->pieces.from, to = self->pieces.to;
    bool squares = self->pieces.reduction->kind == MRAC_RMS;
    self->integral += (from - self->reached) * (squares ? first * first : first) +
                      (to - from) * (squares ? mrac_piece_mean_square : mrac_piece_mean)(piece);
    self->reached = to;
    for (size_t k = 0; k < NODES; k++)
        visit(self, mrac_piece_at(piece, k));
}

/* The quartic locates the extrema. The signal itself is evaluated there, so that no overshoot of
 * the interpolant counts as a peak. */
static void follow_piece(mrac_reducer *self, mrac_piece piece) {
    double c[NODES] = {0}, stops[NODES + 1] = {-1};
    mrac_piece_fit(piece, c);
    self->valid &= isfinite(c[DEGREE]) != 0;
    size_t last = 1 + mrac_turning_points(c, DEGREE, stops + 1);
    stops[last] = 1;
    for (size_t k = 0; k <= last; k++) {
        double t = mrac_subdivision_time(&self->pieces, stops[k]), before = self->trace.latest;
        visit(self, k == 0      ? mrac_piece_at(piece, 0)
                    : k == last ? mrac_piece_at(piece, DEGREE)
                                : mrac_subdivision_signal(&self->pieces, t));
        if (fabs(self->trace.latest) > self->band)
            self->last_outside = t;
        else if (k > 0 && fabs(before) > self->band)
            self->last_outside = mrac_subdivision_time(
                &self->pieces, mrac_polynomial_crossing(c, DEGREE, copysign(self->band, before),
                                                        stops[k - 1], stops[k]));
    }
}

/* If a step has to be subdivided, it is examined again with exact states in place of a cubic's. */
static void cover(mrac_reducer *self, double from, double to) {
    mrac_subdivision *pieces = &self->pieces;
    mrac_reduction_kind kind = pieces->reduction->kind;
    bool integrates = kind == MRAC_MEAN || kind == MRAC_RMS || kind == MRAC_INTEGRAL;
    double resolution = pieces->probe.observer->integrator->options.resolution;
    while (self->valid && to - from > resolution) {
        double size = fmin(mrac_larger(self->trace.highest, -self->trace.lowest), self->band);
        mrac_cut cut = mrac_subdivision_examine(pieces, from, to, size);
        if (pieces->evaluations >= self->allowance)
            self->allowance = 0;
        self->valid = self->allowance > 0 && pieces->evaluations < MOST_IN_A_STEP;
        if (isnan(cut.before)) {
            (integrates ? integrate_piece
                        : follow_piece)(self, (mrac_piece){NODES, pieces->rows, pieces->width});
            return;
        }
        if (!pieces->rough) {
            cover(self, from, cut.before);
            from = cut.after;
        }
        pieces->rough = false;
    }
}

void mrac_reducer_step(mrac_reducer *self, double start, double end) {
    mrac_subdivision *pieces = &self->pieces;
    const mrac_integrator *integrator = pieces->probe.observer->integrator;
    double resolution = integrator->options.resolution;
    pieces->rough = integrator->method == MRAC_RUNGE_KUTTA && !pieces->reduction->needs_wires;
    if (!self->valid || start >= self->to - resolution)
        return;
    self->allowance += ALLOWANCE_PER_STEP - pieces->evaluations;
    pieces->evaluations = 0;
    mrac_probe_step(&pieces->probe, start);
    double blur = integrator->at_jump && integrator->switching.surface_count
                      ? blur_share * integrator->options.time_scale
                      : 0;
    if (pieces->reduction->kind != MRAC_FINAL)
        cover(self, fmax(start, self->from), fmin(end - blur, self->to));
    else if (end >= self->to - resolution)
        visit(self, mrac_subdivision_signal(pieces, fmin(end, self->to)));
}

/* A mean is clamped to the signal's range, so that a condition that always holds gives 1. */
double mrac_reducer_result(const mrac_reducer *self) {
    const mrac_trace *trace = &self->trace;
    double span = self->to - self->from;
    double mean = mrac_clamp(self->integral / span, trace->lowest, trace->highest);
    const double results[] = {
        [MRAC_PEAK] = fmax(fabs(trace->highest), fabs(trace->lowest)),
        [MRAC_HIGHEST] = trace->highest,
        [MRAC_LOWEST] = trace->lowest,
        [MRAC_MEAN] = mean,
        [MRAC_RMS] = fmin(sqrt(self->integral / span), fmax(trace->highest, -trace->lowest)),
        [MRAC_INTEGRAL] = mean * span,
        [MRAC_FINAL] = trace->latest,
        [MRAC_VARIATION] = trace->variation,
        [MRAC_SETTLING] =
            fabs(trace->latest) > self->band ? INFINITY : self->last_outside - self->from,
    };
    return trace->started && self->valid ? results[self->pieces.reduction->kind] : NAN;
}
