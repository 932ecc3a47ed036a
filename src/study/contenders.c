#include "study/contenders.h"

#include "study/laws.h"
#include "study/sweep.h"
#include <ctype.h>
#include <string.h>
#include <strings.h>

#define BIAS "features.bias"
#define NO_ADAPTATION "no adaptation"
#define BIAS_ONLY "bias only"

/* For a bias among laws that bring their own gains. It is that of the shipped gradient law. */
#define FALLBACK_GAIN "10"

static bool compares(const mrac_case *item, const char *kind) {
    return strcmp(item->compared, kind) == 0;
}

static bool is_baseline(const mrac_case *item, const char *name) {
    return item->baseline && strcmp(item->contender, name) == 0;
}

/* ---- Their names ---- */

static mrac_texts list_activations(mrac_scope *scope, const mrac_plan *plan) {
    if (!mrac_scenario_get(plan->scenario, MRAC_NETWORK))
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "the scenario has no features.network whose activation could be compared; add "
                  "one, for instance with --set features.network.width=100");
    char *text = mrac_format(scope, "%s", plan->activations);
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (strcmp(text, "all") != 0)
        return mrac_split_list(scope, "--activations", text);
    const mrac_activation_type *const *all = mrac_catalog_entries(plan->catalog)->activations;
    mrac_texts names = {0};
    while (all[names.count])
        names.count++;
    names.items = MRAC_NEW(scope, const char *, names.count);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = all[i]->name;
    return names;
}

static mrac_texts list_laws(mrac_scope *scope, const mrac_plan *plan) {
    return strcasecmp(plan->laws, "all") == 0 ? mrac_comparable_laws(scope, plan->scenario)
                                              : mrac_split_list(scope, "--laws", plan->laws);
}

static mrac_texts list_entries(mrac_scope *scope, const mrac_plan *plan) {
    const mrac_node *map = mrac_node_entry(plan->scenario->root, "contenders");
    if (!map || map->kind != MRAC_MAP || map->count == 0)
        mrac_refuse(scope, "contenders",
                    "must be a map of names to the keys that each changes, such as "
                    "{leaky: {adaptation.sigma: 0.01}}");
    mrac_texts names = {0, MRAC_NEW(scope, const char *, map->count)};
    MRAC_EACH (entry, map) {
        const char *path = mrac_path(scope, "contenders", entry->key);
        if (entry->kind != MRAC_MAP && entry->kind != MRAC_EMPTY)
            mrac_refuse(scope, path,
                        "must be a map of the keys that it changes, such as {adaptation.law: l1}, "
                        "or {} for the scenario as it is");
        if (!*entry->key || !strcasecmp(entry->key, NO_ADAPTATION) ||
            !strcasecmp(entry->key, BIAS_ONLY))
            mrac_refuse(scope, path, "needs a name of its own; the baselines are added for you");
        names.items[names.count++] = entry->key;
    }
    return names;
}

/* Without a network to stand in for, a bias takes the standard law, which needs the whole state. */
static bool has_bias_baseline(const mrac_plan *plan) {
    return mrac_scenario_get(plan->scenario, MRAC_NETWORK) || mrac_measures_state(plan->scenario);
}

mrac_case *mrac_contenders_list(mrac_scope *scope, const mrac_plan *plan, size_t *count) {
    mrac_case item = {.label = "", .contender = "", .compared = "", .against = "", .search = ""};
    mrac_texts names = {1, &item.contender};
    if (plan->activations) {
        item.compared = "activation";
        names = list_activations(scope, plan);
    } else if (plan->laws) {
        item.compared = "law";
        names = list_laws(scope, plan);
    } else if (plan->contenders) {
        item.compared = "contender";
        names = list_entries(scope, plan);
    }
    const char *baselines[] = {NO_ADAPTATION, BIAS_ONLY};
    *count = names.count + (*item.compared ? 1 + has_bias_baseline(plan) : 0);
    mrac_case *all = MRAC_NEW(scope, mrac_case, *count);
    for (size_t i = 0; i < *count; i++) {
        all[i] = item;
        all[i].baseline = i >= names.count;
        all[i].label = all[i].contender =
            all[i].baseline ? baselines[i - names.count] : names.items[i];
    }
    return all;
}

/* ---- Their scenarios ---- */

const mrac_node *mrac_contender_entry(const mrac_plan *plan, const mrac_case *item) {
    if (item->baseline || !compares(item, "contender"))
        return NULL;
    MRAC_EACH (entry, mrac_node_entry(plan->scenario->root, "contenders"))
        if (strcmp(entry->key, item->contender) == 0)
            return entry;
    return NULL;
}

static const mrac_edit *own_keys(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item) {
    return mrac_edits_list(scope, mrac_contender_entry(plan, item), plan->scenario->root);
}

static void apply_own_keys(mrac_scope *scope, mrac_scenario *scenario, const mrac_edit *edits) {
    for (const mrac_edit *edit = edits; edit; edit = edit->next)
        if (mrac_chooses_law(edit->key))
            mrac_change_law(scope, scenario, edit);
    for (const mrac_edit *edit = edits; edit; edit = edit->next)
        if (!mrac_chooses_law(edit->key) && !mrac_is_under(edit->key, "tune"))
            mrac_edit_apply(scope, scenario, edit);
}

