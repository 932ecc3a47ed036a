#include "scenario/tables/timestamps.h"

#include <ctype.h>
#include <inttypes.h>
#include <time.h>

#define DIGITS "0123456789"

/* ---- Decimals ---- */

enum { PLACES = 18, LARGEST_EXPONENT = 9999 /* far outside the range of a double */ };
static const mrac_decimal one = 1000000000000000000;
static const double largest = 4e18; /* a Unix time in nanoseconds, until the year 2096 */

int mrac_written_exponent(const char *number) {
    const char *mark = strpbrk(number, "eE");
    return mark ? (int)fmax(-LARGEST_EXPONENT, fmin(strtod(mark + 1, NULL), LARGEST_EXPONENT)) : 0;
}

bool mrac_decimal_read(const char *number, int exponent, mrac_decimal *value) {
    if (!(fabs(strtod(number, NULL)) * pow(10, exponent) < largest))
        return false;
    const char *c = number + strspn(number, " +-");
    int digits = (int)strspn(c, DIGITS) + mrac_written_exponent(number) + exponent + PLACES;
    for (*value = 0; digits > 0; digits--) {
        c += *c == '.';
        bool written = isdigit((unsigned char)*c);
        if (!written && *value == 0)
            break;
        *value = 10 * *value + (written ? *c++ - '0' : 0);
    }
    *value *= number[strspn(number, " ")] == '-' ? -1 : 1;
    return true;
}

const char *mrac_decimal_write(mrac_decimal value, char text[MRAC_DECIMAL_BYTES]) {
    mrac_decimal size = value < 0 ? -value : value;
    char *end =
        text + snprintf(text, MRAC_DECIMAL_BYTES, "%s%" PRId64 ".%0*" PRId64, value < 0 ? "-" : "",
                        (int64_t)(size / one), PLACES, (int64_t)(size % one));
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = 0;
    return text;
}

/* ---- Dates and times of day ---- */

static const int64_t MINUTE = 60, HOUR = 3600, DAY = 86400;
enum { LONGEST_FIELD = 6 }; /* digits */

/* Returns NAN, and leaves *text as it is, unless it starts with a real date in this format. */
static double read_day(const char **text, const char *format) {
    struct tm date = {0};
    const char *end = strptime(*text, format, &date);
    int day = date.tm_mday;
    if (!end || !strchr(" Tt_", *end))
        return NAN;
    double seconds = (double)timegm(&date);
    if (date.tm_mday != day)
        return NAN;
    *text = end;
    return seconds / (double)DAY;
}

/* pandas writes a duration as "0 days 00:00:01". */
static double read_day_count(const char **text) {
    size_t digits = strspn(*text, DIGITS);
    if (digits == 0 || digits > LONGEST_FIELD || strncmp(*text + digits, " days", 5) != 0)
        return NAN;
    double days = strtod(*text, NULL);
    *text += digits + 5;
    return days;
}

