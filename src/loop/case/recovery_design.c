/* The ranges and rho are first found at the extreme draws, which works for any plant. Where the
 * plant is given by expressions, intervals then widen or confirm them for every draw between. */
#include "design/points.h"
#include "loop/case/blocks.h"

/* A search of one draw costs about inputs times states^2 operations at each point. Beyond this
 * many over all draws, the rest are left to the proof. */
static const double most_search_cost = 1e6;

/* Operations on intervals for the largest value of limiter.bound: about 10 ms. */
static const double peak_budget = 3e5;

typedef struct {
    const mrac_loop_design *design;
    mrac_recovery *recovery;
    mrac_extreme_draws draws;
    mrac_plant_graph *plant;
    mrac_region region;
    mrac_value bound; /* limiter.bound in the plant's graph, or NULL */

    /* For the search of one draw. */
    const mrac_plant *drawn;
    mrac_matrix ideal;          /* its K* */
    mrac_expressions compiled;  /* limiter.bound */
    double *f, *rho, *rounding; /* [inputs] */
} designer;

/* ---- What it is designed for ---- */

/* The ellipsoid is grown to hold every x0, so that a state that starts outside is brought in. */
static void set_region(mrac_scope *scope, designer *self) {
    const mrac_certificate *certificate = &self->design->limiter.certificate;
    double growth = 1;
    for (size_t k = 0; k < self->draws.count; k++)
        growth =
            fmax(growth, mrac_quadratic(certificate->S, self->draws.items[k].environment.plant.x0));
    self->region = (mrac_region){self->plant->graph, self->plant->scenario,
                                 self->recovery->parameters, self->design->clock.duration};
    self->region.S = mrac_scaled(scope, 1 / growth, certificate->S);
    self->region.shape = mrac_scaled(scope, sqrt(growth), certificate->shape);
}

/* A parameter that the plant does not use may take any value. */
static void cover_parameters(mrac_scope *scope, const designer *self) {
    const mrac_symbols *symbols = self->design->symbols;
    for (size_t k = 0; k < symbols->count; k++) {
        bool used = self->plant->source->type || mrac_dispersed_input(self->plant->scenario, k);
        self->recovery->parameters[k] = symbols->parameters[k].dispersed && used
                                            ? mrac_dispersed_range(scope, symbols, k)
                                            : MRAC_ANYTHING;
    }
}

/* Lambda, times the factor on that column of B. */
static mrac_value effectiveness_value(mrac_scope *scope, const designer *self, size_t input) {
    mrac_graph *graph = self->plant->graph;
    mrac_value lambda = mrac_eq_entry(graph, self->plant->effectiveness, input);
    if (self->plant->F || self->plant->B->numbers)
        return lambda;
    mrac_matrix B = self->design->nominal.B;
    double *nominal = &MRAC_AT(mrac_transpose(scope, B), input, 0);
    double square = mrac_dot(nominal, nominal, B.rows);
    mrac_value column = mrac_eq_columns(graph, self->plant->B, input, 1);
    mrac_value along =
        mrac_eq_dot(graph, mrac_eq_matrix(graph, (mrac_matrix){B.rows, 1, nominal}), column);
    return square > 0 ? mrac_eq_times(graph, lambda, mrac_eq_affine(graph, 1 / square, along, 0))
                      : lambda;
}

static void cover_effectiveness(mrac_scope *scope, const designer *self, size_t input) {
    const double *given = self->design->limiter.effectiveness;
    mrac_range *range = &self->recovery->effectiveness[input];
    for (size_t k = 0; k < self->draws.count; k++) {
        mrac_range own = mrac_effectiveness_range(self->design->nominal.B,
                                                  &self->draws.items[k].environment, input);
        *range = k ? mrac_range_hull(*range, own) : own;
    }
    bool proved = true;
    mrac_range all =
        mrac_prove_range(&self->region, effectiveness_value(scope, self, input), &proved);
    if (given)
        *range = (mrac_range){given[0], given[1]};
    else if (all.low > 0 && isfinite(all.high) && !mrac_range_covers(*range, all))
        *range = mrac_range_hull(*range, all);
    self->recovery->effectiveness_proved &= proved && mrac_range_covers(*range, all);
}

