#include "loop/shield/trial.h"

#include "base/random.h"

enum {
    SCREENING_TRIALS = 60, /* this and the next two are for each state and input */
    RANDOM_TRIALS = 160,
    CLIMBING_STEPS = 50,
    CLIMBS = 6, /* in a round */
    CLEAN_ROUNDS = 3,
    MOST_ROUNDS = 40
};

/* A trial fails if its peak exceeds highest_peak radii. The level is then multiplied by `retreat`,
 * and once more at the very end by last_retreat. */
static const double highest_peak = 0.98, retreat = 0.98, last_retreat = 0.97;

/* The quadratic form `idle` must exceed least_idle_form at every point that is only just accepted.
 * Where it does not, it is raised to raised_idle_form. */
static const double least_idle_form = 1.1, raised_idle_form = 1.2;

typedef struct search search;

/* What a search maximises, and its limit. After a trial above that, `concede` tightens the shield,
 * or returns false if nothing is left to give up. */
typedef struct {
    double (*height)(const mrac_trials *, mrac_trial *), highest;
    bool (*concede)(search *);
    double least; /* of the usable radius */
} objective;

struct search {
    mrac_scope *scope;
    mrac_trials *trials;
    objective goal;
    uint64_t stream, drawn;
    size_t failures;
    mrac_trial trial, best[CLIMBS];
    bool keeps_failed; /* it adds those that fail to trials->failed */
};

static search new_search(mrac_scope *scope, mrac_trials *trials, const char *name, objective goal) {
    search self = {scope, trials, goal, mrac_stream(0, name)};
    self.trial.choices = MRAC_NEW(scope, double, trials->dimension);
    for (size_t k = 0; k < CLIMBS; k++)
        self.best[k].choices = MRAC_NEW(scope, double, trials->dimension);
    return self;
}

static size_t size_of(const search *self) {
    return self->trials->loop->states + self->trials->loop->inputs;
}

static double uniform(search *self) {
    return mrac_uniform(self->stream, self->drawn++);
}

static size_t any_draw(search *self) {
    return (size_t)(uniform(self) * (double)self->trials->draws.count);
}

/* Beyond x, half of the choices are at an end of their range. */
static mrac_trial *draw_trial(search *self) {
    mrac_trial *trial = &self->trial;
    size_t n = self->trials->loop->states;
    for (size_t i = 0; i < self->trials->dimension; i++)
        trial->choices[i] = mrac_clamp((i < n ? 1 : 2) * (2 * uniform(self) - 1), -1, 1);
    trial->draw = any_draw(self);
    trial->scale = 0.7 * self->trials->shield->model.level / mrac_length(trial->choices, n);
    return trial;
}

static void copy_trial(const search *self, const mrac_trial *from, mrac_trial *to) {
    double *own = memcpy(to->choices, from->choices, self->trials->dimension * sizeof *own);
    *to = *from;
    to->choices = own;
}

/* Tightens the shield until the trial passes. Returns false if it cannot. */
static bool pass(search *self, mrac_trial *trial) {
    mrac_trials *all = self->trials;
    mrac_poll(self->scope);
    for (bool keeps = self->keeps_failed;
         (trial->height = self->goal.height(all, trial)) > self->goal.highest; keeps = false) {
        if (keeps) {
            mrac_trial kept = *trial;
            kept.choices = mrac_keep(self->scope, kept.choices, all->dimension * sizeof(double));
            MRAC_APPEND(self->scope, all->failed, all->failed_count, kept);
        }
        self->failures++;
        if (!self->goal.concede(self))
            return false;
    }
    return true;
}

static bool try_at_random(search *self, size_t count) {
    for (size_t k = 0; k < CLIMBS; k++)
        self->best[k].height = -1;
    for (size_t k = 0; k < count; k++) {
        if (!pass(self, draw_trial(self)))
            return false;
        if (self->trial.height > self->best[k % CLIMBS].height)
            copy_trial(self, &self->trial, &self->best[k % CLIMBS]);
    }
    return true;
}

/* A step moves about a third of the choices, or tries another draw. Its length follows Rechenberg's
 * rule, and starts afresh once it is too short to matter. */
static bool climb(search *self, mrac_trial *best) {
    mrac_trial *trial = &self->trial;
    double length = 0.5;
    if (!pass(self, best))
        return false;
    for (size_t step = 0; step < CLIMBING_STEPS * size_of(self); step++) {
        size_t failures = self->failures;
        bool redraws = self->trials->draws.count > 1 && step % 4 == 0;
        copy_trial(self, best, trial);
        trial->draw = redraws ? any_draw(self) : trial->draw;
        for (size_t i = 0; !redraws && i < self->trials->dimension; i++)
            if (uniform(self) < 0.3)
                trial->choices[i] =
                    mrac_clamp(best->choices[i] + length * (2 * uniform(self) - 1), -1, 1);
        if (!pass(self, trial))
            return false;
        bool rose = trial->height > best->height || self->failures > failures;
        if (rose)
            copy_trial(self, trial, best);
        if (!redraws)
            length = length < 0.03 ? 1 : fmin((rose ? 1.8 : 0.86) * length, 1);
    }
    return true;
}

static bool search_in_rounds(search *self, int clean_rounds) {
    for (int round = 0, clean = 0; round < MOST_ROUNDS; round++) {
        size_t failures = self->failures;
        bool going = try_at_random(self, RANDOM_TRIALS * size_of(self));
        for (size_t k = 0; going && k < CLIMBS; k++)
            going = climb(self, &self->best[k]);
        clean = self->failures > failures ? 0 : clean + 1;
        if (!going || clean == clean_rounds)
            return going;
    }
    return false;
}

