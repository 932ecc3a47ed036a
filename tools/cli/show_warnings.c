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

mrac_texts cli_warnings(const cli_view *view) {
    const char *(*const checks[])(const cli_view *) = {repeated_runs, mixed_units};
    mrac_texts found = {0, cli_allocate(CLI_LENGTH(checks), sizeof(const char *))};
    for (size_t i = 0; cli_is_loop(&view->contents->cases[0]) && i < CLI_LENGTH(checks); i++) {
        found.items[found.count] = checks[i](view);
        found.count += found.items[found.count] != NULL;
    }
    return found;
}