/* The range of a time-varying disturbance is widened a little, since its interval enclosure may be
 * looser for a draw between the corners than at a corner. */
static void cover_disturbances(mrac_scope *scope, const designer *self) {
    size_t inputs = self->design->nominal.inputs;
    mrac_range *all = self->recovery->disturbance, *own = MRAC_NEW(scope, mrac_range, inputs);
    for (size_t k = 0; k < self->draws.count; k++) {
        const mrac_extreme_draw *draw = &self->draws.items[k];
        double share = k && draw->environment.disturbance.time_varying ? MRAC_RANGE_SHARE : 0;
        mrac_disturbance_ranges(scope, draw->symbols, &draw->environment, own);
        for (size_t i = 0; i < inputs; i++) {
            mrac_range wider = {own[i].low - share * fabs(own[i].low),
                                own[i].high + share * fabs(own[i].high)};
            all[i] = k ? mrac_range_hull(all[i], wider) : wider;
        }
    }
}

/* ---- The search for rho ---- */

/* |f + Kx x - K* x / Lambda + disturbance| at its worst, less limiter.bound if that is given. The
 * largest excess over such a bound is kept as the counterexample. */
static void excess(void *context, double t, const double *x, double *values) {
    const designer *self = context;
    double *kept = self->recovery->counterexample;
    mrac_plant_term_evaluate(&self->drawn->f, t, x, self->f);
    mrac_evaluate(&self->compiled, t, x, self->rho);
    for (size_t i = 0; i < self->drawn->inputs; i++) {
        mrac_range lambda = self->recovery->effectiveness[i],
                   added = self->recovery->disturbance[i];
        double common = self->f[i] + mrac_row_dot(self->design->nominal.Kx, i, x);
        double ideal = mrac_row_dot(self->ideal, i, x);
        double weak = common - ideal / lambda.low, strong = common - ideal / lambda.high;
        values[i] = fmax(fmax(weak, strong) + added.high, -fmin(weak, strong) - added.low) -
                    fabs(self->rho[i]);
        if (self->bound && values[i] > self->rounding[i] && values[i] > kept[MRAC_BROKEN_BY] &&
            isfinite(values[i])) {
            kept[MRAC_BROKEN_INPUT] = (double)i + 1;
            kept[MRAC_BROKEN_BY] = values[i];
            kept[MRAC_BROKEN_AT_T] = t;
            memcpy(kept + MRAC_BROKEN_AT_X, x, self->drawn->states * sizeof *x);
        }
    }
}

/* Maximises that excess for one draw. Returns whether every value was finite. */
static bool search_draw(mrac_scope *scope, designer *self, const mrac_plant *plant) {
    const mrac_loop_design *design = self->design;
    self->drawn = plant;
    self->ideal =
        mrac_ideal_feedback(scope, &design->limiter.certificate, &design->nominal, plant->A);
    bool finite, of_time = plant->f.function ? plant->time_varying
                                             : plant->f.expressions.uses & MRAC_USES_TIME;
    mrac_ellipsoid_functions search = {self->region.shape, of_time ? &design->clock : NULL,
                                       plant->inputs, excess, self};
    const double *largest = mrac_search_maxima(scope, &search, &finite);
    for (size_t i = 0; !self->bound && i < plant->inputs; i++)
        self->recovery->rho[i] = fmax(self->recovery->rho[i], MRAC_BOUND_MARGIN * largest[i]);
    return finite;
}

static mrac_reason search_draws(mrac_scope *scope, designer *self) {
    const mrac_design *nominal = &self->design->nominal;
    const mrac_limiter_design *limiter = &self->design->limiter;
    self->compiled = mrac_compile(scope, self->design->symbols, limiter->bound, MRAC_USES_STATE,
                                  "limiter.bound");
    MRAC_NEW_ARRAYS(scope, nominal->inputs, &self->f, &self->rho, &self->rounding);
    for (size_t i = 0; i < nominal->inputs; i++)
        self->rounding[i] = mrac_bound_rounding(&limiter->certificate, nominal, self->recovery, i);
    double cost = (double)(nominal->inputs * nominal->states * nominal->states);
    bool finite = true;
    for (size_t k = 0; k < self->draws.count && (double)k * cost < most_search_cost; k++)
        finite &= search_draw(scope, self, &self->draws.items[k].environment.plant);
    if (self->recovery->counterexample[MRAC_BROKEN_BY] > 0)
        return MRAC_BOUND_TOO_SMALL;
    return finite ? MRAC_NO_REASON : MRAC_UNBOUNDED;
}

