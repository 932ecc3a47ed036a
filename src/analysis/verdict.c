/* A comparison's verdict. The lowest median wins if its contender also beats every other. */
#include "analysis/steps.h"

const mrac_pair *mrac_comparison_pair(const mrac_comparison *comparison, size_t one, size_t other) {
    size_t a = one < other ? one : other, b = one + other - a;
    if (a == b || b >= comparison->count)
        return NULL;
    return &comparison->pairs[a * (2 * comparison->count - a - 1) / 2 + b - a - 1];
}

static bool beats(const mrac_comparison *of, size_t one, size_t other) {
    return mrac_comparison_pair(of, one, other)->better == (one < other ? -1 : 1);
}

static const char *name_at(const mrac_analyser *self, const mrac_comparison *of, size_t position) {
    return mrac_case_of(self, &of->ranking[position])->contender;
}

/* A file of version 0.1.0 does not say what it compares, which is activations. */
static const char *contender_noun(const mrac_analyser *self) {
    const char *compared = self->contents->cases->compared;
    return !*compared || strcmp(compared, "activation") == 0 ? "network" : compared;
}

/* `unbeaten` names those that the first is not shown to beat. If it wins, nothing is said here. */
static mrac_outcome say_why_none_wins(mrac_analyser *self, const mrac_comparison *of,
                                      const char *unbeaten, const char *eligible) {
    const mrac_summary *first = of->ranking;
    const char *untuned = of->tuned ? "" : " in this untuned comparison";
    if (first->runs == 0 || (of->tuned && of->tuning_runs == 0)) {
        mrac_say(self, "No verdict%s: it needs %s that every case has finished.", untuned,
                 of->tuned ? "both even and odd seeds" : "seeds");
        return MRAC_NO_SHARED_SEEDS;
    }
    if (!isfinite(first->ranked->median)) {
        mrac_summary total = mrac_summary_total(of->ranking, of->count);
        bool unfinished = total.diverged.count || total.failed.count;
        mrac_say(self, "No winner%s: in every %scase, half of the runs or more %s.", untuned,
                 eligible, mrac_lack_of_value(self, self->analysis.metric, unfinished));
        return MRAC_NO_FINITE_MEDIAN;
    }
    if (!first->eligible) {
        mrac_say(self, "No winner%s: no contender %s%s.", untuned,
                 mrac_describe_criteria(self, first), of->tuned ? " at any setting tried" : "");
        return MRAC_NONE_ELIGIBLE;
    }
    if (of->count > 1 && !*unbeaten)
        return MRAC_FIRST_WINS;
    mrac_say(self,
             "No single winner%s: %s has the lowest median %s, %.4g, but is not shown to beat %s.",
             untuned, name_at(self, of, 0), self->analysis.metric, first->ranked->median, unbeaten);
    /* The least p that the test can give is 2^(1 - runs), before Holm's correction. */
    double needed = ceil(1 + log2((double)of->pair_count / MRAC_LEVEL));
    if ((double)first->runs < needed)
        mrac_say(self, "No pair can be told apart on fewer than %g paired seeds.", needed);
    return MRAC_NO_SINGLE_WINNER;
}

/* Many seeds show up even a difference too small to matter, so its size is given. */
static void say_win(mrac_analyser *self, const mrac_comparison *of, const char *eligible) {
    double best = of->ranking[0].ranked->median, next = of->ranking[1].ranked->median;
    mrac_say(self, "%s%s has the lowest median %s, %.4g, and beats every other %scase.",
             of->tuned ? "" : "In this untuned comparison, ", name_at(self, of, 0),
             self->analysis.metric, best, eligible);
    if (of->ranking[1].eligible)
        mrac_say(self, "The next is %s, with %.4g (%+.3g%%).", name_at(self, of, 1), next,
                 100 * (next - best) / fabs(best));
}

static const char *describe_gap(mrac_scope *scope, double own, double other) {
    if (!isfinite(own) || !isfinite(other))
        return mrac_format(scope, "%.4g against %.4g", own, other);
    double gap = own == other ? 0 : 100 * fabs(own - other) / fabs(other);
    return mrac_format(scope, "%.3g%% %s, %.4g against %.4g", gap,
                       own <= other ? "lower" : "higher", own, other);
}

