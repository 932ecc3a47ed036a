/* Each check says nothing if all is well. */
#include "analysis/steps.h"

#include <inttypes.h>

/* A state whose scale is this many times smaller adds about 1% to the squared error norm. */
enum { UNLIKE_SCALE_RATIO = 10 };

/* A delay that makes the error this many times larger has not left the loop working as designed. */
enum { DEGRADED_RATIO = 10 };

static void missing_shards(mrac_analyser *self) {
    const mrac_contents *contents = self->contents;
    for (size_t i = 0; i < contents->sharded.count && !self->paragraph; i++) {
        char *colon;
        uint64_t first = strtoull(contents->sharded.items[i], &colon, 10), found = 0;
        uint64_t end = *colon ? strtoull(colon + 1, NULL, 10) : first;
        for (size_t k = 0; k < contents->seed_count; k++)
            found += contents->seeds[k] >= first && contents->seeds[k] < end;
        if (found < end - first)
            mrac_say(self,
                     "This file has only %" PRIu64 " of the seeds %" PRIu64 " to %" PRIu64
                     ". Merge it with the other shards before you draw conclusions.",
                     found, first, end - 1);
    }
}

/* A baseline has no network, so it is no surprise if nothing in it is random. */
static void repeated_runs(mrac_analyser *self) {
    size_t alike = 0, all = 0;
    for (size_t i = 0; i < self->summary_count; i++)
        if (!mrac_case_of(self, &self->summaries[i])->baseline) {
            alike += self->summaries[i].alike;
            all++;
        }
    if (alike)
        mrac_say(self,
                 "Every seed gave the same run%s, so the intervals and shares say nothing of "
                 "robustness. Seeds differ only through dispersed parameters, noise, and random "
                 "features that no seed key or adaptation.initial pins.",
                 alike < all ? mrac_format(&self->scope, " in %zu of %zu cases", alike, all) : "");
}

static void restarted_laws(mrac_analyser *self) {
    const char *label = "";
    double most = 0, *counts = self->values;
    for (size_t i = 0; i < self->summary_count; i++) {
        size_t index = self->summaries[i].case_index;
        mrac_sample_choose(self, MRAC_ALL_SEEDS, index, index + 1);
        for (size_t k = mrac_sample_column(self, index, MRAC_METRICS, "law_restarts", counts); k--;)
            if (counts[k] > most) {
                most = counts[k];
                label = self->contents->cases[index].label;
            }
    }
    if (most > 0)
        mrac_say(self,
                 "The limiter restarted a law that drove the state out or was not finite, so the "
                 "errors are not the law's alone. The most law_restarts in a run is %.0f%s.",
                 most, self->summary_count > 1 ? mrac_format(&self->scope, " (%s)", label) : "");
}

static void mixed_units(mrac_analyser *self) {
    const char *metric = self->analysis.metric;
    mrac_matrix scales = mrac_case_array(self, 0, "domain/scale");
    mrac_sort(scales.values, scales.rows);
    if (mrac_is_among(metric, "rms_error rms_error_tail rms_error_frozen max_error") &&
        scales.rows && scales.values[scales.rows - 1] > UNLIKE_SCALE_RATIO * scales.values[0])
        mrac_say(self,
                 "The states differ in scale, and %s adds them up in their own units, so it can "
                 "hide the small ones. To judge one state, use --metric rms_state_error_1, _2 and "
                 "so on.",
                 metric);
}

static void sweep_without_effect(mrac_analyser *self) {
    const mrac_summary *first = self->analysis.cases;
    bool same = first && self->summary_count > 1 && isfinite(first->ranked->median);
    for (size_t i = 1; same && i < self->summary_count; i++) {
        same = first[i].metric_count == first->metric_count;
        for (size_t k = 0; same && k < first->metric_count; k++)
            same = first[i].metrics[k].median == first->metrics[k].median;
    }
    if (same)
        mrac_say(self,
                 "The sweep changed no median at all. Check that these runs use the swept key: "
                 "a block's own gain, for instance, takes the place of adaptation.gain.");
}

