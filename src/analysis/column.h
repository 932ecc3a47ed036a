/* A column has one number for each run: a scalar array, or NAME_I, entry I of the vector NAME. */
#ifndef MRAC_ANALYSIS_COLUMN_H
#define MRAC_ANALYSIS_COLUMN_H

#include "base/scope.h"
#include <mrac/statistics.h>

#define MRAC_METRICS "metrics/"

/* Refuses a metric that the layout lacks, and lists those that it has. */
void mrac_check_metric(mrac_scope *scope, const mrac_record *layout, const char *metric);

/* Fills values[seeds], or returns false if the case has no such column. */
bool mrac_column_read(mrac_scope *scope, mrac_results *results, size_t case_index, const char *name,
                      double *values);

#endif
