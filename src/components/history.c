#include "components/history.h"

#include "simd/kernels.h"

#include <math.h>
#include <string.h>

mrac_history mrac_history_new(mrac_scope *scope, size_t size, double novelty, size_t length,
                              size_t inputs) {
    mrac_history history = {
        size,
        length,
        novelty,
        .features = MRAC_NEW(scope, double *, size),
        .targets = mrac_zeros(scope, size, inputs),
        .distance = mrac_zeros(scope, size, size),
        .age = MRAC_NEW(scope, size_t, size),
        .candidate = MRAC_NEW(scope, double, size),
        .difference = MRAC_NEW(scope, double, length),
    };
    for (size_t k = 0; k < size; k++)
        history.features[k] = MRAC_NEW(scope, double, length);
    return history;
}

/* The older of the closest pair, if they are closer than `nearest`; otherwise the count. */
static size_t most_redundant(const mrac_history *history, double nearest) {
    size_t choice = history->count;
    for (size_t i = 0; i < history->count; i++)
        for (size_t j = 0; j < i; j++)
            if (MRAC_AT(history->distance, i, j) < nearest) {
                nearest = MRAC_AT(history->distance, i, j);
                choice = history->age[i] < history->age[j] ? i : j;
            }
    return choice;
}

bool mrac_history_offer(mrac_history *history, const double *features, const double *target) {
    const mrac_kernels *kernels = mrac_simd_kernels();
    size_t length = history->length;
    double nearest = INFINITY;
    for (size_t k = 0; k < history->count; k++) {
        kernels->sum(1, features, -1, history->features[k], history->difference, length);
        history->candidate[k] = kernels->dot(history->difference, history->difference, length);
        nearest = fmin(nearest, history->candidate[k]);
    }
    if (!(nearest > history->novelty * history->novelty * kernels->dot(features, features, length)))
        return false;
    size_t slot =
        history->count < history->size ? history->count++ : most_redundant(history, nearest);
    if (slot == history->size)
        return false;
    memcpy(history->features[slot], features, length * sizeof *features);
    memcpy(&MRAC_AT(history->targets, slot, 0), target, history->targets.columns * sizeof *target);
    history->age[slot] = history->offers++;
    for (size_t k = 0; k < history->count; k++)
        MRAC_AT(history->distance, slot, k) = MRAC_AT(history->distance, k, slot) =
            history->candidate[k];
    return true;
}
