/* The series of an approximation study, as JSON. */
#include "show_approx.h"

#include <math.h>
#include <string.h>

const mrac_distribution *cli_series_metric(const cli_series *series, size_t k, const char *name) {
    const char *metric = mrac_metric_name(&(mrac_array){name});
    const mrac_summary *summary = &series->view->analysis->cases[series->of->cases[k]];
    return metric ? mrac_summary_find(summary, metric) : NULL;
}

double cli_series_value(const cli_series *series, size_t k, const char *name) {
    const mrac_distribution *metric = cli_series_metric(series, k, name);
    size_t index = series->of->cases[k];
    const mrac_array *constant =
        mrac_record_find(&series->view->contents->cases[index].info.constants, name);
    double value = metric ? metric->median : NAN;
    mrac_error error;
    if (constant && constant->rank == 0)
        cli_check(mrac_results_read(series->view->results, index, name, 0, 1, &value, &error),
                  &error);
    return value;
}

static void json_case(json_object *cases, const cli_series *series, size_t k) {
    const mrac_model_info *info = &series->view->contents->cases[series->of->cases[k]].info;
    json_object *object = json_object_array_get_idx(cases, series->of->cases[k]);
    cli_json_text(object, "method", series->of->method);
    cli_json_text(object, "activation", series->of->activation);
    json_object *theory = cli_json_object(object, "theory");
    for (size_t i = 0; i < info->constants.count; i++) {
        const mrac_array *array = &info->constants.arrays[i];
        const char *name = cli_name_in("theory", array);
        if (name || !strchr(array->name, '/'))
            cli_json_number(name ? theory : object, name ? name : array->name,
                            cli_series_value(series, k, array->name));
    }
    const mrac_summary *summary = &series->view->analysis->cases[series->of->cases[k]];
    json_object *metrics = json_object_object_get(object, "metrics");
    for (size_t i = 0; i < summary->metric_count; i++) {
        const char *name = summary->metrics[i].name;
        cli_json_number(json_object_object_get(metrics, name), "rms", summary->metrics[i].rms);
    }
}

static void json_series(json_object *list, const cli_series *series) {
    json_object *object = cli_json_object(list, NULL);
    cli_json_text(object, "label", series->of->label);
    cli_json_text(object, "against", series->of->size);
    json_object *cases = cli_json_list(object, "cases");
    for (size_t k = 0; k < series->of->count; k++)
        cli_json_integer(cases, NULL, series->of->cases[k]);
    json_object *rates = cli_json_object(object, "rates");
    for (size_t i = 0; i < series->of->rate_count; i++)
        cli_json_number(rates, series->of->rates[i].metric, series->of->rates[i].exponent);
}

void cli_json_approx(json_object *root, const cli_view *view) {
    cli_json_batch(root, view);
    json_object *list = cli_json_list(root, "series");
    for (size_t s = 0; s < view->analysis->series_count; s++) {
        cli_series series = {view, &view->analysis->series[s]};
        json_series(list, &series);
        for (size_t k = 0; k < series.of->count; k++)
            json_case(json_object_object_get(root, "cases"), &series, k);
    }
}
