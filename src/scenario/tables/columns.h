/* Chooses a table's columns of time and of values, and finds the unit of its times. */
#ifndef MRAC_SCENARIO_TABLES_COLUMNS_H
#define MRAC_SCENARIO_TABLES_COLUMNS_H

#include "scenario/tables/csv.h"
#include "scenario/tables/headings.h"

typedef struct {
    size_t time, value; /* from 0 */
    bool value_chosen;  /* by the user, so other columns may hold numbers too */
    bool clock;         /* the times are times of day or dates */
    bool date_before;   /* their dates are in the column before them */
} mrac_table_columns;

/* `time` and `value` are what the user gave, a name or a number from 1, or NULL. */
mrac_table_columns mrac_choose_columns(const mrac_csv *csv, const char *time, const char *value);

/* Refuses the current row if it has a number where the table has no column for one. */
void mrac_check_other_columns(const mrac_csv *csv, const mrac_table_columns *columns);

/* The unit that the header states for the times, or else the second. */
mrac_time_unit mrac_stated_unit(const mrac_csv *csv, size_t time_column);

#endif
