/* The verdicts of mrac tune and mrac worst. */
#include "analysis/steps.h"
#include "scenario/distribution.h"
#include "scenario/symbols.h"

/* A pinned draw goes by its parameter's name. */
static const char *describe_settings(mrac_scope *scope, const mrac_case *item) {
    const char *text = "";
    for (size_t i = 0; i < item->keys.count; i++) {
        const char *key = item->keys.items[i], *name = mrac_after("parameters.", key);
        if (name && mrac_ends_in(name, "value"))
            key = mrac_format(scope, "%.*s = ", (int)(strrchr(name, '.') - name), name);
        else
            key = mrac_format(scope, "%s=", key);
        text = mrac_join(scope, text, ", ", mrac_format(scope, "%s%s", key, item->values.items[i]));
    }
    return text;
}

static double best_metric(mrac_analyser *self, const mrac_summary *summary) {
    return mrac_best_trial(self, summary->case_index, "trials/metric");
}

/* The eligible case that did best on the seeds of its search; `sense` is -1 for the highest. */
static const mrac_summary *best_case(mrac_analyser *self, int sense) {
    const mrac_summary *best = self->summaries;
    for (const mrac_summary *each = best + 1; each < self->summaries + self->summary_count; each++)
        if (each->eligible != best->eligible
                ? each->eligible
                : sense * best_metric(self, each) < sense * best_metric(self, best))
            best = each;
    return best;
}

static void say_held_out(mrac_analyser *self, const mrac_summary *of) {
    size_t survived = of->runs - of->delay_failures.count;
    const char *delay = mrac_format(&self->scope, ", and the delay is survived on %zu", survived);
    if (of->runs == 0)
        mrac_say(self, "No odd seed has been run yet to report it on.");
    else
        mrac_say(self, "On %zu odd seed%s that had no part in the choice, the median %s is %.4g%s.",
                 of->runs, mrac_plural(of->runs), self->analysis.metric, of->ranked->median,
                 of->delay_margin != 0 ? delay : "");
}

void mrac_judge_tuning(mrac_analyser *self) {
    const mrac_summary *best = best_case(self, 1);
    const char *metric = self->contents->origin.metric;
    const char *criteria = mrac_describe_criteria(self, best);
    const char *settings = describe_settings(&self->scope, mrac_case_of(self, best));
    if (!best->eligible) {
        mrac_say(self,
                 "None of %zu trials %s. The nearest is %s. Widen the ranges, ask for less, or add "
                 "--trials.",
                 best->trials, *criteria ? criteria : "could be run", settings);
    } else if (!isfinite(best_metric(self, best))) {
        /* An old file does not say whether runs diverged or failed. */
        mrac_matrix shares = mrac_case_array(self, best->case_index, "trials/unfinished");
        bool unfinished = !shares.rows || mrac_matrix_norm(shares) > 0;
        mrac_say(self, "In each of %zu trials, half of the runs or more %s. Try other ranges.",
                 best->trials, mrac_lack_of_value(self, metric, unfinished));
    } else {
        mrac_say(self,
                 "The best of %zu trials%s%s is %s, with a median %s of %.4g on the even seeds.",
                 best->trials, *criteria ? " that " : "", criteria, settings, metric,
                 best_metric(self, best));
        say_held_out(self, best);
        mrac_say_edges(self, self->summaries, self->summary_count);
    }
    self->analysis.verdict = self->verdict = mrac_end_paragraph(self);
}

/* ---- The worst case ---- */

/* A point has no probability, so draws count that come within this share of each range of it. */
#define NEIGHBOURHOOD 0.1

/* On a logarithmic scale for a loguniform parameter, as its search is. */
static double chance_of_coming_near(mrac_graph *graph, mrac_dispersion law, double value) {
    double low = mrac_dispersion_within(graph, law, 0)->numbers[0];
    double high = mrac_dispersion_within(graph, law, 1)->numbers[0];
    if (low == high || (law.kind == MRAC_NORMAL && law.b->numbers[0] == 0))
        return 1;
    double reach = NEIGHBOURHOOD * (high - low), ratio = pow(high / low, NEIGHBOURHOOD);
    bool scaled = law.kind == MRAC_LOGUNIFORM;
    return mrac_dispersion_share_below(law, scaled ? value * ratio : value + reach) -
           mrac_dispersion_share_below(law, scaled ? value / ratio : value - reach);
}