static const char *read_date(const char *text, mrac_timestamp *time) {
    static const char *const year_first[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", NULL};
    static const char *const year_last[] = {"%d.%m.%Y", "%d-%b-%Y", "%d %b %Y", NULL};
    const char *end = text;
    double day = read_day_count(&end);
    time->is_duration = !isnan(day);
    for (const char *const *format = strspn(text, DIGITS) >= 4 ? year_first : year_last;
         *format && isnan(day); format++)
        day = read_day(&end, *format);
    time->day[0] = time->day[1] = day;
    if (isnan(day)) {
        const char *other = text;
        bool slashes = text[strspn(text, DIGITS)] == '/';
        time->day[0] = read_day(&end, slashes ? "%d/%m/%Y" : "%d-%m-%Y");
        time->day[1] = read_day(&other, slashes ? "%m/%d/%Y" : "%m-%d-%Y");
        end = other > end ? other : end;
    }
    time->dated = end != text;
    return time->dated && *end ? end + 1 + strspn(end + 1, " ") : end;
}

/* Reads "12:00:01", "00:01" or, after a date, "120001". Returns the number of fields. */
static int read_fields(const char **text, bool dated, long field[3]) {
    if (dated && strspn(*text, DIGITS) == 6) {
        for (int i = 0; i < 3; i++, *text += 2)
            field[i] = 10 * ((*text)[0] - '0') + (*text)[1] - '0';
        return 3;
    }
    for (int count = 0;; ++*text) {
        size_t digits = strspn(*text, DIGITS);
        if (digits == 0 || digits > LONGEST_FIELD)
            return 0;
        field[count++] = strtol(*text, NULL, 10);
        if (*(*text += digits) != ':' || count == 3)
            return count;
    }
}

static bool read_fraction(const char **text, mrac_decimal *fraction) {
    size_t digits = **text == '.' || **text == ',' ? strspn(*text + 1, DIGITS) : 0;
    if (digits == 0)
        return false;
    char number[MRAC_DECIMAL_BYTES];
    snprintf(number, sizeof number, "0.%.*s", (int)digits, *text + 1);
    *text += 1 + digits;
    return mrac_decimal_read(number, 0, fraction);
}

static bool read_am_or_pm(const char **text, long *hour) {
    const char *mark = *text + strspn(*text, " ");
    if (*hour > 12 || (strncasecmp(mark, "am", 2) != 0 && strncasecmp(mark, "pm", 2) != 0))
        return false;
    *hour = *hour % 12 + (tolower((unsigned char)*mark) == 'p' ? 12 : 0);
    *text = mark + 2;
    return true;
}

/* Returns false unless the rest of the text is a zone or nothing. */
static bool read_zone(const char *text, mrac_timestamp *time) {
    text += strspn(text, " ");
    time->zoned = *text != 0;
    if (strncasecmp(text, "UTC", 3) == 0 || strncasecmp(text, "GMT", 3) == 0)
        text += 3;
    struct tm zone = {0};
    const char *end = *text ? strptime(text, "%z", &zone) : text;
    time->seconds -= zone.tm_gmtoff * one;
    return end && !*end;
}

static const char *read_timestamp(const char *text, mrac_timestamp *time) {
    static const char unknown[] = "is not a time such as 12:00:01.5 or 2024-05-01T12:00:01.5+02:00";
    text = read_date(text, time);
    if (time->dated && !*text)
        return NULL;
    long field[3] = {0};
    int count = read_fields(&text, time->dated, field);
    bool fractional = read_fraction(&text, &time->seconds), of_day = read_am_or_pm(&text, field);
    time->minutes_first = count == 2 && fractional;
    /* The 60th second is a leap second. */
    if (count < 2 || field[1] > 59 || field[2] > 60 || !read_zone(text, time) ||
        (time->minutes_first && (time->dated || of_day)))
        return unknown;
    if (count == 2 && !fractional && !time->dated && !of_day)
        return "could be hours and minutes, or minutes and seconds; write all three, as in "
               "00:12:30";
    int64_t leading = field[0] * MINUTE + field[1];
    time->seconds += (time->minutes_first ? leading : leading * MINUTE + field[2]) * one;
    return NULL;
}

/* Where the order of day and month matters, only a step to the next day is clear. NAN otherwise. */
static double days_between(const mrac_timestamp *from, const mrac_timestamp *to) {
    double days = to->day[0] - from->day[0], other = to->day[1] - from->day[1];
    if (days == other || isnan(days) || isnan(other))
        return isnan(days) ? other : days;
    return days == 1 || other == 1 ? 1 : NAN;
}

/* A clock without a date has started again if that makes the step a short one forwards. */
static int64_t rollover(const mrac_timestamp *time, mrac_decimal step) {
    int64_t period = time->minutes_first ? HOUR : DAY;
    return step < -period / 2 * one ? period : 0;
}

/* Clocks change by an hour, between 23:00 and 04:00. The step across that is then an hour longer or
 * shorter than the one before, give or take the ten minutes by which a log may be uneven. */
static bool may_cross_summer_time(const mrac_time_log *log, const mrac_timestamp *time,
                                  int64_t step) {
    bool at_night = (time->seconds / one + HOUR) % DAY <= 5 * HOUR + log->step;
    bool is_local = !time->zoned && !time->minutes_first && !time->is_duration;
    return log->rows > 1 && is_local && at_night &&
           llabs(llabs(step - log->step) - HOUR) <= 10 * MINUTE;
}

const char *mrac_time_log_advance(mrac_time_log *log, const char *text) {
    mrac_timestamp time = {0};
    const char *problem = read_timestamp(text, &time);
    if (problem)
        return problem;
    const mrac_timestamp *last = log->rows ? &log->last : &time;
    if (time.dated != last->dated || time.zoned != last->zoned)
        return "differs from the row before in having a date or a zone; write all times alike";
    double days = time.dated ? days_between(last, &time) : 0;
    if (isnan(days))
        return "could have its day or its month first; write dates as in 2024-05-01";
    mrac_decimal step = time.seconds - last->seconds;
    step += (time.dated ? (int64_t)days * DAY : rollover(last, step)) * one;
    if (may_cross_summer_time(log, &time, (int64_t)(step / one)))
        return "is an hour off the rows before, as if summer time began or ended; give every time "
               "its zone, as in 03:00:00+02:00";
    if (step < 0)
        return "is earlier than the row before, so the times are out of order";
    size_t repeats = log->rows && step == 0 ? log->repeats + 1 : 0;
    *log =
        (mrac_time_log){log->rows + 1, time, log->elapsed + step, (int64_t)(step / one), repeats};
    /* Two rows at one time make a jump. More show a clock too coarse for its log. */
    return repeats > 1 ? "is the time of three rows; save the times with more digits" : NULL;
}
