/* Depth first, into the half with the higher bound first, so that a narrow peak is soon found. */
#include "design/maximum.h"

#include "design/certificate.h"
#include "equations/equations.h"

/* A side is not halved below this share of its first length. */
static const double narrowest = 1e-12;
/* A halving that lowers no bound at once still counts this much, as several may be needed. */
static const double least_progress = 0.05;
/* Covers the rounding of the sums here that are not done in intervals. */
static const double rounding = 1e-12;
/* With more sides than this, the longest is halved, without a trial of each. */
enum { MOST_TRIED = 12, NEAREST_SWEEPS = 3 };

/* The sides of a box are t, then x, then the parameters. */
enum { TIME, FIRST_STATE };

typedef struct {
    const mrac_region *region;
    mrac_maximum_problem problem;
    mrac_box *box;
    size_t states, sides, splittable;
    double *low, *high; /* [sides] the present box */
    double *length;     /* [sides] of the first box; 0 for a side that is never halved */
    double *point;      /* [sides] scratch */
    double *nearest;    /* [states] about the point of the box with the least x'S x */
    double *slope;      /* [states] scratch */
    double cost;        /* of one enclosure */
    mrac_maximum best;
} prover;

/* x'S x is convex, so it lies above its tangent plane at any point, and best at the nearest one. */
static bool misses_ellipsoid(const prover *self) {
    mrac_matrix S = self->region->S;
    const double *low = self->low + FIRST_STATE, *high = self->high + FIRST_STATE;
    double *x = self->nearest, least = 0;
    for (size_t i = 0; i < S.rows; i++)
        x[i] = mrac_clamp(0, low[i], high[i]);
    for (int sweep = 0; sweep < NEAREST_SWEEPS; sweep++)
        for (size_t i = 0; i < S.rows; i++)
            x[i] = mrac_clamp(x[i] - mrac_row_dot(S, i, x) / MRAC_AT(S, i, i), low[i], high[i]);
    for (size_t i = 0; i < S.rows; i++) {
        double half_slope = mrac_row_dot(S, i, x);
        least += half_slope * (2 * (half_slope > 0 ? low[i] : high[i]) - x[i]);
    }
    return least > 1 + sqrt(rounding);
}

/* slope' x is bounded both by the box and by the ellipsoid. */
static mrac_range linear_term(const prover *self, const double *low, const double *high) {
    const mrac_range *slope = mrac_box_output(self->box, 1);
    mrac_range sum = {0, 0};
    double spread = 0;
    for (size_t i = 0; i < self->states; i++) {
        sum = mrac_range_add(sum, mrac_range_multiply(slope[i], (mrac_range){low[i], high[i]}));
        self->slope[i] = (slope[i].low + slope[i].high) / 2;
        spread += (slope[i].high - slope[i].low) / 2 * fmax(fabs(low[i]), fabs(high[i]));
    }
    if (low != high)
        sum.high = fmin(sum.high,
                        (mrac_support(self->region->shape, self->slope) + spread) * (1 + rounding));
    return sum;
}

static mrac_range enclose(prover *self, const double *low, const double *high) {
    const mrac_scenario_names *names = self->region->names;
    size_t first = FIRST_STATE + self->states;
    self->problem.budget -= self->cost;
    mrac_box_set(self->box, names->t, low + TIME, high + TIME);
    if (self->states)
        mrac_box_set(self->box, names->x, low + FIRST_STATE, high + FIRST_STATE);
    for (size_t k = first; k < self->sides; k++)
        if (mrac_dispersed_input(names, k - first))
            mrac_box_set(self->box, mrac_dispersed_input(names, k - first), low + k, high + k);
    mrac_box_run(self->box);
    mrac_range value = *mrac_box_output(self->box, 0);
    return self->problem.slope
               ? mrac_range_add(value, linear_term(self, low + FIRST_STATE, high + FIRST_STATE))
               : value;
}

