#include "json.h"

#include <inttypes.h>
#include <math.h>

static void free_json(void *root) {
    cJSON_Delete(root);
}

cJSON *cli_json_new(void) {
    return cli_own(cJSON_CreateObject(), free_json, NULL);
}

void cli_json_print(const cJSON *root) {
    puts(cli_own(cJSON_Print(root), cJSON_free, NULL));
}

cJSON *cli_json_add(cJSON *parent, const char *name, cJSON *item) {
    if (!(name ? cJSON_AddItemToObject(parent, name, item) : cJSON_AddItemToArray(parent, item)))
        cli_fail(MRAC_FAILURE, "out of memory");
    return item;
}

/* cJSON's own numbers may lose their last bit, and cannot hold a 64-bit seed. */
void cli_json_number(cJSON *parent, const char *name, double value) {
    char text[CLI_EXACT_SIZE];
    cli_json_add(parent, name, cJSON_CreateRaw(isfinite(value) ? cli_exact(text, value) : "null"));
}

void cli_json_integer(cJSON *parent, const char *name, uint64_t value) {
    cli_json_add(parent, name, cJSON_CreateRaw(cli_format("%" PRIu64, value)));
}

void cli_json_text(cJSON *parent, const char *name, const char *text) {
    cli_json_add(parent, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void cli_json_texts(cJSON *parent, const char *name, mrac_texts texts) {
    cJSON *list = cli_json_add(parent, name, cJSON_CreateArray());
    for (size_t i = 0; i < texts.count; i++)
        cli_json_text(list, NULL, texts.items[i]);
}

/* Returns the first value that it did not use. */
static const double *add_slice(cJSON *parent, const char *name, const mrac_array *array, int axis,
                               const double *values) {
    if (axis == array->rank || axis == MRAC_MAX_RANK) {
        cli_json_number(parent, name, *values);
        return values + 1;
    }
    cJSON *list = cli_json_add(parent, name, cJSON_CreateArray());
    for (size_t i = 0; i < array->shape[axis]; i++)
        values = add_slice(list, NULL, array, axis + 1, values);
    return values;
}

void cli_json_array(cJSON *parent, const char *name, const mrac_array *array) {
    add_slice(parent, name, array, 0, array->values);
}
