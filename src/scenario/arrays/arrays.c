/* Each reader fails with the cause alone, and its `name` may be NULL. */
#include "scenario/arrays/arrays.h"

#include "scenario/maxima.h"
#include "scenario/reader.h"

#include <errno.h>
#include <hdf5.h>
#include <hdf5_hl.h>
#include <matio.h>
#include <unistd.h>
#include <zlib.h>

static const char *whole_file(mrac_scope *scope, const char *file, size_t *length) {
    const char *problem, *bytes = mrac_read_file(scope, file, length, &problem);
    if (!bytes)
        mrac_fail(scope, MRAC_BAD_INPUT, "%s", problem);
    return bytes;
}

static _Noreturn void refuse_array(mrac_scope *scope, const char *name, const char *what) {
    mrac_fail(scope, MRAC_BAD_INPUT, "'%.100s' is %s; save it as a full matrix of real numbers",
              name, what);
}

/* The one of a file's `names` that is `name`, or else its only one. */
static const char *choose_array(mrac_scope *scope, mrac_texts names, const char *name) {
    if (!names.count)
        mrac_fail(scope, MRAC_BAD_INPUT, "it holds no arrays");
    if (name ? mrac_has_text(names, name) : names.count == 1)
        return name ? name : names.items[0];
    mrac_fail(scope, MRAC_BAD_INPUT, "%s; %s",
              name ? mrac_format(scope, "it holds no '%.100s'", name)
                   : "it holds several arrays, so choose one with {file: ..., name: ...}",
              mrac_suggest(scope, name ? name : "", names.items, names.count));
}

/* Refuses an array that is empty, too large or no matrix, and otherwise counts its entries. */
static size_t count_entries(mrac_scope *scope, const mrac_stored_array *array) {
    double count = 1;
    for (size_t i = 0; i < array->rank; i++)
        count *= (double)array->shape[i];
    if (array->rank > 2 || count == 0)
        refuse_array(scope, array->name,
                     count > 0 ? mrac_format(scope, "an array with %zu axes", array->rank)
                               : "empty");
    if (count > MRAC_MAX_MATRIX_ENTRIES)
        mrac_fail(scope, MRAC_BAD_INPUT, "'%.100s' has %.0f entries; the limit is %d", array->name,
                  count, MRAC_MAX_MATRIX_ENTRIES);
    return (size_t)count;
}

mrac_node *mrac_array_node(mrac_scope *scope, const mrac_stored_array *array) {
    size_t count = count_entries(scope, array);
    size_t columns = array->rank == 2 ? array->shape[1] : 1, rows = count / columns;
    mrac_text_stream *out = mrac_text_open(scope);
    fputc('[', out->file);
    for (size_t k = 0; k < count; k++) {
        size_t row = k / columns, column = k % columns;
        double number = mrac_stored_number(array->type, array->data,
                                           array->column_major ? row + column * rows : k);
        if (k > 0)
            fputs(column ? " " : "; ", out->file);
        if (isfinite(number))
            fprintf(out->file, "%.17g", number);
        else
            fprintf(out->file, "%s%s", number < 0 ? "-" : "", isnan(number) ? "NaN" : "Inf");
    }
    fputs(array->type.kind == 'b' ? "] > 0" : "]", out->file); /* which makes it a mask */
    return mrac_scalar_new(scope, mrac_text_close(out));
}

/* ---- NumPy's .npy, which is a header and the raw numbers, and .npz, a zip archive of those ----
 * The header is text: {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), } */

static _Noreturn void refuse_npy(mrac_scope *scope) {
    mrac_fail(scope, MRAC_BAD_INPUT, "it is damaged, or was not saved by NumPy");
}

static const char *header_value(mrac_scope *scope, const char *header, const char *key) {
    const char *found = strstr(header, key);
    if (!found)
        refuse_npy(scope);
    return found + strlen(key) + strspn(found + strlen(key), "': (");
}

static mrac_number_type read_type(mrac_scope *scope, const char *descr, const char *name) {
    if (!*descr || !strchr("<>|=", *descr) || !descr[1])
        refuse_array(scope, name, "an array of records");
    mrac_number_type type = {descr[1], strtoul(descr + 2, NULL, 10), *descr == '>'};
    if (type.kind == 'c')
        refuse_array(scope, name, "complex");
    if (!strchr("fiub", type.kind))
        refuse_array(scope, name, type.kind == 'O' ? "a pickled object" : "not made of numbers");
    if (type.size != 8 && type.size != 4 && (type.kind == 'f' || type.size - 1 > 1))
        refuse_array(scope, name, "in neither single nor double precision");
    return type;
}

