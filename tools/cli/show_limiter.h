/* What the limiter was designed for, and what it asks of the loop. */
#ifndef CLI_SHOW_LIMITER_H
#define CLI_SHOW_LIMITER_H

#include "cli.h"

/* `constants` are the model's. It adds no rows if there is no limiter. */
void cli_limiter_design_rows(cli_table *table, const mrac_record *constants);

/* Whether those rows, or the guarantee's reason, already give this array. */
bool cli_is_described_limiter_array(const char *name);

#endif
