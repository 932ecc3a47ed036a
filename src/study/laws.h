/* Gives a scenario another adaptive law, without the keys that this law would refuse. */
#ifndef MRAC_STUDY_LAWS_H
#define MRAC_STUDY_LAWS_H

#include "study/edits.h"

/* Whether the key is adaptation.law or adaptation.equations. */
bool mrac_chooses_law(const char *key);

/* Applies an edit of such a key. The old law's parameters go with it. */
void mrac_change_law(mrac_scope *scope, mrac_scenario *scenario, const mrac_edit *edit);
void mrac_change_law_to(mrac_scope *scope, mrac_scenario *scenario, const char *name);

bool mrac_has_standard_law(const mrac_scenario *scenario);

/* False for a key of `adaptation` or `features` that the scenario's law would refuse or ignore. */
bool mrac_law_uses(mrac_scope *scope, const mrac_scenario *scenario, const char *key);

/* Whether the sensor gives the whole state, as the standard law needs. */
bool mrac_measures_state(const mrac_scenario *scenario);

/* What `--laws all` stands for. */
mrac_texts mrac_comparable_laws(mrac_scope *scope, const mrac_scenario *scenario);

#endif
