#include "scenario/distribution.h"

#include "equations/elementwise.h"
#include "scenario/unknown_keys.h"

#include <gsl/gsl_cdf.h>

/* In the order of the kinds. A parameter's `file` has been replaced by its numbers before this. */
static const mrac_key keys[] = {{"uniform"}, {"normal"}, {"loguniform"}, {0}};
static const mrac_key file_key[] = {{"file"}, {0}};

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

mrac_dispersion mrac_dispersion_read(mrac_graph *graph, const mrac_node *map, const char *path,
                                     const mrac_names *names) {
    mrac_scope *scope = graph->scope;
    mrac_check_keys(scope, map, path, keys, file_key);
    mrac_dispersion read = {MRAC_UNIFORM};
    while (read.kind < MRAC_LOGUNIFORM && !mrac_node_entry(map, keys[read.kind].name))
        read.kind++;
    const mrac_node *given = mrac_node_entry(map, keys[read.kind].name);
    if (!given || given->kind == MRAC_EMPTY || map->count != 1)
        refuse_form(scope, path);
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
