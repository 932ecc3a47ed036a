/* Judges from the size of x whether a run has diverged. */
#include "loop/run/simulate.h"

/* With a domain, the default limit is escape_radii radii, and at least least_factor times the size
 * that x is expected to reach. Without one, it is escape_factor times that size. */
static const double escape_radii = 1e3, escape_factor = 1e6, least_factor = 10, largest = 1e100;
/* x counts as large at large_radii radii, or at large_factor times its expected size. */
static const double large_radii = 10, large_factor = 1e3;
/* Under exponential growth that shortens the steps, the peak rises by at least this factor each
 * time that the count of steps doubles, and each such doubling takes about the same time. */
static const double least_rise = 1.25, most_lengthening = 1.5;
/* Growth is levelling off if its rate falls below this share from one such doubling to the next. */
static const double steady_share = 0.8;
enum { FIRST_RECORD = 512, SURE_STEPS = 1 << 17 };

mrac_escape mrac_escape_new(const mrac_draw *draw, double known_peak) {
    const mrac_loop_design *design = draw->design;
    mrac_escape self = {design->nominal.states, .limit = design->simulation.escape,
                        .large = INFINITY, .next_record = FIRST_RECORD};
    if (!isnan(self.limit))
        return self;
    double radius = design->domain.radius, expected = fmax(draw->guess.high, known_peak);
    self.scale = design->domain.scale;
    self.is_guessed = !design->domain.extent && escape_factor * expected < largest;
    self.limit = fmin(design->domain.extent ? fmax(escape_radii * radius, least_factor * expected)
                                            : escape_factor * expected,
                      largest);
    self.large = large_factor * fmax(draw->guess.low, known_peak);
    if (design->domain.extent)
        self.large = fmin(self.large, fmax(large_radii * radius, least_factor * expected));
    return self;
}

static double squared_size(const mrac_escape *self, const double *x) {
    double square = 0;
    for (size_t i = 0; i < self->states; i++) {
        double entry = self->scale ? x[i] / self->scale[i] : x[i];
        square += entry * entry;
    }
    return square;
}

bool mrac_has_escaped(const mrac_escape *self, const double *x) {
    return !(squared_size(self, x) < self->limit * self->limit);
}

static bool records_show_runaway(const mrac_escape *self) {
    bool rising = self->records[MRAC_GROWTH_RECORDS - 1].peak > 0;
    for (size_t k = 0; k < 2; k++)
        rising &= self->records[k].peak >= least_rise * self->records[k + 1].peak;
    return rising && self->peak > self->large &&
           self->records[0].t - self->records[2].t <=
               most_lengthening * (self->records[2].t - self->records[4].t);
}

static double growth_rate(const mrac_escape *self, size_t k) {
    return log(self->records[k].peak / self->records[k + 1].peak) /
           (self->records[k].t - self->records[k + 1].t);
}

bool mrac_follow_size(mrac_escape *self, const double *x, double t) {
    double square = squared_size(self, x);
    if (square > self->peak * self->peak)
        self->peak = sqrt(square);
    if (self->peak > 2 * self->doubled_size) {
        self->doubled_size = self->peak;
        self->doubled_at = t;
    }
    return square < self->limit * self->limit;
}

mrac_runaway mrac_judge_growth(mrac_escape *self, double t, size_t steps) {
    if (steps < self->next_record)
        return MRAC_IN_CHECK;
    self->next_record *= 2;
    memmove(self->records + 1, self->records, sizeof self->records - sizeof *self->records);
    self->records[0].t = t;
    self->records[0].peak = self->peak;
    if (!records_show_runaway(self))
        return MRAC_IN_CHECK;
    bool steady = growth_rate(self, 0) >= steady_share * growth_rate(self, 1);
    return steps >= SURE_STEPS && steady ? MRAC_RUNS_AWAY : MRAC_SEEMS_TO_RUN_AWAY;
}
