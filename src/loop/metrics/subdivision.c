/* Cuts a solver step into pieces on which a signal is smooth and a quartic follows it.
 *
 * The signal's own values cannot show a brief visit to a band, or a narrow bump. So the values
 * within its expression are followed too. Where the argument of a switch meets a threshold, that
 * time is found by bisection. Where a nonlinear function could take values on its operands' range
 * that the nodes do not show, the piece is halved. */
#include "loop/metrics/reducer.h"

enum { NODES = MRAC_MOST_NODES, DEGREE = NODES - 1, FIRST_SWITCH = 1 };

/* A quartic fits if its last terms are below this share of the signal's size. Its error is then far
 * smaller on a smooth stretch, and about as large at a corner. */
static const double fit_share = 1e-5, cubic_weight = 3e-3;
/* On a long piece the quartic term may vanish by symmetry. So the distance that an argument must
 * keep from a threshold also includes this share of the cubic term. */
static const double cubic_slack = 0.1;
/* A function is resolved if its interval enclosure exceeds its range at the nodes by less than
 * hidden_share of that range plus size_share of its size. The enclosure is loose where two operands
 * vary, so loose_size_share applies there. */
static const double hidden_share = 0.03, size_share = 1e-6, loose_size_share = 0.05;
static const double negligible = 1e-30;
/* Rounding noise is measured once, so it may be this many times larger elsewhere. */
static const double noise_margin = 4;

static const mrac_cut no_cut = {NAN, NAN};

static mrac_value output_node(const mrac_program *program, size_t output) {
    return program->steps[program->output_steps[output]].node;
}

mrac_subdivision mrac_subdivision_new(mrac_scope *scope, mrac_observer *observer,
                                      const mrac_reduction *reduction) {
    const mrac_program *program = reduction->program;
    size_t width = FIRST_SWITCH + program->switch_count;
    for (size_t i = MRAC_FIRST_FUNCTION; i < program->output_count; i++)
        width += mrac_eq_size(output_node(program, i));
    mrac_subdivision self = {reduction, mrac_probe_new(scope, observer, program), width,
                             MRAC_NEW(scope, double, (NODES * width))};
    MRAC_NEW_ARRAYS(scope, width, &self.noise, &self.spare);
    return self;
}

/* ---- Values ---- */

static mrac_detail detail(const mrac_subdivision *self, bool rough) {
    if (self->reduction->needs_wires ||
        (self->probe.shares && mrac_is_blending(&self->probe.observer->integrator->switching)))
        return MRAC_ALL_SIGNALS;
    return rough ? MRAC_ROUGH_STATES : MRAC_EXACT_STATES;
}

static const double *fill_row(mrac_subdivision *self, const double *snapshot, double *row) {
    const mrac_program *program = self->reduction->program;
    self->evaluations++;
    mrac_probe_run(&self->probe, snapshot);
    row[0] = *mrac_workspace_output(self->probe.work, MRAC_SIGNAL);
    double *out = row + FIRST_SWITCH;
    for (size_t i = 0; i < program->switch_count; i++)
        *out++ = self->probe.arguments[i];
    for (size_t i = MRAC_FIRST_FUNCTION; i < program->output_count; i++) {
        mrac_workspace_copy(self->probe.work, i, out);
        out += mrac_eq_size(output_node(program, i));
    }
    return row;
}

static const double *row_at(mrac_subdivision *self, double t) {
    return fill_row(self, mrac_observe(self->probe.observer, t, detail(self, false)), self->spare);
}

double mrac_subdivision_signal(mrac_subdivision *self, double t) {
    return *row_at(self, t);
}

static double node_time(const mrac_subdivision *self, size_t node) {
    return mrac_subdivision_time(self, mrac_lobatto[NODES].nodes[node]);
}

static double noise(mrac_subdivision *self, size_t column) {
    if (!self->noise_known) {
        fill_row(self,
                 mrac_observe_shifted(self->probe.observer, node_time(self, NODES / 2),
                                      detail(self, self->rough), MRAC_BY_ROUNDING),
                 self->noise);
        for (size_t i = 0; i < self->width; i++)
            self->noise[i] =
                fmax(fabs(self->noise[i] - self->rows[NODES / 2 * self->width + i]), 0);
    }
    self->noise_known = true;
    return self->noise[column];
}

