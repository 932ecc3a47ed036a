#include "analysis/column.h"

/* The numbers that are read at a time: 32 KB, which fits on the stack. */
enum { BLOCK = 4096 };

mrac_texts mrac_names_under(mrac_scope *scope, const mrac_record *record, const char *folder) {
    mrac_texts names = {0};
    for (size_t i = 0; i < record->count; i++)
        if (mrac_after(folder, record->arrays[i].name))
            MRAC_APPEND(scope, names.items, names.count, record->arrays[i].name + strlen(folder));
    return names;
}

bool mrac_is_condition(const mrac_array *array) {
    return mrac_after(MRAC_REQUIREMENTS, array->name) || !strcmp(array->name, MRAC_SURVIVES_DELAY);
}

mrac_record mrac_record_joined(mrac_scope *scope, const mrac_record *record, const mrac_array *more,
                               size_t count) {
    mrac_record joined = {record->count + count,
                          MRAC_NEW(scope, mrac_array, record->count + count)};
    for (size_t i = 0; i < joined.count; i++)
        joined.arrays[i] = i < record->count ? record->arrays[i] : more[i - record->count];
    return joined;
}

const char *mrac_metric_name(const mrac_array *array) {
    return array->rank == 0 ? mrac_after(MRAC_METRICS, array->name) : NULL;
}

/* Returns NULL if there is no such column. `entry` counts from 0. */
static const mrac_array *find_column(mrac_scope *scope, const mrac_record *layout, const char *name,
                                     size_t *entry) {
    const mrac_array *array = mrac_record_find(layout, name);
    const char *mark = strrchr(name, '_');
    *entry = 0;
    if (array || !mark || mark[1] < '1' || mark[1] > '9')
        return array && array->rank == 0 ? array : NULL;
    char *end;
    *entry = strtoul(mark + 1, &end, 10) - 1;
    array = mrac_record_find(layout, mrac_format(scope, "%.*s", (int)(mark - name), name));
    bool fits = array && array->rank == 1 && *entry < array->shape[0] && array->shape[0] <= BLOCK;
    return fits && !*end ? array : NULL;
}

double mrac_column_value(mrac_scope *scope, const mrac_record *record, const char *name) {
    size_t entry;
    const mrac_array *array = find_column(scope, record, name, &entry);
    return array ? array->values[entry] : NAN;
}

void mrac_check_metric(mrac_scope *scope, const mrac_record *layout, const char *metric) {
    size_t entry;
    if (find_column(scope, layout, mrac_format(scope, MRAC_METRICS "%s", metric), &entry))
        return;
    mrac_texts known = {0};
    for (size_t i = 0; i < layout->count; i++) {
        const mrac_array *array = &layout->arrays[i];
        const char *name = mrac_after(MRAC_METRICS, array->name);
        if (name && array->rank == 1 && mrac_after(name, metric))
            mrac_fail(scope, MRAC_BAD_INPUT, "--metric %s: choose from %s_1 to _%zu", metric, name,
                      array->shape[0]);
        mrac_append_text(scope, &known,
                         name && array->rank ? mrac_format(scope, "%s_1", name) : name);
    }
    mrac_fail(scope, MRAC_BAD_INPUT, "--metric %s: no such metric; %s", metric,
              mrac_suggest(scope, metric, known.items, known.count));
}

bool mrac_column_read(mrac_scope *scope, mrac_results *results, size_t case_index, const char *name,
                      double *values) {
    const mrac_contents *contents = &results->contents;
    size_t entry, seeds = contents->seed_count;
    const mrac_array *array =
        find_column(scope, &contents->cases[case_index].info.layout, name, &entry);
    if (!array)
        return false;
    double block[BLOCK];
    size_t width = mrac_array_size(array), most = BLOCK / width;
    for (size_t first = 0; first < seeds; first += most) {
        size_t rows = seeds - first < most ? seeds - first : most;
        mrac_results_fetch(scope, results, case_index, array->name, first, rows, block);
        for (size_t row = 0; row < rows; row++)
            values[first + row] = block[row * width + entry];
    }
    return true;
}

const mrac_scenario *mrac_stored_scenario(mrac_scope *scope, const mrac_results *results,
                                          size_t case_index) {
    const char *yaml = results->contents.cases[case_index].info.yaml;
    return mrac_own_object(
        scope, mrac_scenario_parse(yaml, strlen(yaml), results->h5->path, NULL, scope->error));
}

bool mrac_is_under(const char *key, const char *section) {
    size_t length = strlen(section);
    return strncasecmp(key, section, length) == 0 && (!key[length] || key[length] == '.');
}

bool mrac_ends_in(const char *key, const char *last_part) {
    const char *dot = strrchr(key, '.');
    return dot && strcasecmp(dot + 1, last_part) == 0;
}

double mrac_number_in(const char *text) {
    char *end = NULL;
    double value = text && *text ? strtod(text, &end) : NAN;
    return end && !*end ? value : NAN;
}

char *mrac_trimmed(mrac_scope *scope, const char *start, const char *end) {
    while (start < end && strchr(" \t\r\n", *start))
        start++;
    while (start < end && strchr(" \t\r\n", end[-1]))
        end--;
    return mrac_copy_text(scope, start, (size_t)(end - start));
}
