#include "study/laws.h"

#include "catalog/catalog.h"
#include "controller/law/law.h"
#include "controller/law/standard_law.h"
#include "loop/runner.h"
#include <float.h>

#define LAW "adaptation.law"
#define EQUATIONS "adaptation.equations"
#define LAW_ACTIVATION "adaptation.activation"

/* Returns the link that ends the list. */
static mrac_edit **add_values(mrac_scope *scope, mrac_edit **link, const mrac_node *map,
                              const char *path, const mrac_node *scenario) {
    MRAC_EACH (value, map) {
        const char *key = mrac_path(scope, path, value->key);
        const mrac_node *old = scenario ? mrac_node_find(scenario, key) : NULL;
        bool whole = mrac_is_under(key, LAW) || (old && old->kind != MRAC_MAP);
        if (value->kind == MRAC_MAP && value->count && !whole) {
            link = add_values(scope, link, value, key, scenario);
            continue;
        }
        *link = MRAC_KEEP(scope, mrac_edit, key, value);
        link = &(*link)->next;
    }
    return link;
}

mrac_edit *mrac_edits_list(mrac_scope *scope, const mrac_node *map, const mrac_node *scenario) {
    mrac_edit *first = NULL;
    if (map && map->kind == MRAC_MAP)
        add_values(scope, &first, map, "", scenario);
    return first;
}

/* The copy keeps its line, so refusals point at it and the files that it names are found. */
static void put_copy(mrac_scenario *scenario, const mrac_edit *edit) {
    mrac_scope *scope = &scenario->scope;
    mrac_node_put(scope, scenario->root, edit->key, mrac_node_copy(scope, edit->value));
}

void mrac_edit_apply(mrac_scope *scope, mrac_scenario *scenario, const mrac_edit *edit) {
    const mrac_node *value = edit->value;
    bool null = value->kind == MRAC_EMPTY && value->text && *value->text;
    bool section =
        !null && (value->kind == MRAC_EMPTY || (value->kind == MRAC_MAP && !value->count));
    if (section && mrac_scenario_get(scenario, edit->key))
        return;
    mrac_set(scope, scenario, edit->key, null ? "null" : "{}"); /* which also checks the key */
    if (!null && !section && MRAC_TRY(&scenario->scope, scope->error, put_copy(scenario, edit)))
        mrac_rethrow(scope);
}

const char *mrac_exact_text(mrac_scope *scope, double value) {
    const char *text = mrac_format(scope, "%.*g", DBL_DIG, value);
    return strtod(text, NULL) == value ? text : mrac_format(scope, "%.*g", DBL_DECIMAL_DIG, value);
}

bool mrac_is_refusal(mrac_scope *scope, mrac_code code) {
    if (code != MRAC_OK && code != MRAC_BAD_INPUT)
        mrac_rethrow(scope);
    return code == MRAC_BAD_INPUT;
}

/* ---- Laws ---- */

bool mrac_is_law_key(const char *key) {
    return strcasecmp(key, LAW) == 0 || strcasecmp(key, EQUATIONS) == 0;
}

/* Its equations, or else its name. */
static const char *law_of(const mrac_scenario *scenario) {
    const char *equations = mrac_scenario_get(scenario, EQUATIONS);
    const char *law = equations ? equations : mrac_scenario_get(scenario, LAW);
    return law ? law : "standard";
}

bool mrac_measures_state(mrac_scope *scope, const mrac_scenario *scenario) {
    if (!mrac_scenario_get(scenario, "sensor.output"))
        return true;
    const mrac_model *model = mrac_law_trial_model(scope, scenario);
    return model && mrac_design_of(model)->measures_state;
}

/* Reading a law may change the tree that it stands in, so it reads a copy. */
static mrac_law chosen_law(mrac_scope *scope, const mrac_scenario *scenario) {
    const mrac_catalog *catalog = mrac_catalog_or_built_in(scenario->catalog);
    mrac_law law;
    MRAC_IN_TREE(scope, mrac_node_copy(scope, scenario->root),
                 law = mrac_law_choose(scope, catalog, &(mrac_adaptation_spec){0}));
    return law;
}