/* One column's quartic. Everything in it is NaN if a value is. */
typedef struct {
    double c[NODES], error;
    size_t turn_count;
    double turns[NODES];
    double low, high;
} quartic;

static double misfit(const double *c) {
    return fabs(c[4]) + cubic_weight * fabs(c[3]);
}

static quartic fit(const mrac_subdivision *self, size_t column) {
    mrac_piece piece = {NODES, self->rows + column, self->width};
    quartic q = {{0}};
    mrac_piece_fit(piece, q.c);
    q.error = misfit(q.c);
    q.turn_count = mrac_may_turn(q.c, DEGREE) ? mrac_turning_points(q.c, DEGREE, q.turns) : 0;
    mrac_trace trace = {0};
    mrac_trace_enter(&trace, isfinite(q.error) ? mrac_piece_at(piece, 0) : NAN);
    for (size_t k = 0; k < q.turn_count; k++)
        mrac_trace_move(&trace, mrac_polynomial_at(q.c, DEGREE, q.turns[k]));
    mrac_trace_move(&trace, mrac_piece_at(piece, DEGREE));
    q.low = trace.lowest;
    q.high = trace.highest;
    return q;
}

static bool exceeds(mrac_subdivision *self, size_t column, double error, double allowed) {
    return error > allowed && error > allowed + noise_margin * noise(self, column);
}

/* ---- Switches ---- */

/* Whether a and b are on different branches. The threshold counts as one, and NaN matches all. */
static bool changes_side(const mrac_switch *of, double a, double b) {
    if (isunordered(a, b) || a == b)
        return false;
    double branch = mrac_switch_branch(of, a);
    return branch != mrac_switch_branch(of, b) ||
           fmin(a, b) == mrac_switch_threshold(of, branch - 1);
}

static bool is_only_noise(mrac_subdivision *self, size_t column) {
    quartic q = fit(self, column);
    return q.high - q.low <= noise_margin * noise(self, column);
}

/* Returns 0 if no switch changes branch between two rows. Otherwise returns the uncertainty that
 * rounding leaves in the crossing, as a fraction of the time between them. */
static double crossing_uncertainty(mrac_subdivision *self, const double *a, const double *b) {
    double most = 0;
    for (size_t i = 0, at = FIRST_SWITCH; i < self->reduction->program->switch_count; i++, at++)
        if (changes_side(&self->reduction->program->switches[i], a[at], b[at]) &&
            !is_only_noise(self, at))
            most = fmax(most, mrac_clamp(noise(self, at) / fabs(a[at] - b[at]), DBL_MIN, 1));
    return most;
}

static mrac_cut find_crossing(mrac_subdivision *self, double resolution) {
    for (size_t k = 0; self->reduction->program->switch_count && k < DEGREE; k++) {
        const double *row = self->rows + k * self->width;
        double before = node_time(self, k), after = node_time(self, k + 1);
        double uncertainty = crossing_uncertainty(self, row, row + self->width);
        double margin = resolution + uncertainty * (after - before);
        while (uncertainty > 0 && after - before > margin) {
            double middle = (before + after) / 2;
            *(crossing_uncertainty(self, row, row_at(self, middle)) > 0 ? &after : &before) =
                middle;
        }
        if (uncertainty > 0)
            return (mrac_cut){before - margin, after + margin};
    }
    return no_cut;
}

/* Looks for a switch that crosses a threshold and comes back between two nodes. Returns the s to
 * cut at, or NaN. */
static double find_visit(mrac_subdivision *self, size_t index, bool *flickers) {
    const mrac_switch *of = &self->reduction->program->switches[index];
    size_t column = FIRST_SWITCH + index;
    quartic q = fit(self, column);
    double slack = q.error + cubic_slack * fabs(q.c[3]);
    if (!changes_side(of, q.low - slack, q.high + slack))
        return NAN;
    if (is_only_noise(self, column)) {
        *flickers |= of->jumps && changes_side(of, q.low, q.high);
        return NAN;
    }
    if (exceeds(self, column, q.error, fit_share * (q.high - q.low)))
        return 0;
    for (size_t k = 0; k < q.turn_count; k++)
        if (changes_side(of, self->rows[column],
                         row_at(self, mrac_subdivision_time(self, q.turns[k]))[column]))
            return q.turns[k];
    return NAN;
}

