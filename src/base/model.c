#include "base/model.h"

const char *mrac_version(void) {
    return MRAC_VERSION;
}

size_t mrac_array_size(const mrac_array *array) {
    size_t size = 1;
    for (int i = 0; i < array->rank; i++)
        size *= array->shape[i];
    return size;
}

const mrac_array *mrac_record_find(const mrac_record *record, const char *name) {
    return MRAC_NAMED(record->arrays, record->count, name);
}

double *mrac_record_values(const mrac_record *record, const char *name) {
    const mrac_array *array = mrac_record_find(record, name);
    return array ? array->values : NULL;
}

double *mrac_record_member(const mrac_record *record, const char *group, const char *name) {
    for (size_t i = 0; i < record->count; i++) {
        const char *rest = mrac_after(group, record->arrays[i].name);
        if (rest && *rest == '/' && strcmp(rest + 1, name) == 0)
            return record->arrays[i].values;
    }
    return NULL;
}

void mrac_record_add(mrac_scope *scope, mrac_record *record, const char *name,
                     const mrac_axis *axes, const double *values) {
    mrac_array array = {.name = name};
    for (; axes && axes[array.rank].name; array.rank++) {
        array.axes[array.rank] = axes[array.rank].name;
        array.shape[array.rank] = axes[array.rank].length;
    }
    if (mrac_array_size(&array) == 0)
        return;
    if (values)
        array.values = mrac_copy_numbers(scope, values, mrac_array_size(&array));
    MRAC_APPEND(scope, record->arrays, record->count, array);
}

void mrac_record_add_scalar(mrac_scope *scope, mrac_record *layout, const char *group,
                            const char *name) {
    mrac_record_add(scope, layout, mrac_format(scope, "%s/%s", group, name), NULL, NULL);
}

void mrac_model_free(mrac_model *model) {
    mrac_object_free(model);
}

const mrac_model_info *mrac_model_describe(const mrac_model *model) {
    return &model->info;
}

mrac_code mrac_model_check_seed(const mrac_model *model, uint64_t seed, mrac_error *error) {
    return MRAC_TRY_APART(scope, error, {
        scope->root = model->scope.root;
        if (model->kind->check_seed)
            model->kind->check_seed(scope, model, seed);
    });
}

static void start_runner(mrac_runner *runner, const mrac_model *model) {
    mrac_scope *scope = &runner->scope;
    runner->model = model;
    scope->root = model->scope.root;
    const mrac_record *layout = &model->info.layout;
    runner->record.count = layout->count;
    runner->record.arrays = MRAC_NEW(scope, mrac_array, layout->count);
    for (size_t i = 0; i < layout->count; i++) {
        mrac_array *array = &runner->record.arrays[i];
        *array = layout->arrays[i];
        array->values = MRAC_NEW(scope, double, mrac_array_size(array));
    }
    model->kind->start(runner);
}

mrac_runner *mrac_runner_new(const mrac_model *model, mrac_error *error) {
    mrac_runner *runner = calloc(1, model->kind->runner_size);
    return MRAC_CONSTRUCT(runner, error, start_runner(runner, model));
}

void mrac_runner_free(mrac_runner *runner) {
    mrac_object_free(runner);
}

void mrac_runner_watch(mrac_runner *runner, bool (*cancelled)(void *), void *context) {
    runner->scope.cancelled = cancelled;
    runner->scope.context = context;
}

static const mrac_record *fill_record(mrac_runner *runner, void (*fill)(mrac_runner *, uint64_t),
                                      uint64_t seed, mrac_error *error) {
    mrac_record *record = &runner->record;
    *record = (mrac_record){.count = record->count, .arrays = record->arrays};
    for (size_t i = 0; i < record->count; i++)
        for (size_t k = mrac_array_size(&record->arrays[i]); k-- > 0;)
            record->arrays[i].values[k] = NAN;
    return MRAC_TRY(&runner->scope, error, if (fill) fill(runner, seed)) == MRAC_OK ? record : NULL;
}

const mrac_record *mrac_run(mrac_runner *runner, uint64_t seed, mrac_error *error) {
    return fill_record(runner, runner->model->kind->run, seed, error);
}

const mrac_record *mrac_check(mrac_runner *runner, uint64_t seed, mrac_error *error) {
    return fill_record(runner, runner->model->kind->check, seed, error);
}

mrac_runner *mrac_inner_runner(mrac_scope *scope, const mrac_model *model) {
    mrac_runner *runner = mrac_own_object(scope, mrac_runner_new(model, scope->error));
    mrac_runner_watch(runner, mrac_scope_cancelled, scope);
    return runner;
}

const mrac_record *mrac_inner_run(mrac_scope *scope, mrac_runner *runner, uint64_t seed) {
    const mrac_record *record = mrac_run(runner, seed, scope->error);
    if (!record)
        mrac_rethrow(scope);
    return record;
}
