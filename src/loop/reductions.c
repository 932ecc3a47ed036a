#include "loop/reductions.h"

#include "base/matrix.h"

#include <math.h>

/* A jump is narrowed to a millionth of its step. The count of pieces bounds the cost of a signal
 * that is rough throughout. */
enum { NODES = 5, MOST_DEPTH = 20, MOST_PIECES = 100000 };

/* Lobatto's five points on [-1, 1], and their weights. */
#define INNER_NODE 0.6546536707079771
static const double nodes[NODES] = {-1, -INNER_NODE, 0, INNER_NODE, 1};
static const double weights[NODES] = {0.1, 49.0 / 90, 32.0 / 45, 49.0 / 90, 0.1};

/* A quartic fits if its last term is below this share of the signal's size. Its error is then far
 * smaller on a smooth stretch, and about as large at a corner. */
static const double fit_share = 1e-5;

mrac_reducers mrac_reducers_new(mrac_scope *scope, size_t count) {
    return (mrac_reducers){count, MRAC_NEW(scope, mrac_reducer, count),
                           .values = MRAC_NEW(scope, double, (count * (NODES + 1)))};
}

void mrac_reducers_start(mrac_reducers *all) {
    for (mrac_reducer *r = all->items; r < all->items + all->count; r++)
        *r = (mrac_reducer){r->kind,
                            r->from,
                            r->to,
                            r->band,
                            .finite = true,
                            .lowest = INFINITY,
                            .highest = -INFINITY,
                            .last_outside = r->from};
}

/* The coefficients in s, lowest power first, of the quartic through one signal's values. */
static void fit_quartic(const mrac_reducers *all, size_t signal, double *c) {
    const double *v = all->values + signal, square = INNER_NODE * INNER_NODE;
    size_t n = all->count;
    c[0] = v[2 * n];
    double even = (v[4 * n] + v[0]) / 2 - c[0], odd = (v[4 * n] - v[0]) / 2;
    double inner_even = ((v[3 * n] + v[n]) / 2 - c[0]) / square;
    double inner_odd = (v[3 * n] - v[n]) / (2 * INNER_NODE);
    c[4] = (even - inner_even) / (1 - square);
    c[3] = (odd - inner_odd) / (1 - square);
    c[2] = even - c[4];
    c[1] = odd - c[3];
}

static double quartic(const double *c, double s) {
    return c[0] + s * (c[1] + s * (c[2] + s * (c[3] + s * c[4])));
}

/* Where a polynomial passes `level`, between a and b, on whose two sides it is. */
static double crossing(const double *c, double level, double a, double b) {
    bool rising = quartic(c, a) < level;
    for (int i = 0; i < 40; i++)
        *((quartic(c, (a + b) / 2) < level) == rising ? &a : &b) = (a + b) / 2;
    return (a + b) / 2;
}

/* Takes in a stretch on which the quartic is monotonic, up to s. */
static void visit(mrac_reducer *r, const double *c, double from, double s, double start,
                  double end) {
    double value = quartic(c, s), outside = NAN;
    if (fabs(value) > r->band)
        outside = s;
    else if (r->started && fabs(r->latest) > r->band)
        outside = from < s ? crossing(c, copysign(r->band, r->latest), from, s) : s;
    if (!isnan(outside))
        r->last_outside = start + (end - start) * (outside + 1) / 2;
    r->variation += r->started ? fabs(value - r->latest) : 0;
    r->lowest = fmin(r->lowest, value);
    r->highest = fmax(r->highest, value);
    r->latest = value;
    r->started = true;
}

static void take_piece(const mrac_reducers *all, size_t signal, double start, double end) {
    mrac_reducer *r = &all->items[signal];
    double c[NODES], from = -1;
    for (size_t k = 0; k < NODES; k++) {
        double value = all->values[k * all->count + signal],
               weight = weights[k] * (end - start) / 2;
        r->integral += weight * value;
        r->square_integral += weight * value * value;
        r->finite &= isfinite(value) != 0;
    }
    fit_quartic(all, signal, c);
    const double slope[NODES] = {c[1], 2 * c[2], 3 * c[3], 4 * c[4]};
    visit(r, c, from, from, start, end);
    bool may_turn = fabs(slope[0]) < fabs(slope[1]) + fabs(slope[2]) + fabs(slope[3]);
    for (size_t k = 1; may_turn && k < NODES; k++)
        if (quartic(slope, nodes[k - 1]) * quartic(slope, nodes[k]) <= 0) {
            double turn = crossing(slope, 0, nodes[k - 1], nodes[k]);
            visit(r, c, from, turn, start, end);
            from = turn;
        }
    visit(r, c, from, 1, start, end);
}

