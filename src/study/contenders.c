#include "study/cases.h"

#include "base/model.h"
#include "scenario/catalog.h"
#include <ctype.h>

static mrac_baseline baseline_of(const mrac_case *item) {
    bool bias = strcmp(item->contender, MRAC_BASELINE_NAMES[MRAC_BIAS_ONLY]) == 0;
    return bias ? MRAC_BIAS_ONLY : MRAC_NO_ADAPTATION;
}

/* ---- Their names ---- */

static mrac_texts list_activations(mrac_scope *scope, const mrac_plan *plan) {
    char *text = mrac_format(scope, "%s", plan->activations);
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (strcmp(text, "all") != 0)
        return mrac_split_list(scope, "--activations", text);
    const mrac_activation_type *const *all = mrac_catalog_entries(plan->catalog)->activations;
    mrac_texts names = {0};
    for (size_t i = 0; all[i]; i++)
        mrac_append_text(scope, &names, all[i]->name);
    mrac_texts own = mrac_section_keys(scope, plan->scenario->root, "activations");
    return mrac_both_texts(scope, names, own);
}

static mrac_texts list_entries(mrac_scope *scope, const mrac_plan *plan) {
    const mrac_node *map = mrac_node_entry(plan->scenario->root, "contenders");
    if (!map || map->kind != MRAC_MAP || map->count == 0)
        mrac_refuse(scope, "contenders",
                    "must be a map of names to the keys that each changes, such as "
                    "{leaky: {adaptation.sigma: 0.01}}");
    mrac_texts names = {0};
    MRAC_EACH (entry, map) {
        const char *path = mrac_path(scope, "contenders", entry->key);
        if (entry->kind != MRAC_MAP && entry->kind != MRAC_EMPTY)
            mrac_refuse(scope, path,
                        "must be a map of the keys that it changes, such as {adaptation.law: l1}, "
                        "or {} for the scenario as it is");
        if (!*entry->key || !strcasecmp(entry->key, MRAC_BASELINE_NAMES[MRAC_NO_ADAPTATION]) ||
            !strcasecmp(entry->key, MRAC_BASELINE_NAMES[MRAC_BIAS_ONLY]))
            mrac_refuse(scope, path, "needs a name of its own; the baselines are added for you");
        MRAC_APPEND(scope, names.items, names.count, entry->key);
    }
    return names;
}

/* Without the baselines. There are none unless the plan compares something. */
static mrac_texts list_names(mrac_scope *scope, const mrac_plan *plan) {
    if (plan->activations)
        return list_activations(scope, plan);
    if (plan->laws && strcasecmp(plan->laws, "all") == 0)
        return mrac_comparable_laws(scope, plan->scenario);
    if (plan->laws)
        return mrac_split_list(scope, "--laws", plan->laws);
    return plan->contenders ? list_entries(scope, plan) : (mrac_texts){0};
}

/* ---- Their scenarios ---- */

const mrac_node *mrac_contender_entry(const mrac_plan *plan, const char *name) {
    if (plan->contenders)
        MRAC_EACH (entry, mrac_node_entry(plan->scenario->root, "contenders"))
            if (strcmp(entry->key, name) == 0)
                return entry;
    return NULL;
}

static const mrac_edit *own_keys(mrac_scope *scope, const mrac_plan *plan, const char *name) {
    return mrac_edits_list(scope, mrac_contender_entry(plan, name), plan->scenario->root);
}

static mrac_scenario *contender_scenario(mrac_scope *scope, const mrac_plan *plan,
                                         const char *name) {
    mrac_scenario *scenario = mrac_inner_scenario(scope, plan->scenario);
    if (plan->laws)
        mrac_change_law_to(scope, scenario, name);
    const mrac_edit *edits = own_keys(scope, plan, name);
    for (const mrac_edit *edit = edits; edit; edit = edit->next)
        if (mrac_is_law_key(edit->key))
            mrac_change_law(scope, scenario, edit);
    for (const mrac_edit *edit = edits; edit; edit = edit->next)
        if (!mrac_is_law_key(edit->key) && !mrac_is_under(edit->key, "tune"))
            mrac_edit_apply(scope, scenario, edit);
    return scenario;
}

/* The baselines stand for a controller that is in the comparison: the scenario's own if a contender
 * keeps its law, else the linear one if a contender adds to that, and else the first contender. */
static mrac_scenario *baseline_source(mrac_scope *scope, const mrac_plan *plan) {
    mrac_texts names = list_names(scope, plan);
    mrac_scenario *own = mrac_inner_scenario(scope, plan->scenario), *first = own;
    bool linear = false;
    for (size_t i = 0; i < names.count; i++) {
        mrac_scenario *other = contender_scenario(scope, plan, names.items[i]);
        if (mrac_have_same_law(own, other))
            return own;
        first = i == 0 ? other : first;
        linear = linear || !mrac_law_defines_u(scope, other);
    }
    if (!linear)
        return first;
    mrac_change_law_to(scope, own, "standard");
    return own;
}

