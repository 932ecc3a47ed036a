/* What `mrac worst` searches: the range of each dispersed parameter that has no `value`. */
#include "scenario/symbols.h"
#include "study/cases.h"
#include "study/trials.h"

typedef struct {
    const mrac_node *root;
    size_t *indices; /* [dimension] among the scenario's parameters */
} dispersions;

/* The symbols give the values, as one parameter's range may depend on another's draw. */
static void values_at(mrac_scope *scope, const mrac_search *search, const double *point,
                      double *values) {
    const dispersions *space = ((const mrac_case_search *)search)->space;
    const mrac_node *outer_root = scope->root;
    scope->root = space->root;
    mrac_symbols *symbols = mrac_symbols_new(scope, &(uint64_t){0});
    double *positions = MRAC_NEW(scope, double, symbols->count);
    for (size_t i = 0; i < search->dimension; i++)
        positions[space->indices[i]] = point[i];
    symbols->positions = positions;
    for (size_t i = 0; i < search->dimension; i++)
        values[i] = mrac_parameter_value(scope, symbols, space->indices[i]);
    scope->root = outer_root;
}

void mrac_prepare_worst(mrac_scope *scope, mrac_case_search *self) {
    const mrac_scenario *scenario = mrac_case_scenario(scope, self->plan, &self->item);
    const mrac_node *outer_root = scope->root;
    scope->root = scenario->root;
    const mrac_symbols *symbols = mrac_symbols_new(scope, NULL);
    dispersions *space = MRAC_NEW(scope, dispersions, 1);
    *space = (dispersions){scenario->root, MRAC_NEW(scope, size_t, symbols->count)};
    self->keys.items = MRAC_NEW(scope, const char *, symbols->count);
    for (size_t i = 0; i < symbols->count; i++) {
        const mrac_parameter *parameter = &symbols->parameters[i];
        if (!parameter->dispersed || mrac_node_entry(parameter->node, "value"))
            continue;
        space->indices[self->keys.count] = i;
        self->keys.items[self->keys.count++] =
            mrac_format(scope, "parameters.%s.value", parameter->name);
    }
    if (self->keys.count == 0)
        mrac_refuse(scope, "parameters",
                    "there is no dispersion to search; give a parameter a range, such as "
                    "{lam: {uniform: [0.4, 1]}}, and no value");
    scope->root = outer_root;
    const mrac_model *model = mrac_case_model(scope, self->plan, &self->item);
    const mrac_seeds *given = &self->plan->seeds;
    self->seeds =
        (mrac_seeds){given->count ? given->first : mrac_model_describe(model)->seed, 1, 1};
    self->space = space;
    self->search.dimension = self->keys.count;
    self->search.values_at = values_at;
}
