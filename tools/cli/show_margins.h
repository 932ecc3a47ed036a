/* Prints the classical margins of a model's fixed linear loop. */
#ifndef MRAC_CLI_SHOW_MARGINS_H
#define MRAC_CLI_SHOW_MARGINS_H

#include "json.h"

void cli_print_linear_margins(const mrac_model *model);

/* Adds the list `linear_margins`, and `linear_margins_absent`, which says why it is empty. */
void cli_json_linear_margins(json_object *root, const mrac_model *model);

#endif
