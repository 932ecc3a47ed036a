/* The objects that the process owns, and their release when it exits. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct owned_object {
    struct owned_object *older;
    void *object;
    void (*release)(void *);
} owned_object;

static owned_object *owned_objects;

void *cli_own(void *object, void (*release)(void *), const mrac_error *error) {
    if (!object && error)
        cli_fail(error->code, "%s", error->message);
    owned_object *newest = object ? malloc(sizeof *newest) : NULL;
    if (!newest) {
        fputs("mrac: out of memory\n", stderr);
        cli_exit(MRAC_FAILURE);
    }
    *newest = (owned_object){owned_objects, object, release};
    owned_objects = newest;
    return object;
}

void *cli_allocate(size_t count, size_t size) {
    return cli_own(calloc(count ? count : 1, size), free, NULL);
}

void cli_exit(int status) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "mrac: cannot write to standard output: %s\n", strerror(errno));
        status = MRAC_FAILURE;
    }
    while (owned_objects) {
        owned_object *newest = owned_objects;
        owned_objects = newest->older;
        newest->release(newest->object);
        free(newest);
    }
    exit(status);
}

void cli_check(mrac_code code, const mrac_error *error) {
    if (code != MRAC_OK)
        cli_fail(code, "%s", error->message);
}