static mrac_setting *setting_for(const mrac_summary *summary, const char *key) {
    for (size_t i = 0; i < summary->setting_count; i++)
        if (summary->settings[i].searched && strcmp(summary->settings[i].key, key) == 0)
            return &summary->settings[i];
    return NULL;
}

/* Sets the case's corner_probability and deviations, and says them. The stored scenario pins the
 * worst case's values, so a distribution that depends on another parameter is taken at that
 * parameter's worst value. */
static void say_likelihood(mrac_scope *scope, mrac_analyser *self, mrac_summary *summary) {
    scope->root = mrac_stored_scenario(scope, self->results, summary->case_index)->root;
    const mrac_symbols *symbols = mrac_symbols_new(scope, self->contents->seeds);
    const mrac_names *names = &mrac_scenario_names_new(scope, symbols, NULL, NULL)->names;
    mrac_graph *graph = mrac_graph_new(scope);
    const char *deviations = "";
    bool unbounded = false;
    double chance = 1;
    for (size_t i = 0; i < symbols->count; i++) {
        const mrac_parameter *parameter = &symbols->parameters[i];
        const char *path = mrac_path(scope, "parameters", parameter->name);
        mrac_setting *setting = setting_for(summary, mrac_path(scope, path, "value"));
        if (!setting)
            continue;
        mrac_dispersion law = mrac_dispersion_read(graph, parameter->node, path, names);
        chance *= chance_of_coming_near(graph, law, setting->value);
        if (law.kind != MRAC_NORMAL || law.b->numbers[0] == 0)
            continue;
        unbounded |= !law.range;
        setting->deviations = (setting->value - law.a->numbers[0]) / law.b->numbers[0];
        deviations = mrac_format(scope, "%s, %s is at %+.1f", deviations, parameter->name,
                                 setting->deviations);
    }
    summary->corner_probability = chance;
    if (*deviations)
        mrac_say(self, "In standard deviations from the mean%s.", deviations);
    mrac_say(self,
             "A random draw comes this close, within a tenth of every range, with the probability "
             "%.2g, or about once in %.*g runs. Cases nearly as bad may be far more likely; mrac "
             "batch measures that.",
             chance, chance > 1e-4 ? 4 : 2, round(1 / chance));
    if (unbounded)
        mrac_say(self, "A normal parameter without a range was searched over its central 99.9%%, "
                       "and a draw can lie beyond that.");
}

/* The search scores as infinite whatever has no finite metric. The stored run shows why. */
static const char *describe_worst(mrac_analyser *self, const mrac_summary *worst) {
    const char *name = self->contents->origin.metric;
    if (best_metric(self, worst) != INFINITY)
        return mrac_format(&self->scope, "%s = %.4g", name, best_metric(self, worst));
    if (worst->diverged.count)
        return "a run that diverges";
    if (worst->failed.count)
        return "a run that the solver cannot finish";
    const mrac_distribution *of = mrac_summary_find(worst, name);
    if (of && of->unsettled)
        return mrac_format(&self->scope, "a run that never settles (%s is infinite)", name);
    return mrac_format(&self->scope, "a run that %shas no finite %s",
                       worst->runs ? "ends ok but " : "", name);
}

/* Only a lone case has its likelihood in the verdict. */
void mrac_judge_worst_case(mrac_analyser *self) {
    mrac_scope *scope = &self->scope;
    for (size_t i = 0; i < self->summary_count; i++) {
        MRAC_WITH_SCRATCH(scratch, scope, say_likelihood(scratch, self, &self->summaries[i]));
        const char *likelihood = mrac_end_paragraph(self);
        self->caveat = self->summary_count == 1 ? likelihood : NULL;
    }
    const mrac_summary *worst = best_case(self, -1);
    self->verdict = mrac_format(
        scope, "The worst of %zu trials is %s, at %s. A search cannot show that nothing is worse.",
        worst->trials, describe_worst(self, worst),
        describe_settings(scope, mrac_case_of(self, worst)));
    self->analysis.verdict =
        self->caveat ? mrac_join(scope, self->verdict, " ", self->caveat) : self->verdict;
}
