#include "loop/case/design.h"

#include "loop/shield/trial.h"
#include "scenario/dispersions.h"

/* docs/appendix.md states these. */
enum { MOST_DELAY = 100, MOST_HIDDEN = 64, MOST_SUBSTEPS = 64, MOST_HORIZON = 100000 };

/* For each dispersed parameter, beside the corners that every limiter is designed at. */
enum { MORE_DRAWS = 32 };

static const mrac_backup_choice choices[] = {{0.25, 0.7},  {1, 0.7},    {0.06, 0.7}, {4, 0.7},
                                             {0.015, 0.7}, {0.25, 0.5}, {1, 0.5},    {0.06, 0.5},
                                             {4, 0.5},     {0.015, 0.5}};

static const double first_level = 0.95;

/* The actuators' swing moves the state by at most this many radii in a substep, unless that takes
 * more substeps than the second number. */
static const double push_in_substep = 0.15, most_for_push = 12;

/* A second backup gets the full search only if it screens this much better than the first, and
 * is dropped once it is no longer that much better. */
static const double worth_confirming = 1.15, worth_finishing = 1.1;

/* What the search finds, and cases share. The rest of the shield follows from it. */
typedef struct {
    mrac_reason reason;
    mrac_backup_choice choice;
    double level, usable_radius;
} outcome;

typedef struct {
    mrac_backup_plant plant;
    mrac_shield *shield;
    outcome found;
} designer;

/* Sets the shield's range of Lambda, and returns the longest delay of any draw, in ticks. */
static double cover_draws(const designer *self, mrac_extreme_draws draws) {
    const mrac_loop_design *design = self->plant.design;
    const double *given = design->limiter.effectiveness;
    double longest = 0;
    for (size_t k = 0; k < draws.count; k++) {
        const mrac_environment *drawn = &draws.items[k].environment;
        mrac_signals_draw(&drawn->disturbance, k);
        for (size_t i = 0; i < design->nominal.inputs; i++) {
            mrac_range *all = &self->shield->effectiveness[i];
            mrac_range own = mrac_effectiveness_range(design->nominal.B, drawn, i);
            *all = given ? (mrac_range){given[0], given[1]} : k ? mrac_range_hull(*all, own) : own;
            longest = fmax(longest, mrac_loop_delay(drawn, i) / design->controller.period);
        }
    }
    return longest;
}

static bool put_in_place(mrac_scope *scope, const designer *self, const outcome *tried) {
    bool built = mrac_build_backup(scope, &self->plant, tried->choice, self->shield);
    self->shield->model.level = tried->level;
    self->shield->usable_radius = tried->usable_radius;
    return built && self->shield->horizon <= MOST_HORIZON;
}

/* Runs one stage of the search on a backup. */
static void examine(mrac_scope *scope, const designer *self, mrac_trials *trials,
                    void (*stage)(mrac_scope *, mrac_trials *, double), double least,
                    outcome *tried) {
    if (!put_in_place(scope, self, tried))
        return;
    mrac_survey_hidden_states(scope, trials);
    stage(scope, trials, fmax(least, MRAC_LEAST_USABLE_RADIUS));
    *tried = (outcome){MRAC_NO_SHIELD_FOUND, tried->choice, self->shield->model.level,
                       self->shield->usable_radius};
}

static outcome *most_usable(outcome *all) {
    outcome *best = all;
    for (outcome *own = all; own < all + MRAC_LENGTH(choices); own++)
        best = own->usable_radius > best->usable_radius ? own : best;
    return best;
}

static void choose_backup(mrac_scope *scope, designer *self, mrac_trials *trials) {
    outcome all[MRAC_LENGTH(choices)] = {0}, *next;
    self->found.reason = MRAC_NO_BACKUP;
    for (size_t k = 0; k < MRAC_LENGTH(choices); k++) {
        all[k] = (outcome){.choice = choices[k], .level = first_level};
        examine(scope, self, trials, mrac_screen_level, 0.85 * most_usable(all)->usable_radius,
                &all[k]);
        self->found.reason = all[k].reason ? all[k].reason : self->found.reason;
    }
    while ((next = most_usable(all))->usable_radius >
           worth_confirming * self->found.usable_radius) {
        examine(scope, self, trials, mrac_confirm_level,
                worth_finishing * self->found.usable_radius, next);
        if (next->usable_radius > fmax(self->found.usable_radius, MRAC_LEAST_USABLE_RADIUS))
            self->found = (outcome){MRAC_SHIELDED, next->choice, next->level, next->usable_radius};
        next->usable_radius = 0;
    }
}