/* ---- The level ---- */

/* It is estimated from the furthest states that are accepted in this many directions. */
static double usable_radius(mrac_scope *scope, const mrac_trials *trials, size_t directions) {
    size_t n = trials->loop->states;
    mrac_trial trial = {MRAC_NEW(scope, double, trials->dimension)};
    double volume = 0;
    for (size_t k = 0; k < directions; k++) {
        mrac_sphere_point(mrac_stream(0, "shield.directions"), k, n, trial.choices);
        trial.scale = trials->shield->model.level;
        mrac_trial_place(trials, &trial);
        volume += pow(trial.scale, (double)n) / (double)directions;
    }
    return pow(volume, 1 / (double)n);
}

/* The usable radius falls about in proportion to the level. */
static bool lower_level(search *self) {
    mrac_shield *shield = self->trials->shield;
    shield->model.level *= retreat;
    shield->usable_radius *= retreat;
    return shield->usable_radius >= self->goal.least;
}

/* Repeats the trials that earlier backups failed. The latest are the hardest, so they go first. */
static bool repeat_failed(search *self) {
    for (size_t k = self->trials->failed_count; k-- > 0;)
        if (!pass(self, &self->trials->failed[k]))
            return false;
    self->keeps_failed = true;
    return true;
}

void mrac_screen_level(mrac_scope *scope, mrac_trials *trials, double least) {
    objective peak = {mrac_trial_run, highest_peak, lower_level, least};
    search self = new_search(scope, trials, "shield.screen", peak);
    double *usable = &trials->shield->usable_radius;
    *usable = usable_radius(scope, trials, 32);
    bool passed = *usable >= least && repeat_failed(&self) &&
                  try_at_random(&self, SCREENING_TRIALS * size_of(&self));
    *usable = passed ? usable_radius(scope, trials, 32) : 0;
}

void mrac_confirm_level(mrac_scope *scope, mrac_trials *trials, double least) {
    objective peak = {mrac_trial_run, highest_peak, lower_level, least};
    search self = new_search(scope, trials, "shield.confirm", peak);
    bool passed = repeat_failed(&self) && search_in_rounds(&self, CLEAN_ROUNDS);
    trials->shield->model.level *= last_retreat;
    trials->shield->usable_radius = passed ? usable_radius(scope, trials, 512) : 0;
}

/* ---- The idle test ---- */

static double inverse_idle_form(const mrac_trials *trials, mrac_trial *trial) {
    if (!mrac_trial_place(trials, trial))
        return 0;
    double *u = mrac_true_loop_output(trials->loop);
    for (size_t i = 0; i < trials->loop->inputs; i++)
        u[i] = mrac_within_range(&trials->shield->model, i, u[i]);
    return 1 / mrac_quadratic(trials->shield->idle, trials->loop->point);
}

/* The normal of the cut at a point. It weighs each entry by how rare such a value is in a calm run,
 * whose outputs are smaller than the actuator's size, and change little while they are on their
 * way. */
static double *normal_of_cut(const search *self, const double *point, size_t size) {
    static const double of_mean = 3, of_change = 30;
    size_t n = self->trials->loop->states, l = self->trials->loop->inputs;
    double *normal = mrac_keep(self->scope, point, size * sizeof *point);
    double outputs = (double)(size - n) / (double)l;
    for (size_t i = 0; i < l; i++) {
        double mean = 0, unit = outputs * pow(self->trials->plant->size[i], 2);
        for (size_t k = n + i; k < size; k += l)
            mean += point[k] / outputs;
        for (size_t k = n + i; k < size; k += l)
            normal[k] = (of_mean * mean + of_change * (point[k] - mean)) / unit;
    }
    return normal;
}

/* Takes the loop's point out of the ellipsoid, by a rank-one update of its form. */
static bool cut_ellipsoid(search *self) {
    mrac_matrix idle = self->trials->shield->idle;
    const double *point = self->trials->loop->point;
    const double *normal = normal_of_cut(self, point, idle.rows);
    double factor = (raised_idle_form - mrac_quadratic(idle, point)) /
                    pow(mrac_dot(normal, point, idle.rows), 2);
    for (size_t i = 0; i < idle.rows; i++)
        for (size_t j = 0; j < idle.rows; j++)
            MRAC_AT(idle, i, j) += factor * normal[i] * normal[j];
    return isfinite(factor) && self->failures < 100 * idle.rows;
}

/* It starts from an ellipsoid in which neither x nor the outputs on their way, each by itself,
 * could reach the level. If the search fails, only the origin stays idle. */
void mrac_fit_idle_test(mrac_scope *scope, mrac_trials *trials) {
    const mrac_shield_model *model = &trials->shield->model;
    mrac_matrix idle = trials->shield->idle, columns = mrac_transpose(scope, trials->plant->B);
    size_t n = model->states;
    for (size_t k = 0; k < idle.rows; k++) {
        size_t i = k < n ? 0 : (k - n) % model->inputs;
        double push = trials->loop->design->controller.period * model->Lambda[2 * i + 1] *
                      mrac_length(&MRAC_AT(columns, i, 0), n);
        MRAC_AT(idle, k, k) =
            (k < n ? 1 : (double)(idle.rows - n) * push * push) / pow(model->level, 2);
    }
    objective form = {inverse_idle_form, 1 / least_idle_form, cut_ellipsoid};
    search self = new_search(scope, trials, "shield.idle", form);
    if (!search_in_rounds(&self, 2))
        for (size_t k = 0; k < idle.rows * idle.rows; k++)
            idle.values[k] = k % (idle.rows + 1) ? 0 : 1e30;
}
