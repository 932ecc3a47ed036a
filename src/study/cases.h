/* The cases that a plan stands for. */
#pragma once

#include "study/laws.h"

#include <mrac/study.h>

/* Lists them with no more `info` than the constants that the study adds to their models: by the
 * value of --against, then by contender, then by sweep. A lone case without sweeps has an empty
 * label. */
mrac_case *mrac_cases_list(mrac_scope *scope, const mrac_plan *plan, size_t *count);

/* The case with one more setting, which its label shows too. */
mrac_case mrac_case_with(mrac_scope *scope, mrac_case item, const char *key, const char *value);

/* The extra delay that the case must survive, or 0. */
double mrac_case_delay(const mrac_plan *plan, const mrac_case *item);

/* The scenario of one case, and its model with a delay to survive. Both last as the scope does. */
const mrac_scenario *mrac_case_scenario(mrac_scope *scope, const mrac_plan *plan,
                                        const mrac_case *item);
const mrac_model *mrac_case_model(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item,
                                  mrac_save save, double delay);

/* The model as the plan has it, refused if it lacks the metric or if the output is one of its
 * files. */
const mrac_model *mrac_checked_case_model(mrac_scope *scope, const mrac_plan *plan,
                                          const mrac_case *item);

/* mrac_model_check_seed with a refusal that names the case. */
void mrac_case_check_seed(mrac_scope *scope, const mrac_case *item, const mrac_model *model,
                          uint64_t seed);

/* ---- In contenders.c: activations, laws or the scenario's `contenders`, and baselines ---- */

/* One case without settings for each. A plan that compares nothing has one, with no name. If a
 * baseline is left out, the reasons are added to `constants`. */
mrac_case *mrac_contenders_list(mrac_scope *scope, const mrac_plan *plan, size_t *count,
                                mrac_record *constants);

/* The entry of that name in the section `contenders`, or NULL. */
const mrac_node *mrac_contender_entry(const mrac_plan *plan, const char *name);

/* A case's scenario is made in three steps. `start` copies the plan's, with the contender's law and
 * its own keys. The case's settings follow. Then `finish` sets the activation or takes the network
 * away, so a baseline has the gain that the settings gave to the network. */
mrac_scenario *mrac_contender_start(mrac_scope *scope, const mrac_plan *plan,
                                    const mrac_case *item);
void mrac_contender_finish(mrac_scope *scope, mrac_scenario *scenario, const mrac_case *item);

/* Whether a setting of the study applies to a contender, whose scenario `start` has made. It does
 * not if it cannot change the runs, or if the contender has a value of its own. */
bool mrac_contender_takes(mrac_scope *scope, const mrac_plan *plan, const mrac_case *item,
                          const mrac_scenario *scenario, const char *key);

/* Refuses a key that every contender would leave out, as a misspelt one is. */
void mrac_check_key_used(mrac_scope *scope, const mrac_plan *plan, const char *where,
                         const char *key);

/* ---- In baselines.c: the controller without adaptation, and with a bias alone ----
 * Each function takes the scenario whose controller the baselines stand for. */

mrac_omission mrac_baseline_omission(mrac_scope *scope, const mrac_scenario *scenario,
                                     mrac_baseline baseline, bool keeps_law);

/* As mrac_contender_start and mrac_contender_finish do. A bias that `keeps_law` differs from the
 * contenders in the network alone. */
void mrac_baseline_start(mrac_scope *scope, mrac_scenario *scenario, mrac_baseline baseline,
                         bool keeps_law);
void mrac_baseline_finish(mrac_scope *scope, mrac_scenario *scenario, mrac_baseline baseline);

/* False for a setting that the baseline takes away. The scenario has been through `start`. */
bool mrac_baseline_takes(mrac_scope *scope, const mrac_scenario *scenario, mrac_baseline baseline,
                         const char *key);

/* ---- In sweep.c: the text of --sweep, --against and --activations ---- */

typedef struct {
    const char *key;
    mrac_texts values;
} mrac_sweep;

/* Splits at the commas outside brackets and quotes. `option` names the list in messages. */
mrac_texts mrac_split_list(mrac_scope *scope, const char *option, const char *text);

/* Splits "KEY=V1,V2,...". */
mrac_sweep mrac_sweep_parse(mrac_scope *scope, const char *option, const char *text);
