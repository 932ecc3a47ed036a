#include "loop/abreast/step.h"

#define MEMBER(field, sets) mrac_variable(links, MRAC_MEMBER(field), 1, sets)
#define STEPPER(field) MRAC_FIELD(STEPPER, mrac_runge_kutta, field, 0)

/* Dormand and Prince, "A family of embedded Runge-Kutta formulae". The last row is the solution,
 * so the last stage is the rate at the end of the step. */
enum { STAGES = MRAC_STAGES_OF_A_STEP, LAST = STAGES - 1 };
static const double nodes[STAGES] = {0, 0.2, 0.3, 0.8, 8.0 / 9, 1, 1};
static const double tableau[STAGES][STAGES] = {
    {0},
    {1.0 / 5},
    {3.0 / 40, 9.0 / 40},
    {44.0 / 45, -56.0 / 15, 32.0 / 9},
    {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
    {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
    {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}};
static const double error_weights[STAGES] = {
    71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40};
/* Shampine, "Some practical Runge-Kutta formulas". */
static const double quartic_weights[STAGES] = {
    -12715105075.0 / 11282082432,  0,
    87487479700.0 / 32700410799,   -10690763975.0 / 1880347072,
    701980252875.0 / 199316789632, -1453857185.0 / 822651844,
    69997945.0 / 29380423};
/* hidden_features.c relies on the nodes of the watched stages. */
static const size_t watched_as[STAGES] = {0, MRAC_UNWATCHED, 1, 2, MRAC_UNWATCHED, MRAC_UNWATCHED,
                                          3};

/* A continuous loop's limits have corners that the group does not locate. So it leaves a run alone
 * once the level of one, which is 1 at the corner, has passed this at a stage. */
static const double near_limit = 0.8;

mrac_value mrac_multiple(mrac_graph *graph, mrac_value factor, mrac_value a) {
    bool is_product = a->operation == MRAC_OP_MULTIPLY || a->operation == MRAC_OP_PRODUCT;
    size_t smaller = is_product && mrac_eq_size(a->operands[1]) < mrac_eq_size(a->operands[0]);
    if (!is_product || mrac_eq_size(a->operands[smaller]) >= mrac_eq_size(a))
        return TIMES(factor, a);
    mrac_value operands[] = {a->operands[0], a->operands[1]};
    operands[smaller] = mrac_multiple(graph, factor, operands[smaller]);
    return mrac_eq_product(graph, operands[0], operands[1]);
}

/* The parts of the state `from`, or else zeros, plus h times this combination of the stages' rates.
 * A wide part takes h in its weights, which saves a pass over it. */
static mrac_value *moved(const mrac_abreast_step *self, const mrac_value *from,
                         const mrac_value *weights) {
    mrac_graph *graph = self->motion.links->graph;
    mrac_value *parts = mrac_eq_list(graph, self->motion.part_count);
    for (size_t part = 0; part < self->motion.part_count; part++) {
        mrac_value start = from ? from[part] : NUMBER(0), sum = part ? start : NUMBER(0);
        for (size_t k = 0; k < STAGES; k++)
            if (!mrac_eq_is_number(weights[k], 0))
                sum = PLUS(sum, mrac_multiple(graph, part ? TIMES(self->h, weights[k]) : weights[k],
                                              self->stages[k].rates[part]));
        parts[part] = part ? sum : PLUS(start, TIMES(self->h, sum));
    }
    return parts;
}

static mrac_value *combination(const mrac_abreast_step *self, const mrac_value *from,
                               const double *numbers) {
    mrac_value weights[STAGES];
    for (size_t k = 0; k < STAGES; k++)
        weights[k] = mrac_eq_number(self->motion.links->graph, numbers[k]);
    return moved(self, from, weights);
}

/* Hermite's cubic through the step's ends, plus the quartic term. */
mrac_motion_point mrac_point_within(mrac_abreast_step *self, mrac_value fraction) {
    mrac_graph *graph = self->motion.links->graph;
    mrac_value rest = MINUS(NUMBER(1), fraction), bump = TIMES(fraction, rest);
    mrac_value rise = TIMES(TIMES(fraction, fraction), mrac_eq_affine(graph, -2, fraction, 3));
    mrac_value weights[STAGES];
    for (size_t k = 0; k < STAGES; k++)
        weights[k] = PLUS(TIMES(NUMBER(tableau[LAST][k]), rise),
                          TIMES(NUMBER(quartic_weights[k]), TIMES(bump, bump)));
    weights[0] = PLUS(weights[0], TIMES(bump, rest));
    weights[1] = NUMBER(0);
    weights[LAST] = MINUS(weights[LAST], TIMES(bump, fraction));
    return mrac_motion_at(&self->motion, MRAC_UNWATCHED, PLUS(self->t, TIMES(fraction, self->h)),
                          moved(self, self->z, weights));
}

/* Returns the state at the end of the step. */
static const mrac_value *take_stages(mrac_abreast_step *self) {
    mrac_graph *graph = self->motion.links->graph;
    const mrac_value *z = NULL;
    for (size_t k = 0; k < STAGES; k++) {
        z = k ? combination(self, self->z, tableau[k]) : self->z;
        self->stages[k] = mrac_motion_at(&self->motion, watched_as[k],
                                         PLUS(self->t, TIMES(NUMBER(nodes[k]), self->h)), z);
    }
    return z;
}

/* ---- Error control ---- */

static mrac_step_findings inspect(mrac_abreast_step *self) {
    mrac_graph *graph = self->motion.links->graph;
    mrac_step_findings found = mrac_inspect_stages(graph, self->motion.watched);
    if (!self->motion.controller)
        return found;
    mrac_value level = self->stages[LAST].control.projection;
    for (const mrac_motion_point *at = self->stages; at < self->stages + STAGES; at++)
        if (watched_as[at - self->stages] != MRAC_UNWATCHED) {
            level = mrac_higher_level(graph, level, mrac_limiter_level(&self->motion, at));
            level = mrac_higher_level(graph, level, at->position_level);
            level = mrac_higher_level(graph, level, at->rate_level);
        }
    found.risk = LARGER(found.risk, MINUS(level, NUMBER(near_limit)));
    return found;
}

static mrac_value weighted_square(mrac_graph *graph, mrac_value a, const double *weights) {
    mrac_value each = mrac_eq_constant(graph, a->rows, a->columns, weights);
    if (mrac_eq_is_all(each, *weights))
        return TIMES(NUMBER(*weights * *weights), mrac_eq_dot(graph, a, a));
    return mrac_eq_dot(graph, TIMES(each, a), TIMES(each, a));
}

/* What the error control measures: each small state, and the norm of each wide variable. */
static mrac_value measured(const mrac_abreast_step *self, const mrac_value *parts) {
    const mrac_system *system = &self->motion.links->loop->system;
    mrac_graph *graph = self->motion.links->graph;
    mrac_value column = parts[0];
    for (const mrac_wide_variable *wide = system->wide; wide < system->wide + system->wide_count;
         wide++) {
        mrac_value square = NUMBER(0);
        for (size_t part = 1, first; part < self->motion.part_count; part++)
            if ((first = self->motion.parts[part].offset - wide->offset) < wide->length)
                square = PLUS(square, weighted_square(graph, parts[part], wide->weights + first));
        column = mrac_eq_append(graph, column, mrac_eq_unary(graph, MRAC_OP_SQRT, square));
    }
    return column;
}

/* The variables of an array that has an entry for each of those. */
static mrac_value for_each_measured(mrac_links *links, mrac_place place, unsigned sets) {
    const mrac_system *system = &links->loop->system;
    mrac_value small = mrac_variable(links, place, system->small_count, sets);
    place.first = system->small_padded;
    return mrac_eq_append(links->graph, small,
                          mrac_variable(links, place, system->wide_count, sets));
}

mrac_value mrac_per_extent(mrac_graph *graph, const double *extent, size_t count) {
    double *shares = mrac_eq_reserve(graph, count, 1);
    for (size_t i = 0; extent && i < count; i++)
        shares[i] = 1 / extent[i];
    return mrac_eq_constant(graph, count, 1, shares);
}

/* ---- The step ---- */

/* For the dense output of the run's own integrator. */
static void link_last_step(const mrac_abreast_step *self, mrac_value t_next,
                           const mrac_value *z_next) {
    mrac_links *links = self->motion.links;
    const mrac_value *quartic = combination(self, NULL, quartic_weights);
    mrac_link(links, self->t, STEPPER(start_time), MRAC_SET(LAST_STEP));
    mrac_link(links, self->h, STEPPER(step), MRAC_SET(LAST_STEP));
    mrac_link(links, t_next, MRAC_MEMBER(t), MRAC_SET(LAST_STEP));
    for (size_t part = 0; part < self->motion.part_count; part++) {
        size_t first = self->motion.parts[part].offset;
        unsigned set = part ? MRAC_SET(LAST_WIDE_STEP) : MRAC_SET(LAST_STEP);
        links->stage = part ? MRAC_WIDE_DENSE_STAGE : MRAC_DENSE_STAGE;
        mrac_link(links, self->z[part], MRAC_PLACE(START, first), set);
        mrac_link(links, z_next[part], MRAC_PLACE(STATE, first), set);
        mrac_link(links, self->stages[0].rates[part], MRAC_PLACE(START_SLOPE, first), set);
        mrac_link(links, self->stages[LAST].rates[part], MRAC_PLACE(END_SLOPE, first), set);
        mrac_link(links, quartic[part], MRAC_PLACE(QUARTIC, first), set);
    }
    links->stage = MRAC_STEP_STAGE;
}

static void declare_states(mrac_abreast_step *self) {
    mrac_links *links = self->motion.links;
    unsigned moving = MRAC_SET(ON_LEAVING) | MRAC_SET(MOTION);
    self->t = MEMBER(t, moving);
    self->z = mrac_eq_list(links->graph, self->motion.part_count);
    for (size_t part = 0; part < self->motion.part_count; part++) {
        mrac_state_part own = self->motion.parts[part];
        mrac_place place = MRAC_PLACE(STATE, own.offset);
        self->z[part] = part ? mrac_array_variable(links, place, own.rows, own.columns, moving)
                             : mrac_variable(links, place, own.rows, moving);
    }
}

mrac_abreast_step mrac_build_step(mrac_links *links) {
    mrac_graph *graph = links->graph;
    const mrac_loop_design *design = links->design;
    unsigned leaving = MRAC_SET(ON_LEAVING), reviewed = MRAC_SET(ON_REVIEW);
    mrac_abreast_step self = {mrac_loop_motion_new(links)};
    declare_states(&self);
    mrac_value until = MEMBER(until, MRAC_SET(DELAYED_INPUTS)), cut = MEMBER(cut, 0);
    mrac_value proposal = mrac_variable(links, STEPPER(next_step), 1, leaving);
    mrac_value attempts = MEMBER(attempts, leaving | reviewed), steps = MEMBER(steps, leaving);
    mrac_value peak = for_each_measured(links, MRAC_PLACE(PEAKS, 0), leaving);
    self.h = SMALLER(SMALLER(proposal, cut), MINUS(until, self.t));
    const mrac_value *z_next = take_stages(&self);
    mrac_step_findings found = inspect(&self);
    const mrac_binding given[] = {
        {"t", self.t},
        {"h", self.h},
        {"until", until},
        {"proposal", proposal},
        {"attempts", attempts},
        {"steps", steps},
        {"peak", peak},
        {"z_next", measured(&self, z_next)},
        {"x_next", self.stages[LAST].x},
        {"error", measured(&self, combination(&self, NULL, error_weights))},
        {"risk", found.risk},
        {"kink", found.kink},
        {"sizes", for_each_measured(links, MRAC_PLACE(SIZES, 0), reviewed)},
        {"tolerance", mrac_variable(links, MRAC_PLACE(TOLERANCE, 0), 1, reviewed)},
        {"longest", MEMBER(longest, MRAC_FIXED)},
        {"per_scale", isnan(design->simulation.escape)
                          ? mrac_per_extent(graph, design->domain.scale, design->nominal.states)
                          : NUMBER(1)},
        {"edge", MEMBER(edge, 0)},
        {"bound", MEMBER(bound, 0)},
        {"look_at", MEMBER(look_at, MRAC_SET(NEXT_LOOK))},
        {"review_at", MEMBER(review_at, reviewed)},
        {0}};
    const mrac_equations *block = mrac_solver_block(links, "step_control", given);
    mrac_add_step_metrics(&self, DEFINED("t_next"));
    link_last_step(&self, DEFINED("t_next"), z_next);
    for (size_t part = 0; part < self.motion.part_count; part++)
        mrac_assign(links, MRAC_STEP_RESULTS, self.z[part], z_next[part]);
    mrac_assign(links, MRAC_STEP_RESULTS, self.t, DEFINED("t_next"));
    mrac_assign(links, MRAC_STEP_RESULTS, peak, DEFINED("peak_next"));
    mrac_assign(links, MRAC_STEP_RESULTS, steps, DEFINED("steps_next"));
    mrac_assign(links, MRAC_ATTEMPT_RESULTS, proposal, DEFINED("proposal_next"));
    mrac_assign(links, MRAC_ATTEMPT_RESULTS, cut, DEFINED("cut_next"));
    mrac_assign(links, MRAC_ATTEMPT_RESULTS, attempts, DEFINED("attempts_next"));
    self.until = mrac_links_output(links, until);
    self.passed = mrac_links_output(links, DEFINED("passed"));
    self.rejected = mrac_links_output(links, DEFINED("rejected"));
    self.unfinished = mrac_links_output(links, DEFINED("unfinished"));
    self.seen = mrac_links_output(links, DEFINED("seen"));
    self.due = mrac_links_output(links, DEFINED("due"));
    return self;
}
