/* Reads whole files, zip archives, and numbers in the binary types of other programs. A failure
 * says what is wrong, and leaves it to the caller to name the file. */
#pragma once

#include "base/scope.h"

/* A whole file, with a NUL after it. Returns NULL and sets *problem if it cannot be read. */
char *mrac_read_file(mrac_scope *scope, const char *path, size_t *length, const char **problem);

/* Puts ? for each byte that is neither `allowed` nor part of a printable UTF-8 character. */
char *mrac_make_printable(char *text, const char *allowed);

typedef struct {
    struct zip *archive;
    mrac_texts names; /* of its entries */
    size_t room;      /* the bytes that may still be unpacked */
} mrac_zip;

/* At most `room` bytes may be unpacked from it in all. */
mrac_zip mrac_zip_open(mrac_scope *scope, const char *path, size_t room);

/* The contents of an entry, with a NUL after them. */
const char *mrac_zip_read(mrac_scope *scope, mrac_zip *zip, const char *name, size_t *length);

typedef struct {
    char kind;   /* as NumPy has it: f for floating point, i signed, u unsigned, b Boolean */
    size_t size; /* 1, 2, 4 or 8 bytes; floating point has 4 or 8 */
    bool big_endian;
} mrac_number_type;

/* This machine is taken to be little-endian. */
static inline double mrac_stored_number(mrac_number_type type, const void *array, size_t index) {
    union {
        uint64_t bits;
        double wide;
        float single;
    } number = {0};
    size_t spare = 64 - 8 * type.size;
    memcpy(&number, (const char *)array + index * type.size, type.size);
    if (type.big_endian)
        number.bits = __builtin_bswap64(number.bits) >> spare;
    if (type.kind == 'f')
        return type.size == sizeof(float) ? number.single : number.wide;
    return type.kind == 'i' ? (double)((int64_t)(number.bits << spare) >> spare)
                            : (double)number.bits;
}
