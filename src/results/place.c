#include "results/place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static void release(void *object) {
    mrac_place *place = object;
    if (place->draft)
        unlink(place->draft);
    free(place->draft);
    if (place->file >= 0)
        close(place->file);
    if (place->replaced >= 0)
        close(place->replaced);
    place->draft = NULL;
    place->file = place->replaced = -1;
}

void mrac_place_expect(mrac_scope *scope, const mrac_place *place, bool written) {
    if (!written)
        mrac_fail(scope, MRAC_FAILURE, "%s: cannot write: %s", place->output.path, strerror(errno));
}

static bool exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

/* Returns -1 if another writer holds the file. The lock belongs to the open file, so HDF5 closing
 * its own descriptor does not drop it, and it does not meet the flock that h5py's readers take.
 * A file system that has no locks, as on some clusters, is still written to. */
static int open_locked(mrac_scope *scope, const mrac_place *place, const char *path, int flags) {
    int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0666);
    mrac_place_expect(scope, place, file >= 0);
    struct flock lock = {.l_type = F_WRLCK, .l_len = 1};
    bool held = fcntl(file, F_OFD_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES);
    struct stat opened, named; /* the last holder may have renamed it since it was opened */
    if (!held && !fstat(file, &opened) && !stat(path, &named) && opened.st_ino == named.st_ino)
        return file;
    close(file);
    return -1;
}

/* The name is fixed, so the next attempt takes over a draft that a kill left behind. */
static bool claim_draft(mrac_scope *scope, mrac_place *place) {
    const char *slash = strrchr(place->target, '/'), *name = slash ? slash + 1 : place->target;
    const char *draft =
        mrac_format(scope, "%.*s.%s.mrac-draft", (int)(name - place->target), place->target, name);
    place->file = open_locked(scope, place, draft, O_CREAT);
    if (place->file < 0)
        return false;
    place->draft = strdup(draft); /* release() runs after the scope has freed its later memory */
    mrac_place_expect(scope, place, place->draft && ftruncate(place->file, 0) == 0);
    return true;
}

static void claim_numbered(mrac_scope *scope, mrac_place *place) {
    const char *path = place->target, *dot = strrchr(path, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path));
    for (size_t number = 2;; number++) {
        if (!exists(place->target) && claim_draft(scope, place) && !exists(place->target))
            return;
        release(place);
        place->target = mrac_format(scope, "%.*s-%zu%s", stem, path, number, path + stem);
        place->output.path = place->target;
    }
}

static _Noreturn void refuse_busy(mrac_scope *scope, const mrac_place *place) {
    mrac_fail(scope, MRAC_BAD_INPUT, "%s: another mrac is writing this file", place->output.path);
}

static _Noreturn void refuse_taken(mrac_scope *scope, const mrac_place *place) {
    mrac_fail(scope, MRAC_BAD_INPUT, "%s: the file exists; add --force to replace it",
              place->output.path);
}

/* Only a regular file is ever replaced: never a folder, nor a device such as /dev/null. */
static int claim_existing(mrac_scope *scope, mrac_place *place) {
    struct stat status;
    if (stat(place->target, &status) != 0 || !S_ISREG(status.st_mode))
        mrac_fail(scope, MRAC_BAD_INPUT, "%s: not a regular file; name a file for the results",
                  place->output.path);
    if (place->output.policy == MRAC_OUTPUT_REFUSE)
        refuse_taken(scope, place);
    char *real = realpath(place->target, NULL);
    mrac_place_expect(scope, place, real);
    place->target = mrac_format(scope, "%s", real);
    free(real);
    int file = open_locked(scope, place, place->target, 0);
    if (file < 0)
        refuse_busy(scope, place);
    return file;
}

mrac_place *mrac_place_claim(mrac_scope *scope, const mrac_output *output) {
    mrac_place *place = MRAC_NEW(scope, mrac_place, 1);
    *place = (mrac_place){.output = *output, .target = output->path, .file = -1, .replaced = -1};
    mrac_own(scope, place, release);
    if (output->policy == MRAC_OUTPUT_NUMBER)
        claim_numbered(scope, place);
    else if (exists(output->path) && output->policy == MRAC_OUTPUT_RESUME)
        place->file = claim_existing(scope, place);
    else if (exists(output->path))
        place->replaced = claim_existing(scope, place);
    if (place->file < 0 && !claim_draft(scope, place))
        refuse_busy(scope, place);
    return place;
}

void mrac_place_check_room(mrac_scope *scope, const mrac_place *place, double bytes) {
    struct statvfs disk;
    if (!place->draft)
        return;
    mrac_place_expect(scope, place, fstatvfs(place->file, &disk) == 0);
    double room = (double)disk.f_bavail * (double)disk.f_frsize;
    bool full = disk.f_blocks > 0 && bytes > room; /* some file systems report no size at all */
    if (full || bytes > MRAC_MAX_RESULTS_BYTES)
        mrac_fail(scope, MRAC_BAD_INPUT,
                  "%s: the results need at least %.3g GB, and %s %.3g GB; use fewer seeds, a "
                  "longer simulation.sample or a lower --save",
                  place->output.path, bytes / 1e9, full ? "the disk has room for" : "the limit is",
                  (full ? room : MRAC_MAX_RESULTS_BYTES) / 1e9);
}

void mrac_place_publish(mrac_scope *scope, mrac_place *place) {
    if (place->replaced < 0 && exists(place->target))
        refuse_taken(scope, place);
    mrac_place_expect(scope, place, rename(place->draft, place->target) == 0);
    free(place->draft);
    place->draft = NULL;
    if (place->replaced >= 0)
        close(place->replaced);
    place->replaced = -1;
}

bool mrac_place_cancelled(const mrac_place *place) {
    return place->output.cancelled && place->output.cancelled(place->output.context);
}

void mrac_place_poll(mrac_scope *scope, const mrac_place *place) {
    if (mrac_place_cancelled(place))
        mrac_fail(scope, MRAC_INTERRUPTED, "interrupted");
}

void mrac_place_advance(mrac_scope *scope, const mrac_place *place, const char *step, size_t done,
                        size_t all) {
    if (place->output.preparing)
        place->output.preparing(place->output.context, step, done, all);
    mrac_place_poll(scope, place);
}
