#ifndef MRAC_RESULTS_READER_H
#define MRAC_RESULTS_READER_H

#include "results/h5.h"
#include <mrac/results.h>

struct mrac_results {
    mrac_scope scope;
    mrac_h5 *h5;
    hid_t file;
    mrac_contents contents;
    uint8_t *status; /* [cases, seeds] */
};

/* mrac_results_open for a file that closes with `scope`. */
mrac_results *mrac_results_borrow(mrac_scope *scope, const char *path);

/* mrac_results_read, failing through `scope`. */
void mrac_results_fetch(mrac_scope *scope, mrac_results *results, size_t case_index,
                        const char *name, size_t first, size_t count, double *values);

/* Where a dataset's numbers start, or HADDR_UNDEF unless they lie in one piece as `type`. */
haddr_t mrac_results_offset(const mrac_results *results, size_t case_index, const char *name,
                            hid_t type);

#endif
