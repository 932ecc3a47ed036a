/* What a study needs to know of a scenario's law and networks, and how it changes a scenario. */
#pragma once

#include "analysis/column.h"
#include "analysis/definitions.h"

#define MRAC_NETWORK "features.network"
#define MRAC_GAIN "adaptation.gain"

#define MRAC_FALLBACK_GAIN "10" /* the shipped gradient law's, for a scenario that gives none */

/* ---- Changes to a scenario, as the sections `contenders` and `tune` list them ---- */

typedef struct mrac_edit {
    const char *key; /* dotted */
    const mrac_node *value;
    struct mrac_edit *next;
} mrac_edit;

/* The values in a map and in the maps within it, in order, by their dotted keys. `map` may be
 * NULL. A map counts as one value if it is a law, or where `scenario` has something other than a
 * map. */
mrac_edit *mrac_edits_list(mrac_scope *scope, const mrac_node *map, const mrac_node *scenario);

/* As with --set, null removes a key. An empty map adds a section if it is absent. */
void mrac_edit_apply(mrac_scope *scope, mrac_scenario *scenario, const mrac_edit *edit);

/* A text that reads back as exactly this value, and is short if it can be. */
const char *mrac_exact_text(mrac_scope *scope, double value);

/* Whether work that was given scope->error ended with a refusal. Any other failure passes on. */
bool mrac_is_refusal(mrac_scope *scope, mrac_code code);

/* ---- Laws and networks ---- */

/* Whether the key is adaptation.law or adaptation.equations. */
bool mrac_is_law_key(const char *key);

/* Applies an edit of such a key. The old law's parameters go with it. */
void mrac_change_law(mrac_scope *scope, mrac_scenario *scenario, const mrac_edit *edit);
void mrac_change_law_to(mrac_scope *scope, mrac_scenario *scenario, const char *name);

bool mrac_has_standard_law(const mrac_scenario *scenario);
bool mrac_have_same_law(const mrac_scenario *one, const mrac_scenario *other);

bool mrac_law_is_plugin(mrac_scope *scope, const mrac_scenario *scenario);

/* Whether the law is in equations, and they have one of these names, such as "Kx P". */
bool mrac_law_has_word(mrac_scope *scope, const mrac_scenario *scenario, const char *words);

/* The two ends of the gains that the law's file suggests for tuning, or no rows. */
mrac_matrix mrac_law_gain_range(mrac_scope *scope, const mrac_scenario *scenario);

/* Whether it gives the whole of u, and not an estimate of f. */
bool mrac_law_defines_u(mrac_scope *scope, const mrac_scenario *scenario);

/* The scenario's model, with a gain if it lacks one; or NULL if it is refused. */
const mrac_model *mrac_law_trial_model(mrac_scope *scope, const mrac_scenario *scenario);

/* False for a key of `adaptation` that the law would refuse. */
bool mrac_law_accepts(mrac_scope *scope, const mrac_scenario *scenario, const char *key);

/* The same for a setting of a study, and also false for `features` or a named network that the law
 * ignores. */
bool mrac_law_uses(mrac_scope *scope, const mrac_scenario *scenario, const char *key);

/* Whether the sensor gives the whole state, as the standard law needs. */
bool mrac_measures_state(mrac_scope *scope, const mrac_scenario *scenario);

/* What `--laws all` stands for. */
mrac_texts mrac_comparable_laws(mrac_scope *scope, const mrac_scenario *scenario);

/* The keys of the networks that the law uses, such as "features.network" and "networks.net1". */
mrac_texts mrac_used_networks(mrac_scope *scope, const mrac_scenario *scenario);

/* Whether the law's equations call a named network or activation(z). */
bool mrac_law_calls_network(mrac_scope *scope, const mrac_scenario *scenario);

/* Gives it to each of those networks and to activation(z). Refuses a scenario that has neither. */
void mrac_set_activation(mrac_scope *scope, mrac_scenario *scenario, const char *name);
