/* What a file of margins says: their sizes, and the rules that ended their searches. */
#include "analysis/steps.h"

/* A mrac_margin_end points to one of these names, so they are compared by address. */
static const char *const margins[] = {"delay_margin", "gain_margin_up", "gain_margin_down"};

static const struct {
    const char *name, *text;
} rules[] = {
    [MRAC_SURVIVES] = {"range", "the whole range is survived"},
    [MRAC_RUN_DIVERGES] = {"diverges", "the run diverges"},
    [MRAC_RUN_FAILS] = {"fails", "the solver cannot finish the run"},
    [MRAC_UNSTABLE] = {"unstable", "the response to a kick does not die away"},
    [MRAC_UNSTABLE_UNFROZEN] = {"unstable_unfrozen", "the loop is unstable if it goes on learning"},
    [MRAC_UNSTABLE_UNLIMITED] = {"unstable_unlimited",
                                 "the loop is unstable at rest, or once its limits are lifted"}};

/* ---- The rules that ended the searches ---- */

static mrac_margin_end name_rule(mrac_scope *scope, const mrac_summary *summary, const char *margin,
                                 size_t code) {
    if (code < MRAC_BREAKS_REQUIREMENT)
        return (mrac_margin_end){margin, rules[code].name, .text = rules[code].text};
    const char *name = summary->requirements[code - MRAC_BREAKS_REQUIREMENT].name;
    return (mrac_margin_end){margin, "requirement", name,
                             mrac_format(scope, "the requirement %s is broken", name)};
}

/* The ends of one margin are added together, and are kept with the most frequent first. */
static void add_end(mrac_scope *scope, mrac_summary *summary, mrac_margin_end added) {
    size_t k = 0;
    for (const mrac_margin_end *old = summary->margin_ends; k < summary->margin_end_count; k++)
        if (old[k].margin == added.margin && strcmp(old[k].text, added.text) == 0)
            break;
    if (k == summary->margin_end_count)
        MRAC_APPEND(scope, summary->margin_ends, summary->margin_end_count, (mrac_margin_end){0});
    mrac_margin_end *list = summary->margin_ends;
    added.runs += list[k].runs;
    for (; k > 0 && list[k - 1].margin == added.margin && list[k - 1].runs < added.runs; k--)
        list[k] = list[k - 1];
    list[k] = added;
}

void mrac_count_margin_ends(mrac_analyser *self, mrac_summary *summary) {
    if (!mrac_summary_find(summary, *margins))
        return;
    for (size_t i = 0; i < MRAC_LENGTH(margins); i++) {
        const char *margin = margins[i];
        size_t runs =
            mrac_sample_column(self, summary->case_index, MRAC_ENDED_BY, margin, self->values);
        for (size_t code = 0; code < MRAC_BREAKS_REQUIREMENT + summary->requirement_count; code++) {
            mrac_margin_end end = name_rule(&self->scope, summary, margin, code);
            for (size_t k = 0; k < runs; k++)
                end.runs += self->values[k] == (double)code;
            if (end.runs)
                add_end(&self->scope, summary, end);
        }
    }
}

/* ---- The verdict ---- */

/* Over all the cases. It is empty for a file that does not have the rules. */
static const char *ends_text(mrac_analyser *self, const char *margin) {
    mrac_summary total = {0};
    for (const mrac_summary *of = self->summaries; of < self->summaries + self->summary_count; of++)
        for (size_t i = 0; i < of->margin_end_count; i++)
            if (of->margin_ends[i].margin == margin)
                add_end(&self->scope, &total, of->margin_ends[i]);
    const mrac_margin_end *all = total.margin_ends;
    const char *text = "";
    for (size_t i = 0; i < total.margin_end_count; i++)
        text = mrac_join(&self->scope, text, ", ",
                         mrac_format(&self->scope, "%s (%zu run%s)", all[i].text, all[i].runs,
                                     mrac_plural(all[i].runs)));
    return total.margin_end_count == 1 ? all->text : text;
}

static void say_ends(mrac_analyser *self) {
    const char *delay = ends_text(self, margins[0]), *up = ends_text(self, margins[1]);
    const char *down = ends_text(self, margins[2]);
    if (*delay && strcmp(delay, up) == 0 && strcmp(delay, down) == 0)
        mrac_say(self, "What ended each search: %s.", delay);
    else if (*delay)
        mrac_say(self,
                 "What ended the searches: for the delay, %s; for the gain up, %s; for the gain "
                 "down, %s.",
                 delay, up, down);
}

static const char *margins_text(mrac_scope *scope, double delay, double down, double up) {
    if (delay == 0 && down == 1 && up == 1)
        return "no margin, as the loop fails undisturbed";
    return mrac_format(
        scope, "a delay margin %s, and gain margins %s and %s",
        isinf(delay) ? "above a quarter of the run" : mrac_format(scope, "of %.4g s", delay),
        isinf(up) ? "above 128 up" : mrac_format(scope, "of %.3g (%.1f dB) up", up, 20 * log10(up)),
        down == 0 ? "below 1/128 down"
                  : mrac_format(scope, "of %.3g (%.1f dB) down", down, 20 * log10(down)));
}

/* The cases of a sweep each have their sizes in a table of their own. */
void mrac_judge_margins(mrac_analyser *self) {
    const mrac_summary *summary = self->summaries;
    const mrac_distribution *delay = mrac_summary_find(summary, "delay_margin");
    const mrac_distribution *down = mrac_summary_find(summary, "gain_margin_down");
    const mrac_distribution *up = mrac_summary_find(summary, "gain_margin_up");
    if (self->summary_count == 1 && summary->runs && delay && down && up) {
        const char *medians = margins_text(&self->scope, delay->median, down->median, up->median);
        if (summary->runs == 1)
            mrac_say(self, "The adaptive loop has %s.", medians);
        else
            mrac_say(self,
                     "In the median of %zu seeds, the adaptive loop has %s. At worst it has %s.",
                     summary->runs, medians,
                     margins_text(&self->scope, delay->worst, down->worst, up->worst));
    }
    say_ends(self);
    self->analysis.verdict = self->verdict = mrac_end_paragraph(self);
}