/* Names the first contender that beats the best baseline, or else the first of all. */
static void say_baseline(mrac_analyser *self, const mrac_comparison *of) {
    const mrac_summary *ranking = of->ranking;
    size_t baseline = 0, named = of->count;
    while (baseline < of->count && !mrac_case_of(self, &ranking[baseline])->baseline)
        baseline++;
    bool beaten = false;
    for (size_t i = 0; baseline < of->count && i < of->count && !beaten; i++)
        if (!mrac_case_of(self, &ranking[i])->baseline) {
            beaten = ranking[i].eligible && beats(of, i, baseline);
            named = beaten || i < named ? i : named;
        }
    if (named == of->count)
        return;
    const char *name = name_at(self, of, named), *other = name_at(self, of, baseline);
    const char *gap =
        describe_gap(&self->scope, ranking[named].ranked->median, ranking[baseline].ranked->median);
    if (beaten)
        mrac_say(self, "%s beats the best baseline, %s: its median is %s.", name, other, gap);
    else
        mrac_say(self, "No %s%s is shown to beat the best baseline, %s: the median of %s is %s.",
                 ranking[named].eligible ? "" : "eligible ", contender_noun(self), other, name,
                 gap);
}

/* Says the verdict and sets the outcome. Returns the outcome in a few words. */
static const char *say_verdict(mrac_analyser *self, mrac_comparison *of) {
    const char *unbeaten = "", *ineligible = "";
    for (size_t i = 0; i < of->count; i++)
        if (!of->ranking[i].eligible)
            ineligible = mrac_join(&self->scope, ineligible, ", ", name_at(self, of, i));
        else if (i > 0 && !beats(of, 0, i))
            unbeaten = mrac_join(&self->scope, unbeaten, ", ", name_at(self, of, i));
    const char *eligible = of->ranking->eligible && *ineligible ? "eligible " : "";
    of->outcome = say_why_none_wins(self, of, unbeaten, eligible);
    if (of->outcome == MRAC_FIRST_WINS)
        say_win(self, of, eligible);
    else if (of->outcome != MRAC_NO_SINGLE_WINNER)
        return "there is no winner";
    say_baseline(self, of);
    if (*ineligible)
        mrac_say(self, "Not eligible: %s. A contender needs a setting that %s.", ineligible,
                 mrac_describe_criteria(self, of->ranking));
    mrac_say_edges(self, of->ranking, of->count);
    return mrac_format(&self->scope, "%s %s%s", name_at(self, of, 0),
                       of->outcome == MRAC_FIRST_WINS ? "wins" : "ties with ", unbeaten);
}

static void say_caveat(mrac_analyser *self, const mrac_comparison *of) {
    if (!of->tuned) {
        bool networks = strcmp(contender_noun(self), "network") == 0;
        mrac_say(self,
                 "The ranking holds for %s only. To give each contender its best setting at the "
                 "same robustness, add --tune --delay-margin T.",
                 networks ? "this gain and sharpness" : "these settings");
        return;
    }
    const mrac_summary *first = of->ranking;
    const char *criteria = mrac_describe_criteria(self, first);
    if (*criteria && strstr(of->against, "delay-margin="))
        criteria = "survives the delay";
    bool searched = *mrac_case_of(self, first)->search;
    bool capped = searched && of->tuning_runs > MRAC_MAX_TUNING_SEEDS;
    mrac_say(self,
             "Each setting was chosen by %s on %zu even seeds%s%s, and is reported on %zu odd "
             "ones. The ranking holds %s only.",
             of->tuning_metric, capped ? MRAC_MAX_TUNING_SEEDS : of->tuning_runs,
             *criteria ? " as the best that " : "", criteria, first->runs,
             searched ? "within the tuned ranges" : "among the swept settings");
    /* Tuning ends at the limit of what the even seeds survive, so an odd one may lie beyond it. */
    if (!*of->against && first->eligible && first->delay_failures.count)
        mrac_say(self, "On the odd seeds, %s survives the delay in %zu of %zu runs.",
                 name_at(self, of, 0), first->runs - first->delay_failures.count, first->runs);
}

void mrac_judge_comparisons(mrac_analyser *self) {
    mrac_comparison *all = self->analysis.comparison;
    const char *outcomes = "";
    for (mrac_comparison *of = all; of < all + self->analysis.comparison_count; of++) {
        const char *outcome =
            mrac_format(&self->scope, "at %s, %s", mrac_listed(self, of->values, " and "),
                        say_verdict(self, of));
        outcomes = mrac_join(&self->scope, outcomes, "; ", outcome);
        of->verdict = mrac_end_paragraph(self);
        say_caveat(self, of);
        of->caveat = mrac_end_paragraph(self);
    }
    if (all->keys.count) {
        mrac_say(self, "%s comparisons against %s: %s.", all->tuned ? "Tuned" : "Untuned",
                 mrac_listed(self, all->keys, " and "), outcomes);
        mrac_say_edges(self, self->summaries, self->summary_count);
    }
    self->analysis.verdict = self->verdict =
        all->keys.count ? mrac_end_paragraph(self) : all->verdict;
    self->caveat = all->caveat;
}
