/* What every public header shares: the export marker and errors. */
#ifndef MRAC_COMMON_H
#define MRAC_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define MRAC_API extern "C" __attribute__((visibility("default")))
#else
#define MRAC_API extern __attribute__((visibility("default")))
#endif

/* How a call ended. The values are also the exit statuses of the mrac command. */
typedef enum {
    MRAC_OK = 0,
    MRAC_FAILURE = 1,   /* out of memory, or an I/O error */
    MRAC_BAD_INPUT = 2, /* the message names the file, line and key */
    MRAC_INTERRUPTED = 130
} mrac_code;

/* Filled by any call that fails. A failed call returns NULL or a code other than MRAC_OK. */
typedef struct {
    mrac_code code;
    char message[2048];
} mrac_error;

#endif
