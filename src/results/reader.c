#include "results/reader.h"

#include "design/reasons.h"
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Only a regular file is looked at: reading from a pipe would take the bytes away. */
bool mrac_is_results_file(const char *path) {
    static const char signature[] = "\211HDF\r\n\032\n";
    char start[sizeof signature] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    bool found = fread(start, sizeof start - 1, 1, file) && strcmp(start, signature) == 0;
    fclose(file);
    return found;
}

static _Noreturn void refuse_foreign(const mrac_h5 *h5) {
    mrac_fail(h5->scope, MRAC_BAD_INPUT, "%s: not an mrac results file", h5->path);
}

static hid_t open_file(mrac_h5 *h5) {
    if (access(h5->path, R_OK) != 0)
        mrac_fail(h5->scope, MRAC_BAD_INPUT, "%s: cannot read: %s", h5->path, strerror(errno));
    if (!mrac_is_results_file(h5->path))
        refuse_foreign(h5);
    hid_t file = mrac_h5_open(h5);
    if (!H5Aexists(file, "format") || strcmp(mrac_h5_get_text(h5, file, "format"), "mrac") != 0)
        refuse_foreign(h5);
    int version = mrac_h5_get_integer(h5, file, "format_version");
    if (version > MRAC_FORMAT_VERSION)
        mrac_fail(h5->scope, MRAC_BAD_INPUT,
                  "%s: the file has format version %d, and this mrac reads up to %d; use a newer "
                  "mrac",
                  h5->path, version, MRAC_FORMAT_VERSION);
    return file;
}

hid_t mrac_results_object(const mrac_results *results, size_t case_index, const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "cases/%zu/%s", case_index, name);
    return H5Oopen(results->file, path, H5P_DEFAULT);
}

/* Returns the rank. */
static int read_shape(mrac_h5 *h5, hid_t dataset, hsize_t shape[H5S_MAX_RANK]) {
    int rank = H5Sget_simple_extent_dims(mrac_h5_keep(h5, H5Dget_space(dataset)), shape, NULL);
    mrac_h5_check(h5, rank);
    return rank;
}

