#include "study/laws.h"

#include "components/standard_law.h"
#include "scenario/catalog.h"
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

bool mrac_same_law(const mrac_scenario *one, const mrac_scenario *other) {
    return strcasecmp(law_of(one), law_of(other)) == 0;
}

bool mrac_measures_state(const mrac_scenario *scenario) {
    return !mrac_scenario_get(scenario, "sensor.output");
}

bool mrac_law_inherits(mrac_scope *scope, const mrac_scenario *scenario, const char *key) {
    bool standard = strcasecmp(law_of(scenario), "standard") == 0;
    for (const mrac_key *own = mrac_standard_keys; own->name; own++)
        if (mrac_is_under(key, mrac_path(scope, "adaptation", own->name)))
            return standard;
    return !mrac_is_under(key, PARAMETERS);
}

static void drop_unused_keys(mrac_scope *scope, mrac_scenario *scenario) {
    MRAC_EACH (node, mrac_node_entry(scenario->root, "adaptation")) {
        const char *key = mrac_path(scope, "adaptation", node->key);
        if (!mrac_chooses_law(key) && !mrac_law_inherits(scope, scenario, key))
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
    mrac_edit_apply(scope, scenario, edit);
    if (mrac_scenario_get(scenario, "adaptation"))
        drop_unused_keys(scope, scenario);
}

void mrac_change_law_to(mrac_scope *scope, mrac_scenario *scenario, const char *name) {
    mrac_change_law(scope, scenario, &(mrac_edit){LAW, mrac_scalar_new(scope, name)});
}

mrac_texts mrac_comparable_laws(mrac_scope *scope, const mrac_scenario *scenario) {
    const void *laws = mrac_catalog_entries(scenario->catalog)->laws;
    mrac_texts names = {mrac_entry_count(laws)};
    names.items = MRAC_NEW(scope, const char *, names.count);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = mrac_entry_name(laws, i);
    return names;
}
