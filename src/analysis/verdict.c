/* The winner rule: the contender with the lowest median wins if it also beats every other. */
#include "analysis/analysis.h"

#include <math.h>

const mrac_pair *mrac_comparison_pair(const mrac_comparison *comparison, size_t one, size_t other) {
    size_t a = one < other ? one : other, b = one + other - a;
    if (a == b || b >= comparison->count)
        return NULL;
    return &comparison->pairs[a * (2 * comparison->count - a - 1) / 2 + b - a - 1];
}

static const char *name_at(const mrac_analyser *self, size_t position) {
    return self->contents->cases[self->summaries[position].case_index].contender;
}

/* The contenders that the first in the ranking is not shown to beat. */
static const char *unbeaten(mrac_analyser *self) {
    const char *names = "";
    for (size_t i = 1; i < self->summary_count; i++)
        if (mrac_comparison_pair(self->analysis.comparison, 0, i)->better >= 0)
            names =
                mrac_format(&self->scope, "%s%s%s", names, *names ? ", " : "", name_at(self, i));
    return names;
}

static mrac_outcome decide(mrac_analyser *self) {
    const mrac_comparison *comparison = self->analysis.comparison;
    if (comparison->ranking[0].runs == 0 || (comparison->tuned && comparison->tuning_runs == 0))
        return MRAC_NO_SHARED_SEEDS;
    if (!isfinite(comparison->ranking[0].ranked->median))
        return MRAC_NO_FINITE_MEDIAN;
    return comparison->count > 1 && !*unbeaten(self) ? MRAC_FIRST_WINS : MRAC_NO_SINGLE_WINNER;
}

/* Many seeds show up even a difference too small to matter, so its size is given. */
static const char *describe_win(mrac_analyser *self) {
    double lowest = self->summaries[0].ranked->median, next = self->summaries[1].ranked->median;
    return mrac_format(&self->scope,
                       "%s has the lowest median %s, %.4g, and beats every other case. The next "
                       "is %s, with %.4g (%+.3g%%).",
                       name_at(self, 0), self->analysis.metric, lowest, name_at(self, 1), next,
                       100 * (next / lowest - 1));
}

static const char *describe_tie(mrac_analyser *self) {
    const char *text = mrac_format(
        &self->scope, "No single winner: %s has the lowest median %s, but is not shown to beat %s.",
        name_at(self, 0), self->analysis.metric, unbeaten(self));
    /* The least p that the test can give is 2^(1 - runs), before Holm's correction. */
    double needed = ceil(1 + log2((double)self->analysis.comparison->pair_count / MRAC_LEVEL));
    if ((double)self->summaries[0].runs >= needed)
        return text;
    return mrac_format(&self->scope, "%s No pair can be told apart on fewer than %g paired seeds.",
                       text, needed);
}

static const char *verdict(mrac_analyser *self) {
    const mrac_comparison *comparison = self->analysis.comparison;
    if (comparison->outcome == MRAC_NO_SHARED_SEEDS)
        return mrac_format(&self->scope, "No verdict: it needs %s that every case has finished.",
                           comparison->tuned ? "both even and odd seeds" : "seeds");
    if (comparison->outcome == MRAC_NO_FINITE_MEDIAN)
        return mrac_format(&self->scope,
                           "No winner: in every case, half of the runs or more diverged, failed or "
                           "have no %s.",
                           self->analysis.metric);
    return comparison->outcome == MRAC_FIRST_WINS ? describe_win(self) : describe_tie(self);
}

static const char *caveat(mrac_analyser *self) {
    const mrac_comparison *comparison = self->analysis.comparison;
    if (!comparison->tuned)
        return "The ranking holds for this gain and sharpness only. To tune each activation first, "
               "add --sweep adaptation.gain=... --sweep features.network.sharpness=...";
    return mrac_format(&self->scope,
                       "Each setting was chosen by %s on %zu even seeds, and is reported on %zu "
                       "odd ones. The ranking holds among the swept settings only.",
                       comparison->tuning_metric, comparison->tuning_runs,
                       comparison->ranking[0].runs);
}

void mrac_give_verdict(mrac_analyser *self) {
    mrac_comparison *comparison = self->analysis.comparison;
    comparison->outcome = decide(self);
    comparison->verdict = verdict(self);
    comparison->caveat = caveat(self);
}
