/* What the fuzz targets share. Each is built with libFuzzer, or with replay.c for the corpus. */
#ifndef MRAC_TESTS_FUZZ_H
#define MRAC_TESTS_FUZZ_H

#include "scenario/tree.h"

#include <stdio.h>
#include <stdlib.h>

/* A target defines this. `text` ends with a NUL, and may hold others. A refusal is a fine outcome.
 */
void fuzz(mrac_scope *scope, const char *text, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Checks the scenario, runs a few steps of it, and demands that its stored text reads back. */
void exercise(mrac_scenario *scenario);

#define DEMAND(condition, detail)                                                                  \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "failed: %s: %s\n", #condition, detail);                               \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#endif