/* The keys of --against are not chosen, and a worst case is meant to change the problem. */
static void tuned_problem(mrac_analyser *self) {
    static const char *const sections[] = {"plant",  "command",      "disturbance", "actuator",
                                           "sensor", "perturbation", "simulation"};
    const mrac_comparison *compared = self->analysis.comparison;
    if (!compared && !mrac_has_mode(self, "tune"))
        return;
    mrac_texts keys = compared ? self->contents->cases->keys : self->contents->cases->searched;
    for (size_t i = compared ? compared->keys.count : 0; i < keys.count && !self->paragraph; i++)
        for (size_t k = 0; k < MRAC_LENGTH(sections); k++)
            if (mrac_is_under(keys.items[i], sections[k]))
                mrac_say(self,
                         "%s was tuned like a setting of the controller, so each case is ranked at "
                         "its easiest value, which may differ between them. To cover a range, "
                         "disperse it; to see each value, use %s.",
                         keys.items[i], compared ? "--against" : "--sweep");
}

static void poor_survival(mrac_analyser *self) {
    const mrac_summary *first = self->summaries;
    double ratio = first->delayed_median / first->ranked->median;
    if (first->eligible && ratio > DEGRADED_RATIO && isfinite(ratio))
        mrac_say(self,
                 "The best setting survives the delay, but its median %s is then %.3g times as "
                 "large. To demand good tracking with the delay too, add a requirement, such as a "
                 "bound on max_error.",
                 self->analysis.metric, ratio);
}

static void omitted_baselines(mrac_analyser *self) {
    static const char *const reasons[] = {
        [MRAC_LAW_HAS_NO_SWITCH] = "the law defines u and uses neither `gain` nor `learning`, so "
                                   "its adaptation cannot be switched off. Multiply its adaptive "
                                   "rates by `learning`",
        [MRAC_LAW_HAS_NO_FEATURES] = "the law defines u and has no features for a bias to replace",
        [MRAC_LAW_REFUSES_BASELINE] =
            "the scenario is refused in that form. Its law may need a gain above 0, or a fixed "
            "number of features, or an output may read a name of the law",
        [MRAC_NO_NETWORK_OR_STATE] = "there is no network for a bias to replace, and the standard "
                                     "law needs the whole state"};
    mrac_matrix codes = mrac_case_array(self, 0, MRAC_OMISSIONS);
    for (size_t i = 0; i < codes.rows && i < MRAC_BASELINES; i++)
        if (codes.values[i] >= 1 && codes.values[i] <= MRAC_NO_NETWORK_OR_STATE)
            mrac_say(self, "The baseline `%s` is left out: %s.", MRAC_BASELINE_NAMES[i],
                     reasons[(size_t)codes.values[i]]);
}

static void weights_beyond_projection(mrac_analyser *self) {
    for (size_t i = 0; i < self->summary_count && !self->paragraph; i++) {
        const mrac_distribution *norm = mrac_summary_find(&self->summaries[i], "weight_norm");
        if (norm && norm->median > mrac_case_constant(self, i, "theory/projection_bound"))
            mrac_say(self, "Some |theta| is above adaptation.projection.bound, so the loop could "
                           "neither reach those weights nor start from them. To fit within it, add "
                           "--set approx.within_projection=true.");
    }
}

void mrac_list_warnings(mrac_analyser *self) {
    static const struct {
        void (*check)(mrac_analyser *);
        const char *kinds; /* of the models that it applies to */
    } checks[] = {{missing_shards, "loop approx"},
                  {repeated_runs, "loop"},
                  {restarted_laws, "loop"},
                  {mixed_units, "loop"},
                  {sweep_without_effect, "loop"},
                  {tuned_problem, "loop"},
                  {poor_survival, "loop"},
                  {omitted_baselines, "loop"},
                  {weights_beyond_projection, "approx"}};
    for (size_t i = 0; i < MRAC_LENGTH(checks); i++) {
        if (mrac_is_among(self->contents->cases->info.kind, checks[i].kinds))
            checks[i].check(self);
        mrac_append_text(&self->scope, &self->analysis.warnings, mrac_end_paragraph(self));
    }
}
