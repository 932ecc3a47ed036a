#include "scenario/distribution.h"

#include "base/random.h"
#include "equations/elementwise.h"
#include "scenario/reader.h"

#include <gsl/gsl_cdf.h>

/* The share of a normal distribution that lies beyond each end of its range. */
#define NORMAL_TAIL 0.0005

/* In standard deviations from the mean. Not much farther, the share within a range underflows. */
enum { FARTHEST_RANGE = 30 };

/* In the order of the kinds. A parameter's `file` has been replaced by its numbers before this. */
static const mrac_key keys[] = {{"uniform"}, {"normal"}, {"loguniform"}, {0}};
static const mrac_key other_keys[] = {{"value"}, {"range"}, {"size"}, {"file"}, {0}};

static _Noreturn void refuse_form(mrac_scope *scope, const char *path) {
    mrac_refuse(scope, path,
                "a distribution is one of {uniform: [low, high]}, {normal: [mean, sd]} and "
                "{loguniform: [low, high]}, and a table is {file: NAME}");
}

/* The standard normal's shares below the ends of a truncated normal. Shares near 1 lose their
 * digits, so a range above the mean is mirrored, and `scale` is then negative. */
typedef struct {
    double mean, scale, below_low, below_high;
} truncation;

static truncation truncation_of(mrac_dispersion of) {
    const double *ends = of.range->numbers, mean = of.a->numbers[0];
    double scale = ends[0] > mean ? -of.b->numbers[0] : of.b->numbers[0];
    return (truncation){mean, scale, gsl_cdf_ugaussian_P((ends[0] - mean) / scale),
                        gsl_cdf_ugaussian_P((ends[1] - mean) / scale)};
}

static void check_range(mrac_scope *scope, mrac_dispersion of, const char *path) {
    const double low = of.range->numbers[0], high = of.range->numbers[1];
    const double mean = of.a->numbers[0], outside = fmax(low - mean, mean - high);
    path = mrac_path(scope, path, "range");
    if (!(low < high))
        mrac_refuse(scope, path, "the low end %g must be below the high end %g", low, high);
    if (outside > FARTHEST_RANGE * of.b->numbers[0])
        mrac_refuse(scope, path,
                    "%g to %g is more than %d standard deviations from the mean %g; give the "
                    "range in the parameter's own units",
                    low, high, FARTHEST_RANGE, mean);
}

static void check_numbers(mrac_scope *scope, mrac_dispersion of, const char *path) {
    double a = of.a->numbers[0], b = of.b->numbers[0];
    if (of.kind == MRAC_LOGUNIFORM && fmin(a, b) <= 0)
        mrac_refuse(scope, mrac_path(scope, path, keys[of.kind].name), "must be positive, not %g",
                    fmin(a, b));
    if (of.kind == MRAC_NORMAL && b < 0)
        mrac_refuse(scope, path, "the standard deviation %g must not be negative", b);
    if (of.kind != MRAC_NORMAL && a > b)
        mrac_refuse(scope, path, "the low end %g is above the high end %g", a, b);
    if (of.range && of.range->numbers)
        check_range(scope, of, path);
}

mrac_dispersion mrac_dispersion_read(mrac_graph *graph, const mrac_node *map, const char *path,
                                     const mrac_names *names) {
    mrac_scope *scope = graph->scope;
    mrac_check_keys(scope, map, path, keys, other_keys);
    mrac_dispersion read = {MRAC_UNIFORM};
    while (read.kind < MRAC_LOGUNIFORM && !mrac_node_entry(map, keys[read.kind].name))
        read.kind++;
    const mrac_node *given = mrac_node_entry(map, keys[read.kind].name);
    const mrac_node *pin = mrac_node_entry(map, "value"), *range = mrac_node_entry(map, "range");
    if (!given || given->kind == MRAC_EMPTY || map->count != 1U + !!pin + !!range)
        refuse_form(scope, path);
    if (range && read.kind != MRAC_NORMAL)
        mrac_refuse(scope, mrac_path(scope, path, range->key),
                    "only a normal distribution takes a range; %s has its own ends", given->key);
    if (range && range->kind != MRAC_EMPTY) {
        const char *own = mrac_path(scope, path, range->key);
        read.range =
            mrac_eq_read_matrix(graph, mrac_matrix_source(scope, scope->root, range, own), names);
        if (mrac_eq_size(read.range) != 2)
            mrac_refuse(scope, own, "must be [low, high]");
    }
    if (pin && pin->kind != MRAC_EMPTY) {
        const char *own = mrac_path(scope, path, pin->key);
        read.pinned = mrac_node_value(graph, scope->root, pin, own, names);
        if (mrac_eq_size(read.pinned) != 1)
            mrac_refuse(scope, own, "must be one number");
    }
    mrac_source source =
        mrac_matrix_source(scope, scope->root, given, mrac_path(scope, path, given->key));
    mrac_value pair = mrac_eq_read_matrix(graph, source, names);
    if (mrac_eq_size(pair) != 2)
        refuse_form(scope, path);
    read.a = mrac_eq_entry(graph, pair, 0);
    read.b = mrac_eq_entry(graph, pair, 1);
    if (pair->numbers) {
        mrac_check_constant(scope, source, pair);
        check_numbers(scope, read, path);
    }
    return read;
}