/* The trials follow the fastest mode and each timed update. The state can also turn round within a
 * tick, as an actuator swings, so they look at it more often behind a strong one. */
static double count_substeps(mrac_scope *scope, const mrac_trials *trials) {
    const mrac_backup_plant *plant = trials->plant;
    double period = plant->design->controller.period, push = 0;
    double count = 2 * period * mrac_fastest_mode(scope, trials);
    MRAC_EACH_ITEM (const mrac_ticks_entry, ticks, trials->loop->declared.ticks)
        count = fmax(count, period / ticks->period);
    mrac_matrix columns = mrac_transpose(scope, plant->B);
    for (size_t i = 0; i < columns.rows; i++) {
        const mrac_servo *servo = &plant->servos[i];
        double effect = mrac_length(&MRAC_AT(columns, i, 0), columns.columns);
        double swing = fmin(servo->high - servo->low, servo->rate * period) / 2;
        if (effect > 0)
            push += swing * period * effect * trials->shield->effectiveness[i].high;
    }
    return ceil(fmax(count, mrac_clamp(push / push_in_substep, 1, most_for_push)));
}

static void search_for_design(mrac_scope *scope, void *context) {
    designer *self = context;
    const mrac_loop_design *design = self->plant.design;
    mrac_extreme_draws draws = mrac_find_extreme_draws(scope, design, MORE_DRAWS);
    double longest = cover_draws(self, draws);
    if (longest > MOST_DELAY)
        return;
    mrac_trials trials = mrac_trials_new(scope, &self->plant, draws, self->shield, longest);
    mrac_true_loop *loop = trials.loop;
    if (loop->length > loop->states + MOST_HIDDEN)
        return;
    double substeps = count_substeps(scope, &trials);
    if (substeps > MOST_SUBSTEPS)
        return;
    loop->substeps = (size_t)substeps;
    memmove(self->plant.A.values, mrac_fit_over_ball(scope, &trials).values,
            loop->states * loop->states * sizeof(double));
    choose_backup(scope, self, &trials);
    if (self->found.reason == MRAC_SHIELDED && put_in_place(scope, self, &self->found))
        mrac_fit_idle_test(scope, &trials);
    else if (mrac_outweighs_actuators(scope, &trials))
        self->found.reason = MRAC_IMPOSSIBLE;
}

/* Neither the law nor the command has any part in the shield's claim. */
static void search_or_recall(mrac_scope *scope, designer *self) {
    static const char *const unrelated[] = {"adaptation", "features",     "networks",     "command",
                                            "reference",  "baseline",     "outputs",      "metrics",
                                            "simulation", "requirements", "perturbation", NULL};
    const mrac_loop_design *design = self->plant.design;
    const mrac_shield *out = self->shield;
    size_t n = design->nominal.states, l = design->nominal.inputs;
    mrac_memoise(
        scope, search_for_design, self,
        MRAC_BYTE_LIST(mrac_scenario_without(scope, unrelated), MRAC_BYTES(self->plant.size, l),
                       MRAC_BYTES(self->plant.rate, l), MRAC_BYTES(self->plant.cap, l),
                       MRAC_BYTES(&design->clock.duration, 1)),
        MRAC_BYTE_LIST(MRAC_BYTES(&self->found, 1), MRAC_BYTES(self->plant.A.values, n * n),
                       MRAC_BYTES(out->idle.values, out->idle.rows * out->idle.rows),
                       MRAC_BYTES(out->effectiveness, l)));
}

/* ---- The commands that it can hold ---- */

/* The state may settle where the gauge is this share of the level. The rest is for the noise, and
 * for a true input that is not the designer's. */
static const double settling_share = 0.8;

/* The largest multiple of the steady state (x, u) that the shield holds, by bisection on its
 * logarithm. It is NaN if the command has no lasting effect. */