static mrac_node *parse_npy(mrac_scope *scope, const char *bytes, size_t length, const char *name) {
    enum { VERSION = 6, HEADER_LENGTH = 8, SHORTEST = 16 }; /* the first two are places */
    if (length < SHORTEST || memcmp(bytes, "\223NUMPY", VERSION) != 0)
        refuse_npy(scope);
    mrac_number_type field = {'u', bytes[VERSION] == 1 ? 2 : 4};
    size_t start = HEADER_LENGTH + field.size;
    size_t end = start + (size_t)mrac_stored_number(field, bytes + HEADER_LENGTH, 0);
    const char *header = end <= length ? mrac_copy_text(scope, bytes + start, end - start) : "";
    mrac_stored_array array = {
        name, .type = read_type(scope, header_value(scope, header, "descr"), name),
        .column_major = *header_value(scope, header, "fortran_order") == 'T', .data = bytes + end};
    for (char *at = (char *)header_value(scope, header, "shape");
         *at >= '0' && *at <= '9' && array.rank < MRAC_MAX_ARRAY_RANK; at += strspn(at, "L, "))
        array.shape[array.rank++] = strtoul(at, &at, 10);
    if (count_entries(scope, &array) * array.type.size > length - end)
        refuse_npy(scope);
    return mrac_array_node(scope, &array);
}

static mrac_node *read_npy(mrac_scope *scope, const char *file, const char *name) {
    if (name)
        mrac_fail(scope, MRAC_BAD_INPUT, "a .npy file holds one array, so leave out the name");
    size_t length;
    const char *bytes = whole_file(scope, file, &length);
    return parse_npy(scope, bytes, length, file);
}

static mrac_node *read_npz(mrac_scope *scope, const char *file, const char *name) {
    mrac_zip zip = mrac_zip_open(scope, file, MRAC_MAX_FILE_BYTES);
    mrac_texts names = {0};
    for (size_t i = 0; i < zip.names.count; i++) {
        const char *entry = zip.names.items[i], *dot = strrchr(entry, '.');
        if (dot && strcmp(dot, ".npy") == 0)
            MRAC_APPEND(scope, names.items, names.count,
                        mrac_copy_text(scope, entry, (size_t)(dot - entry)));
    }
    size_t length;
    name = choose_array(scope, names, name);
    const char *bytes = mrac_zip_read(scope, &zip, mrac_format(scope, "%s.npy", name), &length);
    return parse_npy(scope, bytes, length, name);
}

/* ---- A dataset of any HDF5 file ---- */

typedef struct {
    mrac_scope *scope;
    hid_t file;
    mrac_texts datasets;
} hdf5_file;

static void close_hdf5(void *self) {
    H5Fclose(((hdf5_file *)self)->file);
}

static herr_t list_dataset(hid_t root, const char *name, const H5L_info_t *link, void *context) {
    hdf5_file *self = context;
    mrac_scope *scope = self->scope;
    if (link->type == H5L_TYPE_EXTERNAL || H5LTget_dataset_ndims(root, name, &(int){0}) < 0)
        return 0;
    return -(herr_t)MRAC_TRY(scope, scope->error,
                             MRAC_APPEND(scope, self->datasets.items, self->datasets.count,
                                         mrac_format(scope, "%s", name)));
}

/* HDF5 converts any integer or floating type. The rows are those that h5py shows. */
static mrac_node *read_hdf5(mrac_scope *scope, const char *file, const char *name) {
    hdf5_file *self =
        MRAC_KEEP(scope, hdf5_file, scope, H5Fopen(file, H5F_ACC_RDONLY, H5P_DEFAULT));
    hsize_t shape[H5S_MAX_RANK];
    H5T_class_t kind;
    int rank;
    if (self->file < 0 || H5Lvisit(self->file, H5_INDEX_NAME, H5_ITER_INC, list_dataset,
                                   mrac_own(scope, self, close_hdf5)) < 0)
        mrac_fail(scope, MRAC_BAD_INPUT, "it is damaged, or is not an HDF5 file");
    name = choose_array(scope, self->datasets, name ? name + (*name == '/') : NULL);
    if (H5LTget_dataset_ndims(self->file, name, &rank) < 0 ||
        H5LTget_dataset_info(self->file, name, shape, &kind, &(size_t){0}) < 0)
        refuse_array(scope, name, "damaged");
    if (kind != H5T_INTEGER && kind != H5T_FLOAT)
        refuse_array(scope, name,
                     kind == H5T_COMPOUND ? "complex or a record" : "not made of numbers");
    mrac_stored_array array = {name, (size_t)rank, .type = {'f', sizeof(double)}};
    for (int i = 0; i < rank; i++)
        array.shape[i] = shape[i];
    double *numbers = MRAC_NEW(scope, double, count_entries(scope, &array));
    if (H5LTread_dataset_double(self->file, name, numbers) < 0)
        refuse_array(scope, name, "damaged, or compressed by a filter other than gzip");
    array.data = numbers;
    return mrac_array_node(scope, &array);
}

