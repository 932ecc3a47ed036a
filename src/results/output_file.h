/* An output's file on the disk: its lock, its hidden draft, and the rename that publishes it. */
#pragma once

#include "base/scope.h"
#include <mrac/results.h>

struct mrac_output_file {
    mrac_scope scope;
    mrac_output output;  /* with the numbered path, if the policy chose one */
    const char *target;  /* that path, or the file that it links to */
    const char *draft;   /* the hidden name; NULL once published, or when resuming */
    const char *lock;    /* the hidden file that keeps other writers out; NULL until it is held */
    const char *journal; /* the hidden scores of a search, which go when the draft is published */
    int descriptor, lock_descriptor;
    bool replaces; /* publishing will replace an old file */
    _Atomic size_t bytes_written;
};

/* mrac_output_open for a file that closes with `scope`. */
mrac_output_file *mrac_output_claim(mrac_scope *scope, const mrac_output *output);

/* Refuses an output that is one of `inputs`, by its name or through a hard or symbolic link. */
void mrac_output_protect(mrac_scope *scope, const mrac_output *output, mrac_texts inputs);

/* Refuses a new file of `bytes` that would pass the limit or not fit the disk. */
void mrac_output_check_room(mrac_scope *scope, const mrac_output_file *file, double bytes);

/* Syncs the draft, renames it to the target and syncs their folder. */
void mrac_output_publish(mrac_scope *scope, mrac_output_file *file);

bool mrac_output_cancelled(const mrac_output_file *file);

/* Tells the caller how far a step of the set-up has come, unless `step` is NULL. Then fails with
 * MRAC_INTERRUPTED if the caller has asked for that. */
void mrac_output_advance(mrac_scope *scope, const mrac_output_file *file, const char *step,
                         size_t done, size_t all);

/* Fails with errno's text unless `written`. */
void mrac_output_expect(mrac_scope *scope, const mrac_output_file *file, bool written);

/* For qsort and bsearch: orders structs by their first member, which is a uint64_t. */
static inline int mrac_by_leading_key(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}