static double largest_held(mrac_scope *scope, const mrac_loop_design *design, mrac_matrix x,
                           mrac_matrix u) {
    double size = 0, low = -14, high = 0;
    for (size_t i = 0; i < design->nominal.states; i++)
        size = hypot(size, x.values[i] / design->domain.extent[i]);
    for (int k = 0; k < 16 && size > 0; k++) {
        double middle = (low + high) / 2;
        bool holds = true;
        for (int sign = -1; sign <= 1; sign += 2)
            holds &= mrac_shield_holds(
                scope, design, mrac_scaled(scope, sign * exp2(middle) / size, x).values,
                mrac_scaled(scope, sign * exp2(middle) / size, u).values, settling_share);
        *(holds ? &low : &high) = middle;
    }
    return size > 0 ? exp2(low) / size : NAN;
}

/* A reference of the user's has no steady state that could be known. */
static void describe_commands(mrac_scope *scope, mrac_loop_design *design) {
    const mrac_design *model = design->law_model;
    mrac_limiter_design *limiter = &design->limiter;
    size_t n = design->nominal.states;
    limiter->band = 1 - limiter->shield.model.level;
    bool has_xr = design->reference.kind != MRAC_OWN_REFERENCE || design->wiring.own.xr;
    limiter->gauge = mrac_zeros(scope, has_xr * n, n);
    for (size_t i = 0; has_xr && i < n; i++)
        MRAC_AT(limiter->gauge, i, i) = pow(design->domain.extent[i], -2);
    limiter->largest_command = NULL;
    if (design->reference.kind == MRAC_OWN_REFERENCE)
        return;
    limiter->largest_command = MRAC_NEW(scope, double, model->commands);
    mrac_matrix steady = mrac_scaled(
        scope, -1, mrac_product(scope, mrac_inverse(scope, model->Ar, NULL), model->Br));
    mrac_matrix x = mrac_transpose(scope, steady);
    mrac_matrix u = mrac_transpose(
        scope, mrac_sum(scope, 1, mrac_product(scope, model->Kx, steady), 1, model->Kr));
    for (size_t j = 0; j < model->commands; j++)
        limiter->largest_command[j] =
            largest_held(scope, design, (mrac_matrix){1, n, &MRAC_AT(x, j, 0)},
                         (mrac_matrix){1, u.columns, &MRAC_AT(u, j, 0)});
}

mrac_reason mrac_design_shield(mrac_scope *scope, mrac_loop_design *design) {
    size_t n = design->nominal.states, l = design->nominal.inputs;
    mrac_shield *shield = &design->limiter.shield;
    if (n + l > MRAC_SHIELD_MOST || design->environment.plant.remembers)
        return MRAC_BEYOND_SHIELD;
    designer self = {mrac_backup_plant_new(scope, design), shield, {MRAC_BEYOND_SHIELD}};
    if (!(self.plant.delay <= MOST_DELAY))
        return MRAC_BEYOND_SHIELD;
    shield->model = (mrac_shield_model){n, l, (size_t)self.plant.delay};
    shield->idle =
        mrac_zeros(scope, mrac_point_size(&shield->model), mrac_point_size(&shield->model));
    shield->effectiveness = MRAC_NEW(scope, mrac_range, l);
    mrac_range *parameters = MRAC_NEW(scope, mrac_range, design->symbols->count);
    for (size_t k = 0; k < design->symbols->count; k++)
        if (design->symbols->parameters[k].dispersed)
            parameters[k] = mrac_dispersed_range(scope, design->symbols, k);
    design->limiter.parameters = parameters;
    search_or_recall(scope, &self);
    if (self.found.reason == MRAC_SHIELDED && put_in_place(scope, &self, &self.found))
        describe_commands(scope, design);
    return self.found.reason;
}

bool mrac_shield_holds(mrac_scope *scope, const mrac_loop_design *design, const double *x,
                       const double *u, double share) {
    const mrac_shield *shield = &design->limiter.shield;
    size_t n = shield->model.states, l = shield->model.inputs, size = shield->backup.columns;
    double *point = MRAC_NEW(scope, double, size + l), level = share * shield->model.level;
    for (size_t i = 0; i < n; i++)
        point[i] = x[i] / design->domain.extent[i];
    for (size_t k = 0; u && n + k < size; k++)
        point[n + k] = mrac_within_range(&shield->model, k % l, u[k % l]);
    for (size_t i = 0; i < l; i++)
        point[size + i] = mrac_row_dot(shield->backup, i, point);
    return mrac_gauge(&shield->model, point, point + n, point + size, level) <= level;
}