/* ---- Nonlinear functions ---- */

/* Whether the function could take values between the nodes that the nodes do not show. `columns`
 * are those of its value and of its two operands. */
static bool hides_something(mrac_subdivision *self, mrac_value function, const size_t *columns) {
    mrac_range operands[3] = {{0}};
    for (size_t k = 0; k < function->count; k++) {
        quartic q = fit(self, columns[k + 1]);
        if (isnan(q.low))
            return false;
        operands[k] = (mrac_range){q.low - q.error, q.high + q.error};
    }
    mrac_range image = mrac_range_apply(function->operation, operands);
    quartic q = fit(self, columns[0]);
    bool loose = operands[0].low < operands[0].high && operands[1].low < operands[1].high;
    double allowed = hidden_share * (q.high - q.low) + negligible +
                     (loose ? loose_size_share : size_share) * fmax(q.high, -q.low);
    return exceeds(self, columns[0], fmax(q.error, fmax(image.high - q.high, q.low - image.low)),
                   allowed);
}

static bool any_function_hides(mrac_subdivision *self) {
    const mrac_program *program = self->reduction->program;
    size_t first = FIRST_SWITCH + program->switch_count;
    for (size_t i = MRAC_FIRST_FUNCTION; i < program->output_count;) {
        mrac_value function = output_node(program, i);
        size_t columns[3] = {0}, sizes[3] = {0};
        for (size_t k = 0; k <= function->count; first += sizes[k++]) {
            columns[k] = first;
            sizes[k] = mrac_eq_size(output_node(program, i++));
        }
        for (size_t entry = 0; entry < sizes[0]; entry++) {
            if (hides_something(self, function, columns))
                return true;
            for (size_t k = 0; k < 3; k++)
                columns[k] += sizes[k] > 1;
        }
    }
    return false;
}

/* ---- A piece ---- */

/* Returns the s to cut at, or NaN. A signal that is the sign of rounding noise is never cut. */
static double find_split(mrac_subdivision *self, double scale) {
    if (any_function_hides(self))
        return 0;
    bool flickers = false;
    double first = NAN;
    for (size_t i = 0; i < self->reduction->program->switch_count; i++)
        first = fmin(first, find_visit(self, i, &flickers));
    if (flickers || !isnan(first))
        return first;
    double c[NODES], size = fmax(scale, negligible);
    mrac_piece piece = {NODES, self->rows, self->width};
    mrac_piece_fit(piece, c);
    for (size_t k = 0; k < NODES; k++)
        size = mrac_larger(size, fabs(mrac_piece_at(piece, k)));
    return exceeds(self, 0, misfit(c), fit_share * size) ? 0 : NAN;
}

mrac_cut mrac_subdivision_examine(mrac_subdivision *self, double from, double to, double scale) {
    mrac_observer *observer = self->probe.observer;
    double resolution = observer->integrator->options.resolution;
    self->from = from;
    self->to = to;
    self->noise_known = false;
    bool is_held = (self->reduction->parts[MRAC_SIGNAL]->uses & MRAC_USES_SIGNAL) == MRAC_USES_HELD;
    for (size_t k = 0; k < (is_held ? 1 : NODES); k++)
        fill_row(self, mrac_observe(observer, node_time(self, k), detail(self, self->rough)),
                 self->rows + k * self->width);
    for (size_t k = 1; is_held && k < NODES; k++)
        self->rows[k * self->width] = *self->rows;
    if (is_held)
        return no_cut;
    mrac_cut cut = find_crossing(self, resolution);
    if (!isnan(cut.before) || to - from <= 8 * resolution)
        return cut;
    double s = find_split(self, scale);
    double t =
        mrac_clamp(mrac_subdivision_time(self, s), from + 2 * resolution, to - 2 * resolution);
    return isnan(s) ? no_cut : (mrac_cut){t, t};
}
