/* Paragraphs, and the sentences that the verdicts of comparisons and of searches share. */
#include "analysis/steps.h"

void mrac_say(mrac_analyser *self, const char *format, ...) {
    const char *more = MRAC_FORMATTED(&self->scope, format);
    self->paragraph = self->paragraph ? mrac_join(&self->scope, self->paragraph, " ", more) : more;
}

const char *mrac_end_paragraph(mrac_analyser *self) {
    const char *paragraph = self->paragraph;
    self->paragraph = NULL;
    return paragraph;
}

const char *mrac_listed(mrac_analyser *self, mrac_texts texts, const char *separator) {
    const char *list = "";
    for (size_t i = 0; i < texts.count; i++)
        list = mrac_join(&self->scope, list, separator, texts.items[i]);
    return list;
}

const char *mrac_describe_criteria(mrac_analyser *self, const mrac_summary *summary) {
    mrac_scope *scope = &self->scope;
    const char *text = summary->requirement_count ? "meets the requirements" : "";
    if (summary->delay_margin != 0)
        return mrac_join(scope, text, " and ",
                         mrac_format(scope, "survives %g s of extra delay", summary->delay_margin));
    /* Searches have tested stability since version 0.3.0. */
    if (*mrac_case_of(self, summary)->search && strverscmp(self->contents->version, "0.3") > 0)
        return mrac_join(scope, text, " and ", "shows no instability");
    return text;
}

const char *mrac_lack_of_value(mrac_analyser *self, const char *metric, bool unfinished) {
    const char *start = unfinished ? "diverged, failed or " : "";
    const mrac_scenario *scenario = mrac_stored_scenario(&self->scope, self->results, 0);
    if (mrac_is_settling_time(&self->scope, scenario->root, metric))
        return mrac_format(&self->scope, "%snever settled", start);
    return mrac_format(&self->scope, "%shad no finite %s", start, metric);
}

/* ---- Settings at an end of their range ---- */

typedef enum { PRICE_THE_GAIN, SWEEP_FURTHER, WIDEN_THE_RANGE, CURE_COUNT } cure;

static const char *const cures[CURE_COUNT] = {
    "In an ideal loop the highest gain always wins, so put a price on it with --delay-margin T, a "
    "real actuator or a requirement. If it stays at the top, widen its range.",
    "Sweep further, or use --tune.",
    "A better value may lie beyond an edge, so add --trials, or widen that range in the section "
    "tune if the key allows."};

typedef struct {
    const char *name;      /* the key, and which end it is at */
    mrac_texts contenders; /* each once, though --against gives it a summary for each value */
} edge;

/* A high gain hides the tracking error, but not that of what was learned. */
static cure cure_for(const char *metric, const mrac_summary *summary, const mrac_setting *of) {
    bool learned = mrac_is_among(metric, "rms_error_frozen domain_fit_error");
    if (mrac_ends_in(of->key, "gain") && !learned && of->edge > 0 && summary->delay_margin == 0)
        return PRICE_THE_GAIN;
    return of->searched ? WIDEN_THE_RANGE : SWEEP_FURTHER;
}

void mrac_say_edges(mrac_analyser *self, const mrac_summary *summaries, size_t count) {
    edge *edges = NULL;
    size_t edge_count = 0;
    bool needed[CURE_COUNT] = {false};
    for (const mrac_summary *each = summaries; each < summaries + count; each++)
        for (size_t k = 0; each->eligible && k < each->setting_count; k++) {
            const mrac_setting *of = &each->settings[k];
            if (!of->edge)
                continue;
            const char *contender = mrac_case_of(self, each)->contender;
            const char *name = mrac_format(&self->scope, "%s is at the %s", of->key,
                                           of->edge > 0 ? "top" : "bottom");
            edge *found = MRAC_NAMED(edges, edge_count, name);
            if (!found) {
                needed[cure_for(self->contents->origin.metric, each, of)] = true;
                MRAC_APPEND(&self->scope, edges, edge_count, (edge){name});
                found = &edges[edge_count - 1];
            }
            if (*contender && !mrac_has_text(found->contenders, contender))
                mrac_append_text(&self->scope, &found->contenders, contender);
        }
    for (size_t i = 0; i < edge_count; i++) {
        const char *names = mrac_listed(self, edges[i].contenders, ", ");
        mrac_say(self, "The best %s edge of its range%s%s.", edges[i].name, *names ? " for " : "",
                 names);
    }
    for (size_t i = 0; i < CURE_COUNT; i++)
        if (needed[i])
            mrac_say(self, "%s", cures[i]);
}
