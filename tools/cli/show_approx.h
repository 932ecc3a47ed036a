/* The summary of a results file of `mrac approx`. */
#ifndef CLI_SHOW_APPROX_H
#define CLI_SHOW_APPROX_H

#include "show.h"

void cli_print_approx(const cli_view *view);
void cli_json_approx(json_object *root, const cli_view *view);

/* Cases that differ only in size: the width, or for path_norm the number of samples. */
typedef struct {
    const cli_view *view;
    const char *method, *activation;
    const char *size;  /* the name of the scalar that holds it */
    const char *label; /* the activation, and whatever else is swept */
    size_t count;
    size_t *cases; /* [count] */
} cli_series;

/* A scalar of case k of the series, or the median of a metric. NaN if there is none. */
double cli_series_value(const cli_series *series, size_t k, const char *name);

/* The root of a metric's mean square over the seeds. */
double cli_series_rms(const cli_series *series, size_t k, const char *name);

/* The least-squares slope of log rms against log size. NaN without two sizes. */
double cli_series_rate(const cli_series *series, const char *name);

/* The metrics whose rates are given, then NULL. */
extern const char *const cli_rated_metrics[];

void cli_print_series(const cli_series *series);

/* What the method's numbers mean, and what they rest on. */
void cli_print_approx_notes(const cli_series *all, size_t count);

#endif