/* Beside activations, the bias keeps the scenario's law, so that only the network differs. */
static bool takes_standard_law(const mrac_scenario *scenario, const mrac_case *item) {
    return item->baseline && mrac_measures_state(scenario) &&
           !(compares(item, "activation") && is_baseline(item, BIAS_ONLY));
}

mrac_scenario *mrac_contender_start(mrac_scope *scope, const mrac_plan *plan,
                                    const mrac_case *item) {
    mrac_scenario *scenario = mrac_copy_scenario(scope, plan->scenario);
    if (takes_standard_law(scenario, item))
        mrac_change_law_to(scope, scenario, "standard");
    else if (!item->baseline && compares(item, "law"))
        mrac_change_law_to(scope, scenario, item->contender);
    apply_own_keys(scope, scenario, own_keys(scope, plan, item));
    return scenario;
}

static const char *block_gain(mrac_scope *scope, const mrac_scenario *scenario, const char *block) {
    const char *own = mrac_scenario_get(scenario, mrac_format(scope, "%s.gain", block));
    return own ? own : mrac_scenario_get(scenario, "adaptation.gain");
}

/* The bias learns with the network's gain, and every other block stays. If the scenario has a bias
 * already, the two constant features act as one with the sum of their gains. */
static void replace_network_with_bias(mrac_scope *scope, mrac_scenario *scenario) {
    const char *gain = mrac_scenario_get(scenario, MRAC_NETWORK ".gain");
    const char *of_network = block_gain(scope, scenario, MRAC_NETWORK);
    const char *of_bias = block_gain(scope, scenario, BIAS);
    if (mrac_scenario_get(scenario, BIAS) && of_network && of_bias)
        gain = mrac_format(scope, "(%s) + (%s)", of_bias, of_network);
    mrac_set(scope, scenario, BIAS, gain ? mrac_format(scope, "{gain: '%s'}", gain) : "{}");
    mrac_set(scope, scenario, MRAC_NETWORK, "null");
}

/* Initial weights have a row for each neuron, so a baseline cannot use them. */
static void make_baseline(mrac_scope *scope, mrac_scenario *scenario, const mrac_case *item) {
    if (is_baseline(item, NO_ADAPTATION) && !mrac_measures_state(scenario))
        mrac_set(scope, scenario, "adaptation.freeze_at", "0");
    else if (is_baseline(item, NO_ADAPTATION))
        mrac_set(scope, scenario, "features", "null");
    else if (mrac_scenario_get(scenario, MRAC_NETWORK))
        replace_network_with_bias(scope, scenario);
    else
        mrac_set(scope, scenario, "features", "{bias: {}}");
    mrac_set(scope, scenario, "adaptation.initial", "null");
    if (is_baseline(item, BIAS_ONLY) && mrac_has_standard_law(scenario) &&
        !block_gain(scope, scenario, BIAS))
        mrac_set(scope, scenario, BIAS ".gain", FALLBACK_GAIN);
}

void mrac_contender_finish(mrac_scope *scope, mrac_scenario *scenario, const mrac_case *item) {
    if (item->baseline)
        make_baseline(scope, scenario, item);
    else if (compares(item, "activation"))
        mrac_set(scope, scenario, MRAC_ACTIVATION, item->contender);
}

static bool bias_takes(const mrac_scenario *scenario, const char *key) {
    if (mrac_is_under(key, MRAC_NETWORK))
        return !strcasecmp(key, MRAC_NETWORK) || !strcasecmp(key, MRAC_NETWORK ".gain");
    if (mrac_is_under(key, "features"))
        return mrac_scenario_get(scenario, MRAC_NETWORK);
    return !mrac_is_under(key, "adaptation.initial");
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
    if (is_baseline(item, NO_ADAPTATION))
        return !mrac_is_under(key, "features") && !mrac_is_under(key, "adaptation");
    if (is_baseline(item, BIAS_ONLY) && !bias_takes(scenario, key))
        return false;
    for (const mrac_edit *edit = own_keys(scope, plan, item); edit; edit = edit->next)
        if (strcasecmp(key, edit->key) == 0)
            return false;
    return !lacks_block(scope, plan, scenario, key) && mrac_law_uses(scope, scenario, key);
}

typedef struct {
    const mrac_plan *plan;
    const char *key;
    bool used;
} key_search;

static void find_user(mrac_scope *scope, void *context) {
    key_search *search = context;
    size_t count;
    const mrac_case *all = mrac_contenders_list(scope, search->plan, &count);
    for (size_t i = 0; i < count && !search->used; i++) {
        if (all[i].baseline)
            continue;
        const mrac_scenario *scenario = mrac_contender_start(scope, search->plan, &all[i]);
        search->used =
            !*all[i].contender || (!lacks_block(scope, search->plan, scenario, search->key) &&
                                   mrac_law_uses(scope, scenario, search->key));
    }
}

void mrac_check_key_used(mrac_scope *scope, const mrac_plan *plan, const char *where,
                         const char *key) {
    key_search search = {plan, key};
    mrac_temporarily(scope, find_user, &search);
    if (!search.used)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "%s %s: no contender has a use for this key; `mrac list laws` and `mrac list "
                  "keys` name those that there are",
                  where, key);
}