bool mrac_law_is_plugin(mrac_scope *scope, const mrac_scenario *scenario) {
    const mrac_component_type *type;
    MRAC_WITH_SCRATCH(scratch, scope, type = chosen_law(scratch, scenario).type);
    return type != &mrac_equation_law && type != &mrac_standard_law;
}

bool mrac_law_has_word(mrac_scope *scope, const mrac_scenario *scenario, const char *words) {
    mrac_scope *scratch = mrac_scratch_begin(scope);
    mrac_law law = chosen_law(scratch, scenario);
    mrac_texts own =
        law.type == &mrac_equation_law ? mrac_law_text_words(scratch, &law.text) : (mrac_texts){0};
    bool found = false;
    for (size_t i = 0; i < own.count; i++)
        found |= mrac_is_among(own.items[i], words);
    mrac_scratch_end(scratch);
    return found;
}

bool mrac_law_accepts(mrac_scope *scope, const mrac_scenario *scenario, const char *key) {
    mrac_scope *scratch = mrac_scratch_begin(scope);
    scratch->root = mrac_node_copy(scratch, scenario->root);
    bool takes = mrac_law_takes(scratch, mrac_catalog_or_built_in(scenario->catalog), key);
    mrac_scratch_end(scratch);
    return takes;
}

mrac_matrix mrac_law_gain_range(mrac_scope *scope, const mrac_scenario *scenario) {
    return chosen_law(scope, scenario).text.gain_range;
}

/* A freeze is part of the experiment, so a law that cannot freeze is left to refuse it. */
bool mrac_law_uses(mrac_scope *scope, const mrac_scenario *scenario, const char *key) {
    if (mrac_is_under(key, "features"))
        return mrac_has_standard_law(scenario) ||
               mrac_law_has_word(scope, scenario, "Phi Phi_f features") ||
               mrac_law_is_plugin(scope, scenario);
    const char *name = mrac_is_under(key, "networks") ? strchr(key, '.') : NULL;
    if (name)
        return mrac_law_has_word(scope, scenario,
                                 mrac_copy_text(scope, name + 1, strcspn(name + 1, ".")));
    return !mrac_is_under(key, "adaptation") || mrac_is_under(key, "adaptation.freeze_at") ||
           mrac_law_accepts(scope, scenario, key);
}

const mrac_model *mrac_law_trial_model(mrac_scope *scope, const mrac_scenario *scenario) {
    mrac_scenario *copy = mrac_inner_scenario(scope, scenario);
    if (!mrac_scenario_get(copy, MRAC_GAIN) && mrac_law_accepts(scope, copy, MRAC_GAIN))
        mrac_set(scope, copy, MRAC_GAIN, MRAC_FALLBACK_GAIN);
    mrac_model *model = mrac_model_new(copy, MRAC_SAVE_METRICS, scope->error);
    return mrac_is_refusal(scope, scope->error->code) ? NULL : mrac_own_object(scope, model);
}

/* A law cannot read u, so one that has the name defines it. A plug-in tells once it is prepared. */
bool mrac_law_defines_u(mrac_scope *scope, const mrac_scenario *scenario) {
    if (!mrac_law_is_plugin(scope, scenario))
        return mrac_law_has_word(scope, scenario, "u");
    const mrac_model *model = mrac_law_trial_model(scope, scenario);
    return model && mrac_design_of(model)->law_traits.defines_u;
}

bool mrac_have_same_law(const mrac_scenario *one, const mrac_scenario *other) {
    return strcasecmp(law_of(one), law_of(other)) == 0;
}

bool mrac_has_standard_law(const mrac_scenario *scenario) {
    return strcasecmp(law_of(scenario), "standard") == 0;
}

