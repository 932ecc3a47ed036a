#include "study/laws.h"

#include "catalog/catalog.h"
#include "components/equation_law.h"
#include "components/law.h"

#include <string.h>
#include <strings.h>

#define LAW "adaptation.law"
#define EQUATIONS "adaptation.equations"
#define PARAMETERS "adaptation.parameters"

bool mrac_chooses_law(const char *key) {
    return strcasecmp(key, LAW) == 0 || strcasecmp(key, EQUATIONS) == 0;
}

/* Its equations, or else its name. */
static const char *law_of(const mrac_scenario *scenario) {
    const char *equations = mrac_scenario_get(scenario, EQUATIONS);
    const char *name = mrac_scenario_get(scenario, LAW);
    return equations ? equations : name ? name : "standard";
}

bool mrac_measures_state(const mrac_scenario *scenario) {
    return !mrac_scenario_get(scenario, "sensor.output");
}

typedef struct {
    const mrac_scenario *scenario;
    const char *key;
    bool taken;
} question;

static bool uses_features(mrac_scope *scope, const mrac_catalog *catalog) {
    mrac_law law = mrac_law_choose(scope, catalog, &(mrac_adaptation_spec){0});
    if (law.type != &mrac_equation_law)
        return true;
    mrac_texts words = mrac_law_text_words(scope, &law.text);
    return mrac_has_text(words, "Phi") || mrac_has_text(words, "Phi_f") ||
           mrac_has_text(words, "features");
}

/* Reading a law may change the tree that it stands in, so it reads a copy. */
static void ask_law(mrac_scope *scope, void *context) {
    question *asked = context;
    const mrac_catalog *catalog = mrac_catalog_or_built_in(asked->scenario->catalog);
    scope->root = mrac_node_copy(scope, asked->scenario->root);
    asked->taken = mrac_is_under(asked->key, "features")
                       ? uses_features(scope, catalog)
                       : mrac_law_takes(scope, catalog, asked->key);
}

/* A freeze is part of the experiment, so a law that cannot freeze is left to refuse it. */
bool mrac_law_uses(mrac_scope *scope, const mrac_scenario *scenario, const char *key) {
    question asked = {scenario, key, true};
    if (mrac_is_under(key, "features") ||
        (mrac_is_under(key, "adaptation") && !mrac_is_under(key, "adaptation.freeze_at")))
        mrac_temporarily(scope, ask_law, &asked);
    return asked.taken;
}

bool mrac_has_standard_law(const mrac_scenario *scenario) {
    return strcasecmp(law_of(scenario), "standard") == 0;
}

static void drop_unused_keys(mrac_scope *scope, mrac_scenario *scenario) {
    MRAC_EACH (node, mrac_node_entry(scenario->root, "adaptation")) {
        const char *key = mrac_path(scope, "adaptation", node->key);
        if (!mrac_chooses_law(key) && !mrac_law_uses(scope, scenario, key))
            mrac_set(scope, scenario, key, "null");
    }
}

void mrac_change_law(mrac_scope *scope, mrac_scenario *scenario, const mrac_edit *edit) {
    const mrac_node *value = edit->value;
    if (value->kind == MRAC_SCALAR && strcasecmp(value->text, law_of(scenario)) == 0)
        return;
    if (value->kind == MRAC_EMPTY && !mrac_scenario_get(scenario, edit->key))
        return;
    mrac_set(scope, scenario, LAW, "null");
    mrac_set(scope, scenario, EQUATIONS, "null");
    mrac_set(scope, scenario, PARAMETERS, "null");
    mrac_edit_apply(scope, scenario, edit);
    if (mrac_scenario_get(scenario, "adaptation"))
        drop_unused_keys(scope, scenario);
}

void mrac_change_law_to(mrac_scope *scope, mrac_scenario *scenario, const char *name) {
    mrac_change_law(scope, scenario, &(mrac_edit){LAW, mrac_scalar_new(scope, name)});
}

/* The observer is the one shipped law for a plant whose state is not measured. */
mrac_texts mrac_comparable_laws(mrac_scope *scope, const mrac_scenario *scenario) {
    mrac_texts all = mrac_law_names(scope, mrac_catalog_or_built_in(scenario->catalog));
    mrac_texts names = {0, all.items};
    for (size_t i = 0; i < all.count; i++)
        if ((strcmp(all.items[i], "observer") != 0) == mrac_measures_state(scenario))
            names.items[names.count++] = all.items[i];
    return names;
}
