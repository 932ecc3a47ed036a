/* JSON through cJSON, with numbers that read back exactly. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "cli.h"
#include <cJSON.h>

/* An empty object that is freed at exit. */
cJSON *cli_json_new(void);
void cli_json_print(const cJSON *root);

/* Each adds to an object or, with `name` NULL, to an array. */
cJSON *cli_json_add(cJSON *parent, const char *name, cJSON *item);
void cli_json_number(cJSON *parent, const char *name, double value); /* null unless finite */
void cli_json_integer(cJSON *parent, const char *name, uint64_t value);
void cli_json_text(cJSON *parent, const char *name, const char *text); /* null for NULL */
void cli_json_texts(cJSON *parent, const char *name, mrac_texts texts);
void cli_json_array(cJSON *parent, const char *name, const mrac_array *array); /* nested lists */

#endif
