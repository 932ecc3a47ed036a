#include "simd/kernels.h"

#include <mrac/mrac.h>
#include <stdlib.h>
#include <strings.h>

extern const mrac_kernels mrac_kernels_avx512, mrac_kernels_avx2, mrac_kernels_portable;

static const mrac_kernels *available[4];
const mrac_kernels *mrac_chosen_kernels;

__attribute__((constructor)) static void choose(void) {
    size_t count = 0;
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f"))
        available[count++] = &mrac_kernels_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        available[count++] = &mrac_kernels_avx2;
#endif
    available[count++] = &mrac_kernels_portable;
    mrac_chosen_kernels = available[0];
    const char *wanted = getenv("MRAC_SIMD");
    for (size_t i = 0; wanted && i < count; i++)
        if (strcasecmp(wanted, available[i]->name) == 0)
            mrac_chosen_kernels = available[i];
}

const mrac_kernels *const *mrac_simd_available(void) {
    return available;
}

const char *mrac_simd(void) {
    return mrac_chosen_kernels->name;
}