/* Bounds the function on the present box. A box on which it may be NaN is never settled. */
static double upper_bound(prover *self) {
    if (misses_ellipsoid(self))
        return -INFINITY;
    mrac_range range = enclose(self, self->low, self->high);
    return range.maybe_nan ? fmax(range.high, DBL_MAX) : range.high;
}

/* Evaluates the function at the box's centre, drawn into the ellipsoid if it lies outside. */
static void sample(prover *self) {
    double *point = self->point, *x = point + FIRST_STATE;
    for (size_t k = 0; k < self->sides; k++)
        point[k] = (self->low[k] + self->high[k]) / 2;
    double excess = sqrt(fmax(1, mrac_quadratic(self->region->S, x) * (1 + rounding)));
    for (size_t i = 0; i < self->states; i++)
        x[i] /= excess;
    mrac_range value = enclose(self, point, point);
    if (value.maybe_nan || !(value.low > self->best.found) || !isfinite(value.high))
        return;
    self->best.found = value.low;
    if (!self->best.point)
        self->best.point = MRAC_NEW(self->region->graph->scope, double, self->sides);
    memcpy(self->best.point, point, self->sides * sizeof *point);
}

static double goal(const prover *self) {
    return self->best.found + self->problem.share * fabs(self->best.found) + self->problem.slack;
}

/* Makes the present box its own lower (0) or upper (1) half. Returns the end that it moved. */
static double *halve(const prover *self, size_t side, int half, double *was) {
    double *end = (half ? self->low : self->high) + side;
    *was = *end;
    *end = (self->low[side] + self->high[side]) / 2;
    return end;
}

typedef struct {
    size_t side;
    double uppers[2], merit;
} split;

/* Its merit is the share of the excess over the goal that it removes. */
static split try_split(prover *self, size_t side, double upper) {
    split tried = {side, .merit = least_progress};
    for (int half = 0; half < 2; half++) {
        double was, *end = halve(self, side, half, &was);
        tried.uppers[half] = fmin(upper, upper_bound(self));
        *end = was;
        if (tried.uppers[half] < upper)
            tried.merit += fmin(1, (upper - tried.uppers[half]) / (upper - goal(self))) / 2;
    }
    return tried;
}

/* It has no merit if every side is too short to halve. */
static split choose_split(prover *self, double upper) {
    split best = {0};
    bool try_each = self->splittable <= MOST_TRIED;
    for (size_t k = 0; k < self->sides; k++) {
        double share = self->length[k] > 0 ? (self->high[k] - self->low[k]) / self->length[k] : 0;
        if (share < narrowest)
            continue;
        split tried = try_each ? try_split(self, k, upper) : (split){k, .merit = 1};
        tried.merit *= sqrt(share);
        best = tried.merit > best.merit ? tried : best;
    }
    return try_each || best.merit == 0 ? best : try_split(self, best.side, upper);
}

static void explore(prover *self, double upper) {
    mrac_poll(self->region->graph->scope);
    if (upper > goal(self) && self->problem.budget > 0)
        sample(self);
    bool open =
        upper > goal(self) && self->problem.budget > 0 && self->best.found <= self->problem.enough;
    split chosen = open ? choose_split(self, upper) : (split){0};
    if (chosen.merit == 0) {
        self->best.upper = fmax(self->best.upper, upper);
        self->best.infinite |= open && upper == INFINITY;
        self->problem.budget = open ? 0 : self->problem.budget; /* this box cannot be settled */
        return;
    }
    for (int turn = 0; turn < 2; turn++) {
        int half = (chosen.uppers[1] > chosen.uppers[0]) != turn;
        double was, *end = halve(self, chosen.side, half, &was);
        explore(self, chosen.uppers[half]);
        *end = was;
    }
}

static void set_side(prover *self, size_t side, mrac_range range, bool matters) {
    self->low[side] = range.low;
    self->high[side] = range.high;
    self->length[side] = matters ? range.high - range.low : 0;
    self->splittable += self->length[side] > 0;
}

