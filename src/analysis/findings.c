#include "analysis/steps.h"

/* In one sentence; the table of drivers has the rest. */
enum { DRIVERS_NAMED = 2 };

MRAC_PRINTF(2, 3) static void add(mrac_analyser *self, const char *format, ...) {
    mrac_append_text(&self->scope, &self->analysis.findings, MRAC_FORMATTED(&self->scope, format));
}

static const char *count_of_runs(mrac_analyser *self, size_t count) {
    return mrac_format(&self->scope, "%zu run%s", count, mrac_plural(count));
}

static const char *some_runs(mrac_analyser *self, size_t count, size_t runs) {
    return runs == 1 ? "this run" : mrac_format(&self->scope, "%zu of %zu runs", count, runs);
}

static double only_value(mrac_analyser *self, const char *metric) {
    return mrac_sample_column(self, 0, MRAC_METRICS, metric, self->values) ? *self->values : NAN;
}

static void add_run(mrac_analyser *self) {
    mrac_status status = mrac_results_status(self->results, 0)[0];
    mrac_sample_choose(self, MRAC_ALL_SEEDS, 0, 1);
    if (status == MRAC_PENDING)
        add(self, "The run has not finished.");
    else if (status != MRAC_DONE)
        add(self, "The run %s at t = %.4g s.", status == MRAC_DIVERGED ? "diverged" : "failed",
            only_value(self, "end_time"));
    else
        add(self,
            "The tracking error has an rms value of %.4g, %.4g over the last quarter, and a peak "
            "of %.4g.",
            only_value(self, "rms_error"), only_value(self, "rms_error_tail"),
            only_value(self, "max_error"));
}

static const char *median_text(mrac_analyser *self, const mrac_distribution *of) {
    if (!isfinite(of->interval.low) && !isfinite(of->interval.high))
        return mrac_format(&self->scope, "%.4g", of->median);
    return mrac_format(&self->scope, "%.4g (95%% interval %.4g to %.4g)", of->median,
                       of->interval.low, of->interval.high);
}

static void add_best_median(mrac_analyser *self) {
    const char *metric = self->analysis.metric;
    const mrac_summary *best = NULL, *end = self->summaries + self->summary_count;
    int sense = mrac_metric_sense(metric);
    for (const mrac_summary *each = self->summaries; each < end; each++)
        if (sense * each->ranked->median < (best ? sense * best->ranked->median : INFINITY))
            best = each;
    if (!best)
        add(self, "No case has a finite median %s.", metric);
    else if (self->summary_count == 1)
        add(self, "The median %s of %s is %s.", metric, count_of_runs(self, best->runs),
            median_text(self, best->ranked));
    else
        add(self, "Of %zu cases, the %s median %s is %s, with %s.", self->summary_count,
            sense > 0 ? "lowest" : "highest", metric, median_text(self, best->ranked),
            mrac_case_of(self, best)->label);
}

static void add_left_out(mrac_analyser *self, const mrac_summary *total) {
    const char *runs = count_of_runs(self, total->runs);
    if (total->diverged.count)
        add(self, "%zu of %s diverged; such runs count as the worst.", total->diverged.count, runs);
    if (total->failed.count)
        add(self, "%zu of %s failed; such runs count as the worst.", total->failed.count, runs);
    size_t pending = 0;
    for (size_t i = 0; i < self->contents->case_count * self->contents->seed_count; i++)
        pending += self->results->status[i] == MRAC_PENDING;
    if (pending)
        add(self, "The study is unfinished: %s pending, and left out.",
            count_of_runs(self, pending));
}

static void add_domain(mrac_analyser *self, const mrac_summary *total) {
    for (size_t i = 0; i < total->reason_count; i++) {
        const mrac_guarantee_reason *of = &total->reasons[i];
        const char *runs = some_runs(self, of->runs, total->runs), *colon = *of->text ? ": " : "";
        if (of->guarantee == MRAC_GUARANTEE_HOLDS)
            add(self, "The state is guaranteed to stay in the domain in %s%s%s.", runs, colon,
                of->text);
        else if (of->guarantee != MRAC_GUARANTEE_NONE)
            add(self, "In %s, the guarantee that the state stays in the domain is %s%s%s.", runs,
                of->guarantee == MRAC_GUARANTEE_VOID ? "void" : "only estimated", colon, of->text);
    }
    if (total->left_ball.count)
        add(self, "The state left the ball in %s.",
            some_runs(self, total->left_ball.count, total->runs));
    if (total->fighting)
        add(self,
            "The reference enters the limiter's band, so the limiter is fighting the command; a "
            "domain.radius above %.4g clears it.",
            total->clear_radius);
}

