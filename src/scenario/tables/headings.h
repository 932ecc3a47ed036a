/* What a column's heading says about time. */
#ifndef MRAC_SCENARIO_TABLES_HEADINGS_H
#define MRAC_SCENARIO_TABLES_HEADINGS_H

#include <stdbool.h>

typedef enum {
    MRAC_NOT_TIME,
    MRAC_PERHAPS_TIME, /* "T" may be a temperature, and "rise time" a measurement */
    MRAC_NAMES_TIME
} mrac_time_name;

mrac_time_name mrac_names_time(const char *heading);

/* One unit is factor * 10^exponent seconds. */
typedef struct {
    int factor, exponent;
} mrac_time_unit;

typedef enum { MRAC_NO_UNIT, MRAC_KNOWN_UNIT, MRAC_UNKNOWN_UNIT } mrac_unit_found;

/* Reads the unit in a heading such as "Time (ms)", "TimeUS" or "t/min". Only a known one is
 * written to *unit. "Time (frames)" and "Time, 10 ms" have unknown units. */
mrac_unit_found mrac_heading_unit(const char *heading, mrac_time_unit *unit);

bool mrac_unit_is_second(mrac_time_unit unit);

#endif
