/* A results file's place on the disk. A new file is made under a hidden name and appears whole. */
#ifndef MRAC_RESULTS_PLACE_H
#define MRAC_RESULTS_PLACE_H

#include "base/scope.h"
#include <mrac/results.h>

typedef struct {
    mrac_output output; /* with the path that was settled on */
    const char *target; /* that path, or the file that it links to */
    char *draft;        /* the hidden name; NULL once published, or when resuming */
    int file;           /* locked against other writers */
    int replaced;       /* the file to be replaced, locked too; or -1 */
} mrac_place;

/* The locks end with the scope, and a draft that was not published is removed then. */
mrac_place *mrac_place_claim(mrac_scope *scope, const mrac_output *output);

/* Refuses a new file of `bytes` that would pass the limit or not fit the disk. */
void mrac_place_check_room(mrac_scope *scope, const mrac_place *place, double bytes);

void mrac_place_publish(mrac_scope *scope, mrac_place *place);

bool mrac_place_cancelled(const mrac_place *place);

/* Fails with MRAC_INTERRUPTED if the caller has asked for that. */
void mrac_place_poll(mrac_scope *scope, const mrac_place *place);

/* The same, after telling the caller how far a step of the set-up has come. */
void mrac_place_advance(mrac_scope *scope, const mrac_place *place, const char *step, size_t done,
                        size_t all);

/* Fails with errno's text unless `written`. */
void mrac_place_expect(mrac_scope *scope, const mrac_place *place, bool written);

#endif
