/* The statistics of one case's sample. */
#include "analysis/steps.h"
#include "design/reasons.h"

static mrac_distribution distribution(const char *name, double *values, size_t count) {
    mrac_distribution of = {name, .median = mrac_median(values, count)};
    of.q05 = mrac_quantile(values, count, 0.05);
    of.q25 = mrac_quantile(values, count, 0.25);
    of.q75 = mrac_quantile(values, count, 0.75);
    of.q95 = mrac_quantile(values, count, 0.95);
    of.worst = mrac_quantile(values, count, mrac_metric_sense(name) > 0);
    of.interval = mrac_median_interval(values, count);
    for (size_t i = 0; i < count; i++)
        of.rms = hypot(of.rms, values[i]);
    of.rms /= sqrt((double)count);
    return of;
}

static void describe_metric(mrac_analyser *self, mrac_summary *summary, const char *name) {
    bool applies = mrac_sample_scores(self, summary->case_index, name, self->values);
    if (strcmp(name, self->analysis.metric) == 0) {
        int sense = mrac_metric_sense(name);
        for (size_t i = 0; i < self->runs; i++)
            self->spare[i] = sense * self->values[i];
        summary->worst_count = mrac_highest_seeds(self, self->spare, summary->worst_seeds);
        summary->ranked = &summary->metrics[summary->metric_count];
    } else if (!applies) {
        return;
    }
    summary->metrics[summary->metric_count++] = distribution(name, self->values, self->runs);
}

static bool is_same_in_all_runs(mrac_analyser *self, size_t index, const char *metric) {
    double *values = self->values;
    for (size_t i = mrac_sample_column(self, index, MRAC_METRICS, metric, values); i-- > 1;)
        if (values[i] != values[0] && !(isnan(values[i]) && isnan(values[0])))
            return false;
    return true;
}

/* An entry of a vector is described only if it ranks. */
static void describe_metrics(mrac_analyser *self, mrac_summary *summary) {
    const mrac_record *layout = &mrac_case_of(self, summary)->info.layout;
    summary->metrics = MRAC_NEW(&self->scope, mrac_distribution, layout->count);
    summary->alike = self->runs > 1;
    for (size_t i = 0; i < layout->count; i++) {
        const char *name = mrac_metric_name(&layout->arrays[i]);
        if (!name)
            continue;
        describe_metric(self, summary, name);
        summary->alike = summary->alike && is_same_in_all_runs(self, summary->case_index, name);
    }
    if (!summary->ranked)
        describe_metric(self, summary, self->analysis.metric);
}

/* ---- The limiter ---- */

/* A file without reasons still has an entry for each guarantee. */
_Static_assert(MRAC_REASONS + MRAC_GUARANTEE_HOLDS <= MRAC_MOST_REASONS, "room for every reason");

/* Adds runs to the summary's `guarantees` and `reasons`. */
static void count_guarantee(mrac_summary *summary, mrac_guarantee_reason more) {
    mrac_guarantee_reason *at = summary->reasons, *end = at + summary->reason_count;
    summary->guarantees[more.guarantee] += more.runs;
    while (at < end && (at->guarantee > more.guarantee ||
                        (at->guarantee == more.guarantee && at->code < more.code)))
        at++;
    if (at < end && at->guarantee == more.guarantee && at->code == more.code) {
        at->runs += more.runs;
        if (strcmp(at->text, more.text) != 0) /* the cases differ in their figures */
            at->text = mrac_reason_text((mrac_reason)more.code);
        return;
    }
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    *at = more;
    summary->reason_count++;
}

static const char *explain(mrac_analyser *self, size_t index, mrac_reason reason) {
    mrac_matrix control = mrac_case_array(self, index, "limiter/control");
    mrac_matrix point = mrac_case_array(self, index, "limiter/counterexample");
    mrac_reason_figures figures = {
        .inputs = control.rows, .control = control.values, .counterexample = point.values};
    figures.states = point.rows > MRAC_BROKEN_AT_X ? point.rows - MRAC_BROKEN_AT_X : 0;
    return mrac_explain_reason(&self->scope, reason, &figures);
}

static void describe_guarantees(mrac_analyser *self, mrac_summary *summary) {
    double *kinds = self->values, *codes = self->spare;
    size_t index = summary->case_index, runs[MRAC_REASONS] = {0};
    bool has_codes = mrac_sample_column(self, index, "", "guarantee_reason", codes);
    for (size_t i = mrac_sample_column(self, index, "", "guarantee", kinds); i-- > 0;) {
        if (has_codes && codes[i] >= MRAC_PROVED && codes[i] < MRAC_REASONS) {
            runs[(int)codes[i]]++;
        } else if (kinds[i] >= 0 && kinds[i] <= MRAC_GUARANTEE_HOLDS) {
            /* A version that stored no reasons had no proof either. */
            bool unproved = !has_codes && kinds[i] == MRAC_GUARANTEE_HOLDS;
            mrac_guarantee kind = unproved ? MRAC_GUARANTEE_ESTIMATED : (mrac_guarantee)kinds[i];
            count_guarantee(summary, (mrac_guarantee_reason){kind, MRAC_NO_REASON, 1, ""});
        }
    }
    for (mrac_reason why = MRAC_PROVED; why < MRAC_REASONS; why++)
        if (runs[why])
            count_guarantee(summary, (mrac_guarantee_reason){mrac_reason_guarantee(why), (int)why,
                                                             runs[why], explain(self, index, why)});
}

