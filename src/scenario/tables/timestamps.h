/* Exact decimal times, and times of day and dates as seconds since a table's first row. */
#pragma once

#include "base/scope.h"

/* In units of 1e-18. A Unix time with its fraction has more digits than a double. */
typedef __int128 mrac_decimal;

enum { MRAC_DECIMAL_BYTES = 48 };

/* The exponent that a plain number is written with, or 0. */
int mrac_written_exponent(const char *number);

/* Reads a plain number times 10^exponent. Returns false if it is too large for a time. */
bool mrac_decimal_read(const char *number, int exponent, mrac_decimal *value);

/* Returns `text`. */
const char *mrac_decimal_write(mrac_decimal value, char text[MRAC_DECIMAL_BYTES]);

typedef struct {
    /* Days since 1970. A date such as 01/02/2024 is read with the day first and with the month
     * first, and is NAN where that is impossible. Any other date has two equal entries. */
    double day[2];
    mrac_decimal seconds; /* since midnight, in UTC if a zone is given */
    bool dated, zoned;
    bool minutes_first; /* written as 59:59.9, so it starts again after an hour */
    bool is_duration;   /* it has a count of days in place of a date */
} mrac_timestamp;

/* A zeroed log is at its first row. */
typedef struct {
    size_t rows;
    mrac_timestamp last;
    mrac_decimal elapsed; /* at the last row */
    int64_t step;         /* the whole seconds between the last two rows */
    size_t repeats;       /* of the last time */
} mrac_time_log;

/* Moves log->elapsed on to the time in `text`. Returns what is wrong with the text, or NULL. */
const char *mrac_time_log_advance(mrac_time_log *log, const char *text);
