/* The summary of a results file of `mrac approx`. */
#ifndef CLI_SHOW_APPROX_H
#define CLI_SHOW_APPROX_H

#include "show.h"

void cli_print_approx(const cli_view *view);
void cli_json_approx(json_object *root, const cli_view *view);

/* One series of a view. */
typedef struct {
    const cli_view *view;
    const mrac_series *of;
} cli_series;

/* A scalar of case k of the series, or the median of a metric. NaN if there is none. */
double cli_series_value(const cli_series *series, size_t k, const char *name);

/* The distribution of "metrics/NAME" in case k of the series, or NULL. */
const mrac_distribution *cli_series_metric(const cli_series *series, size_t k, const char *name);

#endif
