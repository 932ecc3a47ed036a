/* Whether the runs show that a design meets its requirements. */
#include "analysis/steps.h"

static void check_numbers(mrac_scope *scope, mrac_acceptance of) {
    if (!(of.allow >= 0 && of.allow <= 1))
        mrac_fail(scope, MRAC_BAD_INPUT, "--allow %g: expected a share from 0 to 1", of.allow);
    if (of.allow > 0 && of.allow * MRAC_MAX_SEEDS < 1)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--allow %g: so small a share needs at least %.12g runs, and a study has at most "
                  "%d seeds",
                  of.allow, ceil(1 / of.allow), MRAC_MAX_SEEDS);
    if (of.confidence != 0 && !(of.confidence >= 0.5 && of.confidence < 1))
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--confidence %g: expected a level from 0.5 to below 1, such as 0.95 or 95%%",
                  of.confidence);
    if (of.confidence != 0 && of.allow == 0)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--confidence needs an --allow above 0, such as --allow 1%%, since no number of "
                  "runs can show that a requirement is never broken");
}

/* The fewest runs that can pass at the confidence, which they do if none breaks a requirement. */
static double clean_runs_needed(mrac_acceptance of) {
    return floor(log1p(-of.confidence) / log1p(-of.allow)) + 1;
}

/* In a `tuned` study, half of the seeds choose the settings and the other half judge them. */
static void check_seeds(mrac_scope *scope, mrac_acceptance acceptance, size_t seeds, bool tuned) {
    check_numbers(scope, acceptance);
    const double rounding = 1e-12, runs = (double)(tuned ? seeds / 2 : seeds);
    double needed = acceptance.allow > 0 ? ceil((1 - rounding) / acceptance.allow) : 0;
    if (runs >= needed)
        return;
    const char *advice =
        tuned ? mrac_format(scope, ", as half of the seeds choose the settings; use --seeds %.0f",
                            2 * needed)
              : mrac_format(scope, "; run a study with --seeds %.0f", needed);
    if (acceptance.confidence != 0)
        advice = mrac_format(scope, "%s. To pass at %g%% confidence takes %.0f runs", advice,
                             100 * acceptance.confidence, clean_runs_needed(acceptance));
    mrac_fail(scope, MRAC_BAD_INPUT,
              "--allow %g%%: so small a share needs at least %.0f runs of each case, and there %s "
              "%.0f%s",
              100 * acceptance.allow, needed, runs == 1 ? "is" : "are", runs, advice);
}

/* A shard counts with the seeds of the whole study. */
void mrac_check_allowed_share(mrac_scope *scope, const mrac_plan *plan) {
    bool compares = plan->activations || plan->laws || plan->contenders;
    bool shard = plan->seeds.stride > 1 && plan->search.seeds.count;
    uint64_t seeds = shard ? plan->search.seeds.count : plan->seeds.count;
    check_seeds(scope, (mrac_acceptance){plan->allow}, seeds ? seeds : 1,
                plan->search.goal == MRAC_TUNE || (compares && plan->sweeps.count));
}

mrac_code mrac_acceptance_check(mrac_acceptance acceptance, size_t runs, mrac_error *error) {
    return MRAC_TRY_APART(scope, error, check_seeds(scope, acceptance, runs, false));
}

/* The requirement and the case with the highest share, or bound on it. */
typedef struct {
    const mrac_summary *summary;
    const mrac_requirement *requirement; /* NULL if there is none */
    double share;
    bool ineligible; /* a search found no setting for some case */
} weakest;

static weakest find_weakest(const mrac_analyser *self, double confidence) {
    weakest found = {.share = -1};
    for (size_t i = 0; i < self->summary_count; i++) {
        const mrac_summary *summary = &self->summaries[i];
        found.ineligible |= self->analysis.cases && !summary->eligible;
        for (size_t k = 0; k < summary->requirement_count; k++) {
            const mrac_requirement *of = &summary->requirements[k];
            double share = confidence != 0
                               ? mrac_share_bound(of->broken.count, summary->runs, confidence)
                               : of->broken.share;
            if (share > found.share && !mrac_case_of(self, summary)->baseline)
                found = (weakest){summary, of, share, found.ineligible};
        }
    }
    return found;
}

static bool passes(weakest found, mrac_acceptance of) {
    return !found.ineligible &&
           (of.confidence != 0 ? found.share < of.allow : found.share <= of.allow);
}

static const mrac_analyser *analyser_of(const mrac_analysis *analysis) {
    return (const mrac_analyser *)((const char *)analysis - offsetof(mrac_analyser, analysis));
}

bool mrac_analysis_passes(const mrac_analysis *analysis, double allow) {
    return passes(find_weakest(analyser_of(analysis), 0), (mrac_acceptance){allow});
}

static const char *describe_count(mrac_scope *scope, const mrac_analyser *self, weakest found) {
    size_t runs = found.summary->runs, broken = found.requirement->broken.count;
    bool several = self->summary_count > 1;
    if (broken == 0)
        return mrac_format(scope, "no requirement is broken in %zu run%s%s", runs,
                           mrac_plural(runs), several ? " of each case" : "");
    const char *which = ", the requirement that fares worst,";
    const char *where =
        mrac_format(scope, " with %.300s", mrac_case_of(self, found.summary)->label);
    return mrac_format(scope, "%.100s%s is broken in %zu of %zu run%s%s", found.requirement->name,
                       found.summary->requirement_count > 1 ? which : "", broken, runs,
                       mrac_plural(runs), several ? where : "");
}

static const char *describe(mrac_scope *scope, const mrac_analyser *self, weakest found,
                            mrac_acceptance of) {
    if (found.ineligible)
        return "Not passed: the search found no eligible setting.";
    if (!found.requirement)
        return "There is no requirement to judge, or no run to judge it on.";
    bool passed = passes(found, of);
    const char *text = mrac_format(scope, "%s: %s.", passed ? "Passed" : "Not passed",
                                   describe_count(scope, self, found));
    if (of.confidence == 0)
        return mrac_format(scope, "%s That share, %.4g%%, is %s the %g%% allowed.", text,
                           100 * found.share, passed ? "within" : "above", 100 * of.allow);
    text = mrac_format(
        scope,
        "%s At %g%% confidence the share is at most %.4g%%, which is %sbelow the %g%% allowed.",
        text, 100 * of.confidence, 100 * found.share, passed ? "" : "not ", 100 * of.allow);
    if (passed || found.requirement->broken.count)
        return text;
    return mrac_format(scope, "%s To show that takes %.0f runs without a failure.", text,
                       clean_runs_needed(of));
}

mrac_code mrac_analysis_judge(const mrac_analysis *analysis, mrac_acceptance acceptance,
                              mrac_judgement *judgement, mrac_error *error) {
    const mrac_analyser *self = analyser_of(analysis);
    return MRAC_TRY_APART(scope, error, {
        for (size_t i = 0; i < self->summary_count; i++)
            check_seeds(scope, acceptance, self->summaries[i].runs, false);
        weakest found = find_weakest(self, acceptance.confidence);
        judgement->passed = passes(found, acceptance);
        snprintf(judgement->reason, sizeof judgement->reason, "%s",
                 describe(scope, self, found, acceptance));
    });
}
