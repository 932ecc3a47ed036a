/* A law that estimates f adds to u = Kx x + Kr r, which is therefore its baseline, and so is the
 * scenario's own `baseline` for any law. Otherwise a law that defines u is a whole controller, and
 * its baseline is that controller with its adaptation switched off. */
#include "study/cases.h"

#include "loop/runner.h"

#define BIAS "features.bias"
#define FREEZE "adaptation.freeze_at"
#define FROZEN_FROM "simulation.frozen_from"

static const char *block_gain(mrac_scope *scope, const mrac_scenario *scenario, const char *block) {
    const char *own = mrac_scenario_get(scenario, mrac_format(scope, "%s.gain", block));
    return own ? own : mrac_scenario_get(scenario, MRAC_GAIN);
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

/* Normalised, a constant network of any width learns as one bias with the same gain. */
static void make_networks_constant(mrac_scope *scope, mrac_scenario *scenario) {
    mrac_texts keys = mrac_used_networks(scope, scenario);
    for (size_t i = 0; i < keys.count; i++)
        mrac_set(scope, scenario, mrac_path(scope, keys.items[i], "normalize"), "rms");
    mrac_set(scope, scenario, "activations.bias_only", "1");
    mrac_set_activation(scope, scenario, "bias_only");
}

static void keep_bias_only(mrac_scope *scope, mrac_scenario *scenario) {
    bool calls_network = mrac_law_calls_network(scope, scenario);
    if (mrac_scenario_get(scenario, MRAC_NETWORK))
        replace_network_with_bias(scope, scenario);
    else if (!calls_network)
        mrac_set(scope, scenario, "features", "{bias: {}}");
    if (calls_network)
        make_networks_constant(scope, scenario);
    if (mrac_has_standard_law(scenario) && !block_gain(scope, scenario, BIAS))
        mrac_set(scope, scenario, BIAS ".gain", MRAC_FALLBACK_GAIN);
}

/* The frozen error keeps the window that it has for the contenders. */
static void switch_adaptation_off(mrac_scope *scope, mrac_scenario *scenario) {
    const char *freeze = mrac_scenario_get(scenario, FREEZE);
    const char *from = mrac_scenario_get(scenario, FROZEN_FROM);
    if (freeze)
        mrac_set(scope, scenario, FROZEN_FROM,
                 mrac_format(scope, "'max(%s, %s)'", freeze, from ? from : "0"));
    if (mrac_law_accepts(scope, scenario, FREEZE))
        mrac_set(scope, scenario, FREEZE, "0");
    if (mrac_law_accepts(scope, scenario, MRAC_GAIN))
        mrac_set(scope, scenario, MRAC_GAIN, "0");
    const mrac_node *blocks = mrac_node_entry(scenario->root, "features");
    if (blocks && blocks->kind == MRAC_MAP)
        MRAC_EACH (block, blocks)
            if (mrac_node_entry(block, "gain"))
                mrac_set(scope, scenario, mrac_format(scope, "features.%s.gain", block->key), "0");
}

static bool has_switch(mrac_scope *scope, const mrac_scenario *scenario) {
    return mrac_law_accepts(scope, scenario, FREEZE) ||
           mrac_law_accepts(scope, scenario, MRAC_GAIN);
}

static bool is_whole_controller(mrac_scope *scope, const mrac_scenario *scenario) {
    return !mrac_scenario_get(scenario, "baseline") && mrac_law_defines_u(scope, scenario);
}

static void remove_adaptation(mrac_scope *scope, mrac_scenario *scenario) {
    if (!is_whole_controller(scope, scenario)) {
        mrac_change_law_to(scope, scenario, "standard");
        mrac_set(scope, scenario, "features", "null");
    } else if (has_switch(scope, scenario)) {
        switch_adaptation_off(scope, scenario);
    } else {
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "this law uses neither gain nor learning, so its adaptation cannot be switched "
                  "off; compare it with --laws, and not in a sweep");
    }
}

/* A law that defines u without features or networks leaves its bias to the standard law. */
void mrac_baseline_start(mrac_scope *scope, mrac_scenario *scenario, mrac_baseline baseline,
                         bool keeps_law) {
    bool bias = baseline == MRAC_BIAS_ONLY, keeps = bias && keeps_law;
    if (mrac_law_defines_u(scope, scenario))
        keeps = bias ? mrac_law_uses(scope, scenario, "features") ||
                           mrac_law_calls_network(scope, scenario)
                     : is_whole_controller(scope, scenario);
    if (!keeps)
        mrac_change_law_to(scope, scenario, "standard");
}