void mrac_change_law(mrac_scope *scope, mrac_scenario *scenario, const mrac_edit *edit) {
    const mrac_node *value = edit->value;
    if (value->kind == MRAC_SCALAR && strcasecmp(value->text, law_of(scenario)) == 0)
        return;
    if (value->kind == MRAC_EMPTY && !mrac_scenario_get(scenario, edit->key))
        return;
    mrac_set(scope, scenario, LAW, "null");
    mrac_set(scope, scenario, EQUATIONS, "null");
    mrac_set(scope, scenario, "adaptation.parameters", "null");
    mrac_edit_apply(scope, scenario, edit);
    mrac_texts keys = mrac_section_keys(scope, scenario->root, "adaptation");
    for (size_t i = 0; i < keys.count; i++) {
        const char *key = mrac_path(scope, "adaptation", keys.items[i]);
        if (!mrac_is_law_key(key) && !mrac_law_uses(scope, scenario, key))
            mrac_set(scope, scenario, key, "null");
    }
}

void mrac_change_law_to(mrac_scope *scope, mrac_scenario *scenario, const char *name) {
    mrac_change_law(scope, scenario, &(mrac_edit){LAW, mrac_scalar_new(scope, name)});
}

static bool needs_linear_reference(mrac_scope *scope, const mrac_scenario *scenario,
                                   const char *law) {
    mrac_scenario *copy = mrac_inner_scenario(scope, scenario);
    mrac_change_law_to(scope, copy, law);
    return mrac_law_has_word(scope, copy, "Br Kr");
}

/* The observer is the one shipped law for a plant whose state is not measured. */
mrac_texts mrac_comparable_laws(mrac_scope *scope, const mrac_scenario *scenario) {
    mrac_texts all = mrac_law_names(scope, mrac_catalog_or_built_in(scenario->catalog));
    mrac_texts names = {0, all.items};
    bool measures_state = mrac_measures_state(scope, scenario);
    bool is_linear = !mrac_scenario_get(scenario, "reference.equations");
    for (size_t i = 0; i < all.count; i++)
        if ((strcmp(all.items[i], "observer") != 0) == measures_state &&
            (is_linear || !needs_linear_reference(scope, scenario, all.items[i])))
            names.items[names.count++] = all.items[i];
    if (names.count == 0)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--laws all: no shipped law suits both a sensor.output without the whole state "
                  "and reference.equations; list laws of your own");
    return names;
}

/* ---- Networks ---- */

mrac_texts mrac_used_networks(mrac_scope *scope, const mrac_scenario *scenario) {
    mrac_texts keys = {0};
    if (mrac_scenario_get(scenario, MRAC_NETWORK) && mrac_law_uses(scope, scenario, MRAC_NETWORK))
        mrac_append_text(scope, &keys, MRAC_NETWORK);
    mrac_texts named = mrac_section_keys(scope, scenario->root, "networks");
    for (size_t i = 0; i < named.count; i++)
        if (mrac_law_has_word(scope, scenario, named.items[i]))
            mrac_append_text(scope, &keys, mrac_path(scope, "networks", named.items[i]));
    return keys;
}

bool mrac_law_calls_network(mrac_scope *scope, const mrac_scenario *scenario) {
    mrac_texts keys = mrac_used_networks(scope, scenario);
    return (keys.count && mrac_is_under(keys.items[keys.count - 1], "networks")) ||
           mrac_law_accepts(scope, scenario, LAW_ACTIVATION);
}

void mrac_set_activation(mrac_scope *scope, mrac_scenario *scenario, const char *name) {
    mrac_texts keys = mrac_used_networks(scope, scenario);
    if (mrac_law_accepts(scope, scenario, LAW_ACTIVATION))
        mrac_append_text(scope, &keys, "adaptation");
    if (keys.count == 0)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "--activations would change nothing: the law uses no features.network, no named "
                  "network and no activation(z). For a law with features, add --set "
                  "features.network.width=100");
    for (size_t i = 0; i < keys.count; i++)
        mrac_set(scope, scenario, mrac_path(scope, keys.items[i], "activation"), name);
}
