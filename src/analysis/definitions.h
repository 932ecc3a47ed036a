/* What a scenario's `units`, `outputs` and `metrics` say, as far as figures and tables need it. */
#pragma once

#include "equations/syntax.h"
#include "scenario/tree.h"

/* "NAME=UNIT" for each entry of `units`, and for each metric whose unit follows from those. */
mrac_texts mrac_units_list(mrac_scope *scope, const mrac_node *root);

/* The keys of a section such as "outputs". There are none unless it is a map. */
mrac_texts mrac_section_keys(mrac_scope *scope, const mrac_node *root, const char *section);

/* The text of an entry of a section such as "metrics", or NULL. */
const char *mrac_definition_text(const mrac_node *root, const char *section, const char *name);

/* The expression that defines one of the scenario's own metrics, or NULL. */
const mrac_syntax *mrac_metric_definition(mrac_scope *scope, const mrac_node *root,
                                          const char *name);

/* Whether a metric's definition has a settling time in it, directly or through another metric. */
bool mrac_is_settling_time(mrac_scope *scope, const mrac_node *root, const char *name);

/* A condition, in which each call that is the whole definition of a metric of scope->root becomes
 * that metric's name. The source must last. */
const mrac_syntax *mrac_condition_parse(mrac_scope *scope, const mrac_source *source);

/* `tree` may be NULL. */
bool mrac_is_call_of(const mrac_syntax *tree, const char *name);

/* Whether it is a call that reduces a signal to one number, such as peak(x1). */
bool mrac_is_reduction(const mrac_syntax *tree);
