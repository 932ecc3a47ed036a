#include "analysis/column.h"

#include "results/reader.h"
#include <stdlib.h>
#include <string.h>

/* The numbers that are read at a time: 32 KB, which fits on the stack. */
enum { BLOCK = 4096 };

static const char *name_in_metrics(const mrac_array *array) {
    size_t length = strlen(MRAC_METRICS);
    return strncmp(array->name, MRAC_METRICS, length) == 0 ? array->name + length : NULL;
}

const char *mrac_metric_name(const mrac_array *array) {
    return array->rank == 0 ? name_in_metrics(array) : NULL;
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

void mrac_check_metric(mrac_scope *scope, const mrac_record *layout, const char *metric) {
    size_t entry;
    if (find_column(scope, layout, mrac_format(scope, MRAC_METRICS "%s", metric), &entry))
        return;
    const char *known = "";
    for (size_t i = 0; i < layout->count; i++) {
        const mrac_array *array = &layout->arrays[i];
        const char *name = name_in_metrics(array);
        if (name && array->rank == 1)
            name = mrac_format(scope, "%s_1 to _%zu", name, array->shape[0]);
        if (name)
            known = mrac_format(scope, "%s%s%s", known, *known ? ", " : "", name);
    }
    mrac_fail(scope, MRAC_BAD_INPUT, "--metric %s: no such metric; choose from %s", metric, known);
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
