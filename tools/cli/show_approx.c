/* Gathers the cases of an approximation study into series, and writes them as JSON. */
#include "show_approx.h"

#include <math.h>
#include <string.h>

const char *const cli_rated_metrics[] = {"metrics/l2_error",     "metrics/sup_error",
                                         "metrics/random_error", "metrics/test_risk",
                                         "metrics/rademacher",   NULL};

static double *read_array(const cli_series *series, size_t k, const char *name, size_t rows) {
    mrac_error error;
    double *values = cli_allocate(rows, sizeof *values);
    cli_check(
        mrac_results_read(series->view->results, series->cases[k], name, 0, rows, values, &error),
        &error);
    return values;
}

double cli_series_value(const cli_series *series, size_t k, const char *name) {
    const mrac_model_info *info = &series->view->contents->cases[series->cases[k]].info;
    if (mrac_record_find(&info->constants, name))
        return *read_array(series, k, name, 1);
    const mrac_array *array = mrac_record_find(&info->layout, name);
    const mrac_distribution *of =
        array ? mrac_summary_find(&series->view->analysis->cases[series->cases[k]],
                                  mrac_metric_name(array))
              : NULL;
    return of ? of->median : NAN;
}

double cli_series_rms(const cli_series *series, size_t k, const char *name) {
    const mrac_contents *contents = series->view->contents;
    if (!mrac_record_find(&contents->cases[series->cases[k]].info.layout, name))
        return NAN;
    const double *values = read_array(series, k, name, contents->seed_count);
    const uint8_t *status = mrac_results_status(series->view->results, series->cases[k]);
    double norm = 0, runs = 0;
    for (size_t row = 0; row < contents->seed_count; row++)
        if (status[row] != MRAC_PENDING) {
            norm = hypot(norm, status[row] == MRAC_DONE ? values[row] : INFINITY);
            runs++;
        }
    return norm / sqrt(runs);
}

double cli_series_rate(const cli_series *series, const char *name) {
    double *sizes = cli_allocate(series->count, sizeof *sizes), mean = 0, moment = 0, spread = 0;
    for (size_t k = 0; k < series->count; k++) {
        sizes[k] = log(cli_series_value(series, k, series->size));
        mean += sizes[k] / (double)series->count;
    }
    for (size_t k = 0; k < series->count; k++) {
        moment += (sizes[k] - mean) * log(cli_series_rms(series, k, name));
        spread += (sizes[k] - mean) * (sizes[k] - mean);
    }
    return spread > 1e-18 && isfinite(moment) ? moment / spread : NAN;
}

static cli_series series_of(const cli_view *view, size_t index) {
    const mrac_case *item = &view->contents->cases[index];
    mrac_error error;
    mrac_scenario *scenario =
        mrac_scenario_parse(item->info.yaml, strlen(item->info.yaml), view->path, NULL, &error);
    if (!scenario)
        cli_fail(error.code, "%s", error.message);
    const char *activation = mrac_scenario_get(scenario, "features.network.activation");
    bool trained = mrac_record_find(&item->info.constants, "samples");
    const char *method = mrac_scenario_get(scenario, "approx.method");
    cli_series series = {view, cli_format("%s", method ? method : "fit"),
                         activation ? cli_format("%s", activation) : NULL,
                         trained ? "samples" : "width"};
    mrac_scenario_free(scenario);
    series.label = series.activation ? series.activation : "no network";
    for (size_t i = 0; i < item->keys.count; i++) {
        const char *key = item->keys.items[i];
        if (strcmp(key, trained ? "approx.samples" : "features.network.width") != 0 &&
            strcmp(key, "features.network.activation") != 0)
            series.label = cli_format("%s, %s=%s", series.label, key, item->values.items[i]);
    }
    return series;
}

static cli_series *gather(const cli_view *view, size_t *count) {
    size_t cases = view->contents->case_count;
    cli_series *all = cli_allocate(cases, sizeof *all);
    size_t *home = cli_allocate(cases, sizeof *home), *members = cli_allocate(cases, sizeof *home);
    *count = 0;
    for (size_t i = 0; i < cases; i++) {
        all[*count] = series_of(view, i);
        while (strcmp(all[home[i]].label, all[*count].label) != 0)
            home[i]++;
        *count += home[i] == *count;
    }
    for (size_t s = 0; s < *count; members += all[s++].count) {
        all[s].cases = members;
        for (size_t i = 0; i < cases; i++)
            if (home[i] == s)
                members[all[s].count++] = i;
    }
    return all;
}

static void json_case(json_object *cases, const cli_series *series, size_t k) {
    const mrac_model_info *info = &series->view->contents->cases[series->cases[k]].info;
    json_object *object = json_object_array_get_idx(cases, series->cases[k]);
    cli_json_text(object, "method", series->method);
    cli_json_text(object, "activation", series->activation);
    json_object *theory = cli_json_object(object, "theory");
    for (size_t i = 0; i < info->constants.count; i++) {
        const mrac_array *array = &info->constants.arrays[i];
        const char *name = cli_name_in("theory", array);
        if (name || !strchr(array->name, '/'))
            cli_json_number(name ? theory : object, name ? name : array->name,
                            cli_series_value(series, k, array->name));
    }
    const mrac_summary *summary = &series->view->analysis->cases[series->cases[k]];
    json_object *metrics = json_object_object_get(object, "metrics");
    for (size_t i = 0; i < summary->metric_count; i++) {
        const char *name = summary->metrics[i].name;
        cli_json_number(json_object_object_get(metrics, name), "rms",
                        cli_series_rms(series, k, cli_format("metrics/%s", name)));
    }
}

static void json_series(json_object *list, const cli_series *series) {
    json_object *object = cli_json_object(list, NULL);
    cli_json_text(object, "label", series->label);
    cli_json_text(object, "against", series->size);
    json_object *cases = cli_json_list(object, "cases");
    for (size_t k = 0; k < series->count; k++)
        cli_json_integer(cases, NULL, series->cases[k]);
    json_object *rates = cli_json_object(object, "rates");
    for (const char *const *name = cli_rated_metrics; *name; name++)
        if (!isnan(cli_series_value(series, 0, *name)))
            cli_json_number(rates, strchr(*name, '/') + 1, cli_series_rate(series, *name));
}

void cli_json_approx(json_object *root, const cli_view *view) {
    size_t count;
    const cli_series *all = gather(view, &count);
    cli_json_batch(root, view);
    json_object *list = cli_json_list(root, "series");
    for (const cli_series *series = all; series < all + count; series++) {
        json_series(list, series);
        for (size_t k = 0; k < series->count; k++)
            json_case(json_object_object_get(root, "cases"), series, k);
    }
}

void cli_print_approx(const cli_view *view) {
    size_t count;
    const cli_series *all = gather(view, &count);
    for (size_t s = 0; s < count; s++)
        cli_print_series(&all[s]);
    cli_print_approx_notes(all, count);
}