static bool is_open(const mrac_reducer *r, double start, double end) {
    return r->from <= (start + end) / 2 && (start + end) / 2 <= r->to;
}

static bool fits(const mrac_reducers *all, size_t signal, double noise) {
    const mrac_reducer *r = &all->items[signal];
    double c[NODES];
    fit_quartic(all, signal, c);
    double size = mrac_larger(mrac_larger(fabs(c[0]) + fabs(c[1]), r->highest), -r->lowest);
    return !(fabs(c[4]) + fit_share * fabs(c[3]) > fit_share * size + noise) &&
           !(fabs(c[3]) > sqrt(fit_share) * size + noise);
}

/* A signal that is mere rounding error would never fit, so what a nudge does to it is allowed. */
static bool all_fit(const mrac_reducers *all, double start, double end) {
    const double *middle = all->values + 2 * all->count;
    double *nudged = NULL;
    for (size_t i = 0; i < all->count; i++) {
        if (!is_open(&all->items[i], start, end) || fits(all, i, 0))
            continue;
        if (!nudged) {
            nudged = all->values + NODES * all->count;
            all->evaluate(all->context, (start + end) / 2, true, nudged);
        }
        if (!fits(all, i, fabs(nudged[i] - middle[i])))
            return false;
    }
    return true;
}

static void cover(mrac_reducers *all, double start, double end, int depth) {
    for (size_t k = 0; k < NODES; k++)
        all->evaluate(all->context,
                      k + 1 < NODES ? start + (end - start) * (nodes[k] + 1) / 2 : end, false,
                      all->values + k * all->count);
    if (depth < MOST_DEPTH && all->pieces_left > 0 && end - start > all->resolution &&
        !all_fit(all, start, end)) {
        all->pieces_left--;
        cover(all, start, (start + end) / 2, depth + 1);
        cover(all, (start + end) / 2, end, depth + 1);
        return;
    }
    for (size_t i = 0; i < all->count; i++)
        if (is_open(&all->items[i], start, end))
            take_piece(all, i, start, end);
}

/* The first end of a window after `start`, or else `end`. */
static double next_cut(const mrac_reducers *all, double start, double end) {
    for (const mrac_reducer *r = all->items; r < all->items + all->count; r++) {
        double cut = r->from > start + all->resolution ? r->from : r->to;
        if (cut > start + all->resolution && cut < end - all->resolution)
            end = cut;
    }
    return end;
}

void mrac_reducers_step(mrac_reducers *all, double start, double end) {
    all->pieces_left = MOST_PIECES;
    for (double cut; start < end; start = cut) {
        bool wanted = false;
        cut = next_cut(all, start, end);
        for (size_t i = 0; i < all->count; i++)
            wanted |= is_open(&all->items[i], start, cut);
        if (wanted)
            cover(all, start, cut, 0);
    }
}

double mrac_reducer_result(const mrac_reducer *r) {
    double span = r->to - r->from;
    const double results[] = {
        [MRAC_PEAK] = fmax(r->highest, -r->lowest),
        [MRAC_HIGHEST] = r->highest,
        [MRAC_LOWEST] = r->lowest,
        [MRAC_MEAN] = r->integral / span,
        [MRAC_RMS] = sqrt(r->square_integral / span),
        [MRAC_INTEGRAL] = r->integral,
        [MRAC_FINAL] = r->latest,
        [MRAC_VARIATION] = r->variation,
        [MRAC_SETTLING] = fabs(r->latest) > r->band ? INFINITY : r->last_outside - r->from,
    };
    return r->started && r->finite ? results[r->kind] : NAN;
}
