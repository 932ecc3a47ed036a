/* Ways in which a study's statistics, though right, invite a wrong claim. */
#include "show.h"

#include <math.h>
#include <string.h>

enum { UNLIKE_RATIO = 10 };

/* A baseline has no network, so it is no surprise if nothing in it is random. */
static const char *repeated_runs(const cli_view *view) {
    const mrac_comparison *comparison = view->analysis->comparison;
    const mrac_summary *summaries = comparison ? comparison->ranking : view->analysis->cases;
    size_t count = comparison ? comparison->count : view->contents->case_count, alike = 0, all = 0;
    for (size_t i = 0; i < count; i++)
        if (!view->contents->cases[summaries[i].case_index].baseline) {
            alike += summaries[i].alike;
            all++;
        }
    if (!alike)
        return NULL;
    return cli_format("Every seed gave the same run%s, so the intervals and shares say nothing of "
                      "robustness. Seeds differ only through dispersed parameters, noise, and "
                      "random features that no seed key or adaptation.initial pins.",
                      alike < all ? cli_format(" in %zu of %zu cases", alike, all) : "");
}

static bool has_unlike_scales(const cli_view *view) {
    const mrac_array *scale =
        mrac_record_find(&view->contents->cases[0].info.constants, "domain/scale");
    if (!scale)
        return false;
    mrac_error error;
    double *values = cli_allocate(mrac_array_size(scale), sizeof *values), least = INFINITY,
           most = 0;
    cli_check(mrac_results_read(view->results, 0, scale->name, 0, 1, values, &error), &error);
    for (size_t i = 0; i < mrac_array_size(scale); i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    return most > UNLIKE_RATIO * least;
}

static const char *mixed_units(const cli_view *view) {
    const char *metric = view->analysis->metric;
    bool norm = !strcmp(metric, "rms_error") || !strcmp(metric, "rms_error_tail") ||
                !strcmp(metric, "max_error");
    if (!norm || !has_unlike_scales(view))
        return NULL;
    return cli_format(
        "The states differ in scale, and %s adds them up in their own units, so it can hide the "
        "small ones. To judge one state, use --metric rms_state_error_1, _2 and so on.",
        metric);
}

static bool same_medians(const mrac_summary *a, const mrac_summary *b) {
    bool same = a->runs > 0 && a->metric_count == b->metric_count && isfinite(a->ranked->median);
    for (size_t i = 0; same && i < a->metric_count; i++)
        same = a->metrics[i].median == b->metrics[i].median;
    return same;
}

static const char *idle_sweep(const cli_view *view) {
    const mrac_summary *cases = view->analysis->cases;
    bool idle = cases && view->contents->case_count > 1;
    for (size_t i = 1; idle && i < view->contents->case_count; i++)
        idle = same_medians(&cases[0], &cases[i]);
    return idle ? "The sweep changed no median at all. Check that these runs use the swept key: a "
                  "block's own gain, for instance, takes the place of adaptation.gain."
                : NULL;
}

static bool sets_the_task(const char *key) {
    static const char *const sections[] = {"plant", "command", "disturbance", "actuator",
                                           "simulation"};
    for (size_t i = 0; i < CLI_LENGTH(sections); i++)
        if (strncmp(key, sections[i], strlen(sections[i])) == 0)
            return true;
    return false;
}

static const char *tuned_task(const cli_view *view) {
    mrac_texts keys = view->contents->cases[0].keys;
    for (size_t i = 0; view->analysis->comparison && i < keys.count; i++)
        if (sets_the_task(keys.items[i]))
            return cli_format(
                "%s was tuned like a setting of the controller, so each case is ranked at its "
                "easiest value, which may differ between them. To cover a range, disperse it; to "
                "see each value, compare once for each.",
                cli_plain(keys.items[i]));
    return NULL;
}

mrac_texts cli_warnings(const cli_view *view) {
    const char *(*const checks[])(const cli_view *) = {repeated_runs, mixed_units, idle_sweep,
                                                       tuned_task};
    mrac_texts found = {0, cli_allocate(CLI_LENGTH(checks), sizeof(const char *))};
    for (size_t i = 0; cli_is_loop(&view->contents->cases[0]) && i < CLI_LENGTH(checks); i++) {
        found.items[found.count] = checks[i](view);
        found.count += found.items[found.count] != NULL;
    }
    return found;
}
