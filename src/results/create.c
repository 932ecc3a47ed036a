/* The structure of a new file. Every axis has a dimension scale, as netCDF and xarray expect. */
#include "results/reader.h"
#include "results/writer.h"

#include <hdf5_hl.h>

/* An entry of a scale's REFERENCE_LIST. H5DSattach_scale rewrites that list for every array, which
 * doubles the time to lay out a case. So both ends of each link are written here, as "HDF5
 * Dimension Scale Specification and Design Notes" defines them. */
typedef struct {
    hobj_ref_t dataset;
    int dimension, padding;
} axis_use;

typedef struct {
    const char *name;
    hobj_ref_t scale;
    mrac_list uses;
} axis;

typedef struct {
    mrac_h5 *h5;
    hid_t links, groups, arrays; /* creation properties */
    hid_t scale_list, use;       /* the types of DIMENSION_LIST and REFERENCE_LIST */
    hsize_t seeds;
    /* The case being made. */
    hid_t group;
    mrac_scope *scratch;
    axis *axes;
    size_t axis_count;
} maker;

static hid_t new_group(const maker *make, hid_t parent, const char *name) {
    return mrac_h5_keep(make->h5, H5Gcreate2(parent, name, H5P_DEFAULT, make->groups, H5P_DEFAULT));
}

static hid_t new_dataset(const maker *make, const char *name, hid_t type, int rank,
                         const hsize_t *shape, hid_t properties) {
    hid_t space = mrac_h5_keep(make->h5, H5Screate_simple(rank, shape, NULL));
    return mrac_h5_keep(
        make->h5, H5Dcreate2(make->group, name, type, space, make->links, properties, H5P_DEFAULT));
}

static hobj_ref_t reference_to(const maker *make, hid_t dataset) {
    hobj_ref_t reference;
    mrac_h5_check(make->h5, H5Rcreate(&reference, dataset, ".", H5R_OBJECT, -1));
    return reference;
}

static axis *add_axis(maker *make, hid_t dataset, const char *name, const char *title) {
    mrac_h5_check(make->h5, H5DSset_scale(dataset, title));
    MRAC_APPEND(make->scratch, make->axes, make->axis_count,
                (axis){name, reference_to(make, dataset)});
    return &make->axes[make->axis_count - 1];
}

/* An axis without coordinates takes no storage, and bears the mark by which netCDF knows it. */
static axis *find_axis(maker *make, const char *name, hsize_t length) {
    axis *known = MRAC_NAMED(make->axes, make->axis_count, name);
    if (known)
        return known;
    return add_axis(make, new_dataset(make, name, H5T_NATIVE_FLOAT, 1, &length, H5P_DEFAULT), name,
                    "This is a netCDF dimension but not a netCDF variable.");
}

static void attach_axes(maker *make, hid_t dataset, int rank, const char *const *names,
                        const hsize_t *shape) {
    hobj_ref_t scales[MRAC_MAX_RANK + 1], self = reference_to(make, dataset);
    hvl_t lists[MRAC_MAX_RANK + 1];
    for (int i = 0; i < rank; i++) {
        axis *own = find_axis(make, names[i], shape[i]);
        MRAC_LIST_ADD(make->scratch, own->uses, axis_use, self, i);
        scales[i] = own->scale;
        lists[i] = (hvl_t){1, &scales[i]};
    }
    mrac_h5_put(make->h5, dataset, "DIMENSION_LIST", make->scale_list, &(hsize_t){(hsize_t)rank},
                lists);
}

/* An array that is named after its only axis, such as `time`, is that axis's coordinates. */
static bool is_axis(const char *name, int rank, const char *const *axes) {
    return rank == 1 && strcmp(name, axes[0]) == 0;
}

static haddr_t add_array(maker *make, const mrac_array *array, hid_t type, bool per_run) {
    mrac_h5 *h5 = make->h5;
    size_t depth = h5->depth;
    hsize_t shape[MRAC_MAX_RANK + 1] = {make->seeds};
    const char *axes[MRAC_MAX_RANK + 1] = {"seed"};
    int rank = per_run;
    for (int i = 0; i < array->rank; i++, rank++) {
        shape[rank] = array->shape[i];
        axes[rank] = array->axes[i];
    }
    hid_t dataset = new_dataset(make, array->name, type, rank, shape, make->arrays);
    mrac_h5_put(h5, dataset, "axes", MRAC_H5_TEXT, &(hsize_t){(hsize_t)rank}, axes);
    if (is_axis(array->name, rank, axes))
        add_axis(make, dataset, array->name, array->name);
    else if (rank)
        attach_axes(make, dataset, rank, axes, shape);
    haddr_t offset = H5Dget_offset(dataset);
    mrac_h5_expect(h5, offset != HADDR_UNDEF);
    mrac_h5_close(h5, depth);
    return offset;
}