/* Initial weights have a row for each neuron, so a baseline cannot use them. */
void mrac_baseline_finish(mrac_scope *scope, mrac_scenario *scenario, mrac_baseline baseline) {
    (baseline == MRAC_BIAS_ONLY ? keep_bias_only : remove_adaptation)(scope, scenario);
    mrac_set(scope, scenario, "adaptation.initial", "null");
}

static bool bias_takes(const mrac_scenario *scenario, const char *key) {
    if (mrac_is_under(key, MRAC_NETWORK))
        return !strcasecmp(key, MRAC_NETWORK) || !strcasecmp(key, MRAC_NETWORK ".gain");
    if (mrac_is_under(key, "features"))
        return mrac_scenario_get(scenario, MRAC_NETWORK);
    return !mrac_is_under(key, "adaptation.initial");
}

/* The parameters of a law that defines u include the gains of its fixed part. */
bool mrac_baseline_takes(mrac_scope *scope, const mrac_scenario *scenario, mrac_baseline baseline,
                         const char *key) {
    if (mrac_is_under(key, "networks") || mrac_is_under(key, "adaptation.activation"))
        return false;
    if (baseline == MRAC_BIAS_ONLY)
        return bias_takes(scenario, key);
    if (mrac_is_under(key, "adaptation.parameters") || mrac_is_under(key, "adaptation.Q"))
        return is_whole_controller(scope, scenario);
    return mrac_is_law_key(key) || mrac_is_under(key, FREEZE) ||
           (!mrac_is_under(key, "features") && !mrac_is_under(key, "adaptation"));
}

/* ---- Baselines that cannot be made ---- */

static double control_effort(mrac_scope *scope, const mrac_model *model) {
    const mrac_record *record =
        mrac_inner_run(scope, mrac_inner_runner(scope, model), model->info.seed);
    return *mrac_record_values(record, "metrics/rms_control");
}

/* Only its runs can show whether a plug-in heeds `gain` or `learning`. */
static bool ignores_switch(mrac_scope *scope, const mrac_scenario *scenario,
                           const mrac_model *switched_off) {
    const mrac_model *adapting =
        mrac_law_is_plugin(scope, scenario) ? mrac_law_trial_model(scope, scenario) : NULL;
    return adapting && control_effort(scope, adapting) == control_effort(scope, switched_off);
}

/* Any baseline may be refused, as it is if an output reads a name of the law that it replaces. */
mrac_omission mrac_baseline_omission(mrac_scope *scope, const mrac_scenario *scenario,
                                     mrac_baseline baseline, bool keeps_law) {
    bool bias = baseline == MRAC_BIAS_ONLY, measures_state = mrac_measures_state(scope, scenario);
    bool suits_standard_law = measures_state && !mrac_scenario_get(scenario, "reference.error") &&
                              !mrac_scenario_get(scenario, "reference.equations");
    bool is_usual = bias ? (suits_standard_law && !mrac_law_defines_u(scope, scenario)) ||
                               mrac_law_calls_network(scope, scenario)
                         : !is_whole_controller(scope, scenario);
    if (!is_usual && bias && !measures_state && !mrac_scenario_get(scenario, MRAC_NETWORK))
        return MRAC_NO_NETWORK_OR_STATE;
    if (!is_usual && !bias && !has_switch(scope, scenario))
        return MRAC_LAW_HAS_NO_SWITCH;
    if (!is_usual && bias && !mrac_law_uses(scope, scenario, "features") &&
        !(measures_state && mrac_law_has_word(scope, scenario, "Kx P")))
        return MRAC_LAW_HAS_NO_FEATURES;
    mrac_scenario *copy = mrac_inner_scenario(scope, scenario);
    mrac_baseline_start(scope, copy, baseline, keeps_law);
    mrac_baseline_finish(scope, copy, baseline);
    const mrac_model *model = mrac_law_trial_model(scope, copy);
    if (!model) /* if the law itself is refused too, the study goes on to say why */
        return mrac_law_trial_model(scope, scenario) ? MRAC_LAW_REFUSES_BASELINE : MRAC_INCLUDED;
    if (is_usual)
        return MRAC_INCLUDED;
    if (baseline == MRAC_NO_ADAPTATION)
        return ignores_switch(scope, scenario, model) ? MRAC_LAW_HAS_NO_SWITCH : MRAC_INCLUDED;
    bool unused = mrac_design_of(model)->law_traits.ignores_features;
    return unused ? MRAC_LAW_HAS_NO_FEATURES : MRAC_INCLUDED;
}
