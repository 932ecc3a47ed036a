#include "analysis/definitions.h"

#include "scenario/reader.h"
#include <math.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SPACES " \t\r\n"

/* settling(signal, band, from, to) has the most. */
enum { MAX_ARGUMENTS = 4 };

typedef struct {
    const char *name; /* NULL if the text is not one call */
    size_t count;
    const char *arguments[MAX_ARGUMENTS];
} function_call;

static char *trimmed(mrac_scope *scope, const char *start, const char *end) {
    while (start < end && strchr(SPACES, *start))
        start++;
    while (start < end && strchr(SPACES, end[-1]))
        end--;
    return mrac_copy_text(scope, start, (size_t)(end - start));
}

/* The first of `marks` outside brackets, or a closing bracket without a partner, or the end. */
static const char *find_outside(const char *text, const char *marks) {
    for (int depth = 0; *text && (depth || !strchr(marks, *text)); text++)
        if ((depth += !!strchr("([", *text) - !!strchr(")]", *text)) < 0)
            break;
    return text;
}

static function_call parse_call(mrac_scope *scope, const char *text) {
    const char *name_end = text + strspn(text, NAME_LETTERS),
               *at = name_end + strspn(name_end, SPACES);
    function_call call = {trimmed(scope, text, name_end)};
    while (*at == (call.count ? ',' : '(') && call.count < MAX_ARGUMENTS) {
        const char *start = at + 1;
        at = find_outside(start, ",");
        call.arguments[call.count++] = trimmed(scope, start, at);
    }
    return call.count && *at == ')' && !at[1 + strspn(at + 1, SPACES)] ? call : (function_call){0};
}

static bool is_call_of(function_call call, const char *name) {
    return call.name && strcmp(call.name, name) == 0;
}

/* Names in these sections keep their letter case. */
static const char *text_in(const mrac_node *root, const char *section, const char *name) {
    const mrac_node *map = mrac_node_entry(root, section);
    if (map && map->kind == MRAC_MAP)
        MRAC_EACH (entry, map)
            if (entry->kind == MRAC_SCALAR && strcmp(entry->key, name) == 0)
                return entry->text;
    return NULL;
}

/* ---- Units ---- */

static const char *unit_of_metric(mrac_scope *scope, const mrac_node *root,
                                  const char *definition) {
    const char *given = text_in(root, "units", "t"), *time = given ? given : "s";
    function_call call = parse_call(scope, definition);
    if (is_call_of(call, "settling"))
        return time;
    const char *unit = call.name ? text_in(root, "units", call.arguments[0]) : NULL;
    if (unit && is_call_of(call, "integral"))
        return mrac_format(scope, "%s %s", unit, time);
    static const char *const keep[] = {"peak", "highest", "lowest",   "mean",
                                       "rms",  "final",   "variation"};
    for (size_t i = 0; i < MRAC_LENGTH(keep); i++)
        if (is_call_of(call, keep[i]))
            return unit;
    return NULL;
}

static const mrac_node *map_in(const mrac_node *root, const char *section) {
    static const mrac_node none = {MRAC_MAP};
    const mrac_node *map = mrac_node_entry(root, section);
    return map && map->kind == MRAC_MAP ? map : &none;
}

mrac_texts mrac_units_list(mrac_scope *scope, const mrac_node *root) {
    const mrac_node *units = map_in(root, "units"), *metrics = map_in(root, "metrics");
    const mrac_node *typed = mrac_node_entry(root, "units");
    if (typed && typed != units && typed->kind != MRAC_EMPTY)
        mrac_refuse(scope, "units", "must be a map of names to units, such as {alpha: rad}");
    mrac_texts list = {
        0, mrac_allocate_small(scope, (units->count + metrics->count) * sizeof(char *))};
    MRAC_EACH (entry, units) {
        if (entry->kind != MRAC_SCALAR)
            mrac_refuse(scope, mrac_path(scope, "units", entry->key),
                        "must be a text, such as rad/s");
        list.items[list.count++] = mrac_format(scope, "%s=%s", entry->key, entry->text);
    }
    MRAC_EACH (entry, metrics) {
        bool open = entry->kind == MRAC_SCALAR && !text_in(root, "units", entry->key);
        const char *unit = open ? unit_of_metric(scope, root, entry->text) : NULL;
        if (unit)
            list.items[list.count++] = mrac_format(scope, "%s=%s", entry->key, unit);
    }
    return list;
}