/* Where there are many states, those that only the slope sees are left to the ellipsoid. */
static void set_first_box(prover *self, const mrac_program *program) {
    const mrac_region *region = self->region;
    const mrac_scenario_names *names = region->names;
    mrac_value value = self->problem.value;
    set_side(self, TIME, (mrac_range){0, region->duration},
             mrac_program_input(program, names->t) != MRAC_NO_STEP);
    for (size_t i = 0; i < self->states; i++) {
        const double *row = &MRAC_AT(region->shape, i, 0);
        double reach = mrac_length(row, self->states) * (1 + rounding);
        mrac_value state = mrac_eq_entry(region->graph, names->x, i);
        set_side(self, FIRST_STATE + i, (mrac_range){-reach, reach},
                 (self->problem.slope && self->states < MOST_TRIED) ||
                     mrac_eq_depends_on(region->graph, value, state));
    }
    for (size_t k = 0; k < names->symbols->count; k++) {
        mrac_value input = mrac_dispersed_input(names, k);
        if (input && mrac_program_input(program, input) != MRAC_NO_STEP)
            set_side(self, FIRST_STATE + self->states + k, region->parameters[k], true);
    }
}

/* An operation on intervals takes about as long as this many plain ones. */
static const double plain_operations = 8;

static double cost_of(const mrac_program *program, size_t states) {
    double cost = (double)states * (2 + (NEAREST_SWEEPS + 2) * (double)states / plain_operations);
    for (const mrac_program_step *step = program->steps;
         step < program->steps + program->step_count; step++) {
        mrac_value node = step->node;
        bool whole = node->operation == MRAC_OP_PRODUCT ||
                     node->operation == MRAC_OP_TRANSPOSED_PRODUCT ||
                     node->operation == MRAC_OP_SOLVE;
        cost += node->count ? (double)mrac_eq_size(whole ? node->operands[0] : node) : 1;
    }
    return cost;
}

mrac_maximum mrac_maximise(const mrac_region *region, mrac_maximum_problem problem) {
    mrac_scope *scope = region->graph->scope;
    mrac_program_output outputs[] = {{problem.value}, {problem.slope}};
    const mrac_program *program = mrac_program_new(region->graph, outputs, problem.slope ? 2 : 1);
    size_t states = region->S.rows, sides = FIRST_STATE + states + region->names->symbols->count;
    prover self = {region, problem, mrac_box_new(scope, program),
                   states, sides,   .cost = cost_of(program, states)};
    self.best = (mrac_maximum){problem.found, .upper = -INFINITY};
    MRAC_NEW_ARRAYS(scope, sides, &self.low, &self.high, &self.length, &self.point, &self.nearest,
                    &self.slope);
    set_first_box(&self, program);
    sample(&self);
    explore(&self, upper_bound(&self));
    self.best.closed = self.best.upper <= goal(&self);
    return self.best;
}

/* The operations on intervals for one end of a range: about 10 ms. */
static const double range_budget = 3e5;

static double prove_end(const mrac_region *region, mrac_value value, double slack, bool *proved) {
    mrac_maximum top =
        mrac_maximise(region, (mrac_maximum_problem){value, NULL, -DBL_MAX, MRAC_RANGE_SHARE, slack,
                                                     INFINITY, range_budget});
    *proved &= top.closed;
    return top.closed ? top.upper : top.found;
}

mrac_range mrac_prove_range(const mrac_region *region, mrac_value value, bool *proved) {
    if (value->numbers)
        return mrac_range_at(value->numbers[0]);
    mrac_region without_x = {region->graph, region->names, region->parameters, region->duration};
    mrac_value negative = mrac_eq_unary(region->graph, MRAC_OP_NEGATE, value);
    double slack = sqrt(DBL_MIN); /* for an end that is exactly 0 */
    return (mrac_range){-prove_end(&without_x, negative, slack, proved),
                        prove_end(&without_x, value, slack, proved)};
}
