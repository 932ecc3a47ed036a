#include "scenario/tables/csv.h"

#include <ctype.h>

typedef struct {
    const char *start;
    size_t length;
} word;

/* "\xb5s" is how Windows saves the micro sign. */
static const struct {
    const char *names;
    mrac_time_unit unit;
} units[] = {
    {"s sec secs second seconds sek sekunden secondes segundos", {1, 0}},
    {"ms msec msecs milli millis millisec millisecs millisecond milliseconds millisekunden",
     {1, -3}},
    {"us usec usecs \u00b5s \u03bcs \xb5s \u00b5sec \u03bcsec \xb5sec micro micros microsec "
     "microsecs microsecond microseconds mikrosekunden",
     {1, -6}},
    {"ns nsec nsecs nano nanos nanosec nanosecs nanosecond nanoseconds", {1, -9}},
    {"ps picoseconds", {1, -12}},
    {"min mins minute minutes minuten", {60, 0}},
    {"h hr hrs hour hours stunden", {3600, 0}},
    {"days", {86400, 0}},
};

static const char time_words[] = "time times timestamp timestamps datetime elapsed uptime zeit "
                                 "temps tiempo tempo tijd tid seconds secs millis micros";

static bool is_letter(char c) {
    return isalpha((unsigned char)c) || (unsigned char)c >= 0x80;
}

/* `list` has a space between its words. */
static bool is_among(word found, const char *list) {
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == found.length && strncasecmp(list, found.start, length) == 0)
            return true;
    }
    return false;
}

static bool is_unit(word found, mrac_time_unit *unit) {
    for (size_t i = 0; i < MRAC_LENGTH(units); i++)
        if (is_among(found, units[i].names)) {
            *unit = units[i].unit;
            return true;
        }
    return false;
}

/* The length of "time" in a word such as "timems"; otherwise the whole length. */
static size_t length_before_unit(word found) {
    mrac_time_unit unit;
    for (size_t i = 1; i + 2 <= found.length && !is_among(found, time_words); i++)
        if (is_among((word){found.start, i}, "t time timestamp") &&
            is_unit((word){found.start + i, found.length - i}, &unit))
            return i;
    return found.length;
}

/* The word after `last`, or one of length 0. "SysTimeUS" has three words, but "mS" is one. */
static word next_word(word last) {
    word found = {last.start + last.length};
    while (*found.start && !is_letter(*found.start))
        found.start++;
    for (const char *c = found.start; is_letter(*c); c++, found.length++)
        if (found.length > 1 && islower((unsigned char)c[-1]) && isupper((unsigned char)*c))
            break;
    found.length = length_before_unit(found);
    return found;
}

#define EACH(found, text)                                                                          \
    for (word found = next_word((word){text}); (found).length; (found) = next_word(found))

mrac_time_name mrac_names_time(const char *heading) {
    word first = next_word((word){heading});
    if (is_among(first, time_words))
        return MRAC_NAMES_TIME;
    if (is_among(first, "t") && !isdigit((unsigned char)first.start[1]))
        return *first.start == 't' ? MRAC_NAMES_TIME : MRAC_PERHAPS_TIME;
    EACH (found, heading)
        if (is_among(found, "time timestamp") || strncasecmp(first.start, "time", 4) == 0)
            return MRAC_PERHAPS_TIME;
    return MRAC_NOT_TIME;
}

/* A number that is no part of a name, as in "10 ms" or "s*1000", changes the unit. */
static bool has_factor(const char *text) {
    for (const char *c = text; *c; c++)
        if (isdigit((unsigned char)*c) && (c == text || !isalnum((unsigned char)c[-1])))
            return true;
    return false;
}

static bool is_second(mrac_time_unit unit) {
    return unit.factor == 1 && unit.exponent == 0;
}

/* Reads the unit in a heading such as "Time (ms)", "TimeUS" or "t/min". Its factor is 0 if there is
 * none. "Time (frames)" and "Time, 10 ms" are unclear. "milli seconds" goes by its first word. */
static mrac_time_unit heading_unit(const char *heading, bool *unclear) {
    const char *bracket = strpbrk(heading, "(["), *text = bracket ? bracket : heading;
    mrac_time_unit unit = {0};
    EACH (found, text)
        if (is_unit(found, &unit) && !is_second(unit))
            break;
    *unclear = unit.factor ? has_factor(text) : bracket != NULL;
    return *unclear ? (mrac_time_unit){0} : unit;
}

static _Noreturn void refuse_unit(const mrac_csv *csv, const mrac_row *row, const char *text) {
    mrac_refuse_row(&csv->in, row,
                    "the unit of time in \"%.100s\" is not clear; give time_scale, the seconds in "
                    "one unit",
                    text);
}

mrac_time_unit mrac_stated_unit(const mrac_csv *csv, size_t time_column) {
    bool unclear;
    if (!csv->header_rows && mrac_names_time(csv->title_text)) {
        mrac_time_unit unit = heading_unit(csv->title_text, &unclear);
        if (unit.factor && !is_second(unit))
            refuse_unit(csv, &csv->title, csv->title_text);
    }
    for (size_t row = 0; csv->header_rows && row <= csv->names; row++) {
        const char *text = mrac_cell_at(&csv->header[row], time_column)->text;
        mrac_time_unit unit = heading_unit(text, &unclear);
        if (unit.factor)
            return unit;
        bool is_title = csv->header[row].of_kind[MRAC_CELL_TEXT] < 2 && !mrac_names_time(text);
        if (unclear && !is_title)
            refuse_unit(csv, &csv->header[row], text);
    }
    return (mrac_time_unit){1, 0};
}