static void add_baselines(mrac_scope *scope, const mrac_plan *plan, mrac_texts *names,
                          mrac_record *constants) {
    double omissions[MRAC_BASELINES];
    mrac_scope *scratch = mrac_scratch_begin(scope);
    const mrac_scenario *source = baseline_source(scratch, plan);
    for (mrac_baseline each = 0; each < MRAC_BASELINES; each++) {
        omissions[each] = mrac_baseline_omission(scratch, source, each, plan->activations);
        if (omissions[each] == MRAC_INCLUDED)
            mrac_append_text(scope, names, MRAC_BASELINE_NAMES[each]);
    }
    mrac_scratch_end(scratch);
    if (names->count == 1)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "%s has nothing to be compared with: its law allows no baseline. "
                  "Add a contender, or multiply the law's adaptation by `learning`",
                  *names->items);
    if (omissions[MRAC_NO_ADAPTATION] || omissions[MRAC_BIAS_ONLY])
        mrac_record_add(scope, constants, MRAC_OMISSIONS, MRAC_AXES({"baseline", MRAC_BASELINES}),
                        omissions);
}

mrac_case *mrac_contenders_list(mrac_scope *scope, const mrac_plan *plan, size_t *count,
                                mrac_record *constants) {
    mrac_case item = {.label = "", .contender = "", .compared = "", .against = "", .search = ""};
    mrac_texts names = list_names(scope, plan);
    size_t contenders = names.count;
    *count = 1;
    if (contenders == 0)
        return mrac_keep(scope, &item, sizeof item);
    add_baselines(scope, plan, &names, constants);
    item.compared = plan->laws ? "law" : "contender";
    if (plan->activations)
        item.compared = "activation";
    mrac_case *all = MRAC_NEW(scope, mrac_case, *count = names.count);
    for (size_t i = 0; i < names.count; i++) {
        all[i] = item;
        all[i].label = all[i].contender = names.items[i];
        all[i].baseline = i >= contenders;
    }
    return all;
}

mrac_scenario *mrac_contender_start(mrac_scope *scope, const mrac_plan *plan,
                                    const mrac_case *item) {
    if (!item->baseline)
        return contender_scenario(scope, plan, item->contender);
    mrac_scenario *scenario = baseline_source(scope, plan);
    mrac_baseline_start(scope, scenario, baseline_of(item), plan->activations);
    return scenario;
}

void mrac_contender_finish(mrac_scope *scope, mrac_scenario *scenario, const mrac_case *item) {
    if (item->baseline)
        mrac_baseline_finish(scope, scenario, baseline_of(item));
    else if (strcmp(item->compared, "activation") == 0)
        mrac_set_activation(scope, scenario, item->contender);
}

/* Setting a key of a block that the contender has removed would bring the block back. */
static bool lacks_block(mrac_scope *scope, const mrac_plan *plan, const mrac_scenario *scenario,
                        const char *key) {
    const size_t prefix = strlen("features.");
    if (strlen(key) <= prefix || !mrac_is_under(key, "features"))
        return false;
    const char *block = mrac_copy_text(scope, key, prefix + strcspn(key + prefix, "."));
    return !mrac_scenario_get(scenario, block) &&
           (plan->contenders || mrac_scenario_get(plan->scenario, block));
}

bool mrac_contender_takes(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item,
                          const mrac_scenario *scenario, const char *key) {
    if (!*item->contender)
        return true;
    if (item->baseline && !mrac_baseline_takes(scope, scenario, baseline_of(item), key))
        return false;
    for (const mrac_edit *edit = own_keys(scope, plan, item->contender); edit; edit = edit->next)
        if (strcasecmp(key, edit->key) == 0)
            return false;
    return !lacks_block(scope, plan, scenario, key) && mrac_law_uses(scope, scenario, key);
}

void mrac_check_key_used(mrac_scope *scope, const mrac_plan *plan, const char *where,
                         const char *key) {
    mrac_scope *scratch = mrac_scratch_begin(scope);
    mrac_texts names = list_names(scratch, plan);
    bool used = names.count == 0;
    for (size_t i = 0; i < names.count && !used; i++) {
        const mrac_scenario *scenario = contender_scenario(scratch, plan, names.items[i]);
        used = !lacks_block(scratch, plan, scenario, key) && mrac_law_uses(scratch, scenario, key);
    }
    mrac_scratch_end(scratch);
    if (!used)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "%s %s: no contender has a use for this key; `mrac list laws` and `mrac list "
                  "keys` name those that there are",
                  where, key);
}
