#include "scenario/files.h"

#include "scenario/maxima.h"

#include <errno.h>
#include <sys/stat.h>
#include <zip.h>

MRAC_RELEASER(close_file, fclose)
MRAC_RELEASER(close_archive, zip_discard)

char *mrac_read_file(mrac_scope *scope, const char *path, size_t *length, const char **problem) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(mrac_own(scope, file, close_file)), &status) != 0) {
        *problem = strerror(errno);
        return NULL;
    }
    /* A pipe does not say how long it is. */
    bool is_short = S_ISREG(status.st_mode) && status.st_size < MRAC_MAX_FILE_BYTES;
    size_t room = (is_short ? (size_t)status.st_size : MRAC_MAX_FILE_BYTES) + 1;
    char *text = mrac_allocate_array(scope, room + 1, 1);
    *length = fread(text, 1, room, file);
    if (!ferror(file) && *length <= MRAC_MAX_FILE_BYTES)
        return text;
    *problem = ferror(file) ? strerror(errno)
                            : mrac_format(scope, "larger than the limit of %d MB",
                                          MRAC_MAX_FILE_BYTES >> 20);
    return NULL;
}

/* The bytes of a printable UTF-8 character, or 0 if the text does not start with one. */
static size_t printable_length(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    if (*c < 0x80)
        return *c >= ' ' && *c != 0x7f;
    size_t length = *c < 0xc2 ? 0 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : *c < 0xf5 ? 4 : 0;
    for (size_t i = 1; i < length; i++)
        if (c[i] >> 6 != 2)
            return 0;
    return length;
}

char *mrac_make_printable(char *text, const char *allowed) {
    for (char *c = text; *c;) {
        size_t length = printable_length(c);
        if (!length && !strchr(allowed, *c))
            *c = '?';
        c += length ? length : 1;
    }
    return text;
}

mrac_zip mrac_zip_open(mrac_scope *scope, const char *path, size_t room) {
    int code;
    mrac_zip zip = {zip_open(path, ZIP_RDONLY, &code), .room = room};
    if (!zip.archive)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  code == ZIP_ER_NOENT  ? "there is no such file"
                  : code == ZIP_ER_OPEN ? "it cannot be opened"
                                        : "it is damaged, or is not a zip archive");
    mrac_own(scope, zip.archive, close_archive);
    for (const char *name; (name = zip_get_name(zip.archive, zip.names.count, 0));)
        MRAC_APPEND(scope, zip.names.items, zip.names.count, name);
    return zip;
}

/* The checksum is compared when a read passes the end, so one more byte is asked for. */
const char *mrac_zip_read(mrac_scope *scope, mrac_zip *zip, const char *name, size_t *length) {
    zip_stat_t entry;
    if (zip_stat(zip->archive, name, 0, &entry) != 0)
        mrac_fail(scope, MRAC_BAD_INPUT, "it holds no %.200s", name);
    if (entry.size > zip->room)
        mrac_fail(scope, MRAC_BAD_INPUT, "%.200s unpacks to %.0f MB, and the limit leaves %zu MB",
                  name, (double)entry.size / (1 << 20), zip->room >> 20);
    zip->room -= *length = entry.size;
    char *bytes = mrac_allocate_array(scope, *length + 1, 1);
    zip_file_t *file = zip_fopen_index(zip->archive, entry.index, 0);
    bool whole = file && zip_fread(file, bytes, *length) == (zip_int64_t)*length &&
                 zip_fread(file, bytes + *length, 1) == 0;
    if (file)
        zip_fclose(file);
    if (!whole)
        mrac_fail(scope, MRAC_BAD_INPUT, "its entry %.200s is damaged or encrypted", name);
    return bytes;
}