static void read_column(mrac_results *results, size_t case_index, const char *name, hid_t type,
                        void *values) {
    mrac_h5 *h5 = results->h5;
    hsize_t shape[H5S_MAX_RANK];
    hid_t dataset = mrac_h5_keep(h5, mrac_results_object(results, case_index, name));
    mrac_h5_expect(h5,
                   read_shape(h5, dataset, shape) == 1 && shape[0] == results->contents.seed_count);
    mrac_h5_check(h5, H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
}

static void read_seeds(mrac_results *results) {
    mrac_h5 *h5 = results->h5;
    mrac_contents *contents = &results->contents;
    hsize_t shape[H5S_MAX_RANK] = {0};
    read_shape(h5, mrac_h5_keep(h5, mrac_results_object(results, 0, "seed")), shape);
    mrac_h5_expect(h5, shape[0] > 0);
    mrac_check_counts(h5->scope, (double)contents->case_count, (double)shape[0]);
    contents->seed_count = shape[0];
    contents->seeds = MRAC_NEW(h5->scope, uint64_t, contents->seed_count);
    read_column(results, 0, "seed", H5T_NATIVE_UINT64, contents->seeds);
    for (size_t i = 1; i < contents->seed_count; i++)
        mrac_h5_expect(h5, contents->seeds[i - 1] < contents->seeds[i]);
}

static void describe_array(mrac_results *results, hid_t dataset, const char *name,
                           mrac_model_info *info) {
    mrac_h5 *h5 = results->h5;
    hsize_t shape[H5S_MAX_RANK] = {0};
    int rank = read_shape(h5, dataset, shape);
    mrac_texts axes = mrac_h5_get_texts(h5, dataset, "axes");
    int per_run = axes.count > 0 && strcmp(axes.items[0], "seed") == 0;
    mrac_h5_expect(h5, axes.count == (size_t)rank && rank - per_run <= MRAC_MAX_RANK &&
                           (!per_run || shape[0] == results->contents.seed_count));
    mrac_record *record = per_run ? &info->layout : &info->constants;
    mrac_array *array = &record->arrays[record->count++];
    *array = (mrac_array){.name = name, .rank = rank - per_run};
    for (int i = 0; i < array->rank; i++) {
        mrac_h5_expect(h5, shape[i + per_run] > 0);
        array->shape[i] = shape[i + per_run];
        array->axes[i] = axes.items[i + per_run];
    }
}

/* Only datasets with the attribute `axes` are mrac's. Any that a user has added are ignored. */
static void describe_arrays(mrac_results *results, hid_t group, mrac_model_info *info) {
    mrac_h5 *h5 = results->h5;
    mrac_texts names = mrac_h5_list(h5, group);
    info->layout.arrays = MRAC_NEW(h5->scope, mrac_array, names.count);
    info->constants.arrays = MRAC_NEW(h5->scope, mrac_array, names.count);
    for (size_t i = 0, depth = h5->depth; i < names.count; i++) {
        const char *name = names.items[i];
        hid_t object = mrac_h5_keep(h5, H5Oopen(group, name, H5P_DEFAULT));
        if (strcmp(name, "seed") != 0 && strcmp(name, "status") != 0 && H5Aexists(object, "axes"))
            describe_array(results, object, name, info);
        mrac_h5_close(h5, depth);
    }
}

static void read_case(mrac_results *results, size_t index) {
    mrac_h5 *h5 = results->h5;
    size_t depth = h5->depth, seeds = results->contents.seed_count;
    mrac_case *item = &results->contents.cases[index];
    hid_t group = mrac_h5_keep(h5, mrac_results_object(results, index, "."));
    mrac_attributes_read(h5, group, mrac_case_attributes, item);
    describe_arrays(results, group, &item->info);
    mrac_h5_expect(h5, item->keys.count == item->values.count &&
                           mrac_case_bytes(&item->info, (double)seeds) <= MRAC_MAX_RESULTS_BYTES);
    uint8_t *status = results->status + index * seeds;
    read_column(results, index, "status", H5T_NATIVE_UINT8, status);
    for (size_t i = 0; i < seeds; i++)
        mrac_h5_expect(h5, status[i] <= MRAC_FAILED);
    mrac_h5_close(h5, depth);
}

static void open_results(mrac_results *results, const char *path) {
    mrac_scope *scope = &results->scope;
    mrac_contents *contents = &results->contents;
    mrac_h5 *h5 = results->h5 = mrac_h5_new(scope, path, false);
    results->file = open_file(h5);
    size_t depth = h5->depth;
    mrac_attributes_read(h5, results->file, mrac_root_attributes, contents);
    H5G_info_t cases;
    mrac_h5_check(h5, H5Gget_info_by_name(results->file, "cases", &cases, H5P_DEFAULT));
    contents->case_count = cases.nlinks;
    read_seeds(results);
    contents->cases = MRAC_NEW(scope, mrac_case, contents->case_count);
    results->status = MRAC_NEW(scope, uint8_t, contents->case_count * contents->seed_count);
    for (size_t i = 0; i < contents->case_count; i++)
        read_case(results, i);
    mrac_h5_close(h5, depth);
}

mrac_results *mrac_results_open(const char *path, mrac_error *error) {
    mrac_results *results = calloc(1, sizeof *results);
    return MRAC_CONSTRUCT(results, error, open_results(results, path));
}

void mrac_results_close(mrac_results *results) {
    mrac_object_free(results);
}

mrac_results *mrac_results_borrow(mrac_scope *scope, const char *path) {
    return mrac_own_object(scope, mrac_results_open(path, scope->error));
}

const mrac_contents *mrac_results_contents(const mrac_results *results) {
    return &results->contents;
}

const uint8_t *mrac_results_status(const mrac_results *results, size_t case_index) {
    return results->status + case_index * results->contents.seed_count;
}

/* A kill may have left part of a pending row written, so such a row reads as NaN. */
static void read_rows(mrac_results *results, size_t case_index, const mrac_array *array,
                      size_t first, size_t count, double *values) {
    mrac_h5 *h5 = results->h5;
    hid_t dataset = mrac_h5_keep(h5, mrac_results_object(results, case_index, array->name));
    hsize_t start[H5S_MAX_RANK] = {first}, shape[H5S_MAX_RANK];
    int rank = read_shape(h5, dataset, shape);
    shape[0] = count;
    hid_t from = mrac_h5_keep(h5, H5Dget_space(dataset));
    hid_t to = mrac_h5_keep(h5, H5Screate_simple(rank, shape, NULL));
    mrac_h5_check(h5, H5Sselect_hyperslab(from, H5S_SELECT_SET, start, NULL, shape, NULL));
    mrac_h5_check(h5, H5Dread(dataset, H5T_NATIVE_DOUBLE, to, from, H5P_DEFAULT, values));
    const uint8_t *status = mrac_results_status(results, case_index) + first;
    for (size_t row = 0, size = mrac_array_size(array); row < count; row++)
        for (size_t i = 0; status[row] == MRAC_PENDING && i < size; i++)
            values[row * size + i] = NAN;
}

/* Files of version 0.2.0 keep the guarantee of a run that left the ball. */
static void revise_guarantees(mrac_results *results, size_t case_index, const mrac_array *array,
                              size_t first, size_t count, double *values) {
    const mrac_record *layout = &results->contents.cases[case_index].info.layout;
    const mrac_array *radius = mrac_record_find(layout, "metrics/max_radius");
    if (!radius || radius->rank || array->rank)
        return;
    mrac_scope *scratch = mrac_scratch_begin(&results->scope);
    double *radii = MRAC_NEW(scratch, double, count);
    read_rows(results, case_index, radius, first, count, radii);
    bool are_reasons = strcmp(array->name, "guarantee") != 0;
    for (size_t i = 0; i < count; i++)
        if (are_reasons && values[i] >= 0 && values[i] < MRAC_REASONS)
            values[i] = mrac_reason_after_run((mrac_reason)values[i], radii[i]);
        else if (!are_reasons && radii[i] > 1 && values[i] > MRAC_GUARANTEE_VOID)
            values[i] = MRAC_GUARANTEE_VOID;
    mrac_scratch_end(scratch);
}

static void read_array(mrac_results *results, size_t case_index, const char *name, size_t first,
                       size_t count, double *values) {
    mrac_h5 *h5 = results->h5;
    const mrac_model_info *info = &results->contents.cases[case_index].info;
    const mrac_array *rows = mrac_record_find(&info->layout, name);
    if (rows && rows->values) { /* a requirement that was judged after the runs */
        memcpy(values, rows->values + first, count * sizeof(double));
    } else if (rows) {
        read_rows(results, case_index, rows, first, count, values);
        if (mrac_is_among(name, "guarantee guarantee_reason"))
            revise_guarantees(results, case_index, rows, first, count, values);
    } else if (mrac_record_find(&info->constants, name)) {
        hid_t dataset = mrac_h5_keep(h5, mrac_results_object(results, case_index, name));
        mrac_h5_check(h5,
                      H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    } else {
        mrac_fail(h5->scope, MRAC_BAD_INPUT, "%s: case %zu has no %s", h5->path, case_index, name);
    }
}

mrac_code mrac_results_read(mrac_results *results, size_t case_index, const char *name,
                            size_t first, size_t count, double *values, mrac_error *error) {
    size_t depth = results->h5->depth;
    MRAC_TRY(&results->scope, error, read_array(results, case_index, name, first, count, values));
    mrac_h5_drop(results->h5, depth);
    return error->code;
}

void mrac_results_fetch(mrac_scope *scope, mrac_results *results, size_t case_index,
                        const char *name, size_t first, size_t count, double *values) {
    if (mrac_results_read(results, case_index, name, first, count, values, scope->error))
        mrac_rethrow(scope);
}
