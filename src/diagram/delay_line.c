#include "diagram/delay_line.h"

#include "base/matrix.h"

/* A restart moves a smooth signal by about the solver's tolerance. A change below this share of its
 * peak is taken for that, and one that is real is still left to the error control. */
static const double least_jump = 1e-6;

/* A record is crowded if its step is below this share of the stride, which fades by the second
 * factor at each step. */
static const double crowded_share = 0.25, stride_fading = 0.9;

/* Old records are dropped once there are this many, and more than of live ones. */
enum { LEAST_DROPPED = 256 };

void mrac_delay_line_start(mrac_delay_line *line, double delay, double before) {
    line->delay = delay > 4 * line->resolution ? delay : 0; /* times so close are one */
    line->records[0] = (mrac_delay_record){0, {before}};
    line->peak = fabs(before);
    line->stride = 0;
    line->first = line->cursor = line->crowded = 0;
    line->count = line->pending = 1;
}

/* Each record's polynomial needs the times of those before it. */
static void drop_old_records(mrac_delay_line *line) {
    size_t dropped = line->first > MRAC_DELAY_DEGREE ? line->first - MRAC_DELAY_DEGREE : 0;
    if (line->count < line->room && (dropped < LEAST_DROPPED || dropped < line->count / 2))
        return;
    line->count -= dropped;
    line->pending -= dropped;
    line->cursor = line->first -= dropped;
    memmove(line->records, line->records + dropped, line->count * sizeof *line->records);
}

static void extend_differences(mrac_delay_record *record, int order) {
    const mrac_delay_record *last = record - 1;
    record->known = last->known < MRAC_DELAY_DEGREE ? last->known + 1 : MRAC_DELAY_DEGREE;
    record->degree = order < record->known ? order : record->known;
    for (int k = 1; k <= record->known; k++)
        record->differences[k] =
            (record->differences[k - 1] - last->differences[k - 1]) / (record->t - record[-k].t);
}

static void note_crowding(mrac_delay_line *line, mrac_delay_record *record) {
    double step = record->t - record[-1].t;
    line->stride = mrac_larger(step, stride_fading * line->stride);
    record->crowded = line->crowded += step < crowded_share * line->stride;
}

bool mrac_delay_line_record(mrac_delay_line *line, double t, int order) {
    bool smooth = line->timing == MRAC_SMOOTH_SIGNAL;
    double value = *line->source, earlier = line->records[line->count - 1].differences[0];
    if (line->delay == 0 || (!smooth && (order > 0 || value == earlier)))
        return true;
    double oldest_needed = line->records[line->count - 1].t - line->delay;
    while (smooth && line->first + 1 < line->pending &&
           line->records[line->first + 1].t < oldest_needed)
        line->first++;
    drop_old_records(line);
    if (line->count == line->room)
        return false;
    mrac_delay_record *record = &line->records[line->count];
    *record = (mrac_delay_record){t, {value}};
    line->peak = mrac_larger(line->peak, fabs(value));
    if (smooth)
        note_crowding(line, record);
    if (order > 0 && t - record[-1].t > line->resolution)
        extend_differences(record, order);
    record->jump = order == 0 && (!smooth || fabs(value - earlier) > least_jump * line->peak);
    line->pending += line->pending == line->count && !record->jump;
    line->count++;
    return true;
}

/* A signal that is read at ticks is recorded one delay before each, and comes out at the tick. */
double mrac_delay_line_next_edge(const mrac_delay_line *line, double t) {
    if (line->timing == MRAC_READ_AT_TICKS && line->delay > 0)
        return (floor((t + line->delay + line->resolution) / line->period) + 1) * line->period -
               line->delay;
    return line->pending < line->count ? line->records[line->pending].t + line->delay : INFINITY;
}

void mrac_delay_line_enter(mrac_delay_line *line, double t) {
    while (line->pending < line->count &&
           line->records[line->pending].t + line->delay <= t + line->resolution) {
        line->first = line->pending++;
        while (line->pending < line->count && !line->records[line->pending].jump)
            line->pending++;
    }
}

/* The last record that has come out by t, or else the oldest one in use. */
static const mrac_delay_record *record_before(const mrac_delay_line *line, double t) {
    size_t low = line->first, high = line->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(line->records[middle].t + line->delay <= t ? &low : &high) = middle;
    }
    return &line->records[low];
}

/* A bump takes at least three records, and more than one polynomial. */
bool mrac_delay_line_is_resolved(const mrac_delay_line *line, double from, double to) {
    if (line->records[line->first].crowded == line->crowded)
        return true;
    const mrac_delay_record *start = record_before(line, from), *end = record_before(line, to);
    return start->crowded == end->crowded || end - start < 2 || end - start <= end->degree;
}

static double polynomial(const mrac_delay_record *record, double t) {
    double value = record->differences[record->degree];
    for (int k = record->degree; k-- > 0;)
        value = record->differences[k] + (t - record[-k].t) * value;
    return value;
}

/* Adds one more term to the last polynomial, so that it passes through the source at t. Where the
 * source is not known yet, only a finite difference in time reads this far, and it extrapolates. */
static double within_present_step(const mrac_delay_line *line, double t) {
    const mrac_delay_record *last = &line->records[line->count - 1];
    double then = t - line->delay, share = 1;
    if (line->limits_step)
        return polynomial(last, then);
    for (int k = 0; k <= last->degree; k++)
        share *= (then - last[-k].t) / (t - last[-k].t);
    return polynomial(last, then) + share * (*line->source - polynomial(last, t));
}

double mrac_delay_line_value(mrac_delay_line *line, double t) {
    if (line->delay == 0)
        return *line->source;
    if (line->timing != MRAC_SMOOTH_SIGNAL)
        return line->records[line->first].differences[0];
    double then = t - line->delay;
    size_t last = line->pending - 1, k = line->cursor;
    if (line->pending == line->count && then > line->records[last].t)
        return within_present_step(line, t);
    k = k < line->first ? line->first : k > last ? last : k;
    while (k < last && line->records[k].t < then)
        k++;
    while (k > line->first && line->records[k - 1].t >= then)
        k--;
    line->cursor = k;
    return polynomial(&line->records[k], then);
}