static void describe_ball(mrac_analyser *self, mrac_summary *summary) {
    double *values = self->values;
    size_t index = summary->case_index, outside = 0;
    for (size_t i = mrac_sample_column(self, index, MRAC_METRICS, "max_radius", values); i-- > 0;) {
        summary->has_ball |= !isnan(values[i]);
        outside += values[i] > 1;
    }
    summary->left_ball = mrac_share_of(outside, self->runs);
    for (size_t i = mrac_sample_column(self, index, "", "clear_radius", values); i-- > 0;) {
        summary->fighting += values[i] > 0;
        summary->clear_radius = fmax(summary->clear_radius, values[i]);
    }
}

/* ---- The settings that a sweep or a search chose ---- */

static double value_of(const mrac_case *item, const char *key) {
    for (size_t i = 0; i < item->keys.count; i++)
        if (strcmp(item->keys.items[i], key) == 0)
            return mrac_number_in(item->values.items[i]);
    return NAN;
}

static void add_swept(mrac_analyser *self, mrac_summary *summary, size_t first, size_t end) {
    const mrac_case *cases = self->contents->cases, *item = mrac_case_of(self, summary);
    for (size_t k = 0; k + item->searched.count < item->keys.count; k++) {
        double value = mrac_number_in(item->values.items[k]);
        mrac_setting of = {item->keys.items[k], value, value, value};
        for (size_t i = first; i < end; i++) {
            of.low = fmin(of.low, value_of(&cases[i], of.key));
            of.high = fmax(of.high, value_of(&cases[i], of.key));
        }
        of.edge = (value == of.high) - (value == of.low);
        if (!isnan(value) && of.low < of.high)
            MRAC_APPEND(&self->scope, summary->settings, summary->setting_count, of);
    }
}

static void add_searched(mrac_analyser *self, mrac_summary *summary) {
    const mrac_case *item = mrac_case_of(self, summary);
    size_t index = summary->case_index, count = item->searched.count;
    mrac_matrix low = mrac_case_array(self, index, "trials/low");
    mrac_matrix high = mrac_case_array(self, index, "trials/high");
    mrac_matrix edge = mrac_case_array(self, index, "trials/edge");
    if (low.rows != count || high.rows != count || edge.rows != count)
        return;
    for (size_t i = 0; i < count; i++) {
        const char *key = item->searched.items[i];
        int side = (edge.values[i] > 0) - (edge.values[i] < 0);
        mrac_setting of = {key, value_of(item, key), low.values[i], high.values[i], side, true};
        MRAC_APPEND(&self->scope, summary->settings, summary->setting_count, of);
    }
    summary->trials = mrac_case_array(self, index, "trials/metric").rows;
}

mrac_summary mrac_summarise(mrac_analyser *self, size_t index, size_t first, size_t end) {
    size_t counts[MRAC_FAILED + 1] = {0};
    for (size_t i = 0; i < self->runs; i++)
        counts[mrac_sample_status(self, index, i)]++;
    mrac_summary summary = {index, self->runs, mrac_share_of(counts[MRAC_DIVERGED], self->runs),
                            mrac_share_of(counts[MRAC_FAILED], self->runs)};
    describe_metrics(self, &summary);
    describe_ball(self, &summary);
    describe_guarantees(self, &summary);
    mrac_describe_requirements(self, &summary);
    mrac_count_margin_ends(self, &summary);
    add_swept(self, &summary, first, end);
    add_searched(self, &summary);
    return summary;
}

mrac_summary mrac_summary_total(const mrac_summary *summaries, size_t count) {
    mrac_summary total = {0};
    for (const mrac_summary *each = summaries; each < summaries + count; each++) {
        total.runs += each->runs;
        total.diverged.count += each->diverged.count;
        total.failed.count += each->failed.count;
        total.left_ball.count += each->left_ball.count;
        total.has_ball |= each->has_ball;
        for (size_t i = 0; i < each->reason_count; i++)
            count_guarantee(&total, each->reasons[i]);
        total.fighting += each->fighting;
        total.clear_radius = fmax(total.clear_radius, each->clear_radius);
    }
    return total;
}