mrac_texts mrac_outputs_list(mrac_scope *scope, const mrac_node *root) {
    const mrac_node *outputs = map_in(root, "outputs");
    mrac_texts names = {0, mrac_allocate_small(scope, outputs->count * sizeof(char *))};
    MRAC_EACH (entry, outputs)
        names.items[names.count++] = entry->key;
    return names;
}

/* ---- Requirements ---- */

typedef struct {
    const mrac_node *root;
    const char *text;
    double value;
} evaluation;

static void evaluate(mrac_scope *scope, void *context) {
    evaluation *job = context;
    scope->root = job->root;
    mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    job->value =
        mrac_read_number(scope, symbols, mrac_scalar_new(scope, job->text), "requirements");
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->parameters[i].random) /* which is known only of those that the text used */
            job->value = NAN;
}

/* NaN unless the text has the same value in every run. */
static double constant(const mrac_scope *scope, const char *text) {
    mrac_error error;
    evaluation job = {scope->root, text, NAN};
    mrac_try_apart(&error, evaluate, &job);
    return job.value;
}

/* The limit that `call` < bound, or > bound if `sense` is -1, puts on a signal. The call's first
 * argument must be a name, or a name plus or minus a constant. */
static mrac_signal_limit limit_of(mrac_scope *scope, function_call call, int sense, double bound) {
    const char *signal = call.arguments[0], *rest = signal + strspn(signal, NAME_LETTERS);
    rest += strspn(rest, SPACES);
    double centre = strchr("+-", *rest) ? -constant(scope, mrac_format(scope, "0%s", rest)) : NAN;
    size_t times = is_call_of(call, "settling") ? 2 : 1;
    mrac_signal_limit limit = {trimmed(scope, signal, rest), -INFINITY, INFINITY,
                               call.count > times ? constant(scope, call.arguments[times]) : 0,
                               call.count > times + 1 ? constant(scope, call.arguments[times + 1])
                                                      : INFINITY};
    if (times == 2 && call.count > 1) {
        limit.from += bound;
        bound = constant(scope, call.arguments[1]);
    }
    bool band = sense > 0 && (times == 2 || is_call_of(call, "peak"));
    if (band || (sense > 0 && is_call_of(call, "highest")))
        limit.high = centre + bound;
    if (band || (sense < 0 && is_call_of(call, "lowest")))
        limit.low = centre - sense * bound;
    return limit;
}

/* One comparison of a constant with a metric, or with a reduction. */
static mrac_ordering read_bound(mrac_scope *scope, mrac_requirement *requirement,
                                const char *text) {
    const char *sign = find_outside(text, "<>");
    if (*sign != '<' && *sign != '>')
        return (mrac_ordering){0};
    const char *sides[] = {trimmed(scope, text, sign),
                           trimmed(scope, sign + 1 + (sign[1] == '='), sign + strlen(sign))};
    bool reversed = !isnan(constant(scope, sides[0]));
    mrac_ordering ordering = {sides[reversed], (*sign == '<') != reversed ? 1 : -1};
    const char *definition = text_in(scope->root, "metrics", ordering.metric);
    function_call call = parse_call(scope, definition ? definition : ordering.metric);
    if (!call.name)
        return ordering;
    mrac_signal_limit limit =
        limit_of(scope, call, ordering.sense, constant(scope, sides[!reversed]));
    if ((isfinite(limit.low) || isfinite(limit.high)) && limit.from <= limit.to)
        requirement->limits[requirement->limit_count++] = limit;
    return ordering;
}

mrac_ordering mrac_requirement_read(mrac_scope *scope, mrac_requirement *requirement) {
    const char *text = text_in(scope->root, "requirements", requirement->name);
    mrac_ordering ordering = {0};
    requirement->condition = text ? trimmed(scope, text, text + strlen(text)) : "";
    if (!text || strpbrk(text, "|?"))
        return ordering;
    requirement->limits = MRAC_NEW(scope, mrac_signal_limit, strlen(text));
    for (const char *end; *text; text = end + (*end != 0)) {
        end = find_outside(text, "&");
        if (end > text) {
            mrac_ordering found = read_bound(scope, requirement, trimmed(scope, text, end));
            ordering = ordering.sense ? (mrac_ordering){NULL, 1} : found;
        }
    }
    return ordering;
}