/* It reports on the case that breaks it most often. Baselines are not expected to meet it. */
static void add_requirement(mrac_analyser *self, const char *name) {
    const mrac_summary *worst = NULL, *end = self->summaries + self->summary_count;
    mrac_requirement of = {.broken.share = -1};
    for (const mrac_summary *each = self->summaries; each < end; each++) {
        const mrac_requirement *own = mrac_summary_requirement(each, name);
        if (own && own->broken.share > of.broken.share && !mrac_case_of(self, each)->baseline) {
            worst = each;
            of = *own;
        }
    }
    if (!worst)
        return;
    bool margins = mrac_has_mode(self, "margin");
    const char *start = mrac_format(&self->scope, "%s requirement %s (%s) is %s",
                                    margins ? "With no added delay or gain, the" : "The", name,
                                    of.condition, of.broken.count ? "broken" : "met");
    const char *where = self->analysis.comparison ? " of every contender" : " of every case";
    if (of.broken.count)
        where =
            mrac_format(&self->scope, " of its worst case (%s)", mrac_case_of(self, worst)->label);
    where = self->summary_count > 1 ? where : "";
    if (worst->runs == 1)
        add(self, "%s%s%s.", start, *where ? " in the run" : "", where);
    else if (of.broken.count)
        add(self, "%s in %zu of %zu runs%s: %.3g%% (95%% interval %.3g%% to %.3g%%).", start,
            of.broken.count, worst->runs, where, 100 * of.broken.share,
            100 * of.broken.interval.low, 100 * of.broken.interval.high);
    else if (margins)
        add(self, "%s in all %zu runs%s.", start, worst->runs, where);
    else
        add(self, "%s in all %zu runs%s; at 95%% confidence, the failing share is below %.3g%%.",
            start, worst->runs, where, 100 * mrac_share_bound(0, worst->runs, 1 - MRAC_LEVEL));
}

/* A search has already chosen, and margins were found, by the stored requirements. */
static void add_requirements(mrac_analyser *self) {
    const char *late = "";
    for (size_t i = 0; i < self->summaries->requirement_count; i++) {
        const mrac_requirement *of = &self->summaries->requirements[i];
        add_requirement(self, of->name);
        late = of->added ? mrac_join(&self->scope, late, ", ", of->name) : late;
    }
    bool searched = *self->contents->cases->search || mrac_has_mode(self, "margin");
    if (*late)
        add(self, "Judged after the runs, from their stored metrics%s: %s.",
            searched ? ", and with no part in the search" : "", late);
}

/* Only the parameters that have a trend are named. */
static void add_drivers(mrac_analyser *self, const mrac_drivers *of) {
    mrac_texts named = {0};
    for (const mrac_influence *at = of->influences; at < of->influences + of->count; at++) {
        bool shifted = !at->two_sided && at->shift_interval.low * at->shift_interval.high > 0;
        const char *format = shifted ? "%s of %s (shifted by %+.2f standard deviations)"
                                     : "%s of %s (rank correlation %+.2f)";
        if (at->trend != MRAC_NO_TREND && named.count < DRIVERS_NAMED)
            mrac_append_text(&self->scope, &named,
                             mrac_format(&self->scope, format, mrac_trend_names[at->trend],
                                         at->parameter, shifted ? at->shift : at->correlation));
    }
    const char *list = mrac_listed(self, named, " and ");
    bool required = mrac_summary_requirement(self->summaries, of->outcome);
    if (*list && !of->failure)
        add(self, "What raises %s most: %s.", of->outcome, list);
    else if (*list)
        add(self, "The %s %s \"%s\" %s put down to %s.", count_of_runs(self, of->failing),
            required ? "breaking" : "with the failure", of->outcome,
            of->failing == 1 ? "is" : "are", list);
}

/* By metric, over all cases. */
static void add_unsettled(mrac_analyser *self, size_t runs) {
    for (size_t k = 0; k < self->summaries->metric_count; k++) {
        const char *name = self->summaries->metrics[k].name;
        size_t count = 0;
        for (size_t i = 0; i < self->summary_count; i++) {
            const mrac_distribution *of = mrac_summary_find(&self->summaries[i], name);
            count += of ? of->unsettled : 0;
        }
        if (count)
            add(self, "The response never settled in %s, so %s is infinite there.",
                some_runs(self, count, runs), name);
    }
}

static void add_verdict(mrac_analyser *self) {
    if (!self->verdict)
        add_best_median(self);
    mrac_append_text(&self->scope, &self->analysis.findings, self->verdict);
    mrac_append_text(&self->scope, &self->analysis.findings, self->caveat);
    if (mrac_has_mode(self, "worst") && self->summaries->requirement_count)
        add(self,
            "The search raised %s alone, so a requirement that is met here may be broken elsewhere "
            "in the ranges.",
            self->contents->origin.metric);
}

void mrac_list_findings(mrac_analyser *self) {
    mrac_summary total = mrac_summary_total(self->summaries, self->summary_count);
    bool margins = mrac_has_mode(self, "margin");
    if (margins)
        add_verdict(self);
    add_requirements(self);
    add_unsettled(self, total.runs);
    if (mrac_has_mode(self, "run") && self->contents->seed_count == 1) {
        add_run(self);
    } else {
        add_left_out(self, &total);
        if (!margins)
            add_verdict(self);
        for (size_t i = 0; self->summary_count == 1 && i < self->summaries->driver_count; i++)
            add_drivers(self, &self->summaries->drivers[i]);
        mrac_analysis *all = &self->analysis;
        all->findings = mrac_both_texts(&self->scope, all->findings, all->warnings);
    }
    add_domain(self, &total);
}
