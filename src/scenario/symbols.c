#include "scenario/symbols.h"

#include "base/random.h"
#include "scenario/expression.h"
#include "scenario/maxima.h"
#include "scenario/reader.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

typedef struct {
    mrac_matrix uniform, normal, loguniform;
} distribution;

static const mrac_key distribution_keys[] = {
    {MRAC_KEY(distribution, uniform, MRAC_KEY_MATRIX)},
    {MRAC_KEY(distribution, normal, MRAC_KEY_MATRIX)},
    {MRAC_KEY(distribution, loguniform, MRAC_KEY_MATRIX), .sign = MRAC_POSITIVE},
    {0}};

static void check_name(mrac_scope *scope, const char *name, const char *path) {
    if (!*name || name[mrac_name_length(name)])
        mrac_refuse(scope, path,
                    "'%.100s' is not a name: use ASCII letters, digits and _, with no digit first",
                    name);
    if (mrac_name_is_reserved(name))
        mrac_refuse(scope, path, "'%s' already has a meaning in expressions; choose another name",
                    name);
}

mrac_symbols *mrac_symbols_new(mrac_scope *scope, const uint64_t *seed) {
    mrac_symbols *symbols = mrac_allocate_small(scope, sizeof *symbols);
    symbols->drawn = seed != NULL;
    symbols->seed = seed ? *seed : 0;
    const mrac_node *map = mrac_node_entry(scope->root, "parameters");
    if (!map || map->kind == MRAC_EMPTY)
        return symbols;
    if (map->kind != MRAC_MAP)
        mrac_refuse(scope, "parameters", "must be a map of names to values, such as {wn: 2}");
    symbols->parameters = mrac_allocate_small(scope, map->count * sizeof(mrac_parameter));
    MRAC_EACH (node, map) {
        const char *path = mrac_path(scope, "parameters", node->key);
        check_name(scope, node->key, path);
        if (mrac_state_number(node->key))
            mrac_refuse(scope, path, "'%s' is the name of a state; choose another", node->key);
        symbols->parameters[symbols->count++] =
            (mrac_parameter){.name = node->key, .node = node, .dispersed = node->kind == MRAC_MAP};
    }
    return symbols;
}

void mrac_symbols_set_states(mrac_scope *scope, mrac_symbols *symbols, size_t count,
                             mrac_texts names, const char *path) {
    if (names.count && names.count != count)
        mrac_refuse(scope, path, "needs a name for each of the %zu states, but has %zu", count,
                    names.count);
    symbols->states = (mrac_texts){count, mrac_allocate_small(scope, count * sizeof(char *))};
    for (size_t i = 0; i < count; i++) {
        const char *name = names.count ? names.items[i] : mrac_format(scope, "x%zu", i + 1);
        check_name(scope, name, path);
        bool taken = mrac_state_number(name) && mrac_state_number(name) != i + 1;
        for (size_t k = 0; k < i; k++)
            taken |= strcmp(symbols->states.items[k], name) == 0;
        for (size_t k = 0; k < symbols->count; k++)
            taken |= strcmp(symbols->parameters[k].name, name) == 0;
        if (taken)
            mrac_refuse(scope, path, "the state '%s' has the name of a parameter or another state",
                        name);
        symbols->states.items[i] = name;
    }
}

/* The value below which the distribution has the share `level`. */
static double quantile(mrac_scope *scope, mrac_symbols *symbols, const mrac_node *node,
                       const char *path, double level) {
    distribution law;
    mrac_read_map(scope, symbols, node, path, distribution_keys, &law);
    const mrac_matrix *given = law.normal.rows    ? &law.normal
                               : law.uniform.rows ? &law.uniform
                                                  : &law.loguniform;
    if (node->count != 1 || given->rows * given->columns != 2)
        mrac_refuse(scope, path,
                    "a distribution is one of {uniform: [low, high]}, {normal: [mean, sd]} and "
                    "{loguniform: [low, high]}");
    double a = given->values[0], b = given->values[1];
    if (given == &law.normal && b < 0)
        mrac_refuse(scope, path, "the standard deviation %g must not be negative", b);
    if (given == &law.normal)
        return a + b * gsl_cdf_ugaussian_Pinv(level);
    if (a > b)
        mrac_refuse(scope, path, "the low end %g is above the high end %g", a, b);
    return given == &law.uniform ? a + (b - a) * level : a * pow(b / a, level);
}

double mrac_parameter_value(mrac_scope *scope, mrac_symbols *symbols, size_t index) {
    mrac_parameter *parameter = &symbols->parameters[index];
    if (parameter->state == MRAC_KNOWN)
        return parameter->value;
    const char *path = mrac_path(scope, "parameters", parameter->name);
    if (parameter->state == MRAC_EVALUATING)
        mrac_refuse(scope, path, "depends on itself");
    if (++symbols->depth > MRAC_MAX_PARAMETER_DEPTH)
        mrac_refuse(scope, path, "is part of a chain of more than %d parameters",
                    MRAC_MAX_PARAMETER_DEPTH);
    parameter->state = MRAC_EVALUATING;
    double level = symbols->drawn ? mrac_uniform(mrac_stream(symbols->seed, path), 0) : 0.5;
    parameter->value = parameter->dispersed
                           ? quantile(scope, symbols, parameter->node, path, level)
                           : mrac_read_number(scope, symbols, parameter->node, path);
    if (!isfinite(parameter->value))
        mrac_refuse(scope, path, "is not a finite number");
    parameter->state = MRAC_KNOWN;
    symbols->depth--;
    return parameter->value;
}

void mrac_symbols_complete(mrac_scope *scope, mrac_symbols *symbols) {
    const char **names = MRAC_NEW(scope, const char *, symbols->count);
    size_t count = 0;
    for (size_t i = 0; i < symbols->count; i++)
        if (!symbols->parameters[i].node->added) {
            names[count++] = symbols->parameters[i].name;
            mrac_parameter_value(scope, symbols, i);
        }
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = symbols->parameters[i].name;
        if (symbols->parameters[i].state != MRAC_KNOWN)
            mrac_refuse(scope, mrac_path(scope, "parameters", name),
                        "the scenario neither has nor uses this parameter; %s",
                        mrac_suggest(scope, name, names, count));
    }
}
