#include "scenario/distribution.h"

#include "equations/elementwise.h"
#include "scenario/unknown_keys.h"

#include <gsl/gsl_cdf.h>

/* The share of a normal distribution that lies beyond each end of its range. */
#define NORMAL_TAIL 0.0005

/* In the order of the kinds. A parameter's `file` has been replaced by its numbers before this. */
static const mrac_key keys[] = {{"uniform"}, {"normal"}, {"loguniform"}, {0}};
static const mrac_key other_keys[] = {{"value"}, {"file"}, {0}};

static _Noreturn void refuse_form(mrac_scope *scope, const char *path) {
    mrac_refuse(scope, path,
                "a distribution is one of {uniform: [low, high]}, {normal: [mean, sd]} and "
                "{loguniform: [low, high]}, and a table is {file: NAME}");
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
}

static mrac_value read_pin(mrac_graph *graph, const mrac_node *node, const char *path,
                           const mrac_names *names) {
    mrac_value value = mrac_node_value(graph, graph->scope->root, node, path, names);
    if (mrac_eq_size(value) != 1)
        mrac_refuse(graph->scope, path, "must be one number");
    return value;
}

mrac_dispersion mrac_dispersion_read(mrac_graph *graph, const mrac_node *map, const char *path,
                                     const mrac_names *names) {
    mrac_scope *scope = graph->scope;
    mrac_check_keys(scope, map, path, keys, other_keys);
    mrac_dispersion read = {MRAC_UNIFORM};
    while (read.kind < MRAC_LOGUNIFORM && !mrac_node_entry(map, keys[read.kind].name))
        read.kind++;
    const mrac_node *given = mrac_node_entry(map, keys[read.kind].name);
    const mrac_node *pin = mrac_node_entry(map, "value");
    if (!given || given->kind == MRAC_EMPTY || map->count != (pin ? 2 : 1))
        refuse_form(scope, path);
    if (pin && pin->kind != MRAC_EMPTY)
        read.pinned = read_pin(graph, pin, mrac_path(scope, path, pin->key), names);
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

mrac_value mrac_dispersion_quantile(mrac_graph *graph, mrac_dispersion of, double level) {
    if (of.kind == MRAC_LOGUNIFORM) {
        mrac_value ratio = mrac_eq_divide(graph, of.b, of.a);
        return mrac_eq_times(
            graph, of.a, mrac_eq_binary(graph, MRAC_OP_POWER, ratio, mrac_eq_number(graph, level)));
    }
    mrac_value width = of.kind == MRAC_NORMAL ? of.b : mrac_eq_subtract(graph, of.b, of.a);
    double steps = of.kind == MRAC_NORMAL ? gsl_cdf_ugaussian_Pinv(level) : level;
    return mrac_eq_add(graph, of.a, mrac_eq_times(graph, width, mrac_eq_number(graph, steps)));
}

mrac_value mrac_dispersion_within(mrac_graph *graph, mrac_dispersion of, double position) {
    if (of.kind != MRAC_NORMAL)
        return mrac_dispersion_quantile(graph, of, position);
    double steps = (2 * position - 1) * gsl_cdf_ugaussian_Qinv(NORMAL_TAIL);
    return mrac_eq_add(graph, of.a, mrac_eq_times(graph, of.b, mrac_eq_number(graph, steps)));
}
