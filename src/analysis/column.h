/* A column has one number for each run: a scalar array, or NAME_I, entry I of the vector NAME. */
#pragma once

#include "results/reader.h"
#include "scenario/tree.h"

#include <mrac/statistics.h>

#define MRAC_METRICS "metrics/"
#define MRAC_REQUIREMENTS "requirements/"
#define MRAC_SURVIVES_DELAY "survives_delay"
#define MRAC_DELAYED "delayed/"   /* followed by MRAC_METRICS, for the run with that delay */
#define MRAC_ENDED_BY "ended_by/" /* followed by the name of a margin; it holds a mrac_survival */

/* The first rule of survival that a run breaks. Results files store these numbers. */
typedef enum {
    MRAC_SURVIVES,
    MRAC_RUN_DIVERGES,
    MRAC_RUN_FAILS,
    MRAC_UNSTABLE,
    MRAC_UNSTABLE_UNFROZEN,  /* once adaptation.freeze_at is lifted */
    MRAC_UNSTABLE_UNLIMITED, /* at rest, or once the limits that it meets are lifted */
    MRAC_BREAKS_REQUIREMENT  /* the first one; each later one has the next number */
} mrac_survival;

typedef enum { MRAC_NO_ADAPTATION, MRAC_BIAS_ONLY, MRAC_BASELINES } mrac_baseline;
#define MRAC_BASELINE_NAMES ((const char *const[]){"no adaptation", "bias only"})

/* Why a comparison leaves a baseline out. If it does, its first case has a constant with one of
 * these numbers for each baseline. */
#define MRAC_OMISSIONS "omitted_baselines"
typedef enum {
    MRAC_INCLUDED,
    MRAC_LAW_HAS_NO_SWITCH, /* it uses neither `gain` nor `learning` */
    MRAC_LAW_HAS_NO_FEATURES,
    MRAC_LAW_REFUSES_BASELINE,
    MRAC_NO_NETWORK_OR_STATE
} mrac_omission;

/* The names of the record's arrays in a folder such as MRAC_METRICS, without that folder. */
mrac_texts mrac_names_under(mrac_scope *scope, const mrac_record *record, const char *folder);

/* Whether the array says, by 1 or 0, that a run met a requirement or survived the delay. */
bool mrac_is_condition(const mrac_array *array);

/* A copy of the record with more arrays at its end. mrac_record_add must not extend it. */
mrac_record mrac_record_joined(mrac_scope *scope, const mrac_record *record, const mrac_array *more,
                               size_t count);

/* The column's number in one run's record, or NaN if there is no such column. */
double mrac_column_value(mrac_scope *scope, const mrac_record *record, const char *name);

/* Refuses a metric that the layout lacks, and lists those that it has. */
void mrac_check_metric(mrac_scope *scope, const mrac_record *layout, const char *metric);

/* Fills values[seeds], or returns false if the case has no such column. */
bool mrac_column_read(mrac_scope *scope, mrac_results *results, size_t case_index, const char *name,
                      double *values);

/* A case's scenario, which is freed with the scope. */
const mrac_scenario *mrac_stored_scenario(mrac_scope *scope, const mrac_results *results,
                                          size_t case_index);

/* ---- The dotted keys of a case's settings, in any letter case, and their values ---- */

bool mrac_is_under(const char *key, const char *section); /* or is that section itself */
bool mrac_ends_in(const char *key, const char *last_part);

/* The number that a whole text is, or NaN. The text may be NULL. */
double mrac_number_in(const char *text);

/* A copy of the text from `start` up to `end`, without the spaces around it. */
char *mrac_trimmed(mrac_scope *scope, const char *start, const char *end);