static void add_constants(maker *make, const mrac_record *constants, bool axes, haddr_t *offsets) {
    for (size_t i = 0; i < constants->count; i++) {
        const mrac_array *array = &constants->arrays[i];
        if (is_axis(array->name, array->rank, array->axes) == axes)
            offsets[i] = add_array(make, array, H5T_NATIVE_DOUBLE, false);
    }
}

static void add_case(maker *make, const mrac_case *item, mrac_offsets *offsets) {
    const mrac_model_info *info = &item->info;
    mrac_attributes_write(make->h5, make->group, mrac_case_attributes, item);
    offsets->seed = add_array(make, &(mrac_array){.name = "seed"}, H5T_NATIVE_UINT64, true);
    offsets->status = add_array(make, &(mrac_array){.name = "status"}, H5T_NATIVE_UINT8, true);
    add_constants(make, &info->constants, true, offsets->constants);
    add_constants(make, &info->constants, false, offsets->constants);
    for (size_t i = 0; i < info->layout.count; i++)
        offsets->layout[i] = add_array(make, &info->layout.arrays[i], H5T_NATIVE_DOUBLE, true);
    for (const axis *own = make->axes; own < make->axes + make->axis_count; own++) {
        size_t depth = make->h5->depth;
        hid_t scale = mrac_h5_keep(make->h5, H5Dopen2(make->group, own->name, H5P_DEFAULT));
        if (own->uses.count)
            mrac_h5_put(make->h5, scale, "REFERENCE_LIST", make->use, &(hsize_t){own->uses.count},
                        own->uses.items);
        mrac_h5_close(make->h5, depth);
    }
}

static maker new_maker(mrac_h5 *h5, size_t seeds) {
    maker make = {.h5 = h5, .seeds = seeds};
    make.links = mrac_h5_keep(h5, H5Pcreate(H5P_LINK_CREATE));
    make.groups = mrac_h5_keep(h5, H5Pcreate(H5P_GROUP_CREATE));
    make.arrays = mrac_h5_keep(h5, H5Pcreate(H5P_DATASET_CREATE));
    make.scale_list = mrac_h5_keep(h5, H5Tvlen_create(H5T_STD_REF_OBJ));
    make.use = mrac_h5_keep(h5, H5Tcreate(H5T_COMPOUND, sizeof(axis_use)));
    mrac_h5_check(h5, H5Tinsert(make.use, "dataset", offsetof(axis_use, dataset), H5T_STD_REF_OBJ));
    mrac_h5_check(h5,
                  H5Tinsert(make.use, "dimension", offsetof(axis_use, dimension), H5T_NATIVE_INT));
    unsigned order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
    mrac_h5_check(h5, H5Pset_create_intermediate_group(make.links, true));
    mrac_h5_check(h5, H5Pset_link_creation_order(make.groups, order));
    mrac_h5_check(h5, H5Pset_alloc_time(make.arrays, H5D_ALLOC_TIME_EARLY));
    mrac_h5_check(h5, H5Pset_fill_time(make.arrays, H5D_FILL_TIME_NEVER));
    return make;
}

/* The 1.8 format is the one that every MATLAB reads. */
static hid_t new_file(mrac_h5 *h5, const char *path, const mrac_contents *contents) {
    hid_t access = mrac_h5_access(h5);
    mrac_h5_check(h5, H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
    hid_t file = mrac_h5_keep(h5, H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    mrac_h5_put(h5, file, "format", MRAC_H5_TEXT, NULL, &(const char *){"mrac"});
    mrac_h5_put(h5, file, "format_version", H5T_NATIVE_INT, NULL, &(int){MRAC_FORMAT_VERSION});
    mrac_attributes_write(h5, file, mrac_root_attributes, contents);
    return file;
}

void mrac_writer_lay_out(mrac_scope *scope, const mrac_writer *writer) {
    const mrac_contents *contents = writer->contents;
    mrac_h5 *h5 = mrac_h5_new(scope, writer->file->output.path, true);
    maker make = new_maker(h5, contents->seed_count);
    hid_t cases = new_group(&make, new_file(h5, writer->file->draft, contents), "cases");
    for (size_t i = 0, depth = h5->depth; i < contents->case_count; i++) {
        mrac_output_advance(scope, writer->file, "cases laid out in the file", i,
                            contents->case_count);
        make.group = new_group(&make, cases, mrac_format(scope, "%zu", i));
        make.scratch = mrac_scratch_begin(scope);
        make.axis_count = 0;
        add_case(&make, &contents->cases[i], &writer->offsets[i]);
        mrac_scratch_end(make.scratch);
        mrac_h5_close(h5, depth);
    }
    mrac_h5_close(h5, 0);
}