/* ---- All together ---- */

/* Like the rest of the controller, it sees the parameters' medians. */
static void take_given_bound(mrac_scope *scope, designer *self) {
    const mrac_loop_design *design = self->design;
    mrac_graph *graph = self->plant->graph;
    const mrac_scenario_names *medians =
        mrac_scenario_names_new(scope, design->symbols, NULL, self->plant->x);
    self->bound =
        mrac_build_expressions(graph, design->limiter.bound, &medians->names, "limiter.bound");
    for (size_t i = 0; i < design->nominal.inputs; i++) {
        mrac_value size = mrac_eq_unary(graph, MRAC_OP_ABS, mrac_eq_entry(graph, self->bound, i));
        mrac_maximum_problem peak = {size, .share = MRAC_RANGE_SHARE, .enough = INFINITY,
                                     .budget = peak_budget / (double)design->nominal.inputs};
        self->recovery->rho[i] =
            size->numbers ? size->numbers[0] : mrac_maximise(&self->region, peak).upper;
    }
}

static void design_in_scratch(mrac_scope *scope, void *context) {
    designer *self = context;
    const mrac_loop_design *design = self->design;
    const mrac_certificate *certificate = &design->limiter.certificate;
    self->draws = mrac_find_extreme_draws(scope, design, 0);
    self->plant = mrac_plant_graph_new(scope, &design->environment.plant);
    set_region(scope, self);
    cover_parameters(scope, self);
    self->recovery->effectiveness_proved = true;
    for (size_t i = 0; i < design->nominal.inputs; i++)
        cover_effectiveness(scope, self, i);
    cover_disturbances(scope, self);
    mrac_choose_recovery_gains(scope, certificate, &design->nominal, self->recovery);
    if (design->limiter.bound.count)
        take_given_bound(scope, self);
    mrac_reason fault = search_draws(scope, self);
    self->recovery->bound_status = fault ? fault : MRAC_PLANT_IS_CODE;
    mrac_proof proof = {&self->region,  &design->nominal, certificate,
                        self->plant->A, self->plant->f,   self->bound};
    if (!fault && !self->plant->source->type && !self->plant->F)
        mrac_prove_bound(&proof, self->recovery);
    mrac_find_needed_control(scope, certificate, &design->nominal, self->recovery);
}

/* The recovery depends on the scenario, but not on how the controller adapts. */
mrac_recovery mrac_design_recovery(mrac_scope *scope, const mrac_loop_design *design) {
    static const char *const unrelated[] = {"adaptation", "features", NULL};
    size_t n = design->nominal.states, l = design->nominal.inputs, count = design->symbols->count;
    mrac_recovery out = mrac_recovery_new(scope, &design->nominal, count);
    mrac_byte_list results = MRAC_BYTE_LIST(
        MRAC_BYTES(out.effectiveness, l), MRAC_BYTES(out.disturbance, l),
        MRAC_BYTES(out.parameters, count), MRAC_BYTES(&out.effectiveness_proved, 1),
        MRAC_BYTES(&out.alpha, 1), MRAC_BYTES(&out.delta, 1), MRAC_BYTES(out.kappa, l),
        MRAC_BYTES(out.rho, l), MRAC_BYTES(out.control, l), MRAC_BYTES(&out.bound_status, 1),
        MRAC_BYTES(out.counterexample, MRAC_BROKEN_AT_X + n));
    mrac_scope *scratch = mrac_scratch_begin(scope);
    mrac_bytes scenario = mrac_scenario_without(scratch, unrelated);
    mrac_memoise(scratch, design_in_scratch, &(designer){design, &out},
                 MRAC_BYTE_LIST(scenario, MRAC_BYTES(design->nominal.Kx.values, l * n)), results);
    mrac_scratch_end(scratch);
    return out;
}