static double truncated_quantile(mrac_dispersion of, double level) {
    truncation cut = truncation_of(of);
    double share = (1 - level) * cut.below_low + level * cut.below_high;
    double value = cut.scale ? cut.mean + cut.scale * gsl_cdf_ugaussian_Pinv(share) : cut.mean;
    return fmin(fmax(value, of.range->numbers[0]), of.range->numbers[1]);
}

mrac_value mrac_dispersion_quantile(mrac_graph *graph, mrac_dispersion of, double level) {
    if (of.range)
        return mrac_eq_number(graph, truncated_quantile(of, level));
    static const char *const quantiles[] = {"a + (b - a)*s", "a + b*s", "a * (b/a).^s"};
    level = of.kind == MRAC_NORMAL ? gsl_cdf_ugaussian_Pinv(level) : level;
    mrac_value a = of.a, b = of.b, s = mrac_eq_number(graph, level);
    return MRAC_FORMULA(graph, quantiles[of.kind], a, b, s);
}

double mrac_dispersion_share_below(mrac_dispersion of, double value) {
    double a = of.a->numbers[0], b = of.b->numbers[0];
    double share = of.kind == MRAC_UNIFORM      ? (value - a) / (b - a)
                   : of.kind == MRAC_LOGUNIFORM ? log(value / a) / log(b / a)
                                                : gsl_cdf_ugaussian_P((value - a) / b);
    if (of.range) {
        truncation cut = truncation_of(of);
        share = (gsl_cdf_ugaussian_P((value - a) / cut.scale) - cut.below_low) /
                (cut.below_high - cut.below_low);
    }
    return fmin(fmax(share, 0), 1);
}

double mrac_dispersion_level(uint64_t seed, const char *path) {
    return mrac_uniform(mrac_stream(seed, path), 0);
}

static mrac_value spread_from(mrac_graph *graph, mrac_dispersion of, mrac_value centre,
                              double position) {
    double steps = (2 * position - 1) * gsl_cdf_ugaussian_Qinv(NORMAL_TAIL);
    return mrac_eq_add(graph, centre, mrac_eq_times(graph, of.b, mrac_eq_number(graph, steps)));
}

/* End 0 or 1 of a truncated normal. An infinite one is replaced as for a whole normal, measured
 * from the most likely value. */
static mrac_value truncated_end(mrac_graph *graph, mrac_dispersion of, size_t index) {
    mrac_value end = mrac_eq_entry(graph, of.range, index);
    if (!end->numbers || isfinite(end->numbers[0]))
        return end;
    mrac_value other = mrac_eq_entry(graph, of.range, 1 - index);
    mrac_value mode = mrac_eq_binary(graph, index ? MRAC_OP_MAX : MRAC_OP_MIN, of.a, other);
    return spread_from(graph, of, mode, (double)index);
}

mrac_value mrac_dispersion_within(mrac_graph *graph, mrac_dispersion of, double position) {
    if (of.kind != MRAC_NORMAL)
        return mrac_dispersion_quantile(graph, of, position);
    if (!of.range)
        return spread_from(graph, of, of.a, position);
    mrac_value low = truncated_end(graph, of, 0), high = truncated_end(graph, of, 1);
    if (position == 0 || position == 1)
        return position == 0 ? low : high;
    return mrac_dispersion_quantile(graph, (mrac_dispersion){MRAC_UNIFORM, low, high}, position);
}