/* ---- MATLAB's .mat files of versions 5 to 7.3, through libmatio ---- */

MRAC_RELEASER(close_file, Mat_Close)
MRAC_RELEASER(free_variable, Mat_VarFree)

/* libmatio reports some damage only to its log, and leaves zeros in the data. */
static _Thread_local bool logged_error;

static void note_error(int level, const char *message) {
    (void)message;
    logged_error |= level <= MATIO_LOG_LEVEL_CRITICAL;
}

static void require_sound(mrac_scope *scope, bool sound) {
    if (!sound || logged_error)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "it is damaged, or is not in a binary format of MATLAB 5 or later. Use save -v7");
}

static bool inflates(const char *bytes, size_t length) {
    Bytef discarded[4096];
    z_stream stream = {(Bytef *)bytes, (uInt)length};
    int status = inflateInit(&stream);
    while (status == Z_OK && stream.total_out < 16UL * MRAC_MAX_FILE_BYTES) {
        stream.next_out = discarded;
        stream.avail_out = sizeof discarded;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

/* libmatio reads on where a file is cut short, and compares no checksum. After the header, each
 * variable is a tag of its type and its length, and then that many bytes. */
static void check_whole(mrac_scope *scope, const char *file) {
    enum { HEADER = 128, TAG = 8 };
    size_t length, at = HEADER;
    const char *bytes = whole_file(scope, file, &length);
    while (at + TAG <= length) {
        mrac_number_type word = {'u', 4, bytes[HEADER - 1] == 'I'};
        bool compressed = mrac_stored_number(word, bytes + at, 0) == MAT_T_COMPRESSED;
        size_t size = (size_t)mrac_stored_number(word, bytes + at, 1);
        at += TAG + size;
        require_sound(scope, at <= length && (!compressed || inflates(bytes + at - size, size)));
    }
}

static mrac_stored_array describe(mrac_scope *scope, const matvar_t *variable, const char *name) {
    static const char *const others[MAT_C_DOUBLE] = {[MAT_C_EMPTY] = "empty, or an object",
                                                     [MAT_C_CELL] = "a cell array",
                                                     [MAT_C_CHAR] = "text",
                                                     [MAT_C_SPARSE] = "sparse"};
    enum matio_classes class = variable->class_type;
    const char *other = class < MAT_C_DOUBLE ? others[class] : NULL;
    if (variable->isComplex)
        refuse_array(scope, name, "complex");
    if (class < MAT_C_DOUBLE || class > MAT_C_UINT64)
        refuse_array(scope, name, other ? other : "an object or a function");
    /* The classes are double and single, and then signed and unsigned integers of each size. */
    mrac_number_type type = {"ffiuiuiuiu"[class - MAT_C_DOUBLE], Mat_SizeOfClass(class)};
    if (variable->isLogical)
        type.kind = 'b';
    require_sound(scope, variable->rank >= 2 && variable->dims);
    const size_t *size = variable->dims, rank = (size_t)variable->rank;
    return (mrac_stored_array){name, rank, {size[0], size[1]}, true, type, variable->data};
}

/* Such a field of a struct is left out, since no equation could use it. */
static bool holds_no_numbers(const matvar_t *field) {
    enum matio_classes class = field->class_type;
    return class == MAT_C_CHAR || class == MAT_C_CELL || class == MAT_C_FUNCTION ||
           field->rank < 2 || !field->dims || field->dims[0] * field->dims[1] == 0;
}

static mrac_node *convert(mrac_scope *scope, matvar_t *variable, const char *name, int depth) {
    if (!variable || depth >= MRAC_MAX_DEPTH / 3)
        refuse_array(scope, name, "damaged, or nested too deeply");
    if (variable->class_type != MAT_C_STRUCT) {
        mrac_stored_array array = describe(scope, variable, name);
        size_t bytes = count_entries(scope, &array) * array.type.size;
        require_sound(scope, array.data && variable->nbytes >= bytes);
        return mrac_array_node(scope, &array);
    }
    if (variable->rank != 2 || variable->dims[0] * variable->dims[1] != 1)
        refuse_array(scope, name, "an array of structs");
    mrac_node *fields = MRAC_KEEP(scope, mrac_node, MRAC_MAP, .key = "struct");
    mrac_node **last = &fields->first;
    for (size_t i = 0; i < Mat_VarGetNumberOfFields(variable); i++) {
        matvar_t *field = Mat_VarGetStructFieldByIndex(variable, i, 0);
        const char *key = mrac_format(scope, "%s", Mat_VarGetStructFieldnames(variable)[i]);
        if (field && holds_no_numbers(field))
            continue;
        mrac_node *node = convert(scope, field, mrac_path(scope, name, key), depth + 1);
        if (node->text && strpbrk(node->text, "IN")) /* no parameter may hold Inf or NaN */
            continue;
        node->key = key;
        *last = node;
        last = &node->next;
        fields->count++;
    }
    return MRAC_KEEP(scope, mrac_node, MRAC_MAP, .count = 1, .first = fields);
}

/* A name such as P.aero.CL chooses a field. */
static mrac_node *read_mat(mrac_scope *scope, const char *file, const char *name) {
    logged_error = false;
    Mat_LogInitFunc("mrac", (void *)note_error); /* its versions differ in that const */
    mat_t *opened = Mat_Open(file, MAT_ACC_RDONLY);
    require_sound(scope,
                  opened && Mat_GetVersion(mrac_own(scope, opened, close_file)) != MAT_FT_MAT4);
    if (Mat_GetVersion(opened) == MAT_FT_MAT5)
        MRAC_WITH_SCRATCH(scratch, scope, check_whole(scratch, file));
    mrac_texts names = {0};
    size_t count = 0;
    char *const *listed = Mat_GetDir(opened, &count);
    for (size_t i = 0; listed && i < count; i++)
        mrac_append_text(scope, &names, listed[i] && *listed[i] ? listed[i] : NULL);
    require_sound(scope, true);
    char *rest = name ? mrac_format(scope, "%s", name) : NULL;
    const char *top = choose_array(scope, names, strsep(&rest, "."));
    matvar_t *variable = Mat_VarRead(opened, top);
    require_sound(scope, variable && mrac_own(scope, variable, free_variable));
    for (const char *field; (field = strsep(&rest, "."));) {
        names = (mrac_texts){Mat_VarGetNumberOfFields(variable),
                             (const char **)Mat_VarGetStructFieldnames(variable)};
        if (!names.count || variable->dims[0] * variable->dims[1] != 1)
            mrac_fail(scope, MRAC_BAD_INPUT, "'%.100s' is not a field of a single struct", name);
        variable = Mat_VarGetStructFieldByName(variable, choose_array(scope, names, field), 0);
        require_sound(scope, variable != NULL);
    }
    return convert(scope, variable, name ? name : top, 0);
}

/* ---- Any of those ---- */

typedef mrac_node *reader(mrac_scope *scope, const char *file, const char *name);

static reader *reader_of(const char *file) {
    static const struct {
        const char *ending;
        reader *read;
    } formats[] = {{".mat", read_mat},
                   {".npy", read_npy},
                   {".npz", read_npz},
                   {".h5", read_hdf5},
                   {".hdf5", read_hdf5}};
    const char *dot = strrchr(file, '.');
    for (size_t i = 0; dot && i < MRAC_LENGTH(formats); i++)
        if (strcasecmp(dot, formats[i].ending) == 0)
            return formats[i].read;
    return NULL;
}

bool mrac_is_array_file(const char *file) {
    return reader_of(file) != NULL;
}

/* The file and its bytes are released once the node has a copy of what was read. */
static void replace(mrac_scope *scope, mrac_node *node, const char *file, const char *name) {
    if (access(file, R_OK) != 0)
        mrac_fail(scope, MRAC_BAD_INPUT, "%s", strerror(errno));
    mrac_scope *scratch = mrac_scratch_begin(scope);
    mrac_node_replace(node, mrac_node_copy(scope, reader_of(file)(scratch, file, name)));
    mrac_scratch_end(scratch);
}

void mrac_inline_array(mrac_scope *scope, mrac_node *node, const char *path) {
    static const mrac_key keys[] = {
        {"file", MRAC_KEY_TEXT}, {"name", MRAC_KEY_TEXT, sizeof(char *)}, {0}};
    const char *typed[2] = {0};
    if (node->kind == MRAC_MAP)
        mrac_read_map(scope, NULL, node, path, keys, typed);
    const char *file = mrac_named_file(scope, typed[0] ? mrac_node_entry(node, "file") : node);
    mrac_code code;
    H5E_BEGIN_TRY
    code = MRAC_TRY(scope, scope->error, replace(scope, node, file, typed[1]));
    H5E_END_TRY
    if (code)
        mrac_refuse(scope, path, "cannot read %s: %s", file, scope->error->message);
    mrac_note_file(scope, file);
}
